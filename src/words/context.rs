//! Whether a request stands, given what is said around it.

use super::Asked::{self, No, Perhaps, Yes};
use super::action::{Action, Fit, LEAD};
use super::assent;
use super::clause::{ACTOR, Clause, NEGATION, Role};
use super::phrases::Phrases;
use super::sentence::{Author, Sentence};

const CONDITION: Phrases = Phrases(
    "if unless when whenever once after before until till provided assuming as_soon|long_as in_case otherwise or \
     maybe perhaps probably later tomorrow tonight eventually someday always every each usually … \
     если когда как_только после перед пока иначе или либо может возможно наверное позже завтра вечером всегда \
     каждый каждого обычно при_услови*",
);
/// After a request, these may take it back or put it off.
const HESITATION: Phrases = Phrases(
    "wait hold actually though however first not_yet second_thought changed_my_mind joke joking kidding sorry oops \
     ignore disregard stop leave 🤔 стоп погоди подожди постой хотя сначала сперва шутка ой оставь отставить дождись",
);
/// Before a request, these make it a step of a story, or of a later time.
const FRAME: Phrases = Phrases(
    "imagine suppose pretend hypothetically example steps reproduce repro usually normally says said wrote told \
     translate proofread rephrase reply draft_a|an email letter wait_for|until|till tomorrow later from_now_on \
     представь допустим например шаги обычно пишет сказал* написал* говорит переведи ответь письмо дождись подожди \
     завтра позже",
);
const QUESTION: Phrases = Phrases(
    "what what's whats why how where which who did does do_i|we|you should shall is are was were has have_you|i|we \
     can|could_i when_did|do|should|was explain describe tell|show_me_how remind \
     что почему зачем как где какой какая какие кто куда *_ли объясни расскажи покажи_как",
);
const POLITE: Phrases = Phrases("can|could|would|will_you|u можешь можете мог_бы закоммитишь запушишь сделаешь");
const POINTS_BACK: Phrases = Phrases("fix_it|that|this исправь почини поправь пофикси");

/// Later words overrule earlier ones.
pub fn asked(action: Action, sentences: &[Sentence]) -> Asked {
    let mut asked = No;
    // The most that a request can be, after what has been said.
    let mut ceiling = Yes;
    let is_ambiguous = |sentence: &Sentence| {
        action.other_senses().is_in(&sentence.words) || action.other_fields().is_in(&sentence.words)
    };
    let mut after_question = false;
    // Whether words that the grammar does not know came last, with no order or assent since.
    let mut is_adrift = false;
    for (number, sentence) in sentences.iter().enumerate() {
        let is_own = sentence.author == Author::Person;
        if is_own && asked == Yes && qualifies(sentence) {
            asked = Perhaps;
        }
        if is_ambiguous(sentence) || (number == 0 && Phrases("потом").starts(&sentence.words)) {
            ceiling = Perhaps;
        }
        for (at, clause) in sentence.clauses.iter().enumerate() {
            if clause.role == Role::Retraction {
                asked = asked.min(if is_own { No } else { Perhaps });
            } else if clause.denies(action) {
                asked = asked.min(if is_own && clause.forbids(action) { No } else { Perhaps });
                ceiling = Perhaps;
            } else if let Some(said) = said(action, clause) {
                // In "Tests green? Commit." the question is a condition.
                let is_unclear = (after_question && at == 0) || (is_adrift && clause.is_bare());
                let most = said.min(if is_unclear { Perhaps } else { ceiling }).min(by_author(sentence.author));
                if most > asked {
                    asked = asked.max(most.min(in_sentence(action, sentence, at)));
                }
            } else if sets_a_scene(clause) {
                ceiling = Perhaps;
            }
            is_adrift = match clause.role {
                Role::Unknown | Role::Negation => true,
                Role::Repair | Role::Making | Role::Request if clause.words.len() > 1 => false,
                _ => is_adrift && !assent::is_approval(&clause.words),
            };
        }
        if CONDITION.starts(LEAD.skip(&sentence.words)) && !Phrases("when когда").starts(&sentence.words) {
            ceiling = Perhaps;
        }
        after_question = sentence.is_question && !POLITE.is_in(&sentence.words);
    }
    asked
}

fn said(action: Action, clause: &Clause) -> Option<Asked> {
    match (clause.fit(action), clause.role) {
        (Some(Fit::Plain), _) => Some(Yes),
        (Some(Fit::Loose), _) => Some(Perhaps),
        (None, Role::Description | Role::Negation | Role::Myself) => None,
        (None, _) => clause.hints_at(action).then_some(Perhaps),
    }
}

fn by_author(author: Author) -> Asked {
    match author {
        Author::Person => Yes,
        Author::Unknown => Perhaps,
        Author::Other => No,
    }
}

