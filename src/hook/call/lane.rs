//! Weighing an edit in the quick lane before it lands.
//!
//! Most edits are so small that a sum of upper bounds shows them to fit. Only past that is the tree weighed, so a
//! refusal always rests on the exact weight.

use std::collections::BTreeMap;

use anyhow::Result;

use super::project::TouchedProject;
use crate::config::{Gate, Mode};
use crate::flow::lane::{self, Fit};
use crate::flow::{SnapshotCause, Workspace};
use crate::gates::Refusal;
use crate::gates::edit::{self, Act, Content, FileEdit};
use crate::work::routing;
use crate::work::weight;
use crate::work::worktree::WorktreeEvent;

/// What to refuse, or else what to add to the lane's sum. Both are `None` where no limit applies.
pub fn weigh(touched: &TouchedProject, files: &[FileEdit]) -> Result<(Option<Refusal>, Option<WorktreeEvent>)> {
    let TouchedProject { project, config, state, .. } = touched;
    // Tests may be edited with nothing open, and then fall into a lane with limits.
    let has_limits = state.lane().map_or(!state.has_open_work(), |lane| !lane.unlimited);
    if !has_limits || touched.mode(Gate::Spec) == Mode::Off {
        return Ok((None, None));
    }
    let (mut paths, mut lines, mut may_be_sensitive) = (Vec::new(), 0, false);
    for FileEdit { path, act } in files.iter().filter(|file| !weight::is_weightless(&file.path, &config.verify.skip)) {
        let old = |file: Option<&_>| Content::read(file.unwrap_or(&project.path(path))).into_text();
        let is_test = weight::is_test(path);
        let weighs = match act {
            Act::Remove => old(None).map_or(0, |text| text.lines().count()),
            Act::Write(None) => 0,
            Act::Write(Some(draft)) => {
                may_be_sensitive |= routing::sensitive_api(&draft.added_text(), &config.review).is_some();
                let counts = draft.line_counts(|| old(draft.source()));
                counts.removed + if is_test { 0 } else { counts.added }
            }
        };
        lines += weighs;
        paths.extend((weighs > 0 || !is_test).then(|| path.clone()));
    }
    let mut most = state.worktree.drafted.clone();
    most.add(paths.clone(), lines);
    if !may_be_sensitive && (paths.is_empty() || most.weight.fits(&config.quick)) {
        return Ok((None, (!paths.is_empty()).then_some(WorktreeEvent::Drafted { paths, lines })));
    }
    Ok(match exactly(touched, files)? {
        Ok(weight) => (None, Some(WorktreeEvent::Weighed { weight })),
        Err(excess) => (Some(excess.before_edit(config)), None),
    })
}

fn exactly(touched: &TouchedProject, files: &[FileEdit]) -> Result<Fit> {
    let work = Workspace::read_only(&touched.project, SnapshotCause::Agent)?;
    let outcomes = edit::outcomes(&work.project.root, files);
    // What was moved may be a folder or a picture, whose content is not known. It then stays where it was.
    let is_known = outcomes.values().all(|outcome| outcome.moved_from.is_none() || outcome.after != Content::Unknown);
    let mut blobs = BTreeMap::new();
    for (path, outcome) in outcomes {
        match outcome.after {
            _ if touched.is_ignored(&work.project.path(path))? => {}
            Content::Text(text) => drop(blobs.insert(path.to_owned(), Some(work.trees.blob(text)?))),
            Content::Absent if is_known => drop(blobs.insert(path.to_owned(), None)),
            Content::Absent | Content::Unknown => {}
        }
    }
    let after = work.trees.edit(&work.now.tree, &blobs)?;
    let from = work.store.worktree.weighed_from.as_ref().filter(|_| touched.state.worktree.weighed_from.is_some());
    lane::fit_of_edit(&work, from, &after)
}
