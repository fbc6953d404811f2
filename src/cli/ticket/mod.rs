//! `gatewalk ticket`

mod write;

use anyhow::Result;
use gatewalk_forge::tracker::{MAX_RESULTS, Period, Search, Tracker};
use gatewalk_sys::error::Exit;
use gatewalk_sys::text;
use itertools::Itertools;
use serde_json::json;

use super::work::words;
use super::{Cx, guard};
use crate::config::Config;
use crate::tickets;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show a ticket with all its comments, and save its attachments
    Show {
        /// Its key or its web address
        key: String,
    },
    /// Find tickets by their words
    #[command(group = clap::ArgGroup::new("what").required(true))]
    Search {
        #[arg(group = "what", value_parser = words)]
        text: Vec<String>,
        /// Those that are assigned to you
        #[arg(long, group = "what")]
        mine: bool,
        /// A query in the tracker's own language, such as JQL
        #[arg(long, group = "what", value_parser = words)]
        query: Option<String>,
        /// Show at most this many
        #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u8).range(1..=MAX_RESULTS as i64))]
        limit: u8,
    },
    /// List a ticket's checklist
    Checklist { key: String },
    /// List the boards and their sprints, or one sprint's tickets
    Sprint {
        /// The sprint whose tickets are listed
        id: Option<u64>,
        /// List this board's sprints
        #[arg(long, value_name = "ID", conflicts_with = "id")]
        board: Option<u64>,
    },
    #[command(flatten)]
    Write(write::Command),
}

pub fn tracker(cx: &Cx) -> Result<Tracker> {
    let (project, ui) = (cx.project()?, cx.ui);
    let config = Config::of(&project)?;
    let settings = config.tracker.as_ref().ok_or_else(tickets::not_configured)?;
    tickets::open(&project, &config, settings, guard::caller(), move |said| ui.progress(said))
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::Show { key } => show(cx, &key),
        Command::Search { text, mine, query, limit } => {
            let text = text.join(" ");
            let search = if mine { Search::Mine } else { query.as_deref().map_or(Search::Text(&text), Search::Query) };
            list(cx, search, limit.into())
        }
        Command::Checklist { key } => {
            let tracker = tracker(cx)?;
            let items = tracker.checklist(&tracker.key(&key)?)?;
            let text =
                if items.is_empty() { "The ticket has no checklist.".into() } else { tickets::checklist(&items) };
            cx.ui.result(&json!({"checklist": items}), text)
        }
        Command::Sprint { id: Some(id), .. } => list(cx, Search::Sprint(id), MAX_RESULTS),
        Command::Sprint { board, .. } => sprints(cx, board),
        Command::Write(command) => write::run(cx, command),
    }
    .map(|()| Exit::Done)
}

fn show(cx: &Cx, key: &str) -> Result<()> {
    let tracker = tracker(cx)?;
    let key = tracker.key(key)?;
    let mut ticket = tracker.show(&key)?;
    for warning in tickets::save_attachments(&cx.project()?, &tracker, &key, &mut ticket) {
        cx.ui.progress(format_args!("warning: {warning}"));
    }
    cx.ui.result(&ticket, tickets::markdown(&ticket))
}

fn list(cx: &Cx, search: Search, limit: usize) -> Result<()> {
    let found = tracker(cx)?.search(search, limit)?;
    let text = match found.len() {
        0 => "No ticket was found.".into(),
        all if all == limit => {
            format!("{}\nThese are the first {limit}, and there may be more.", tickets::list(&found))
        }
        _ => tickets::list(&found),
    };
    cx.ui.result(&json!({"tickets": found}), text)
}

fn sprints(cx: &Cx, board: Option<u64>) -> Result<()> {
    let tracker = tracker(cx)?;
    let (boards, sprints) = (if board.is_none() { tracker.boards()? } else { Vec::new() }, tracker.sprints(board)?);
    let line = |it: &Period| {
        let status = it.status.as_ref().map(|status| format!(" ({status})")).unwrap_or_default();
        text::one_line(&format!("- {}: {}{status}", it.id, it.name))
    };
    let lists = [
        ("Boards; `gatewalk ticket sprint --board ID` lists the sprints of one:", &boards),
        ("Sprints or milestones; `gatewalk ticket sprint ID` lists the tickets of one:", &sprints),
    ];
    let lists = lists.iter().filter(|(_, all)| !all.is_empty());
    let text = lists.map(|(heading, all)| format!("{heading}\n{}", all.iter().map(line).join("\n"))).join("\n");
    let text = if text.is_empty() { "There is no sprint, and no board that Gatewalk can read.".into() } else { text };
    cx.ui.result(&json!({"boards": boards, "sprints": sprints}), text)
}
