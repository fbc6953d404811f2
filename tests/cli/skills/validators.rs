//! What Gatewalk writes, judged by the formats' own validators.

use std::path::PathBuf;

use super::team_project;
use crate::common::{Ran, Sandbox};

pub fn program(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable} to the program's absolute path")).into()
}

/// Runs the reference validator on each of the `expected` skills in `dir`.
fn validate_skills(sandbox: &Sandbox, dir: &str, expected: usize) {
    let validate =
        |skill: &PathBuf| Ran::of(sandbox.command(program("GATEWALK_TEST_SKILLS_REF")).arg("validate").arg(skill));
    let skills: Vec<_> = std::fs::read_dir(sandbox.repo.join(dir))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|it| it.is_dir())
        .collect();
    assert_eq!(skills.len(), expected);
    for skill in &skills {
        validate(skill).exits(0).says("Valid skill");
    }
    sandbox.write("bad/SKILL.md", super::skill("bad", "model: haiku\n"));
    validate(&sandbox.repo.join("bad")).exits(1).says("model");
}

#[test]
#[ignore = "needs `agentskills` from the PyPI package skills-ref, named by GATEWALK_TEST_SKILLS_REF"]
fn installed_codex_skills_pass_the_reference_validator() {
    for (platform, skills) in [("android", 12), ("ios", 10), ("generic", 10)] {
        let sandbox = Sandbox::new();
        sandbox.gatewalk(&["init", "--yes", "--host", "codex", "--platform", platform]).exits(0);
        // The one key outside the specification keeps the person's commands from the models of other agents.
        for name in ["gw-approve", "gw-commit", "gw-quick", "gw-waive"] {
            let file = format!(".agents/skills/{name}/SKILL.md");
            sandbox.write(&file, sandbox.read(&file).replace("disable-model-invocation: true\n", ""));
        }
        validate_skills(&sandbox, ".agents/skills", skills);
    }
}

#[test]
#[ignore = "needs `agentskills` from the PyPI package skills-ref, named by GATEWALK_TEST_SKILLS_REF"]
fn packed_skills_pass_the_reference_validator() {
    let sandbox = team_project();
    sandbox.gatewalk(&["skills", "pack", "out", "--format", "skills"]).exits(0);
    validate_skills(&sandbox, "out", 14);
}

#[test]
#[ignore = "needs Claude Code, named by GATEWALK_TEST_CLAUDE, and `unshare -n`"]
fn the_plugin_passes_claude_plugin_validate() {
    let sandbox = team_project();
    sandbox.gatewalk(&["skills", "pack", "out", "--format", "plugin"]).exits(0);
    let validate = |path: &str| {
        let mut command = sandbox.command(which::which("unshare").unwrap());
        command.arg("-n").arg(program("GATEWALK_TEST_CLAUDE")).args(["plugin", "validate", path]);
        command.env("XDG_RUNTIME_DIR", sandbox.base.join("tmp")).env("ANTHROPIC_API_KEY", "dummy");
        Ran::of(command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_AUTOUPDATER", "1"))
    };
    // Given the folder, it reads the marketplace; given the manifest, the plugin.
    for path in ["out", "out/.claude-plugin/plugin.json"] {
        validate(path).exits(0).says("Validation passed\n").says("gw-reviewer-deep");
    }
    sandbox.write("out/.claude-plugin/plugin.json", "{}");
    validate("out/.claude-plugin/plugin.json").exits(1).says("name");
}
