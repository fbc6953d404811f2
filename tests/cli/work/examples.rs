//! The `examples` gate: which edits need an example, which one, and what counts as having seen it.

use serde_json::{Value, json};

use super::world::{Answer, World, task};

const REPOSITORY: &str = "app/cart/CartRepository.kt";
const ARTICLES: &str = "examples/repository/ArticleRepository.kt";
const BOOKMARKS: &str = "examples/repository/BookmarkRepository.kt";

fn code(lines: usize) -> String {
    (0..lines).map(|line| format!("val line{line} = 0\n")).collect()
}

/// A task that may write anywhere in `app`, in a conversation that has seen nothing.
fn android_task(citation: &str) -> World {
    let world = World::at("", "android");
    world.put("old/OldRepository.kt", &code(50));
    world.sandbox.commit_all("Add a repository");
    let files = format!("Files: `{REPOSITORY}`, `app/**`, `old/**`\n{citation}");
    world.begin(&task(1, REPOSITORY).replace(&format!("Files: `{REPOSITORY}`"), &files));
    world.start("compact");
    world
}

fn citing(example: &str) -> World {
    android_task(&format!("Conforms to: `{example}`"))
}

/// Makes the project's copy of the pack a team's.
fn adopt_pack(world: &World) {
    let hash = "0".repeat(64);
    world.put(".gatewalk/rules.lock", &format!("version = 1\nsource = '../rules'\nhash = 'sha256:{hash}'\n"));
}

fn write(world: &World, path: &str, content: &str) -> Answer {
    world.call("Write", json!({"file_path": world.root.join(path), "content": content}))
}

fn after(world: &World, tool: &str, input: Value, response: Value) {
    world.hook("PostToolUse", json!({"tool_name": tool, "tool_input": input, "tool_response": response})).silent();
}

fn ran(world: &World, command: &str, output: &str) {
    after(world, "Bash", json!({"command": command}), json!({"stdout": output}));
}

#[test]
fn the_refusal_carries_the_cited_example_and_the_retry_passes() {
    let mut world = citing(BOOKMARKS);
    let file = world.root.join(".gatewalk/rules").join(BOOKMARKS);
    after(
        &world,
        "Read",
        json!({"file_path": file}),
        json!({"file": {"startLine": 1, "numLines": 3, "totalLines": 30}}),
    );
    ran(&world, &format!("cat .gatewalk/rules/{BOOKMARKS} | head -3; cat .gatewalk/rules/{ARTICLES}"), "");
    ran(&world, "gatewalk next | head -3", "Brief: ...");
    write(&world, REPOSITORY, &code(6)).denied(world.sandbox.read(&file).trim_end());
    write(&world, REPOSITORY, &code(6)).silent();

    world.agent = Some("helper");
    write(&world, REPOSITORY, &code(6)).denied("examples gate");
    world.agent = Some("gw-implementer");
    world.subagent_starts("gw-implementer").tells_model(&format!("(end of {BOOKMARKS})")).tells_model("it wins");
    write(&world, REPOSITORY, &code(6)).silent();

    world.agent = None;
    world.start("compact");
    world.configure("[gates]\nexamples = 'warn'");
    write(&world, REPOSITORY, &code(6)).tells_model(&format!("(end of {BOOKMARKS})"));
    write(&world, REPOSITORY, &code(6)).silent();
}

