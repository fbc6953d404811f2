//! All that one tool call does to a project's files, as the gates see it before it runs.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use gatewalk_shell::Draft;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;

use super::roles::Role;
use crate::config::Config;
use crate::hosts::Host;
use crate::rules::Pack;
use crate::work::summary::Summary;

/// A hook reads no larger file.
const MAX_FILE_BYTES: u64 = 1 << 20;

pub struct Edit<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub state: &'a Summary,
    /// The pack's layers and examples, and none of its rules. They are read only if a gate needs them, since that takes time.
    pub pack: &'a dyn Fn() -> Result<&'a Pack>,
    pub host: Host,
    /// The conversation or the subagent that writes.
    pub writer: &'a str,
    pub role: Role,
    /// In the call's order, so a file may come twice. A move is a removal and then a write.
    pub files: &'a [FileEdit<'a>],
}

pub struct FileEdit<'a> {
    /// From the project's root.
    pub path: String,
    pub act: Act<'a>,
}

#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// With a draft where the call shows what the file will hold.
    Write(Option<&'a Draft>),
    Remove,
}

impl<'a> Act<'a> {
    pub fn is_removal(self) -> bool {
        matches!(self, Self::Remove)
    }

    pub fn draft(self) -> Option<&'a Draft> {
        if let Self::Write(draft) = self { draft } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    Text(String),
    /// A folder, a binary or huge file, or the result of a write whose draft is missing or does not apply.
    Unknown,
}

impl Content {
    pub fn read(file: &Path) -> Self {
        match file.metadata() {
            Err(_) => Self::Absent,
            Ok(found) if !found.is_file() || found.len() > MAX_FILE_BYTES => Self::Unknown,
            Ok(_) => std::fs::read_to_string(file).map_or(Self::Unknown, Self::Text),
        }
    }

    pub fn into_text(self) -> Option<String> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn after(&self, draft: &Draft) -> Self {
        let new = match self {
            Self::Text(old) => draft.apply(Some(old)),
            Self::Unknown if !matches!(draft, Draft::Whole(_)) => None,
            Self::Absent | Self::Unknown => draft.apply(None),
        };
        new.map_or(Self::Unknown, Self::Text)
    }
}

/// One file, before and after the whole call.
#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub before: Content,
    pub after: Content,
    /// Where it lay before the call, if it is moved here from within the project.
    pub moved_from: Option<String>,
}

/// Plays a call's edits through in memory, by path. This reads each of their files.
pub fn outcomes<'a>(root: &Path, files: &'a [FileEdit]) -> BTreeMap<&'a str, Outcome> {
    let mut outcomes: BTreeMap<&str, Outcome> = BTreeMap::new();
    // A move's removal comes first, so this keeps what its write needs: the content, and the first name.
    let mut removed: BTreeMap<&str, (Content, Option<String>)> = BTreeMap::new();
    for FileEdit { path, act } in files {
        let source = act.draft().and_then(Draft::source).map(|source| {
            let name = fs::relative(root, &fs::resolve(source)).unwrap_or_default();
            removed.remove(name.as_str()).unwrap_or_else(|| {
                (outcomes.get(name.as_str()).map_or_else(|| Content::read(source), |it| it.after.clone()), None)
            })
        });
        let outcome = outcomes.entry(path).or_insert_with(|| {
            let before = Content::read(&root.join(path));
            Outcome { after: before.clone(), before, moved_from: None }
        });
        match (act, source) {
            (Act::Remove, _) => {
                let own_name = (outcome.before != Content::Absent).then(|| path.clone());
                let content = std::mem::replace(&mut outcome.after, Content::Absent);
                removed.insert(path, (content, outcome.moved_from.take().or(own_name)));
                continue;
            }
            (Act::Write(None), _) => outcome.after = Content::Unknown,
            (Act::Write(Some(draft)), None) => outcome.after = outcome.after.after(draft),
            (Act::Write(Some(draft)), Some((content, name))) => {
                (outcome.after, outcome.moved_from) = (content.after(draft), name);
            }
        }
        removed.remove(path.as_str());
    }
    outcomes
}

#[cfg(test)]
mod tests {
    use gatewalk_shell::{Effect, Place};

    use super::*;

    #[test]
    fn a_call_is_played_through_in_order() {
        let folder = tempfile::TempDir::new().unwrap();
        let root = fs::resolve(folder.path());
        fs::write_atomic(&root.join("a"), "one\n").unwrap();
        let line = "echo two >> a; mv a b; mv b c; cp c d; echo three >> d; echo x > e; rm e; date > f; echo x >> f";
        let effects = gatewalk_shell::effects(line, &Place { cwd: &root, home: None });
        let edit = |file: &Path, act| FileEdit { path: fs::relative(&root, file).unwrap(), act };
        let files = effects.iter().map(|effect| match effect {
            Effect::Write(file, draft) => edit(file, Act::Write(draft.as_ref())),
            Effect::Remove(file) => edit(file, Act::Remove),
            other => panic!("{other:?} is no edit"),
        });
        let text = |text: &str| Content::Text(text.into());
        let new =
            |after, from: Option<&str>| Outcome { before: Content::Absent, after, moved_from: from.map(Into::into) };
        let expected = [
            ("a", Outcome { before: text("one\n"), after: Content::Absent, moved_from: None }),
            ("b", new(Content::Absent, None)),
            ("c", new(text("one\ntwo\n"), Some("a"))),
            ("d", new(text("one\ntwo\nthree\n"), None)),
            ("e", new(Content::Absent, None)),
            ("f", new(Content::Unknown, None)),
        ];
        assert_eq!(outcomes(&root, &files.collect::<Vec<_>>()), expected.into());
    }
}
