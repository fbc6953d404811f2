//! Whoever adds a file or much code to a layer has first seen its example in full.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_openapi::checksum;
use gatewalk_shell::Draft;
use gatewalk_sys::project::RULES;
use gatewalk_sys::text;
use itertools::Itertools;

use super::edit::{self, Act, Content, Edit, Outcome};
use super::{Definition, Refusal};
use crate::config::{Gate, Mode};
use crate::hosts::event::MAX_TEXT_BYTES;
use crate::rules::Pack;
use crate::work::brief;
use crate::work::change::Phase;

pub(super) const GATE: Definition = Definition { on_edit: Some(on_edit), ..Definition::of(Gate::Examples) };

/// The skill that is required reading before a composable is written. It is noted like an example.
pub const COMPOSE: &str = "gw-compose";

/// An edit that adds fewer lines to a file takes its shape from that file.
const LARGE_ADDITION_LINES: usize = 40;
/// A new file with no more lines than this, blank ones aside, has no shape to get wrong.
const TRIVIAL_FILE_LINES: usize = 5;

/// What a call brings to one file, as far as the call alone shows.
#[derive(Default)]
struct Addition {
    lines: usize,
    has_composable: bool,
    lacks_draft: bool,
    is_moved_or_copied: bool,
    is_generated: bool,
}

/// A file, and what its writer has yet to see.
struct Gap<'a> {
    path: &'a str,
    lacks_draft: bool,
    example: Option<&'a str>,
    skill: Option<PathBuf>,
}

fn on_edit(edit: &Edit) -> Result<Option<Refusal>> {
    if edit.config.mode(Gate::Examples) == Mode::Off {
        return Ok(None);
    }
    // The cheap questions come first, so that most edits need neither the pack nor their files' text.
    let mut gaps = Vec::new();
    for (path, addition) in additions(edit).into_iter().filter(|(path, addition)| may_matter(edit, path, addition)) {
        let example = unseen_example(edit, (edit.pack)()?, path);
        let skill = addition.has_composable.then(|| unread_compose_skill(edit)).flatten();
        if example.is_some() || skill.is_some() {
            gaps.push(Gap { path, lacks_draft: addition.lacks_draft, example, skill });
        }
    }
    if !gaps.is_empty() {
        let outcomes = edit::outcomes(&edit.project.root, edit.files);
        let removed = outcomes.values().filter(|it| it.after == Content::Absent).flat_map(|it| lines_of(&it.before));
        let removed = removed.collect();
        gaps.retain(|gap| is_substantial(&outcomes[gap.path], gap.lacks_draft, &removed));
    }
    (!gaps.is_empty()).then(|| refusal(edit, &gaps)).transpose()
}

fn additions<'a>(edit: &Edit<'a>) -> BTreeMap<&'a str, Addition> {
    let mut additions: BTreeMap<_, Addition> = BTreeMap::new();
    for file in edit.files {
        let Act::Write(draft) = file.act else { continue };
        let (addition, text) = (additions.entry(file.path.as_str()).or_default(), draft.map(Draft::added_text));
        addition.lacks_draft |= draft.is_none();
        addition.is_moved_or_copied |= draft.and_then(Draft::source).is_some();
        addition.is_generated |= text.as_ref().is_some_and(|text| checksum::is_intact(text));
        addition.lines += text.as_ref().map_or(0, |text| text.lines().count());
        addition.has_composable |= file.path.ends_with(".kt") && text.is_some_and(|text| text.contains("@Composable"));
    }
    additions
}

fn may_matter(edit: &Edit, path: &str, addition: &Addition) -> bool {
    let is_new = || edit.project.path(path).metadata().map_or(true, |found| found.len() == 0);
    !addition.is_moved_or_copied
        && !addition.is_generated
        && (addition.lines >= LARGE_ADDITION_LINES
            || ((addition.lines > TRIVIAL_FILE_LINES || addition.lacks_draft) && is_new()))
}

