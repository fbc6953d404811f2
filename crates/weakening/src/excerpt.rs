//! The two sides of a file's diff, in pieces of bounded size.

use std::collections::HashSet;

use gatewalk_sys::diff::{LineKind, Stream};

const MAX_PIECE_BYTES: usize = 512 * 1024;
const MAX_PIECE_LINES: usize = 20_000;
/// The rest of a longer line is not read.
const MAX_LINE_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub text: &'a str,
    /// This is 0 for a hunk's heading.
    pub number: usize,
    /// Whether the other side lacks the line.
    pub is_changed: bool,
}

impl Line<'_> {
    /// Whether unseen lines stand above this one, so that nothing which was open carries over.
    pub fn is_heading(&self) -> bool {
        self.number == 0
    }
}

#[derive(Default)]
pub struct Excerpt<'a> {
    pub old: Vec<Line<'a>>,
    pub new: Vec<Line<'a>>,
    /// Whether the file's diff goes on in another piece.
    pub is_cut: bool,
}

impl<'a> Excerpt<'a> {
    /// The next piece of the stream's file. Each hunk starts with its heading, which often names the test around it.
    pub fn read(stream: &mut Stream<'a>) -> Self {
        let mut piece = Self::default();
        let (mut bytes, mut old_number) = (0, 0);
        while bytes < MAX_PIECE_BYTES && piece.old.len().max(piece.new.len()) < MAX_PIECE_LINES {
            let Some(line) = stream.next_line() else {
                let Some(start) = stream.next_hunk() else { return piece };
                let heading = Line { text: clipped(start.heading), number: 0, is_changed: false };
                piece.old.push(heading);
                piece.new.push(heading);
                bytes += heading.text.len();
                old_number = start.old_lines_above;
                continue;
            };
            let (text, is_changed) = (clipped(line.text), line.kind != LineKind::Context);
            bytes += text.len();
            if line.kind != LineKind::Added {
                old_number = if is_changed { line.number } else { old_number.saturating_add(1) };
                piece.old.push(Line { text, number: old_number, is_changed });
            }
            if line.kind != LineKind::Removed {
                piece.new.push(Line { text, number: line.number, is_changed });
            }
        }
        Self { is_cut: true, ..piece }
    }

    /// Both sides in full, or `None` if `original` is not what the hunks were taken from.
    pub fn widened(&self, original: &'a str) -> Option<Self> {
        let line = |(text, number)| Line { text: clipped(text), number, is_changed: false };
        let mut old: Vec<_> = original.trim_start_matches('\u{feff}').lines().zip(1..).map(line).collect();
        for seen in self.old.iter().filter(|line| !line.is_heading()) {
            let line = old.get_mut(seen.number - 1).filter(|line| line.text.trim_end() == seen.text.trim_end())?;
            line.is_changed = seen.is_changed;
        }
        let mut kept = old.iter().filter(|line| !line.is_changed);
        let mut added = self.added().peekable();
        let next =
            |number| Some(Line { number, ..*added.next_if(|line| line.number == number).or_else(|| kept.next())? });
        let new = (1..).map_while(next).collect();
        added.next().is_none().then_some(Self { old, new, is_cut: false })
    }

    /// The numbers of the old lines that the new side has as comments.
    pub fn commented_out(&self) -> HashSet<usize> {
        let comment = |line: &Line<'a>| ["//", "#"].iter().find_map(|opener| line.text.trim().strip_prefix(opener));
        let comments: HashSet<_> = self.added().filter_map(comment).map(str::trim).collect();
        self.removed().filter(|line| comments.contains(line.text.trim())).map(|line| line.number).collect()
    }

    pub fn removed(&self) -> impl Iterator<Item = &Line<'a>> {
        self.old.iter().filter(|line| line.is_changed)
    }

    pub fn added(&self) -> impl Iterator<Item = &Line<'a>> {
        self.new.iter().filter(|line| line.is_changed)
    }
}

fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_LINE_BYTES)]
}
