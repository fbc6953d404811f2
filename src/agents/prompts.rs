//! What each role is asked, and how its answer is read.

use anyhow::Result;
use gatewalk_sys::text;

use crate::config::run::Role;
use crate::config::{Gate, Tier};
use crate::skills::prompt::Instructions;
use crate::work::attempts::{Cause, Failure};
use crate::work::brief::section;
use crate::work::package;

const MAX_FAILURE_BYTES: usize = 6000;

pub struct Context<'a> {
    pub lessons: &'a str,
    pub notes: &'a str,
    pub failure: Option<&'a Failure>,
    pub findings: Option<&'a str>,
    pub advice: &'a str,
}

fn quoted(words: &str) -> String {
    text::fenced("text", &text::clip(words, MAX_FAILURE_BYTES))
}

pub fn worker(skills: &Instructions, brief: &str, context: &Context) -> Result<String> {
    let failure = context.failure.map(|failure| match failure.cause {
        Cause::Empty => quoted(&failure.text),
        _ => format!("Its edits to the task's files are still in place.\n\n{}", quoted(&failure.text)),
    });
    Ok([
        skills.text("gw-implementer")?,
        "\n\n",
        brief,
        &section("A reviewer's findings, which hold the task open", &context.findings.map(quoted).unwrap_or_default()),
        &section("Lessons from earlier attempts", context.lessons),
        &section("Notes from the person and earlier work", context.notes),
        &section("Why the last attempt failed", &failure.unwrap_or_default()),
        &section("The supervisor's advice", context.advice),
    ]
    .concat())
}

pub fn dispatcher(brief: &str) -> String {
    format!(
        "Choose the cheapest worker that will do this task well: small for an edit with no decision left in it, medium for \
         ordinary code, large for design or subtle logic. Answer with that one word.\n\n{brief}"
    )
}

pub fn judge(package: &str) -> String {
    let ask = "End with the line `SCORE: N`, from 0 (not done) to 10 (fully done).";
    format!(
        "This task's check is green. Judge only whether the diff delivers its \"Done when\", and name what is missing.\n\n{}",
        package.replacen(package::CLOSING, ask, 1)
    )
}

pub fn arbiter(package: &str, rejections: &[&str]) -> String {
    let reasons: Vec<_> = rejections.iter().map(|reason| quoted(reason)).collect();
    format!(
        "This task's check is green, and a smaller judge has rejected it {} times. Decide whether it is done.\n\n{package}{}",
        rejections.len(),
        section("The judge's reasons", &reasons.join("\n\n"))
    )
}

pub fn supervisor(brief: &str, failures: &[Failure]) -> String {
    let latest: Vec<_> = failures.iter().rev().take(2).rev().map(|failure| quoted(&failure.text)).collect();
    format!(
        "Two attempts at this task have failed in a row. Read the code, change nothing, and say briefly what is wrong and how \
         to fix it. If no edit can help, because a tool, a service or a credential is missing, end with the line \
         `ENVIRONMENT: what the person has to do`.\n\n{brief}{}",
        section("The failures", &latest.join("\n\n"))
    )
}

pub fn reviewer(skills: &Instructions, tier: Tier, package: &str) -> Result<String> {
    Ok(format!("{}\n\n{package}", skills.text(tier.reviewer())?))
}

/// The values of the lines that open with `LABEL:`.
pub fn labelled<'a>(answer: &'a str, label: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
    answer.lines().filter_map(move |line| {
        let (head, value) = line.split_once(':')?;
        head.trim_matches(|c: char| !c.is_alphabetic())
            .eq_ignore_ascii_case(label)
            .then(|| value.trim_matches(['*', ' ', '\t']))
    })
}

/// A refusal for a worker, which cannot take the step that it names. It gives a reason in its report instead.
pub fn refusal(why: &str, gate: Gate) -> String {
    let give_a_reason = "If that only gets the check to pass, undo it and fix the cause. If it is right, end your report \
                         with the line `WEAKENS: why`, which a reviewer and the person will see.";
    if gate == Gate::Review { format!("{why}\n{give_a_reason}") } else { why.into() }
}

pub fn reason_for_weakening(report: &str) -> Option<&str> {
    labelled(report, "weakens").next_back().filter(|why| why.contains(char::is_alphanumeric))
}

pub fn score(answer: &str) -> Option<u8> {
    let value = labelled(answer, "score").next_back()?;
    value.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().filter(|score| *score <= 10)
}

/// Only a closing line pauses the run; the word may well occur in advice.
pub fn environment_fault(answer: &str) -> Option<&str> {
    labelled(answer.trim_end().lines().next_back()?, "environment").next()
}

pub fn chosen_worker(answer: &str) -> Option<Role> {
    let words = answer.rsplit(|c: char| !c.is_alphabetic());
    words.filter_map(|word| word.parse().ok()).find(|role| Role::WORKERS.contains(role))
}
