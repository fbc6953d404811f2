//! The `judge` role: a model that may hold back a task which the evaluator would close.

use anyhow::Result;
use gatewalk_sys::text;

use super::Runner;
use crate::agents::prompts;
use crate::config::run::Role;
use crate::flow::reviewing;
use crate::work::attempts::Cause;
use crate::work::review::Ruling;

/// After so many rejections by the judge, the large model decides.
const REJECTIONS: usize = 3;

impl Runner<'_> {
    /// Why the judge, if there is one, rejects work whose check is green.
    pub(super) fn judge(&mut self) -> Result<Option<String>> {
        let Some(slot) = self.slot(Role::Judge)?.filter(|_| !self.options.no_review) else { return Ok(None) };
        let package = reviewing::package(self.work, None)?;
        let read = |answer: &str| Some((prompts::score(answer)?, answer.to_owned()));
        let (score, reasons) =
            self.caller.consult(self.work, slot, Role::Judge, prompts::judge(&package), read)?.required()?;
        let threshold = self.work.config.run.judge_threshold;
        if score >= threshold {
            return Ok(None);
        }
        let rejection =
            format!("the judge scored it {score}, and {threshold} is needed\n{}", text::clip(&reasons, 4000));
        let failures = self.work.step()?.attempts.failures.clone();
        let mut reasons: Vec<_> = failures
            .iter()
            .filter(|failure| failure.cause == Cause::Judge)
            .map(|failure| failure.text.as_str())
            .collect();
        reasons.push(&rejection);
        if reasons.len() < REJECTIONS {
            return Ok(Some(rejection));
        }
        let (large, prompt) =
            (self.caller.required_slot(self.work, Role::Large)?, prompts::arbiter(&package, &reasons));
        let read = |answer: &str| Some((Ruling::ending(answer)?, answer.to_owned()));
        let (ruling, reasons) = self.caller.consult(self.work, large, Role::Reviewer, prompt, read)?.required()?;
        Ok((ruling == Ruling::Changes)
            .then(|| format!("the large model upheld the judge\n{}", text::clip(&reasons, 4000))))
    }
}
