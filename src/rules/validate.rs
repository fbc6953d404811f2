//! Everything that is wrong with a pack, found before it replaces another.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Fault, nearest};
use gatewalk_sys::fs;

use super::checks::Check;
use super::files::{self, Files, RawFiles};
pub use super::json::Findings;
use super::json::Placed;
use super::manifest::{self, DEFAULT_INDEX, IndexEntry, MANIFEST, Manifest};
use super::pack::ALWAYS;

/// A pack's files as a project gets them, and what is wrong with them.
pub struct Judged {
    pub files: Files,
    pub findings: Findings,
}

pub fn folder(dir: &Path) -> Result<Judged> {
    judge(RawFiles::of_folder(dir)?)
}

pub(super) fn judge(tree: RawFiles) -> Result<Judged> {
    let mut findings = Findings::default();
    let files = tree.flatten(&mut findings.faults)?;
    let mut judged = Judged { files, findings };
    judged.examine();
    for list in [&mut judged.findings.faults, &mut judged.findings.warnings] {
        list.sort_by_cached_key(|fault| (fault.file != MANIFEST, fault.file.clone(), fault.line));
    }
    Ok(judged)
}

impl Judged {
    fn text(&self, path: &str) -> Option<String> {
        self.files.get(path).map(|bytes| fs::decode(bytes))
    }

    fn examine(&mut self) {
        let Some(text) = self.text(MANIFEST) else {
            let fix =
                "name the folder that holds it, with --path in a repository; `gatewalk rules new DIR` starts a pack";
            return self.findings.faults.push(Fault::new(MANIFEST, None, "there is no such file", fix));
        };
        let parsed = manifest::parse(&text, &mut self.findings);
        let manifest = parsed.clone().unwrap_or_default();
        let index = manifest.examples_index.as_ref().map_or(DEFAULT_INDEX, |index| &index.text);
        let entries = self.text(index).map(|text| manifest::parse_index(index, &text, &mut self.findings));
        if let (None, Some(index)) = (&entries, &manifest.examples_index) {
            // gor-mobile lets a manifest name an index that is not there.
            self.findings.warnings.extend(self.unreadable(MANIFEST, index));
        }
        let entries = entries.unwrap_or_default();

        let sections = manifest.sections.iter().map(|(_, file)| (MANIFEST, file));
        let examples = entries.iter().flat_map(|entry| &entry.examples).map(|file| (index, file));
        let named: Vec<_> = sections.chain(examples).collect();
        for (place, file) in &named {
            self.findings.faults.extend(self.unreadable(place, file));
        }
        if parsed.is_some() {
            self.examine_sections(&manifest, index, &entries);
        }
        self.examine_overlays(&manifest);
        for check in &manifest.checks {
            self.examine_check(check, &entries);
        }

        // Beside the manifest lie a README and instructions for the pack's own authors, which a host would load.
        let is_named =
            |path: &str| path == MANIFEST || path == index || named.iter().any(|(_, file)| file.text == path);
        self.files.retain(|path, _| path.contains('/') || is_named(path));
    }

    /// Why `file`, which is named in `place`, cannot be shown to an agent.
    fn unreadable(&self, place: &str, file: &Placed) -> Option<Fault> {
        let (what, fix) = match self.text(&file.text) {
            Some(text) if !text.contains('\0') => return None,
            Some(_) => ("is not text", "save it as UTF-8, or take it out of the list".to_owned()),
            None if files::is_hidden(&file.text) => ("is hidden", "give it a path with no leading dot".to_owned()),
            None => {
                let folder = file.text.rsplit_once('/').map_or("", |(folder, _)| folder);
                let beside = self.files.keys().filter_map(|path| path.strip_prefix(folder));
                let fix = match nearest(&file.text[folder.len()..], beside) {
                    Some(name) => format!("add the file, or write `{folder}{name}` if that is what you meant"),
                    None => "add the file, or take it out of the list".to_owned(),
                };
                ("is not in the pack", fix)
            }
        };
        Some(Fault::new(place, file.line, format!("`{}` {what}", file.text), fix))
    }

    fn examine_sections(&mut self, manifest: &Manifest, index: &str, entries: &[IndexEntry]) {
        let exists = |name: &str| match manifest.sections.is_empty() {
            true => self.files.contains_key(&format!("rules/{name}.md")),
            false => manifest.sections.iter().any(|(listed, _)| listed.eq_ignore_ascii_case(name)),
        };
        for section in entries.iter().flat_map(|entry| &entry.sections).filter(|section| !exists(&section.text)) {
            let message = format!("there is no section `{}`", section.text);
            self.findings.faults.push(Fault::new(index, section.line, message, "add it to the manifest's `sections`"));
        }
        if !ALWAYS.into_iter().any(exists) {
            let message = "there is no `core` or `architecture` section, so no rule applies to every task";
            let fix = "add \"core\": \"rules/core.md\" to `sections`";
            self.findings.warnings.push(Fault::new(MANIFEST, None, message, fix));
        }
    }

    fn examine_overlays(&mut self, manifest: &Manifest) {
        let Some(Placed { text, line }) = &manifest.overlays else { return };
        if !self.files.keys().any(|path| path.starts_with(&format!("{text}/"))) {
            let message = format!("`{text}` is no folder of the pack, or an empty one");
            self.findings.faults.push(Fault::new(MANIFEST, *line, message, "add the overlays, or take the key out"));
        }
    }

    fn examine_check(&mut self, check: &Check, entries: &[IndexEntry]) {
        let regex = match check.compile() {
            Ok(regex) => regex,
            Err(fault) => return self.findings.faults.push(fault),
        };
        for example in entries.iter().flat_map(|entry| &entry.layer.examples).filter(|path| check.covers(path)) {
            if let Some(at) = self.text(example).unwrap_or_default().lines().position(|line| regex.is_match(line)) {
                let message = format!("this example breaks the check `{}`, and so will code modelled on it", check.id);
                self.findings.warnings.push(Fault::new(example, at + 1, message, &check.message));
            }
        }
    }
}
