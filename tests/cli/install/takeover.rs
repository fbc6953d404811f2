//! The gor-mobile install here is a stand-in, written from a description of version 0.3's files.

use serde_json::json;

use super::*;

const PLAN: &str = "# Cart Implementation Plan\n\n> Use gor-mobile-executing-plans.\n\n**Goal:** a cart\n\n---\n\n\
    ### Task 1: Store it\n\n**Files:**\n- Create: `app/Cart.kt`\n\n- [ ] **Step 1: Write it**\n\n\
    Run: `test -d app`\nExpected: BUILD SUCCESSFUL\n\n\
    ### Task 2: Show it\n\n**Files:**\n- Modify: `app/Main.kt:10-20`\n\n- [ ] **Step 1: Call it**\n";
const CHECKPOINT: &str = "Spec: .gor-mobile/specs/2026-03-01-basket-design.md\n\n| Task | Status |\n|---|---|\n\
    | 1 | done |\n| 2 | pending |\n\nDecided: Room, not files.\n";

fn with_gor_mobile() -> Sandbox {
    let sandbox = Sandbox::new();
    let groups =
        json!([{"_managed_by": "gor-mobile", "hooks": [{"command": "gor.sh"}]}, {"hooks": [{"command": "mine"}]}]);
    sandbox.write(CLAUDE, json!({"hooks": {"SessionStart": groups}}).to_string());
    for (path, text) in [
        (".claude/skills/gor-mobile-brainstorming/SKILL.md", "theirs"),
        (".gor-mobile/marker.json", r#"{"platform": "android"}"#),
        (".gor-mobile/specs/2026-03-01-basket-design.md", "# Basket\nKeep things.\n"),
        (".gor-mobile/specs/2026-01-01-idea-design.md", "# Idea\n"),
        (".gor-mobile/plans/2026-03-02-cart.md", PLAN),
        (".gor-mobile/state/2026-03-02-cart/progress.md", CHECKPOINT),
        (".gor-mobile/plans/2026-02-02-old.md", PLAN),
        (".gor-mobile/state/2026-02-02-old.progress.md", "all tasks complete, final review clean"),
        ("../home/.gor-mobile/rules/rules/core.md", "No globals.\n"),
        (
            "../home/.gor-mobile/rules/manifest.json",
            r#"{"name": "acme", "version": "1.0.0", "stack": "android", "sections": {"core": "rules/core.md"}}"#,
        ),
    ] {
        sandbox.write(path, text);
    }
    sandbox
}

#[test]
fn with_consent_its_work_is_imported_and_can_go_on() {
    let sandbox = with_gor_mobile();
    let (theirs, settings) = (tree(&sandbox.repo.join(".gor-mobile")), sandbox.read(CLAUDE));
    sandbox.gatewalk(&["init", "--verify", "test -d ."]).exits(0).says("take over from gor-mobile");
    assert!(sandbox.read(CLAUDE).contains("gor.sh") && !has(&sandbox, ".gatewalk/plans"));

    sandbox.gatewalk(&["init", "--yes"]).exits(0).says("acme 1.0.0").says("gatewalk switch 2026-03-02-cart");
    assert!(!sandbox.read(CLAUDE).contains("gor.sh") && sandbox.read(CLAUDE).contains("mine"));
    assert_eq!(json(&sandbox, CLAUDE)["skillOverrides"]["gor-mobile-brainstorming"], "off");
    assert_eq!(sandbox.read(".gatewalk/specs/2026-03-02-cart.md"), "# Basket\nKeep things.\n");
    assert!(has(&sandbox, ".gatewalk/specs/2026-01-01-idea.md") && has(&sandbox, ".gatewalk/plans/2026-02-02-old.md"));
    assert!(!has(&sandbox, ".gatewalk/state/2026-02-02-old"));
    let imported = tree(&sandbox.repo);
    sandbox.gatewalk(&["init", "--yes"]).exits(0).says("nothing changed");
    assert_eq!(tree(&sandbox.repo), imported);

    sandbox.gatewalk(&["switch", "2026-03-02-cart"]).exits(0);
    assert_eq!(sandbox.gatewalk(&["status", "--json"]).json()["phase"], "approval");
    sandbox.gatewalk(&["approve", "--yes"]).exits(0);
    let status = sandbox.gatewalk(&["status", "--json"]).json();
    assert_eq!((&status["task"], &status["tasks"][0]["state"]), (&json!(2), &json!("done")));
    assert!(sandbox.read(status["progress"].as_str().unwrap()).contains("Decided: Room"));

    sandbox.gatewalk(&["uninstall"]).exits(0);
    assert_eq!((tree(&sandbox.repo.join(".gor-mobile")), sandbox.read(CLAUDE)), (theirs, settings));
}

#[test]
fn a_broken_pack_is_reported_and_the_rest_imported() {
    let sandbox = with_gor_mobile();
    sandbox.write("../home/.gor-mobile/rules/manifest.json", "{");
    sandbox
        .gatewalk(&["init", "--yes", "--verify", "test -d ."])
        .exits(0)
        .says("pack was not imported")
        .says("gatewalk-android");
    assert!(has(&sandbox, ".gatewalk/plans/2026-03-02-cart.md"));
}
