//! `gatewalk models`

use std::mem::ManuallyDrop;

use anyhow::Result;
use gatewalk_openapi::Description;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::text;
use itertools::Itertools;
use serde_json::json;

use super::{Cx, guard};
use crate::hosts::event::Decision;
use crate::models::files::{self, Action, FileStep};
use crate::models::{self, Choice, Plan};

/// Longer lists are cut in text, and whole in JSON.
const MAX_LINES: usize = 30;

#[derive(clap::Args)]
#[command(after_help = "With no operation named, it brings the models that were made before up to date.")]
pub struct Args {
    /// A Swagger 2 or OpenAPI 3 description, as a file or an address
    spec: String,
    /// List the operations
    #[arg(long, conflicts_with_all = ["Choice", "check"])]
    list: bool,
    #[command(flatten)]
    choice: Choice,
    /// Write nothing, and exit 1 if the code differs from the description
    #[arg(long)]
    check: bool,
}

pub fn run(cx: &Cx, args: &Args) -> Result<Exit> {
    // Freeing a large description and its plan piece by piece would add a tenth to the command's time.
    let description = ManuallyDrop::new(Description::open(&args.spec, &cx.dir)?);
    if args.list {
        let operations = description.operations();
        operations.faults.iter().for_each(|fault| cx.ui.progress(format_args!("warning: {fault:#}")));
        let text =
            if operations.all.is_empty() { "It has no operations.".into() } else { operations.all.iter().join("\n") };
        return cx.ui.result(&json!({"operations": operations.all}), text).map(|()| Exit::Done);
    }
    let plan = ManuallyDrop::new(models::plan(&description, &args.spec, &cx.dir, &args.choice)?);
    if !args.check {
        admit(cx, &plan)?;
        files::apply(&plan.steps)?;
    }
    // Whoever only checks, or changes nothing, has seen the warnings before.
    if !args.check && plan.steps.iter().any(|step| step.action != Action::Keep) && !plan.warnings.is_empty() {
        cx.ui.progress(cut(plan.warnings.iter().map(|it| format!("warning: {it}"))));
    }
    cx.ui.result(&*plan, summary(&plan, args.check))?;
    Ok(if args.check && !plan.steps.is_empty() { Exit::Refused } else { Exit::Done })
}

/// Nothing is written unless all of it may be.
fn admit(cx: &Cx, plan: &Plan) -> Result<()> {
    let (edited, is_agent) =
        (plan.steps.iter().filter(|it| it.loses_an_edit()).collect_vec(), guard::is_called_by_agent());
    if !edited.is_empty() {
        edited.iter().for_each(|step| cx.ui.progress(step.diff()));
        if is_agent || !cx.ui.confirm("Replace what was written there by hand?", false)? {
            let paths = text::short_list(&edited.iter().map(|it| &it.path).collect_vec());
            let consent =
                if is_agent { "ask the person to run this command in a terminal" } else { "pass --yes to replace it" };
            return Err(Problem::new(format!(
                "nothing was written, as it would replace what someone wrote in {paths}"
            ))
            .hint(format!("move that into a file of its own and delete the generated one, or {consent}"))
            .into());
        }
    }
    if is_agent {
        match crate::hook::own_edit(&plan.root, plan.steps.iter().filter_map(FileStep::effect).collect()) {
            Decision::Deny(refusal) => {
                return Err(Problem::new(format!("nothing was written. {}", cx.spell(&refusal))).into());
            }
            Decision::Tell { model: Some(warning), .. } => cx.ui.progress(warning),
            _ => {}
        }
    }
    Ok(())
}

fn cut(lines: impl Iterator<Item = String>) -> String {
    let lines = lines.collect_vec();
    let more = (lines.len() > MAX_LINES).then(|| format!("  and {} more, which --json lists", lines.len() - MAX_LINES));
    lines.into_iter().take(MAX_LINES).chain(more).join("\n")
}

fn summary(Plan { steps, changes, features, chosen, .. }: &Plan, is_check: bool) -> String {
    let operations = features.values().flatten().unique_by(|(route, _)| *route).collect_vec();
    let of = text::count(operations.len(), "operation");
    let counts = [(Action::Create, "created"), (Action::Update, "updated"), (Action::Remove, "removed")];
    let counts = counts.map(|(action, done)| (steps.iter().filter(|it| it.action == action).count(), done));
    let counts = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, done)| format!("{} {done}", text::count(*count, "file")))
        .join(", ");
    let lead = match (steps.is_empty(), is_check) {
        (true, _) => format!("The models of {of} match the description."),
        (false, true) => "The code differs from the description. Without --check, this command would:".into(),
        (false, false) if counts.is_empty() => "Nothing was written.".into(),
        (false, false) => format!("{counts}. There are now models for {of} in all."),
    };
    let file = |step: &FileStep| {
        let remark = match (step.is_edited, step.action) {
            (true, Action::Keep) => {
                ", which was edited by hand; move the edit to a file of your own, and delete this one to have it generated again"
            }
            (true, _) => ", which was edited by hand",
            (false, _) => "",
        };
        format!("  {} {}{remark}", step.action, step.path)
    };
    let changed = |breaks| {
        cut(changes.iter().filter(|it| it.breaks == breaks).map(|it| format!("  {}", text::one_line(&it.what))))
    };
    let types =
        operations.iter().filter(|(route, _)| !is_check && chosen.contains(*route)).map(|(route, operation)| {
            let bodies = operation.bodies.iter().sorted_by_key(|(body, _)| *body != "request");
            let bodies = bodies.map(|(body, of)| format!("{body} {of}")).join(", ");
            format!("  {}: {}", text::one_line(route), if bodies.is_empty() { "no JSON" } else { &bodies })
        });
    let sections = [
        ("", cut(steps.iter().sorted_by_key(|it| !it.is_edited).map(file))),
        ("Changes that break callers:\n", changed(true)),
        ("Changes that break nothing:\n", changed(false)),
        ("The types of their bodies:\n", cut(types)),
    ];
    let sections =
        sections.iter().filter(|(_, lines)| !lines.is_empty()).map(|(heading, lines)| format!("\n{heading}{lines}"));
    lead + &sections.collect::<String>()
}
