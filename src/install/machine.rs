//! What Gatewalk keeps on a machine: the binary that hooks run, shell start-up files, and the list of projects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use serde::{Deserialize, Serialize};

use super::plan::InstallPlan;
use super::record::{self, FORMAT, RecordStore};
use super::settings::SettingsFile;
use super::step::{self, Step};
use super::wanted::{IfEdited, Owned, Wanted};
use super::{Changes, WriteMode};
use crate::hosts::files::probe::question;
use crate::hosts::files::{Edit, FileEdits, Format};
use crate::hosts::status_line;
use crate::rules;

const PATH_SCRIPT: &str = "shell/path.sh";
const LOCK: &str = "install.lock";
const RETIRED: &str = "old";
pub(super) const PROJECTS: &str = "projects.json";

/// One lock for the whole machine: projects share the binary, and a repository's worktrees share their record.
pub fn lock(home: &Home) -> Result<std::fs::File> {
    fs_err::create_dir_all(home.dir())?;
    fs::lock(&home.dir().join(LOCK))
}

pub fn path_script(home: &Home) -> PathBuf {
    home.dir().join(PATH_SCRIPT)
}

/// A path for a settings file or a script, which can only hold text.
pub fn as_text(path: &Path) -> Result<&str> {
    let problem = || Problem::new(format!("{} is not valid UTF-8", path.display())).hint("set GATEWALK_HOME elsewhere");
    Ok(path.to_str().ok_or_else(problem)?)
}

fn store(home: &Home) -> RecordStore {
    let base = fs::resolve(home.dir());
    RecordStore::new(base.join("record/install.json"), base)
}

pub(super) fn records(home: &Home) -> [PathBuf; 2] {
    [store(home).file, home.dir().join(PROJECTS)]
}

/// How the binary that hooks run compares with the one that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Missing,
    Stale,
    Current,
    /// A later version. Other projects may hold formats that only it reads, so it stays.
    Newer,
}

impl Binary {
    pub fn needs_copy(self) -> bool {
        matches!(self, Self::Missing | Self::Stale)
    }
}

/// What to tell the person when the hooks' binary is [`Binary::Newer`].
pub fn newer_binary(binary: &Path) -> String {
    format!(
        "The hooks run a newer Gatewalk than this one ({}), and it stays. Upgrade this one; or, to go back, delete {} \
         and run `gatewalk update`.",
        env!("CARGO_PKG_VERSION"),
        binary.display()
    )
}

fn is_newer(binary: &Path) -> bool {
    let printed = question(Command::new(binary), Path::new(".")).args(["--version"]).stdout().unwrap_or_default();
    let theirs = fs::decode(&printed).trim().strip_prefix("gatewalk ").and_then(|it| semver::Version::parse(it).ok());
    theirs.zip(env!("CARGO_PKG_VERSION").parse().ok()).is_some_and(|(theirs, ours)| theirs > ours)
}

/// A copy takes its source's time of change, so the usual comparison reads neither file.
fn binary_state(home: &Home) -> Result<Binary> {
    let (source, copy) = (std::env::current_exe()?, home.binary());
    let Some(have) = fs::absent_is_none(fs_err::metadata(&copy))? else { return Ok(Binary::Missing) };
    let want = fs_err::metadata(&source)?;
    let same = have.len() == want.len()
        && which::which(&copy).is_ok()
        && (have.modified()? == want.modified()? || fs_err::read(&copy)? == fs_err::read(&source)?);
    Ok(match same {
        true => Binary::Current,
        false if is_newer(&copy) => Binary::Newer,
        false => Binary::Stale,
    })
}

