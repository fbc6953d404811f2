//! Drawing what a run has changed on the screen, for its reviewer.

use std::collections::HashSet;

use anyhow::Result;
use gatewalk_sys::text;
use gatewalk_views::render::{self, Request};

use super::Runner;
use crate::config::{Gate, Mode, Platform};
use crate::flow::{SnapshotCause, screen, visible};

impl Runner<'_> {
    /// What cannot be drawn is left to the `screen` gate, which names it.
    pub(super) fn draw_pictures(&mut self) -> Result<()> {
        // A preview may turn out not to run the composable that it leads to, and the next is then tried.
        let mut tried = HashSet::new();
        while self.draw_untried(&mut tried)? {}
        Ok(())
    }

    fn draw_untried(&mut self, tried: &mut HashSet<String>) -> Result<bool> {
        let work = &*self.work;
        if work.config.platform != Platform::Android || work.mode(Gate::Screen) == Mode::Off {
            return Ok(false);
        }
        let (root, tree) = (work.project.root.clone(), work.now.tree.clone());
        let changes = visible::of(work, &work.measure(&work.change()?.base)?)?;
        let unshown = changes.iter().filter(|change| change.pictures(work).is_empty());
        let mut subjects = visible::to_draw(unshown);
        subjects.retain(|it| render::obstacle(&root.join(&it.file)).is_none() && tried.insert(it.key.clone()));
        for subject in &subjects {
            self.notice(format!("Drawing {}.", subject.name));
            let folder = screen::new_folder(self.work)?;
            let request = Request { samples: subject.key == subject.file, ..Request::default() };
            let draw =
                || render::render_with(&root, &subject.name, &request, &|_| {}, |_, draw| Some(draw(folder.path())));
            let drawn = self.work.store.unlocked(draw)?;
            self.work.refresh(SnapshotCause::Resuming)?;
            match drawn.and_then(|rendered| screen::require_unchanged(self.work, &tree).map(|()| rendered)) {
                Ok(rendered) => {
                    screen::log_render(self.work, &root, &rendered)?;
                    let _ = folder.keep();
                }
                Err(error) => self.notice(format!("It cannot be drawn: {}", text::one_line(&format!("{error:#}")))),
            }
        }
        Ok(!subjects.is_empty())
    }
}
