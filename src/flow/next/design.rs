//! From the spec to a plan that awaits the person's approval.

use anyhow::Result;
use gatewalk_sys::error::{Exit, Fault};
use gatewalk_sys::{fs, text};

use super::{AfterStep, Reply};
use crate::config::{Gate, Mode};
use crate::flow::evaluate::Excuse;
use crate::flow::{Workspace, bounds, close, evidence, remember};
use crate::gates::plan::AWAIT_PERSON;
use crate::plans::spec::{self, Spec};
use crate::plans::{Surroundings, plan, plan_path, spec_path};
use crate::work::change::{ChangeEvent, Phase};

const MAX_FAULTS_SHOWN: usize = 60;

pub fn read_spec(work: &Workspace) -> Result<(Spec, Vec<Fault>)> {
    let change = work.change()?;
    let around = Surroundings { root: &work.project.root, pack: &work.pack()? };
    Ok(spec::read(&work.store.documents.spec, &spec_path(&change.name), change.form, &around))
}

fn list(faults: &[Fault]) -> String {
    let shown: Vec<_> = faults.iter().take(MAX_FAULTS_SHOWN).map(Fault::to_string).collect();
    format!("{} to fix:\n{}", text::count(faults.len(), "fault"), shown.join("\n"))
}

fn refuse(reply: &mut Reply, faults: &str) -> AfterStep {
    reply.end(Exit::Refused, format!("{faults}\nNext: fix them all, then run `gatewalk next`."))
}

pub(super) fn spec_step(reply: &mut Reply, work: &mut Workspace) -> Result<AfterStep> {
    let (spec, faults) = read_spec(work)?;
    let objections = [bounds::strays(work, None)?, evidence::examine(work, &spec.apis)?];
    let in_bounds = reply.passes(work, objections.into_iter().flatten())?;
    if !faults.is_empty() {
        reply.refused.push(Gate::Spec);
        return Ok(refuse(reply, &format!("The spec has {}", list(&faults))));
    }
    if !in_bounds {
        return Ok(AfterStep::End(Exit::Refused));
    }
    work.store.log_change(ChangeEvent::SpecPassed { decision: spec.decision() })?;
    reply.say("The spec passed.".into());
    remember::rejected_before(work, &spec)?.into_iter().for_each(|warning| reply.say(warning));
    if !work.store.documents.plan.trim().is_empty() {
        return Ok(AfterStep::Again);
    }
    let change = work.change()?;
    let file = plan_path(&change.name);
    fs::write_atomic(&work.project.path(&file), plan::skeleton(&change.title, &work.config.verify.commands))?;
    work.store.read_documents()?;
    Ok(reply
        .end(Exit::Done, format!("Next: write the plan at {file} with the gw-plan skill, then run `gatewalk next`.")))
}

pub(super) fn plan_step(reply: &mut Reply, work: &mut Workspace) -> Result<AfterStep> {
    let is_first = work.store.phase() == Phase::Plan;
    let is_started = work.change()?.approved.is_some();
    if !is_started && !reply.passes(work, bounds::strays(work, None)?)? {
        return Ok(AfterStep::End(Exit::Refused));
    }
    if !is_presented(work)?
        && let Err(faults) = present(work)?
    {
        reply.refused.push(Gate::Plan);
        return Ok(refuse(reply, &format!("There is no plan to approve yet. {faults}")));
    }
    reply.refused.extend((!is_first).then_some(Gate::Plan));
    let shown = presentation(work)?;
    let show = "Show the person the Verify lines exactly as they stand here.";
    Ok(match (is_first, is_started) {
        (true, _) => reply.end(
            Exit::Done,
            format!(
                "The plan passed, and progress is saved.\n\
                 Next: stop here. {show} Tell them to read the plan, then type `/clear`, then `/gw-approve`.\n\n{shown}"
            ),
        ),
        (false, false) => reply.end(Exit::Refused, format!("The plan is not approved yet.\nNext: {AWAIT_PERSON} {show}\n\n{shown}")),
        (false, true) => reply.end(
            Exit::Refused,
            format!("The spec or the plan has changed since its approval; finished tasks stay finished, and undoing the edit resumes the work.\nNext: {AWAIT_PERSON} {show}\n\n{shown}"),
        ),
    })
}

/// Whether the documents are those that the person was last shown.
pub fn is_presented(work: &Workspace) -> Result<bool> {
    Ok(work.change()?.presented.as_ref().is_some_and(|(digest, _)| *digest == work.store.digest))
}

/// Checks both documents and makes the plan the pending one, or lists their faults.
pub fn present(work: &mut Workspace) -> Result<Result<(), String>> {
    let around = Surroundings { root: &work.project.root, pack: &work.pack()? };
    let (plan, plan_faults) = plan::read(&work.store.documents.plan, &plan_path(&work.change()?.name), &around);
    let (spec, spec_faults) = read_spec(work)?;
    let faults = [spec_faults, plan_faults].concat();
    if !faults.is_empty() {
        return Ok(Err(format!("The documents have {}", list(&faults))));
    }
    match evidence::examine(work, &spec.apis)? {
        Some(refusal) if work.mode(Gate::Api) == Mode::Enforce => {
            return Ok(Err(format!("In the spec, {}", refusal.why)));
        }
        Some(refusal) => close::excuse(work, &Excuse::Refusal(refusal))?,
        None => {}
    }
    work.store.log_change(ChangeEvent::Presented { digest: work.store.digest.clone(), plan }).map(Ok)
}

/// The pending plan's tasks, with every command that its approval lets Gatewalk run.
pub fn presentation(work: &Workspace) -> Result<String> {
    let change = work.change()?;
    let mut shown = format!("Plan: {}", plan_path(&change.name));
    for step in change.proposed_steps() {
        shown += &format!(
            "\nTask {}: {}{}",
            step.task.id,
            text::one_line(&step.task.title),
            if step.done { " (done)" } else { "" }
        );
        shown.extend(step.task.verify.iter().map(|command| format!("\n  Verify: {}", text::code(command))));
    }
    Ok(shown)
}
