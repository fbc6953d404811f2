//! The second opinion: the other host reviews the whole change once, headless and read-only.

use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;
use gatewalk_sys::{fs, text};
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::config::Tier;
use crate::config::run::{self, Role};
use crate::hosts::Host;
use crate::hosts::headless::{self, Call, End};
use crate::work::change::ChangeEvent;
use crate::work::job::{Job, Slot, State};
use crate::work::review::Verdict;
use crate::work::trees::Tree;

const TASK: &str = "Review the change below as a senior engineer who did not write it. Read any file you need, and change none. \
    Report only what is wrong or departs from the spec, each finding with its file, line and reason. \
    A missing test is no finding by itself.\n\n";

#[derive(Serialize, Deserialize)]
pub struct Request {
    host: Host,
    change: String,
    tree: Tree,
    timeout: Duration,
}

/// The review, or why there is none.
type Answer = Result<String, String>;

/// Whether the second opinion is in, or none is wanted. If not, its job is running.
/// `package` is asked for when the job has to be started.
pub fn obtain(work: &mut Workspace, package: impl FnOnce(&Workspace) -> Result<String>) -> Result<bool> {
    let change = work.change()?;
    let Some(host) = work.config.review.second_opinion.filter(|_| change.second_opinion.is_none()) else {
        return Ok(true);
    };
    let job = Job::of(&work.project, Slot::Opinion);
    let why = match job.state::<Request, Answer>()? {
        State::Running(request) if request.change == change.name => return Ok(false),
        State::Running(_) => return job.cancel().map(|()| false),
        State::Finished(request, Ok(review)) if request.change == change.name => {
            match Verdict::read(&review, request.host.title(), Tier::Deep, &request.tree) {
                Some(verdict) => {
                    work.store.log_change(ChangeEvent::SecondOpinion { verdict })?;
                    return job.clear().map(|()| true);
                }
                None => "its answer ends with no verdict".into(),
            }
        }
        State::Finished(request, Err(why)) if request.change == change.name => why,
        State::Died => format!("its job was ended. {}", job.last_words()),
        State::Idle | State::Finished(..) => {
            fs::write_atomic(&job.file("prompt.md"), format!("{TASK}{}", package(work)?))?;
            let timeout = work.config.verify.timeout.unsigned_abs();
            return job
                .start(&Request { host, change: change.name.clone(), tree: work.now.tree.clone(), timeout })
                .map(|()| false);
        }
    };
    job.clear()?;
    let message = format!("{} gave no second opinion: {}", host.title(), text::clip(&text::one_line(&why), 500));
    Err(Problem::new(message)
        .hint("`gatewalk next` asks it again; the person can also type `/gw-waive review WHY`")
        .into())
}

/// The work of an opinion job.
pub fn ask(project: &Project, job: &Job, request: Request) -> Result<Answer> {
    let call = Call {
        slot: &run::Slot { agent: Some(request.host.into()), ..run::Slot::default() },
        role: Role::Reviewer,
        task: None,
        prompt: &fs_err::read_to_string(job.file("prompt.md"))?,
        dir: &project.root,
        env: &[],
        log: &job.file("output.txt"),
        timeout: request.timeout,
        idle: request.timeout,
        lock: None,
    };
    let reply = headless::call_until(&call, &|| job.is_cancelled())?;
    Ok(match reply.end {
        End::Finished => Ok(reply.message),
        End::Failed(why) | End::Limited { why, .. } | End::Unusable(why) => Err(why),
        End::TimedOut | End::Idle => Err("it timed out".into()),
    })
}
