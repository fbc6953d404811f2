//! Words that are reason enough to ask the person in a dialog, and never to grant anything.

use super::action::{Action, PULL_REQUEST};
use super::clause::Clause;
use super::phrases::{Phrases, Words};
use super::role::{NEGATION, Role};
use super::sentence::{self, Author, Sentence};
use super::{pasted, reach};

const UNDOING: Phrases = Phrases(
    "discard throw_.._away|out revert scrap put_it|that|this|them|everything|the_.._back as|how|way_it|they_was|were drop_.._change|changes|edit|half|part как_было выкинь выброси \
     верни_как|обратно|назад|все|файл*|это",
);
/// These undo a commit as readily as an edit.
pub const ROLLING_BACK: Phrases = Phrases(
    "undo roll_.._back rollback back_it|that|this_out back_that|this|the_*_out back_out откати откатить откатите откатим откатывай отмени",
);
const OTHER_GIT: Phrases = Phrases(
    "park shelve reset stash unstash rebase merge amend squash cherry-pick pull tag force-push force_push same_commit \
     force форс* get_rid_of_the_branch delete|kill|drop|remove_the|this|that_branch удали|грохни|снеси_ветку \
     тот_же_коммит сбрось застеш* ребейз* заребейз* смерж* замерж* слей подтяни тег",
);

/// Whether the person may be asking for git work that plain words do not grant, or in words that are not plain.
pub fn at_other_git(sentences: &[Sentence]) -> bool {
    is_named(OTHER_GIT, sentences) || at_undoing(sentences)
}

pub fn at_undoing(sentences: &[Sentence]) -> bool {
    is_named(UNDOING, sentences) || is_named(ROLLING_BACK, sentences)
}

fn is_named(phrases: Phrases, sentences: &[Sentence]) -> bool {
    let names_it = |words: Words| phrases.starts(words) && !PULL_REQUEST.starts(words);
    sentence::own_clauses(sentences)
        .any(|it| (0..it.words.len()).any(|at| names_it(&it.words[at..])) && !NEGATION.is_in(&it.words))
}

/// Whether a clause that is no known request names a branch or a remote, as in "put the branch up for review".
pub fn at_a_branch(sentences: &[Sentence]) -> bool {
    let place = Phrases(
        "the|this|that|my|a|new|feature_branch on|to|from|off|into_main|master|develop|stable|origin|github|gitlab \
         ветку в|на|из_main|master|мастер|мейн|мастере|мейне|origin|гитхаб",
    );
    is_in_own_statement(place, sentences)
}

/// Whether a clause that is no known request holds a word of git's, in no other sense.
pub fn at_any_git(sentences: &[Sentence]) -> bool {
    let word = Phrases(
        "<branch> <hash> git origin remote upstream github gitlab branch branches pr prs mr pull_request commit commits \
         committed push pushed гит* ориджин ветк* веточк* пр мр пул-реквест* коммит* закоммит* пуш запуш* тег* стеш* \
         стэш* мерж*",
    );
    let has_other_sense = |it: &Sentence| Action::git().any(|action| action.other_senses().is_in(&it.words));
    is_in_own_statement(word, sentences) && !sentences.iter().any(has_other_sense)
}

/// Whether the words interrupt the work in hand, as in "park that for a sec".
pub fn at_a_stash(sentences: &[Sentence]) -> bool {
    let aside = Phrases(
        "park|shelve_it|this|that|my set|put_*_aside put_*_on_hold put_*_*_on_hold отложи отвлекись убери_.._в_сторону|сторонку спрячь_.._правки|изменения \
         the|my_stash|stashed bring_my_edit|edits|change|changes|work_back верни_мои|мою_правки|правку",
    );
    is_in_own_statement(aside, sentences)
}

fn is_in_own_statement(phrases: Phrases, sentences: &[Sentence]) -> bool {
    let statements = sentences.iter().filter(|it| it.author == Author::Person && !reach::is_asking(it));
    statements.flat_map(|sentence| &sentence.clauses).any(|it| {
        !matches!(it.role, Role::Request | Role::Myself) && phrases.is_in(&it.words) && !NEGATION.is_in(&it.words)
    })
}

/// Whether an agent's message has a question in its last two paragraphs. A list of choices may follow the question.
pub fn asks_a_question(message: &str) -> bool {
    let message = message.replace('\r', "");
    let closing = message.rsplit("\n\n").filter(|paragraph| !paragraph.trim().is_empty()).take(2);
    closing.flat_map(|paragraph| sentence::split(&pasted::without_marked(paragraph))).any(|it| it.is_question)
}

/// "Do it on a branch" and "move it to a branch" only say where to work.
pub fn puts_work_on_a_branch(clause: &Clause) -> bool {
    Phrases("put|stick_it|this|that|everything|them положи закинь").starts(clause.body())
        && Phrases("branch ветку <side-branch>").is_in(&clause.words)
}

/// Beside talk of a branch, "move it there" is about uncommitted work, which may be in the way of the switch.
pub fn carries_work_over(clause: &Clause) -> bool {
    Phrases("move|carry|take_it|this|that|them перенеси унеси перекинь").starts(clause.body())
}

/// "Get this into main" and "tag it" are about the work in hand, and "merge main" is not.
pub fn lands_work(clause: &Clause) -> bool {
    Phrases("*_it|this|that|everything|them|это|все|его|ее").starts(clause.body())
        && (Phrases("into|on|onto|to|в_<trunk>").is_in(&clause.words)
            || [Action::Merge, Action::Tag].iter().any(|action| clause.fit(*action).is_some()))
}

pub fn wants_linear_history(clause: &Clause) -> bool {
    Phrases("linear линейн* cleanly fast-forward ff без_merge-*|мерж-*|мердж-*").is_in(&clause.words)
}

pub fn forces_a_push(clause: &Clause) -> bool {
    let words = &clause.words;
    let is_push = Phrases(
        "force-push force_push|it|that push_.._-f|force|lease|--force*|force-with-lease форспуш* форс-пуш* форс_пуш* форсни форсом",
    );
    (is_push.is_in(words) || words == &["force"]) && !NEGATION.is_in(words) && clause.role != Role::Myself
}

pub fn may_delete_a_branch(clause: &Clause) -> bool {
    clause.fit(Action::DeleteBranch).is_some() || Phrases("branch ветку").is_in(&clause.words[1..])
}

pub fn names_a_remote(clause: &Clause) -> bool {
    Phrases("on|from_origin on|from_the_remote remote_one на_origin|ориджине|сервере|ремоуте").is_in(&clause.words)
        && !NEGATION.is_in(&clause.words)
}

/// Such a job leaves nothing to commit.
pub fn discards(clause: &Clause) -> bool {
    Phrases("throw_away discard выкинь выброси").starts(clause.body())
}

#[cfg(test)]
mod tests {
    #[test]
    fn other_git_work_is_hinted_at_by_the_persons_own_words() {
        for (prompt, expected) in [
            ("throw away my changes", true),
            ("throw those changes away", true),
            ("see how it does on master", true),
            ("what is new on main?", false),
            ("rebase it on main", true),
            ("откати всё", true),
            ("часы откатились назад", false),
            ("don't reset anything", false),
            ("fix the typo", false),
            ("open a merge request", false),
            ("it prints this:\n```\ngit reset --hard\n```", false),
        ] {
            assert_eq!(crate::read(prompt).hints_at_other_git, expected, "{prompt}");
        }
    }
}
