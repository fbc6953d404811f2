//! Judging one write or removal: whose file it is, and then what the gates say.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use gatewalk_shell::Effect;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, glob};

use super::judge::Judge;
use super::lane;
use super::project::TouchedProject;
use super::{examples_shown, unreadable_project};
use crate::gates::edit::{Act, FileEdit};
use crate::gates::{Refusal, itself, roles};
use crate::hook::unattended;
use crate::hosts::Host;
use crate::work::worktree::WorktreeEvent;

impl<'a> Judge<'a> {
    pub(super) fn write(&mut self, named: &Path, act: Act<'a>) {
        let removal = act.is_removal();
        // A write goes through a symlink; a removal takes the link itself.
        let link = fs::resolve_to_link(named);
        let file = if removal || !link.is_symlink() { link.clone() } else { fs::resolve(&link) };
        let project = Project::around(&file).or_else(|| self.here.clone());
        let Some(touched) = project.and_then(|project| self.gated(project)) else { return };
        let path = touched.project.relative(&file);
        if is_ours(&touched, &[named, &link, &file], removal) {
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
        } else if self.temporary.contains(named) && !self.actor.role.only_reads() {
            // Only what becomes of its text matters.
            self.add_edit(&touched, FileEdit { path, act });
        } else if let Err(error) = self.write_source(&touched, path, &file, act) {
            self.judgement.refuse(&touched, unreadable_project(&error));
        }
    }

    fn write_source(&mut self, touched: &Rc<TouchedProject>, path: String, file: &Path, act: Act<'a>) -> Result<()> {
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
        let objections = touched.objections(self.actor, &path)?;
        let removal = act.is_removal();
        tracing::debug!(path, removal, phase = %touched.state.phase(), objections = objections.len(), "asked the gates");
        // A file that git ignores is free. Finding that out takes time, so it waits until a gate objects.
        if !objections.is_empty() && touched.is_ignored(file)? {
            tracing::debug!(path, "git ignores it, so it is free");
            return Ok(());
        }
        self.judgement.weigh(touched, objections);
        self.add_edit(touched, FileEdit { path: path.clone(), act });
        match self.judgement.notes.last_mut() {
            Some((last, WorktreeEvent::Wrote { paths, .. })) if last == project => paths.push(path),
            _ => self.judgement.notes.push((project.clone(), WorktreeEvent::Wrote { session, paths: vec![path] })),
        }
        Ok(())
    }

    fn add_edit(&mut self, touched: &Rc<TouchedProject>, edit: FileEdit<'a>) {
        match self.edits.iter_mut().find(|(project, _)| Rc::ptr_eq(project, touched)) {
            Some((_, files)) => files.push(edit),
            None => self.edits.push((Rc::clone(touched), vec![edit])),
        }
    }

    /// Asks the gates about all that the call does to each project's files, as one edit.
    pub(super) fn whole_edit(&mut self, effects: &[Effect]) {
        let moves_unseen =
            |it: &Effect| matches!(it, Effect::Unknown { words, .. } if words.iter().take(2).any(|it| it == "mv"));
        for (touched, mut files) in std::mem::take(&mut self.edits) {
            // A move to a name that only the shell will know is no removal, so `next` weighs it.
            if effects.iter().any(moves_unseen) {
                files.retain(|file| !file.act.is_removal());
            }
            match lane::weigh(&touched, &files) {
                Ok((refusal, drafted)) => {
                    self.judgement.weigh(&touched, refusal);
                    self.judgement.notes.extend(drafted.map(|event| (touched.project.clone(), event)));
                }
                // The edit is weighed again by `next`, which reports what is wrong.
                Err(error) => tracing::debug!("the edit cannot be weighed: {error:#}"),
            }
            if self.judgement.refusal.is_some() {
                return;
            }
            let had_warnings = !self.judgement.warnings.is_empty();
            match self.objections_to_edit(&touched, files) {
                Ok(objections) => self.judgement.weigh(&touched, objections),
                Err(error) => self.judgement.refuse(&touched, unreadable_project(&error)),
            }
            if self.judgement.refusal.is_some() {
                return;
            }
            // Only a call's first warning is told, and a dialog tells none.
            let told = self.judgement.warnings.first().filter(|_| !had_warnings && self.judgement.asked.is_empty());
            let shown = told.and_then(|warning| examples_shown(self.actor, warning));
            self.judgement.notes.extend(shown.map(|event| (touched.project.clone(), event)));
        }
    }

    fn objections_to_edit(&self, touched: &TouchedProject, files: Vec<FileEdit>) -> Result<Vec<Refusal>> {
        let objections = touched.objections_to_edit(self.actor, &files)?;
        if objections.is_empty() {
            return Ok(objections);
        }
        // As with one file, what git ignores is found out only once a gate objects.
        let (count, mut tracked) = (files.len(), Vec::new());
        for file in files {
            if !touched.is_ignored(&touched.project.path(&file.path))? {
                tracked.push(file);
            }
        }
        match tracked.len() {
            0 => Ok(Vec::new()),
            left if left == count => Ok(objections),
            _ => touched.objections_to_edit(self.actor, &tracked),
        }
    }
}

/// Whether any name of a file is Gatewalk's own, in the project, the checkout or the person's home.
fn is_ours(TouchedProject { project, config, .. }: &TouchedProject, names: &[&Path], removal: bool) -> bool {
    let hosts = [&Host::DEFAULT[..], &config.hosts].concat();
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
                .any(|path| itself::is_ours(&path, removal, &hosts))
    })
}
