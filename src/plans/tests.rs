use std::path::Path;

use gatewalk_sys::error::Fault;
use gatewalk_sys::fs::decode;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::plan::{self, Kind, Plan};
use super::spec::{self, Form, Spec};
use super::{Citation, Documents, Surroundings};
use crate::rules::Pack;

const SPEC: &str = "# Cart
## Problem
The cart is lost.
## Options
- Chosen: keep it in Room, because it works offline
- Rejected: a server-side cart, because there is no login
## External APIs
- `androidx.room.Upsert` - docs: https://developer.android.com/reference/androidx/room/Upsert
- `okhttp3.Response.body` - artifact: com.squareup.okhttp3:okhttp:5.1.0
## Layers
- repository - Conforms to: `examples/repository/ArticleRepository.kt`
- build - Conforms to (project precedent): `Cargo.toml`
## Done when
It survives a restart.
";

const PLAN: &str = "# Cart
### Task 1: Добавить репозиторий
Files: `app/src/main/kotlin/cart/CartRepository.kt`, `app/src/main/res/values/**`
Conforms to: `examples/repository/ArticleRepository.kt`
Done when: the cart survives a restart
Verify: `./gradlew :app:compileDebugKotlin`

- [ ] Write it.
### Task 2: Rename
Files: `docs/a b.md`
Kind: mechanical
After: 1
Done when: it is renamed
Verify: `test -f 'docs/a b.md'`
";

fn with_surroundings<T>(read: impl FnOnce(&Surroundings) -> T) -> T {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    read(&Surroundings { root, pack: &Pack::open(&root.join("rules-default/android")).unwrap() })
}

fn read_spec(text: &str, form: Form) -> (Spec, Vec<Fault>) {
    with_surroundings(|around| spec::read(&decode(text.as_bytes()), "spec.md", form, around))
}

fn read_plan(text: &str) -> (Plan, Vec<Fault>) {
    with_surroundings(|around| plan::read(&decode(text.as_bytes()), "plan.md", around))
}

fn places(faults: &[Fault]) -> Vec<(usize, &str)> {
    faults.iter().map(|fault| (fault.line.unwrap(), fault.message.as_str())).collect()
}

fn relabel(text: &str, dress: impl Fn(&str) -> String) -> String {
    let labels =
        ["Files", "Conforms to", "Done when", "Verify", "Kind", "After", "Chosen", "Rejected", "docs", "artifact"];
    labels.iter().fold(text.to_owned(), |text, label| text.replace(&format!("{label}:"), &dress(label)))
}

/// The same document as models and editors really write it.
fn variants(text: &str) -> Vec<String> {
    vec![
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        format!("\n\n{}", text.replace('\n', "  \n\n")),
        text.replace("\n### ", "\n## ").replace("\n## ", "\n#### "),
        text.replace("\n### ", "\n# ").replace("\n## ", "\n# "),
        relabel(text, |label| format!("**{label}:**")),
        relabel(text, |label| format!("**{label}**:")),
        relabel(text, |label| format!("__{}:__", label.to_uppercase())),
        relabel(text, |label| format!("{} —", label.to_lowercase())),
        text.replace("\n- C", "\n* C").replace("\n- R", "\n1. R").replace("\n- `", "\n– `").replace(" - ", " — "),
        text.replace("\nFiles", "\n- **Files**")
            .replace("\nVerify", "\n  * Verify")
            .replace("\nDone when:", "\n• Done when:"),
        text.replace("Task 1:", "TASK 1 —")
            .replace("### Task 2: Rename", "**Task 2. Rename**")
            .replace("## Options", "## 2. OPTIONS considered:"),
    ]
}

#[test]
fn a_plan_is_read_field_by_field() {
    let (plan, faults) = read_plan(PLAN);
    assert_eq!(faults, []);
    let [first, second] = &plan.tasks[..] else { panic!("{plan:?}") };
    assert_eq!(first.title, "Добавить репозиторий");
    assert_eq!(first.files, ["app/src/main/kotlin/cart/CartRepository.kt", "app/src/main/res/values/**"]);
    assert_eq!(first.conforms, [Citation::Examples(vec!["examples/repository/ArticleRepository.kt".into()])]);
    assert_eq!((&*first.done_when, &*first.steps), ("the cart survives a restart", "- [ ] Write it."));
    assert_eq!(first.verify, ["./gradlew :app:compileDebugKotlin"]);
    assert_eq!((second.kind, &second.after[..], &*second.files[0]), (Some(Kind::Mechanical), &[1][..], "docs/a b.md"));
}

