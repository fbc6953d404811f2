//! The second opinion: the other host reviews the whole change once, headless and read-only.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, text};
use serde::{Deserialize, Serialize};

use super::{Workspace, reviewing};
use crate::agents::{Order, prompts};
use crate::config::run::{self, Role};
use crate::config::{Config, Tier};
use crate::hosts::Host;
use crate::skills::prompt::Instructions;
use crate::work::attempts::Spend;
use crate::work::change::ChangeEvent;
use crate::work::job::{Job, JobKind, State};
use crate::work::review::Verdict;
use crate::work::trees::Tree;

#[derive(Serialize, Deserialize)]
pub struct Request {
    host: Host,
    change: String,
    tree: Tree,
    timeout: Duration,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// The review, or why there is none.
    review: Result<String, String>,
    spend: Option<Spend>,
}

#[derive(PartialEq)]
pub enum Opinion {
    /// It is on the record, or none is wanted.
    Settled,
    Running,
}

/// Starts the job that asks for the second opinion, or takes in its answer.
pub fn obtain(work: &mut Workspace) -> Result<Opinion> {
    let change = work.change()?;
    let Some(host) = work.config.review.second_opinion.filter(|_| change.second_opinion.is_none()) else {
        return Ok(Opinion::Settled);
    };
    let job = Job::of(&work.project, JobKind::Opinion);
    let why = match job.state::<Request, Answer>()? {
        State::Running(request) if request.change == change.name => return Ok(Opinion::Running),
        State::Running(_) => return job.cancel().map(|()| Opinion::Running),
        State::Finished(request, Answer { review, spend }) if request.change == change.name => {
            spend.into_iter().try_for_each(|spend| work.store.log_change(ChangeEvent::Spent { spend }))?;
            match review.map(|review| Verdict::read(&review, request.host.title(), Tier::Deep, &request.tree)) {
                Ok(Some(verdict)) => {
                    work.store.log_change(ChangeEvent::SecondOpinion { verdict })?;
                    return job.clear().map(|()| Opinion::Settled);
                }
                Ok(None) => "its answer ends with no verdict".into(),
                Err(why) => why,
            }
        }
        State::Died => format!("its job was ended. {}", job.error_output()),
        State::Idle | State::Finished(..) => {
            let prompt =
                prompts::reviewer(&Instructions::of(&work.project)?, Tier::Deep, &reviewing::package(work, None)?)?;
            fs::write_atomic(&job.file("prompt.md"), prompt)?;
            let timeout = work.config.verify.timeout.unsigned_abs();
            let request = Request { host, change: change.name.clone(), tree: work.now.tree.clone(), timeout };
            return job.start(&request).map(|()| Opinion::Running);
        }
    };
    job.clear()?;
    let message = format!("{} gave no second opinion: {}", host.title(), text::clip(&text::one_line(&why), 500));
    Err(Problem::new(message)
        .hint("`gatewalk next` asks it again; the person can also type `/gw-waive review WHY`")
        .into())
}

/// The work of an opinion job. It runs beside a conversation, so it neither waits out a usage limit nor undoes edits.
pub fn ask(project: &Project, job: &Job, request: Request) -> Result<Answer> {
    let order = Order {
        slot: run::Slot { agent: Some(request.host.into()), ..run::Slot::default() },
        role: Role::Reviewer,
        task: None,
        prompt: fs_err::read_to_string(job.file("prompt.md"))?,
        writable: Vec::new(),
        lessons: None,
        log: job.file("output.txt"),
        timeout: request.timeout,
        idle: request.timeout,
    };
    let reply = order.place(&project.root, None, &|| job.is_cancelled())?;
    let spend = order.spend(&reply, &Config::of(project)?.run)?;
    Ok(Answer { review: order.fault(&reply).map_or(Ok(reply.message), Err), spend })
}
