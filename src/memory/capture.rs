//! The entries that a finished change leaves.

use gatewalk_crash::signature;
use gatewalk_sys::text;

use super::entry::{Entry, Kind, MAX_BODY_BYTES};
use crate::plans::spec::Spec;
use crate::work::change::{Change, Origin};

const MAX_TITLE_BYTES: usize = 160;
const MAX_PATHS: usize = 10;
pub const MAX_OPTIONS: usize = 10;
const MAX_LESSONS: usize = 10;

/// What sets an option apart from its reason.
const REASONS: [&str; 14] = [
    "because",
    " since ",
    ", as ",
    " due to ",
    ", which ",
    "потому что",
    "так как",
    "поскольку",
    " т.к.",
    " из-за ",
    " — ",
    " – ",
    " - ",
    ". ",
];
/// What starts a reason that stays in the title.
const PURPOSES: [&str; 5] = [" so that ", ", so ", " to avoid ", " in order to ", " чтобы "];
/// Abbreviations, whose full stop ends no sentence.
const SHORT_FORMS: [&str; 5] = ["e.g", "i.e", "vs", "т.е", "напр"];
/// What stands for a rejected option where there was no other way.
const NO_OPTION: [&str; 4] = ["none", "nothing", "n/a", "нет"];
const CRASH_WORDS: [&str; 9] = ["crash", "exception", "panic", " anr", "пада", "упал", "краш", "крэш", "вылет"];

/// The entries for a finished change. `files` are those that it changed and that still exist, and `lessons` is the text
/// of its `knowledge.md`.
pub fn drafts(change: &Change, spec: &Spec, files: &[String], lessons: &str) -> Vec<Entry> {
    let draft = |kind, title: &str, body: &str| entry(kind, title, body, &change.name, &change.origin, files);
    let title = &change.title;
    let mut drafts = Vec::new();
    let is_real = |option: &&String| !NO_OPTION.contains(&subject(option).to_lowercase().as_str());
    // With no alternative and no reason, an option says only what the code already shows.
    let had_alternative = spec.rejected.iter().any(|option| is_real(&option));
    let is_decision = |option: &&String| had_alternative || states_reason(option);
    for option in spec.chosen.iter().filter(is_decision).take(MAX_OPTIONS) {
        drafts.push(draft(Kind::Decision, subject(option), &format!("{option}\n\nChosen for: {title}")));
    }
    for option in spec.rejected.iter().filter(is_real).take(MAX_OPTIONS) {
        // If several options were chosen, it is not known which one replaced this one.
        let instead = spec
            .chosen
            .first()
            .filter(|_| spec.chosen.len() == 1)
            .map(|chosen| format!("\nChosen instead: {}", subject(chosen)));
        let body = format!("{option}\n\nRejected for: {title}{}", instead.unwrap_or_default());
        drafts.push(draft(Kind::Rejected, subject(option), &body));
    }
    if let Some(cause) = &spec.root_cause {
        let mut seen = spec.seen.join("\n\n");
        // The spec's author may have rewritten the symptom, and a long one would be cut before its trace.
        if let Some(trace) = change.origin.crash.as_ref().map(|trace| text::fenced("text", trace)) {
            seen = format!("{trace}\n\n{}", seen.replace(&trace, "").trim());
        }
        let body = format!("Root cause: {cause}\n\n{}", seen.trim_end());
        let words = format!("{title} {}", spec.seen.join(" ")).to_lowercase();
        let is_crash =
            CRASH_WORDS.iter().any(|word| words.contains(word)) || !signature::split(&body).causes.is_empty();
        drafts.push(draft(if is_crash { Kind::Crash } else { Kind::Solution }, title, &body));
    }
    let lessons =
        lessons.lines().map(|line| text::without_bold(line).trim().trim_start_matches(['-', '*', ' ']).to_owned());
    let newest = lessons.filter(|line| line.contains(char::is_alphabetic) && !line.starts_with('#')).rev();
    // A lesson is as often about the build as about the files, so it does not go stale with them.
    let lesson = |lesson: String| {
        let body = if lesson.len() > MAX_TITLE_BYTES { lesson.as_str() } else { "" };
        Entry { paths: Vec::new(), ..draft(Kind::Solution, &lesson, body) }
    };
    drafts.extend(newest.take(MAX_LESSONS).map(lesson));
    drafts
}

/// The entry for a crash that was then fixed in the quick lane. `why` is that fix's reason.
pub fn of_quick_fix(why: &str, origin: &Origin, files: &[String]) -> Option<Entry> {
    let body = format!("Fixed in {}.\n\n{}", text::short_list(files), text::fenced("text", origin.crash.as_ref()?));
    Some(entry(Kind::Crash, why, &body, "quick fix", origin, files))
}

fn entry(kind: Kind, title: &str, body: &str, source: &str, origin: &Origin, files: &[String]) -> Entry {
    let ticket = origin.ticket.as_ref().map(|key| format!("\n\nTicket: {key}")).unwrap_or_default();
    let body = format!("{}{ticket}", text::clip(body, MAX_BODY_BYTES - ticket.len()));
    let entry = Entry::draft(kind, &text::clip(&text::one_line(title), MAX_TITLE_BYTES), body.trim_start(), source);
    Entry { paths: files.iter().take(MAX_PATHS).cloned().collect(), ..entry }
}

fn states_reason(option: &str) -> bool {
    let has_words_after_subject = option[subject(option).len()..].contains(char::is_alphanumeric);
    has_words_after_subject || PURPOSES.iter().any(|purpose| option.contains(purpose))
}

/// An option without its reason.
pub fn subject(option: &str) -> &str {
    let is_open = |before: &str| {
        before.matches('`').count() % 2 == 1 || before.matches('(').count() > before.matches(')').count()
    };
    let head = &option[..option.floor_char_boundary(2 * MAX_TITLE_BYTES)];
    let cuts = REASONS.iter().flat_map(|reason| head.match_indices(reason)).map(|(at, _)| &option[..at]);
    let is_short_for = |before: &str| before.rsplit([' ', '(']).next().is_some_and(|word| SHORT_FORMS.contains(&word));
    // A reason in brackets is cut off together with its brackets.
    let cuts = cuts.filter(|before| !is_short_for(before)).filter_map(|before| match is_open(before) {
        true => before.rsplit_once(" (").map(|(before, _)| before).filter(|before| !is_open(before)),
        false => Some(before),
    });
    let subject = cuts.filter(|before| !before.is_empty()).min_by_key(|before| before.len()).unwrap_or(option);
    subject.trim_end_matches([' ', ',', '.', ';', ':', '—', '–', '-'])
}
