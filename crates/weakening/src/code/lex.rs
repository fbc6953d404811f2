//! Cuts the seven languages into tokens, and drops their comments.

use crate::excerpt::Line;
use crate::paths::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Word,
    Number,
    /// A string, without its quotes.
    Text,
    /// One line of a string that has several, trimmed.
    TextLine,
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: Class,
    pub line: usize,
    /// The first token of a line has the line's indent.
    pub indent: Option<u16>,
    pub is_changed: bool,
    /// What opens a piece of code within this string, as `${` does in Kotlin.
    pub interpolation: Option<&'static str>,
    pub follows_gap: bool,
}

impl Token<'_> {
    /// The text without the names that are interpolated into it, since those are code and no part of the value.
    pub fn fixed_text(&self) -> String {
        let Some(opener) = self.interpolation else { return self.text.into() };
        let is_in_name = |c: char| c.is_alphabetic() || c == '_';
        let mut pieces = self.text.split(opener);
        let mut fixed = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = match opener {
                "$" if !piece.starts_with('{') => piece.find(|c| !is_in_name(c)).unwrap_or(piece.len()),
                "\\(" => piece.find(')').unwrap_or(0),
                _ => piece.find('}').unwrap_or(0),
            };
            let (code, rest) = piece.split_at(end);
            fixed.extend([opener, &code.replace(is_in_name, ""), rest]);
        }
        fixed
    }
}

/// What an earlier line left open.
enum Open {
    Comment,
    Text { closer: String, has_escapes: bool },
}

pub fn tokens<'a>(lines: &[Line<'a>], language: Language) -> Vec<Token<'a>> {
    let mut lexer = Lexer { language, tokens: Vec::new(), open: None, interpolation: None };
    let mut follows_gap = false;
    for line in lines {
        if line.is_heading() {
            (lexer.open, follows_gap) = (None, true);
        }
        let mut rest = line.text.trim_start();
        let mut indent = lexer.open.is_none().then(|| u16::try_from(line.text.len() - rest.len()).unwrap_or(u16::MAX));
        while !rest.is_empty() {
            if let Some((class, text)) = lexer.next(&mut rest) {
                let (indent, follows_gap) = (indent.take(), std::mem::take(&mut follows_gap));
                let Line { number: line, is_changed, .. } = *line;
                let interpolation = lexer.interpolation.filter(|_| matches!(class, Class::Text | Class::TextLine));
                lexer.tokens.push(Token { text, class, line, indent, is_changed, interpolation, follows_gap });
            }
            rest = rest.trim_start();
        }
    }
    lexer.tokens
}

struct Lexer<'a> {
    language: Language,
    tokens: Vec<Token<'a>>,
    open: Option<Open>,
    /// That of the latest string.
    interpolation: Option<&'static str>,
}

impl<'a> Lexer<'a> {
    /// Takes something off `rest`, and returns it unless it is a comment.
    fn next(&mut self, rest: &mut &'a str) -> Option<(Class, &'a str)> {
        if let Some(open) = self.open.take() {
            return self.resume(open, rest);
        }
        let is_python = self.language == Language::Python;
        match rest.as_bytes() {
            [b'#', ..] if is_python => *rest = "",
            [b'/', b'/', ..] if !is_python => *rest = "",
            [b'/', b'*', ..] if !is_python => (self.open, *rest) = (Some(Open::Comment), &rest[2..]),
            [b'\\'] => *rest = "",
            _ => return self.text(rest).or_else(|| Some(plain(rest))),
        }
        None
    }

    fn resume(&mut self, open: Open, rest: &mut &'a str) -> Option<(Class, &'a str)> {
        let (inside, is_closed) = match &open {
            Open::Comment => take_through(rest, "*/", false),
            Open::Text { closer, has_escapes } => take_through(rest, closer, *has_escapes),
        };
        let token = matches!(open, Open::Text { .. }).then(|| (Class::TextLine, inside.trim()));
        self.open = (!is_closed).then_some(open);
        token
    }

