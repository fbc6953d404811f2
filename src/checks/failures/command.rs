//! What a command line and its runner's settings say about failures that stay unseen.

use std::path::Path;

const FIRST_FAILURE: &str = "it stops at its first failure";
/// The settings of the runners that print no sign of having stopped.
const SETTINGS: [&str; 7] =
    [".rspec", ".mocharc.json", ".mocharc.jsonc", ".mocharc.yml", ".mocharc.yaml", ".mocharc.js", ".mocharc.cjs"];

pub fn gap(command: &str, root: &Path) -> Option<String> {
    let stops = |name: &&&str| {
        let settings = std::fs::read_to_string(root.join(name)).unwrap_or_default();
        regex!(r#"--fail-fast|\bbail["']?\s*:\s*true"#).is_match(&settings)
    };
    line_gap(command).or_else(|| SETTINGS.iter().find(stops).map(|name| format!("{FIRST_FAILURE}, as {name} says")))
}

pub fn line_gap(command: &str) -> Option<String> {
    // Gradle's `-x` leaves a task out, and Maven's `--fail-fast` is about modules.
    let stops = regex!(concat!(
        r"\s(--bail|--?failfast|--exitfirst|--maxfail|--max-fail|-D\S*skipAfterFailureCount)\b",
        r"|\bpytest\b[^;&|]*\s-[qvsl]*x|\bunittest\b[^;&|]*\s-[vqbc]*f|\b(mocha|jest)\b[^;&|]*\s-b\b",
        r"|\b(gradlew?|rspec)\b[^;&|]*\s--fail-fast",
    ));
    if stops.is_match(command) {
        return Some(FIRST_FAILURE.into());
    }
    let steps: Vec<_> = regex!(r"[;\n]|\|\|").split(command).filter(|step| !step.trim().is_empty()).collect();
    matches!(steps[..], [_, .., last] if !runs_tests(last)).then(|| "its last step is not a test runner".into())
}

/// Whether a failure of the tests keeps the rest of an `a && b` chain from running.
pub fn has_later_steps(command: &str) -> bool {
    let prepares = |step: &&str| regex!(r"^[\s(]*(cd|export|source|\.)\s").is_match(step);
    let steps: Vec<_> = command.split("&&").filter(|step| !prepares(step)).collect();
    steps.iter().position(|step| runs_tests(step)).unwrap_or(0) + 1 < steps.len()
}

fn runs_tests(step: &str) -> bool {
    regex!(r"\b(pytest|unittest|jest|vitest|mocha|rspec|nextest|gradlew?|mvnw?)\b|\w\s+(--)?test(\s|:|$)")
        .is_match(step)
}