#[test]
fn every_dress_reads_the_same() {
    for text in variants(PLAN) {
        assert_eq!(read_plan(&text), read_plan(PLAN), "{text}");
    }
    for text in variants(SPEC) {
        let (spec, faults) = read_spec(&text, Form::Feature);
        assert_eq!(faults, [], "{text}");
        assert_eq!(spec.decision().as_deref(), Some("Chosen: keep it in Room, because it works offline"), "{text}");
        assert_eq!((spec.apis.len(), &*spec.done_when), (2, "It survives a restart."), "{text}");
    }
}

#[test]
fn values_may_stand_below_their_label() {
    let (plan, faults) = read_plan(
        "## Task 1: A\n**Files:**\n- Create: `a.rs`\n- Modify: `.\\src\\b.rs:12-40` (near `fn main`)\n\n\
         Done when:\n- it builds\nVerify:\n```sh\n# both\ncargo build \\\n--locked\ncargo test\n```\n\
         Steps:\n- Verify: the button shows\n- After: it is saved\n```\n### Task 9: quoted\n```\n\
         ## Task 2: B\nFiles: `c.rs`,\n  `d.rs`\nDone when: x\nVerify: make check\n",
    );
    assert_eq!(faults, []);
    assert_eq!(plan.tasks[0].files, ["a.rs", "src/b.rs"]);
    assert_eq!(plan.tasks[0].verify, ["cargo build  --locked && cargo test"]);
    assert!(plan.tasks[0].steps.contains("- Verify: the button shows\n- After: it is saved"));
    assert_eq!((plan.tasks.len(), &plan.tasks[1].files[..]), (2, &["c.rs".to_owned(), "d.rs".into()][..]));
    assert_eq!(plan.tasks[1].verify, ["make check"]);
}

#[test]
fn a_section_after_the_last_task_is_no_part_of_it() {
    let (plan, faults) = read_plan(&format!("{PLAN}\n## Release\nVerify: `./deploy`\n"));
    assert_eq!((faults, &plan.tasks[1].verify[..]), (vec![], &["test -f 'docs/a b.md'".to_owned()][..]));
    assert_eq!(plan.preamble, "## Release\nVerify: `./deploy`");
}

#[test]
fn all_of_a_plans_faults_come_at_once() {
    let (_, faults) = read_plan(
        "### Task 1: A\nFiles: `../x`, `.gatewalk/config.toml`, `src/main/kotlin/CartRepository.kt`\nKind: big\nAfter: 2\n\
         Verify: `make && git commit -am x`\n\
         ### Task 2: B\nFiles: `b`\nConforms to: `examples/nope.kt`\nAfter: 1, 7\nDone when: TBD\nVerify: `make` expecting `OK`\n```\n",
    );
    assert_eq!(
        places(&faults),
        [
            (1, "task 1 has no `Done when`"),
            (1, "task 1 has no `Conforms to`, and `src/main/kotlin/CartRepository.kt` lies in the repository layer"),
            (1, "task 1 can never start, because the `After` lines form a circle"),
            (2, "`../x` lies outside the project"),
            (2, "`.gatewalk/config.toml` is Gatewalk's own"),
            (3, "`big` is no kind"),
            (5, "`Verify` would run git commit"),
            (6, "task 2 has no `Done when`"),
            (6, "`After` names task 7, which does not exist"),
            (8, "the rules pack has no `examples/nope.kt`"),
            (11, "it is not clear what `Verify` runs"),
            (12, "this code block is never closed"),
        ]
    );
}

