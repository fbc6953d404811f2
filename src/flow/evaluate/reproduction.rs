//! A task's `Reproduce` command has to fail without the fix. That it passes with it is one of the task's checks.

use anyhow::Result;
use gatewalk_sys::text;

use super::{Pass, Standing};
use crate::config::Gate;
use crate::flow::checking::Due;
use crate::flow::proof;
use crate::gates::Refusal;
use crate::plans::plan_path;
use crate::work::check_run::WithoutWork;

pub fn stage(pass: &mut Pass) -> Result<Option<Standing>> {
    let (work, change, step) = (pass.work, pass.work.change()?, pass.work.step()?);
    let Some(command) = step.task.reproduction().filter(|_| !pass.are_checks_waived()) else { return Ok(None) };
    let tree = proof::without_work(work, &change.base, std::slice::from_ref(command))?;
    if step.record.reproduced.as_ref().is_some_and(|(tried, _)| *tried == tree) {
        return Ok(None);
    }
    let Some(outcome) = pass.evaluator.checker.without_work(&tree, command).cloned() else {
        let due = Due { commands: vec![command.clone()], without_work: Some(tree), ..Due::default() };
        return Ok(Some(Standing::NeedsChecks(due)));
    };
    if let WithoutWork::Fails { .. } = outcome {
        pass.facts.reproduced = Some((tree, outcome));
        return Ok(None);
    }
    let why = format!("the reproduction {} does not show the bug, as {outcome}.", text::code(command));
    let step = format!(
        "Make it fail on the old code, then run `gatewalk next`. Of your edits, that run keeps only files that are named like \
         tests, as `CartTest.kt` and those below `test/` are, and a new script that the command names. \
         If no command can, write `Reproduce: none, WHY` in {} and run `gatewalk next`, which takes that to the person.",
        plan_path(&change.name)
    );
    Ok(pass.weigh([Refusal::new(Gate::Verify, why, step)]))
}
