//! A git command that answers many questions, and so is started less often in a quick series of them.

use std::io::{BufRead, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gatewalk_sys::git::Git;
use gatewalk_sys::process::Dialogue;

/// Git reads its config and attributes once, so an older process is not asked again.
const MAX_AGE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct KeptGit(Mutex<Option<(Dialogue, Instant)>>);

impl KeptGit {
    /// Sends `question`, and returns git's lines up to and with the one that `is_last`.
    pub fn ask(
        &self,
        start: impl FnOnce() -> Git,
        question: &[u8],
        is_last: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<u8>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut git, started) = match kept.take().filter(|(_, started)| started.elapsed() < MAX_AGE) {
            Some(kept) => kept,
            None => (start().dialogue()?, Instant::now()),
        };
        git.questions.write_all(question)?;
        let mut answer = Vec::new();
        loop {
            let from = answer.len();
            ensure!(git.answers.read_until(b'\n', &mut answer)? > 0, "git has ended before its answer");
            if is_last(&answer[from..]) {
                *kept = Some((git, started));
                return Ok(answer);
            }
        }
    }

    pub fn end(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
