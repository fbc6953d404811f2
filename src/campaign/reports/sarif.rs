//! SARIF 2.1.0.

use std::collections::HashMap;

use serde::Deserialize;

use super::{Finding, Findings};

/// How many `uriBaseId`s may lead to one another.
const MAX_BASES: usize = 8;

#[derive(Deserialize)]
struct SarifLog {
    runs: Vec<SarifRun>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun {
    #[serde(default)]
    tool: SarifTool,
    /// A tool that failed to start leaves this out.
    results: Vec<SarifResult>,
    #[serde(default)]
    invocations: Vec<Invocation>,
    #[serde(default)]
    artifacts: Vec<SarifArtifact>,
    #[serde(default)]
    original_uri_base_ids: HashMap<String, SarifAddress>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SarifTool {
    driver: Driver,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Driver {
    rules: Vec<SarifRule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SarifRule {
    id: Option<String>,
    full_description: Message,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SarifResult {
    rule_id: Option<String>,
    rule_index: Option<i64>,
    rule: SarifRule,
    kind: Option<String>,
    baseline_state: Option<String>,
    suppressions: Option<Vec<Suppression>>,
    message: Message,
    locations: Vec<SarifLocation>,
    related_locations: Vec<SarifLocation>,
}

#[derive(Deserialize)]
struct Suppression {
    status: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SarifLocation {
    physical_location: Physical,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Physical {
    artifact_location: SarifAddress,
    region: Region,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Region {
    start_line: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SarifArtifact {
    location: SarifAddress,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SarifAddress {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

/// SARIF writes -1 for no index.
fn at<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    items.get(usize::try_from(index?).ok()?)
}

impl SarifResult {
    fn is_open(&self) -> bool {
        let is_accepted = |one: &Suppression| matches!(one.status.as_deref(), None | Some("accepted"));
        !matches!(self.kind.as_deref(), Some("pass" | "notApplicable" | "informational"))
            && self.baseline_state.as_deref() != Some("absent")
            && !self.suppressions.iter().flatten().any(is_accepted)
    }
}

impl SarifRun {
    fn path(&self, location: &SarifLocation) -> Option<String> {
        let own = &location.physical_location.artifact_location;
        let address = if own.uri.is_some() { own } else { &at(&self.artifacts, own.index)?.location };
        let bases =
            std::iter::successors(Some(address), |one| self.original_uri_base_ids.get(one.uri_base_id.as_ref()?));
        let mut uri = address.uri.clone()?;
        for base in bases.skip(1).take(MAX_BASES).filter_map(|base| base.uri.as_deref()) {
            if !uri.starts_with("file:") && !uri.starts_with('/') {
                uri = format!("{}/{uri}", base.trim_end_matches('/'));
            }
        }
        let path = uri.strip_prefix("file:").unwrap_or(&uri);
        Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into())
    }
}

pub fn read(text: &str) -> Result<Findings, String> {
    let log: SarifLog = serde_json::from_str(text).map_err(|error| format!("it is no SARIF: {error}"))?;
    let mut findings = Findings::default();
    for run in &log.runs {
        if run.results.is_empty() && run.invocations.iter().any(|one| one.execution_successful == Some(false)) {
            return Err("it has no results because its tool failed (`executionSuccessful` is false)".into());
        }
        let rules = &run.tool.driver.rules;
        let explained = rules.iter().filter_map(|rule| Some((rule.id.clone()?, rule.full_description.text.clone())));
        findings.explanations.extend(explained);
        for outcome in run.results.iter().filter(|outcome| outcome.is_open()) {
            let listed = at(rules, outcome.rule_index).and_then(|rule| rule.id.as_ref());
            let first = outcome.locations.first();
            let others = outcome.locations.iter().skip(1).chain(&outcome.related_locations);
            findings.list.push(Finding {
                rule: outcome
                    .rule_id
                    .as_ref()
                    .or(outcome.rule.id.as_ref())
                    .or(listed)
                    .map_or("unnamed", |id| id)
                    .into(),
                message: outcome.message.text.clone(),
                file: first.and_then(|first| run.path(first)).unwrap_or_default(),
                line: first.and_then(|first| first.physical_location.region.start_line?.try_into().ok()),
                related: others.filter_map(|other| run.path(other)).collect(),
            });
        }
    }
    Ok(findings)
}
