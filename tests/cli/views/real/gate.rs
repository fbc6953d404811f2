use std::os::unix::fs::symlink;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::renderer::{share_downloads, with_maven};
use super::*;
use crate::common::GATEWALK;
use crate::mcp::Client;
use crate::work::world::{World, task};

const LAYOUT: &str = "app/src/main/res/layout/hello.xml";

fn layout(text: &str) -> String {
    format!(
        r#"<TextView xmlns:android="http://schemas.android.com/apk/res/android" android:id="@+id/hello"
            android:layout_width="100dp" android:layout_height="30dp" android:text="{text}" /> <!-- ok -->"#
    )
}

#[test]
#[ignore = "needs a JDK, Maven and Robolectric"]
fn a_render_of_this_tree_that_was_opened_passes_the_screen_gate() {
    let world = World::at("", "android");
    let sandbox = &world.sandbox;
    for tool in super::renderer::TOOLS {
        symlink(which::which(tool).unwrap(), sandbox.bin.join(tool)).unwrap();
    }
    share_downloads(sandbox);
    let render_and_open = || {
        world.asks_to_run("gatewalk ui render hello").silent();
        let mut command = sandbox.command(GATEWALK);
        let ran =
            Ran::of(with_maven(sandbox, &mut command).args(["ui", "render", "hello", "--night", "off,on", "--json"]));
        let input = json!({"file_path": ran.exits(0).json()["renders"][0]["image"]});
        world.next().exits(1).says("has not been opened");
        let call = json!({"tool_name": "Read", "tool_input": input, "tool_response": {"type": "image"}});
        world.hook("PostToolUse", call).silent();
    };
    world.begin(&task(1, LAYOUT).replace("Done when", "Kind: ui\nDone when"));
    world.generate(LAYOUT, &layout("Hello"));
    world.next().exits(1).says("screen gate").says("gatewalk ui render");
    render_and_open();
    world.next().exits(0).says("`gw-reviewer");
    world.generate(LAYOUT, &layout("Hello again"));
    world.next().exits(1).says("no picture of the files as they are now shows");

    // The tool hands over the picture itself, so there is nothing left to open.
    let arguments = json!({"layout": "hello", "size": "100x50", "font_scale": [1, 2], "fixture": {"hello": "Hi"}});
    let reply = Client::of(&world).ask("tools/call", json!({"name": "render_layout", "arguments": arguments}));
    let content = &reply["result"]["content"];
    let result: Value = content[0]["text"].as_str().unwrap().parse().unwrap();
    let image = fs_err::read(result["renders"][1]["image"].as_str().unwrap()).unwrap();
    assert_eq!(content[2], json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(image)}));
    world.gatewalk(&["ui", "tree", result["renders"][0]["tree"].as_str().unwrap()]).says("hello \"Hi\" [0,0][300,90]");
    world.next().exits(0).says("`gw-reviewer");

    // With `compare`, it hands over both pictures in one, and says what has changed.
    world.sandbox.git(&["add", "app"]);
    world.sandbox.git(&["commit", "-qm", "Hello"]);
    world.gatewalk(&["switch"]).exits(0);
    world.generate(LAYOUT, &layout("Goodbye"));
    let arguments = json!({"layout": "hello", "size": "100x50", "compare": true});
    let reply = Client::of(&world).ask("tools/call", json!({"name": "render_layout", "arguments": arguments}));
    let content = &reply["result"]["content"];
    let compared = content[0]["text"].as_str().unwrap().parse::<Value>().expect("an answer")["pictures"][0].take();
    assert_eq!(compared["outcome"], "changed");
    assert!(compared["changes"].to_string().contains("Goodbye"), "{compared}");
    assert!(Picture::open(&compared["image"]).width >= 600);
    assert_eq!(content[1]["data"], BASE64_STANDARD.encode(fs_err::read(compared["image"].as_str().unwrap()).unwrap()));
    world.gatewalk(&["ui", "stop"]).exits(0).says("Renderers ended: 2.");
}
