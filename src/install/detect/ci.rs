//! The checks that a project's CI runs on a pull request: GitHub Actions, GitLab CI and CircleCI.

use std::path::{Path, PathBuf};

use gatewalk_sys::git::Checkout;
use gatewalk_sys::{fs, text};
use serde_yaml::Value;

use super::commands::{self, Check};
use super::folder::Folder;

const MAX_WORKFLOW_BYTES: usize = 512 << 10;
const MAX_MATRIX_ROWS: usize = 64;

/// A script of a workflow, and the folder that it starts in.
struct Step {
    dir: String,
    script: String,
}

type Reader = fn(&Value) -> Vec<Step>;

fn top_of(root: &Path) -> PathBuf {
    Checkout::around(root).map_or(root.into(), |checkout| checkout.top)
}

/// The steps of each workflow in the repository at `top`, or why they cannot be read.
fn workflows(top: &Path) -> Vec<Result<Vec<Step>, String>> {
    let names = Folder::at(top, ".github/workflows").names().into_iter();
    let names = names.filter(|name| !is_other_work(name) && (name.ends_with(".yml") || name.ends_with(".yaml")));
    let github = names.map(|name| (format!(".github/workflows/{name}"), of_github as Reader));
    let others = [(".gitlab-ci.yml".into(), of_gitlab as Reader), (".circleci/config.yml".into(), of_circle)];
    let read = |(file, steps): (String, Reader)| {
        let text = Folder::top(top).text(&file);
        if text.len() > MAX_WORKFLOW_BYTES {
            return Err(format!("{file}: it is larger than {} KiB", MAX_WORKFLOW_BYTES >> 10));
        }
        let merged = |mut workflow: Value| workflow.apply_merge().map(|()| workflow);
        let workflow = serde_yaml::from_str(&text).and_then(merged).map_err(|error| format!("{file}: {error}"))?;
        match text::invisible_cause(&text, &file).filter(|_| text.contains(":\u{a0}")) {
            Some(fault) => Err(format!("{file}: {}", fault.message)),
            None => Ok(steps(&workflow)),
        }
    };
    github.chain(others).filter(|(file, _)| top.join(file).exists()).map(read).collect()
}

pub fn unreadable(root: &Path) -> Vec<String> {
    workflows(&top_of(root)).into_iter().filter_map(Result::err).collect()
}

/// Each check with its folder, from `root`.
pub fn checks(root: &Path) -> Vec<(String, Check)> {
    let top = top_of(root);
    let mut checks = Vec::new();
    for Step { dir, script } in workflows(&top).into_iter().flatten().flatten() {
        let mut dir = fs::normalize(&top.join(dir));
        for line in commands::split(&script) {
            if let Some(folder) = line.strip_prefix("cd ").or(line.strip_prefix("pushd ")) {
                dir = fs::normalize(&dir.join(folder.trim_matches(['"', '\''])));
            } else if let Some(path) = fs::relative(root, &dir).filter(|_| dir.is_dir()) {
                checks.extend(commands::check(&line, &Folder::at(root, &path)).map(|check| (path, check)));
            }
        }
    }
    checks
}

/// Whether the name of a workflow or a job shows that it is no everyday check of a change.
fn is_other_work(name: &str) -> bool {
    let other = regex!(concat!(
        r"(?i)release|publish|deploy|nightly|codeql|fuzz|bench|\bdocs?\b|pages|stale|autofix|e2e|end-to-end|playwright|",
        r"cypress|instrument|emulator|downstream|msrv|miri|cross\b|mutation|windows"
    ));
    let also_checks = regex!(r"(?i)\b(ci|build|test)\W*(and|&|-)\W*(release|publish|deploy)");
    other.is_match(&name.replace('_', "-")) && !also_checks.is_match(name)
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_sequence().into_iter().flatten()
}

fn named(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_mapping().into_iter().flatten().filter_map(|(name, value)| Some((name.as_str()?, value)))
}

