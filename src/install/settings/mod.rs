//! Making and taking back edits in the person's settings files, leaving the rest of each as it was.

mod hooks;
mod json;
mod lines;
mod toml;
mod tree;

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
pub use lines::ignore_pattern;
use serde_json::Value;
pub use toml::splice;
use tree::{Tree, at};

use crate::hosts::files::{Edit, Format};

const BOM: char = '\u{feff}';

/// What is wrong in a settings file.
struct Flaw {
    line: Option<usize>,
    message: String,
    fix: String,
}

/// A file of the person's that Gatewalk edits.
#[derive(Clone, Copy)]
pub struct SettingsFile<'a> {
    pub file: &'a Path,
    pub format: Format,
}

impl SettingsFile<'_> {
    /// The file's bytes as text that [`Self::encode`] turns back into the same bytes.
    pub fn decode(self, bytes: &[u8]) -> Result<String> {
        if self.format == Format::Lines {
            return Ok(lines::decode(bytes));
        }
        String::from_utf8(bytes.into()).map_err(|error| {
            let line = Some(line_at(bytes, error.utf8_error().valid_up_to()));
            self.refuse(Flaw { line, message: "this is not UTF-8 text".into(), fix: "save it as UTF-8".into() })
        })
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self.format {
            Format::Lines => lines::encode(text),
            Format::Json | Format::Toml => text.into(),
        }
    }

    pub fn value(self, text: &str) -> Result<Value> {
        Ok(self.parse(text)?.value)
    }

    /// Refuses a top-level key for which the host would drop the whole file.
    pub fn check_keys(self, text: &str, known: &[&str]) -> Result<()> {
        let tree = self.parse(text)?;
        let mut keys = tree.value.as_object().into_iter().flat_map(|object| object.keys());
        let Some(key) = keys.find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
        Err(self.refuse(Flaw {
            line: tree.line_of(std::slice::from_ref(key)),
            message: format!("the key `{key}` makes the host ignore this whole file"),
            fix: format!("take it out, leaving only {} at the top", known.join(" and ")),
        }))
    }

    /// `text` with every edit in force.
    pub fn apply(self, text: &str, edits: &[Edit]) -> Result<String> {
        if self.format == Format::Lines {
            return Ok(lines::apply(text, edits));
        }
        let mut tree = self.parse(text)?;
        edits.iter().try_for_each(|edit| apply(&mut tree, edit)).map_err(|flaw| self.refuse(flaw))?;
        Ok(tree.text())
    }

    /// `text` without the edits. What `original` had already is the person's, and stays or comes back.
    pub fn undo(self, text: &str, edits: &[Edit], original: &str) -> Result<String> {
        if self.format == Format::Lines {
            return Ok(lines::undo(text, edits, original));
        }
        let (mut tree, original) = (self.parse(text)?, self.parse(original)?);
        edits.iter().try_for_each(|edit| undo(&mut tree, edit, &original)).map_err(|flaw| self.refuse(flaw))?;
        Ok(tree.text())
    }

    fn parse(self, text: &str) -> Result<Tree> {
        Tree::parse(text, self.format).map_err(|flaw| self.refuse(flaw))
    }

    fn refuse(self, flaw: Flaw) -> anyhow::Error {
        let line = flaw.line.map(|line| format!(":{line}")).unwrap_or_default();
        let problem = Problem::new(format!("{}{line}: {}", self.file.display(), flaw.message));
        problem.hint(format!("{}, and try again; nothing was changed", flaw.fix)).into()
    }
}

/// Whether a file holds nothing of anyone's.
pub fn is_blank(text: &str) -> bool {
    matches!(text.split_whitespace().collect::<String>().as_str(), "" | "{}")
}

fn apply(tree: &mut Tree, edit: &Edit) -> Result<(), Flaw> {
    match edit {
        Edit::Set { path, value } if at(&tree.value, path) != Some(value) => tree.set(path, value)?,
        Edit::Offer { path, value } if at(&tree.value, path).is_none() => tree.set(path, value)?,
        Edit::Add { path, value } if !tree.list(path).contains(value) => tree.push(path, value)?,
        Edit::HookGroup { event, matcher, handler } => hooks::install(tree, event, matcher.as_deref(), handler)?,
        Edit::Suspend { manager } => hooks::suspend(tree, manager),
        Edit::NoBom => tree.bom = false,
        _ => {}
    }
    Ok(())
}

fn undo(tree: &mut Tree, edit: &Edit, original: &Tree) -> Result<(), Flaw> {
    match edit {
        Edit::Set { path, value } | Edit::Offer { path, value } if at(&tree.value, path) == Some(value) => {
            match at(&original.value, path) {
                Some(theirs) if theirs == value => {}
                Some(theirs) => tree.set(path, theirs)?,
                None => tree.remove_and_prune(path, original),
            }
        }
        Edit::Add { path, value } if !original.list(path).contains(value) => {
            if let Some(index) = tree.list(path).iter().position(|item| item == value) {
                tree.remove_and_prune(&tree::below(path, index), original);
            }
        }
        Edit::HookGroup { event, .. } => hooks::uninstall(tree, event, original),
        Edit::Suspend { manager } => hooks::resume(tree, manager, original)?,
        Edit::NoBom => tree.bom |= original.bom,
        _ => {}
    }
    Ok(())
}

fn line_at(text: &[u8], offset: usize) -> usize {
    text.iter().take(offset).filter(|&&byte| byte == b'\n').count() + 1
}
