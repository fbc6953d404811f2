//! What every reader yields, and how that becomes a plan: numbered, checked and put in order.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gatewalk_sys::error::Fault;
use gatewalk_sys::text;
use itertools::Itertools;

use super::shortened::{Intent, KnownPaths};
use super::{Edit, Format, List, render};
use crate::plans::Surroundings;
use crate::plans::plan::{MAX_TASKS, Plan, Task};

const MAX_TITLE_BYTES: usize = 160;

#[derive(Default)]
pub struct Draft {
    pub title: String,
    pub preamble: String,
    pub entries: Vec<Entry>,
    /// Commands for every task, each with its line.
    pub checks: Vec<(usize, String)>,
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub struct Entry {
    pub line: usize,
    /// What the list calls the task, such as `T012`, `US-001` or `1.2`; empty if nothing.
    pub label: String,
    pub key: String,
    pub task: Task,
    pub done: bool,
    /// The task's priority. The lowest goes first, and equals keep the file's order.
    pub rank: i64,
    /// The task's files, each with its line number. They have not been validated yet.
    pub files: Vec<(usize, String)>,
    /// What it is to do to them, by line.
    pub intents: HashMap<usize, Intent>,
    /// Commands that its steps expect to pass. One that cannot be a check stays a step.
    pub passes: Vec<String>,
    pub needs: Vec<Need>,
    /// The edits that mark the task as done, in the file's order.
    pub edits: Vec<Edit>,
}

/// A dependency on the tasks from the label `first` to `last`, which are mostly the same.
pub struct Need {
    pub first: String,
    pub last: String,
}

impl Need {
    pub fn one(label: impl ToString) -> Self {
        Self { first: label.to_string(), last: label.to_string() }
    }
}

impl Draft {
    pub fn keys(&self) -> Vec<String> {
        numbered_apart(self.entries.iter().map(|entry| entry.key.clone()))
    }

    pub fn finish(mut self, format: Format, file: &str, around: &Surroundings) -> Result<List, Vec<Fault>> {
        if let Some(entry) = self.entries.get(MAX_TASKS) {
            let message = format!("the list has more than {MAX_TASKS} tasks");
            return Err(vec![Fault::new(file, entry.line, message, "split it into several files")]);
        }
        if self.entries.is_empty() && self.faults.is_empty() {
            return Err(vec![Fault::new(file, 1, "the list has no task", "add one")]);
        }
        let ids = self.ids();
        self.describe(format);
        self.scope(format, file, around);
        self.verify(file, around);
        let waits = self.waits(format, file);
        let order = self.order(&waits, file);
        if !self.faults.is_empty() {
            return Err(self.faults);
        }
        let task = |&at: &usize| Task {
            id: ids[at],
            after: waits[at].iter().map(|&first| ids[first]).collect(),
            ..self.entries[at].task.clone()
        };
        let preamble = match format {
            Format::Gatewalk => self.preamble.clone(),
            _ => format!("{}\n\n{}", origin(file), self.preamble).trim_end().into(),
        };
        let is_markable = |entry: &Entry| !entry.done && !entry.edits.is_empty();
        Ok(List {
            format,
            title: text::clip(&text::one_line(&self.title), MAX_TITLE_BYTES).into(),
            plan: Plan { preamble, tasks: order.iter().map(task).collect() },
            finished: order.iter().filter(|&&at| self.entries[at].done).map(|&at| ids[at]).collect(),
            markable: order.iter().filter(|&&at| is_markable(&self.entries[at])).map(|&at| ids[at]).collect(),
            keys: ids.iter().copied().zip(self.keys()).collect(),
        })
    }

    /// The tasks' ids: the list's own numbers if each task has a distinct one, or else the positions in the file.
    fn ids(&self) -> Vec<u32> {
        let number = |entry: &Entry| entry.label.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        let own: Option<Vec<u32>> = self.entries.iter().map(number).collect();
        own.filter(|ids| ids.iter().collect::<HashSet<_>>().len() == ids.len())
            .unwrap_or_else(|| (1..).take(self.entries.len()).collect())
    }

    fn describe(&mut self, format: Format) {
        let limit = if format == Format::Gatewalk { usize::MAX } else { MAX_TITLE_BYTES };
        let title = |entry: &Entry| render::title(&text::clip(&text::one_line(&entry.task.title), limit));
        let titles = numbered_apart(self.entries.iter().map(title));
        for (Entry { task, .. }, title) in self.entries.iter_mut().zip(titles) {
            task.done_when = render::done_when(task);
            task.title = title;
        }
    }

