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
