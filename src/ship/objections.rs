//! What keeps a branch from being made or pushed, apart from its checks.

use std::collections::BTreeSet;

use anyhow::Result;

use super::batches::ids;
use super::finished::TaskDiff;
use super::plan::ShipPlan;
use super::report::Unshipped;
use crate::config::{Gate, Mode};
use crate::gates::{self, Owner, hygiene};
use crate::work::trees::Tree;

impl ShipPlan<'_> {
    /// Asks the gates about the edit from `from` to `to`, which holds the work of `diffs`. It is asked anew for each
    /// branch, since the tasks may have been closed on another machine, by an earlier release, or with the gate off.
    pub(super) fn objection(&mut self, diffs: &[&TaskDiff], from: &Tree, to: &Tree) -> Result<Option<Unshipped>> {
        let added =
            self.trees.deltas(from, to)?.into_iter().filter(|delta| delta.old.is_none()).map(|delta| delta.path);
        let meant: BTreeSet<_> = diffs.iter().flat_map(|diff| diff.accepted.iter().cloned()).collect();
        let found = hygiene::scan(&self.trees.diff(from, to)?, &Vec::from_iter(added), &meant);
        let objections = [
            hygiene::refuse(found, Owner::Plan).map(|refusal| {
                (Gate::Hygiene, refusal.why.trim_end_matches('.').to_owned(), "take that out in a task of the plan")
            }),
            diffs.iter().any(|diff| diff.is_rejected).then(|| {
                (Gate::Review, "the final review asks for changes".into(), "finish the change with `gatewalk run`")
            }),
        ];
        for (gate, why, fix) in objections.into_iter().flatten() {
            match gates::mode(gate, &self.options.config, &self.options.worktree) {
                Mode::Enforce => {
                    let fix = format!("{fix}, or let it through with `gatewalk waive {gate} --why WHY`");
                    return Ok(Some(Unshipped { tasks: ids(diffs), why, fix }));
                }
                Mode::Warn => self.report.warnings.push(format!("Gatewalk warns ({gate} gate): {why}.")),
                Mode::Off => {}
            }
        }
        Ok(None)
    }
}
