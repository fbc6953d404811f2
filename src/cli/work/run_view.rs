//! A run on the screen: a live line on a terminal, plain lines when piped, or JSON events.

use std::collections::BTreeMap;

use gatewalk_sys::text;
use indicatif::{MultiProgress, ProgressBar};

use crate::agents::money::Total;
use crate::cli::ui::{self, Ui};
use crate::flow::calling::CallEvent;
use crate::run::event::{Closing, Event};

pub struct View {
    ui: Ui,
    live: Live,
}

impl View {
    pub fn new(ui: Ui) -> Self {
        Self { ui, live: Live::default() }
    }

    /// A reader that has gone away never stops the run.
    pub fn show(&mut self, event: &Event) {
        if self.ui.json {
            let _ = serde_json::to_string(event).map(|line| self.ui.print(line));
            return;
        }
        match event {
            Event::AttemptStarted { task, title, attempt, role, model } => {
                self.begin(
                    Some(*task),
                    format!("task {task}, attempt {attempt}, {role} ({model}): {}", text::one_line(title)),
                );
            }
            Event::Call(CallEvent::Consulting { task: Some(task), role, model }) => {
                self.begin(Some(*task), format!("task {task}: asking the {role} ({model})"))
            }
            Event::Call(CallEvent::Consulting { task: None, role, model }) => {
                self.begin(None, format!("asking the {role} ({model})"))
            }
            Event::Call(CallEvent::Waiting { why, until }) => {
                self.begin(
                    None,
                    format!(
                        "waiting {why} until {}",
                        until.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%a %H:%M")
                    ),
                );
            }
            Event::Call(CallEvent::Spent { role, model, usage, total, .. }) => {
                self.live.cost = total.to_string();
                if usage.tokens.is_some() {
                    let mut call = Total::default();
                    call.add(usage);
                    self.line(format!("  {role} ({model}): {call}"));
                }
            }
            Event::AttemptFailed { task, attempt, why } => {
                self.line(format!("task {task}, attempt {attempt} failed: {why}"))
            }
            Event::TaskDone { task, title } => {
                self.live.keep(|other| other != Some(*task));
                self.line(format!("task {task} done: {}", text::one_line(title)));
            }
            Event::TaskBlocked { task, why, patch } => {
                self.live.keep(|other| other != Some(*task));
                let saved =
                    patch.as_ref().map(|patch| format!("\n  its edits are saved as {patch}")).unwrap_or_default();
                self.line(format!("task {task} blocked, because {why}{saved}"));
            }
            Event::Call(CallEvent::Notice { text }) => self.line(text.clone()),
            Event::Drafted { text } => self.end(text),
            Event::Finished(closing) => self.end(&table(closing)),
        }
    }

    fn begin(&mut self, task: Option<u32>, what: String) {
        if self.ui.has_terminal() { self.live.begin(task, what) } else { self.ui.progress(what) }
    }

    fn line(&self, text: String) {
        self.live.screen.suspend(|| self.ui.progress(text));
    }

    fn end(&mut self, text: &str) {
        self.live.keep(|_| false);
        let _ = self.ui.print(text);
    }
}

/// A line for each task that is under way, or one for what belongs to no task.
#[derive(Default)]
struct Live {
    screen: MultiProgress,
    lines: BTreeMap<Option<u32>, ProgressBar>,
    cost: String,
}

impl Live {
    fn begin(&mut self, task: Option<u32>, what: String) {
        self.keep(|other| other.is_some() == task.is_some());
        let line = self.lines.entry(task).or_insert_with(|| {
            let line = self.screen.add(ui::spinner());
            line.enable_steady_tick(ui::TICK);
            line
        });
        line.reset_elapsed();
        line.set_prefix(self.cost.clone());
        line.set_message(text::printable(&what).into_owned());
    }

    fn keep(&mut self, stays: impl Fn(Option<u32>) -> bool) {
        for (_, line) in self.lines.extract_if(.., |task, _| !stays(*task)) {
            line.finish_and_clear();
            self.screen.remove(&line);
        }
    }
}

fn table(closing: &Closing) -> String {
    let mut lines = vec![format!("\n{:>4}  {:<7}  {:>8}  {:<44}  Cost", "Task", "State", "Attempts", "Title")];
    lines.extend(closing.tasks.iter().map(|task| {
        let title: String = text::one_line(&task.title).chars().take(44).collect();
        let cost = if task.attempts == 0 { String::new() } else { task.total.to_string() };
        format!("{:>4}  {:<7}  {:>8}  {title:<44}  {cost}", task.id, task.state.to_string(), task.attempts)
            .trim_end()
            .to_owned()
    }));
    lines.push(String::new());
    lines.extend(closing.roles.iter().map(|(role, total)| format!("{:<10}  {total}", role.to_string())));
    lines.push(format!("{:<10}  {}\n", "total", closing.total));
    lines.extend(closing.flags.iter().map(|flag| format!("Flagged in {flag}")));
    lines.extend(closing.taken_out.iter().map(|what| format!("Taken out: {what}.")));
    lines.extend(closing.questions.iter().map(|question| format!("Question on {question}")));
    lines.push(match (&closing.why, closing.outcome) {
        (Some(why), _) => format!("Paused: {why}\nThe same command goes on from here."),
        (None, crate::run::event::RunEnd::Done) => {
            format!("{} is done, and nothing is committed. `gatewalk report` prints the evidence.", closing.change)
        }
        (None, _) => {
            "Some tasks are blocked. Add what they lack with `gatewalk note`; the same command tries them again.".into()
        }
    });
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tasks_side_by_side_have_a_line_each() {
        let mut live = Live::default();
        live.screen.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        let shown = |live: &Live| live.lines.values().map(ProgressBar::message).collect::<Vec<_>>();
        for (task, what) in [(None, "waiting"), (Some(1), "one"), (Some(2), "two"), (Some(1), "one again")] {
            live.begin(task, what.into());
        }
        assert_eq!(shown(&live), ["one again", "two"]);
        live.begin(None, "reviewing".into());
        assert_eq!(shown(&live), ["reviewing"]);
    }
}
