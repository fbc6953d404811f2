//! What holds for the working tree as a whole: the active change, turns, grants and evidence.

mod event;
mod fold;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_shell::GitKind;
use gatewalk_sys::fs;
use gatewalk_words::TicketWork;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::event::WorktreeEvent;
use super::baseline::Baseline;
use super::check_run::FewerTests;
use super::review::{Reason, Review};
use super::trees::{Snapshot, Tree};
use super::weight::Estimate;
use crate::config::Gate;
use crate::work::change::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Commits, branches and the rest of what the git gate refuses
    Git,
    /// The person's words asked for this one action.
    #[value(skip)]
    Asked(GitKind),
    /// They asked for it with a change that is still open. It allows nothing until they approve the plan, or it is done.
    #[value(skip)]
    Postponed(GitKind),
    /// They asked for it if the checks pass. It allows nothing until Gatewalk has seen that.
    #[value(skip)]
    OnceGreen(GitKind),
    /// Their order about git leaves the means open, and may need this local work.
    #[value(skip)]
    Step(GitKind),
    /// They asked for the push to be forced.
    #[value(skip)]
    Forcing,
    /// Their words may have asked for it, so the host's dialog decides.
    #[value(skip)]
    Perhaps(GitKind),
    /// The same for any git work but a commit, a branch, a push or a pull request.
    #[value(skip)]
    PerhapsOtherGit,
    /// Their words may ask to take the latest quick fix back, whole or in part.
    #[value(skip)]
    Undoing,
    /// The turn took its requests over from the one before, and so hands them on no further.
    #[value(skip)]
    CarriedOver,
    /// The quick lane without its limits
    Quick,
    /// Any write to the tracker
    Tracker,
    /// The person's words asked for this one kind of write, to the ticket with this number if they named one.
    #[value(skip)]
    Ticket(TicketWork, Option<u64>),
    /// The agent has offered it, so that a yes will allow it.
    #[value(skip)]
    TicketOffered(TicketWork, Option<u64>),
    /// The host's dialog was asked about it, so the call has the person's yes if it runs. The answer may have been no,
    /// so this ends when a later call runs anything that the hook cannot read.
    #[value(skip)]
    TicketInDialog(TicketWork),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver {
    pub gate: Gate,
    pub why: String,
    /// The tree that it was given on.
    pub tree: Tree,
    #[serde(default)]
    pub lasts: Lasts,
}

/// How long a waiver holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lasts {
    /// Until a file changes.
    #[default]
    Tree,
    Lane,
    Change(String),
}

impl Waiver {
    /// Whether it holds for `tree`, within the work that it was given for.
    pub fn reaches(&self, tree: &Tree) -> bool {
        self.lasts != Lasts::Tree || self.tree == *tree
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub tree: Tree,
    pub image: String,
    pub shows: Option<Vec<String>>,
    #[serde(default)]
    pub ran: Vec<String>,
    pub opened: bool,
    /// Whether it is the same as before the work, which counts as opened.
    pub is_as_before: bool,
}

impl Picture {
    pub fn describe(&self) -> String {
        let subject = self.shows.iter().flatten().next().map_or("the device's screen", String::as_str);
        format!("{subject}, {} {}", if self.is_as_before { "the same as before, in" } else { "in" }, self.image)
    }
}

/// Edits that stayed in the working tree when their work ended unfinished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leftover {
    pub change: Option<String>,
    pub paths: Vec<String>,
    pub is_rejected: bool,
    /// How they make a check easier.
    #[serde(default)]
    pub weakenings: Vec<String>,
}

/// The calls that hooks have let through, and whose effects no snapshot has shown yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Announced {
    /// Each file that was to be written, with the conversation that asked.
    pub writes: BTreeMap<String, String>,
    /// Those of `writes` that were asked for again, so that a change in the file does not show that all have landed.
    pub repeated: BTreeSet<String>,
    /// When each conversation last ran something whose effects are not known.
    pub commands: BTreeMap<String, Timestamp>,
}

impl Announced {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.commands.is_empty()
    }

    /// The announced write of this file, or of a folder above it.
    pub fn write_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        fs::folders_above(path).chain([path]).find(|path| self.writes.contains_key(*path))
    }
}

