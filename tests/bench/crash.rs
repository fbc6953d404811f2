//! Times `gatewalk crash` against R8's own retracer on a mapping of 100 MB: `.ci/jvm bench-crash`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../common/mod.rs"]
mod common;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use common::{GATEWALK, Ran, Sandbox};

const MAPPING_BYTES: usize = 100_000_000;
const ROUNDS: usize = 3;
const SPEED_UP: f64 = 5.0;
const MEBIBYTES: f64 = 300.0;

/// A class in R8's form, in each of whose methods another class's is inlined.
fn class(at: usize) -> String {
    let name = |at| format!("com.shop.feature{}.CheckoutViewModel{at}", at % 97);
    let member = |line: usize| {
        let (method, inlined) = (line / 3, name(at / 2));
        format!(
            "    {line}:{line}:java.lang.String {inlined}.format(int):{0}:{0} -> m{method}\n    \
             {line}:{line}:void update{method}(java.util.List):{1} -> m{method}\n",
            line + 10,
            line + 40
        )
    };
    let file = format!(r#"# {{"id":"sourceFile","fileName":"CheckoutViewModel{at}.kt"}}"#);
    format!("{} -> a.c{at}:\n{file}\n{}", name(at), (1..=20).map(member).collect::<String>())
}

/// The median seconds and the peak MiB, as GNU time gives them.
fn measure(sandbox: &Sandbox, line: &[&str]) -> (f64, f64) {
    let mut runs = [(); ROUNDS].map(|()| {
        let start = Instant::now();
        let ran = Ran::of(sandbox.command("/usr/bin/time").args(["-f", "%M"]).args(line));
        let ran = ran.exits(0).says("CheckoutViewModel500.format(CheckoutViewModel500.kt:14)");
        (start.elapsed().as_secs_f64(), ran.stderr.lines().last().unwrap().parse::<f64>().unwrap() / 1024.0)
    });
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    (runs[ROUNDS / 2].0, runs.iter().map(|run| run.1).fold(0.0, f64::max))
}

fn main() -> std::io::Result<ExitCode> {
    let [r8, jdk] =
        ["GATEWALK_TEST_R8", "GATEWALK_TEST_JDK"].map(|it| std::env::var(it).expect("run `.ci/jvm bench-crash`"));
    let (sandbox, binary) = (Sandbox::new(), std::env::var("GATEWALK_BENCH_BINARY").unwrap_or(GATEWALK.into()));
    let mut mapping = String::from("# compiler: R8\n# {\"id\":\"com.android.tools.r8.mapping\",\"version\":\"2.2\"}\n");
    for at in 0.. {
        mapping += &class(at);
        if mapping.len() >= MAPPING_BYTES {
            break;
        }
    }
    sandbox.write("mapping.txt", mapping);
    let frames: String = (1..=25).map(|at| format!("\tat a.c{}.m1(SourceFile:4)\n", at * 1000)).collect();
    sandbox.write("trace.txt", format!("java.lang.IllegalStateException: no\n{frames}"));
    let (java, home) = (format!("{jdk}/bin/java"), format!("-Duser.home={}", sandbox.home.display()));
    let theirs = measure(
        &sandbox,
        &[&java, &home, "-cp", &r8, "com.android.tools.r8.retrace.Retrace", "mapping.txt", "trace.txt"],
    );
    let ours = measure(&sandbox, &[&binary, "crash", "trace.txt", "--mapping", "mapping.txt"]);
    let mut out = std::io::stdout();
    writeln!(out, "R8: {:.2} s, {:.0} MiB\nGatewalk: {:.2} s, {:.0} MiB", theirs.0, theirs.1, ours.0, ours.1)?;
    writeln!(out, "{:.1} times as fast; the budget is {SPEED_UP}, in under {MEBIBYTES} MiB", theirs.0 / ours.0)?;
    Ok(if theirs.0 / ours.0 >= SPEED_UP && ours.1 < MEBIBYTES { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
