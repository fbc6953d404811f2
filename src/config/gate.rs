//! The names of the gates, and how strictly each is held.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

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
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(!try_from))]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Gate {
    Spec,
    Plan,
    Git,
    Scope,
    Examples,
    Rules,
    Roles,
    Review,
    Verify,
    Api,
    Screen,
    Search,
    Hygiene,
    Tracker,
    #[serde(rename = "self")]
    #[strum(serialize = "self")]
    #[value(name = "self")]
    Itself,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(!try_from))]
#[serde(rename_all = "lowercase", try_from = "String")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Mode {
    #[default]
    Enforce,
    Warn,
    Off,
}
