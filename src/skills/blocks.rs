//! Markdown cut at its headings. Each `##` section of a skill is a block that an overlay can name.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// A heading that stands outside any code fence, quote or list.
pub struct Heading {
    pub level: usize,
    /// The heading's words, without their markup.
    pub title: String,
    pub span: Range<usize>,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let mut found: Vec<Heading> = Vec::new();
    let mut depth = 0;
    for (event, span) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if let (0, Tag::Heading { level, .. }) = (depth, tag) {
                    found.push(Heading { level: level as usize, title: String::new(), span });
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Text(words) | Event::Code(words) => {
                if let Some(heading) = found.last_mut().filter(|heading| heading.span.contains(&span.start)) {
                    heading.title.push_str(&words);
                }
            }
            _ => {}
        }
    }
    found
}

/// Each of `headings` with the text between it and the next of them.
pub fn sections<'a>(text: &'a str, headings: &'a [Heading]) -> impl Iterator<Item = (&'a Heading, &'a str)> {
    let ends = headings.iter().skip(1).map(|next| next.span.start).chain([text.len()]);
    headings.iter().zip(ends).map(|(heading, end)| (heading, without_blank_edges(&text[heading.span.end..end])))
}

fn without_blank_edges(text: &str) -> &str {
    let indent = text.len() - text.trim_start().len();
    text[text[..indent].rfind('\n').map_or(0, |newline| newline + 1)..].trim_end()
}

pub struct Block {
    pub name: String,
    heading: String,
    /// `None` once an overlay has taken the block out. A later overlay can still fill it.
    pub text: Option<String>,
}

/// Letter case, spaces and punctuation do not tell the names of blocks apart.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}

/// A skill's body: what comes before the first block, then the blocks.
pub struct Body {
    opening: String,
    pub blocks: Vec<Block>,
}

impl Body {
    pub fn split(text: &str) -> Self {
        let mut starts = headings(text);
        starts.retain(|heading| heading.level == 2);
        let opening = without_blank_edges(&text[..starts.first().map_or(text.len(), |first| first.span.start)]);
        let blocks = sections(text, &starts).map(|(heading, section)| Block {
            name: heading.title.clone(),
            heading: text[heading.span.clone()].trim_end().into(),
            text: Some(section.into()),
        });
        Self { opening: opening.into(), blocks: blocks.collect() }
    }

    pub fn join(&self) -> String {
        let blocks = self.blocks.iter().filter_map(|block| Some([block.heading.as_str(), block.text.as_deref()?]));
        let parts = [self.opening.as_str()].into_iter().chain(blocks.flatten()).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n\n") + "\n"
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(|block| block.name.as_str())
    }
}
