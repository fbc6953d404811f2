//! Asking Gradle or Maven for the exact classpath. Nothing else in `api` runs a build tool.

mod gradle;
mod maven;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::process::{Ending, Process, with_path};
use gatewalk_sys::{fs, hash};

use super::classpath::scopes::Scope;
use super::classpath::{ApiCache, BuildFiles, Entry, Gap};
use crate::build::{BuildTool, jdk};

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Nobody has asked for a sync that follows a build, so it may not keep them long.
const TIME_LIMIT_AFTER_BUILD: Duration = Duration::from_secs(2 * 60);
const MAX_TRIES: usize = 4;
const SHOWN_LINES: usize = 20;

#[derive(Clone, Copy)]
pub struct Options {
    pub offline: bool,
    pub sources: bool,
    /// Whether the project has just been built, so that its own caches are there to be used.
    pub follows_build: bool,
}

#[derive(Default)]
struct Resolution {
    entries: BTreeMap<PathBuf, Entry>,
    gaps: BTreeSet<Gap>,
    /// Each with its files, which are numbered once all entries are known.
    scopes: Vec<(Scope, Vec<PathBuf>)>,
}

/// One build, and a folder outside the project for all that asking it needs.
struct BuildToAsk<'a> {
    tool: BuildTool,
    /// The project's root, which the build may lie below.
    root: &'a Path,
    folder: PathBuf,
    scratch: &'a Path,
    log: PathBuf,
    options: Options,
}

/// Asks every build below the cache's root and keeps the answer. `starting` hears of each build first.
pub fn run(cache: &ApiCache, options: Options, starting: impl Fn(BuildTool, &Path)) -> Result<()> {
    let files = BuildFiles::find(&cache.root);
    if files.builds().is_empty() {
        let problem = Problem::new(format!("there is no Gradle or Maven build in {}", cache.root.display()));
        return Err(problem.hint("run this where settings.gradle or pom.xml lies").into());
    }
    let mut answer = Resolution::default();
    for (tool, folder) in files.builds() {
        let scratch = tempfile::tempdir()?;
        let (folder, log) = (fs::normalize(&cache.root.join(folder)), cache.folder.join("sync.log"));
        starting(tool, &folder);
        let build = BuildToAsk { tool, root: &cache.root, folder, scratch: scratch.path(), log, options };
        match tool {
            BuildTool::Gradle => gradle::ask(&build, &mut answer)?,
            BuildTool::Maven => maven::ask(&build, &files, &mut answer)?,
        }
    }
    let numbers: BTreeMap<_, _> = answer.entries.keys().zip(0..).collect();
    let numbered = |(scope, files): (Scope, Vec<PathBuf>)| Scope {
        entries: files.iter().filter_map(|file| numbers.get(file).copied()).collect(),
        ..scope
    };
    let scopes = answer.scopes.into_iter().map(numbered).collect();
    cache.save_synced(&files, answer.entries.into_values().collect(), answer.gaps.into_iter().collect(), scopes)
}

/// Asks a project's one Gradle build, which `command` has just run, unless its answer is known. Nothing is downloaded.
pub fn after_build(cache: &ApiCache, command: &str) -> Result<()> {
    let words = || command.split(|letter: char| letter.is_whitespace() || "/;&|()'\"".contains(letter));
    if !words().any(|word| ["gradle", "gradlew"].contains(&word)) {
        return Ok(());
    }
    let files = BuildFiles::find(&cache.root);
    let [(BuildTool::Gradle, folder)] = &files.builds()[..] else { return Ok(()) };
    let is_same_program =
        BuildTool::Gradle.has_wrapper_in(&cache.root.join(folder)) == words().any(|it| it == "gradlew");
    let classpath = cache.classpath()?;
    let is_whole = classpath.gaps.is_empty() && !cache.scopes(&classpath)?.is_empty();
    // Another command may have fetched what was absent, so the first few get a try each, whether or not it works.
    let (file, digest, key) = (cache.folder.join("asked-after.txt"), files.digest(), hash::short(command));
    let noted = fs::read_text(&file)?.unwrap_or_default();
    let tried: Vec<_> = noted.strip_prefix(&digest).unwrap_or_default().split_whitespace().collect();
    if !is_same_program || is_whole || tried.contains(&key.as_str()) || tried.len() >= MAX_TRIES {
        return Ok(());
    }
    fs::write_atomic(&file, format!("{digest} {} {key}", tried.join(" ")))?;
    run(cache, Options { offline: true, sources: false, follows_build: true }, |_, _| {})
}

impl BuildToAsk<'_> {
    fn command(&self) -> Result<Command> {
        let mut command = Command::new(self.tool.program(&self.folder)?);
        command.current_dir(&self.folder).args(self.options.offline.then_some("--offline"));
        jdk::provide(&mut command);
        Ok(command)
    }

    fn run(&self, command: Command) -> Result<()> {
        let program = command.get_program().display().to_string();
        let limit = if self.options.follows_build { TIME_LIMIT_AFTER_BUILD } else { TIME_LIMIT };
        let what = match Process::from(command).time_limit(limit).log_to(&self.log)? {
            Ending::Exited(0) => return Ok(()),
            Ending::NotStarted(why) => {
                Err(Problem::new(format!("cannot start {program}: {why}")).hint("make it executable: `chmod +x`"))?
            }
            Ending::TimedOut => format!("did not finish in {} minutes", limit.as_secs() / 60),
            _ => "failed".into(),
        };
        let log = fs::decode(&fs_err::read(&self.log)?);
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('\u{1b}')).collect();
        let cause = lines.iter().position(|line| line.starts_with("FAILURE:") || line.starts_with("[ERROR]"));
        let shown = lines.iter().skip(cause.unwrap_or(lines.len().saturating_sub(SHOWN_LINES))).take(SHOWN_LINES);
        let message = shown.fold(format!("{} {what}:", self.tool), |message, line| message + "\n  " + line);
        let hint = format!("all output is in {}; look-ups go on without this sync", self.log.display());
        Err(Problem::new(message).hint(hint).into())
    }
}
