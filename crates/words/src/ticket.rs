//! What a prompt plainly asks to be written to the tracker.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::clause::Clause;
use super::phrases::{self, Phrases, Words};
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

/// In a clause, each ticket is replaced by `@`, and so is a pronoun that points back at one.
const TICKET: Phrases = Phrases("ticket issue тикет тикета тикету тикете");
const PRONOUN: Phrases = Phrases("it there его ее нем него туда");
/// These say nothing about whether the next word is a ticket.
const FILLER: Phrases =
    Phrases("the a an this that my our same new jira github gitlab эту этот этой этом мою мой новую новый");
/// What may follow a ticket. In "create a ticket screen" another word shows that it is code.
const AFTER_TICKET: Phrases = Phrases(
    "to as for with about saying in into on so back now too afterwards please pls titled called description status \
     what how why asking в на с со к о об про как что чтобы для по за тоже пожалуйста обратно отчет* коммент* результат* <amount>",
);
/// Beside these, a ticket with no key is something in the app.
const OF_AN_APP: Phrases = Phrases(
    "user users should button endpoint gesture swipe screen database class package module function field list \
     write_a_test пользовател* должен должна кнопк* экран* класс*",
);
const STATUS: Phrases = Phrases(
    "done review in_review|progress|qa|test|testing progress qa testing closed resolved fixed ready backlog open todo to_do \
     blocked code_review status ревью работу работе тест* готово готов* закрыт* решен* статус бэклог проверку код-ревью",
);

/// `%` stands for the name of a status.
const ORDERS: [(TicketWork, Phrases); 7] = [
    (
        TicketWork::Create,
        Phrases(
            "create|file|raise|open_@_for|about|titled|called|on|in|saying|$ file|raise_@ create|file|raise_follow-up|bug|separate_@ \
             заведи|создай|завести|создать_@ заведи|завести_задачу|таску|баг создай|создать_задачу|таску|баг_в_трекере|джире|жире",
        ),
    ),
    (
        TicketWork::Edit,
        Phrases(
            "assign|reassign|retitle|rename|give_@_to повесь_@_на edit|update|change|fix|rewrite_description|title_of|in|on_@ \
             edit|update|change|fix|rewrite_@_description назначь|назначить_@ назначь|назначить_на_*_@ \
             обнови|поправь|измени|перепиши_описание|название|заголовок_.._@",
        ),
    ),
    (
        TicketWork::Comment,
        Phrases(
            "comment_.._on|in_@ reply_on|in|to_@ post_.._to|on|in_@ update_@_with \
             add|leave|write|put|drop_comment|note|report|summary|result|results|evidence_to|on|in_@ \
             прокомментируй|прокомментировать_@ отпишись|отписаться_в|по_@|задаче|задачу напиши|ответь_в_@ \
             отпиши|напиши|оставь|добавь|запости|выложи|отправь|скинь|закинь|оставить|выложить_коммент*|отчет*|результат*_в|к|под_@|задаче|задачей \
             оставь|добавь|запости|выложи|отправь|скинь|закинь_в|к_@_коммент*|отчет*|результат*",
        ),
    ),
    (
        TicketWork::Move,
        Phrases(
            "close|reopen_@ move|transition|set|put|send_@_.._% mark_@_.._%_$ change|update|set_status_of_@ change|update|set_@_% \
             закрой|закрыть|переоткрой_@ переведи|перевести|двинь|передвинь|подвинь_.._в|на_% поменяй|смени_%_@|задачи",
        ),
    ),
    (
        TicketWork::Link,
        Phrases(
            "link_@_.._@ link_@_$ mark_@_as_duplicate mark_@_as_*_by_@ свяжи|слинкуй_@_$ свяжи|слинкуй|связать|привяжи_@_с|со|к_@",
        ),
    ),
    (
        TicketWork::Log,
        Phrases(
            "log|track|book_<amount>_.._on|to|against|for|in_@ log|track|book_.._hour|hours|minutes_on|to|against|for|in_@ \
             спиши|залогируй|затрекай|списать_.._в|на|по_@ закинь|запиши_.._час*|минут*_в|на|по_@",
        ),
    ),
    (TicketWork::Attach, Phrases("attach|upload_.._to_@ приложи|прикрепи|приложить|прикрепить_.._к|в_@")),
];

