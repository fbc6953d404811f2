//! Giving a scratch checkout the ignored files that checks need.
//!
//! They are copied. Through a link, tools would write their caches in the person's tree, and find the new code.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use gatewalk_sys::git::Git;
use gatewalk_sys::project::Project;
use walkdir::WalkDir;

use super::relocation::Relocation;

const FOLDERS: [&str; 6] = ["node_modules", ".venv", "venv", "vendor", "Pods", ".bundle"];
/// Settings that a module needs, wherever it lies.
const SETTINGS: [&str; 3] = ["local.properties", "google-services.json", ".env"];
const MAX_TEXT_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: u64 = 4 << 30;

/// Whether `path` lists packages that are installed by hand. Cargo, Go, Gradle and Maven fetch their own.
pub fn is_manifest(path: &str) -> bool {
    regex!(concat!(
        r"(^|/)(package(-lock)?\.json|pnpm-lock\.yaml|bun\.lockb?|(yarn|poetry|uv|pdm|Pipfile|Podfile|composer)\.lock",
        r"|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*(/[^/]+)?\.txt|environment\.ya?ml)$"
    ))
    .is_match(path)
}

pub fn copy(project: &Project, moved: &Relocation, must_stop: &dyn Fn() -> bool) -> Result<()> {
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let mut total = 0;
    for path in Git::at(&moved.from).args(list).fields()? {
        let path = Path::new(path.trim_end_matches('/'));
        let (source, copy) = (moved.from.join(path), moved.to.join(path));
        if copy.symlink_metadata().is_ok() || !copy.parent().is_some_and(Path::is_dir) {
            continue;
        }
        let is_among = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
        if source.is_dir() && (is_among(&FOLDERS) || source.join("pyvenv.cfg").exists()) {
            copy_folder(path, moved, &mut total, must_stop)?;
        } else if is_among(&SETTINGS) || source.parent().is_some_and(|it| it == project.root || it == moved.from) {
            copy_settings(&source, &copy, moved)?;
        }
    }
    Ok(())
}

/// Only small text is copied, since anything else was probably built from the new code.
fn copy_settings(source: &Path, copy: &Path, moved: &Relocation) -> Result<()> {
    let is_small = source.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_TEXT_BYTES);
    if is_small && let Ok(text) = std::fs::read_to_string(source) {
        fs_err::write(copy, moved.text(&text))?;
        // If it was generated after all, its age makes a build generate it again.
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        std::fs::File::options().write(true).open(copy)?.set_modified(long_ago)?;
    }
    Ok(())
}

fn copy_folder(folder: &Path, moved: &Relocation, total: &mut u64, must_stop: &dyn Fn() -> bool) -> Result<()> {
    // Caches hold what was compiled from the new code.
    let is_cache = |name: &std::ffi::OsStr| ["__pycache__", ".cache", ".vite"].iter().any(|cache| name == *cache);
    for entry in WalkDir::new(moved.from.join(folder)).into_iter().filter_entry(|entry| !is_cache(entry.file_name())) {
        let entry = entry?;
        let path = entry.path().strip_prefix(&moved.from)?;
        let copy = moved.to.join(path);
        if must_stop() {
            bail!("the copying of {} timed out or was cancelled", folder.display());
        } else if entry.depth() == 0 || entry.file_type().is_dir() {
            fs_err::create_dir(copy)?;
        } else if entry.file_type().is_symlink() {
            link(&moved.link(path, &fs_err::read_link(entry.path())?), &copy)?;
        } else if entry.file_type().is_file() {
            let size = entry.metadata()?.len();
            *total += size;
            if *total > MAX_TOTAL_BYTES {
                bail!("the installed packages are larger than {} GiB, too much to copy", MAX_TOTAL_BYTES >> 30);
            }
            copy_file(entry.path(), &copy, size, moved)?;
        }
    }
    Ok(())
}

/// Launchers and editable installs hold the checkout's path, which would lead back to the new code.
fn copy_file(source: &Path, copy: &Path, size: u64, moved: &Relocation) -> Result<()> {
    let may_hold_path =
        regex!(r"[/\\](\.?bin|Scripts)[/\\][^/\\]+$|\.(pth|egg-link)$|__editable__|_editable_impl|direct_url\.json$");
    if size <= MAX_TEXT_BYTES && may_hold_path.is_match(&source.to_string_lossy()) {
        let bytes = fs_err::read(source)?;
        let text = String::from_utf8_lossy(&bytes);
        if moved.is_in(&text) {
            if source.ends_with("direct_url.json")
                && text.contains("\"dir_info\"")
                && !text.contains("\"editable\": true")
                && !text.contains("\"editable\":true")
            {
                bail!("a copy of the project's present code is installed among its packages");
            }
            if str::from_utf8(&bytes).is_ok() {
                fs_err::write(copy, moved.text(&text))?;
                return Ok(fs_err::set_permissions(copy, source.metadata()?.permissions())?);
            }
            if source.extension().is_some_and(|end| end == "exe") {
                bail!("{} would run the project's present code", source.display());
            }
        }
    }
    Ok(fs_err::copy(source, copy).map(drop)?)
}

#[cfg(unix)]
pub fn link(target: &Path, at: &Path) -> Result<()> {
    Ok(fs_err::os::unix::fs::symlink(target, at)?)
}

#[cfg(not(unix))]
pub fn link(_target: &Path, at: &Path) -> Result<()> {
    bail!("the link {} cannot be copied", at.display())
}
