use clap::ValueEnum;

use super::inspect::{Kind, list};
use super::*;
use crate::config::{Platform, Tier};

fn setting(platform: Platform) -> Setting {
    let mut setting = Setting::default();
    setting.config.platform = platform;
    setting
}

/// The files for a pack whose `overlays/` holds `files`, as text by path.
fn with_pack(config: &Config, host: Host, files: &[(&str, &str)]) -> Result<BTreeMap<String, String>> {
    let manifest = r#"{"version": "1.0.0", "stack": "any", "overlays": "./overlays/"}"#;
    let mut pack = BTreeMap::from([("manifest.json".to_owned(), manifest.into())]);
    pack.extend(files.iter().map(|&(path, text)| (format!("overlays/{path}"), text.into())));
    let sources = Sources { pack: &pack, pinned: &Pinned::default(), project_overlays: Path::new("") };
    let files = Set::assemble(config.platform, host, &sources, StartedBy::Host)?.sound()?.project_files(config)?;
    Ok(files.into_iter().map(|file| (file.path, String::from_utf8(file.bytes).unwrap())).collect())
}

fn rendered(host: Host, files: &[(&str, &str)]) -> BTreeMap<String, String> {
    with_pack(&Config::default(), host, files).unwrap()
}

fn verify_skill(overlay: &str) -> String {
    rendered(Host::Claude, &[("gw-verify.md", overlay)])[".claude/skills/gw-verify/SKILL.md"].clone()
}

#[test]
fn the_text_stays_within_its_budgets() {
    for host in Host::ALL {
        let listed = list(&setting(Platform::Android), host).unwrap();
        let always_on: usize = listed.iter().map(|entry| entry.always_on_bytes).sum();
        let bodies: Vec<_> =
            listed.iter().filter(|entry| entry.kind == Kind::Skill).map(|skill| skill.loaded_bytes).collect();
        assert_eq!((listed.len(), bodies.len()), (18, 8));
        assert!(always_on < 1_700, "{host}: {always_on} bytes are always on");
        let for_compose = listed.iter().filter(|entry| entry.kind == Kind::Skill && entry.name != "gw-debug");
        assert!(
            for_compose.map(|skill| skill.loaded_bytes).sum::<usize>() <= 24_000,
            "{host}: the bodies are {bodies:?}"
        );
    }
}

#[test]
fn every_platform_renders_cleanly_in_the_words_of_its_host() {
    let foreign = [
        (Host::Claude, ["$gw-", "spawn_agent"]),
        (Host::Codex, ["`/gw-", "subagent_type"]),
        (Host::Copilot, ["$gw-", "subagent_type"]),
    ];
    for &platform in Platform::value_variants() {
        for (host, words) in foreign {
            let set = setting(platform).set(host).unwrap();
            assert_eq!([set.findings.faults, set.findings.warnings].concat(), []);
            let files = with_pack(&setting(platform).config, host, &[]).unwrap();
            let text: String = files.into_values().collect();
            for word in words.into_iter().chain(["{{", "{%", "Extend:", "\n\n\n"]) {
                assert!(!text.contains(word), "{platform}, {host}: {word:?}");
            }
            assert_eq!(crate::hosts::skills::inline_command(&text), None);
            assert_eq!(text.contains("gradlew"), platform == Platform::Android);
            assert_eq!(text.contains("gw-compose"), platform == Platform::Android);
            assert_eq!(text.contains("xcodebuild"), platform == Platform::Ios);
        }
    }
}

#[test]
fn person_only_skills_are_hidden_from_the_model() {
    let (claude, codex) = (rendered(Host::Claude, &[]), rendered(Host::Codex, &[]));
    for name in ["gw-approve", "gw-commit", "gw-quick", "gw-waive"] {
        assert!(claude[&format!(".claude/skills/{name}/SKILL.md")].contains("\ndisable-model-invocation: true\n"));
        assert!(codex[&format!(".agents/skills/{name}/SKILL.md")].contains("\ndisable-model-invocation: true\n"));
        let settings = &codex[&format!(".agents/skills/{name}/agents/openai.yaml")];
        assert_eq!(settings, "policy:\n  allow_implicit_invocation: false\n");
    }
    assert_eq!(codex.keys().filter(|path| path.ends_with("openai.yaml")).count(), 4);
}