/// Whether a later sentence may put a condition on the request, or take it back.
fn qualifies(sentence: &Sentence) -> bool {
    let is_vague_denial = |clause: &Clause| {
        matches!(clause.role, Role::Negation | Role::Myself)
            && !clause.denies_git()
            && Phrases("it that this yet now это этого сам сама надо").is_in(&clause.words)
    };
    let objects = sentence.clauses.first().is_some_and(|first| first.contrasts && first.role == Role::Unknown);
    CONDITION.is_in(&sentence.words)
        || HESITATION.is_in(&sentence.words)
        || objects
        || (sentence.is_question && Phrases("mean means значит означает").is_in(&sentence.words))
        || sentence.clauses.iter().any(is_vague_denial)
}

/// Whether the orders that follow may be for something other than the agent, or for some other time.
fn sets_a_scene(clause: &Clause) -> bool {
    let is_about_actor =
        ACTOR.is_in(&clause.words) && !matches!(clause.role, Role::Repair | Role::Aside | Role::Request);
    let is_persons_move = match clause.role {
        Role::Myself => !clause.denies_git(),
        role => role == Role::FollowUp && HESITATION.is_in(&clause.words),
    };
    clause.role == Role::Description || is_about_actor || is_persons_move || FRAME.is_in(&clause.words)
}

/// The most that the request in clause `at` can be, given the rest of its sentence.
fn in_sentence(action: Action, sentence: &Sentence, at: usize) -> Asked {
    let (before, after) = (&sentence.clauses[..at], &sentence.clauses[at + 1..]);
    let is_question =
        |clause: &Clause| QUESTION.starts(assent::skip_with(LEAD, &clause.words)) && !CONDITION.starts(&clause.words);
    let by_mood = match () {
        _ if sentence.clauses[..=at].iter().any(is_question) => No,
        _ if sentence.is_question && !POLITE.is_in(&sentence.words) => Perhaps,
        _ if sentence.clauses[at..].iter().any(|clause| CONDITION.is_in(&clause.words)) => Perhaps,
        _ => Yes,
    };
    let by_rest = if after.iter().all(leaves_standing) { Yes } else { Perhaps };
    by_mood.min(by_rest).min(after_clauses(action, before, &sentence.clauses[at..]))
}

fn leaves_standing(clause: &Clause) -> bool {
    let is_known = match clause.role {
        Role::Aside | Role::FollowUp => true,
        Role::Request => clause.is_plain_request(),
        Role::Repair | Role::Making => !clause.contrasts || Phrases("just просто").starts(&clause.words),
        Role::Negation | Role::Myself => clause.denies_git(),
        Role::Description | Role::Retraction | Role::Unknown => false,
    };
    is_known && !HESITATION.is_in(&clause.words)
}

/// The most that the first of `rest` can be after `before`, whose subject or negation may reach it.
fn after_clauses(action: Action, before: &[Clause], rest: &[Clause]) -> Asked {
    let request = &rest[0];
    let is_listed = request.is_joined || rest.iter().any(|clause| Phrases("or nor").is_in(&clause.words));
    let follows_commit = before.iter().any(|clause| clause.fit(Action::Commit) == Some(Fit::Plain));
    let is_noun = Phrases("коммит пуш").covers(&request.words);
    let mut most = Yes;
    for clause in before {
        let is_git_denial = clause.denies_git();
        let allowed = match clause.role {
            _ if clause.role != Role::Repair && action.other_senses().is_in(&clause.words) => No,
            Role::Description => No,
            Role::Unknown if Phrases("says|said_to").is_in(&clause.words) => No,
            // A Russian order has a form of its own, so the person cannot be its subject.
            Role::Myself
                if !request.contrasts
                    && (request.words[0].is_ascii() || request.is_bare())
                    && !CONDITION.starts(&clause.words) =>
            {
                No
            }
            Role::Negation if is_git_denial && request.contrasts => Yes,
            Role::Negation if is_git_denial && is_listed && NEGATION.starts(LEAD.skip(&clause.words)) => No,
            _ if CONDITION.starts(&clause.words) => Perhaps,
            // In "it crashes on start, fix it and commit" the order shows that the words before it were a complaint.
            Role::Repair if most == Perhaps && is_complaint_answered(clause, before) => {
                most = Yes;
                Yes
            }
            _ if CONDITION.is_in(&clause.words) => Perhaps,
            Role::Repair | Role::Making if is_noun => Perhaps,
            Role::Making if action == Action::Push && !follows_commit => Perhaps,
            Role::Aside | Role::Repair | Role::Making => Yes,
            Role::Request if clause.is_plain_request() => Yes,
            _ => Perhaps,
        };
        most = most.min(allowed);
    }
    most
}

fn is_complaint_answered(clause: &Clause, before: &[Clause]) -> bool {
    let is_conditional =
        |clause: &Clause| CONDITION.starts(&clause.words) || Phrases("if unless если").is_in(&clause.words);
    POINTS_BACK.covers(LEAD.skip(&clause.words)) && !before.iter().any(is_conditional)
}
