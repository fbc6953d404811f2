//! The plugins of a Claude Code marketplace, as far as they lead to skills.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use serde::Deserialize;

use crate::rules::{self, Contents, Pin};

const FILE: &str = ".claude-plugin/marketplace.json";

pub struct Plugin {
    pub name: String,
    pub description: String,
    pub place: Place,
    /// Its folder in its repository, which is empty for the top.
    pub folder: String,
    /// The folders, from the repository's top, in which it has skills.
    pub skills: Vec<String>,
}

pub enum Place {
    Here,
    /// Another repository, with the commit that the marketplace vouches for, if it names one.
    Elsewhere(Pin),
    /// A kind of source that is no git repository, such as `npm`.
    Other(String),
}

#[derive(Deserialize)]
struct Marketplace {
    #[serde(default)]
    metadata: Metadata,
    plugins: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    #[serde(default)]
    plugin_root: String,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(default)]
    description: String,
    source: EntrySource,
    skills: Option<Folders>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Folders {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum EntrySource {
    Folder(String),
    Repository {
        source: String,
        repo: Option<String>,
        url: Option<String>,
        path: Option<String>,
        #[serde(rename = "ref")]
        reference: Option<String>,
        sha: Option<String>,
    },
}

/// No plugins, if `contents` is no marketplace.
pub fn plugins(contents: &Contents) -> Result<Vec<Plugin>> {
    let Some(text) = contents.text(FILE)? else { return Ok(Vec::new()) };
    let Marketplace { metadata, plugins } = serde_json::from_str(&text)
        .map_err(|error| Problem::new(format!("{FILE}:{}: its plugins cannot be read: {error}", error.line())))?;
    let plugin = |Entry { name, description, source, skills }| {
        let (place, folder) = match source {
            EntrySource::Folder(folder) if folder.starts_with('.') => (Place::Here, joined("", &folder)),
            EntrySource::Folder(folder) => (Place::Here, joined(&metadata.plugin_root, &folder)),
            EntrySource::Repository { source, repo, url, path, reference, sha } => {
                let address = repo.or(url).map(|it| super::catalog::github_address(&it).unwrap_or(it));
                let pin = |source| Pin { source, reference: sha.or(reference), ..Pin::default() };
                (
                    address.map_or(Place::Other(source), |it| Place::Elsewhere(pin(it))),
                    joined("", &path.unwrap_or_default()),
                )
            }
        };
        let skills = match skills {
            None => vec![folder.clone()],
            Some(Folders::One(below)) => vec![joined(&folder, &below)],
            Some(Folders::Several(all)) => all.iter().map(|below| joined(&folder, below)).collect(),
        };
        Plugin { name, description, place, folder, skills }
    };
    Ok(plugins.into_iter().map(plugin).collect())
}

/// A path that would leave the repository stays as it is, and then matches no folder.
fn joined(folder: &str, below: &str) -> String {
    let path = format!("./{folder}/{below}");
    rules::inside(&path).unwrap_or_else(|| if path.contains("..") { path } else { String::new() })
}
