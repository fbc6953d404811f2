//! Parsing XML that other tools wrote.

use roxmltree::{Document, Node, ParsingOptions};

const MAX_NESTING: usize = 200;

/// Parses `text`. An error names the line and the column.
pub fn parse(text: &str) -> Result<Document<'_>, String> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options).map_err(|error| match error {
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            format!("it breaks off at line {}", text.lines().count())
        }
        error => error.to_string(),
    })?;
    // The parser takes any depth, but callers that recurse into the tree would overflow their stack.
    let is_too_deep = |node: Node| node.is_element() && node.ancestors().nth(MAX_NESTING + 1).is_some();
    if document.descendants().any(is_too_deep) {
        return Err(format!("elements are nested more than {MAX_NESTING} deep"));
    }
    Ok(document)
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
    fn deep_nesting_is_an_error_and_no_overflow() {
        let nested = |depth| "<a>".repeat(depth) + "text" + &"</a>".repeat(depth);
        assert!(parse(&nested(200)).is_ok());
        for depth in [201, 100_000] {
            assert_eq!(parse(&nested(depth)).unwrap_err(), "elements are nested more than 200 deep");
        }
        assert_eq!(parse(&"<a>\n".repeat(100_000)).unwrap_err(), "it breaks off at line 100000");
    }
}