fn of_github(workflow: &Value) -> Vec<Step> {
    let on = &workflow["on"];
    let has = |event: &str| on == event || items(on).any(|it| it == event) || on.get(event).is_some();
    let pushes_code = has("push") && (on["push"].get("tags").is_none() || on["push"].get("branches").is_some());
    if !(pushes_code || ["pull_request", "merge_group", "workflow_call"].into_iter().any(has)) {
        return Vec::new();
    }
    let mut steps = Vec::new();
    for (_, job) in named(&workflow["jobs"]).filter(|(name, job)| !is_other_work(name) && job["environment"].is_null())
    {
        let is_optional = |it: &Value| it["continue-on-error"] == true;
        for step in items(&job["steps"]).filter(|step| !is_optional(job) && !is_optional(step)) {
            let dirs = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
            let dir = dirs.into_iter().find_map(|it| it["working-directory"].as_str()).unwrap_or_default();
            // Gradle's own action takes the tasks as an input.
            let is_gradles = step["uses"].as_str().is_some_and(|action| action.starts_with("gradle/"));
            let tasks = step["with"]["arguments"].as_str().filter(|_| is_gradles);
            let script = tasks.map(|tasks| format!("./gradlew {}", tasks.replace('\n', " ")));
            let Some(script) = step["run"].as_str().map(String::from).or(script) else { continue };
            let fill = |text: &str, row| filled(text, row, job, workflow);
            // A matrix of folders or of tasks stands for one step with each.
            steps.extend(
                (0..rows(job, &format!("{dir} {script}")))
                    .map(|row| Step { dir: fill(dir, row), script: fill(&script, row) }),
            );
        }
    }
    steps
}

fn matrix_values<'a>(job: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    let matrix = &job["strategy"]["matrix"];
    items(&matrix[key]).chain(items(&matrix["include"]).filter_map(move |row| row.get(key)))
}

fn rows(job: &Value, text: &str) -> usize {
    let key = regex!(r"\$\{\{\s*matrix\.([\w-]+)").captures(text);
    key.map_or(1, |key| matrix_values(job, &key[1]).count().clamp(1, MAX_MATRIX_ROWS))
}

/// `text` with the values that the workflow itself gives. Any other expression stays, and rules its command out.
fn filled(text: &str, row: usize, job: &Value, workflow: &Value) -> String {
    let value = |found: &regex::Captures| {
        let known = match &found[1] {
            "matrix" => matrix_values(job, &found[2]).take(row + 1).last().and_then(Value::as_str).map(String::from),
            _ => [job, workflow].iter().find_map(|it| it["env"][&found[2]].as_str()).map(String::from),
        };
        known.unwrap_or_else(|| found[0].into())
    };
    regex!(r"\$\{\{\s*(matrix|env)\.([\w-]+)\s*\}\}").replace_all(text, value).into_owned()
}

fn of_gitlab(pipeline: &Value) -> Vec<Step> {
    let is_check = |job: &Value| {
        let is_by_hand = job["when"] == "manual" || items(&job["rules"]).any(|rule| rule["when"] == "manual");
        let deploys = job["stage"].as_str().is_some_and(is_other_work) || !job["environment"].is_null();
        job["allow_failure"] != true && !is_by_hand && !deploys
    };
    let jobs = named(pipeline).filter(|(name, job)| !is_other_work(name) && is_check(job));
    let step = |(_, job): (_, &Value)| {
        let lines = ["before_script", "script"].into_iter().flat_map(|key| items(&job[key]).chain([&job[key]]));
        Step { dir: String::new(), script: lines.filter_map(Value::as_str).collect::<Vec<_>>().join("\n") }
    };
    jobs.map(step).collect()
}

fn of_circle(config: &Value) -> Vec<Step> {
    let jobs = named(&config["jobs"]).filter(|(name, _)| !is_other_work(name));
    let step = |run: &Value| {
        let script = run.as_str().or(run["command"].as_str())?.into();
        Some(Step { dir: run["working_directory"].as_str().unwrap_or_default().into(), script })
    };
    jobs.flat_map(|(_, job)| items(&job["steps"])).filter_map(|it| step(&it["run"])).collect()
}
