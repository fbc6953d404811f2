//! What a write will leave in its file, where the call shows that.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::hunks::Hunks;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Draft {
    /// The file's whole new text.
    Whole(String),
    Appended(String),
    /// Each replacement is made in the result of the one before.
    Replaced(Vec<Replacement>),
    Patched(Hunks),
    /// The file or folder `from` under a new name. A patch may change it on the way.
    Moved {
        from: PathBuf,
        hunks: Option<Hunks>,
    },
    Copied {
        from: PathBuf,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// Empty to fill a file that is new or empty.
    pub old: String,
    pub new: String,
    /// Without this, `old` has to occur exactly once.
    pub everywhere: bool,
}

/// How many lines a write adds and removes at most, line endings aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

impl Draft {
    /// The file that is moved or copied. Its text is then the `old` one of the other methods.
    pub fn source(&self) -> Option<&Path> {
        match self {
            Self::Moved { from, .. } | Self::Copied { from } => Some(from),
            _ => None,
        }
    }

    /// An upper bound of the lines that change. A move counts only what changes on the way.
    ///
    /// `old` reads the file, and is called only for a whole new text, a copy, or a replacement everywhere.
    pub fn line_counts(&self, old: impl FnOnce() -> Option<String>) -> LineCounts {
        match self {
            Self::Whole(new) => LineCounts::between_files(&old().unwrap_or_default(), new),
            Self::Appended(text) => LineCounts { added: text.lines().count(), removed: 0 },
            Self::Replaced(all) if all.iter().any(|it| it.everywhere) => {
                count_replacements(all, &old().unwrap_or_default()).unwrap_or_default()
            }
            Self::Replaced(all) => all.iter().fold(LineCounts::default(), |sum, it| sum.plus(it.line_counts(), 1)),
            Self::Patched(hunks) | Self::Moved { hunks: Some(hunks), .. } => hunks.line_counts(),
            Self::Moved { hunks: None, .. } => LineCounts::default(),
            Self::Copied { .. } => LineCounts::between_files("", &old().unwrap_or_default()),
        }
    }

    /// The text that the call itself brings. That of a replacement includes the context that it repeats.
    pub fn added_text(&self) -> Cow<'_, str> {
        match self {
            Self::Whole(text) | Self::Appended(text) => text.into(),
            Self::Replaced(all) => match all.as_slice() {
                [only] => (&only.new).into(),
                _ => all.iter().flat_map(|it| [&it.new, "\n"]).collect::<String>().into(),
            },
            Self::Patched(hunks) | Self::Moved { hunks: Some(hunks), .. } => hunks.added_text().into(),
            Self::Moved { hunks: None, .. } | Self::Copied { .. } => "".into(),
        }
    }

    /// The file's new text, or `None` if the host would fail the write. `old` is `None` for a file that is not there.
    pub fn apply(&self, old: Option<&str>) -> Option<String> {
        match self {
            Self::Whole(text) => Some(text.clone()),
            Self::Appended(text) => Some([old.unwrap_or_default(), text].concat()),
            Self::Replaced(all) => {
                // Claude Code edits a file as if it had Unix line ends, and writes back the kind that most lines had.
                let old = old.unwrap_or_default();
                let is_crlf = old.matches("\r\n").count() * 2 > old.matches('\n').count();
                let new = all.iter().try_fold(unix(old).into_owned(), |text, it| Some(it.apply(&text)?.0))?;
                Some(if is_crlf { new.replace('\n', "\r\n") } else { new })
            }
            Self::Patched(hunks) | Self::Moved { hunks: Some(hunks), .. } => hunks.apply(old?),
            Self::Moved { hunks: None, .. } | Self::Copied { .. } => old.map(String::from),
        }
    }
}

fn count_replacements(all: &[Replacement], old: &str) -> Option<LineCounts> {
    let (mut text, mut sum) = (unix(old).into_owned(), LineCounts::default());
    for replacement in all {
        let times;
        (text, times) = replacement.apply(&text)?;
        sum = sum.plus(replacement.line_counts(), times);
    }
    Some(sum)
}

impl Replacement {
    /// The new text, and in how many places it differs.
    fn apply(&self, text: &str) -> Option<(String, usize)> {
        let (mut old, new) = (unix(&self.old), unix(&self.new));
        if old.is_empty() {
            return text.trim().is_empty().then(|| (new.into(), 1));
        }
        let times = text.matches(&*old).count();
        if times == 0 || (times > 1 && !self.everywhere) {
            return None;
        }
        // Claude Code takes the line end away with text that is deleted.
        if new.is_empty() && !old.ends_with('\n') && text.contains(&format!("{old}\n")) {
            old.to_mut().push('\n');
        }
        Some((text.replace(&*old, &new), times))
    }

    fn line_counts(&self) -> LineCounts {
        let [old, new] = [&self.old, &self.new].map(|text| text.split('\n').collect::<Vec<_>>());
        // The first and the last piece share their lines with the text around them, so neither stands in for the other.
        let most = old.len().min(new.len()) - 1;
        let (start, end) = shared_ends(&old, &new);
        let shared = start.min(most) + end.min(most).min(most + 1 - start.min(most));
        let takes_line_end = usize::from(self.new.is_empty());
        LineCounts { added: new.len() - shared, removed: old.len() - shared + takes_line_end }
    }
}

impl LineCounts {
    fn between_files(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
        let (start, end) = shared_ends(&old, &new);
        let shared = (start + end).min(old.len()).min(new.len());
        Self { added: new.len() - shared, removed: old.len() - shared }
    }

    fn plus(self, other: Self, times: usize) -> Self {
        Self { added: self.added + other.added * times, removed: self.removed + other.removed * times }
    }
}

/// How many lines two texts have in common at their start, and at their end. The two may overlap.
fn shared_ends(old: &[&str], new: &[&str]) -> (usize, usize) {
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    (
        old.iter().zip(new).take_while(is_same).count(),
        old.iter().rev().zip(new.iter().rev()).take_while(is_same).count(),
    )
}

fn unix(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}
