//! A task's brief, and what the gates have against the work of a task or of a quick fix.

use serde_json::json;

use super::project::{add_libraries, project};
use super::transcript::Transcript;
use crate::install::program;
use crate::work::world::{SPEC, World, task};

#[test]
fn task_gates() {
    let (world, said) = (project("android"), Transcript::default());
    add_libraries(&world);
    world.put("src/CartTest.kt", "@Test\nfun keepsCart() {}\n");
    world.sandbox.commit_all("Add the build");
    let first = task(1, "src/a.txt").replace("Files: `src/a.txt`", "Files: `src/*.txt`, `src/*.kt`, `src/logs/**`");
    let second = task(2, "src/b.txt").replace("Done when", "Kind: ui\nDone when");
    let third = task(3, "src/c.txt").replace("- [ ] Write it.\n", &"- [ ] Write it with care.\n".repeat(1000));
    world.begin(&(first + &second + &third));
    said.next("The task has changed nothing", &world);
    said.command("The agent gives no reason for that", &world, "next --unchanged ''");

    world.edit("src/a.txt", "ok\n");
    let token = format!("ghp_{:036}\n", 7);
    for (situation, file, text) in [
        ("A script wrote outside the task's files", "README.md", "Changed.\n".into()),
        ("An added line breaks a rule of the pack", "src/Cart.kt", "Thread.sleep(1)\n".into()),
        ("An added import is not in the pinned library", "src/Cart.kt", "import acme.http.Legacy\n".into()),
        ("A stray file is left behind", "src/logs/debug.log", "x\n".into()),
        ("More secrets are added than are listed", "src/keys.txt", token.repeat(9)),
    ] {
        world.generate(file, &text);
        said.next(situation, &world);
        world.gatewalk(&["restore", file]).exits(0);
    }
    for file in [".env", "Cart.kt.bak", "Cart.class", "cart.tmp"] {
        world.generate(&format!("src/logs/{file}"), file);
    }
    said.next("Every other kind of stray file", &world);
    world.gatewalk(&["restore", "src/logs"]).exits(0);

    world.configure("platform = 'android'\n[gates]\nrules = 'warn'\nreview = 'warn'");
    world.generate("src/Cart.kt", "Thread.sleep(1)\n");
    world.generate("src/CartTest.kt", "");
    said.next("A task closes with warnings and a removed test, and the next one is handed out", &world);

    world.configure("platform = 'android'");
    world.edit("src/b.txt", "ok\n");
    said.next("A `Kind: ui` task has no picture", &world);
    prepare_capture(&world, "case $* in *screencap*) touch src/during.txt;; esac");
    said.command("Files change while the picture is taken", &world, "android screen");
    world.gatewalk(&["restore", "src/during.txt"]).exits(0);
    prepare_capture(&world, "");
    let image = world.gatewalk(&["android", "screen", "--json"]).exits(0).json()["image"].clone();
    said.next("Its picture was not opened", &world);
    world.hook(
        "PostToolUse",
        json!({"tool_name": "Read", "tool_input": {"file_path": image}, "tool_response": {"type": "image"}}),
    );
    said.next("The next task's brief is too long to print", &world);
    said.hook("The implementer starts on that task", world.subagent_starts("gw-implementer"));
    said.assert_snapshot("task_gates", &world);
}

/// Builds the app, and attaches a stand-in device whose adb also runs `script`.
fn prepare_capture(world: &World, script: &str) {
    program(&world.sandbox, "adb", &format!("{script}\n{}", include_str!("../android/tools/adb.sh")));
    world.put("../home/device/attached", "emulator-5554\tdevice\n");
    let metadata =
        json!({"applicationId": "dev.shop", "variantName": "debug", "elements": [{"outputFile": "app.apk"}]});
    world.put("build/outputs/apk/debug/output-metadata.json", &metadata.to_string());
    world.put("build/outputs/apk/debug/app.apk", "apk");
}

