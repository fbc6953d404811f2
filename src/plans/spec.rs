//! The spec: what is to be built and why, or what is broken and why.

use std::collections::{HashMap, HashSet};

use gatewalk_sys::error::Fault;
use gatewalk_sys::text::{self, without_bold};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::markdown::{self, Line, Region};
use super::{Citation, Surroundings, citation, plan};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Feature,
    Bug,
    /// One document, with the problem and one or two tasks.
    Short,
    /// The same, with the root cause of a bug.
    ShortBug,
    /// Written for another tool, in a form that is not ours to check.
    Imported,
    /// Made by `gatewalk tasks`, with no spec.
    Campaign,
}

impl Form {
    pub fn is_short(self) -> bool {
        matches!(self, Self::Short | Self::ShortBug)
    }

    pub fn is_bug(self) -> bool {
        matches!(self, Self::Bug | Self::ShortBug)
    }
}

/// What later steps take from a spec.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Spec {
    /// The chosen options, each with its reason.
    pub chosen: Vec<String>,
    pub rejected: Vec<String>,
    pub design: Option<String>,
    pub root_cause: Option<String>,
    /// A bug's symptom, and what was observed.
    pub seen: Vec<String>,
    pub apis: Vec<Api>,
    pub done_when: String,
}

impl Spec {
    /// Its "Done when", as far as the person's approval is bound to it.
    pub fn goal(&self) -> String {
        let lines = self.done_when.lines().map(|line| text::one_line(&markdown::unticked(line)));
        lines.filter(|line| !line.is_empty()).join("\n")
    }

    /// The chosen option, or the root cause.
    pub fn decision(&self) -> Option<String> {
        let chosen = self.chosen.first().map(|chosen| format!("Chosen: {chosen}"));
        chosen.or_else(|| Some(format!("Root cause: {}", self.root_cause.as_ref()?)))
    }
}

/// A line of "External APIs".
#[derive(Debug, PartialEq, Eq)]
pub struct Api {
    pub line: usize,
    pub text: String,
    pub symbol: String,
    pub evidence: Evidence,
}

/// What a line of "External APIs" cites: the text after its `docs:`, `artifact:`, `source:` or `openapi:`.
#[derive(Debug, PartialEq, Eq)]
pub enum Evidence {
    Docs(String),
    Artifact(String),
    Source(String),
    OpenApi(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Problem,
    Options,
    Design,
    Symptom,
    Expected,
    Observed,
    RootCause,
    Apis,
    Layers,
    DoneWhen,
}

impl Part {
    fn of(form: Form) -> &'static [Self] {
        use Part::*;
        match form {
            Form::Feature | Form::Short => &[Problem, Options, Design, Apis, Layers, DoneWhen],
            Form::ShortBug => &[Problem, RootCause, Apis, Layers, DoneWhen],
            Form::Bug => &[Symptom, Expected, Observed, RootCause, Apis, Layers, DoneWhen],
            Form::Imported | Form::Campaign => &[],
        }
    }

    /// Any other section is left out where it does not apply.
    fn is_required(self, form: Form) -> bool {
        match self {
            Self::Options | Self::Design | Self::Apis | Self::Layers => false,
            Self::DoneWhen => !form.is_short(),
            _ => true,
        }
    }

    /// The heading, and what belongs under it.
    fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Problem => ("Problem", "say who needs what, and why"),
            Self::Options => (
                "Options",
                "where there was a real choice, write `- Chosen: X, because ...` and `- Rejected: Y, because ...`",
            ),
            Self::Design => ("Design", "name the units and their interfaces, how the data flows, and what errors do"),
            Self::Symptom => ("Symptom", "say what goes wrong, and how to make it happen"),
            Self::Expected => {
                ("Expected", "say what should happen, and add `Source:` with the docs, code or person that promises it")
            }
            Self::Observed => ("Observed", "say what you saw happen instead"),
            Self::RootCause => {
                ("Root cause", "name the cause, with evidence: a `path:line` or the output that shows it")
            }
            Self::Apis => (
                "External APIs",
                "list each as - `symbol` - docs: URL (or artifact: GROUP:NAME:VERSION, or source: PATH)",
            ),
            Self::Layers => ("Layers", "list each as - layer - Conforms to: `EXAMPLE` (see `gatewalk rules list`)"),
            Self::DoneWhen => ("Done when", "say what can be seen to hold when the work is finished"),
        }
    }
}

