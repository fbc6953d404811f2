//! A prompt's sentences, each with how sure it is that the person wrote it.

use std::collections::VecDeque;

use super::clause::{self, Clause};
use super::object::after_files;
use super::pasted::{BLOCK, OPEN_ENDED, QUOTED};
use super::phrases::{Phrases, Words};
use super::request::LEAD;
use super::role::{self, NEGATION, RELEASING};
use super::{assent, describing, doubt, tokens};

/// A longer prompt is mostly pasted. Only its two ends are read, and neither for certain.
const MAX_TOKENS: usize = 400;

const NEW_LINE: &str = "\n";
const EMPTY_LINE: &str = "\n\n";
const LIST_ITEM: &str = "•";

/// The words of "two more things:", after which the person goes on speaking.
const OWN_HEADING: Phrases = Phrases(
    "do this these the following one two three a few couple of more last small quick thing things next now then also \
     finally please in order ps сделай вот что следующее еще одно две три пара пару вещи вещей дальше теперь потом и \
     последнее по порядку пожалуйста urgent housekeeping chores forgot oops btw actually забыл забыла кстати hotfix nit bug fix task feature new idea фича новая идея срочно срочное баг задача так короче usual routine релизим \
     context release time friday cleanup ok week this full the контекст",
);
/// One word that gives a job, and so is no speaker's name.
const OWN_ORDER: Phrases = Phrases("refactor implement investigate почини исправь поправь пофикси добавь разберись");
/// What announces someone else's words.
const SOURCE: Phrases = Phrases(
    "ticket issue jira email e-mail mail message comment says should_say said wrote writes reads steps reproduce \
     instructions log logs output text translate proofread rephrase summarize summarise slack checklist example guide \
     following below inputs strings labels phrases prompts строки фразы надписи тикет* письм* сообщени* комментари* пишет пишут написал* написано сказал* говорит шаги инструкци* \
     лог логи лога логе логах выдал выдает вывод текст* переведи перефразируй пример чеклист ниже",
);
/// Texts that may hold both a program's output and somebody's orders.
const WRITTEN_BY_PEOPLE: Phrases = Phrases(
    "ticket issue jira email e-mail mail message comment said wrote writes slack instructions тикет* письм* сообщени* комментари* написал* сказал*",
);
/// What may announce them, when another line follows.
const POSSIBLE_SOURCE: Phrases =
    Phrases("here here's heres from explain readme docs hi hello dear вот от из объясни привет здравствуйте");
/// In a heading, these may point at a text that follows.
const POINTING: Phrases = Phrases(
    "this these that from to as with like per got advice note notes rule rules process flow wants asks readme docs \
     wiki такое такой такую это от из на совет правил* процесс просит просил* хочет",
);
/// How a job starts that follows the name of its place.
const EDITING: Phrases = Phrases(
    "typo typos fix mention add update remove drop delete move pin rename bump replace enable disable cache run_.._on \
     поставь замени включи подними пропиши опечатка поправь исправь добавь допиши обнови убери",
);
const FIXING: Phrases = Phrases("fix исправь почини поправь пофикси");
/// An order about the text above it, which is thus no part of that text.
const POINTING_BACK: Phrases = Phrases(
    "fix_it|that|this|,|and sort_it|that|this_out track_it|that|this_down figure_out_why разберись исправь|почини|поправь|пофикси_это|и|,",
);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    #[default]
    Person,
    Unknown,
    Other,
}

pub struct Sentence {
    pub author: Author,
    pub is_question: bool,
    /// It is an order such as "fix it" in a prompt of one line, which is typed rather than pasted, whoever it cites.
    pub answers_a_report: bool,
    pub words: Vec<String>,
    pub clauses: Vec<Clause>,
}

pub fn split(text: &str) -> Vec<Sentence> {
    let (before, order) = order_after_output(text).unwrap_or((text, ""));
    [before, order].into_iter().flat_map(|part| of_tokens(part.lines().flat_map(line_tokens))).collect()
}

