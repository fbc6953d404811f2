//! A log in which tokens are masked before they are written.

use std::io::{self, Write};
use std::path::Path;

use crate::secrets;

/// A token could be cut in two where a line is longer than this.
const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_KEY_BYTES: usize = 16 << 10;

pub struct MaskedLog {
    file: fs_err::File,
    /// The start of a line whose end has yet to come.
    waiting: Vec<u8>,
}

impl MaskedLog {
    pub fn create(path: &Path) -> io::Result<Self> {
        path.parent().map(fs_err::create_dir_all).transpose()?;
        Ok(Self { file: fs_err::File::create(path)?, waiting: Vec::new() })
    }

    fn write_waiting(&mut self, length: usize) -> io::Result<()> {
        if length > 0 {
            self.file.write_all(&secrets::mask_output(&self.waiting[..length]))?;
            self.waiting.drain(..length);
        }
        Ok(())
    }
}

impl Write for MaskedLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let last_end = bytes.iter().rposition(|byte| b"\n\r".contains(byte)).map(|at| self.waiting.len() + at + 1);
        self.waiting.extend_from_slice(bytes);
        let overlong = (self.waiting.len() > MAX_LINE_BYTES).then_some(self.waiting.len());
        let last = |mark: &[u8]| self.waiting.windows(mark.len()).rposition(|window| window == mark);
        // A private key takes many lines, which have to be masked together.
        let is_in_a_key = self.waiting.len() < MAX_KEY_BYTES && last(b"-----BEGIN ") > last(b"-----END ");
        self.write_waiting(last_end.or(overlong).filter(|_| !is_in_a_key).unwrap_or(0)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_waiting(self.waiting.len())
    }
}
