//! Keeping a process at hand that answers one question after another.

use std::io::BufReader;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use process_wrap::std::ChildWrapper;

use super::{Isolation, Process};

/// The process ends when this is dropped.
pub struct Dialogue {
    pub questions: ChildStdin,
    pub answers: BufReader<ChildStdout>,
    child: Box<dyn ChildWrapper>,
}

impl Process {
    pub fn dialogue(mut self) -> Result<Dialogue> {
        let started = Instant::now();
        self.command.command_mut().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = self.start(Isolation::None).map_err(|ending| self.fail(ending, started))?;
        self.trace(&"was started", started);
        let (questions, answers) = child.stdin().take().zip(child.stdout().take()).with_context(|| self.lost())?;
        Ok(Dialogue { questions, answers: BufReader::new(answers), child })
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        let _ = self.child.inner_mut().kill();
    }
}
