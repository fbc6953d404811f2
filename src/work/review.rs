//! Requests for a review, and the verdicts that answer them.

use std::collections::BTreeSet;

use gatewalk_sys::text;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::trees::Tree;
use crate::config::Tier;
use crate::plans::markdown;

/// After this many rounds of `changes` on one task, the person decides.
pub const MAX_ROUNDS: usize = 3;
const MAX_FINDINGS_BYTES: usize = 12_000;
const MAX_REASON_BYTES: usize = 400;
const MAX_MINOR_BYTES: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewRequest {
    pub tree: Tree,
    pub tier: Tier,
    /// Why the diff calls for this tier.
    pub reason: String,
    /// The review package, from the project's root.
    pub package: String,
    /// The agent's reason why the task needed no edit.
    pub unchanged: Option<String>,
    /// How the diff makes a check easier, and what it hides from the reviewer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
}

/// The agent's reason for making a check easier to pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reason {
    pub why: String,
    /// The keys of the findings that it was first used for. It is no reason for any later one.
    #[serde(default)]
    pub covers: BTreeSet<String>,
}

impl Reason {
    pub fn new(why: &str) -> Self {
        Self { why: text::clip(&text::one_line(why), MAX_REASON_BYTES).into(), covers: BTreeSet::new() }
    }
}

