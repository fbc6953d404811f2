//! What a working tree adds to a commit, found without writing in `.git`.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::project::Project;

/// The patch from where HEAD left `base` (HEAD itself by default) to the working tree, untracked files included.
pub fn since(project: &Project, base: Option<&str>) -> Result<String> {
    let start = start(project, base)?;
    // New files go into a scratch index, so that git sees a moved file as moved and not as all new lines.
    let scratch = tempfile::tempdir()?;
    let (index, objects) = (scratch.path().join("index"), scratch.path().join("objects"));
    let real_index = project.checkout.git_dir.join("index");
    if let Some(real) = fs::absent_is_none(real_index.metadata())? {
        fs_err::write(&index, fs_err::read(&real_index)?)?;
        // Git trusts only the entries that are older than the index.
        std::fs::File::options().write(true).open(&index)?.set_modified(real.modified()?)?;
    }
    let real_objects = project.checkout.common_dir.join("objects");
    fs::write_atomic(&objects.join("info/alternates"), real_objects.as_os_str().as_encoded_bytes())?;
    let git = || {
        let git = Git::at(&project.root).env("GIT_INDEX_FILE", &index).env("GIT_OBJECT_DIRECTORY", &objects);
        git.args(["-c", "core.splitIndex=false", "-c", "core.safecrlf=false"])
    };
    let mut untracked = git().args(["ls-files", "--others", "--exclude-standard", "-z"]).fields()?;
    // A name that ends in a slash is another repository.
    untracked.retain(|path| !path.ends_with('/'));
    if !untracked.is_empty() {
        let add = ["--literal-pathspecs", "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
        git().args(add).input(untracked.join("\0")).bytes()?;
    }
    // The plumbing command ignores the person's diff settings.
    let diff = ["diff-index", "--patch", "--unified=0", "--find-renames", "--relative", "--ignore-cr-at-eol"];
    Ok(String::from_utf8_lossy(&git().args(diff).args([&start, "--"]).bytes()?).into_owned())
}

fn start(project: &Project, base: Option<&str>) -> Result<String> {
    let git = || Git::at(&project.root);
    let commit = |name: &str| {
        git().args(["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).answer()
    };
    let Some(base) = base else {
        return commit("HEAD")?.map_or_else(|| git().args(["hash-object", "-t", "tree", "--stdin"]).text(), Ok);
    };
    let fetch = "in CI, fetch the base branch with its history (for actions/checkout, `fetch-depth: 0`)";
    let Some(id) = commit(base)? else {
        let remote = commit(&format!("origin/{base}"))?.map(|_| format!("did you mean `origin/{base}`?"));
        let problem = Problem::new(format!("`{base}` names no commit in this repository"));
        return Err(problem.hint(remote.unwrap_or_else(|| fetch.into())).into());
    };
    let unrelated = || Problem::new(format!("`{base}` and HEAD have no common commit in this clone")).hint(fetch);
    Ok(git().args(["merge-base", &id, "HEAD"]).answer()?.ok_or_else(unrelated)?)
}
