//! Reading files as they were before the work, within an allowance.

/// A larger file is judged by its hunks alone.
const MAX_BYTES: usize = 512 * 1024;

pub struct Originals<'a> {
    read: &'a dyn Fn(&str) -> Option<String>,
    reads_left: usize,
}

impl<'a> Originals<'a> {
    pub fn new(read: &'a dyn Fn(&str) -> Option<String>, reads_left: usize) -> Self {
        Self { read, reads_left }
    }

    pub fn read(&mut self, path: &str) -> Option<String> {
        self.reads_left = self.reads_left.checked_sub(1)?;
        (self.read)(path).filter(|text| text.len() <= MAX_BYTES)
    }
}
