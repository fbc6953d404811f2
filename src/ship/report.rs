//! What shipping will do, or has done. The keys are a public contract.

use serde::{Deserialize, Serialize};
use strum::Display;

/// The states of a branch, in the order of its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum BranchState {
    Planned,
    /// A check failed on it, so it was not made.
    Red,
    Created,
    Pushed,
    /// The remote had it, and no longer has.
    Closed,
    Merged,
}

impl BranchState {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Created | Self::Pushed)
    }
}

#[derive(Serialize)]
pub struct ShipReport {
    pub title: String,
    /// The commit that new branches start from.
    pub base: String,
    pub ticket: Option<String>,
    pub branches: Vec<Branch>,
    /// Batches beyond the limit of branches, and work that builds on a branch which awaits its merge.
    pub later: Vec<Unshipped>,
    /// Work that cannot be shipped as it is.
    pub refused: Vec<Unshipped>,
    /// Finished tasks that leave HEAD as it is.
    pub unchanged: Vec<u32>,
    pub unfinished: Vec<u32>,
    pub warnings: Vec<String>,
    /// The files on the branches that no task has among its `Files`.
    pub unnamed: Vec<String>,
}

#[derive(Serialize)]
pub struct Branch {
    pub name: String,
    pub state: BranchState,
    pub commit: Option<String>,
    pub tasks: Vec<u32>,
    pub files: Vec<String>,
    /// The checks that are to run, or that ran just now.
    pub checks: Vec<BranchCheck>,
    pub pull_request: Option<String>,
    /// What went wrong with the branch.
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct BranchCheck {
    pub command: String,
    pub result: Option<CheckResult>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckResult {
    Passed,
    Failed,
    AlsoFailsOnBase,
}

#[derive(Serialize)]
pub struct Unshipped {
    pub tasks: Vec<u32>,
    pub why: String,
    #[serde(rename = "mend")]
    pub fix: String,
}

impl ShipReport {
    pub fn is_clean(&self) -> bool {
        self.refused.is_empty() && self.branches.iter().all(|branch| branch.error.is_none())
    }
}
