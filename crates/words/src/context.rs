//! Whether a request stands, given the other sentences of the prompt.

use super::Asked::{self, No, Perhaps, Yes};
use super::action::Action;
use super::clause::Clause;
use super::doubt::{self, HESITATION};
use super::phrases::Phrases;
use super::request::Fit;
use super::role::Role;
use super::sentence::{Author, Sentence};
use super::{assent, describing, reach};

/// Before a request, these make it a step of a story, or of a later time.
const FRAME: Phrases = Phrases(
    "imagine suppose pretend hypothetically for_example example_flow|workflow steps_to|are reproduce repro usual_flow|process|routine process_is routine_is \
     flow_is usually normally says_to said wrote told asked_me|us|to ask_me translate_this|it|into|to proofread rephrase reply \
     draft_a|an an_email letter wait_for_me|my|it wait_until|till tomorrow later from_now_on forbidden prohibited never_do in_future \
     in_the_future going_forward представь допустим например шаги обычно сказал* написал* говорит переведи \
     ответь письмо дождись подожди завтра позже запрещено нельзя спроси просил* сначала_покажи",
);

/// The person repeats their own order, which is no story.
const INSISTING: Phrases = Phrases("i_said i_already|just_said i_told|asked_you_to я_же_сказал|сказала|просил|просила");
const EXAMPLE: Phrases = Phrases("for_example usually normally например обычно");
/// A last sentence that starts so is about the work in hand, whatever program that is.
const ABOUT_THE_WORK: Phrases = Phrases("commit_it|that|this ship_it закоммить");

const MAX_QUALIFYING_WORDS: usize = 8;

