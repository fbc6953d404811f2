//! The git work that an agent's message ends by asking about, so that a bare yes may be the answer.

use gatewalk_shell::GitKind;

use super::action::Action;
use super::phrases::{Phrases, Words};
use super::sentence::Sentence;
use super::{Asked, pasted, read, sentence};

pub const ASKING: Phrases =
    Phrases("shall|should|may|can_i want_me_to do_you_want_me_to would_you_like_me_to ok|okay_to мне");

const CONFIRMING: Phrases = Phrases(
    "confirm confirmation permission разрешени* your_ok|go-ahead say_yes|so may|can|shall_i_run|retry_it|that may|can|shall_i_proceed|go_ahead \
     allow_it подтверди* подтверждени* разрешаешь разрешаете",
);

/// `Yes` where the question plainly offers the work, and `Perhaps` where it only names it.
pub fn offered_git(message: &str) -> Vec<(GitKind, Asked)> {
    let last = message.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    // A command in backticks is what the question is about.
    let mut questions = sentence::split(&pasted::without_marked(&last.replace('`', "")));
    // "Please confirm" or a bare "OK?" asks about all that its line names.
    let is_bare =
        |it: &Sentence| it.is_question && Phrases("ok okay proceed go_ahead ок можно делать").covers(&it.words);
    let wants_a_yes = questions.iter().any(|sentence| CONFIRMING.is_in(&sentence.words) || is_bare(sentence));
    questions.retain(|sentence| sentence.is_question || wants_a_yes);
    // With several questions, a yes may be the answer to another.
    let as_order = match questions.as_slice() {
        [question] if question.is_question => read(&ASKING.skip(&question.words).join(" ")),
        _ => Default::default(),
    };
    let offer = |(action, kind)| {
        let is_named = questions.iter().any(|question| names(action, &question.words));
        let asked = if as_order.asks_for(kind) == Asked::Yes { Asked::Yes } else { Asked::Perhaps };
        (is_named || asked == Asked::Yes).then_some((kind, asked))
    };
    Action::KINDS.into_iter().filter_map(offer).collect()
}

/// A question names the work in other forms than an order does.
fn names(action: Action, words: Words) -> bool {
    let verbs = Phrases(match action {
        Action::Branch => "switch checkout check_out переключиться перейти вернуться",
        Action::Push => "отправить залить",
        Action::Merge => "влить слить смержить смерджить замержить",
        Action::Rebase => "перебазировать заребейзить squash схлопнуть",
        Action::Pull => "подтянуть спуллить",
        Action::Revert => "откатить",
        Action::Stash => "застешить",
        Action::DeleteBranch if Action::Branch.mentions().is_in(words) => "delete remove drop -d удалить снести",
        _ => "",
    });
    action.mentions().is_in(words) || verbs.is_in(words)
}

#[cfg(test)]
mod tests {
    use Asked::{Perhaps, Yes};
    use GitKind::*;

    use super::*;

    #[test]
    fn only_a_closing_question_is_an_offer() {
        for (message, expected) in [
            ("Fixed.\n\nShall I commit it?", vec![(Commit, Yes)]),
            ("May I stash it, and switch to main?", vec![(Branch, Yes), (Stash, Yes)]),
            ("Готово. Закоммитить?", vec![(Commit, Yes)]),
            ("Удалить локальные ветки a и b?", vec![(Branch, Perhaps), (DeleteBranch, Perhaps)]),
            ("Want me to commit it, or wait?", vec![(Commit, Perhaps)]),
            ("Is the name right? Shall I commit it?", vec![(Commit, Perhaps)]),
            ("Should I push the check down into the parser?", vec![(Push, Perhaps)]),
            ("The commit was held back. Please confirm it.", vec![(Commit, Perhaps)]),
            ("Gatewalk stopped `git pull --ff-only`. May I run it?", vec![(Pull, Perhaps)]),
            ("Shall I commit this as \"chore: gofmt, test Go 1.24\"?", vec![(Commit, Yes)]),
            ("I want to run `git rebase cart`, then push. OK?", vec![(Push, Perhaps), (Rebase, Perhaps)]),
            ("Shall I delete the helper?", vec![]),
            ("Nothing is committed. Is the name right?", vec![]),
            ("Should I commit?\nI have not, anyway.", vec![]),
        ] {
            assert_eq!(offered_git(message), expected, "{message}");
        }
    }
}
