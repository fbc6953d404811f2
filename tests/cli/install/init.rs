use serde_json::json;

use super::*;
use crate::common::{GATEWALK, Ran};

#[test]
fn one_command_installs_for_both_hosts_and_git_sees_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.txt", "untracked");
    sandbox.gatewalk(&["init", "--yes"]).exits(0).says("trust the hooks").says("--verify");
    assert_eq!(status(&sandbox), "?? mine.txt\n");
    for path in [SKILL, ".agents/skills/gw-plan/SKILL.md", ".codex/agents/gw-reviewer.toml", ".gatewalk/rules.lock"] {
        assert!(has(&sandbox, path), "{path}");
    }
    Ran::of(sandbox.command(sandbox.home.join(".gatewalk/bin/gatewalk")).arg("--version")).exits(0);
    assert!(!sandbox.home.join(".codex").exists(), "trust is the person's to grant");

    let claude = json(&sandbox, CLAUDE);
    assert_eq!(claude["enabledPlugins"]["superpowers@claude-plugins-official"], false);
    let allowed = claude["permissions"]["allow"].to_string() + &sandbox.read(".codex/rules/gatewalk.rules");
    assert!(allowed.contains("Bash(gatewalk next:*)") && allowed.contains(r#"["gatewalk", "rules", "show"]"#));
    assert!(!allowed.contains("approve\"") && !allowed.contains("gatewalk approve"));
    assert!(sandbox.read(CODEX_CONFIG).contains("omit_skill_descriptions = false"));
}

/// Codex's trust is a hash of these, so a change here makes every user review the hooks again.
#[test]
fn hook_definitions_are_pinned_and_only_tool_hooks_fail_closed() {
    let sandbox = Sandbox::new();
    let home = sandbox.base.join("my home");
    Ran::of(sandbox.command(GATEWALK).args(["init", "--yes"]).env("GATEWALK_HOME", &home)).exits(0);
    let command = format!("'{}/bin/gatewalk' hook codex", home.display());
    let hooks = &json(&sandbox, CODEX_HOOKS)["hooks"];
    let handler = json!({"type": "command", "command": command, "timeout": 60, "onFailure": "block"});
    assert_eq!(hooks["PreToolUse"], json!([{"matcher": ".*", "hooks": [handler]}]));
    assert_eq!(hooks["Stop"], json!([{"hooks": [{"type": "command", "command": command, "timeout": 60}]}]));
    for file in [CLAUDE, CODEX_HOOKS] {
        assert_eq!(sandbox.read(file).matches("onFailure").count(), 1);
    }
    let mut shell = sandbox.command("bash");
    shell.args(["-c", "command -v gatewalk"]).env("BASH_ENV", home.join("shell/path.sh"));
    Ran::of(&mut shell).exits(0).says("my home/bin/gatewalk");
}

#[test]
fn a_second_run_changes_no_byte_and_starts_no_git() {
    let sandbox = installed();
    let before = (tree(&sandbox.repo), tree(&sandbox.home));
    std::fs::remove_file(sandbox.bin.join("git")).unwrap();
    for args in [&["init"][..], &["init", "--yes"], &["update"]] {
        sandbox.gatewalk(args).exits(0).says("nothing changed");
        assert_eq!((tree(&sandbox.repo), tree(&sandbox.home)), before);
    }
}

#[test]
fn without_consent_it_leaves_out_the_allow_list_and_tracked_files() {
    let sandbox = Sandbox::new();
    sandbox.write(CODEX_CONFIG, "model = \"x\"\n");
    sandbox.commit_all("team settings");
    sandbox.gatewalk(&["init"]).exits(0).says("git tracks it:\n  .codex/config.toml").says("gatewalk init --yes");
    assert_eq!(status(&sandbox), "");
    assert!(json(&sandbox, CLAUDE)["permissions"].is_null() && !has(&sandbox, ".codex/rules"));

    sandbox.gatewalk(&["init", "--yes"]).exits(0);
    assert_eq!(status(&sandbox), " M .codex/config.toml\n");
    sandbox.gatewalk(&["init", "--no-allow"]).exits(0);
    assert!(json(&sandbox, CLAUDE)["permissions"].is_null() && !has(&sandbox, ".codex/rules"));
    sandbox.gatewalk(&["uninstall"]).exits(0);
    assert_eq!(status(&sandbox), "");
}

#[test]
fn a_file_that_cannot_be_read_stops_it_before_anything_is_written() {
    let cases: [(&str, &[u8], &str); 9] = [
        (CLAUDE, b"{\n  \"a\": 1,\n}\n", "settings.local.json:2: not valid JSON (trailing comma)"),
        (CLAUDE, b"{\n  // mine\n  \"a\": 1\n}\n", ":2: not valid JSON (a comment), so the host itself ignores"),
        (CLAUDE, b"[]", ":1: the settings should be one JSON object"),
        (CLAUDE, b"{\n\"hooks\": {\n\"Stop\": 5}}", ":3: `hooks.Stop` should be a list"),
        (CLAUDE, b"{\n\"permissions\": []}", ":2: `permissions` should hold keys"),
        (CLAUDE, b"\xff\xfe{\0}\0", ":1: this is not UTF-8"),
        (CODEX_HOOKS, b"{\n\"$schema\": \"x\"}", "hooks.json:2: the key `$schema` makes the host ignore"),
        (CODEX_CONFIG, b"a = 1\nb = \n", "config.toml:2: not valid TOML"),
        (CONFIG, b"version = 9\n", "format version 9"),
    ];
    for (file, content, message) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        let before = tree(&sandbox.base);
        sandbox.gatewalk(&["init", "--yes"]).exits(1).says(message);
        assert_eq!(tree(&sandbox.base), before);
    }
}

