//! What a campaign's checks hold the tree to. The file is named by its hash, which the approved plan repeats.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, hash};
use serde::{Deserialize, Serialize};

use super::marks::Marks;
use crate::plans::plan::GOAL_CHECK;

const FORMAT: u32 = 1;
const ID_LENGTH: usize = 12;

#[derive(Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum Goal {
    Lint(Lint),
    Tests(Tests),
    Match(Match),
}

/// How often each finding occurs, by file and then by a hash of the finding's rule and message.
pub type Tally = BTreeMap<String, BTreeMap<String, usize>>;

#[derive(Serialize, Deserialize)]
pub struct Lint {
    pub reports: Vec<Report>,
    /// The rules to fix; empty for all.
    pub rules: Vec<String>,
    pub known: Tally,
    /// The suppressions that were uncommitted at the start.
    pub marks: Marks,
    pub tasks: Vec<LintTask>,
}

#[derive(Serialize, Deserialize)]
pub struct LintTask {
    pub files: Vec<String>,
    /// The positions of the reports that held the task's findings.
    pub reports: BTreeSet<usize>,
    /// How many there were. The first release did not count them.
    #[serde(default)]
    pub findings: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Tests {
    pub reports: Vec<Report>,
    pub tasks: Vec<TestsTask>,
}

#[derive(Serialize, Deserialize)]
pub struct TestsTask {
    pub class: String,
    pub failing: BTreeSet<String>,
    pub reports: BTreeSet<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Match {
    pub pattern: String,
    pub forbidden: Vec<String>,
    /// The forbidden text that was already there, uncommitted, at the start.
    pub marks: Marks,
    /// The files to migrate, one for each task.
    pub files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    /// The report's path, absolute or from the project's root.
    pub path: String,
    /// Whether the report is a lint baseline, which is part of the work and is meant to shrink.
    pub is_baseline: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredGoal<T> {
    version: u32,
    goal: T,
}

/// A goal, ready to be written.
pub struct Goals {
    id: String,
    json: String,
}

fn path(id: &str) -> String {
    format!(".gatewalk/plans/campaign-{id}.json")
}

fn id_of(json: &str) -> String {
    hash::short(json.trim())[..ID_LENGTH].into()
}

impl Goals {
    pub(super) fn new(goal: Goal) -> Result<Self> {
        let json = serde_json::to_string(&StoredGoal { version: FORMAT, goal })? + "\n";
        Ok(Self { id: id_of(&json), json })
    }

    /// The `Verify` line of a task. `command` writes its reports anew.
    pub(super) fn check(&self, task: u32, command: Option<&str>) -> String {
        let quoted = command.map(|command| format!(" -- '{}'", command.trim().replace('\'', r"'\''")));
        format!("{GOAL_CHECK} {} {task}{}", self.id, quoted.unwrap_or_default())
    }

    pub(super) fn save(&self, project: &Project) -> Result<()> {
        fs::write_atomic(&project.path(&path(&self.id)), &self.json)
    }
}

pub fn load(project: &Project, id: &str) -> Result<Goal> {
    let file = path(id);
    let hint = "bring it back, or `gatewalk drop` the change and run `gatewalk tasks` again";
    let bytes = [&project.root, &project.installed_root].iter().find_map(|root| std::fs::read(root.join(&file)).ok());
    let json = fs::decode(&bytes.ok_or_else(|| Problem::new(format!("{file} is missing")).hint(hint))?);
    if id_of(&json) != id {
        return Err(Problem::new(format!("{file} has been edited")).hint(hint).into());
    }
    check_format(file, serde_json::from_str::<StoredGoal<serde::de::IgnoredAny>>(&json)?.version, FORMAT)?;
    Ok(serde_json::from_str::<StoredGoal<Goal>>(&json)?.goal)
}

/// The files, from the project's root, that these checks read.
pub fn data_files<S: AsRef<str>>(commands: impl IntoIterator<Item = S>) -> Vec<String> {
    let file = |command: S| {
        let id = command.as_ref().strip_prefix(GOAL_CHECK)?.split_whitespace().next()?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| path(id))
    };
    commands.into_iter().filter_map(file).collect::<BTreeSet<_>>().into_iter().collect()
}
