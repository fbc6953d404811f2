//! Other people's skills: `skills add`, `update` and `remove`, and those that a pack lists.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;

use super::{entry, skill};
use crate::common::{Ran, Sandbox};

const LOCK: &str = ".gatewalk/skills.lock";
const INIT: [&str; 7] = ["init", "--yes", "--shared", "--host", "claude,codex,copilot", "--verify", "test -d ."];
const FOLDERS: [&str; 3] = [".claude/skills", ".agents/skills", ".github/skills"];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.gatewalk(&INIT).exits(0);
    sandbox
}

/// A repository with two sound skills and a faulty one.
fn source() -> Sandbox {
    let source = Sandbox::new();
    source.write("skills/ship/SKILL.md", skill("ship", "allowed-tools: Bash(git:*)\nversion: 2\n"));
    source.write("skills/ship/scripts/tag", "git tag\n");
    std::fs::set_permissions(source.repo.join("skills/ship/scripts/tag"), PermissionsExt::from_mode(0o755)).unwrap();
    source.write("skills/ship/inner/SKILL.md", skill("inner", "") + "Run !`date\nid` first.\n");
    source.write("skills/ship/logo.png", [0x89, 0, b'\r', b'\n']);
    source.write(".claude/skills/notes/SKILL.md", skill("notes", ""));
    source.write("template/SKILL.md", skill("other", ""));
    source.commit_all("Start");
    source
}

fn url(source: &Sandbox) -> String {
    format!("file://{}", source.repo.display())
}

fn skills(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.gatewalk(&[&["skills"], args].concat())
}

/// Each file below the hosts' folders of skills, with its bytes and whether it is executable.
fn installed(root: &Path) -> Vec<(String, Vec<u8>, bool)> {
    let walk = FOLDERS.iter().flat_map(|dir| walkdir::WalkDir::new(root.join(dir)).sort_by_file_name()).flatten();
    let describe = |file: &Path| {
        let name = file.strip_prefix(root).unwrap().display().to_string();
        (name, std::fs::read(file).unwrap(), file.metadata().unwrap().permissions().mode() & 0o100 != 0)
    };
    walk.filter(|it| it.file_type().is_file()).map(|it| describe(it.path())).collect()
}