/// Later words overrule earlier ones.
pub fn asked(action: Action, sentences: &[Sentence]) -> Asked {
    let mut asked = No;
    // The most that a request can be, after what has been said.
    let mut ceiling = Yes;
    let mut only_a_program_limits = true;
    let mut has_other_sense = false;
    let mut has_actor = false;
    let has_frame = sentences.iter().any(|sentence| {
        // Within a sentence, an example is a detail of the job.
        let words = &sentence.words;
        (0..words.len()).any(|at| {
            FRAME.starts(&words[at..])
                && at + INSISTING.skip(words).len() >= words.len()
                && (at == 0 || !EXAMPLE.starts(&words[at..]))
        })
    });
    let mut after_question = false;
    let mut first_in = None;
    // Whether words that the grammar does not know came last, with no order or assent since.
    let mut is_adrift = false;
    for (number, sentence) in sentences.iter().enumerate() {
        let is_own = sentence.author == Author::Person;
        if number == 0 && Phrases("потом").starts(&sentence.words) {
            (ceiling, only_a_program_limits) = (Perhaps, false);
        }
        // A later order is a job of its own, but a later remark may say what the request was about.
        let mut remarks = sentence.clauses.iter().filter(|clause| clause.role != Role::Order);
        has_other_sense |= remarks.any(|clause| action.other_senses().is_in(&clause.words));
        let is_other_request = is_other_conditional_request(action, &sentence.clauses)
            || gives_a_conditional_job(action, &sentence.clauses);
        if asked == Yes && number > 0 && Phrases("then next потом затем дальше").starts(&sentence.words)
        {
            first_in = first_in.or(Some(number - 1));
        }
        let asks_meaning = sentence.is_question && Phrases("mean means значит означает").is_in(&sentence.words);
        for (at, clause) in sentence.clauses.iter().enumerate() {
            let is_other_request = is_other_request
                || (clause.is_joined() && is_other_conditional_request(action, &sentence.clauses[at..]));
            // In "Go back to main. The app hangs when it starts" the job's own words say nothing of the switch.
            let is_of_next_job = number > 0
                && clause.words.len() > MAX_QUALIFYING_WORDS
                && !doubt::opens_condition(clause)
                && matches!(action, Action::Branch | Action::Stash);
            // What is to be done first, or before a "then", waits for nothing that is said of the later work.
            let is_later_work = first_in.is_some_and(|first| first < number)
                && !action.mentions().is_in(&sentence.words)
                && sentence.words.len() > MAX_QUALIFYING_WORDS
                && !sentence
                    .clauses
                    .first()
                    .is_some_and(|it| doubt::opens_condition(it) || it.contrasts() || HESITATION.starts(&it.words));
            let is_other_request = is_other_request || is_of_next_job || is_later_work;
            if is_own && !is_other_request && (asks_meaning || doubt::qualifies(clause, sentence.clauses[..at].last()))
            {
                asked = asked.min(Perhaps);
            }
            // "See if the tests pass, then push" makes the push wait for the answer, and so does a "first" after it.
            if is_own && Phrases("see|check|verify_if|whether").starts(clause.body()) && publishes(action) {
                (ceiling, only_a_program_limits) = (Perhaps, false);
                asked = asked.min(if Phrases("first").is_in(&clause.words) { Perhaps } else { Yes });
            }
            if clause.role == Role::Retraction {
                asked = asked.min(if is_own { No } else { Perhaps });
            } else if clause.denies(action) {
                asked = asked.min(if is_own && clause.forbids(action) { No } else { Perhaps });
                (ceiling, only_a_program_limits) = (Perhaps, false);
            } else if let Some(fit) = said(action, clause) {
                first_in = Phrases("first сначала сперва").is_in(&clause.words).then_some(number);
                let beside = partner(action, sentence, at);
                let is_git = beside.is_some() || clause.names_git();
                let opens_sentence = sentence.clauses[..at].iter().all(Clause::is_bare);
                // In "rewrite the setup section, and commit" nothing but an order stands before the bare verb.
                let ends_a_job = fit == Fit::Weak
                    && at > 0
                    && clause.is_joined()
                    && sentence.clauses[..at].iter().all(|it| {
                        (it.role == Role::Request && !it.is_bare())
                            || (it.role == Role::Order
                                && !describing::opens_a_list(&it.words)
                                && !describing::names_actor(&it.words))
                    })
                    && matches!(action, Action::Commit);
                let is_noun = !ends_a_job
                    && clause.is_bare()
                    && (beside.is_none() || opens_sentence || !clause.words[0].is_ascii());
                // In "Tests green? Commit." the question is a condition.
                let is_unclear = (after_question && at == 0)
                    || (is_adrift && is_noun && matches!(action, Action::Commit | Action::Push | Action::PullRequest))
                    || (has_other_sense && !is_git && (fit < Fit::Strong || may_point_back(action, clause)));
                let fit = if ends_a_job { Fit::Strong } else { supported(fit, beside) };
                // "Do it on a branch" is about the whole job, whatever program that describes.
                let is_about_the_job =
                    sentence.clauses[..=at].iter().any(|it| Phrases("do_it|this|that").starts(it.body()))
                        || Phrases("as_you_go").is_in(&clause.words)
                        || (only_a_program_limits
                            && number + 1 == sentences.len()
                            && ABOUT_THE_WORK.starts(sentence.clauses[0].body()));
                let ceiling = if is_about_the_job && !has_frame { Yes } else { ceiling };
                let most =
                    if is_unclear || fit < Fit::Weak { Perhaps } else { ceiling }.min(by_author(sentence.author));
                if most > asked {
                    asked = asked.max(most.min(reach::most(action, fit, sentence, at)));
                }
            } else if sets_a_scene(clause) || (has_actor && Phrases("it он она").starts(&clause.words)) {
                ceiling = Perhaps;
                only_a_program_limits &= clause.role == Role::Order && !describing::gives_a_task(&clause.words);
            }
            has_other_sense |= action.other_senses().is_in(&clause.words) || action.other_fields().is_in(&clause.words);
            // After "fix it", the next order is about that fix, whatever its subject.
            has_other_sense &= !Phrases("fix_it|that|this поправь почини исправь").covers(clause.body());
            has_actor |= clause.role == Role::Order && describing::names_actor(&clause.words);
            is_adrift = match clause.role {
                // What "and" joins to an order is a part of that order.
                Role::Unknown | Role::Negation => {
                    describing::may_lead_into_a_list(&clause.words)
                        && !(clause.is_joined()
                            && sentence.clauses[..at].last().is_some_and(|it| it.role == Role::Order))
                }
                Role::Order => false,
                Role::Request => is_adrift && sentence.clauses[..=at].iter().all(Clause::is_bare),
                _ => is_adrift && !assent::is_approval(&clause.words),
            };
        }
        if sentence.clauses.first().is_some_and(doubt::opens_condition)
            && !Phrases("note_it|that|them tell_me let_me_know mention_it|that скажи напиши_мне").is_in(&sentence.words)
            && !Phrases("when когда before перед пока после").starts(&sentence.words)
        {
            (ceiling, only_a_program_limits) = (Perhaps, false);
        }
        after_question = reach::is_asking(sentence) && !Phrases("why can_i почему зачем чего").is_in(&sentence.words);
    }
    asked
}