fn copy_binary(home: &Home) -> Result<()> {
    let (source, copy) = (std::env::current_exe()?, home.binary());
    let draft = copy.with_file_name(".gatewalk-tmp-binary");
    fs_err::create_dir_all(copy.with_file_name(""))?;
    fs::absent_is_none(fs_err::remove_file(&draft))?;
    fs_err::copy(&source, &draft)?;
    // Package managers install programs read-only.
    #[cfg(unix)]
    fs_err::set_permissions(&draft, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    std::fs::File::options().write(true).open(&draft)?.set_modified(fs_err::metadata(&source)?.modified()?)?;
    if !cfg!(windows) || !copy.exists() {
        return Ok(fs_err::rename(&draft, &copy)?);
    }
    let retired = retire(&copy)?;
    // Hooks fail closed, so a failure must not leave them with no binary.
    fs_err::rename(&draft, &copy).inspect_err(|_| drop(fs_err::rename(&retired, &copy)))?;
    remove_retired(home);
    Ok(())
}

/// Windows can rename a running program, but cannot replace or delete it. An earlier one may still be running too.
fn retire(binary: &Path) -> Result<PathBuf> {
    let retired = binary.with_extension(format!("{}.{RETIRED}", jiff::Timestamp::now().as_millisecond()));
    fs_err::rename(binary, &retired)?;
    Ok(retired)
}

/// Returns the retired binaries that have to stay, since they are running.
fn remove_retired(home: &Home) -> Vec<PathBuf> {
    let mut files = step::files_below(&home.binary().with_file_name(""));
    let is_ours = |file: &Path| file.file_prefix().is_some_and(|name| name == "gatewalk");
    files.retain(|file| {
        is_ours(file) && file.extension().is_some_and(|it| it == RETIRED) && fs_err::remove_file(file).is_err()
    });
    files
}

#[derive(Default, Serialize, Deserialize)]
struct Projects {
    version: u32,
    roots: BTreeSet<PathBuf>,
}

/// The folders where `init` ran. Their hooks fail closed, so the binary must not go before they do.
pub fn projects(home: &Home) -> Result<BTreeSet<PathBuf>> {
    let file = home.dir().join(PROJECTS);
    Ok(record::parse::<Projects>(record::read(&file)?.as_deref(), &file)?.roots)
}

fn projects_step(home: &Home, change: impl FnOnce(&mut BTreeSet<PathBuf>) -> bool) -> Result<Option<Step>> {
    let mut roots = projects(home)?;
    if !change(&mut roots) {
        return Ok(None);
    }
    Step::to(home.dir().join(PROJECTS), Some(serde_json::to_vec_pretty(&Projects { version: FORMAT, roots })?))
}

pub fn forget(home: &Home, root: &Path) -> Result<()> {
    projects_step(home, |roots| roots.remove(root))?.iter().try_for_each(Step::run)
}

/// What the person's settings show as a status line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusLine {
    None,
    Theirs,
    Ours,
}

/// `None` where the host that can show one is absent.
pub fn status_line(home: &Home) -> Result<Option<StatusLine>> {
    let file = status_line::settings_file().filter(|_| status_line::HOST.detected());
    let Some(file) = file else { return Ok(None) };
    let document = SettingsFile { file: &file, format: Format::Json };
    let settings = document.value(&document.decode(&record::read(&file)?.unwrap_or_default())?)?;
    let (path, ours) = status_line::setting(as_text(&home.binary())?)?;
    Ok(Some(match path.iter().fold(&settings, |value, key| &value[key]) {
        serde_json::Value::Null => StatusLine::None,
        shown if *shown == ours => StatusLine::Ours,
        _ => StatusLine::Theirs,
    }))
}

/// The plan for the machine's folder.
pub struct Machine<'a> {
    pub home: &'a Home,
    pub binary: Binary,
    pub plan: InstallPlan,
}

