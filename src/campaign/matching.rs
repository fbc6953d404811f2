//! A campaign against a pattern, such as a migration: its tasks, and when one is done.

use anyhow::Result;
use gatewalk_jvm::build::template::{self, Values};
use gatewalk_jvm::build::{Layout, file_name};
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, glob, text};
use regex::{Regex, RegexBuilder};

use super::goal::{Goal, Goals, Match};
use super::marks::{self, Finder};
use super::{Draft, nameable, require_check};
use crate::flow::Workspace;
use crate::plans::Surroundings;
use crate::plans::plan::Task;

const LINES_SHOWN: usize = 20;

pub struct Search<'a> {
    pub pattern: &'a str,
    pub globs: &'a [String],
    pub forbidden: &'a [String],
}

fn compile(pattern: &str) -> Result<Regex> {
    let problem = |why: String| Problem::usage(why).hint("write it as for ripgrep, in single quotes");
    let regex = RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| problem(error.to_string()))?;
    if regex.is_match("") {
        return Err(problem(format!("{} matches the empty text, so it can never be gone", text::code(pattern))).into());
    }
    Ok(regex)
}

fn finder(forbidden: &[String]) -> Result<Finder> {
    Ok(marks::matches_of(forbidden.iter().map(|pattern| compile(pattern)).collect::<Result<_>>()?))
}

/// The number and the text of the line on which each match begins.
fn hits<'a>(regex: &Regex, content: &'a str) -> Vec<(usize, &'a str)> {
    let mut lines = (1..).zip(content.split('\n'));
    let (mut current, mut end) = ((0, ""), 0);
    let line_at = |found: regex::Match| {
        while let Some(line) = (end <= found.start()).then(|| lines.next()).flatten() {
            (current, end) = (line, end + line.1.len() + 1);
        }
        current
    };
    regex.find_iter(content).map(line_at).collect()
}

fn shown((number, line): &(usize, &str)) -> String {
    format!("{number}: {}", text::one_line(&text::clip(line, 200)))
}

/// The file's name, after its package if it declares one.
pub(super) fn class_of(file: &str, content: &str) -> String {
    let stem = file_name(file).split('.').next().unwrap_or_default();
    let declared = content.lines().find_map(|line| line.strip_prefix("package ")?.split([';', '/']).next());
    declared.map_or(stem.into(), |package| format!("{}.{stem}", package.trim().replace('`', "")))
}

pub fn draft(work: &Workspace, search: &Search, commands: &[String]) -> Result<Draft> {
    commands.iter().try_for_each(|command| require_check(work, command))?;
    let (regex, forbidden) = (compile(search.pattern)?, finder(search.forbidden)?);
    if let Some((pattern, why)) = search.globs.iter().find_map(|pattern| Some((pattern, glob::fault(pattern)?))) {
        return Err(Problem::usage(format!("{} is no glob: {why}", text::code(pattern))).into());
    }
    let is_chosen = |file: &&String| {
        let matches = |pattern: &String| {
            glob::matches(pattern.trim_start_matches("./"), file) || glob::matches(pattern, file_name(file))
        };
        search.globs.is_empty() || search.globs.iter().any(matches)
    };
    let layout = Layout::of(&work.project)?;
    let around = Surroundings { root: &work.project.root, pack: &work.pack()? };
    let mut draft = Draft { title: format!("Migrate away from {}", search.pattern), ..Draft::default() };
    let mut candidates = layout.files.iter().filter(is_chosen).peekable();
    if candidates.peek().is_none() {
        draft.skipped.push(format!("no file matches {}; globs start at the project's root", text::codes(search.globs)));
    }
    for file in candidates {
        let path = work.project.path(file);
        if !path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() <= fs::MAX_TEXT_BYTES) {
            continue;
        }
        let content = fs::read_text(&path)?.filter(|content| !content.contains('\0')).unwrap_or_default();
        let hits = hits(&regex, &content);
        if hits.is_empty() || !nameable(&around, file, &mut draft.skipped) {
            continue;
        }
        let class = class_of(file, &content);
        let values = Values { module: layout.module_of(file), file: Some(file), class: Some(&class) };
        draft.findings += hits.len();
        draft.tasks.push(Task {
            id: draft.tasks.len() as u32 + 1,
            title: format!("Migrate {file}"),
            files: vec![file.clone()],
            done_when: "the pattern is gone, nothing forbidden was added, and the code does what it did".into(),
            verify: commands.iter().map(|command| template::fill(command, &values)).collect::<Result<_>>()?,
            steps: steps(search, &hits),
            ..Task::default()
        });
    }
    let goals = Goals::new(Goal::Match(Match {
        pattern: search.pattern.into(),
        forbidden: search.forbidden.into(),
        marks: marks::added(&work.trees, &work.now, &[], &forbidden)?,
        files: draft.tasks.iter().map(|task| task.files[0].clone()).collect(),
    }))?;
    draft.tasks.iter_mut().for_each(|task| task.verify.insert(0, goals.check(task.id, None)));
    Ok(Draft { goals: Some(goals), ..draft })
}

fn steps(search: &Search, hits: &[(usize, &str)]) -> String {
    let mut lines = vec![format!("Rewrite the file so that this regex no longer matches: {}", search.pattern)];
    lines.extend(search.forbidden.iter().map(|pattern| format!("Add nothing that matches: {pattern}")));
    lines.push(format!("\nIt matches {}:", text::count(hits.len(), "time")));
    lines.extend(hits.iter().take(LINES_SHOWN).map(shown));
    lines.join("\n")
}

impl Match {
    pub(super) fn finder(&self) -> Result<Finder> {
        finder(&self.forbidden)
    }

    pub(super) fn objections(&self, project: &Project, file: &str) -> Result<Vec<String>> {
        Ok(match fs::read_text(&project.path(file))?.filter(|content| !content.trim().is_empty()) {
            Some(content) => {
                let left = hits(&compile(&self.pattern)?, &content);
                left.iter().map(|hit| format!("still there: {file}:{}", shown(hit))).collect()
            }
            None => vec![format!("deleted or emptied, not migrated: {file}")],
        })
    }
}
