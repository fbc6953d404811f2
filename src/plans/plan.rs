//! The plan: numbered tasks, each with its files and its check.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use gatewalk_sys::error::Fault;
use gatewalk_sys::project::DIR;
use gatewalk_sys::{fs, glob, text};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::heading::{TaskHeading, task_id};
use super::markdown::{self, Line, Region};
use super::spec::Form;
use super::{Citation, Surroundings, citation, verify_line};

pub const MAX_TASKS: usize = 2000;
/// Opens the check of a campaign's task, which is known to fail until that task's goal is reached.
pub const GOAL_CHECK: &str = "gatewalk tasks check";
/// With this option such a check passes once some of a task's lint findings are fixed. It names the others after
/// [`STILL_THERE`].
pub const PARTLY: &str = "--partly";
pub const STILL_THERE: &str = "still there: ";
/// The title of the campaign in which a fix that touches only tests is flagged.
pub const FIX_TESTS: &str = "Fix failing tests";
pub const GIVE_A_REPRODUCTION: &str =
    "add Reproduce: `command` that fails without the fix, or `Reproduce: none, WHY` if no command can show the bug";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The text that belongs to no task, which every brief repeats.
    pub preamble: String,
    pub tasks: Vec<Task>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub id: u32,
    pub title: String,
    pub files: Vec<String>,
    pub conforms: Vec<Citation>,
    pub done_when: String,
    pub verify: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<Reproduce>,
    pub kind: Option<Kind>,
    pub after: Vec<u32>,
    /// The free text: steps, signatures, pitfalls.
    pub steps: String,
}

/// What shows the bug that a task fixes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reproduce {
    /// It has to fail without the fix, and pass with it.
    Command(String),
    Impossible {
        why: String,
    },
}

impl fmt::Display for Reproduce {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(command) => f.write_str(&text::code(command)),
            Self::Impossible { why } => write!(f, "none, {why}"),
        }
    }
}

/// Whether `command` is the check of a lint task that may leave findings.
pub fn passes_partly(command: &str) -> bool {
    command.starts_with(GOAL_CHECK) && command.contains(&format!(" {PARTLY} "))
}

impl Task {
    pub fn reproduction(&self) -> Option<&String> {
        if let Some(Reproduce::Command(command)) = &self.reproduce { Some(command) } else { None }
    }

    /// All the commands that have to pass once it is done.
    pub fn checks(&self) -> impl Iterator<Item = String> {
        self.reproduction().into_iter().chain(&self.verify).unique().cloned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Kind {
    Mechanical,
    Design,
    Ui,
}

pub fn skeleton(title: &str, verify: &[String], form: Form) -> String {
    format!(
        "# {title}\n\n#{}\n\
         <!-- A file in a layer also needs the line Conforms to: `EXAMPLE` (see `gatewalk rules show PATH`).\n\
         Optional lines: Kind: mechanical|design|ui and After: 1, 2. Then free text: steps, signatures, pitfalls. -->\n",
        task_skeleton(verify, form)
    )
}

pub fn task_skeleton(verify: &[String], form: Form) -> String {
    let reproduce = "Reproduce: <!-- a command in backticks that fails without the fix; or none, and why -->\n";
    let reproduce = if form.is_bug() { reproduce } else { "" };
    let check = verify.first().map_or(String::new(), |command| format!(", such as `{command}`"));
    format!(
        "## Task 1: <!-- a title; repeat this block for each task -->\n\
         Files: <!-- `paths` or `globs/**` that the task may write, from the project's root -->\n\
         Done when: <!-- what can be seen to hold -->\n\
         Verify: <!-- a command in backticks that checks it{check} -->\n{reproduce}"
    )
}

/// Whether a task has to give `Files`, `Done when`, `Verify` and, in a layer, `Conforms to`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Labels {
    Required,
    /// A run fills in what a task list leaves out.
    Optional,
}

/// The lines from one task's heading up to the next one.
pub(super) struct TaskSection<'a> {
    pub id: u32,
    title: &'a str,
    /// The heading and the task's own lines.
    pub lines: &'a [Line<'a>],
    /// The lines from the heading that ended the task, which belong to no task.
    trailing: &'a [Line<'a>],
}

