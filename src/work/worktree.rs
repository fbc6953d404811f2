//! What holds for the working tree as a whole: the active change, turns, grants and evidence.

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_shell::GitKind;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, ExternalEdit};
use super::check_run::FewerTests;
use super::journal::Entry;
use super::review::{Review, ReviewStep};
use super::trees::{Snapshot, Tree};
use super::weight::{Estimate, Weight};
use crate::config::Gate;

/// Hooks read this state on every call, so its lists keep only their newest items.
const CONVERSATIONS: usize = 8;
/// One render makes up to 24 pictures.
const PICTURES: usize = 32;
const READERS: usize = 32;
const PAGES: usize = 200;
const WRITTEN_FILES: usize = 32;
const WAIVERS: usize = 32;
const LEFTOVERS: usize = 16;
const CHECKED_TREES: usize = 4;
/// A turn that has seen this many edits by others was cut off long ago.
const ABANDONED_AFTER_EDITS: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum WorktreeEvent {
    Switched {
        on: bool,
    },
    #[serde(rename = "looked")]
    SnapshotTaken {
        snapshot: Snapshot,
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
    /// A picture of the app was taken. `image` is its path from the project's root.
    Captured {
        tree: Tree,
        image: String,
    },
    Viewed {
        image: String,
    },
    /// The agent's reason why the quick fix makes a check easier to pass.
    LaneExplained {
        why: String,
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
    /// Their words may have asked for it, so the host's dialog decides.
    #[value(skip)]
    Perhaps(GitKind),
    /// The same for any git work but a commit, a branch, a push or a pull request.
    #[value(skip)]
    PerhapsOtherGit,
    /// The quick lane without its limits
    Quick,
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
    pub opened: bool,
}

/// Edits that stayed in the working tree when their work ended unfinished.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leftover {
    pub change: Option<String>,
    pub paths: Vec<String>,
    pub is_rejected: bool,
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
    /// Files that other conversations wrote meanwhile.
    pub foreign: BTreeSet<String>,
    pub blocks: u8,
    pub has_advanced: bool,
    pub was_reminded: bool,
    pub flags: Vec<String>,
    pub grants: BTreeSet<Grant>,
    pub blind: bool,
    pub offered_git: Vec<GitKind>,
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

    /// The git work that the person's words asked for, and that the agent never came to.
    pub fn unmet_requests(&self) -> Vec<GitKind> {
        let asked = |grant: &Grant| match grant {
            Grant::Asked(kind) | Grant::Postponed(kind) => Some(*kind),
            _ => None,
        };
        // These two were most often allowed only as steps of other work, which did without them.
        let is_left =
            |kind: &GitKind| !self.git_done.contains(kind) && !matches!(kind, GitKind::Pull | GitKind::Continue);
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
    pub reason_for_weakening: Option<String>,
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
    /// The changes that `gatewalk switch` has parked.
    pub shelved: BTreeSet<String>,
    pub lane: Option<Lane>,
    /// The lane that has finished in this turn. A further edit opens it again.
    pub spent_lane: Option<Lane>,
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
    /// The files that agents wrote since `seen`. `unjudged` has when each conversation last ran something unknown since
    /// then.
    pub written: BTreeSet<String>,
    pub unjudged: BTreeMap<String, Timestamp>,
    /// The latest files that agents wrote in the active change, or else in this turn.
    pub written_lately: Vec<String>,
    /// Whether they have run something other than git since `seen`.
    pub ran_script: bool,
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

    /// The work that these waivers were given for has ended, so they hold only for the tree that it left.
    fn end_waivers(&mut self, ended: &Lasts) {
        let tree = self.seen.as_ref().map(|seen| seen.tree.clone()).unwrap_or_default();
        for waiver in self.waivers.iter_mut().filter(|waiver| waiver.lasts == *ended) {
            (waiver.lasts, waiver.tree) = (Lasts::Tree, tree.clone());
        }
    }

    pub fn apply(&mut self, Entry { at, event, .. }: Entry<WorktreeEvent>) {
        let here = self.seen.as_ref().map(|seen| Baseline::at(&seen.tree));
        match event {
            WorktreeEvent::Switched { on } => {
                self.off = !on;
                self.turns.clear();
                (self.loose, self.weighed_from, self.spent_lane) = (None, None, None);
            }
            WorktreeEvent::SnapshotTaken { snapshot } => {
                (self.seen, self.seen_at) = (Some(snapshot), Some(at));
                self.written.clear();
                self.unjudged.clear();
                self.ran_script = false;
            }
            WorktreeEvent::EditedExternally { edit } => self.add_external_edit(&edit),
            WorktreeEvent::Activated { change } => {
                self.parked_on.retain(|_, parked| *parked != change);
                self.shelved.remove(&change);
                self.leftovers.retain(|left| left.change.as_ref() != Some(&change));
                self.latest = Some(change.clone());
                (self.active, self.spent_lane) = (Some(change), None);
            }
            WorktreeEvent::Deactivated { branch, approved, shelved } => {
                self.shelved.extend(self.active.clone().filter(|_| shelved));
                self.parked_on.extend(branch.zip(self.active.take()));
                if approved {
                    // A task's own check may be all that has passed.
                    (self.verified, self.no_new_failures) = (None, None);
                    self.start_afresh(here);
                }
            }
            WorktreeEvent::Unparked { change } => {
                self.parked_on.retain(|_, parked| *parked != change);
                self.shelved.remove(&change);
            }
            WorktreeEvent::Resolved { session } => self.act(&session, here).resolved = true,
            WorktreeEvent::Finished => {
                self.end_waivers(&Lasts::Change(self.active.clone().unwrap_or_default()));
                self.written_lately.clear();
                self.start_afresh(here);
            }
            WorktreeEvent::TurnBegan { session, prompt, blind } => {
                (self.weighed_from, self.drafted, self.plan_shown_in) = (here.clone(), Default::default(), None);
                self.lane.iter_mut().for_each(|lane| (lane.is_left, lane.is_outgrown) = (true, false));
                if self.active.is_none() && self.shelved.is_empty() {
                    self.written_lately.clear();
                }
                if self.loose.is_none() || !self.turns.iter().any(Turn::has_work) {
                    self.loose.clone_from(&here);
                }
                let unended = self.turn(&session).filter(|turn| turn.has_work()).and_then(|turn| turn.base.clone());
                self.turns.retain(|turn| turn.session != session);
                let (grants, inherits) = (std::mem::take(&mut self.next_grants), unended.is_some());
                let turn = Turn { session, prompt, base: unended.or(here), inherits, grants, blind, ..Turn::default() };
                self.seen_at = Some(at);
                push_recent(&mut self.turns, turn, CONVERSATIONS);
                self.spent_lane = None;
                self.prompts += 1;
            }
            WorktreeEvent::TurnEnded { session, offered_git } => {
                let turn = self.turn_mut(&session);
                turn.offered_git = offered_git;
                (turn.base, turn.acted, turn.inherits, turn.resolved) = (None, false, false, false);
                turn.foreign.clear();
                (turn.announcement, turn.has_advanced, turn.flags) = (None, false, Vec::new());
                if self.turns.iter().all(|turn| turn.base.is_none()) {
                    (self.loose, self.weighed_from, self.spent_lane) = (None, None, None);
                }
            }
            WorktreeEvent::PlanShown { session } => self.plan_shown_in = Some(session),
            WorktreeEvent::Drafted { paths, lines } => self.drafted.add(paths, lines),
            WorktreeEvent::Weighed { weight } => self.drafted = Estimate::exactly(weight),
            WorktreeEvent::StopBlocked { session } => self.turn_mut(&session).blocks += 1,
            WorktreeEvent::Paused { session, why } => self.turn_mut(&session).paused = Some(why),
            WorktreeEvent::Granted { session: Some(session), grant } => {
                _ = self.turn_mut(&session).grants.insert(grant)
            }
            WorktreeEvent::Granted { session: None, grant } => drop(self.next_grants.insert(grant)),
            WorktreeEvent::Lapsed { session } => self.turn_mut(&session).grants.clear(),
            WorktreeEvent::Scheduled { prompt } => push_recent(&mut self.scheduled, prompt, READERS),
            WorktreeEvent::Wrote { session, paths } => {
                self.act(&session, here).paused = None;
                for turn in self.turns.iter_mut().filter(|turn| turn.base.is_some()) {
                    match turn.session == session {
                        true => turn.foreign.retain(|path| !paths.contains(path)),
                        false => turn.foreign.extend(paths.iter().cloned()),
                    }
                }
                self.written_lately.retain(|path| !paths.contains(path));
                paths.iter().for_each(|path| push_recent(&mut self.written_lately, path.clone(), WRITTEN_FILES));
                self.written.extend(paths);
            }
            WorktreeEvent::Ran { session } => {
                self.act(&session, here);
                self.unjudged.insert(session, at);
                self.ran_script = true;
            }
            WorktreeEvent::RanGit { session, kinds } => {
                self.act(&session, here).git_done.extend(kinds);
                self.unjudged.insert(session, at);
            }
            WorktreeEvent::Saw { reader, layers } => extend_recent(&mut self.readers, reader, layers, READERS),
            WorktreeEvent::Fetched { pages } => {
                self.fetched.retain(|page| !pages.contains(page));
                pages.into_iter().for_each(|page| push_recent(&mut self.fetched, page, PAGES));
            }
            WorktreeEvent::Forgot { reader } => {
                self.readers.retain(|(name, _)| *name != reader);
                self.recalled.retain(|(name, _)| *name != reader);
            }
            WorktreeEvent::Recalled { session, entries } => {
                extend_recent(&mut self.recalled, session, entries, CONVERSATIONS)
            }
            WorktreeEvent::Announced { session, text } => self.turn_mut(&session).announcement = Some(text),
            WorktreeEvent::Refused { .. } | WorktreeEvent::UsedSkill { .. } => {}
            WorktreeEvent::LaneOpened { why, base, unlimited } => {
                // Opening it again in a later turn begins another job.
                if let Some(Lane { is_left: true, is_outgrown, .. }) = self.lane {
                    self.end_waivers(&Lasts::Lane);
                    self.weighed_from =
                        self.weighed_from.take().map(|from| if is_outgrown { base.clone() } else { from });
                }
                // Its edits go on with it, and so does what a reviewer has said of them.
                let continued = self.lane.take().filter(|lane| lane.base == base).unwrap_or_default();
                self.lane = Some(Lane { why, base, unlimited, is_left: false, is_outgrown: false, ..continued });
            }
            WorktreeEvent::LaneExplained { why } => {
                self.lane.iter_mut().for_each(|lane| lane.reason_for_weakening = Some(why.clone()))
            }
            WorktreeEvent::LaneReviewed { step } => {
                self.lane.iter_mut().for_each(|lane| lane.review.apply(step.clone()))
            }
            WorktreeEvent::Left { leftover } => {
                self.leftovers.retain(|old| (&old.change, &old.paths) != (&leftover.change, &leftover.paths));
                push_recent(&mut self.leftovers, leftover, LEFTOVERS)
            }
            WorktreeEvent::Settled { paths } => {
                let paths = BTreeSet::from_iter(paths);
                self.leftovers.iter_mut().for_each(|left| left.paths.retain(|path| !paths.contains(path)));
                self.leftovers.retain(|left| !left.paths.is_empty());
            }
            WorktreeEvent::Advanced { session } => self.turn_mut(&session).has_advanced = true,
            WorktreeEvent::Reminded { session } => self.turn_mut(&session).was_reminded = true,
            WorktreeEvent::Flagged { session, flags } => self.turn_mut(&session).flags.extend(flags),
            WorktreeEvent::LaneExpired => self.spent_lane = None,
            WorktreeEvent::LaneOutgrown => {
                self.lane.iter_mut().for_each(|lane| lane.is_outgrown = true);
                self.weighed_from = self.lane.as_ref().map(|lane| lane.base.clone());
            }
            WorktreeEvent::LaneClosed => {
                self.end_waivers(&Lasts::Lane);
                self.spent_lane = self.lane.take().filter(|_| self.loose.is_some());
                if self.spent_lane.as_ref().is_some_and(|lane| lane.unlimited) {
                    self.start_afresh(here);
                } else {
                    self.reset_loose(here);
                }
            }
            WorktreeEvent::Captured { tree, image } => {
                push_recent(&mut self.pictures, Picture { tree, image, opened: false }, PICTURES)
            }
            WorktreeEvent::Viewed { image } => {
                self.pictures.iter_mut().for_each(|picture| picture.opened |= picture.image == image)
            }
            WorktreeEvent::LaneDropped => {
                self.end_waivers(&Lasts::Lane);
                self.lane = None;
            }
            WorktreeEvent::ChecksConfigured { key } => {
                if self.configured_checks.replace(key).is_some() {
                    (self.verified, self.no_new_failures) = (None, None);
                }
            }
            WorktreeEvent::Checked { tree, green, failed, red, fewer_tests } => {
                self.greens.iter_mut().filter(|it| it.0 == tree).for_each(|it| it.1.retain(|key| !red.contains(key)));
                self.reds.iter_mut().filter(|it| it.0 == tree).for_each(|it| it.1.retain(|key| !green.contains(key)));
                if !red.is_empty() {
                    extend_recent(&mut self.reds, tree.clone(), red, CHECKED_TREES);
                }
                fewer_tests
                    .into_iter()
                    .for_each(|it| push_recent(&mut self.fewer_tests, (tree.clone(), it), CHECKED_TREES));
                if failed {
                    self.verified.take_if(|verified| *verified == tree);
                    self.no_new_failures.take_if(|checked| *checked == tree);
                }
                extend_recent(&mut self.greens, tree, green, CHECKED_TREES);
            }
            WorktreeEvent::Verified { tree } => self.verified = Some(tree),
            WorktreeEvent::NoNewFailures { tree } => self.no_new_failures = Some(tree),
            WorktreeEvent::Waived { waiver } => {
                self.lane.iter_mut().for_each(|lane| lane.is_left = false);
                self.waivers.retain(|old| (old.gate, &old.lasts) != (waiver.gate, &waiver.lasts));
                push_recent(&mut self.waivers, waiver, WAIVERS);
            }
            WorktreeEvent::ReviewerStarted { agent, tree } => {
                self.reviewers.retain(|(other, _)| *other != agent);
                push_recent(&mut self.reviewers, (agent, tree), CONVERSATIONS);
            }
            WorktreeEvent::ReviewerStopped { agent } => self.reviewers.retain(|(other, _)| *other != agent),
        }
    }

    /// A conversation's turn; one that began before Gatewalk was there gets an empty one.
    fn turn_mut(&mut self, session: &str) -> &mut Turn {
        let at = self.turns.iter().position(|turn| turn.session == session).unwrap_or_else(|| {
            push_recent(&mut self.turns, Turn { session: session.into(), ..Turn::default() }, CONVERSATIONS);
            self.turns.len() - 1
        });
        &mut self.turns[at]
    }

    /// Notes that a conversation acted. That reopens an ended turn, which goes on when a background task reports back.
    fn act(&mut self, session: &str, here: Option<Baseline>) -> &mut Turn {
        self.actions += 1;
        self.loose = self.loose.take().or(here.clone());
        let turn = self.turn_mut(session);
        turn.base = turn.base.take().or(here);
        turn.acted = true;
        turn
    }

    fn reset_loose(&mut self, here: Option<Baseline>) {
        self.loose = self.loose.take().and(here);
    }

    /// The work so far is accounted for, so it counts against no quick lane.
    fn start_afresh(&mut self, here: Option<Baseline>) {
        (self.weighed_from, self.drafted) = (self.weighed_from.take().and(here.clone()), Default::default());
        self.reset_loose(here);
    }

    fn add_external_edit(&mut self, edit: &ExternalEdit) {
        let lanes = self.lane.iter_mut().map(|lane| &mut lane.base).chain(&mut self.weighed_from);
        let turns = self.turns.iter_mut().filter_map(|turn| turn.base.as_mut());
        lanes.chain(turns).chain(&mut self.loose).for_each(|base| base.add_external_edit(edit));
        self.turns
            .retain(|turn| turn.base.as_ref().is_none_or(|base| base.external_edit_count() < ABANDONED_AFTER_EDITS));
    }
}

fn push_recent<T>(list: &mut Vec<T>, item: T, limit: usize) {
    list.drain(..(list.len() + 1).saturating_sub(limit));
    list.push(item);
}

fn extend_recent<K: PartialEq>(list: &mut Vec<(K, BTreeSet<String>)>, key: K, more: Vec<String>, limit: usize) {
    let mut items = list.iter().position(|(other, _)| *other == key).map(|at| list.remove(at).1).unwrap_or_default();
    items.extend(more);
    push_recent(list, (key, items), limit);
}
