//! What one clause does, taken by itself.

use super::action::{self, Action, Fit, LEAD};
use super::assent;
use super::phrases::{self, Phrases, Words};

const JOINTS: Phrases = Phrases(", and then but + и а но");
const CONTRAST: Phrases = Phrases("but just only а но просто только");

pub const NEGATION: Phrases = Phrases(
    "don't dont not never no without nor neither avoid skip stop shouldn't mustn't can't cannot won't instead_of \
     rather_than hold_off refrain не нет без нельзя ни никаких вместо хватит",
);
/// The person says that they will do it.
const MYSELF: Phrases = Phrases(
    "i'll ill i_will|can|shall i'm_going_to i_want|need|plan|prefer_to let_me myself ourselves we'll \
     сам сама закоммичу закомичу запушу",
);
const OWN_DEED: Phrases = Phrases("закоммичу закомичу запушу");
const RETRACTION: Phrases = Phrases(
    "don't dont do_not no nope nah never_mind nevermind nvm scratch|cancel|forget|ignore_that|it cancel not_yet|now \
     just_kidding kidding jk нет не не_надо|нужно|стоит отмена отбой забудь шучу передумал передумала",
);
const AROUND_RETRACTION: Phrases =
    Phrases("actually wait oh hmm no yet on_second_thought do_it|that хотя стоп ой пока лучше");

/// Work on what exists, so a request after it is for the result.
const REPAIR: Phrases = Phrases(
    "fix correct rename bump update upgrade refactor reformat format finish remove delete drop clean tidy revert \
     rebase squash merge resolve address apply replace move extract simplify stage run rerun test lint pull git_add \
     make_the|this|that|these|those_change|changes|fix|edit|edits исправь поправь почини пофикси переименуй обнови \
     подними отрефактори отформатируй доделай закончи удали убери почисти откати примени замени перенеси вынеси \
     упрости запусти прогони проверь смержи разреши поребейзь исправить поправить починить обновить",
);
/// Work that makes something new, which the rest of the sentence may describe.
const MAKING: Phrases = Phrases(
    "add write create implement change set document translate добавь допиши напиши создай реализуй сделай измени \
     поменяй добавить",
);
/// What may be asked for after a request without changing it.
const FOLLOW_UP: Phrases = Phrases(
    "tell|show|give|send_me let_me_know move_on start continue go_on we're|were_done скажи покажи пришли дай скинь \
     переходи продолжай",
);
/// The words of a remark on how the work stands, such as "the tests pass now" or "it's a one-liner".
const REMARK: Phrases = Phrases(
    "the all tests test build ci it it's its that that's this is are a now works work pass passes passed green done \
     fine good great fixed ready looks everything i checked reviewed tested like love tiny small trivial simple \
     one-liner typo change fix enough for today what wanted right to me on my side machine did committed already уже \
     закоммитил закоммитила на две пару строк строки строчки у меня то что надо нужно тесты сборка все это оно тут \
     там теперь работает прошли проходят зеленые зеленая готово я проверил проверила посмотрел посмотрела нравится \
     мне мелочь мелкая правка одна строчка строка ок хорошо отлично",
);
/// What starts the description of something's behaviour.
const PURPOSE: Phrases = Phrases(
    "that_* which who should must will shall so_that|it automatically чтобы чтоб котор* должен должна должно должны \
     пусть будет автоматически",
);
const CAUSATIVE: Phrases = Phrases("make|have|let_the|it|our|my|this teach научи заставь пусть");
/// Things that act, and so may be the ones to commit or push.
pub const ACTOR: Phrases = Phrases(
    "script scripts hook workflow pipeline ci bot job action alias command tool cli function method handler button \
     agent cron step makefile target скрипт* хук* пайплайн* бот бота джоб* алиас* команд* утилит* функци* метод* \
     обработчик* кнопк* агент* шаг",
);
/// Before a verb, these make it a noun.
const NOUN_MARKER: Phrases = Phrases(
    "the a an this that my your our each every last latest previous first next which what per on of for in from after \
     before about by with merge initial call calls one same bad its empty \
     этот последний предыдущий каждый первый какой мой твой тот на про за в через пустой",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Assent, thanks or a remark on the state of the work.
    Aside,
    Request,
    /// An order to work on existing code.
    Repair,
    /// An order to make something new.
    Making,
    FollowUp,
    /// It says what some code is to do.
    Description,
    Negation,
    /// The person keeps something for themselves.
    Myself,
    Retraction,
    Unknown,
}