#[test]
fn brief() {
    let (world, said) = (project("generic"), Transcript::default());
    add_libraries(&world);
    let manifest = r#"{"version": "1.0.0", "stack": "generic", "examples_index": "examples/index.json",
        "sections": {"core": "rules/core.md", "releases": "rules/releases.md"}}"#;
    world.put(".gatewalk/rules/manifest.json", manifest);
    for file in
        ["rules/core.md", "rules/releases.md", "examples/A.kt", "examples/B.kt", "examples/C.kt", "examples/D.kt"]
    {
        world.put(&format!(".gatewalk/rules/{file}"), &format!("The text of {file}.\n"));
    }
    world.gatewalk(&["memory", "add", "--kind", "convention", "--title", "Carts are stored as JSON files"]).exits(0);
    let plan = "Keep the names short.\n\n### Task 1: Store carts as JSON files\n\
        Files: `src/data/Cart.kt`, `src/ui/Cart.kt`\nDone when: it is kept\nVerify: `make`\n\
        Conforms to: `examples/A.kt`, `examples/B.kt`, `examples/C.kt`, `examples/D.kt`, `examples/Store.kt`\n\
        Conforms to (project precedent): `src/main.txt`\nShape per user: one file for each cart\n\n- [ ] Write it.\n";
    world.plan(plan);
    world.put(&world.document("spec"), &SPEC.replacen("None.", "- `Client.send` - artifact: org.acme:http:2.0", 1));
    world.gatewalk(&["approve", "--yes"]).exits(0);
    std::fs::remove_file(world.root.join(".gatewalk/rules/examples/D.kt")).unwrap();
    world.start("clear");
    said.command("A brief with every section, asked for in a subfolder", &world, "-C src next");
    said.assert_snapshot("brief", &world);
}

#[test]
fn quick_fix() {
    let (world, said) = (project("generic"), Transcript::default());
    for name in ["Cart", "Gone", "Moved", "Off"] {
        world.put(&format!("src/{name}Test.kt"), &format!("@Test fun keeps{name}() {{}}\n"));
    }
    world.prompt("Fix the typo");
    said.command("The lane is opened", &world, "quick 'a typo'");
    said.hook("A prompt arrives meanwhile", world.prompt("And the other one"));
    said.hook("A write to a sensitive path", world.asks_to_write("src/auth/Token.kt"));
    for (situation, file, text) in [
        ("The fix is too large", "src/big.txt", "x\n".repeat(500)),
        ("A script wrote a sensitive path", "src/auth/Token.kt", "x\n".into()),
        ("The fix uses a sensitive API", "src/Cart.kt", "Cipher.getInstance()\n".into()),
        ("The fix leaves a stray file", "debug.log", "x\n".into()),
        ("The fix breaks the project's check", "src/main.txt", "BROKEN\n".into()),
    ] {
        world.generate(file, &text);
        said.next(situation, &world);
        world.gatewalk(&["restore", file]).exits(0);
    }
    world.edit("README.md", "Read me first.\n");
    said.next("A fix that needs no build is finished", &world);

    world.types("gw-quick", "take the old tests out");
    world.edit("src/CartTest.kt", "");
    world.edit("src/OffTest.kt", "@Ignore\n@Test fun keepsOff() {}\n");
    std::fs::remove_file(world.root.join("src/GoneTest.kt")).unwrap();
    std::fs::rename(world.root.join("src/MovedTest.kt"), world.root.join("src/MovedTest.kt.off")).unwrap();
    said.next("A fix weakens tests in every way", &world);
    world.gatewalk(&["restore", "src"]).exits(0);

    world.put(".gatewalk/config.toml", "");
    world.prompt("Fix another");
    world.gatewalk(&["quick", "another typo"]).exits(0);
    world.edit("src/main.txt", "x\n");
    said.command("No check is configured", &world, "verify");
    said.next("A fix is finished with no check configured", &world);
    said.hook("That turn ends", world.stop());
    said.assert_snapshot("quick_fix", &world);
}
