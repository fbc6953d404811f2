//! `[memory]`, in the project's config and in the machine's.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::CONFIG;
use jiff::SignedDuration;
use serde::Deserialize;
use strum::{EnumString, VariantNames};

use super::{FORMAT, parse_toml};

const RECALL_TIMEOUT: Duration = Duration::from_millis(300);
const MAX_RECALL_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// Where new entries go. It is `local` unless this or the machine's config says otherwise.
    provider: Option<Provider>,
    /// The repository of the `git` provider.
    url: Option<String>,
    /// The program of the `command` provider, with its arguments.
    command: Vec<String>,
    /// How long a prompt waits for the `command` provider.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    recall_timeout: Option<SignedDuration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, EnumString, VariantNames)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(!try_from, rename_all = "lowercase"))]
#[serde(try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(super) enum Provider {
    Local,
    Git,
    Command,
}

pub enum Choice {
    Local,
    Git { url: String },
    Command { words: Vec<String>, recall_timeout: Duration },
}

/// The project's choice of provider, or else the machine's.
pub fn chosen(project: &Memory, home: &Home) -> Result<Choice> {
    #[derive(Deserialize)]
    struct Machine {
        #[serde(default)]
        memory: Memory,
    }
    let file = home.config_file();
    // A project's config arrives with its repository, and a hook would run what it names.
    if project.provider == Some(Provider::Command) || !project.command.is_empty() {
        let problem = Problem::new(format!("{CONFIG}: a project cannot name a program as its memory provider"));
        return Err(problem.hint(format!("move the [memory] table to {}", file.display())).into());
    }
    if project.provider.is_some() || project.url.is_some() {
        return project.choice(CONFIG);
    }
    let Machine { memory } = parse_toml(&fs::read_text(&file)?.unwrap_or_default(), &file, FORMAT)?;
    memory.choice(&file.to_string_lossy())
}

impl Memory {
    fn choice(&self, file: &str) -> Result<Choice> {
        let refuse = |why: &str, hint: &str| Err(Problem::new(format!("{file}: [memory] {why}")).hint(hint).into());
        match (self.provider, self.url.as_deref().map(str::trim).filter(|url| !url.is_empty())) {
            (None, url) if url.is_some() || !self.command.is_empty() => {
                refuse("names no provider", "add `provider = \"git\"` or `provider = \"command\"`")
            }
            (None | Some(Provider::Local), _) => Ok(Choice::Local),
            (Some(Provider::Git), Some(url)) => Ok(Choice::Git { url: url.into() }),
            (Some(Provider::Git), None) => refuse("has no url", "add `url` with the shared repository's address"),
            (Some(Provider::Command), _) if self.command.is_empty() => {
                refuse("has no command", "add it like `command = [\"my-memory\", \"--team\"]`")
            }
            (Some(Provider::Command), _) => match self.recall_timeout.map_or(Ok(RECALL_TIMEOUT), Duration::try_from) {
                Ok(recall_timeout) if !recall_timeout.is_zero() && recall_timeout <= MAX_RECALL_TIMEOUT => {
                    Ok(Choice::Command { words: self.command.clone(), recall_timeout })
                }
                _ => refuse("recall_timeout must be above zero, and at most 2s", "write it like \"300ms\""),
            },
        }
    }
}
