//! Gradle, Maven and the Android SDK, and the declarations in the libraries that they pin.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

pub mod api;
pub mod build;
pub mod code;
