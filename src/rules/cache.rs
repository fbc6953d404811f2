//! What Gatewalk keeps in the machine's `packs` folder. People may keep packs of their own beside it.

use std::path::PathBuf;

use gatewalk_sys::home::Home;
use strum::IntoEnumIterator;

use super::lock::Pin;

#[derive(Clone, Copy, strum::AsRefStr, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Cache {
    /// The built-in packs, for people to read.
    Builtin,
    /// Each pinned pack or skill, by its hash.
    Pinned,
    /// Bare copies of their repositories.
    Git,
    /// The lock that is held while the machine's default pack changes.
    #[strum(serialize = ".lock")]
    Lock,
}

impl Cache {
    pub fn path(self, home: &Home) -> PathBuf {
        home.packs().join(self.as_ref())
    }
}

/// The path of every cache, whether or not it exists yet.
pub fn caches(home: &Home) -> impl Iterator<Item = PathBuf> {
    Cache::iter().map(|cache| cache.path(home))
}

/// Where this machine keeps the files with the hash of `pin`.
pub fn snapshot(home: &Home, pin: &Pin) -> PathBuf {
    Cache::Pinned.path(home).join(pin.hash.as_deref().unwrap_or("none").replace(':', "-"))
}
