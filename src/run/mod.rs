//! `gatewalk run`: working through a plan unattended.

mod assess;
mod calling;
mod closing;
mod draft;
pub mod event;
mod inspect;
mod lessons;
mod modules;
mod notify;
mod parallel;
pub mod reader;
mod runner;
pub mod shard;
pub mod source;
mod task;

pub use runner::{Options, Runner, exclusive};
