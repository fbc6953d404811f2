use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;

#[test]
fn validate_lists_every_fault_with_its_line() {
    let sandbox = Sandbox::new();
    let dir = pack(&sandbox, "pack", "Rule.");
    let manifest = r#"{
      "version": "one",
      "sections": {"core": "rules/cor.md",
                   "secret": "../../secret.md"},
      "overlays": "overlays",
      "checks": [
        {"id": "a", "pattern": "(", "message": "m"},
        {"id": "a", "pattern": "\bx", "message": "m"},
        {"id": "c", "pattern": "x|", "message": "m"},
        {"id": "d", "pattern": "x", "paths": ["{a"], "message": 7}
      ],
      "chekcs": []
    }"#;
    sandbox.write(dir.join("manifest.json"), manifest);
    sandbox.write(
        dir.join("examples/index.json"),
        "{\"layers\": {\"data\": {\n\"files\": [\"/etc/x\"],\n\"sections\": [\"x\"]}}}",
    );
    let report = rules(&sandbox, &["validate", text(&dir), "--json"]).exits(1).json();
    let expected = [
        ("manifest.json", 1, "`stack` is missing"),
        ("manifest.json", 2, "no semantic version"),
        ("manifest.json", 3, "`rules/cor.md` is not in the pack"),
        ("manifest.json", 4, "no path inside the pack"),
        ("manifest.json", 5, "no folder of the pack"),
        ("manifest.json", 7, "unclosed group"),
        ("manifest.json", 8, "two checks"),
        ("manifest.json", 8, "backspace"),
        ("manifest.json", 9, "matches every line"),
        ("manifest.json", 10, "not a string"),
        ("manifest.json", 10, "no glob"),
        ("examples/index.json", 2, "no path inside the pack"),
        ("examples/index.json", 3, "no section `x`"),
    ];
    let faults = report["faults"].as_array().unwrap();
    assert_eq!(faults.len(), expected.len(), "{report:#}");
    for (fault, (file, line, said)) in faults.iter().zip(expected) {
        assert!(
            fault["file"] == file && fault["line"] == line && fault["message"].to_string().contains(said),
            "{fault}"
        );
    }
    rules(&sandbox, &["validate", text(&dir)]).says("write `rules/core.md`").says("write `checks`");
}

