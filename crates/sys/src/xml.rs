//! Parsing XML that other tools wrote.

use roxmltree::{Document, Node, ParsingOptions};

const MAX_NESTING: usize = 200;

/// An error names the line and the column.
pub fn parse(text: &str) -> Result<Document<'_>, String> {
    // The parser recurses, so deep nesting would overflow its stack.
    if is_too_deep(text) {
        return Err(format!("elements are nested more than {MAX_NESTING} deep"));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text.trim_start(), options).map_err(|error| match error {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            format!("it breaks off at line {}", text.lines().count())
        }
        error => error.to_string(),
    })
}

fn is_too_deep(mut text: &str) -> bool {
    let mut depth = 0usize;
    while let Some((_, tag)) = text.split_once('<').filter(|_| depth <= MAX_NESTING) {
        let past = |end| tag.split_once(end).map_or("", |(_, rest)| rest);
        text = match tag.as_bytes() {
            [b'!', b'-', b'-', ..] => past("-->"),
            [b'!', b'[', ..] => past("]]>"),
            [b'!' | b'?', ..] => tag,
            [b'/', ..] => {
                depth = depth.saturating_sub(1);
                tag
            }
            _ => {
                depth += usize::from(!closes_itself(tag));
                tag
            }
        };
    }
    depth > MAX_NESTING
}

fn closes_itself(tag: &str) -> bool {
    let mut quote = None;
    let end = tag.bytes().position(|byte| {
        match quote {
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            Some(open) if open == byte => quote = None,
            _ => {}
        }
        byte == b'<' || (byte == b'>' && quote.is_none())
    });
    end.is_some_and(|end| tag[..end].ends_with('/'))
}

pub fn children<'a, 'text>(node: Node<'a, 'text>, name: &'a str) -> impl Iterator<Item = Node<'a, 'text>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub fn line_of(node: Node) -> usize {
    node.document().text_pos_at(node.range().start).row as usize
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn only_elements_count_as_nesting() {
        let flat = ["<b x='>'/>", "<![CDATA[at A.<init>]]>", "<!-- <c> -->", "<d></d>"].concat().repeat(300);
        assert!(parse(&format!("<a>{flat}</a>")).is_ok());
        assert!(parse(&"<a x='/>'>".repeat(100_000)).unwrap_err().contains("nested more than 200"));
        assert_eq!(parse("<a>\n<b>\n").unwrap_err(), "it breaks off at line 2");
    }
}
