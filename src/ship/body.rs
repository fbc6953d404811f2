//! A pull request's text: the evidence for the tasks on its branch.

use gatewalk_sys::text::{self, escaped};
use itertools::Itertools;

use super::finished::{FinishedWork, TaskDiff};
use super::shipments::Shipment;

/// A body stays below the shortest limit among the forges, Bitbucket's 32,768 characters.
const MAX_BYTES: usize = 30_000;
/// The limit of each list of bullets in a body.
const MAX_PART_BYTES: usize = 6_000;

pub fn render(finished: &FinishedWork, shipment: &Shipment, diffs: &[&TaskDiff], exceptions: &[&str]) -> String {
    let mut body = format!(
        "## {}\n\nThis branch holds {} of {}. Gatewalk checked commit {} on its own: the `Verify` lines of these tasks \
         passed, and so did the project's checks{}.\n",
        escaped(&finished.title),
        diffs.len(),
        text::count(finished.diffs.len() + finished.unfinished.len(), "task"),
        &shipment.commit[..shipment.commit.len().min(10)],
        if shipment.excused.is_empty() { "" } else { ", **but for those below**" },
    );
    let excused = shipment
        .excused
        .iter()
        .map(|command| format!("- **Fails with and without this branch:** {}", text::code(command)));
    let ticket = shipment.ticket.iter().map(|key| format!("- Ticket: {}", escaped(key)));
    let exceptions = exceptions.iter().map(|text| format!("- **Let through:** {}", escaped(text)));
    body += &bullets(excused.chain(exceptions).chain(ticket).collect());
    // The shards' closing evidence mostly has the same lines, so each is shown once.
    let closing = finished.closing.iter().flat_map(|part| part.lines().map(String::from)).unique().collect_vec();
    let closing = format!("\n### The whole change\n{}", bullets(closing));
    for (at, diff) in diffs.iter().enumerate() {
        let evidence = bullets(diff.evidence.lines().map(String::from).collect());
        let section = format!("\n### Task {}: {}\n{evidence}", diff.id, text::clip(&escaped(&diff.title), 400));
        if body.len() + section.len() + closing.len() > MAX_BYTES - 200 {
            body += &format!(
                "\n**No room for {}.** The commit's message lists them.\n",
                text::count(diffs.len() - at, "more task")
            );
            break;
        }
        body += &section;
    }
    body + &closing
}

/// Lists as many whole bullets as fit. The bold ones come first, so that they are not what gets cut.
fn bullets(mut lines: Vec<String>) -> String {
    // A line that is no bullet could be a command to the forge, such as GitLab's `/merge`.
    lines.retain(|line| line.starts_with("- "));
    lines.sort_by_key(|line| !line.starts_with("- **"));
    let (mut list, mut cut) = (String::new(), 0);
    for line in &lines {
        match list.len() + line.len() < MAX_PART_BYTES {
            true => list += &format!("{line}\n"),
            false => cut += 1,
        }
    }
    let more = if cut > 0 { format!("- No room for {}.\n", text::count(cut, "more line")) } else { String::new() };
    if lines.is_empty() { list } else { format!("\n{list}{more}") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ship::report::BranchState;

    #[test]
    fn a_long_body_is_cut_between_tasks_and_keeps_its_flags() {
        let evidence = format!("- Files: `{}`\n/merge\n", "é".repeat(400));
        let diffs: Vec<_> =
            (1..=100).map(|id| TaskDiff { id, evidence: evidence.clone(), ..TaskDiff::default() }).collect();
        let closing =
            (0..900).map(|n| format!("- Check: `check {n}`\n")).collect::<String>() + "- **Flagged** in task 9";
        let finished = FinishedWork { diffs, closing: vec![closing], ..FinishedWork::default() };
        let (branch, commit, subject, marks, ticket, excused, pull) = Default::default();
        let shipment = Shipment { branch, commit, subject, marks, ticket, excused, state: BranchState::Pushed, pull };
        let body = render(&finished, &shipment, &finished.diffs.iter().collect::<Vec<_>>(), &[]);
        assert!((MAX_BYTES - 2000..MAX_BYTES).contains(&body.len()), "{}", body.len());
        assert!(body.contains(&format!("No room for {} more tasks", 100 - body.matches("### Task").count())));
        assert!(body.contains("**Flagged** in task 9") && !body.contains("/merge"));
    }
}