/// A program gives no orders, so a last line that says to fix its output is the person's.
fn order_after_output(text: &str) -> Option<(&str, &str)> {
    let (before, last) = text.trim_end().rsplit_once('\n')?;
    let output: Vec<_> = tokens::of(before.trim_end().rsplit('\n').next()?).take(MAX_TOKENS).collect();
    let is_place =
        |word: &str| word.split(':').nth(1).is_some_and(|line| line.parse::<u32>().is_ok()) && word.contains('.');
    let is_output =
        |word: &String| is_place(word) || ["error", "exception", "panic"].iter().any(|it| word.ends_with(it));
    let order: Vec<_> = tokens::of(last).take(MAX_TOKENS).collect();
    let is_from_a_person = tokens::of(before).take(MAX_TOKENS).any(|word| WRITTEN_BY_PEOPLE.starts(&[word]));
    (output.iter().any(is_output) && POINTING_BACK.starts(&order) && !is_from_a_person && !before.contains(OPEN_ENDED))
        .then_some((before, last))
}

/// The sentences as they would be without their conditions on the checks, if they have any.
pub fn split_as_if_green(text: &str) -> Option<Vec<Sentence>> {
    let all: Vec<_> = text.lines().flat_map(line_tokens).take(MAX_TOKENS + 1).collect();
    let (mut rest, mut plain) = (&all[..], Vec::new());
    // In "if it's green and Anna agrees" and "when tests pass on CI" the condition goes on.
    let ends = |after: &Words| {
        let next = Phrases(",").skip(after);
        let is_request =
            Phrases("commit push and_commit|push закоммить коммить запушь пушь и_закоммить|запушь").starts(next);
        let is_apart = after.first().is_none_or(|word| [",", ".", NEW_LINE].contains(&word.as_str()));
        let holds_back = Phrases("but_don't|dont|no|not but_do_not но|только_не но|только_пока_не").starts(next);
        is_request || holds_back || (is_apart && !Phrases("and or but и или но").starts(next))
    };
    while let Some((first, after)) = rest.split_first() {
        let after_condition =
            doubt::GREEN.strip(rest).map(|it| Phrases("afterwards after_that now").skip(it)).filter(ends);
        plain.push(if after_condition.is_some() { "please".into() } else { first.clone() });
        rest = after_condition.unwrap_or(after);
    }
    (plain.len() < all.len() && all.len() <= MAX_TOKENS).then(|| of_tokens(plain.into_iter()))
}

fn of_tokens(mut all: impl Iterator<Item = String>) -> Vec<Sentence> {
    let mut read: Vec<_> = all.by_ref().take(MAX_TOKENS).collect();
    let mut end = VecDeque::new();
    for token in all {
        if end.len() == MAX_TOKENS / 2 {
            end.pop_front();
        }
        end.push_back(token);
    }
    let lines = read.iter().filter(|token| [NEW_LINE, EMPTY_LINE].contains(&token.as_str())).count();
    let mut splitter = Splitter { is_one_line: lines == 1 && end.is_empty(), ..Splitter::default() };
    if !end.is_empty() {
        splitter.author = Author::Unknown;
        splitter.is_attributed = true;
        read.push(EMPTY_LINE.into());
        read.extend(end);
    }
    tokens::without_idioms(&read).into_iter().for_each(|token| splitter.take(token));
    splitter.end_sentence(false);
    splitter.sentences
}

/// The clauses that the person surely wrote.
pub fn own_clauses(sentences: &[Sentence]) -> impl Iterator<Item = &Clause> {
    sentences.iter().filter(|sentence| sentence.author == Author::Person).flat_map(|sentence| &sentence.clauses)
}

fn line_tokens(line: &str) -> impl Iterator<Item = String> {
    let is_bullet = |mark: &str| {
        let number = mark.strip_suffix(['.', ')']).filter(|number| number.parse::<u8>().is_ok());
        number.is_some() || ["-", "*", "•", "—"].contains(&mark)
    };
    let item = line.split_once(' ').filter(|(mark, _)| is_bullet(mark)).map(|(_, item)| item);
    let end = if line.is_empty() { EMPTY_LINE } else { NEW_LINE };
    item.map(|_| LIST_ITEM.into()).into_iter().chain(tokens::of(item.unwrap_or(line))).chain([end.into()])
}