#[test]
fn all_of_a_specs_faults_come_at_once() {
    let text = "# Options screen\n## Problem\nTODO\n## Options\n- Chosen: a\n## External APIs\n- `a.B`\n- `a.C` - docs: from memory\n\
                ## Layers\n- data\n- ui - Conforms to (project precedent): `nope.kt`\n";
    assert_eq!(
        places(&read_spec(text, Form::Feature).1),
        [
            (2, "\"Problem\" is empty"),
            (7, "this API has no evidence"),
            (8, "`docs:` is followed by no URL"),
            (10, "this layer cites nothing"),
            (11, "`nope.kt` is not in the project"),
            (11, "there is no \"Done when\" section"),
        ]
    );
}

#[test]
fn untouched_skeletons_do_not_pass() {
    assert_eq!(read_spec(&spec::skeleton("Cart", Form::Feature, &Default::default()), Form::Feature).1.len(), 2);
    assert_eq!(read_spec(&spec::skeleton("Cart", Form::Bug, &Default::default()), Form::Bug).1.len(), 5);
    assert_eq!(read_spec(&spec::skeleton("Cart", Form::Short, &Default::default()), Form::Short).1.len(), 1);
    assert_eq!(read_spec(&spec::skeleton("Cart", Form::ShortBug, &Default::default()), Form::ShortBug).1.len(), 2);
    assert_eq!(read_plan(&plan::skeleton("Cart", &["make".into()], Form::Feature)).1.len(), 4);
}

#[test]
fn a_bug_needs_a_source_and_evidence() {
    let bug = |expected: &str, cause: &str| {
        let text = format!(
            "## Symptom\nx\n## Expected\n{expected}\n## Observed\ny\n## Root cause\n{cause}\n## External APIs\nNone.\n## Layers\n_None_\n## Done when\nz\n"
        );
        read_spec(&text, Form::Bug).1
    };
    assert_eq!(
        places(&bug("It should work.", "Probably a race.")),
        [(3, "\"Expected\" names no source"), (7, "\"Root cause\" gives no evidence")]
    );
    assert_eq!(bug("One row. Source: the ticket", "Cart.kt:42 inserts twice"), []);
}

#[test]
fn only_a_real_edit_changes_the_digest() {
    let digest = |plan: &str| Documents { spec: SPEC.into(), plan: decode(plan.as_bytes()) }.digest();
    assert_eq!(digest(&PLAN.replace("- [ ]", "- [X]").replace('\n', " \r\n\r\n")), digest(PLAN));
    assert_ne!(digest(&PLAN.replace("compileDebugKotlin", "publish")), digest(PLAN));
    assert_ne!(digest("- Verify: `[ ] a`"), digest("- Verify: `[x] a`"));
}

#[test]
fn too_many_tasks_are_refused() {
    let text: String = (1..=plan::MAX_TASKS + 1).map(|id| format!("# Task {id}: t\n")).collect();
    assert_eq!(places(&read_plan(&text).1), [(2001, "the plan has more than 2000 tasks")]);
}

fn markdown_soup() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\n",
        "\n",
        " ",
        "#",
        "## ",
        "Task ",
        "1",
        "99999999999",
        ":",
        "**",
        "_",
        "`",
        "```",
        "<!--",
        "-->",
        "- ",
        "—",
        "[x]",
        "[",
        "{",
        "(",
        ")",
        ",",
        "Files",
        "Verify",
        "After",
        "Kind",
        "Done when",
        "Conforms to",
        "Options",
        "Layers",
        "External APIs",
        "docs",
        "İ",
        "я",
        "\0",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..80).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_whole_tasks_or_faults(soup in markdown_soup(), at in 0..PLAN.len()) {
        let (before, after) = PLAN.split_at(PLAN.floor_char_boundary(at));
        let text = format!("{before}{soup}{after}");
        let (plan, faults) = read_plan(&text);
        let is_whole = |task: &plan::Task| !task.files.is_empty() && !task.verify.is_empty() && !task.done_when.is_empty();
        prop_assert!(!faults.is_empty() || (!plan.tasks.is_empty() && plan.tasks.iter().all(is_whole)));
        for form in [Form::Feature, Form::Bug] {
            let (spec, faults) = read_spec(&SPEC.replace("- Rejected", &soup), form);
            prop_assert!(!faults.is_empty() || spec.decision().is_some());
        }
        prop_assert_eq!(Documents { spec: soup, plan: text }.digest().len(), 20);
    }
}

