//! Which lines of a CI script are checks that a developer can run too. A line that is not known for one is left out.

use itertools::Itertools;

use super::folder::Folder;
use super::stacks::{self, Stack};

/// In the order in which they run, the quickest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Lint,
    Build,
    Test,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub command: String,
    pub purpose: Purpose,
    /// `None` for a task runner or a script, which may run anything.
    pub stack: Option<Stack>,
}

impl Check {
    pub fn new(command: String, purpose: Purpose, stack: Option<Stack>) -> Self {
        Self { command, purpose, stack }
    }

    /// Among several runs of the tests, the usual one picks no part of them, and has the fewest words.
    pub fn rank(&self) -> (bool, usize) {
        let picks =
            regex!(r"(?i)cov|integration|--group|-tags|--doc|--examples?|--features|--no-default| -p |--package");
        (
            picks.is_match(&self.command),
            self.command.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).count(),
        )
    }

    /// Tests compile what they need, but not a bundle or an app's package.
    pub fn is_needed_beside(&self, tests: &[Self]) -> bool {
        tests.is_empty() || matches!(self.stack, Some(Stack::Node | Stack::Gradle))
    }
}

/// The commands of a script, each on one line, without what only passes their output on.
pub fn split(script: &str) -> Vec<String> {
    let joined = regex!(r"[\\`]\r?\n\s*").replace_all(script, " ");
    // A line within a condition or a loop is indented, and may not be meant for every machine.
    let lines = joined.lines().filter(|line| !line.starts_with([' ', '\t', '#']));
    let commands = lines.flat_map(|line| line.split(" #").next().unwrap_or_default().split("&&"));
    let bare = |command| regex!(r"\s*(2>&1\s*)?\|\s*(tee|xcpretty|xcbeautify)\b.*").replace(command, "");
    commands.map(|command| bare(command).split_whitespace().join(" ")).collect()
}

/// The check that `line` is when it runs in `folder`, in the form that suits a developer's machine.
pub fn check(line: &str, folder: &Folder) -> Option<Check> {
    let line = without_ci_options(line);
    // Such a line needs CI's variables or does several things. Of a Gradle line only the tasks are kept.
    let is_gradle = regex!(r"^(\./)?gradlew? ").is_match(&line);
    let line = if is_gradle { regex!(r"\s-\S*\$(\{\{.*?\}\})?\S*").replace_all(&line, "").into_owned() } else { line };
    let is_unfit =
        |line: &str| rewrites(line) || regex!(r"(?i)publish|deploy|upload|release\b|e2e|--shard|docker").is_match(line);
    if line.contains(['$', '`', ';', '|', '&', '<', '>'])
        || (!is_gradle && is_unfit(&line.replace("--release", "").replace(" Release", "")))
    {
        return None;
    }
    let words = line.split(' ').skip_while(|word| word.contains('=')).collect_vec();
    let (program, rest) = words.split_first()?;
    let plain = |stack, purpose: Option<Purpose>| Some(Check::new(line.clone(), purpose?, stack));
    let verb = rest.iter().find(|word| !word.starts_with(['-', '+'])).copied().unwrap_or_default();
    match program.trim_start_matches("./") {
        "gradlew" | "gradle" => gradle(program, rest, folder),
        "mvn" | "mvnw" => {
            let tests = rest.iter().any(|goal| ["test", "verify", "package", "install"].contains(goal));
            // A plugin's own goal, such as `jib:build`, may do anything.
            let kept = line.split(' ').filter(|word| word.starts_with('-') || !word.contains(':'));
            let command = kept.map(|word| if word == "install" { "verify" } else { word }).join(" ");
            (tests && !line.to_lowercase().contains("skip"))
                .then(|| Check::new(command, Purpose::Test, Some(Stack::Maven)))
        }
        "cargo" if verb == "fmt" => plain(Some(Stack::Cargo), line.contains("--check").then_some(Purpose::Lint)),
        "cargo" if !line.contains("--target ") && !line.contains('+') => {
            plain(Some(Stack::Cargo), of_verb(verb, &line))
        }
        "go" if !rest.contains(&"-c") => {
            // A check of the root package alone would pass over every package that is added later.
            let command = line.strip_suffix(" .").map_or(line.clone(), |start| format!("{start} ./..."));
            Some(Check::new(command, of_verb(verb, &line)?, Some(Stack::Go)))
        }
        "swift" => plain(Some(Stack::Swift), of_verb(verb, &line)),
        "mix" => plain(Some(Stack::Elixir), of_verb(verb, &line)),
        "flutter" | "dart" if verb != "build" => plain(Some(Stack::Dart), of_verb(verb, &line)),
        "dotnet" => plain(Some(Stack::DotNet), of_verb(verb, &line)),
        "xcodebuild" => plain(Some(Stack::Swift), rest.contains(&"test").then_some(Purpose::Test)),
        "npm" | "pnpm" | "yarn" | "bun" | "npx" => node(&line, rest, folder),
        "make" | "just" if !line.contains(" -C") => {
            let targets = rest.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
            // A recipe for CI often ends by requiring that nothing is uncommitted.
            let wants_a_clean_tree =
                regex!(r"\bci\b").is_match(&line) && regex!(r"git (status|diff)").is_match(&folder.recipes(program));
            if wants_a_clean_tree { folder.task_runner() } else { plain(None, of_all(targets)) }
        }
        _ => {
            let script = if ["bash", "sh"].contains(program) { verb } else { program };
            let own = (script.contains('/') && !script.contains("bin/") && folder.has(script)).then_some(script);
            match own.and_then(|script| script.rsplit('/').next()) {
                Some(name) => plain(None, of_name(name).filter(|purpose| *purpose == Purpose::Test)),
                None => tool(&line, &words, folder),
            }
        }
    }
}

