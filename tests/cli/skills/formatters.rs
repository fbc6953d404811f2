//! Gatewalk's files beside the project's own formatters, linters and spell checks.

use super::validators::program;
use crate::common::{Ran, Sandbox};
use crate::work::world::{World, two_tasks};

const ALL_HOSTS: [&str; 4] = ["init", "--yes", "--host", "claude,codex,copilot"];

fn tool(sandbox: &Sandbox, line: &str) -> Ran {
    let (name, args) = line.split_once(' ').unwrap();
    let mut command = sandbox.command(program("GATEWALK_TEST_NODE"));
    Ran::of(command.arg(program("GATEWALK_TEST_FORMATTERS").join(name)).args(args.split(' ')))
}

#[test]
#[ignore = "needs Node.js, Prettier, Biome, markdownlint-cli2 and CSpell; .ci/run provides them"]
fn green_checks_stay_green_under_any_style() {
    let world = World::at("", "android");
    let sandbox = &world.sandbox;
    sandbox.gatewalk(&["uninstall", "--purge", "--yes"]).exits(0);
    sandbox.write(".prettierrc.yaml", "useTabs: true\nproseWrap: always\nprintWidth: 40\nsingleQuote: true\n");
    sandbox.write("biome.json", "{\n\t\"root\": true\n}\n");
    sandbox.write(".markdownlint.yaml", "default: true\n");
    sandbox.write("cspell.yaml", "enableGlobDot: true\nignorePaths: [.git]\n");
    sandbox.write("README.md", "# Shop\n");
    let checks = ["prettier --check .", "biome ci .", "markdownlint-cli2 **/*.md", "cspell --no-progress **"];
    checks.iter().for_each(|check| drop(tool(sandbox, check).exits(0)));
    sandbox.commit_all("Style");
    sandbox.gatewalk(&[&ALL_HOSTS[..], &["--platform", "android", "--verify", "test -d src"]].concat()).exits(0);
    world.begin(&two_tasks());
    checks.iter().for_each(|check| drop(tool(sandbox, check).exits(0)));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.git(&["rm", "-q", ".prettierrc.yaml"]);
    sandbox.write(".claude/worktrees/other/bad.js", "a  =  1");
    tool(sandbox, "prettier --check .claude").exits(1).says("bad.js");
    sandbox.write("bad.json", "{\"a\":   1}");
    tool(sandbox, checks[0]).exits(1).says("bad.json");
}

#[test]
#[ignore = "needs Node.js, Prettier, Biome and markdownlint-cli2; .ci/run provides them"]
fn in_folders_of_the_projects_own_its_files_are_still_checked_and_ours_pass() {
    let sandbox = Sandbox::new();
    for folder in [".claude", ".claude/agents", ".codex", ".github/agents", ".github/hooks"] {
        sandbox.write(format!("{folder}/own.md"), "# Own\n");
    }
    sandbox.write("biome.json", "{}\n");
    sandbox.write(".markdownlint.yaml", "default: true\n");
    sandbox.commit_all("Start");
    sandbox.gatewalk(&ALL_HOSTS).exits(0);
    let checks = ["prettier --check .", "biome ci .", "markdownlint-cli2 **/*.md"];
    checks.iter().for_each(|check| drop(tool(&sandbox, check).exits(0)));
    sandbox.write(".claude/own.md", "* Own\n");
    sandbox.write(".claude/own.json", "{\"a\":   1}");
    checks.iter().for_each(|check| drop(tool(&sandbox, check).exits(1).says(".claude/own.")));
}

#[test]
#[ignore = "needs Node.js and Prettier; .ci/run provides them"]
fn a_formatter_that_passes_over_our_files_is_no_drift() {
    let sandbox = Sandbox::new();
    sandbox.gatewalk(&[&ALL_HOSTS[..], &["--platform", "android", "--verify", "test -d ."]].concat()).exits(0);
    let before = sandbox.read(".claude/skills/gw-plan/SKILL.md");
    tool(&sandbox, "prettier --no-config --use-tabs --prose-wrap=always --print-width=50 --write .").exits(0);
    assert_ne!(sandbox.read(".claude/skills/gw-plan/SKILL.md"), before);
    sandbox.gatewalk(&["doctor", "--no-probes"]).exits(0);
    sandbox.write(".gatewalk/overlays/gw-plan.md", "## Extend: Tasks\nOne more rule.\n");
    let updated = sandbox.gatewalk(&["update", "--json"]).exits(0).json();
    assert_eq!([&updated["kept"], &updated["saved"]], [&serde_json::json!([]); 2]);
    assert!(sandbox.read(".claude/skills/gw-plan/SKILL.md").contains("One more rule."));
    sandbox.gatewalk(&["uninstall", "--purge", "--yes"]).exits(0);
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
}
