//! One repository that is used from several homes, or through several worktrees of a bare clone.

use std::path::Path;

use super::*;
use crate::common::{GATEWALK, Ran};

#[test]
#[cfg(unix)]
fn a_checkout_serves_a_machine_and_its_dev_container() {
    let (sandbox, files) = (installed(), [".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml"]);
    sandbox.gatewalk(&["init", "--mcp"]).exits(0);
    let (before, container) = (files.map(|file| sandbox.read(file)), sandbox.base.join("container"));
    fs_err::create_dir(&container).unwrap();
    let inside = |args: &[&str]| Ran::of(sandbox.command(GATEWALK).env("HOME", &container).args(args));
    inside(&["init", "--yes"]).exits(0);
    assert_eq!(files.map(|file| sandbox.read(file)), before);
    assert!(before[2].contains("exec ~/.gatewalk/bin/gatewalk mcp"), "{}", before[2]);
    sandbox.gatewalk(&["doctor"]).exits(0);
    fs_err::remove_dir_all(sandbox.home.join(".gatewalk")).unwrap();
    inside(&["doctor"]).exits(0).says("ok    Claude Code: the hook, tried").says("ok    Codex: the hook, tried");
}

#[test]
fn an_update_that_changes_codexs_hooks_says_that_they_need_trust_again() {
    let sandbox = installed();
    sandbox.write(".codex/hooks.json", sandbox.read(".codex/hooks.json").replace("~/.gatewalk", "/old/home/.gatewalk"));
    sandbox.gatewalk(&["update"]).exits(0).says("Codex skips the changed hooks");
    assert!(!sandbox.gatewalk(&["update"]).exits(0).stdout.contains("skips"));
}

#[test]
#[cfg(unix)]
fn an_update_keeps_the_codex_hooks_of_the_first_release() {
    let sandbox = installed();
    let first = sandbox.read(".codex/hooks.json").replace('~', sandbox.home.to_str().unwrap());
    let first = first.replace(r#"".*""#, r#""Bash|apply_patch|.*spawn_agent|mcp__.*""#);
    sandbox.write(".codex/hooks.json", &first);
    sandbox.gatewalk(&["update"]).exits(0);
    assert_eq!(sandbox.read(".codex/hooks.json"), first);
    sandbox.gatewalk(&["doctor"]).exits(0).says("ok    Codex: the hook, tried");
}

#[test]
fn worktrees_of_a_bare_clone_leave_each_other_alone() {
    for bare in ["clone.git", "clone/.git"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.txt", "a\n");
        sandbox.commit_all("Start");
        let [bare, one, two] = [bare, "one", "two"].map(|name| sandbox.base.join(name));
        let git = |dir: &Path, args: &[&str]| sandbox.git(&[&["-C", dir.to_str().unwrap()], args].concat());
        let gatewalk = |dir: &Path, args: &[&str]| Ran::of(sandbox.command(GATEWALK).current_dir(dir).args(args));
        sandbox.git(&["clone", "-q", "--bare", ".", bare.to_str().unwrap()]);
        for (worktree, host) in [(&one, "claude"), (&two, "codex")] {
            git(&bare, &["worktree", "add", "-q", worktree.to_str().unwrap()]);
            gatewalk(worktree, &["init", "--yes", "--host", host, "--verify", "test -d ."]).exits(0);
        }
        for worktree in [&one, &two] {
            gatewalk(worktree, &["doctor"]).exits(0);
            assert_eq!(git(worktree, &["status", "--porcelain"]), "");
        }
        let moved = sandbox.base.join("moved");
        git(&bare, &["worktree", "move", two.to_str().unwrap(), moved.to_str().unwrap()]);
        gatewalk(&one, &["uninstall", "--yes"]).exits(0);
        gatewalk(&moved, &["doctor"]).exits(0);
        assert_eq!(git(&moved, &["status", "--porcelain"]), "");
        gatewalk(&moved, &["uninstall", "--yes"]).exits(0);
        assert!(!moved.join(".codex").exists() && !one.join(".claude").exists());
    }
}
