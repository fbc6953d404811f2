//! How commands ended on earlier trees, kept so that each is found out once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, hash};
use serde::{Deserialize, Serialize};

use crate::checks::failures::Failures;

const KEPT: usize = 64;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Passed { executed: BTreeMap<String, usize>, skipped: usize },
    Failed { code: i32, failures: Failures },
    Unknown { why: String },
}

impl Answer {
    pub fn fails_like(&self, other: &Failures) -> bool {
        matches!(self, Self::Failed { failures, .. } if failures.tests == other.tests && failures.causes.is_subset(&other.causes))
    }
}

pub struct Answers {
    folder: PathBuf,
}

impl Answers {
    pub fn of(project: &Project) -> Self {
        Self { folder: project.path(STATE).join("jobs/base-answers") }
    }

    /// `question` holds all that the answer depends on. Another release may spell the tests' names otherwise.
    pub fn key(question: &impl Serialize) -> Result<String> {
        Ok(hash::short(serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), question))?) + ".json")
    }

    pub fn get(&self, key: &str) -> Option<Answer> {
        serde_json::from_slice(&std::fs::read(self.folder.join(key)).ok()?).ok()
    }

    pub fn put(&self, key: &str, answer: &Answer) -> Result<()> {
        fs::write_atomic(&self.folder.join(key), serde_json::to_vec(answer)?)?;
        let mut files: Vec<_> = fs_err::read_dir(&self.folder)?.flatten().collect();
        files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|file| file.modified()).ok()));
        Ok(files.iter().skip(KEPT).try_for_each(|file| fs_err::remove_file(file.path()))?)
    }
}
