//! Where entries are kept.

mod command;
mod folder;
pub mod git;

use std::collections::BTreeMap;

use anyhow::Result;
pub use command::CommandProvider;
pub use folder::{FolderProvider, read_entry};
use gatewalk_sys::error::Fault;

use super::entry::Entry;
use super::rank::Query;

/// What a provider has to say to a search or a listing.
#[derive(Default)]
pub struct ProviderAnswer {
    /// The entries, with their scores where the provider's scores compare with ours, or else best first.
    pub entries: Vec<(Option<f64>, Entry)>,
    /// The id of each superseded entry, with the id of the entry that replaces it.
    pub superseded: BTreeMap<String, String>,
    /// The files that could not be read.
    pub faults: Vec<Fault>,
}

/// The names are those of the config, of the JSON output and of the indexes' files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ProviderKind {
    Local,
    Git,
    Command,
}

pub trait Provider {
    fn kind(&self) -> ProviderKind;
    fn search(&self, query: &Query) -> Result<ProviderAnswer>;
    fn list(&self) -> Result<ProviderAnswer>;
    /// Whether the entry's id names something else by now, such as a file that was edited.
    fn would_clash(&self, _entry: &Entry) -> bool {
        false
    }
    /// Stores a new entry, or the longer `supersedes` of a known one. Returns its file, if it has one.
    fn put(&self, entry: &Entry) -> Result<Option<String>>;
    /// Removes an entry, and returns where a copy is kept, if one is.
    fn forget(&self, id: &str) -> Result<Option<String>>;
}
