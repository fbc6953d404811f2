//! Times `gatewalk models` beside openapi-generator on the same files, and shows that it grows linearly:
//! `.ci/jvm bench-models DESCRIPTION...`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../common/mod.rs"]
mod common;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use common::{GATEWALK, Ran, Sandbox};
use serde_json::json;

const ROUNDS: usize = 3;
const SPEED_UP: f64 = 20.0;
const MEBIBYTES: f64 = 300.0;
/// Four times the operations may take this many times as long.
const GROWTH: f64 = 6.0;

/// Each operation has an object of its own, with an enum, a union and a reference to the one before.
fn generated(operations: usize) -> String {
    let mut description = json!({"openapi": "3.0.3", "info": {"title": "Generated", "version": "1"}});
    for at in 0..operations {
        let link = |to: usize| json!({"$ref": format!("#/components/schemas/Item{to}")});
        let response = json!({"description": "It", "content": {"application/json": {"schema": link(at)}}});
        description["paths"][format!("/items{at}")] = json!({"get": {"responses": {"200": response}}});
        description["components"]["schemas"][format!("Item{at}")] = json!({"type": "object", "properties": {
            "id": {"type": "integer"},
            "state": {"type": "string", "enum": ["new", "old"]},
            "parent": {"oneOf": [{"type": "string"}, link(at.saturating_sub(1))]},
        }});
    }
    description.to_string()
}

/// The median seconds and the peak MiB, each round in an empty folder. It is `None` if the program fails.
fn measure(line: &[&str]) -> Option<(f64, f64)> {
    let round = |_| {
        let (sandbox, start) = (Sandbox::new(), Instant::now());
        let ran = Ran::of(sandbox.command("/usr/bin/time").args(["-f", "%x %M"]).args(line));
        let peak: f64 = ran.stderr.lines().last()?.strip_prefix("0 ")?.parse().ok()?;
        Some((start.elapsed().as_secs_f64(), peak / 1024.0))
    };
    let mut runs: Vec<_> = (0..ROUNDS).map(round).collect::<Option<_>>()?;
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    Some((runs[ROUNDS / 2].0, runs.iter().map(|run| run.1).fold(0.0, f64::max)))
}

fn main() -> std::io::Result<ExitCode> {
    let [generator, jdk] = ["GATEWALK_BENCH_GENERATOR", "GATEWALK_TEST_JDK"]
        .map(|it| std::env::var(it).expect("run `.ci/jvm bench-models`"));
    let (sandbox, binary) = (Sandbox::new(), std::env::var("GATEWALK_BENCH_BINARY").unwrap_or(GATEWALK.into()));
    let (java, home) = (format!("{jdk}/bin/java"), format!("-Duser.home={}", sandbox.home.display()));
    let ours =
        |file: &str| measure(&[&binary, "models", file, "--all", "--package", "p", "--out", "out"]).expect("it failed");
    let (mut out, mut holds) = (std::io::stdout(), true);
    for file in std::env::args().skip(1).filter(|word| !word.starts_with("--")) {
        let options = "generate -g kotlin -o out --skip-validate-spec --global-property models,modelDocs=false,modelTests=false \
                       --additional-properties serializationLibrary=kotlinx_serialization,dateLibrary=string";
        let line =
            [&java, &home, "-DmaxYamlCodePoints=99999999", "-jar", &generator].into_iter().chain(options.split(' '));
        let ((seconds, peak), theirs) = (ours(&file), measure(&line.chain(["-i", &file]).collect::<Vec<_>>()));
        let compared = theirs.map_or("fails".into(), |it| {
            format!("{:.1} s, {:.0} MiB; {:.0} times as long", it.0, it.1, it.0 / seconds)
        });
        writeln!(out, "{file}\n  Gatewalk: {seconds:.3} s, {peak:.0} MiB\n  openapi-generator: {compared}")?;
        holds &= peak < MEBIBYTES && theirs.is_none_or(|it| it.0 / seconds >= SPEED_UP);
    }
    let [small, large] = [1000, 4000].map(|operations| {
        sandbox.write("generated.json", generated(operations));
        ours(&sandbox.repo.join("generated.json").to_string_lossy()).0
    });
    writeln!(out, "1000 operations: {small:.2} s; 4000: {large:.2} s, which is {:.1} times as long", large / small)?;
    writeln!(out, "The budgets are {SPEED_UP} times as fast, under {MEBIBYTES} MiB, and a growth of {GROWTH}.")?;
    Ok(if holds && large / small <= GROWTH { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
