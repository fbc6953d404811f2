//! An Android project in the middle of a task, and the calls that are timed in it.

use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{GATEWALK, Ran, Sandbox};

pub const TASK_FILE: &str = "app/src/main/kotlin/cart/CartRepository.kt";

const SPEC: &str = "## Problem\nx\n## Options\n- Chosen: a\n- Rejected: b\n## External APIs\nNone.\n## Layers\nNone.\n## Done when\ny\n";

pub struct Call {
    program: PathBuf,
    args: Vec<String>,
    stdin: Option<PathBuf>,
    /// What a hook has to print, so that the right path is timed; empty for nothing at all.
    expected: Option<&'static str>,
    /// Runs before each call, off the clock.
    pub before: Option<fn(&Scene)>,
}

impl Call {
    pub fn program(program: impl AsRef<Path>, args: &[&str]) -> Self {
        let args = args.iter().map(|arg| arg.to_string()).collect();
        Self { program: program.as_ref().into(), args, stdin: None, expected: None, before: None }
    }

    pub fn after(self, prepare: fn(&Scene)) -> Self {
        Self { before: Some(prepare), ..self }
    }
}

pub struct Scene {
    sandbox: Sandbox,
    binary: PathBuf,
    counter: Cell<usize>,
}

impl Scene {
    /// With `files` source files, `changes` on disk, and `events` more entries in each log.
    pub fn new(files: usize, changes: usize, events: usize) -> Self {
        let binary = std::env::var_os("GATEWALK_BENCH_BINARY")
            .map_or(GATEWALK.into(), |path| std::path::absolute(path).unwrap());
        let scene = Self { sandbox: Sandbox::new(), binary, counter: Cell::new(0) };
        let sandbox = &scene.sandbox;
        sandbox.write(
            ".gitignore",
            "*.iml\n.gradle\n/local.properties\n/.idea\n.DS_Store\nbuild/\n/captures\n.cxx\n*.apk\n*.log\n",
        );
        sandbox.write(TASK_FILE, "class CartRepository\n");
        for file in 0..files {
            sandbox.write(
                format!("module{}/src/main/kotlin/part{}/File{file}.kt", file / 200, file / 20),
                format!("class File{file}\n"),
            );
        }
        sandbox.git(&["config", "gc.auto", "0"]);
        sandbox.commit_all("Start");
        sandbox.git(&["repack", "-qd"]);
        scene.check(&scene.gatewalk(&["init", "--yes", "--platform", "android", "--verify", "test -d ."]));
        for change in 1..=changes {
            scene.run(&["new", &format!("Change {change}")]);
            if change < changes {
                scene.run(&["switch"]);
            }
        }
        let status = scene.run(&["status", "--json"]).json();
        let task = |id| {
            format!(
                "### Task {id}: Part {id}\nFiles: `{TASK_FILE}`\nShape per user: plain\nDone when: it builds\nVerify: `test -d .`\n"
            )
        };
        sandbox.write(status["spec"].as_str().unwrap(), SPEC);
        sandbox.write(status["plan"].as_str().unwrap(), (1..=8).map(task).collect::<String>());
        scene.run(&["next"]).says("The plan passed");
        scene.run(&["approve"]);
        scene.lengthen_logs(status["progress"].as_str().unwrap(), events);
        let read = json!({"command": "cat .gatewalk/rules/examples/repository/ArticleRepository.kt"});
        scene.check(&scene.hook("PostToolUse", json!({"tool_name": "Bash", "tool_input": read}), ""));
        // As after any real use, the index is younger than the files, so git need not read them again.
        std::thread::sleep(std::time::Duration::from_secs(1));
        sandbox.git(&["status"]);
        scene.check(&scene.hook("UserPromptSubmit", json!({"prompt": "Go on"}), "at task 1"));
        scene
    }

    /// Has one entry of each log written for real, and repeats it.
    fn lengthen_logs(&self, progress: &str, events: usize) {
        self.run(&["widen", "docs/cart.md", "--why", "the manual has to name the new behaviour"]);
        self.check(&self.shell("./gradlew test", ""));
        for log in [progress.replace("progress.md", "log.jsonl"), ".gatewalk/state/log.jsonl".into()] {
            let text = self.sandbox.read(&log);
            self.sandbox.write(&log, format!("{text}{}", format!("{}\n", text.lines().last().unwrap()).repeat(events)));
        }
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.sandbox.gatewalk(args).exits(0)
    }

    fn count(&self) -> usize {
        self.counter.replace(self.counter.get() + 1)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.sandbox.repo.join(path)
    }

    pub fn command(&self, call: &Call) -> Command {
        let mut command = self.sandbox.command(&call.program);
        command.args(&call.args);
        if let Some(file) = &call.stdin {
            command.stdin(std::fs::File::open(file).unwrap());
        }
        command
    }

