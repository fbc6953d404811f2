//! The gates that ask for something to have been opened: `api`, `screen`, and the Compose reading.

use serde_json::json;

use super::world::*;

const PAGE: &str = "https://developer.android.com/reference/androidx/room/Upsert";

fn citing(host: &'static str, line: &str) -> World {
    let world = World { host, ..World::new() };
    world.prompt("Keep the cart");
    world.gatewalk(&["new", "Cart"]).exits(0);
    world.put(&world.document("spec"), &SPEC.replacen("None.", line, 1));
    world
}

fn after(world: &World, tool: &str, input: serde_json::Value, response: serde_json::Value) {
    world.hook("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response})).silent();
}

#[test]
fn a_docs_line_counts_once_its_page_was_fetched() {
    for (tool, input, response) in [
        ("WebFetch", json!({"url": format!("{PAGE}/?hl=en#summary")}), json!({"code": 200})),
        ("Bash", json!({"command": format!("curl -sL {PAGE} | head")}), json!({"stdout": "<html>"})),
        ("mcp__google__get_document", json!({"name": PAGE.replace("https://", "documents/")}), json!([])),
    ] {
        let world = citing("claude", &format!("- `androidx.room.Upsert` - docs: [Upsert]({PAGE})."));
        after(&world, "WebFetch", json!({"url": PAGE}), json!({"code": 404}));
        after(&world, "WebFetch", json!({"url": format!("{PAGE}s")}), json!({"code": 200}));
        after(&world, "Bash", json!({"command": format!("echo {PAGE}")}), json!({"stdout": PAGE}));
        world.next().exits(1).says("api gate").says(":8: the page cited for `androidx.room.Upsert` was never fetched");
        after(&world, tool, input, response);
        world.next().exits(0);
        assert!(!world.gatewalk(&["report"]).stdout.contains("Unconfirmed"));
    }
}

#[test]
fn a_fetch_that_the_host_does_not_show_is_accepted_as_unconfirmed() {
    let world = citing("codex", &format!("- `androidx.room.Upsert` - docs: {PAGE}"));
    world.next().exits(0);
    world.gatewalk(&["report"]).says("**Unconfirmed:** the evidence for androidx.room.Upsert");
}

#[test]
fn a_source_line_counts_if_the_symbol_is_there_also_when_added_later() {
    let world = citing("claude", "- `Store.save` - source: vendor/Store.kt");
    world.put("vendor/Store.kt", "class Store {\n    fun save(cart: Cart) {}\n}\n");
    world.prompt("I added the library");
    world.next().exits(0);
    let spec = world.document("spec");
    world.put(&spec, &world.read(&spec).replace("Store.save", "Store.upsert"));
    world.put(&world.document("plan"), &two_tasks());
    world.next().exits(1).says("upsert");
    world.in_phase("plan");
}

const SCREEN: &str = "app/src/main/kotlin/Cart.kt";

fn android(kind: &str) -> World {
    let world = World::at("", "android");
    world.begin(&task(1, SCREEN).replace("Done when", &format!("Kind: {kind}\nDone when")));
    world
}

#[test]
fn gw_compose_is_read_before_a_composable_is_written() {
    let mut world = android("design");
    let write = |world: &World, content: &str| {
        world.call("Write", json!({"file_path": world.root.join(SCREEN), "content": content}))
    };
    write(&world, "class Cart").silent();
    write(&world, "@Composable fun Cart() {}").silent();
    let screen = "@Composable fun Cart() {}\n".repeat(6);
    write(&world, &screen).denied(".claude/skills/gw-compose/SKILL.md");
    after(&world, "Skill", json!({"skill": "gw-compose"}), json!({"success": true}));
    write(&world, &screen).silent();

    (world.host, world.session) = ("codex", "two");
    let heredoc = format!("cat > {SCREEN} <<'EOF'\n{screen}EOF");
    world.asks_to_run(&heredoc).denied(".agents/skills/gw-compose/SKILL.md");
    after(&world, "Bash", json!({"command": "cat .agents/skills/gw-compose/SKILL.md"}), json!(""));
    world.asks_to_run(&heredoc).silent();
}

#[test]
fn with_no_device_only_the_person_passes_a_screen() {
    let world = android("ui");
    world.edit(SCREEN, "// ok\n");
    world.next().exits(1).says("task 1 is a `Kind: ui` task, and there is no picture");

    let world = android("design");
    world.generate(SCREEN, "@Composable\nfun Cart() {} // ok\n");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(1).says("screen gate").says(SCREEN);
    world.types("gw-waive", "screen no emulator here");
    world.next().exits(0).says("is done");
    world.gatewalk(&["report"]).says("**Waived** `screen`");
}
