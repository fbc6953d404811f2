//! Whether a question, condition, negation or subject in a request's own sentence reaches it.

use super::Asked::{self, No, Perhaps, Yes};
use super::action::Action;
use super::clause::Clause;
use super::doubt::{self, CONDITION};
use super::phrases::{Phrases, Words};
use super::request::{Fit, LEAD, PREDICATE};
use super::role::{self, NEGATION, Role};
use super::sentence::Sentence;
use super::{assent, describing};

/// A request that comes later in its sentence is not weighed, which keeps the work linear.
const MAX_CLAUSES: usize = 24;

pub const QUESTION: Phrases = Phrases(
    "what what's whats why how where which who did does do_i|we|you should|shall_i|we|you|it|this|the is are was were \
     has have_you|i|we can|could_i when_did|do|should|was explain describe tell|show_me_how remind что почему зачем \
     как где какой какая какие кто куда *_ли объясни расскажи покажи_как",
);
const POLITE: Phrases = Phrases("can|could|would|will_you|u можешь можете мог_бы закоммитишь запушишь сделаешь");
/// In the middle of a sentence, these start a relative clause or a statement.
const RELATIVE: Phrases = Phrases("which who where why is are was were has что где куда какой какая какие");
/// Who else may be the subject of the verbs that follow.
const SUBJECT: Phrases = Phrases("i we they he she you people users devs developers contributors everyone someone");

/// These say how the work is to be, and leave the verbs that follow alone.
const NEGATES_A_THING: Phrases = Phrases(
    "no_need_for no_pr|rush|ff never_made|been .._never_made|been no_*_change|changes|commits no_.._please .._без_падений|ошибок",
);

pub fn is_asking(sentence: &Sentence) -> bool {
    sentence.is_question && !POLITE.is_in(&sentence.words)
}

/// Whether it starts as a question does, whatever mark it ends with.
pub fn opens_a_question(sentence: &Sentence) -> bool {
    sentence.clauses.iter().enumerate().take(1).any(is_question)
}

fn is_question((number, clause): (usize, &Clause)) -> bool {
    let start = assent::skip_with(LEAD, &clause.words);
    // "Next is the search bar" asks nothing.
    let is_inside = number > 0 || start.len() < clause.words.len();
    let is_relative = RELATIVE.starts(start) && (start.len() == 1 || start[0] != "why");
    QUESTION.starts(start) && !CONDITION.starts(&clause.words) && !(is_inside && is_relative)
}

/// The most that the request in clause `at` can be.
pub fn most(action: Action, fit: Fit, sentence: &Sentence, at: usize) -> Asked {
    if at > MAX_CLAUSES {
        return Perhaps;
    }
    let (before, rest) = sentence.clauses.split_at(at);
    let by_mood = match () {
        _ if sentence.clauses[..=at].iter().enumerate().any(is_question) => {
            if rest[0].is_addressed() {
                Perhaps
            } else {
                No
            }
        }
        _ if is_asking(sentence) || doubt::puts_off(&rest[0].words) => Perhaps,
        _ if may_be_a_subject(fit, rest) || is_for_reading(action, rest) => Perhaps,
        _ => Yes,
    };
    by_mood.min(after_clauses(action, fit, before, &rest[0]))
}

/// Whether the first of `rest` may be a noun, as in "commit and push are slow".
fn may_be_a_subject(fit: Fit, rest: &[Clause]) -> bool {
    let Some(next) = rest[1..].iter().find(|clause| !clause.is_bare()) else { return false };
    let is_unknown = matches!(next.role, Role::Unknown | Role::Negation) && !next.denies_git() && !next.names_git();
    let has_predicate = next.is_joined() && PREDICATE.is_in(&next.words);
    // "Commit it and you lose the stash" is a warning.
    let is_outcome = is_unknown
        && Phrases("and и").is_in(&next.joints)
        && Phrases("you you'll it it'll everything все").starts(&next.words);
    // A whole statement after a comma says why, as in "commit and push, the demo is at five".
    let is_reason = !next.is_joined() && next.words.len() > 1;
    let is_next_step = Phrases("then").is_in(&next.joints) || Phrases("see").starts(&next.words);
    // In «коммитить и пушить буду сам» the person keeps both.
    let is_kept = rest[0].is_bare()
        && next.is_joined()
        && next.role == Role::Myself
        && !Phrases("i'll ill i let_me").starts(&next.words);
    is_outcome
        || is_kept
        || (rest[0].is_bare() && has_predicate)
        || (fit == Fit::Weak && is_unknown && !is_next_step && !is_reason && !rest[0].is_addressed())
}

