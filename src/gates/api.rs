//! Cited evidence was really opened, and new imports exist in the pinned versions.

use anyhow::Result;
use gatewalk_jvm::api::check::added_imports;
use gatewalk_sys::error::Fault;
use gatewalk_sys::{hash, text};

use super::{Definition, Diff, Refusal};
use crate::config::{Gate, Mode};

pub(super) const GATE: Definition = Definition { on_diff: Some(on_diff), ..Definition::of(Gate::Api) };

const SHOWN: usize = 20;

/// One name for all spellings of a page's address, short enough for the hook's summary.
pub fn page_key(address: &str) -> String {
    let place = address.split_once("://").map_or(address.trim_start_matches("documents/"), |(_, place)| place);
    let page = place.split(['#', '?']).next().unwrap_or(place).trim_end_matches(['/', '.', ',', ';']);
    hash::short(page.trim_start_matches("www.").trim_end_matches(".md").trim_end_matches(".html").to_lowercase())[..10]
        .into()
}

/// The addresses in a line of text or in JSON. Google's docs server names a page `documents/HOST/PATH`.
pub fn addresses(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`<>()[]\\".contains(c));
    words.filter(|word| word.contains("://") || word.starts_with("documents/"))
}

pub fn evidence(faults: &[Fault]) -> Option<Refusal> {
    refuse(faults, format!("the evidence for {} does not hold.", text::count(faults.len(), "API")))
}

fn on_diff(diff: &Diff) -> Result<Option<Refusal>> {
    // Reading the libraries takes time, which someone who has turned the gate off should not pay.
    if diff.config.mode(Gate::Api) == Mode::Off {
        return Ok(None);
    }
    let faults = added_imports(diff.project, diff.text)?;
    Ok(refuse(&faults, format!("the pinned libraries do not offer {}.", text::count(faults.len(), "added import"))))
}

fn refuse(faults: &[Fault], mut why: String) -> Option<Refusal> {
    why.extend(faults.iter().take(SHOWN).map(|fault| format!("\n{fault}")));
    let waiver = super::ask_for_waiver("If it is there all the same", Gate::Api);
    let step =
        format!("Fix each, with `gatewalk api SYMBOL` to see what is really there, then run `gatewalk next`. {waiver}");
    (!faults.is_empty()).then(|| Refusal::new(Gate::Api, why, step))
}
