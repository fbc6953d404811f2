//! The usual checks of each kind of project, from its build files alone.

use gatewalk_jvm::build::BuildTool;
use itertools::Itertools;
use strum::IntoEnumIterator;

use super::commands::Purpose::{self, Build, Lint, Test};
use super::commands::{self, Check};
use super::folder::Folder;
use super::{gradle_tasks, xcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
pub enum Stack {
    Gradle,
    Maven,
    Cargo,
    Node,
    Go,
    Python,
    Swift,
    Dart,
    Php,
    DotNet,
    Ruby,
    Elixir,
}

const PYTHON_FILES: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini"];
const DOTNET_ENDINGS: [&str; 4] = [".sln", ".slnx", ".csproj", ".fsproj"];

pub fn of(folder: &Folder) -> Vec<Stack> {
    let is_there = |stack: &Stack| match stack {
        Stack::Gradle => folder.is_gradle(),
        Stack::Maven => BuildTool::Maven.has_module_in(&folder.dir),
        Stack::Cargo => folder.has("Cargo.toml"),
        Stack::Node => folder.has("package.json"),
        Stack::Go => folder.has("go.mod"),
        Stack::Python => PYTHON_FILES.iter().any(|file| folder.has(file)),
        Stack::Swift => folder.has("Package.swift") || xcode::container(folder).is_some(),
        Stack::Dart => folder.has("pubspec.yaml"),
        Stack::Php => folder.has("composer.json"),
        Stack::DotNet => !dotnet_files(folder).is_empty(),
        Stack::Ruby => folder.has("Gemfile"),
        Stack::Elixir => folder.has("mix.exs"),
    };
    Stack::iter().filter(is_there).collect()
}

pub fn checks(folder: &Folder) -> Vec<Check> {
    let of_stack =
        |stack| usual(stack, folder).into_iter().map(move |(purpose, line)| Check::new(line, purpose, Some(stack)));
    of(folder).into_iter().flat_map(of_stack).collect()
}

fn usual(stack: Stack, folder: &Folder) -> Vec<(Purpose, String)> {
    let test = |command: &str| vec![(Test, command.to_owned())];
    match stack {
        Stack::Gradle => test(&format!("{} {}", BuildTool::Gradle.shell_word(&folder.dir), gradle(folder))),
        Stack::Maven => test(&format!("{} -B verify", BuildTool::Maven.shell_word(&folder.dir))),
        Stack::Cargo if folder.text("Cargo.toml").contains("[workspace") => test("cargo test --workspace"),
        Stack::Cargo => test("cargo test"),
        Stack::Node => node(folder),
        Stack::Go => vec![(Build, "go build ./...".into()), (Test, "go test ./...".into())],
        Stack::Python => python(folder).map(|command| test(&command)).unwrap_or_default(),
        Stack::Swift => xcode::checks(folder),
        Stack::Dart => {
            let tool = if folder.text("pubspec.yaml").contains("sdk: flutter") { "flutter" } else { "dart" };
            let tests = folder.has("test").then(|| (Test, format!("{tool} test")));
            [(Lint, format!("{tool} analyze"))].into_iter().chain(tests).collect()
        }
        Stack::Php => php(folder).map(test).unwrap_or_default(),
        Stack::DotNet => match &dotnet_files(folder)[..] {
            // With several in the folder, `dotnet` has to be told which.
            [first, _, ..] => test(&format!("dotnet test {}", gatewalk_sys::text::quoted(first))),
            _ => test("dotnet test"),
        },
        Stack::Ruby => ruby(folder).map(test).unwrap_or_default(),
        Stack::Elixir => test("mix test"),
    }
}

fn gradle(folder: &Folder) -> String {
    // Most targets of a multiplatform build need another system or a browser, so only those on the JVM are tested.
    if folder.gradle_names(&["kotlin.multiplatform", "kotlinMultiplatform", "kotlin(\"multiplatform\")"]) {
        let task = match () {
            _ if folder.gradle_names(&["jvm(\"desktop\")"]) => "desktopTest",
            _ if folder.gradle_names(&["jvm()", "jvm {"]) => "jvmTest",
            _ if folder.gradle_names(&["androidTarget"]) => "testDebugUnitTest",
            _ => "allTests",
        };
        return task.into();
    }
    if folder.is_android() { gradle_tasks::of_android_build(&folder.dir).join(" ") } else { "build".into() }
}

fn package_manager(folder: &Folder) -> &'static str {
    let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    locks.iter().find(|(lock, _)| folder.has_here_or_above(lock)).map_or("npm", |(_, manager)| manager)
}

