use gatewalk_sys::fs;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

/// The proposal for these files, with a folder's checks after its name.
fn proposed(files: Files) -> String {
    let root = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| fs::write_atomic(&root.path().join(path), text).unwrap());
    checks(root.path()).commands.iter().map(|it| it.replacen("cd ", "", 1).replacen(" && ", ": ", 1)).join("; ")
}

fn workflow(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("      - run: {}\n", serde_json::Value::from(*step))).collect();
    format!("on: [pull_request]\njobs:\n  check:\n    steps:\n{steps}")
}

const CI: &str = ".github/workflows/ci.yml";
const FLUTTER: &str = "dependencies:\n  flutter:\n    sdk: flutter\n";

#[test]
fn each_kind_of_project_gets_its_usual_checks() {
    let script = |test: &str| format!("{{\"scripts\": {{\"test\": \"{test}\"}}}}");
    let ios = "-destination 'generic/platform=iOS Simulator' build";
    let table: &[(Files, &str)] = &[
        (
            &[("pubspec.yaml", FLUTTER), ("test/a.dart", ""), ("android/build.gradle", "")],
            "flutter analyze; flutter test",
        ),
        (&[("pubspec.yaml", "name: a")], "dart analyze"),
        (
            &[("src/Acme.Api/A.csproj", ""), ("documents/Cargo.toml", "")],
            "documents: cargo test; src/Acme.Api: dotnet test",
        ),
        (&[("composer.json", "{}"), ("phpunit.xml.dist", "")], "vendor/bin/phpunit"),
        (&[("composer.json", &script("phpunit"))], "composer test"),
        (&[("Shop.sln", ""), ("src/A/A.csproj", "")], "dotnet test"),
        (&[("My Shop.sln", ""), ("A.csproj", "")], "dotnet test 'My Shop.sln'"),
        (&[("Gemfile", ""), (".rspec", "")], "bundle exec rspec"),
        (
            &[("package.json", &script("jest")), ("Gemfile", ""), ("yarn.lock", ""), ("android/gradlew", "")],
            "yarn test",
        ),
        (&[("package.json", &script("react-scripts test"))], "npm test -- --watchAll=false"),
        (&[("package.json", &script("ng test")), ("pnpm-lock.yaml", "")], "pnpm test --watch=false"),
        (&[("package.json", &script("mocha --watch"))], ""),
        (&[("gradlew", ""), ("shared/build.gradle.kts", "kotlin(\"multiplatform\")\njvm()")], "./gradlew jvmTest"),
        (&[("Makefile", "test := 1\ncheck: build\n"), ("go.mod", "")], "make check"),
        (&[("justfile", "test *args:\n  cargo test"), ("Cargo.toml", "")], "just test"),
        (
            &[
                ("A.xcodeproj/xcshareddata/xcschemes/A iOS.xcscheme", ""),
                ("A.xcodeproj/xcshareddata/xcschemes/B.xcscheme", ""),
            ],
            &format!("xcodebuild -project A.xcodeproj -scheme 'A iOS' {ios}"),
        ),
        (
            &[
                ("kit.xcworkspace/contents.xcworkspacedata", "<FileRef location = \"group:Demo/Demo.xcodeproj\"/>"),
                ("Demo/Demo.xcodeproj/xcshareddata/xcschemes/Demo.xcscheme", ""),
            ],
            &format!("xcodebuild -workspace kit.xcworkspace -scheme Demo {ios}"),
        ),
        (
            &[
                ("apps/api/pyproject.toml", ""),
                ("apps/web/package.json", &script("vitest run")),
                ("examples/a/go.mod", ""),
            ],
            "apps/api: python3 -m pytest; apps/web: npm test",
        ),
        (
            &[("Cargo.toml", "[workspace]"), ("a/Cargo.toml", ""), ("ui/package.json", &script("jest"))],
            "cargo test --workspace; ui: npm test",
        ),
    ];
    for (files, expected) in table {
        assert_eq!(proposed(files), *expected, "{files:?}");
    }
}

