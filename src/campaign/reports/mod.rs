//! Reading what linters and test runners report.

mod sarif;
mod xml;

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::project::Project;
use serde::{Deserialize, Serialize};

const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub message: String,
    /// The path as the report has it, until it is mapped onto this checkout; empty if the finding names none.
    pub file: String,
    pub line: Option<u32>,
    /// The other files that it points to.
    #[serde(skip)]
    pub related: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// The linter's explanation of each rule.
    pub explanations: std::collections::BTreeMap<String, String>,
    pub is_baseline: bool,
}

/// A report's name in plans and messages: from the project's root, or absolute.
pub fn name(project: &Project, file: &Path) -> String {
    let file = fs::resolve(file);
    project.relative(&file).unwrap_or_else(|| file.to_string_lossy().into())
}

/// The XML files below `dir`, in a fixed order.
pub fn xml_below(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    let files = entries.into_iter().map(walkdir::DirEntry::into_path);
    Ok(files.filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml"))).collect())
}

/// Reads the report `name` with `parse`, whose error names the place.
pub fn read<T>(project: &Project, name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
    let file = project.path(name);
    let problem = |message: String, hint| Err(Problem::new(message).hint(hint).into());
    match fs::absent_is_none(fs_err::metadata(&file))? {
        None => return problem(format!("there is no report {name}"), "run the tool that writes it first"),
        Some(found) if found.is_dir() => return problem(format!("{name} is a folder"), "name the reports in it"),
        Some(found) if found.len() > MAX_BYTES => {
            return problem(
                format!("{name} is larger than {} MiB", MAX_BYTES >> 20),
                "have one written for each module",
            );
        }
        Some(_) => {}
    }
    let hint = "have the tool write the report again, to a file of its own and to the end";
    match fs::decode(&fs_err::read(file)?) {
        text if text.trim().is_empty() => problem(format!("{name} is an empty file, not a report"), hint),
        text => parse(&text).or_else(|why| problem(format!("{name} cannot be read: {why}"), hint)),
    }
}

pub fn findings(text: &str) -> Result<Findings, String> {
    match text.trim_start().chars().next() {
        Some('<') => xml::read(text),
        Some('{') => sarif::read(text),
        _ => Err("line 1 begins neither Android lint XML, Checkstyle XML nor SARIF".into()),
    }
}