/// One step of a review, whether of a task, a change or a quick fix.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewStep {
    Requested(ReviewRequest),
    Judged(Verdict),
    /// A verdict was given that does not count, for this reason.
    Disregarded(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ruling {
    Approve,
    Changes,
}

impl Ruling {
    /// The verdict that a review ends with. One that is only mentioned further up is none.
    pub fn ending(review: &str) -> Option<Self> {
        let last = review.lines().rfind(|line| line.contains(char::is_alphanumeric))?.to_lowercase();
        let words: Vec<_> = last.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["verdict", "approve" | "approved"] => Some(Self::Approve),
            ["verdict", "changes" | "plan"] | ["verdict", "changes", "requested"] => Some(Self::Changes),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub reviewer: String,
    pub tier: Tier,
    pub tree: Tree,
    pub ruling: Ruling,
    pub findings: String,
    /// Whether the reviewer says that the plan itself is wrong, so that no fix within it will do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub faults_plan: bool,
}

impl Verdict {
    pub fn read(review: &str, reviewer: &str, tier: Tier, tree: &Tree) -> Option<Self> {
        let ruling = Ruling::ending(review)?;
        let (above, closing) = review.split_at(review.to_ascii_lowercase().rfind("verdict")?);
        let faults_plan = closing.to_ascii_lowercase().contains("plan");
        let findings = above.rsplit_once('\n').map_or("", |(findings, _)| findings).trim();
        let findings = text::clip(findings, MAX_FINDINGS_BYTES).into_owned();
        Some(Self { reviewer: reviewer.into(), tier, tree: tree.clone(), ruling, findings, faults_plan })
    }

    /// The findings that open with the label Minor, or stand below a heading of that name.
    pub fn minor_findings(&self) -> Vec<String> {
        let mut found: Vec<String> = Vec::new();
        let (mut is_below_heading, mut goes_on) = (false, false);
        for line in markdown::lines_of(&self.findings) {
            let words = text::without_bold(line.item().unwrap_or(line.text.trim()));
            let after = |label: &str| {
                let rest = markdown::after_word(words.trim_start_matches(['#', '[', ' ']), label)?;
                let rest = rest.strip_prefix(" findings").unwrap_or(rest).trim_start_matches([']', ',']);
                (!rest.starts_with(char::is_alphabetic)).then(|| markdown::after_separator(rest))
            };
            let is_new = line.item().is_some() && line.indent() == 0;
            match after("minor") {
                _ if line.is_blank() => goes_on = false,
                Some("") => (is_below_heading, goes_on) = (true, false),
                Some(rest) => (goes_on, ()) = (true, found.push(rest.into())),
                None if line.heading().is_some() || after("critical").or(after("important")).is_some() => {
                    (is_below_heading, goes_on) = (false, false)
                }
                None if goes_on && !is_new => {
                    found.last_mut().into_iter().for_each(|last| *last += &format!(" {words}"))
                }
                None if is_below_heading => (goes_on, ()) = (true, found.push(words)),
                None => goes_on = false,
            }
        }
        found.retain(|finding| !markdown::says_none(finding));
        found.iter().map(|finding| text::clip(&text::one_line(finding), MAX_MINOR_BYTES).into()).collect()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Review {
    pub request: Option<ReviewRequest>,
    pub verdicts: Vec<Verdict>,
    /// Rounds of `changes` since the person last had a say.
    pub rounds: usize,
    /// Why the latest verdict did not count, if it did not.
    pub disregarded: Option<String>,
    /// The findings that stood when the plan was last approved again.
    inherited: Option<Verdict>,
}

impl Review {
    /// What is left once the plan has changed. No earlier verdict answers the new plan, but findings still stand.
    pub fn after_new_plan(&self) -> Self {
        Self { inherited: self.standing_findings().cloned(), ..Self::default() }
    }

    pub fn apply(&mut self, step: ReviewStep) {
        match step {
            ReviewStep::Requested(request) => self.request = Some(request),
            ReviewStep::Judged(verdict) => self.add(verdict),
            ReviewStep::Disregarded(why) => self.disregarded = Some(why),
        }
    }

    pub fn add(&mut self, verdict: Verdict) {
        self.rounds += usize::from(verdict.ruling == Ruling::Changes);
        self.verdicts.push(verdict);
        self.disregarded = None;
    }

    /// The latest verdict that answers the open request, whatever has become of the tree since.
    pub fn answer(&self) -> Option<&Verdict> {
        let request = self.request.as_ref()?;
        self.verdicts.iter().rfind(|verdict| verdict.tree == request.tree && verdict.tier >= request.tier)
    }

    /// The latest verdict, if it asks for changes. An edit does not lift it; only another verdict does.
    pub fn standing_findings(&self) -> Option<&Verdict> {
        self.verdicts.last().or(self.inherited.as_ref()).filter(|verdict| verdict.ruling == Ruling::Changes)
    }

    /// Each Minor finding once. One that only an earlier round made may have been fixed since.
    pub fn minor_findings(&self) -> Vec<String> {
        let is_current = |verdict: &Verdict| self.verdicts.last().is_some_and(|last| last.tree == verdict.tree);
        let all = self
            .verdicts
            .iter()
            .rev()
            .flat_map(|it| it.minor_findings().into_iter().map(|text| (text, is_current(it))));
        let marked =
            |(text, is_current)| if is_current { text } else { format!("{text} (edited since, so it may be fixed)") };
        all.unique_by(|(text, _)| text.clone()).map(marked).collect()
    }

    pub fn has_asked_for_changes(&self) -> bool {
        self.verdicts.iter().chain(&self.inherited).any(|verdict| verdict.ruling == Ruling::Changes)
    }

    pub fn request_for(&self, tree: &Tree) -> Option<&ReviewRequest> {
        self.request.as_ref().filter(|request| request.tree == *tree)
    }

    /// Whether `tree` is with its reviewer or has been approved.
    pub fn is_under_way(&self, tree: &Tree) -> bool {
        self.request_for(tree).is_some() && self.answer().is_none_or(|verdict| verdict.ruling == Ruling::Approve)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(review: &str) -> Verdict {
        Verdict::read(review, "gw-reviewer", Tier::Standard, &Tree::default()).unwrap()
    }

    #[test]
    fn minor_findings_are_read_as_reviewers_write_them() {
        for (findings, expected) in [
            ("Fine.", &[][..]),
            ("Minor: none.", &[]),
            ("A minority of callers pass null.\nMinority reports differ.", &[]),
            (
                "- **Minor**: a.kt:1 is long,\n  and slow.\n- **Important**: b.kt:2 leaks.",
                &["a.kt:1 is long, and slow."],
            ),
            ("1. [Minor] a.kt:1 is long.\r\n2. MINOR - b.kt:2 is odd.", &["a.kt:1 is long.", "b.kt:2 is odd."]),
            ("## Minor findings\n- a is long.\n- b is odd.\n## Checked\n- c", &["a is long.", "b is odd."]),
            ("**Minor:**\n\na is long.\n\nImportant: b leaks.", &["a is long."]),
        ] {
            assert_eq!(verdict(&format!("{findings}\nVERDICT: approve")).minor_findings(), expected, "{findings:?}");
        }
    }

    #[test]
    fn a_verdict_against_the_plan_asks_for_changes() {
        let read = |review| (verdict(review).ruling, verdict(review).faults_plan);
        assert_eq!(read("Wrong.\n**VERDICT: plan**"), (Ruling::Changes, true));
        assert_eq!(read("It departs from the plan.\nVERDICT: changes"), (Ruling::Changes, false));
    }

    #[test]
    fn only_the_closing_line_is_a_verdict() {
        for (review, expected) in [
            ("Fine.\nVERDICT: approve", Some(Ruling::Approve)),
            ("Fine.\r\n\r\n**Verdict:** Approve.\r\n", Some(Ruling::Approve)),
            ("```\nVERDICT: changes\n```", Some(Ruling::Changes)),
            ("I would say VERDICT: approve, but\nVERDICT: changes", Some(Ruling::Changes)),
            ("VERDICT: approve\nOn second thought the lock leaks.", None),
            ("VERDICT: approve or changes", None),
            ("I cannot give VERDICT: approve", None),
            ("", None),
        ] {
            assert_eq!(Ruling::ending(review), expected, "{review:?}");
        }
    }
}
