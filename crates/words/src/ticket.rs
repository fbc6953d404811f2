//! What a prompt plainly asks to be written to the tracker.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::clause::Clause;
use super::phrases::{Phrases, Words};
use super::request::LEAD;
use super::role::{NEGATION, Role};
use super::sentence::{self, Author, Sentence};
use super::{doubt, reach};

/// A kind of write. Each is the `gatewalk ticket` command of that name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TicketWork {
    Create,
    Edit,
    Comment,
    Move,
    Link,
    Log,
    Attach,
}

/// Every ticket and tracker in a clause is replaced by `@`, and so is a pronoun that points back at one.
const TICKET: Phrases = Phrases(
    "ticket tickets jira tracker тикет* трекер* джир* жир|жире|жиру задача|задачу|задаче|задачи|задачей таск|таску|таске|таска",
);
const PRONOUN: Phrases = Phrases("it there them его ее ней нем него нее там туда их");
/// These say nothing about whether the next word is a ticket.
const FILLER: Phrases =
    Phrases("the a an this that my our both same github gitlab new эту этот этой этом мою мой новую новый");
/// What may follow a ticket. In "move the ticket parser" and «закрой задачу корутины» another word shows that it is code.
const AFTER_TICKET: Phrases = Phrases(
    "@ to as for with that about saying in into on so back of now too afterwards please pls over titled called blocks \
     from description title what how why asking at yet \
     в во на с со к о об про как что чтобы для по за тоже пожалуйста обратно отчет* коммент* результат* время \
     скриншот* лог файл* описание название заголовок час* <amount>",
);

const ORDERS: [(TicketWork, Phrases); 7] = [
    (
        TicketWork::Create,
        Phrases(
            "create|file|raise|make_@ create|file|raise|make_follow-up|bug|separate_@ open_@_for|about \
             create|file|open_bug|task_in_@ заведи|создай|завести|создать_@ заведи|создай|завести|создать_баг_в_@",
        ),
    ),
    (
        TicketWork::Edit,
        Phrases(
            "assign|reassign|retitle_@ edit|update|change|fix|rewrite_description|title_of|in|on_@ \
             edit|update|change|fix|rewrite_@_description|title назначь|назначить_@ назначь|назначить_на_*_@ \
             обнови|поправь|измени|перепиши_описание|название|заголовок_.._@",
        ),
    ),
    (
        TicketWork::Comment,
        Phrases(
            "comment|reply_on|in_@ reply_to_@ post_.._to|on|in_@ update_@_with \
             add|leave|write|put|drop_.._comment|note|report|summary|results|evidence_.._to|on|in_@ \
             прокомментируй|прокомментировать_@ отпишись|отписаться|ответь_в|по_@ \
             напиши|оставь|добавь|запости|выложи|отправь|скинь|закинь|оставить|выложить_коммент*|отчет*|результат*_в|к_@ \
             напиши|оставь|добавь|запости|выложи|отправь|скинь|закинь_в|к_@_коммент*|отчет*|результат*|что",
        ),
    ),
    (
        TicketWork::Move,
        Phrases(
            "close|reopen|resolve_@ move|transition|set|put_@_to|into|in|back|over mark_@_as|done|resolved|fixed \
             закрой|закрыть|переоткрой_@ переведи|перевести|двинь|передвинь|подвинь_@_в|на|обратно возьми_@_в_работу",
        ),
    ),
    (
        TicketWork::Link,
        Phrases("link_@_to|with|as mark_@_as_duplicate|blocked|blocking свяжи|слинкуй|связать|привяжи_@_с|со|к"),
    ),
    (
        TicketWork::Log,
        Phrases(
            "log|track|book_<amount>_.._on|to|against|for|in_@ log|track|book_.._time|hour|hours|minutes_on|to|against|for|in_@ \
             спиши|залогируй|затрекай|списать_.._в|на|по_@",
        ),
    ),
    (TicketWork::Attach, Phrases("attach|upload_.._to_@ приложи|прикрепи|приложить|прикрепить_.._к|в_@")),
];

pub fn asked(sentences: &[Sentence]) -> BTreeSet<TicketWork> {
    let is_plain = |sentence: &&Sentence| sentence.author == Author::Person && !reach::is_asking(sentence);
    let takes_back = |clause: &Clause| matches!(clause.role, Role::Retraction | Role::Myself) && !clause.denies_git();
    if sentence::own_clauses(sentences).skip(1).any(takes_back) {
        return BTreeSet::new();
    }
    let mut is_known = false;
    sentences.iter().filter(is_plain).flat_map(|sentence| of_sentence(&sentence.words, &mut is_known)).collect()
}

/// The writes that an agent's message ends by offering, so that a bare yes may allow them.
pub fn offered_ticket_work(message: &str) -> BTreeSet<TicketWork> {
    let last = sentence::split(message.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default());
    match last.iter().filter(|sentence| sentence.is_question).collect::<Vec<_>>()[..] {
        [question] => of_sentence(super::offer::ASKING.skip(&question.words), &mut false),
        _ => BTreeSet::new(),
    }
}

