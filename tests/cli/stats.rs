//! `gatewalk stats`

use serde_json::{Value, json};

use crate::work::world::{APPROVE, CHANGES, EVERY_TASK, World, task, two_tasks};

fn row<'a>(stats: &'a Value, list: &str, key: &str, name: &str) -> &'a Value {
    stats[list].as_array().unwrap().iter().find(|row| row[key] == name).unwrap()
}

#[test]
fn a_change_is_counted_and_no_prompt_is_stored() {
    let mut world = World::configured(EVERY_TASK);
    world.gatewalk(&["stats"]).exits(0).says("No gate refused").says("no task was closed");
    world.prompt("/gw-brainstorm the zanzibar feature, see /usr and /zanzibar");
    world.asks_to_write("src/a.txt").denied("spec gate");
    world.hook("PostToolUse", json!({"tool_name": "Skill", "tool_input": {"skill": "gw-plan", "args": "zanzibar"}}));
    world.host = "codex";
    let read = "sed -n '1,200p' .agents/skills/gw-plan/SKILL.md";
    world.hook("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": read}}));
    world.host = "claude";

    world.begin(&two_tasks());
    world.asks_to_run("git commit -m x").denied("git gate");
    world.asks_to_run("git push").denied("git gate");
    world.gatewalk(&["explain", "git push"]).exits(0);
    world.edit("src/a.txt", "no\n");
    world.next().exits(1);
    world.edit("src/a.txt", "ok?\n");
    world.next().exits(0);
    world.review("gw-reviewer", CHANGES);
    world.next().exits(1);
    world.finish_task("src/a.txt").exits(0);
    world.edit("src/b.txt", "ok\n");
    world.types("gw-waive", "review it is trivial");
    world.next().exits(0).says("is done");

    let stats = world.gatewalk(&["stats", "--json"]).exits(0).json();
    let bytes = world.read(".claude/skills/gw-plan/SKILL.md").len();
    assert_eq!(stats["skills"][0], json!({"name": "gw-plan", "calls": 2, "bytes": bytes}));
    for skill in ["gw-brainstorm", "gw-approve", "gw-waive"] {
        assert_eq!(row(&stats, "skills", "name", skill)["calls"], 1, "{skill}");
    }
    assert!(stats["unused_skills"].as_array().unwrap().contains(&json!("gw-debug")));
    for (gate, refused, waived) in [("spec", 1, 0), ("git", 2, 0), ("verify", 1, 0), ("review", 1, 1), ("scope", 0, 0)]
    {
        assert_eq!(row(&stats, "gates", "gate", gate), &json!({"gate": gate, "refused": refused, "waived": waived}));
    }
    assert_eq!(stats["tasks"], json!({"done": 2, "first_try": 1, "first_try_rate": 0.5}));
    assert_eq!(stats["reviews"], json!({"reviewed": 1, "rounds": 2, "by_rounds": {"2": 1}}));
    let table = world.gatewalk(&["stats"]).exits(0).says("1 change done").says("50% (1 of 2 tasks)");
    table.says(&format!("git           2        0  {}\n", "█".repeat(24)));

    let files = walkdir::WalkDir::new(world.root.join(".gatewalk")).into_iter().flatten();
    let mut texts = files.filter_map(|file| std::fs::read(file.path()).ok());
    assert!(!texts.any(|bytes| String::from_utf8_lossy(&bytes).contains("zanzibar")));
}

#[test]
fn a_period_holds_only_its_own_events() {
    let world = World::new();
    world.plan(&task(1, "src/a.txt"));
    let agent = format!("cat >/dev/null; [ $GATEWALK_ROLE = reviewer ] || echo ok > src/a.txt; echo '{APPROVE}'");
    world.gatewalk(&["run", "--yes", "--agent-command", &agent]).exits(0);
    let old = r#"{"v":1,"at":"2020-03-02T23:00:00Z","event":"refused","gate":"git"}"#;
    world.put(".gatewalk/state/log.jsonl", &format!("{}{old}\n", world.read(".gatewalk/state/log.jsonl")));

    for (period, refused, calls) in [
        (&[][..], 0, 2),
        (&["--since", "all"], 1, 2),
        (&["--since", "2W"], 0, 2),
        (&["--since", "2020-03-01", "--until", "2020-03-03"], 1, 0),
        (&["--since", "all", "--until", "2020-03-01"], 0, 0),
    ] {
        let stats = world.gatewalk(&[&["stats", "--json"], period].concat()).exits(0).json();
        assert_eq!(row(&stats, "gates", "gate", "git")["refused"], refused, "{period:?}");
        assert_eq!(stats["loop_cost"]["calls"], calls, "{period:?}");
    }
    world.gatewalk(&["stats", "--since", "lately"]).exits(2).says("2026-03-02, 30d");
    world.gatewalk(&["stats", "--since", "3m"]).exits(2).says("3mo or 3min");
    world.gatewalk(&["stats", "--until", "2020-01-01"]).exits(2).says("ends before it begins");
}
