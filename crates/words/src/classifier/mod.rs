//! Requests for git work in words that the grammar does not know, as in "get that onto origin".
//!
//! No list holds every way to say it, so a small network that was trained on labelled prompts reads them. It can be
//! wrong, so it has to find the request a second time, without the sentences that the grammar knows to be questions,
//! conditions or somebody else's text.

mod network;
pub mod pieces;
mod signs;
mod subject;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_shell::GitKind::{self, Amend, Branch, Commit, Merge, Pull, PullRequest, Push, Rebase, Stash, Tag};

use crate::Asked;
use crate::action::Action;
use crate::sentence::{Author, Sentence};

/// How likely it has to be that the prompt orders any git work, before anything is granted.
const ORDER: f32 = 0.7;
/// The same, where the words may be about a program, a text or another time.
const ORDER_DESPITE_A_SIGN: f32 = 0.93;
/// How likely a kind of work then has to be.
const KIND: f32 = 0.45;
/// From here on an order leaves the work to the agent's choice, unless it is `ONLY_IF_SURE`.
const KIND_LEFT_OPEN: f32 = 0.1;

/// These record or publish work in the person's name, or are no step of other work.
const ONLY_IF_SURE: [GitKind; 5] = [Commit, Amend, Push, PullRequest, GitKind::DeleteBranch];

/// Adds what the network reads to `asked`, which is the grammar's answer. Returns the local work that the order may need
/// besides, among which the agent may choose.
pub fn read(sentences: &[Sentence], asked: &mut BTreeMap<GitKind, Asked>) -> BTreeSet<GitKind> {
    let whole = network::likelihoods(&pieces::of(sentences.iter()));
    let plain = in_plain_sentences_too(whole, sentences);
    let [.., any] = plain;
    let least = if signs::may_be_about_something_else(sentences) { ORDER_DESPITE_A_SIGN } else { ORDER };
    let is_order = any >= least && !signs::is_called_off(sentences);
    let has_pasted_text = sentences.iter().any(|it| it.author == Author::Other);
    let is_spoken_of = |kind| {
        let may_be = match kind {
            Tag => subject::may_be_a_tag,
            PullRequest => subject::may_be_a_pull_request,
            _ => subject::may_be_git,
        };
        sentences.iter().any(|it| may_be(&it.words))
    };
    if signs::says_to_upload(sentences) && !signs::is_called_off(sentences) && !signs::forbids(sentences, Action::Push)
    {
        asked.insert(Push, Asked::Yes);
    }
    let mut open = BTreeSet::from_iter(signs::says_where_to_work(sentences).then_some(Branch));
    for (at, (action, kind)) in Action::KINDS.into_iter().enumerate() {
        let is_new = asked.get(&kind) != Some(&Asked::Yes);
        let may_grant = is_order && is_new && is_spoken_of(kind) && !signs::forbids(sentences, action);
        let likelihood = if may_grant { plain[at] } else { 0.0 };
        if likelihood >= KIND {
            asked.insert(kind, Asked::Yes);
        } else if whole[at] >= KIND && !has_pasted_text && (kind != PullRequest || is_spoken_of(kind)) {
            asked.entry(kind).or_insert(Asked::Perhaps);
        }
        if likelihood >= KIND_LEFT_OPEN {
            open.extend(other_ways(kind).iter().chain([&kind]));
        }
    }
    let is_left = |(action, kind): &(Action, GitKind)| {
        open.contains(kind)
            && !ONLY_IF_SURE.contains(kind)
            && asked.get(kind) != Some(&Asked::Yes)
            && !signs::may_hold_back(sentences, *action)
    };
    Action::KINDS.into_iter().filter(is_left).map(|(_, kind)| kind).collect()
}

fn in_plain_sentences_too(whole: network::Likelihoods, sentences: &[Sentence]) -> network::Likelihoods {
    if sentences.iter().all(signs::is_plain) {
        return whole;
    }
    let alone = network::likelihoods(&pieces::of(sentences.iter().filter(|it| signs::is_plain(it))));
    std::array::from_fn(|at| whole[at].min(alone[at]))
}

/// Words such as "catch up with origin" name an end, and leave the means to the agent.
fn other_ways(kind: GitKind) -> &'static [GitKind] {
    match kind {
        Pull => &[Stash, Merge, Rebase],
        Stash => &[Branch],
        _ => &[],
    }
}
