//! gor-mobile's plans and checkpoints, which models wrote freely, in Gatewalk's terms.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use gatewalk_sys::text;
use itertools::Itertools;
use regex::Regex;

use crate::plans::heading::{TaskHeading, task_id};
use crate::plans::markdown::{self, Region};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

static RUN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^[\s*-]*Run\**:\**\s*(?:`([^`]+)`|([^`]+)$)"));
static EXPECTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^[\s*-]*Expected\**:\**\s*(.+)"));
static FAILS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\W*(build |compilation |tests? )?fail"));
static BOX: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*[-*] \[([ xX])\]"));
static ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^\s*\|[\s*]*(?:Task\s*|T)?(\d+(?:\.\d+)*[a-z]?)\b[^|]*\|(.*)"));
static DONE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^[\s*`]*(✅|✓|\[x\]|(done|done_with_concerns|completed?)[*`]*\s*($|[^\w\s]))"));
static LOGGED_DONE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^[\s*-]*Task (\d+(?:\.\d+)*[a-z]?)\**:\**\s*(done|complete)\b"));

pub struct ConvertedPlan {
    pub text: String,
    /// Each task's id, its number as gor-mobile wrote it, and whether all of its boxes are ticked.
    tasks: Vec<(u32, String, bool)>,
}

/// The plan, with `Done when` and `Verify` added to each task from its `Run` and `Expected` lines, or from `checks`.
pub fn plan(text: &str, checks: &[String]) -> ConvertedPlan {
    let (mut converted, mut tasks) = (Vec::<String>::new(), Vec::new());
    let lines = markdown::lines_of(text);
    let headings = lines.iter().filter_map(TaskHeading::of).filter(|it| it.id().is_some()).collect_vec();
    // Our plans know only whole numbers, so tasks like 1.1 and 2a are numbered by their place, as in a run.
    let is_renumbered = headings.iter().any(|heading| heading.label.parse::<u32>().is_err());
    let mut seen = 0;
    for section in lines.chunk_by(|_, next| task_id(next).is_none()) {
        let mut rest = section.iter().map(|line| line.raw.to_owned());
        let Some((id, heading)) = task_id(&section[0]).zip(TaskHeading::of(&section[0])) else {
            // The quotation on top sends the agent to gor-mobile's skills.
            converted.extend(rest.filter(|line| !(line.starts_with('>') && line.contains(super::TOOL))));
            continue;
        };
        let prose: Vec<_> =
            section.iter().filter(|line| line.region == Region::Prose).map(|line| &*line.text).collect();
        let boxes: Vec<_> = prose.iter().filter_map(|line| Some(&BOX.captures(line)?[1] != " ")).collect();
        let (TaskHeading { label, title, .. }, marks) = (&heading, "#".repeat(heading.level.min(6)));
        let is_part = |part: &TaskHeading| part.level > heading.level && part.label.starts_with(&format!("{label}."));
        seen += 1;
        if boxes.is_empty() && headings.get(seen).is_some_and(is_part) {
            converted.extend([format!("{marks} Part {label}: {title}")].into_iter().chain(rest.skip(1)));
            continue;
        }
        let id = if is_renumbered { tasks.len() as u32 + 1 } else { id };
        let first =
            rest.next().map(|own| if is_renumbered { format!("{marks} Task {id}: {title} ({label})") } else { own });
        tasks.push((id, label.trim_start_matches('0').to_lowercase(), !boxes.is_empty() && !boxes.contains(&false)));
        converted.extend(first.into_iter().chain(fields(&prose, checks)).chain(rest));
    }
    ConvertedPlan { text: converted.join("\n") + "\n", tasks }
}

fn fields(task: &[&str], checks: &[String]) -> Vec<String> {
    let mut runs: Vec<(String, Option<String>)> = Vec::new();
    for line in task {
        if let Some(command) = RUN.captures(line).and_then(|found| found.get(1).or(found.get(2))) {
            runs.push((command.as_str().trim().into(), None));
        } else if let Some(((_, expected), found)) = runs.last_mut().zip(EXPECTED.captures(line)) {
            expected.get_or_insert(found[1].into());
        }
    }
    // A run that is meant to fail is no check, and the person commits.
    runs.retain(|(command, expected)| {
        !command.starts_with("git ") && !expected.as_ref().is_some_and(|text| FAILS.is_match(text))
    });
    let outcome = runs.iter().rev().find_map(|(_, expected)| expected.clone());
    let outcome = outcome.map(|text| format!(", and the last check shows: {text}")).unwrap_or_default();
    let commands: Vec<_> =
        if runs.is_empty() { checks.iter().collect() } else { runs.iter().map(|run| &run.0).collect() };
    let verify = commands.into_iter().unique().map(|command| format!("Verify: {}", text::code(command)));
    [format!("Done when: the steps below are done{outcome}")].into_iter().chain(verify).collect()
}

