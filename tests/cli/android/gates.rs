//! The `screen` and `search` gates, through the hooks, and what a Compose feature makes the model read.

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use super::*;
use crate::work::world::{APPROVE, World, task};

const SCREEN: &str = "app/src/main/kotlin/Cart.kt";

/// In the midst of a task of this kind, with an emulator attached.
fn drawing(host: &'static str, kind: &str) -> World {
    let world = World { host, ..World::uncommitted("", "android") };
    world.put("app/build.gradle.kts", "");
    world.sandbox.commit_all("Start");
    program(&world.sandbox, "adb", include_str!("tools/adb.sh"));
    device_has(&world.sandbox, "attached", "emulator-5554\tdevice\n");
    world.begin(&task(1, SCREEN).replace("Done when", &format!("Kind: {kind}\nDone when")));
    world.generate(SCREEN, "@Composable fun Cart() {} // ok\n");
    world
}

/// Builds the app and captures it. Returns the image's path.
fn capture(world: &World) -> String {
    screen::build(&world.sandbox, screen::APK, "demoDebug");
    world.asks_to_run("gatewalk android screen").silent();
    world.gatewalk(&["android", "screen", "--json"]).exits(0).json()["image"].as_str().unwrap().into()
}

fn after(world: &World, tool: &str, input: Value, response: Value) {
    world.hook("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response})).silent();
}

fn open(world: &World, image: &str) {
    match world.host {
        "codex" => after(world, "view_image", json!({"path": image}), json!("")),
        _ => after(world, "Read", json!({"file_path": image}), json!({"type": "image"})),
    }
}

#[test]
fn a_ui_task_closes_once_a_picture_of_its_last_edit_was_opened() {
    for host in ["claude", "codex"] {
        let world = drawing(host, "ui");
        world.next().exits(1).says("screen gate").says("no preview shows `Cart`");
        let first = capture(&world);
        open(&world, &first);
        world.next().exits(0).says("`gw-reviewer");

        world.generate(SCREEN, "@Composable fun Cart() { Total() } // ok\n");
        open(&world, &first);
        world.next().exits(1).says("no preview shows `Cart`");
        open(&world, &capture(&world));
        world.next().exits(0).says("`gw-reviewer");
        world.review("gw-reviewer", APPROVE);
        world.next().exits(0).says("is done");
        assert!(!world.gatewalk(&["report"]).stdout.contains("Unconfirmed"), "{host}");
    }
}

#[test]
fn only_opening_that_very_image_counts_as_a_look() {
    let world = drawing("claude", "ui");
    let image = capture(&world);
    let name = image.strip_prefix(world.root.to_str().unwrap()).unwrap().trim_start_matches('/');
    after(&world, "Bash", json!({"command": format!("cat {name}")}), json!({"stdout": "PNG"}));
    open(&world, &image.replace("screen.png", "other.png"));
    world.next().exits(1).says("has not been opened").says(name);
    open(&world, &image);
    world.next().exits(0);
}

#[test]
fn a_change_to_a_composable_ends_with_a_look_whatever_its_tasks_kind() {
    let world = drawing("claude", "design");
    world.next().exits(0);
    world.review("gw-reviewer", APPROVE);
    world.next().exits(1).says("screen gate");
    let image = capture(&world);
    world.next().exits(1).says("has not been opened");
    open(&world, &image);
    world.next().exits(0).says("is done");
}

#[test]
fn a_style_or_a_text_needs_a_picture_and_a_translation_is_said_to_be_unseen() {
    let (theme, strings) = ("app/src/main/kotlin/Color.kt", "app/src/main/res/values/strings.xml");
    let colour = |value| format!("import androidx.compose.ui.graphics.Color\nval Brand = Color({value}) // ok\n");
    let text = |value| format!("<resources><string name='pay'>{value}</string></resources>\n");
    let world = World::uncommitted("", "android");
    world.put(
        SCREEN,
        "@Composable fun Cart() { Text(R.string.pay, Brand) }\n@Preview @Composable fun Shown() { Cart() }\n",
    );
    world.put(theme, &colour(1));
    world.put(strings, &text("Pay"));
    world.sandbox.commit_all("Start");
    world.open_lane();
    world.generate(&strings.replace("values", "values-de"), &text("Zahlen"));
    world.next().exits(0).says("no picture shows the change of `Cart`");
    world.stop();
    world.sandbox.commit_all("Reword");
    world.begin(&task(1, theme).replace(&format!("`{theme}`"), "`app/**`").replace("Done when", "Kind: ui\nDone when"));
    world.generate(strings, &text("Buy"));
    world.next().exits(1).says("shows `Cart`").says("`gatewalk ui render Shown`");
    world.generate(strings, &text("Pay"));
    world.generate(theme, &colour(2));
    world.next().exits(1).says("shows `Brand`").says("`gatewalk ui render Shown`");
}

#[test]
fn a_grep_for_a_symbol_is_refused_only_while_the_index_is_current() {
    const GREP: &str = "grep -rn CartStore app";
    for host in ["claude", "codex"] {
        let world = World { host, ..World::at("", "android") };
        world.put(SCREEN, "class CartStore\n");
        world.put("app/src/main/res/values/strings.xml", "");
        let update_index = || {
            let about = world.root.join(SCREEN).metadata().unwrap();
            let mtime = about.modified().unwrap().duration_since(UNIX_EPOCH).unwrap().as_secs();
            let index = json!({"count": 1, "rows": [{"path": SCREEN, "mtime": mtime, "size": about.len()}]});
            world.sandbox.write(world.sandbox.home.join("index.json"), index.to_string());
        };
        world.asks_to_run(GREP).silent();
        program(&world.sandbox, "ast-index", include_str!("tools/ast-index.sh"));
        world.asks_to_run(GREP).silent();

        update_index();
        for line in [GREP, "rg -t kotlin CartStore", "cd app && git grep -n CartStore -- '*.kt'"] {
            world.asks_to_run(line).denied("Run `ast-index refs CartStore`");
        }
        for line in [
            "grep -rn BasketStore app",
            "grep -rn CartStore app/src/main/res",
            "grep -rn CartStore --include='*.gradle.kts' .",
            "grep -n CartStore app/src/main/kotlin/Cart.kt",
            "adb logcat -d | grep CartStore",
            "git diff | rg CartStore",
        ] {
            assert_eq!(world.asks_to_run(line).0, Value::Null, "{line}");
        }

        world.put(SCREEN, "class CartStore(val size: Int)\n");
        world.asks_to_run(GREP).silent();
        update_index();
        world.asks_to_run(GREP).denied("search gate");
        world.configure("[gates]\nsearch = 'off'");
        world.asks_to_run(GREP).silent();
    }
}
