//! Files, git and processes: the layer that knows nothing of the workflow.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod diff;
pub mod error;
pub mod fs;
pub mod git;
pub mod glob;
pub mod hash;
pub mod home;
pub mod http;
pub mod ignore;
pub mod name;
pub mod process;
pub mod project;
pub mod secrets;
pub mod text;
pub mod threads;
pub mod xml;
