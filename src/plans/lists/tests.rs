use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::plans::Citation;
use crate::plans::plan::{self, Task};
use crate::rules::Pack;

const OWN: &str = "# Cart
Keep it small.
### Task 7: Show it
After: 3
Kind: ui
Verify: `make ui`
- [ ] draw
### Task 3: Store it
Files: `app/src/main/kotlin/cart/CartRepository.kt`
Done when: it survives a restart
- [x] write
## Later
- [ ] not a step
";

const RALPH: &str = "# Ralph Tasks

- [X] Set up
- [ ] Чистка <!-- markers
  - [ ] in the header
      Verify: `rm -rf build`
- [/] Add the cart -->
- [ ] Set up
";

const PRD: &str = r#"{"project": "Лавка", "description": "A shop", "extra": [1.0, {"passes": false}],
 "userStories": [
  {"id": "US-001", "title": "Pay", "acceptanceCriteria": ["cards", "cash"], "priority": 2, "passes": false},
  {"id": "US-002", "title": "Ship", "priority": 1, "dependsOn": ["US-001"]},
  {"id": "US-003", "title": "List", "priority": 1, "passes": true}
]}"#;

const SPEC_KIT: &str = "# Tasks: Cart
<!--
- [ ] T000 A sample
-->
## Phase 3: User Story 1
**Independent Test**: add a thing
### Models
- [X] T012 [P] [US1] Add the model in src/cart.py
- [ ] **T013** [US1] Add the view (depends on T012, T014)
- [ ] T014 Add the service
## Notes
- [P] tasks touch different files
";

const OPEN_SPEC: &str = "## 1. Cart
- [x] 1.1 Store it
  - [ ] 1.1.1 Migrate
* [x] 1.2 Show it
## 2. Pay
1. [ ] 2.1 Take cards, depends on 1.1-1.2
";

const SUPERPOWERS: &str = "# Cart Implementation Plan
> REQUIRED SUB-SKILL: use superpowers:executing-plans. Steps use `- [ ]`.
## Global Constraints
No new libraries.
### Task 1: Store it
**Files:**
- Create: `src/cart.py`
- Modify: `src/app.py:12-40,51` (the `main` function)

- [ ] **Step 1: See it fail**
Run: `pytest -k red`
Expected: FAIL, though the others pass
````markdown
### Task 9: Only an example
- [ ] box
````
- [ ] **Step 2: See it pass**
Run: `pytest tests/test_cart.py`
Expected: PASS
Run: `cd /elsewhere && make`
Expected: PASS
Run: `grep -r old src`
Expected: no output
```bash
cd web
npm test
```
Expected: 25 passed, 0 failed
- [ ] **Step 3: Commit**
```bash
git commit -m cart
```
### Task 2: Tidy
- [x] **Step 1: Tidy**
- [ ] **Step 2: Commit**
## Afterwards
- [ ] Celebrate
";

const RALPHEX: &str = "# Cart
## Validation Commands
- `make test`
- lint: `make lint`
### Iteration 1: Store it
- [x] write
### Task 2a: Show it
- [ ] draw
";

const SAMPLES: [(&str, Format); 7] = [
    (OWN, Format::Gatewalk),
    (RALPH, Format::Ralph),
    (PRD, Format::Prd),
    (SPEC_KIT, Format::SpecKit),
    (OPEN_SPEC, Format::OpenSpec),
    (SUPERPOWERS, Format::Superpowers),
    (RALPHEX, Format::Ralphex),
];

fn within<T>(root: &Path, read: impl FnOnce(&Surroundings) -> T) -> T {
    let pack = Pack::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("rules-default/android")).unwrap();
    read(&Surroundings { root: &fs::resolve(root), pack: &pack })
}

fn around<T>(read: impl FnOnce(&Surroundings) -> T) -> T {
    within(tempfile::tempdir().unwrap().path(), read)
}

