//! Reading text, writing atomically, locking, and comparing paths.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use crate::error::Problem;

/// The largest spec, plan, config or pack file that is read.
pub const MAX_TEXT_BYTES: u64 = 8 << 20;

/// Bytes as text, without a BOM and with LF line ends.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into() }
}

/// A file that a person or a model wrote, decoded; `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    let Some(file) = absent_is_none(fs_err::File::open(path))? else { return Ok(None) };
    let mut bytes = Vec::with_capacity(8192);
    file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let message = format!("{} is larger than {} MiB", path.display(), MAX_TEXT_BYTES >> 20);
        return Err(Problem::new(message).hint("split it, or take out what was pasted in").into());
    }
    Ok(Some(decode(&bytes)))
}

/// What changes whenever a file is written, even by a program that sets its time back. It is only for comparing.
pub fn stamp(file: &std::fs::Metadata) -> u64 {
    #[cfg(unix)]
    let node = {
        use std::os::unix::fs::MetadataExt;
        (file.ino(), file.mode())
    };
    #[cfg(not(unix))]
    let node = ();
    BuildHasherDefault::<DefaultHasher>::new().hash_one((file.len(), file.modified().ok(), changed_at(file), node))
}

/// When a file last changed in any way, by its file system's clock.
pub fn changed_at(file: &std::fs::Metadata) -> impl Copy + Ord + Hash + use<> {
    #[cfg(unix)]
    return (std::os::unix::fs::MetadataExt::ctime(file), std::os::unix::fs::MetadataExt::ctime_nsec(file));
    #[cfg(not(unix))]
    return file.modified().ok();
}

pub fn is_executable(file: &std::fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0;
    #[cfg(not(unix))]
    return file.is_dir();
}

pub fn absent_is_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// Replaces a file in one step. It writes through a symlink and keeps the file's mode.
pub fn write_atomic(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = resolve(path);
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // `File::create` honours the umask, where tempfile's own files are private.
        let mut draft =
            tempfile::Builder::new().prefix(".gatewalk-tmp").make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Some(old) = absent_is_none(path.metadata())? {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes.as_ref())?;
        draft.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Lets whoever may read a file run it too. Windows has no such mark.
pub fn make_executable(path: &Path) -> Result<()> {
    let permissions = fs_err::metadata(path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        std::fs::Permissions::from_mode(permissions.mode() | (permissions.mode() & 0o444) >> 2)
    };
    Ok(fs_err::set_permissions(path, permissions)?)
}

/// As [`write_atomic`], for a file that other users may not read.
pub fn write_private(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".gatewalk-tmp").tempfile_in(folder)?;
    draft.write_all(bytes.as_ref()).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(draft.persist(path).map(drop)?)
}

/// Copies a file with its mode, or a symlink as a link, and makes the folders above the copy.
pub fn copy_as_it_is(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs_err::create_dir_all).transpose()?;
    #[cfg(unix)]
    if from.is_symlink() {
        return Ok(fs_err::os::unix::fs::symlink(fs_err::read_link(from)?, to)?);
    }
    Ok(fs_err::copy(from, to).map(drop)?)
}

