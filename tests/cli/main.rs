//! The real binary, in scratch homes and repositories.

// Its sandboxes are made of symlinks and shell scripts. `.ci/wine` tries the binary for Windows.
#![cfg(unix)]

mod android;
mod api;
mod architecture;
mod campaigns;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod diagnostics;
mod forge;
mod guide;
mod install;
mod mcp;
mod memory;
mod messages;
mod models;
mod released;
mod rules;
mod run;
mod ship;
mod skills;
mod stats;
mod their_files;
mod unattended_hook;
mod views;
mod work;
