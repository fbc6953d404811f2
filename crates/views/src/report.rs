//! The findings on one screen, or on a layout in several configurations.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use serde::Serialize;

use super::annotate::annotate;
use super::canvas::Canvas;
use super::check::{Finding, Rule, Terms, check};
use super::select;
use super::source::Opened;

#[derive(Default, Serialize)]
pub struct Report {
    pub findings: Vec<Numbered>,
    /// The rules that could not be checked, each with the reason.
    unchecked: BTreeMap<Rule, &'static str>,
    ignored: usize,
    /// A picture for each screen that has findings.
    pub annotated: Vec<PathBuf>,
    notes: Vec<String>,
    screens: usize,
}

#[derive(Serialize)]
pub struct Numbered {
    /// The finding's number in the annotated picture.
    number: usize,
    configuration: Option<String>,
    #[serde(flatten)]
    finding: Finding,
}

impl Report {
    pub fn of(screens: &[Opened], terms: &Terms, annotates: bool) -> Result<Self> {
        // An exempted view may be in only some configurations; one that is in none is a typo.
        for view in terms.exemptions.iter().filter_map(|exemption| exemption.view.as_deref()) {
            let found = screens.iter().map(|opened| select::all(&opened.screen.nodes(), view).map(drop));
            found.reduce(Result::or).transpose()?;
        }
        let mut report = Self { screens: screens.len(), ..Self::default() };
        for Opened { screen, image, notes } in screens {
            let picture = image.as_deref().filter(|_| screen.render.is_some()).map(Canvas::read).transpose()?;
            let (verdict, first) = (check(screen, picture.as_ref(), terms), report.findings.len() + 1);
            if annotates && !verdict.findings.is_empty() {
                let missing = || Problem::usage("there is no picture beside this tree").hint("name it with --image");
                report.annotated.push(annotate(image.as_ref().ok_or_else(missing)?, screen, &verdict.findings, first)?);
            }
            let configuration = screen.render.as_ref().map(|render| &render.configuration);
            let numbered = |(number, finding)| Numbered { number, configuration: configuration.cloned(), finding };
            report.findings.extend((first..).zip(verdict.findings).map(numbered));
            report.unchecked.extend(verdict.unchecked);
            report.ignored += verdict.ignored;
            report.notes.extend(notes.iter().filter(|note| !report.notes.contains(note)).cloned().collect::<Vec<_>>());
        }
        Ok(report)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for same in self.findings.chunk_by(|a, b| a.configuration == b.configuration) {
            same[0].configuration.iter().filter(|_| self.screens > 1).try_for_each(|it| writeln!(f, "At {it}:"))?;
            for Numbered { number, finding: Finding { rule, view, message, .. }, .. } in same {
                let source = view.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
                writeln!(f, "{number}. {rule}: {view} {message}{source}")?;
            }
        }
        match self.findings.len() {
            0 => f.write_str("No findings")?,
            1 => f.write_str("1 finding")?,
            count => write!(f, "{count} findings")?,
        }
        if self.screens > 1 {
            write!(f, " in {} configurations", self.screens)?;
        }
        if self.ignored > 0 {
            write!(f, ", {} ignored", self.ignored)?;
        }
        f.write_str(".")?;
        for same in self.unchecked.iter().collect::<Vec<_>>().chunk_by(|a, b| a.1 == b.1) {
            let rules: Vec<_> = same.iter().map(|(rule, _)| rule.to_string()).collect();
            write!(f, "\nNot checked: {} ({}).", rules.join(", "), same[0].1)?;
        }
        self.annotated.iter().try_for_each(|image| write!(f, "\nAnnotated: {}", image.display()))?;
        self.notes.iter().try_for_each(|note| write!(f, "\nNote: {note}"))
    }
}