/// What a text asks of the tracker.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TicketRequest {
    /// Each write, with the key that it names. Only the project can tell `app-12` from `erc-20`.
    pub writes: BTreeSet<(TicketWork, Option<String>)>,
    /// The words say no to something about a ticket or the tracker.
    pub holds_back: bool,
}

pub fn asked(sentences: &[Sentence]) -> TicketRequest {
    let mut reader = Reader::of(sentences);
    let is_plain = |sentence: &&Sentence| sentence.author == Author::Person && !reach::is_asking(sentence);
    sentences.iter().filter(is_plain).for_each(|sentence| reader.read(sentence, Phrases("")));
    let takes_back = |clause: &Clause| matches!(clause.role, Role::Retraction | Role::Myself) && !clause.denies_git();
    let denies_all =
        |clause: &Clause| NEGATION.is_in(&clause.words) && Phrases("jira tracker трекер* джир*").is_in(&clause.words);
    if sentence::own_clauses(sentences).skip(1).any(takes_back) {
        reader.request.writes.clear();
    }
    match sentence::own_clauses(sentences).any(denies_all) {
        true => TicketRequest { holds_back: true, ..TicketRequest::default() },
        false => reader.request,
    }
}

/// The writes that an agent's message ends by offering, so that a bare yes may allow them.
pub fn offered_ticket_work(message: &str) -> TicketRequest {
    let last = sentence::split(message.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default());
    let mut reader = Reader::of(&[]);
    if let [question] = last.iter().filter(|sentence| sentence.is_question).collect::<Vec<_>>()[..] {
        reader.read(question, super::offer::ASKING);
    }
    reader.request
}

struct Reader {
    request: TicketRequest,
    needs_a_key: bool,
    /// The ticket that was last named, by its key if it had one.
    named: Option<Option<String>>,
}

impl Reader {
    fn of(sentences: &[Sentence]) -> Self {
        let needs_a_key = sentences.iter().any(|sentence| OF_AN_APP.is_in(&sentence.words));
        Self { request: TicketRequest::default(), needs_a_key, named: None }
    }

    fn read(&mut self, sentence: &Sentence, opening: Phrases) {
        // What follows a colon is the text to write, whose conditions are its own.
        let own = sentence.words.split(|word| word == ":").next().unwrap_or_default();
        let waits = doubt::WAITING.is_in(own) || Phrases("or или later tomorrow позже завтра").is_in(own);
        // In "QA will test it and close the ticket" the second clause is no order either.
        let mut is_order = !waits;
        for clause in &sentence.clauses {
            let words = self.marked(phrases::skip_any(
                &[opening, LEAD, Phrases("ok okay yes good great thanks да ок")],
                &clause.words,
            ));
            let is_denied = NEGATION.is_in(&words[..words.len().min(2)]);
            self.request.holds_back |= is_denied && words.iter().any(|word| word == "@");
            let found = ORDERS.iter().filter(|(_, orders)| orders.starts(&words)).map(|(work, _)| *work);
            let found: Vec<_> = found
                .filter(|work| {
                    is_order
                        && (*work != TicketWork::Move
                            || self.named.is_some()
                            || words.iter().any(|word| word.starts_with("задач")))
                })
                .collect();
            let is_job = matches!(clause.role, Role::Order | Role::Request | Role::FollowUp)
                || Phrases("do take read look summarize возьми прочитай").starts(&words);
            let describes = Phrases("where which should can can't cannot will чтобы где").is_in(&words);
            is_order &= words.is_empty() || !found.is_empty() || (is_job && !describes && !is_denied);
            self.request.writes.extend(found.into_iter().map(|work| (work, self.named.clone().flatten())));
        }
    }

