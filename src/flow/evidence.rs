//! Checking what a spec cites for its external APIs.

use anyhow::Result;
use gatewalk_jvm::api::evidence::{self, Confirmation};
use gatewalk_openapi::Description;
use gatewalk_sys::error::{Fault, Problem};

use super::Workspace;
use crate::config::{Gate, Mode};
use crate::gates::{Refusal, api};
use crate::plans::spec::{Api, Evidence};
use crate::work::change::ChangeEvent;

pub struct Examined {
    pub refusal: Option<Refusal>,
    /// What could be neither confirmed nor refuted, and why.
    pub doubts: Vec<String>,
}

/// Checks each line that has not been settled before, and records what was found.
pub fn examine(work: &mut Workspace, apis: &[Api]) -> Result<Examined> {
    let file = work.change()?.spec_file();
    let (mut faults, mut doubts) = (Vec::new(), Vec::new());
    for cited in apis {
        if work.change()?.signatures.contains_key(&cited.text) {
            continue;
        }
        let (signatures, doubt) = match (confirm(work, cited)?, &cited.evidence) {
            (Confirmation::Wrong { why, fix }, _) => {
                faults.push(Fault::new(&file, cited.line, why, fix));
                (None, None)
            }
            (found, Evidence::Docs(address)) => {
                let signatures = if let Confirmation::Found { signatures } = found { signatures } else { Vec::new() };
                let worktree = &work.store.worktree;
                if api::addresses(address).any(|address| worktree.fetched.contains(&api::page_key(address))) {
                    (Some(signatures), None)
                } else if worktree.sees_every_tool() {
                    let fix = "fetch that page and read it, or cite an artifact: or a source: instead";
                    faults.push(Fault::new(
                        &file,
                        cited.line,
                        format!("the page cited for `{}` was never fetched", cited.symbol),
                        fix,
                    ));
                    (None, None)
                } else {
                    (Some(signatures), Some("no fetch of its page was seen, and not every fetch can be".into()))
                }
            }
            (Confirmation::Found { signatures }, _) => (Some(signatures), None),
            (Confirmation::Unknown { why }, _) => (Some(Vec::new()), Some(why)),
        };
        if let Some(why) = doubt {
            let what = format!("the evidence for {}: {why}", cited.symbol);
            work.store.log_change(ChangeEvent::Unconfirmed { what: what.clone() })?;
            doubts.push(what);
        }
        // What the person has let pass is not asked about again.
        if let Some(signatures) = signatures.or_else(|| (work.mode(Gate::Api) != Mode::Enforce).then(Vec::new)) {
            work.store.log_change(ChangeEvent::ApiSettled { line: cited.text.clone(), signatures })?;
        }
    }
    Ok(Examined { refusal: api::evidence(&faults), doubts })
}

fn confirm(work: &Workspace, cited: &Api) -> Result<Confirmation> {
    let evidence = match &cited.evidence {
        Evidence::OpenApi(source) => return Ok(operation(work, &cited.symbol, source)),
        Evidence::Docs(_) => evidence::Evidence::Docs,
        Evidence::Artifact(artifact) => evidence::Evidence::Artifact(artifact.clone()),
        Evidence::Source(place) => evidence::Evidence::Source(place.clone()),
    };
    evidence::confirm(&work.project, &cited.symbol, &evidence)
}

/// A host lets `next` run unasked, so it fetches no address that an agent has written.
fn operation(work: &Workspace, name: &str, source: &str) -> Confirmation {
    if gatewalk_openapi::is_address(source) {
        return Confirmation::Unknown { why: "its description is an address, and only a file is checked".into() };
    }
    if !work.project.path(source).is_file() {
        let fix = "give the description's path from the project's root".into();
        return Confirmation::Wrong { why: format!("there is no file {source}"), fix };
    }
    let found =
        Description::open(source, &work.project.root).and_then(|it| Ok(it.operations().find(name)?.to_string()));
    match found {
        Ok(operation) => Confirmation::Found { signatures: vec![operation] },
        Err(error) => {
            Confirmation::Wrong { why: format!("{error:#}"), fix: Problem::hint_of(&error).unwrap_or_default().into() }
        }
    }
}
