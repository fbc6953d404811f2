//! `gatewalk memory`

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, text};
use serde_json::json;

use super::Cx;
use crate::config::Config;
use crate::memory::entry::{Entry, Kind};
use crate::memory::rank::{Purpose, Query};
use crate::memory::{Freshness, Memory, Note};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Remember something; the body, with the reason, comes on stdin
    Add(AddArgs),
    /// Find entries, best first
    Search {
        /// Words or a stack trace, or `-` to read it from stdin
        #[arg(required = true)]
        query: Vec<String>,
        /// Show at most this many
        #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
        /// Show only what this prompt would bring up by itself
        #[arg(long)]
        recall: bool,
    },
    /// List entries, newest first
    List {
        /// Only this kind
        #[arg(long, ignore_case = true)]
        kind: Option<Kind>,
        /// Only those whose files have all gone
        #[arg(long)]
        stale: bool,
        /// Superseded ones too
        #[arg(long)]
        all: bool,
    },
    /// Print one entry
    Show {
        /// Its id, or the start or the end of that
        id: String,
    },
    /// Let a newer entry replace an older one, which is kept but no longer found
    Supersede {
        /// The id of the outdated entry
        old: String,
        /// The id of the entry that replaces it
        new: String,
    },
    /// Remove an entry
    Forget {
        /// Its id, or the start or the end of that
        id: String,
    },
    /// Exchange entries with the shared git repository (person only)
    Sync,
}

#[derive(clap::Args)]
pub struct AddArgs {
    /// What sort of thing it is
    #[arg(long, ignore_case = true)]
    kind: Kind,
    /// One line that says what to remember
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    /// A file or folder that it concerns; repeat for several
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// An entry that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    let project = cx.project()?;
    let mut memory = Memory::open(&project, &Config::of(&project)?, Freshness::Exact)?;
    let done = obey(cx, &project, &mut memory, command);
    memory.troubles.iter().for_each(|trouble| cx.ui.progress(format_args!("warning: {trouble}")));
    done.map(|()| Exit::Done)
}

fn obey(cx: &Cx, project: &Project, memory: &mut Memory, command: Command) -> Result<()> {
    match command {
        Command::Add(args) => add(cx, project, memory, args),
        Command::Search { query, limit, recall } => {
            let text = if query == ["-"] { start_of_stdin()? } else { query.join(" ") };
            let query = if recall {
                crate::flow::remember::query(&text)
            } else {
                Query::new(&text, Purpose::Search, limit.into())
            };
            let notes = memory.search(&query);
            let with_start = |note: &Note| {
                let start = format!("\n    {}", text::clip(&text::one_line(&note.entry.body), 240));
                format!("{}{}\n", row(note), start.trim_end())
            };
            listing(cx, &notes, notes.iter().map(with_start).collect(), "No entry matches.")
        }
        Command::List { kind, stale, all } => {
            let mut notes = memory.list();
            let is_empty = notes.is_empty() && memory.troubles.is_empty();
            let none = if is_empty { "The project remembers nothing yet." } else { "No entry matches." };
            notes.retain(|note| {
                kind.is_none_or(|kind| kind == note.entry.kind)
                    && (note.stale || !stale)
                    && (all || note.superseded_by.is_none())
            });
            listing(cx, &notes, notes.iter().map(|note| row(note) + "\n").collect(), none)
        }
        Command::Show { id } => {
            let note = memory.find(&id)?;
            cx.ui.result(&note, whole(&note))
        }
        Command::Supersede { old, new } => {
            let (old, new) = (memory.find(&old)?, memory.find(&new)?);
            memory.supersede(&old, &new)?;
            let (old, new) = (old.entry.id, new.entry.id);
            cx.ui.result(&json!({"id": old, "superseded_by": new}), format_args!("{new} now supersedes {old}."))
        }
        Command::Forget { id } => {
            let note = memory.find(&id)?;
            let (id, copy) = (&note.entry.id, memory.forget(&note)?.map(|copy| shown(project, copy)));
            let kept = copy.as_ref().map(|copy| format!(" A copy is at {copy}.")).unwrap_or_default();
            cx.ui.result(&json!({"id": id, "copy": copy}), format_args!("Forgot {id}.{kept}"))
        }
        Command::Sync => {
            let synced = memory.sync()?;
            let (sent, received) = (synced.sent, synced.received);
            let said = format!("Synced with {}: {sent} sent, {received} received.", synced.url);
            cx.ui.result(&synced, format_args!("{said}\nThe entries are in {}.", synced.folder.display()))
        }
    }
}

