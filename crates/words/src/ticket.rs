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
const TICKET: Phrases = Phrases("ticket tickets issue тикет тикета тикету тикете");
/// These mean a ticket only once a key has been named.
const PRONOUN: Phrases = Phrases("it there them task его ее их нем него ней нее туда там задач* таск*");
/// These say nothing about whether the next word is a ticket.
const FILLER: Phrases = Phrases(
    "the a an this that my our same new separate both github gitlab эту этот этой этом это мою мой новую новый \
     отдельную отдельный",
);
/// What may follow a ticket. In "create a ticket screen" another word shows that it is code.
const AFTER_TICKET: Phrases = Phrases(
    "to as for with about saying in into on so back now too afterwards please pls titled called description status \
     what how why asking out over из в на с со к о об про как что чтобы для по за тоже пожалуйста обратно отчет* коммент* \
     результат* <amount>",
);
/// Beside these, a ticket with no key is something in the app.
const OF_AN_APP: Phrases = Phrases(
    "user users should button endpoint gesture swipe database class package module function field list gradle app \
     helpdesk write_a_test пользовател* должен должна кнопк* класс* хелпдеск* приложени* план",
);
/// In "QA will test it and close the ticket" the second clause is no order.
const DESCRIBES: Phrases = Phrases(
    "where which should can can't cannot will i'll we'll able gonna going_to said says wants to_view|open|create|edit \
     чтобы где должен должна может могут уметь будет будем сам сама сказал* написал* просит",
);
const STATUS: Phrases = Phrases(
    "done review in_review|progress|qa|test|testing progress qa testing closed resolved fixed ready backlog open todo to_do \
     blocked code_review status ревью работу работе тест* готово готов* закрыт* решен* статус бэклог проверку код-ревью туду",
);

/// `%` stands for the name of a status, and `$` for the end of the clause.
const ORDERS: [(TicketWork, Phrases); 7] = [
    (
        TicketWork::Create,
        Phrases(
            "create|file|raise|open|make|add|write_@_for|about|titled|called|on|in|saying|to|$ file|raise_@ \
             create|file|raise|open|make_follow-up|subtask|subtasks|sub-task|sub-tasks \
             file|raise_.._bug create|log|report_bug_for|about|on|in|:|$ create|make|open|file|add_jira_@|bug|task|story \
             split|break_@_.._subtasks|sub-tasks create|file|add_.._in_jira \
             заведи|заводи|создай|завести|создать|оформи|сделай_@ заведи|заводи|завести|оформи_.._задач*|таск*|баг*|дефект \
             создай|создать_задачу|таску|баг_на|про|по|$ создай_задачу_в_jira создай|создать|закинь|добавь_.._в_трекер*|джир*|жир*|бэклог \
             заведи|создай|накидай|добавь|сделай_подзадач* разбей_@_на_подзадач*",
        ),
    ),
    (
        TicketWork::Edit,
        Phrases(
            "assign|reassign|retitle|rename|give|hand_@_to|over unassign_.._@ edit_@_$ повесь|перекинь|перевесь|переназначь_@_на \
             edit|update|change|fix|rewrite|add|put_.._description|title|summary_of|in|on_@ назначь|назначить_.._@ \
             edit|update|change|fix|rewrite|add|put_.._@_description|title|summary переименуй_@ \
             обнови|поправь|измени|поменяй|перепиши|допиши|добавь_.._описание|название|заголовок_.._@",
        ),
    ),
    (
        TicketWork::Comment,
        Phrases(
            "comment|reply|answer|respond|ask|ping|tell|say|note|mention|explain_.._on|in|under_@ reply_to_@ let_.._know_on|in_@ \
             post_.._to|on|in|under_@ update_@_with comment_@ write_up_.._on|in|under_@ \
             add|leave|write|put|drop|paste_.._comment|note|report|result|results|findings|evidence_to|on|in_@ \
             прокомментируй|прокомментировать|откомментируй_@ отпишись|отписаться_в|по_@|задаче|задачу \
             напиши|ответь|спроси|отпиши|уточни|черкни_.._в|под_@ \
             отпиши|напиши|оставь|добавь|запости|выложи|отправь|скинь|закинь|кинь|спроси|зафиксируй|оставить|выложить_.._коммент*|отчет*|результат*_в|к|под_@|задаче|задачей|задачу \
             оставь|добавь|запости|выложи|отправь|скинь|закинь|кинь_в|к_@_коммент*|отчет*|результат*",
        ),
    ),
    (
        TicketWork::Move,
        Phrases(
            "close|reopen|cancel_@ move|transition|set|put|send|flip|switch|drag|bump_@_.._% mark_@_.._%_$ \
             change|update|set_status_of_@ change|update|set_@_% \
             закрой|закрывай|закрыть|переоткрой|отмени_@ поменяй|смени_%_@|задачи @_в|на_%_$ \
             переведи|переводи|перевести|двинь|двигай|передвинь|подвинь|верни|отправь|перенеси|кинь|закинь_@_.._% \
             переведи|перевести_.._в|на_%",
        ),
    ),
    (
        TicketWork::Link,
        Phrases(
            "link|relate_@_.._@ link_@_$ mark_@_as_duplicate|dupe|dup|related|blocking mark_@_as_*_by_@ свяжи|слинкуй_@_$ \
             свяжи|слинкуй|связать|привяжи|прилинкуй_.._с|со|к_@ поставь|добавь_связь_.._@",
        ),
    ),
    (
        TicketWork::Log,
        Phrases(
            "log|track|book|put|add_<duration>_.._@ log_<amount>_.._on_it_$ спиши_на_него|нее log|track|book_<amount>_.._on|to|against|for|in_@ \
             log|track|book|put|add_.._hour|hours|minutes|min|time_on|to|against|for|in_@ спиши|затрекай|списать_.._в|на|по_@ \
             закинь|запиши|залогируй|залогай_.._час*|минут*|<duration>_в|на|по_@",
        ),
    ),
    (
        TicketWork::Attach,
        Phrases("attach|upload_.._to|on_@ приложи|прикрепи|приложить|прикрепить|приаттачь_.._к|в_@|задаче"),
    ),
];