#[test]
fn outside_a_repository_it_says_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.gatewalk(&["-C", "../tmp", "init"]).exits(1).says("git init");
    sandbox.gatewalk(&["init", "--verify", " "]).exits(2);
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, "{\n  \"model\": \"opus\"\n}\n");
    let before = tree(&sandbox.base);
    sandbox.gatewalk(&["init", "--dry-run"]).exits(0).says(&format!("create {SKILL}")).says("+  \"hooks\": {");
    assert_eq!(tree(&sandbox.base), before);
    sandbox.gatewalk(&["init"]).exits(0);
    let before = tree(&sandbox.base);
    sandbox.gatewalk(&["uninstall", "--machine", "--dry-run"]).exits(0).says("-  \"hooks\": {");
    assert_eq!(tree(&sandbox.base), before);
}

#[test]
fn platform_and_checks_come_from_the_build_files() {
    let android = [("gradlew", ""), ("app/build.gradle.kts", "plugins { id(\"com.android.application\") }")];
    let xcodebuild =
        "xcodebuild -project 'My App.xcodeproj' -scheme 'My App' -destination 'generic/platform=iOS Simulator' build";
    let scripts = r#"{"scripts": {"build": "tsc", "test": "echo \"Error: no test specified\" && exit 1"}}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files, &str, &[&str]); 9] = [
        (&android, "android", &["./gradlew assembleDebug"]),
        (&[("build.gradle", "")], "generic", &["gradle build"]),
        (&[("pom.xml", ""), ("mvnw", "")], "generic", &["./mvnw -B verify"]),
        (&[("Cargo.toml", "[workspace]")], "generic", &["cargo test --workspace"]),
        (&[("package.json", scripts), ("pnpm-lock.yaml", "")], "generic", &["pnpm run build"]),
        (&[("go.mod", "")], "generic", &["go build ./...", "go test ./..."]),
        (&[("pyproject.toml", ""), ("uv.lock", "")], "generic", &["uv run pytest"]),
        (&[("Package.swift", "")], "generic", &["swift build"]),
        (&[("My App.xcodeproj/project.pbxproj", "")], "ios", &[xcodebuild]),
    ];
    for (files, platform, verify) in cases {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        let found = sandbox.gatewalk(&["init", "--dry-run", "--json"]).exits(0).json();
        assert_eq!((&found["platform"], &found["verify"]), (&json!(platform), &json!(verify)));
    }
}

