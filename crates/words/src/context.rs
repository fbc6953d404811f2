//! Whether a request stands, given the other sentences of the prompt.

use super::Asked::{self, No, Perhaps, Yes};
use super::action::Action;
use super::clause::Clause;
use super::doubt::{self, HESITATION};
use super::phrases::Phrases;
use super::request::{Fit, INSISTING};
use super::role::{RELEASING, Role};
use super::sentence::{Author, Sentence};
use super::tokens::AFTERWARDS;
use super::{assent, describing, reach};

/// Before a request, these make it a step of a story, or of a later time.
const FRAME: Phrases = Phrases(
    "imagine suppose pretend hypothetically for_example example_flow|workflow steps_to|are to_reproduce repro_steps usual_flow|process|routine process_is routine_is \
     flow_is usually normally says_to said wrote_to told asked_me|us|to ask_me translate_this|it|into|to proofread rephrase reply \
     cheat_sheet cheatsheet шпаргалк* with_it|that_set|on draft_a|an an_email letter wait_for_me|my|it wait_until|till tomorrow later from_now_on forbidden prohibited never_do in_future \
     in_the_future going_forward представь допустим например шаги обычно сказал* написал* говорит переведи_это|фразу|текст переведи_на_*ский|*цкий \
     ответь письмо дождись подожди завтра позже запрещено нельзя спроси просил* сначала_покажи",
);

/// A denial with these only tells what has happened, as in «пуш не прошёл».
const FAILURE: Phrases = Phrases("не_прошел|проходит|виснет there's_no");
const EXAMPLE: Phrases = Phrases("for_example usually normally например обычно");
/// A last sentence that starts so is about the work in hand, whatever program that is.
const ABOUT_THE_WORK: Phrases = Phrases("commit_it|that|this ship_it закоммить");

const MAX_QUALIFYING_WORDS: usize = 8;

/// What limits the requests that are still to come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Limit {
    #[default]
    None,
    /// A program was described, whose steps they may be.
    Program,
    /// A sentence opened with a condition, which may also be how a fault is reported.
    Condition,
    /// The same action was ruled out, perhaps only for some files.
    Denial,
    /// A story came first, or something to wait for.
    Other,
}

/// How one action stands after the words so far.
struct Reading<'a> {
    action: Action,
    sentences: &'a [Sentence],
    asked: Asked,
    limit: Limit,
    has_other_sense: bool,
    has_actor: bool,
    is_after_question: bool,
    /// The sentence whose request is to be done first, or before a "then".
    first_in: Option<usize>,
    /// Whether words that the grammar does not know came last, with no order or assent since.
    is_adrift: bool,
}

/// Later words overrule earlier ones.
pub fn asked(action: Action, sentences: &[Sentence]) -> Asked {
    let starts_later = sentences.first().is_some_and(|first| Phrases("потом").starts(&first.words));
    let mut reading = Reading {
        action,
        sentences,
        asked: No,
        limit: if starts_later { Limit::Other } else { Limit::None },
        has_other_sense: false,
        has_actor: false,
        is_after_question: false,
        first_in: None,
        is_adrift: false,
    };
    (0..sentences.len()).for_each(|number| reading.sentence(number));
    reading.asked
}

