//! Every refusal and every message of `next`, as the real binary gives it, so that a change of wording shows as a diff.
//!
//! Each test takes one scratch project through many situations, and compares the whole transcript with its file in
//! `snapshots/`. `coverage` fails for a sentence of the source that no transcript holds.
//!
//! To accept a new wording, run this, and then read the diff of `snapshots/` as the model or the person would:
//!
//! ```text
//! INSTA_UPDATE=always cargo test --test cli -- messages:: --skip coverage
//! ```
//!
//! `coverage` is skipped there because it reads the files that the other tests are writing.

mod checks;
mod commands;
mod coverage;
mod documents;
mod everyday;
mod evidence;
mod finishing;
mod project;
mod reviews;
mod screens;
mod tasks;
mod their_files;
mod tool_calls;
mod transcript;
mod turns;
mod unattended;
