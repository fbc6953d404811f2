//! The lines of the working tree's log.

use gatewalk_shell::GitKind;
use serde::{Deserialize, Serialize};

use super::{Announced, Grant, Leftover, Waiver};
use crate::config::Gate;
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::change::Origin;
use crate::work::check_run::FewerTests;
use crate::work::review::{Reason, ReviewStep};
use crate::work::trees::{Snapshot, Tree};
use crate::work::weight::Weight;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum WorktreeEvent {
    Switched {
        on: bool,
    },
    #[serde(rename = "looked")]
    SnapshotTaken {
        snapshot: Snapshot,
        #[serde(default, skip_serializing_if = "Announced::is_empty")]
        awaited: Announced,
    },
    /// `repair` has found that objects are gone. Work that was under way is measured from `base`.
    SnapshotsLost {
        snapshot: Snapshot,
        base: Tree,
    },
    /// These files count as new in the work, and were there before it.
    FoundOlder {
        paths: Vec<String>,
    },
    #[serde(rename = "shifted")]
    EditedExternally {
        #[serde(rename = "shift")]
        edit: ExternalEdit,
    },
    Activated {
        change: String,
    },
    /// No change is active any more. `branch` is set if leaving that branch parked the change, and a return resumes it.
    /// Unless the change was `approved`, the edits that it carried belong to no change again.
    Deactivated {
        branch: Option<String>,
        approved: bool,
        /// Whether `gatewalk switch` parked it.
        #[serde(default)]
        shelved: bool,
        /// The files of its plan, if so. They are here so that a hook need not read the change's log.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files: Vec<String>,
    },
    /// A parked change was closed.
    Unparked {
        change: String,
    },
    Finished,
    TurnBegan {
        session: String,
        prompt: Option<String>,
        /// Whether the host has tools, such as a web search, that no hook sees.
        blind: bool,
    },
    TurnEnded {
        session: String,
        /// The git work that the agent ended by asking about.
        #[serde(default)]
        offered_git: Vec<GitKind>,
        /// Whether its last words put any question to the person.
        #[serde(default)]
        asks: bool,
    },
    StopBlocked {
        session: String,
    },
    Paused {
        session: String,
        why: String,
    },
    /// A plan was put before the person, whose next prompt may approve it.
    PlanShown {
        session: String,
    },
    /// The person granted something. With no session, the grant is for the next turn.
    Granted {
        session: Option<String>,
        grant: Grant,
    },
    Lapsed {
        session: String,
    },
    /// The model has arranged for a prompt with this hash to arrive later.
    Scheduled {
        prompt: String,
    },
    Wrote {
        session: String,
        paths: Vec<String>,
    },
    /// The agent is about to make an edit in the quick lane, which weighs this many lines at most.
    Drafted {
        paths: Vec<String>,
        lines: usize,
    },
    /// The same, where the tree was weighed. This is the weight of all of the lane's work.
    Weighed {
        weight: Weight,
    },
    /// The agent edited a file that is in conflict.
    Resolved {
        session: String,
    },
    /// The agent ran a command or a tool whose effects are not known.
    Ran {
        session: String,
    },
    /// The agent ran git work that the person had asked for, such as a commit or a switch.
    RanGit {
        session: String,
        #[serde(default)]
        kinds: Vec<GitKind>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        squashed: Vec<String>,
        /// Whether it left a stash behind or brought one back, if it did either.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        has_stash: Option<bool>,
    },
    Saw {
        reader: String,
        layers: Vec<String>,
    },
    Forgot {
        reader: String,
    },
    /// The agent fetched these pages, given as the hashes of their addresses.
    Fetched {
        pages: Vec<String>,
    },
    LaneOpened {
        why: String,
        base: Baseline,
        unlimited: bool,
    },
    /// The open lane takes the place of a bug that began with a ticket or a crash.
    SteppedDown {
        origin: Origin,
    },
    /// A picture of the app was taken. `image` is its path from the project's root.
    Captured {
        tree: Tree,
        image: String,
        /// The layouts or the preview in it. A device's screen has none, and is taken to show anything.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shows: Option<Vec<String>>,
        /// The composables that ran for a preview; empty if that is not known.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        ran: Vec<String>,
    },
    Viewed {
        image: String,
    },
    LooksAsBefore {
        image: String,
    },
    /// The agent's reason why the quick fix makes a check easier to pass.
    LaneExplained {
        reason: Reason,
    },
    LaneReviewed {
        step: ReviewStep,
    },
    Left {
        leftover: Leftover,
    },
    /// What was left in these files has been committed or undone.
    Settled {
        paths: Vec<String>,
    },
    /// A plan was approved or a task was closed in this conversation's turn.
    Advanced {
        session: String,
    },
    /// The person is to hear these when the turn ends.
    Flagged {
        session: String,
        flags: Vec<String>,
    },
    /// The agent was sent back because tasks were left.
    Reminded {
        session: String,
    },
    /// The open lane's fix is finished, and made this edit.
    FixFinished {
        from: Tree,
        to: Tree,
    },
    LaneClosed,
    LaneDropped,
    /// The lane that was just closed belongs to an earlier turn, so no edit opens it again.
    LaneExpired,
    /// What earlier turns left in the lane is past its limits, and so still counts.
    LaneOutgrown,
    Checked {
        tree: Tree,
        green: Vec<String>,
        failed: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        red: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        fewer_tests: Vec<FewerTests>,
    },
    /// `verify.commands` has this hash from now on.
    ChecksConfigured {
        key: String,
    },
    /// All that had to pass has passed on this tree.
    Verified {
        tree: Tree,
    },
    /// The checks fail on this tree, but only in tests that failed before the work too.
    NoNewFailures {
        tree: Tree,
    },
    Waived {
        waiver: Waiver,
    },
    ReviewerStarted {
        agent: String,
        tree: Tree,
    },
    ReviewerStopped {
        agent: String,
    },
    /// These memory entries were put before the model, given as the hashes of their ids.
    Recalled {
        session: String,
        entries: Vec<String>,
    },
    /// This text is to be shown to the person when the turn ends.
    Announced {
        session: String,
        text: String,
    },
    /// A gate refused something. The event changes no state, and is only counted by `stats`.
    Refused {
        gate: Gate,
    },
    /// A skill was called. The event changes no state, and is only counted by `stats`.
    UsedSkill {
        skill: String,
    },
}
