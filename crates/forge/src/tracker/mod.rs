//! Tickets in Yandex Tracker, Jira, GitHub and GitLab. Each write first looks whether it has been made already.

mod fields;
mod github;
mod gitlab;
mod jira;
mod keys;
pub mod markup;
mod model;
mod yandex;

use anyhow::Result;
use fields::{given, items, literal, optional, plain_words, started, string, time};
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use keys::{lettered_key, number, numbered_key};
pub use model::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::access::{self, Env};
use super::address::{Address, Scheme};
use super::client::Client;
use super::{Caller, MAX_TITLE_BYTES, Repository};

/// The most that any of the trackers gives on one page.
pub const MAX_RESULTS: usize = 100;
/// Jira allows 32,767 characters, the others more, and some go to the markup around the text.
pub const MAX_TEXT_BYTES: usize = 32_000;
/// A larger file could not be read back.
pub const MAX_FILE_BYTES: u64 = super::client::MAX_ANSWER_BYTES;
/// The same write within this time is taken for a retry.
const RETRY_WINDOW: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(rename_all = "lowercase")]
pub enum Kind {
    Yandex,
    Jira,
    Github,
    Gitlab,
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match &*String::deserialize(from)?.trim().to_lowercase() {
            "yandex" => Ok(Self::Yandex),
            "jira" => Ok(Self::Jira),
            "github" => Ok(Self::Github),
            "gitlab" => Ok(Self::Gitlab),
            word => Err(serde::de::Error::custom(format!("`{word}` is not one of yandex, jira, github, gitlab"))),
        }
    }
}

/// The config's `[tracker]` table.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The tracker that `ticket`, `new --ticket` and `ship --new-ticket` use.
    pub kind: Kind,
    /// Its site.
    pub url: Option<String>,
    /// Jira's project, Yandex Tracker's queue, or a repository's `OWNER/NAME`.
    pub project: Option<String>,
    /// The type of a new ticket, in Jira and Yandex Tracker.
    pub issue_type: Option<String>,
}

impl Settings {
    /// Whether a word such as `app-12` can be the key of one of the project's tickets.
    pub fn may_have(&self, key: &str) -> bool {
        let prefix = key.rsplit_once('-').map(|(prefix, _)| prefix.to_uppercase());
        match self.kind {
            Kind::Github => prefix.is_none_or(|prefix| prefix == "GH"),
            Kind::Gitlab => prefix.is_none_or(|prefix| prefix == "GL"),
            _ => prefix
                .is_some_and(|prefix| self.project.as_ref().is_none_or(|project| project.to_uppercase() == prefix)),
        }
    }
}

/// What differs between the trackers.
trait Api {
    fn client(&self) -> &Client;
    /// The token's user, as a comment names its author.
    fn me(&self) -> Result<String>;
    /// The key as the tracker writes it, if `word` is one.
    fn key(&self, word: &str) -> Option<String>;
    /// The ticket without its comments, its moves, and what else needs a request of its own.
    fn ticket(&self, key: &str) -> Result<Ticket>;
    /// The same with its links and attachments.
    fn with_relations(&self, key: &str) -> Result<Ticket> {
        self.ticket(key)
    }
    fn comments(&self, key: &str) -> Result<Vec<Comment>>;
    fn search(&self, search: Search, limit: usize) -> Result<Vec<Heading>>;
    fn create(&self, ticket: &NewTicket) -> Result<String>;
    fn edit(&self, key: &str, edit: &Edit) -> Result<()>;
    fn comment(&self, key: &str, text: &str) -> Result<()>;
    fn transitions(&self, ticket: &Heading) -> Result<Vec<Transition>>;
    fn transit(&self, key: &str, id: &str) -> Result<()>;
    fn link(&self, key: &str, relation: Relation, other: &str) -> Result<()>;
    fn worklogs(&self, key: &str) -> Result<Vec<Worklog>>;
    fn log(&self, key: &str, seconds: i64, note: &str) -> Result<()>;
    fn attach(&self, key: &str, name: &str, bytes: &[u8]) -> Result<()>;
    fn boards(&self) -> Result<Vec<Period>>;
    fn sprints(&self, board: Option<u64>) -> Result<Vec<Period>>;
}

pub struct Tracker {
    api: Box<dyn Api>,
}