#[test]
fn hosts_are_detected_without_running_them() {
    let sandbox = Sandbox::new();
    program(&sandbox, "codex", "touch \"$HOME/ran\"");
    assert_eq!(sandbox.gatewalk(&["init", "--json"]).exits(0).json()["hosts"], json!(["codex"]));
    assert!(!has(&sandbox, ".claude") && !sandbox.home.join("ran").exists());
}

#[test]
fn a_flag_changes_its_own_key_of_the_config_and_no_other_byte() {
    let sandbox = installed();
    let mine = "\u{feff}# ours\r\nhosts = [\"claude\", \"codex\"] # both\r\n\r\n[gates]\r\nscope = \"warn\"\r\n";
    sandbox.write(CONFIG, mine);
    sandbox.gatewalk(&["init"]).exits(0);
    assert_eq!(sandbox.read(CONFIG), mine);
    sandbox.gatewalk(&["init", "--host", "Claude", "--verify", "make \"it\""]).exits(0);
    let expected = mine.replace(", \"codex\"", "") + "\r\n[verify]\r\ncommands = ['make \"it\"']\r\n";
    assert_eq!(sandbox.read(CONFIG), expected);
    assert!(!has(&sandbox, ".codex") && !has(&sandbox, ".agents"));
}

#[test]
fn a_teammate_gets_the_same_install_from_a_shared_one() {
    let lead = Sandbox::new();
    lead.gatewalk(&["init", "--yes", "--shared", "--platform", "android", "--host", "claude"]).exits(0).says("Commit");
    assert_eq!(status(&lead), "?? .gatewalk/.prettierrc\n?? .gatewalk/config.toml\n?? .gatewalk/rules.lock\n");
    lead.commit_all("share");

    let mate = Sandbox::new();
    mate.git(&["pull", "-q", lead.repo.to_str().unwrap(), "main"]);
    mate.gatewalk(&["init"]).exits(0);
    assert_eq!(status(&mate), "");
    for folder in [".gatewalk", ".claude/skills", ".claude/agents"] {
        assert_eq!(tree(&mate.repo.join(folder)), tree(&lead.repo.join(folder)));
    }
    mate.gatewalk(&["uninstall", "--purge"]).exits(0);
    assert_eq!(status(&mate), "");
}

#[test]
fn a_trailing_comma_is_reported_on_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, "{\r\n  \"model\": \"é\",\r\n\r\n}");
    sandbox.gatewalk(&["init"]).exits(1).says("settings.local.json:2: ").says("take that comma out");
}

#[test]
fn an_android_project_gets_no_example_of_a_rival_library_and_doctor_names_its_tools() {
    let sandbox = Sandbox::new();
    let catalog =
        "navigation = 'androidx.navigation:navigation-compose:2.8.0'\nhilt = 'com.google.dagger:hilt-android:2.5'";
    sandbox.write("gradle/libs.versions.toml", catalog);
    let init = ["init", "--yes", "--platform", "android", "--verify", "test -d ."];
    sandbox.gatewalk(&init).exits(0).says("gatewalk rules new DIR --from .");
    let has = |example: &str| sandbox.repo.join(".gatewalk/rules/examples").join(example).exists();
    assert!(!has("navigation/AppNavDisplay.kt") && has("di/DataModule.kt"));
    sandbox.gatewalk(&["rules", "show", "app/navigation/CartNavigation.kt"]).exits(0).says("On Navigation 2");
    sandbox.gatewalk(&["doctor"]).exits(0).says("JDK: none found. Android SDK: none found. Without a JDK");

    sandbox.write(
        "gradle/libs.versions.toml",
        catalog.replace("navigation:navigation-compose", "navigation3:navigation3-ui"),
    );
    sandbox.gatewalk(&["update"]).exits(0);
    assert!(has("navigation/AppNavDisplay.kt"));
}
