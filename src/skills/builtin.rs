//! The templates that ship in the binary.

use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_sys::fs;
use rust_embed::Embed;
use tera::{Context, Tera};

use super::layer::{Layer, Origin};
use crate::config::{Platform, Tier};
use crate::hosts::Host;
use crate::hosts::skills::Access;

#[derive(Embed)]
#[folder = "skills"]
struct Templates;

#[derive(Embed)]
#[folder = "overlays"]
struct PlatformOverlays;

/// Who starts the model that reads the text. One that Gatewalk starts has no person to ask, and runs no `gatewalk next`.
#[derive(Clone, Copy, PartialEq)]
pub enum StartedBy {
    Host,
    Gatewalk,
}

/// Every agent, with its tier and whether it may write.
pub fn agents() -> impl Iterator<Item = (&'static str, Tier, Access)> {
    let reviewers = Tier::ALL.map(|tier| (tier.reviewer(), tier, Access::ReadOnly));
    let others =
        [("gw-implementer", Tier::Standard, Access::Writes), ("gw-investigator", Tier::Standard, Access::ReadOnly)];
    reviewers.into_iter().chain(others)
}

/// The skills, and apart from them the agents' files by name.
pub fn neutral(host: Host, start: StartedBy) -> Result<(Layer, BTreeMap<String, Vec<u8>>)> {
    let mut files = rendered::<Templates>("", host, start)?;
    let agents = files.extract_if(.., |path, _| path.starts_with("agents/"));
    let agents = agents.map(|(path, text)| (path["agents/".len()..].trim_end_matches(".md").into(), text)).collect();
    Ok((Layer::new(Origin::BuiltIn, "skills".into(), files), agents))
}

pub fn platform(platform: Platform, host: Host, start: StartedBy) -> Result<Layer> {
    let files = rendered::<PlatformOverlays>(&format!("{platform}/"), host, start)?;
    Ok(Layer::new(Origin::Platform(platform), format!("overlays/{platform}"), files))
}

/// The templates below `dir`, rendered. Those in `parts/` exist only to be included.
fn rendered<Folder: Embed>(dir: &str, host: Host, start: StartedBy) -> Result<BTreeMap<String, Vec<u8>>> {
    let templates: Vec<(String, String)> = Folder::iter()
        .filter_map(|path| Some((path.strip_prefix(dir)?.into(), fs::decode(&Folder::get(&path)?.data))))
        .collect();
    let mut tera = Tera::new();
    tera.add_raw_templates(templates.iter().map(|(path, text)| (path, text)))?;
    let mut context = Context::from_serialize(&host.phrases())?;
    context.insert("unattended", &(start == StartedBy::Gatewalk));
    let pages = templates.into_iter().map(|(path, _)| path).filter(|path| !path.starts_with("parts/"));
    pages.map(|path| Ok((path.clone(), tera.render(&path, &context)?.into_bytes()))).collect()
}