fn publishes(action: Action) -> bool {
    matches!(action, Action::Commit | Action::Push | Action::PullRequest | Action::Merge | Action::Tag)
}

/// Two git requests in a row vouch for each other, unless both are vague.
fn supported(fit: Fit, partner: Option<Fit>) -> Fit {
    match partner {
        Some(partner) if fit > Fit::Doubtful && fit.max(partner) > Fit::Vague => Fit::Strong,
        _ => fit,
    }
}

fn said(action: Action, clause: &Clause) -> Option<Fit> {
    let is_hint = || {
        !matches!(clause.role, Role::Negation | Role::Myself)
            && clause.hints_at(action)
            && !describing::gives_a_task(&clause.words)
    };
    clause.fit(action).or_else(|| is_hint().then_some(Fit::Doubtful))
}

/// The fit of another git request within two clauses of clause `at`.
fn partner(action: Action, sentence: &Sentence, at: usize) -> Option<Fit> {
    let near = sentence.clauses.iter().take(at + 3).skip(at.saturating_sub(2));
    let best = near.filter_map(|clause| clause.other_git_fit(action)).max();
    best.filter(|fit| *fit > Fit::Doubtful && action != Action::SkipPlanning)
}

/// In "Commit. If the linter is happy, push too" the condition is the second request's alone.
fn is_other_conditional_request(action: Action, clauses: &[Clause]) -> bool {
    let is_asked = |action| clauses.iter().any(|clause| said(action, clause).is_some());
    let is_named = |action: Action| is_asked(action) || clauses.iter().any(|it| action.mentions().is_in(&it.words));
    clauses.iter().any(|it| Phrases("if если").is_in(&it.words)) && !is_named(action) && Action::git().any(is_named)
}

/// In "Merge main. If the lock file conflicts, regenerate it" the condition has an order of its own.
fn gives_a_conditional_job(action: Action, clauses: &[Clause]) -> bool {
    let [condition, rest @ ..] = clauses else { return false };
    if Phrases("if_.._conflict|conflicts если_.._конфликт*").starts(&condition.words) {
        return rest.iter().all(|clause| !HESITATION.is_in(&clause.words));
    }
    let is_job = |clause: &Clause| matches!(clause.role, Role::Order | Role::Request) && !clause.is_joined();
    doubt::opens_condition(condition)
        && rest.first().is_some_and(|next| is_job(next) && !Phrases("do_it|this|that").starts(next.body()))
        && rest.iter().all(|clause| said(action, clause).is_none())
}

/// Whether the request's object is a thing that was named before, and so may be no work of git's.
fn may_point_back(action: Action, clause: &Clause) -> bool {
    action == Action::SkipPlanning
        || clause.words.len() == 1
        || Phrases("it them его ее их").starts(&clause.words[clause.words.len() - 1..])
}

fn by_author(author: Author) -> Asked {
    match author {
        Author::Person => Yes,
        Author::Unknown => Perhaps,
        Author::Other => No,
    }
}

/// Whether the orders that follow may be for something other than the agent, or for some other time.
pub fn sets_a_scene(clause: &Clause) -> bool {
    let is_persons_move = match clause.role {
        Role::Myself => !clause.denies_git() && !Phrases("want need can't cannot").is_in(&clause.words),
        role => role == Role::FollowUp && HESITATION.is_in(&clause.words),
    };
    is_persons_move
        || describing::introduces_program(clause.body())
        || (clause.role != Role::Aside && FRAME.is_in(INSISTING.skip(&clause.words)))
}