/// Whether a checkpoint's `Spec:` line names the spec with this file stem.
pub fn names_spec(checkpoint: &str, stem: &str) -> bool {
    let is_spec_line = |line: &&str| line.trim_start_matches([' ', '-', '*']).to_lowercase().starts_with("spec");
    checkpoint.lines().filter(is_spec_line).any(|line| line.contains(&format!("{stem}.md")))
}

/// The tasks that are finished, or `None` if no work is left in the plan.
pub fn finished_tasks(plan: &ConvertedPlan, checkpoint: &str) -> Option<Vec<u32>> {
    let in_table = |line| ROW.captures(line).filter(|row| row[2].split('|').any(|cell| DONE.is_match(cell)));
    let recorded = checkpoint.lines().filter_map(|line| in_table(line).or_else(|| LOGGED_DONE.captures(line)));
    let recorded: BTreeSet<_> = recorded.map(|found| found[1].trim_start_matches('0').to_lowercase()).collect();
    let finished: Vec<_> =
        plan.tasks.iter().filter(|(_, label, ticked)| *ticked || recorded.contains(label)).map(|task| task.0).collect();
    let has_end_mark = checkpoint.to_lowercase().contains("all tasks complete, final review clean");
    // With a checkpoint but no end mark, the final review is still to come.
    let all_ticked = checkpoint.is_empty() && finished.len() == plan.tasks.len();
    (!has_end_mark && !all_ticked && !plan.tasks.is_empty()).then_some(finished)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: &str = "# Cart Implementation Plan\n> Use gor-mobile-executing-plans.\n\n### Task 1: A\n\
        Run: `t one`\nExpected: FAIL, no such class\n```\n### Task 9: code\nRun: `no`\n```\n\
        ~~~\n### Task 8: code\nRun: `no`\n~~~\n\
        **Run:** `t two`\n**Expected:** PASS, no failures\nRun: `git commit -m x`\n## Task 2: B\n- [ ] step\n";

    #[test]
    fn passing_runs_become_checks_and_the_config_fills_the_gaps() {
        let text = plan(PLAN, &["make".into()]).text;
        let added: Vec<_> = text.lines().filter(|line| !PLAN.lines().any(|old| old == *line)).collect();
        let first = "Done when: the steps below are done, and the last check shows: PASS, no failures";
        assert_eq!(added, [first, "Verify: `t two`", "Done when: the steps below are done", "Verify: `make`"]);
        assert!(!text.contains("gor-mobile"));
    }

    #[test]
    fn dotted_tasks_are_numbered_by_their_place_and_keep_their_progress() {
        let plan = plan(
            "## Task 1: Cart\n### Task 1.1: A\n- [ ] a\n### Task 1.2: B\n- [ ] b\n## Task 2: C\n## Task 2.5: D\n",
            &[],
        );
        let headings: Vec<_> = plan.text.lines().filter(|line| line.starts_with('#')).collect();
        assert_eq!(
            headings,
            ["## Part 1: Cart", "### Task 1: A (1.1)", "### Task 2: B (1.2)", "## Task 3: C (2)", "## Task 4: D (2.5)"]
        );
        assert_eq!(finished_tasks(&plan, "| 1.2 | done |\nTask 2: complete"), Some(vec![2, 3]));
    }

    #[test]
    fn progress_is_read_from_any_table_or_log_line() {
        for (checkpoint, finished) in [
            ("", Some(vec![])),
            ("| 1 | A | done (a.kt) |\n| 2 | Done button | pending |", Some(vec![1])),
            ("| **Task 2**: B | ✅ |\n| 7 | done |", Some(vec![2])),
            ("| 1 | not done |\nTask 2: BLOCKED — done nothing", Some(vec![])),
            ("Task 1: complete\n| 2 | DONE_WITH_CONCERNS |", Some(vec![1, 2])),
            ("Next action: All tasks complete, final review clean", None),
        ] {
            assert_eq!(finished_tasks(&plan(PLAN, &[]), checkpoint), finished, "{checkpoint}");
        }
    }
}
