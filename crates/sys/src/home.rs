//! Gatewalk's folder on this machine.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::error::Problem;

#[derive(Clone, Debug)]
pub struct Home {
    dir: PathBuf,
}

impl Home {
    /// `$GATEWALK_HOME`, else `~/.gatewalk`. The folder need not exist.
    pub fn locate() -> Result<Self> {
        let dir = match std::env::var_os("GATEWALK_HOME").filter(|dir| !dir.is_empty()) {
            Some(dir) => std::path::absolute(dir)?,
            None => user_dir()?.join(".gatewalk"),
        };
        Ok(Self { dir })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The copy of the binary that hooks run; its path never changes.
    pub fn binary(&self) -> PathBuf {
        self.dir.join("bin").join(format!("gatewalk{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn config_file(&self) -> PathBuf {
        self.dir.join("config.toml")
    }

    /// Robolectric, and the builds and JVMs of `gatewalk ui`.
    pub fn renderer(&self) -> PathBuf {
        self.dir.join("renderer")
    }

    /// Where hooks and background jobs write their diagnostics, if they are asked to.
    pub fn logs(&self) -> PathBuf {
        self.dir.join("diagnostics")
    }

    pub fn packs(&self) -> PathBuf {
        self.dir.join("packs")
    }

    /// The clones of shared memories, which may hold entries that were never synced.
    pub fn memory(&self) -> PathBuf {
        self.dir().join("memory")
    }
}

/// The person's home folder.
pub fn user_dir() -> Result<PathBuf> {
    dirs::home_dir()
        .ok_or_else(|| Problem::new("cannot find your home folder").hint("set HOME or GATEWALK_HOME").into())
}