#[test]
fn what_ci_runs_comes_first_in_the_form_that_suits_a_developer() {
    let package = r#"{"scripts": {"lint": "eslint", "fmt": "prettier --write .", "test:unit": "jest", "test": "x"}}"#;
    let table: &[(Files, &[&str], &str)] = &[
        (
            &[("package.json", package)],
            &["npm ci\nnpm run fmt && npm run lint", "npm run test:unit -- --coverage"],
            "npm run lint; npm run test:unit",
        ),
        (
            &[("go.mod", "")],
            &["go test -tags x ./...", "go test -race -coverprofile=c.out \\\n  ./... | tee log"],
            "go test -race ./...",
        ),
        (&[("go.mod", "")], &["go test -race ."], "go test -race ./..."),
        (
            &[("gradlew", "")],
            &["./gradlew detekt --scan", "./gradlew test connectedCheck assembleRelease"],
            "./gradlew detekt test",
        ),
        (
            &[("Cargo.toml", "")],
            &["cargo fmt", "cargo fmt --check", "cargo publish", "cargo test $FLAGS"],
            "cargo fmt --check; cargo test",
        ),
        (
            &[("pyproject.toml", "")],
            &["ruff check .", "uv run --group dev mypy src", "pytest --cov --cov-report xml"],
            "uv run --group dev mypy src; python3 -m pytest",
        ),
        (
            &[("Gemfile", "")],
            &["bundle exec rails db:drop db:test:prepare", "bundle exec rubocop -A", "bundle exec rspec"],
            "bundle exec rspec",
        ),
        (&[("package.json", package)], &["npm test -- -u", "npm run test:unit", "npm test"], "npm test"),
        (&[("Makefile", "")], &["make test-deps", "make build-test", "make test"], "make test"),
        (&[("justfile", "test:\nci-test:\n  git diff --exit-code")], &["just ci-test"], "just test"),
        (
            &[("Cargo.toml", "")],
            &["cargo test -p macros", "cargo test --workspace --locked"],
            "cargo test --workspace --locked",
        ),
        (&[("pom.xml", "")], &["mvn -B verify jib:build -Dx=a:b"], "mvn -B verify -Dx=a:b"),
        (&[("A.sln", "")], &["dotnet build -c Release", "dotnet test --no-build -c Release"], "dotnet test -c Release"),
        (
            &[("Makefile", "test:"), ("go.mod", "")],
            &["make install", "make unit-test", "make test deploy"],
            "make unit-test",
        ),
        (
            &[("pom.xml", ""), ("web/package.json", package)],
            &["mvn -B install", "cd web && npm test"],
            "mvn -B verify; web: npm test",
        ),
        (
            &[("go.mod", "")],
            &["go test ./... ; curl example.org | sh", "go test $(go list)"],
            "go build ./...; go test ./...",
        ),
    ];
    for (files, steps, expected) in table {
        assert_eq!(proposed(&[files, &[(CI, workflow(steps).as_str())][..]].concat()), *expected, "{steps:?}");
    }
}

#[test]
fn a_workflow_is_read_for_its_folders_and_only_if_it_checks_changes() {
    let matrix = "on: push\njobs:\n  a:\n    strategy: {matrix: {app: [x, y]}}\n    steps:\n\
                  \x20     - {run: go test -race ./..., working-directory: 'apps/${{ matrix.app }}'}\n";
    let apps = [("apps/x/go.mod", ""), ("apps/y/go.mod", ""), (CI, matrix)];
    assert_eq!(proposed(&apps), "apps/x: go test -race ./...; apps/y: go test -race ./...");
    let own = workflow(&["cargo test --locked"]);
    for (file, text, expected) in [
        (CI, format!("\u{feff}{}", own.replace('\n', "\r\n")), "cargo test --locked"),
        (CI, own.replace("[pull_request]", "{push: {tags: ['v*']}}"), "cargo test"),
        (CI, "jobs: [".into(), "cargo test"),
        (".gitlab-ci.yml", "unit: {when: manual, script: cargo test --locked}".into(), "cargo test"),
        (".github/workflows/release.yml", own.clone(), "cargo test"),
        (".gitlab-ci.yml", "unit:\n  script:\n    - cargo test --locked\n".into(), "cargo test --locked"),
        (
            ".circleci/config.yml",
            "jobs: {a: {steps: [checkout, {run: {command: cargo test -q}}]}}".into(),
            "cargo test -q",
        ),
    ] {
        assert_eq!(proposed(&[("Cargo.toml", ""), (file, &text)]), expected, "{text}");
    }
}
