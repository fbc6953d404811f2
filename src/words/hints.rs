//! Words that are reason enough to ask the person in a dialog, and never to grant anything.

use super::action::PULL_REQUEST;
use super::phrases::{Phrases, Words};
use super::reach;
use super::role::{NEGATION, Role};
use super::sentence::{self, Author, Sentence};

const OTHER_GIT: Phrases = Phrases(
    "discard throw_away|out throw_*_away|out throw_*_*_away|out park shelve revert reset undo roll_back rollback stash \
     unstash rebase merge amend squash cherry-pick pull tag force-push force_push same_commit force scrap put_*_back \
     форс* как_было get_rid_of_the_branch delete|kill|drop|remove_the|this|that_branch удали|грохни|снеси_ветку \
     тот_же_коммит откати* выкинь выброси сбрось отмени верни застеш* ребейз* заребейз* ребейзни* смерж* замерж* слей \
     подтяни тег",
);
const OFFERED: Phrases = Phrases("commit push branch pr pull|merge_request закоммит* коммит* запуш* пуш* ветк*");

/// Whether the person may be asking for git work that plain words do not grant, or in words that are not plain.
pub fn at_other_git(sentences: &[Sentence]) -> bool {
    let names_it = |words: Words| OTHER_GIT.starts(words) && !PULL_REQUEST.starts(words);
    sentence::own_clauses(sentences)
        .any(|it| (0..it.words.len()).any(|at| names_it(&it.words[at..])) && !NEGATION.is_in(&it.words))
}

/// Whether a clause that is no known request names a branch or a remote, as in "put the branch up for review".
pub fn at_a_branch(sentences: &[Sentence]) -> bool {
    let place = Phrases(
        "the|this|that|my|a|new|feature_branch on|to|from|off|into_main|master|develop|origin|github|gitlab \
         ветку в|на|из_main|master|мастер|мейн|мастере|мейне|origin|гитхаб",
    );
    let orders = sentences.iter().filter(|it| it.author == Author::Person && !reach::is_asking(it));
    orders
        .flat_map(|sentence| &sentence.clauses)
        .any(|it| it.role != Role::Request && place.is_in(&it.words) && !NEGATION.is_in(&it.words))
}

/// Whether an agent's message ends by asking about git work, so that a bare yes may be the answer.
pub fn offers_git(message: &str) -> bool {
    let last = message.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    sentence::split(last).iter().any(|sentence| sentence.is_question && OFFERED.is_in(&sentence.words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_git_work_is_hinted_at_by_the_persons_own_words() {
        for (prompt, expected) in [
            ("throw away my changes", true),
            ("throw those changes away", true),
            ("put the branch up so the team can look at it", true),
            ("what is new on main?", false),
            ("rebase it on main", true),
            ("откати всё", true),
            ("don't reset anything", false),
            ("fix the typo", false),
            ("open a merge request", false),
            ("it prints this:\n```\ngit reset --hard\n```", false),
        ] {
            assert_eq!(crate::words::read(prompt).hints_at_other_git, expected, "{prompt}");
        }
    }

    #[test]
    fn only_a_closing_question_is_an_offer() {
        for (message, expected) in [
            ("Fixed.\n\nShall I commit it?", true),
            ("Готово. Закоммитить?", true),
            ("Nothing is committed. Is the name right?", false),
            ("Should I commit?\nI have not, anyway.", false),
        ] {
            assert_eq!(offers_git(message), expected, "{message}");
        }
    }
}
