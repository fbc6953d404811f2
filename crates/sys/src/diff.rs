//! The one reader of unified diffs, as git and `diff -u` write them. It makes one pass and borrows from the text.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Lines;

/// What a patch does to one file.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct FileDiff<'a> {
    /// This is `None` if the patch creates the file.
    pub old: Option<Cow<'a, str>>,
    /// This is `None` if the patch deletes the file.
    pub new: Option<Cow<'a, str>>,
    /// Two paths alone do not show a rename: a copy and `diff -u a.orig a` have two as well.
    pub is_renamed: bool,
    /// A binary file, an empty one and a bare rename have no hunks.
    pub hunks: Vec<Hunk<'a>>,
}

pub type Hunk<'a> = Vec<DiffLine<'a>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffLine<'a> {
    pub kind: LineKind,
    /// A removed line is numbered in the old file, and any other in the new one.
    pub number: usize,
    /// The text has no sign, BOM or line end.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

impl<'a> FileDiff<'a> {
    /// The new path, or the old one of a deleted file.
    pub fn path(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or_default()
    }

    pub fn lines(&self, kind: LineKind) -> impl Iterator<Item = &DiffLine<'a>> {
        self.hunks.iter().flatten().filter(move |line| line.kind == kind)
    }

    /// The added and the removed lines.
    pub fn changed_lines(&self) -> impl Iterator<Item = &DiffLine<'a>> {
        self.hunks.iter().flatten().filter(|line| line.kind != LineKind::Context)
    }
}

/// The files of a patch whose paths start with one folder of git's own, such as `a/` and `b/`.
pub fn read(patch: &str) -> Vec<FileDiff<'_>> {
    read_stripped(patch, 1)
}

/// The files of a patch, with `strip` folders taken off each path as `patch -p` does.
pub fn read_stripped(patch: &str, strip: usize) -> Vec<FileDiff<'_>> {
    let mut stream = Stream { strip, ..Stream::new(patch) };
    let mut files = Vec::new();
    while let Some(mut file) = stream.next_file() {
        while stream.next_hunk().is_some() {
            file.hunks.push(std::iter::from_fn(|| stream.next_line()).collect());
        }
        files.push(file);
    }
    files
}

/// Hands out a patch line by line, for one that is too large to hold twice. What the caller leaves unread is skipped.
pub struct Stream<'a> {
    lines: Peekable<Lines<'a>>,
    strip: usize,
    /// These are the numbers that the open hunk has left.
    old: LineNumbers,
    new: LineNumbers,
}

/// What `@@ -1,2 +3,4 @@ heading` says.
pub struct HunkStart<'a> {
    /// How many lines of the old file stand above the hunk.
    pub old_lines_above: usize,
    /// Git's guess at the declaration that the hunk lies in.
    pub heading: &'a str,
}

impl<'a> Stream<'a> {
    pub fn new(patch: &'a str) -> Self {
        Self { lines: patch.lines().peekable(), strip: 1, old: 0..0, new: 0..0 }
    }