/// The latest turn of one conversation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    pub session: String,
    pub prompt: Option<String>,
    /// The baseline of the turn's edits. It is set only while the agent is at work.
    pub base: Option<Baseline>,
    /// Whether this conversation did anything that can change files.
    pub acted: bool,
    /// Whether the turn before had acted and never ended: interrupted, or overtaken by this prompt.
    pub inherits: bool,
    /// Whether this conversation edited a file in conflict.
    pub resolved: bool,
    pub git_done: BTreeSet<GitKind>,
    /// The commits that it squashes or unstashes into the files. A call may take snapshots before it comes to that.
    #[serde(default)]
    pub squashed: BTreeSet<String>,
    /// Files that other conversations wrote meanwhile.
    pub foreign: BTreeSet<String>,
    pub blocks: u8,
    pub has_advanced: bool,
    pub was_reminded: bool,
    pub flags: Vec<String>,
    pub grants: BTreeSet<Grant>,
    pub blind: bool,
    pub offered_git: Vec<GitKind>,
    pub ended_with_question: bool,
    pub paused: Option<String>,
    pub announcement: Option<String>,
}

impl Turn {
    pub fn has_work(&self) -> bool {
        self.acted || self.inherits
    }

    /// Whether the person's words may be a request for this git work.
    pub fn may_have_asked(&self, kind: GitKind) -> bool {
        let is_everyday = matches!(kind, GitKind::Branch | GitKind::Commit | GitKind::Push | GitKind::PullRequest);
        self.grants.contains(&Grant::Perhaps(kind)) || (!is_everyday && self.grants.contains(&Grant::PerhapsOtherGit))
    }

    pub fn awaits_a_commit(&self) -> bool {
        self.unmet_requests().contains(&GitKind::Commit) || self.grants.contains(&Grant::OnceGreen(GitKind::Commit))
    }

