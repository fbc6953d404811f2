//! The runner's own cost over 1,000 trivial tasks. docs/run.md has the method.

#[path = "../common/mod.rs"]
mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{ExitCode, Stdio};
use std::time::Instant;

use common::{GATEWALK, Ran, Sandbox};

/// `GATEWALK_BENCH_TASKS` sets another number, of 10 or more.
const TASKS: usize = 1000;
const BUDGET_MILLIS: f64 = 100.0;
/// How much slower the last tasks may be than the first.
const BUDGET_GROWTH: f64 = 1.5;
const BUDGET_MEBIBYTES: f64 = 64.0;

fn main() -> ExitCode {
    let binary =
        std::env::var_os("GATEWALK_BENCH_BINARY").map_or(GATEWALK.into(), |path| std::path::absolute(path).unwrap());
    let tasks = std::env::var("GATEWALK_BENCH_TASKS").map_or(TASKS, |count| count.parse().unwrap());
    let sandbox = Sandbox::new();
    let task = |id| {
        format!(
            "### Task {id}: Write file {id}\nFiles: `out/{id}.txt`\nDone when: it exists\nVerify: `test -f out/{id}.txt`\n\n- [ ] Write it.\n"
        )
    };
    sandbox.write("plan.md", (1..=tasks).map(task).collect::<String>());
    sandbox.write("out/.keep", "");
    sandbox.commit_all("Start");
    sandbox.gatewalk(&["init", "--yes", "--verify", "test -d ."]).exits(0);

    let mut command = sandbox.command("/usr/bin/time");
    command.args(["-f", "%M", "-o", "../memory"]).arg(&binary).args(["run", "plan.md", "--json", "--no-review"]);
    command.args(["--agent-command", "echo $GATEWALK_TASK > out/$GATEWALK_TASK.txt"]);
    let mut runner = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut marks = vec![Instant::now()];
    let events = BufReader::new(runner.stdout.take().unwrap()).lines().map(Result::unwrap);
    marks.extend(events.filter(|event| event.contains("\"task_done\"")).map(|_| Instant::now()));
    assert!(runner.wait().unwrap().success() && marks.len() == tasks + 1);
    let total = marks[0].elapsed().as_secs_f64();
    assert_eq!(
        Ran::fed(sandbox.command(&binary).args(["report", "--json"]), "").says(&format!("Write file {tasks}")).json()["holds"],
        true
    );
    assert_eq!(sandbox.read("plan.md").matches("[x]").count(), tasks);

    let tenth = tasks / 10;
    let median = |from: usize| {
        let mut times: Vec<_> = marks[from..=from + tenth].windows(2).map(|pair| pair[1] - pair[0]).collect();
        times.select_nth_unstable(tenth / 2).1.as_secs_f64() * 1000.0
    };
    let (first, middle, last) = (median(0), median((tasks - tenth) / 2), median(tasks - tenth));
    let memory = sandbox.read("../memory").trim().parse::<f64>().unwrap() / 1024.0;
    let mean = total * 1000.0 / tasks as f64;
    let table = format!(
        "| Tasks | First tenth | Middle tenth | Last tenth | Whole run | Whole run, a task | Peak memory |\n\
         |--:|--:|--:|--:|--:|--:|--:|\n\
         | {tasks} | {first:.0} ms | {middle:.0} ms | {last:.0} ms | {total:.0} s | {mean:.0} ms | {memory:.0} MiB |\n"
    );
    std::io::stdout().write_all(table.as_bytes()).unwrap();
    let holds =
        first.max(middle).max(last) < BUDGET_MILLIS && last < first * BUDGET_GROWTH && memory < BUDGET_MEBIBYTES;
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
