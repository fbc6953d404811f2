//! Libraries as the project's versions of them declare things, so that no code is written from memory.

pub mod check;
pub mod classpath;
pub mod coordinate;
pub mod errors;
pub mod evidence;
pub mod library;
pub mod lookup;
pub mod resources;
pub mod sync;