impl Reading<'_> {
    fn sentence(&mut self, number: usize) {
        let sentence = &self.sentences[number];
        // A later order is a job of its own, but a later remark may say what the request was about.
        let mut remarks = sentence.clauses.iter().filter(|clause| clause.role != Role::Order);
        self.has_other_sense |= remarks.any(|clause| self.action.other_senses().is_in(&clause.words));
        if self.asked == Yes && Phrases("then next потом затем дальше").starts(&sentence.words) {
            self.first_in = self.first_in.or(number.checked_sub(1));
        }
        for at in 0..sentence.clauses.len() {
            if sentence.author == Author::Person {
                self.doubt(number, at);
            }
            self.clause(number, at);
            self.remember(&sentence.clauses[..=at]);
        }
        if sentence.clauses.first().is_some_and(doubt::opens_condition)
            && !Phrases("note_it|that|them unclear_,_ask tell_me let_me_know mention_it|that скажи напиши_мне")
                .is_in(&sentence.words)
            && !Phrases("when когда before перед пока после maybe perhaps probably может наверное через")
                .starts(&sentence.words)
        {
            let is_order = sentence.clauses.iter().any(|it| matches!(it.role, Role::Order | Role::Request));
            self.limit = self.limit.max(if is_order { Limit::Other } else { Limit::Condition });
        }
        self.is_after_question =
            reach::is_asking(sentence) && !Phrases("why can_i почему зачем чего").is_in(&sentence.words);
    }

    /// Lets a clause put a condition on what has been asked for.
    fn doubt(&mut self, number: usize, at: usize) {
        let sentence = &self.sentences[number];
        let clause = &sentence.clauses[at];
        let asks_meaning = sentence.is_question && Phrases("mean means значит означает").is_in(&sentence.words);
        if !self.is_about_other_work(number, at)
            && (asks_meaning || doubt::qualifies(clause, sentence.clauses[..at].last()))
        {
            self.asked = self.asked.min(Perhaps);
        }
        // "See if the tests pass, then push" makes the push wait for the answer, and so does a "first" after it.
        if Phrases("see|check|verify_if|whether").starts(clause.body()) && publishes(self.action) {
            self.limit = Limit::Other;
            self.asked = self.asked.min(if Phrases("first").is_in(&clause.words) { Perhaps } else { Yes });
        }
    }

    fn is_about_other_work(&self, number: usize, at: usize) -> bool {
        let (action, Sentence { clauses, words, .. }) = (self.action, &self.sentences[number]);
        let clause = &clauses[at];
        // In "Go back to main. The app hangs when it starts" the job's own words say nothing of the switch.
        let is_of_next_job = number > 0
            && clause.words.len() > MAX_QUALIFYING_WORDS
            && !doubt::opens_condition(clause)
            && matches!(action, Action::Branch | Action::Stash);
        // What is to be done first waits for nothing that is said of the later work.
        let opens_with_doubt =
            |it: &Clause| doubt::opens_condition(it) || it.contrasts() || HESITATION.starts(&it.words);
        let is_later_work = self.first_in.is_some_and(|first| first < number)
            && !action.mentions().is_in(words)
            && words.len() > MAX_QUALIFYING_WORDS
            && !opens_with_doubt(&clauses[0]);
        is_of_next_job
            || is_later_work
            || is_other_conditional_request(action, clauses)
            || gives_a_conditional_job(action, clauses)
            || (clause.is_joined() && is_other_conditional_request(action, &clauses[at..]))
    }

    fn clause(&mut self, number: usize, at: usize) {
        let (action, sentence) = (self.action, &self.sentences[number]);
        let (clause, is_own) = (&sentence.clauses[at], sentence.author == Author::Person);
        if clause.role == Role::Retraction {
            self.asked = self.asked.min(if is_own { No } else { Perhaps });
        } else if clause.denies(action) && self.is_held_back_for_the_next_job(number, at) {
            self.limit = Limit::Other;
        } else if clause.denies(action) {
            self.asked = self.asked.min(if is_own && clause.forbids(action) { No } else { Perhaps });
            if !FAILURE.is_in(&clause.words) {
                let may_be_partial = self.limit == Limit::None && !clause.rules_out_all() && sentence.words.len() > 3;
                self.limit = if may_be_partial { Limit::Denial } else { Limit::Other };
            }
        } else if let Some(fit) = said(action, clause) {
            self.first_in = Phrases("first сначала сперва").is_in(&clause.words).then_some(number);
            self.request(fit, number, at);
        } else if sets_a_scene(clause) || (self.has_actor && Phrases("it он она").starts(&clause.words)) {
            let is_program = describing::introduces_program(clause.body()) && !tells_a_story(clause);
            self.limit = self.limit.max(if is_program { Limit::Program } else { Limit::Other });
        }
    }

    /// In "Commit this. Then try the same for TTL, but don't commit that" the first commit stands.
    fn is_held_back_for_the_next_job(&self, number: usize, at: usize) -> bool {
        let Sentence { clauses, words, .. } = &self.sentences[number];
        let Some(first) = self.first_in.filter(|first| *first < number && self.action == Action::Commit) else {
            return false;
        };
        let mut between = self.sentences[first + 1..number].iter().flat_map(|it| &it.clauses).chain(&clauses[..at]);
        between.any(|it| it.role == Role::Order) && !HESITATION.is_in(words) && !Phrases("anything ничего").is_in(words)
    }

    fn request(&mut self, fit: Fit, number: usize, at: usize) {
        let (action, sentence) = (self.action, &self.sentences[number]);
        let (before, clause) = (&sentence.clauses[..at], &sentence.clauses[at]);
        let beside = partner(action, sentence, at);
        let ends_a_job = fit == Fit::Weak && action == Action::Commit && clause.is_joined() && are_plain_orders(before);
        let may_be_a_noun = !ends_a_job
            && clause.is_bare()
            && (beside.is_none() || before.iter().all(Clause::is_bare) || !clause.words[0].is_ascii());
        let is_git = beside.is_some() || clause.names_git();
        // In "Tests green? Commit." the question is a condition.
        let is_unclear = (self.is_after_question && at == 0)
            || (self.is_adrift
                && may_be_a_noun
                && matches!(action, Action::Commit | Action::Push | Action::PullRequest))
            || (self.has_other_sense && !is_git && (fit < Fit::Strong || may_point_back(action, clause)));
        let is_release_step = fit == Fit::Weak && before.iter().any(|it| RELEASING.starts(it.body()));
        let fit = if ends_a_job || is_release_step { Fit::Strong } else { supported(fit, beside) };
        // "Don't commit that, but commit the CI fix" sets one part against another.
        let is_exception = clause.contrasts() && !clause.is_bare() && before.last().is_some_and(|it| it.denies(action));
        let is_exception = is_exception || (self.limit == Limit::Denial && clause.commits_the_rest());
        let is_limited = self.limit != Limit::None && !is_exception && !self.is_about_the_job(number, at);
        let most =
            if is_unclear || is_limited || fit < Fit::Weak { Perhaps } else { Yes }.min(by_author(sentence.author));
        if most > self.asked {
            self.asked = self.asked.max(most.min(reach::most(action, fit, sentence, at)));
        }
    }

    /// "Do it on a branch" is about the whole job, whatever program that describes.
    fn is_about_the_job(&self, number: usize, at: usize) -> bool {
        let clauses = &self.sentences[number].clauses[..=at];
        let is_last_word = self.limit == Limit::Program
            && number + 1 == self.sentences.len()
            && ABOUT_THE_WORK.starts(clauses[0].body());
        // No step of a program is said to "you", or in a Russian imperative.
        let is_agents = self.limit == Limit::Program
            && (clauses[0].is_addressed() && clauses[0].role == Role::Request
                || clauses[at].words.iter().any(|word| word == AFTERWARDS)
                || Phrases("as_its_own_commit as_a_separate_commit").is_in(&clauses[at].words)
                || clauses.iter().any(|it| it.fit(Action::Amend).is_some() || Phrases("run_it").covers(it.body())));
        let points_at_it = clauses.iter().any(|it| Phrases("do_it|this|that").starts(it.body()))
            || Phrases("as_you_go").is_in(&clauses[at].words);
        (is_last_word || is_agents || points_at_it) && !self.sentences.iter().any(has_frame)
    }

    /// Notes what the last of a sentence's `clauses` means for the words after it.
    fn remember(&mut self, clauses: &[Clause]) {
        let (action, [before @ .., clause]) = (self.action, clauses) else { return };
        self.has_other_sense |=
            action.other_senses().is_in(&clause.words) || action.other_fields().is_in(&clause.words);
        // After "fix it", the next order is about that fix, whatever its subject.
        if Phrases("fix_it|that|this поправь почини исправь").covers(clause.body()) {
            self.has_other_sense = false;
            self.limit = if self.limit >= Limit::Denial { self.limit } else { Limit::None };
        }
        self.has_actor |= clause.role == Role::Order && describing::names_actor(&clause.words);
        self.is_adrift = match clause.role {
            // What "and" joins to an order is a part of that order.
            Role::Unknown if before.iter().any(|it| RELEASING.starts(it.body())) => false,
            Role::Unknown | Role::Negation => {
                describing::may_lead_into_a_list(&clause.words)
                    && !(clause.is_joined() && before.last().is_some_and(|it| it.role == Role::Order))
            }
            Role::Order => false,
            Role::Request => self.is_adrift && clauses.iter().all(Clause::is_bare),
            _ => self.is_adrift && !assent::is_approval(&clause.words),
        };
    }
}