/// What a ticket or a crash gives a spec to start with. It is other people's text, and goes in so that it stays text.
#[derive(Default)]
pub struct Seed {
    /// Each quotation below a sentence of ours.
    pub quotes: Vec<(String, String)>,
    pub criteria: Vec<String>,
}

impl Seed {
    const MAX_QUOTE_BYTES: usize = 6000;
    const MAX_CRITERIA: usize = 50;

    fn text_for(&self, part: Part) -> String {
        let quote = |(lead, words): &(String, String)| {
            let words =
                text::clip(words.trim(), Self::MAX_QUOTE_BYTES).replace("\r\n", "\n").replace(['\r', '\x1b'], " ");
            format!("{lead}\n\n{}\n", text::fenced("text", &words))
        };
        let criterion = |words: &String| {
            format!("- {}\n", text::escaped(words).replace("<!--", "<! --").trim_start_matches(['#', '~', ' ']))
        };
        match part {
            Part::Problem | Part::Symptom => self.quotes.iter().map(quote).join("\n"),
            Part::DoneWhen => self.criteria.iter().take(Self::MAX_CRITERIA).map(criterion).collect(),
            _ => String::new(),
        }
    }
}

pub fn skeleton(title: &str, form: Form, seed: &Seed) -> String {
    let section = |part: &Part| {
        let ((heading, what), is_required, given) = (part.describe(), part.is_required(form), seed.text_for(*part));
        let note = if is_required { "" } else { "; leave this out if it does not apply" };
        match given.is_empty() {
            true => (is_required || !form.is_short()).then(|| format!("\n## {heading}\n<!-- {what}{note} -->\n")),
            false => Some(format!("\n## {heading}\n{given}")),
        }
    };
    format!("# {title}\n{}", Part::of(form).iter().filter_map(section).join(""))
}

/// Reads what can be read, and lists every fault in line order.
pub fn read(text: &str, file: &str, form: Form, around: &Surroundings) -> (Spec, Vec<Fault>) {
    let mut faults = Vec::new();
    let mut lines = markdown::lines(text, file, &mut faults);
    if form.is_short() {
        // The tasks are the plan's, whose reader also reports what is wrong with the file as a whole.
        let (_, tasks) = plan::sections(&lines);
        let in_tasks: HashSet<_> = tasks.iter().flat_map(|task| task.lines).map(|line| line.number).collect();
        lines.retain(|line| !in_tasks.contains(&line.number));
        faults.clear();
    }
    let mut reader = SpecReader { file, around, form, spec: Spec::default(), faults };
    let starts: Vec<_> = Part::of(form).iter().map(|&part| (part, find_heading(&lines, part))).collect();
    for &(part, start) in &starts {
        let (heading, what) = part.describe();
        let Some((start, level)) = start else {
            if part.is_required(form) {
                let missing = format!("there is no \"{heading}\" section");
                reader.fault(lines.len().max(1), missing, format!("add `## {heading}` and {what}"));
            }
            continue;
        };
        let ends_here = |at: &usize| {
            starts.iter().any(|(_, other)| other.is_some_and(|(other, _)| other == *at))
                || lines[*at].heading().is_some_and(|(other, _)| other <= level.min(6))
        };
        let end = (start + 1..lines.len()).find(ends_here).unwrap_or(lines.len());
        reader.section(part, lines[start].number, &lines[start + 1..end]);
    }
    reader.faults.sort_by_key(|fault| fault.line);
    (reader.spec, markdown::with_invisible_cause(text, file, reader.faults))
}

/// The index and level of a part's heading. "Options considered" will do where there is no "Options".
fn find_heading(lines: &[Line], part: Part) -> Option<(usize, usize)> {
    let name = part.describe().0;
    let candidates = lines.iter().enumerate().filter_map(|(at, line)| {
        let (level, words) = line.heading()?;
        let words = markdown::after_separator(words.trim_start_matches(|c: char| !c.is_alphabetic()));
        let rest = markdown::after_word(words, name.trim_end_matches('s'))?;
        let exact = rest.is_empty() || rest.eq_ignore_ascii_case("s");
        // The title on top may well begin like a section.
        let is_title = level == 1 && lines[..at].iter().all(Line::is_blank);
        (exact || !is_title).then_some(((!exact, is_title), (at, level)))
    });
    candidates.min().map(|(_, found)| found)
}

struct SpecReader<'a> {
    file: &'a str,
    around: &'a Surroundings<'a>,
    form: Form,
    spec: Spec,
    faults: Vec<Fault>,
}

