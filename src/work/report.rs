//! The evidence for a change, as Markdown for a pull request.

use std::fmt;

use gatewalk_sys::process::Ending;
use gatewalk_sys::text::{self, escaped};
use serde::Serialize;

use super::change::{Change, Phase, Record, SharedReview, TaskState};
use super::check_run::{Before, CheckRun};
use super::review::{Ruling, Verdict};
use super::trees::Tree;
use crate::config::Gate;
use crate::plans::plan::Reproduce;

/// What `gatewalk report` prints. The JSON keys are a public contract.
#[derive(Serialize)]
pub struct Report {
    change: String,
    title: String,
    pub ticket: Option<String>,
    phase: Phase,
    /// Whether the change is done, and the tree is the one that it was finished on.
    pub holds: bool,
    /// Why the evidence does not hold.
    reason: Option<String>,
    tasks: Vec<TaskReport>,
    #[serde(rename = "final")]
    closing: Evidence,
    second_opinion: Option<ReviewReport>,
    unconfirmed: Vec<String>,
    pictures: Vec<String>,
    flags: Vec<String>,
    questions: Vec<String>,
    minor_findings: Vec<String>,
    /// The lines of each edit of the spec or the plan that needed no approval.
    rewordings: Vec<String>,
    /// The uncommitted edits that other work left unfinished.
    leftovers: Vec<String>,
    /// What Gatewalk took out of the working tree, each with the command that brings it back.
    taken_out: Vec<String>,
}

/// Why a change's evidence does not hold.
pub enum Gap {
    Unfinished(Phase),
    /// Some of its work was shown to no reviewer.
    Unreviewed,
    ChangedSince(Vec<String>),
    FailedSince(String),
    NewCheck(String),
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unfinished(phase) => write!(f, "the change is not finished (phase: {phase})"),
            Self::Unreviewed => f.write_str("no review covered all of the change"),
            Self::FailedSince(command) => write!(f, "{} has failed since, on the same files", text::code(command)),
            Self::NewCheck(command) => {
                write!(
                    f,
                    "{} was added to the checks since, and `gatewalk verify` has not passed it",
                    text::code(command)
                )
            }
            Self::ChangedSince(paths) => write!(f, "{} changed after the final checks", text::short_list(paths)),
        }
    }
}

