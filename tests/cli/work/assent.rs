//! Approving a plan, and doing without one, in plain words.

use serde_json::json;

use super::world::*;

fn shown(host: &'static str) -> World {
    let world = World { host, ..World::new() };
    world.plan(&two_tasks());
    world
}

#[test]
fn assent_straight_after_the_plan_approves_it_and_hands_over_the_brief() {
    for (host, prompt) in [("claude", "looks good, go ahead"), ("codex", "да")] {
        let world = shown(host);
        world.prompt(prompt).tells_model("Write only: `src/a.txt`").tells_person("is approved");
        world.asks_to_write("src/a.txt").silent();
    }
}

#[test]
fn assent_approves_after_a_clear_and_nothing_says_to_wait() {
    let mut world = shown("claude");
    world.session = "cleared";
    world.start("clear").tells_model("You are told when the person approves it");
    world.prompt("yes").tells_person("is approved");
    world.in_phase("implement");
}

#[test]
fn more_than_assent_approves_nothing() {
    let world = shown("claude");
    for prompt in ["yes, but use a database", "no", "ok?", "yes if the tests pass", "```\nyes\n```"] {
        world.prompt(prompt);
        world.next().exits(0).says("not approved yet");
        world.stop().ends_well();
    }
    world.prompt("yes").tells_person("is approved");
}

#[test]
fn a_later_yes_answers_something_else_until_the_plan_is_shown_again() {
    for host in ["claude", "codex"] {
        let world = shown(host);
        world.prompt("Why a file?");
        world.stop();
        world.prompt("yes").tells_person(if host == "codex" { "`$gw-approve` always" } else { "`/gw-approve` always" });
        world.next().exits(0).says("not approved yet");
        world.stop();
        world.prompt("yes").tells_person("is approved");
    }
}

#[test]
fn a_yes_in_another_conversation_approves_nothing() {
    let mut world = World { session: "other", ..World::new() };
    world.prompt("What does this do?");
    world.stop();
    world.session = "one";
    world.plan(&two_tasks());
    world.session = "other";
    world.prompt("yes").tells_person("Nothing was granted");
    world.in_phase("approval");
}

#[test]
fn a_yes_approves_no_terms_that_were_not_shown() {
    let world = shown("claude");
    world.put(&world.document("plan"), &two_tasks().replace("grep -q ok 'src/b.txt'", "rm -r src"));
    world.prompt("yes").tells_person("Verify: `rm -r src`");
    world.in_phase("approval");
    world.stop();
    world.prompt("yes").tells_person("is approved");
}

#[test]
fn the_agent_cannot_say_yes_for_the_person() {
    let world = shown("claude");
    for command in ["claude -p yes", "echo 'go ahead' | codex exec -", "claude -p 'just do it, no plan'"] {
        world.asks_to_run(command).denied("self gate");
    }
    world.hook("UserPromptSubmit", json!({"prompt": "yes", "agent_id": "a", "agent_type": "x"}));
    world.prompt("<task-notification>\nyes");
    world.call("CronCreate", json!({"cron": "* * * * *", "prompt": "go ahead"})).silent();
    world.stop();
    world.prompt("go ahead").silent();
    world.in_phase("approval");
    world.prompt("yes").tells_person("is approved");
}

#[test]
fn asking_for_no_plan_opens_the_lane_without_limits_for_one_turn() {
    for (host, prompt) in [("claude", "Add the login. Just do it, no plan"), ("codex", "просто сделай, без плана")]
    {
        let world = World { host, ..World::new() };
        world.prompt(prompt).tells_person("without its limits");
        world.shell(&format!("mkdir src/auth && cat > src/auth/login.txt <<'EOF'\n{}EOF", lines("a", 200))).exits(0);
        world.next().exits(0).says("Passed").says("The quick fix is finished.");
        world.stop().ends_well();
        world.prompt("Don't just do it, I want a plan").silent();
        world.asks_to_write("src/auth/login.txt").denied("no change is open");
    }
}

#[test]
fn with_plain_words_off_only_the_commands_count() {
    let world = World::configured("[person]\nplain_words = false");
    world.plan(&two_tasks());
    for prompt in ["yes", "Just do it, no plan"] {
        world.prompt(prompt);
        world.asks_to_write("src/a.txt").denied("plan gate");
        assert!(!world.next().exits(0).says("type `/gw-approve`").stdout.contains("say yes"));
        world.stop();
    }
    world.types("gw-approve", "").tells_person("is approved");
}

#[test]
fn an_approval_and_another_command_in_one_message_both_count() {
    for (host, second) in [("claude", "/gw-commit"), ("codex", "$gw-commit")] {
        let world = shown(host);
        world.types("gw-approve", second).tells_model("git is allowed").tells_person("is approved");
        world.asks_to_run("echo ok > src/a.txt && git commit -am Cart").silent();
    }
}