/// The lines above the first task, and the tasks.
pub(super) fn sections<'a>(lines: &'a [Line<'a>]) -> (&'a [Line<'a>], Vec<TaskSection<'a>>) {
    let (mut above, mut tasks) = (&lines[..0], Vec::new());
    for chunk in lines.chunk_by(|_, next| task_id(next).is_none()) {
        let Some((id, heading)) = TaskHeading::of(&chunk[0]).and_then(|heading| Some((heading.id()?, heading))) else {
            above = chunk;
            continue;
        };
        let stays = |line: &&Line| {
            field(line).is_some() || line.heading().is_none_or(|(level, _)| level > heading.level.min(6))
        };
        let (lines, trailing) = chunk.split_at(1 + chunk[1..].iter().take_while(stays).count());
        tasks.push(TaskSection { id, title: heading.title, lines, trailing });
    }
    (above, tasks)
}

/// Whether a document with this title would be read as starting with a task.
pub fn is_like_a_task(title: &str) -> bool {
    markdown::lines_of(&format!("# {title}")).iter().any(|line| task_id(line).is_some())
}

/// Reads what can be read, and lists every fault in line order.
pub fn read(text: &str, file: &str, around: &Surroundings) -> (Plan, Vec<Fault>) {
    let (preamble, tasks, faults) = read_with(text, file, around, Labels::Required, |_, task| task);
    (Plan { preamble, tasks }, markdown::with_invisible_cause(text, file, faults))
}

/// The preamble, what `make` returns for each task and its lines, and the faults in line order.
pub(super) fn read_with<T>(
    text: &str,
    file: &str,
    around: &Surroundings,
    labels: Labels,
    make: impl Fn(&TaskSection, Task) -> T,
) -> (String, Vec<T>, Vec<Fault>) {
    let mut faults = Vec::new();
    let lines = markdown::lines(text, file, &mut faults);
    let (above, sections) = sections(&lines);
    if sections.is_empty() {
        faults.push(Fault::new(file, 1, "the plan has no task", "add a heading like `### Task 1: Add the repository`"));
        return (String::new(), Vec::new(), faults);
    }
    if let Some(extra) = sections.get(MAX_TASKS) {
        let message = format!("the plan has more than {MAX_TASKS} tasks");
        let fault = Fault::new(file, extra.lines[0].number, message, "split it into several changes");
        return (String::new(), Vec::new(), vec![fault]);
    }
    let is_title = |line: &&Line| line.heading().is_some_and(|(level, _)| level == 1);
    let mut general: Vec<&Line> = above.iter().filter(|line| !is_title(line)).collect();
    let mut reader = TaskReader { file, around, labels, faults };
    reader.outside_tasks(above);
    let mut tasks = Vec::new();
    for section in &sections {
        tasks.push((section, reader.task(section)));
        reader.outside_tasks(section.trailing);
        // A heading with nothing below it only groups the tasks.
        if section.trailing.iter().any(|line| !line.is_blank() && line.heading().is_none()) {
            general.extend(section.trailing);
        }
    }
    reader.order(&tasks);
    reader.faults.sort_by_key(|fault| fault.line);
    (markdown::join(general), tasks.into_iter().map(|(section, task)| make(section, task)).collect(), reader.faults)
}

const LABELS: [&str; 7] = ["files", "file", "done when", "verify", "reproduce", "kind", "after"];

fn field<'a>(line: &'a Line) -> Option<(&'static str, &'a str)> {
    LABELS.iter().chain(&Citation::LABELS).find_map(|&label| {
        let as_heading = || line.heading().filter(|(_, words)| words.eq_ignore_ascii_case(label)).map(|_| "");
        Some((label, line.field(label).or_else(as_heading)?))
    })
}