    /// A string, a character or a regular expression, if `rest` starts with one.
    fn text(&mut self, rest: &mut &'a str) -> Option<(Class, &'a str)> {
        use Language::*;
        let is_prefix = |byte: &u8| match self.language {
            Python => b"rbfu".contains(byte),
            Rust => b"rb#".contains(byte),
            Swift => *byte == b'#',
            _ => false,
        };
        let (prefix, quoted) = rest.split_at(rest.bytes().take(8).take_while(is_prefix).count());
        let (quote, spans_lines) = match quoted.as_bytes() {
            [b'"', b'"', b'"', ..] if !matches!(self.language, Rust | Go | JavaScript) => ("\"\"\"", true),
            [b'\'', b'\'', b'\'', ..] if self.language == Python => ("'''", true),
            [b'"', ..] => ("\"", self.language == Rust),
            // In Rust this may be a lifetime.
            [b'\'', second, ..] if self.language != Rust || *second == b'\\' || quoted.chars().nth(2) == Some('\'') => {
                ("'", false)
            }
            [b'`', ..] => ("`", matches!(self.language, Go | JavaScript)),
            [b'/', ..] if self.language == JavaScript && self.expects_value() => ("/", false),
            _ => return None,
        };
        let is_raw = match self.language {
            Rust | Swift => prefix.contains(['r', '#']),
            Go => quote == "`",
            Kotlin => spans_lines,
            _ => false,
        };
        self.interpolation = match self.language {
            Python if prefix.contains('f') => Some("{"),
            Kotlin => Some("$"),
            JavaScript if quote == "`" => Some("${"),
            Swift => Some("\\("),
            _ => None,
        };
        let closer = format!("{quote}{}", prefix.trim_matches(|c| c != '#'));
        *rest = &quoted[quote.len()..];
        let (inside, is_closed) = take_through(rest, &closer, !is_raw);
        if !is_closed && spans_lines {
            self.open = Some(Open::Text { closer, has_escapes: !is_raw });
            return Some((Class::TextLine, inside.trim()));
        }
        let is_name = quote == "`" && matches!(self.language, Kotlin | Swift);
        Some((if is_name { Class::Word } else { Class::Text }, inside))
    }

    fn expects_value(&self) -> bool {
        self.tokens
            .last()
            .is_some_and(|last| last.class == Class::Sign && matches!(last.text, "(" | "," | "=" | ":" | "["))
    }
}

/// Takes the text up to `closer`, or the whole line if that is not on it.
fn take_through<'a>(rest: &mut &'a str, closer: &str, has_escapes: bool) -> (&'a str, bool) {
    let (text, closer) = (*rest, closer.as_bytes());
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte == closer[0] && text.as_bytes()[at..].starts_with(closer) {
            *rest = &text[at + closer.len()..];
            return (&text[..at], true);
        }
        at += if has_escapes && byte == b'\\' { 2 } else { 1 };
    }
    *rest = "";
    (text, false)
}

fn plain<'a>(rest: &mut &'a str) -> (Class, &'a str) {
    let bytes = rest.as_bytes();
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let is_in_number = |at: usize| {
        let is_before_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        is_letter(bytes[at])
            || (is_before_digit && (bytes[at] == b'.' || matches!(bytes[at - 1..=at], [b'e' | b'E', b'-'])))
    };
    let (class, length) = match bytes {
        [b'0'..=b'9', ..] => (Class::Number, 1 + (1..bytes.len()).take_while(|at| is_in_number(*at)).count()),
        [first, ..] if is_letter(*first) => (Class::Word, bytes.iter().take_while(|byte| is_letter(**byte)).count()),
        [b'=' | b'!', b'=', b'=', ..] => (Class::Sign, 3),
        [b'=' | b'!' | b'<' | b'>' | b':', b'=', ..] | [b'=' | b'-', b'>', ..] => (Class::Sign, 2),
        [b'&', b'&', ..] | [b'|', b'|', ..] | [b':', b':', ..] => (Class::Sign, 2),
        _ => (Class::Sign, 1),
    };
    let token;
    (token, *rest) = rest.split_at(length);
    (class, token)
}
