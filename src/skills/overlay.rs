//! The overlay format: plain Markdown under `## Extend: Block` and `## Replace: Block` headings.

use std::ops::Range;

use gatewalk_sys::error::{Fault, nearest};
use pulldown_cmark::{Event, Parser, Tag};
use strum::EnumString;

use super::blocks::{self, Body, Heading};

const MAX_HEADINGS: usize = 200;

const FORM: &str = "`## Extend: BLOCK` or `## Replace: BLOCK`";

#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Verb {
    Extend,
    Replace,
}

pub struct Edit {
    pub verb: Verb,
    pub block: String,
    pub line: usize,
    text: String,
}

fn directive(title: &str) -> Option<(Verb, &str)> {
    let (verb, block) = title.split_once(':')?;
    Some((verb.trim().parse().ok()?, block.trim()))
}

/// Reads an overlay. Text that would be dropped, or land in the wrong block, is a fault.
pub fn parse(file: &str, text: &str, faults: &mut Vec<Fault>) -> Vec<Edit> {
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    let mut fault = |offset, message: &str, fix: &str| faults.push(Fault::new(file, line_at(offset), message, fix));

    // A heading put after the text is lost only in a fence or comment that is still open.
    let mut headings = blocks::headings(&format!("{text}\n\n# end"));
    if headings.pop_if(|last| last.span.start > text.len()).is_none() {
        let opened = top_level(text).last().map_or(0, |(_, span)| span.start);
        fault(opened, "this code fence or comment is never closed", "close it");
        return Vec::new();
    }
    if let Some(extra) = headings.get(MAX_HEADINGS) {
        fault(extra.span.start, &format!("more than {MAX_HEADINGS} headings"), "move the depth into a reference file");
        return Vec::new();
    }
    headings.iter_mut().for_each(|heading| heading.span.end = heading.span.end.min(text.len()));

    let is_directive = |heading: &Heading| directive(&heading.title).is_some();
    let (starts, others): (Vec<_>, Vec<_>) = headings.into_iter().partition(is_directive);
    let (first, level) = starts.first().map_or((text.len(), 2), |first| (first.span.start, first.level));
    let is_title = |event: &Event| matches!(event, Event::Start(Tag::Heading { .. } | Tag::HtmlBlock) | Event::Rule);
    if let Some((_, span)) = top_level(&text[..first]).find(|(event, _)| !is_title(event)) {
        fault(span.start, "this text belongs to no block", &format!("put it under {FORM}, or in an HTML comment"));
    }
    let title = others.first().filter(|title| title.span.start < first && (title.level == 1 || title.level < level));
    let strays = others.iter().skip(title.iter().count());
    for stray in strays.filter(|other| other.span.start < first || other.level <= level) {
        let fix = format!("write {FORM}, or make it a deeper heading to keep it as text");
        fault(stray.span.start, &format!("the heading `{}` names no block", stray.title), &fix);
    }
    let paragraphs = top_level(text).filter(|(event, _)| matches!(event, Event::Start(Tag::Paragraph | Tag::List(_))));
    for (_, span) in paragraphs {
        let mut lines = text[span.clone()].match_indices('\n').map(|(at, _)| span.start + at + 1).chain([span.start]);
        let unspaced = |&at: &usize| {
            text[at..span.end]
                .lines()
                .next()
                .and_then(|line| directive(line.strip_prefix('#')?.trim_start_matches('#')))
                .is_some()
        };
        if let Some(offset) = lines.find(unspaced) {
            fault(offset, "this line is not a heading", "put a space after the `#` signs");
            break;
        }
    }

    let edits = blocks::sections(text, &starts).filter_map(|(heading, section)| {
        let (verb, block) = directive(&heading.title)?;
        Some(Edit { verb, block: block.into(), line: line_at(heading.span.start), text: section.into() })
    });
    edits.collect()
}

/// How each outermost paragraph, list, fence or heading opens, and where.
fn top_level(text: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let mut covered = 0;
    Parser::new(text).into_offset_iter().filter_map(move |(event, span)| {
        let is_new = span.start >= covered;
        covered = covered.max(span.end);
        is_new.then_some((event, span))
    })
}

impl Edit {
    /// Changes the named block of `body`, which belongs to the skill or agent `owner`.
    pub fn apply(&self, file: &str, owner: &str, body: &mut Body) -> Result<(), Fault> {
        let Some(block) = body.blocks.iter_mut().find(|block| blocks::same_name(&block.name, &self.block)) else {
            let names: Vec<_> = body.names().collect();
            let fix = match nearest(&self.block, body.names()) {
                Some(name) => format!("did you mean `{name}`?"),
                None if names.is_empty() => "it has no `##` sections to change; delete this file".into(),
                None => format!("use one of: {}", names.join(", ")),
            };
            return Err(Fault::new(file, self.line, format!("{owner} has no block `{}`", self.block), fix));
        };
        match (self.verb, &mut block.text) {
            (Verb::Extend, Some(_)) if self.text.is_empty() => {}
            (Verb::Extend, Some(text)) => text.extend(["\n\n", &self.text]),
            (_, text) => *text = Some(self.text.clone()).filter(|text| !text.is_empty()),
        }
        Ok(())
    }
}
