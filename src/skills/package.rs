//! The rendered set as a folder to hand on.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use serde::Serialize;

use super::set::Role;
use super::{File, Setting, check};
use crate::hosts::skills::{PLUGIN_HOST, STANDARD_HOST, plugin, standard_files};

#[derive(Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A Claude Code plugin with its marketplace entry: skills and agents
    Plugin,
    /// Plain Agent Skills folders
    Skills,
}

/// A file to write, and what lies in its place now.
pub struct Change {
    pub file: File,
    pub old: Option<Vec<u8>>,
}

pub fn files(setting: &Setting, format: Format, name: &str) -> Result<Vec<File>> {
    if !name.is_ascii() || !check::is_name(name) {
        let hint = "use lower-case letters and digits, with single hyphens between them";
        return Err(Problem::usage(format!("`{name}` is not a plugin name")).hint(hint).into());
    }
    let host = match format {
        Format::Plugin => PLUGIN_HOST,
        Format::Skills => STANDARD_HOST,
    };
    let set = setting.set(host)?.sound()?;
    let (mut skills, mut agents) = (Vec::new(), Vec::new());
    for entry in set.entries.values() {
        match entry.role {
            Role::Skill => skills.push(&entry.document),
            Role::Agent(tier, access) => agents.push((&entry.document, access, host.model(&setting.config, tier))),
        }
    }
    match format {
        Format::Plugin => plugin(name, &skills, &agents),
        Format::Skills => Ok(skills.iter().map(|skill| standard_files(skill)).collect::<Result<Vec<_>>>()?.concat()),
    }
}

/// Those of `files` that `dir` does not hold already.
pub fn changes(dir: &Path, files: Vec<File>) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for file in files {
        let old = fs::absent_is_none(fs_err::read(dir.join(&file.path)))?;
        if old.as_ref() != Some(&file.bytes) {
            changes.push(Change { file, old });
        }
    }
    Ok(changes)
}

pub fn write(dir: &Path, changes: &[Change]) -> Result<()> {
    changes.iter().try_for_each(|Change { file, .. }| {
        fs::write_atomic(&dir.join(&file.path), &file.bytes)?;
        if file.is_executable { fs::make_executable(&dir.join(&file.path)) } else { Ok(()) }
    })
}
