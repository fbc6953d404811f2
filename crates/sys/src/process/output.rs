//! Keeping a supervised program's output in bounded memory and disk space.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::Path;

use super::masked::MaskedLog;
use crate::fs;

/// How much of the output's start is logged. Past that, only its last `TAIL_BYTES` are.
const LOG_BYTES: usize = 4 << 20;
const TAIL_BYTES: usize = 64 << 10;
/// A longer line is logged, and not passed on.
const LINE_BYTES: usize = 4 << 20;

pub enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// A log that writes both streams to a file, and passes the lines of stdout on.
pub struct BoundedLog<'a> {
    log: MaskedLog,
    total: usize,
    unlogged: Tail,
    stdout: Tail,
    stderr: Tail,
    /// The line that is being read; `None` within one that is too long.
    line: Option<Vec<u8>>,
    on_line: &'a mut dyn FnMut(&[u8]),
}

impl<'a> BoundedLog<'a> {
    pub fn new(log: &Path, on_line: &'a mut dyn FnMut(&[u8])) -> io::Result<Self> {
        let [unlogged, stdout, stderr] = <[Tail; 3]>::default();
        Ok(Self { log: MaskedLog::create(log)?, total: 0, unlogged, stdout, stderr, line: Some(Vec::new()), on_line })
    }

    pub fn take(&mut self, chunk: &Chunk) -> io::Result<()> {
        let (Chunk::Stdout(bytes) | Chunk::Stderr(bytes)) = chunk;
        let (logged, unlogged) = bytes.split_at(bytes.len().min(LOG_BYTES.saturating_sub(self.total)));
        self.log.write_all(logged)?;
        self.unlogged.push(unlogged);
        self.total += bytes.len();
        if let Chunk::Stderr(_) = chunk {
            self.stderr.push(bytes);
            return Ok(());
        }
        self.stdout.push(bytes);
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.take_if(|line| line.len() + piece.len() > LINE_BYTES);
            self.line.iter_mut().for_each(|line| line.extend_from_slice(piece));
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        Ok(())
    }

    fn end_line(&mut self) {
        let line = self.line.get_or_insert_default();
        if !line.is_empty() {
            (self.on_line)(line);
            line.clear();
        }
    }

    /// Completes the log, and returns the ends of stdout and of stderr.
    pub fn close(mut self) -> io::Result<(String, String)> {
        self.end_line();
        if let left_out @ 1.. = self.total.saturating_sub(LOG_BYTES + TAIL_BYTES) {
            writeln!(self.log, "\n[{left_out} bytes left out]")?;
        }
        self.log.write_all(self.unlogged.0.make_contiguous())?;
        self.log.flush()?;
        Ok((self.stdout.text(), self.stderr.text()))
    }
}

#[derive(Default)]
struct Tail(VecDeque<u8>);

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(TAIL_BYTES));
    }

    fn text(mut self) -> String {
        fs::decode(self.0.make_contiguous())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_whole_and_one_too_long_is_skipped() {
        let (dir, mut lines) = (tempfile::tempdir().unwrap(), Vec::new());
        let mut on_line = |line: &[u8]| lines.push(fs::decode(line));
        let mut output = BoundedLog::new(&dir.path().join("log"), &mut on_line).unwrap();
        for bytes in [&b"on"[..], b"e\nlong", &vec![b'x'; LINE_BYTES], b"er\ntwo"] {
            output.take(&Chunk::Stdout(bytes.into())).unwrap();
            output.take(&Chunk::Stderr(b"aside\n".into())).unwrap();
        }
        output.close().unwrap();
        assert_eq!(lines, ["one\n", "two"]);
    }
}
