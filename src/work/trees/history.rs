//! How HEAD came to be where it is.

use anyhow::Result;

use super::Trees;

impl Trees {
    /// The last commit that two others share.
    pub fn fork_point(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.git(&["merge-base", one, other]).answer()
    }

    /// The moves of HEAD between two commits that were not local commits, such as pulls, each as its start and its end.
    pub fn incoming(&self, from: &str, to: &str) -> Result<Vec<(String, String)>> {
        let reflog = self.git(&["reflog", "-n500", "--format=%H %gs"]).answer()?.unwrap_or_default();
        let moves: Vec<_> = reflog.lines().filter_map(|line| line.split_once(' ')).collect();
        let Some(start) = moves.iter().position(|(commit, _)| *commit == from) else {
            // Without the reflog, a commit cannot be told from a pull; a review too many is the lesser harm.
            let is_child =
                self.git(&["rev-parse", "-q", "--verify", &format!("{to}^")]).answer()?.as_deref() == Some(from);
            return Ok(if is_child { Vec::new() } else { vec![(from.into(), to.into())] });
        };
        let mut ranges: Vec<(String, String)> = Vec::new();
        for pair in moves[..=start].windows(2).rev() {
            let ((after, reason), (before, _)) = (pair[0], pair[1]);
            let is_local =
                ["commit:", "commit (amend)", "commit (initial)"].iter().any(|kind| reason.starts_with(kind));
            match ranges.last_mut() {
                _ if is_local => {}
                Some((_, end)) if end == before => *end = after.into(),
                _ => ranges.push((before.into(), after.into())),
            }
        }
        Ok(ranges)
    }
}
