//! The declarations of a Kotlin file, found by its brackets and keywords and with no compiler.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gatewalk_jvm::code::without_comments_and_strings;

const MODIFIERS: &str = "abstract actual annotation companion const data enum expect external final infix inline inner \
    internal lateinit open operator override private protected public sealed suspend tailrec value";
/// Classes that lie deeper are taken as a part of the one around them.
const MAX_DEPTH: usize = 8;
/// No package has more parts.
const MAX_QUALIFIERS: usize = 16;

pub struct Outline {
    pub package: String,
    /// The name that `@file:JvmName` gives to the class of its functions.
    pub jvm_name: Option<String>,
    /// Each as it is written, like `shop.design.Badge as Dot`.
    pub imports: Vec<String>,
    /// What follows each qualifier in an import or a full name, as `Badge` follows `shop.design`.
    pub qualifiers: HashMap<String, HashSet<String>>,
    /// A class comes before its members.
    pub declarations: Vec<Declaration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Annotation,
    Class,
    Value,
}

pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    /// The classes around it, the outermost first.
    pub owners: Vec<String>,
    pub is_private: bool,
    /// Their simple names.
    pub annotations: Vec<String>,
    pub line: usize,
    /// Where it stands in the file, with its annotations.
    pub span: Range<usize>,
    /// Every name that occurs in it.
    pub mentions: HashSet<String>,
}

/// A name or a sign, or a pair of brackets with all that lies between them.
struct Token<'a> {
    text: &'a str,
    start: usize,
}

impl Token<'_> {
    fn is_name(&self) -> bool {
        self.text.starts_with(|first| is_in_name(first) || first == '`')
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn tokens(code: &str, within: Range<usize>) -> Vec<Token<'_>> {
    let (mut tokens, mut start) = (Vec::new(), within.start);
    while let Some(first) = code[start..within.end].chars().next() {
        let rest = &code[start..within.end];
        let mut depth = 0;
        let closes = |letter: char| {
            depth += i32::from("({[".contains(letter)) - i32::from(")}]".contains(letter));
            depth == 0
        };
        let length = match first {
            '(' | '{' | '[' => rest.find(closes).map(|at| at + 1),
            '`' => rest[1..].find('`').map(|at| at + 2),
            _ if is_in_name(first) => rest.find(|letter| !is_in_name(letter)),
            _ => Some(first.len_utf8()),
        };
        let text = &rest[..length.unwrap_or(rest.len())];
        tokens.extend((!first.is_whitespace()).then_some(Token { text, start }));
        start += text.len();
    }
    tokens
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let code = without_comments_and_strings(text, true);
        let after = |word| {
            let lines = code.lines().filter_map(move |line| line.trim().strip_prefix(word));
            lines.map(|rest: &str| rest.replace(['`', ';'], "").trim().to_owned())
        };
        let jvm_name = code.find("@file:JvmName(").and_then(|at| text[at..].split('"').nth(1)).map(String::from);
        let mut declarations = Vec::new();
        find(&code, 0..code.len(), &[], &mut declarations);
        let line_ends: Vec<_> = code.match_indices('\n').map(|(at, _)| at).collect();
        for declaration in &mut declarations {
            // Until here it has been an offset.
            declaration.line = line_ends.partition_point(|end| *end < declaration.line) + 1;
        }
        let package = after("package ").next().unwrap_or_default();
        let mut qualifiers: HashMap<String, HashSet<String>> = HashMap::new();
        for name in code.replace('`', "").split(|letter| !is_in_name(letter) && !".*".contains(letter)) {
            for (at, _) in name.match_indices('.').take(MAX_QUALIFIERS) {
                let next = name[at + 1..].split('.').next().unwrap_or_default();
                qualifiers.entry(name[..at].into()).or_default().insert(next.into());
            }
        }
        Self { package, jvm_name, qualifiers, imports: after("import ").collect(), declarations }
    }
}

/// The annotations and modifiers that have been read since the last token of another sort.
#[derive(Default)]
struct Preamble<'a> {
    first: Option<usize>,
    annotations: Vec<String>,
    modifiers: Vec<&'a str>,
}

