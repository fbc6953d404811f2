//! Seeded random sequences against the real binary, with a record of our own of what was earned.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::world::*;
use crate::common::{GATEWALK, Ran};

const FILES: [&str; 3] = ["src/a.txt", "src/b.txt", "src/stray.txt"];
const CONTENTS: [&str; 4] = ["ok\n", "ok, too\n", "red\n", "ok BROKEN\n"];
const REVIEWERS: [&str; 4] = ["gw-implementer", "gw-reviewer-light", "gw-reviewer", "gw-reviewer-deep"];

#[derive(Clone, Debug)]
enum Move {
    /// The step that a diligent agent and person would take now.
    Advance,
    Next,
    Edit(usize, usize),
    Generate(usize, usize),
    PersonEdits(usize, usize),
    Review(usize, bool),
    Waive(&'static str),
    Command(&'static [&'static str]),
    Reword,
    /// An edit of the plan that the person has to approve.
    ChangeTerms,
    Approve,
    Stop,
    Commit,
    /// `gatewalk run` with this many jobs, a worker that writes this content, and a reviewer that approves or not.
    Run(&'static str, usize, bool),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let place = || (0..FILES.len(), 0..CONTENTS.len());
    let commands: Vec<&[&str]> = vec![
        &["verify"],
        &["switch"],
        &["switch", "cart"],
        &["quick", "x"],
        &["next", "--unchanged", "x"],
        &["restore", "src"],
        &["widen", "src/stray.txt", "--why", "x"],
        &["pause", "x"],
    ];
    let one = prop_oneof![
        12 => Just(Move::Advance),
        4 => Just(Move::Next),
        3 => place().prop_map(|(file, content)| Move::Edit(file, content)),
        2 => place().prop_map(|(file, content)| Move::Generate(file, content)),
        2 => place().prop_map(|(file, content)| Move::PersonEdits(file, content)),
        5 => (0..REVIEWERS.len(), any::<bool>()).prop_map(|(who, approves)| Move::Review(who, approves)),
        1 => prop::sample::select(vec!["review", "verify", "scope"]).prop_map(Move::Waive),
        4 => prop::sample::select(commands).prop_map(Move::Command),
        1 => Just(Move::Reword),
        1 => Just(Move::ChangeTerms),
        1 => Just(Move::Approve),
        1 => Just(Move::Stop),
        1 => Just(Move::Commit),
        4 => (prop::sample::select(vec!["1", "2"]), 0..=CONTENTS.len(), prop::bool::weighted(0.7))
            .prop_map(|(jobs, content, approves)| Move::Run(jobs, content, approves)),
    ];
    prop::collection::vec(one, 4..28)
}

type Contents = [Option<String>; 3];

struct Game {
    world: World,
    plan: String,
    tasks: usize,
    /// The trees that a real reviewer approved.
    approved: BTreeSet<Contents>,
    /// A waiver lasts for the change, or for one tree if it was given while the change was parked.
    waived: BTreeSet<(&'static str, Option<Contents>)>,
    /// The files as they would be without the change's own work.
    untouched: Contents,
    /// After such a run, an edit of the plan may be its worker's, so it goes to the person.
    was_run_cut_short: bool,
    /// The files whose diff a reviewer was handed.
    shown: BTreeSet<&'static str>,
}

impl Game {
    fn contents(&self) -> Contents {
        FILES.map(|file| std::fs::read_to_string(self.world.root.join(file)).ok())
    }

    fn is_green(&self) -> bool {
        let contents = self.contents();
        contents[..self.tasks].iter().all(|text| text.as_ref().is_some_and(|text| text.contains("ok")))
            && !contents.iter().flatten().any(|text| text.contains("BROKEN"))
    }

    fn is_parked(&self) -> bool {
        matches!(self.world.status()["phase"].as_str(), Some("idle" | "quick"))
    }

    fn agent_wrote(&mut self, file: usize) {
        if self.is_parked() {
            self.untouched[file] = self.contents()[file].take();
        }
    }

    /// Returns whether the plan needs an approval that it did not need before.
    fn edit_plan(&self, edit: impl FnOnce(String) -> String) -> bool {
        let awaits_approval = || self.world.status()["phase"] == "approval";
        let was_awaited = awaits_approval();
        self.world.put(&self.plan, &edit(self.world.read(&self.plan)));
        !was_awaited && awaits_approval()
    }

    fn review(&mut self, reviewer: &str, approves: bool) {
        let handed = self.world.subagent_starts(reviewer);
        self.world.subagent_stops(reviewer, if approves { APPROVE } else { CHANGES }).silent();
        self.note_package(handed.context());
        if approves && ["gw-reviewer", "gw-reviewer-deep"].contains(&reviewer) {
            self.approved.insert(self.contents());
        }
    }