    /// Makes the call once, asserts its answer, and returns its peak memory in MiB as GNU time gives it.
    pub fn check(&self, call: &Call) -> f64 {
        call.before.iter().for_each(|prepare| prepare(self));
        let mut timed = self.sandbox.command("/usr/bin/time");
        timed.args(["-f", "%M"]).arg(&call.program).args(&call.args);
        let ran =
            Ran::fed(&mut timed, call.stdin.as_ref().map(|file| self.sandbox.read(file)).unwrap_or_default()).exits(0);
        assert!(
            call.expected.is_none_or(|text| ran.stdout.contains(text) && text.is_empty() == ran.stdout.is_empty()),
            "{ran:?}"
        );
        ran.stderr.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
    }

    pub fn gatewalk(&self, args: &[&str]) -> Call {
        Call::program(&self.binary, args)
    }

    pub fn hook(&self, event: &str, mut payload: Value, expected: &'static str) -> Call {
        (payload["hook_event_name"], payload["session_id"], payload["cwd"]) =
            (event.into(), "bench".into(), json!(self.sandbox.repo));
        let file = self.sandbox.base.join(format!("payload-{}.json", self.count()));
        self.sandbox.write(&file, payload.to_string());
        let installed = self.sandbox.home.join(".gatewalk/bin/gatewalk");
        Call { stdin: Some(file), expected: Some(expected), ..Call::program(installed, &["hook", "claude"]) }
    }

    pub fn write(&self, path: &str, expected: &'static str) -> Call {
        self.write_lines(path, 200, expected)
    }

    /// A small edit with the change parked. Each one gets a new turn, or their sum would pass the lane's limit.
    pub fn quick_write(&self) -> Call {
        self.run(&["switch"]);
        self.write_lines("app/src/main/kotlin/Title.kt", 3, "").after(|scene| {
            scene.check(&scene.hook("UserPromptSubmit", json!({"prompt": "Fix the title"}), "Gatewalk"));
            scene.run(&["quick", "the title"]);
        })
    }

    fn write_lines(&self, path: &str, lines: usize, expected: &'static str) -> Call {
        let input = json!({"file_path": self.path(path), "content": "val line = 1\n".repeat(lines)});
        self.hook("PreToolUse", json!({"tool_name": "Write", "tool_input": input}), expected)
    }

    pub fn shell(&self, command: &str, expected: &'static str) -> Call {
        self.hook("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}), expected)
    }

    /// Fills the memory. Each entry joins the words of three of the labelled set, so common words are as common as there.
    pub fn remember(&self, entries: usize) {
        let labelled = include_str!("../fixtures/memory/entries.jsonl").lines();
        let labelled: Vec<Value> = labelled.map(|line| line.parse().unwrap()).collect();
        for number in 0..entries {
            let round = number / labelled.len();
            let [first, second, third] = [0, 1, 7].map(|step| &labelled[(number + step * round) % labelled.len()]);
            let body = [second, third].map(|entry| entry["body"].as_str().unwrap()).join("\n");
            let text = format!("---\nkind: {}\ntitle: {}\n---\n{body}\n", first["kind"], first["title"]);
            self.sandbox.write(format!(".gatewalk/memory/entry-{number}.md"), text);
        }
    }

    /// A prompt that opens a conversation, so that nothing has been recalled in it yet.
    pub fn first_prompt(&self, prompt: &str, expected: &'static str) -> Call {
        self.hook("UserPromptSubmit", json!({"prompt": prompt}), expected).after(|scene| {
            scene.check(&scene.hook("SessionStart", json!({"source": "clear"}), "at task 1"));
        })
    }

    pub fn add_untracked(&self, files: usize, large_bytes: u64) {
        for file in 0..files {
            self.sandbox
                .write(format!("vendor/library{}/file{file}.js", file / 30), format!("export const a = {file}\n"));
        }
        std::fs::File::create(self.path("heap.hprof")).unwrap().set_len(large_bytes).unwrap();
    }

    pub fn change_binary(&self, bytes: usize) {
        let mut random = std::fs::File::open("/dev/urandom").unwrap().take(bytes as u64);
        std::io::copy(&mut random, &mut std::fs::File::create(self.path("app.db")).unwrap()).unwrap();
    }

    pub fn state_bytes(&self) -> u64 {
        let files = walkdir::WalkDir::new(self.path(".gatewalk/state")).into_iter().flatten();
        files.filter(|file| file.file_type().is_file()).map(|file| file.metadata().unwrap().len()).sum()
    }

    pub fn person_edits(&self) {
        self.sandbox.write("module7/src/main/kotlin/part70/File1400.kt", format!("class Edited{}\n", self.count()));
    }

    pub fn agent_edits(&self) {
        self.check(&self.hook("UserPromptSubmit", json!({"prompt": "Go on"}), "at task 1"));
        self.check(&self.shell("python3 edit.py", ""));
        self.sandbox.write(TASK_FILE, format!("class CartRepository{}\n", self.count()));
    }
}