/// `removed` are the lines of the files that the call removes: writing those again is a move.
fn is_substantial(outcome: &Outcome, lacks_draft: bool, removed: &HashSet<&str>) -> bool {
    let is_new = outcome.before == Content::Absent || outcome.before == Content::Text(String::new());
    if outcome.after == Content::Unknown || outcome.before == Content::Unknown {
        return lacks_draft && outcome.before == Content::Absent;
    }
    let mut old: HashMap<&str, usize> = lines_of(&outcome.before).counts();
    let added = lines_of(&outcome.after).filter(|line| match old.get_mut(line).filter(|left| **left > 0) {
        Some(left) => {
            *left -= 1;
            false
        }
        None => !removed.contains(line),
    });
    match is_new {
        true => added.filter(|line| !line.is_empty()).count() > TRIVIAL_FILE_LINES,
        false => added.count() >= LARGE_ADDITION_LINES,
    }
}

/// The lines without their indentation, since code that is only indented anew is no addition.
fn lines_of(content: &Content) -> impl Iterator<Item = &str> {
    if let Content::Text(text) = content { text.as_str() } else { "" }.lines().map(str::trim)
}

fn unseen_example<'a>(&Edit { project, state, writer, .. }: &Edit, pack: &'a Pack, path: &str) -> Option<&'a str> {
    let layer = pack.layer_of(path)?;
    let change = state.change.as_ref().filter(|_| state.phase() == Phase::Implement);
    let examples = brief::examples_to_follow(pack, layer, path, change.map_or(&[], |change| &change.conforms));
    let is_seen = examples.iter().any(|example| state.worktree.has_seen(writer, example));
    let gives_way = || pack.is_builtin() && pack.has_code_beside(&project.root, layer, path);
    examples.first().copied().filter(|_| !is_seen && !gives_way())
}

fn unread_compose_skill(&Edit { project, state, host, writer, .. }: &Edit) -> Option<PathBuf> {
    let skill = project.path(&format!("{}{COMPOSE}/SKILL.md", host.skills_dir()));
    (!state.worktree.has_seen(writer, COMPOSE) && skill.exists()).then_some(skill)
}

/// One refusal for the whole call. Its findings are the examples that it hands over.
fn refusal(edit: &Edit, gaps: &[Gap]) -> Result<Refusal> {
    let (mut whys, mut steps) = (Vec::new(), Vec::new());
    let paths = |has: fn(&&Gap) -> bool| text::short_list(&gaps.iter().filter(has).map(|gap| gap.path).collect_vec());
    if let Some(skill) = gaps.iter().find_map(|gap| gap.skill.as_ref()) {
        whys.push(format!(
            "you have not yet read {COMPOSE}, and add a @Composable to {}",
            paths(|gap| gap.skill.is_some())
        ));
        steps.push(format!("Load the {COMPOSE} skill, or read {} in full.", skill.display()));
    }
    let examples = gaps.iter().filter_map(|gap| gap.example).unique().collect_vec();
    if !examples.is_empty() {
        whys.push(format!("you have not yet seen the example for {}", paths(|gap| gap.example.is_some())));
        steps.push("Compare your code with the example below, and change it where its shape differs.".into());
    }
    let step = format!("{} Then write again.", steps.join(" "));
    let mut refusal = Refusal::new(Gate::Examples, format!("{}.", whys.join("; ")), step);

    let pointer = |example: &&str| format!("\nRead {} in full.\n", edit.project.path(RULES).join(example).display());
    let pointers = examples.iter().map(pointer).collect_vec();
    let mut room = MAX_TEXT_BYTES.saturating_sub(refusal.to_string().len() + pointers.concat().len() + 1);
    for (example, pointer) in examples.iter().zip(pointers) {
        let whole = brief::example(example, &(edit.pack)()?.read(example)?);
        let left = (room + pointer.len()).checked_sub(whole.len());
        refusal.why += if left.is_some() { &whole } else { &pointer };
        room = left.unwrap_or(room);
    }
    refusal.why.truncate(refusal.why.trim_end().len());
    Ok(Refusal { findings: examples.into_iter().map(String::from).collect(), ..refusal })
}