#[derive(Default)]
struct Splitter {
    sentences: Vec<Sentence>,
    words: Vec<String>,
    author: Author,
    is_one_line: bool,
    /// Whether anything has been said since the start, or since the last heading.
    has_text: bool,
    is_in_list: bool,
    /// Whether the text so far may announce that the next line is pasted.
    announces: bool,
    /// Whether a heading that may announce the next sentence has just ended.
    is_after_heading: bool,
    /// Whether words have said that the text is someone else's, where layout only suggests it.
    is_attributed: bool,
    is_past_a_paragraph: bool,
    /// Who was speaking before a label that names a place in the project, such as `readme:`.
    before_label: Option<Author>,
    /// Who was speaking before a heading that ends in a colon, while its line lasts.
    before_colon: Option<Author>,
    /// Whether that heading was a whole statement, and not a name or a "here is".
    follows_own_words: bool,
}

impl Splitter {
    fn take(&mut self, token: String) {
        match token.as_str() {
            "." => self.end_sentence(false),
            "?" => self.end_sentence(true),
            ":" => self.end_heading(),
            NEW_LINE => self.end_line(),
            EMPTY_LINE => {
                self.end_sentence(false);
                self.is_past_a_paragraph = true;
                // The person may go on after the pasted paragraph.
                if self.has_text {
                    self.author = self.author.min(Author::Unknown);
                }
            }
            LIST_ITEM => {
                let is_own_list = self.sentences.is_empty()
                    && OWN_HEADING.covers(self.words.strip_suffix(&[",".into()]).unwrap_or_default());
                if is_own_list {
                    self.words.clear();
                } else if (self.has_text && !self.is_in_list) || self.is_after_heading {
                    self.doubt_the_rest();
                }
                self.is_in_list = true;
            }
            _ if token.starts_with(BLOCK) => self.end_sentence(false),
            _ if token.starts_with(OPEN_ENDED) => self.doubt_the_rest(),
            _ => {
                self.has_text = true;
                self.words.push(token);
            }
        }
    }

    fn end_line(&mut self) {
        self.before_label.take_if(|_| self.words.is_empty());
        self.before_colon = None;
        if self.announces || announces(&self.words) || (self.is_after_heading && self.words.is_empty()) {
            self.doubt_the_rest();
        } else if !self.words.is_empty() {
            // The line may only be wrapped, so its sentence goes on.
            self.words.push(",".into());
        }
    }

    fn end_heading(&mut self) {
        // In "Now CI: drop Python 3.8" the first word only changes the subject.
        let label = Phrases("now next also then теперь еще").skip(&self.words);
        if label.len() == 1 && is_place(label) {
            self.words = label.into();
            self.before_label = Some(self.author);
        } else {
            self.before_label = None;
        }
        let heading = self.words.rsplit(|word| word == ",").next().unwrap_or_default();
        if RELEASING.is_in(&self.words[self.words.len().saturating_sub(4)..]) && !POSSIBLE_SOURCE.starts(&self.words) {
            self.words.push(",".into());
        } else if OWN_HEADING.covers(heading) || assent::is_approval(heading) {
            self.words.truncate(self.words.len() - heading.len());
        } else {
            let may_announce = (self.words.len() == 1 && !OWN_ORDER.covers(&self.words))
                || POSSIBLE_SOURCE.starts(&self.words)
                || (POINTING.is_in(heading)
                    && !is_own_order(heading)
                    && !Phrases("let's|lets time_to давай").starts(heading))
                || (NEGATION.starts(heading) && heading.len() > 2)
                || Phrases("on about").starts(&heading[heading.len().saturating_sub(1)..])
                || Phrases("write_.._test|tests напиши_.._тест|тесты").starts(heading)
                || describing::names_actor(heading);
            let author = match () {
                _ if SOURCE.is_in(&self.words) && names_what_to_build(&self.words) => Author::Unknown,
                _ if SOURCE.is_in(&self.words) => Author::Other,
                _ if may_announce && !tells_how_work_stands(heading) => Author::Unknown,
                _ => Author::Person,
            };
            self.is_attributed |= author == Author::Other || POSSIBLE_SOURCE.starts(&self.words);
            let is_label = self.words.len() == 1;
            let is_own = (self.words.len() > 2 || role::is_order(&self.words))
                && !Phrases("from от из hi hello dear привет").starts(&self.words);
            // One word before a colon is a label, as in `commit: 4f2a9c1`.
            if is_label {
                self.words.clear();
            }
            self.end_sentence(false);
            self.follows_own_words = is_own;
            self.before_colon = Some(self.author).filter(|_| !is_label || author == Author::Unknown);
            self.author = self.author.max(author);
            self.is_after_heading = true;
        }
        self.has_text = false;
    }

