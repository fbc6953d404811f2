//! What keeps a branch from being made or pushed, apart from its checks.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use super::batches::ids;
use super::finished::TaskDiff;
use super::plan::ShipPlan;
use super::report::Unshipped;
use crate::config::{Gate, Mode};
use crate::gates::{Owner, hygiene};
use crate::work::trees::Tree;

impl ShipPlan<'_> {
    /// Asks the gates about the edit from `from` to `to`, which holds the work of `diffs`. It is asked anew for each
    /// branch, since the tasks may have been closed on another machine, by an earlier release, or with the gate off.
    pub(super) fn objection(&mut self, diffs: &[&TaskDiff], from: &Tree, to: &Tree) -> Result<Option<Unshipped>> {
        let meant: BTreeSet<_> = diffs.iter().flat_map(|diff| diff.accepted.iter().cloned()).collect();
        let found = hygiene::scan(self.trees, from, to, &self.trees.diff(from, to)?)?;
        let objections = [
            hygiene::refuse(found, &meant, Owner::Plan).map(|refusal| {
                (Gate::Hygiene, refusal.why.trim_end_matches('.').to_owned(), "commit this work yourself without it")
            }),
            diffs.iter().any(|diff| diff.is_rejected).then(|| {
                (Gate::Review, "the final review asks for changes".into(), "finish the change with `gatewalk run`")
            }),
        ];
        let mut refused = None;
        for (gate, why, fix) in objections.into_iter().flatten() {
            let how = match (self.options.worktree.waiver(gate), self.options.config.mode(gate)) {
                (Some(waiver), _) => format!("the {gate} gate is waived ({})", waiver.why),
                (None, Mode::Enforce) => {
                    let fix = format!("{fix}, or let it through with `gatewalk waive {gate} --why WHY`");
                    refused.get_or_insert(Unshipped { tasks: ids(diffs), why, fix });
                    continue;
                }
                (None, mode) => format!("the {gate} gate is set to {mode}"),
            };
            let exception = format!("{why}, and {how}");
            if !self.report.warnings.contains(&exception) {
                self.report.warnings.push(exception.clone());
            }
            self.exceptions.push((ids(diffs), exception));
        }
        Ok(refused)
    }

    /// What was let through for these tasks, which their pull request has to say.
    pub(super) fn exceptions_for(&self, diffs: &[&TaskDiff]) -> Vec<&str> {
        let concerns = |tasks: &[u32]| diffs.iter().any(|diff| tasks.contains(&diff.id));
        self.exceptions.iter().filter(|(tasks, _)| concerns(tasks)).map(|(_, text)| text.as_str()).unique().collect()
    }
}
