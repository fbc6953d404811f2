//! From the spec to a plan that awaits the person's approval.

use anyhow::Result;
use gatewalk_sys::error::{Exit, Fault};
use gatewalk_sys::{fs, text};

use super::{AfterStep, Reply};
use crate::config::{Gate, Mode};
use crate::flow::evaluate::Excuse;
use crate::flow::evidence::Examined;
use crate::flow::{Workspace, bounds, close, evidence, probes, remember, unseen, visible};
use crate::plans::plan::Plan;
use crate::plans::spec::{self, Spec};
use crate::plans::{Surroundings, plan, plan_path};
use crate::work::change::{ChangeEvent, Phase};
use crate::work::worktree::WorktreeEvent;

const MAX_FAULTS_SHOWN: usize = 60;
const MAX_SHORT_TASKS: usize = 2;
const MAX_GIST_BYTES: usize = 600;

pub fn read_spec(work: &Workspace) -> Result<(Spec, Vec<Fault>)> {
    let change = work.change()?;
    let around = Surroundings { root: &work.project.root, pack: &work.pack()? };
    Ok(spec::read(&work.store.documents.spec, &change.spec_file(), change.form, &around))
}

fn read_both(work: &Workspace) -> Result<(Spec, Plan, Vec<Fault>)> {
    let (change, around) = (work.change()?, Surroundings { root: &work.project.root, pack: &work.pack()? });
    let (spec, plan, mut faults) = work.store.documents.parse(&change.name, change.form, &around);
    // Once work has begun, another task is better than another change, which would not review that work.
    if change.form.is_short() && change.approved.is_none() && plan.tasks.len() > MAX_SHORT_TASKS {
        let fix = "join tasks; or, if this is a larger change, run `gatewalk drop` and `gatewalk new TITLE`";
        faults.push(Fault::new(&change.spec_file(), 1, "a short change has one or two tasks", fix));
    }
    let is_new_bug = change.form.is_bug() && change.approved.is_none() && faults.is_empty();
    if is_new_bug && plan.tasks.iter().all(|task| task.reproduce.is_none()) {
        let message = "no task says how to reproduce the bug";
        faults.push(Fault::new(
            &plan_path(&change.name),
            1,
            message,
            format!("in the task that fixes it, {}", plan::GIVE_A_REPRODUCTION),
        ));
    }
    faults.extend(unseen::nested_repositories(work, &plan, &plan_path(&change.name)));
    Ok((spec, plan, faults))
}

fn list(faults: &[Fault]) -> String {
    let shown: Vec<_> = faults.iter().take(MAX_FAULTS_SHOWN).map(Fault::to_string).collect();
    format!("{} to fix:\n{}", text::count(faults.len(), "fault"), shown.join("\n"))
}

fn refuse(reply: &mut Reply, faults: &str) -> AfterStep {
    reply.end(Exit::Refused, format!("{faults}\nNext: fix them all, then run `gatewalk next`."))
}

pub(super) fn spec_step(reply: &mut Reply, work: &mut Workspace) -> Result<AfterStep> {
    let form = work.change()?.form;
    let (spec, faults) = match form.is_short() {
        true => read_both(work).map(|(spec, _, faults)| (spec, faults))?,
        false => read_spec(work)?,
    };
    let strays = if form.is_bug() { None } else { bounds::strays(work, None)? };
    let Examined { refusal, doubts } = evidence::examine(work, &spec.apis)?;
    for what in doubts {
        reply.say(format!("Gatewalk could not confirm {what}. That alone is no obstacle, and the report will say so."));
    }
    let objections = [strays, refusal];
    let in_bounds = reply.passes(work, objections.into_iter().flatten())?;
    if !faults.is_empty() {
        reply.refused.push(Gate::Spec);
        let document = if form.is_short() { "document" } else { "spec" };
        return Ok(refuse(reply, &format!("The {document} has {}", list(&faults))));
    }
    if !in_bounds {
        return Ok(AfterStep::End(Exit::Refused));
    }
    probes::take_out(work)?.into_iter().for_each(|said| reply.say(said));
    work.store.log_change(ChangeEvent::SpecPassed { decision: spec.decision() })?;
    if !form.is_short() {
        reply.say("The spec passed.".into());
    }
    remember::rejected_before(work, &spec)?.into_iter().for_each(|warning| reply.say(warning));
    if !work.store.documents.plan.trim().is_empty() {
        return Ok(AfterStep::Again);
    }
    let change = work.change()?;
    let file = plan_path(&change.name);
    fs::write_atomic(&work.project.path(&file), plan::skeleton(&change.title, &work.config.verify.commands, form))?;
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
    // The evidence for a new API may have been all that the edit lacked.
    work.store.take_in_rewording()?;
    if work.store.phase() != Phase::Approval {
        return Ok(AfterStep::Again);
    }
    // A prompt that was no approval is answered by showing the plan again, which refuses nothing.
    let is_after_prompt = work.conversation().is_some() && work.store.worktree.plan_shown_in.is_none();
    let is_due = is_first || (!is_started && is_after_prompt);
    if let Some(session) = work.conversation() {
        work.store.log(WorktreeEvent::PlanShown { session })?;
    }
    reply.refused.extend((!is_due).then_some(Gate::Plan));
    let approve = if work.config.person.plain_words { "say yes, or type `/gw-approve`" } else { "type `/gw-approve`" };
    let (lead, ask) = match (is_first, is_started) {
        (_, true) => (
            "The plan has changed since its approval. Finished tasks stay finished, and undoing the edit resumes the work.",
            format!("Ask them to {approve}."),
        ),
        // A conversation has room for so little work.
        (true, _) if work.change()?.proposed_steps().len() <= MAX_SHORT_TASKS => {
            ("The plan passed.", format!("Ask them to {approve}."))
        }
        (true, _) => (
            "The plan passed, and progress is saved.",
            format!("Tell them to read the plan, type `/clear` for a clean context, and {approve}."),
        ),
        (false, _) => ("The plan has no fault, and is not approved yet.", format!("Ask them to {approve}.")),
    };
    let step = format!(
        "show the person what stands below, with the Verify lines exactly as they are. {ask} Then end the turn."
    );
    let exit = if is_due { Exit::Done } else { Exit::Refused };
    Ok(reply.end(exit, format!("{lead}\nNext: {step}\n\n{}", presentation(work)?)))
}

