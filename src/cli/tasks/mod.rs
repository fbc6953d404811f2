//! `tasks`: a report, a pattern or a pull request becomes a plan.

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::{fs, text};

use super::Cx;
use super::work::{cause, words};
use crate::campaign::{self, Draft, check, lint, matching, review, testing};
use crate::config::run::{Agent, Slot};
use crate::flow::Workspace;
use crate::plans::plan::PARTLY;

/// The caller of a check shows only the last dozen lines of its output.
const OBJECTIONS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    source: Source,
    /// The team's own rules for this job, which every brief repeats
    #[arg(long, value_name = "FILE", global = true)]
    instructions: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Source {
    /// Tasks for the findings in Android lint XML, a baseline, Checkstyle XML or SARIF
    Lint {
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        /// The command that writes the reports anew; {module}, {dir} and {file} are filled in
        #[arg(long, value_name = "CMD", value_parser = words)]
        verify: String,
        /// Only this rule's findings (repeatable)
        #[arg(long = "rule", value_name = "ID", value_delimiter = ',', value_parser = words)]
        rules: Vec<String>,
    },
    /// A task for each failing class in JUnit XML
    Tests {
        /// Files, or folders that hold them
        #[arg(required = true, value_name = "JUNIT_XML")]
        reports: Vec<PathBuf>,
        /// The command that writes the reports anew; {module}, {dir}, {class} and {file} are filled in
        #[arg(long, value_name = "CMD", value_parser = words)]
        verify: String,
    },
    /// A task for each file in which a regex matches
    Match {
        regex: String,
        /// Only these files (repeatable)
        #[arg(long = "glob", value_name = "G")]
        globs: Vec<String>,
        /// The check of each task; {file}, {module}, {dir} and {class} are filled in (repeatable)
        #[arg(long, required = true, value_name = "CMD", value_parser = words)]
        verify: Vec<String>,
        /// What no task may add (repeatable)
        #[arg(long, value_name = "REGEX")]
        forbid: Vec<String>,
    },
    /// Tasks for the unresolved comments of a pull request on GitHub, GitLab or Bitbucket Server
    Review {
        /// Its address, as the browser shows it
        #[arg(value_name = "PR_URL")]
        url: String,
        /// The check of each task; {file}, {module}, {dir} and {class} are filled in (repeatable) [default: the project's]
        #[arg(long, value_name = "CMD", value_parser = words)]
        verify: Vec<String>,
        /// The agent of the first pass, unless the config names a reviewer [default: the project's first host]
        #[arg(long, conflicts_with = "agent_command")]
        agent: Option<Agent>,
        /// Any other agent: it gets the prompt on stdin
        #[arg(long, value_name = "CMD", value_parser = words)]
        agent_command: Option<String>,
        /// Call no model now; each task then searches all files of the pull request itself
        #[arg(long, conflicts_with_all = ["agent", "agent_command"])]
        no_first_pass: bool,
    },
    /// Say whether a campaign's task is done; its `Verify` line runs this
    Check {
        campaign: String,
        task: usize,
        /// Pass if some of a lint task's findings are fixed and none is new, and name those that are left
        #[arg(long)]
        partly: bool,
        /// The command that writes the reports anew
        #[arg(last = true, value_name = "CMD")]
        command: Option<String>,
    },
}

pub fn run(cx: &Cx, Args { source, instructions }: Args) -> Result<Exit> {
    let here = |paths: Vec<PathBuf>| paths.iter().map(|path| cx.dir.join(path)).collect::<Vec<_>>();
    match source {
        Source::Lint { reports, verify, rules } => {
            open(cx, instructions, |work| lint::draft(work, &here(reports), &rules, &verify))
        }
        Source::Tests { reports, verify } => {
            open(cx, instructions, |work| testing::draft(work, &here(reports), &verify))
        }
        Source::Match { regex, globs, verify, forbid } => open(cx, instructions, |work| {
            matching::draft(work, &matching::Search { pattern: &regex, globs: &globs, forbidden: &forbid }, &verify)
        }),
        Source::Review { url, verify, agent, agent_command, no_first_pass } => {
            let reader = (!no_first_pass).then(|| Slot { agent, command: agent_command, ..Slot::default() });
            let (ui, caller) = (cx.ui, super::guard::caller());
            open(cx, instructions, |work| {
                review::draft(work, &url, caller, &verify, reader, move |news| ui.progress(news))
            })
        }
        Source::Check { campaign, task, partly, command } => judge(cx, &campaign, task, command.as_deref(), partly),
    }
}

fn open(cx: &Cx, instructions: Option<PathBuf>, draft: impl FnOnce(&mut Workspace) -> Result<Draft>) -> Result<Exit> {
    let read = |file: PathBuf| -> Result<String> {
        let absent =
            || Problem::new(format!("there is no file {}", file.display())).hint("--instructions takes a file's path");
        Ok(fs::read_text(&cx.dir.join(&file))?.ok_or_else(absent)?)
    };
    let instructions = instructions.map(read).transpose()?.unwrap_or_default();
    let opened = Workspace::with(&cx.project()?, cause(), |work| {
        let draft = draft(work)?;
        campaign::open(work, draft, &instructions)
    })?;
    opened.skipped.iter().for_each(|what| cx.ui.progress(format_args!("warning: {what}")));
    let message = match &opened.plan {
        None => "There is nothing to do.".into(),
        Some(plan) => format!(
            "{} for {}: {plan}\nNext: read the plan. `gatewalk run` approves it and works through it; in a conversation, type `/gw-approve`.",
            text::count(opened.tasks, "task"),
            text::count(opened.findings, "finding"),
        ),
    };
    let questions: String = opened.questions.iter().map(|question| format!("Question on {question}\n")).collect();
    cx.ui.result(&opened, questions + &cx.spell(&message)).map(|()| Exit::Done)
}

fn judge(cx: &Cx, campaign: &str, task: usize, command: Option<&str>, partly: bool) -> Result<Exit> {
    let judgement = check::judge(&cx.project()?, campaign, task, command, partly)?;
    let objections = &judgement.objections;
    if objections.is_empty() {
        return cx.ui.result(&judgement, format!("Task {task} has reached its goal.")).map(|()| Exit::Done);
    }
    // The record of what a task leaves is made from this output.
    let shown = if judgement.passes(partly) { objections.len() } else { OBJECTIONS_SHOWN };
    let mut lines: Vec<_> = objections.iter().take(shown).map(|line| text::one_line(line)).collect();
    lines.extend(objections.get(shown).map(|_| format!("and {} more", objections.len() - shown)));
    lines.extend(judgement.is_partly_done.then(|| match partly {
        true => format!("Task {task} has fixed its other findings."),
        false => format!(
            "The task's other findings are fixed. If these cannot be, the person can approve `{PARTLY}` before the `--` \
             of its Verify line."
        ),
    }));
    let exit = if judgement.passes(partly) { Exit::Done } else { Exit::Refused };
    cx.ui.result(&judgement, format!("{}{}", judgement.output, lines.join("\n"))).map(|()| exit)
}
