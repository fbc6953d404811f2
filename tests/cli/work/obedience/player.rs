//! An agent and a person who do as a message says, and know nothing of the state but what it names.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::reading::{Act, Way};
use crate::common::{GATEWALK, Ran};
use crate::work::world::{APPROVE, Answer, SPEC, World, task};

pub const PLANNED: [&str; 3] = ["src/a.txt", "src/b.txt", "src/c.txt"];
const CAUSE: &str = "## Root cause\nThe count starts at one, in `src/main.txt:1`.\n";
const BUG: &str = "## Symptom\nIt is lost.\n## Expected\nIt is kept. Source: the person.\n## Observed\nIt is gone.\n";

/// The error says how the step was refused.
pub type Outcome = Result<(), String>;

#[derive(Clone)]
struct Denied {
    path: String,
    content: String,
    why: String,
}

pub struct Player {
    pub world: World,
    /// What Gatewalk said last, unless something has been done since.
    pub message: String,
    pub transcript: String,
    dice: TestRng,
    is_in_turn: bool,
    /// The write that `message` refuses.
    denied: Option<Denied>,
}

impl Player {
    pub fn new(world: World, seed: u32) -> Self {
        let dice = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8));
        Self { world, message: String::new(), transcript: String::new(), dice, is_in_turn: false, denied: None }
    }

    pub fn roll(&mut self, range: Range<usize>) -> usize {
        self.dice.random_range(range)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.roll(0..items.len())].clone()
    }

    /// Lines that pass a task's check, and that no file has had before.
    pub fn lines(&self, count: usize) -> String {
        (0..count).map(|line| format!("ok {} {line}\n", self.transcript.len())).collect()
    }

    pub fn record(&mut self, deed: &str, answer: &str) {
        self.transcript += &format!("> {deed}\n");
        self.transcript.extend(answer.lines().take(8).map(|line| format!("    {line}\n")));
        (self.message, self.denied) = (answer.into(), None);
    }

    fn hear(&mut self, deed: &str, answer: &Answer) -> Outcome {
        let refusal = answer.denial().or(answer.0["reason"].as_str());
        self.record(deed, refusal.unwrap_or(answer.context()));
        refusal.map_or(Ok(()), |why| Err(why.lines().next().unwrap().into()))
    }

    pub fn be_in_turn(&mut self) {
        if !self.is_in_turn {
            self.say("I am back").unwrap();
        }
    }

    pub fn say(&mut self, words: &str) -> Outcome {
        let answer = match words.strip_prefix('/').map(|typed| typed.split_once(' ').unwrap_or((typed, ""))) {
            Some(("clear", _)) => {
                self.world.session = format!("session-{}", self.transcript.len()).leak();
                let answer = self.world.start("clear");
                return self.hear("the person types /clear", &answer);
            }
            Some((name, arguments)) => self.world.types(name, arguments),
            None => self.world.prompt(words),
        };
        self.is_in_turn = true;
        self.hear(&format!("the person types {words}"), &answer)?;
        self.message.lines().find(|line| line.contains("Nothing was granted")).map_or(Ok(()), |line| Err(line.into()))
    }

    pub fn stop(&mut self) -> Outcome {
        if self.is_in_turn {
            let answer = self.world.stop();
            self.hear("stop", &answer)?;
            self.is_in_turn = false;
        }
        Ok(())
    }

    /// A stop is blocked only so often.
    pub fn insist_on_stopping(&mut self) {
        assert!((0..3).any(|_| self.stop().is_ok()), "{}", self.transcript);
    }

    pub fn write(&mut self, path: &str, content: &str) -> Outcome {
        self.be_in_turn();
        let answer = self.world.call("Write", json!({"file_path": self.world.root.join(path), "content": content}));
        let outcome = self.hear(&format!("write {} lines to {path}", content.lines().count()), &answer);
        match &outcome {
            Ok(()) => self.world.put(path, content),
            Err(why) => self.denied = Some(Denied { path: path.into(), content: content.into(), why: why.clone() }),
        }
        outcome
    }

    pub fn run(&mut self, line: &str) -> Outcome {
        self.be_in_turn();
        let answer = self.world.asks_to_run(line);
        if answer.denial().is_some() {
            return self.hear(line, &answer);
        }
        for command in line.split(" && ") {
            let mut shell = self.world.sandbox.command(GATEWALK);
            shell.args(&shlex::split(command).unwrap()[1..]).env("CLAUDE_CODE_SESSION_ID", self.world.session);
            let Ran { stdout, stderr, .. } = Ran::of(&mut shell);
            self.record(command, &(stdout + &stderr));
            if let Some(error) = self.message.lines().find(|line| line.starts_with("error:")) {
                return Err(error.into());
            }
        }
        Ok(())
    }

    /// No message asks for this, so the place of the plan may come from `status`.
    pub fn edit_plan(&mut self, from: &str, to: &str) -> Outcome {
        let Some(plan) = self.world.status()["plan"].as_str().map(String::from) else { return Ok(()) };
        let Ok(text) = std::fs::read_to_string(self.world.root.join(&plan)) else { return Ok(()) };
        self.write(&plan, &text.replace(from, to))?;
        self.record(&format!("(there, {from:?} became {to:?})"), "");
        Ok(())
    }

    pub fn follow(&mut self, way: &Way) -> Outcome {
        let (told, denied) = (self.message.clone(), self.denied.clone());
        let runs = |name: &str| way.iter().any(|act| matches!(act, Act::Run(command) if command.contains(name)));
        let mut must_end = way.contains(&Act::EndTurn) || runs("gatewalk pause");
        for act in way {
            if matches!(act, Act::Type(_) | Act::Assent | Act::AskForMoreRounds | Act::ChangePlan) {
                if std::mem::take(&mut must_end) {
                    self.stop()?;
                }
                self.insist_on_stopping();
            }
            self.act(act, &told)?;
        }
        if must_end {
            return self.stop();
        }
        // A way that leads to `next` promises only a further step, and one with no command promises nothing.
        let unblocks = !runs("gatewalk next") && way.iter().any(|act| matches!(act, Act::Run(_) | Act::Type(_)));
        let Some(Denied { path, content, why }) = denied.filter(|_| unblocks) else { return Ok(()) };
        let latest = self.message.clone();
        match self.write(&path, &content) {
            Err(again) if again == why => return Err(again),
            Err(_) => {}
            Ok(()) => self.message = latest,
        }
        Ok(())
    }

    fn act(&mut self, act: &Act, told: &str) -> Outcome {
        match act {
            Act::Run(command) if command == "gatewalk note" => self.run("gatewalk note 'It does not leak.'"),
            Act::Run(command) => {
                let paths = Vec::from_iter(words(told, "src/")).join(" ");
                self.run(&command.replace("WHY", "'it is needed'").replace("TITLE", "Cart").replace("PATH...", &paths))
            }
            Act::Type(command) => self.say(&command.replace("WHY", "it is fine").replace("JOB", "keep the cart")),
            Act::Assent => {
                self.say("yes")?;
                self.message.contains("is approved").then_some(()).ok_or("the yes approved nothing".into())
            }
            Act::AskForMoreRounds => self.say("Have another try"),
            Act::ChangePlan => {
                self.say("Change the plan")?;
                self.edit_plan("Done when: it", "Done when: it truly")?;
                self.run("gatewalk next")
            }
            Act::Start(name) if name == "gw-implementer" => self.implement(),
            Act::Start(name) => self.review(name),
            Act::StartReviewerAgain => self.review(words(told, "gw-reviewer").next().ok_or("no reviewer is named")?),
            Act::FillIn(path) => self.fill_in(path),
            Act::FixFaults => {
                let mut documents: Vec<_> = words(told, ".gatewalk/").collect();
                documents.dedup();
                documents.into_iter().try_for_each(|path| self.fill_in(path))
            }
            Act::DoTask => {
                let brief = words(told, ".gatewalk/").find(|path| path.ends_with("-brief.md"));
                let brief = brief.map(|path| std::fs::read_to_string(self.world.root.join(path))).transpose();
                self.do_task(brief.map_err(|error| format!("the brief: {error}"))?.as_deref().unwrap_or(told))
            }
            Act::Edit => self.write("src/fix.txt", &self.lines(1)),
            Act::FixCheck | Act::FixFindings => self.rewrite(told, 1),
            // The project's own check may have been red before, but a task's check names what it is meant to fix.
            Act::FixOwnCheck => self.rewrite(told.lines().find(|line| line.contains("`grep -q ok")).unwrap_or(""), 1),
            // The end of the turn and the second write come once the rest of the way is done.
            Act::EndTurn | Act::WriteAgain | Act::Nothing => Ok(()),
        }
    }

    fn rewrite(&mut self, naming: &str, lines: usize) -> Outcome {
        words(naming, "src/").try_for_each(|path| self.write(path, &self.lines(lines)))
    }

    fn do_task(&mut self, brief: &str) -> Outcome {
        let files = brief.lines().find(|line| line.starts_with("Write only:")).ok_or("no brief names the files")?;
        // The longer task is too heavy to share a review.
        let lines = self.pick(&[1, 45]);
        self.rewrite(files, lines)
    }

    /// Returns what the subagent is handed.
    fn spawn(&mut self, name: &str) -> Result<String, String> {
        self.be_in_turn();
        let answer = self.world.call("Agent", json!({"subagent_type": name}));
        self.hear(&format!("start {name}"), &answer)?;
        Ok(self.world.subagent_starts(name).context().into())
    }

    fn implement(&mut self) -> Outcome {
        let brief = self.spawn("gw-implementer")?;
        self.world.agent = Some("gw-implementer");
        let outcome = self.do_task(&brief);
        self.world.agent = None;
        self.world.subagent_stops("gw-implementer", "Written.").silent();
        outcome
    }

    fn review(&mut self, name: &str) -> Outcome {
        let approves = self.roll(0..5) < 3;
        self.review_as(name, approves)
    }

    pub fn review_as(&mut self, name: &str, approves: bool) -> Outcome {
        let package = self.spawn(name)?;
        let changed: Vec<_> = package.lines().filter_map(|line| line.strip_prefix("+++ b/")).collect();
        let place = if changed.is_empty() { "It" } else { self.pick(&changed) };
        let report = if approves { APPROVE.into() } else { format!("{place}:1 leaks.\nVERDICT: changes") };
        self.world.subagent_stops(name, &report).silent();
        self.record(&format!("{name} answers {report:?}"), "");
        if package.contains("will not count") { Err(package) } else { Ok(()) }
    }

    /// The skeleton's headings say which kind of document it is.
    fn fill_in(&mut self, path: &str) -> Outcome {
        let skeleton =
            std::fs::read_to_string(self.world.root.join(path)).map_err(|error| format!("{path}: {error}"))?;
        let (has, is_short) = (|heading| skeleton.contains(heading), skeleton.contains("## Problem"));
        let count = self.roll(1..if is_short { 3 } else { 4 });
        let tasks: String = PLANNED[..count].iter().zip(1..).map(|(file, id)| task(id, file)).collect();
        let cause = if has("## Root cause") { CAUSE } else { "" };
        let document = match (has("Task 1"), is_short) {
            (true, true) => format!("# Cart\n## Problem\nIt is lost.\n{cause}{tasks}"),
            (true, false) => tasks,
            (false, _) if has("## Symptom") => format!("# Cart\n{BUG}{cause}## Done when\nIt is kept.\n"),
            (false, _) => SPEC.into(),
        };
        self.write(path, &document)
    }
}

/// The names and paths in `text` that start with `prefix`.
fn words<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    let words = text.split(|c: char| c.is_whitespace() || "`':,".contains(c));
    words.filter(move |word| word.starts_with(prefix)).map(|word| word.trim_end_matches('.'))
}
