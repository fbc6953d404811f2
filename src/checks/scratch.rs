//! Scratch checkouts, in which agents and checks work away from the person's files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::ignore::IgnoreRules;
use gatewalk_sys::project::{DIR, Project, STATE};

use crate::install;
use crate::work::trees::{Tree, Trees};

pub const LIST: &str = "jobs/scratch-checkouts.txt";
const PREFIX: &str = "gatewalk-job";
const MAX_COPIED_BYTES: u64 = 1 << 20;

/// Linked worktrees, in which hosts find the project's hooks and their trust. They go when this value does.
pub struct ScratchCheckouts {
    main: Project,
    projects: Vec<Project>,
    /// Whether the first has had the config's `prepare`.
    pub(super) is_prepared: bool,
}

impl ScratchCheckouts {
    pub fn new(main: &Project) -> Self {
        Self { main: main.clone(), projects: Vec::new(), is_prepared: false }
    }

    /// Clears up after a run that was killed. The caller holds the run's lock.
    pub fn remove_left_over(main: &Project) {
        drop(Self::new(main));
    }

    /// The list outlives a killed run, so that the next one clears up.
    fn list(&self) -> PathBuf {
        self.main.path(STATE).join(LIST)
    }

    fn git(dir: &Path, args: &[&str]) -> Git {
        Git::at(dir).args(["-c", "core.hooksPath=/dev/null"]).args(args)
    }

    /// What cannot be removed is harmless: git prunes it in time.
    fn remove_all(&self) {
        let is_ours = |top: &&str| fs::is_temporary(Path::new(top), PREFIX);
        for top in std::fs::read_to_string(self.list()).unwrap_or_default().lines().filter(is_ours) {
            let _ = Self::git(&self.main.root, &["worktree", "remove", "--force", "--force", top]).output();
            // Git knows nothing of a folder that the kill came before it was told of.
            let _ = std::fs::remove_dir(top);
        }
        let _ = std::fs::remove_file(self.list());
    }

    /// The `at`th scratch project, with the files of `tree`.
    pub fn get(&mut self, at: usize, trees: &Trees, tree: &Tree) -> Result<(Project, Trees)> {
        if at == self.projects.len() {
            self.add()?;
        }
        let project = self.projects[at].clone();
        let beside = trees.beside(&project);
        beside.undo(&beside.deltas(tree, &beside.snapshot()?.tree)?)?;
        trees.fill_in_large_files(&project.root)?;
        Ok((project, beside))
    }

    fn add(&mut self) -> Result<()> {
        let top = fs::resolve(&tempfile::Builder::new().prefix(PREFIX).tempdir()?.keep());
        // It will hold the project's ignored files, secrets among them, in a folder that all users share.
        #[cfg(unix)]
        fs_err::set_permissions(&top, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let listed = std::fs::read_to_string(self.list()).unwrap_or_default();
        fs::write_atomic(&self.list(), format!("{listed}{}\n", top.display()))?;
        Self::git(&self.main.root, &["worktree", "add", "-q", "--detach"]).args([&top]).bytes()?;
        let root = top.join(self.main.root.strip_prefix(&self.main.checkout.top)?);
        fs_err::create_dir_all(&root)?;
        let project = Project::around(&root).ok_or_else(|| Problem::internal("the scratch checkout is no project"))?;
        install::provision_scratch(&project)?;
        // Builds need such files as `local.properties`, which git does not carry.
        let mut rules = IgnoreRules::of(&self.main.checkout, None)?;
        for file in fs_err::read_dir(&self.main.root)?.flatten() {
            let is_small = file.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_COPIED_BYTES);
            if is_small && rules.ignore(&file.path())? {
                fs_err::copy(file.path(), root.join(file.file_name()))?;
            }
        }
        // A campaign's checks read its goal, which lies beside the plan and is in no commit.
        for file in std::fs::read_dir(self.main.path(DIR).join("plans")).into_iter().flatten().flatten() {
            if file.path().extension().is_some_and(|extension| extension == "json") {
                fs::write_atomic(&project.path(DIR).join("plans").join(file.file_name()), fs_err::read(file.path())?)?;
            }
        }
        self.projects.push(project);
        Ok(())
    }
}

impl Drop for ScratchCheckouts {
    fn drop(&mut self) {
        self.remove_all();
    }
}
