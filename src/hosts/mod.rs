//! The coding agents that Gatewalk plugs into. Only this folder knows how they differ.

mod claude;
mod codex;
pub mod commands;
pub mod event;
pub mod files;
pub mod headless;
pub mod skills;
mod wire;

pub use claude::status_line;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::config::Tier;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Host {
    Claude,
    Codex,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    /// What a person types before a skill's name.
    pub fn sigil(self) -> char {
        match self {
            Self::Claude => '/',
            Self::Codex => '$',
        }
    }

    pub fn default_model(self, tier: Tier) -> &'static str {
        match (self, tier) {
            (Self::Claude, Tier::Light) => "haiku",
            (Self::Claude, Tier::Standard) => "sonnet",
            (Self::Claude, Tier::Deep) => "inherit",
            (Self::Codex, Tier::Light) => "low",
            (Self::Codex, Tier::Standard) => "medium",
            (Self::Codex, Tier::Deep) => "high",
        }
    }
}
