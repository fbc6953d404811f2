//! What was generated last time. It keeps names and packages steady, and shows what has changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::{fs, text};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::conventions::Package;
use crate::description::{Operation, Operations};

/// It lies at the top of the source folder that it speaks of, and is committed with the code.
pub const LOCK_FILE: &str = "gatewalk-models.lock";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    version: u32,
    pub descriptions: Vec<Record>,
}

/// The models of one description.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Its address, or its path from the project's root.
    pub source: String,
    pub title: String,
    /// Each feature's operations, by route.
    pub features: BTreeMap<Package, BTreeMap<String, RecordedOperation>>,
    pub models: BTreeMap<String, RecordedModel>,
    /// From the source folder.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedOperation {
    pub id: Option<String>,
    /// The Kotlin type of the `request`, and of each status.
    pub bodies: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedModel {
    pub place: String,
    pub feature: Package,
    pub form: Form,
    /// Whether callers make it for a request.
    pub is_sent: bool,
    /// Whether it comes in a response, and so has a domain class.
    pub is_received: bool,
    /// What follows each member's name in the data class, such as `String? = null`.
    pub members: BTreeMap<String, String>,
    /// The key or the value in JSON of each member that is spelled otherwise.
    pub keys: BTreeMap<String, String>,
}

impl RecordedModel {
    pub(crate) fn key_of<'a>(&'a self, member: &'a str) -> &'a str {
        self.keys.get(member).map_or(member, String::as_str)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Class,
    Enum,
    Union,
}

impl Lock {
    pub fn load(file: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            version: u32,
        }
        let Some(bytes) = fs::absent_is_none(fs_err::read(file))? else {
            return Ok(Self { version: FORMAT, descriptions: Vec::new() });
        };
        let text = fs::decode(&bytes);
        let damaged = |what: String| {
            Problem::new(format!("{}: {what}", file.display())).hint(
                "take it from git again; after a merge, take one side's and generate the other's operations again",
            )
        };
        let Version { version } = serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        check_format(file.display(), version, FORMAT)?;
        let lock: Self = serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))?;
        let is_ours =
            |path: &&String| path.strip_suffix(".kt").is_some_and(|it| it.split('/').all(crate::names::is_identifier));
        match lock.descriptions.iter().flat_map(|it| &it.files).find(|path| !is_ours(path)) {
            Some(path) => Err(damaged(format!("{} is no path of a model", text::code(path))).into()),
            None => Ok(lock),
        }
    }

    pub fn text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Which record is of this description. A copy from elsewhere has its title and most of its operations.
    pub fn position(
        &self,
        source: &str,
        title: &str,
        operations: &Operations,
        package: Option<&Package>,
    ) -> Option<usize> {
        let overlaps = |record: &Record| {
            let found =
                record.features.values().flatten().counts_by(|(route, it)| it.find(route, operations).is_some());
            found.get(&true) >= found.get(&false)
        };
        // Of a file outside the project only the name is recorded, which many descriptions share.
        let is_same = |it: &Record| it.source == source && (!source.starts_with("../") || overlaps(it));
        let is_copy = |it: &Record| {
            it.title == title && package.is_none_or(|package| it.features.contains_key(package)) && overlaps(it)
        };
        let records = || self.descriptions.iter();
        records().position(is_same).or_else(|| records().positions(is_copy).exactly_one().ok())
    }
}

impl RecordedOperation {
    /// The same operation in today's description, where its path may have changed.
    pub fn find<'a>(&self, route: &str, operations: &'a Operations) -> Option<&'a Operation> {
        operations.get(route).or_else(|| operations.get(self.id.as_ref()?))
    }
}
