//! The hunks of one file in the format of `apply_patch`, applied as Codex applies them.

use super::draft::LineCounts;

/// The patch's lines below the file's header. They are parsed only if they are applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunks(pub(crate) String);

#[derive(Default)]
struct Hunk<'a> {
    /// The line that `@@` names, below which the hunk is looked for.
    anchor: Option<&'a str>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    is_at_end: bool,
}

impl Hunks {
    pub(crate) fn line_counts(&self) -> LineCounts {
        let count = |sign| self.0.lines().filter(|line| line.starts_with(sign)).count();
        LineCounts { added: count('+'), removed: count('-') }
    }

    pub(crate) fn added_text(&self) -> String {
        added_text(&self.0)
    }

    pub(crate) fn apply(&self, old: &str) -> Option<String> {
        let lines: Vec<_> = old.split_terminator('\n').collect();
        let (mut result, mut appended) = (Vec::new(), Vec::new());
        let (mut copied, mut from) = (0, 0);
        for mut hunk in self.parse()? {
            if let Some(anchor) = hunk.anchor {
                from = find(&lines, &[anchor], from, false)? + 1;
            }
            if hunk.old.is_empty() {
                appended.append(&mut hunk.new);
                continue;
            }
            let start = find(&lines, &hunk.old, from, hunk.is_at_end).or_else(|| {
                // A blank line at a hunk's end may stand for the file's last line end.
                hunk.old.pop_if(|last| last.is_empty())?;
                hunk.new.pop_if(|last| last.is_empty());
                find(&lines, &hunk.old, from, hunk.is_at_end)
            })?;
            result.extend(&lines[copied..start]);
            result.append(&mut hunk.new);
            copied = start + hunk.old.len();
            from = copied;
        }
        let all = result.iter().chain(&lines[copied..]).chain(&appended);
        Some(all.flat_map(|line| [line, "\n"]).collect())
    }

    fn parse(&self) -> Option<Vec<Hunk<'_>>> {
        let mut hunks = vec![Hunk::default()];
        for line in self.0.lines() {
            if let Some(anchor) = line.strip_prefix("@@") {
                let anchor = anchor.strip_prefix(' ').filter(|anchor| !anchor.is_empty());
                hunks.push(Hunk { anchor, ..Hunk::default() });
                continue;
            }
            let hunk = hunks.last_mut()?;
            match line.split_at_checked(1).unwrap_or(("", line)) {
                ("+", text) => hunk.new.push(text),
                ("-", text) => hunk.old.push(text),
                (" ", text) | ("", text @ "") => {
                    hunk.old.push(text);
                    hunk.new.push(text);
                }
                _ if line.trim_end() == "*** End of File" => hunk.is_at_end = true,
                _ => return None,
            }
        }
        Some(hunks)
    }
}

/// The lines that start with `+`, without it.
pub fn added_text(patch: &str) -> String {
    patch.lines().filter_map(|line| line.strip_prefix('+')).flat_map(|line| [line, "\n"]).collect()
}

/// Where `wanted` starts, at `from` or later. An exact match is preferred to one that differs in spaces or typography.
fn find(lines: &[&str], wanted: &[&str], from: usize, is_at_end: bool) -> Option<usize> {
    let last = lines.len().checked_sub(wanted.len())?;
    let first = if is_at_end { last.max(from) } else { from };
    let likenesses: [fn(&str, &str) -> bool; 4] = [
        |a, b| a == b,
        |a, b| a.trim_end() == b.trim_end(),
        |a, b| a.trim() == b.trim(),
        |a, b| a.trim().chars().map(plain).eq(b.trim().chars().map(plain)),
    ];
    likenesses.into_iter().find_map(|is_like| {
        (first..=last).find(|start| lines[*start..].iter().zip(wanted).all(|(line, wanted)| is_like(line, wanted)))
    })
}

fn plain(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        space if space.is_whitespace() => ' ',
        other => other,
    }
}