#[test]
fn json_as_windows_saves_it_is_read_and_broken_or_newer_json_is_named() {
    let sandbox = Sandbox::new();
    let dir = pack(&sandbox, "pack", "Rule.");
    for (manifest, code, said) in [
        (format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n").replace("checks", "Checks")), 0, "1 layer, 1 check"),
        (MANIFEST.replace("}]", "}],"), 1, "manifest.json:4: this is not JSON"),
        ("[".repeat(100_000), 1, "recursion limit"),
        (String::new(), 1, "manifest.json:1: this is not JSON"),
        (MANIFEST.replacen('{', "{\"format\": 2,", 1), 1, "format version 2"),
    ] {
        sandbox.write(dir.join("manifest.json"), manifest);
        rules(&sandbox, &["validate", text(&dir)]).exits(code).says(said);
    }
}

#[test]
fn a_link_within_the_pack_becomes_a_copy_and_one_that_leaves_is_refused() {
    let sandbox = Sandbox::new();
    let origin = Origin::new(&sandbox);
    let outside = sandbox.base.join("outside.md");
    sandbox.write(&outside, "Not the pack's.");
    for (target, code) in [("data.md", 0), ("../../outside.md", 1), (text(&outside), 1), ("core.md", 1), ("..", 1)] {
        let link = origin.dir.join("rules/core.md");
        std::fs::remove_file(&link).unwrap();
        symlink(target, &link).unwrap();
        origin.commit();
        let said = if code == 0 { "team 1.0.0" } else { "rules/core.md: this link" };
        rules(&sandbox, &["validate", text(&origin.dir)]).exits(code).says(said);
        rules(&sandbox, &["use", &origin.url()]).exits(code).says(said);
        assert_eq!(core_rule(&sandbox), "One table each.");
    }
}

#[test]
fn a_link_planted_in_the_projects_copy_is_not_followed() {
    let sandbox = Sandbox::new();
    sandbox.write(".gatewalk/config.toml", "");
    let core = pack(&sandbox, "repo/.gatewalk/rules", "Rule.").join("rules/core.md");
    std::fs::rename(&core, sandbox.base.join("outside.md")).unwrap();
    symlink(sandbox.base.join("outside.md"), core).unwrap();
    rules(&sandbox, &["show", "a.kt"]).exits(1).says("outside the rules pack");
}

#[test]
fn a_pack_past_a_limit_is_refused_from_a_folder_and_from_git() {
    for (files, size, said) in [(1, (1 << 20) + 1, "1 MiB"), (17, 1 << 20, "16 MiB"), (2000, 1, "2000 files")] {
        let sandbox = Sandbox::new();
        let origin = Origin::new(&sandbox);
        (0..files).for_each(|n| sandbox.write(origin.dir.join(format!("examples/{n}.kt")), vec![b'a'; size]));
        origin.commit();
        rules(&sandbox, &["validate", text(&origin.dir)]).exits(1).says(said);
        rules(&sandbox, &["use", &origin.url()]).exits(1).says(said);
    }
}

#[test]
fn a_new_pack_is_valid_and_never_overwrites() {
    let sandbox = Sandbox::new();
    rules(&sandbox, &["new", "../ours"]).exits(0);
    rules(&sandbox, &["validate", "../ours"]).exits(0).says("ours 0.1.0 is valid");
    rules(&sandbox, &["new", "../ours"]).exits(1).says("not an empty folder");
    rules(&sandbox, &["new", "../fork", "--from", "builtin:android"]).exits(0);
    rules(&sandbox, &["validate", "../fork"]).exits(0).says("fork 0.1.0 is valid: 7 layers");
}

#[test]
fn new_proposes_layers_in_the_repositorys_own_spelling() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "out/\n");
    for (path, lines) in [
        ("src/cart/cart.service.ts", 30),
        ("src/user/user.service.ts", 40),
        ("src/mail/mail.service.ts", 5000),
        ("src/pay/pay.service.ts", 50),
        ("src/cart/cart.service.spec.ts", 30),
        ("src/user/user.service.spec.ts", 30),
        ("src/only.controller.ts", 30),
        ("out/built.controller.ts", 30),
    ] {
        sandbox.write(path, "export const a = 1;\n".repeat(lines));
    }
    let proposed = rules(&sandbox, &["new", "../ours", "--from", ".", "--json"]).exits(0).json();
    let expected = json!([
        {"name": "services", "paths": ["**/*.service.ts"], "files": 4, "examples": ["src/user/user.service.ts"]},
        {"name": "tests", "paths": ["**/*.spec.ts"], "files": 2, "examples": ["src/user/user.service.spec.ts"]},
    ]);
    assert_eq!(proposed["layers"], expected);
    rules(&sandbox, &["use", "../ours"]).exits(0);
    rules(&sandbox, &["show", "src/new/new.service.ts"]).exits(0).says("rules/examples/services/user.service.ts");
}

#[test]
fn the_manuals_manifest_and_index_make_a_valid_pack() {
    let sandbox = Sandbox::new();
    let dir = pack(&sandbox, "pack", "Rule.");
    let blocks = include_str!("../../../docs/rules.md").split("```json").skip(1);
    for (file, block) in ["manifest.json", "examples/index.json"].into_iter().zip(blocks) {
        sandbox.write(dir.join(file), block.split("```").next().unwrap());
    }
    assert_eq!(rules(&sandbox, &["validate", text(&dir)]).exits(0).stdout, "acme 1.0.0 is valid: 1 layer, 1 check.\n");
}
