//! After the last task: finishing the change, or opening tasks for what stands in its way.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;

use super::Runner;
use super::settle::Settled;
use crate::config::Gate;
use crate::flow::evaluate::{RedCheck, Target};
use crate::flow::{close, fixes};
use crate::gates::Refusal;

/// One run opens fix tasks at most this often, and as often again for the checks of modules.
const MAX_ROUNDS: usize = 3;

impl Runner<'_> {
    pub(super) fn close_change(&mut self) -> Result<()> {
        self.draw_pictures()?;
        match self.settle(Target::Change)? {
            Settled::Ready(ready) => {
                let finished = close::change(self.work, ready)?;
                finished.minor_findings.iter().for_each(|finding| self.notice(format!("Minor finding: {finding}")));
                finished.remembered.into_iter().for_each(|remembered| self.notice(remembered));
                return Ok(());
            }
            Settled::Untouched => return Err(Problem::internal("a change was judged like a task").into()),
            Settled::Refused(refusals) => self.fix_refusals(&refusals)?,
            Settled::Findings(verdicts) => drop(fixes::for_findings(self.work, &verdicts)?),
            Settled::Red(checks) => {
                let mut own = Vec::new();
                for check in checks {
                    if !self.is_left_to_other_shards(&check)? {
                        own.push(check);
                    }
                }
                match own.pop_if(|check| check.module.is_none()) {
                    Some(check) if check.was_red_before() => {
                        let hint = "fix it in a conversation, or run `gatewalk waive verify --why WHY`";
                        return Err(Problem::new(format!("every task is done, but {}", check.report))
                            .hint(hint)
                            .into());
                    }
                    Some(check) => drop(fixes::for_check(self.work, check)?),
                    None => return self.fix_modules(own),
                }
            }
        }
        let title = self.work.step()?.task.title.clone();
        self.notice(format!("A fix task is open: {title}."));
        self.fix_rounds += 1;
        if self.fix_rounds > MAX_ROUNDS {
            let hint = "`gatewalk next` shows what is left, and another run goes on with it";
            return Err(Problem::new(format!("there are still blockers after {MAX_ROUNDS} fixes")).hint(hint).into());
        }
        Ok(())
    }

    fn fix_refusals(&mut self, refusals: &[Refusal]) -> Result<()> {
        // No worker can take a picture, and an edit outside the plan's files may be the person's.
        if let Some(refusal) = refusals.iter().find(|refusal| matches!(refusal.gate, Gate::Screen | Gate::Scope)) {
            let (gate, why) = (refusal.gate, refusal.headline().trim_end_matches('.'));
            let hint =
                format!("finish it in a conversation with `gatewalk next`, or run `gatewalk waive {gate} --why WHY`");
            return Err(Problem::new(format!("every task is done, but {why}")).hint(hint).into());
        }
        for refusal in refusals {
            self.notice(format!("The {} gate refuses the change: {}", refusal.gate, refusal.why));
        }
        fixes::for_refusals(self.work, refusals).map(drop)
    }

    fn fix_modules(&mut self, checks: Vec<RedCheck>) -> Result<()> {
        if checks.is_empty() {
            return Ok(());
        }
        let names = text::short_list(&Vec::from_iter(checks.iter().filter_map(|check| check.module.as_ref())));
        self.module_rounds += 1;
        if self.module_rounds > MAX_ROUNDS {
            let message = format!("modules still fail after {MAX_ROUNDS} rounds: {names}");
            return Err(Problem::new(message).hint("see `gatewalk report`; another run goes on with them").into());
        }
        self.notice(format!("Round {}: a task is open for each of {names}.", self.module_rounds));
        checks.into_iter().try_for_each(|check| fixes::for_check(self.work, check).map(drop))
    }
}
