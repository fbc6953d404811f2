//! Kotlin and Java source text, read with no compiler.

/// The text with the same offsets and lines, but with spaces for comments and for what is inside quotes.
pub fn without_comments_and_strings(text: &str, is_kotlin: bool) -> String {
    #[derive(Clone, Copy, PartialEq)]
    enum Inside {
        Line,
        Block,
        Quotes(&'static str),
        /// A string's `${ }`, or braces within it.
        Template,
    }
    let mut open = Vec::new();
    let mut code = String::with_capacity(text.len());
    while let Some(first) = text[code.len()..].chars().next() {
        let rest = &text[code.len()..];
        let was_code = open.is_empty();
        let mut length = first.len_utf8();
        let mut enter = |open: &mut Vec<Inside>, inside, mark: &str| {
            open.push(inside);
            length = mark.len();
        };
        match open.last().copied() {
            Some(Inside::Line) if first == '\n' => drop(open.pop()),
            Some(Inside::Block) if is_kotlin && rest.starts_with("/*") => enter(&mut open, Inside::Block, "/*"),
            Some(Inside::Block) if rest.starts_with("*/") => (_, length) = (open.pop(), 2),
            Some(Inside::Quotes(mark)) if first == '\\' && !(is_kotlin && mark.len() == 3) => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
            }
            Some(Inside::Quotes(_)) if is_kotlin && rest.starts_with("${") => enter(&mut open, Inside::Template, "${"),
            Some(Inside::Quotes(mark))
                if rest.starts_with(mark) && !(mark.len() == 3 && rest[1..].starts_with(mark)) =>
            {
                (_, length) = (open.pop(), mark.len());
            }
            Some(Inside::Quotes(mark)) if first == '\n' && mark.len() == 1 => drop(open.pop()),
            Some(Inside::Template) if first == '{' => open.push(Inside::Template),
            Some(Inside::Template) if first == '}' => drop(open.pop()),
            None | Some(Inside::Template) => {
                let quotes = ["\"\"\"", "\"", "'"].map(|mark| (mark, Inside::Quotes(mark)));
                let mut marks = [("//", Inside::Line), ("/*", Inside::Block)].into_iter().chain(quotes);
                if let Some((mark, inside)) = marks.find(|(mark, _)| rest.starts_with(mark)) {
                    enter(&mut open, inside, mark);
                }
            }
            Some(_) => {}
        }
        let opens_string = was_code && matches!(open[..], [Inside::Quotes(_)]);
        if was_code && open.is_empty() || opens_string || first == '\n' {
            code.push_str(&rest[..length]);
        } else {
            code.extend(std::iter::repeat_n(' ', length));
        }
    }
    code
}
