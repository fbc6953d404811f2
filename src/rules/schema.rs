//! A pack's manifest as types, from which its JSON schema is generated. `manifest` reads it by hand, to name lines.

#![expect(dead_code, reason = "only their schema is used")]

use std::collections::BTreeMap;

use schemars::JsonSchema;

/// The `manifest.json` of a rules pack.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, title = "Manifest")]
pub struct ManifestSchema {
    /// The version of this file's format, which is 1.
    format: Option<u32>,
    name: Option<String>,
    /// The pack's own semantic version, such as 1.0.0.
    version: String,
    compatible_with: Option<serde_json::Value>,
    /// What the rules are for, such as android.
    stack: String,
    description: Option<String>,
    /// The Markdown file of each section of rules, from the pack's root.
    sections: Option<BTreeMap<String, String>>,
    /// The index of layers and their examples; by default examples/index.json.
    examples_index: Option<String>,
    /// A folder of overlays and skills.
    overlays: Option<String>,
    checks: Option<Vec<Check>>,
    skills: Option<Vec<Skill>>,
    openapi: Option<gatewalk_openapi::Settings>,
}

/// A pattern that no added line may match.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Check {
    id: String,
    /// A regular expression.
    pattern: String,
    /// Globs of the files that it holds for.
    paths: Option<Vec<String>>,
    exclude: Option<Vec<String>>,
    /// What to write instead.
    message: String,
}

/// Someone else's skill, at one commit.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Skill {
    name: String,
    /// A git address.
    source: String,
    /// The full id.
    commit: String,
    path: Option<String>,
}
