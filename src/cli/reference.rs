//! The reference that is generated from the code. `INSTA_UPDATE=always cargo test reference` writes it again.

use std::path::Path;

use itertools::Itertools;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::config::Config;

fn hold(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        gatewalk_sys::fs::write_atomic(&path, text).unwrap();
    }
    let stored = gatewalk_sys::fs::read_text(&path).unwrap();
    assert!(stored.as_deref() == Some(text), "{file} is out of date: run `INSTA_UPDATE=always cargo test reference`");
}

fn schema<T: schemars::JsonSchema>() -> Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value()
}

/// A command with its arguments, and then its subcommands.
fn describe(command: &clap::Command, path: &str) -> String {
    let arguments =
        command.get_arguments().filter(|it| !it.is_hide_set() && !it.is_global_set() && it.get_id() != "help");
    let (operands, options): (Vec<_>, Vec<_>) = arguments.partition(|it| it.is_positional());
    let usage = operands.iter().map(|it| format!(" {it}")).join("");
    let explained = operands.iter().filter(|it| it.get_help().is_some()).chain(&options);
    let line = |it: &&clap::Arg| {
        let values = it
            .get_possible_values()
            .iter()
            .filter(|value| !value.is_hide_set())
            .map(|value| value.get_name().to_owned())
            .join(", ");
        let values =
            if values.is_empty() || !it.get_action().takes_values() { String::new() } else { format!(" ({values})") };
        format!("  - `{it}`{}{values}\n", it.get_help().map(|help| format!(": {help}")).unwrap_or_default())
    };
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let own = format!("- **`{path}{usage}`**: {about}\n{}", explained.map(line).join(""));
    let below = command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    own + &below.map(|it| describe(it, &format!("{path} {}", it.get_name()))).join("")
}

/// What a schema stands for, past its references and its `null`.
fn resolved<'a>(schema: &'a Value, root: &'a Value) -> &'a Value {
    let target = schema["$ref"].as_str().and_then(|reference| root.pointer(&reference[1..]));
    let inner = target.or(schema["allOf"].get(0)).or(schema["anyOf"].get(0));
    inner.map_or(schema, |inner| resolved(inner, root))
}

fn description(schema: &Value) -> Option<String> {
    schema["description"].as_str().map(|text| text.replace('\n', " "))
}

/// The table that a key holds, with its name. Tables that are all alike stand as one, named `NAME`.
fn table<'a>(name: &str, schema: &'a Value, root: &'a Value) -> Option<(String, &'a Value)> {
    let schema = resolved(schema, root);
    let shared = match schema["properties"].as_object() {
        Some(keys) if keys.len() == 1 || !keys.values().all_equal() => return Some((name.into(), schema)),
        Some(keys) => keys.values().next()?,
        None => schema.get("additionalProperties")?,
    };
    table(&format!("{name}.NAME"), shared, root)
}

/// The rows of a table's keys, and then those of the tables in it.
fn rows(name: &str, schema: &Value, root: &Value) -> String {
    let (mut own, mut below) = (String::new(), String::new());
    for (key, schema) in schema["properties"].as_object().unwrap() {
        if let Some((name, inner)) = table(format!("{name}.{key}").trim_start_matches('.'), schema, root) {
            below += &format!("| **`[{name}]`** | | {} |\n", description(schema).unwrap_or_default());
            below += &rows(&name, inner, root);
            continue;
        }
        let meaning = description(schema).unwrap_or_else(|| panic!("{name}.{key} needs a doc comment"));
        let choices =
            resolved(schema, root)["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).join(", ");
        let choices = if choices.is_empty() { choices } else { format!(" One of {choices}.") };
        let default = match schema["default"].to_string().as_str() {
            "null" | "[]" | "{}" => String::new(),
            // People write a time as "30m", and not in the ISO form.
            time if time.starts_with("\"PT") => format!("`{}`", time.replace("PT", "").to_lowercase()),
            value => format!("`{value}`"),
        };
        own += &format!("| `{key}` | {default} | {meaning}{choices} |\n");
    }
    own + &below
}

#[test]
fn the_table_of_config_keys_is_current() {
    const HEAD: &str = "| Key | Default | Means |\n|---|---|---|\n";
    let (page, config) = (include_str!("../../docs/config.md"), schema::<Config>());
    let (before, rest) = page.split_once(HEAD).unwrap();
    let after = rest.split_once("\n\n").unwrap().1;
    hold("docs/config.md", &format!("{before}{HEAD}{}\n{after}", rows("", &config, &config)));
}

#[test]
fn the_page_of_commands_is_current() {
    let mut all = super::help::command();
    all.build();
    let group = |(heading, names): (&str, &str)| {
        let commands = names.split(' ').map(|name| describe(all.find_subcommand(name).unwrap(), name));
        format!("\n## {heading}\n\n{}", commands.collect::<String>())
    };
    let lead = "# Commands\n\nThis page is generated from the program's own help. Every command takes `-C DIR`, `--json`, `--yes` and \
                `--verbose`.\n";
    hold("docs/commands.md", &(lead.to_owned() + &super::help::GROUPS.map(group).concat()));
}

#[test]
fn the_schemas_are_current() {
    let manifest = schema::<crate::rules::ManifestSchema>();
    let keys = manifest["properties"].as_object().unwrap().keys().sorted().collect_vec();
    assert_eq!(keys, crate::rules::MANIFEST_KEYS.into_iter().sorted().collect_vec());
    for (name, schema) in [("config", schema::<Config>()), ("manifest", manifest)] {
        hold(&format!("docs/schemas/{name}.json"), &format!("{schema:#}\n"));
    }
}
