//! Requests for git work in words that the grammar does not know, as in "get that onto origin".
//!
//! No list holds every way to say it, so a small network that was trained on labelled prompts reads them. It can be
//! wrong, so a question, a condition or somebody else's text is never its ground for a grant.

mod network;
pub mod pieces;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_shell::GitKind::{self, Branch, CherryPick, Commit, Merge, Pull, PullRequest, Push, Rebase, Stash};

use crate::action::Action;
use crate::clause::Clause;
use crate::phrases::Phrases;
use crate::role::Role;
use crate::sentence::{Author, POINTING_BACK, Sentence};
use crate::{Asked, context, describing, doubt, reach};

/// How likely it has to be that the prompt orders any git work, before anything is granted.
const ORDER: f32 = 0.8;
/// The same, where the grammar sees a sign that the words are about a program or another time.
const ORDER_DESPITE_A_SIGN: f32 = 0.97;
/// How likely a kind of work then has to be.
const KIND: f32 = 0.45;
/// Local work loses and publishes nothing, so from here on an order leaves it to the agent.
const LOCAL_KIND: f32 = 0.1;

/// Adds what the network reads to `asked`, which is the grammar's answer. Returns the local work that the order may need
/// besides, among which the agent may choose.
pub fn read(sentences: &[Sentence], asked: &mut BTreeMap<GitKind, Asked>) -> BTreeSet<GitKind> {
    let whole = network::likelihoods(&pieces::of(sentences.iter()));
    let mut plain = whole;
    if !sentences.iter().all(is_plain) {
        let alone = network::likelihoods(&pieces::of(sentences.iter().filter(|it| is_plain(it))));
        plain = std::array::from_fn(|at| whole[at].min(alone[at]));
    }
    let [.., any] = plain;
    let least = if has_clause(sentences, may_be_about_something_else) { ORDER_DESPITE_A_SIGN } else { ORDER };
    let is_order = any >= least && !has_clause(sentences, calls_off);
    let has_pasted_text = sentences.iter().any(|it| it.author == Author::Other);
    let (mut open, mut closed) = (BTreeSet::new(), BTreeSet::from([Commit, Push, PullRequest]));
    for (at, (action, kind)) in Action::KINDS.into_iter().enumerate() {
        let by_grammar = asked.get(&kind).copied().unwrap_or_default();
        let is_forbidden = has_clause(sentences, |it| it.denies(action) && it.forbids(action));
        let likelihood = if is_order && !is_forbidden && by_grammar != Asked::Yes { plain[at] } else { 0.0 };
        if likelihood >= KIND {
            asked.insert(kind, Asked::Yes);
        } else if whole[at] >= KIND && !has_pasted_text {
            asked.entry(kind).or_insert(Asked::Perhaps);
        }
        if likelihood >= LOCAL_KIND {
            open.insert(kind);
            open.extend(other_ways(kind));
        }
        let is_in_doubt = sentences.iter().any(|it| !is_plain(it) && action.mentions().is_in(&it.words));
        closed.extend((is_forbidden || is_in_doubt || asked.get(&kind) == Some(&Asked::Yes)).then_some(kind));
    }
    &open - &closed
}

/// Words such as "catch up with main" name an end, and leave the means to the agent.
fn other_ways(kind: GitKind) -> &'static [GitKind] {
    match kind {
        Pull | Merge | Rebase => &[Stash, Branch, Pull, Merge, Rebase],
        Branch | Stash | CherryPick => &[Stash, Branch],
        _ => &[],
    }
}

fn has_clause(sentences: &[Sentence], is_wanted: impl Fn(&Clause) -> bool) -> bool {
    sentences.iter().flat_map(|sentence| &sentence.clauses).any(is_wanted)
}

fn calls_off(clause: &Clause) -> bool {
    clause.role == Role::Retraction || doubt::CALLING_OFF.is_in(&clause.words)
}

fn may_be_about_something_else(clause: &Clause) -> bool {
    describing::introduces_program(clause.body())
        || describing::gives_a_task(&clause.words)
        || context::tells_a_story(clause)
        || doubt::opens_condition(clause)
        || [Action::Commit, Action::Push].iter().any(|action| action.other_senses().is_in(&clause.words))
}

/// Whether the person wrote it, and it holds no question and no condition.
fn is_plain(sentence: &Sentence) -> bool {
    let is_condition = |clause: &Clause| {
        (Phrases("if unless если").is_in(&clause.words) || doubt::GREEN.is_in(&clause.words))
            && !Phrases("if_.._conflict|conflicts|needed|necessary если_.._конфликт*|надо|нужно").is_in(&clause.words)
    };
    (sentence.author == Author::Person || POINTING_BACK.starts(&sentence.words))
        && !reach::is_asking(sentence)
        && !sentence.clauses.iter().any(is_condition)
}
