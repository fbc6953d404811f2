//! The lines of a change's log.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Origin;
use super::{FixCause, Widening};
use crate::config::Gate;
use crate::config::run::Role;
use crate::plans::plan::{Plan, Task};
use crate::plans::spec::Form;
use crate::work::attempts::{Failure, JobWork, Source, Spend};
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::check_run::{CheckRun, WithoutWork};
use crate::work::review::{Reason, ReviewRequest, Verdict};
use crate::work::share::Share;
use crate::work::taken_out::TakenOut;
use crate::work::trees::Tree;
use crate::work::worktree::Waiver;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum ChangeEvent {
    /// The change was opened. `base` lies before the `carried` edits, which were made in a quick lane or outside any
    /// change.
    Created {
        title: String,
        form: Form,
        base: Baseline,
        tree: Tree,
        carried: Vec<String>,
    },
    /// The change begins with a ticket or a crash.
    Originated {
        origin: Origin,
    },
    SpecPassed {
        decision: Option<String>,
    },
    /// A line of the spec's APIs has passed, with the signatures that were found for it.
    ApiSettled {
        line: String,
        signatures: Vec<String>,
    },
    /// The person was shown this plan's `Verify` lines.
    Presented {
        digest: String,
        plan: Plan,
        /// That of the spec.
        #[serde(default)]
        done_when: Option<String>,
    },
    /// The documents were edited in these `lines`, and still hold the approved terms.
    Reworded {
        digest: String,
        plan: Plan,
        lines: String,
    },
    /// These tasks were finished under another tool.
    Imported {
        finished: Vec<u32>,
    },
    Approved,
    #[serde(rename = "shifted")]
    EditedExternally {
        #[serde(rename = "shift")]
        edit: ExternalEdit,
    },
    Widened {
        widening: Widening,
    },
    Rewritten {
        paths: Vec<String>,
    },
    Checked {
        tree: Tree,
        runs: Vec<CheckRun>,
    },
    /// The task's `Reproduce` command failed on `tree`, which has the change's tests and not its fix.
    Reproduced {
        tree: Tree,
        outcome: WithoutWork,
    },
    /// The agent's reason for making a check easier to pass.
    Explained {
        reason: Reason,
    },
    /// The person took back what this finished task had done, so it is open again.
    Undone {
        task: u32,
    },
    /// The work of an undone task is back as it was finished, as after `git stash pop`.
    Restored {
        task: u32,
    },
    ReviewRequested {
        request: ReviewRequest,
    },
    Judged {
        verdict: Verdict,
    },
    /// A verdict was given that does not count.
    Disregarded {
        why: String,
    },
    SecondOpinion {
        verdict: Verdict,
    },
    Blocked {
        prompts: u64,
    },
    Retried,
    /// A task was closed. It is `unattended` if a run closed it, with no review of its own.
    TaskClosed {
        tree: Tree,
        files: Vec<String>,
        unattended: bool,
        /// Whether a later review is to cover it.
        #[serde(default)]
        shares_review: bool,
    },
    Sourced {
        source: Source,
    },
    /// The plan's other tasks are done on other machines.
    Sharded {
        share: Share,
    },
    /// This check of the project or of a module is red without this shard's work too, so it is excused.
    Excused {
        command: String,
    },
    /// A run turns to this task, out of the plan's order.
    Selected {
        task: u32,
    },
    AttemptBegan {
        role: Role,
    },
    /// The attempt was made in a scratch checkout, and its work waits to be brought in.
    JobEnded {
        work: JobWork,
    },
    /// The waiting work was brought in, or saved as a patch.
    JobTaken,
    AttemptDelivered,
    AttemptFailed {
        failure: Failure,
    },
    /// A run lets the current task close without the lint findings that its attempts could not fix.
    FindingsGivenUp,
    SetAside {
        why: String,
        patch: Option<String>,
    },
    TakenOut {
        taken: TakenOut,
    },
    /// `repair` has found that objects are gone. The work is measured from these trees, and `tree` is the present one.
    /// The `carried` files may hold anybody's edits.
    SnapshotsLost {
        tree: Tree,
        base: Tree,
        task_base: Tree,
        carried: Vec<String>,
    },
    Spent {
        spend: Spend,
    },
    Flagged {
        what: String,
    },
    /// A review comment is unclear, and only a person can settle it.
    Asked {
        question: String,
    },
    Reviewed {
        tree: Tree,
        /// Whether the change has no diff, and so needed no reviewer.
        #[serde(default)]
        is_empty: bool,
    },
    FixOpened {
        task: Task,
        cause: FixCause,
    },
    Finished {
        tree: Tree,
        files: Vec<String>,
    },
    Waived {
        waiver: Waiver,
    },
    /// A gate that is set to warn or off let this pass.
    Overlooked {
        gate: Gate,
        what: String,
    },
    /// These findings of the `hygiene` gate were let through, and are not raised again.
    Accepted {
        findings: Vec<String>,
    },
    Unconfirmed {
        what: String,
    },
    /// The pictures that show the whole change, in words.
    Pictured {
        pictures: Vec<String>,
    },
    Noted {
        text: String,
    },
    Remarked {
        text: String,
    },
    Parked {
        tree: Tree,
    },
    /// The change was resumed. What changed while it was parked joins its baselines, except for the paths in `except`,
    /// which the agent edited outside any change.
    Resumed {
        tree: Tree,
        except: BTreeSet<String>,
    },
    Dropped,
}
