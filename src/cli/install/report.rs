//! An install's outcome, as text and as JSON.

use std::path::{Path, PathBuf};

use gatewalk_sys::{fs, text};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::hosts::skills::SKILL_FILE;
use crate::install::machine::{self, Binary};
use crate::install::{Action, Changes, OVERLAYS, Step, WriteMode};
use crate::skills::added::review;

pub struct Report<'a> {
    pub outcome: &'a Changes,
    pub mode: WriteMode,
    /// Paths below this folder are shown from it.
    pub base: &'a Path,
}

impl Report<'_> {
    pub fn name(&self, path: &Path) -> String {
        fs::relative(self.base, path).filter(|name| !name.is_empty()).unwrap_or_else(|| path.display().to_string())
    }

    pub fn names(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().map(|path| self.name(path)).collect()
    }

    fn diff(&self, step: &Step) -> String {
        step.diff(&self.name(&step.path))
    }

    /// The outcome's keys, together with a command's own.
    pub fn json(&self, mut own: Value) -> Value {
        let Changes { steps, binary, newer_binary, kept, withheld, saved, removed, left, visible, left_out } =
            self.outcome;
        let dry_run = self.mode == WriteMode::DryRun;
        let step = |step: &Step| json!({"path": self.name(&step.path), "action": step.action(), "diff": dry_run.then(|| self.diff(step))});
        let removal = |path: &PathBuf| json!({"path": self.name(path), "action": Action::Remove, "diff": null});
        own["dry_run"] = dry_run.into();
        own["binary_copied"] = binary.is_some().into();
        own["binary_is_newer"] = newer_binary.is_some().into();
        own["changes"] = steps.iter().map(step).chain(removed.iter().map(removal)).collect();
        own["kept"] = kept.iter().map(|step| json!({"path": self.name(&step.path), "diff": self.diff(step)})).collect();
        own["withheld"] = self.names(withheld).into();
        own["saved"] = self.names(saved).into();
        own["visible"] = self.names(visible).into();
        own["left_out"] = json!(left_out);
        own["left"] = self.names(left).into();
        own
    }

    /// `done`, or in a dry run the changes that would lead there; then what the person should know either way.
    pub fn text(&self, done: String) -> String {
        let head = if self.mode == WriteMode::DryRun { self.preview() } else { done };
        paragraphs([head, self.unasked()].into_iter().chain(self.notes()))
    }

    /// What new or changed skills run without asking, since they may have come through git.
    fn unasked(&self) -> String {
        let lines = self.outcome.steps.iter().filter(|step| step.path.ends_with(SKILL_FILE)).flat_map(|step| {
            let name = step.path.parent().and_then(Path::file_name).unwrap_or_default().display();
            let found = review::unasked_by(step.after.as_deref().unwrap_or_default());
            found.into_iter().map(move |what| format!("\n  {name}: {what}"))
        });
        let lines: String = lines.unique().collect();
        if lines.is_empty() { lines } else { format!("These skills run or allow commands without asking:{lines}") }
    }

    /// How much changed, in a few words.
    pub fn tally(&self) -> String {
        let count = |action| self.outcome.steps.iter().filter(|step| step.action() == action).count();
        let counts = [
            (count(Action::Create), "created"),
            (count(Action::Change), "changed"),
            (count(Action::Remove) + self.outcome.removed.len(), "removed"),
        ];
        let parts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, verb)| format!("{} {verb}", text::count(*count, "file")));
        let binary = self.outcome.binary.map(|was| match was {
            Binary::Missing => "the hooks' binary installed".into(),
            _ => "the hooks' binary replaced".into(),
        });
        let parts: Vec<_> = parts.chain(binary).collect();
        if parts.is_empty() { "nothing changed".into() } else { parts.join(", ") }
    }

    /// Every file by name, and a diff of each but the skills and rules that are only added or removed.
    fn preview(&self) -> String {
        let steps = &self.outcome.steps;
        let names = steps.iter().map(|step| format!("{} {}\n", step.action(), self.name(&step.path)));
        let removals = self.outcome.removed.iter().map(|path| format!("{} {}\n", Action::Remove, self.name(path)));
        let is_settings = |step: &Step| {
            let name = step.path.file_name().unwrap_or_default().to_string_lossy();
            ["settings", "hooks.", "config.", "exclude"].iter().any(|start| name.starts_with(start))
        };
        let diffs = steps.iter().filter(|step| step.action() == Action::Change || is_settings(step));
        paragraphs([
            names.chain(removals).collect(),
            diffs.map(|step| self.diff(step)).collect(),
            format!("Dry run: nothing was written. A real run: {}.", self.tally()),
        ])
    }

    /// What was left alone or moved aside, each with its next step.
    pub fn notes(&self) -> Vec<String> {
        let Changes { kept, withheld, saved, left, visible, .. } = self.outcome;
        let keep = |step: &Step| match step.before {
            Some(_) => format!("Kept your version of {}:\n{}", self.name(&step.path), self.diff(step)),
            None => format!("Kept {}, which you edited.", self.name(&step.path)),
        };
        let mut notes: Vec<_> = kept.iter().map(keep).collect();
        if kept.iter().any(|step| step.before.is_some()) {
            notes.push(format!(
                "An edited file gets no updates until you delete it and run `gatewalk repair`. Your text for a skill or \
                 an agent can go into an overlay in {OVERLAYS}/."
            ));
        }
        if !self.outcome.left_out.is_empty() {
            notes.push(format!("Skills that were left out:\n{}", self.outcome.left_out.iter().join("\n")));
        }
        notes.extend(self.outcome.newer_binary.as_deref().map(machine::newer_binary));
        let lists = [
            (
                saved,
                "Your versions of files in the copy of the rules pack were moved to",
                "Edit the pack at its source.",
            ),
            (
                withheld,
                "Not changed, because git tracks it",
                "The install is incomplete without it. `gatewalk repair --yes` agrees to the change.",
            ),
            (
                visible,
                "Git shows these, because a `!` pattern in a .gitignore says so",
                "Add `gw-*` there, or leave them uncommitted.",
            ),
            (
                left,
                "Left in place, as yours",
                "`gatewalk uninstall --purge` deletes those of them that are inside the project and not tracked by git.",
            ),
        ];
        for (paths, lead, advice) in lists.into_iter().filter(|(paths, ..)| !paths.is_empty()) {
            notes.push(format!("{lead}:\n  {}\n{advice}", self.names(paths).join("\n  ")));
        }
        notes
    }
}

pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> =
        parts.into_iter().map(|part| part.trim_end().to_owned()).filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}
