//! Mapping a report's paths, which may be another machine's, onto this checkout.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use gatewalk_jvm::build::{Layout, file_name, folders_above};
use gatewalk_sys::fs;
use unicode_normalization::UnicodeNormalization;

pub struct Places<'a> {
    pub layout: &'a Layout,
    /// The project's root, with a trailing slash.
    root: String,
    by_name: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
}

impl<'a> Places<'a> {
    pub fn new(layout: &'a Layout, root: &Path) -> Self {
        Self { layout, root: format!("{}/", tidy(&root.to_string_lossy())), by_name: OnceCell::new() }
    }

    fn file(&self, path: &str) -> Option<&'a str> {
        // On macOS a tool may spell `é` as two characters, where git has one.
        let composed = || self.layout.files.get(&path.nfc().collect::<String>());
        self.layout.files.get(path).or_else(composed).map(String::as_str)
    }

    pub fn named(&self, name: &str) -> &[&'a str] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            self.layout.files.iter().for_each(|file| by_name.entry(file_name(file)).or_default().push(file.as_str()));
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The project's file for each of one report's paths that has one.
    pub fn map<'p>(&self, report: &str, paths: impl Iterator<Item = &'p str>) -> HashMap<&'p str, &'a str> {
        let paths: HashMap<_, _> = paths.map(|path| (path, ())).collect();
        let (mut placed, mut foreign) = (HashMap::new(), Vec::new());
        for written in paths.into_keys() {
            let path = tidy(written);
            let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
            let found = match path.strip_prefix(&self.root) {
                Some(inside) => self.file(inside),
                None if is_absolute => None,
                None => self.relative(report, &path),
            };
            match found {
                Some(file) => drop(placed.insert(written, file)),
                None if path.starts_with(&self.root) => {}
                None => foreign.push((written, path)),
            }
        }
        // The other checkout's root is the one that explains the most paths.
        let mut roots: BTreeMap<&str, usize> = BTreeMap::new();
        for (_, path) in &foreign {
            self.endings(path).for_each(|(root, _)| *roots.entry(root).or_default() += 1);
        }
        let root = roots.into_iter().max_by_key(|(root, votes)| (*votes, Reverse(root.len()))).map(|(root, _)| root);
        for (written, path) in &foreign {
            let found = match root.and_then(|root| path.strip_prefix(root)) {
                Some(inside) => self.file(inside),
                // A bare name, such as `build.gradle`, is too common to identify a file.
                None => self.endings(path).map(|(_, file)| file).find(|file| file.contains('/')),
            };
            placed.extend(found.map(|file| (*written, file)));
        }
        placed
    }

    /// Resolves `path` from the report's module or a folder above it, or else to the only file that ends in it.
    fn relative(&self, report: &str, path: &str) -> Option<&'a str> {
        let below = |dir: &str| self.file(&if dir.is_empty() { path.into() } else { tidy(&format!("{dir}/{path}")) });
        let module = self.layout.module_of(report).path("");
        folders_above(&module).chain(folders_above(report)).find_map(below).or_else(|| {
            let ends_so = |file: &&&str| file.strip_suffix(path).is_some_and(|head| head.ends_with('/'));
            let mut found = self.named(file_name(path)).iter().filter(ends_so);
            found.next().filter(|_| found.next().is_none()).copied()
        })
    }

    /// The project's files that `path` ends in, longest first, each after what stands before it.
    fn endings<'p>(&self, path: &'p str) -> impl Iterator<Item = (&'p str, &'a str)> {
        path.match_indices('/').filter_map(|(at, _)| Some((&path[..=at], self.file(&path[at + 1..])?)))
    }
}

fn tidy(path: &str) -> String {
    fs::normalize(Path::new(&path.replace('\\', "/"))).to_string_lossy().replace('\\', "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_any_machine_find_their_file() {
        let files = ["build.gradle", "src/A.kt", "app/build.gradle", "app/src/A.kt", "app/src/B.kt", "lib/src/C.kt"];
        let layout = Layout::with(files.into_iter().chain(["lib/\u{e9}.kt"]).map(String::from).collect());
        let places = Places::new(&layout, Path::new("/here"));
        for (report, paths, expected) in [
            ("r.xml", "/mac/lib/e\u{301}.kt lib/e\u{301}.kt", "lib/\u{e9}.kt lib/\u{e9}.kt"),
            ("r.xml", "/here/app/src/A.kt /here/gone/src/A.kt", "app/src/A.kt -"),
            ("r.xml", "/ci/w/app/src/A.kt /ci/w/lib/src/C.kt /ci/w/gone/build.gradle", "app/src/A.kt lib/src/C.kt -"),
            (
                "r.xml",
                "/ci/app/src/A.kt /ci/app/lib/src/C.kt /ci/app/app/src/B.kt",
                "src/A.kt lib/src/C.kt app/src/B.kt",
            ),
            ("r.xml", r"C:\work\app\src\B.kt D:\other\lib\src\C.kt", "app/src/B.kt lib/src/C.kt"),
            (
                "app/build/reports/r.xml",
                "src/A.kt ../lib/src/C.kt app/src/B.kt",
                "app/src/A.kt lib/src/C.kt app/src/B.kt",
            ),
            ("/tmp/r.xml", "./src/A.kt src/C.kt ../../etc/passwd /etc/passwd", "src/A.kt lib/src/C.kt - -"),
        ] {
            let placed = places.map(report, paths.split(' '));
            let found: Vec<_> = paths.split(' ').map(|path| placed.get(path).copied().unwrap_or("-")).collect();
            assert_eq!(found.join(" "), expected);
        }
    }
}
