//! Gradle, Maven and the Android SDK, and the declarations in the libraries that they pin.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

pub mod api;
pub mod build;
