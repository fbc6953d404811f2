//! The files that a patch changes: unified diffs, and the `*** Begin Patch` format of `apply_patch`.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use gatewalk_sys::diff;
use gatewalk_sys::fs::normalize;

use super::call::Call;
use super::options::Options;
use super::{Effect, disk};

enum FileChange<'a> {
    Write(Cow<'a, str>),
    Remove(Cow<'a, str>),
}

/// What a patch in the format of `apply_patch` does, when applied in `cwd`.
pub fn patch_effects(patch: &str, cwd: &Path) -> Vec<Effect> {
    let effect = |change| match change {
        FileChange::Write(file) => Effect::Write(normalize(&cwd.join(&*file))),
        FileChange::Remove(file) => Effect::Remove(normalize(&cwd.join(&*file))),
    };
    envelope_changes(patch).into_iter().map(effect).collect()
}

fn envelope_changes(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes = Vec::new();
    let mut is_updating = false;
    for line in patch.lines() {
        // A header may be indented, except inside an update, where a leading space marks a context line.
        let line = if is_updating { line } else { line.trim_start() };
        let Some((header, file)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": ")) else { continue };
        let file = Cow::from(file.trim());
        match header {
            "Add File" | "Update File" => changes.push(FileChange::Write(file)),
            "Delete File" => changes.push(FileChange::Remove(file)),
            "Move to" => {
                if let Some(FileChange::Write(old)) = changes.pop_if(|last| matches!(last, FileChange::Write(_))) {
                    changes.push(FileChange::Remove(old));
                }
                changes.push(FileChange::Write(file));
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

fn record(call: &mut Call, changes: &[FileChange]) {
    call.unknown_unless(!changes.is_empty());
    for change in changes {
        match change {
            FileChange::Write(file) => call.write(file),
            FileChange::Remove(file) => call.remove(file),
        }
    }
}

fn diff_changes(patch: &str, strip: usize, is_reversed: bool) -> Vec<FileChange<'_>> {
    let mut changes = Vec::new();
    for file in diff::read_stripped(patch, strip) {
        let (old, new) = if is_reversed { (file.new, file.old) } else { (file.old, file.new) };
        changes.extend(old.filter(|_| file.is_renamed || new.is_none()).map(FileChange::Remove));
        changes.extend(new.map(FileChange::Write));
    }
    changes
}
