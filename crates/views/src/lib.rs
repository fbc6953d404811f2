//! Screens as trees of views: rendering a layout or a Compose preview, reading a device's dump, and measuring and judging either.
//!
//! This crate is internal to Gatewalk. Its API changes without notice.

#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

mod annotate;
pub mod canvas;
pub mod check;
pub mod compose;
pub mod diff;
mod dump;
mod geometry;
pub mod measure;
pub mod outline;
pub mod render;
pub mod report;
pub mod select;
pub mod source;
#[cfg(test)]
mod tests;
pub mod tree;
