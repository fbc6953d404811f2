//! The agent's commands that take one step.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;

use super::{act, session};
use crate::cli::Cx;
use crate::flow::{amend, lane, shelf};

pub fn quick(cx: &Cx, why: &str) -> Result<Exit> {
    act(cx, |work| lane::open(work, why, session().as_deref()))
}

pub fn widen(cx: &Cx, paths: &[PathBuf], why: &str) -> Result<Exit> {
    act(cx, |work| amend::widen(work, &cx.dir, paths, why))
}

pub fn restore(cx: &Cx, paths: &[PathBuf]) -> Result<Exit> {
    act(cx, |work| amend::restore(work, &cx.dir, paths))
}

pub fn note(cx: &Cx, text: &str) -> Result<Exit> {
    act(cx, |work| amend::note(work, text))
}

pub fn pause(cx: &Cx, why: &str) -> Result<Exit> {
    act(cx, |work| amend::pause(work, why, session().as_deref()))
}

pub fn switch(cx: &Cx, name: Option<&str>) -> Result<Exit> {
    act(cx, |work| match name {
        Some(name) => {
            let by_agent = session().is_some() || (!cx.ui.has_terminal() && work.turn(None).is_some());
            shelf::resume(work, name, by_agent)
        }
        None => shelf::park(work),
    })
}

pub fn drop(cx: &Cx, name: Option<&str>) -> Result<Exit> {
    act(cx, |work| shelf::drop(work, name))
}
