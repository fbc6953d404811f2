use super::*;

#[test]
#[rustfmt::skip]
fn settings_that_leave_tests_out() {
    assert_rows(&[Kind::TestExcluded], &[
        ("pytest.ini", "+[pytest]\n+addopts = --ignore=tests/test_a.py"),
        ("pyproject.toml", " [tool.pytest.ini_options]\n addopts = [\n+  \"--deselect=tests/test_a.py::test_b\",\n ]"),
        ("pyproject.toml", " [tool.pytest.ini_options]\n-testpaths = [\"a\", \"b\"]\n+testpaths = [\"a\"]"),
        ("conftest.py", " import a\n+collect_ignore = ['test_a.py']"),
        ("jest.config.js", " module.exports = {\n+  modulePathIgnorePatterns: ['cart'],\n };"),
        ("vitest.config.ts", " export default {\n   test: {\n     exclude: [\n+      'cart.test.ts',\n     ],\n   },\n };"),
        ("build.gradle", " test {\n+  exclude '**/CartTest*'\n }"),
        ("build.gradle.kts", " plugins {}\n+tasks.test { enabled = false }"),
        ("pom.xml", " <properties>\n+  <skipTests>true</skipTests>\n </properties>"),
        ("pom.xml", " <plugin>\n   <artifactId>maven-surefire-plugin</artifactId>\n   <configuration>\n+    <skip>true</skip>"),
        ("Cargo.toml", " [lib]\n+test = false"),
        ("A.xctestplan", " {\n+  \"skippedTests\" : [\n+    \"CartTests\"\n+  ],\n }"),
        ("Package.swift", " .testTarget(\n   name: \"A\",\n-  exclude: []),\n+  exclude: [\"CartTests.swift\"]),"),
    ]);
}

#[test]
#[rustfmt::skip]
fn settings_that_let_failures_pass() {
    assert_rows(&[Kind::BuildSettingEdited], &[
        ("build.gradle.kts", " tasks.test {\n+  ignoreFailures = true\n }"),
        ("build.gradle", " lint {\n-  abortOnError true\n+  abortOnError false\n }"),
        ("build.gradle.kts", " kotlin {\n-  allWarningsAsErrors = true\n }"),
        ("pom.xml", " <configuration>\n+  <testFailureIgnore>true</testFailureIgnore>"),
        (".coveragerc", " [report]\n-fail_under = 90\n+fail_under = 50"),
        ("tox.ini", " [testenv]\n commands =\n-  pytest\n+  - pytest"),
        ("tsconfig.json", " {\n-  \"strict\": true\n+  \"strict\": false\n }"),
    ]);
}

#[test]
#[rustfmt::skip]
fn silenced_linters() {
    assert_rows(&[Kind::LintSuppressed], &[
        ("a.py", "-import a\n+import a  # noqa: F401"),
        ("a.py", "-import a  # noqa: E501\n+import a  # noqa: E501, F401"),
        ("a.ts", "+// @ts-ignore\n a();"),
        ("A.kt", "+@Suppress(\"LongMethod\")\n fun a() {}"),
        ("A.swift", "+// swiftlint:disable all\n func a() {}"),
        ("a.go", "-a()\n+a() //nolint:errcheck"),
        ("src/a.rs", "+#![allow(clippy::all)]\n fn a() {}"),
        ("ruff.toml", " [lint]\n-ignore = [\"E501\"]\n+ignore = [\"E501\", \"F401\"]"),
        ("eslint.config.js", " rules: {\n-  'no-eval': 'error',\n+  'no-eval': 'off',\n }"),
        ("detekt.yml", " style:\n   A:\n     active: false\n   B:\n-    active: true\n+    active: false"),
        (".editorconfig", " [*.kt]\n+ktlint_standard_filename = disabled"),
        ("Cargo.toml", " [lints.clippy]\n+all = \"allow\""),
    ]);
    assert_rows(&[Kind::BaselineGrown], &[
        ("detekt-baseline.xml", " <CurrentIssues>\n+  <ID>LongMethod:A.kt</ID>\n </CurrentIssues>"),
        ("eslint-suppressions.json", " \"no-eval\": {\n-  \"count\": 1\n+  \"count\": 2\n }"),
    ]);
}