    /// The next file, without its hunks.
    pub fn next_file(&mut self) -> Option<FileDiff<'a>> {
        while self.next_hunk().is_some() {}
        let (lines, strip) = (&mut self.lines, self.strip);
        loop {
            let line = lines.next()?;
            let git_names = line.strip_prefix("diff --git ");
            let mut file = FileDiff::default();
            if let Some(names) = git_names {
                read_git_header(&mut file, names, lines, strip);
                if let Some(old) = next_after(lines, "--- ") {
                    file.old = path(old, strip);
                }
            } else if let Some(old) = line.strip_prefix("--- ") {
                file.old = path(old, strip);
            } else {
                continue;
            }
            if let Some(new) = next_after(lines, "+++ ") {
                file.new = path(new, strip);
            }
            // Without git's header or a hunk, a line of dashes is only prose around the patch.
            if git_names.is_some() || lines.peek().is_some_and(|line| line.starts_with("@@ ") && ranges(line).is_some())
            {
                return Some(file);
            }
        }
    }

    /// Opens the file's next hunk.
    pub fn next_hunk(&mut self) -> Option<HunkStart<'a>> {
        while self.next_line().is_some() {}
        (self.old, self.new) = (0..0, 0..0);
        loop {
            let header = self.lines.next_if(|line| line.starts_with("@@ "))?;
            let Some((old, new)) = ranges(header) else { continue };
            // An empty range is numbered by the line above it.
            let old_lines_above = old.start.saturating_sub(usize::from(!old.is_empty()));
            (self.old, self.new) = (old, new);
            return Some(HunkStart { old_lines_above, heading: header.split_once(" @@ ").unwrap_or_default().1 });
        }
    }

    /// The hunk's own counts say where it ends, so content that looks like a header stays content.
    pub fn next_line(&mut self) -> Option<DiffLine<'a>> {
        // This skips git's "\ No newline at end of file".
        while self.lines.next_if(|line| line.starts_with('\\')).is_some() {}
        let (kind, number) = match self.lines.peek()?.bytes().next() {
            Some(b'+') => (LineKind::Added, self.new.next()?),
            Some(b'-') => (LineKind::Removed, self.old.next()?),
            // Editors and mail take the space off an empty context line.
            Some(b' ') | None => (LineKind::Context, self.old.next().and(self.new.next())?),
            Some(_) => return None,
        };
        let text = self.lines.next()?.get(1..).unwrap_or_default();
        Some(DiffLine { kind, number, text: text.trim_start_matches('\u{feff}').trim_end_matches('\r') })
    }
}

fn next_after<'a>(lines: &mut Peekable<Lines<'a>>, prefix: &str) -> Option<&'a str> {
    lines.next_if(|line| line.starts_with(prefix))?.strip_prefix(prefix)
}

/// Reads `diff --git NAMES` and the lines below it, which are all that a file without hunks has.
fn read_git_header<'a>(file: &mut FileDiff<'a>, names: &'a str, lines: &mut Peekable<Lines<'a>>, strip: usize) {
    // Names may hold spaces. They are equally long unless a rename or a copy names them again.
    let second = names.get(names.len() / 2..).and_then(|half| half.strip_prefix(' '));
    file.new = second.and_then(|name| path(name, strip));
    file.old = file.new.clone();
    let is_extended = |line: &&str| {
        let word = line.split(' ').next().unwrap_or_default();
        ["old", "new", "deleted", "copy", "rename", "similarity", "dissimilarity", "index"].contains(&word)
    };
    while let Some(line) = lines.next_if(is_extended) {
        // These names come without the `a/` or `b/`.
        let named = |name| path(name, strip.saturating_sub(1));
        let mut words = line.splitn(3, ' ');
        match (words.next(), words.next(), words.next()) {
            (Some("new"), Some("file"), _) => file.old = None,
            (Some("deleted"), Some("file"), _) => file.new = None,
            (Some(verb), Some("from"), Some(name)) => (file.old, file.is_renamed) = (named(name), verb == "rename"),
            (_, Some("to"), Some(name)) => file.new = named(name),
            _ => {}
        }
    }
}

/// A header's path, or `None` for `/dev/null`. A tab ends it, and `diff -u` puts a date after that.
fn path(header: &str, strip: usize) -> Option<Cow<'_, str>> {
    fn stripped(path: &str, strip: usize) -> &str {
        path.splitn(strip.saturating_add(1), '/').last().unwrap_or(path)
    }
    let name = header.split('\t').next().filter(|name| name.trim_end() != "/dev/null")?;
    Some(match gix_quote::ansi_c::undo(name.into()) {
        Ok((Cow::Owned(bytes), _)) => stripped(&String::from_utf8_lossy(&bytes), strip).to_owned().into(),
        _ => stripped(name, strip).into(),
    })
}

type LineNumbers = std::ops::Range<usize>;

/// The old and the new line numbers of `@@ -1,2 +3,4 @@`.
fn ranges(header: &str) -> Option<(LineNumbers, LineNumbers)> {
    let mut words = header.split(' ').skip(1);
    let mut range = |sign| {
        let word = words.next()?.strip_prefix(sign)?;
        let (start, length) = word.split_once(',').unwrap_or((word, "1"));
        let start: usize = start.parse().ok()?;
        Some(start..start.checked_add(length.parse().ok()?)?)
    };
    Some((range('-')?, range('+')?))
}

#[derive(Debug, PartialEq, Eq)]
pub struct Addition<'a> {
    pub path: String,
    /// Each line comes with its number in the new file.
    pub lines: Vec<(usize, &'a str)>,
}