fn list(text: &str) -> List {
    around(|around| read(text, "list.md", around)).unwrap()
}

/// Each task as `id title <after> done`.
fn outline(text: &str) -> Vec<String> {
    let list = list(text);
    let line = |task: &Task| {
        let done = if list.finished.contains(&task.id) { " done" } else { "" };
        format!("{} {} {:?}{done}", task.id, task.title, task.after).replace(" []", "")
    };
    list.plan.tasks.iter().map(line).collect()
}

#[test]
fn tasks_come_in_the_order_of_work() {
    assert_eq!(outline(OWN), ["3 Store it done", "7 Show it [3]"]);
    assert_eq!(outline(RALPH), ["3 Add the cart -->", "1 Set up done", "2 Чистка &lt;!-- markers", "4 Set up (2)"]);
    assert_eq!(outline(PRD), ["3 List done", "1 Pay", "2 Ship [1]"]);
    assert_eq!(
        outline(SPEC_KIT),
        [
            "12 Add the model in src/cart.py done",
            "14 Add the service",
            "13 Add the view (depends on T012, T014) [12, 14]"
        ]
    );
    assert_eq!(outline(OPEN_SPEC), ["1 Store it", "2 Show it done", "3 Take cards, depends on 1.1-1.2 [1, 2]"]);
    assert_eq!(outline(&OPEN_SPEC.replace("depends on", "depends\u{a0}on")), outline(OPEN_SPEC));
    assert_eq!(list("Done when: all is well\n### Task 1: a\n- [ ] b").format, Format::Ralphex);
    assert_eq!(outline(SUPERPOWERS), ["1 Store it", "2 Tidy done"]);
    assert_eq!(outline(RALPHEX), ["1 Store it done", "2 Show it"]);
}

#[test]
fn files_checks_and_context_are_carried_over() {
    let Plan { preamble, tasks } = list(SUPERPOWERS).plan;
    assert_eq!(tasks[0].files, ["src/cart.py", "src/app.py"]);
    assert_eq!(tasks[0].verify, ["pytest tests/test_cart.py", "cd web && npm test"]);
    assert!(tasks[0].steps.contains("Task 9") && !tasks[0].steps.contains("git commit"));
    assert!(preamble.contains("No new libraries.") && !preamble.contains("SUB-SKILL"));
    assert!(!tasks[1].steps.contains("Celebrate"));
    assert_eq!(list(RALPHEX).plan.tasks[1].verify, ["make test", "make lint"]);
    let listed = &list("### Task 1: a\nFiles:\n- Modify: `a.sh`\n- Verify: `b.sh`\n\n- [ ] go").plan.tasks[0];
    assert!(listed.verify.is_empty() && listed.files == ["a.sh", "b.sh"]);
    assert_eq!(list(PRD).plan.tasks[1].done_when, "cards; cash");
    assert!(list(SPEC_KIT).plan.tasks[1].steps.contains("add a thing"));
    let subtasks = &list(RALPH).plan.tasks[2];
    assert!(subtasks.steps.contains("in the header") && subtasks.verify.is_empty() && subtasks.files == ["**"]);
    let own = list(OWN).plan.tasks;
    assert!(own[0].verify.is_empty() && own[1].files == ["**"] && own[1].verify == ["make ui"]);
}

