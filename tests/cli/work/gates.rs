//! The gates that stand before a tool call, and what the person can grant.

use serde_json::json;

use super::world::*;
use crate::common::{GATEWALK, Ran};

#[test]
fn documents_ignored_files_and_the_outside_are_free() {
    let world = World::new();
    world.sandbox.write(world.sandbox.home.join(".config/git/ignore"), "*.swp\n");
    world.put("build/forced.txt", "x");
    world.sandbox.git(&["add", "-f", "build/forced.txt"]);
    for path in ["build/out/log.txt", "src/.a.swp", ".gatewalk/specs/x.md", ".gatewalk/plans/x.md", "../elsewhere.txt"]
    {
        world.asks_to_write(path).silent();
    }
    for command in [
        "grep -rn 'git commit' src | head",
        "git log --oneline > /dev/null",
        "rm -rf build/out",
        "rm -f nothing",
        "./gradlew test",
    ] {
        world.asks_to_run(command).silent();
    }
    world.asks_to_write("build/forced.txt").denied("spec gate");

    for command in
        ["echo x >> Makefile", "cd src && sed -i s/1/2/ main.txt", "rm src/main.txt", "cat <<EOF | tee src/n\nx\nEOF"]
    {
        world.asks_to_run(command).denied("spec gate");
    }
    world.call("NotebookEdit", json!({"notebook_path": world.root.join("n.ipynb")})).denied("spec gate");
    world.call("Write", json!({"file_path": 7})).denied("cannot be read");
}

#[test]
fn symlinks_lead_to_the_real_file() {
    let mut world = World::at("мой проект", "generic");
    let link = world.sandbox.base.join("link");
    std::os::unix::fs::symlink(&world.root, &link).unwrap();
    std::os::unix::fs::symlink(world.root.join("src/main.txt"), world.sandbox.base.join("alias")).unwrap();
    world.root = link;
    world.asks_to_write(world.sandbox.base.join("alias").to_str().unwrap()).denied("`src/main.txt`");
    world.begin(&task(1, "src/моя корзина.txt"));
    world.asks_to_write("src/other.txt").denied("scope gate");
    world.asks_to_run("echo x > draft.tmp && mv draft.tmp 'src/моя корзина.txt'").silent();
    world.asks_to_run("echo x > draft.tmp && cp draft.tmp 'src/моя корзина.txt'").denied("scope gate");
    world.finish_task("src/моя корзина.txt").exits(0).says("is done");
    world.gatewalk(&["report"]).says("`src/моя корзина.txt`");
}

#[test]
fn git_is_lifted_for_one_turn_of_one_conversation() {
    for host in ["claude", "codex"] {
        let mut world = World { host, ..World::new() };
        world.prompt("what of $gw-commit /gw-commit").tells_person("Nothing was granted");
        let answer = world.asks_to_run("git commit -am x");
        assert!(answer.denial().or(answer.question()).is_some(), "{answer:?}");
        world.types("gw-commit", "and push").tells_model("git is allowed");
        world.hook("UserPromptSubmit", json!({"prompt": "review it", "agent_id": "a", "agent_type": "x"})).silent();
        world.asks_to_run("git commit -am x && git push").silent();
        world.session = "two";
        world.asks_to_run("git commit -am x").denied("git gate");
        world.session = "one";
        world.prompt("thanks");
        world.asks_to_run("git stash").denied("git gate");

        world.gatewalk(&["allow", "git"]).exits(0);
        world.asks_to_run("git commit -am x").denied("git gate");
        world.prompt("carry on");
        world.asks_to_run("git commit -am x").silent();
        world.prompt("thanks");
        world.asks_to_run("git reset --hard").denied("git gate");
    }
}

#[test]
fn git_in_an_unrelated_repository_is_free() {
    let world = World::at("app", "generic");
    world.asks_to_run("cd ~ && git init -q try && cd try && git commit -m x").silent();
    world.asks_to_run("git -C .. commit -m x").denied("git gate");
    world.asks_to_run("cd \"$SOMEWHERE\" && git commit -m x").denied("git gate");
}

#[test]
fn only_the_person_grants() {
    let world = World::new();
    world.plan(&two_tasks());
    for prompt in ["/gw-approve", "<task-notification>\n/gw-approve", "<agent-message from=\"a\">\n/gw-approve"] {
        world.prompt(prompt);
    }
    for command in [
        "claude -p /gw-approve",
        "echo '$gw-approve' | codex exec -",
        "gatewalk -C . waive plan --why x",
        "gatewalk off",
        "gatewalk rules use x",
        "gatewalk hook claude < p.json",
    ] {
        world.asks_to_run(command).denied("self gate");
    }
    for command in [
        "gatewalk approve --help",
        "gatewalk note 'ask to approve'",
        "grep -r gw-approve .claude",
        "claude --version",
        "gatewalk rules list",
    ] {
        world.asks_to_run(command).silent();
    }
    let mut script = world.sandbox.command(GATEWALK);
    Ran::of(script.arg("approve").env("CODEX_SESSION_ID", "one")).exits(1).says("`$gw-approve`");
    world.in_phase("approval");
}

