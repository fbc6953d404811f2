//! The `[run]` tables: limits, roles, prices and notifications of unattended runs.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub use super::host::Agent;

/// This variable is kept from agents and checks, whose output is logged.
pub const TELEGRAM_TOKEN: &str = "TELEGRAM_BOT_TOKEN";

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// How often a task is tried.
    pub attempts: u32,
    /// How long one call of an agent may take.
    #[cfg_attr(test, schemars(with = "String"))]
    pub timeout: SignedDuration,
    /// How long an agent may print nothing.
    #[cfg_attr(test, schemars(with = "String"))]
    pub idle: SignedDuration,
    /// The first wait after a usage limit that names no time. It doubles, up to 30 minutes.
    #[cfg_attr(test, schemars(with = "String"))]
    pub limit_wait: SignedDuration,
    /// The lowest score, out of 10, that the judge lets pass.
    pub judge_threshold: u8,
    /// Windows of local time, such as `22:00-06:00`.
    pub off_peak: Vec<String>,
    /// What checks each touched `{module}` or `{dir}` after the last task; empty for nothing.
    pub module_check: Option<String>,
    /// Who fills each role. An empty table turns a role on, with the default agent.
    pub roles: BTreeMap<Role, Slot>,
    /// Dollars for a million tokens, by model name.
    pub prices: BTreeMap<String, Price>,
    pub notify: Notify,
}

impl Default for Run {
    fn default() -> Self {
        Self {
            attempts: 4,
            timeout: SignedDuration::from_mins(30),
            idle: SignedDuration::from_mins(10),
            limit_wait: SignedDuration::from_mins(1),
            judge_threshold: 7,
            off_peak: Vec::new(),
            module_check: None,
            roles: BTreeMap::new(),
            prices: BTreeMap::new(),
            notify: Notify::default(),
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString, VariantNames,
)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(!try_from))]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Small,
    Medium,
    Large,
    Dispatcher,
    Judge,
    Supervisor,
    Reviewer,
    Planner,
}

impl Role {
    pub const WORKERS: [Self; 3] = [Self::Small, Self::Medium, Self::Large];

    pub fn writes(self) -> bool {
        Self::WORKERS.contains(&self) || self == Self::Planner
    }
}

/// Who fills a role: an agent, or a command that takes the prompt on stdin.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Slot {
    /// One of claude, codex, copilot, pi and opencode.
    pub agent: Option<Agent>,
    /// A command in place of an agent, which takes the prompt on stdin.
    pub command: Option<String>,
    /// The model, by the agent's name for it.
    pub model: Option<String>,
    /// Its reasoning effort.
    pub effort: Option<String>,
    /// More arguments for the agent's program.
    pub args: Vec<String>,
    /// Whether the model runs on your own hardware, and so costs nothing.
    pub local: bool,
}

/// Dollars for a million tokens.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// Tokens sent.
    pub input: f64,
    /// Tokens received.
    pub output: f64,
    /// Tokens sent that were cached.
    pub cached_input: Option<f64>,
    /// What the prices are multiplied by within the off-peak windows.
    pub off_peak_factor: Option<f64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Notify {
    /// The chat that hears of a pause or the end. The token comes from `TELEGRAM_BOT_TOKEN`.
    pub telegram_chat: Option<String>,
    /// A command that is told of a pause or the end, on stdin. A notification that fails never stops the run.
    pub command: Option<String>,
}
