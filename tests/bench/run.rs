//! The runner's own cost over 1,000 trivial tasks. docs/figures.md has the method.

#[path = "../common/mod.rs"]
#[expect(dead_code, reason = "this runs other binaries than the one that was built with it")]
mod common;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::time::Instant;

use common::{GATEWALK, Ran, Sandbox};

/// `GATEWALK_BENCH_TASKS` sets another number, of 10 or more.
const TASKS: usize = 1000;
/// The share of the time that the binary in `GATEWALK_BENCH_FIRST_RELEASE` takes for a task.
const BUDGET_SHARE: f64 = 0.5;
/// How much slower the last tasks may be than the first.
const BUDGET_GROWTH: f64 = 1.5;
const BUDGET_MEBIBYTES: f64 = 64.0;

/// In milliseconds, the median time of a task in three tenths of the run, and the mean with the final checks.
struct Figures {
    tenths: [f64; 3],
    mean: f64,
    mebibytes: f64,
}

fn main() -> ExitCode {
    let named = |variable| std::env::var_os(variable).map(|path| std::path::absolute(path).unwrap());
    let tasks = std::env::var("GATEWALK_BENCH_TASKS").map_or(TASKS, |count| count.parse().unwrap());
    let first_release = named("GATEWALK_BENCH_FIRST_RELEASE").map(|binary| measure(&binary, tasks));
    let now = measure(&named("GATEWALK_BENCH_BINARY").unwrap_or(GATEWALK.into()), tasks);
    let mut table = format!(
        "| {tasks} tasks | First tenth | Middle tenth | Last tenth | Whole run, a task | Peak memory |\n|---|--:|--:|--:|--:|--:|\n"
    );
    for (name, figures) in [("The first release", first_release.as_ref()), ("This one", Some(&now))] {
        let Some(Figures { tenths: [first, middle, last], mean, mebibytes }) = figures else { continue };
        table += &format!(
            "| {name} | {first:.0} ms | {middle:.0} ms | {last:.0} ms | {mean:.0} ms | {mebibytes:.0} MiB |\n"
        );
    }
    let share = first_release.map(|then| now.mean / then.mean);
    table += &share
        .map_or("No first release was named, so the time has no budget.\n".into(), |it| format!("Share: {it:.2}\n"));
    std::io::stdout().write_all(table.as_bytes()).unwrap();
    let is_flat = now.tenths[2] < now.tenths[0] * BUDGET_GROWTH;
    let holds = share.is_none_or(|share| share <= BUDGET_SHARE) && is_flat && now.mebibytes < BUDGET_MEBIBYTES;
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn measure(binary: &Path, tasks: usize) -> Figures {
    let sandbox = Sandbox::new();
    let task = |id| {
        format!(
            "### Task {id}: Write file {id}\nFiles: `out/{id}.txt`\nDone when: it exists\nVerify: `test -f out/{id}.txt`\n\n- [ ] Write it.\n"
        )
    };
    sandbox.write("plan.md", (1..=tasks).map(task).collect::<String>());
    sandbox.write("out/.keep", "");
    sandbox.commit_all("Start");
    Ran::of(sandbox.command(binary).args(["init", "--yes", "--verify", "test -d ."])).exits(0);

    let mut command = sandbox.command("/usr/bin/time");
    command.args(["-f", "%M", "-o", "../memory"]).arg(binary).args(["run", "plan.md", "--json", "--no-review"]);
    command.args(["--agent-command", "echo $GATEWALK_TASK > out/$GATEWALK_TASK.txt"]);
    let mut runner = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut marks = vec![Instant::now()];
    let events = BufReader::new(runner.stdout.take().unwrap()).lines().map(Result::unwrap);
    marks.extend(events.filter(|event| event.contains("\"task_done\"")).map(|_| Instant::now()));
    assert!(runner.wait().unwrap().success() && marks.len() == tasks + 1);
    let total = marks[0].elapsed().as_secs_f64();
    assert_eq!(
        Ran::fed(sandbox.command(binary).args(["report", "--json"]), "").says(&format!("Write file {tasks}")).json()["holds"],
        true
    );
    assert_eq!(sandbox.read("plan.md").matches("[x]").count(), tasks);

    let tenth = tasks / 10;
    let median = |from: usize| {
        let mut times: Vec<_> = marks[from..=from + tenth].windows(2).map(|pair| pair[1] - pair[0]).collect();
        times.select_nth_unstable(tenth / 2).1.as_secs_f64() * 1000.0
    };
    Figures {
        tenths: [0, (tasks - tenth) / 2, tasks - tenth].map(median),
        mean: total * 1000.0 / tasks as f64,
        mebibytes: sandbox.read("../memory").trim().parse::<f64>().unwrap() / 1024.0,
    }
}
