//! Rules packs: a team's rules, layers, examples and checks. Other people's skills are fetched and pinned alike.

mod builtin;
mod cache;
pub mod changes;
pub mod checks;
mod commit;
mod contents;
mod files;
pub mod json;
mod layer;
mod layout;
mod lock;
mod machine;
mod manifest;
mod mirror;
mod pack;
mod resolve;
pub mod sarif;
pub mod scaffold;
#[cfg(test)]
mod schema;
pub mod source;
mod survey;
pub mod validate;

pub use builtin::seed_home;
pub use cache::{caches, snapshot};
pub use contents::Contents;
pub use files::{Bundle, Files, RawFiles, changed, hash, inside, is_hidden, write_copy};
pub use layer::Layer;
pub use layout::hash_without_layout;
pub use lock::{LOCK, Pin};
pub use machine::{default_pin, holds_only_the_pin, set_default_pin};
pub use manifest::MANIFEST;
pub use pack::Pack;
pub use resolve::{Resolved, Resolver, drift, resolve, suits};
#[cfg(test)]
pub use {manifest::MANIFEST_KEYS, schema::ManifestSchema};