#[derive(Serialize)]
struct TaskReport {
    id: u32,
    title: String,
    state: TaskState,
    /// How often an unattended run tried the task.
    attempts: usize,
    /// The review that covers a task which had none of its own.
    shared_review: Option<String>,
    reproduction: Option<Reproduction>,
    #[serde(flatten)]
    evidence: Evidence,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reproduction {
    /// Its run with the fix is among the task's checks.
    Command {
        command: String,
        without_fix: Option<String>,
    },
    Impossible {
        why_none: String,
    },
}

#[derive(Serialize)]
struct Evidence {
    files: Vec<String>,
    checks: Vec<CheckReport>,
    #[serde(flatten)]
    review: ReviewReport,
    review_rounds: usize,
    widened: Vec<super::change::Widening>,
    rewritten: Vec<String>,
    waived: Vec<Exception>,
    not_enforced: Vec<Exception>,
}

#[derive(Serialize)]
struct CheckReport {
    command: String,
    exit: Option<i32>,
    result: String,
    /// The tests that fail, if all of them failed before the work too.
    failed_before: Vec<String>,
}

#[derive(Default, Serialize)]
struct ReviewReport {
    reviewer: Option<String>,
    verdict: Option<Ruling>,
}

#[derive(Serialize)]
struct Exception {
    gate: Gate,
    why: String,
}

impl From<&Verdict> for ReviewReport {
    fn from(verdict: &Verdict) -> Self {
        Self { reviewer: Some(verdict.reviewer.clone()), verdict: Some(verdict.ruling) }
    }
}

impl From<&Record> for Evidence {
    fn from(record: &Record) -> Self {
        let runs = record.checks.iter().flat_map(|(_, runs)| runs);
        let exit = |ending: &Ending| if let Ending::Exited(code) = ending { Some(*code) } else { None };
        let failed_before = |run: &CheckRun| match &run.before {
            Some(Before::SameFailures { tests, .. }) => tests.clone(),
            _ => Vec::new(),
        };
        let closed_on = record.closed.as_ref().map(|(tree, _)| tree);
        // An approval of some earlier tree is no evidence for this one.
        let stands = |verdict: &&Verdict| {
            verdict.ruling == Ruling::Changes || closed_on.is_none_or(|tree| *tree == verdict.tree)
        };
        Self {
            files: record.closed.iter().flat_map(|(_, files)| files.clone()).collect(),
            checks: runs
                .map(|run| CheckReport {
                    command: run.command.clone(),
                    exit: exit(&run.ending),
                    result: run.result(),
                    failed_before: failed_before(run),
                })
                .collect(),
            review: record.review.verdicts.last().filter(stands).map(ReviewReport::from).unwrap_or_default(),
            review_rounds: record.review.verdicts.len(),
            widened: record.widenings.clone(),
            rewritten: record.rewritten.iter().cloned().collect(),
            waived: record
                .waivers
                .iter()
                .map(|waiver| Exception { gate: waiver.gate, why: waiver.why.clone() })
                .collect(),
            not_enforced: record
                .overlooked
                .iter()
                .map(|(gate, what)| Exception { gate: *gate, why: what.clone() })
                .collect(),
        }
    }
}

impl Report {
    pub fn of(change: &Change, phase: Phase, now: &Tree, gap: Option<Gap>) -> Self {
        let reason = gap.map(|gap| gap.to_string());
        let task = |step: &super::change::Step| TaskReport {
            id: step.task.id,
            title: step.task.title.clone(),
            state: change.state_of(step, Some(now)),
            attempts: step.attempts.count,
            shared_review: step.record.shared_review.map(|shared| match shared {
                SharedReview::Awaited => "to be shared with a later task".into(),
                SharedReview::WithTask(id) => format!("shared with task {id}"),
                SharedReview::Final => "part of the review of the whole change".into(),
            }),
            reproduction: step.task.reproduce.clone().map(|reproduce| match reproduce {
                Reproduce::Command(command) => Reproduction::Command {
                    command,
                    without_fix: step.record.reproduced.as_ref().map(|it| it.1.to_string()),
                },
                Reproduce::Impossible { why } => Reproduction::Impossible { why_none: why },
            }),
            evidence: (&step.record).into(),
        };
        Self {
            change: change.name.clone(),
            title: change.title.clone(),
            ticket: change.origin.ticket.clone(),
            phase,
            holds: reason.is_none(),
            reason,
            tasks: change.steps.iter().map(task).collect(),
            closing: (&change.whole).into(),
            second_opinion: change.second_opinion.as_ref().map(ReviewReport::from),
            flags: change.flags.iter().cloned().collect(),
            questions: change.questions.clone(),
            minor_findings: change.minor_findings(),
            rewordings: change.rewordings.clone(),
            pictures: change.pictures.clone(),
            unconfirmed: change.unconfirmed.iter().cloned().collect(),
            leftovers: Vec::new(),
            taken_out: change.taken_out.iter().map(ToString::to_string).collect(),
        }
    }

    pub fn beside(self, leftovers: Vec<String>) -> Self {
        Self { leftovers, ..self }
    }
}

impl fmt::Display for ReviewReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reviewer.as_ref().zip(self.verdict) {
            Some((reviewer, verdict)) => write!(f, "{reviewer}: {verdict}"),
            None => f.write_str("none"),
        }
    }
}

