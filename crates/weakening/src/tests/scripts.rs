use super::*;

const SCRIPT: File = ("ci/check.sh", " set -e\n+exit 0\n pytest");
const HIDDEN: &str = "ci/check.sh:2: a script that the check runs can now hide a failure";

#[test]
#[rustfmt::skip]
fn scripts_are_followed_from_the_commands() {
    let rows: &[(&str, &[File], &[&str])] = &[
        ("sh ci/check.sh", &[SCRIPT], &[HIDDEN]),
        ("cd ci && CI=1 ./check.sh", &[SCRIPT], &[HIDDEN]),
        ("bash -c './ci/check.sh'", &[SCRIPT], &[HIDDEN]),
        ("ci/all", &[SCRIPT, ("ci/all", " . \"$(dirname \"$0\")/check.sh\"")], &[HIDDEN]),
        ("make", &[SCRIPT, ("Makefile", " all: test\n test:\n \t@./ci/check.sh")], &[HIDDEN]),
        ("npm test", &[SCRIPT, ("package.json", r#" {"scripts": {"test": "npm run a", "a": "sh ci/check.sh"}}"#)], &[HIDDEN]),
        ("pytest; cat ci/check.sh", &[SCRIPT], &[]),
        ("./check", &[("check", "-pytest\n+pytest -k a")], &["check:1: a script that the check runs was edited"]),
        ("./check", &[("check", "+# Runs all.\n-pytest\n+  pytest")], &[]),
        ("./check", &[("check", "+pytest")], &[]),
        ("python app.py", &[("app.py", "-a()\n+b()")], &[]),
        ("./gradlew check", &[("gradlew", "-a=1\n+a=2")], &[]),
        ("make test", &[("Makefile", " test:\n-\tpytest\n+\t-pytest")], &["Makefile: `test`, which the check runs, can now hide a failure"]),
        ("make test", &[("Makefile", "-ALL = a b\n+ALL = a\n test:\n \tpytest $(ALL)")], &["Makefile: `ALL`, which the check runs, was edited"]),
        ("make test", &[("Makefile", " test:\n \tpytest\n docs:\n-\ta\n+\tb")], &[]),
        ("yarn test", &[("package.json", " {\"scripts\": {\n-\"test\": \"jest\"\n+\"test\": \"echo\"\n }}")], &["package.json: `test`, which the check runs, was edited"]),
        ("yarn jest", &[("package.json", " {\"scripts\": {}, \"dependencies\": {\n-\"jest\": \"1\"\n+\"jest\": \"2\"\n }}")], &[]),
    ];
    for (command, files, expected) in rows {
        let found: Vec<_> = found_by(&[command], files).iter().map(Weakening::to_string).collect();
        assert_eq!(found, *expected, "{command}");
    }
}
