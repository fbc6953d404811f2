//! Orders with an everyday verb, which name the git work as their means or their result: "park it in a stash".

use super::action::Action;
use super::object::{after_pronoun, after_work};
use super::phrases::{Phrases, Words};
use super::request::skip_tail;
use super::role::{self, NEGATION};

/// Verbs that take work or commits as their object.
const CARRYING: Phrases = Phrases(
    "do put move park save grab bring get take fold squash split break checkpoint finish wrap include amend pull undo \
     shelve sync cut сделай положи убери спрячь сохрани перенеси забери возьми разбей раздели оформи докинь закинь \
     включи подтяни отложи обнови clean залей фиксируй",
);

/// The git work that a clause asks for in this way. `words` start at its verb.
pub fn asked(words: Words) -> impl Iterator<Item = Action> {
    let is_carried = CARRYING.starts(words) && !Phrases("do_i|we|you|they").starts(words);
    let names = move |action: &Action| match action {
        Action::Commit if counts_commits(words) => true,
        Action::Amend if adds_to_last_commit(words) => true,
        Action::Amend
            if Phrases("change|fix_the_last_commit_message поменяй|исправь|поправь_сообщение_последнего_коммита")
                .starts(words) =>
        {
            true
        }
        Action::Amend if role::is_order(words) && Phrases("via|через_amend|--amend").is_in(words) => true,
        _ => is_carried && is_by_means_of(*action, words),
    };
    Action::git().filter(names).filter(move |_| !NEGATION.is_in(words))
}

fn is_by_means_of(action: Action, words: Words) -> bool {
    let Some((at, rest)) = (0..words.len()).find_map(|at| Some((at, means(action).strip(&words[at..])?))) else {
        return false;
    };
    let object = skip_tail(words.get(1..at).unwrap_or_default());
    // Anything can be saved or put away, so these two are git's only when it is the work that is.
    let is_work = || skip_tail(after_work(object).or(after_pronoun(object)).unwrap_or(object)).is_empty();
    let link = Phrases("named called before so from for origin/* main master develop коммит последний с из");
    (skip_tail(rest).is_empty() || link.starts(rest))
        && (!matches!(action, Action::Commit | Action::Stash) || is_work())
        && !Phrases("about what how про как").is_in(object)
        && !action.other_senses().is_in(words)
}

fn means(action: Action) -> Phrases {
    Phrases(match action {
        Action::Commit => {
            "as|with|in|into_a_commit with_commit as|in|into_a_new|wip_commit into_*_commits на_*_коммиты коммитом \
             в_гите"
        }
        Action::Push => "the|this|my_branch_up",
        Action::Merge => "by_merging with|via_a_merge with_a_normal|regular_merge мержем",
        Action::Rebase => "do|with|via_a|an_rebase do|with|via_an_interactive_rebase with_rebase ребейзом с_ребейзом",
        Action::CherryPick => {
            "with|via_cherry-pick with|via|do_a_cherry-pick черри-пиком черрипиком cherry-pick'ом через_cherry-pick"
        }
        Action::Stash => "in|into|to_a|the_stash with_git_stash в_стеш|стэш|stash",
        Action::Revert => "with|via_a|git_revert ревертом",
        Action::Pull => {
            "get_the_latest_main|master|develop get_latest_main|master|develop забери_последние|свежие_изменения \
 обнови_main|master|develop_с_ремоута|origin"
        }
        Action::Branch => "get_me|us|yourself_onto|on_*_*_branch",
        Action::Tag => "cut_a_*_tag",
        _ => "",
    })
}

/// Whether a clause says that the work goes into the last commit, as in "add the test to the same commit".
fn adds_to_last_commit(words: Words) -> bool {
    let same_commit = Phrases(
        "same_commit in|into|to_the_same_commit into|to_the|that_last|previous_commit into|to_that_commit \
         в_тот|этот_же_коммит в_последний|прошлый|предыдущий_коммит",
    );
    let ends_so = (0..words.len()).any(|at| same_commit.strip(&words[at..]).is_some_and(|rest| rest.len() <= 2));
    ends_so && (same_commit.starts(words) || CARRYING.starts(words) || Phrases("add добавь допиши").starts(words))
}

/// Whether a clause asks for commits by saying how many, as in "two commits please" or "the rename as its own commit".
fn counts_commits(words: Words) -> bool {
    let count = Phrases(
        "one|single|separate_commit a_single|separate_commit two|three|2|3|separate_commits \
         two|three|2|3_separate_commits its_own_commit одним|отдельным_коммитом двумя|тремя|отдельными_коммитами \
         два|три|2|3_коммита отдельные_коммиты",
    );
    let ends_it = |rest| skip_tail(rest).is_empty() || Phrases("per each по").starts(rest) || ["is", "fine"] == *rest;
    let is_splitting =
        Phrases("split break put make_it|this|that|two|three|one разбей раздели сделай оформи добавь").is_in(words);
    (0..words.len()).any(|at| {
        let is_asked = at == 0 || is_splitting || Phrases("as").starts(&words[at - 1..]);
        is_asked && count.strip(&words[at..]).is_some_and(ends_it)
    })
}