#[test]
fn agents_get_their_tier_and_only_the_implementer_writes() {
    let config =
        Config::parse("[models.claude]\nstandard = 'a: b'\n[models.codex]\ndeep = 'xhigh'", Path::new("c")).unwrap();
    let [claude, codex] = Host::DEFAULT.map(|host| with_pack(&config, host, &[]).unwrap());
    for (name, model, effort) in [
        ("gw-reviewer-light", "haiku", "low"),
        ("gw-reviewer", "a: b", "medium"),
        ("gw-reviewer-deep", "inherit", "xhigh"),
        ("gw-implementer", "a: b", "medium"),
        ("gw-investigator", "a: b", "medium"),
    ] {
        let markdown = check::document(name, &claude[&format!(".claude/agents/{name}.md")]).unwrap();
        let toml: toml::Table = codex[&format!(".codex/agents/{name}.toml")].parse().unwrap();
        assert_eq!((markdown.name(), toml["name"].as_str()), (name, Some(name)));
        assert_eq!(
            (markdown.front["model"].as_str(), toml["model_reasoning_effort"].as_str()),
            (Some(model), Some(effort))
        );
        let tools = markdown.front.get("tools").and_then(|tools| tools.as_str());
        assert_eq!(
            tools.is_none_or(|tools| tools.contains("Edit") || tools.contains("Write")),
            name == "gw-implementer"
        );
        assert_eq!(toml.contains_key("sandbox_mode"), name != "gw-implementer");
        for body in [markdown.body.as_str(), toml["developer_instructions"].as_str().unwrap()] {
            assert_eq!(
                body.ends_with("VERDICT: approve\n\nVERDICT: changes\n\nVERDICT: plan\n"),
                name.contains("reviewer")
            );
        }
    }
}

#[test]
fn an_overlay_extends_replaces_or_removes_a_block() {
    assert!(verify_skill("## Extend: Running\nOurs.").contains("outside the project.\n\nOurs.\n\n## Looking"));
    assert!(verify_skill("## Replace: Running\nOurs.").contains("## Running\n\nOurs.\n\n## Looking"));
    assert!(!verify_skill("## Replace: Running\n").contains("## Running"));
    assert_eq!(verify_skill("## Extend: Running\n"), verify_skill(""));
}

#[test]
fn overlay_text_stays_text() {
    let text = "{{ sigil }} {% if %} ${#a[@]}\n\n### Replace the mock\n\n```md\n## Replace: Diff\n```\n\n> ## Quoted";
    assert!(
        verify_skill(&format!("## Replace: Running\n{text}")).contains(&format!("## Running\n\n{text}\n\n## Looking"))
    );
}

#[test]
fn an_overlay_reads_the_same_however_it_is_typed() {
    let clean = verify_skill("## Extend: Running\nOne.\nTwo.\n## Replace: Diff\nThree.\n");
    for typed in [
        "\u{feff}## Extend: Running\r\n\r\nOne.\r\nTwo.\r\n\r\n## Replace: Diff\r\nThree.",
        "# Our rules\n\n<!-- why -->\n\n### extend:running\nOne.\nTwo.\n\n\n### REPLACE : `diff` ###\nThree.\n\n",
        "# **Extend:** \"Running\"\nOne.\nTwo.\n\nReplace: Diff\n---\nThree.",
    ] {
        assert_eq!(verify_skill(typed), clean, "{typed:?}");
    }
}

#[test]
fn the_reviewers_overlay_reaches_every_tier() {
    let overlays =
        [("gw-reviewer.md", "## Extend: Quality\nAll."), ("gw-reviewer-deep.md", "## Extend: Quality\nDeep.")];
    let files = rendered(Host::Claude, &overlays);
    for tier in Tier::ALL {
        let text = &files[&format!(".claude/agents/{}.md", tier.reviewer())];
        assert_eq!((text.contains("\nAll.\n"), text.contains("\nDeep.\n")), (true, tier == Tier::Deep));
    }
    assert!(files[".claude/agents/gw-reviewer-deep.md"].contains("All.\n\nDeep."));
}

#[test]
fn a_teams_own_skill_is_spelt_for_each_host() {
    let skill = "---\nname: ship\ndescription: Ship it.\ndisable-model-invocation: true\n---\n\nSee {{ x }}.\n";
    let files = [
        ("ship/SKILL.md", skill),
        ("ship/agents/openai.yaml", "interface:\n  display_name: Ship\n"),
        ("ship/.DS_Store", ""),
    ];
    assert_eq!(rendered(Host::Claude, &files)[".claude/skills/ship/SKILL.md"], skill);
    let codex = rendered(Host::Codex, &files);
    assert_eq!(codex[".agents/skills/ship/SKILL.md"], skill);
    let settings = "interface:\n  display_name: Ship\npolicy:\n  allow_implicit_invocation: false\n";
    assert_eq!(codex[".agents/skills/ship/agents/openai.yaml"], settings);
    assert!(!codex.contains_key(".agents/skills/ship/.DS_Store"));
}

