//! `next` and `verify`, which may have to wait for a job.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Exit;

use super::{answer, cause, session};
use crate::cli::Cx;
use crate::flow::next::{self, Answer, Options};

/// Below the two minutes after which a host may end a shell call.
const PATIENCE_WITHOUT_TERMINAL: Duration = Duration::from_secs(90);

#[derive(clap::Args)]
pub struct Wait {
    /// Exit 3 if a check is still running after this long [default: 90, or no limit on a terminal]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u64>,
}

impl Wait {
    fn options<'a>(&self, cx: &Cx, unchanged: Option<&'a str>) -> Options<'a> {
        let has_person = cx.ui.has_terminal() && session().is_none();
        let patience = self.wait.map(Duration::from_secs).or((!has_person).then_some(PATIENCE_WITHOUT_TERMINAL));
        Options { cause: cause(), patience, unchanged }
    }
}

pub fn next(cx: &Cx, wait: &Wait, unchanged: Option<&str>) -> Result<Exit> {
    show(cx, next::next(&cx.project()?, &wait.options(cx, unchanged), |what| waiting(cx, what))?)
}

pub fn verify(cx: &Cx, wait: &Wait) -> Result<Exit> {
    show(cx, next::verify(&cx.project()?, &wait.options(cx, None), |what| waiting(cx, what))?)
}

fn waiting(cx: &Cx, what: &str) {
    if cx.ui.has_terminal() {
        cx.ui.progress(format_args!("Waiting for {what}; Ctrl-C leaves it running."));
    }
}

fn show(cx: &Cx, outcome: Answer) -> Result<Exit> {
    answer(cx, &outcome.text).map(|()| outcome.exit)
}