/// The files to which a git patch adds lines, with those lines.
pub fn additions(patch: &str) -> Vec<Addition<'_>> {
    let files = read(patch).into_iter().map(|file| Addition {
        path: file.path().into(),
        lines: file.lines(LineKind::Added).map(|line| (line.number, line.text)).collect(),
    });
    files.filter(|file| !file.lines.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(patch: &str) -> Vec<String> {
        let files = additions(patch);
        files.iter().flat_map(|file| file.lines.iter().map(|(at, text)| format!("{}:{at}:{text}", file.path))).collect()
    }

    #[test]
    fn content_that_looks_like_a_header_stays_content() {
        let patch = "--- a/a.c\n+++ b/a.c\n@@ -4,3 +4,5 @@ f +9,9\n kept\n--- gone\n+++ b/other\n+++i;\n\n+@@ -1 +1 @@\n\
            --- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\
            --- a/z\n+++ b/z\n@@ -1 +1 @@\n-y\n\\ No newline at end of file\n+z\n\\ No newline at end of file\n";
        assert_eq!(added(patch), ["a.c:5:++ b/other", "a.c:6:++i;", "a.c:8:@@ -1 +1 @@", "z:1:z"]);
    }

    #[test]
    fn names_and_line_ends_are_read_as_git_writes_them() {
        for (header, path) in [
            ("b/with space.kt\t", "with space.kt"),
            (r#""b/\321\217 \"q\"\t\\.kt""#, "я \"q\"\t\\.kt"),
            ("b/b/файл.kt", "b/файл.kt"),
        ] {
            let patch = format!("--- /dev/null\n+++ {header}\n@@ -0,0 +1,2 @@\n+\u{feff}one\r\n+two\r\n");
            assert_eq!(added(&patch), [format!("{path}:1:one"), format!("{path}:2:two")]);
        }
    }

    #[test]
    fn files_without_hunks_keep_their_paths() {
        let patch = "--- a note above the patch\n\
            diff --git a/a b.png b/a b.png\nnew file mode 100644\nBinary files /dev/null and b/a b.png differ\n\
            diff --git \"a/\\321\\217\" \"b/\\321\\217\"\ndeleted file mode 100644\nindex e69de29..0000000\n\
            diff --git a/run b/run\nold mode 100644\nnew mode 100755\n\
            diff --git a/x/one b/to two\nsimilarity index 100%\nrename from x/one\nrename to to two\n\
            diff --git a/c b/d\ncopy from c\ncopy to d\n";
        let files = read(patch);
        let found: Vec<_> =
            files.iter().map(|file| (file.old.as_deref(), file.new.as_deref(), file.is_renamed)).collect();
        let expected = [
            (None, Some("a b.png"), false),
            (Some("я"), None, false),
            (Some("run"), Some("run"), false),
            (Some("x/one"), Some("to two"), true),
            (Some("c"), Some("d"), false),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn lines_are_numbered_on_their_own_side() {
        let patch = "--- x/y/a.orig\t2026-01-01\n+++ x/y/a\t2026-01-02\n@@ -7,2 +9,2 @@\n kept\n-old\n+new\n\
            @@ -20,2 +21,0 @@\n--- a/b\n-\n";
        let [file] = &read_stripped(patch, 2)[..] else { panic!("one file") };
        assert_eq!((file.old.as_deref(), file.path(), file.hunks.len()), (Some("a.orig"), "a", 2));
        let lines = |kind| file.lines(kind).map(|line| (line.number, line.text)).collect::<Vec<_>>();
        assert_eq!(lines(LineKind::Context), [(9, "kept")]);
        assert_eq!(lines(LineKind::Added), [(10, "new")]);
        assert_eq!(lines(LineKind::Removed), [(8, "old"), (20, "-- a/b"), (21, "")]);
    }

    #[test]
    fn a_hunk_that_is_cut_short_does_not_hide_the_next_file() {
        let patch =
            "--- a/a\n+++ b/a\n@@ -1,9 +1,9 @@\n+one\ndiff --git a/b b/b\n--- a/b\n+++ b/b\n@@ -0,0 +1 @@\n+two";
        assert_eq!(added(patch), ["a:1:one", "b:1:two"]);
    }
}
