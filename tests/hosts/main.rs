//! The real Claude Code, Codex and Copilot CLI, with each test in the model's place. See docs/hosts.md.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod rig;

/// Makes a test of each scenario for each host, such as `gates::scope::codex`.
macro_rules! in_every_host {
    ($($scenario:ident),+ $(,)?) => {$(
        mod $scenario {
            in_every_host!(@test $scenario, claude, Claude);
            in_every_host!(@test $scenario, codex, Codex(crate::rig::Tools::Direct));
            in_every_host!(@test $scenario, codex_code_mode, Codex(crate::rig::Tools::Code));
            in_every_host!(@test $scenario, copilot, Copilot);
        }
    )+};
    (@test $scenario:ident, $name:ident, $($host:tt)+) => {
        #[test]
        #[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
        fn $name() {
            super::$scenario(crate::rig::Host::$($host)+);
        }
    };
}

/// The same for a costly scenario, in Claude Code and with the way to its tools that Codex's newer models take.
macro_rules! in_both_hosts {
    ($($scenario:ident),+ $(,)?) => {$(
        mod $scenario {
            in_every_host!(@test $scenario, claude, Claude);
            in_every_host!(@test $scenario, codex_code_mode, Codex(crate::rig::Tools::Code));
        }
    )+};
}

mod added_skills;
mod budgets;
mod commands;
mod crashes;
mod gates;
mod jobs;
mod journey;
mod memory;
mod neighbours;
mod person;
mod places;
mod run;
mod shells;
mod short_cuts;
mod subagents;
