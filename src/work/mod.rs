//! The work itself: documents, logs, snapshots, checks and reviews. It knows no host.

pub mod attempts;
pub mod baseline;
pub mod brief;
pub mod change;
pub mod check_run;
pub mod groups;
pub mod health;
pub mod job;
pub mod journal;
mod ownership;
pub mod package;
pub mod progress;
pub mod report;
pub mod review;
mod rewording;
pub mod routing;
pub mod share;
pub mod status;
pub mod store;
pub mod summary;
pub mod taken_out;
pub mod trees;
pub mod usage;
pub mod weight;
pub mod worktree;
