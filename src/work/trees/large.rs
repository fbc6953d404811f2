//! Large files. A snapshot holds a note of the size and the time in place of the content.

use std::fs::Metadata;
use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::{fs, name, text};
use jiff::Timestamp;

use super::{Blob, Trees};

pub const MAX_COPIED_BYTES: u64 = 16 << 20;
/// A larger file stays a note in a scratch checkout too.
const MAX_CHECKED_OUT_BYTES: u64 = 256 << 20;

const HEADING: &str = "Gatewalk keeps no copy of this file, and knows it by its size and time.\n";
const MAX_NOTE_BYTES: u64 = 200;

fn note(file: &Metadata) -> String {
    let modified = file.modified().ok().and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default();
    format!("{HEADING}{} bytes\nmodified at {modified}\n", file.len())
}

impl Trees {
    pub(super) fn note_of(&self, file: &Metadata) -> Result<Blob> {
        let blob = self.blob(note(file))?;
        Ok(if fs::is_executable(file) { Blob { mode: "100755".into(), ..blob } } else { blob })
    }

    /// For each blob, whether it is only the note of a file.
    pub fn are_notes<'a>(&self, blobs: impl Iterator<Item = &'a Blob> + Clone) -> Result<Vec<bool>> {
        let is_note = |(blob, size): (&Blob, u64)| {
            let may_be = (HEADING.len() as u64..MAX_NOTE_BYTES).contains(&size) && !blob.is_repository();
            Ok(may_be && self.read(&blob.id)?.content.starts_with(HEADING.as_bytes()))
        };
        blobs.clone().zip(self.sizes(blobs)?).map(is_note).collect()
    }

    /// Whether the project's file at `path` is still the one that `note` was taken of.
    fn is_as_noted(&self, path: &str, blob: &Blob) -> Result<bool> {
        let Ok(file) = self.project.path(path).symlink_metadata() else { return Ok(false) };
        Ok(*self.read(&blob.id)?.content == *note(&file).as_bytes())
    }

    /// Reads the file that `note` stands for, so that it can be committed.
    pub fn in_full(&self, path: &str, note: &Blob) -> Result<Blob> {
        let store = self.git(&["hash-object", "-w", "--"]).args([name::to_os(&format!("{}{path}", self.prefix))]);
        match self.is_as_noted(path, note)?.then(|| store.text()).transpose()? {
            Some(id) if self.is_as_noted(path, note)? => Ok(Blob { mode: note.mode.clone(), id }),
            _ => {
                let message = format!("{} was too large to keep a copy of, and has changed since", text::code(path));
                Err(Problem::new(message).hint("commit this work by hand").into())
            }
        }
    }

    /// Puts the project's own files in place of their notes in a scratch checkout at `root`, as checks may need them.
    pub fn fill_in_large_files(&self, root: &Path) -> Result<()> {
        for (path, blob) in self.noted_files() {
            let (from, to) = (self.project.path(&path), root.join(name::to_os(&path)));
            let Some(file) = fs::absent_is_none(from.metadata())? else { continue };
            let holds_the_note = to.metadata().is_ok_and(|it| it.len() < MAX_NOTE_BYTES)
                && std::fs::read(&to).is_ok_and(|it| fs::decode(&it) == note(&file));
            if holds_the_note && file.len() <= MAX_CHECKED_OUT_BYTES && self.is_as_noted(&path, &blob)? {
                fs_err::copy(from, &to)?;
                fs_err::File::options().write(true).open(to)?.set_modified(file.modified()?)?;
            }
        }
        Ok(())
    }
}
