//! Requests for a review, and the verdicts that answer them.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::trees::Tree;
use crate::config::Tier;

/// After this many rounds of `changes` on one task, the person decides.
pub const MAX_ROUNDS: usize = 3;
const MAX_FINDINGS_BYTES: usize = 12_000;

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
            ["verdict", "changes"] | ["verdict", "changes", "requested"] => Some(Self::Changes),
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
}

impl Verdict {
    pub fn read(review: &str, reviewer: &str, tier: Tier, tree: &Tree) -> Option<Self> {
        let ruling = Ruling::ending(review)?;
        let above = &review[..review.to_ascii_lowercase().rfind("verdict")?];
        let findings = above.rsplit_once('\n').map_or("", |(findings, _)| findings).trim();
        let findings = gatewalk_sys::text::clip(findings, MAX_FINDINGS_BYTES).into_owned();
        Some(Self { reviewer: reviewer.into(), tier, tree: tree.clone(), ruling, findings })
    }
}

#[derive(Clone, Debug, Default)]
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
    use super::Ruling;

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