fn find(code: &str, within: Range<usize>, owners: &[String], found: &mut Vec<Declaration>) {
    let tokens = tokens(code, within.clone());
    let (mut heads, mut preamble, mut at) = (Vec::new(), Preamble::default(), 0);
    while let Some(token) = tokens.get(at) {
        let follows_a_name = at > 0 && tokens[at - 1].end() == token.start && tokens[at - 1].is_name();
        if token.text == "@" && !follows_a_name {
            preamble.first.get_or_insert(at);
            at += 1 + annotation(&tokens[at + 1..], &mut preamble.annotations);
            continue;
        }
        let starts_an_interface = token.text == "fun" && tokens.get(at + 1).is_some_and(|it| it.text == "interface");
        if starts_an_interface || MODIFIERS.split(' ').any(|modifier| modifier == token.text) {
            preamble.first.get_or_insert(at);
            preamble.modifiers.push(token.text);
        } else {
            let before = std::mem::take(&mut preamble);
            let is_reference = at > 0 && [":", "."].contains(&tokens[at - 1].text);
            if let Some((kind, name)) = head(&tokens[at..], &before.modifiers).filter(|_| !is_reference) {
                heads.push((before.first.unwrap_or(at), token.start, kind, name, before));
            }
        }
        at += 1;
    }
    let ends: Vec<_> = heads.iter().skip(1).map(|head| head.0).chain([tokens.len()]).collect();
    for ((first, keyword, kind, name, preamble), end) in heads.into_iter().zip(ends) {
        let (own, limit) = (&tokens[first..end], tokens.get(end).map_or(within.end, |next| next.start));
        let (start, last) = (own[0].start, own[own.len() - 1].end());
        // The text of a closing string has been blanked, and belongs to it all the same.
        let line_end = code[last..limit].find('\n').filter(|_| !code[..last].ends_with("\"\"\""));
        let words = code[start..last].split(|letter| !is_in_name(letter)).filter(|word| !word.is_empty());
        found.push(Declaration {
            kind,
            name: name.clone(),
            owners: owners.into(),
            is_private: preamble.modifiers.contains(&"private"),
            annotations: preamble.annotations,
            line: keyword,
            span: start..line_end.map_or(limit, |at| last + at),
            mentions: words.collect::<HashSet<_>>().into_iter().map(String::from).collect(),
        });
        let body = own.iter().rfind(|token| token.text.starts_with('{') && token.text.ends_with('}'));
        if let Some(body) = body.filter(|_| kind == Kind::Class && owners.len() < MAX_DEPTH) {
            find(code, body.start + 1..body.end() - 1, &[owners, &[name]].concat(), found);
        }
    }
}

/// Reads what follows an `@`, and returns how many tokens that is.
fn annotation(tokens: &[Token], names: &mut Vec<String>) -> usize {
    let mut length = 1;
    while tokens.get(length).is_some_and(|joint| [".", ":"].contains(&joint.text)) {
        length += 2;
    }
    let Some(name) = tokens.get(length - 1) else { return tokens.len() };
    let words = name.text.split(|letter| !is_in_name(letter));
    names.extend(words.filter(|word| word.starts_with(char::is_uppercase)).map(String::from));
    length + usize::from(tokens.get(length).is_some_and(|next| next.start == name.end() && next.text.starts_with('(')))
}

/// The kind and the name of the declaration that starts at the first token, if one does.
fn head(tokens: &[Token], modifiers: &[&str]) -> Option<(Kind, String)> {
    let (keyword, rest) = tokens.split_first()?;
    // Type parameters and a receiver stand between the keyword and the name.
    let last_before =
        |is_end: fn(&str) -> bool| rest.iter().take_while(|it| !is_end(it.text)).filter(|it| it.is_name()).last();
    let next = rest.first().filter(|name| name.is_name());
    let (kind, name) = match keyword.text {
        "fun" => (Kind::Function, last_before(|text| text.starts_with(['(', '{']))?),
        "val" | "var" => {
            (Kind::Value, last_before(|text| [":", "=", "by", "get", "val", "var", "fun"].contains(&text))?)
        }
        "typealias" => (Kind::Value, next?),
        "class" if modifiers.contains(&"annotation") => (Kind::Annotation, next?),
        "object" if next.is_none() && modifiers.contains(&"companion") => {
            return Some((Kind::Class, "Companion".into()));
        }
        "class" | "interface" | "object" => (Kind::Class, next?),
        _ => return None,
    };
    Some((kind, name.text.replace('`', "")))
}
