//! Putting back the spec, the plan and the task list after an unattended agent has edited them.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::{fs, hash};

use super::{SnapshotCause, Workspace};
use crate::plans::{plan_path, spec_path};

/// The open change's documents, each with its bytes.
pub struct GuardedDocuments(Vec<(PathBuf, Vec<u8>)>);

impl GuardedDocuments {
    pub fn of(work: &Workspace) -> Self {
        let names = work.store.open_change().into_iter().flat_map(|change| {
            let list = change.source.iter().map(|source| source.file.clone());
            [spec_path(&change.name), plan_path(&change.name)].into_iter().chain(list)
        });
        let files = names.map(|name| work.project.path(&name));
        Self(files.filter_map(|file| Some((file.clone(), std::fs::read(file).ok()?))).collect())
    }

    /// Returns each file that it put back, with the place of its edited text, which may be the person's.
    pub fn restore(self, work: &mut Workspace) -> Result<Vec<(String, Option<String>)>> {
        let mut restored = Vec::new();
        for (file, before) in self.0 {
            let now = fs::absent_is_none(fs_err::read(&file))?;
            if now.as_ref() == Some(&before) {
                continue;
            }
            let keep = |now: Vec<u8>| -> Result<String> {
                let copy = work.change()?.file(&format!("edited-{}.txt", hash::short(&now)));
                fs::write_atomic(&work.project.path(&copy), now).map(|()| copy)
            };
            let copy = now.map(keep).transpose()?;
            fs::write_atomic(&file, before)?;
            restored.push((work.project.relative(&file).unwrap_or(file.to_string_lossy().into()), copy));
        }
        if !restored.is_empty() {
            work.store.read_documents()?;
            work.refresh(SnapshotCause::Agent)?;
        }
        Ok(restored)
    }
}
