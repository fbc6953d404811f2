//! `explain`: what the gates would answer to a shell command.

use anyhow::Result;
use gatewalk_shell::Effect;
use gatewalk_sys::error::Exit;
use gatewalk_sys::project::Project;
use serde_json::json;

use super::session;
use crate::cli::Cx;
use crate::gates::roles::Role;
use crate::hook::{Actor, call};
use crate::hosts::Host;
use crate::hosts::event::Call;
use crate::work::summary::Summary;

pub fn run(cx: &Cx, command: String) -> Result<Exit> {
    let project = cx.project()?;
    let effects: Vec<_> = call::effects(&command, &cx.dir).iter().map(|effect| describe(effect, &project)).collect();
    let latest = || Some(Summary::load(&project).ok()?.worktree.turns.pop()?.session);
    let host = Host::of_this_shell().map_or(Host::ALL[0], |(host, _)| host);
    let actor = Actor {
        host,
        session: session().or_else(latest).unwrap_or_default(),
        agent: None,
        role: Role::Any,
        unattended: None,
    };
    let judgement = call::judge(&actor, &cx.dir, Some(project), &Call::Shell(command));
    let (decision, gate, reason) =
        match (judgement.refusal.as_ref().or(judgement.asked.first()), judgement.warnings.first()) {
            (Some(refusal), _) => ("deny", Some(refusal.gate), cx.spell(&refusal.to_string())),
            (None, Some(warning)) => ("warn", Some(warning.gate), warning.as_warning()),
            (None, None) if effects.is_empty() => ("allow", None, "It only reads.".into()),
            (None, None) => ("allow", None, "No gate objects.".into()),
        };
    let listed: String = effects.iter().map(|effect| format!("\n- {effect}")).collect();
    let value = json!({"decision": decision, "gate": gate, "reason": reason, "effects": effects});
    cx.ui.result(&value, format_args!("{decision}: {reason}{listed}")).map(|()| Exit::Done)
}

fn describe(effect: &Effect, project: &Project) -> String {
    let name = |path: &std::path::Path| {
        project.relative(path).filter(|path| !path.is_empty()).unwrap_or(path.display().to_string())
    };
    match effect {
        Effect::Write(path, _) => format!("writes {}", name(path)),
        Effect::Remove(path) => format!("removes {}", name(path)),
        Effect::Show(path) => format!("shows {}", name(path)),
        Effect::Fetch(url) => format!("fetches {url}"),
        Effect::Search(search) => format!("searches files for {}", search.pattern),
        Effect::Git { action, .. } => format!("runs {action}"),
        Effect::Gatewalk(_) => "calls Gatewalk".into(),
        Effect::Unknown { words, .. } => {
            let program = words.first().map_or("a command", String::as_str);
            format!("runs {program}, which cannot be judged; what it changes is seen at `next` and at the turn's end")
        }
    }
}
