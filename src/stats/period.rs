//! The period of time that figures are for.

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use jiff::civil::Date;
use jiff::{Span, Timestamp, ZonedDateTime};

/// A range of time, which includes its start and excludes its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    /// Each end is `all`, a day, or a time ago such as `30d`. The day of `until` is included.
    pub fn parse(since: &str, until: Option<&str>, now: &ZonedDateTime) -> Result<Self> {
        let until = until.map(|until| moment("--until", until, 1, now)).transpose()?.flatten();
        let since = moment("--since", since, 0, now)?;
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            let problem = Problem::usage("the period ends before it begins");
            return Err(problem.hint("give an earlier --since, or `--since all`").into());
        }
        Ok(Self { since, until })
    }

    pub fn holds(self, at: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= at) && self.until.is_none_or(|until| at < until)
    }
}

fn moment(flag: &str, given: &str, days_later: i64, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    if given.eq_ignore_ascii_case("all") {
        return Ok(None);
    }
    if given.strip_suffix(['m', 'M']).is_some_and(|count| count.parse::<u32>().is_ok()) {
        let problem = Problem::usage(format!("{flag} {} may be months or minutes", text::code(given)));
        return Err(problem.hint("write it like 3mo or 3min").into());
    }
    let day =
        || given.parse::<Date>()?.checked_add(Span::new().days(days_later))?.to_zoned_datetime(now.time_zone().clone());
    let ago = |_| now.checked_sub(given.to_lowercase().parse::<Span>()?.abs());
    let moment = day().or_else(ago).map_err(|_| {
        Problem::usage(format!("{flag} {} is no day and no length of time", text::code(given)))
            .hint("write it like 2026-03-02, 30d, 2w or all")
    })?;
    Ok(Some(moment.timestamp()))
}
