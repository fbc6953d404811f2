//! `gatewalk stats`

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::text::count;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use super::Cx;
use crate::agents::money::Total;
use crate::stats::{Period, Stats};

const BAR_WIDTH: usize = 24;

#[derive(clap::Args)]
pub struct Args {
    /// The start of the period: a day such as 2026-03-02, a time ago such as 2w, or `all`
    #[arg(long, default_value = "30d", value_name = "WHEN")]
    since: String,
    /// Its last day, or a time ago [default: now]
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

pub fn run(cx: &Cx, args: &Args) -> Result<Exit> {
    let now = ZonedDateTime::now();
    let stats = Stats::of(&cx.project()?, Period::parse(&args.since, args.until.as_deref(), &now)?)?;
    let day = |at: Timestamp| at.to_zoned_datetime(now.time_zone().clone()).date().to_string();
    let since = stats.since.map_or("the start".into(), day);
    let until = stats.until.map_or("now".into(), |until| day(until - 1.nanosecond()));
    let head = format!("From {since} to {until}: {} done.", count(stats.changes_done, "change"));
    let parts = [head, skills(&stats), gates(&stats), work(&stats)];
    cx.ui.result(&stats, parts.join("\n\n")).map(|()| Exit::Done)
}

/// Each row is a name, the figure that gets a bar, and one more.
fn table(heads: [&str; 3], rows: Vec<(&str, usize, String)>) -> String {
    let width = rows.iter().map(|row| row.0.chars().count()).fold(heads[0].len(), usize::max);
    let most = rows.iter().map(|row| row.1).fold(1, usize::max);
    let line = |name: &str, first: &str, second: &str, bar: &str| {
        format!("{name:width$}  {first:>7}  {second:>7}  {bar}").trim_end().to_owned()
    };
    let row = |(name, figure, more): &(&str, usize, String)| {
        line(name, &figure.to_string(), more, &"█".repeat((figure * BAR_WIDTH).div_ceil(most)))
    };
    [line(heads[0], heads[1], heads[2], "")].into_iter().chain(rows.iter().map(row)).collect::<Vec<_>>().join("\n")
}

fn skills(stats: &Stats) -> String {
    let size = |bytes: Option<u64>| bytes.map_or("-".into(), |bytes| bytes.to_string());
    let rows = stats.skills.iter().map(|skill| (skill.name.as_str(), skill.calls, size(skill.bytes)));
    let table = table(["SKILL", "CALLS", "BYTES"], rows.collect());
    if stats.unused_skills.is_empty() {
        table
    } else {
        format!("{table}\nNever used: {}", stats.unused_skills.join(", "))
    }
}

fn gates(stats: &Stats) -> String {
    let met = stats.gates.iter().filter(|gate| gate.refused + gate.waived > 0);
    let rows: Vec<_> = met.map(|gate| (gate.gate.as_str(), gate.refused, gate.waived.to_string())).collect();
    if rows.is_empty() {
        "No gate refused, and none was waived.".into()
    } else {
        table(["GATE", "REFUSED", "WAIVED"], rows)
    }
}

fn work(Stats { tasks, reviews, loop_cost, .. }: &Stats) -> String {
    let first_try = tasks.first_try_rate.map_or("no task was closed".into(), |rate| {
        format!("{:.0}% ({} of {})", rate * 100.0, tasks.first_try, count(tasks.done, "task"))
    });
    let spread = reviews.by_rounds.iter().map(|(rounds, reviewed)| format!("{reviewed} took {rounds}"));
    let rounds = match reviews.reviewed {
        0 => "nothing was reviewed".into(),
        reviewed => {
            let mean = reviews.rounds as f64 / reviewed as f64;
            format!("{mean:.1} on average ({})", spread.collect::<Vec<_>>().join(", "))
        }
    };
    let cost = if *loop_cost == Total::default() { "no run called a model".into() } else { loop_cost.to_string() };
    format!("First-try passes  {first_try}\nReview rounds     {rounds}\nLoop cost         {cost}")
}