#[test]
fn a_skill_is_shown_then_pinned_and_a_teammate_gets_the_same_bytes() {
    let (sandbox, source) = (project(), source());
    let (before, add) = (installed(&sandbox.repo), ["add", &url(&source), "--skill", "ship"]);
    let shown = skills(&sandbox, &add).exits(1).says("scripts       scripts/tag").says("add --yes");
    let shown = shown.says("when it loads: date; id (in inner/SKILL.md)");
    shown.says(r#"runs unasked  allowed-tools: "Bash(git:*)""#).says("28 bytes in every conversation");
    skills(&sandbox, &[&add[..], &["--dry-run"]].concat()).exits(0).says("+git tag").says("Binary file ship/logo.png");
    assert!(installed(&sandbox.repo) == before && !sandbox.repo.join(LOCK).exists());

    skills(&sandbox, &[&add[..], &["--yes"]].concat()).exits(0).says("Installed 1 skill");
    let ours = installed(&sandbox.repo);
    for folder in FOLDERS {
        assert!(ours.contains(&(format!("{folder}/ship/scripts/tag"), b"git tag\n".into(), true)), "{folder}");
        assert!(ours.contains(&(format!("{folder}/ship/logo.png"), vec![0x89, 0, b'\r', b'\n'], false)));
    }
    assert!(sandbox.read(LOCK).contains(source.git(&["rev-parse", "HEAD"]).trim()));
    assert_eq!(entry(&skills(&sandbox, &["list", "--json"]).json(), "ship")["origins"], json!(["added"]));
    skills(&sandbox, &["check"]).exits(0);
    sandbox.gatewalk(&["doctor", "--no-probes"]).exits(0);

    sandbox.commit_all("Share");
    source.write("skills/ship/scripts/tag", "git push\n");
    source.commit_all("Move on");
    let mate = Sandbox::new();
    mate.git(&["config", "--global", "core.autocrlf", "true"]);
    mate.git(&["pull", "-q", sandbox.repo.to_str().unwrap(), "main"]);
    mate.gatewalk(&["init", "--yes"]).exits(0).says("without asking:\n  ship: allowed-tools");
    assert!(installed(&mate.repo) == ours);
    assert_eq!(mate.git(&["status", "--porcelain"]), "");
    mate.gatewalk(&["uninstall"]).exits(0);
    assert!(FOLDERS.iter().all(|folder| !mate.repo.join(folder).exists()));
}

#[test]
fn an_update_shows_its_diff_keeps_overlays_and_changes_nothing_if_it_does_not_fit() {
    let (sandbox, source) = (project(), source());
    skills(&sandbox, &["add", &url(&source), "--yes"]).exits(0).says("Installed 2 skills").says("template is left out");
    sandbox.write(".gatewalk/overlays/ship.md", "## Extend: Steps\nPush it.\n");
    source.write("README.md", "More.\n");
    source.commit_all("Leave the skills alone");
    let lock = sandbox.read(LOCK);
    skills(&sandbox, &["update", "--yes"]).exits(0).says("up to date");
    assert_eq!(sandbox.read(LOCK), lock);

    source.git(&["update-index", "--chmod=+x", "skills/ship/logo.png"]);
    source.git(&["commit", "-qm", "Change a mode"]);
    skills(&sandbox, &["update", "--yes"]).exits(0).says("scripts       logo.png");
    let lock = sandbox.read(LOCK);

    source.git(&["mv", "skills", "moved"]);
    source.write("moved/ship/SKILL.md", skill("ship", "").replace("Tag it", "Sign it"));
    source.write(".claude/skills/notes/SKILL.md", "No frontmatter.\n");
    source.commit_all("Change them");
    skills(&sandbox, &["update"]).exits(1).says("-Tag it.\n+Sign it.").says("notes stays as it is");
    assert_eq!(sandbox.read(LOCK), lock);
    skills(&sandbox, &["update", "ship", "--yes"]).exits(0);
    assert!(sandbox.read(".claude/skills/ship/SKILL.md").ends_with("Sign it.\n\nPush it.\n"));

    source.write("moved/ship/SKILL.md", skill("ship", "").replace("Steps", "Method"));
    source.commit_all("Rename the block");
    let (lock, files) = (sandbox.read(LOCK), installed(&sandbox.repo));
    skills(&sandbox, &["update", "--yes"]).exits(1).says("stay as they were").says("no block `Steps`");
    assert!(sandbox.read(LOCK) == lock && installed(&sandbox.repo) == files);

    std::fs::remove_file(sandbox.repo.join(".gatewalk/overlays/ship.md")).unwrap();
    sandbox.write(".claude/skills/notes/SKILL.md", "Mine.\n");
    skills(&sandbox, &["remove", "shp"]).exits(1).says("did you mean `ship`?");
    skills(&sandbox, &["remove", "ship", "notes"])
        .exits(0)
        .says("Kept .claude/skills/notes/SKILL.md, which you edited");
    assert!(!sandbox.repo.join(LOCK).exists() && !sandbox.repo.join(".agents/skills/ship").exists());
    sandbox.gatewalk(&["repair"]).exits(0);
    assert!(!sandbox.repo.join(LOCK).exists());
}

#[test]
fn a_bad_source_changes_nothing() {
    let (sandbox, source, empty) = (project(), source(), Sandbox::new());
    source.write("gw-plan/SKILL.md", skill("gw-plan", ""));
    source.write("leak/SKILL.md", skill("leak", ""));
    symlink("../../home/.gitconfig", source.repo.join("leak/config")).unwrap();
    source.write("mine/SKILL.md", skill("mine", ""));
    source.write("more/ship/SKILL.md", skill("ship", ""));
    source.write("merged/SKILL.md", skill("merged", "metadata: &a {allowed-tools: Bash}\n<<: *a\n"));
    source.commit_all("More");
    empty.commit_all("Nothing");
    sandbox.write(".claude/skills/mine/SKILL.md", "Mine.\n");
    let (before, url) = (installed(&sandbox.repo), url(&source));
    for (args, why) in [
        (&["./absent"][..], "there is no folder"),
        (&[&format!("{url}-absent")], "cannot fetch"),
        (&[empty.repo.to_str().unwrap()], "there is no skill in"),
        (&[&url, "--ref", "mian"], "did you mean `main`?"),
        (&[&url, "--skill", "ship", "--skill", "note"], "did you mean `notes`?"),
        (&[&url, "--skill", "ship,template"], "but the folder is `template`"),
        (&[&url, "--skill", "gw-plan"], "are Gatewalk's"),
        (&[&url, "--skill", "more/ship,skills/ship"], "two skills are called ship"),
        (&[&url, "--skill", "merged"], "`<<` is not a known key"),
        (&[".", "--skill", "mine"], "it is installed in this project"),
        (&[&url, "--skill", "leak"], "leaves the skill"),
        (&[&url, "--skill", "mine"], ".claude/skills/mine: a skill of this name is here already"),
    ] {
        skills(&sandbox, &[&["add", "--yes"], args].concat()).exits(1).says(why);
        assert!(installed(&sandbox.repo) == before && !sandbox.repo.join(LOCK).exists(), "{args:?}");
    }
}

#[test]
fn a_marketplace_leads_to_the_commit_that_it_names_in_another_repository() {
    let (sandbox, source, market) = (project(), source(), Sandbox::new());
    source.write("skills/hooks/hooks.json", "{}");
    source.commit_all("Hooks");
    let commit = source.git(&["rev-parse", "HEAD"]).trim().to_owned();
    source.write("skills/later/SKILL.md", skill("later", ""));
    source.commit_all("Later");
    let plugins = json!({"plugins": [
        {"name": "release", "source": {"source": "git-subdir", "url": url(&source), "path": "skills", "sha": commit}},
        {"name": "near", "source": "./", "skills": ["./a"]},
        {"name": "packed", "source": {"source": "npm", "package": "x"}},
    ]});
    market.write(".claude-plugin/marketplace.json", plugins.to_string());
    ["a/one", "b/two"].iter().for_each(|it| market.write(format!("{it}/SKILL.md"), skill(&it[2..], "")));
    market.commit_all("Start");
    let add = |name: &[&str]| skills(&sandbox, &[&["add", &url(&market), "--yes", "--json"], name].concat());
    add(&[]).exits(2).says("release").says("choose with --skill");
    add(&["--skill", "packed"]).exits(1).says("comes from npm");
    add(&["--skill", "release:later"]).exits(1).says("there is no skill `later`");
    let added = add(&["--skill", "near,release"]).exits(0).says("also has hooks, which are not installed").json();
    let names: Vec<_> = added["skills"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["one", "ship"]);
    assert_eq!(added["skills"][1]["pin"]["commit"], commit);
}

#[test]
fn a_pin_outlives_its_folder_and_a_cleaned_checkout() {
    let sandbox = Sandbox::new();
    sandbox.gatewalk(&["init", "--yes", "--host", "claude"]).exits(0);
    let folder = sandbox.base.join("any name");
    sandbox.write(folder.join("SKILL.md"), skill("ship", ""));
    skills(&sandbox, &["add", folder.to_str().unwrap(), "--yes"]).exits(0);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    let before = installed(&sandbox.repo);
    std::fs::remove_dir_all(folder).unwrap();
    sandbox.git(&["clean", "-qxdf"]);
    sandbox.gatewalk(&["repair"]).exits(0);
    assert!(installed(&sandbox.repo) == before && sandbox.read(LOCK).contains("[skills.ship]"));
}

#[test]
fn a_skill_that_is_faulty_or_out_of_reach_is_left_out_and_stops_nothing() {
    let sandbox = Sandbox::new();
    let (commit, hash) = ("a".repeat(40), "b".repeat(64));
    let pin = format!("source = 'file://{}/gone'\ncommit = '{commit}'\nhash = 'sha256:{hash}'", sandbox.base.display());
    sandbox.write(LOCK, format!("version = 1\n[skills.gone]\n{pin}\n"));
    sandbox.write(".gatewalk/overlays/gone.md", "## Extend: Steps\nMore.\n");
    sandbox.write(".gatewalk/overlays/broken/SKILL.md", "No frontmatter.\n");
    sandbox.write(".gatewalk/overlays/ship/SKILL.md", skill("ship", ""));
    sandbox.write(".gatewalk/overlays/ship/run.py", "#!/usr/bin/env python3\n");
    let told = sandbox.gatewalk(&INIT).exits(0).says("Skills that were left out");
    told.says("the skill gone cannot be had").says("broken/SKILL.md:1");
    sandbox.gatewalk(&["doctor", "--no-probes"]).exits(1).says("the skill gone cannot be had");

    let script = sandbox.repo.join(".claude/skills/ship/run.py");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o644)).unwrap();
    sandbox.gatewalk(&["doctor", "--no-probes"]).says("is not executable");
    sandbox.gatewalk(&["repair"]).exits(0);
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
fn a_pack_lists_skills_but_none_that_runs_commands_unasked() {
    let (sandbox, source) = (project(), source());
    let (pack, commit) = (sandbox.base.join("pack"), source.git(&["rev-parse", "HEAD"]));
    let use_with = |name: &str, commit: &str| {
        let listed = json!([{"name": name, "source": url(&source), "commit": commit.trim()}]);
        let manifest = json!({"version": "1.0.0", "stack": "any", "overlays": "overlays", "skills": listed});
        sandbox.write(pack.join("manifest.json"), manifest.to_string());
        sandbox.write(pack.join(format!("overlays/{name}.md")), "## Extend: Steps\nFrom the pack.\n");
        sandbox.gatewalk(&["rules", "use", pack.to_str().unwrap()])
    };
    use_with("notes", "main").exits(1).says("not a full commit id");
    use_with("notes", &commit).exits(0).says("The pack brings the skill notes");
    assert!(sandbox.read(".agents/skills/notes/SKILL.md").ends_with("From the pack.\n"));
    use_with("ship", &commit).exits(1).says("`gatewalk skills add` shows what it runs");
    assert!(!sandbox.repo.join(".agents/skills/ship").exists());
}