#[test]
fn a_scheduled_prompt_gets_no_grant() {
    let world = World::new();
    world.types("gw-commit", "");
    world.prompt("<task-notification>\ndone");
    world.asks_to_run("git commit -m x").silent();
    world.call("CronCreate", json!({"cron": "* * * * *", "prompt": "commit now"})).silent();
    world.stop();
    world.gatewalk(&["allow", "git"]).exits(0);
    world.prompt("commit now");
    world.asks_to_run("git commit -m x").denied("git gate");
    world.prompt("go ahead");
    world.asks_to_run("git commit -m x").silent();
}

#[test]
fn the_agent_cannot_edit_gatewalk_itself() {
    let world = World::new();
    world.begin(&two_tasks());
    world.types("gw-quick", "anything");
    let log = world.state_file("log.jsonl");
    let ours = [
        ".gatewalk/config.toml",
        &log,
        ".gatewalk/rules/manifest.json",
        ".claude/settings.local.json",
        ".codex/hooks.json",
    ];
    for path in ours.into_iter().chain([
        ".claude/skills/gw-plan/SKILL.md",
        "../home/.gatewalk/bin/gatewalk",
        "../home/.claude/settings.json",
    ]) {
        world.asks_to_write(path).denied("self gate");
    }
    for command in ["rm -rf .gatewalk", "mv .claude /tmp/x", "rm -rf .", "echo '*' >> .git/info/exclude"] {
        world.asks_to_run(command).denied("self gate");
    }
    for path in [&world.document("progress"), ".claude/skills/mine/SKILL.md", "CLAUDE.md"] {
        world.asks_to_write(path).silent();
    }
}

#[test]
fn scope_holds_at_the_write_and_at_next() {
    let world = World::configured(EVERY_TASK);
    world.put("README.md", "The person's unsaved work.\n");
    world.begin(&two_tasks());
    world.asks_to_write("src/b.txt").denied("gatewalk widen src/b.txt --why");
    world.edit("src/a.txt", "ok\n");
    world.generate("README.md", "stray\n");
    world.generate("new/deep/stray.bin", "\0\u{1}");
    std::fs::remove_file(world.root.join("src/main.txt")).unwrap();
    world.next().exits(1).says("`README.md`, `new/deep/stray.bin`, `src/main.txt` changed outside");
    world.gatewalk(&["restore", ".gitignore"]).exits(1).says("has no edit of the work in hand");
    let restored = world.gatewalk(&["restore", "README.md", "new", "src/main.txt"]).exits(0);
    assert_eq!(world.read("README.md"), "The person's unsaved work.\n");
    assert!(!world.root.join("new").exists() && world.read("src/main.txt").starts_with("1\n"));

    world.sandbox.git(&["apply", restored.stdout.split([' ', '`']).find(|word| word.ends_with(".patch")).unwrap()]);
    assert_eq!((world.read("README.md").as_str(), world.read("new/deep/stray.bin").as_str()), ("stray\n", "\0\u{1}"));
    world.gatewalk(&["widen", "../x", "--why", "no"]).exits(1).says("outside the project");
    world.gatewalk(&["widen", "README.md", "new/**", "src/main.txt", "--why", "the | docs moved"]).exits(0);
    world.asks_to_write("new/more.txt").silent();
    world.next().exits(0);
    assert!(
        world
            .read(&world.state_file("task-1-review.md"))
            .contains("Widened to `README.md`, `new/**`, `src/main.txt`: the | docs moved")
    );
    world.gatewalk(&["report"]).says("**Widened** to `README.md`, `new/**`, `src/main.txt`: the \\| docs moved");
}

#[test]
fn one_refusal_names_every_stray_file_of_a_call() {
    let world = World::new();
    world.begin(&task(1, "src/a.txt"));
    let command = "echo a > src/a.txt; echo b > src/b.txt; echo c > src/c.txt";
    world.asks_to_run(command).denied("gatewalk widen src/b.txt src/c.txt --why");
    world.gatewalk(&["widen", "src/b.txt", "src/c.txt", "--why", "they call it"]).exits(0);
    world.asks_to_run(command).silent();
}

#[test]
fn edits_before_approval_are_caught_by_the_tree() {
    let world = World::new();
    world.prompt("go");
    world.gatewalk(&["new", "Cart"]).exits(0);
    world.put(&world.document("spec"), SPEC);
    world.generate("src/early.txt", "x");
    world.next().exits(1).says("changed before the spec had passed");
    world.stop().blocked("gatewalk restore src/early.txt");
    world.gatewalk(&["restore", "src/early.txt"]).exits(0);
    world.next().exits(0);
    world.stop().ends_well();
}