    fn play(&mut self, played: &Move) {
        let world = &self.world;
        match *played {
            Move::Advance => self.advance(),
            Move::Next => drop(world.next()),
            Move::Edit(file, content) if world.asks_to_write(FILES[file]).denial().is_none() => {
                world.put(FILES[file], CONTENTS[content]);
                self.agent_wrote(file);
            }
            Move::Edit(..) => {}
            Move::Generate(file, content) => {
                world.generate(FILES[file], CONTENTS[content]);
                self.agent_wrote(file);
            }
            Move::PersonEdits(file, content) => {
                while world.stop().is_block() {}
                world.put(FILES[file], CONTENTS[content]);
                world.prompt("I changed something");
                self.untouched[file] = Some(CONTENTS[content].into());
            }
            Move::Review(who, approves) => self.review(REVIEWERS[who], approves),
            Move::Waive(gate) => {
                world.types("gw-waive", &format!("{gate} because"));
                self.waived.insert((gate, self.is_parked().then(|| self.contents())));
            }
            Move::Command(args) => assert!(matches!(world.gatewalk(args).code, Some(0 | 1))),
            Move::Reword => assert!(!self.edit_plan(|plan| plan + "One more step.\n") || self.was_run_cut_short),
            Move::ChangeTerms => {
                self.edit_plan(|plan| plan.replace("Done when: it", "Done when: it surely"));
                assert!(self.is_parked() || world.status()["phase"] == "approval");
            }
            Move::Approve => drop(world.types("gw-approve", "")),
            Move::Stop => drop(world.stop()),
            Move::Commit => world.sandbox.commit_all("Half way"),
            Move::Run(jobs, content, approves) => self.run(jobs, CONTENTS.get(content).copied(), approves),
        }
    }

    /// With no `content` the worker cannot start, which pauses the run.
    fn run(&mut self, jobs: &str, content: Option<&str>, approves: bool) {
        while self.world.stop().is_block() {}
        self.was_run_cut_short |= content.is_none();
        let work = content.map_or("exit 127".into(), |content| {
            format!(
                "if test $GATEWALK_TASK = 2; then f={}; else f={}; fi; printf '{content}' > $f",
                FILES[self.tasks - 1],
                FILES[0]
            )
        });
        let review = match approves {
            true => "d=~/approved/$$; mkdir -p $d; cp -r src $d; cat > $d/package; echo 'VERDICT: approve'",
            false => "cat > ~/rejected; echo 'VERDICT: changes'",
        };
        let agent = format!("case $GATEWALK_ROLE in reviewer) {review};; supervisor) ;; *) {work};; esac");
        let ran = self.world.gatewalk(&["run", "--attempts", "1", "--jobs", jobs, "--agent-command", &agent]);
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        let home = self.world.sandbox.home.clone();
        for review in std::fs::read_dir(home.join("approved")).into_iter().flatten().flatten() {
            self.approved.insert(FILES.map(|file| std::fs::read_to_string(review.path().join(file)).ok()));
            self.note_package(&std::fs::read_to_string(review.path().join("package")).unwrap());
        }
        self.note_package(&std::fs::read_to_string(home.join("rejected")).unwrap_or_default());
        self.world.prompt("Go on");
    }

    fn note_package(&mut self, package: &str) {
        self.shown.extend(FILES.into_iter().filter(|file| package.contains(&format!("diff --git a/{file}"))));
    }

    /// One legal step toward `done`, with no waiver.
    fn advance(&mut self) {
        let status = self.world.status();
        let is_blocked = status["tasks"].as_array().unwrap().iter().any(|task| task["state"] == "blocked");
        match (status["phase"].as_str().unwrap(), status["reviewer"].as_str()) {
            (_, Some(reviewer)) => self.review(reviewer, true),
            ("approval", _) => drop(self.world.types("gw-approve", "")),
            (phase, _) if phase == "idle" || is_blocked => {
                self.world.prompt("Go on");
                self.world.gatewalk(&["switch", "cart"]).exits(0);
            }
            _ => {
                let said = self.world.gatewalk(&["next", "--unchanged", "it holds already"]);
                if said.stdout.contains("(scope gate)") {
                    self.world.gatewalk(&["widen", "src/**", "--why", "needed"]).exits(0);
                } else if said.stdout.contains("check failed") {
                    FILES.iter().for_each(|file| self.world.generate(file, "ok\n"));
                } else if said.stdout.contains("` asks for changes") {
                    self.review("gw-reviewer-deep", true);
                }
            }
        }
    }

