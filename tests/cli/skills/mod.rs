//! The skills commands.

mod added;
mod formatters;
mod validators;

use serde_json::{Value, json};

use crate::common::Sandbox;

const MANIFEST: &str = r#"{"name": "team", "version": "1.0.0", "stack": "android", "overlays": "overlays"}"#;

fn skill(name: &str, more: &str) -> String {
    format!("---\nname: {name}\ndescription: \"Use when: shipping.\"\n{more}---\n\n## Steps\n\nTag it.\n")
}

/// An Android project in which a pack and the project both change a built-in skill and a skill of the pack's.
fn team_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".gatewalk/config.toml", "platform = 'android'\nhosts = ['codex']\n");
    sandbox.write(".gatewalk/rules/manifest.json", MANIFEST);
    sandbox.write(".gatewalk/rules/overlays/gw-verify.md", "## Replace: Running\nFrom the pack.\n");
    sandbox.write(".gatewalk/rules/overlays/ship/SKILL.md", skill("ship", "argument-hint: TRACK\n"));
    sandbox.write(".gatewalk/rules/overlays/ship/assets/logo.png", [0x89, 0, 0xff, b'\r', b'\n']);
    sandbox.write(".gatewalk/overlays/gw-verify.md", "## Extend: Running\nFrom the project.\n");
    sandbox.write(".gatewalk/overlays/ship.md", "## Extend: Steps\nPush the tag.\n");
    sandbox.write(".gatewalk/overlays/README.md", "Our overlays.\n");
    sandbox
}

fn entry<'a>(list: &'a Value, name: &str) -> &'a Value {
    list["skills"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
}

#[test]
fn list_gives_origins_and_sizes() {
    let sandbox = team_project();
    let list = sandbox.gatewalk(&["skills", "list", "--json"]).exits(0).json();
    assert_eq!(list["host"], "codex");
    assert_eq!(entry(&list, "gw-verify")["origins"], json!(["built-in", "android", "pack", "project"]));
    assert_eq!(entry(&list, "gw-approve")["always_on_bytes"], 0);
    let ship = json!({
        "name": "ship",
        "kind": "skill",
        "origins": ["pack", "project"],
        "always_on_bytes": "- ship: Use when: shipping.\n".len(),
        "loaded_bytes": "## Steps\n\nTag it.\n\nPush the tag.\n".len(),
        "blocks": ["Steps"],
    });
    assert_eq!(entry(&list, "ship"), &ship);
    sandbox.gatewalk(&["skills", "list"]).exits(0).says("built-in + android + pack + project");
    sandbox.gatewalk(&["skills", "list", "--blocks"]).exits(0).says("Tasks, Format, Checks, Handover");
}

#[test]
fn pack_writes_the_layers_in_order() {
    let sandbox = team_project();
    sandbox.gatewalk(&["skills", "pack", "out", "--format", "skills"]).exits(0);
    let verify = sandbox.read("out/gw-verify/SKILL.md");
    assert!(verify.contains("## Running\n\nFrom the pack.\n\nFrom the project.\n\n## Looking"), "{verify}");
    assert_eq!(std::fs::read(sandbox.repo.join("out/ship/assets/logo.png")).unwrap(), [0x89, 0, 0xff, b'\r', b'\n']);
    sandbox.gatewalk(&["skills", "check", "out"]).exits(0).says("14 skills and 0 overlays: 0 errors, 0 warnings");
}

#[test]
fn pack_replaces_a_file_only_with_consent() {
    let sandbox = Sandbox::new();
    let pack = |more: &[&str]| sandbox.gatewalk(&[&["skills", "pack", "out", "--format", "plugin"], more].concat());
    pack(&["--dry-run"]).exits(0).says("+++ agents/gw-reviewer.md");
    assert!(!sandbox.repo.join("out").exists());
    pack(&[]).exits(0);
    pack(&[]).exits(0).says("out is up to date");

    let manifest = sandbox.read("out/.claude-plugin/plugin.json");
    sandbox.write("out/skills/gw-plan/SKILL.md", "Mine.\n");
    sandbox.write("out/README.md", "Mine.\n");
    pack(&[]).exits(1).says("another version of skills/gw-plan/SKILL.md");
    pack(&["--dry-run"]).exits(0).says("-Mine.");
    assert_eq!(sandbox.read("out/skills/gw-plan/SKILL.md"), "Mine.\n");

    pack(&["--yes", "--platform", "ios"]).exits(0);
    assert!(sandbox.read("out/skills/gw-plan/SKILL.md").contains("xcodebuild"));
    assert_eq!(sandbox.read("out/README.md"), "Mine.\n");
    assert_ne!(sandbox.read("out/.claude-plugin/plugin.json"), manifest, "new text needs a new version");
    pack(&["--name", "My Plugin"]).exits(2).says("not a plugin name");
}

