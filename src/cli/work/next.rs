//! `next` and `verify`, which may have to wait for a job.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::text;

use super::{answer, cause, session};
use crate::cli::{Cx, ui};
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
    fn options(&self, cx: &Cx) -> Options<'static> {
        let has_person = cx.ui.has_terminal() && session().is_none();
        let patience = self.wait.map(Duration::from_secs).or((!has_person).then_some(PATIENCE_WITHOUT_TERMINAL));
        Options { cause: cause(), patience, ..Options::PATIENT }
    }
}

#[derive(clap::Args)]
pub struct Next {
    /// The task needs no edit, for this reason; it is still checked, and the reason is reported
    #[arg(long, value_name = "WHY", value_parser = super::words)]
    unchanged: Option<String>,
    /// The work makes a check easier to pass, for this reason; a reviewer and the person see it
    #[arg(long, value_name = "WHY", value_parser = super::words)]
    weakens: Option<String>,
    #[command(flatten)]
    wait: Wait,
}

#[derive(clap::Args)]
pub struct Verify {
    /// Run them though a result for this tree is stored
    #[arg(long)]
    again: bool,
    /// Say which of the work's new tests also pass without it
    #[arg(long, conflicts_with = "again")]
    proof: bool,
    #[command(flatten)]
    wait: Wait,
}

pub fn next(cx: &Cx, Next { unchanged, weakens, wait }: &Next) -> Result<Exit> {
    let options = Options { unchanged: unchanged.as_deref(), weakens: weakens.as_deref(), ..wait.options(cx) };
    show(cx, next::next(&cx.project()?, &options, waiting())?)
}

pub fn verify(cx: &Cx, Verify { again, proof, wait }: &Verify) -> Result<Exit> {
    let (project, options, waiting) = (cx.project()?, Options { again: *again, ..wait.options(cx) }, waiting());
    show(cx, if *proof { next::prove(&project, &options, waiting) } else { next::verify(&project, &options, waiting) }?)
}

fn waiting() -> impl FnMut(&str) {
    let line = ui::spinner();
    move |what| {
        line.reset_elapsed();
        line.set_message(format!("Waiting for {}; Ctrl-C leaves it running.", text::printable(what)));
        line.enable_steady_tick(ui::TICK);
    }
}

fn show(cx: &Cx, outcome: Answer) -> Result<Exit> {
    answer(cx, &outcome.text).map(|()| outcome.exit)
}
