//! Running a check on some other tree than the project's own, in a scratch checkout.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_sys::supervise::{self, Ending, Terms};
use gatewalk_sys::{process, text};

use super::scratch::ScratchCheckouts;
use crate::checks;
use crate::config::Config;
use crate::work::check_run;
use crate::work::trees::{Tree, Trees};

pub struct Failure {
    /// With the end of its output.
    pub report: String,
    /// False if it timed out or could not start, which says nothing about the tree.
    pub is_red: bool,
}

pub struct Trial<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    /// The run's.
    pub lock: &'a std::fs::File,
}

impl Trial<'_> {
    /// A scratch checkout of `tree`. `logs` is a folder, from the project's root.
    pub fn enter(&self, scratches: &mut ScratchCheckouts, trees: &Trees, tree: &Tree, logs: &str) -> Result<Project> {
        let (scratch, _) = scratches.get(0, trees, tree)?;
        if let Some(command) = self.config.ship.prepare.as_ref().filter(|_| !scratches.is_prepared) {
            if let Some(failure) = self.run(&scratch, command, logs)? {
                return Err(Problem::new(failure.report).hint("fix `prepare` under [ship] in the config").into());
            }
            scratches.is_prepared = true;
            // It may have changed files that git sees.
            scratches.get(0, trees, tree)?;
        }
        Ok(scratch)
    }

    pub fn run(&self, scratch: &Project, command: &str, logs: &str) -> Result<Option<Failure>> {
        let name = format!("{logs}/{}.log", check_run::key(command));
        let (log, timeout) = (self.project.path(&name), self.config.verify.timeout.unsigned_abs());
        let terms = Terms { input: "", log: &log, timeout, idle: timeout, lock: Some(self.lock), cancelled: &|| false };
        let fault = match supervise::run(checks::shell(command, &scratch.root), &terms, &mut |_| {})?.ending {
            Ending::Exited(status) if status.success() => return Ok(None),
            Ending::Exited(status) => {
                let ending = status.code().map_or(process::Ending::Signalled, process::Ending::Exited);
                let fix = "could not start in a scratch checkout; `prepare` under [ship] can bring what it lacks";
                checks::environment_fault(&ending, &log)?.map(|_| fix.to_owned())
            }
            Ending::NotStarted(why) => Some(format!("could not start: {why}")),
            Ending::TimedOut | Ending::Idle | Ending::Cancelled => Some("timed out".into()),
        };
        let (how, excerpt) = (fault.as_deref().unwrap_or("failed"), checks::excerpt(&log)?);
        let report = format!("{} {how}\n{excerpt}All of its output: {name}", text::code(command));
        Ok(Some(Failure { report, is_red: fault.is_none() }))
    }
}
