//! What calls cost, and the hours in which they cost less.

use std::fmt;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::text;
use jiff::civil::Time;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::config::run::{Run, Slot};
use crate::work::usage::{Tokens, Usage};

/// Daily spans of the wall clock. Each holds its start and not its end.
#[derive(Clone, Debug, Default)]
pub struct Windows(Vec<(Time, Time)>);

impl Windows {
    pub fn parse(windows: &[String]) -> Result<Self> {
        let parse = |window: &String| {
            let ends = window.split_once(['-', '–', '—']).and_then(|(start, end)| clock(start).zip(clock(end)));
            ends.filter(|(start, end)| start != end || window.trim_end().ends_with("24:00")).ok_or_else(|| {
                Problem::new(format!("{} in `run.off_peak` is no window of time", text::code(window)))
                    .hint("write two different times of the 24-hour clock, like \"22:00-06:00\"")
            })
        };
        Ok(Self(windows.iter().map(parse).collect::<Result<_, _>>()?))
    }

    pub fn contains(&self, at: &ZonedDateTime) -> bool {
        self.holds(at.time())
    }

    fn holds(&self, time: Time) -> bool {
        self.0
            .iter()
            .any(|&(start, end)| if start < end { start <= time && time < end } else { start <= time || time < end })
    }

    /// The first moment from `at` on that lies in a window; `None` if there are no windows.
    pub fn next_opening(&self, at: &ZonedDateTime) -> Option<Timestamp> {
        let (zone, now) = (at.time_zone(), at.timestamp());
        // A change of the clocks can skip a start, repeat it, or jump into a window.
        let starts = at
            .date()
            .series(1.day())
            .take(3)
            .flat_map(|day| self.0.iter().map(move |(start, _)| day.to_datetime(*start)));
        let starts =
            starts.map(|start| zone.to_ambiguous_timestamp(start)).flat_map(|start| [start.earlier(), start.later()]);
        let jump = zone.following(now).next().map(|change| change.timestamp());
        let moments = starts.flatten().chain(jump).chain([now]);
        moments.filter(|&moment| moment >= now && self.holds(zone.to_datetime(moment).time())).min()
    }
}

fn clock(text: &str) -> Option<Time> {
    let (hour, minute) = text.trim().split_once(':').filter(|(_, minute)| minute.len() == 2)?;
    match (hour.parse().ok()?, minute.parse().ok()?) {
        (24, 0) => Some(Time::midnight()),
        (hour, minute) => Time::new(hour, minute, 0, 0).ok(),
    }
}

/// `usage` with its cost: nothing if local, else by the price table, else the host's own figure, else unknown.
///
/// The table is asked for `model`, the name that the host reported, and then for the slot's.
pub fn price(usage: Usage, slot: &Slot, model: Option<&str>, settings: &Run, at: &ZonedDateTime) -> Result<Usage> {
    if slot.local {
        return Ok(Usage { dollars: Some(0.0), ..usage });
    }
    let listed = model.into_iter().chain(slot.model.as_deref()).find_map(|name| settings.prices.get_key_value(name));
    let Some(((name, price), tokens)) = listed.zip(usage.tokens) else { return Ok(usage) };
    let (cached, factor) = (price.cached_input.unwrap_or(price.input), price.off_peak_factor.unwrap_or(1.0));
    if [price.input, price.output, cached, factor].iter().any(|figure| !figure.is_finite() || *figure < 0.0) {
        let message = format!("`run.prices` has a figure for {} that is no price", text::code(name));
        return Err(Problem::new(message).hint("write dollars for a million tokens, 0 or more").into());
    }
    let full =
        tokens.input as f64 * price.input + tokens.cached_input as f64 * cached + tokens.output as f64 * price.output;
    let factor = if Windows::parse(&settings.off_peak)?.contains(at) { factor } else { 1.0 };
    Ok(Usage { dollars: Some(full * factor / 1e6), ..usage })
}

/// A sum of calls that keeps count of what is not known. It shows as `12.3k tokens, $0.42`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    calls: usize,
    tokens: Tokens,
    dollars: f64,
    without_tokens: usize,
    without_cost: usize,
}

impl Total {
    pub fn add(&mut self, usage: &Usage) {
        let more = usage.tokens.unwrap_or_default();
        self.calls += 1;
        self.tokens.input = self.tokens.input.saturating_add(more.input);
        self.tokens.cached_input = self.tokens.cached_input.saturating_add(more.cached_input);
        self.tokens.output = self.tokens.output.saturating_add(more.output);
        self.dollars += usage.dollars.unwrap_or_default();
        self.without_tokens += usize::from(usage.tokens.is_none());
        self.without_cost += usize::from(usage.dollars.is_none());
    }

    /// The cost of the calls whose cost is known.
    pub fn dollars(&self) -> f64 {
        self.dollars
    }

    /// How many calls have no known cost.
    pub fn unknown_calls(&self) -> usize {
        self.without_cost
    }

    /// For a table's cell: `$0.42`, `$0.42 + unknown` or `unknown`.
    pub fn cost(&self) -> String {
        let known = match self.dollars {
            dollars if dollars > 0.0 && dollars < 0.005 => "<$0.01".into(),
            dollars => format!("${dollars:.2}"),
        };
        self.hedged(known, self.without_cost)
    }

