//! What a repository or a folder holds, for those who look through it before they pin a part.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::git::Git;
use gatewalk_sys::home::Home;
use walkdir::WalkDir;

use super::commit::{self, CommitFiles};
use super::files::{self, Bundle, RawFiles};
use super::lock::Pin;
use super::mirror::Mirror;
use super::source::{self, Source};

const MAX_TEXT_BYTES: u64 = 4 << 20;

pub struct Contents {
    /// The source, and its commit if it has one.
    pub pin: Pin,
    /// What the person should know about how it was found.
    pub notes: Vec<String>,
    place: Place,
}

enum Place {
    Commit(CommitFiles),
    Folder(PathBuf),
}

impl Contents {
    /// What the source of `wanted` holds now. A relative folder starts at `base`, and is stored as seen from `root`.
    pub fn latest(home: &Home, wanted: &Pin, base: &Path, root: &Path) -> Result<Self> {
        let (mut pin, mut notes) = (Pin { reference: wanted.reference.clone(), ..Pin::default() }, Vec::new());
        let url = match Source::parse(wanted.source.trim(), base)? {
            Source::Builtin(_) => return Err(Problem::usage("`builtin` names a pack").hint("write ./builtin"))?,
            Source::Remote(url) => {
                pin.source = source::stored(&url, &mut notes);
                url
            }
            Source::Local(dir) => {
                let (url, in_project) = (dir.to_string_lossy().into_owned(), source::relative_in_checkout(root, &dir));
                pin.source = in_project.clone().unwrap_or(url.clone());
                if !is_read_by_commit(&dir, &pin, in_project.is_some(), &mut notes)? {
                    return Ok(Self { pin, notes, place: Place::Folder(dir) });
                }
                url
            }
        };
        let mirror = Mirror::open(home, &url)?;
        let files = mirror.files(pin.commit.insert(mirror.latest(wanted, &mut notes)?))?;
        Ok(Self { pin, notes, place: Place::Commit(files) })
    }

    /// The commit that `pin` names, or with none its folder as it is now.
    pub fn pinned(home: &Home, pin: &Pin, base: &Path) -> Result<Self> {
        let at_commit = |url: &str, commit| -> Result<_> {
            let mirror = Mirror::open(home, url)?;
            mirror.obtain(commit)?;
            Ok(Place::Commit(mirror.files(commit)?))
        };
        let place = match (Source::parse(&pin.source, base)?, &pin.commit) {
            (Source::Local(dir), None) => Place::Folder(dir),
            (Source::Local(dir), Some(commit)) => at_commit(&dir.to_string_lossy(), commit)?,
            (Source::Remote(url), Some(commit)) => at_commit(&url, commit)?,
            _ => return Err(Problem::new(format!("no commit is pinned {pin}")).into()),
        };
        Ok(Self { pin: pin.clone(), notes: Vec::new(), place })
    }

    pub fn paths(&self) -> Result<Vec<String>> {
        let dir = match &self.place {
            Place::Commit(files) => return Ok(files.paths().map(String::from).collect()),
            Place::Folder(dir) => dir,
        };
        let is_own = |entry: &walkdir::DirEntry| entry.file_name() != ".git" && entry.file_name() != "node_modules";
        let entries = WalkDir::new(dir).sort_by_file_name().into_iter().filter_entry(is_own).flatten();
        let entries: Vec<_> = entries.take(commit::MAX_PATHS + 1).collect();
        if entries.len() > commit::MAX_PATHS {
            return Err(commit::too_many_paths().into());
        }
        let files = entries.iter().filter(|entry| !entry.file_type().is_dir());
        Ok(files.filter_map(|entry| fs::relative(dir, entry.path())).collect())
    }

    /// One of [`Self::paths`], unless it is too large to be a text.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        match &self.place {
            Place::Commit(files) => Ok(files.file(path, MAX_TEXT_BYTES)?.map(|bytes| fs::decode(&bytes))),
            Place::Folder(dir) => match dir.join(path).metadata() {
                Ok(about) if about.is_file() && about.len() <= MAX_TEXT_BYTES => fs::read_text(&dir.join(path)),
                _ => Ok(None),
            },
        }
    }

    pub fn read(&self, folder: Option<&str>, bundle: Bundle) -> Result<RawFiles> {
        match &self.place {
            Place::Commit(files) => files.read(folder, bundle),
            Place::Folder(dir) => RawFiles::below(&files::folder_within(dir, folder, bundle)?, bundle),
        }
    }

    /// The name that a folder at its top would have.
    pub fn name(&self) -> &str {
        let source = self.pin.source.trim_end_matches(['/', '\\']).trim_end_matches(".git");
        source.rsplit(['/', '\\', ':']).next().unwrap_or_default()
    }
}

/// A folder is read as it is, unless it is a repository whose commit says the same.
fn is_read_by_commit(dir: &Path, pin: &Pin, is_in_project: bool, notes: &mut Vec<String>) -> Result<bool> {
    files::folder_within(dir, None, Bundle::Skill)?;
    let is_checkout = dir.join(".git").exists();
    if source::is_bare_repository(dir) || (is_checkout && pin.reference.is_some()) {
        return Ok(true);
    }
    if pin.reference.is_some() {
        let problem = Problem::new(format!("{} is not the top of a git repository, so it has no refs", dir.display()));
        return Err(problem.hint("leave out --ref, or name the repository").into());
    }
    if !is_checkout || is_in_project {
        return Ok(false);
    }
    let is_clean = Git::at(dir).args(["--no-optional-locks", "status", "--porcelain"]).text()?.is_empty();
    if !is_clean {
        notes.push(format!("{} has uncommitted changes, so its files are pinned and no commit", dir.display()));
    }
    Ok(is_clean)
}
