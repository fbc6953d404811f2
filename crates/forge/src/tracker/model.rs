//! A ticket, whichever tracker holds it. The JSON keys are a public contract.

use jiff::Timestamp;
use serde::Serialize;

/// What a list shows of a ticket.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Heading {
    pub key: String,
    pub title: String,
    pub status: String,
    pub assignee: Option<String>,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub url: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Ticket {
    #[serde(flatten)]
    pub heading: Heading,
    pub reporter: Option<String>,
    pub labels: Vec<String>,
    /// As Markdown.
    pub description: String,
    pub checklist: Vec<ChecklistItem>,
    pub links: Vec<Link>,
    pub attachments: Vec<Attachment>,
    pub comments: Vec<Comment>,
    /// The statuses that it can move to.
    pub moves: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct ChecklistItem {
    pub text: String,
    pub done: bool,
}

#[derive(Debug, Serialize)]
pub struct Link {
    pub relation: String,
    pub key: String,
    pub title: String,
}

#[derive(Debug, Serialize)]
pub struct Attachment {
    pub name: String,
    #[serde(skip)]
    pub url: String,
    /// Where it was saved.
    pub file: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Comment {
    pub author: String,
    pub created: Option<Timestamp>,
    pub text: String,
}

pub struct Worklog {
    pub author: String,
    pub seconds: i64,
    pub created: Option<Timestamp>,
    /// `None` where the tracker does not show it.
    pub note: Option<String>,
}

pub struct Transition {
    pub id: String,
    pub name: String,
    pub to: String,
}

/// A board or a sprint.
#[derive(Debug, Serialize)]
pub struct Period {
    pub id: String,
    pub name: String,
    pub status: Option<String>,
}

pub struct NewTicket<'a> {
    pub title: &'a str,
    pub description: &'a str,
    /// A label that tells this ticket from all others of the project.
    pub label: Option<&'a str>,
}

/// What is `None` stays as it is.
pub struct Edit<'a> {
    pub title: Option<&'a str>,
    pub description: Option<&'a str>,
    /// A login, or `me`.
    pub assignee: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Search<'a> {
    /// Words, which are never read as a query.
    Text(&'a str),
    /// A query in the tracker's own language.
    Query(&'a str),
    /// What is assigned to the token's user, the last updated first.
    Mine,
    /// The project's newest tickets.
    Newest,
    Label(&'a str),
    Sprint(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Relation {
    Relates,
    Blocks,
    BlockedBy,
    Duplicates,
}

/// What became of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    Now,
    /// The tracker had it already, as after an answer that was lost.
    Before,
}