/// Within a sentence, an example is a detail of the job.
fn has_frame(Sentence { words, .. }: &Sentence) -> bool {
    let start = words.len() - INSISTING.skip(words).len();
    (start..words.len()).any(|at| FRAME.starts(&words[at..]) && (at == 0 || !EXAMPLE.starts(&words[at..])))
}

/// In "rewrite the setup section, and commit" nothing but an order stands before the bare verb.
fn are_plain_orders(clauses: &[Clause]) -> bool {
    let is_plain = |it: &Clause| match it.role {
        Role::Request => !it.is_bare(),
        Role::Order => !describing::opens_a_list(&it.words) && !describing::names_actor(&it.words),
        // In "fix the typos (teh, adn) and commit" the single words say what to fix.
        Role::Unknown => it.words.len() == 1 && Phrases("fix|correct_.._typo|typos|spelling").starts(clauses[0].body()),
        _ => false,
    };
    !clauses.is_empty() && clauses.iter().all(is_plain)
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
    let is_condition = |it: &Clause| Phrases("if если").is_in(&it.words) || doubt::GREEN.starts(&it.words);
    clauses.iter().any(is_condition) && !is_named(action) && Action::git().any(is_named)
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
        Role::Myself => {
            !clause.denies_git() && !Phrases("want need can't cannot committed его|ее|их_сам|сама").is_in(&clause.words)
        }
        role => role == Role::FollowUp && HESITATION.is_in(&clause.words),
    };
    is_persons_move || describing::introduces_program(clause.body()) || tells_a_story(clause)
}

pub fn tells_a_story(clause: &Clause) -> bool {
    clause.role != Role::Aside && clause.role != Role::Myself && FRAME.is_in(INSISTING.skip(&clause.words))
}
