//! What a person agrees to by approving a plan. Any other text of the documents may change without them.

use std::collections::HashSet;

use gatewalk_sys::text;
use itertools::Itertools;

use crate::plans::plan::Task;

#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub tasks: Vec<Task>,
    /// The spec's "Done when". It is `None` in a log of an earlier release, where it was not kept.
    pub done_when: Option<String>,
}

impl Terms {
    /// One line for each term that `new` adds, drops or changes.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        let named = |task: &Task| format!("Task {} ({})", task.id, text::one_line(&task.title));
        let mut unmatched: Vec<_> = self.tasks.iter().map(Some).collect();
        for task in &new.tasks {
            let namesake = unmatched.iter().position(|old| old.is_some_and(|old| old.title == task.title));
            let is_retitled = |old: &Task| old.id == task.id && new.tasks.iter().all(|other| other.title != old.title);
            let at = namesake.or_else(|| unmatched.iter().position(|old| old.is_some_and(is_retitled)));
            let Some(old) = at.and_then(|at| unmatched[at].take()) else {
                lines.push(format!("{} is new.", named(task)));
                continue;
            };
            let changed = fields(old).into_iter().zip(fields(task)).filter(|(old, new)| old != new);
            lines.extend(changed.map(|((label, old), (_, new))| format!("{}, {label}: {old} → {new}", named(task))));
        }
        lines.extend(unmatched.into_iter().flatten().map(|old| format!("{} is gone.", named(old))));
        if lines.is_empty() && !self.tasks.iter().map(|task| task.id).eq(new.tasks.iter().map(|task| task.id)) {
            lines.push("The tasks are in another order.".into());
        }
        match (&self.done_when, &new.done_when) {
            (Some(old), Some(new)) => lines.extend(changed_goals(old, new)),
            (None, Some(_)) => lines.push("The spec may have changed too.".into()),
            _ => {}
        }
        lines
    }
}

/// The lines that only one of them has. Wrapping them anew or putting them in another order changes nothing.
fn changed_goals(old: &str, new: &str) -> Vec<String> {
    if text::one_line(old) == text::one_line(new) {
        return Vec::new();
    }
    let only = |these: &str, those: &str, verb: &str| {
        let those: HashSet<_> = those.lines().collect();
        let own = these.lines().filter(|line| !those.contains(line));
        own.map(|line| format!("The spec's Done when {verb}: {}", line.trim_start_matches("- "))).collect_vec()
    };
    [only(old, new, "loses"), only(new, old, "gains")].concat()
}

/// `Kind` and `After` count too, since they decide a task's review and its turn.
fn fields(task: &Task) -> [(&'static str, String); 8] {
    let or_none = |value: String| if value.is_empty() { "none".into() } else { value };
    [
        ("number", task.id.to_string()),
        ("title", text::one_line(&task.title)),
        ("Files", text::codes(task.files.iter().sorted())),
        ("Verify", text::codes(&task.verify)),
        ("Reproduce", or_none(task.reproduce.iter().join(""))),
        ("Done when", text::one_line(&task.done_when)),
        ("Kind", or_none(task.kind.iter().join(""))),
        ("After", or_none(task.after.iter().join(", "))),
    ]
}
