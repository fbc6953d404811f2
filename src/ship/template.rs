//! The templates of branch names and commit messages.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text::slug;
use gatewalk_sys::{hash, text};
use regex::{Captures, Regex};

use super::batches::Batch;
use crate::config::ship::Ship;

const NAMES: [&str; 7] = ["ticket", "change", "title", "module", "n", "id", "tasks"];

pub struct ShipTemplates {
    branch: String,
    message: String,
    title: String,
    placeholder: Regex,
}

impl ShipTemplates {
    pub fn new(config: &Ship, title: &str, has_ticket: bool) -> Result<Self> {
        let (branch, message) = match has_ticket {
            true => ("gatewalk/{ticket}-{change}-{n}-{id}", "{ticket} {title} ({tasks})"),
            false => ("gatewalk/{change}-{n}-{id}", "{title} ({tasks})"),
        };
        let branch = config.branch.as_deref().unwrap_or(branch).trim().to_owned();
        let message = config.message.as_deref().unwrap_or(message).trim().replace("\r\n", "\n");
        if branch.is_empty() || message.is_empty() {
            return Err(Problem::usage("a template is empty").hint("leave it out to get the default").into());
        }
        let placeholder = Regex::new(r"\{(\w+)\}")?;
        for found in [&branch, &message].into_iter().flat_map(|template| placeholder.captures_iter(template)) {
            if !NAMES.contains(&&found[1]) {
                let hint = format!("use {}", NAMES.map(|name| format!("{{{name}}}")).join(", "));
                return Err(Problem::usage(format!("a template has the unknown placeholder {}", &found[0]))
                    .hint(hint)
                    .into());
            }
            if &found[1] == "ticket" && !has_ticket {
                let hint = "pass `--ticket KEY`, or `--new-ticket` to have one made in the tracker";
                return Err(Problem::usage("a template has {ticket}, and there is no ticket").hint(hint).into());
            }
        }
        Ok(Self { branch, message, title: text::one_line(title), placeholder })
    }

    pub fn branch(&self, batch: &Batch, ticket: &str) -> String {
        self.fill(&self.branch, |name| match name {
            "title" | "tasks" | "module" => slug(&self.value(name, batch, ticket)),
            _ => self.value(name, batch, ticket),
        })
    }

    pub fn message(&self, batch: &Batch, ticket: &str) -> String {
        self.fill(&self.message, |name| self.value(name, batch, ticket))
    }

    /// Matches the names that this change's branches can have, whatever their tasks and their ticket.
    pub fn branch_pattern(&self) -> Result<Regex> {
        let named = self.branch.replace("{ticket}-{change}", "{change}");
        let named = self.fill(&named, |name| match name {
            "change" | "title" => format!("\0{}", slug(&self.title)),
            _ => "\0".into(),
        });
        // An earlier call may have had a ticket where this one has none.
        let parts: Vec<_> = named.split('\0').map(regex::escape).collect();
        Ok(Regex::new(&format!("^{}$", parts.join(".*")))?)
    }

    fn fill(&self, template: &str, value: impl Fn(&str) -> String) -> String {
        self.placeholder.replace_all(template, |found: &Captures| value(&found[1])).into()
    }

    fn value(&self, name: &str, batch: &Batch, ticket: &str) -> String {
        let first = batch.diffs.first().map_or(0, |diff| diff.id);
        match name {
            "ticket" => ticket.into(),
            "change" => slug(&self.title),
            "title" => self.title.clone(),
            "module" if batch.module.is_empty() => "root".into(),
            "module" => text::one_line(&batch.module),
            "n" => first.to_string(),
            "id" => hash::short(batch.diffs.iter().map(|diff| diff.mark()).collect::<String>())[..6].into(),
            _ if batch.diffs.len() == 1 => format!("task {first}"),
            _ => format!("task {first} and {} more", batch.diffs.len() - 1),
        }
    }
}
