//! Taking over a change that was begun with another tool.

use anyhow::Result;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, text};

use super::{SnapshotCause, Workspace, begin};
use crate::install::takeover::Foreign;
use crate::plans::spec::Form;
use crate::plans::{Surroundings, plan, plan_path, spec_path};
use crate::work::baseline::Baseline;
use crate::work::change::{Change, ChangeEvent};
use crate::work::progress;

/// Makes it a parked change that awaits approval, and returns its name.
pub fn adopt(project: &Project, foreign: Foreign) -> Result<String> {
    Workspace::with(project, SnapshotCause::Terminal, |work| {
        let name = begin::free_name(project, &gatewalk_sys::text::slug(&foreign.name));
        fs::write_atomic(&project.path(&spec_path(&name)), &foreign.spec)?;
        fs::write_atomic(&project.path(&plan_path(&name)), &foreign.plan)?;
        let (plan, _) =
            plan::read(&foreign.plan, &plan_path(&name), &Surroundings { root: &project.root, pack: &work.pack()? });
        let tree = work.now.tree.clone();
        let title =
            Some(text::one_line(&foreign.title)).filter(|title| !title.is_empty()).unwrap_or_else(|| name.clone());
        let created = ChangeEvent::Created {
            title,
            form: Form::Imported,
            base: Baseline::at(&tree),
            tree: tree.clone(),
            carried: Vec::new(),
        };
        // With no digest it counts as not yet shown, so it is checked before anyone can approve it.
        let events = [
            created,
            ChangeEvent::Presented { digest: String::new(), plan, done_when: None },
            ChangeEvent::Imported { finished: foreign.finished },
            ChangeEvent::Parked { tree },
        ];
        work.store.log_aside(Change::named(&name), events)?;
        if !foreign.notes.trim().is_empty() {
            progress::add_note(project, &name, &foreign.notes)?;
        }
        Ok(name)
    })
}