impl<'a> Machine<'a> {
    /// `project` joins the list of projects. `status_line` sets ours, over whatever is there.
    pub fn plan(home: &'a Home, project: Option<&Path>, status_line: bool) -> Result<Self> {
        let (binary, script) = (home.binary(), path_script(home));
        let quote = |path: &Path| anyhow::Ok(shlex::try_quote(as_text(path)?)?.into_owned());
        let bin = binary.parent().context("the binary has no folder")?;
        let file = |path: &str, text: String| Owned::new(path.into(), text.into(), IfEdited::Keep);
        let files = vec![
            file(PATH_SCRIPT, include_str!("../../templates/path.sh").replace("@BIN@", &quote(bin)?)),
            file("shell/.zshenv", include_str!("../../templates/zshenv").replace("@SCRIPT@", &quote(&script)?)),
        ];
        let steps = Vec::from_iter(projects_step(home, |roots| project.is_some_and(|root| roots.insert(root.into())))?);
        let store = store(home);
        let mut wanted = vec![Wanted { root: store.base.clone(), installed: true, files, steps, ..Wanted::default() }];
        if let Some(file) = status_line::settings_file().filter(|_| status_line) {
            let (path, value) = status_line::setting(as_text(&binary)?)?;
            let settings = vec![FileEdits::new(file.clone(), Format::Json, vec![Edit::Set { path, value }])];
            wanted.push(Wanted {
                root: fs::normalize(&file.with_file_name("")),
                installed: true,
                settings,
                ..Wanted::default()
            });
        }
        Ok(Self { home, binary: binary_state(home)?, plan: InstallPlan::new(&store, &wanted)? })
    }

    pub fn is_settled(&self) -> Result<bool> {
        Ok(!self.binary.needs_copy() && self.plan.is_settled()? && self.home.packs().is_dir())
    }

    /// The caller holds the lock.
    pub fn apply(&self) -> Result<()> {
        if self.is_settled()? {
            return Ok(());
        }
        rules::seed_home(self.home)?;
        self.plan.apply()?;
        if self.binary.needs_copy() { copy_binary(self.home) } else { Ok(()) }
    }
}

/// Makes the machine's folder whole and current.
pub fn setup(home: &Home, status_line: bool, mode: WriteMode) -> Result<Changes> {
    let mut machine = Machine::plan(home, None, status_line)?;
    if mode == WriteMode::Apply {
        let _lock = lock(home)?;
        machine = Machine::plan(home, None, status_line)?;
        rules::seed_home(home)?;
        machine.apply()?;
    }
    Ok(Changes::default().with_machine(machine))
}

/// Takes back the status line and removes what Gatewalk put in its folder. Anything else there stays.
pub fn remove(home: &Home, mode: WriteMode) -> Result<Changes> {
    let store = store(home);
    // GATEWALK_HOME may name a folder that was never Gatewalk's.
    if ![&store.file, &home.binary(), &home.dir().join(LOCK)].iter().any(|sign| sign.exists()) {
        return Ok(Changes::default());
    }
    let lock = (mode == WriteMode::Apply).then(|| lock(home)).transpose()?;
    let gone = |key: &String| Wanted { root: store.path(key), ..Wanted::default() };
    let plan = InstallPlan::new(&store, &store.load()?.installs.keys().map(gone).collect::<Vec<_>>())?;
    let config = Some(home.config_file()).filter(|_| rules::holds_only_the_pin(home));
    let files = [home.dir().join(PROJECTS), home.binary(), home.renderer(), home.logs()].into_iter().chain(config);
    let removed: Vec<_> = files.chain(rules::caches(home)).filter(|path| path.exists()).collect();
    let mut running = Vec::new();
    if lock.is_some() {
        plan.apply()?;
        if cfg!(windows) && home.binary().exists() {
            retire(&home.binary())?;
        }
        // The program that is doing this can be one of them.
        running = remove_retired(home);
        running.retain(|file| {
            fs_err::rename(file, std::env::temp_dir().join(file.file_name().unwrap_or_default())).is_err()
        });
        step::sweep(&home.binary().with_file_name(""))?;
        for path in removed.iter().chain([&home.dir().join(LOCK)]).filter(|path| path.exists()) {
            if path.is_dir() { fs_err::remove_dir_all(path)? } else { fs_err::remove_file(path)? }
        }
        // On some file systems of Windows, a deleted file stays in its folder for as long as it is open.
        drop(lock);
        // GATEWALK_HOME may name a folder that holds other things too.
        let _ = std::fs::remove_dir(home.binary().with_file_name(""));
        let _ = std::fs::remove_dir(home.packs());
        let _ = std::fs::remove_dir(home.dir());
    }
    let left = [home.memory(), home.config_file()].into_iter().filter(|path| path.exists() && !removed.contains(path));
    let left = left.chain(running).collect();
    Ok(Changes { removed, left, ..Changes::default().with(plan) })
}
