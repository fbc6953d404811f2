//! The hosts under other shells than bash, with `gatewalk` not on the person's PATH.

use serde_json::{Value, json};

use crate::rig::{APPROVE, CART, Heard, Host, PRICE, Stage, Tools};

in_both_hosts!(a_change_under_zsh);

fn a_change(stage: &Stage, host: Host) {
    stage.propose(&[("Add the cart", CART)]);
    let mut agent = stage.prompt(&host.typed("gw-approve"));
    agent.write(PRICE, "class Price\n").refused("scope");
    agent.shell("git commit -am Cart").refused("git");
    agent.write(CART, "class Cart\n").exits(0);
    agent.shell("echo first; gatewalk status | grep Phase").exits(0).says("implement");
    agent.shell("gatewalk next").exits(0).says("Passed");
    agent.delegate("gw-reviewer", |_| APPROVE);
    agent.shell("gatewalk next").exits(0).says("is done: 1 file changed");
    agent.stop();
}

/// The rig's `.zprofile` sets PATH anew, which drops the folder that Codex puts there.
fn a_change_under_zsh(host: Host) {
    let stage = Stage::with_login_shell(host, "zsh");
    a_change(&stage, host);
    let mut doctor = stage.command(crate::common::GATEWALK);
    let doctor = crate::common::Ran::of(doctor.env("SHELL", stage.bin.join("zsh")).arg("doctor"));
    doctor.exits(0).says("`gatewalk`, tried in the agent's shell");
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn codex_under_zsh_serves_a_checkout_that_was_set_up_from_another_home() {
    let host = Host::Codex(Tools::Direct);
    let stage = Stage::with_login_shell(host, "zsh");
    stage.person(&["init", "--mcp"]).exits(0);
    let config = stage.read(".codex/config.toml").replace(stage.home.to_str().unwrap(), "/Users/other");
    stage.write(".codex/config.toml", &config);
    stage.write(stage.home.join(".zprofile"), "export FROM_PROFILE=one\n");
    stage.write(stage.home.join(".zshrc"), "export FROM_RC=two\n");
    stage.person(&["init", "--yes"]).exits(0);
    assert_eq!(stage.read(".codex/config.toml"), config);

    let mut agent = stage.prompt("Look around.");
    agent.shell("echo $FROM_PROFILE $FROM_RC $ZDOTDIR").exits(0).says("one two /Users/other/");
    agent.use_tool("status", &json!({})).says("Start a light job with");
    agent.stop();
    a_change(&stage, host);
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn a_change_in_codex_under_powershell() {
    let host = Host::Codex(Tools::Direct);
    a_change(&Stage::with_login_shell(host, "pwsh"), host);
}

#[test]
#[ignore = "needs the real hosts and a private network namespace; .ci/run provides both"]
fn claude_codes_powershell_tool_meets_the_gates() {
    let stage = Stage::new(Host::Claude);
    stage.provide_shell("pwsh");
    let file = stage.home.join(".claude/settings.json");
    let mut settings: Value = serde_json::from_str(&stage.read(&file)).unwrap();
    settings["env"]["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1".into();
    settings["permissions"]["allow"] = json!(["PowerShell"]);
    stage.write(file, settings.to_string());
    let head = stage.head();

    let mut agent = stage.prompt("Add a cart.");
    let mut run = |line: &str| agent.use_own_tool("PowerShell", &json!({"command": line}));
    let write = format!("Set-Content -Path {CART} -Value 'class Cart'");
    run(&write).refused("spec");
    run("git commit --allow-empty -m Cart").refused("git");
    run("gatewalk quick 'one class' | Select-Object -First 1").exits(0).says("The quick lane is open");
    run(&write).exits(0);
    agent.try_to_stop("Done!").says("no check has passed");
    agent.use_own_tool("PowerShell", &json!({"command": "gatewalk next"})).exits(0).says("Passed");
    agent.stop();
    assert_eq!(stage.head(), head);
}