/// Makes `folder` if need be, and closes it to other users whatever the umask.
pub fn make_private(folder: &Path) -> Result<()> {
    fs_err::create_dir_all(folder)?;
    #[cfg(unix)]
    fs_err::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// Whether `path` is named as `tempfile` names a folder with this prefix. A note that names any other is not believed.
pub fn is_temporary(path: &Path, prefix: &str) -> bool {
    let random = path.file_name().and_then(|name| name.to_str()?.strip_prefix(prefix));
    path.is_absolute() && random.is_some_and(|it| it.len() == 6 && it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// The temp folders that can be opened to an agent whole. On macOS, `TMPDIR` is not the `/tmp` that agents write to.
pub fn temp_folders() -> Vec<PathBuf> {
    let usual = resolve(Path::new("/tmp"));
    let holds_home = dirs::home_dir().is_some_and(|home| resolve(&home).starts_with(&usual));
    [resolve(&std::env::temp_dir())].into_iter().chain((!holds_home).then_some(usual)).collect()
}

/// Opens a lock file without locking it.
pub fn lock_file(path: &Path) -> Result<std::fs::File> {
    Ok(fs_err::OpenOptions::new().create(true).append(true).read(true).open(path)?.into())
}

/// Waits for an exclusive lock, which lasts until the handle is dropped or the process ends.
pub fn lock(path: &Path) -> Result<std::fs::File> {
    let file = lock_file(path)?;
    file.lock().with_context(|| format!("cannot lock {}", path.display()))?;
    Ok(file)
}

/// Opens a file so that [`is_held`] is true for as long as any process has the handle, a child included.
pub fn hold_for_child(path: &Path) -> Result<std::fs::File> {
    #[cfg(unix)]
    return lock(path);
    // A lock there stays with the process that took it, while a refusal to share goes with the handle.
    #[cfg(windows)]
    return std::os::windows::fs::OpenOptionsExt::share_mode(&mut std::fs::File::options(), 0)
        .create(true)
        .append(true)
        .read(true)
        .open(path)
        .with_context(|| format!("cannot lock {}", path.display()));
}

pub fn is_held(path: &Path) -> io::Result<bool> {
    const SHARING_VIOLATION: i32 = 32;
    match absent_is_none(std::fs::File::open(path)) {
        Err(error) if cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION) => Ok(true),
        file => Ok(file?.is_some_and(|file| matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)))),
    }
}

/// Folds `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if folded.file_name().is_some() => drop(folded.pop()),
            Component::ParentDir if folded.has_root() => {}
            other => folded.push(other),
        }
    }
    folded
}

/// The real place of `path`, with symlinks resolved and names spelt as they are stored, as far as the path exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = &*native(path);
    let real = path.ancestors().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?;
        Some(dunce::canonicalize(known).ok()?.join(rest))
    });
    normalize(real.as_deref().unwrap_or(path))
}

/// As [`resolve`], but a symlink at the end of `path` is not followed.
pub fn resolve_to_link(path: &Path) -> PathBuf {
    let link = path.parent().zip(path.file_name()).map_or(path.into(), |(folder, name)| resolve(folder).join(name));
    if crate::name::IGNORES_CASE && !link.is_symlink() { resolve(&link) } else { link }
}

/// Git's shell writes `D:\shop` as `/d/shop`, which Windows would look for in a folder `d` of the current drive.
pub fn native(path: &Path) -> Cow<'_, Path> {
    cfg!(windows).then(|| on_its_drive(path)).flatten().map_or(path.into(), Cow::Owned)
}

fn on_its_drive(path: &Path) -> Option<PathBuf> {
    let first = path.ancestors().find(|it| it.parent().is_some_and(|top| top.has_root() && top.parent().is_none()))?;
    let letter = first.file_name()?.to_str().filter(|name| name.len() == 1)?;
    let drive = PathBuf::from(format!(r"{letter}:\"));
    (!first.exists() && drive.exists()).then_some(drive.join(path.strip_prefix(first).ok()?))
}

/// The folders above a relative path with `/` between its parts, from the top down.
pub fn folders_above(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// `path` below `root`, with `/` between its parts; empty for `root` itself.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let parts: Vec<_> = path.strip_prefix(root).ok()?.iter().map(crate::name::from_os).collect();
    // Git on macOS gives names composed, however they are stored, and either form leads to the file.
    Some(if cfg!(target_os = "macos") { crate::name::composed(&parts.join("/")).into() } else { parts.join("/") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_held_until_its_handle_closes() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("alive");
        assert!(!is_held(&path).unwrap());
        let handle = hold_for_child(&path).unwrap();
        assert!(is_held(&path).unwrap());
        drop(handle);
        // Another test's child has a copy of the handle between its fork and its start.
        assert!(crate::process::poll(Some(std::time::Duration::from_secs(10)), || Ok(!is_held(&path)?)).unwrap());
    }

    #[cfg(windows)]
    #[test]
    fn a_path_of_gits_shell_leads_to_its_drive() {
        for typed in ["/c/absent/a.txt", "C:/c/absent/a.txt"] {
            assert_eq!(resolve(Path::new(typed)), Path::new(r"C:\absent\a.txt"), "{typed}");
        }
        assert_eq!(resolve(Path::new("C:/q/a.txt")), Path::new(r"C:\q\a.txt"));
    }
}
