//! Judging one write or removal: whose file it is, and then what the gates say.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, glob};

use super::judge::Judge;
use super::project::TouchedProject;
use super::unreadable_project;
use crate::gates::{itself, roles};
use crate::hook::unattended;
use crate::work::worktree::WorktreeEvent;

impl Judge<'_> {
    pub(super) fn write(&mut self, named: &Path, removal: bool) {
        // A write goes through a symlink; a removal takes the link itself.
        let link =
            named.parent().zip(named.file_name()).map_or(named.into(), |(folder, name)| fs::resolve(folder).join(name));
        let file = if removal || !link.is_symlink() { link.clone() } else { fs::resolve(&link) };
        let project = Project::around(&file).or_else(|| self.here.clone());
        let Some(touched) = project.and_then(|project| self.gated(project)) else { return };
        let path = touched.project.relative(&file);
        if is_ours(&touched.project, &[named, &link, &file], removal) {
            let shown = path.filter(|path| !path.is_empty()).unwrap_or_else(|| named.to_string_lossy().into());
            return self.judgement.weigh(&touched, [itself::write(&shown)]);
        }
        if let Some(writable) = &self.actor.unattended {
            let inside = path.as_deref().filter(|_| self.here.as_ref() == Some(&touched.project));
            let is_ignored = || touched.is_ignored(&file).unwrap_or(false);
            return match unattended::write(&file, inside, path.is_some(), writable, is_ignored) {
                Some(refusal) if inside.is_some() => self.judgement.weigh(&touched, [refusal]),
                // No gate's mode lets an unattended agent out of its project.
                Some(refusal) => self.judgement.refuse(&touched, refusal),
                None => {}
            };
        }
        let Some(path) = path.filter(|path| !glob::matches(".git", path)) else { return };
        if itself::is_document(&path) {
            self.judgement.weigh(&touched, roles::act(&format!("write `{path}`"), self.actor.role));
        } else if let Err(error) = self.write_source(&touched, path, &file, removal) {
            self.judgement.refuse(&touched, unreadable_project(&error));
        }
    }

    fn write_source(&mut self, touched: &TouchedProject, path: String, file: &Path, removal: bool) -> Result<()> {
        let (project, session) = (&touched.project, self.actor.session.clone());
        if !self.actor.role.only_reads() && touched.is_conflicted(&path)? {
            self.judgement.notes.push((project.clone(), WorktreeEvent::Resolved { session }));
            return Ok(());
        }
        if let Some(fault) = &touched.fault {
            if !touched.is_ignored(file)? {
                self.judgement.refuse(touched, unreadable_project(fault));
            }
            return Ok(());
        }
        let objections = touched.objections(self.actor, &path, (!removal).then_some(self.text))?;
        tracing::debug!(path, removal, phase = %touched.state.phase(), objections = objections.len(), "asked the gates");
        // A file that git ignores is free. Finding that out takes time, so it waits until a gate objects.
        if !objections.is_empty() && touched.is_ignored(file)? {
            tracing::debug!(path, "git ignores it, so it is free");
            return Ok(());
        }
        self.judgement.weigh(touched, objections);
        match self.judgement.notes.last_mut() {
            Some((last, WorktreeEvent::Wrote { paths, .. })) if last == project => paths.push(path),
            _ => self.judgement.notes.push((project.clone(), WorktreeEvent::Wrote { session, paths: vec![path] })),
        }
        Ok(())
    }
}

/// Whether any name of a file is Gatewalk's own, in the project, the checkout or the person's home.
fn is_ours(project: &Project, names: &[&Path], removal: bool) -> bool {
    let user: Option<PathBuf> = dirs::home_dir().map(|dir| fs::resolve(&dir));
    let roots = [Some(&project.root), Some(&project.installed_root), Some(&project.checkout.top), user.as_ref()];
    let home = Home::locate().ok().map(|home| fs::resolve(home.dir()));
    names.iter().any(|name| {
        home.as_ref().is_some_and(|home| name.starts_with(home))
            || (removal && project.root.starts_with(name))
            || roots
                .iter()
                .flatten()
                .filter_map(|root| fs::relative(root, name))
                .any(|path| itself::is_ours(&path, removal))
    })
}
