//! The files that a patch changes: unified diffs, and the `*** Begin Patch` format of `apply_patch`.

use std::path::Path;
use std::rc::Rc;

use gatewalk_sys::fs::normalize;

use super::call::Call;
use super::options::Options;
use super::{Effect, disk};

#[derive(PartialEq)]
enum Change<'a> {
    Write(&'a str),
    Remove(&'a str),
}

/// What a patch in the format of `apply_patch` does, when applied in `cwd`.
pub fn patch_effects(patch: &str, cwd: &Path) -> Vec<Effect> {
    let effect = |change| match change {
        Change::Write(file) => Effect::Write(normalize(&cwd.join(file))),
        Change::Remove(file) => Effect::Remove(normalize(&cwd.join(file))),
    };
    envelope_changes(patch).into_iter().map(effect).collect()
}

fn envelope_changes(patch: &str) -> Vec<Change<'_>> {
    let mut changes = Vec::new();
    let mut is_updating = false;
    for line in patch.lines() {
        // A header may be indented, except inside an update, where a leading space marks a context line.
        let line = if is_updating { line } else { line.trim_start() };
        let Some((header, file)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": ")) else { continue };
        let file = file.trim();
        match header {
            "Add File" | "Update File" => changes.push(Change::Write(file)),
            "Delete File" => changes.push(Change::Remove(file)),
            "Move to" => {
                if let Some(last @ &mut Change::Write(old)) = changes.last_mut() {
                    *last = Change::Remove(old);
                }
                changes.push(Change::Write(file));
            }
            _ => continue,
        }
        is_updating = matches!(header, "Update File" | "Move to");
    }
    changes
}

pub fn apply_patch(call: &mut Call) {
    let text = call.args.first().cloned().or_else(|| text_of(call, None)).unwrap_or_default();
    record(call, &envelope_changes(&text));
}

pub fn patch(call: &mut Call) {
    let options = Options::parse(call.args, "p strip i input d directory o output r reject-file F fuzz B D V Y z");
    if options.has("dry-run check C") {
        return;
    }
    let text = text_of(call, options.value("i input").or(options.operands.get(1).copied())).unwrap_or_default();
    if let Some(folder) = options.value("d directory") {
        call.cwd = call.locate(folder).map(Rc::from);
    }
    match options.value("o output").or(options.operands.first().copied()) {
        Some("-") => {}
        Some(file) => call.write(file),
        // Without `-p`, which folders are dropped differs between versions of patch.
        None => match options.value("p strip").and_then(|count| count.parse().ok()) {
            Some(strip) => record(call, &diff_changes(&text, strip, options.has("R reverse"))),
            None => call.unknown(),
        },
    }
}

pub fn git_apply(call: &mut Call, options: &Options) {
    if options.operands.len() > 1 || options.has("directory exclude include") {
        return call.unknown();
    }
    let text = text_of(call, options.operands.first().copied()).unwrap_or_default();
    // git's own diffs name files from the root of the working tree.
    if text.contains("diff --git ")
        && let Some(root) = call.cwd.as_deref().and_then(disk::repository_root)
    {
        call.cwd = Some(root.into());
    }
    let strip = options.value("p").and_then(|count| count.parse().ok()).unwrap_or(1);
    record(call, &diff_changes(&text, strip, options.has("R reverse")));
}

/// The patch in `file`, or else on standard input.
fn text_of(call: &mut Call, file: Option<&str>) -> Option<String> {
    match file.filter(|file| *file != "-").or(call.source) {
        Some(file) => call.read(file),
        None => call.streams.input.clone(),
    }
}

fn record(call: &mut Call, changes: &[Change]) {
    call.unknown_unless(!changes.is_empty());
    for change in changes {
        match change {
            Change::Write(file) => call.write(file),
            Change::Remove(file) => call.remove(file),
        }
    }
}

fn diff_changes<'a>(diff: &'a str, strip: usize, is_reversed: bool) -> Vec<Change<'a>> {
    let name = |header: &'a str, strip: usize| match header.split('\t').next().unwrap_or(header).trim_end() {
        "/dev/null" => None,
        // A quoted name holds octal escapes.
        quoted if quoted.starts_with('"') => Some(super::HOLE),
        path => Some(path.splitn(strip.saturating_add(1), '/').last().unwrap_or(path)),
    };
    let mut changes = Vec::new();
    let (mut second_last, mut last) = ("", "");
    for line in diff.lines() {
        let renamed = last.strip_prefix("rename from ").zip(line.strip_prefix("rename to "));
        // Requiring the hunk keeps a removed `-- a` and an added `++ b` from passing for a header.
        let edited = second_last.strip_prefix("--- ").zip(last.strip_prefix("+++ ")).filter(|_| line.starts_with("@@"));
        (second_last, last) = (last, line);
        let Some((old, new)) = renamed.or(edited) else { continue };
        let (old, new) = if is_reversed { (new, old) } else { (old, new) };
        let strip = if renamed.is_some() { strip.saturating_sub(1) } else { strip };
        let (old, new) = (name(old, strip), name(new, strip));
        changes.extend(old.filter(|_| renamed.is_some() || new.is_none()).map(Change::Remove));
        changes.extend(new.map(Change::Write));
    }
    changes.dedup();
    changes
}
