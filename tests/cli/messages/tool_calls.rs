//! The calls that the hook denies or warns about.

use serde_json::json;

use super::project::project;
use super::transcript::Transcript;
use crate::install::program;
use crate::work::world::{SPEC, task};

#[test]
fn tool_calls() {
    let (mut world, said) = (project("android"), Transcript::default());
    world.prompt("Keep the cart");
    said.hook("A write with no change open", world.asks_to_write("src/a.txt"));
    for (situation, line) in [
        ("A commit that the person has not asked for", "git commit -m done"),
        ("An edit of the config", "echo >> .gatewalk/config.toml"),
        ("The agent approves", "gatewalk approve"),
        ("The agent allows itself git", "gatewalk allow git"),
        ("The agent waives a gate", "gatewalk waive review --why fine"),
        ("The agent calls the hook", "gatewalk hook claude"),
        ("The agent starts the MCP server", "gatewalk mcp"),
        ("The agent runs any other command of the person's", "gatewalk off"),
        ("A flag hides a command from the host's ask rule", "gatewalk api --json sync"),
        ("A command that does not exist", "gatewalk finish"),
        ("A variable stands for the command", "gatewalk $verb"),
        ("The agent starts a host to type the person's command", "claude -p /gw-approve"),
    ] {
        said.hook(&format!("{situation}: {line}"), world.asks_to_run(line));
    }
    said.hook("A call whose input is malformed", world.call("Write", json!({"content": "x"})));
    let weak = json!({"subagent_type": "gw-reviewer", "model": "haiku"});
    said.hook("A reviewer is started on a weaker model", world.call("Agent", weak));

    world.put("src/Cart.kt", "class CartStore\n");
    let file = world.root.join("src/Cart.kt").metadata().unwrap();
    let mtime = file.modified().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap().as_secs();
    let index = json!({"count": 1, "rows": [{"path": "src/Cart.kt", "mtime": mtime, "size": file.len()}]});
    program(&world.sandbox, "ast-index", &format!("echo '{index}'"));
    said.hook("A text search for a symbol that the index has", world.asks_to_run("grep -rn CartStore src"));
    world.sandbox.commit_all("Add the store");

    world.prompt("Go on");
    world.gatewalk(&["new", "Cart"]).exits(0);
    said.hook("A write before the spec has passed", world.asks_to_write("src/a.txt"));
    world.put(&world.document("spec"), SPEC);
    world.next().exits(0);
    said.hook("A write before there is a plan", world.asks_to_write("src/a.txt"));
    let files = "Files: `src/a.txt`, `src/Cart.kt`, `src/data/Cart.kt`\nConforms to: `examples/Store.kt`";
    world.put(&world.document("plan"), &task(1, "src/a.txt").replace("Files: `src/a.txt`", files));
    world.next().exits(0);
    said.hook("A write before the approval", world.asks_to_write("src/a.txt"));
    world.types("gw-approve", "");
    said.hook("A write outside the task's files", world.asks_to_write("src/b.txt"));
    world.start("compact");
    said.hook("A new file in a layer whose example was not read", world.asks_to_run("date > src/data/Cart.kt"));
    world.start("compact");
    world.put(".gatewalk/rules/examples/Store.kt", &"class Store\n".repeat(1000));
    said.hook("The same, with an example that is too long to carry", world.asks_to_run("date > src/data/Cart.kt"));
    let composable = world.asks_to_run(&format!("echo '{}' > src/Cart.kt", "@Composable fun Cart() {}\n".repeat(40)));
    said.hook("A composable is written before its skill was read", composable);

    world.agent = Some("gw-reviewer");
    said.hook("A reviewer writes", world.asks_to_write("src/a.txt"));
    said.hook("A reviewer moves the work on", world.asks_to_run("gatewalk next"));
    world.agent = Some("gw-investigator");
    said.hook("The investigator stashes", world.asks_to_run("git stash"));
    world.agent = None;

    world.configure("[gates]\nscope = 'warn'");
    said.hook("A write that a gate only warns about", world.asks_to_write("src/b.txt"));
    world.configure("[gates]\nscope = 'maybe'");
    said.hook("A write while the config cannot be read", world.asks_to_write("src/a.txt"));
    said.hook("A prompt while the config cannot be read", world.prompt("Go on"));
    world.configure("");
    world.stop();
    world.sandbox.git(&["switch", "-qc", "other"]);
    world.prompt("Go on");
    said.hook("A write after the change's branch was left", world.asks_to_write("src/a.txt"));
    said.hook("A conversation starts there", world.start("startup"));
    said.next("`next` there", &world);
    said.assert_snapshot("tool_calls", &world);
}
