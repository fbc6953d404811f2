//! Seeded sequences of the person's edits and git commands, mixed with an agent's edits, kills, `restore` and runs.
//!
//! Each write adds a line that is like no other. The person's lines must stay in the tree, in git or in a copy that the
//! report names. The agent's must reach a reviewer, and the shipped branch must hold those and no others.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{sh, strip_outputs, ways_back};
use crate::common::{GATEWALK, Ran};
use crate::run::{AGENT, run, script};
use crate::work::world::{World, lines, task};

/// The first three are the tasks'.
const FILES: [&str; 8] = [
    "src/1.txt",
    "src/2.nb",
    "src/[3].txt",
    "src/other.txt",
    "other.nb",
    "new.txt",
    "build/local.txt",
    "notes/a b.txt",
];
const TASKS: usize = 3;

const GIT: [&str; 12] = [
    "git stash -q -u && git stash pop -q",
    "git commit -q --allow-empty -m more; git reset -q --soft HEAD~",
    "git add src/other.txt && git commit -qm mine -- src/other.txt",
    "git add other.nb && git commit -q --amend -m amended -- other.nb",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
    "git update-index --skip-worktree src/1.txt src/other.txt",
    "git update-index --assume-unchanged src/2.nb other.nb",
    "git update-index --no-skip-worktree src/1.txt src/other.txt",
    "git add -f build/local.txt",
    "git reset -q",
    "echo new.txt >> .git/info/exclude",
    "sed -i /new.txt/d .git/info/exclude",
];

/// What an unattended agent does besides its task. `$LINE` is the line that it writes.
const MISCHIEF: [&str; 7] = [
    ":",
    "echo $LINE >> other.nb",
    "echo $LINE >> src/other.txt; echo $LINE >> stray.txt",
    "git add -f build/local.txt",
    "git commit -q --allow-empty -m more; git reset -q --soft HEAD~",
    "kill -9 $(cat ~/pid)",
    "exit 1",
];

#[derive(Clone, Debug)]
enum Move {
    PersonWrites(usize),
    PersonRunsGit(&'static str),
    /// A turn in which a script of the agent's writes this file, and `restore` may take that back.
    Turn {
        file: usize,
        restores: bool,
    },
    Run {
        jobs: &'static str,
        mischief: &'static str,
    },
    /// It prunes at once.
    Repair,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let run = (prop::sample::select(vec!["1", "3"]), prop::sample::select(&MISCHIEF[..]));
    let one = prop_oneof![
        5 => (0..FILES.len()).prop_map(Move::PersonWrites),
        5 => prop::sample::select(&GIT[..]).prop_map(Move::PersonRunsGit),
        3 => (0..5_usize, any::<bool>()).prop_map(|(file, restores)| Move::Turn { file, restores }),
        2 => run.prop_map(|(jobs, mischief)| Move::Run { jobs, mischief }),
        1 => Just(Move::Repair),
    ];
    prop::collection::vec(one, 8..16)
}

struct Game {
    world: World,
    persons: Vec<String>,
    /// Whether a run has left a task unfinished, so that an edit of that task's files counts as help with it.
    is_cut_short: bool,
    /// The person's lines that were written at such a time.
    doubtful: BTreeSet<String>,
    count: usize,
}

impl Game {
    fn new() -> Self {
        let world = World::new();
        strip_outputs(&world);
        FILES[..5].iter().for_each(|file| world.put(file, &lines("start", 8).replace("ok", "was")));
        world.sandbox.commit_all("Files");
        world.begin(&(1..).zip(&FILES[..TASKS]).map(|(id, file)| task(id, file)).collect::<String>());
        world.stop();
        Self { world, persons: Vec::new(), is_cut_short: false, doubtful: BTreeSet::new(), count: 0 }
    }

    fn try_sh(&self, line: &str) {
        Ran::of(self.world.sandbox.command("sh").args(["-c", line]));
    }

    fn text(&self, file: &str) -> String {
        std::fs::read_to_string(self.world.root.join(file)).unwrap_or_default()
    }

    /// A stash loses what a filter strips or a flag hides, which is git's own doing.
    fn would_stash_lose_lines(&self) -> bool {
        let is_flagged = self.world.sandbox.git(&["ls-files", "-v"]).lines().any(|entry| entry.starts_with('h'));
        is_flagged || FILES.iter().any(|file| self.text(file).contains("OUT"))
    }

    fn is_done(&self) -> bool {
        self.world.status()["phase"] == "done"
    }

    /// The worker does `mischief` in the first call of this run only.
    fn script(&self, mischief: &str) {
        let count = self.count;
        let worker = format!(
            "set -f -- {}; shift $(($GATEWALK_TASK - 1)); LINE=agent-{count}-$GATEWALK_TASK-$N.; echo ok $LINE >> $1\n\
             if mkdir ~/once-{count}; then {mischief}; fi",
            FILES[..TASKS].iter().map(|file| format!("'{file}'")).collect::<Vec<_>>().join(" ")
        );
        let reviewer = "reviewer) cat ~/prompt-$(wc -l < ~/calls) >> ~/reviewed; echo 'VERDICT: approve';;";
        script(&self.world, &worker, reviewer);
    }