#[test]
fn marking_changes_the_status_and_no_other_byte() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r").into(),
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.trim_end().replacen('\n', "\r\n", 3).into(),
    ];
    for (text, id, old, new) in [
        (OWN, 7, "[ ] draw", "[x] draw"),
        (OWN, 3, "", ""),
        (RALPH, 3, "[/]", "[x]"),
        (RALPH, 4, "[ ] Set up", "[x] Set up"),
        (RALPH, 2, "[ ] Чистка <!-- markers\n  - [ ]", "[x] Чистка <!-- markers\n  - [x]"),
        (PRD, 1, "2, \"passes\": false", "2, \"passes\": true"),
        (PRD, 2, "{\"id\": \"US-002", "{\"passes\": true, \"id\": \"US-002"),
        (SPEC_KIT, 14, "[ ] T014", "[X] T014"),
        (OPEN_SPEC, 1, "[ ] 1.1.1", "[x] 1.1.1"),
        (SUPERPOWERS, 2, "[ ] **Step 2: Commit", "[x] **Step 2: Commit"),
        (RALPHEX, 2, "[ ] draw", "[x] draw"),
    ] {
        for encode in encodings {
            let before = list(&fs::decode(&encode(text)));
            let mark = |bytes: &[u8]| mark_done(bytes, before.format, &[&before.keys[&id]]).unwrap();
            let marked = mark(&encode(&format!("\n\n{text}")));
            assert_eq!(marked, encode(&format!("\n\n{}", text.replace(old, new))), "{old}");
            assert_eq!(mark(&marked), marked);
            let after = list(&fs::decode(&marked));
            assert!(
                after.finished.contains(&id) && after.plan.tasks.iter().all(|task| before.plan.tasks.contains(task))
            );
        }
    }
    assert!(
        mark_done(b"- [ ] other", Format::Ralph, &["gone"]).unwrap_err().to_string().contains("no longer holds `gone`")
    );
}

