//! A program of the person's that keeps entries: one JSON request on its stdin, one JSON answer on its stdout.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use gatewalk_sys::process::{Ending, Process, ProcessError};
use gatewalk_sys::text;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Provider, ProviderAnswer, ProviderKind};
use crate::memory::entry::{Entry, null_is_empty};
use crate::memory::rank::{self, Purpose, Query};

const PROTOCOL: u32 = 1;
/// The time limit of a request that a person or an agent has asked for, as opposed to a recall.
const TIMEOUT: Duration = Duration::from_secs(20);

pub struct CommandProvider {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub recall_timeout: Duration,
    pub root: PathBuf,
    pub project: String,
    /// The time limit that the program has missed, if it has. It is then asked nothing more, or each entry of a change
    /// would wait as long.
    pub missed: Cell<Option<Duration>>,
}

#[derive(Deserialize)]
struct CommandReply {
    #[serde(default, deserialize_with = "null_is_empty")]
    entries: Vec<Entry>,
    error: Option<String>,
}

impl CommandProvider {
    fn ask(&self, mut request: Value, limit: Duration) -> Result<ProviderAnswer> {
        (request["version"], request["project"]) = (json!(PROTOCOL), json!(self.project));
        let (program, arguments) = self.words.split_first().context("`memory.command` is empty")?;
        let silence = |limit| {
            self.missed.set(Some(limit));
            anyhow!("{} gave no answer in {limit:?}", text::code(program))
        };
        if let Some(limit) = self.missed.get() {
            return Err(silence(limit));
        }
        let process =
            Process::new(program).args(arguments).dir(&self.root).input(format!("{request}\n")).time_limit(limit);
        let stdout = process.stdout().map_err(|error| match error.downcast::<ProcessError>() {
            Ok(ProcessError { ending: Ending::TimedOut, .. }) => silence(limit),
            Ok(error) => {
                ProcessError { stderr: text::clip(&text::one_line(&error.stderr), 300).into(), ..error }.into()
            }
            Err(error) => error,
        })?;
        let CommandReply { entries, error } = serde_json::from_slice(&stdout)
            .with_context(|| format!("{} did not answer in the protocol", text::code(program)))?;
        if let Some(error) = error {
            bail!("{} says: {}", text::code(program), text::clip(&text::one_line(&error), 300));
        }
        let replaced = entries.iter().flat_map(|new| new.supersedes.iter().map(|old| (old.clone(), new.id.clone())));
        let superseded = replaced.collect();
        Ok(ProviderAnswer {
            entries: entries.into_iter().map(|entry| (None, entry)).collect(),
            superseded,
            faults: Vec::new(),
        })
    }
}

impl Provider for CommandProvider {
    fn kind(&self) -> ProviderKind {
        ProviderKind::Command
    }

    fn search(&self, query: &Query) -> Result<ProviderAnswer> {
        let Query { text, purpose, files, limit, .. } = query;
        let request =
            json!({"op": "search", "query": rank::start(text), "purpose": purpose, "paths": files, "limit": limit});
        self.ask(request, if *purpose == Purpose::Search { TIMEOUT } else { self.recall_timeout })
    }

    fn list(&self) -> Result<ProviderAnswer> {
        self.ask(json!({"op": "list"}), TIMEOUT)
    }

    fn put(&self, entry: &Entry) -> Result<Option<String>> {
        self.ask(json!({"op": "put", "entry": entry}), TIMEOUT).map(|_| None)
    }

    fn forget(&self, id: &str) -> Result<Option<String>> {
        self.ask(json!({"op": "forget", "id": id}), TIMEOUT).map(|_| None)
    }
}
