//! Trying a new project's checks once. One that is red on the untouched project is most likely the wrong one.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::fs;
use gatewalk_sys::process::{Ending, Process, Supervision};
use gatewalk_sys::project::CONFIG;
use itertools::Itertools;

use crate::checks;
use crate::cli::Cx;
use crate::config::Verify;

const SHOWN_LINES: usize = 12;

pub fn offer(cx: &Cx, root: &Path, verify: &Verify) -> Result<()> {
    if !cx.ui.confirm("Try the checks once now?", true)? {
        return Ok(());
    }
    let (log, mut have_passed) = (tempfile::NamedTempFile::new()?, true);
    for command in &verify.commands {
        cx.ui.progress(format_args!("Running {command}"));
        let check = Process::from(checks::shell(command, root)).time_limit(verify.timeout.unsigned_abs());
        // A supervised check ends with this process, also after Ctrl-C.
        let ending = check.supervise(&Supervision::new(log.path()), &mut |_| {})?.ending;
        if !matches!(ending, Ending::Exited(0)) {
            let output = fs::read_text(log.path())?.unwrap_or_default();
            cx.ui.progress(format_args!("  {}\nIt {ending}.", output.lines().tail(SHOWN_LINES).join("\n  ")));
            have_passed = false;
        }
    }
    cx.ui.print(match have_passed {
        true => "The checks pass.".into(),
        false => format!("If a check is the wrong one, edit [verify] in {CONFIG}, and try it with `gatewalk verify`."),
    })
}