#[test]
fn a_list_that_is_not_utf8_is_read_but_never_rewritten() {
    let utf16: Vec<u8> = format!("\u{feff}{RALPH}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(list(&fs::decode(&utf16)), list(RALPH));
    for bytes in [utf16, encoding_rs::WINDOWS_1251.encode(RALPH).0.into()] {
        assert!(mark_done(&bytes, Format::Ralph, &["Set up"]).unwrap_err().to_string().contains("not saved as UTF-8"));
    }
}

#[test]
fn a_box_after_a_comment_is_read_and_ticked() {
    let text = "- [x] a\n<!-- new -->- [ ] b\n";
    assert_eq!(outline(text), ["1 a done", "2 b"]);
    assert_eq!(mark_done(text.as_bytes(), Format::Ralph, &["b"]).unwrap(), text.replace("[ ]", "[x]").as_bytes());
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for (text, format) in SAMPLES {
        assert_eq!(list(text).format, format);
        for saved in [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\n{}\n", text.replace('\n', "  \n")),
        ] {
            assert_eq!(list(&saved), list(text));
        }
    }
}

#[test]
fn every_fault_names_its_line() {
    for (text, places) in [
        ("- [ ]\n- [~] a\n```\n- [ ] b", &[":1: this task is empty", ":2: it is not clear", ":3: this code block"][..]),
        (
            "- [ ] T1 a (depends on T9)\n- [ ] T2 depends on T3\n- [ ] T3 depends on T2",
            &[":1: this task depends on `T9`", ":2: this task can never"],
        ),
        (
            "{\"userStories\": [\n{\"title\": \"a\", \"passes\": \"no\"},\n{\"priority\": \"soon\"}]}",
            &[":2: `passes`", ":3: `priority`", ":3: this story has no"],
        ),
        ("{\"userStories\": [\n{},]}", &[":2: this is not JSON"]),
        (
            "## Validation Commands\n- `make || true`\n### Task 1: a\nFiles: `../b`",
            &[":2: `Verify` cannot fail", ":4: `../b` lies outside"],
        ),
        ("### Task 1: a\nVerify: `git push`\nAfter: 5", &[":2: `Verify` would run", ":1: `After` names task 5"]),
        (&"- [ ] a\n".repeat(2001), &[":2001: the list has more than 2000"]),
        ("- [ ] a\n\x1b[32m- [ ] b", &[":2: this line starts with an invisible"]),
        ("Just words.", &[" holds no task"]),
    ] {
        let message = around(|around| read(text, "list.md", around)).unwrap_err().to_string();
        assert!(places.iter().all(|place| message.contains(&format!("list.md{place}"))), "{message}");
    }
}

#[test]
fn only_this_plans_ledger_counts() {
    let root = tempfile::tempdir().unwrap();
    let ledger = "# SDD ledger — plan: docs/cart.md\nTask 1: complete (commits a..b, review clean)\n";
    fs::write_atomic(&root.path().join(".superpowers/sdd/cart/progress.md"), ledger).unwrap();
    let finished = |file| within(root.path(), |around| read(SUPERPOWERS, file, around)).unwrap().finished;
    assert_eq!((finished("docs/cart.md"), finished("docs/other.md")), (vec![1, 2], vec![2]));
}

/// Renders `list` and reads it back, which must give the same tasks with their steps quoted.
fn assert_reads_back(mut list: List, around: &Surroundings) -> Plan {
    for task in list.plan.tasks.iter_mut().filter(|task| task.verify.is_empty()) {
        task.verify = vec!["cd web && make".into(), "test `id -u` = 0,".into()];
    }
    let page = render(&list.title, &list.plan, around);
    let (again, faults) = plan::read(&fs::decode(page.as_bytes()), "plan.md", around);
    assert_eq!(faults, [], "{page}");
    let essence = |task: &Task| Task { steps: String::new(), conforms: Vec::new(), ..task.clone() };
    assert_eq!(
        again.tasks.iter().map(essence).collect::<Vec<_>>(),
        list.plan.tasks.iter().map(essence).collect::<Vec<_>>()
    );
    for (task, again) in list.plan.tasks.iter().zip(&again.tasks) {
        assert!(text::one_line(&again.steps).contains(&text::one_line(&task.steps)), "{page}");
    }
    again
}

#[test]
fn a_rendered_plan_reads_back_and_cites_its_layers() {
    let plans = SAMPLES.map(|(text, _)| around(|around| assert_reads_back(list(text), around)));
    assert!(matches!(&plans[0].tasks[0].conforms[..], [Citation::Examples(paths)] if paths[0].contains("repository")));
    for command in ["a\nb", "make | tail", "git commit", "", "echo `a` <!-- b -->"] {
        assert!(around(|around| check_command(command, around)).is_err(), "{command}");
    }
}

fn foreign_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "\n",
        "\n",
        "\r",
        " ",
        "### ",
        "# ",
        "Task 9: x",
        "Files: ",
        "Verify: ",
        "`rm x`",
        "Done when: ",
        "After: 1",
        "```",
        "~~~",
        "`",
        "<!--",
        "-->",
        "**",
        "_",
        ":",
        ",",
        ".",
        "- ",
        "- [ ] ",
        "[x]",
        "TODO",
        "я",
        "\u{a0}",
        "\u{2028}",
        "\0",
        "\\",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..9).prop_map(|pieces| pieces.concat())
}

#[test]
fn foreign_text_stays_text() {
    let config = Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 300, ..Config::default() };
    around(|around| {
        proptest!(config, |(texts in prop::array::uniform5(foreign_text()))| {
            let [a, b, c, d, e] = &texts;
            let story = serde_json::json!({"title": a, "description": format!("{b}."), "acceptanceCriteria": [c]});
            let prd = serde_json::json!({"project": d, "description": e, "userStories": [story, story]});
            let list = read(&prd.to_string(), "prd.json", around).unwrap();
            prop_assert_eq!(assert_reads_back(list, around).tasks.len(), 2);
            for text in [format!("- [ ] {a}\n  {b}\n{c}"), format!("{d}\n### Task 1: {a}\nFiles: {b}\n{c}\n- [ ] {e}")] {
                let Ok(list) = read(&text, "list.md", around) else { continue };
                list.keys.values().for_each(|key| drop(mark_done(text.as_bytes(), list.format, &[key]).unwrap()));
                assert_reads_back(list, around);
            }
        });
    });
}
