//! The files of a pack or a pinned skill: what may be among them, their limits and their hash.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::{fs, hash};
use walkdir::WalkDir;

use super::manifest::MANIFEST;

const MAX_FILES: usize = 2_000;
const MAX_DEPTH: usize = 20;

/// What a folder of files makes up.
#[derive(Clone, Copy, Default, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Bundle {
    #[default]
    Pack,
    Skill,
}

impl Bundle {
    /// The most bytes of one file, and of all. A skill may bring fonts and pictures.
    fn limits(self) -> (u64, u64) {
        match self {
            Self::Pack => (1 << 20, 16 << 20),
            Self::Skill => (32 << 20, 32 << 20),
        }
    }
}

/// Contents by path from the pack's root.
pub type Files = BTreeMap<String, Vec<u8>>;

/// `path` without `.` parts, if it names something in a pack on every system.
pub fn inside(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let unportable = |c: char| c.is_control() || "\\:<>\"|?*\u{fffd}".contains(c);
    let leaves = path.starts_with('/') || path.contains(unportable) || parts.contains(&"..");
    (!leaves && !parts.is_empty()).then(|| parts.join("/"))
}

/// Hidden files belong to git, editors and CI, never to the pack.
pub fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.'))
}

/// The content hash. Line ends do not count, so a checkout with `core.autocrlf` has the same one.
pub fn hash(files: &Files) -> String {
    let listing: String =
        files.iter().map(|(path, bytes)| format!("{}  {path}\n", hash::sha256(with_lf(bytes)))).collect();
    format!("sha256:{}", hash::sha256(listing))
}

pub fn with_lf(bytes: &[u8]) -> Vec<u8> {
    if !bytes.contains(&b'\r') {
        return bytes.into();
    }
    let is_text = !bytes.contains(&0);
    let ends_line = |at: usize| is_text && bytes[at..].starts_with(b"\r\n");
    bytes.iter().enumerate().filter(|(at, _)| !ends_line(*at)).map(|(_, byte)| *byte).collect()
}

/// Counts files before they are read, and refuses at the first one past a limit.
pub struct SizeCounter {
    bundle: Bundle,
    files: usize,
    bytes: u64,
}

impl SizeCounter {
    pub fn new(bundle: Bundle) -> Self {
        Self { bundle, files: 0, bytes: 0 }
    }

    pub fn admit(&mut self, path: &str, size: u64) -> Result<(), Problem> {
        let (bundle, (of_one, of_all)) = (self.bundle, self.bundle.limits());
        self.files += 1;
        self.bytes += size;
        let message = if size > of_one {
            format!("{path} is larger than {} MiB, the limit for a file of a {bundle}", of_one >> 20)
        } else if path.split('/').count() > MAX_DEPTH {
            format!("{path} lies more than {MAX_DEPTH} levels deep, the limit for a {bundle}")
        } else if self.files > MAX_FILES {
            format!("the {bundle} has more than {MAX_FILES} files, which is the limit")
        } else if self.bytes > of_all {
            format!("the {bundle} is larger than {} MiB, which is the limit", of_all >> 20)
        } else {
            return Ok(());
        };
        Err(Problem::new(message).hint(match bundle {
            Bundle::Pack => "keep the pack in a folder of its own, and name that folder with --path",
            Bundle::Skill => "keep the skill in a folder of its own",
        }))
    }
}

/// What a folder or a git tree holds, before it is judged.
#[derive(Default)]
pub struct RawFiles {
    pub files: Files,
    /// Symbolic links and their targets. None is ever followed on disk.
    pub links: BTreeMap<String, String>,
    pub executable: BTreeSet<String>,
    bundle: Bundle,
}

impl RawFiles {
    pub fn new(bundle: Bundle) -> Self {
        Self { bundle, ..Self::default() }
    }

    /// Reads the pack in `dir`. A folder without a manifest is no pack, and is not walked.
    pub fn of_folder(dir: &Path) -> Result<Self> {
        if dir.join(MANIFEST).symlink_metadata().is_ok() { Self::below(dir, Bundle::Pack) } else { Ok(Self::default()) }
    }