impl Tracker {
    /// Makes no request, and fails if there is no token. `remote` stands in for a repository that the settings lack.
    pub fn new(
        settings: &Settings,
        remote: Option<&str>,
        caller: Caller,
        tell: impl Fn(&str) + 'static,
    ) -> Result<Self> {
        let (env, tell) = (&access::process_env, Box::new(tell));
        let repository = |kind, site: &str| {
            let address = match (&settings.url, &settings.project) {
                (url, Some(project)) => format!("{}/{project}", url.as_deref().unwrap_or(site).trim_end_matches('/')),
                (url, None) => {
                    let names_a_repository = |url: &&str| Address::of_site(url).is_some_and(|it| it.path.len() > 1);
                    url.as_deref().filter(names_a_repository).or(remote).ok_or_else(|| missing("project"))?.into()
                }
            };
            Repository::of_remote(&address, Some(kind), caller)
        };
        let api: Box<dyn Api> = match settings.kind {
            Kind::Yandex => Box::new(yandex::Yandex::new(settings, env, tell)?),
            Kind::Jira => Box::new(jira::Jira::new(settings, env, tell)?),
            Kind::Github => {
                Box::new(github::Github(repository(super::Kind::Github, "https://github.com")?.telling(tell)))
            }
            Kind::Gitlab => {
                Box::new(gitlab::Gitlab(repository(super::Kind::Gitlab, "https://gitlab.com")?.telling(tell)))
            }
        };
        api.client().token()?;
        Ok(Self { api })
    }

    /// The key in what someone typed or pasted, which may be the ticket's web address.
    pub fn key(&self, typed: &str) -> Result<String> {
        self.api.key(typed.trim()).ok_or_else(|| {
            let example = self.api.key("12").unwrap_or("APP-12".into());
            Problem::usage(format!("{} names no ticket of this tracker", text::code(&text::clip(typed, 200))))
                .hint(format!("give a key such as {example}"))
                .into()
        })
    }

    /// The title, the description and the tracker's own checklist.
    pub fn outline(&self, key: &str) -> Result<Ticket> {
        self.api.ticket(key)
    }

    /// The tracker's own checklist, and the boxes in the description.
    pub fn checklist(&self, key: &str) -> Result<Vec<ChecklistItem>> {
        let ticket = self.outline(key)?;
        Ok(ticket.checklist.into_iter().chain(markup::checklist(&ticket.description)).collect())
    }

    pub fn show(&self, key: &str) -> Result<Ticket> {
        let ticket = self.api.with_relations(key)?;
        let moves = self.api.transitions(&ticket.heading)?.into_iter().map(|it| it.to).unique().collect();
        Ok(Ticket { comments: self.api.comments(key)?, moves, ..ticket })
    }

    pub fn download(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        self.api.client().download(&attachment.url)
    }

    pub fn search(&self, search: Search, limit: usize) -> Result<Vec<Heading>> {
        if matches!(search, Search::Text(text) if plain_words(text).is_empty()) {
            return Err(Problem::usage("there is no word to search for").into());
        }
        Ok(self.api.search(search, limit)?.into_iter().take(limit).collect())
    }

    pub fn boards(&self) -> Result<Vec<Period>> {
        self.api.boards()
    }

    pub fn sprints(&self, board: Option<u64>) -> Result<Vec<Period>> {
        self.api.sprints(board)
    }

    /// The key of the ticket that an earlier call of [`Self::create`] has made, if the tracker shows it yet.
    pub fn created(&self, ticket: &NewTicket) -> Result<Option<String>> {
        let is_it = |it: &Heading| ticket.label.is_some() || (is_recent(it.created) && it.title == title(ticket.title));
        let found = self.api.search(ticket.label.map_or(Search::Newest, Search::Label), MAX_RESULTS)?;
        Ok(found.into_iter().find(is_it).map(|it| it.key))
    }

    /// Someone else may have written the same. A token that cannot tell whose it is takes any author for its own.
    fn is_mine(&self, author: &str) -> bool {
        self.api.me().map_or(true, |me| me == author)
    }

    pub fn create(&self, ticket: &NewTicket) -> Result<(String, Written)> {
        let (title, earlier) = (title(ticket.title), self.created(ticket)?);
        let (key, written) = match earlier {
            Some(earlier) => (earlier, Written::Before),
            None => (
                self.api.create(&NewTicket { title: &title, description: fitting(ticket.description)?, ..*ticket })?,
                Written::Now,
            ),
        };
        // The key goes into the names of branches.
        Ok((self.api.key(&key).ok_or_else(|| Problem::new("the tracker's answer holds no ticket key"))?, written))
    }

    pub fn edit(&self, key: &str, edit: &Edit) -> Result<Written> {
        let (title, description) = (edit.title.map(title), edit.description.map(fitting).transpose()?);
        self.api.edit(key, &Edit { title: title.as_deref(), description, ..*edit }).map(|()| Written::Now)
    }

    pub fn comment(&self, key: &str, text: &str) -> Result<Written> {
        let text = fitting(text)?;
        let is_there = self
            .api
            .comments(key)?
            .iter()
            .any(|it| is_recent(it.created) && is_same(&it.text, text) && self.is_mine(&it.author));
        unless(is_there, || self.api.comment(key, text))
    }