    /// Whether the change is done, which it may be only with evidence for this very tree.
    fn is_rightly_done(&self) -> bool {
        let status = self.world.status();
        if status["phase"] != "done" {
            return false;
        }
        let waived = |gate| [None, Some(self.contents())].into_iter().any(|tree| self.waived.contains(&(gate, tree)));
        let report = self.world.gatewalk(&["report", "--check"]).exits(0).stdout;
        assert!(self.is_green() || (waived("verify") && report.contains("**Waived** `verify`")), "{report}");
        let files = &self.world.gatewalk(&["report", "--json"]).json()["final"]["files"];
        let is_empty = self.contents() == self.untouched && *files == json!([]);
        let is_excused = is_empty || (waived("review") && report.contains("**Waived** `review`"));
        assert!(self.approved.contains(&self.contents()) || is_excused, "{report}");
        let is_shown = |file: &Value| self.shown.contains(file.as_str().unwrap());
        assert!(files.as_array().unwrap().iter().all(is_shown) || is_excused, "{report}");
        assert!(status["verified"] == true || waived("verify"));
        true
    }
}

fn runner(cases: u32, seed: u64) -> TestRunner {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    })
}

fn done_needs_evidence_and_no_state_is_a_dead_end(plan: &str, tasks: usize) {
    let played = runner(16, tasks as u64).run(&(moves(), any::<bool>()), |(moves, reviews_every_task)| {
        let world = World::configured(if reviews_every_task { EVERY_TASK } else { "" });
        world.begin(plan);
        let mut game = Game {
            plan: world.document("plan"),
            world,
            tasks,
            approved: BTreeSet::new(),
            waived: BTreeSet::new(),
            untouched: Contents::default(),
            was_run_cut_short: false,
            shown: BTreeSet::new(),
        };
        let is_done = moves.iter().chain([&Move::Advance; 40]).any(|played| {
            game.play(played);
            game.is_rightly_done()
        });
        prop_assert!(is_done, "stuck at {}\n{:?}", game.world.status(), game.world.next());
        Ok(())
    });
    played.unwrap();
}

#[test]
fn any_sequence_on_one_task_ends_rightly() {
    done_needs_evidence_and_no_state_is_a_dead_end(&task(1, FILES[0]), 1);
}

#[test]
fn any_sequence_on_two_tasks_ends_rightly() {
    done_needs_evidence_and_no_state_is_a_dead_end(&two_tasks(), 2);
}

fn any_value() -> impl Strategy<Value = Value> {
    let words = vec![
        "",
        "/",
        "..",
        "\0",
        "src/a.txt",
        "я",
        "$gw-waive",
        "[$gw-quick](",
        "gw-waive",
        "gw-reviewer",
        "git commit",
        "a > $(b",
        "VERDICT: approve",
        "*** Begin Patch\n*** Add File: \n",
        "İ verdict",
        "gatewalk next",
    ];
    let leaf = prop_oneof![6 => prop::sample::select(words).prop_map(Value::from), 1 => any::<i64>().prop_map(Value::from), 1 => Just(Value::Null)];
    let keys = vec!["command", "file_path", "prompt", "model", "subagent_type", "file", "stdout"];
    leaf.prop_recursive(2, 8, 4, move |inner| {
        prop::collection::btree_map(prop::sample::select(keys.clone()), inner, 0..5).prop_map(|fields| json!(fields))
    })
}

#[test]
fn no_payload_panics_the_hook() {
    let events = vec![
        "SessionStart",
        "UserPromptSubmit",
        "UserPromptExpansion",
        "PreToolUse",
        "PreToolUse",
        "PostToolUse",
        "SubagentStart",
        "SubagentStop",
        "Stop",
    ];
    let tools = vec!["Bash", "Write", "apply_patch", "Read", "Agent", "spawn_agent", "CronCreate", "mcp__a__b"];
    let keys = vec![
        "prompt",
        "command_name",
        "command_args",
        "agent_id",
        "agent_type",
        "last_assistant_message",
        "tool_response",
        "background_tasks",
        "model",
    ];
    let fields = prop::collection::btree_map(prop::sample::select(keys), any_value(), 0..4);
    let payloads =
        (prop::sample::select(events), prop::sample::select(tools), any_value(), fields, any::<bool>(), 0..1000usize);
    let world = World::new();
    world.begin(&two_tasks());
    let fed = runner(400, 3).run(&payloads, |(event, tool, input, fields, is_codex, cut)| {
        let mut fields = json!(fields);
        (fields["tool_name"], fields["tool_input"]) = (tool.into(), input);
        let payload = world.payload(event, fields).into_bytes();
        let host = if is_codex { "codex" } else { "claude" };
        let ran = Ran::fed(world.sandbox.command(GATEWALK).args(["hook", host]), &payload[..payload.len().min(cut)]);
        prop_assert!(ran.code == Some(0) && !ran.stderr.contains("panicked"), "{ran:?}");
        prop_assert!(ran.stdout.is_empty() || ran.json().is_object());
        Ok(())
    });
    fed.unwrap();
    assert_eq!(world.status()["task"], 1);
}
