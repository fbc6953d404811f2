//! When a usage limit lifts, as the hosts' messages say it.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use regex::Regex;

/// The messages leave the seconds out.
const MARGIN: SignedDuration = SignedDuration::from_mins(1);
/// No limit lasts longer than a week, so a later time was misread.
const LONGEST: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Reads `try again at Dec 26th, 2026 3:46 PM`, `resets 3pm (Europe/Berlin)` and `try again in 2 hours 5 minutes`.
pub fn stated_time(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    // A command may have printed much else before its limit.
    let time = message.lines().rev().find_map(|line| after_a_wait(line, now).or_else(|| on_the_clock(line, now)))?;
    time.checked_add(MARGIN).ok().filter(|_| time.duration_since(now.timestamp()) <= LONGEST)
}

fn after_a_wait(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    static WAIT: LazyLock<Regex> = LazyLock::new(|| {
        let part = |unit| format!(r"(?:(\d{{1,4}}) ?{unit}\b[, ]*(?:and )?)?");
        let parts = ["d(?:ays?)?", "h(?:ours?|rs?)?", "m(?:in(?:ute)?s?)?"].map(part).concat();
        Regex::new(&format!("(?i)(?:again|resets?) in ~?{parts}")).expect("a valid regex")
    });
    let found = WAIT.captures(message)?;
    let minutes = |(at, each): (usize, i64)| Some(found.get(at)?.as_str().parse::<i64>().ok()? * each);
    let minutes = [(1, 24 * 60), (2, 60), (3, 1)].into_iter().filter_map(minutes).reduce(|a, b| a + b)?;
    now.timestamp().checked_add(SignedDuration::from_mins(minutes)).ok()
}

fn on_the_clock(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    static WHEN: LazyLock<Regex> = LazyLock::new(|| {
        let day = r"(?:(?<month>[a-z]{3}) (?<day>\d\d?)[a-z]*,? (?:(?<year>\d{4}),? )?(?:at )?)?";
        let time = r"(?<hour>\d\d?)(?::(?<minute>\d\d))? ?(?<half>[ap]m)(?: \((?<zone>[\w/+-]+)\))?";
        Regex::new(&format!("(?i)(?:again|resets?) (?:at )?{day}{time}")).expect("a valid regex")
    });
    let found = WHEN.captures(message)?;
    let part = |name| found.name(name).map(|it| it.as_str());
    let zone = part("zone").map_or(Ok(now.time_zone().clone()), TimeZone::get).ok()?;
    let today = zone.to_datetime(now.timestamp()).date();
    let time = format!("{}:{} {}", part("hour")?, part("minute").unwrap_or("00"), part("half")?);
    let time = Time::strptime("%I:%M %p", time).ok()?;
    let dates = match part("month").zip(part("day")) {
        None => [Some(today), today.tomorrow().ok()],
        Some((month, day)) => [0, 1].map(|later| {
            let year = part("year").map_or((today.year() + later).to_string(), String::from);
            Date::strptime("%b %d %Y", format!("{month} {day} {year}")).ok()
        }),
    };
    // A time that has only just passed is that one, and not tomorrow's.
    let earliest = now.timestamp().checked_sub(SignedDuration::from_hours(1)).ok()?;
    dates
        .into_iter()
        .flatten()
        .filter_map(|date| zone.to_timestamp(date.to_datetime(time)).ok())
        .find(|at| *at > earliest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_time_is_local_unless_a_zone_is_named_and_lies_ahead() {
        let now = "2026-12-25T10:00:00+02:00[+02:00]".parse().unwrap();
        for (message, time) in [
            ("Try again at Dec 26th, 2026 3:46 PM.", Some("2026-12-26T13:47:00Z")),
            ("Upgrade, or try again at Jan 1st, 2027 12:05 AM.", Some("2026-12-31T22:06:00Z")),
            ("Try again at 3:46 PM.", Some("2026-12-25T13:47:00Z")),
            ("You've hit your limit · resets 3pm (UTC)", Some("2026-12-25T15:01:00Z")),
            ("You've hit your limit · resets 2:30am", Some("2026-12-26T00:31:00Z")),
            ("Your limit will reset at 9:59am.", Some("2026-12-25T08:00:00Z")),
            ("Weekly limit reached · resets Jan 1 at 6am (UTC)", Some("2027-01-01T06:01:00Z")),
            ("resets Dec 24 at 9am", None),
            ("Please try again in 2 hours 5 minutes.", Some("2026-12-25T10:06:00Z")),
            ("Please try again in 20ms.", None),
            ("resets 3pm (No/Where)", None),
            ("Try again later.", None),
        ] {
            assert_eq!(super::stated_time(message, &now), time.map(|time| time.parse().unwrap()), "{message}");
        }
    }
}
