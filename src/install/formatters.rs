//! Keeping a project's formatters, linters and spell checks away from Gatewalk's files. Most of them do not read
//! `.git/info/exclude`, and their own ignore files are the project's, but each obeys a config nearer to the file.

use std::collections::BTreeMap;
use std::path::Path;

use gatewalk_sys::fs;
use gatewalk_sys::project::DIR;

use super::wanted::{IfEdited, Owned};

/// Each folder that is wholly skipped has this file.
pub const MARKER: &str = ".prettierrc";

/// Which folders get a config.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// `.gatewalk` alone.
    Own,
    /// That, and the topmost of the hosts' folders that Gatewalk has made.
    Made,
    /// A folder of the project's own in which files of Gatewalk's lie. Its config has to leave the other files as they were.
    Shared,
}

/// A part of the name of the tool's config at the project's top, where the config goes, its name and its text.
const OPT_OUTS: [(&str, Place, &str, &str); 7] = [
    // Prettier needs no config, so it may always be in use. JSON counts as having its pragma, so everything is read as
    // Markdown. Claude Code keeps whole checkouts in `.claude/worktrees`.
    (
        "",
        Place::Made,
        MARKER,
        r#"{"overrides": [{"files": "**/*", "excludeFiles": "worktrees/**", "options": {"parser": "markdown", "requirePragma": true}}]}"#,
    ),
    ("markdownlint", Place::Made, ".markdownlint.json", r#"{ "default": false }"#),
    ("markdownlint", Place::Shared, ".markdownlint-cli2.yaml", "ignores: [gw-*]"),
    ("cspell", Place::Made, "cspell.json", r#"{ "enabled": false }"#),
    ("biome.json", Place::Made, "biome.json", r#"{ "root": false, "files": { "includes": ["!**"] } }"#),
    (
        "biome.json",
        Place::Shared,
        "biome.json",
        r#"{
  "root": false,
  "extends": "//",
  "files": {
    "includes": [
      "**",
      "!biome.json",
      "!.markdownlint-cli2.yaml",
      "!gw-*",
      "!settings.local.json",
      "!hooks.json",
      "!gatewalk.json"
    ]
  }
}"#,
    ),
    (".editorconfig", Place::Own, ".editorconfig", "root = true\n\n[*.{kt,kts}]\nktlint = disabled"),
];

/// The configs that cover `files`. `is_made` says whether Gatewalk has made a folder, or is about to.
pub fn opt_outs<'a>(root: &Path, files: impl Iterator<Item = &'a str>, is_made: impl Fn(&str) -> bool) -> Vec<Owned> {
    // Where the record is lost, Prettier's config still shows which folders those are.
    let (.., text) = OPT_OUTS[0];
    let is_marked =
        |folder: &str| std::fs::read(root.join(folder).join(MARKER)).is_ok_and(|it| it.trim_ascii() == text.as_bytes());
    let is_made = |folder: &str| is_made(folder) || is_marked(folder);
    let (mut known, mut places) = (BTreeMap::new(), BTreeMap::new());
    for file in files {
        // A project may come to keep its workflows in `.github`, whoever has made that folder.
        let mut above = fs::folders_above(file).filter(|folder| *folder != ".github");
        let made = above.find(|folder| *known.entry(*folder).or_insert_with(|| *folder == DIR || is_made(folder)));
        let shared = || Some((fs::folders_above(file).next_back()?, Place::Shared));
        places
            .extend(made.map(|folder| (folder, if folder == DIR { Place::Own } else { Place::Made })).or_else(shared));
    }
    let names: Vec<_> = root.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    let is_used =
        |sign: &str| sign.is_empty() || names.iter().any(|it| it.to_string_lossy().to_lowercase().contains(sign));
    let mut configs = Vec::new();
    for (_, wanted, name, text) in OPT_OUTS.iter().filter(|(sign, ..)| is_used(sign)) {
        let folders =
            places.iter().filter(|(_, place)| *place == wanted || (**place, *wanted) == (Place::Own, Place::Made));
        configs.extend(
            folders
                .map(|(folder, _)| Owned::new(format!("{folder}/{name}"), format!("{text}\n").into(), IfEdited::Keep)),
        );
    }
    configs
}
