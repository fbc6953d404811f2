//! What a ticket's text holds: Jira's markup, checklists, acceptance criteria and lengths of time.

use std::sync::LazyLock;

use gatewalk_sys::text;
use itertools::Itertools;
use regex::{Captures, Regex};

use super::ChecklistItem;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("it is valid")
}

static BLOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)\{noformat(?::[^}]*)?\}(.*?)\{noformat\}|\{code(?::[^}]*)?\}(.*?)\{code\}"));
static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[([ xX])\]\s*)?(.*)"));

/// Text in which Jira sees no markup, mention or image.
pub(super) fn verbatim(text: &str) -> String {
    format!("{{noformat}}\n{}\n{{noformat}}", pattern(r"(?i)\{(noformat)").replace_all(text, "{ $1"))
}

/// Jira's wiki markup as Markdown. What has no counterpart stays as it is.
pub(super) fn from_wiki(wiki: &str) -> String {
    let wiki = wiki.trim().replace("\r\n", "\n");
    let (mut markdown, mut end) = (String::new(), 0);
    for found in BLOCK.captures_iter(&wiki) {
        let (whole, inner) = (found.get_match(), found.get(1).or(found.get(2)).map_or("", |inner| inner.as_str()));
        // This is how our own texts are stored.
        if whole.len() == wiki.len() {
            return inner.trim_matches('\n').into();
        }
        markdown += &format!("{}\n{}\n", prose(&wiki[end..whole.start()]), text::fenced("", inner.trim_matches('\n')));
        end = whole.end();
    }
    markdown + &prose(&wiki[end..])
}

fn prose(wiki: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"^ *(?<list>[#*]+) |^ *h(?<level>[1-6])\. *";
        let inline =
            r"\{\{(?<code>.+?)\}\}|\[(?<name>[^|\]\n]+)\|(?<url>[^\]\s|]+)[^\]\n]*\]|\B\*(?<bold>\w[^*\n]*)\*\B";
        pattern(&format!(r"(?m){start}|{inline}|\{{(?:color|panel|quote)[^}}\n]*\}}"))
    });
    let converted = |found: &Captures| match ["list", "level", "code", "name", "bold"]
        .map(|it| found.name(it).map(|it| it.as_str()))
    {
        [Some(list), ..] => "  ".repeat(list.len() - 1) + if list.ends_with('#') { "1. " } else { "- " },
        [_, Some(level), ..] => "#".repeat(level.parse().unwrap_or(1)) + " ",
        [_, _, Some(code), ..] => text::code(code),
        [.., Some(name), _] => format!("[{name}]({})", &found["url"]),
        [.., Some(bold)] => format!("**{bold}**"),
        _ => String::new(),
    };
    let wiki = pattern(r"\{panel:(?:[^}]*\|)?title=([^|}]*)[^}]*\}").replace_all(wiki.trim_matches('\n'), "h2. $1\n");
    MARK.replace_all(&wiki, converted).into()
}

/// The lines outside fenced code and comments, where a template keeps its hints.
fn own_lines(markdown: &str) -> Vec<String> {
    let visible = pattern(r"(?s)<!--.*?-->|```.*?```").replace_all(markdown, "");
    visible.lines().filter(|line| !line.trim().is_empty()).map(Into::into).collect()
}

/// The boxes to tick in a description.
pub fn checklist(markdown: &str) -> Vec<ChecklistItem> {
    let item = |line: &String| {
        let found = ITEM.captures(line)?;
        Some(ChecklistItem { done: found.get(1)?.as_str() != " ", text: found[2].trim().into() })
    };
    own_lines(markdown).iter().filter_map(item).collect()
}