/// The values that stand below a label with none of its own, and how many lines they take.
fn values_below<'a>(lines: &'a [Line]) -> (Vec<String>, usize) {
    let gap = lines.iter().take_while(|line| line.is_blank()).count();
    let rest = &lines[gap..];
    if rest.first().is_some_and(|line| line.region == Region::Fence) {
        let code: Vec<&'a Line> = rest[1..].iter().take_while(|line| line.region == Region::Code).collect();
        let script = markdown::join(code.iter().copied()).replace("\\\n", " ");
        let commands = script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        // One shell runs them all, so that a `cd` holds for the lines after it.
        let chain = commands.map(|line| format!("`` {line} ``")).join(" && ");
        return (vec![chain], (gap + code.len() + 2).min(lines.len()));
    }
    let is_value = |line: &&Line| {
        !line.is_blank() && field(line).is_none() && line.heading().is_none() && line.field("expected").is_none()
    };
    let values: Vec<_> =
        rest.iter().take_while(is_value).map(|line| line.item().unwrap_or(line.text.trim()).to_owned()).collect();
    let taken = if values.is_empty() { 0 } else { gap + values.len() };
    (values, taken)
}

/// The reason in a value like "none, it needs a device".
fn impossibility(value: &str) -> Option<&str> {
    let rest = ["none", "n/a", "нет"].iter().find_map(|word| markdown::after_word(value, word))?;
    (!rest.starts_with(char::is_alphanumeric))
        .then(|| rest.trim_start_matches([' ', ',', '.', ':', ';', '-', '–', '—']))
}

/// The numbers in a value like "1, 2", "Task 1 and 2" or "#1 (the repository)".
fn task_numbers(value: &str) -> Option<Vec<u32>> {
    let list = value.split('(').next()?.to_lowercase();
    let words = list.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "task", "tasks", "and"].contains(word));
    words.map(|id| id.parse().ok()).collect::<Option<Vec<_>>>().filter(|ids| !ids.is_empty())
}

struct TaskReader<'a> {
    file: &'a str,
    around: &'a Surroundings<'a>,
    labels: Labels,
    faults: Vec<Fault>,
}

