//! The names of the hosts and of the other agents. `hosts` holds all else that is known about them.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// A coding agent that Gatewalk installs its hooks and skills into. Its name is also that of its program.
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
    EnumCount,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
    ValueEnum,
)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(!try_from))]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Host {
    Claude,
    Codex,
    Copilot,
}

impl Host {
    pub const ALL: [Self; Self::COUNT] = *<Self as VariantArray>::VARIANTS.first_chunk().unwrap();

    /// The hosts that are meant where none is named or found.
    pub const DEFAULT: [Self; 2] = [Self::Claude, Self::Codex];
}

/// A program that Gatewalk can drive through its headless protocol: every host, and some agents that get no hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(into = "&str", try_from = "String")]
pub enum Agent {
    Host(Host),
    Pi,
    Opencode,
}

impl From<Host> for Agent {
    fn from(host: Host) -> Self {
        Self::Host(host)
    }
}

impl From<Agent> for &'static str {
    fn from(agent: Agent) -> Self {
        match agent {
            Agent::Host(host) => host.into(),
            Agent::Pi => "pi",
            Agent::Opencode => "opencode",
        }
    }
}

impl std::fmt::Display for Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad((*self).into())
    }
}

impl ValueEnum for Agent {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Agent>> =
            LazyLock::new(|| [&Host::ALL.map(Agent::Host)[..], &[Agent::Pi, Agent::Opencode]].concat());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(<&str>::from(*self)))
    }
}

impl TryFrom<String> for Agent {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        Self::from_str(word.trim(), true).map_err(|_| {
            let choices: Vec<_> = Self::value_variants().iter().map(ToString::to_string).collect();
            format!("`{word}` is not one of {}", choices.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_agent_is_stored_by_its_bare_name_and_read_in_any_case() {
        let stored = json!(["claude", "codex", "copilot", "pi", "opencode"]);
        assert_eq!(json!(Agent::value_variants()), stored);
        assert_eq!(from_value::<Vec<Agent>>(stored).unwrap(), Agent::value_variants());
        assert_eq!(from_value::<Agent>(json!(" Codex")).unwrap(), Host::Codex.into());
        let error = from_value::<Agent>(json!("host")).unwrap_err();
        assert_eq!(error.to_string(), "`host` is not one of claude, codex, copilot, pi, opencode");
    }
}