/// The items under each heading such as "Acceptance criteria".
pub fn acceptance_criteria(markdown: &str) -> Vec<String> {
    let names =
        "acceptance criteria|definition of done|done when|success criteria|ac|dod|критерии (?:при[её]мки|готовности)";
    let opening = pattern(&format!(r"(?i)^[^\p{{L}}]*(?:{names})(?: \(\w+\))?[^\p{{L}}\d:]*(?::[\s*_+]*(.*))?$"));
    let label = pattern(r"^\s*(?:\*\*[^*]+\*\*:?|[^-*+•\d\s][^:]{0,60}:)\s*$");
    let is_scenario = pattern(r"(?i)^\W*(?:scenario|сценарий)");
    let level = |line: &str| {
        line.split_once(' ').filter(|(marks, _)| marks.bytes().all(|it| it == b'#')).map_or(0, |it| it.0.len())
    };
    // While a section is open, this holds the level of its heading, and how many items were found before it.
    let (mut items, mut section, mut is_in_list): (Vec<String>, Option<(usize, usize)>, _) = (Vec::new(), None, false);
    let lines = own_lines(markdown);
    for (at, line) in
        lines.iter().enumerate().filter(|(_, line)| line.contains(char::is_alphanumeric) && !line.starts_with("||"))
    {
        if let Some(found) = opening.captures(line) {
            (section, is_in_list) = (Some((level(line), items.len())), false);
            items.extend(found.get(1).map(|rest| rest.as_str().trim().to_owned()).filter(|rest| !rest.is_empty()));
            continue;
        }
        let Some((own_level, before)) = section else { continue };
        let text = ITEM.captures(line).map_or("", |found| found.get(2).map_or("", |text| text.as_str().trim()));
        let is_listed = text.len() < line.trim().len();
        let is_underlined = lines.get(at + 1).is_some_and(|next| next.starts_with("---") || next.starts_with("==="));
        let wraps = line.starts_with([' ', '\t']) || line.starts_with(char::is_lowercase);
        match level(line) {
            1.. if own_level > 0 && level(line) > own_level => is_in_list = false,
            1.. => section = None,
            _ if is_scenario.is_match(line) => items.push(text::without_bold(line.trim())),
            _ if label.is_match(line) && items.len() == before => {}
            _ if !is_listed && (label.is_match(line) || is_underlined) => section = None,
            _ if is_in_list && !is_listed && wraps => {
                items.last_mut().into_iter().for_each(|item| *item += &format!(" {text}"))
            }
            // A paragraph below the list is no part of it.
            _ if is_in_list && !is_listed => section = None,
            _ => {
                is_in_list = is_listed;
                items.push(text.into());
            }
        }
    }
    items.into_iter().unique().collect()
}

/// The seconds in `1h 30m` or `PT1H30M`. As in the trackers, a day has eight hours and a week five days.
pub fn seconds(length: &str) -> Option<i64> {
    let length = length.to_lowercase().replace([' ', 'p', 't'], "");
    let part = |part: &str| {
        let (amount, unit) = part.split_at_checked(part.len() - 1)?;
        let units = [("w", 144_000.0), ("d", 28_800.0), ("h", 3600.0), ("m", 60.0), ("s", 1.0)];
        let seconds = amount.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1;
        (0.0..1e8).contains(&seconds).then_some(seconds.round() as i64)
    };
    length.split_inclusive(char::is_alphabetic).map(part).sum::<Option<i64>>().filter(|seconds| *seconds >= 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wiki_markup_becomes_markdown() {
        let wiki = "h2. Steps\r\n# Open {{a*b}}\r\n#* *Pay* at [the shop|https://a.b]\r\n{code:java}\r\n# x\r\n{code}\r\n2*3*4";
        let markdown = "## Steps\n1. Open `a*b`\n  - **Pay** at [the shop](https://a.b)\n```\n# x\n```\n2*3*4";
        assert_eq!(from_wiki(wiki), markdown);
        assert_eq!(from_wiki(&verbatim("# a\n{noformat}[~all]")), "# a\n{ noformat}[~all]");
    }

    #[test]
    fn criteria_are_found_under_any_usual_heading() {
        for text in [
            "Why.\n\n## Acceptance Criteria\n<!-- list them -->\n- [ ] One\n\n- [x] Two\n  more\n\n## Notes\n- No",
            "**Acceptance criteria:**\r\n1. One\r\n2) Two more\r\nThanks, all",
            "✅ Критерии приёмки:\nOne\nTwo more\nЗаметки:\nNo",
            "AC: One\n* Two more",
            "## Acceptance criteria (AC) ✅\nThese must hold:\n### Android\n- One\n## Definition of done\n- Two\nmore",
            "Acceptance criteria\n-----\n- One\n- Two more\n\nNotes\n-----\n- No",
            &from_wiki("{panel:title=Acceptance Criteria}\n* One\n* Two more\n{panel}"),
        ] {
            assert_eq!(acceptance_criteria(text), ["One", "Two more"], "{text}");
        }
        assert_eq!(acceptance_criteria("The acceptance criteria are unclear.\n- One\n```\nAC: no\n```"), [""; 0]);
    }

    #[test]
    fn a_length_of_time_needs_its_unit() {
        let read = ["1h 30m", "PT1H30M", "1.5h", "P1DT1M", "90", "-1h", "", "1ч", "9e9h"].map(seconds);
        assert_eq!(read, [Some(5400), Some(5400), Some(5400), Some(28_860), None, None, None, None, None]);
    }
}
