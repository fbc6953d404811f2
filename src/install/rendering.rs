//! The skills and agents that a project wants. Rendering them is most of a plan's cost, so it is skipped where the
//! installed files are what the same sources gave last time.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Fault;
use gatewalk_sys::{fs, hash, threads};

use super::record::Rendering;
use crate::config::Config;
use crate::hosts::Host;
use crate::hosts::skills::SKILL_FILE;
use crate::skills::{self, File, Sources};

pub struct Rendered {
    pub files: Vec<File>,
    /// Why skills are missing.
    pub left_out: Vec<Fault>,
    /// What the next install may skip the work by. With a skill left out, it has to try again.
    pub record: Option<Rendering>,
    /// Whether the files were read from their places, and so need no second look.
    pub are_in_place: bool,
}

/// `config_text` is the text of `config`, and `last` is the record of the last install at `root`.
pub fn files(
    root: &Path,
    (config, config_text): (&Config, &str),
    hosts: &[Host],
    sources: &Sources,
    last: Option<&Rendering>,
) -> Result<Rendered> {
    let from = digest_of_sources(config_text, sources)?;
    if let Some(last) = last.filter(|last| last.sources == from)
        && let Some(files) = installed(root, last)
    {
        return Ok(Rendered { files, left_out: Vec::new(), record: Some(last.clone()), are_in_place: true });
    }
    let (mut files, mut left_out) = (Vec::new(), Vec::new());
    for of_host in threads::map(hosts, &|&host| skills::render(config, host, sources)) {
        let (its_files, faults) = of_host?;
        files.extend(its_files);
        // A skill's faults are the same for every host.
        left_out = faults;
    }
    let paths = files.iter().map(|file| file.path.clone()).collect();
    let record = left_out.is_empty().then(|| Rendering { sources: from, paths, contents: digest_of_files(&files) });
    Ok(Rendered { files, left_out, record, are_in_place: false })
}

fn installed(root: &Path, last: &Rendering) -> Option<Vec<File>> {
    let read = |path: &String| {
        let (file, is_skills_text) = (root.join(path), path.ends_with(SKILL_FILE));
        let is_executable = !is_skills_text && fs::is_executable(&file.metadata().ok()?);
        Some(File { path: path.clone(), bytes: std::fs::read(file).ok()?, is_executable })
    };
    let files: Vec<_> = last.paths.iter().map(read).collect::<Option<_>>()?;
    (digest_of_files(&files) == last.contents).then_some(files)
}

/// The templates are in the binary, whose copies keep its size and its time of change.
fn digest_of_sources(config_text: &str, sources: &Sources) -> Result<String> {
    let binary = fs_err::metadata(std::env::current_exe()?)?;
    let binary = format!("{} {:?}", binary.len(), binary.modified()?);
    Ok(hash::of_parts([&binary, config_text, &sources.digest()?]))
}

fn digest_of_files(files: &[File]) -> String {
    let marks: Vec<u8> = files.iter().map(|file| u8::from(cfg!(unix) && file.is_executable)).collect();
    hash::of_parts(files.iter().map(|file| &file.bytes).chain([&marks]))
}