impl SpecReader<'_> {
    fn fault(&mut self, line: usize, message: impl Into<String>, fix: impl Into<String>) {
        self.faults.push(Fault::new(self.file, line, message, fix));
    }

    fn section(&mut self, part: Part, number: usize, body: &[Line]) {
        let (heading, what) = part.describe();
        let text = markdown::join(body);
        if !part.is_required(self.form) && (text.trim().is_empty() || markdown::says_none(&text)) {
            return;
        }
        if markdown::is_placeholder(&text) {
            return self.fault(number, format!("\"{heading}\" is empty"), what);
        }
        match part {
            Part::Problem => {}
            Part::Design => self.spec.design = Some(text),
            Part::Symptom | Part::Observed => self.spec.seen.push(text),
            Part::Options => self.options(number, body),
            Part::Expected if !points_somewhere(&text, &["source", "docs", "per ", "according to"]) => {
                self.fault(number, "\"Expected\" names no source", what);
            }
            Part::Expected => {}
            Part::RootCause if !points_somewhere(&text, &["evidence"]) => {
                self.fault(number, "\"Root cause\" gives no evidence", what);
            }
            Part::RootCause => self.spec.root_cause = Some(text),
            Part::Apis => entries(body).into_iter().for_each(|(number, entry)| self.api(number, entry)),
            Part::Layers => entries(body).into_iter().for_each(|(number, entry)| self.layer(number, &entry)),
            Part::DoneWhen => self.spec.done_when = text,
        }
    }

    fn options(&mut self, number: usize, body: &[Line]) {
        (self.spec.chosen, self.spec.rejected) = (options(body, "chosen"), options(body, "rejected"));
        if self.spec.chosen.is_empty() {
            self.fault(number, "no option is chosen", "add `- Chosen: X, because ...`, or leave the section out");
        }
    }

    fn api(&mut self, number: usize, entry: String) {
        let given = |label| markdown::find_label(&entry, label).filter(|value| !markdown::is_placeholder(value));
        let is_coordinate = |value: &str| value.split_whitespace().next().is_some_and(|word| word.contains([':', '@']));
        let fix = "end the line with docs: URL, artifact: GROUP:NAME:VERSION or source: PATH";
        let first_word = |text: &str| {
            let word =
                text.strip_prefix('`').and_then(|code| code.split('`').next()).or(text.split_whitespace().next());
            word.unwrap_or_default().trim_end_matches(['.', ',', ';']).to_owned()
        };
        let named = entry.trim_start_matches(['*', '_']);
        if let Some(description) = given("openapi") {
            let route = regex!(r"^(?i:[a-z]+) +/[^\s*]*")
                .find(named)
                .map(|route| route.as_str().trim_end_matches([':', ',']).into());
            let symbol = route.unwrap_or_else(|| first_word(named).trim_matches(['*', ':']).into());
            let evidence = Evidence::OpenApi(first_word(description));
            return self.spec.apis.push(Api { line: number, text: entry, symbol, evidence });
        }
        // What can be checked against the pinned version comes first.
        let evidence = match (given("artifact"), given("source"), given("docs")) {
            (Some(artifact), ..) if is_coordinate(artifact) => Evidence::Artifact(first_word(artifact)),
            (_, Some(place), _) => Evidence::Source(first_word(place)),
            (.., Some(page)) if page.contains("://") => Evidence::Docs(page.into()),
            (.., Some(_)) => return self.fault(number, "`docs:` is followed by no URL", fix),
            (Some(_), ..) => return self.fault(number, "`artifact:` names no version", fix),
            _ => return self.fault(number, "this API has no evidence", fix),
        };
        let named = first_word(named);
        let symbol = named.split(['(', '<']).next().unwrap_or_default().trim_matches(['@', '*', ':']).into();
        self.spec.apis.push(Api { line: number, text: entry, symbol, evidence });
    }

    fn layer(&mut self, number: usize, entry: &str) {
        let cited =
            Citation::LABELS.iter().find_map(|label| Some(Citation::new(label, markdown::find_label(entry, label)?)));
        match cited {
            Some(citation) => self.faults.extend(citation.faults(self.file, number, self.around)),
            None => self.fault(number, "this layer cites nothing", format!("end the line with {}", citation::FORMS)),
        }
    }
}

