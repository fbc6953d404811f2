//! A command as errors and logs show it: short, and with no credential.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;

use super::Process;
use crate::{secrets, text};

/// A command may list thousands of paths, so what is shown of it has an end.
const SHOWN_ARGS: usize = 40;
const ERROR_BYTES: usize = 200;
const LOG_BYTES: usize = 2000;

impl Process {
    /// Emits the one event of a process. With no subscriber, none of its fields is computed.
    pub(super) fn trace(&self, ending: &dyn fmt::Display, started: Instant) {
        tracing::debug!(
            target: "gatewalk_sys::process",
            program = %self.command.command().get_program().display(),
            args = %text::clip(&self.masked_args(), LOG_BYTES),
            dir = %self.folder().display(),
            ending = %ending,
            millis = started.elapsed().as_millis() as u64,
            "process"
        );
    }

    /// The context for a failure of our own files or pipes.
    pub(super) fn lost(&self) -> String {
        format!("cannot run {}", text::code(&self.to_string()))
    }

    fn folder(&self) -> &Path {
        let command = self.command.command();
        let by_option = command.get_args().nth(1).filter(|_| self.has_dir_option).map(Path::new);
        by_option.or(command.get_current_dir()).unwrap_or(Path::new("."))
    }

    fn masked_args(&self) -> String {
        let args = self.command.command().get_args().skip(if self.has_dir_option { 2 } else { 0 });
        let (count, shown) = (args.len(), self.shown_args.min(SHOWN_ARGS));
        let masked = secrets::mask_args(args.take(shown).map(|arg| arg.to_string_lossy()));
        let quoted = masked.into_iter().map(|arg| match arg.is_empty() || arg.contains(char::is_whitespace) {
            true => format!("'{}'", text::one_line(&arg)),
            false => arg,
        });
        quoted.chain((count > shown).then(|| "...".into())).join(" ")
    }
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (program, args) = (self.command.command().get_program().display(), self.masked_args());
        write!(f, "{program}{}{}", if args.is_empty() { "" } else { " " }, text::clip(&args, ERROR_BYTES))
    }
}
