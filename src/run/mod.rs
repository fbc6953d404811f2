//! `gatewalk run`: working through a plan unattended, by answering the evaluator with agents.

mod attempt;
mod closing;
mod draft;
pub mod event;
mod judge;
mod lessons;
mod notify;
mod parallel;
mod pictures;
mod runner;
mod settle;
pub mod shard;
pub mod source;
mod task;

pub use runner::{Options, Runner, exclusive};