/// The options with this label. Each runs on over the lines that are wrapped or indented below it, or under its heading.
fn options(body: &[Line], label: &str) -> Vec<String> {
    fn stated<'a>(line: &'a Line, label: &str) -> Option<&'a str> {
        line.field(label).or_else(|| markdown::after_label(line.heading()?.1, label))
    }
    let is_option = |line: &Line| ["chosen", "rejected"].iter().any(|label| stated(line, label).is_some());
    let option = |(at, first): (usize, &Line)| {
        let value = stated(first, label).filter(|value| !markdown::is_placeholder(value))?;
        let is_headed = first.heading().is_some();
        let belongs = |line: &&Line| {
            let is_below = !line.is_blank() && (line.indent() > first.indent() || line.item().is_none());
            !is_option(line) && line.heading().is_none() && (is_headed || is_below)
        };
        let mut more =
            body[at + 1..].iter().take_while(belongs).map(|line| line.text.trim()).filter(|text| !text.is_empty());
        let more = more.join(" ");
        let joint = if is_headed && !more.is_empty() { " -" } else { "" };
        Some(without_bold(format!("{value}{joint} {more}").trim_end()))
    };
    let others = body.iter().filter(|line| line.region == Region::Prose && !is_option(line));
    let others: Vec<_> = others.map(|line| without_bold(line.text.trim_start_matches(['#', '-', '*', ' ']))).collect();
    let listed: HashMap<_, _> =
        others.iter().rev().filter_map(|line| lettered(line)).filter(|(_, text)| !text.is_empty()).collect();
    // "B, because ..." means nothing away from the list that says what B is.
    let spelled_out = |option: String| match lettered(&option).map(|(letter, rest)| (listed.get(&letter), rest)) {
        Some((Some(text), rest)) if rest.is_empty() || rest.starts_with(',') => {
            format!("{}{rest}", text.trim_end_matches('.'))
        }
        Some((Some(text), rest)) => format!("{} - {rest}", text.trim_end_matches('.')),
        Some((None, rest)) if !rest.is_empty() && !rest.starts_with([',', '(']) && !rest.starts_with("because") => {
            rest.into()
        }
        _ => option,
    };
    body.iter().enumerate().filter_map(option).map(spelled_out).collect()
}

/// The `B` of `Option B: text`, `B) text` or `B, because`, and what follows it.
fn lettered(text: &str) -> Option<(char, &str)> {
    let named =
        ["option ", "approach ", "Вариант ", "вариант "].iter().find_map(|word| markdown::after_word(text, word));
    let mut rest = named.unwrap_or(text).trim_start_matches('(').chars();
    let letter = rest.next().filter(|letter| letter.is_uppercase() || letter.is_ascii_digit())?;
    let rest = rest.as_str();
    let marks = [". ", ": ", ") ", "), ", ", ", " - ", " – ", " — ", " (", " because "];
    (matches!(rest, "" | "." | ")") || marks.iter().any(|mark| rest.starts_with(mark)))
        .then(|| (letter, markdown::after_separator(rest)))
}

/// Whether `text` holds something that a reader could look up: code, a link, a line, or one of `words`.
fn points_somewhere(text: &str, words: &[&str]) -> bool {
    let lower = text.to_lowercase();
    let has_line_number =
        lower.as_bytes().windows(3).any(|w| w[0].is_ascii_alphabetic() && w[1] == b':' && w[2].is_ascii_digit());
    let has_word = |word: &&str| {
        lower.match_indices(*word).any(|(at, _)| {
            !lower[..at].ends_with(char::is_alphabetic) && lower[at + word.len()..].contains(char::is_alphanumeric)
        })
    };
    has_line_number || text.contains('`') || text.contains("://") || words.iter().any(has_word)
}

/// A section's list items with what is indented below them, or else its plain lines.
fn entries(body: &[Line]) -> Vec<(usize, String)> {
    let prose: Vec<_> = body.iter().filter(|line| line.region == Region::Prose && !line.is_blank()).collect();
    let Some(depth) = prose.iter().filter(|line| line.item().is_some()).map(|line| line.indent()).min() else {
        return prose.iter().map(|line| (line.number, line.text.trim().to_owned())).collect();
    };
    let mut entries: Vec<(usize, String)> = Vec::new();
    for line in prose {
        match (line.item(), entries.last_mut()) {
            (Some(item), _) if line.indent() == depth => entries.push((line.number, item.to_owned())),
            (item, Some((_, entry))) if line.indent() > depth => {
                entry.push(' ');
                entry.push_str(item.unwrap_or(line.text.trim()));
            }
            _ => {}
        }
    }
    entries
}
