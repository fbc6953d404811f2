//! Which tests failed in one run, and whether that is the whole story.

mod command;
mod go;
mod javascript;
mod jvm;
mod naming;
mod output;
mod python;
mod reports;
mod ruby;
mod rust;
mod swift;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use gatewalk_sys::text;
pub use naming::{is_run_of, names_test};
use serde::{Deserialize, Serialize};

const MAX_NAMES: usize = 5000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failures {
    /// How many failed tests have each name. A name is the same in any checkout.
    pub tests: BTreeMap<String, usize>,
    /// How many tests ran, for each runner, task or folder of reports that says so.
    pub executed: BTreeMap<String, usize>,
    #[serde(default)]
    pub skipped: usize,
    /// Why something may have failed that is not among `tests`.
    pub gap: Option<String>,
    /// Whether the failure ended the command, so that any later target, module or step never ran.
    pub stopped_early: bool,
    /// Whether the names are those of JUnit XML, which spells them otherwise than a runner's output.
    pub is_from_reports: bool,
    /// The kinds of error that its output names, such as `FileNotFoundError`.
    pub causes: BTreeSet<String>,
}

impl Failures {
    /// The sign, if there is one, that the run ended in a build or import error and not in a test.
    pub fn why_no_test_failed(&self) -> Option<&str> {
        self.gap.as_deref().filter(|gap| [tally::NOT_LOADED, tally::NOT_A_TEST].iter().any(|why| gap.starts_with(why)))
    }
}

/// A command that has exited.
pub struct Finished<'a> {
    pub command: &'a str,
    pub root: &'a Path,
    /// The project's files, which show where its modules are.
    pub files: &'a [&'a str],
    pub log: &'a Path,
    pub started: SystemTime,
}

pub fn read(run: &Finished) -> Result<Failures> {
    let printed = output::read(run.command, run.log)?;
    let reported = reports::read(run);
    let is_from_reports = reported.named.len() >= printed.most_failures.max(1);
    let missing = match is_from_reports {
        true => None,
        false if reported.named.len() > printed.all.named.len() => Some("its reports and its output disagree".into()),
        false => printed.unnamed,
    };
    let mut failures = Failures {
        gap: command::gap(run.command, run.root).or(printed.all.gap).or(reported.gap).or(missing),
        stopped_early: printed.all.stopped_early || command::has_later_steps(run.command),
        executed: printed.all.executed.into_iter().chain(reported.executed).collect(),
        skipped: printed.all.skipped.max(reported.skipped),
        is_from_reports,
        tests: BTreeMap::new(),
        causes: printed.causes,
    };
    let named = if is_from_reports { reported.named } else { printed.all.named };
    for name in named.iter().take(MAX_NAMES) {
        *failures.tests.entry(stable(name, run.root)).or_default() += 1;
    }
    let count = match named.len() {
        0 => Some("it names no failed test".into()),
        1..=MAX_NAMES => None,
        _ => Some(format!("more than {MAX_NAMES} tests failed")),
    };
    Ok(Failures { gap: failures.gap.or(count), ..failures })
}

/// `name` without the checkout's folder, or the address of an object among its parameters.
fn stable(name: &str, root: &Path) -> String {
    let name = name.replace(&format!("{}{}", root.display(), std::path::MAIN_SEPARATOR), "");
    text::one_line(&regex!(r"(@| at 0x)[0-9a-f]{6,16}\b").replace_all(&name, "$1"))
}
