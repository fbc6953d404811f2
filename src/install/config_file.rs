//! Writing the project's config: whole from the template once, and after that only the keys that a flag names.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Value};

use super::detect::Checks;
use super::settings;
use crate::config::{Config, Platform};
use crate::hosts::Host;

pub const TEMPLATE: &str = include_str!("../../templates/config.toml");

/// The config's keys that `init` can set. `None` leaves one as it is.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub platform: Option<Platform>,
    pub hosts: Option<Vec<Host>>,
    pub verify: Option<Checks>,
    pub shared: Option<bool>,
}

impl Settings {
    /// `text`, which reads as `config`, with these settings in force.
    pub fn write_into(&self, text: &str, config: &Config) -> Result<String> {
        let list = |words: Vec<String>| Value::Array(Array::from_iter(words));
        let mut changes: Vec<(&[&str], Value)> = Vec::new();
        if let Some(platform) = self.platform.filter(|platform| *platform != config.platform) {
            changes.push((&["platform"], platform.to_string().into()));
        }
        if let Some(hosts) = self.hosts.as_ref().filter(|hosts| **hosts != config.hosts) {
            changes.push((&["hosts"], list(hosts.iter().map(Host::to_string).collect())));
        }
        if let Some(shared) = self.shared.filter(|shared| *shared != config.shared) {
            changes.push((&["shared"], shared.into()));
        }
        if let Some(checks) = self.verify.as_ref().filter(|checks| checks.commands != config.verify.commands) {
            changes.push((&["verify", "commands"], list(checks.commands.clone())));
        }
        // Only a first proposal has folders. The flag names `commands`, and leaves them alone.
        if let Some(checks) = self.verify.as_ref().filter(|checks| !checks.folders.is_empty()) {
            changes.push((&["verify", "folders"], list(checks.folders.clone())));
        }
        if changes.is_empty() {
            return Ok(text.into());
        }
        let mut document: DocumentMut = text.parse()?;
        for (path, mut value) in changes {
            let mut item = document.as_item_mut();
            for key in path {
                item = item
                    .as_table_like_mut()
                    .context("the config has no table there")?
                    .entry(key)
                    .or_insert(toml_edit::table());
            }
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = Item::Value(value);
        }
        Ok(settings::splice(text, &document.to_string()))
    }
}