/// A query may be a whole pasted log, whose start is enough to search by.
fn start_of_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(fs::MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
    Ok(fs::decode(&bytes))
}

fn add(cx: &Cx, project: &Project, memory: &mut Memory, args: AddArgs) -> Result<()> {
    let inside = |path: &PathBuf| {
        project.relative(&fs::resolve(&cx.dir.join(path))).filter(|path| !path.is_empty()).ok_or_else(|| {
            Problem::new(format!("{} is no file or folder in the project", path.display()))
                .hint("name one below the project's root, or leave --path out")
        })
    };
    let paths: Vec<_> = args.paths.iter().map(inside).collect::<Result<_, _>>()?;
    let supersedes = args.supersedes.iter().map(|id| Ok(memory.find(id)?.entry.id)).collect::<Result<_>>()?;
    let is_agent = super::guard::is_called_by_agent();
    let draft = Entry::draft(args.kind, &args.title, &cx.read_stdin()?, if is_agent { "agent" } else { "person" });
    let mut added = memory.add(Entry { paths, supersedes, ..draft })?;
    added.file = added.file.map(|file| shown(project, file));
    let id = &added.entry.id;
    let mut said = match (&added.file, added.new) {
        (_, false) => format!("The project already remembers that, as {id}."),
        (Some(file), _) => format!("Remembered as {id}, in {file}."),
        (None, _) => format!("Remembered as {id}."),
    };
    if added.entry.has_lost_its_files(&project.root) {
        said += "\nNone of its paths exists, so it counts as stale.";
    }
    if let Some(first) = added.similar.first() {
        let rows: String = added.similar.iter().map(|note| format!("\n  {}", row(note))).collect();
        said += &format!("\nIt is a near-duplicate of:{rows}");
        said += &format!("\nIf it replaces that: `gatewalk memory supersede {} {id}`", first.entry.id);
    }
    cx.ui.result(&added, said)
}

fn shown(project: &Project, file: String) -> String {
    project.relative(file.as_ref()).unwrap_or(file)
}

fn listing(cx: &Cx, notes: &[Note], rows: String, none: &str) -> Result<()> {
    cx.ui.result(&notes, if notes.is_empty() { none } else { &rows })
}

fn marks(note: &Note) -> String {
    let replaced = note.superseded_by.as_ref().map(|new| format!(" [superseded by {new}]"));
    format!("{}{}", if note.stale { " [stale]" } else { "" }, replaced.unwrap_or_default())
}

fn row(note: &Note) -> String {
    let entry = &note.entry;
    text::one_line(&format!("{}: {}{} ({})", entry.kind, entry.title, marks(note), entry.id))
}

fn whole(note: &Note) -> String {
    let entry = &note.entry;
    let joined = |items: &[String]| Some(items.join(", ")).filter(|text| !text.is_empty());
    let facts = [
        ("id", Some(entry.id.clone())),
        ("date", entry.date.map(|date| date.to_string())),
        ("origin", entry.origin.clone()),
        ("project", entry.project.clone()),
        ("paths", joined(&entry.paths)),
        ("supersedes", joined(&entry.supersedes)),
    ];
    let facts: String = facts.into_iter().filter_map(|(name, value)| Some(format!("\n{name}: {}", value?))).collect();
    format!("{}: {}{}{facts}\n\n{}", entry.kind, entry.title, marks(note), entry.body)
}
