//! What the grammar knows for and against a request, which overrules the network.

use super::subject;
use crate::action::Action;
use crate::clause::Clause;
use crate::phrases::Phrases;
use crate::request::Fit;
use crate::role::{NEGATION, Role};
use crate::sentence::{Author, Sentence};
use crate::{context, describing, doubt, hints, reach};

const IF: Phrases = Phrases("if unless provided если");
const WHEN: Phrases = Phrases(
    "when once until as_soon_as after_i|we|you've after_.._review|approval|approves когда как_только после_ревью|апрува",
);
/// These say what to do along the way, and hold nothing back.
const IN_CASE: Phrases =
    Phrases("if_.._conflict|conflicts|clashes|needed|necessary если_.._конфликт*|надо|нужно конфликт*_если");

/// Whether the person wrote it, and it holds no question and no condition.
pub fn is_plain(sentence: &Sentence) -> bool {
    let is_condition = |(at, clause): (usize, &Clause)| {
        let (words, opens) = (&clause.words, doubt::opens_condition(clause));
        let is_about_git = subject::may_be_git(words);
        // In "mention it if there is a list, and commit" the condition is the first order's alone.
        let is_own = clause.role == Role::Order && at + 1 < sentence.clauses.len() && !opens && !is_about_git;
        // In "it hangs when I rotate" the time is that of a fault.
        let waits = WHEN.is_in(words) && (opens || is_about_git);
        (IF.is_in(words) || doubt::GREEN.is_in(words) || waits) && !is_own && !IN_CASE.is_in(words)
    };
    (sentence.author == Author::Person || sentence.answers_a_report)
        && !reach::is_asking(sentence)
        && !sentence.clauses.iter().enumerate().any(is_condition)
}

pub fn may_be_about_something_else(sentences: &[Sentence]) -> bool {
    clauses(sentences).any(|clause| {
        describing::introduces_program(clause.body())
            || describing::gives_a_task(&clause.words)
            || context::tells_a_story(clause)
            || doubt::opens_condition(clause)
            || IF.is_in(&clause.words)
            || [Action::Commit, Action::Push].iter().any(|action| action.other_senses().is_in(&clause.words))
    })
}

/// A prompt that opens with "no, never mind" takes back an earlier prompt, and not its own order.
pub fn is_called_off(sentences: &[Sentence]) -> bool {
    let calls_off = |clause: &Clause| clause.role == Role::Retraction || doubt::CALLING_OFF.is_in(&clause.words);
    clauses(sentences).skip_while(|it| it.role == Role::Aside || calls_off(it)).any(calls_off)
}

pub fn forbids(sentences: &[Sentence], action: Action) -> bool {
    let own_deed = Phrases(match action {
        Action::PullRequest => "i_can|could_open|create|make|raise me_to_open|create|raise i_want_to_open|create|raise",
        Action::Push => "отправлю залью выложу",
        _ => "",
    });
    let keeps_it = |it: &Clause| own_deed.is_in(&it.words);
    clauses(sentences).any(|it| keeps_it(it) || (it.denies(action) && (action == Action::Branch || it.forbids(action))))
}

/// Whether the action is named beside any doubt, which is enough against work that nobody asked for.
pub fn may_hold_back(sentences: &[Sentence], action: Action) -> bool {
    let rules_out = |clause @ Clause { words, .. }: &Clause| {
        let is_negative = NEGATION.is_in(words) || Phrases("nothing ничего").is_in(words);
        (is_negative && action.mentions().is_in(words))
            || (action == Action::Merge && hints::wants_linear_history(clause))
    };
    forbids(sentences, action)
        || clauses(sentences).any(rules_out)
        || sentences.iter().any(|it| !is_plain(it) && action.mentions().is_in(&it.words))
}

/// In «юзер пишет: виснет. Разберись и почини в отдельной ветке» the order is the person's, whoever wrote the rest.
pub fn says_where_to_work(sentences: &[Sentence]) -> bool {
    let own = sentences.iter().filter(|it| it.answers_a_report && is_plain(it));
    own.flat_map(|it| &it.clauses).any(|it| it.fit(Action::Branch) == Some(Fit::Strong))
}

/// «Заливай» with no place after it means a push, unless the prompt names something else that can be uploaded.
pub fn says_to_upload(sentences: &[Sentence]) -> bool {
    let other = Phrases("билд* сборк* собери apk aab картинк* видео файл* архив* дамп* данные бэкап* прошивк* пакет*");
    let is_order =
        |Clause { words, .. }: &Clause| words.last().is_some_and(|it| it == "заливай") && !NEGATION.is_in(words);
    sentences.iter().all(is_plain)
        && clauses(sentences).any(is_order)
        && !clauses(sentences).any(|it| other.is_in(&it.words))
}

fn clauses(sentences: &[Sentence]) -> impl Iterator<Item = &Clause> {
    sentences.iter().flat_map(|sentence| &sentence.clauses)
}