    /// The words with `@` for each ticket, `%` for each status, and `$` at their end.
    fn marked(&mut self, words: Words) -> Vec<String> {
        let words: Vec<_> = words.iter().filter(|word| !FILLER.starts(std::slice::from_ref(word))).cloned().collect();
        let mut marked: Vec<String> = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let (here, rest) = (&words[at..], &words[at + 1..]);
            let stands_alone = rest.is_empty() || AFTER_TICKET.starts(rest);
            let mark = match key(word) {
                Some(key) => {
                    self.named = Some(Some(key.into()));
                    "@"
                }
                // The key that follows says it all.
                _ if rest.first().is_some_and(|next| key(next).is_some())
                    && (TICKET.starts(here) || word.starts_with("задач")) =>
                {
                    continue;
                }
                _ if TICKET.starts(here) && stands_alone && !self.needs_a_key => {
                    self.named.get_or_insert(None);
                    "@"
                }
                _ if self.named.is_some() && PRONOUN.starts(here) && stands_alone => "@",
                _ if STATUS.starts(here)
                    && at > 0
                    && (rest.len() < 3 && !Phrases("by").starts(rest) || word.starts_with("статус"))
                    && word != "in" =>
                {
                    "%"
                }
                _ => word,
            };
            marked.push(mark.into());
        }
        marked.extend((!marked.is_empty()).then(|| "$".into()));
        marked
    }
}

/// `app-12` or `#12`, also at the end of a web address.
fn key(word: &str) -> Option<&str> {
    let word = word.rsplit_once("/browse/").map_or(word, |(_, key)| key);
    let is_project = |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric());
    let number =
        word.strip_prefix('#').or_else(|| word.split_once('-').filter(|(name, _)| is_project(name)).map(|(_, it)| it));
    number?.parse::<u32>().ok().map(|_| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(request: TicketRequest) -> String {
        let kinds: BTreeSet<_> = request.writes.into_iter().map(|(work, _)| work).collect();
        kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_a_plain_order_about_a_ticket_allows_its_own_kind_of_write() {
        let mut wrong = Vec::new();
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
            ("Fix APP-12 and close it", "move"),
            ("Fix APP-12, then move it to In Review", "move"),
            ("Почини APP-12 и переведи в ревью", "move"),
            ("Create a GitHub issue about the memory leak", "create"),
            ("Leave a comment on the issue", "comment"),
            ("Change the status of APP-12 to In Review", "move"),
            ("Update the ticket status to Done", "move"),
            ("Open a ticket", "create"),
            ("Напиши в тикете, что исправлено", "comment"),
            ("Оставь коммент под задачей", "comment"),
            ("I will review it and close the ticket", ""),
            ("The QA will test it and close the ticket", ""),
            ("Users should be able to view, edit and close tickets.", ""),
            ("Add an endpoint to open, assign and close tickets", ""),
            ("Fix the bug where users can't reply and close the ticket", ""),
            ("Add a swipe gesture: swipe left and move the ticket to the archive", ""),
            ("Write a test: create a ticket, close it, and check the status", ""),
            ("Пользователь должен уметь создать, назначить и закрыть задачу", ""),
            ("Move the tracker to the analytics module", ""),
            ("Close the tracker in onStop", ""),
            ("Create a tracker for screen views", ""),
            ("Создай задачу в Gradle для генерации кода", ""),
            ("Привяжи задачу к жизненному циклу экрана", ""),
            ("Move ERC-20 to its own module", ""),
            ("Set GPT-4 to temperature 0", ""),
            ("Resolve TS-2345 in the build", ""),
            ("Make the ticket title bold", ""),
            ("Create a ticket in the test database and check that the list shows it", ""),
            ("Move Ticket into the domain package", ""),
            ("Summarize APP-12 and put it in a file", ""),
            ("Переведи APP-12 на русский", ""),
            ("Implement APP-12 and add a comment in the code with a link to the ticket", ""),
            ("Ответь по задаче, сколько осталось", ""),
            ("Comment on APP-12 here in the chat, do not write to Jira", ""),
            ("Сделай APP-1. В конце отпиши результат в тикет и переведи его в ревью.", "comment move"),
            ("закинь полтора часа на APP-1", "log"),
            ("свяжи APP-1 и APP-2", "link"),
            ("повесь APP-2 на меня", "edit"),
            ("Mark APP-3 as blocked by APP-1", "link"),
            ("Заведи баг: total падает, если у позиции нет price", "create"),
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
            wrong.extend(Some((prompt, named(crate::read(prompt).tickets))).filter(|(_, got)| got != expected));
        }
        assert_eq!(wrong, []);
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