/// `is_known` says whether a ticket has been named, which a pronoun may then mean.
fn of_sentence(words: Words, is_known: &mut bool) -> BTreeSet<TicketWork> {
    let waits =
        |words: Words| doubt::WAITING.is_in(words) || Phrases("or или later tomorrow позже завтра").is_in(words);
    let (mut found, mut is_denied) = (BTreeSet::new(), false);
    for clause in words.split(|word| [",", "and", "then", "but", "и", "а", "но"].contains(&word.as_str())) {
        let clause = with_tickets_marked(LEAD.skip(Phrases("ok okay yes good great да ок").skip(clause)), is_known);
        // "Don't comment on it and close it" denies both.
        is_denied |= NEGATION.starts(&clause);
        let is_ordered = |(_, orders): &&(_, Phrases)| orders.starts(&clause) && !is_denied && !waits(words);
        found.extend(ORDERS.iter().filter(is_ordered).map(|(work, _)| *work));
    }
    found
}

fn with_tickets_marked(words: Words, is_known: &mut bool) -> Vec<String> {
    let words: Vec<_> = words.iter().filter(|word| !FILLER.starts(std::slice::from_ref(word))).cloned().collect();
    let is_ticket = |at: usize| is_key(&words[at]) || TICKET.starts(&words[at..]);
    let (mut marked, mut names_one): (Vec<String>, _) = (Vec::new(), false);
    for (at, word) in words.iter().enumerate() {
        let rest = &words[at + 1..];
        let stands_alone = rest.is_empty() || AFTER_TICKET.starts(rest) || is_ticket(at + 1);
        // An issue is as often a fault in the code, so it is a ticket only with its number, or when it is filed.
        let is_issue = word == "issue"
            && ((!rest.is_empty() && is_key(&rest[0]))
                || Phrases("file open close reopen comment post").starts(&words));
        let is_named = is_key(word) || ((is_ticket(at) || is_issue) && stands_alone);
        names_one |= is_named;
        let word = if is_named || (*is_known && stands_alone && PRONOUN.starts(&words[at..])) { "@" } else { word };
        if word != "@" || marked.last().is_none_or(|last| last != "@") {
            marked.push(word.into());
        }
    }
    // A pronoun looks back no further than the clause before it.
    *is_known = names_one && !Phrases("fix implement do look read почини исправь сделай посмотри").starts(&words)
        || (*is_known && marked.iter().any(|word| word == "@"));
    marked
}

/// `app-12`, or the `#12` of an issue.
fn is_key(word: &str) -> bool {
    let is_project = |name: &str| {
        name.len() > 1
            && name.chars().all(|c| c.is_ascii_alphanumeric())
            && !["utf", "sha", "iso", "api"].contains(&name)
    };
    let number =
        word.strip_prefix('#').or_else(|| word.split_once('-').filter(|(name, _)| is_project(name)).map(|(_, it)| it));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(work: BTreeSet<TicketWork>) -> String {
        work.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_a_plain_order_about_a_ticket_allows_its_own_kind_of_write() {
        for (prompt, expected) in [
            ("Post the report on the ticket and move it to In Review", "comment move"),
            ("Fix APP-12, and when you are done post the report to the ticket", "comment"),
            ("Could you comment on APP-12 that it is fixed?", "comment"),
            ("close #12", "move"),
            ("Commit it and close the issue. Don't push.", "move"),
            ("file a ticket for the flaky test", "create"),
            ("assign APP-3 to me, link it to APP-4 and log 2h on it", "edit link log"),
            ("attach shot.png to APP-3", "attach"),
            ("Отпишись в тикете и переведи его в ревью", "comment move"),
            ("заведи задачу на это", "create"),
            ("спиши 2 часа на APP-7", "log"),
            ("Move APP-12 to Done, but don't comment on it", "move"),
            ("Fix APP-12", ""),
            ("Fix APP-12 and move it to the utils package", ""),
            ("show me the comments on APP-12", ""),
            ("don't close the ticket", ""),
            ("never comment on APP-1 and close it", ""),
            ("should I close APP-12?", ""),
            ("close APP-12 if the tests pass", ""),
            ("close APP-12. No wait, I'll do it myself", ""),
            ("move the ticket parser to its own file", ""),
            ("create a ticket screen", ""),
            ("resolve the issue with the login", ""),
            ("log the error in the tracker", ""),
            ("add a comment to the function", ""),
            ("The ticket says:\nclose APP-12", ""),
            ("> close APP-12", ""),
            ("не закрывай тикет", ""),
        ] {
            assert_eq!(named(crate::read(prompt).ticket_work), expected, "{prompt}");
        }
    }

    #[test]
    fn only_a_closing_question_offers_a_write() {
        for (message, expected) in [
            ("Fixed.\nShall I post the report on APP-12 and move it to Done?", "comment move"),
            ("Готово. Закрыть APP-12?", "move"),
            ("Shall I close APP-12, or wait?", ""),
            ("I did not close APP-12. Is the name right?", ""),
        ] {
            assert_eq!(named(offered_ticket_work(message)), expected, "{message}");
        }
    }
}