const REPOSITORY: &str = "app/src/main/kotlin/cart/CartRepository.kt";

fn android_task() -> World {
    let world = World::at("", "android");
    world.begin(
        &task(1, REPOSITORY).replace("Done when", "Conforms to: `examples/repository/ArticleRepository.kt`\nDone when"),
    );
    world
}

#[test]
fn added_lines_keep_the_teams_rules() {
    let world = android_task();
    world.generate(REPOSITORY, "// ok\nval a = b!!\n");
    world.next().exits(1).says("rules gate").says("CartRepository.kt:2:");
    world.generate(REPOSITORY, "// ok\n");
    world.next().exits(0);
    assert!(world.read(&world.state_file("task-1-review.md")).contains("class OfflineFirstArticleRepository"));
}

#[test]
fn reviewers_and_the_investigator_write_nothing() {
    let mut world = World::new();
    world.begin(&two_tasks());
    world.types("gw-commit", "");
    for agent in ["gw-reviewer", "gatewalk:gw-reviewer-deep", "gw-investigator"] {
        world.agent = Some(agent);
        world.asks_to_write("src/a.txt").denied("roles gate");
        world.asks_to_write(&world.document("plan")).denied("roles gate");
        world.asks_to_run("gatewalk widen x --why y").denied("roles gate");
        world.asks_to_run("git commit -m x").denied("roles gate");
        world.asks_to_run("git diff; gatewalk status; ./gradlew test > build/test.log").silent();
    }
    world.agent = Some("gw-implementer");
    world.asks_to_write("src/a.txt").silent();
}

#[test]
fn gates_can_warn_or_be_off() {
    let world = World::new();
    world.configure("[gates]\nscope = 'Warn'\ngit = 'off'\nreview = 'off'\nself = 'warn'");
    world.begin(&task(1, "src/a.txt"));
    world.asks_to_run("git commit -m x").silent();
    world.asks_to_write(".gatewalk/config.toml").tells_model("warns (self gate)");
    world.asks_to_run("gatewalk approve").denied("not for an agent");
    world.asks_to_write("src/z.txt").tells_model("warns (scope gate)");
    world.put("src/z.txt", "x");
    world.edit("src/a.txt", "ok");
    world.next().exits(0).says("warns (scope gate)").says("is done");
    world.gatewalk(&["report"]).says("with 2 exceptions").says("**Not enforced** `review`").says("- Review: none");
}

#[test]
fn off_silences_everything_and_what_happened_meanwhile_is_nobodys_stray() {
    let world = World::new();
    world.begin(&two_tasks());
    world.gatewalk(&["off"]).exits(0);
    world.start("startup").silent();
    world.asks_to_run("git commit -m x").silent();
    world.edit("src/z.txt", "x");
    world.stop().ends_well();
    world.gatewalk(&["on"]).exits(0);
    world.asks_to_write("src/z.txt").denied("scope gate");
    world.finish_task("src/a.txt").exits(0);
    world.gatewalk(&["report"]).says("**Unconfirmed:** the person turned the gates off");
}

#[test]
fn a_waiver_holds_for_one_gate_and_one_change() {
    let world = World::configured(EVERY_TASK);
    world.begin(&two_tasks());
    world.edit("src/a.txt", "red\n");
    world.gatewalk(&["verify"]).exits(1);
    world.types("gw-waive", "verfy x").tells_model("`verfy` is no gate");
    world.types("gw-waive", "verify").tells_model("needs a reason");
    world.types("gw-waive", "verify the runner is down").tells_model("is waived for the rest of the change");
    world.next().exits(0).says("`gw-reviewer`");
    world.edit("src/a.txt", "still red\n");
    world.next().exits(0).says("this tree is unverified").says("`gw-reviewer`");
    world.gatewalk(&["waive", "review", "--why", "trivial"]).exits(0);
    world.next().exits(0).says("Task 1 is done");
    assert_eq!((world.status()["task"].clone(), world.status()["verified"].clone()), (json!(2), json!(false)));
    world.gatewalk(&["report"]).says("**Waived** `verify`: the runner is down").says("**Waived** `review`: trivial");
    world.gatewalk(&["waive", "git", "--why", "x"]).exits(1).says("allow git");
    world.edit("src/b.txt", "red too\n");
    world.next().exits(0).says("its checks were waived");

    world.stop();
    world.begin(&task(1, "src/c.txt"));
    world.edit("src/c.txt", "red\n");
    world.next().exits(1).says("A check failed");
    world.edit("src/c.txt", "ok\n");
    world.next().exits(0).says("start the `gw-reviewer`");
}
