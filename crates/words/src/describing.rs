//! Signs that a clause describes a program or a text, so that the verbs after it may belong to the description.

use super::phrases::{Phrases, Words};
use super::role;

/// What starts the description of something's behaviour.
const PURPOSE: Phrases = Phrases(
    "that_* is|was_supposed|meant|expected_to which who should must will shall can so_that|it automatically чтобы чтоб \
     котор* должен должна должно должны пусть будет автоматически",
);
const CAUSATIVE: Phrases = Phrases("make|have|let_the|it|our|my|this teach научи заставь пусть");
/// Things that run git.
const PROGRAM: Phrases = Phrases(
    "script scripts hook workflow pipeline ci bot job action alias command tool cli agent cron step makefile target \
     скрипт* хук* пайплайн* бот бота джоб* алиас* команд* утилит* агент* шаг",
);
const CHECKING: Phrases = Phrases("tests test lint linter fuzz* benchmark* coverage pytest тест* линт* бенчмарк*");
/// Things that may commit or push in another sense.
const CODE: Phrases = Phrases("function method handler button функци* метод* обработчик* кнопк*");

/// Whether a program is made or given a task, so that later orders may be its steps.
pub fn introduces_program(words: Words) -> bool {
    // A program that checks the code has no step that commits, and a "CLI section" is no program.
    if CHECKING.is_in(words) || Phrases("cli|ci_section|page|example|docs").is_in(words) {
        return false;
    }
    let making = Phrases(
        "write create add implement build need want in_the|this|our|a here's напиши создай добавь сделай реализуй \
         нужен нужна в",
    );
    let is_made = making.strip(words).is_some_and(|object| {
        let ends_the_noun =
            |word: &String| ["to", "for", "of", "on", "about", "в", "для", "про"].contains(&word.as_str());
        PROGRAM.is_in(object.split(ends_the_noun).next().unwrap_or_default())
    });
    is_made || has_task(PROGRAM, words) || (PROGRAM.is_in(words) && Phrases("does do works делает").is_in(&words[1..]))
}

/// Whether something that acts is given a purpose, as in "a script to tag" or "the bot should".
pub fn gives_a_task(words: Words) -> bool {
    has_task(PROGRAM, words) || has_task(CODE, words) || Phrases("чтобы чтоб котор* it_should|must").starts(words)
}

pub fn names_actor(words: Words) -> bool {
    PROGRAM.is_in(words) || CODE.is_in(words)
}

/// Whether the words start with something that a program could be made to do.
fn is_operation(words: Words) -> bool {
    let operation = Phrases(
        "also auto* stage fetch save begin rollback commit push deploy release publish sync open edit pick select",
    );
    role::is_order(words) || operation.starts(words)
}

/// In "add a method to Version" the last word is where it goes, and in "add a method to save" it is what it does.
fn without_target(words: Words<'_>) -> Words<'_> {
    match words {
        [own @ .., to, _] if to == "to" && Phrases("add").starts(own) => {
            if is_operation(&words[words.len() - 1..]) {
                words
            } else {
                own
            }
        }
        _ => words,
    }
}

/// After "a function that parses tags", its next deed would be "commits", so "commit it" is the agent's.
pub fn describes_code_in_third_person(words: Words) -> bool {
    let is_verb = |pair: &[String]| Phrases("that which").starts(pair) && pair[1].ends_with('s');
    Phrases("add write create implement").starts(words)
        && !PROGRAM.is_in(words)
        && words.windows(2).any(is_verb)
        && !Phrases("to users user").is_in(without_target(words))
}

fn has_task(actors: Phrases, words: Words) -> bool {
    let words = without_target(words);
    let after_actor = (0..words.len()).find_map(|at| actors.strip(&words[at..]));
    after_actor.is_some_and(|rest| has_purpose_at_start(rest) || CAUSATIVE.starts(words))
}

/// Whether a verb or a name in it is likely the first of a list that the next clause goes on with.
pub fn opens_a_list(words: Words) -> bool {
    let words = without_target(words);
    let enabling = Phrases(
        "way option ability able possible support feature allow* users user steps how instructions say says \
         explain* tell* ask* remind* возможност* инструкци*",
    );
    let ends_in_verb = has_purpose_at_start(&words[words.len().saturating_sub(2)..]) && !words.contains(&"that".into());
    (has_purpose(words) && (ends_in_verb || enabling.is_in(words) || names_actor(words)))
        || ends_in_wording(words)
        || lists_operations(words)
        || Phrases("have|let_it|them|users make_users").starts(words)
        || Phrases("make_it|them").strip(words).is_some_and(is_operation)
}

/// Whether a remark may go on with a list of steps or things, unlike "the race is gone" or «график рисуется».
pub fn may_lead_into_a_list(words: Words) -> bool {
    let setting = Phrases("on in at after before for during upon при после перед в на для");
    let cue = Phrases(
        "things steps flow process procedure routine workflow order plan following these commands options buttons \
         operations actions verbs words two three never must should always used supposed meant when if you вещи шаги \
         порядок процесс схема команды кнопки операции действия слова две два три работают запрещено нельзя долж*",
    );
    let operation = Phrases("add stage fetch pull merge tag save begin rollback build edit lint");
    let ends_in_one = operation.starts(&words[words.len().saturating_sub(1)..]);
    words.len() < 2 || setting.starts(words) || cue.is_in(words) || names_actor(words) || ends_in_one
}

/// Whether it gives new words for something, which the next clause may be the rest of.
fn ends_in_wording(words: Words) -> bool {
    let wording = Phrases("label text title caption string wording heading item button надпис* текст* заголов* кнопк*");
    let after_wording = (0..words.len()).find_map(|at| wording.strip(&words[at..]));
    after_wording.is_some_and(|rest| Phrases("to with as на в").is_in(rest))
}

/// Whether its object may be the first of several operations, as in "implement fetch, commit and push".
fn lists_operations(words: Words) -> bool {
    let operation = Phrases("add stage fetch pull merge tag save begin rollback commit push коммит пуш");
    let ends_in_one = words.len() > 1
        && operation.starts(&words[words.len() - 1..])
        && !Phrases("a an the").is_in(&words[words.len().saturating_sub(3)..]);
    let is_plural = Phrases("functions|methods|commands|buttons_* функции|методы|команды|кнопки_*").is_in(words)
        && !Phrases("functions|methods_in|of").is_in(words);
    (ends_in_one && !Phrases("git").is_in(words)) || is_plural
}

fn has_purpose_at_start(words: Words) -> bool {
    let is_about_a_place = Phrases("should_be|go|live_on|in|into should_not_be|go|live_on|in|into").starts(words);
    (PURPOSE.starts(words) && !is_about_a_place) || (Phrases("to_*").starts(words) && !is_target(&words[1..]))
}

/// "To" may start a verb that the request goes on from, except where the clause's own verb takes a target.
pub fn has_purpose(words: Words) -> bool {
    let words = without_target(words);
    let takes_target = Phrases(
        "rename bump upgrade downgrade move pin set switch convert migrate lower raise default put translate add_*_to",
    )
    .is_in(words);
    let purpose = |at: usize| {
        let rest = &words[at..];
        // "That" right after the verb is only its object.
        has_purpose_at_start(rest) && !(takes_target && rest[0] == "to") && !(at <= 1 && rest[0] == "that")
    };
    (0..words.len()).any(purpose)
}

fn is_target(words: Words) -> bool {
    Phrases("the a an this that it our my readme gitignore").starts(words)
        || words.first().is_some_and(|word| !word.chars().all(char::is_alphabetic))
}