    /// Returns the status that the ticket then has.
    pub fn move_to(&self, key: &str, wanted: &str) -> Result<(String, Written)> {
        let heading = self.api.ticket(key)?.heading;
        let plain = |name: &str| name.trim().to_lowercase().replace('ё', "е").replace("opened", "open");
        let is_wanted = |name: &str| plain(name) == plain(wanted);
        if is_wanted(&heading.status) || (heading.status == "closed" && is_wanted("done")) {
            return Ok((heading.status, Written::Before));
        }
        let all = self.api.transitions(&heading)?;
        let by_name = || all.iter().find(|it| is_wanted(&it.name) || is_wanted(&it.id));
        let Some(found) = all.iter().find(|it| is_wanted(&it.to)).or_else(by_name) else {
            let message =
                format!("{key} is {}, and cannot move to {}", text::code(&heading.status), text::code(wanted));
            let hint = match all.is_empty() {
                true => "the token's user may move it nowhere".into(),
                false => format!("it can move to {}", text::codes(all.iter().map(|it| &it.to).unique())),
            };
            return Err(Problem::new(message).hint(hint).into());
        };
        self.api.transit(key, &found.id).map(|()| (found.to.clone(), Written::Now))
    }

    /// If the two are linked already, it returns how, and writes nothing.
    pub fn link(&self, key: &str, relation: Relation, other: &str) -> Result<Option<String>> {
        let links = self.api.with_relations(key)?.links;
        let earlier = links.into_iter().find(|link| link.key == other).map(|link| link.relation);
        unless(earlier.is_some(), || self.api.link(key, relation, other)).map(|_| earlier)
    }

    pub fn log(&self, key: &str, seconds: i64, note: &str) -> Result<Written> {
        let is_it = |it: &Worklog| {
            is_recent(it.created)
                && it.seconds == seconds
                && it.note.as_ref().is_none_or(|it| is_same(it, note))
                && self.is_mine(&it.author)
        };
        unless(self.api.worklogs(key)?.iter().any(is_it), || self.api.log(key, seconds, fitting(note)?))
    }

    pub fn attach(&self, key: &str, name: &str, bytes: &[u8]) -> Result<Written> {
        for earlier in self
            .api
            .with_relations(key)?
            .attachments
            .iter()
            .filter(|it| it.name.replace(' ', "_") == name.replace(' ', "_"))
        {
            if self.download(earlier)? == bytes {
                return Ok(Written::Before);
            }
        }
        self.api.attach(key, name, bytes).map(|()| Written::Now)
    }
}

/// Whether a write that ended with this error may have been made all the same.
pub fn is_unsure(error: &anyhow::Error) -> bool {
    Problem::hint_of(error).is_some_and(|hint| hint == super::client::UNSURE)
}

fn unless(is_there: bool, write: impl FnOnce() -> Result<()>) -> Result<Written> {
    if is_there { Ok(Written::Before) } else { write().map(|()| Written::Now) }
}

fn is_recent(time: Option<Timestamp>) -> bool {
    time.is_none_or(|time| Timestamp::now().duration_since(time) < RETRY_WINDOW)
}

/// A tracker may change the spacing of a text that it stores, and we may have escaped it.
fn is_same(a: &str, b: &str) -> bool {
    let counts = |c: &char| !c.is_whitespace() && *c != '\\';
    a.chars().filter(counts).eq(b.chars().filter(counts))
}

fn title(typed: &str) -> String {
    text::clip(&text::one_line(typed), MAX_TITLE_BYTES).into()
}

fn fitting(text: &str) -> Result<&str> {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("the text has {} bytes, and a ticket takes {MAX_TEXT_BYTES}", text.len());
        return Err(Problem::new(message).hint("shorten it, or attach it as a file").into());
    }
    Ok(text.trim_end())
}

fn missing(key: &str) -> Problem {
    Problem::new(format!("the tracker's `{key}` is not known"))
        .hint(format!("set `{key}` under [tracker] in the config"))
}

fn lacks<T>(what: &str, instead: &str) -> Result<T> {
    Err(Problem::new(what).hint(instead).into())
}

fn client(service: &'static access::Service, url: &str, env: Env, tell: Box<dyn Fn(&str)>) -> Result<Client> {
    let site = Address::of_site(url.trim()).filter(|site| site.scheme != Scheme::Ssh).ok_or_else(|| {
        Problem::new(format!("{}'s address is not a web address", service.name)).hint("give one such as https://HOST")
    })?;
    let mut client = Client::new(service, &site, site.clone(), std::time::Duration::from_secs(5), env);
    client.tell = tell;
    Ok(client)
}
