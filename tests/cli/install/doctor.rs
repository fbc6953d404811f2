use serde_json::json;

use super::*;
use crate::common::{GATEWALK, Ran};

#[test]
fn a_fresh_install_is_healthy() {
    let sandbox = installed();
    let ran = sandbox.gatewalk(&["doctor"]).exits(0);
    ran.says("ok    Claude Code: the hook, tried").says("ok    Codex: the hook, tried").says("not on PATH");
    sandbox.gatewalk(&["repair"]).exits(0).says("Nothing to repair");
}

#[test]
fn the_trial_of_a_hook_is_no_refusal_on_the_record() {
    let sandbox = installed();
    sandbox.gatewalk(&["quick", "a fix"]).exits(0);
    let log = sandbox.read(".gatewalk/state/log.jsonl");
    sandbox.gatewalk(&["doctor"]).exits(0).says("the hook, tried");
    sandbox.gatewalk(&["doctor", "--no-probes"]).exits(0).says("the hook, tried");
    assert_eq!(sandbox.read(".gatewalk/state/log.jsonl"), log);
}

#[test]
fn without_an_install_it_is_not_healthy() {
    Sandbox::new().gatewalk(&["doctor"]).exits(1).says("gatewalk init");
}

#[test]
fn what_doctor_finds_repair_fixes() {
    let sandbox = installed();
    let cases = [
        ("rm -r .claude .codex .agents .gatewalk ../home/.gatewalk", "is missing"),
        ("rm .claude/skills/gw-plan/SKILL.md", "gw-plan/SKILL.md: is missing"),
        (": > .claude/skills/gw-plan/SKILL.md", "gw-plan/SKILL.md: is not as"),
        (": > ../home/.gatewalk/shell/path.sh", "path.sh: is not as"),
        ("echo '{}' > .codex/hooks.json", "hooks.json: is not as"),
        ("sed -i.bak 's/Read|//' .claude/settings.local.json", "settings.local.json: is not as"),
        ("chmod -x ../home/.gatewalk/bin/gatewalk", "is stale"),
        ("echo mine >> .gatewalk/rules/manifest.json", "FAULT the rules, against"),
        ("echo extra > .gatewalk/rules/extra.md", "FAULT the rules, against"),
        ("mkdir -p .gatewalk/state; printf 'junk\\n' >> .gatewalk/state/log.jsonl", "FAULT the workflow's state"),
    ];
    for (damage, symptom) in cases {
        crate::common::Ran::of(sandbox.command("sh").args(["-c", damage])).exits(0);
        sandbox.gatewalk(&["doctor"]).exits(1).says(symptom).says("fix: ");
        sandbox.gatewalk(&["repair"]).exits(0);
        sandbox.gatewalk(&["doctor"]).exits(0);
    }
    let saved = format!("{:?}", tree(&sandbox.repo.join(".gatewalk/saved")));
    assert!(saved.contains("mine") && saved.contains("extra"));
}

#[test]
fn it_names_what_the_person_put_in_the_way() {
    let sandbox = installed();
    for (path, text, symptom) in [
        ("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        (".claude/settings.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        ("../home/.codex/config.toml", "[features]\nhooks = false", "switched off"),
        ("../home/.claude/skills/gw-plan/SKILL.md", "mine", "`gw-plan` hides the project's"),
        ("../home/.agents/skills/gw-plan/SKILL.md", "mine", "`gw-plan` competes"),
    ] {
        sandbox.write(path, text);
        sandbox.gatewalk(&["doctor"]).exits(1).says(symptom);
        sandbox.gatewalk(&["init"]).exits(0).says(symptom);
        std::fs::remove_file(sandbox.repo.join(path)).unwrap();
    }
    sandbox.gatewalk(&["off"]).exits(0);
    sandbox.gatewalk(&["doctor"]).exits(1).says("gatewalk on");
    sandbox.gatewalk(&["on"]).exits(0);
    sandbox.write(CONFIG, sandbox.read(CONFIG).replace("# scope = \"warn\"", "self = \"off\""));
    sandbox.gatewalk(&["doctor"]).exits(0).says("hook was not tried");

    sandbox.write(CLAUDE, "{\n,}");
    let fault = &sandbox.gatewalk(&["doctor", "--json"]).exits(1).json()["faults"][0];
    assert_eq!((&fault["file"], &fault["line"]), (&json!(CLAUDE), &json!(2)));
}

/// Both programs are stand-ins that answer as `codex app-server` and `claude doctor` were seen to.
#[test]
fn it_asks_the_hosts_on_path_unless_told_not_to() {
    let sandbox = installed();
    let hook = |status: &str, enabled: bool| json!([{"command": "/x/gatewalk hook codex", "trustStatus": status, "enabled": enabled}]);
    for (hooks, code, text) in [
        (json!([]), 1, "the folder is not trusted"),
        (hook("modified", true), 1, "1 of Gatewalk's 1 hooks are not trusted"),
        (hook("trusted", false), 1, "disabled in Codex"),
        (hook("trusted", true), 0, "ok    Codex: asked whether it will run the hooks"),
    ] {
        let reply = json!({"id": 2, "result": {"data": [{"hooks": hooks}]}});
        program(&sandbox, "codex", &format!("echo '{{\"id\": 1}}'; echo '{reply}'; exec cat"));
        sandbox.gatewalk(&["doctor"]).exits(code).says(text);
    }
    program(&sandbox, "codex", "exit 1");
    program(
        &sandbox,
        "claude",
        &format!("printf 'Invalid settings\\n- %s/{CLAUDE} › model: Expected string\\n' \"$PWD\""),
    );
    sandbox.gatewalk(&["doctor"]).exits(1).says("Codex could not be asked").says("says: model: Expected string");
    sandbox.gatewalk(&["doctor", "--no-probes"]).exits(0);
}

#[test]
fn it_names_a_checks_program_that_is_missing() {
    let sandbox = installed();
    sandbox.gatewalk(&["init", "--yes", "--verify", "test -d . && no-such-tool -q"]).exits(0);
    sandbox.gatewalk(&["doctor"]).exits(1).says("a check runs `no-such-tool`, which is not found");
}

#[test]
#[cfg(unix)]
fn it_tries_gatewalk_in_the_agents_shell() {
    let sandbox = installed();
    let doctor = || Ran::of(sandbox.command(GATEWALK).env("SHELL", sandbox.bin.join("bash")).arg("doctor"));
    sandbox.write("../home/.profile", format!("export PATH='{}'\n", sandbox.bin.display()));
    doctor().exits(0).says("ok    Claude Code: `gatewalk`, tried").says("ok    Codex: `gatewalk`, tried");
    // The person's own value of this variable is left alone.
    sandbox.write(".codex/config.toml", sandbox.read(".codex/config.toml").replace("path.sh", "mine.sh"));
    doctor().exits(1).says("FAULT Codex: `gatewalk`, tried").says("first on PATH");
}