/// These need no ticket of their own once one has been named, as in "close APP-1 and leave a comment".
const FOLLOWING: [(TicketWork, Phrases); 4] = [
    (TicketWork::Edit, Phrases("assign_to_me назначь|повесь_на_меня")),
    (TicketWork::Comment, Phrases("leave|post|drop_comment comment_that|saying|: отпишись оставь|напиши_коммент")),
    (TicketWork::Move, Phrases("move_to_.._% закрывай|закрой|закрывать_$ поставь_% кидай|кинь|двигай_в_%")),
    (TicketWork::Log, Phrases("log|track|book|спиши|залогай|залогируй|затрекай_<duration> спиши_.._час*|минут*")),
];

/// What a text asks of the tracker.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TicketRequest {
    /// Each write, with the key that it names. Only the project can tell `app-12` from `erc-20`.
    pub writes: BTreeSet<(TicketWork, Option<String>)>,
    /// Every key in the sentences that were read, as in "close APP-1 and APP-2".
    pub keys: BTreeSet<String>,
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
        let before_colon = sentence.words.split(|word| word == ":").next().unwrap_or_default();
        // So is what a new ticket is about, as in "a bug for the crash after logout".
        let own = before_colon
            .split(|word| ["for", "about", "that", "что", "про"].contains(&word.as_str()))
            .next()
            .unwrap_or_default();
        let waits = doubt::WAITING.is_in(own) || Phrases("if unless once если").is_in(before_colon);
        let mut is_order = !waits && !Phrases("or или later tomorrow позже завтра").is_in(own);
        for clause in &sentence.clauses {
            let openings = [opening, LEAD, Phrases("ok okay yes good great thanks да ок")];
            let own = phrases::skip_any(&openings, &clause.words);
            let is_of_a_key =
                !Phrases("split break разбей").starts(own) && own.iter().take(3).any(|word| key(word).is_some());
            let words = self.marked(own);
            let is_denied = NEGATION.is_in(&words[..words.len().min(2)]);
            self.request.holds_back |= is_denied && words.iter().any(|word| word == "@");
            let found = if is_order { self.orders(&words, is_of_a_key) } else { Vec::new() };
            // A negation reaches over "and", and not over a comma alone.
            let stays_denied = is_denied && sentence.clauses.iter().any(|it| Phrases("and и").is_in(&it.joints));
            is_order &= !found.is_empty() || !(DESCRIBES.is_in(&words) || stays_denied);
            self.request.writes.extend(found.into_iter().map(|work| (work, self.named.clone().flatten())));
        }
    }

    fn orders(&self, words: Words, is_of_a_key: bool) -> Vec<TicketWork> {
        let has_key = matches!(self.named, Some(Some(_)));
        let is_about_one = self.named.is_some() || words.iter().any(|word| word.starts_with("задач"));
        let holds = |(work, phrases): &&(TicketWork, Phrases)| match work {
            // "Open APP-12" is about a ticket that exists.
            TicketWork::Create => !self.needs_a_key && !is_of_a_key && phrases.starts(words),
            TicketWork::Move => is_about_one && phrases.starts(words),
            _ => phrases.starts(words),
        };
        ORDERS.iter().chain(FOLLOWING.iter().filter(|_| has_key)).filter(holds).map(|(work, _)| *work).collect()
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
                    self.request.keys.insert(key.into());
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

/// The number that ends a key or a ticket's address.
pub fn ticket_number(word: &str) -> Option<u64> {
    word.trim().trim_end_matches('/').rsplit(['-', '#', '/']).next()?.parse().ok()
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
            ("file a bug for the cart badge not resetting after logout", "create"),
            ("pr is up, put APP-340 in review", "move"),
            ("let QA know in APP-352 that they need to clear app data", "comment"),
            ("done with APP-167. book 1h30 and close it", "move log"),
            ("допиши в описание APP-183 шаги воспроизведения", "edit"),
            ("open APP-331 and tell me who has it", ""),
            ("Log 45 min on it", "log"),
            ("APP-3 уже неактуальна, можно закрывать", "move"),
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
