//! Gatewalk holds a coding agent to brainstorm, plan, implement, review and verify.
//!
//! The product is the command line; [`main`] is this library's whole public surface.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

/// A constant pattern, compiled when it is first used.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is a constant"));
        &*COMPILED
    }};
}

mod agents;
mod android;
mod campaign;
mod checks;
mod cli;
mod config;
mod crash;
mod demo;
mod flow;
mod gates;
mod hook;
mod hosts;
mod install;
mod mcp;
mod memory;
mod models;
mod plans;
mod rules;
mod run;
mod ship;
mod skills;
mod stats;
mod tickets;
mod work;

pub use cli::main;
