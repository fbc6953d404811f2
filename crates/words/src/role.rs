//! What a clause that asks nothing of git does.

use super::assent;
use super::phrases::{self, Phrases, Words};

pub const NEGATION: Phrases = Phrases(
    "don't dont not never no without nor neither avoid skip stop shouldn't mustn't can't cannot won't instead_of \
     rather_than hold_off refrain не нет без нельзя ни никаких вместо хватит",
);
/// The person says that they will do it.
const MYSELF: Phrases = Phrases(
    "i'll ill i_will|can|shall i'm_going_to i_want|need|plan|prefer_to let_me myself ourselves we'll \
     сам сама гляну посмотрю проверю скажу отпишусь закоммичу закомичу запушу",
);
const RETRACTION: Phrases = Phrases(
    "don't dont do_not no nope nah never_mind nevermind nvm scratch|cancel|forget|ignore_that|it cancel not_yet|now \
     just_kidding kidding jk нет не не_надо|нужно|стоит отмена отбой забудь шучу передумал передумала",
);
const AROUND_RETRACTION: Phrases =
    Phrases("actually wait oh hmm no yet on_second_thought do_it|that хотя впрочем стоп ой пока лучше");

/// Verbs that give the agent a job.
const ORDER: Phrases = Phrases(
    "fix correct rename bump update upgrade downgrade pin refactor reformat format finish remove delete drop clean \
     tidy revert rebase squash merge resolve address apply replace move extract simplify stage run rerun test lint \
     pull git_add make add write create implement change set document translate put do_this|that|the backport work \
     swap use sort split regenerate rewrite convert migrate check look find try tag get_rid switch enable disable \
     increase wrap rip_out include keep reinstall install rebuild restart lower raise drop fold land bring \
     grab catch stick replay roll back undo group tack send throw_away overwrite чини делать схлопни отмени стяни подтяни \
     перебазируй забери start squash design build develop mark reorder stack исправь поправь почини пофикси переименуй обнови подними отрефактори отформатируй \
     доделай закончи удали убери почисти откати примени замени перенеси вынеси упрости запусти прогони проверь смержи \
     разреши поребейзь исправить поправить починить обновить добавь допиши напиши создай реализуй сделай измени \
     поменяй добавить перепиши выпили добей положи делай работай исправляй поставь выстави верни глянь посмотри найди \
     начни разберись допили доделай переделай подправь закинь кинь mention сгенери* перегенери*",
);
/// The order to make a release, whose steps often follow as bare nouns.
pub const RELEASING: Phrases = Phrases(
    "cut|release|ship_<version> release|ship_it|this_as_<version> cut_a|the_release \
     выпускаем|выпускай|выпусти|релизим|зарелизь_<version>|релиз",
);
/// What may be asked for after a request without changing it.
const FOLLOW_UP: Phrases = Phrases(
    "tell|show|give|send_me explain summarise summarize watch let_me_know move_on start continue go_on we're|were_done \
     скажи покажи пришли дай скинь переходи продолжай",
);
/// The words of a remark on how the work stands, such as "the tests pass now" or "it's a one-liner".
const REMARK: Phrases = Phrases(
    "i'm happy with the all tests test build ci it it's its that that's this is are a now works work pass passes \
     passed green done fine good great fixed ready looks everything i checked reviewed tested like love tiny small \
     trivial simple one-liner typo change fix enough for today what wanted right to me on my side machine did \
     committed already уже закоммитил закоммитила на две пару строк строки строчки у меня то что надо нужно тесты \
     сборка все это оно тут там теперь работает прошли проходят зеленые зеленая готово я проверил проверила посмотрел \
     посмотрела нравится мне мелочь мелкая правка одна строчка строка ок хорошо отлично",
);
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Assent, thanks or a remark on the state of the work.
    Aside,
    Request,
    Order,
    FollowUp,
    Negation,
    /// The person keeps something for themselves.
    Myself,
    Retraction,
    Unknown,
}

/// Whether the words start with a verb that gives the agent a job.
pub fn is_order(words: Words) -> bool {
    ORDER.starts(words)
}

/// No list holds every verb, but little else stands before "the" at the start of an English clause.
fn is_shaped_like_an_order(words: Words) -> bool {
    let [first, object @ ..] = words else { return false };
    let is_other_word = Phrases(
        "in on at for from with without by to of about after before during since until as like if when while once \
         unless because though or all both half is was are were am do did can will should would could has had have \
         what why how where which who here there that this it i we you they he she maybe perhaps probably today \
         yesterday",
    );
    let is_base_form = first.is_ascii() && !["ed", "ing", "s", "ly"].iter().any(|ending| first.ends_with(ending));
    is_base_form && !is_other_word.starts(words) && Phrases("the a an our my with_it").starts(object)
}

/// Whether the words start with a verb that only looks, or runs something.
pub fn is_inquiry(words: Words) -> bool {
    Phrases("check look find try test run rerun проверь глянь посмотри найди запусти прогони").starts(words)
}

/// `starts` are the places where the clause's verb may stand.
pub fn of(words: Words, starts: [Words; 2]) -> Role {
    let opens = |verbs: Phrases| starts.iter().any(|start| verbs.starts(start));
    let is_retraction = RETRACTION.is_in(words)
        && phrases::skip_any(&[RETRACTION, AROUND_RETRACTION, assent::COURTESY], words).is_empty();
    match () {
        _ if is_retraction => Role::Retraction,
        _ if assent::is_approval(words) || starts[1].is_empty() => Role::Aside,
        _ if Phrases("like|as_the|our_*_says like|as_usual|before как_обычно|всегда|раньше").covers(words) => Role::Aside,
        _ if opens(Phrases("start_a|an")) => Role::Order,
        _ if opens(FOLLOW_UP) => Role::FollowUp,
        // In «конфликты разрули сам» and "I fixed it myself" the person keeps nothing for later.
        _ if MYSELF.is_in(words.split(|word| word == "so").next().filter(|it| it.len() > 2).unwrap_or(words))
            && !Phrases("разрули|реши|разреши|разберись|придумай|выбери_сам сам_придумай|выбери|реши i_tweaked|fixed|changed|edited").is_in(words) =>
        {
            Role::Myself
        }
        _ if opens(ORDER) || opens(RELEASING) => Role::Order,
        _ if is_shaped_like_an_order(starts[0]) && Phrases("instead_of rather_than").is_in(words) => Role::Order,
        // "Without losing my edits" only says how.
        _ if NEGATION.is_in(words.split(|word| word == "without").next().filter(|it| it.len() > 1).unwrap_or(words)) => {
            Role::Negation
        }
        _ if REMARK.covers(starts[1]) => Role::Aside,
        _ if is_shaped_like_an_order(starts[0]) => Role::Order,
        _ => Role::Unknown,
    }
}
