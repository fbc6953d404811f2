//! Orders with an everyday verb, which name the git work as their means or their result: "park it in a stash".

use super::action::Action;
use super::object::{after_pronoun, after_work};
use super::phrases::{Phrases, Words};
use super::request::skip_tail;
use super::role::{self, NEGATION};

/// Verbs that take work or commits as their object.
const CARRYING: Phrases = Phrases(
    "do put move park save grab bring get take fold squash squeeze record split break checkpoint finish wrap include \
     amend pull undo shelve sync cut сделай положи убери спрячь сохрани перенеси забери возьми разбей раздели оформи \
     докинь закинь включи подтяни отложи обнови clean залей фиксируй",
);

/// With these, a clause speaks about git work, and orders none.
const TELLING: Phrases = Phrases(
    "about what how is was it's works happens compare explain describe document i we they he she you про как сравни",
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
        _ if is_by_name(*action, words) => true,
        Action::Stash if takes_from_the_stash(words) => true,
        Action::CherryPick if brings_a_commit(words) => true,
        _ => is_carried && is_by_means_of(*action, words),
    };
    Action::git().filter(names).filter(move |_| !NEGATION.is_in(words))
}

/// Whether git's own name for the work is the verb's object or tool, as in "run rebase" or "land it with a merge".
fn is_by_name(action: Action, words: Words) -> bool {
    let name = Phrases(match action {
        Action::Amend => "amend аменд",
        Action::Merge => "merge мерж мердж",
        Action::Rebase => "rebase ребейз",
        Action::Pull => "pull пулл",
        Action::CherryPick => "cherry-pick черри-пик",
        Action::Revert => "revert реверт",
        Action::Stash => "stash стеш стэш",
        _ => return false,
    });
    let is_tool = |at: usize| {
        let lead = if at == 0 { "do run сделай запусти" } else { "with via through через" };
        let named = Phrases(lead).strip(&words[at..]).map(|it| Phrases("a an the git proper regular normal").skip(it));
        let is_end = |rest: Words| skip_tail(rest).is_empty() || Phrases("-* pop apply").starts(rest);
        named.and_then(|named| name.strip(named)).is_some_and(is_end)
    };
    let is_for_work = Phrases("*_it|that|this|them|ours|main|master|его|ее|это|туда *_*_*_branch *_this|the_branch");
    is_tool(0) || (is_for_work.starts(words) && !TELLING.is_in(words) && (1..words.len()).any(is_tool))
}

/// Whether a clause is like "bring my stashed stuff back".
fn takes_from_the_stash(words: Words) -> bool {
    Phrases("get bring take restore reapply re-apply достань верни восстанови").starts(words)
        && Phrases("the|my_stash my|the_stashed из_стеша|стэша|stash").is_in(words)
        && !TELLING.is_in(words)
}

/// Whether a clause is like "bring in the docs commit too".
fn brings_a_commit(words: Words) -> bool {
    let rest = Phrases("bring_in|over_the|that_*_commit bring_in|over_the|that_commit").strip(words);
    rest.is_some_and(|rest| skip_tail(rest).is_empty())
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
        && !TELLING.is_in(object)
        && !action.other_senses().is_in(words)
}

fn means(action: Action) -> Phrases {
    Phrases(match action {
        Action::Commit => {
            "as|with|in|into_a_commit with_commit as|in|into_a_new|wip_commit into_*_commits на_*_коммиты коммитом \
             в_гите"
        }
        Action::Push => "the|this|my_branch_up the|this|my_branch_up_on|to_origin it|them_onto_the_remote",
        Action::Merge => {
            "it|that|this_into_main|master|develop by_merging with|via_a_merge with_a_normal|regular_merge мержем"
        }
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
        Action::Branch => "get_me|us|yourself_onto|on_*_*_branch get_on|onto_main|master|develop",
        Action::Tag => "cut|put_a|an_*_tag put_an_annotated_*_tag_on_head",
        _ => "",
    })
}

/// Whether a clause says that the work goes into the last commit, as in "add the test to the same commit".
fn adds_to_last_commit(words: Words) -> bool {
    let same_commit = Phrases(
        "same_commit in|into|to_the_same_commit into|to_the|that_last|previous_commit into|to_that_commit \
         into_the_commit_you_just_made в_тот|этот_же_коммит в_последний|прошлый|предыдущий_коммит",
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
