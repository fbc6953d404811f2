//! How each line of the working tree's log changes its state. Old lines have to keep replaying.

use std::collections::BTreeSet;

use super::{Announced, Grant, Lane, Lasts, Picture, Turn, WorktreeEvent, WorktreeState};
use crate::work::baseline::{Baseline, ExternalEdit};
use crate::work::journal::Entry;
use crate::work::weight::Estimate;

/// Hooks read this state on every call, so its lists keep only their newest items.
const CONVERSATIONS: usize = 8;
/// Turns that never ended and have done nothing yet.
const IDLE_TURNS: usize = 64;
/// One render makes up to 24 pictures.
const PICTURES: usize = 240;
const READERS: usize = 32;
const PAGES: usize = 200;
const WRITTEN_FILES: usize = 32;
const WAIVERS: usize = 32;
const LEFTOVERS: usize = 16;
const CHECKED_TREES: usize = 4;
/// A turn that has seen this many edits by others was cut off long ago.
const ABANDONED_AFTER_EDITS: usize = 40;

impl WorktreeState {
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
            WorktreeEvent::SnapshotTaken { snapshot, awaited } => {
                self.ran_script &= !awaited.commands.is_empty();
                (self.seen, self.seen_at, self.announced) = (Some(snapshot), Some(at), awaited);
            }
            WorktreeEvent::SnapshotsLost { snapshot, base } => {
                let lanes = self.lane.iter_mut().chain(&mut self.spent_lane).map(|lane| &mut lane.base);
                let turns = self.turns.iter_mut().flat_map(|turn| &mut turn.base);
                lanes.for_each(|lost| *lost = Baseline::at(&base));
                let others = turns.chain(&mut self.weighed_from).chain(&mut self.loose);
                others.for_each(|lost| *lost = Baseline::at(&snapshot.tree));
                (self.seen, self.last_fix) = (Some(snapshot), None);
            }
            WorktreeEvent::FoundOlder { paths } => self.older_files.extend(paths),
            WorktreeEvent::EditedExternally { edit } => self.add_external_edit(&edit),
            WorktreeEvent::Activated { change } => {
                self.parked_on.retain(|_, parked| *parked != change);
                self.shelved.remove(&change);
                self.leftovers.retain(|left| left.change.as_ref() != Some(&change));
                self.latest = Some(change.clone());
                (self.active, self.spent_lane, self.last_fix) = (Some(change), None, None);
            }
            WorktreeEvent::Deactivated { branch, approved, shelved, files } => {
                self.shelved.extend(self.active.clone().filter(|_| shelved).map(|name| (name, files)));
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
                self.older_files.clear();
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
                self.add_turn(turn);
                self.spent_lane = None;
                self.prompts += 1;
            }
            WorktreeEvent::TurnEnded { session, offered_git, asks } => {
                let turn = self.turn_mut(&session);
                (turn.offered_git, turn.ended_with_question) = (offered_git, asks);
                (turn.base, turn.acted, turn.inherits, turn.resolved) = (None, false, false, false);
                turn.foreign.clear();
                turn.squashed.clear();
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
                let Announced { writes, repeated, .. } = &mut self.announced;
                *repeated = paths.iter().filter(|path| writes.contains_key(*path)).cloned().collect();
                writes.extend(paths.into_iter().map(|path| (path, session.clone())));
            }
            WorktreeEvent::Ran { session } => {
                self.act(&session, here).grants.retain(|grant| !matches!(grant, Grant::TicketInDialog(_)));
                self.announced.commands.insert(session, at);
                self.ran_script = true;
            }
            WorktreeEvent::RanGit { session, kinds, squashed, has_stash } => {
                self.has_stash = has_stash.unwrap_or(self.has_stash);
                let turn = self.act(&session, here);
                turn.squashed.extend(squashed);
                turn.git_done.extend(kinds);
                self.announced.commands.insert(session, at);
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
            WorktreeEvent::SteppedDown { origin } => self.lane.iter_mut().for_each(|lane| lane.origin = origin.clone()),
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
            WorktreeEvent::LaneExplained { reason } => {
                self.lane.iter_mut().for_each(|lane| lane.reason_for_weakening = Some(reason.clone()))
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
            WorktreeEvent::FixFinished { from, to } => self.last_fix = Some((from, to)),
            WorktreeEvent::LaneClosed => {
                self.end_waivers(&Lasts::Lane);
                self.spent_lane = self.lane.take().filter(|_| self.loose.is_some());
                if self.spent_lane.as_ref().is_some_and(|lane| lane.unlimited) {
                    self.start_afresh(here);
                } else {
                    self.reset_loose(here);
                }
            }
            WorktreeEvent::Captured { tree, image, shows, ran } => {
                self.pictures.retain(|picture| picture.tree == tree || picture.shows.is_none());
                let picture = Picture { tree, image, shows, ran, opened: false, is_as_before: false };
                push_recent(&mut self.pictures, picture, PICTURES)
            }
            WorktreeEvent::LooksAsBefore { image } => {
                let same = self.pictures.iter_mut().filter(|picture| picture.image == image);
                same.for_each(|picture| (picture.opened, picture.is_as_before) = (true, true))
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

    /// Makes room among the turns that have ended. One that has done work stays, however many there are.
    fn add_turn(&mut self, turn: Turn) {
        make_room(&mut self.turns, |turn| turn.base.is_none(), CONVERSATIONS);
        make_room(&mut self.turns, |turn| !turn.has_work(), IDLE_TURNS);
        self.turns.push(turn);
    }

    /// A conversation's turn; one that began before Gatewalk was there gets an empty one.
    fn turn_mut(&mut self, session: &str) -> &mut Turn {
        let at = self.turns.iter().position(|turn| turn.session == session).unwrap_or_else(|| {
            self.add_turn(Turn { session: session.into(), ..Turn::default() });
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

/// Drops the oldest of the turns that `can_go`, so that one more stays within `limit`.
fn make_room(turns: &mut Vec<Turn>, can_go: impl Fn(&Turn) -> bool, limit: usize) {
    let surplus = (turns.iter().filter(|turn| can_go(turn)).count() + 1).saturating_sub(limit);
    turns.extract_if(.., |turn| can_go(turn)).take(surplus).for_each(drop);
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
