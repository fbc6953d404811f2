//! Agents that misbehave, as shell scripts.

use std::io::Write;
use std::time::Duration;

use gatewalk_sys::process;
use tempfile::TempDir;

use crate::config::run::{Role, Slot};
use crate::hosts::headless::{Call, End, Reply};

const PATIENCE: Duration = Duration::from_secs(60);
const MOMENT: Duration = Duration::from_millis(200);

/// Starts a child that is deaf to SIGTERM and alone reads a FIFO, and goes on once it does.
const STUBBORN_CHILD: &str = "mkfifo fifo
    sh -c 'trap \"\" TERM; exec 3<> fifo; : > child; exec sleep 600' &
    until [ -e child ]; do sleep 0.01; done";

struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn ask(&self, script: &str) -> Reply {
        self.ask_with(script, |call| call, &|| false)
    }

    fn ask_with(&self, script: &str, adjust: impl FnOnce(Call) -> Call, cancelled: &dyn Fn() -> bool) -> Reply {
        let call = Call {
            slot: &Slot { command: Some(script.into()), ..Slot::default() },
            role: Role::Small,
            task: Some(7),
            // More than a pipe holds.
            prompt: &"Do it.\n".repeat(100_000),
            dir: self.0.path(),
            env: &[("EXTRA", "more".into())],
            log: &self.0.path().join("logs/agent.txt"),
            timeout: PATIENCE,
            idle: PATIENCE,
            lock: None,
        };
        crate::hosts::headless::call(&adjust(call), cancelled).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs_err::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// A write to a FIFO fails once its last reader has gone.
    fn assert_child_ends(&self) {
        let open = |read| std::fs::File::options().read(read).write(true).open(self.0.path().join("fifo")).unwrap();
        // Opening it to write would wait if it had no reader.
        let (reader, mut fifo) = (open(true), open(false));
        drop(reader);
        assert!(process::poll(Some(PATIENCE), || Ok(fifo.write(b".").is_err())).unwrap());
    }
}

#[test]
fn a_command_gets_the_whole_prompt_and_its_end() {
    let bench = Bench::new();
    let reply = bench.ask("echo $GATEWALK_ROLE $GATEWALK_TASK $EXTRA $(wc -l); echo aside >&2");
    assert_eq!((reply.end, &*reply.message), (End::Finished, "small 7 more 100000\n"));
    assert!(bench.read("logs/agent.txt").contains("aside"));
}

#[test]
fn the_exit_code_decides_and_words_do_not() {
    let end = |script| Bench::new().ask(script).end;
    assert_eq!(end("echo 'usage limit reached (429)'"), End::Finished);
    assert_eq!(end("echo 'usage limit' >&2; exit 1"), End::Failed("it exited with 1: usage limit".into()));
    assert_eq!(end("exit 75"), End::Limited { why: "it exited with 75".into(), retry_at: None });
    assert!(matches!(end("./absent"), End::Unusable(why) if why.contains("./absent")));
    assert!(matches!(end("kill -9 $$"), End::Failed(why) if why.contains("SIGKILL")));
}

#[test]
fn silence_is_idle_even_with_the_pipes_closed() {
    for script in ["sleep 600", "exec >&- 2>&-; sleep 600", "while :; do cat > /dev/null; sleep 0.1; done"] {
        assert_eq!(Bench::new().ask_with(script, |call| Call { idle: MOMENT, ..call }, &|| false).end, End::Idle);
    }
}

#[test]
fn an_endless_flood_times_out() {
    assert_eq!(Bench::new().ask_with("yes", |call| Call { timeout: MOMENT, ..call }, &|| false).end, End::TimedOut);
}

#[test]
fn a_flood_keeps_its_start_and_its_end() {
    let bench = Bench::new();
    let reply = bench.ask("echo first; head -c 20000000 /dev/zero; echo last");
    assert!(reply.message.ends_with("last\n") && reply.message.len() <= 64 << 10);
    let log = bench.read("logs/agent.txt");
    assert!(log.starts_with("first\n") && log.contains("bytes left out") && log.ends_with("last\n"));
    assert!(log.len() < 5 << 20);
}

#[test]
fn children_end_with_a_finished_call() {
    let bench = Bench::new();
    assert_eq!(bench.ask(STUBBORN_CHILD).end, End::Finished);
    bench.assert_child_ends();
}

#[test]
fn a_cancelled_agents_child_ends_even_in_a_group_of_its_own() {
    let bench = Bench::new();
    let script = format!("set -m; {STUBBORN_CHILD}; wait");
    bench.ask_with(&script, |call| call, &|| bench.0.path().join("child").exists());
    bench.assert_child_ends();
}

#[test]
fn a_cancelled_agent_may_tidy_up_and_its_children_end() {
    let bench = Bench::new();
    // The signal comes both to the group and to the process, so the trap takes itself off.
    let script = format!("trap 'trap \"\" TERM; echo tidied; exit' TERM; {STUBBORN_CHILD}; wait");
    let reply = bench.ask_with(&script, |call| call, &|| bench.0.path().join("child").exists());
    assert_eq!((reply.end, &*reply.message), (End::Failed("it was ended".into()), "tidied\n"));
    bench.assert_child_ends();
}