#[test]
fn whatever_showed_the_example_counts() {
    let world = citing(ARTICLES);
    let example = format!(".gatewalk/rules/{ARTICLES}");
    let shown = world.gatewalk(&["rules", "show", REPOSITORY]).says("it wins").stdout;
    let whole = json!({"file": {"startLine": 1, "numLines": 33, "totalLines": 33}});
    let tool = |answer| after(&world, "mcp__gatewalk__rules_for_path", json!({"path": REPOSITORY}), answer);
    let ways: [&dyn Fn(); 8] = [
        &|| after(&world, "Read", json!({"file_path": world.root.join(&example)}), whole.clone()),
        &|| ran(&world, &format!("cat {example}"), ""),
        &|| ran(&world, &format!("nl -ba {example} | sed -n '1,200p'"), ""),
        &|| ran(&world, "gatewalk next", &world.next().stdout),
        &|| ran(&world, "gatewalk rules show x", &shown),
        &|| {
            ran(
                &world,
                "gatewalk rules show x --json",
                &world.gatewalk(&["rules", "show", REPOSITORY, "--json"]).stdout,
            )
        },
        &|| tool(json!([{"type": "text", "text": shown}])),
        &|| tool(json!({"content": [{"type": "text", "text": shown}]})),
    ];
    for (at, show) in ways.iter().enumerate() {
        world.start("compact");
        show();
        assert_eq!(write(&world, REPOSITORY, &code(6)).0, Value::Null, "way {at}");
    }
}

#[test]
fn small_edits_and_moves_need_no_example() {
    let world = citing(ARTICLES);
    adopt_pack(&world);
    let old = "old/OldRepository.kt";
    let edit = |old_string: &str, new_string: &str, everywhere: bool| {
        let file = world.root.join(old);
        world.call(
            "Edit",
            json!({"file_path": file, "old_string": old_string, "new_string": new_string, "replace_all": everywhere}),
        )
    };
    write(&world, REPOSITORY, &code(5)).silent();
    write(&world, old, &code(89)).silent();
    edit("val", "var", true).silent();
    for line in [
        format!("git mv {old} {REPOSITORY}"),
        format!("cp {old} {REPOSITORY}"),
        format!("echo '{}' > {REPOSITORY}; rm {old}", code(50)),
        format!("sed -i s/a/b/ {old}"),
        format!("touch {REPOSITORY}"),
        format!("echo '{}' > app/build/GeneratedRepository.kt", code(50)),
    ] {
        assert_eq!(world.asks_to_run(&line).0, Value::Null, "{line}");
    }
    edit("val line0 = 0\n", &format!("val line0 = 0\n{}", "fun more() {}\n".repeat(40)), false).denied("examples gate");
}

#[test]
fn one_refusal_covers_every_layer_of_a_patch() {
    let mut world = citing(ARTICLES);
    world.host = "codex";
    world.put(".gatewalk/rules/examples/data/ArticleDao.kt", &code(1000));
    let added: String = code(6).lines().map(|line| format!("+{line}\n")).collect();
    let files = [REPOSITORY, "app/cart/CartDao.kt", "app/cart/CartViewModel.kt"];
    let patch: String = files.iter().map(|file| format!("*** Add File: {file}\n{added}")).collect();
    let apply = || world.call("apply_patch", json!({"command": format!("*** Begin Patch\n{patch}*** End Patch\n")}));
    let answer = apply();
    let refusal = answer.denial().unwrap();
    for part in
        [&format!("(end of {ARTICLES})"), "(end of examples/presentation/FeedViewModel.kt)", "ArticleDao.kt in full"]
    {
        assert!(refusal.contains(part), "{part} in {refusal}");
    }
    apply().silent();
}

#[test]
fn a_precedent_or_the_persons_shape_stands_in_for_the_example() {
    for citation in ["Conforms to (project precedent): `old/OldRepository.kt`", "Shape per user: one flat class"] {
        write(&android_task(citation), REPOSITORY, &code(50)).silent();
    }
}

#[test]
fn surrounding_code_wins_over_a_built_in_example_only() {
    let world = citing(ARTICLES);
    write(&world, "old/NewRepository.kt", &code(50)).silent();
    write(&world, "old/NewViewModel.kt", &code(50)).denied("FeedViewModel");
    adopt_pack(&world);
    write(&world, "old/NewRepository.kt", &code(50)).denied(ARTICLES);
    assert!(!world.gatewalk(&["rules", "show", REPOSITORY]).exits(0).stdout.contains("it wins"));
}