#[test]
fn check_lists_every_fault_of_a_project() {
    let sandbox = team_project();
    sandbox.gatewalk(&["skills", "check"]).exits(0).says("1 skill and 3 overlays: 0 errors, 0 warnings");
    sandbox.write(".gatewalk/overlays/gw-plan.md", "## Extend: Task\nSmall.\n");
    sandbox.write(".gatewalk/overlays/gw-debug.md", b"## Extend: Evidence\ncaf\xe9\n");
    sandbox.write(".claude/skills/mine/SKILL.md", skill("other", "model: haiku\n"));
    let found = sandbox.gatewalk(&["skills", "check", "--json"]).exits(1).json();
    let place = |fault: &Value| format!("{}:{}", fault["file"].as_str().unwrap(), fault["line"]);
    let places: Vec<_> = found["faults"].as_array().unwrap().iter().map(place).collect();
    assert_eq!(
        places,
        [".gatewalk/overlays/gw-debug.md:2", ".gatewalk/overlays/gw-plan.md:1", ".claude/skills/mine/SKILL.md:2"]
    );
    assert_eq!(found["warnings"], json!([]));
    sandbox.gatewalk(&["skills", "pack", "out", "--format", "skills"]).exits(1).says("did you mean `Tasks`?");
    assert!(!sandbox.repo.join("out").exists());
}

#[test]
fn check_takes_a_skill_a_folder_overlays_or_a_pack() {
    let sandbox = Sandbox::new();
    let check = |dir: &str| sandbox.gatewalk(&["skills", "check", dir]);
    sandbox.write(
        "all/ship/SKILL.md",
        skill("ship", "model: haiku\n") + "[a](a.md) [b](./refs/b.md#top) [c](https://c.example)\n",
    );
    sandbox.write("all/ship/refs/b.md", "");
    for dir in ["all", "all/ship/", "all/ship/SKILL.md"] {
        let ran = check(dir).exits(0).says("1 skill and 0 overlays: 0 errors, 2 warnings");
        ran.says("all/ship/SKILL.md:4: `model` is outside").says("all/ship/SKILL.md:10: the link to `a.md`");
    }
    sandbox.write("team/manifest.json", MANIFEST);
    sandbox.write("team/overlays/gw-plan.md", "## Extend: Tasks\nToday is !`date`\n");
    check("team/overlays").exits(0).says("1 overlay");
    check("team").exits(1).says("pack:overlays/gw-plan.md:2").says("a pack is only data");

    std::fs::File::create(sandbox.repo.join("all/ship/film.mp4")).unwrap().set_len(33 << 20).unwrap();
    check("all").exits(1).says("all/ship holds more than 2000 files or 32 MiB");
    check("absent").exits(1).says("absent is not a folder");
    check("all/ship/refs").exits(1).says("holds no skill and no overlay");
    sandbox.gatewalk(&["skills", "check"]).exits(2).says("gatewalk skills check DIR");
}

#[test]
fn the_manual_shows_working_examples_and_the_real_blocks() {
    let manual = include_str!("../../../docs/skills.md");
    let examples: Vec<_> =
        manual.split("```markdown\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    let sandbox = Sandbox::new();
    sandbox.write("overlays/gw-verify.md", examples[0]);
    sandbox.write("overlays/release/SKILL.md", examples[1]);
    sandbox.gatewalk(&["skills", "check", "overlays"]).exits(0).says("1 skill and 1 overlay: 0 errors, 0 warnings");
    for line in sandbox.gatewalk(&["skills", "list", "--blocks"]).exits(0).stdout.lines() {
        let (name, blocks) = line.split_once(' ').unwrap();
        let is_row = |row: &str| row.contains(&format!("`{name}`")) && row.ends_with(&format!("| {} |", blocks.trim()));
        assert!(manual.lines().any(is_row), "{line}");
    }
}