/// "Open a PR and read the comments" may ask to look at one.
fn is_for_reading(action: Action, rest: &[Clause]) -> bool {
    let looking = Phrases("look read review посмотри глянь прочитай почитай проверь");
    action == Action::PullRequest && rest.get(1).is_some_and(|next| looking.starts(next.body()))
}

/// What lies between an earlier clause and the request, and may cut off that clause's reach.
struct Between {
    is_addressed: bool,
    has_contrast: bool,
    commits_the_rest: bool,
    has_order: bool,
    has_request: bool,
    /// No program is told to add a test, so the list of its steps has ended.
    adds_a_test: bool,
    /// Whether "and" joins the earlier clause to the one after it.
    is_joined: bool,
}

fn after_clauses(action: Action, fit: Fit, before: &[Clause], request: &Clause) -> Asked {
    let mut between = Between {
        is_addressed: request.is_addressed(),
        has_contrast: request.contrasts(),
        commits_the_rest: request.commits_the_rest(),
        has_order: false,
        has_request: false,
        adds_a_test: false,
        is_joined: request.is_joined(),
    };
    let mut most = Yes;
    for clause in before.iter().rev() {
        let is_weak = fit < Fit::Strong;
        most = most
            .min(by_condition(clause, is_weak, &between))
            .min(by_negation(clause, is_weak, request, &between))
            .min(by_sense(action, clause, is_weak, request, &between))
            .min(by_subject(clause, is_weak, &between));
        between.has_order |= clause.role == Role::Order;
        between.has_request |= clause.other_git_fit(action) > Some(Fit::Doubtful);
        between.commits_the_rest |= clause.commits_the_rest();
        between.has_contrast |= clause.contrasts();
        between.is_addressed |= clause.role == Role::Request && clause.is_addressed();
        between.adds_a_test |= Phrases("add|write_a_test add|write_a_*_test add|write_tests").starts(clause.body());
        between.is_joined = clause.is_joined();
    }
    most
}

/// In "it crashes when I rotate, fix it and commit" the order shows that the words before it were a complaint.
fn by_condition(clause: &Clause, is_weak: bool, between: &Between) -> Asked {
    // "Before you start, make a branch" makes something else wait.
    if Phrases("if_needed|necessary если_надо|нужно").strip(&clause.words).is_some_and(role::is_order) {
        return Yes;
    }
    let is_certain = ((doubt::opens_condition(clause)
        || Phrases("пройдут пройдет позеленеет соберется").is_in(&clause.words))
        && !Phrases("before перед пока_*ют|*ем|*ешь").starts(clause.body()))
        || Phrases("if unless если").is_in(&clause.words);
    let signs = if is_weak && clause.role != Role::Order { CONDITION } else { doubt::WAITING };
    let is_likely = signs.is_in(&clause.words[1..])
        && !between.has_order
        && clause.role != Role::Request
        && (is_weak || clause.role != Role::Order);
    if is_certain || is_likely { Perhaps } else { Yes }
}