pub struct Clause {
    pub words: Vec<String>,
    pub role: Role,
    /// Whether it is set against the clause before it, so that a negation does not reach it.
    pub contrasts: bool,
    /// Whether a word joins it to the clause before it, and not just a comma.
    pub is_joined: bool,
    requests: Vec<(Action, Fit)>,
}

pub fn split(words: Words) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut rest = words;
    while !rest.is_empty() {
        let (joints, text) = rest.split_at(rest.len() - JOINTS.skip(rest).len());
        let end = (0..text.len()).find(|at| JOINTS.starts(&text[*at..])).unwrap_or(text.len());
        if end > 0 {
            clauses.push(Clause::new(joints, &text[..end]));
        }
        rest = &text[end..];
    }
    clauses
}

impl Clause {
    fn new(joints: Words, words: Words) -> Self {
        // "Do it without a plan" and "start a branch" begin with words of assent.
        let starts = [LEAD.skip(words), assent::skip_with(LEAD, words)];
        let fit = |action: Action| Some((action, starts.iter().find_map(|start| action.fit(start))?));
        let requests: Vec<_> = Action::GIT.into_iter().chain([Action::SkipPlanning]).filter_map(fit).collect();
        Self {
            role: role(words, starts, !requests.is_empty()),
            contrasts: CONTRAST.is_in(joints) || CONTRAST.starts(words),
            is_joined: joints.iter().any(|joint| joint != ","),
            words: words.into(),
            requests,
        }
    }

    pub fn fit(&self, action: Action) -> Option<Fit> {
        self.requests.iter().find(|(asked, _)| *asked == action).map(|(_, fit)| *fit)
    }

    pub fn is_plain_request(&self) -> bool {
        self.role == Role::Request && self.requests.iter().any(|(_, fit)| *fit == Fit::Plain)
    }

    /// Whether it is one word that could as well be a noun in a list.
    pub fn is_bare(&self) -> bool {
        Phrases("commit push коммит пуш коммитить пушить").covers(&self.words)
    }

    /// Whether a request stands somewhere inside it, as in "I think we should commit".
    pub fn hints_at(&self, action: Action) -> bool {
        let is_verb = |at: &usize| !NOUN_MARKER.starts(&self.words[at - 1..]);
        let is_inside =
            (1..self.words.len()).filter(is_verb).any(|at| action.fit(&self.words[at..]) == Some(Fit::Plain));
        let other_words = Phrases(match action {
            Action::Commit => "amend get_it|this|that_committed check_it|this_in зафиксируй",
            Action::Push => "force-push get_it|this|that_pushed publish_the|this_branch залей форспушни отправь_ветку",
            Action::Branch => "on_a_new|separate_branch в_новой|отдельной_ветке",
            Action::PullRequest | Action::SkipPlanning => "",
        });
        let is_bare = action == Action::PullRequest && action::PULL_REQUEST.covers(Phrases("a an").skip(&self.words));
        is_inside || is_bare || other_words.is_in(&self.words)
    }

    /// Whether it forbids the action outright, and not just a part or a kind of it.
    pub fn forbids(&self, action: Action) -> bool {
        let is_partial = |at| match action.fit(&self.words[at..]) {
            Some(Fit::Plain) => Phrases("to|on|в|на the_* эти").is_in(&self.words[at..]) || names_a_file(&self.words),
            Some(Fit::Loose) => !Phrases("yet anything or until ничего пока").is_in(&self.words[at..]),
            None => false,
        };
        !Phrases("force force-push").is_in(&self.words) && !(0..self.words.len()).any(is_partial)
    }

