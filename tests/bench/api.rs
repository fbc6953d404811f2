//! Times `gatewalk api` against `javap` on 300 real jars: `.ci/jvm bench`. docs/figures.md has the figures.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../common/mod.rs"]
mod common;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};
use std::time::Instant;

use common::{GATEWALK, Ran, Sandbox};

const JARS: usize = 300;
const ROUNDS: usize = 11;
const SPEED_UP: f64 = 20.0;
const MEBIBYTES: f64 = 100.0;

/// Each is timed against `javap`.
const CLASSES: [&str; 4] = [
    "okhttp3.OkHttpClient",
    "kotlinx.coroutines.flow.MutableStateFlow",
    "com.google.common.collect.ImmutableList",
    "io.reactivex.rxjava3.core.Observable",
];

/// Questions that `javap` cannot answer, with the exit code and a word of the answer.
const OTHERS: [(&str, i32, &str); 6] = [
    ("Flow.chunked", 0, "fun <T>"),
    ("toMediaTypeOrNull", 0, "String."),
    ("OkHtpClient", 1, "OkHttpClient"),
    ("Flow.colectLatest", 1, "collectLatest"),
    ("OkHttpClient.size", 1, "OkHttpClient.size"),
    ("noSuchFunction", 1, "noSuchFunction"),
];

struct Bench {
    sandbox: Sandbox,
}

impl Bench {
    /// Checks the answer, and returns the milliseconds and the peak MiB as GNU time gives them.
    fn check(&self, line: &[OsString], exit: i32, says: &str) -> (f64, f64) {
        let start = Instant::now();
        let ran = Ran::of(self.sandbox.command("/usr/bin/time").args(["-f", "%M"]).args(line)).exits(exit).says(says);
        let kibibytes: f64 = ran.stderr.lines().last().unwrap().parse().unwrap();
        (start.elapsed().as_secs_f64() * 1000.0, kibibytes / 1024.0)
    }

    /// Runs the lines in turn, so that a change in the machine's load meets them all alike.
    fn medians<const N: usize>(&self, lines: [&[OsString]; N]) -> [f64; N] {
        let mut times = [(); N].map(|()| Vec::new());
        for _ in 0..ROUNDS {
            for (line, times) in lines.iter().zip(&mut times) {
                let mut command = self.sandbox.command(&line[0]);
                command.args(&line[1..]).stdout(Stdio::null()).stderr(Stdio::null());
                let start = Instant::now();
                command.status().unwrap();
                times.push(start.elapsed());
            }
        }
        times.map(|mut times| times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1000.0)
    }
}

fn main() -> std::io::Result<ExitCode> {
    let classpath = std::env::var_os("GATEWALK_BENCH_CLASSPATH").expect("run this through `.ci/jvm bench`");
    let jars: Vec<PathBuf> = std::env::split_paths(&classpath).take(JARS).collect();
    assert_eq!(jars.len(), JARS);
    let binary = std::path::absolute(std::env::var_os("GATEWALK_BENCH_BINARY").unwrap_or(GATEWALK.into()))?;
    let api = |symbol: &str| -> Vec<OsString> {
        let jars = jars.iter().flat_map(|jar| ["--jar".into(), jar.into()]);
        [binary.clone().into(), "api".into(), symbol.into()].into_iter().chain(jars).collect()
    };
    let javap = which::which("javap").unwrap();
    let bench = Bench { sandbox: Sandbox::new() };
    let out = &mut std::io::stdout();

    let size: u64 = jars.iter().map(|jar| jar.metadata().unwrap().len()).sum();
    let (cold, memory) = bench.check(&api(CLASSES[0]), 0, CLASSES[0]);
    writeln!(out, "{JARS} jars, {} MiB. First look-up: {cold:.0} ms, {memory:.0} MiB.", size >> 20)?;
    writeln!(out, "\n| Class | ms | MiB | `javap` ms | `javap` MiB | Times faster |\n|---|--:|--:|--:|--:|--:|")?;
    let (mut is_kept, mut fastest_javap) = (true, f64::MAX);
    for class in CLASSES {
        let ours = api(class);
        let theirs = [javap.clone().into(), "-cp".into(), std::env::join_paths(&jars).unwrap(), class.into()];
        let [memory, their_memory] = [&ours[..], &theirs].map(|line| bench.check(line, 0, class).1);
        let [time, their_time] = bench.medians([&ours, &theirs]);
        let ratio = their_time / time;
        fastest_javap = fastest_javap.min(their_time);
        let missed = if ratio >= SPEED_UP && memory < MEBIBYTES { "" } else { " MISSED" };
        is_kept &= missed.is_empty();
        writeln!(
            out,
            "| `{class}` | {time:.1} | {memory:.0} | {their_time:.0} | {their_memory:.0} | {ratio:.0}{missed} |"
        )?;
    }
    writeln!(out, "\n| Symbol | First ms | First MiB | ms | MiB |\n|---|--:|--:|--:|--:|")?;
    for (symbol, exit, says) in OTHERS {
        let [(first, first_memory), (_, memory)] = [(); 2].map(|()| bench.check(&api(symbol), exit, says));
        let [time] = bench.medians([&api(symbol)]);
        is_kept &= memory < MEBIBYTES && first.max(time) < fastest_javap;
        writeln!(out, "| `{symbol}` | {first:.0} | {first_memory:.0} | {time:.1} | {memory:.0} |")?;
    }
    Ok(if is_kept { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