    /// The git work that the person's words asked for, and that the agent never came to.
    pub fn unmet_requests(&self) -> Vec<GitKind> {
        let asked = |grant: &Grant| match grant {
            Grant::Asked(kind) | Grant::Postponed(kind) => Some(*kind),
            _ => None,
        };
        // A pull or a stash is most often allowed only as a step of other work, which did without it.
        let is_left = |kind: &GitKind| !self.git_done.contains(kind) && ![GitKind::Pull, GitKind::Stash].contains(kind);
        self.grants.iter().filter_map(asked).filter(is_left).collect()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lane {
    pub why: String,
    pub base: Baseline,
    pub unlimited: bool,
    /// Whether an earlier turn left it open.
    pub is_left: bool,
    pub is_outgrown: bool,
    pub reason_for_weakening: Option<Reason>,
    #[serde(default, skip_serializing_if = "Origin::is_empty")]
    pub origin: Origin,
    /// Only a fix that makes a check easier gets one.
    pub review: Review,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WorktreeState {
    pub off: bool,
    pub active: Option<String>,
    /// The change that was active last.
    pub latest: Option<String>,
    /// The change that was parked by leaving a branch, by that branch.
    pub parked_on: BTreeMap<String, String>,
    /// The changes that `gatewalk switch` has parked, each with the files that are no quick fix's.
    pub shelved: BTreeMap<String, Vec<String>>,
    pub lane: Option<Lane>,
    /// The lane that has finished in this turn. A further edit opens it again.
    pub spent_lane: Option<Lane>,
    /// The trees before and after the latest quick fix, so that it can be undone.
    pub last_fix: Option<(Tree, Tree)>,
    /// Where the lane's weight is measured from: the start of the turn, or the end of other work within it.
    pub weighed_from: Option<Baseline>,
    /// The lane's edits since then, so that a hook need seldom weigh the tree.
    pub drafted: Estimate,
    /// The baseline of the loose edits: those that no change or quick lane accounts for.
    pub loose: Option<Baseline>,

    pub leftovers: Vec<Leftover>,

    pub seen: Option<Snapshot>,
    /// When the working tree was last known to match `seen`.
    pub seen_at: Option<Timestamp>,
    /// What agents may have done since `seen`.
    pub announced: Announced,
    /// Files that count as new, though they were there before an attempt, or while git ignored them. None is removed.
    pub older_files: BTreeSet<String>,
    /// The latest files that agents wrote in the active change, or else in this turn.
    pub written_lately: Vec<String>,
    /// Whether agents have run something other than git since `seen`.
    pub ran_script: bool,
    /// Whether an agent has made a stash, and has not brought it back.
    pub has_stash: bool,
    /// How often agents have written or run something, so that a check can tell whether it ran undisturbed.
    pub actions: u64,

    pub turns: Vec<Turn>,
    pub prompts: u64,
    /// The conversation in which a plan was shown since the latest prompt.
    pub plan_shown_in: Option<String>,
    pub next_grants: BTreeSet<Grant>,
    pub scheduled: Vec<String>,
    pub fetched: Vec<String>,
    readers: Vec<(String, BTreeSet<String>)>,
    recalled: Vec<(String, BTreeSet<String>)>,
    pub reviewers: Vec<(String, Tree)>,

    greens: Vec<(Tree, BTreeSet<String>)>,
    reds: Vec<(Tree, BTreeSet<String>)>,
    pub fewer_tests: Vec<(Tree, FewerTests)>,
    pub configured_checks: Option<String>,
    pub verified: Option<Tree>,
    pub no_new_failures: Option<Tree>,
    pub pictures: Vec<Picture>,
    waivers: Vec<Waiver>,
}

impl WorktreeState {
    pub fn turn(&self, session: &str) -> Option<&Turn> {
        self.turns.iter().find(|turn| turn.session == session)
    }

    pub fn baselines(&self) -> impl Iterator<Item = &Baseline> {
        let lanes = self.lane.iter().chain(&self.spent_lane).map(|lane| &lane.base);
        lanes.chain(&self.weighed_from).chain(&self.loose).chain(self.turns.iter().flat_map(|turn| &turn.base))
    }

    /// Whether an agent is at work in a host that shows hooks all that it opens.
    pub fn sees_every_tool(&self) -> bool {
        self.turns.iter().rfind(|turn| turn.base.is_some()).is_some_and(|turn| !turn.blind)
    }

    /// Whether an agent that is at work has run git in its turn, as the person asked.
    pub fn has_run_git(&self) -> bool {
        self.turns.iter().any(|turn| turn.base.is_some() && !turn.git_done.is_empty())
    }

    pub fn has_seen(&self, reader: &str, layer: &str) -> bool {
        self.readers.iter().any(|(name, layers)| name == reader && layers.contains(layer))
    }

    pub fn has_recalled(&self, session: &str, entry: &str) -> bool {
        self.recalled.iter().any(|(name, entries)| name == session && entries.contains(entry))
    }

    /// Whether the command with this key passed on `tree`.
    pub fn is_green(&self, tree: &Tree, key: &str) -> bool {
        self.greens.iter().any(|(checked, keys)| checked == tree && keys.contains(key))
    }

    /// Whether the command with this key failed when it last ran on `tree`.
    pub fn is_red(&self, tree: &Tree, key: &str) -> bool {
        self.reds.iter().any(|(checked, keys)| checked == tree && keys.contains(key))
    }

    pub fn red_trees(&self) -> impl Iterator<Item = &Tree> {
        self.reds.iter().filter(|(_, keys)| !keys.is_empty()).map(|(tree, _)| tree)
    }

    pub fn has_red(&self, tree: &Tree) -> bool {
        self.red_trees().any(|red| red == tree)
    }

    /// The person's waiver of `gate` for the work in hand, or for the tree as it was last seen.
    pub fn waiver(&self, gate: Gate) -> Option<&Waiver> {
        self.waivers.iter().find(|waiver| {
            waiver.gate == gate
                && match &waiver.lasts {
                    Lasts::Tree => self.seen.as_ref().is_some_and(|seen| seen.tree == waiver.tree),
                    Lasts::Lane => self.lane.is_some(),
                    Lasts::Change(name) => self.lane.is_none() && self.active.as_ref() == Some(name),
                }
        })
    }
}
