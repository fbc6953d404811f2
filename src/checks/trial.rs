//! Running a check on some other tree than the project's own, in a scratch checkout.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::process::{Ending, Process, Supervision};
use gatewalk_sys::project::Project;
use gatewalk_sys::text;

use super::classify::classify;
use super::scratch::ScratchCheckouts;
use crate::config::Config;
use crate::work::check_run::CheckRun;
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
    /// The run's lock, which a check keeps held if Gatewalk is killed before it ends.
    pub lock: Option<&'a std::fs::File>,
}

impl Trial<'_> {
    /// A scratch checkout of `tree`. `logs` is a folder, from the project's root.
    pub fn enter(&self, scratches: &mut ScratchCheckouts, trees: &Trees, tree: &Tree, logs: &str) -> Result<Project> {
        let (scratch, _) = scratches.get(0, trees, tree)?;
        if let Some(command) = self.config.ship.prepare.as_ref().filter(|_| !scratches.is_prepared) {
            if let Some(failure) = self.run(&scratch, command, logs, false)? {
                return Err(Problem::new(failure.report).hint("fix `prepare` under [ship] in the config").into());
            }
            scratches.is_prepared = true;
            // It may have changed files that git sees.
            scratches.get(0, trees, tree)?;
        }
        Ok(scratch)
    }

    /// Runs one check in `scratch`, and says how it failed if it did.
    pub fn run(&self, scratch: &Project, command: &str, logs: &str, needs_tests: bool) -> Result<Option<Failure>> {
        let mut run = CheckRun::reused(command, logs);
        let (log, timeout) = (self.project.path(&run.log), self.config.verify.timeout.unsigned_abs());
        let supervision = Supervision { lock: self.lock, ..Supervision::new(&log) };
        let process = Process::from(super::shell(command, &scratch.root)).time_limit(timeout);
        let ending = process.supervise(&supervision, &mut |_| {})?.ending;
        classify(&mut run, ending, &log, needs_tests)?;
        let (how, is_red) = match run.ending {
            _ if run.is_green() => return Ok(None),
            _ if run.ran_no_test => ("ran no test", true),
            Ending::Exited(_) | Ending::Signalled => ("failed", true),
            Ending::NotStarted(_) => {
                ("could not start in a scratch checkout; `prepare` under [ship] can bring what it lacks", false)
            }
            _ => ("timed out", false),
        };
        let report = format!("{} {how}\n{}All of its output: {}", text::code(command), super::excerpt(&log)?, run.log);
        Ok(Some(Failure { report, is_red }))
    }
}