impl Evidence {
    fn write(&self, f: &mut fmt::Formatter<'_>, review: &str) -> fmt::Result {
        if !self.files.is_empty() {
            writeln!(f, "- Files: {}", text::codes(&self.files))?;
        }
        if self.checks.is_empty() {
            writeln!(f, "- Check: none has run")?;
        }
        for check in &self.checks {
            writeln!(f, "- Check: {}, {}", text::code(&check.command), escaped(&check.result))?;
            if !check.failed_before.is_empty() {
                writeln!(
                    f,
                    "- **Not verified**, as these failed before too: {}",
                    text::short_list(&check.failed_before)
                )?;
            }
        }
        let rounds = if self.review_rounds > 1 { format!(" (round {})", self.review_rounds) } else { String::new() };
        writeln!(f, "- Review: {review}{rounds}")?;
        for widening in &self.widened {
            writeln!(f, "- **Widened** to {}: {}", text::codes(&widening.paths), escaped(&widening.why))?;
        }
        if !self.rewritten.is_empty() {
            writeln!(f, "- Rewritten by a check: {}", text::codes(&self.rewritten))?;
        }
        for Exception { gate, why } in &self.waived {
            writeln!(f, "- **Waived** `{gate}`: {}", escaped(why))?;
        }
        self.not_enforced
            .iter()
            .try_for_each(|Exception { gate, why }| writeln!(f, "- **Not enforced** `{gate}`: {}", escaped(why)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n", escaped(&self.title))?;
        self.ticket.iter().try_for_each(|key| writeln!(f, "Ticket: {key}\n"))?;
        let all = || self.tasks.iter().map(|task| &task.evidence).chain([&self.closing]);
        let is_no_proof = |it: &&CheckReport| !it.failed_before.is_empty() || gatewalk_shell::cannot_fail(&it.command);
        let no_proofs = |evidence: &Evidence| evidence.checks.iter().filter(is_no_proof).count();
        let exceptions: usize = all().map(|it| it.waived.len() + it.not_enforced.len() + no_proofs(it)).sum();
        let exceptions = exceptions + self.flags.len() + self.leftovers.len();
        match &self.reason {
            Some(reason) => writeln!(f, "**This evidence does not hold for the current tree:** {reason}.")?,
            None if exceptions == 0 => {
                writeln!(f, "This evidence holds for the current tree. Gatewalk ran every check itself.")?
            }
            None => writeln!(
                f,
                "This evidence holds for the current tree, **with {}** below.",
                text::count(exceptions, "exception")
            )?,
        }
        for task in &self.tasks {
            write!(f, "\n### Task {}: {} ({})\n\n{task}", task.id, escaped(&task.title), task.state)?;
        }
        writeln!(f, "\n### The whole change\n")?;
        self.write_closing(f)
    }
}

impl fmt::Display for TaskReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let review = match (self.attempts, &self.evidence.review) {
            (attempts @ 1.., ReviewReport { verdict: None, .. }) => {
                format!("none of its own (unattended, {})", text::count(attempts, "attempt"))
            }
            (_, review) => self.shared_review.clone().unwrap_or_else(|| review.to_string()),
        };
        self.evidence.write(f, &review)?;
        match &self.reproduction {
            Some(Reproduction::Command { command, without_fix }) => {
                let without = without_fix.as_deref().unwrap_or("**it was not seen to fail without the change**");
                let with = self.evidence.checks.iter().find(|check| check.command == *command);
                let with = with.map_or("it has not run".into(), |check| escaped(&check.result));
                writeln!(f, "- Reproduction: {}: {without}; with it, {with}", text::code(command))
            }
            Some(Reproduction::Impossible { why_none }) => writeln!(f, "- **No reproduction:** {}", escaped(why_none)),
            None => Ok(()),
        }
    }
}

impl Report {
    /// The bullets of each task and those of the whole change, for pull requests that each hold some of the tasks.
    pub fn in_parts(change: &Change, gap: Option<Gap>) -> (Vec<String>, String) {
        let mut report =
            Self::of(change, change.phase(change.approved.as_deref().unwrap_or_default()), &Tree::default(), gap);
        report.closing.files.clear();
        // Those copies lie on this machine, and may be of private files.
        report.taken_out.clear();
        // A large plan has hundreds of checks, which also stand with their tasks. The config's own come last, and are
        // kept.
        report.closing.checks.drain(..report.closing.checks.len().saturating_sub(5));
        let unfinished =
            report.reason.as_ref().map(|reason| format!("- **Not final:** {reason}\n")).unwrap_or_default();
        let closing = format!("{unfinished}{}", fmt::from_fn(|f| report.write_closing(f)));
        (report.tasks.iter().map(ToString::to_string).collect(), closing)
    }

    fn write_closing(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let review = match (&self.tasks[..], self.closing.review.verdict) {
            ([only, ..], None) if self.closing.review_rounds == 0 && self.tasks.len() == 1 => {
                only.evidence.review.to_string()
            }
            ([.., fix], Some(Ruling::Changes)) if self.phase == Phase::Done => {
                format!("{}, answered by task {}", self.closing.review, fix.id)
            }
            _ => self.closing.review.to_string(),
        };
        self.closing.write(f, &review)?;
        self.second_opinion.iter().try_for_each(|opinion| writeln!(f, "- Second opinion: {opinion}"))?;
        self.pictures.iter().try_for_each(|picture| writeln!(f, "- Picture: {}", escaped(picture)))?;
        self.flags.iter().try_for_each(|flag| writeln!(f, "- **Flagged** in {}", escaped(flag)))?;
        self.leftovers.iter().try_for_each(|what| writeln!(f, "- **Also uncommitted:** {what}"))?;
        self.taken_out.iter().try_for_each(|what| writeln!(f, "- Taken out: {what}"))?;
        self.questions.iter().try_for_each(|question| writeln!(f, "- **Question** on {}", escaped(question)))?;
        self.minor_findings.iter().try_for_each(|finding| writeln!(f, "- Minor finding: {}", escaped(finding)))?;
        self.rewordings.iter().try_for_each(|lines| writeln!(f, "- Edited after approval: {}", text::code(lines)))?;
        self.unconfirmed.iter().try_for_each(|what| writeln!(f, "- **Unconfirmed:** {}", escaped(what)))
    }
}
