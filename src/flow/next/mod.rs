//! `gatewalk next` and `gatewalk verify`: going as far as the evidence allows.

pub mod design;
mod finish;
mod quick;
mod reviewing;
mod task;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use finish::open_fix;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::project::Project;
use gatewalk_sys::text;
pub use reviewing::{package, refresh_package};
pub use task::write_brief;

use super::checking::{self, Checker, Checks};
use super::{SnapshotCause, Workspace};
use crate::config::{Gate, Mode};
use crate::gates::Refusal;
use crate::work::change::{ChangeEvent, Phase};
use crate::work::check_run::CheckRun;
use crate::work::job::{Job, Slot};
use crate::work::worktree::WorktreeEvent;

pub struct Options<'a> {
    pub cause: SnapshotCause<'a>,
    /// How long to wait for jobs; `None` waits until they end.
    pub patience: Option<Duration>,
    /// The agent's reason why the task needs no edit.
    pub unchanged: Option<&'a str>,
}

pub struct Answer {
    pub exit: Exit,
    pub text: String,
    /// What a change that has just been finished left in the memory.
    pub remembered: Option<String>,
}

/// What follows one step.
enum Then {
    /// The phase has moved on, so the next gate is tried.
    Again,
    Wait(Slot),
    End(Exit),
}

/// One call's way through the gates.
#[derive(Default)]
struct Walk {
    said: Vec<String>,
    checker: Checker,
    unchanged: Option<String>,
    /// The gates that have refused, until that is on the record.
    refused: Vec<Gate>,
    remembered: Option<String>,
}

/// `waiting` is told what a wait is for.
pub fn next(project: &Project, options: &Options, waiting: impl FnMut(&str)) -> Result<Answer> {
    drive(project, options, waiting, "next", |walk, work| {
        if work.now.conflicts.is_some()
            && !matches!(work.store.phase(), Phase::Idle | Phase::Done | Phase::Brainstorm | Phase::Plan)
        {
            let hint = "resolve the conflicted files, and have the person conclude it (`/gw-commit` lets you)";
            return Err(Problem::new("a merge, rebase or cherry-pick is under way").hint(hint).into());
        }
        match work.store.phase() {
            Phase::Idle | Phase::Done => finish::rest(walk, work),
            Phase::Quick => quick::step(walk, work),
            Phase::Brainstorm => design::spec_step(walk, work),
            Phase::Plan | Phase::Approval => design::plan_step(walk, work),
            Phase::Implement => task::step(walk, work),
            Phase::Review | Phase::Verify => finish::step(walk, work),
        }
    })
}

/// Runs the checks that apply now, and moves nothing on.
pub fn verify(project: &Project, options: &Options, waiting: impl FnMut(&str)) -> Result<Answer> {
    drive(project, options, waiting, "verify", |walk, work| {
        let commands = checking::commands(work);
        if commands.is_empty() {
            return Ok(walk.end(Exit::Refused, format!("Unverified: {}", checking::NONE_CONFIGURED)));
        }
        Ok(match walk.checker.check(work, commands)? {
            Checks::Running => Then::Wait(Slot::Checks),
            Checks::Green(runs) => walk.end(Exit::Done, passed(&runs)),
            Checks::Red(_, report) => walk.end(Exit::Refused, format!("A check failed. {report}")),
        })
    })
}

