//! Android's own tools: its CLI, adb and ast-index.

mod apk;
mod device;
pub mod screen;
pub mod search;
pub mod skills;
pub mod tool;

use anyhow::Result;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::Project;

/// The files that git does not ignore and that match `pathspecs`, outside hidden folders. Some may have been deleted.
fn project_files(project: &Project, pathspecs: &[&str]) -> Result<Vec<String>> {
    let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
    let mut paths = Git::at(&project.root).args(listing).args(pathspecs).fields()?;
    paths.retain(|path| !path.starts_with('.') && !path.contains("/."));
    Ok(paths)
}
