//! `gatewalk mcp`, spoken to as a host does.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::common::{GATEWALK, Ran};
use crate::work::world::World;

pub struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    pub fn of(world: &World) -> Self {
        Self::with(world, &[])
    }

    pub fn with(world: &World, variables: &[(&str, &str)]) -> Self {
        let mut command = world.sandbox.command(GATEWALK);
        command
            .envs(variables.to_vec())
            .arg("mcp")
            .current_dir(&world.root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()).lines(), server };
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}});
        assert_eq!(client.ask("initialize", hello)["result"]["serverInfo"]["name"], "gatewalk");
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.replies.next().unwrap().unwrap().parse().unwrap()
    }

    /// The tool's first text, with 1 for an exit code if the call failed.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Ran {
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let failed = reply["error"].is_object() || reply["result"]["isError"] == true;
        let text = reply["result"]["content"][0]["text"].as_str().or(reply["error"]["message"].as_str());
        Ran { code: Some(failed.into()), stdout: text.unwrap_or_default().into(), stderr: String::new() }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn tools_answer_as_their_commands_do() {
    let world = World::at("", "android");
    let mut client = Client::of(&world);
    let tools = client.ask("tools/list", json!({}));
    for tool in tools["result"]["tools"].as_array().unwrap() {
        assert!(tool["description"].as_str().unwrap().len() > 40, "{tool}");
        // This is the rule by which Codex runs a tool unasked.
        let hints = &tool["annotations"];
        let is_unasked =
            hints["readOnlyHint"] == true || (hints["destructiveHint"] == false && hints["openWorldHint"] == false);
        let name = tool["name"].as_str().unwrap();
        let builds = ["render_layout", "get_view_tree", "inspect_view", "check_layout"].contains(&name);
        assert_eq!((is_unasked, hints["readOnlyHint"] == true), (!builds, !builds && name != "memory_add"), "{tool}");
    }
    assert_eq!(client.call("status", json!({})).exits(0).json(), world.status());
    let rules = client.call("rules_for_path", json!({"path": "src/CartRepository.kt"})).exits(0).says("## Example");
    assert_eq!(rules.stdout, world.gatewalk(&["rules", "show", "src/CartRepository.kt"]).stdout.trim_end());

    let jar = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/kotlin/post-v1.jar")).unwrap();
    world.sandbox.write(world.sandbox.home.join(".m2/repository/org/post/1/post-1.jar"), jar);
    client.call("api_lookup", json!({"symbol": "Courier", "artifact": "org:post:1"})).exits(0).says("class Courier");
    client.call("api_lookup", json!({"symbol": "Curier", "artifact": "org:post:1"})).exits(1).says("nearest");

    let entry = json!({"kind": "rejected", "title": "--help Realm", "body": "Abandoned.", "paths": ["src"]});
    client.call("memory_add", entry).exits(0).says("Remembered as");
    let found = client.call("memory_search", json!({"query": "realm"})).exits(0).json();
    assert_eq!((&found[0]["title"], &found[0]["origin"]), (&json!("--help Realm"), &json!("agent")));
    client.call("memory_add", json!({"kind": "idea", "title": "x"})).exits(1).says("decision, rejected");
}

#[test]
fn nothing_of_the_persons_is_in_reach() {
    let world = World::new();
    world.put("pom.xml", "<project><groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>");
    let mut client = Client::of(&world);
    client.call("approve", json!({})).exits(1);
    client.call("api_lookup", json!({"symbol": "sync", "artifact": "org:absent:1"})).exits(1).says("`sync` is unknown");
    client.call("rules_for_path", json!({"path": "--help"})).exits(0).says("--help\nLayer: none");
    client.call("rules_for_path", json!({"path": "../home/.gitconfig"})).exits(1).says("lies outside");
}

#[test]
fn init_registers_the_server_and_takes_it_out_again() {
    let world = World::new();
    let files = [".codex/config.toml", ".claude/settings.local.json"];
    let before = files.map(|file| world.read(file));
    world.gatewalk(&["init", "--mcp"]).exits(0);
    world.gatewalk(&["update"]).exits(0);
    let server = &world.read(".mcp.json").parse::<Value>().unwrap()["mcpServers"]["gatewalk"];
    assert_eq!(server["command"], "${HOME}/.gatewalk/bin/gatewalk");
    assert!(world.read(files[0]).contains("exec ~/.gatewalk/bin/gatewalk mcp"));
    assert_eq!(world.sandbox.git(&["status", "--porcelain"]), "");
    world.gatewalk(&["init", "--no-mcp"]).exits(0);
    assert_eq!(files.map(|file| world.read(file)), before);
    assert!(!world.root.join(".mcp.json").exists());
}

#[test]
fn paths_start_at_the_root_and_json_stays_json() {
    let mut world = World::new();
    world.put(".gatewalk/memory/broken.md", "Zebra");
    world.root = world.root.join("src");
    let mut client = Client::of(&world);
    for title in ["Realm", "Realm again"] {
        let entry = json!({"kind": "rejected", "title": title, "body": "-".repeat(60_000), "paths": ["src/main.txt"]});
        client.call("memory_add", entry).exits(0);
    }
    // Both the query and the answer are more than a pipe holds, and the query more than is read.
    let query = format!("realm{}", " ".repeat(9 << 20));
    assert_eq!(
        client.call("memory_search", json!({"query": query})).exits(0).json()[0]["paths"],
        json!(["src/main.txt"])
    );
}
