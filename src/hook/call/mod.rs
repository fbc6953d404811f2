//! A tool call that is about to run. This is the hot path: it starts no process where it can help it.
//!
//! `judge` decides and logs nothing, which `gatewalk explain` relies on. [`decide`] logs the result and answers the host.

mod foresight;
mod history;
mod judge;
mod lane;
mod project;
mod write;

use std::collections::BTreeSet;
use std::path::Path;

use gatewalk_shell::{self as shell, Effect};
use gatewalk_sys::project::Project;
pub use judge::judge;
use project::TouchedProject;

use super::Actor;
use crate::config::{Gate, Mode};
use crate::gates::Refusal;
use crate::hosts::event::{Call, Decision, TRIAL_SESSION};
use crate::work::summary::Summary;
use crate::work::worktree::WorktreeEvent;

/// What the gates make of one call.
#[derive(Default)]
pub struct Judgement {
    pub refusal: Option<Refusal>,
    /// The project that counts the refusal, if its state is sound.
    refused_in: Option<Project>,
    /// Whether there is a person to ask, and a dialog to ask them in.
    can_ask: bool,
    /// The refusals that the person is asked about instead, unless the call meets a `refusal` too.
    pub asked: Vec<Refusal>,
    pub warnings: Vec<Refusal>,
    /// What to log if the call goes ahead.
    notes: Vec<(Project, WorktreeEvent)>,
}

impl Judgement {
    /// Takes the refusals in order, each as its gate's mode says, up to the first that ends the call.
    fn weigh(&mut self, touched: &TouchedProject, refusals: impl IntoIterator<Item = Refusal>) {
        for refusal in refusals {
            match touched.mode(refusal.gate) {
                Mode::Enforce if self.can_ask && refusal.question.is_some() => {
                    refusal.log(Mode::Enforce);
                    self.asked.push(refusal);
                }
                Mode::Enforce => return self.refuse(touched, refusal),
                mode => {
                    refusal.log(mode);
                    self.warnings.extend((mode == Mode::Warn).then_some(refusal));
                }
            }
        }
    }

    fn refuse(&mut self, touched: &TouchedProject, refusal: Refusal) {
        refusal.log(Mode::Enforce);
        self.refusal = Some(refusal);
        self.refused_in = touched.fault.is_none().then(|| touched.project.clone());
    }
}

pub fn effects(command: &str, cwd: &Path) -> Vec<Effect> {
    shell::effects(command, &shell::Place { cwd, home: dirs::home_dir().as_deref() })
}

pub(super) fn decide(actor: &Actor, cwd: &Path, here: Option<Project>, call: &Call) -> Decision {
    let Judgement { refusal, refused_in, asked, warnings, notes, .. } = judge(actor, cwd, here, call);
    if let Some(refusal) = refusal {
        if let Some(project) = refused_in.filter(|_| actor.unattended.is_none() && actor.session != TRIAL_SESSION) {
            // The refusal stands whether or not it can be counted.
            let counted = WorktreeEvent::Refused { gate: refusal.gate };
            let _ = Summary::note(&project, [counted].into_iter().chain(examples_shown(actor, &refusal)));
        }
        return Decision::Deny(refusal.to_string());
    }
    for (project, event) in notes {
        let is_write = matches!(event, WorktreeEvent::Wrote { .. });
        if let Some(error) = Summary::note(&project, [event]).err().filter(|_| is_write) {
            return Decision::Deny(unreadable_project(&error).to_string());
        }
    }
    let mut known = BTreeSet::new();
    let questions: Vec<_> =
        asked.iter().filter_map(|it| it.question.as_deref()).filter(|it| known.insert(*it)).collect();
    if !questions.is_empty() {
        return Decision::Ask(questions.join("\n"));
    }
    warnings.first().map_or(Decision::Silent, |warning| Decision::tell_model(warning.as_warning()))
}

/// A refusal or a warning of the `examples` gate hands the examples over, so it is not given twice.
fn examples_shown(actor: &Actor, refusal: &Refusal) -> Option<WorktreeEvent> {
    (refusal.gate == Gate::Examples && !refusal.findings.is_empty())
        .then(|| WorktreeEvent::Saw { reader: actor.reader().into(), layers: refusal.findings.clone() })
}

fn unreadable_project(error: &anyhow::Error) -> Refusal {
    let step = "Ask the person to run `gatewalk doctor`. Reading goes on as usual.";
    Refusal::new(Gate::Itself, format!("nothing is written until this is fixed: {}", super::explain(error)), step)
}
