//! Rules packs: a team's rules, layers, examples and checks.

mod builtin;
mod cache;
pub mod changes;
pub mod checks;
mod files;
pub mod json;
mod layer;
mod lock;
mod machine;
mod manifest;
mod mirror;
mod pack;
mod resolve;
pub mod sarif;
pub mod scaffold;
pub mod source;
mod survey;
pub mod validate;

pub use builtin::seed_home;
pub use cache::caches;
pub use files::{Files, changed};
pub use layer::Layer;
pub use lock::{LOCK, Pin};
pub use machine::{default_pin, holds_only_the_pin, set_default_pin};
pub use manifest::MANIFEST;
pub use pack::Pack;
pub use resolve::{Resolved, Resolver, drift, resolve, suits};