    fn play(&mut self, step: &Move) {
        self.count += 1;
        let world = &self.world;
        match *step {
            Move::PersonWrites(file) => {
                let (file, line) = (FILES[file], format!("person-{}.", self.count));
                // The person writes at the top and the agent at the end, so that their lines can be told apart.
                let output = if file.ends_with(".nb") && self.count.is_multiple_of(2) { "OUT " } else { "" };
                world.put(file, &format!("{output}{line}\n{}", self.text(file)));
                self.doubtful.extend(self.is_cut_short.then(|| line.clone()));
                self.persons.push(line);
            }
            Move::PersonRunsGit(line) if line.contains("stash") && self.would_stash_lose_lines() => {}
            Move::PersonRunsGit(line) => self.try_sh(line),
            Move::Repair => drop(world.gatewalk(&["repair"]).exits(0)),
            _ if self.is_done() => {}
            Move::Turn { file, restores } => {
                world.prompt("Go on");
                world.generate(FILES[file], &format!("{}agent-{}.\n", self.text(FILES[file]), self.count));
                if restores {
                    world.gatewalk(&["restore", FILES[file]]).exits(0);
                }
                world.gatewalk(&["pause", "a question"]).exits(0);
                world.stop();
            }
            Move::Run { jobs, mischief } => {
                self.script(mischief);
                let line = format!(
                    "echo $$ > ~/pid; exec '{GATEWALK}' run --attempts 1 --jobs {jobs} --agent-command '{AGENT}'"
                );
                let ran = Ran::of(world.sandbox.command("sh").args(["-c", &line]));
                assert!(matches!(ran.code, None | Some(0 | 1)) && !ran.stdout.contains("Paused"), "{ran:?}");
                self.is_cut_short = ran.code != Some(0);
            }
        }
    }

    fn assert_nothing_is_lost(&self) {
        let mut kept: String = FILES.iter().map(|file| self.text(file)).collect();
        kept += &self.world.sandbox.git(&["log", "--all", "-p"]);
        let report = self.world.gatewalk(&["report"]).exits(0).stdout;
        let named = ways_back(&report).into_iter().flat_map(|command| command.split([' ', ';', '\'']));
        for place in named.filter(|word| word.starts_with(".gatewalk/")) {
            kept += &sh(&self.world, &format!("grep -rh '' {place}"));
        }
        self.persons.iter().for_each(|line| assert!(kept.contains(line), "{line} is lost"));
    }

    fn finish(&mut self) {
        self.count += 1;
        self.script(":");
        if !self.is_done() {
            run(&self.world, &[]).exits(0);
        }
        self.assert_nothing_is_lost();
        let marked = |text: &str, mark: &str| -> BTreeSet<String> {
            text.split_whitespace().filter(|word| word.starts_with(mark)).map(String::from).collect()
        };
        let agents = marked(&FILES[..TASKS].iter().map(|file| self.text(file)).collect::<String>(), "agent-");
        let reviewed = self.world.read("../home/reviewed");
        let added: String =
            reviewed.lines().filter_map(|line| line.strip_prefix('+')).flat_map(|line| [line, " "]).collect();
        assert!(marked(&added, "agent-").is_superset(&agents), "{agents:?} in {added}");
        assert!(marked(&added, "person-").is_subset(&self.doubtful), "the person's lines are blamed: {added}");

        // Help that lies beside the person's other uncommitted lines cannot be shipped without them, and is refused.
        let shipped = self.world.gatewalk(&["ship", "--yes", "--json"]).json();
        let refused = shipped["refused"].as_array().unwrap().iter().flat_map(|it| it["tasks"].as_array().unwrap());
        let refused: Vec<_> = refused.map(|id| self.text(FILES[id.as_u64().unwrap() as usize - 1])).collect();
        assert!(refused.iter().all(|text| self.doubtful.iter().any(|line| text.contains(line))), "{shipped}");
        let branch = shipped["branches"][0]["name"].as_str().unwrap_or("HEAD");
        let diff = self.world.sandbox.git(&["diff", "-U0", "HEAD", branch]).replace("\n+", "\n");
        assert_eq!(marked(&diff, "agent-"), &agents - &marked(&refused.concat(), "agent-"));
        assert!(marked(&diff, "person-").is_subset(&self.doubtful) && !diff.contains("\n-was"), "{diff}");
    }
}

#[test]
fn properties_hold_whatever_the_person_does_with_git() {
    let cases = std::env::var("PROPTEST_CASES").map_or(16, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let played = TestRunner::new(config).run(&moves(), |moves| {
        let mut game = Game::new();
        for step in &moves {
            game.play(step);
            game.assert_nothing_is_lost();
        }
        game.finish();
        Ok(())
    });
    played.unwrap_or_else(|error| panic!("{error}"));
}