/// Whether a command line, or a package's script, changes the files that it looks at.
pub fn rewrites(line: &str) -> bool {
    regex!(r":fix|--(fix|write|apply|auto-?correct|update)|\s-u\b|\b(rubocop|standardrb)\b.*\s-[aAx]\b").is_match(line)
}

/// The purpose of several tasks, if each of them is a check.
fn of_all<'a>(tasks: impl Iterator<Item = &'a &'a str>) -> Option<Purpose> {
    tasks.map(|task| of_name(task)).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Leaves out the options that only serve CI's logs and reports, or that count on an earlier step.
fn without_ci_options(line: &str) -> String {
    let with_value = regex!(concat!(
        r"\s(--(cov|cov-report|junit-?xml|coverage-(clover|html|cobertura|text)|log-junit|logger|collect|results-directory|",
        r"report-to)|-(coverprofile|covermode|coverpkg|bench|resultBundlePath))(=|:|\s+)",
        r#"("[^"]*"|\$\{\{.*?\}\}|[^-\s]\S*)"#
    ));
    let alone = regex!(concat!(
        r"^(?:xvfb-run(?: -a)?|time) |\s(?:--(?:coverage\S*|cov(?:=\S+)?|no-build|no-restore|no-daemon|scan|stacktrace|info|",
        r"enable-code-coverage)|-(?:X|benchmem|cover))(\s|$)"
    ));
    let mut line = with_value.replace_all(line, "").into_owned();
    while alone.is_match(&line) {
        line = alone.replace(&line, "$1").into_owned();
    }
    line.trim_end_matches(" --").into()
}

fn of_verb(verb: &str, line: &str) -> Option<Purpose> {
    match verb {
        "test" | "nextest" => {
            (!line.contains("--no-run") && !line.contains("integration_test")).then_some(Purpose::Test)
        }
        "clippy" | "vet" | "analyze" => Some(Purpose::Lint),
        "format" => regex!("--verify-no-changes|--check-formatted|(-o |--output[= ])none")
            .is_match(line)
            .then_some(Purpose::Lint),
        "build" => Some(Purpose::Build),
        _ => None,
    }
}

/// What a script, a recipe or a Gradle task is for, by its name.
fn of_name(name: &str) -> Option<Purpose> {
    let spaced = regex!(r"([a-z])([A-Z])").replace_all(name, "$1 $2").to_lowercase();
    let words = spaced.split(|c: char| !c.is_alphanumeric()).collect_vec();
    let has = |list: &str| words.iter().any(|word| list.split(' ').any(|it| it == *word));
    match () {
        _ if has("ui connected device android screenshot watch setup install update record fix msrv cross browser") => {
            None
        }
        _ if has("prepare deps db reset clean seed gen generate init start up down fixtures snapshots") => None,
        _ if has("build assemble compile") => (!has("test tests")).then_some(Purpose::Build),
        _ if has("lint eslint clippy analyze analyse vet typecheck types tsc type detekt phpstan psalm rubocop") => {
            Some(Purpose::Lint)
        }
        _ if has("format fmt ktlint spotless prettier style api") => has("check").then_some(Purpose::Lint),
        _ if has("test tests spec specs coverage") || ["check", "ci", "verify"].contains(&name) => Some(Purpose::Test),
        _ => None,
    }
}

/// Keeps the tasks that check something, and need no device, no other system and no signing key.
fn gradle(program: &str, words: &[&str], folder: &Folder) -> Option<Check> {
    let purpose = |task: &str| match task.rsplit(':').next()? {
        "build" => Some(Purpose::Test),
        name if regex!(
            r"(?i)publish|deploy|upload|release|ios|macos|tvos|watchos|mingw|wasm|^js|jacoco|kover|report"
        )
        .is_match(name) =>
        {
            None
        }
        name => of_name(&name.replace("AndroidHost", "").replace("AndroidUnit", "")),
    };
    let tasks = words
        .iter()
        .filter(|word| !word.starts_with('-'))
        .filter_map(|task| Some((*task, purpose(task)?)))
        .collect_vec();
    let is_partial = words.iter().any(|word| ["-p", "--project-dir", "-x", "--exclude-task", "--tests"].contains(word));
    let purpose = tasks.iter().map(|(_, purpose)| *purpose).max().filter(|_| !is_partial && folder.is_gradle())?;
    let program =
        if folder.has("gradlew") { "./gradlew" } else { program.strip_prefix("./").map_or(program, |_| "gradle") };
    Some(Check::new(
        format!("{program} {}", tasks.iter().map(|(task, _)| task).join(" ")),
        purpose,
        Some(Stack::Gradle),
    ))
}