    /// For a table's cell: `12.3k`, `12.3k + unknown` or `unknown`.
    pub fn tokens(&self) -> String {
        let known = match self.tokens.input as f64 + self.tokens.cached_input as f64 + self.tokens.output as f64 {
            count @ ..1e3 => count.to_string(),
            count @ ..999_950.0 => format!("{:.1}k", count / 1e3),
            count => format!("{:.1}M", count / 1e6),
        };
        self.hedged(known, self.without_tokens)
    }

    fn hedged(&self, known: String, unknown: usize) -> String {
        match unknown {
            0 => known,
            _ if self.knows_some(unknown) => format!("{known} + unknown"),
            _ => "unknown".into(),
        }
    }

    fn knows_some(&self, unknown: usize) -> bool {
        unknown == 0 || unknown < self.calls
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.knows_some(self.without_cost) { "" } else { " cost" };
        f.pad(&format!("{} tokens, {}{noun}", self.tokens(), self.cost()))
    }
}

/// A figure that no call gave is `null`.
impl Serialize for Total {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut total = serializer.serialize_struct("Total", 5)?;
        total.serialize_field("calls", &self.calls)?;
        total.serialize_field("tokens", &self.knows_some(self.without_tokens).then_some(self.tokens))?;
        total.serialize_field("dollars", &self.knows_some(self.without_cost).then_some(self.dollars))?;
        total.serialize_field("calls_without_tokens", &self.without_tokens)?;
        total.serialize_field("calls_without_cost", &self.without_cost)?;
        total.end()
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    /// In 2026 these clocks skip 02:00-03:00 on 29 March and repeat it on 25 October.
    fn berlin(moment: &str) -> ZonedDateTime {
        ZonedDateTime::new(moment.parse().unwrap(), TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap())
    }

    #[test]
    fn windows_open_over_midnight_and_changes_of_the_clocks() {
        for (window, now, opens) in [
            ("22:00-06:00", "2026-01-05T12:00+01:00", "2026-01-05T22:00+01:00"),
            ("22:00-06:00", "2026-01-05T05:59+01:00", "2026-01-05T05:59+01:00"),
            ("22:00 – 6:00", "2026-01-05T06:00+01:00", "2026-01-05T22:00+01:00"),
            ("00:00-24:00", "2026-01-05T23:59+01:00", "2026-01-05T23:59+01:00"),
            ("05:00-06:00", "2026-03-28T12:00+01:00", "2026-03-29T05:00+02:00"),
            ("02:30-04:00", "2026-03-29T00:00+01:00", "2026-03-29T03:00+02:00"),
            ("02:10-02:50", "2026-03-28T12:00+01:00", "2026-03-30T02:10+02:00"),
            ("02:10-02:20", "2026-10-25T02:30+02:00", "2026-10-25T02:10+01:00"),
        ] {
            let windows = Windows::parse(&[window.into()]).unwrap();
            assert_eq!(windows.next_opening(&berlin(now)), Some(opens.parse().unwrap()), "{window} at {now}");
            assert_eq!(windows.contains(&berlin(now)), now == opens, "{window} at {now}");
        }
        assert_eq!(Windows::default().next_opening(&berlin("2026-01-05T12:00Z")), None);
        for bad in ["", "22-06", "25:00-06:00", "10:00-10:00", "10:00pm-6:00am", "22:0-06:00"] {
            assert!(Windows::parse(&[bad.into()]).unwrap_err().to_string().contains("run.off_peak"), "{bad}");
        }
    }

    #[test]
    fn local_comes_before_the_table_and_the_table_before_the_host() {
        let table = "off_peak = ['22:00-06:00']\n[prices]\nbad = {input = -1, output = 1}\n\
            m = {input = 2, output = 10, cached_input = 0.5, off_peak_factor = 0.5}";
        let settings: Run = toml::from_str(table).unwrap();
        let tokens = Some(Tokens { input: 1_000_000, cached_input: 2_000_000, output: 100_000 });
        let (day, night) = (berlin("2026-01-05T12:00Z"), berlin("2026-01-05T23:00Z"));
        let named = Slot { model: Some("m".into()), ..Slot::default() };
        let cost = |tokens, dollars, slot: &Slot, model, at| {
            price(Usage { tokens, dollars }, slot, model, &settings, at).map(|usage| usage.dollars)
        };
        assert_eq!(cost(tokens, Some(9.0), &Slot { local: true, ..named.clone() }, None, &day).unwrap(), Some(0.0));
        assert_eq!(cost(tokens, Some(9.0), &Slot::default(), Some("m"), &day).unwrap(), Some(4.0));
        assert_eq!(cost(tokens, None, &named, Some("m-2026"), &night).unwrap(), Some(2.0));
        assert_eq!(cost(None, Some(9.0), &named, None, &night).unwrap(), Some(9.0));
        assert_eq!(cost(tokens, None, &Slot::default(), Some("other"), &day).unwrap(), None);
        assert!(cost(tokens, None, &named, Some("bad"), &day).is_err());
    }

    #[test]
    fn unknown_is_never_shown_as_zero() {
        let mut total = Total::default();
        assert_eq!(total.to_string(), "0 tokens, $0.00");
        total.add(&Usage::default());
        assert_eq!(total.to_string(), "unknown tokens, unknown cost");
        assert!(serde_json::json!(total)["dollars"].is_null() && serde_json::json!(total)["tokens"].is_null());
        total.add(&Usage { tokens: Some(Tokens { input: 1200, cached_input: 0, output: 100 }), dollars: Some(0.001) });
        assert_eq!(total.to_string(), "1.3k + unknown tokens, <$0.01 + unknown");
        assert_eq!((total.dollars(), total.unknown_calls()), (0.001, 1));
    }
}
