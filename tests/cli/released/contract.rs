//! The release's commands, flags, config keys, MCP tools, JSON keys and exit codes. Additions are free.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{empty, fixtures, recording, sections, stored};
use crate::common::{GATEWALK, Ran};
use crate::mcp::Client;

#[track_caller]
fn assert_none(broken: &[String]) {
    assert!(broken.is_empty(), "\n{}", broken.join("\n"));
}

/// The parser rejects an unknown word or value before it reaches `--help`, and nothing is run.
#[test]
fn every_command_flag_and_value_is_still_accepted() {
    let world = empty();
    let rejected = |line: &str| {
        let (command, arguments) = line.split_once('|').unwrap();
        let words: Vec<_> = command.split_whitespace().chain(arguments.split_whitespace()).chain(["--help"]).collect();
        let ran = world.gatewalk(&words);
        let is_accepted = ran.code == Some(0) && ran.stdout.contains(&format!("Usage: gatewalk {command}"));
        (!is_accepted).then(|| format!("{line}: {}", ran.stderr))
    };
    assert_none(&recording("commands.txt").lines().filter_map(rejected).collect::<Vec<_>>());
}

#[test]
fn every_config_key_is_still_read() {
    let world = stored("finished");
    for (_, config) in sections("configs.txt") {
        world.put(".gatewalk/config.toml", &config);
        world.gatewalk(&["status"]).exits(0);
    }
    // This shows that `status` reads the config at all.
    world.put(".gatewalk/config.toml", "no_such_key = 1\n");
    world.gatewalk(&["status"]).exits(1).says("no_such_key");
}

#[test]
fn every_mcp_tool_still_takes_its_arguments_and_requires_no_more() {
    let world = stored("finished");
    world.put(".gatewalk/config.toml", "platform = 'android'\n");
    let listed = Client::of(&world).ask("tools/list", json!({}));
    let released: BTreeMap<String, Value> = serde_json::from_str(&recording("mcp-tools.json")).unwrap();
    let words = |value: &Value| -> BTreeSet<String> {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().filter_map(Value::as_str).map(String::from).collect()
    };
    for (name, old) in released {
        let tool = listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == *name);
        let schema = &tool.unwrap_or_else(|| panic!("{name} is gone"))["inputSchema"];
        for (argument, types) in old["arguments"].as_object().unwrap() {
            let now = &schema["properties"][argument];
            assert!(now.is_object() && words(&now["type"]).is_superset(&words(types)), "{name}: {argument} is {now}");
        }
        assert!(words(&schema["required"]).is_subset(&words(&old["required"])), "{name} requires more");
    }
}

/// The JSON types found at each path, such as `tasks[].id`.
type Shape = BTreeMap<String, BTreeSet<&'static str>>;

/// The paths of a run's event start with the event's name.
fn shape_of(output: &str) -> Shape {
    let mut shape = Shape::new();
    for document in serde_json::Deserializer::from_str(output).into_iter::<Value>().map_while(Result::ok) {
        add_paths(&mut shape, document["event"].as_str().unwrap_or_default(), &document);
    }
    shape
}

fn add_paths(shape: &mut Shape, path: &str, value: &Value) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_paths(shape, &format!("{path}[]"), item));
            "array"
        }
        Value::Object(members) => {
            for (key, member) in members {
                add_paths(shape, format!("{path}.{key}").trim_start_matches('.'), member);
            }
            "object"
        }
    };
    shape.entry(path.into()).or_default().insert(kind);
}

/// Runs the commands of one section of `outputs.txt`, and lists what differs from the recording.
fn replay(heading: &str, script: &str) -> Vec<String> {
    let world = match heading.split(' ').next().unwrap() {
        "empty" => empty(),
        moment => stored(moment),
    };
    symlink(GATEWALK, world.sandbox.bin.join("gatewalk")).unwrap();
    symlink(fixtures(), world.sandbox.base.join("fixtures")).unwrap();
    let mut broken = Vec::new();
    for step in format!("\n{script}").split("\n$ ").skip(1) {
        let mut lines = step.lines();
        let (command, exit) = (lines.next().unwrap(), lines.next().unwrap());
        let ran = Ran::of(world.sandbox.command("sh").args(["-c", command]));
        if ran.code != exit.strip_prefix("exit ").unwrap().parse().ok() {
            broken.push(format!("{heading}: `{command}` gave {exit}, and now gives {ran:?}"));
            continue;
        }
        let shape = shape_of(&ran.stdout);
        for (path, types) in lines.map(|line| line.trim().rsplit_once(": ").unwrap()) {
            let now = shape.get(path);
            if !now.is_some_and(|now| types == "any" || types.split('|').any(|kind| now.contains(kind))) {
                broken.push(format!("{heading}: `{command}` gave {path} as {types}, and now as {now:?}"));
            }
        }
    }
    broken
}

#[test]
fn every_json_key_and_exit_code_is_still_given() {
    let scenes = sections("outputs.txt");
    assert_none(&scenes.iter().flat_map(|(heading, script)| replay(heading, script)).collect::<Vec<_>>());
}
