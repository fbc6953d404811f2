//! The forges and the trackers.

mod gh_login;
mod jira;
mod network;
#[allow(dead_code, reason = "the unit tests of the clients share it, and use the rest")]
pub mod stand_in;
mod tickets;

use crate::common::{GATEWALK, Ran, Sandbox};

/// Reads the review at `url`, in a new project whose sandbox `prepare` may add to.
fn read_review(url: &str, env: &[(&str, &str)], prepare: impl FnOnce(&Sandbox)) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.commit_all("Start");
    sandbox.gatewalk(&["init", "--yes", "--host", "claude", "--platform", "generic", "--verify", "test -d ."]).exits(0);
    prepare(&sandbox);
    Ran::of(sandbox.command(GATEWALK).args(["tasks", "review", url]).envs(env.iter().copied()))
}