/// Whether the documents are those that the person was last shown.
pub fn is_presented(work: &Workspace) -> Result<bool> {
    Ok(work.change()?.presented.as_ref().is_some_and(|(digest, _)| *digest == work.store.digest))
}

/// Checks both documents and makes the plan the pending one, or lists their faults.
pub fn present(work: &mut Workspace) -> Result<Result<(), String>> {
    let (spec, plan, faults) = read_both(work)?;
    if !faults.is_empty() {
        return Ok(Err(format!("The documents have {}", list(&faults))));
    }
    match evidence::examine(work, &spec.apis)?.refusal {
        Some(refusal) if work.mode(Gate::Api) == Mode::Enforce => {
            return Ok(Err(format!("In the spec, {}", refusal.why)));
        }
        Some(refusal) => close::excuse(work, &Excuse::Refusal(refusal))?,
        None => {}
    }
    work.store
        .log_change(ChangeEvent::Presented { digest: work.store.digest.clone(), plan, done_when: Some(spec.goal()) })
        .map(Ok)
}

/// The gist of the design, or what has changed since the last approval. Then the pending plan's tasks, with every command that its approval lets Gatewalk run.
pub fn presentation(work: &Workspace) -> Result<String> {
    let change = work.change()?;
    let mut shown = format!("Plan: {}", plan_path(&change.name));
    if let Some((agreed, now)) = change.agreed.as_ref().zip(change.shown.as_ref()) {
        let mut differences = agreed.differences(now);
        differences
            .extend(change.is_plan_faulted().then(|| "The text, as a reviewer has called the plan wrong.".into()));
        shown.extend(differences.iter().take(MAX_FAULTS_SHOWN).map(|line| format!("\nChanged: {line}")));
    } else {
        let (spec, _) = read_spec(work)?;
        let gist = spec.decision().into_iter().chain(spec.design.as_deref().map(design_gist));
        shown.extend(gist.map(|line| format!("\n{}", text::clip(&text::one_line(&line), MAX_GIST_BYTES))));
    }
    for step in change.proposed_steps() {
        shown += &format!(
            "\nTask {}: {}{}",
            step.task.id,
            text::one_line(&step.task.title),
            if step.done { " (done)" } else { "" }
        );
        // A short change has no design to give the gist of.
        if change.form.is_short() {
            shown += &format!("\n  Done when: {}", text::clip(&text::one_line(&step.task.done_when), MAX_GIST_BYTES));
        }
        shown.extend(step.task.verify.iter().map(|command| format!("\n  Verify: {}", text::code(command))));
        shown.extend(step.task.reproduce.iter().map(|reproduce| format!("\n  Reproduce: {reproduce}")));
        shown.extend(unseen::ignored_files(work, &step.task)?.iter().map(|file| format!("\n  Note: {file}.")));
    }
    let tasks = change.proposed_steps().into_iter().map(|step| step.task).collect::<Vec<_>>();
    shown.extend(visible::warning(work, &tasks).map(|warning| format!("\nNote: {warning}")));
    Ok(shown)
}

/// The gist stands on one line, where the marks of a list would only be noise.
fn design_gist(design: &str) -> String {
    let lines: Vec<_> = design.lines().map(|line| line.trim().trim_start_matches("- ")).collect();
    format!("Design: {}", lines.join(" "))
}