    pub fn below(dir: &Path, bundle: Bundle) -> Result<Self> {
        let (mut tree, mut counter) = (Self::new(bundle), SizeCounter::new(bundle));
        let visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy());
        for entry in WalkDir::new(dir).into_iter().filter_entry(visible) {
            let entry = entry?;
            let path = fs::relative(dir, entry.path()).unwrap_or_default();
            if entry.file_type().is_file() {
                let about = fs_err::metadata(entry.path())?;
                counter.admit(&path, about.len())?;
                tree.executable.extend(fs::is_executable(&about).then(|| path.clone()));
                tree.files.insert(path, fs_err::read(entry.path())?);
            } else if entry.file_type().is_symlink() && entry.depth() > 0 {
                counter.admit(&path, 0)?;
                tree.links.insert(path, fs_err::read_link(entry.path())?.to_string_lossy().into_owned());
            }
        }
        Ok(tree)
    }

    /// Resolves the links: a link to a file of the pack becomes a copy, and any other link a fault.
    pub fn flatten(self, faults: &mut Vec<Fault>) -> Result<Files> {
        let mut counter = SizeCounter::new(self.bundle);
        let mut copies = Files::new();
        for (path, bytes) in &self.files {
            counter.admit(path, bytes.len() as u64)?;
        }
        for (link, target) in &self.links {
            match self.follow(link) {
                Ok(bytes) => {
                    counter.admit(link, bytes.len() as u64)?;
                    copies.insert(link.clone(), bytes.to_vec());
                }
                Err(why) => {
                    let message = format!("this link to `{target}` {why} the {}", self.bundle);
                    faults.push(Fault::new(link, None, message, "put a copy of what it points to in its place"));
                }
            }
        }
        let mut files = self.files;
        files.append(&mut copies);
        let mut folded = HashSet::new();
        for path in files.keys() {
            if inside(path).is_none() {
                let fix = "rename it, in UTF-8 and without \\ : < > \" | ? *";
                faults.push(Fault::new(path, None, "this name does not work on every system", fix));
            } else if !folded.insert(path.to_lowercase()) {
                faults.push(Fault::new(path, None, "another file has this name in other letter case", "rename one"));
            }
        }
        Ok(files)
    }

    fn follow(&self, link: &str) -> Result<&[u8], &'static str> {
        let mut path = link.to_owned();
        for _ in 0..MAX_DEPTH {
            let Some(target) = self.links.get(&path) else { break };
            let joined = fs::normalize(&Path::new(&path).with_file_name(target));
            path = fs::relative(Path::new(""), &joined).and_then(|path| inside(&path)).ok_or("leaves")?;
        }
        self.files.get(&path).map(Vec::as_slice).ok_or("does not lead to a file of")
    }
}

/// A copy that Gatewalk made earlier; empty if there is none.
pub fn read_copy(dir: &Path) -> Result<Files> {
    RawFiles::of_folder(dir)?.flatten(&mut Vec::new())
}

/// Makes `dir`, a folder of Gatewalk's own, hold exactly `files`.
pub fn write_copy(dir: &Path, files: &Files, executable: &BTreeSet<String>, bundle: Bundle) -> Result<()> {
    let parent = dir.parent().unwrap_or(dir);
    fs_err::create_dir_all(parent)?;
    let _lock = fs::lock(&parent.join(".lock"))?;
    let executable: BTreeSet<_> = executable.iter().filter(|path| cfg!(unix) && files.contains_key(*path)).collect();
    let is_there = |found: RawFiles| found.files == *files && found.executable.iter().eq(executable.iter().copied());
    if RawFiles::below(dir, bundle).is_ok_and(is_there) {
        return Ok(());
    }
    let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(parent)?;
    for (path, bytes) in files {
        fs::write_atomic(&draft.path().join("pack").join(path), bytes)?;
    }
    executable.iter().try_for_each(|path| fs::make_executable(&draft.path().join("pack").join(path)))?;
    fs::absent_is_none(fs_err::remove_dir_all(dir))?;
    Ok(fs_err::rename(draft.path().join("pack"), dir)?)
}

/// The paths at which two packs differ, line ends aside.
pub fn changed<'a>(old: &'a Files, new: &'a Files) -> Vec<&'a str> {
    let content = |files: &Files, path: &str| files.get(path).map(|bytes| with_lf(bytes));
    let mut paths: Vec<&str> = old.keys().chain(new.keys()).map(String::as_str).collect();
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| old.get(*path) != new.get(*path) && content(old, path) != content(new, path));
    paths
}

/// The folder `folder` of `source`, which has to be there and may not lead out of it.
pub fn folder_within(source: &Path, folder: Option<&str>, bundle: Bundle) -> Result<PathBuf> {
    let dir = folder.map_or_else(|| source.to_owned(), |folder| fs::resolve(&source.join(folder)));
    if !dir.starts_with(source) {
        let problem = Problem::new(format!("--path leads out of {}", source.display()));
        return Err(problem.hint("name that folder itself").into());
    }
    let fix = match bundle {
        Bundle::Pack => "name the folder that holds manifest.json, a git URL with its scheme, or `builtin`",
        Bundle::Skill => "name a folder with skills, a git URL with its scheme, or OWNER/NAME on GitHub",
    };
    if dir.is_dir() { Ok(dir) } else { Err(Problem::new(format!("there is no folder {}", dir.display())).hint(fix))? }
}
