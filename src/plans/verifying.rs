//! Telling a task that only verifies from one that builds something, by its title.

use std::sync::LazyLock;

use regex::Regex;

/// "Verify the address" and "Ensure that it is hashed" may ask for code, so only words about checks count.
pub fn only_verifies(title: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let label = r"^(?:T?\d[\d.]*\W*|\[\w+\]\s*|[“*\s])*";
        let checks =
            r"(?:tests?|suite|lint\w*|build|type-?check\w*|checks?|validation|verification|quickstart|coverage)";
        let forms = [
            format!(r"(?:re-?)?run\b.{{0,100}}\b{checks}\b"),
            format!(
                r"(?:verify|confirm|ensure|check|make sure)\b.{{0,50}}\b{checks}\b.{{0,30}}\b(?:pass|succeed|green)"
            ),
            r"(?:verify|confirm) (?:`|(?:that|no|zero|(?:all )?acceptance criteria)\b)".into(),
            r"manual(?:ly)? (?:acceptance )?(?:test|verif|check|smoke|run)".into(),
            r"(?:final|full|end-to-end) (?:\w+ )?(?:verification|validation|checks?|regression|test run)\W*$".into(),
            r"verification\W*$".into(),
            r"(?:запусти|прогнать|прогони|пройти)\w* .{0,50}(?:тест|сборк|линт|quickstart)".into(),
            r"(?:финальная|итоговая) проверка|проверить,? что|убедиться,? что .{0,50}(?:проход|собира)".into(),
        ];
        let builds = r"\b(?:add|write|create|implement|update|remove|refactor|fix(?: the)? \w+ing|in ci|on ci|in parallel|(?:on|before|after) (?:each|every|save|push|commit)|добав\w+|напи[сш]\w+|созда\w+)\b";
        [format!("(?i){label}(?:{})", forms.join("|")), format!("(?i){builds}")]
            .map(|it| Regex::new(&it).expect("a valid regex"))
    });
    let [verifies, builds] = &*PATTERNS;
    verifies.is_match(title) && !builds.is_match(title)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_words_about_checks_make_a_task_one_that_verifies() {
        let verifying = [
            "Run the full test suite",
            "T041 [P] Run quickstart.md validation",
            "Run lint and fix any issues",
            "Ensure all existing tests pass",
            "Verify that the cart survives a restart",
            "Verify acceptance criteria",
            "Verify `Card.tsx` builds the right address",
            "Confirm zero duplicate controls",
            "Manual acceptance test US1",
            "Final verification",
            "Manually test the checkout",
            "Прогнать все тесты",
        ];
        let building = [
            "Verify the email address at sign-up",
            "Validate input in the form",
            "Ensure that passwords are hashed",
            "Run the tests in CI",
            "Run lint before each commit",
            "Run the tests and update the README",
            "Add tests that verify the total",
            "Verification screen",
            "Run migrations at start",
        ];
        verifying.iter().for_each(|title| assert!(super::only_verifies(title), "{title}"));
        building.iter().for_each(|title| assert!(!super::only_verifies(title), "{title}"));
    }
}
