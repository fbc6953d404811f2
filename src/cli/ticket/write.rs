//! The commands that write to the tracker.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_forge::tracker::{Edit, MAX_FILE_BYTES, NewTicket, Relation, Written, markup};
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use gatewalk_words::TicketWork;
use serde_json::json;

use super::tracker;
use crate::cli::work::{cause, words};
use crate::cli::{Cx, guard};
use crate::flow::{Workspace, shelf};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Make a ticket
    Create {
        #[arg(required = true, value_parser = words)]
        title: Vec<String>,
        /// The description; `-` reads stdin
        #[arg(long, value_name = "TEXT")]
        body: Option<String>,
    },
    /// Replace a ticket's title, description or assignee
    #[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
    Edit {
        key: String,
        /// The new title
        #[arg(long, group = "what", value_parser = words)]
        title: Option<String>,
        /// The whole description; `-` reads stdin
        #[arg(long, group = "what", value_name = "TEXT")]
        body: Option<String>,
        /// A login, an account id on Jira Cloud, or `me`
        #[arg(long, group = "what", value_parser = words)]
        assignee: Option<String>,
    },
    /// Comment on a ticket
    Comment {
        key: String,
        /// The comment; `-` reads stdin
        #[arg(required_unless_present = "report", value_parser = words)]
        text: Vec<String>,
        /// Post the evidence of the latest change, below any text
        #[arg(long)]
        report: bool,
    },
    /// Move a ticket to another status
    Move {
        key: String,
        #[arg(required = true, value_parser = words)]
        status: Vec<String>,
    },
    /// Link two tickets
    Link { key: String, relation: Relation, other: String },
    /// Log time that was spent on a ticket
    Log {
        key: String,
        /// Such as 45m or "1h 30m"; a day has eight hours
        #[arg(value_parser = seconds)]
        time: i64,
        note: Vec<String>,
    },
    /// Attach a file to a ticket
    Attach { key: String, file: PathBuf },
}

fn seconds(typed: &str) -> Result<i64, &'static str> {
    markup::seconds(typed).ok_or("write a minute or more with its unit, such as 45m or \"1h 30m\"")
}

impl Command {
    /// Its kind, and the tickets that it names.
    fn work(&self) -> (TicketWork, Vec<&String>) {
        match self {
            Self::Create { .. } => (TicketWork::Create, Vec::new()),
            Self::Edit { key, .. } => (TicketWork::Edit, vec![key]),
            Self::Comment { key, .. } => (TicketWork::Comment, vec![key]),
            Self::Move { key, .. } => (TicketWork::Move, vec![key]),
            Self::Link { key, other, .. } => (TicketWork::Link, vec![key, other]),
            Self::Log { key, .. } => (TicketWork::Log, vec![key]),
            Self::Attach { key, .. } => (TicketWork::Attach, vec![key]),
        }
    }
}

pub fn run(cx: &Cx, command: Command) -> Result<()> {
    let (work, keys) = command.work();
    guard::admit_ticket_work(&cx.project()?, work, &keys)?;
    let tracker = tracker(cx)?;
    let (key, written, done) = match command {
        Command::Create { title, body } => {
            let description = given(cx, body.unwrap_or_default())?;
            let (key, written) = crate::tickets::create_once(
                &cx.project()?,
                &tracker,
                &NewTicket { title: &title.join(" "), description: &description, label: None },
            )?;
            (key, written, "exists with this title".into())
        }
        Command::Edit { key, title, body, assignee } => {
            let (key, body) = (tracker.key(&key)?, body.map(|body| given(cx, body)).transpose()?);
            let edit = Edit { title: title.as_deref(), description: body.as_deref(), assignee: assignee.as_deref() };
            let named = [("title", edit.title), ("description", edit.description), ("assignee", edit.assignee)];
            let named: Vec<_> = named.into_iter().filter_map(|(name, value)| value.and(Some(name))).collect();
            (key.clone(), tracker.edit(&key, &edit)?, format!("has the new {}", named.join(" and ")))
        }
        Command::Comment { key, text, report } => {
            let (key, mut text) = (tracker.key(&key)?, given(cx, text.join(" "))?);
            if report {
                text += &format!("\n\n{}", evidence(cx, &key)?);
            }
            let text = words(text.trim()).map_err(|_| Problem::usage("the comment is empty"))?;
            (key.clone(), tracker.comment(&key, &text)?, "has this comment".into())
        }
        Command::Move { key, status } => {
            let key = tracker.key(&key)?;
            let (status, written) = tracker.move_to(&key, &status.join(" "))?;
            (key, written, format!("has the status {}", text::code(&status)))
        }
        Command::Link { key, relation, other } => {
            let (key, other) = (tracker.key(&key)?, tracker.key(&other)?);
            match tracker.link(&key, relation, &other)? {
                Some(how) => (key, Written::Before, format!("has the link {} to {other}", text::code(&how))),
                None => (key, Written::Now, format!("has the link to {other}")),
            }
        }
        Command::Log { key, time, note } => {
            let key = tracker.key(&key)?;
            (key.clone(), tracker.log(&key, time, &note.join(" "))?, format!("has these {} minutes logged", time / 60))
        }
        Command::Attach { key, file } => {
            let (key, name) = (tracker.key(&key)?, file.file_name().unwrap_or_default().to_string_lossy());
            (
                key.clone(),
                tracker.attach(&key, &name, &cx.read(&file, MAX_FILE_BYTES)?)?,
                format!("has the file {name}"),
            )
        }
    };
    let text = match written {
        Written::Now => format!("{key} now {done}."),
        Written::Before => format!("{key} already {done}, so nothing was written."),
    };
    cx.ui.result(&json!({"key": key, "written": written == Written::Now}), text)
}

fn given(cx: &Cx, text: String) -> Result<String> {
    if text == "-" { cx.read_stdin() } else { Ok(text) }
}

/// The report of the latest change, unless that was made for another ticket.
fn evidence(cx: &Cx, key: &str) -> Result<String> {
    let work = Workspace::read_only(&cx.project()?, cause())?;
    let worktree = &work.store.worktree;
    if worktree.active.is_none()
        && (worktree.latest.is_none() || worktree.lane.is_some() || worktree.spent_lane.is_some())
    {
        let problem = Problem::new("there is no report to post, as only a change has one, and a quick fix does not");
        return Err(problem.hint("leave --report out, and say in the comment what was done").into());
    }
    let report = shelf::report(&work, None)?;
    match report.ticket.as_ref().filter(|own| *own != key) {
        Some(own) => Err(Problem::new(format!("the latest change was made for {own}, and not for {key}"))
            .hint(format!("to post another, run `gatewalk report NAME | gatewalk ticket comment {key} -`"))
            .into()),
        None => Ok(report.to_string()),
    }
}