/// One start of Gradle does the work of several.
pub fn with_gradle_joined(checks: Vec<Check>) -> Vec<Check> {
    let (gradle, mut others): (Vec<_>, Vec<_>) = checks.into_iter().partition(|it| it.stack == Some(Stack::Gradle));
    let command = gradle.iter().flat_map(|check| check.command.split(' ')).unique().join(" ");
    others.extend(gradle.last().map(|last| Check { command, ..last.clone() }));
    others
}

fn node(line: &str, words: &[&str], folder: &Folder) -> Option<Check> {
    let scripts = folder.json("package.json")["scripts"].take();
    let is_passed_over = |word: &&&str| word.starts_with('-') || ["run", "run-script", "exec"].contains(*word);
    let name = *words.iter().find(|word| !is_passed_over(word))?;
    let (purpose, command) = match scripts[name].as_str() {
        // `npm ci` installs, whatever scripts there are.
        Some(_) if name == "ci" && !words.contains(&"run") => return None,
        Some(script) => {
            let purpose = if name == "check" && !script.contains("test") { Purpose::Lint } else { of_name(name)? };
            (purpose, stacks::as_check(line.into(), script, folder)?)
        }
        None if name == "vitest" && !words.contains(&"run") && !words.contains(&"--run") => {
            (Purpose::Test, line.replacen("vitest", "vitest run", 1))
        }
        None if ["vitest", "jest", "mocha", "ava"].contains(&name) => (Purpose::Test, line.into()),
        None if name == "test"
            && (line.starts_with("bun ") || line.contains(" -r") || line.contains("--workspaces")) =>
        {
            (Purpose::Test, line.into())
        }
        None if ["turbo", "nx", "lerna"].contains(&name) => {
            (words.iter().filter_map(|it| of_name(it)).max()?, line.into())
        }
        None => (["tsc", "eslint"].contains(&name).then_some(Purpose::Lint)?, line.into()),
    };
    Some(Check::new(command, purpose, Some(Stack::Node)))
}

/// The test runners and linters of Python, Ruby and PHP, by themselves or behind what provides them.
fn tool(line: &str, words: &[&str], folder: &Folder) -> Option<Check> {
    let providers = regex!(
        r"^(uv|uvx|poetry|pdm|hatch|pipenv|bundle|composer|php|python3?|coverage|run|run-script|exec|artisan|-.*)$"
    );
    let is_value =
        |at: usize| at > 0 && regex!("^--(python|group|extra|with|only-group)$|^-p$").is_match(words[at - 1]);
    let at = (0..words.len()).find(|at| !providers.is_match(words[*at]) && !is_value(*at))?;
    let (name, arguments) = (words[at].rsplit('/').next()?, &words[at + 1..]);
    // A linter that is called by its bare name was installed by CI, and may not be on this machine.
    let lint = (at > 0 || words[at].contains('/')).then_some(Purpose::Lint);
    let (stack, purpose) = match name {
        "pytest" | "unittest" => (Stack::Python, Purpose::Test),
        "manage.py" if arguments.first() == Some(&"test") => (Stack::Python, Purpose::Test),
        "mypy" | "pyright" | "flake8" => (Stack::Python, lint?),
        "ruff" | "black" if arguments.iter().any(|it| it.ends_with("check")) => (Stack::Python, lint?),
        "rspec" => (Stack::Ruby, Purpose::Test),
        "rubocop" | "standardrb" => (Stack::Ruby, lint?),
        "rake" if arguments.is_empty() => (Stack::Ruby, Purpose::Test),
        "rake" | "rails" => (Stack::Ruby, of_all(arguments.iter().filter(|it| !it.starts_with('-')))?),
        "phpunit" | "pest" | "paratest" => (Stack::Php, Purpose::Test),
        "phpstan" | "psalm" | "phpcs" => (Stack::Php, lint?),
        _ if words.contains(&"artisan") && name == "test" => (Stack::Php, Purpose::Test),
        _ if words[0] == "composer" && !folder.json("composer.json")["scripts"][name].is_null() => {
            (Stack::Php, of_name(name)?)
        }
        _ if words[0] == "hatch" || words[0] == "pdm" => (Stack::Python, of_name(name)?),
        _ => return None,
    };
    // CI's Python is called `python`, and has the tools on its PATH.
    let command = match words[0] {
        "python" => line.replacen("python ", "python3 ", 1),
        "pytest" | "coverage" => line.replacen(words[0], &format!("python3 -m {}", words[0]), 1),
        _ => line.into(),
    };
    Some(Check::new(command, purpose, Some(stack)))
}
