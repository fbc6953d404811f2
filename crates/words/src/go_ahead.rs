//! Whether a prompt says to start, and then only adds to the work.

use super::action::Action;
use super::assent::{ASSENT, IRONY, is_approval};
use super::clause::Clause;
use super::doubt::{CONDITION, HESITATION};
use super::pasted::QUOTED;
use super::phrases::Phrases;
use super::reach;
use super::request::Fit;
use super::role::{self, NEGATION, Role};
use super::sentence::{Author, Sentence};

const START: Phrases = Phrases(
    "go go_ahead go_for_it do_it proceed approve approved let's|lets_go|start build|implement_it get_started \
     делай делайте делаем действуй приступай начинай поехали погнали вперед одобряю утверждаю",
);
/// These may only acknowledge the plan.
const MERE_OK: Phrases = Phrases("ok okay k ок окей ладно");
const ADDITION: Phrases =
    Phrases("also too as_well btw by_the_way while_you|you're|youre еще заодно тоже также кстати");
/// Signs that the plan itself is to change.
const OTHER_WAY: Phrases = Phrases(
    "instead rather plan spec design task tasks step steps first before redo rewrite rethink reconsider start_over \
     вместо план* спек* задач* шаг* сначала лучше переделай перепиши передумай обсудим",
);
/// Orders that can only be about what is built. After a bare yes, any other may call the work off or ask about it.
const BUILDING: Phrases =
    Phrases("add use print return raise throw log support добавь допиши используй выводи возвращай");
const NAMING: Phrases = Phrases(
    "call|name_it|them call|name_the_flag|option|method|function|class|file|command|field default_to \
     make_*_the_default use_*_as_the_default make_the_default",
);
const PER_TASK: Phrases = Phrases("commit_per_task коммит*_на_задачу");

pub fn is_given(sentences: &[Sentence]) -> bool {
    let clauses: Vec<_> = sentences.iter().flat_map(|sentence| &sentence.clauses).collect();
    let (assent, rest) = clauses.split_at(clauses.iter().take_while(|it| is_approval(&it.words)).count());
    let (Some(last), Some(next)) = (assent.last(), rest.first()) else { return false };
    let says = |phrases: Phrases| assent.iter().any(|clause| phrases.is_in(&clause.words));
    let is_firm = assent.iter().any(|it| ASSENT.is_in(&it.words) && !MERE_OK.covers(&it.words));

    let opens_sentence = sentences.iter().any(|it| it.clauses.first().is_some_and(|first| std::ptr::eq(first, *next)));
    let follows_comma = |clause: &Clause| clause.joints.iter().any(|joint| joint == ",");
    // "Go ahead and explain it" agrees to nothing, so a comma or a full stop has to end the assent.
    let is_apart = opens_sentence || follows_comma(next) || last.words == ["oh"];
    let is_marked = next.is_joined() || (next.role == Role::Order && ADDITION.is_in(&next.words));
    let only_builds = rest.iter().all(|it| BUILDING.starts(it.body()) || is_approval(&it.words));
    let starts = says(START)
        || (says(ASSENT) && (is_marked || rest.iter().all(|it| is_detail(it))))
        || (is_firm && (rest.iter().all(|it| is_about_git(it)) || (opens_sentence && only_builds)));

    sentences.iter().all(|it| it.author == Author::Person && !it.is_question && !reach::opens_a_question(it))
        && starts
        && is_apart
        && !says(IRONY)
        && !is_inquiry(next)
        && rest.iter().all(|it| has_no_reservation(it))
}

/// "But call it Basket" settles a name or a value. Any other "but" may be an objection.
fn is_detail(clause: &Clause) -> bool {
    let words = &clause.words;
    let has_a_value = words.iter().any(|word| word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == QUOTED));
    let is_idiom = Phrases("call_it|them_off|quits|a|done").is_in(words);
    (NAMING.starts(clause.body()) && !is_idiom)
        || (Phrases("пусть_будет|будут назови по_умолчанию").is_in(words) && has_a_value)
}

/// Saying how to commit the work takes that work as agreed.
fn is_about_git(clause: &Clause) -> bool {
    [Action::Commit, Action::Push, Action::PullRequest].iter().any(|it| clause.fit(*it) >= Some(Fit::Weak))
        || PER_TASK.is_in(&clause.words)
}

fn is_inquiry(clause: &Clause) -> bool {
    clause.role == Role::FollowUp || role::is_inquiry(clause.body()) || reach::QUESTION.starts(clause.body())
}

fn has_no_reservation(clause: &Clause) -> bool {
    let mut words = &clause.words[..];
    if is_detail(clause) {
        // What follows these is the name that was turned down.
        let turned_down = Phrases("though instead rather_than вместо");
        words = &words[..(0..words.len()).find(|at| turned_down.starts(&words[*at..])).unwrap_or(words.len())];
    }
    !matches!(clause.role, Role::Retraction | Role::Myself)
        && (is_detail(clause) || !clause.contrasts())
        && !CONDITION.is_in(&clause.words)
        && ![HESITATION, IRONY, NEGATION].iter().any(|signs| signs.is_in(words))
        && (!OTHER_WAY.is_in(words) || PER_TASK.is_in(words))
}
