//! Whoever writes in a layer has first seen an example of it in full.

use anyhow::Result;
use gatewalk_sys::project::RULES;

use super::{Definition, Refusal, Write};
use crate::config::{Gate, Mode};
use crate::rules::Pack;

pub(super) const GATE: Definition = Definition { on_write: Some(on_write), ..Definition::of(Gate::Examples) };

/// The skill that is required reading before a composable is written. It is noted like a layer.
pub const COMPOSE: &str = "gw-compose";

fn on_write(write: &Write) -> Result<Option<Refusal>> {
    let Some(draft) = Some(write.act)
        .filter(|act| !act.is_removal())
        .map(|act| act.draft())
        .filter(|_| write.config.mode(Gate::Examples) != Mode::Off)
    else {
        return Ok(None);
    };
    let text = &draft.map(|draft| draft.added_text()).unwrap_or_default();
    Ok(unseen_layer(write, (write.pack)()?).or_else(|| unread_compose_skill(write, text)))
}

fn unseen_layer(&Write { project, state, writer, path, .. }: &Write, pack: &Pack) -> Option<Refusal> {
    let layer = pack.layer_of(path).filter(|layer| !state.worktree.has_seen(writer, &layer.name))?;
    let example = project.path(RULES).join(pack.examples_for(layer, path).first()?);
    let why = format!("`{path}` lies in the {} layer, and you have not yet seen an example of it.", layer.name);
    Some(Refusal::new(Gate::Examples, why, format!("Read {} in full, then write again.", example.display())))
}

fn unread_compose_skill(&Write { project, state, host, writer, path, .. }: &Write, text: &str) -> Option<Refusal> {
    if !path.ends_with(".kt") || !text.contains("@Composable") || state.worktree.has_seen(writer, COMPOSE) {
        return None;
    }
    let skill = project.path(&format!("{}{COMPOSE}/SKILL.md", host.skills_dir()));
    let why = format!("`{path}` gets a @Composable, and you have not yet read {COMPOSE}.");
    let step = format!("Load the {COMPOSE} skill, or read {} in full, then write again.", skill.display());
    skill.exists().then(|| Refusal::new(Gate::Examples, why, step))
}
