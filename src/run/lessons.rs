//! `knowledge.md`: short lessons that one attempt leaves for the next.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::secrets::secret_in;
use gatewalk_sys::{fs, text};

use crate::agents::prompts;

const MAX_BYTES: usize = 4000;
const MAX_LESSON_BYTES: usize = 300;

/// The newest whole lines that fit. People and agents may also edit the file itself.
pub fn read(file: &Path) -> Result<String> {
    let all = fs::read_text(file)?.unwrap_or_default();
    let start = all.ceil_char_boundary(all.len().saturating_sub(MAX_BYTES));
    let newest = if start == 0 { &all } else { all[start..].split_once('\n').map_or("", |(_, rest)| rest) };
    Ok(newest.into())
}

/// Takes in the lessons that an agent's last message ends with.
pub fn learn(file: &Path, message: &str) -> Result<()> {
    let mut known = read(file)?;
    let before = known.len();
    for lesson in
        prompts::labelled(message, "lesson").filter(|lesson| !lesson.is_empty() && secret_in(lesson).is_none())
    {
        let line = format!("- {}\n", text::clip(&text::one_line(lesson), MAX_LESSON_BYTES));
        if !known.contains(&line) {
            known += &line;
        }
    }
    if known.len() > before {
        fs::write_atomic(file, known)?;
    }
    match file.metadata() {
        Ok(metadata) if metadata.len() > MAX_BYTES as u64 => fs::write_atomic(file, read(file)?),
        _ => Ok(()),
    }
}