impl TaskReader<'_> {
    fn fault(&mut self, line: usize, message: impl Into<String>, fix: impl Into<String>) {
        self.faults.push(Fault::new(self.file, line, message, fix));
    }

    fn task(&mut self, section: &TaskSection) -> Task {
        let mut task = Task { id: section.id, title: section.title.into(), ..Task::default() };
        let (number, mut body) = (section.lines[0].number, &section.lines[1..]);
        let mut steps: Vec<&Line> = Vec::new();
        let mut given = BTreeSet::new();
        while let Some((line, rest)) = body.split_first() {
            body = rest;
            // Among the steps, "Verify: the button shows" or "After: ..." is prose.
            let among_steps = steps.last().is_some();
            let is_prose = |label, value: &str| match label {
                "kind" => among_steps && value.contains(' '),
                "reproduce" => {
                    !value.is_empty() && !value.starts_with('`') && impossibility(value).is_none() && among_steps
                }
                "after" => among_steps && task_numbers(value).is_none(),
                _ => among_steps && given.contains(label) && !(value.starts_with('`') && value.ends_with('`')),
            };
            let Some((label, value)) = field(line).filter(|&(label, value)| !is_prose(label, value)) else {
                if among_steps || !line.is_blank() {
                    steps.push(line);
                }
                continue;
            };
            let (values, taken) = match value {
                "" => values_below(body),
                _ => {
                    // A list goes on after a comma, and a sentence up to the next label.
                    let run = body.iter().take_while(|line| field(line).is_none() && !line.is_blank()).count();
                    let is_wrapped = label == "done when" && body.get(run).is_some_and(|line| field(line).is_some());
                    let more = [line]
                        .into_iter()
                        .chain(body)
                        .zip(&body[..run])
                        .take_while(|(above, _)| is_wrapped || above.text.trim_end().ends_with(','));
                    let values: Vec<_> =
                        [value].into_iter().chain(more.map(|(_, line)| line.text.trim())).map(String::from).collect();
                    let taken = values.len() - 1;
                    (values, taken)
                }
            };
            body = &body[taken..];
            for value in values.iter().filter(|value| !markdown::is_placeholder(value) || value.contains(['*', '`'])) {
                given.insert(if label == "file" { "files" } else { label });
                self.take(&mut task, label, value, line.number);
            }
        }
        task.steps = markdown::join(steps);
        self.completeness(&task, number, &given);
        task
    }

    fn take(&mut self, task: &mut Task, label: &str, value: &str, line: usize) {
        match label {
            "files" | "file" => self.files(task, value, line),
            "verify" => self.verify(task, value, line),
            "reproduce" => self.reproduce(task, value, line),
            "done when" => task.done_when = [&task.done_when, value].join(" ").trim().into(),
            "kind" => match value.trim_matches(|c: char| !c.is_alphabetic()).parse() {
                Ok(kind) => task.kind = Some(kind),
                Err(_) => self.fault(line, format!("`{value}` is no kind"), "write mechanical, design or ui"),
            },
            _ if markdown::says_none(value) => {}
            "after" => match task_numbers(value) {
                Some(ids) => task.after.extend(ids),
                None => self.fault(line, "`After` is no list of tasks", "write it like `After: 1, 2`"),
            },
            _ => {
                let citation = Citation::new(label, value);
                self.faults.extend(citation.faults(self.file, line, self.around));
                task.conforms.push(citation);
            }
        }
    }

    fn files(&mut self, task: &mut Task, value: &str, line: usize) {
        let verbs = ["create", "modify", "delete", "test"];
        let value = verbs.iter().find_map(|verb| markdown::after_label(value, verb)).unwrap_or(value);
        for path in markdown::paths(value) {
            match writable_pattern(&path, self.around.root) {
                Ok(_) if path.contains(' ') && !value.contains('`') => {
                    self.fault(line, format!("`{path}` does not read as one path"), "put each path in backticks");
                }
                Ok(path) => task.files.push(path),
                Err(why) => self.fault(line, format!("`{path}` {why}"), "correct it, or take it out"),
            }
        }
    }

    fn verify(&mut self, task: &mut Task, value: &str, line: usize) {
        match verify_line::commands(value, self.around.root) {
            Ok(commands) => task.verify.extend(commands),
            Err((message, fix)) => self.fault(line, message, fix),
        }
    }

    fn reproduce(&mut self, task: &mut Task, value: &str, line: usize) {
        let commands = || verify_line::commands(value, self.around.root);
        match impossibility(value) {
            Some("") => self.fault(line, "`Reproduce: none` gives no reason", GIVE_A_REPRODUCTION),
            Some(why) => task.reproduce = Some(Reproduce::Impossible { why: text::one_line(why) }),
            None => match commands() {
                Ok(commands) => task.reproduce = Some(Reproduce::Command(commands.join(" && "))),
                Err((message, _)) => self.fault(line, message.replace("`Verify`", "`Reproduce`"), GIVE_A_REPRODUCTION),
            },
        }
    }

    /// Reports a task under a heading that does not read as one, since it would be skipped silently.
    fn outside_tasks(&mut self, section: &[Line]) {
        let find = |label| section.iter().find(|line| field(line).is_some_and(|(found, _)| found == label));
        if let Some((files, _)) = find("files").zip(find("verify")) {
            self.fault(
                files.number,
                "these `Files` and `Verify` lines belong to no task",
                "head them like `### Task 2: TITLE`",
            );
        }
    }

    fn completeness(&mut self, task: &Task, line: usize, given: &BTreeSet<&str>) {
        let id = task.id;
        if markdown::is_placeholder(&task.title) {
            self.fault(line, format!("task {id} has no title"), format!("write `Task {id}: what it does`"));
        }
        for (label, fix) in [
            ("Files", "add Files: `path`, `folder/**` with all that it may write"),
            ("Done when", "add `Done when:` with what can be seen to hold"),
            ("Verify", "add Verify: `command` with a check that fails until it is done"),
        ] {
            if self.labels == Labels::Required && !given.contains(&*label.to_lowercase()) {
                self.fault(line, format!("task {id} has no `{label}`"), fix);
            }
        }
        if task.files.is_empty() && given.contains("files") && self.faults.is_empty() {
            self.fault(line, format!("the `Files` of task {id} name no path"), "put each path in backticks");
        }
        let pack = self.around.pack;
        let layered = task.files.iter().find_map(|file| Some((file, pack.layer_of(file)?)));
        if let Some((file, layer)) = layered.filter(|_| self.labels == Labels::Required && task.conforms.is_empty()) {
            let fix = match pack.examples_for(layer, file).first() {
                Some(example) => {
                    format!("read {}/{example}, then add Conforms to: `{example}`", gatewalk_sys::project::RULES)
                }
                None => format!("add {}", citation::FORMS),
            };
            self.fault(
                line,
                format!("task {id} has no `Conforms to`, and `{file}` lies in the {} layer", layer.name),
                fix,
            );
        }
    }

    /// Checks that the numbers are unique, and that `After` leads only to tasks that can be finished first.
    fn order(&mut self, placed: &[(&TaskSection, Task)]) {
        let (lines, tasks): (Vec<_>, Vec<_>) =
            placed.iter().map(|(section, task)| (section.lines[0].number, task)).unzip();
        let mut index = BTreeMap::new();
        for (at, task) in tasks.iter().enumerate() {
            if index.insert(task.id, at).is_some() {
                self.fault(
                    lines[at],
                    format!("there are two tasks numbered {}", task.id),
                    "number the tasks 1, 2, 3 and so on",
                );
            }
        }
        let mut waits = vec![0; tasks.len()];
        let mut followers = vec![Vec::new(); tasks.len()];
        for (at, task) in tasks.iter().enumerate() {
            for id in &task.after {
                match index.get(id) {
                    Some(&first) => {
                        waits[at] += 1;
                        followers[first].push(at);
                    }
                    None => self.fault(
                        lines[at],
                        format!("`After` names task {id}, which does not exist"),
                        "name a task of this plan",
                    ),
                }
            }
        }
        let mut ready: Vec<usize> = (0..tasks.len()).filter(|&at| waits[at] == 0).collect();
        while let Some(at) = ready.pop() {
            for &follower in &followers[at] {
                waits[follower] -= 1;
                if waits[follower] == 0 {
                    ready.push(follower);
                }
            }
        }
        if let Some(at) = waits.iter().position(|&count| count > 0) {
            let message = format!("task {} can never start, because the `After` lines form a circle", tasks[at].id);
            self.fault(lines[at], message, "let each task wait only for earlier ones");
        }
    }
}

/// A path or glob as a task's `Files` hold it, or why it cannot be one.
pub fn writable_pattern(pattern: &str, root: &Path) -> Result<String, String> {
    let inside = fs::relative(root, &fs::resolve(&root.join(gatewalk_sys::name::to_os(pattern))))
        .ok_or("lies outside the project")?;
    if glob::matches(DIR, &inside) {
        return Err("is Gatewalk's own".into());
    }
    match glob::fault(&glob::with_plain_brackets(&inside)) {
        Some(why) => Err(format!("is no glob: {why}")),
        None if inside.is_empty() => Ok("**".into()),
        None => Ok(inside),
    }
}
