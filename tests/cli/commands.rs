//! Who may run which command: the hook, the guard at dispatch and the hosts' lists.

use serde_json::{Value, json};

use crate::common::{GATEWALK, Ran};
use crate::install::tree;
use crate::work::world::World;

const SETTINGS: &str = ".claude/settings.local.json";

const CHANGES_TO_THE_INSTALL: [&str; 11] = [
    "setup",
    "init --mcp",
    "update --all",
    "repair",
    "--json uninstall --yes",
    "-yC . uninstall --machine",
    "-C. rules use builtin",
    "rules --json update",
    "android docs-mcp --yes",
    "android --json skills -y add x",
    "android skills remove x",
];

fn in_shell_with(world: &World, variable: &str, line: &str) -> Ran {
    Ran::of(world.sandbox.command(GATEWALK).env(variable, "medium").args(line.split(' ')))
}

#[test]
fn no_agent_changes_the_install() {
    let world = World::new();
    for line in CHANGES_TO_THE_INSTALL {
        world.asks_to_run(&format!("gatewalk {line}")).denied("not for an agent");
    }
    let before = tree(&world.sandbox.base);
    for line in CHANGES_TO_THE_INSTALL {
        for variable in ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "GATEWALK_ROLE"] {
            in_shell_with(&world, variable, line).exits(1).says("This is an agent's shell");
        }
    }
    in_shell_with(&world, "CODEX_SESSION_ID", "uninstall --dry-run").exits(0);
    assert_eq!(tree(&world.sandbox.base), before);
    world.asks_to_run("gatewalk uninstall --dry-run").silent();
    world.asks_to_run("gatewalk off --dry-run").denied("not for an agent");
    world.asks_to_run("gatewalk init --verify --help").denied("not for an agent");
}

#[test]
fn an_unknown_or_hidden_command_is_not_free() {
    let world = World::new();
    world.asks_to_run("gatewalk rules purge").denied("no command `rules purge`");
    world.asks_to_run("gatewalk \"$(cat verb)\"").denied("Write the command's name out");
    world.call("mcp__gatewalk__approve", json!({})).denied("no command `approve`");
    world.asks_to_run("gatewalk api \"$(cat symbol)\"; gatewalk help off; gatewalk --version").silent();
}

#[test]
fn a_build_does_not_ride_on_the_allow_rule_for_look_ups() {
    let world = World::new();
    world.asks_to_run("gatewalk api --json sync").denied("`gatewalk api sync FLAGS`");
    in_shell_with(&world, "CODEX_SESSION_ID", "api --json sync").exits(1).says("`gatewalk api sync FLAGS`");
    world.asks_to_run("gatewalk api sync --json").silent();
    for ran in
        [in_shell_with(&world, "CODEX_SESSION_ID", "api sync --json"), world.gatewalk(&["api", "--json", "sync"])]
    {
        ran.says("no Gradle or Maven build");
    }
}

#[test]
fn a_tool_gets_the_answer_of_its_command() {
    let mut world = World::new();
    let tools =
        [("memory_add", "memory add", true), ("render_layout", "ui render a", false), ("status", "status", false)];
    for host in ["claude", "codex"] {
        world.host = host;
        for (agent, role) in [(None, ""), (Some("gw-reviewer"), ""), (None, "medium")] {
            world.agent = agent;
            let answer = |tool: &str, input: Value| {
                let mut hook = world.sandbox.command(GATEWALK);
                hook.args(["hook", host]).env("GATEWALK_ROLE", role).env("GATEWALK_WRITABLE", r#"["src"]"#);
                Ran::fed(&mut hook, world.payload("PreToolUse", json!({"tool_name": tool, "tool_input": input}))).stdout
            };
            for (tool, command, writes) in tools {
                let to_tool = answer(&format!("mcp__gatewalk__{tool}"), json!({}));
                assert_eq!(to_tool, answer("Bash", json!({"command": format!("gatewalk {command}")})));
                assert_eq!(
                    to_tool.contains("deny"),
                    writes && (agent.is_some() || !role.is_empty()),
                    "{tool}: {to_tool}"
                );
            }
        }
    }
}

fn allowed_tools(world: &World) -> Vec<String> {
    let rules: Value = world.read(SETTINGS).parse().unwrap();
    let rules = rules["permissions"]["allow"].as_array().unwrap().iter().filter_map(Value::as_str);
    rules.filter_map(|rule| rule.strip_prefix("mcp__gatewalk")).map(String::from).collect()
}

/// Version 0.1.0 allowed the whole server, with one rule.
#[test]
fn a_rule_for_the_whole_server_gives_way_to_one_for_each_unasked_tool() {
    let unasked = [
        "__status",
        "__rules_for_path",
        "__api_lookup",
        "__memory_add",
        "__memory_search",
        "__ticket_show",
        "__ticket_search",
        "__list_previews",
    ];
    for command in ["update", "repair"] {
        let world = World::new();
        world.gatewalk(&["init", "--mcp"]).exits(0);
        assert_eq!(allowed_tools(&world), unasked);
        for file in [SETTINGS, ".git/gatewalk/install.json"] {
            world.put(file, &world.read(file).replace("mcp__gatewalk__status", "mcp__gatewalk"));
        }
        world.gatewalk(&["doctor", "--no-probes"]).exits(1).says(SETTINGS);
        world.gatewalk(&[command]).exits(0);
        assert_eq!(allowed_tools(&world), [&unasked[1..], &unasked[..1]].concat());
        world.gatewalk(&["uninstall"]).exits(0);
        assert!(!world.root.join(".claude").exists());
    }
}