fn by_negation(clause: &Clause, is_weak: bool, request: &Clause, between: &Between) -> Asked {
    let words = &clause.words;
    let is_negative_order =
        Phrases("do_not you|to_not").is_in(words) || NEGATION.starts(clause.body()) || Phrases("you").is_in(words);
    let is_listed = request.is_joined() || request.words.iter().any(|word| word == "or");
    match clause.role {
        _ if between.is_addressed || between.has_contrast => Yes,
        Role::Negation
            if between.commits_the_rest
                && clause.denies(Action::Commit)
                && !between.is_joined
                && !clause.rules_out_all() =>
        {
            Yes
        }
        Role::Retraction if Phrases("don't dont not не").is_in(words) => Perhaps,
        Role::Myself
            if !is_weak
                && Phrases("i_need|want_to_look|check|review|try|see|test|compare").starts(words)
                && !between.is_joined =>
        {
            Yes
        }
        Role::Myself if Phrases("you|ты_just|просто").starts(&request.words) => Yes,
        Role::Myself if between.has_order => Perhaps,
        Role::Myself => No,
        Role::Negation if NEGATES_A_THING.starts(words) => Yes,
        Role::Negation if clause.denies_git() && is_listed && is_negative_order => No,
        Role::Negation if is_negative_order || (!between.has_order && (is_weak || between.is_joined)) => Perhaps,
        _ => Yes,
    }
}

/// Whether the request may be about a thing that `clause` names, or be a thing itself.
fn by_sense(action: Action, clause: &Clause, is_weak: bool, request: &Clause, between: &Between) -> Asked {
    let is_order = clause.role == Role::Order;
    let makes_a_thing =
        Phrases("add create write set").starts(&clause.words) && !Action::Commit.mentions().is_in(&clause.words);
    match () {
        _ if between.has_request => Yes,
        _ if action.other_senses().is_in(&clause.words)
            && !request.names_git()
            && !Phrases("test tests тест*").is_in(&clause.words) =>
        {
            if between.is_joined && !between.has_order && !Phrases("fix почини").starts(&clause.words) {
                No
            } else {
                Perhaps
            }
        }
        _ if is_order
            && Phrases("коммит пуш").covers(&request.words)
            && (request.is_joined()
                || !Phrases("почини исправь поправь обнови подними убери").starts(&clause.words)) =>
        {
            Perhaps
        }
        _ if is_weak && action == Action::Push && (makes_a_thing || (is_order && !role::is_order(clause.body()))) => {
            Perhaps
        }
        _ => Yes,
    }
}

/// Whether the request may go on with what `clause` says that a program or another person does.
fn by_subject(clause: &Clause, is_weak: bool, between: &Between) -> Asked {
    let words = clause.body();
    let is_order = clause.role == Role::Order;
    let is_statement = matches!(clause.role, Role::Unknown | Role::Negation);
    let is_unanswered = is_statement && !between.has_order;
    match () {
        _ if is_statement && Phrases("says|said_to").is_in(words) => No,
        _ if is_unanswered && Phrases("says пишет").is_in(words) => Perhaps,
        _ if between.adds_a_test => Yes,
        _ if between.is_addressed || (!is_weak && describing::describes_code_in_third_person(words)) => Yes,
        _ if describing::gives_a_task(words) => {
            if is_weak || is_unanswered || between.is_joined {
                No
            } else {
                Perhaps
            }
        }
        _ if (is_order || is_statement) && describing::opens_a_list(words) && !between.has_contrast => Perhaps,
        _ if is_unanswered && describing::has_purpose(words) && !between.has_contrast => Perhaps,
        _ if is_statement && has_subject(words) && !between.has_contrast && !clause.names_git() => Perhaps,
        _ if is_weak && is_unanswered && clause.role == Role::Unknown && describing::may_lead_into_a_list(words) => {
            Perhaps
        }
        _ => Yes,
    }
}

/// Whether it tells what somebody does, and not what they think or have done.
fn has_subject(words: Words) -> bool {
    let not_a_habit =
        Phrases("forgot want wants made did have had left broke think like love see saw am are was know guess agree");
    let verb = &words[..words.len().min(3)];
    let is_past = verb.iter().any(|word| word.ends_with("ed") && word != "need");
    SUBJECT.starts(Phrases("the our all").skip(words)) && !is_past && !not_a_habit.is_in(verb)
}
