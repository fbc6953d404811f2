//! One hash over all that a render can depend on: resources, assets, sources and build files.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_jvm::build::BuildTool;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

const FOLDERS: [&str; 4] = ["src", "res", "assets", "libs"];
const ENDINGS: [&str; 9] = ["gradle", "kts", "properties", "toml", "kt", "java", "groovy", "jar", "aar"];

/// The inputs below `root`, in a fixed order.
pub fn files(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_no_input(entry)).flatten();
    entries.filter(|entry| entry.file_type().is_file() && is_input(entry)).map(DirEntry::into_path)
}

fn is_no_input(entry: &DirEntry) -> bool {
    let (name, parent) = (entry.file_name().to_string_lossy(), entry.path().parent().unwrap_or(entry.path()));
    // `testDebug` holds tests, and `testnet` is a flavour.
    let names_tests = |start| name.strip_prefix(start).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let is_test = || ["test", "androidTest", "screenshotTest"].into_iter().any(names_tests);
    name.starts_with('.')
        || name == "node_modules"
        || name == "build" && BuildTool::Gradle.has_module_in(parent)
        || parent.ends_with("src") && entry.file_type().is_dir() && is_test()
}

fn is_input(entry: &DirEntry) -> bool {
    let path = entry.path();
    let mut folders = path.iter().rev().skip(1).take(entry.depth());
    // Any folder can be made a resource folder, and is known by what it holds.
    let kind = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let kinds = ["layout", "values", "drawable", "mipmap", "color", "font", "raw", "xml", "anim", "animator", "menu"];
    folders.any(|folder| FOLDERS.iter().any(|name| folder == *name))
        || kinds.contains(&kind.split('-').next().unwrap_or_default())
        || path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known))
        || path.ends_with("AndroidManifest.xml")
}

pub fn of_inputs(root: &Path) -> Result<String> {
    of_files(root, files(root))
}

/// The fingerprint of a file, or of everything in a folder.
pub fn of_all(path: &Path) -> Result<String> {
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    of_files(path, entries.into_iter().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path))
}

/// Hashes the files' content, since an edit within one tick of the clock leaves the time as it was.
fn of_files(root: &Path, files: impl Iterator<Item = PathBuf>) -> Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 64 << 10]);
    for file in files {
        let mut content = fs_err::File::open(&file)?;
        hash.update(file.strip_prefix(root)?.as_os_str().as_encoded_bytes());
        hash.update(format!("\0{}\0", content.metadata()?.len()));
        while let length @ 1.. = content.read(&mut buffer)? {
            hash.update(&buffer[..length]);
        }
    }
    Ok(hex::encode(&hash.finalize()[..10]))
}
