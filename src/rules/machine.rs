//! The machine's `config.toml`, which names the pack that new projects start with.

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, table, value};

use super::cache::Cache;
use super::lock::Pin;
use crate::config::parse_toml;

const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Machine {
    rules: Option<Pin>,
}

pub fn default_pin(home: &Home) -> Result<Option<Pin>> {
    let path = home.config_file();
    let Machine { rules } = parse_toml(&fs::read_text(&path)?.unwrap_or_default(), &path, FORMAT)?;
    if let Some(pin) = &rules {
        pin.verify(&path, "run `gatewalk rules use SOURCE` outside any project")?;
    }
    Ok(rules)
}

/// Whether the person has written nothing of their own into the file.
pub fn holds_only_the_pin(home: &Home) -> bool {
    let text = fs::read_text(&home.config_file()).ok().flatten().unwrap_or_default();
    let is_ours = |table: toml::Table| table.keys().all(|key| key == "version" || key == "rules");
    text.parse().is_ok_and(is_ours) && !text.lines().any(|line| line.trim_start().starts_with('#'))
}

/// Changes the pin's own keys, and keeps every other key and comment.
pub fn set_default_pin(home: &Home, pin: &Pin) -> Result<()> {
    fs_err::create_dir_all(home.packs())?;
    let _lock = fs::lock(&Cache::Lock.path(home))?;
    let path = home.config_file();
    let text = fs::read_text(&path)?.unwrap_or_default();
    parse_toml::<toml::Table>(&text, &path, FORMAT)?;
    let mut document: DocumentMut = text.parse()?;
    document.entry("version").or_insert(value(i64::from(FORMAT)));
    if !document.get("rules").is_some_and(Item::is_table_like) {
        document["rules"] = table();
    }
    let Pin { source, reference, path: folder, commit, hash } = pin.clone();
    for (key, new) in
        [("source", Some(source)), ("ref", reference), ("path", folder), ("commit", commit), ("hash", hash)]
    {
        document["rules"][key] = new.map_or(Item::None, value);
    }
    fs::write_atomic(&path, document.to_string())
}
