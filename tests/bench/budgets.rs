//! Measures the time budgets beside their baselines. docs/figures.md has the method.

#[path = "../common/mod.rs"]
mod common;
mod scene;

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use scene::{Call, Scene};
use serde_json::json;

struct Row {
    name: &'static str,
    call: Call,
    /// In multiples of the baseline.
    budget: Option<f64>,
}

fn row(name: &'static str, budget: impl Into<Option<f64>>, call: Call) -> Row {
    Row { name, call, budget: budget.into() }
}

fn say(line: impl std::fmt::Display) {
    std::io::stdout().write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn time(scene: &Scene, call: &Call) -> Duration {
    call.before.iter().for_each(|prepare| prepare(scene));
    let mut command = scene.command(call);
    command.stdout(Stdio::null());
    let start = Instant::now();
    assert!(command.status().unwrap().success());
    start.elapsed()
}

/// In milliseconds.
fn median(times: &mut [Duration]) -> f64 {
    times.select_nth_unstable(times.len() / 2).1.as_secs_f64() * 1000.0
}

/// Runs the baseline and the rows in turn, so that a change in the machine's load meets them all alike.
/// Returns whether every budget was kept.
fn table(title: &str, scene: &Scene, rounds: usize, baseline: Row, rows: Vec<Row>) -> bool {
    let rows: Vec<_> = [baseline].into_iter().chain(rows).collect();
    let memory: Vec<_> = rows.iter().map(|row| scene.check(&row.call)).collect();
    let mut times = vec![Vec::new(); rows.len()];
    for _ in 0..rounds {
        rows.iter().zip(&mut times).for_each(|(row, times)| times.push(time(scene, &row.call)));
    }
    // One row must not have changed what another answers.
    rows.iter().for_each(|row| _ = scene.check(&row.call));
    let medians: Vec<f64> = times.iter_mut().map(|times| median(times)).collect();
    say(format_args!("\n| {title} | ms | × baseline | Budget | MiB |\n|---|--:|--:|--:|--:|"));
    let mut kept = true;
    for ((row, millis), mebibytes) in rows.iter().zip(&medians).zip(memory) {
        let ratio = millis / medians[0];
        let is_over = row.budget.is_some_and(|budget| ratio > budget);
        kept &= !is_over;
        let budget =
            row.budget.map_or(String::new(), |budget| format!("{budget}{}", if is_over { " MISSED" } else { "" }));
        say(format_args!("| {} | {millis:.2} | {ratio:.1} | {budget} | {mebibytes:.1} |", row.name));
    }
    kept
}

fn process_start() -> Row {
    row("`/bin/true`", None, Call::program("/bin/true", &[]))
}

fn tool_calls(scene: &Scene) -> Vec<Row> {
    let pipeline = "cd app && git status --short | head -20; grep -rn 'git commit' src | wc -l";

    let read = json!({"tool_name": "Read", "tool_input": {"file_path": scene.path("README.md")},
        "tool_response": {"file": {"startLine": 1, "numLines": 2, "totalLines": 2}}});
    vec![
        row("Write, allowed", 2.0, scene.write(scene::TASK_FILE, "")),
        row("Write, refused", 2.0, scene.write("app/src/main/kotlin/Other.kt", "scope gate")),
        row("Write to an ignored file", 2.0, scene.write("app/build/out.txt", "")),
        row("Shell, read-only", 2.0, scene.shell(pipeline, "")),
        row("Shell, a build", 2.0, scene.shell("./gradlew :app:assembleDebug 2>&1 | tail -40", "")),
        row("Shell, a commit, refused", 2.0, scene.shell("git add -A && git commit -m 'Add the cart'", "git gate")),
        row("After a read", 2.0, scene.hook("PostToolUse", read, "")),
    ]
}

fn heredoc(scene: &Scene, name: &'static str, bytes: usize) -> Row {
    let body = "val cart = listOf(\"git commit\", \"$total\")\n".repeat(bytes / 42);
    row(name, None, scene.shell(&format!("cat > {} <<'EOF'\n{body}EOF", scene::TASK_FILE), ""))
}

/// Returns whether recall adds less than its budget to the prompt hook.
fn recall(rounds: usize) -> bool {
    const BUDGET_MS: f64 = 15.0;
    let (bare, full) = (Scene::new(0, 1, 200), Scene::new(0, 1, 200));
    full.remember(10_000);
    let start = Instant::now();
    full.check(&full.gatewalk(&["memory", "search", "cart"]));
    say(format_args!("\nIndexing 10,000 entries took {:.2} s.", start.elapsed().as_secs_f64()));
    let long = include_str!("../fixtures/memory/prompts-tuning.jsonl");
    let prompts = [
        ("Nothing to recall", "Go on", "at task 1"),
        ("A sentence", "How much work would it be to switch from Hilt to Koin?", "not orders"),
        ("A paste of 10 kB", long, "at task 1"),
    ];
    say("\n| Prompt hook | ms, no entries | ms, 10,000 | Added | Budget | MiB |\n|---|--:|--:|--:|--:|--:|");
    let kept = prompts.map(|(name, prompt, expected)| {
        let calls = [(&bare, bare.first_prompt(prompt, "at task 1")), (&full, full.first_prompt(prompt, expected))];
        let mebibytes = full.check(&calls[1].1);
        let times: Vec<_> = (0..rounds).map(|_| calls.each_ref().map(|(scene, call)| time(scene, call))).collect();
        let [without, with] = [0, 1].map(|at| median(&mut times.iter().map(|pair| pair[at]).collect::<Vec<_>>()));
        let (added, kept) = (with - without, with - without < BUDGET_MS);
        let missed = if kept { "" } else { " MISSED" };
        say(format_args!("| {name} | {without:.2} | {with:.2} | {added:.2} | {BUDGET_MS}{missed} | {mebibytes:.1} |"));
        kept
    });
    !kept.contains(&false)
}

/// Returns whether the state stays flat while the person changes a binary between turns, with a change open.
fn state_size(turns: usize) -> bool {
    const BINARY_BYTES: usize = 1 << 20;
    const BUDGET_GROWTH: f64 = 1.25;
    let scene = Scene::new(0, 1, 0);
    let prompt = scene.hook("UserPromptSubmit", json!({"prompt": "Go on"}), "at task 1");
    let turn = |_| {
        scene.change_binary(BINARY_BYTES);
        scene.check(&prompt);
        scene.check(&scene.hook("Stop", json!({}), ""));
        scene.state_bytes() as f64 / f64::from(1 << 20)
    };
    let sizes: Vec<_> = (0..turns).map(turn).collect();
    let [first, last] =
        [&sizes[..turns / 4], &sizes[turns - turns / 4..]].map(|part| part.iter().copied().fold(0.0, f64::max));
    let kept = last < first * BUDGET_GROWTH;
    say(format_args!(
        "\nOver {turns} turns with a changing binary of 1 MiB, the state peaked at {first:.1} MiB in the first quarter and \
         at {last:.1} MiB in the last.{}",
        if kept { "" } else { " MISSED" }
    ));
    kept
}

fn main() -> std::process::ExitCode {
    let scene = Scene::new(0, 30, 200);
    let mut rows = tool_calls(&scene);
    rows.extend([
        row(
            "SessionStart, 30 changes on disk",
            2.0,
            scene.hook("SessionStart", json!({"source": "resume"}), "at task 1"),
        ),
        row("`init` again", 15.0, scene.gatewalk(&["init", "--yes"])),
        row("`doctor --no-probes`", 15.0, scene.gatewalk(&["doctor", "--no-probes"])),
    ]);
    let mut kept = table("Usual logs", &scene, 300, process_start(), rows);
    let sizes = [("Heredoc of 0.1 MB", 100_000), ("Heredoc of 1 MB", 1_000_000), ("Heredoc of 10 MB", 10_000_000)];
    table(
        "Large commands",
        &scene,
        30,
        process_start(),
        sizes.map(|(name, bytes)| heredoc(&scene, name, bytes)).into(),
    );

    let scene = Scene::new(0, 1, 200);
    kept &= table("The quick lane", &scene, 100, process_start(), vec![row("Write, small", 2.0, scene.quick_write())]);

    let scene = Scene::new(0, 1, 2000);
    kept &= table("Logs ten times as long", &scene, 300, process_start(), tool_calls(&scene));

    let scene = Scene::new(50_000, 1, 200);
    let prompt = || scene.hook("UserPromptSubmit", json!({"prompt": "Go on"}), "at task 1");
    let stop = || scene.hook("Stop", json!({}), "verify gate").after(Scene::agent_edits);
    let rows = |budget: f64| {
        vec![
            row("Prompt", budget, prompt()),
            row("Prompt after the person's edit", budget, prompt().after(Scene::person_edits)),
            row("Stop, blocked after an edit", budget, stop()),
        ]
    };
    kept &= table("50,000 files", &scene, 20, row("`git status`", None, Call::program("git", &["status"])), rows(1.5));
    scene.add_untracked(30_000, 2 << 30);
    say(format_args!(
        "\nThe first prompt beside the untracked files took {:.1} s.",
        time(&scene, &prompt()).as_secs_f64()
    ));
    let baseline = row("`git status -uall`", None, Call::program("git", &["status", "-uall"]));
    kept &= table("And 30,000 untracked, and one of 2 GiB", &scene, 20, baseline, rows(2.0));
    kept &= state_size(200);
    kept &= recall(100);
    if kept { std::process::ExitCode::SUCCESS } else { std::process::ExitCode::FAILURE }
}
