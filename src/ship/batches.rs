//! Which tasks have to be shipped together, and which of those groups share a branch.

use std::collections::BTreeMap;

use super::base::Files;
use super::finished::TaskDiff;
use crate::work::groups;
use crate::work::share::GroupKey;

/// Tasks that go into one commit.
#[derive(Default)]
pub struct Batch<'a> {
    pub diffs: Vec<&'a TaskDiff>,
    pub files: Files,
    /// The module of the batch's first file.
    pub module: String,
}

impl Batch<'_> {
    fn absorb(&mut self, other: Self) {
        self.diffs.extend(other.diffs);
        self.files.extend(other.files);
    }
}

pub fn ids(diffs: &[&TaskDiff]) -> Vec<u32> {
    diffs.iter().map(|diff| diff.id).collect()
}

/// Groups the tasks that changed the same file, or that wait for each other.
pub fn inseparable(diffs: &[TaskDiff]) -> Vec<Vec<&TaskDiff>> {
    let groups = groups::by_shared_key(diffs.iter().map(|diff| {
        let tasks = diff.after.iter().chain([&diff.id]).map(|id| GroupKey::Task(*id));
        tasks.chain(diff.files.iter().map(|file| GroupKey::File(file)))
    }));
    groups.iter().map(|group| group.iter().map(|at| &diffs[*at]).collect()).collect()
}

/// Fills batches of at most `limit` files. A module is split only where it is larger than that.
pub fn pack(groups: Vec<Batch>, limit: usize) -> Vec<Batch> {
    let mut modules: BTreeMap<String, Vec<Batch>> = BTreeMap::new();
    for group in groups {
        first_fit(modules.entry(group.module.clone()).or_default(), group, limit);
    }
    let mut batches = Vec::new();
    for part in modules.into_values().flatten() {
        first_fit(&mut batches, part, limit);
    }
    batches.iter_mut().for_each(|batch| batch.diffs.sort_by_key(|diff| diff.id));
    batches.sort_by_key(|batch| batch.diffs.first().map(|diff| diff.id));
    batches
}

fn first_fit<'a>(batches: &mut Vec<Batch<'a>>, part: Batch<'a>, limit: usize) {
    match batches.iter_mut().find(|batch| batch.files.len() + part.files.len() <= limit) {
        Some(batch) => batch.absorb(part),
        None => batches.push(part),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_stay_whole_where_they_fit() {
        let sizes = [("app", 2), ("core", 2), ("app", 1), ("core", 1), ("ui", 3), ("ui", 3), ("web", 1)];
        let diffs: Vec<_> = (1..=7).map(|id| TaskDiff { id, ..TaskDiff::default() }).collect();
        let groups = diffs.iter().zip(sizes).map(|(diff, (module, size))| Batch {
            diffs: vec![diff],
            files: (0..size).map(|file| (format!("{module}/{}-{file}", diff.id), None)).collect(),
            module: module.into(),
        });
        let packed: Vec<_> = pack(groups.collect(), 4).iter().map(|batch| ids(&batch.diffs)).collect();
        assert_eq!(packed, [vec![1, 3, 7], vec![2, 4], vec![5], vec![6]]);
    }
}
