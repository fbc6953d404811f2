//! `setup`, `init`, `doctor`, `repair`, `update` and `uninstall`.

mod apps;
mod doctor;
mod homes;
mod init;
mod layouts;
mod lifecycle;
mod machine;
mod takeover;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::common::Sandbox;

const CLAUDE: &str = ".claude/settings.local.json";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const CONFIG: &str = ".gatewalk/config.toml";
const SKILL: &str = ".claude/skills/gw-plan/SKILL.md";

/// Every file, link and folder below `dir`, with its mode and its content or target.
pub fn tree(dir: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let describe = |entry: walkdir::DirEntry| {
        let path = entry.path();
        let content = match path.read_link() {
            Ok(target) => format!("-> {}", target.display()),
            Err(_) => std::fs::read(path).unwrap_or_default().escape_ascii().to_string(),
        };
        (path.strip_prefix(dir).unwrap().into(), (path.symlink_metadata().unwrap().permissions().mode(), content))
    };
    // The binary is large, and git refreshes its index as it likes.
    let entries = walkdir::WalkDir::new(dir).into_iter().map(Result::unwrap);
    entries
        .filter(|entry| !entry.path().ends_with("bin/gatewalk") && entry.file_name() != "index")
        .map(describe)
        .collect()
}

pub fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.gatewalk(&["init", "--yes", "--verify", "test -d ."]).exits(0);
    sandbox
}

pub fn json(sandbox: &Sandbox, path: impl AsRef<Path>) -> Value {
    serde_json::from_str(sandbox.read(path).trim_start_matches('\u{feff}')).unwrap()
}

pub fn status(sandbox: &Sandbox) -> String {
    sandbox.git(&["status", "--porcelain", "--untracked-files=all"])
}

fn has(sandbox: &Sandbox, path: impl AsRef<Path>) -> bool {
    sandbox.repo.join(path).exists()
}

fn set_mode(path: &Path, mode: u32) {
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

/// Puts a shell script on the sandbox's PATH.
pub fn program(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.write(sandbox.bin.join(name), format!("#!/bin/sh\n{script}\n"));
    set_mode(&sandbox.bin.join(name), 0o755);
}
