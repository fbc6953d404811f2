//! Which of a change's work the verdicts have covered.
//!
//! The work is a row of spans, one for each task and one for whatever was edited after the last. A change is reviewed
//! if one reviewer has read all spans up to some point together, and each later span has had a review of its own.
//!
//! | Spans, in order | Reviewed |
//! |---|---|
//! | task 1 approved, task 2 approved | no, since nobody has read them together |
//! | the same, then the final review | yes |
//! | the same, then a fix that was approved | yes |
//! | tasks that a run closed, then a fix that was approved | no, since only the fix was read |

use crate::work::baseline::Baseline;
use crate::work::trees::Tree;

/// The work of one task, or what was edited after the last one.
#[derive(Clone, Debug)]
pub struct TaskSpan {
    pub from: Baseline,
    pub to: Tree,
    /// Whether a reviewer approved this diff, or the person let it go without a review.
    pub(super) is_settled: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Coverage {
    spans: Vec<TaskSpan>,
    /// How many spans, from the first on, were reviewed as one diff.
    read_whole: Option<usize>,
}

impl Coverage {
    pub fn spans(&self) -> &[TaskSpan] {
        &self.spans
    }

    pub fn push(&mut self, span: TaskSpan) {
        self.spans.push(span);
    }

    pub fn mark_read_whole(&mut self) {
        self.read_whole = Some(self.spans.len());
    }

    pub fn forget_read_whole(&mut self) {
        self.read_whole = None;
    }

    pub fn reviewed_up_to(&self) -> Option<&Tree> {
        let is_covered = self.spans[self.read_whole?..].iter().all(|span| span.is_settled);
        self.spans.last().filter(|_| is_covered).map(|span| &span.to)
    }
}