fn drive(
    project: &Project,
    options: &Options,
    mut waiting: impl FnMut(&str),
    command: &str,
    step: impl Fn(&mut Walk, &mut Workspace) -> Result<Then>,
) -> Result<Answer> {
    let mut walk = Walk { unchanged: options.unchanged.map(text::one_line), ..Walk::default() };
    let mut cause = options.cause;
    let start = Instant::now();
    let exit = loop {
        let then = Workspace::with(project, cause, |work| {
            let mut then = if walk.checker.collect(work)? { Then::Again } else { Then::Wait(Slot::Checks) };
            while let Then::Again = then {
                then = step(&mut walk, work)?;
            }
            walk.refused.drain(..).try_for_each(|gate| work.store.log(WorktreeEvent::Refused { gate }))?;
            Ok(then)
        });
        let slot = match then {
            Ok(Then::Again) => continue,
            Ok(Then::Wait(slot)) => slot,
            Ok(Then::End(exit)) => break exit,
            // What was achieved on the way still has to be said.
            Err(error) if !walk.said.is_empty() => {
                let hint = Problem::hint_of(&error).map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
                walk.say(format!("error: {error:#}{hint}"));
                break Exit::Refused;
            }
            Err(error) => return Err(error),
        };
        let what =
            if slot == Slot::Checks { text::short_list(&walk.checker.running) } else { "the second opinion".into() };
        waiting(&what);
        // The lock is free meanwhile, so that hooks go on.
        if !Job::of(project, slot).wait(options.patience.map(|patience| patience.saturating_sub(start.elapsed())))? {
            walk.say(format!("Still running: {what}.\nNext: run `gatewalk {command}` again to keep waiting. An edit meanwhile voids the result."));
            break Exit::StillRunning;
        }
        // What changed during the wait is a check's doing, not the person's.
        cause = SnapshotCause::Agent;
    };
    Ok(Answer { exit, text: walk.said.join("\n"), remembered: walk.remembered })
}

fn passed(runs: &[CheckRun]) -> String {
    runs.iter().map(|run| format!("Passed {}", run.describe())).collect::<Vec<_>>().join("\n")
}

/// How far the checks have come.
enum Proof {
    /// Green, or waived.
    Given,
    Red(CheckRun, String),
    Pending,
}

impl Walk {
    /// A step that is taken again after a wait says nothing twice.
    fn say(&mut self, text: String) {
        if !self.said.contains(&text) {
            self.said.push(text);
        }
    }

    fn end(&mut self, exit: Exit, text: String) -> Then {
        self.say(text);
        Then::End(exit)
    }

    /// Whether the work gets past these refusals. What is let through goes on the record.
    fn passes(&mut self, work: &mut Workspace, refusals: impl IntoIterator<Item = Refusal>) -> Result<bool> {
        let mut passes = true;
        for refusal in refusals {
            if work.mode(refusal.gate) == Mode::Enforce {
                self.say(refusal.to_string());
                self.refused.push(refusal.gate);
                passes = false;
                continue;
            }
            if work.mode(refusal.gate) == Mode::Warn {
                self.say(refusal.as_warning());
            }
            excuse(work, refusal.gate, refusal.why.lines().next().unwrap_or_default())?;
        }
        Ok(passes)
    }

    fn prove(&mut self, work: &mut Workspace) -> Result<Proof> {
        if work.store.worktree.waiver(Gate::Verify).is_some() {
            self.say("The person waived the checks, so this tree is unverified.".into());
            return excuse(work, Gate::Verify, "").map(|()| Proof::Given);
        }
        Ok(match self.checker.check(work, checking::commands(work))? {
            Checks::Running => Proof::Pending,
            Checks::Red(run, report) => Proof::Red(run, report),
            Checks::Green(runs) => {
                let is_news = |run: &&CheckRun| {
                    !self.said.iter().any(|said| said.contains(&format!("Passed {}", text::code(&run.command))))
                };
                let news: Vec<_> = runs.iter().filter(is_news).cloned().collect();
                if !news.is_empty() {
                    self.say(passed(&news));
                }
                Proof::Given
            }
        })
    }

    fn red(&mut self, report: &str) -> Then {
        self.refused.push(Gate::Verify);
        self.end(Exit::Refused, format!("A check failed.\nNext: fix the cause, then run `gatewalk next`.\n\n{report}"))
    }
}

/// Notes on the current record that `gate` was passed by a waiver or by its mode.
pub fn excuse(work: &mut Workspace, gate: Gate, what: &str) -> Result<()> {
    let Some(record) = work.store.open_change().map(|change| change.record()) else { return Ok(()) };
    let event = match work.store.worktree.waiver(gate) {
        Some(waiver) => (!record.waivers.contains(waiver)).then(|| ChangeEvent::Waived { waiver: waiver.clone() }),
        None => (!record.overlooked.contains(&(gate, what.into())))
            .then(|| ChangeEvent::Overlooked { gate, what: what.into() }),
    };
    event.map_or(Ok(()), |event| work.store.log_change(event))
}
