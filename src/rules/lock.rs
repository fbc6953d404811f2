//! `rules.lock`: exactly which pack a project uses.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::fs;
use serde::{Deserialize, Serialize};

use super::source::{self, BUILTIN};
use crate::config::parse_toml;

pub const LOCK: &str = ".gatewalk/rules.lock";
const FORMAT: u32 = 1;
const HEADER: &str = "# Written by Gatewalk. Change it with `gatewalk rules use` or `gatewalk rules update`.";

/// A source and, once it has been read, what was found there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub source: String,
    /// The branch, tag or commit that updates follow; the default branch if none.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The folder inside the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The hash of the content. A built-in pack has none: it is whatever this version of Gatewalk holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

impl Pin {
    pub fn of(source: &str) -> Self {
        Self { source: source.to_owned(), ..Self::default() }
    }

    pub fn builtin() -> Self {
        Self::of(BUILTIN)
    }

    /// The pin in a form that is safe to print, even if someone typed credentials into the lock.
    pub fn shown(self) -> Self {
        Self { source: source::without_credentials(&self.source), ..self }
    }

    /// The project's lock, if it has one.
    pub fn load(root: &Path) -> Result<Option<Self>> {
        let path = root.join(LOCK);
        let Some(text) = fs::read_text(&path)? else { return Ok(None) };
        Self::refuse_newer(root)?;
        Self::parse(&text, &path).map(Some)
    }

    /// Reads the text of the lock at `path`.
    pub(super) fn parse(text: &str, path: &Path) -> Result<Self> {
        let fix = "restore the file from git, or write a new one with `gatewalk rules use SOURCE`";
        let pin: Self = parse_toml(text, path, FORMAT).map_err(|error| Problem::new(error.to_string()).hint(fix))?;
        pin.verify(path, fix)?;
        Ok(pin)
    }

    /// Fails if a later Gatewalk wrote the lock. A lock that is only damaged may be replaced.
    pub fn refuse_newer(root: &Path) -> Result<()> {
        let path = root.join(LOCK);
        let table = fs::read_text(&path)?.and_then(|text| text.parse::<toml::Table>().ok());
        let version = table.and_then(|table| u32::try_from(table.get("version")?.as_integer()?).ok());
        Ok(check_format(path.display(), version, FORMAT)?)
    }

    /// The commit and the hash reach git's arguments and a folder's name, so they must be plain hex.
    pub fn verify(&self, file: &Path, fix: &str) -> Result<()> {
        let digest = self.hash.as_deref().and_then(|hash| hash.strip_prefix("sha256:"));
        let why = if self.commit.as_ref().is_some_and(|commit| !is_full_id(commit)) {
            "`commit` is not a full commit id"
        } else if !self.is_builtin() && !digest.is_some_and(|digest| is_hex(digest) && digest.len() == 64) {
            "`hash` is not `sha256:` and 64 hex digits"
        } else {
            return Ok(());
        };
        Err(Problem::new(format!("{}: {why}", file.display())).hint(fix).into())
    }

    /// `path` in its plain form, and `None` for the source's top.
    pub fn folder(&self) -> Result<Option<String>> {
        let Some(path) = self.path.as_deref().filter(|path| !matches!(*path, "" | "." | "./")) else { return Ok(None) };
        let outside =
            || Problem::new(format!("`{path}` is no folder inside the source")).hint("write it like packs/android");
        Ok(Some(super::files::inside(&path.replace('\\', "/")).ok_or_else(outside)?))
    }

    pub fn is_builtin(&self) -> bool {
        self.source.split(':').next() == Some(BUILTIN)
    }

    /// The warning for a source that a teammate's clone cannot find. `command` is the one that pinned it.
    pub fn out_of_reach(&self, command: &str) -> Option<String> {
        let fix = format!("`gatewalk {command} GIT_URL` reaches everyone");
        Path::new(&self.source).is_absolute().then(|| format!("Your teammates need {} too; {fix}", self.source))
    }

    pub fn lock_text(&self) -> Result<String> {
        Ok(format!("{HEADER}\nversion = {FORMAT}\n{}", toml::to_string(self)?))
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_builtin() {
            return f.write_str("built in");
        }
        write!(f, "from {}", source::without_credentials(&self.source))?;
        let commit = self.commit.as_deref().and_then(|commit| commit.get(..10));
        for (label, value) in [("folder", self.path.as_deref()), ("ref", self.reference.as_deref()), ("commit", commit)]
        {
            if let Some(value) = value {
                write!(f, ", {label} {value}")?;
            }
        }
        Ok(())
    }
}

pub fn is_full_id(text: &str) -> bool {
    is_hex(text) && [40, 64].contains(&text.len())
}

pub fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