    pub fn denies_git(&self) -> bool {
        Action::GIT.iter().any(|action| self.denies(*action))
    }

    pub fn denies(&self, action: Action) -> bool {
        let is_own_deed = OWN_DEED.is_in(&self.words)
            && Phrases(match action {
                Action::Commit => "заком*",
                Action::Push => "запуш*",
                _ => "",
            })
            .is_in(&self.words);
        matches!(self.role, Role::Negation | Role::Myself) && (action.mentions().is_in(&self.words) || is_own_deed)
    }
}

fn names_a_file(words: Words) -> bool {
    words.iter().any(|word| word.contains('.'))
}

fn role(words: Words, starts: [Words; 2], is_request: bool) -> Role {
    let opens = |verbs: Phrases| starts.iter().any(|start| verbs.starts(start));
    let is_retraction = RETRACTION.is_in(words)
        && phrases::skip_any(&[RETRACTION, AROUND_RETRACTION, assent::COURTESY], words).is_empty();
    match () {
        _ if is_request => Role::Request,
        _ if is_retraction => Role::Retraction,
        _ if assent::is_approval(words) || starts[1].is_empty() => Role::Aside,
        _ if opens(FOLLOW_UP) => Role::FollowUp,
        _ if MYSELF.is_in(words) => Role::Myself,
        _ if NEGATION.is_in(words) => Role::Negation,
        _ if describes(words) || (opens(CAUSATIVE) && ACTOR.is_in(words)) => Role::Description,
        _ if REMARK.covers(starts[1]) && !opens(REPAIR) => Role::Aside,
        _ if has_purpose(words) || ends_in_wording(words) || lists_operations(words) => Role::Unknown,
        _ if opens(REPAIR) => Role::Repair,
        _ if opens(MAKING) => Role::Making,
        _ => Role::Unknown,
    }
}

/// Whether it gives new words for something, which the next clause may be the rest of.
fn ends_in_wording(words: Words) -> bool {
    let wording = Phrases("label text title caption string wording heading item button надпис* текст* заголов* кнопк*");
    let after_wording = (0..words.len()).find_map(|at| wording.strip(&words[at..]));
    after_wording.is_some_and(|rest| Phrases("to with as на в").is_in(rest))
}

/// Whether its object may be the first of several operations, as in "implement fetch, commit and push".
fn lists_operations(words: Words) -> bool {
    let operation = Phrases("add stage fetch pull merge tag save begin commit push коммит пуш");
    let ends_in_one = words.len() > 1 && operation.starts(&words[words.len() - 1..]);
    let is_plural = Phrases("functions|methods|commands|buttons_* функции|методы|команды|кнопки_*").is_in(words);
    (ends_in_one && !Phrases("git").is_in(words)) || is_plural
}

/// Whether something that acts is given a purpose, as in "a script to tag" or "the bot should".
fn describes(words: Words) -> bool {
    let after_actor = (0..words.len()).find_map(|at| ACTOR.strip(&words[at..]));
    after_actor.is_some_and(has_purpose_at_start) || Phrases("чтобы чтоб котор* it_should|must").starts(words)
}

fn has_purpose_at_start(words: Words) -> bool {
    PURPOSE.starts(words) || (Phrases("to_*").starts(words) && !is_target(&words[1..]))
}

/// "To" may start a verb that the request goes on from, except where the clause's own verb takes a target.
fn has_purpose(words: Words) -> bool {
    let takes_target = Phrases("rename bump upgrade move").is_in(words);
    let purpose = |at: usize| {
        let rest = &words[at..];
        // "That" right after the verb is only its object.
        has_purpose_at_start(rest) && !(takes_target && rest[0] == "to") && !(at <= 1 && rest[0] == "that")
    };
    (0..words.len()).any(purpose)
}

fn is_target(words: Words) -> bool {
    Phrases("the a an this that it our my readme").starts(words)
        || words.first().is_some_and(|word| !word.chars().all(char::is_alphabetic))
}
