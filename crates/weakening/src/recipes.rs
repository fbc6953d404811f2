//! The named commands of a Makefile, a justfile or a `package.json`.

use std::collections::BTreeMap;

use crate::{paths, words};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// These other recipes of the file run with it, or are variables that it uses.
    pub needs: Vec<String>,
    pub commands: Vec<String>,
}

pub type Recipes = BTreeMap<String, Recipe>;

/// The name under which the recipe that a bare `make` runs is also found.
pub const DEFAULT: &str = "";

pub fn is_recipe_file(path: &str) -> bool {
    matches!(paths::name(path), "package.json" | "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile")
}

pub fn read(path: &str, text: &str) -> Recipes {
    if paths::name(path) == "package.json" { package_scripts(text).unwrap_or_default() } else { targets(text) }
}

fn package_scripts(text: &str) -> Option<Recipes> {
    let package: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let recipe = |(name, command): (&String, &serde_json::Value)| {
        let needs = vec![format!("pre{name}"), format!("post{name}")];
        Some((name.clone(), Recipe { needs, commands: vec![command.as_str()?.into()] }))
    };
    Some(package.get("scripts")?.as_object()?.iter().filter_map(recipe).collect())
}

fn targets(text: &str) -> Recipes {
    const MAX_TARGETS_A_RULE: usize = 8;
    let mut recipes = Recipes::new();
    let mut open: Vec<String> = Vec::new();
    for line in
        text.replace("\\\n", " ").lines().filter(|line| !line.trim_start().starts_with('#') && !line.trim().is_empty())
    {
        let (mut needs, mut command) = (Vec::new(), Some(line));
        if !line.starts_with([' ', '\t']) {
            let Some(at) = line.find([':', '=']) else { continue };
            let (names, rest) = (line[..at].trim_end_matches(['?', '+']), line[at..].trim_start_matches(':'));
            open = names.split_whitespace().take(MAX_TARGETS_A_RULE).map(String::from).collect();
            command = rest.strip_prefix('=');
            if command.is_none() {
                let rest = rest.split('#').next().unwrap_or_default();
                let (targets, inline) = rest.split_once(';').unzip();
                needs.extend(targets.unwrap_or(rest).split_whitespace().map(String::from));
                command = inline;
                if let Some(first) = open.first().filter(|name| !name.starts_with('.')) {
                    recipes
                        .entry(DEFAULT.into())
                        .or_insert_with(|| Recipe { needs: vec![first.clone()], commands: Vec::new() });
                }
            }
        }
        needs.extend(line.split(['$', '{']).skip(1).filter_map(|used| words(used).next()).map(String::from));
        for name in &open {
            let recipe = recipes.entry(name.clone()).or_default();
            recipe.needs.extend_from_slice(&needs);
            recipe.commands.extend(command.map(gatewalk_sys::text::one_line));
        }
    }
    recipes
}
