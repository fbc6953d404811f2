//! Dividing a plan among machines, so that each finds its own tasks without asking the others.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use gatewalk_sys::hash;
use serde::{Deserialize, Serialize};

use super::groups;
use crate::plans::plan::{MAX_TASKS, Task};

/// One of `count` machines, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const ALL: Self = Self { index: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok();
        let shard =
            text.split_once('/').and_then(|(index, count)| Some(Self { index: number(index)?, count: number(count)? }));
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index) && shard.count <= MAX_TASKS)
            .ok_or(format!("write it like 2/8: shards are counted from 1, and there are at most {MAX_TASKS}"))
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// A shard's tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub shard: Shard,
    /// A digest of the plan, which two machines share only if they have the same tasks.
    pub plan: String,
    pub tasks: BTreeSet<u32>,
}

/// Tasks that share one of these keys stay in one group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum GroupKey<'a> {
    Task(u32),
    File(&'a str),
}

impl Share {
    pub fn of(shard: Shard, plan: &[Task]) -> Self {
        let mut groups = groups::by_shared_key(plan.iter().map(|task| {
            let literal = task.files.iter().filter(|file| !file.contains(['*', '?']));
            let tasks = task.after.iter().chain([&task.id]).map(|id| GroupKey::Task(*id));
            tasks.chain(literal.map(|file| GroupKey::File(file.trim_end_matches('/'))))
        }));
        groups.sort_by_key(|group| Reverse(group.len()));
        let (mut loads, mut tasks) = (BTreeSet::from_iter((1..=shard.count).map(|index| (0, index))), BTreeSet::new());
        for group in groups {
            let Some((load, index)) = loads.pop_first() else { break };
            loads.insert((load + group.len(), index));
            if index == shard.index {
                tasks.extend(group.iter().map(|at| plan[*at].id));
            }
        }
        let identity = plan.iter().map(|task| {
            [
                task.id.to_string(),
                task.title.clone(),
                task.files.join("\0"),
                task.verify.join("\0"),
                serde_json::json!(task.after).to_string(),
            ]
            .join("\n")
        });
        Self { shard, plan: hash::short(identity.collect::<Vec<_>>().join("\n")), tasks }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn plan(links: &[(u8, Option<u32>)]) -> Vec<Task> {
        let task = |(id, (file, after)): (u32, &(u8, Option<u32>))| Task {
            id,
            files: vec![format!("src/{file}.kt"), "res/**".into()],
            after: after.filter(|after| *after < id).into_iter().collect(),
            ..Task::default()
        };
        (1..).zip(links).map(task).collect()
    }

    #[test]
    fn free_tasks_are_dealt_in_turn() {
        let plan = plan(&[(1, None), (2, None), (3, None), (4, None), (5, None)]);
        let tasks = |shard: &str| Vec::from_iter(Share::of(shard.parse().unwrap(), &plan).tasks);
        assert_eq!([tasks("1/2"), tasks("2/2"), tasks("6/6")], [vec![1, 3, 5], vec![2, 4], vec![]]);
    }

    proptest! {
        #[test]
        fn each_task_is_in_one_shard_with_those_it_is_linked_to(
            links in prop::collection::vec((0..60u8, prop::option::weighted(0.2, 1..40u32)), 1..40),
            count in 1..9usize,
        ) {
            let plan = plan(&links);
            let shares: Vec<_> = (1..=count).map(|index| Share::of(Shard { index, count }, &plan).tasks).collect();
            for task in &plan {
                let homes: Vec<_> = shares.iter().filter(|share| share.contains(&task.id)).collect();
                prop_assert_eq!(homes.len(), 1);
                let mut linked = plan.iter().filter(|other| other.files == task.files || task.after.contains(&other.id));
                prop_assert!(linked.all(|other| homes[0].contains(&other.id)));
            }
        }
    }
}