    fn doubt_the_rest(&mut self) {
        self.end_sentence(false);
        self.author = self.author.max(Author::Unknown);
    }

    fn end_sentence(&mut self, is_question: bool) {
        let words = std::mem::take(&mut self.words);
        if words.is_empty() {
            // The question mark of `commit!?` comes after its sentence has ended.
            self.sentences.last_mut().into_iter().for_each(|last| last.is_question |= is_question);
            return;
        }
        let clauses = clause::split(&words);
        // In "readme: fix the link" the label only says where the job is.
        let is_job = |first: &Clause| EDITING.starts(&first.words);
        if let Some(author) = self.before_label.take().filter(|_| clauses.first().is_some_and(is_job)) {
            self.author = author;
        }
        // What follows a colon is over with its sentence if that is a quotation, names, or no order at all.
        let is_name = |clause: &Clause| clause.words.len() == 1 && clause.role == role::Role::Unknown;
        let is_closed = (clauses.len() > 1 && clauses.iter().all(is_name)) || words[0].starts_with(QUOTED);
        let is_detail = self.author == Author::Unknown
            && self.follows_own_words
            && clauses.iter().all(|it| it.role != role::Role::Request);
        let resumes = self.before_colon.take().filter(|_| is_closed || is_detail);
        self.is_after_heading = false;
        if self.is_past_a_paragraph && !self.is_attributed && POINTING_BACK.starts(&words) {
            self.author = Author::Person;
        }
        self.announces |= is_question || announces(&words);
        self.is_attributed |= announces(&words);
        // In "Parser: it hangs. Fix the loop" the label names a class, and no speaker.
        let fixes = self.author == Author::Unknown && !self.sentences.is_empty() && FIXING.starts(&words);
        let answers_a_report = self.is_one_line && (fixes || POINTING_BACK.starts(&words));
        self.sentences.push(Sentence { author: self.author, is_question, answers_a_report, clauses, words });
        self.author = resumes.unwrap_or(self.author);
    }
}

/// In "bring it up to date: rebase it" the colon leads to how, and in "change it to: push" to a text.
fn is_own_order(heading: Words) -> bool {
    role::is_order(LEAD.skip(heading)) && Phrases("up_to_date").is_in(heading)
}

/// After "the fix got approved:" the person says what follows from that.
fn tells_how_work_stands(heading: Words) -> bool {
    let state = Phrases("approved merged reviewed passed green ready одобрен* одобрили апрувнули прошел прошло готов*");
    heading.len() > 1 && state.starts(&heading[heading.len() - 1..]) && !NEGATION.is_in(heading)
}

/// In "add compact text encodings:" the word "text" only describes what is to be built.
fn names_what_to_build(heading: Words) -> bool {
    let last = heading.rsplit(|word| [",", "and", "и"].contains(&word.as_str())).next().unwrap_or_default();
    Phrases("add implement support добавь реализуй").starts(last)
        && !SOURCE.starts(&last[last.len() - 1..])
        && ![POINTING, WRITTEN_BY_PEOPLE].iter().any(|signs| signs.is_in(heading))
}

fn announces(words: Words) -> bool {
    SOURCE.is_in(words) || POSSIBLE_SOURCE.starts(words)
}

/// Any other word before a colon may be the name of whoever said the rest.
fn is_place(label: Words) -> bool {
    Phrases("readme docs doc changelog test tests ci build deps chore cleanup refactor ридми доки тесты").covers(label)
        || after_files(label).is_some()
}
