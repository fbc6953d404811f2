//! Requests for git work in words that the grammar does not know, as in "get that onto origin".
//!
//! No list holds every way to say it, so a small network that was trained on labelled prompts reads them. It can be
//! wrong, so a question, a condition or somebody else's text is never its ground for a grant.

mod network;
pub mod pieces;
mod subject;

use std::collections::{BTreeMap, BTreeSet};

use gatewalk_shell::GitKind::{self, Branch, Commit, Merge, Pull, PullRequest, Push, Rebase, Stash};

use crate::action::Action;
use crate::clause::Clause;
use crate::phrases::Phrases;
use crate::role::{NEGATION, Role};
use crate::sentence::{Author, POINTING_BACK, Sentence};
use crate::{Asked, context, describing, doubt, reach};

/// How likely it has to be that the prompt orders any git work, before anything is granted.
const ORDER: f32 = 0.7;
/// The same, where the grammar sees a sign that the words are about a program, a text or another time.
const ORDER_DESPITE_A_SIGN: f32 = 0.93;
/// How likely a kind of work then has to be.
const KIND: f32 = 0.45;
/// Local work loses and publishes nothing, so from here on an order leaves it to the agent.
const LOCAL_KIND: f32 = 0.1;
/// From here on a negation beside local work is a remark, as in "this shouldn't be on my branch, make a new one".
const LOCAL_KIND_DESPITE_A_NEGATION: f32 = 0.94;

const NOT_LOCAL: [GitKind; 3] = [Commit, Push, PullRequest];

const IF: Phrases = Phrases("if unless если");
/// These say what to do along the way, and hold nothing back.
const IN_CASE: Phrases =
    Phrases("if_.._conflict|conflicts|clashes|needed|necessary если_.._конфликт*|надо|нужно конфликт*_если");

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
    let is_order = is_order(sentences, any);
    let speaks_of_git = sentences.iter().any(|it| subject::may_be_git(&it.words));
    let has_pasted_text = sentences.iter().any(|it| it.author == Author::Other);
    let (mut open, mut closed) = (BTreeSet::new(), BTreeSet::from(NOT_LOCAL));
    for (at, (action, kind)) in Action::KINDS.into_iter().enumerate() {
        let is_forbidden = has_clause(sentences, |it| it.denies(action) && it.forbids(action));
        let is_barred = match NOT_LOCAL.contains(&kind) {
            true => is_forbidden || !speaks_of_git,
            false => is_forbidden && plain[at] < LOCAL_KIND_DESPITE_A_NEGATION,
        };
        let is_read = asked.get(&kind) == Some(&Asked::Yes);
        let likelihood = if is_order && !is_barred && !is_read { plain[at] } else { 0.0 };
        if likelihood >= KIND {
            asked.insert(kind, Asked::Yes);
            open.extend(other_ways(kind));
        } else if whole[at] >= KIND && !has_pasted_text {
            asked.entry(kind).or_insert(Asked::Perhaps);
        }
        open.extend((likelihood >= LOCAL_KIND).then_some(kind));
        let is_in_doubt = sentences.iter().any(|it| !is_plain(it) && action.mentions().is_in(&it.words))
            || has_clause(sentences, |it| may_rule_out(it, action));
        closed.extend((is_forbidden || is_in_doubt || is_read || likelihood >= KIND).then_some(kind));
    }
    &open - &closed
}

fn is_order(sentences: &[Sentence], likelihood: f32) -> bool {
    let has_sign =
        has_clause(sentences, may_be_about_something_else) || sentences.iter().any(|it| it.author != Author::Person);
    likelihood >= if has_sign { ORDER_DESPITE_A_SIGN } else { ORDER } && !is_called_off(sentences)
}

/// Words such as "catch up with origin" name an end, and leave the means to the agent.
fn other_ways(kind: GitKind) -> &'static [GitKind] {
    match kind {
        Pull => &[Merge, Rebase],
        Stash => &[Branch],
        _ => &[],
    }
}

fn may_rule_out(clause: &Clause, action: Action) -> bool {
    let is_negative = NEGATION.is_in(&clause.words) || Phrases("nothing ничего").is_in(&clause.words);
    let wants_a_line =
        Phrases("linear линейн* без_merge-*|мерж-*|мердж-* no_merge_commit|commits").is_in(&clause.words);
    (is_negative && action.mentions().is_in(&clause.words)) || (action == Action::Merge && wants_a_line)
}

fn has_clause(sentences: &[Sentence], is_wanted: impl Fn(&Clause) -> bool) -> bool {
    sentences.iter().flat_map(|sentence| &sentence.clauses).any(is_wanted)
}

/// A prompt that opens with "no, never mind" takes back an earlier prompt, and not its own order.
fn is_called_off(sentences: &[Sentence]) -> bool {
    let calls_off = |clause: &&Clause| clause.role == Role::Retraction || doubt::CALLING_OFF.is_in(&clause.words);
    let clauses = sentences.iter().flat_map(|sentence| &sentence.clauses);
    clauses.skip_while(|it| it.role == Role::Aside || calls_off(it)).any(|it| calls_off(&it))
}

fn may_be_about_something_else(clause: &Clause) -> bool {
    describing::introduces_program(clause.body())
        || describing::gives_a_task(&clause.words)
        || context::tells_a_story(clause)
        || doubt::opens_condition(clause)
        || IF.is_in(&clause.words)
        || [Action::Commit, Action::Push].iter().any(|action| action.other_senses().is_in(&clause.words))
}

/// Whether the person wrote it, and it holds no question and no condition.
fn is_plain(sentence: &Sentence) -> bool {
    let is_condition = |(at, clause): (usize, &Clause)| {
        // In "mention it if there is a list, and commit" the condition is the first order's alone.
        let is_own = clause.role == Role::Order && at + 1 < sentence.clauses.len() && !doubt::opens_condition(clause);
        (IF.is_in(&clause.words) || doubt::GREEN.is_in(&clause.words)) && !is_own && !IN_CASE.is_in(&clause.words)
    };
    (sentence.author == Author::Person || sentence.follows_own_heading || POINTING_BACK.starts(&sentence.words))
        && !reach::is_asking(sentence)
        && !sentence.clauses.iter().enumerate().any(is_condition)
}
