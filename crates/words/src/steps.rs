//! The local git work that a plain request may need on its way, though it does not name it.

use gatewalk_shell::GitKind::{self, Amend, Branch, Commit, Merge, Pull, Push, Rebase, Revert, Tag};

use super::action::Action;
use super::clause::Clause;
use super::doubt::CONDITION;
use super::hints;
use super::phrases::Phrases;
use super::role::{NEGATION, RELEASING};
use super::sentence::{self, Author, Sentence};

pub fn left_open(sentences: &[Sentence], is_asked: impl Fn(GitKind) -> bool) -> Vec<GitKind> {
    let says = |test: fn(&Clause) -> bool| sentence::own_clauses(sentences).any(test);
    // Work that is put off, as in "land it next week", is no step of today's.
    let is_for_now = |it: &&Sentence| it.author == Author::Person && !it.is_question && !CONDITION.is_in(&it.words);
    let orders = |test: fn(&Clause) -> bool| sentences.iter().filter(is_for_now).flat_map(|it| &it.clauses).any(test);
    let is_denied = |action| sentence::own_clauses(sentences).any(|it| it.denies(action));
    let rules_nothing_out = !says(|it| NEGATION.is_in(&it.words));
    let lands = (is_asked(Merge) || is_asked(Push)) && rules_nothing_out && orders(lands_without_saying_how);
    let steps = [
        (Amend, is_asked(Rebase) && !is_asked(Amend) && says(rewrites_commits)),
        (Branch, lands),
        (Merge, lands && !is_asked(Merge)),
        (Rebase, lands),
        // Work that has diverged can be taken in without a merge commit only by a rebase.
        (
            Rebase,
            (is_asked(Merge) || is_asked(Pull)) && says(hints::wants_linear_history) && !is_denied(Action::Rebase),
        ),
        (Revert, (is_asked(Commit) || is_asked(Push)) && rules_nothing_out && orders(rolls_back)),
        (Tag, is_asked(Commit) && !is_asked(Tag) && rules_nothing_out && orders(|it| RELEASING.starts(it.body()))),
        (Branch, is_asked(Push) && says(sends_to_a_branch) && !is_denied(Action::Branch)),
    ];
    steps.into_iter().filter_map(|(kind, is_needed)| is_needed.then_some(kind)).collect()
}

/// Whether a rebase is to change the commits themselves, and not only where they start.
fn rewrites_commits(clause: &Clause) -> bool {
    let rewriting = Phrases(
        "squash* autosquash reword reorder split into_one|two into_a_single one|single_commit drop_.._commit|commits make_it|them_one \
         схлопни сквош* засквош* склей объедини разбей в_один",
    );
    rewriting.is_in(&clause.words) && !NEGATION.is_in(&clause.words)
}

/// "Land it on main" names the end, which a merge or a rebase may be the way to.
fn lands_without_saying_how(clause: &Clause) -> bool {
    Phrases("land get_.._into|onto_<trunk>").starts(clause.body()) && !Phrases("merg*").is_in(&clause.words)
}

/// "Back that out and push" may be about a commit, and a revert is then no more than the edit and its commit.
fn rolls_back(clause: &Clause) -> bool {
    hints::ROLLING_BACK.starts(clause.body()) && !Phrases("edit edits правку правки").is_in(&clause.words)
}

/// The branch that a push is to go to may not exist yet.
fn sends_to_a_branch(clause: &Clause) -> bool {
    Phrases("push send залей запушь отправь закинь").is_in(&clause.words)
        && Phrases("to|в_<side-branch> в_ветку_<name>").is_in(&clause.words)
}