#[test]
fn the_examples_in_the_docs_pass() {
    let examples = |page: &'static str, language: &str| -> Vec<&'static str> {
        page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
    };
    let [spec, plan] = examples(include_str!("../../docs/documents.md"), "markdown")[..] else { panic!() };
    assert_eq!((read_spec(spec, Form::Feature).1, read_plan(plan).1), (vec![], vec![]));
    let run = crate::config::Config::parse(examples(include_str!("../../docs/run.md"), "toml")[0], Path::new("run.md"));
    assert_eq!(run.unwrap().run.roles.len(), 3);
}

#[test]
fn a_verify_line_is_a_command_that_can_fail() {
    let read = |value: &str| {
        let (plan, faults) = read_plan(&format!("# Task 1: A\nFiles: `a`\nDone when: x\nVerify:{value}\n"));
        faults.first().map_or(plan.tasks[0].verify.join("; "), |fault| fault.message.clone())
    };
    for (value, expected) in [
        (" `make`, `make test` (slow)", "make; make test"),
        (" `cd web` then `npm test`", "cd web && npm test"),
        (" `a` && `b`", "a && b"),
        ("\nRun: `npm test`\nExpected: all tests pass", "npm test"),
        (" `make`\n\nSteps:\n- Verify: `Cart.total` is 0\n- After: `retries = 2`", "make"),
        (" `make | grep -q OK`", "make | grep -q OK"),
        (" `set -o pipefail; make | tail`", "set -o pipefail; make | tail"),
        (" `make 2>&1 | tail -20`", "`Verify` pipes its output into `tail`"),
        (" `make || true`", "`Verify` cannot fail, so it proves nothing"),
        (" `true`", "`Verify` cannot fail, so it proves nothing"),
        (" `make &`", "`Verify` cannot fail, so it proves nothing"),
        ("\n```sh\ntest -f a  # it's there\nmake\n```", "test -f a && make"),
        (" Manually open the app", "`Verify` names no command"),
        (" none", "`Verify` names no command"),
    ] {
        assert_eq!(read(value), expected, "{value}");
    }
}

#[test]
fn prose_around_the_fields_is_neither_lost_nor_taken_for_them() {
    let text = "### Task 1: A\nFiles: `a` (new), `b` и `c`. Do not touch `d`\nDone when: it holds\nafter a restart\nVerify: `make`\n";
    let (plan, faults) = read_plan(&format!("{text}### Step 2\nFiles: `e`\nVerify: `make`\n"));
    assert_eq!(
        (plan.tasks[0].files.join(" ").as_str(), &*plan.tasks[0].done_when),
        ("a b c", "it holds after a restart")
    );
    assert_eq!(places(&faults), [(7, "these `Files` and `Verify` lines belong to no task")]);
}

#[test]
fn an_option_is_read_without_its_bold_and_its_letter() {
    for (options, rejected) in [
        ("- **Rejected: Realm.** It is gone from `**/libs`.", "Realm. It is gone from `**/libs`."),
        ("- Rejected: **Realm**, because it is gone", "Realm, because it is gone"),
        ("- Rejected: Option B — Realm, because it is gone", "Realm, because it is gone"),
        ("- **A.** Room\n- **B.** Realm.\n- Rejected: B, because it is gone", "Realm, because it is gone"),
        ("### Вариант 2: Realm\n**Rejected:** вариант 2 — заброшен", "Realm - заброшен"),
        ("1. Room\n2. Realm\n- Rejected: Option 2", "Realm"),
        ("- A: Room\n- Rejected: A server-side cart", "A server-side cart"),
        ("- Rejected: C, because it is unsafe", "C, because it is unsafe"),
        ("- Rejected: 2.5 seconds", "2.5 seconds"),
    ] {
        let text = SPEC.replace("- Rejected: a server-side cart, because there is no login", options);
        assert_eq!(read_spec(&text, Form::Feature).0.rejected, [rejected], "{options}");
    }
}
