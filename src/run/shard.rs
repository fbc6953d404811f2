//! `--shard`: keeping a run to its share of the plan.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Runner;
use super::source::Proposal;
use crate::checks::trial::Trial;
use crate::flow::Workspace;
use crate::flow::evaluate::RedCheck;
use crate::plans::plan::Task;
use crate::work::change::ChangeEvent;
use crate::work::share::{Shard, Share};

/// Takes the other shards' tasks out of the proposal. With no `shard`, a change stays the one that it was.
pub fn narrow(work: &Workspace, proposal: &mut Proposal, shard: Option<Shard>) -> Result<Share> {
    let change = work.store.change.as_ref().filter(|change| change.title == proposal.title);
    let earlier = change.and_then(|change| change.share.as_ref()).map(|share| share.shard);
    if let Some((earlier, shard)) = earlier.zip(shard).filter(|(earlier, shard)| earlier != shard) {
        let message = format!("this checkout holds the work of shard {earlier}");
        return Err(Problem::new(message).hint(format!("run shard {shard} in a checkout of its own")).into());
    }
    let resumed = earlier.filter(|_| change.is_some_and(|change| change.is_open()) || proposal.is_spent(work));
    let share = Share::of(shard.or(resumed).unwrap_or(Shard::ALL), &proposal.planned);
    // A fix is in no plan, and belongs to the shard that opened it.
    let is_fix = |task: &Task| !proposal.planned.contains(task);
    proposal.open.retain(|task| share.tasks.contains(&task.id) || is_fix(task));
    Ok(share)
}

/// Call it once the plan is approved.
pub fn confine(work: &mut Workspace, share: &Share) -> Result<()> {
    if share.shard == Shard::ALL || work.change()?.share.as_ref() == Some(share) {
        return Ok(());
    }
    work.store.log_change(ChangeEvent::Sharded { share: share.clone() })
}

impl Runner<'_> {
    /// Excuses a shard from a check of the project or of a module that is red without its work too. Fixing that would
    /// repeat what other shards do, and collide with it.
    pub(super) fn is_left_to_other_shards(&mut self, RedCheck { run, module, .. }: &RedCheck) -> Result<bool> {
        let (change, command) = (self.work.change()?, &run.command);
        let is_shared = module.is_some() || self.work.config.verify.commands.contains(command);
        let Some(shard) =
            change.share.as_ref().map(|share| share.shard).filter(|_| is_shared && !change.excused.contains(command))
        else {
            return Ok(false);
        };
        let (base, logs) = (self.work.measure(&change.base)?.base, change.file("checks/base"));
        let Workspace { project, config, trees, store, .. } = &mut *self.work;
        let (trial, scratches) = (Trial { project, config, lock: self.caller.lock.as_ref() }, &mut self.scratches);
        let on_base = || trial.run(&trial.enter(scratches, trees, &base, &logs)?, command, &logs, module.is_none());
        if !store.unlocked(on_base)??.is_some_and(|failure| failure.is_red) {
            return Ok(false);
        }
        let what =
            format!("shard {shard}: {} fails with and without its work, and is not fixed here", text::code(command));
        self.caller.flag(self.work, what)?;
        self.work.store.log_change(ChangeEvent::Excused { command: command.clone() }).map(|()| true)
    }
}