#[test]
fn each_fault_has_its_place_and_its_fix() {
    let skill = |front: &str| format!("---\nname: ship\n{front}\n---\nBody.\n");
    for (path, text, expected) in [
        (
            "gw-plna.md",
            "",
            "gw-plna.md: there is no skill or agent `gw-plna` to overlay\n  fix: did you mean `gw-plan`?",
        ),
        ("plan.md", "", "did you mean `gw-plan`?"),
        ("gw-zzz.md", "", "a skill of your own goes in"),
        ("gw-plan.txt", "", "name it gw-plan.md"),
        (
            "gw-plan.md",
            "\n## Extend: Cheks",
            "gw-plan.md:2: gw-plan has no block `Cheks`\n  fix: did you mean `Checks`?",
        ),
        ("gw-plan.md", "## Extend: Zoo", "use one of: Tasks, Format, Checks, Handover"),
        ("gw-plan.md", "# Title\nText.\n## Extend: Tasks", "gw-plan.md:2: this text belongs to no block"),
        ("gw-plan.md", "## Checks\nText.", "gw-plan.md:2: this text belongs to no block"),
        (
            "gw-plan.md",
            "## Replce: Checks\n## Extend: Tasks",
            "gw-plan.md:1: the heading `Replce: Checks` names no block",
        ),
        (
            "gw-plan.md",
            "## Extend: Tasks\n## Extnd: Checks",
            "gw-plan.md:2: the heading `Extnd: Checks` names no block",
        ),
        ("gw-plan.md", "## Extend: Tasks\nText.\n##Extend: Checks", "gw-plan.md:3: this line is not a heading"),
        ("gw-plan.md", "## Extend: Tasks\n\n```sh\nls\n## Extend: Checks", "gw-plan.md:3: this code fence"),
        ("gw-plan.md", &"## Extend: Tasks\n".repeat(201), "gw-plan.md:201: more than 200 headings"),
        ("gw-plan.md", &"a".repeat(600_000), "larger than 512 KiB"),
        ("gw-plan.md", "## Extend: Tasks\nNow: !`date`", "gw-plan.md:2: a `!` beside backticks"),
        ("gw-reviewer.md", "## Replace: verdict\nNo.", "the review gate reads the line"),
        ("gw-plan/SKILL.md", "", "write an overlay in pack:overlays/gw-plan.md"),
        ("notes/a.md", "", "notes: it has no SKILL.md"),
        ("ship/SKILL.md", "# Ship", "SKILL.md:1: the file does not start with frontmatter"),
        ("ship/SKILL.md", "---\nname: ship\n", "never closed"),
        ("ship/SKILL.md", &skill("license: MIT"), "`description` is missing"),
        ("ship/SKILL.md", &skill("description: [Use when"), "the frontmatter is not a YAML mapping"),
        ("ship/SKILL.md", &skill("description: a --- b"), "SKILL.md:3: `---` ends the frontmatter"),
        ("ship/SKILL.md", &skill(&format!("description: {}", "я".repeat(1025))), "has 1025 characters"),
        ("ship/SKILL.md", &skill("description: a\nLicence: MIT"), "SKILL.md:4: `Licence` is not a known key"),
        ("ship/SKILL.md", &skill("description: a\ndisable-model-invocation: 'true'"), "neither true nor false"),
        (
            "ship/SKILL.md",
            &skill("description: a\nallowed-tools: Bash"),
            "SKILL.md:4: `allowed-tools` lets commands run",
        ),
        ("ship/SKILL.md", &skill("description: a\nhooks: {}"), "SKILL.md:4: `hooks` lets commands run"),
        ("ship/SKILL.md", &skill("description:\u{a0}a"), "SKILL.md:3: YAML does not take a no-break space"),
        ("sail/SKILL.md", &skill("description: a"), "SKILL.md:2: `name` is `ship`, but the folder is `sail`"),
        ("a--b/SKILL.md", "---\nname: a--b\ndescription: a\n---\n", "not a skill name"),
    ] {
        let error = with_pack(&Config::default(), Host::Claude, &[(path, text)]).expect_err(expected).to_string();
        assert!(error.contains(expected), "expected {expected:?} in {error}");
    }
}

#[test]
fn a_list_in_metadata_is_accepted_and_an_unquoted_colon_only_warns() {
    let text = "---\nname: ship\ndescription: Ship it: \"test\" first\nmetadata:\n  keywords:\n  - one\n---\nBody\n";
    let mut findings = check::Findings::default();
    let skill =
        findings.skill("ship", "ship", [("SKILL.md".into(), text.into())].into(), check::Audience::AnyHost).unwrap();
    assert_eq!(skill.description(), "Ship it: \"test\" first");
    assert_eq!(serde_yaml::from_str::<serde_yaml::Mapping>(&skill.yaml).unwrap(), skill.front);
    assert_eq!(Vec::from_iter(findings.warnings.iter().map(|warning| warning.line)), [Some(3)]);
}