fn node(folder: &Folder) -> Vec<(Purpose, String)> {
    let (package, manager) = (folder.json("package.json"), package_manager(folder));
    let command = |(purpose, name): (Purpose, &str)| {
        // `npm init` writes a test script that only fails.
        let script = package["scripts"][name].as_str().filter(|script| !script.contains("no test specified"))?;
        let is_builtin = name == "test" && manager != "bun";
        let command = if is_builtin { format!("{manager} test") } else { format!("{manager} run {name}") };
        Some((purpose, as_check(command, script, folder)?))
    };
    [(Lint, "typecheck"), (Build, "build"), (Test, "test")].into_iter().filter_map(command).collect()
}

/// `command`, which runs the package's `script`, in a form that ends by itself. `None` if it cannot be a check.
pub fn as_check(command: String, script: &str, folder: &Folder) -> Option<String> {
    let only_for = regex!(r"--(?:filter|workspace|prefix)[= ]([\w./-]+)").captures(script);
    let flag = match () {
        // Tests in a browser need the app running, and a script for one member is that folder's check.
        _ if regex!(r"playwright|cypress").is_match(script) || only_for.is_some_and(|it| folder.has(&it[1])) => {
            return None;
        }
        _ if commands::rewrites(script) => return None,
        _ if regex!(r"(?i)watch(all)?[= ]false|--no-watch|CI=").is_match(&format!("{command} {script}")) => {
            return Some(command);
        }
        _ if regex!(r"\b(react-scripts|craco|react-app-rewired) test|\bjest\b.*--watch").is_match(script) => {
            if script.contains("--watch ") || script.ends_with("--watch") {
                "--watch=false"
            } else {
                "--watchAll=false"
            }
        }
        _ if script.contains("ng test") => "--watch=false",
        _ => return (!regex!(r"--watch|\s-w\s*$|vitest (watch|dev)").is_match(script)).then_some(command),
    };
    let needs_dashes = command.starts_with("npm ") && !command.contains(" -- ");
    Some(format!("{command}{} {flag}", if needs_dashes { " --" } else { "" }))
}

fn python(folder: &Folder) -> Option<String> {
    let runners = [("uv.lock", "uv run"), ("poetry.lock", "poetry run"), ("pdm.lock", "pdm run")];
    let runner = runners.iter().find(|(lock, _)| folder.has_here_or_above(lock)).map(|(_, runner)| *runner);
    let config = PYTHON_FILES.map(|file| folder.text(file)).concat();
    let has_tests = folder.names().iter().any(|name| name.starts_with("test"));
    match runner {
        // The top of a workspace only gathers its members.
        _ if config.contains("[tool.uv.workspace]") && !has_tests => None,
        _ if folder.has("manage.py") && !config.contains("pytest") => {
            Some(format!("{} manage.py test", runner.map_or("python3".into(), |runner| format!("{runner} python"))))
        }
        runner => Some(format!("{} pytest", runner.unwrap_or("python3 -m"))),
    }
}

fn php(folder: &Folder) -> Option<&'static str> {
    match () {
        _ if !folder.json("composer.json")["scripts"]["test"].is_null() => Some("composer test"),
        _ if folder.has("artisan") => Some("php artisan test"),
        _ if folder.text("composer.json").contains("pestphp/pest") => Some("vendor/bin/pest"),
        _ => folder.names().iter().any(|name| name.starts_with("phpunit.")).then_some("vendor/bin/phpunit"),
    }
}

/// Apps of other stacks have a Gemfile for fastlane or CocoaPods, and no tests in Ruby.
fn ruby(folder: &Folder) -> Option<&'static str> {
    match () {
        _ if folder.has(".rspec") || folder.has("spec/spec_helper.rb") => Some("bundle exec rspec"),
        _ if folder.has("bin/rails") => Some("bin/rails test"),
        _ => (folder.has("Rakefile") && folder.has("test")).then_some("bundle exec rake test"),
    }
}

/// Solutions first.
fn dotnet_files(folder: &Folder) -> Vec<String> {
    let kind = |name: &String| DOTNET_ENDINGS.iter().position(|ending| name.ends_with(ending));
    folder.names().into_iter().filter(|name| kind(name).is_some()).sorted_by_key(kind).collect()
}
