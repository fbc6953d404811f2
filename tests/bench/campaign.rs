//! From a report of 20,000 findings in 250 modules to a plan. docs/figures.md has the method.

#[allow(dead_code, reason = "the tests share it, and use the rest")]
#[path = "../common/mod.rs"]
mod common;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use common::{GATEWALK, Ran, Sandbox};

const MODULES: usize = 250;
const FILES: usize = 20;
const FINDINGS: usize = 4;
const ROUNDS: usize = 5;
const BUDGET_MILLIS: u128 = 1000;

/// A report's name and frame, and one finding in it.
const FORMATS: [(&str, &str, &str, &str); 3] = [
    (
        "Android lint XML",
        "<issues format='6'>@</issues>",
        "\n",
        "<issue id='RULE' severity='Warning' message='TEXT' explanation='TEXT TEXT TEXT TEXT'><location file='PATH' line='LINE'/></issue>",
    ),
    (
        "Checkstyle XML",
        "<checkstyle>@</checkstyle>",
        "\n",
        "<file name='PATH'><error line='LINE' message='TEXT' source='RULE'/></file>",
    ),
    (
        "SARIF",
        r#"{"runs": [{"results": [@]}]}"#,
        ",\n",
        r#"{"ruleId": "RULE", "message": {"text": "TEXT"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "file://PATH"}, "region": {"startLine": LINE}}}]}"#,
    ),
];

fn main() -> std::io::Result<ExitCode> {
    let binary = std::path::absolute(std::env::var_os("GATEWALK_BENCH_BINARY").unwrap_or(GATEWALK.into()))?;
    let sandbox = Sandbox::new();
    let mut files = Vec::new();
    for module in 0..MODULES {
        sandbox.write(format!("feature/m{module}/build.gradle.kts"), "");
        for file in 0..FILES {
            let layer = ["data", "domain", "ui", "util"][file % 4];
            files.push(format!("feature/m{module}/src/main/kotlin/shop/m{module}/{layer}/Part{file}.kt"));
        }
    }
    files.iter().for_each(|file| sandbox.write(file, format!("// {file}\n")));
    sandbox.commit_all("Start");
    sandbox.gatewalk(&["init", "--yes", "--platform", "android", "--verify", "test -d ."]).exits(0);

    let (out, mut is_kept) = (&mut std::io::stdout(), true);
    writeln!(out, "| Report | MiB | Tasks | ms |\n|---|--:|--:|--:|")?;
    for (name, frame, separator, entry) in FORMATS {
        let finding = |(file, line): (&String, usize)| {
            let entry = entry.replace("RULE", &format!("Rule{line}")).replace("LINE", &line.to_string());
            let text = "The expression contains a magic number. Consider defining it as a well-named constant.";
            entry.replace("TEXT", text).replace("PATH", &format!("/builds/shop/{file}"))
        };
        let findings: Vec<_> =
            files.iter().flat_map(|file| (1..=FINDINGS).map(move |line| (file, line))).map(finding).collect();
        let report = frame.replace('@', &findings.join(separator));
        sandbox.write("../report", &report);
        let mut rounds = [(); ROUNDS].map(|()| {
            let start = Instant::now();
            let ran = Ran::of(sandbox.command(&binary).args([
                "tasks",
                "lint",
                "../report",
                "--verify",
                "./gradlew lint",
                "--json",
            ]));
            let (millis, opened) = (start.elapsed().as_millis(), ran.exits(0).json());
            assert_eq!(opened["findings"], MODULES * FILES * FINDINGS);
            sandbox.gatewalk(&["drop"]).exits(0);
            (millis, opened["tasks"].as_u64().unwrap())
        });
        let (millis, tasks) = *rounds.select_nth_unstable(ROUNDS / 2).1;
        is_kept &= millis < BUDGET_MILLIS;
        writeln!(out, "| {name} | {} | {tasks} | {millis} |", report.len() >> 20)?;
    }
    Ok(if is_kept { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
