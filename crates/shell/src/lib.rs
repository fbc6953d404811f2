//! What a command line does: yes, no or unknown.
//!
//! `lex` and `grammar` turn the text into a tree, and `walk` follows it as a shell would, without running anything.
//! `powershell` does the same for that language.
//! Each program's call is then judged by `wrappers`, `runners`, `git`, `jj`, `forge`, `writers`, `readers` or `lookups`.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod call;
mod disk;
mod draft;
mod expand;
mod forge;
mod git;
mod grammar;
mod hunks;
mod jj;
mod lex;
mod lookups;
mod options;
mod patch;
mod powershell;
mod readers;
mod runners;
mod status;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod words;
mod wrappers;
mod writers;

use std::path::{Path, PathBuf};

pub use draft::{Draft, LineCounts, Replacement};
pub use git::{BranchWork, GitKind, git_chain, is_trunk};
pub use hunks::Hunks;
pub use lookups::Search;
pub use patch::patch_effects;
pub use status::{cannot_fail, closing_filter, without_comment};

/// Where a command line starts.
pub struct Place<'a> {
    pub cwd: &'a Path,
    /// What `~` and `$HOME` stand for.
    pub home: Option<&'a Path>,
}

/// One thing that a command line does. Paths are absolute and folded; symlinks are not resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Creates or changes this file. It has a draft where the call shows what the file will hold.
    Write(PathBuf, Option<Draft>),
    /// Deletes or moves away this file or folder.
    Remove(PathBuf),
    /// Prints this whole file to the caller: not piped, redirected or cut.
    Show(PathBuf),
    /// Asks for the page at this address, as typed. Whether it arrives is not known.
    Fetch(String),
    /// Searches files that it finds for itself, not its input.
    Search(Search),
    /// Something that only a person may ask git, jj or a forge for, such as `git commit`.
    /// `dir` is where it runs, if that is known.
    Git { action: String, kind: GitKind, dir: Option<PathBuf>, branches: Option<BranchWork> },
    /// A call of Gatewalk itself, with its arguments; `None` for a word that is not literal.
    Gatewalk(Vec<Option<String>>),
    /// Any other program that is not known to be read-only, so it may change anything.
    /// `words` are its literal words, the program's base name first; `input` is its heredoc or piped literal text.
    /// The first word is `?` if the program's name is not literal, and `>` for a redirect to an unknown place.
    Unknown { words: Vec<String>, input: Option<String> },
}

/// Everything that `line` does, in order. Empty means that it only reads.
pub fn effects(line: &str, place: &Place) -> Vec<Effect> {
    walk::Shell::new(place, line.len()).effects_of(&lex::parse(line))
}

/// Everything that a line of PowerShell does, in order. Empty means that it only reads.
pub fn powershell_effects(line: &str, place: &Place) -> Vec<Effect> {
    let mut shell = walk::Shell::new(place, line.len());
    powershell::run(&mut shell, line, call::Streams { is_shown: true, ..call::Streams::default() });
    shell.effects
}

/// Stands in an expanded word for text that only running the line would tell. No real argument can hold it.
const HOLE: &str = "\0";

fn is_literal(word: &str) -> bool {
    !word.contains('\0')
}

/// Whether `word` is in a list of names with spaces between them.
fn among(word: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name == word)
}