    fn scope(&mut self, format: Format, file: &str, around: &Surroundings) {
        let created = self
            .entries
            .iter()
            .flat_map(|entry| entry.files.iter().filter(|(line, _)| entry.intents.get(line) == Some(&Intent::Create)));
        let known = KnownPaths::new(around.root, created.map(|(_, path)| path.clone()));
        for entry in &mut self.entries {
            for (line, path) in &entry.files {
                let resolve = |written: String| match format {
                    Format::Gatewalk => Ok(vec![written]),
                    _ => known.resolve(&written, entry.intents.get(line).copied().unwrap_or(Intent::Unsaid)),
                };
                match render::writable(path, around).and_then(resolve) {
                    Ok(paths) => {
                        entry.task.files.extend(paths.iter().filter_map(|it| render::writable(it, around).ok()))
                    }
                    Err(_) if entry.done => {}
                    Err(why) => self.faults.push(Fault::new(
                        file,
                        *line,
                        format!("{} {why}", text::code(path)),
                        "name files or globs from the project's root",
                    )),
                }
            }
            entry.task.files = entry.task.files.drain(..).unique().collect();
            if entry.task.files.is_empty() {
                entry.task.files.push("**".into());
            }
        }
    }

    fn verify(&mut self, file: &str, around: &Surroundings) {
        let mut fault = |line: usize, command: &str| {
            let flaw = render::flaw(command, around);
            self.faults.extend(flaw.map(|(message, fix)| Fault::new(file, line, message, fix)));
        };
        self.checks.iter().for_each(|(line, command)| fault(*line, command));
        for entry in &mut self.entries {
            entry.task.verify.iter().for_each(|command| fault(entry.line, command));
            let passes = entry.passes.iter().filter(|command| render::flaw(command, around).is_none());
            let mut seen = HashSet::new();
            let commands = passes.chain(self.checks.iter().map(|(_, command)| command));
            entry.task.verify.extend(commands.filter(|command| seen.insert(*command)).cloned());
        }
    }

    /// For each entry, the entries that it waits for.
    fn waits(&mut self, format: Format, file: &str) -> Vec<BTreeSet<usize>> {
        let mut places = BTreeMap::new();
        for (at, entry) in self.entries.iter().enumerate() {
            places.entry(entry.label.to_lowercase()).or_insert(at);
        }
        let mut waits = vec![BTreeSet::new(); self.entries.len()];
        for (at, entry) in self.entries.iter().enumerate() {
            for need in &entry.needs {
                match [&need.first, &need.last].map(|label| places.get(&label.to_lowercase()).ok_or(label)) {
                    [Ok(&a), Ok(&b)] => waits[at].extend((a.min(b)..=a.max(b)).filter(|&first| first != at)),
                    // In the other formats a number in the text can be a version. For our own, the plan's reader has
                    // reported the fault.
                    _ if entry.done || !matches!(format, Format::Prd | Format::SpecKit) => {}
                    [Err(label), _] | [_, Err(label)] => self.faults.push(Fault::new(
                        file,
                        entry.line,
                        format!("this task depends on {}, which is not in the list", text::code(label)),
                        "name a task of this list",
                    )),
                }
            }
        }
        waits
    }

    /// Orders the entries by rank and position, except that no task comes before one that it waits for.
    fn order(&mut self, waits: &[BTreeSet<usize>], file: &str) -> Vec<usize> {
        let mut left: Vec<usize> = waits.iter().map(BTreeSet::len).collect();
        let mut followers = vec![Vec::new(); waits.len()];
        for (at, firsts) in waits.iter().enumerate() {
            firsts.iter().for_each(|&first| followers[first].push(at));
        }
        let ranked = |at: usize| (self.entries[at].rank, at);
        let mut ready: BTreeSet<_> = (0..left.len()).filter(|&at| left[at] == 0).map(ranked).collect();
        let mut order = Vec::new();
        while let Some((_, at)) = ready.pop_first() {
            order.push(at);
            for &follower in &followers[at] {
                left[follower] -= 1;
                ready.extend((left[follower] == 0).then(|| ranked(follower)));
            }
        }
        if let Some(entry) = left.iter().position(|&count| count > 0).map(|at| &self.entries[at]) {
            let message = "this task can never start, because the dependencies form a circle";
            self.faults.push(Fault::new(file, entry.line, message, "let each task wait only for earlier ones"));
        }
        order
    }
}

fn origin(file: &str) -> String {
    format!("The tasks come from {}. Do not edit it, and do not commit, even where a step says so.", text::code(file))
}

/// Makes names distinct by numbering the repeats: `a`, `a (2)`.
fn numbered_apart(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let unique = |name: String| {
        let mut candidate = name.clone();
        while repeats.contains_key(&candidate) {
            let count = repeats.entry(name.clone()).or_default();
            *count += 1;
            candidate = format!("{name} ({count})");
        }
        repeats.insert(candidate.clone(), 1);
        candidate
    };
    names.map(unique).collect()
}
