//! What is reported, and how it reads.

use std::fmt;

/// A way of making a check easier to pass. The gravest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    TestSkipped,
    TestDeleted,
    /// The test is still there, but the runner no longer picks it up.
    TestExcluded,
    AssertionRemoved,
    /// The assertion is still there, but it accepts more, or cannot fail.
    AssertionTrivial,
    /// An expected value, a snapshot or a golden file is different.
    ExpectationChanged,
    /// A script, Makefile target or package script that a check runs is different.
    CheckScriptEdited,
    BuildSettingEdited,
    BaselineGrown,
    LintSuppressed,
}

/// All that one file has of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Weakening {
    pub kind: Kind,
    pub path: String,
    /// The first place. A line that is gone is numbered in the old file.
    pub line: Option<usize>,
    /// What happened at the first place, as a clause such as "a test was skipped".
    pub detail: String,
    /// How many places the file has.
    pub count: usize,
}

impl fmt::Display for Weakening {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.path.replace(char::is_control, " "))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.detail)?;
        match self.count {
            0 | 1 => Ok(()),
            count => write!(f, " (and {} more)", count - 1),
        }
    }
}
