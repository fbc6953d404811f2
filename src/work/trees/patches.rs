//! What git does with the lines of files: diffs, searches, merges and patches.

use anyhow::Result;
use gatewalk_sys::git::objects::Kind;
use gatewalk_sys::name;
use itertools::Itertools;

use super::{Blob, Tree, Trees};

impl Trees {
    fn compare(&self, from: &Tree, to: &Tree, options: &[&str]) -> Result<Vec<u8>> {
        let compared = self.git(&["diff-tree", "-r"]).args(options).args([&from.0, &to.0]).bytes();
        compared.or_else(|error| {
            // Git's own words for a lost object name no way out, so the objects are read here too.
            self.contents(self.deltas(from, to)?.iter().flat_map(|delta| [&delta.old, &delta.new]).flatten())?;
            Err(error)
        })
    }

    /// A patch for a person or a model to read. [`Self::patch`] makes one that can be applied.
    pub fn diff(&self, from: &Tree, to: &Tree) -> Result<String> {
        // Git repeats the two trees, and any line that names none. No line of a patch starts like this one.
        const END: &str = "#\n";
        let (pair, options) = (format!("{} {}\n", from.0, to.0), ["-p", "-M", "--no-color"]);
        let start = || self.git(&["diff-tree", "-r", "--stdin"]).args(options);
        let answer = self.comparing.ask(start, format!("{pair}{END}").as_bytes(), |line| line == END.as_bytes());
        let patch =
            answer.ok().and_then(|it| Some(it.strip_prefix(pair.as_bytes())?.strip_suffix(END.as_bytes())?.into()));
        // A git of its own says what is wrong.
        let patch = patch.map_or_else(|| self.compare(from, to, &options), Ok)?;
        Ok(String::from_utf8_lossy(&patch).trim_end_matches('\n').into())
    }

    /// The path and the number of each line that `git grep` finds with `options`, in `paths` or else anywhere.
    pub fn grep(&self, tree: &Tree, options: &[&str], paths: &[&str]) -> Result<Vec<(String, usize)>> {
        let search = self.git(&["grep", "-I", "-n", "-z", "--no-column", "--no-color"]).args(options);
        let found =
            search.args([&tree.0, "--"]).args(paths.iter().map(|path| name::to_os(path))).answer()?.unwrap_or_default();
        let place = |line: &str| {
            let (path, number, _) = line.strip_prefix(&tree.0)?.strip_prefix(':')?.splitn(3, '\0').collect_tuple()?;
            Some((path.into(), number.parse().ok()?))
        };
        Ok(found.lines().filter_map(place).collect())
    }

    /// `ours` with the edit from `ancestor` to `theirs` applied; `None` if they conflict.
    pub fn merge(&self, ours: &Blob, ancestor: &Blob, theirs: &Blob) -> Result<Option<Blob>> {
        if [ours, ancestor, theirs].iter().any(|blob| !blob.mode.starts_with("100")) {
            return Ok(None);
        }
        let scratch = self.scratch()?;
        let files = ["ours", "ancestor", "theirs"].map(|name| scratch.path().join(name));
        for (file, blob) in files.iter().zip([ours, ancestor, theirs]) {
            fs_err::write(file, self.read(&blob.id)?.content)?;
        }
        let merged = self.git(&["merge-file", "-p"]).args(&files).output()?;
        if !merged.status.success() {
            return Ok(None);
        }
        let id = self.objects.write(Kind::Blob, &merged.stdout)?;
        Ok(Some(Blob { mode: theirs.mode.clone(), id }))
    }

    /// A patch that turns `from` into `to` when `git apply` runs at the top of the checkout.
    pub fn patch(&self, from: &Tree, to: &Tree) -> Result<Vec<u8>> {
        let [old, new] = ["--src-prefix=a", "--dst-prefix=b"].map(|flag| format!("{flag}/{}", self.prefix));
        self.compare(from, to, &["-p", "--binary", "--no-color", &old, &new])
    }

    /// Applies a patch from [`Self::patch`] to `commit`, and returns the tree of the whole checkout.
    pub fn patched(&self, commit: &str, patch: Vec<u8>) -> Result<String> {
        let scratch = self.scratch()?;
        self.indexed(&scratch, &["-c", "core.sparseCheckout=false", "read-tree", commit]).bytes()?;
        self.indexed(&scratch, &["apply", "--cached", "--whitespace=nowarn"]).input(patch).bytes()?;
        self.indexed(&scratch, &["write-tree", "--missing-ok"]).text()
    }
}
