//! Telling a task that only verifies from one that builds something.

use std::sync::LazyLock;

use regex::Regex;

use super::markdown;
use super::plan::Task;

const CHECKS: &str = r"(?:tests?|suite|lint(?:er|ers|ing)?|build|type-?check|checks?|quickstart(?:\.md)?)";
/// What may stand before a title's verb: its number, its marks, and "Checkpoint".
const LABEL: &str = r"(?:T?\d[\d.]*\W*|\[\w+\]\s*|[“*\s]|checkpoint\W+)*";
/// A title may end with the number that another tool gave the task.
const END: &str = r"(?: \(\S+\))?\W*$";

/// "Verify that the token is valid" may ask for code, so only words about the project's checks count.
pub fn only_verifies(task: &Task) -> bool {
    static VERIFIES: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = r"(?:the|all|full|entire|whole|existing|final|unit|smoke|regression|integration|test|and)";
        let command = r"`[^`]*(?:test|lint|check|build|vet)[^`]*`";
        let purpose = r"(?:and|to) (?:fix (?:any|all)|verify|confirm|ensure|make sure)\b";
        let forms = [
            format!(
                r"(?:re-?)?run (?:{kinds} |{CHECKS},? )*(?:{CHECKS}|{command})(?: validation)?(?:{END}| ?[(;—]| {purpose})"
            ),
            format!(
                r"(?:verify|confirm|ensure|check|make sure)\b.{{0,50}}\b{CHECKS} (?:still )?(?:pass(?:es)?|succeeds?|(?:is|are) green)\b"
            ),
            format!(r"verify (?:the )?(?:build|acceptance criteria|no regressions?){END}"),
            format!(
                r"(?:(?:final|full) (?:automated )?(?:verification|checks?|test run)|(?:final|end-to-end) validation|verification){END}"
            ),
            r"manual(?:ly)? (?:acceptance |smoke )?test(?:ing)?\b".into(),
            format!(r"(?:запусти|прогнать|прогони)\w* (?:все |полный набор )?(?:тест|сборк|линт)\w*{END}"),
            format!(r"(?:финальная|итоговая) проверка{END}|(?:проверить|убедиться),? что .{{0,30}}тесты проход"),
        ];
        Regex::new(&format!("(?i)^{LABEL}(?:{})", forms.join("|"))).expect("a valid regex")
    });
    let writes = |line: &markdown::Line| {
        let value = ["create", "modify", "delete"].iter().find_map(|verb| line.field(verb));
        value.is_some_and(|value| !markdown::says_none(value))
    };
    // Another tool's text stands in a code fence, where no label is read.
    let steps = task.steps.replace("```", "");
    VERIFIES.is_match(&task.title) && !markdown::lines_of(&steps).iter().any(writes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_about_checks_make_a_task_one_that_verifies() {
        let verifying = [
            "Run the full test suite",
            "T041 [P] Run quickstart.md validation",
            "Run lint and fix any issues",
            "Run `pytest`",
            "Checkpoint - Ensure all tests pass",
            "Verify acceptance criteria",
            "Manual acceptance test US1",
            "Final verification (3)",
            "Прогнать все тесты",
        ];
        let building = [
            "Verify that the signature is valid before accepting a request",
            "Ensure validation rejects short passwords",
            "Full form validation",
            "Manual checkout flow for cashiers",
            "Run the tests in CI",
            "Run validation on form submit",
            "Run tests and delete the legacy module",
            "Add tests that verify the total",
            "Verification screen",
            "Прогнать тесты и обновить README",
        ];
        let task = |title: &str, steps: &str| Task { title: title.into(), steps: steps.into(), ..Task::default() };
        verifying.iter().for_each(|title| assert!(only_verifies(&task(title, "")), "{title}"));
        building.iter().for_each(|title| assert!(!only_verifies(&task(title, "")), "{title}"));
        assert!(!only_verifies(&task("Final verification", "```markdown\n**Files:**\n- Create: `a.sh`\n```")));
    }
}
