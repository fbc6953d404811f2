//! The tree that has the work's tests and nothing else of it, on which those tests should fail.

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_shell::{Effect, Place};
use gatewalk_sys::text;
use gatewalk_weakening::AddedTest;

use super::Workspace;
use crate::checks;
use crate::work::baseline::Baseline;
use crate::work::check_run::WithoutWork;
use crate::work::trees::{Delta, Tree};
use crate::work::weight;

/// `base` with the test files as they are now, and with any new script that one of `commands` names.
pub fn without_work(work: &Workspace, base: &Baseline, commands: &[String]) -> Result<Tree> {
    let base = work.measure(base)?.base;
    let place = Place { cwd: &work.project.root, home: None };
    // A new file that a command only reads, as `grep` does, may well be the fix itself.
    let only_reads = |command: &&String| {
        !gatewalk_shell::effects(command, &place).iter().any(|it| matches!(it, Effect::Unknown { .. }))
    };
    let words = commands.iter().filter(|command| !only_reads(command)).flat_map(|it| it.split([' ', '\'', '"']));
    let named: Vec<_> = words.map(|word| word.trim_start_matches("./")).collect();
    let is_kept =
        |delta: &Delta| weight::is_test(&delta.path) || (delta.old.is_none() && named.contains(&delta.path.as_str()));
    let deltas = work.trees.deltas(&base, &work.now.tree)?.into_iter();
    let kept: BTreeMap<_, _> = deltas.filter(is_kept).map(|delta| (delta.path, delta.new)).collect();
    work.trees.edit(&base, &kept)
}

/// The tests that the work adds.
pub struct NewTests {
    pub names: Vec<String>,
    /// Those that share a file with the code, and so cannot be run without it.
    pub inline: Vec<String>,
}

impl NewTests {
    pub fn since(work: &Workspace, base: &Baseline) -> Result<Self> {
        let patch = work.trees.diff(&work.measure(base)?.base, &work.now.tree)?;
        let (inline, apart) = gatewalk_weakening::added_tests(&patch).into_iter().partition(|test| test.is_inline);
        let names = |tests: Vec<AddedTest>| tests.into_iter().map(|test| test.name).collect();
        Ok(Self { names: names(apart), inline: names(inline) })
    }

    /// Which of them pass without the work, going by how each command ended there.
    pub fn verdict(&self, outcomes: &[(&String, &WithoutWork)]) -> String {
        let (mut lines, mut failed, mut is_complete) = (Vec::new(), Vec::new(), true);
        for (command, outcome) in outcomes {
            match outcome {
                WithoutWork::Passes => {}
                WithoutWork::Fails { tests, .. } if !tests.is_empty() => failed.extend(tests),
                _ => {
                    is_complete = false;
                    lines.push(format!("{}: {outcome}.", text::code(command)));
                }
            }
        }
        let fails = |name: &&String| failed.iter().any(|test| checks::is_run_of(test, name));
        let (failing, others): (Vec<_>, Vec<_>) = self.names.iter().partition(fails);
        let rest = if is_complete {
            "These pass without the change too, or no check runs them, so they do not prove it"
        } else {
            "Nothing can be told of these"
        };
        let inline = self.inline.iter().collect();
        for (heading, names) in [
            ("These fail without the change, so they prove it", failing),
            (rest, others),
            ("These share a file with the code, so they cannot be run without it", inline),
        ] {
            lines.extend((!names.is_empty()).then(|| format!("{heading}: {}.", text::codes(names))));
        }
        lines.join("\n")
    }
}
