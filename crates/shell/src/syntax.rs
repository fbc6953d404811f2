//! A command line as tokens and as a tree.

use std::cell::OnceCell;
use std::rc::Rc;

pub enum Token {
    Operator(&'static str),
    Keyword(&'static str),
    Word(Word),
    /// A word that is no part of a command: a loop's name and values, a `case` subject or pattern.
    Data(Word),
    Redirect(Redirect),
}

#[derive(Clone, Default)]
pub struct Word(pub Vec<Part>);

/// A nested command is shared, so that copying a word never copies a tree.
#[derive(Clone)]
pub enum Part {
    /// Unquoted text, in which wildcards, braces and `~` count.
    Bare(String),
    Quoted(String),
    Variable {
        name: String,
        quoted: bool,
    },
    /// `$( )` or backticks.
    Output {
        of: Rc<Node>,
        quoted: bool,
    },
    /// `<( )` or `>( )`.
    Process(Rc<Node>),
    /// Arithmetic, an array or `${a:-b}`: the value is not followed, but substitutions inside still run.
    Opaque(Word),
}

#[derive(Clone)]
pub enum Redirect {
    Read(Word),
    Write {
        target: Word,
        stdout: bool,
        appends: bool,
    },
    /// A here-string or a heredoc, whose body is only met after the end of its line.
    Text(Rc<OnceCell<Word>>),
    /// A duplicated or closed descriptor; `hides` if standard output no longer reaches the caller.
    Descriptor {
        hides: bool,
    },
}

pub enum Node {
    Command(Vec<Word>, Vec<Redirect>),
    Data(Vec<Word>),
    Sequence(Vec<Node>),
    /// Pipelines joined by `&&` and `||`. One that follows `||` is a `Maybe`.
    Chain(Vec<Node>),
    /// The condition and the body of `while` or `until`.
    Loop(Vec<Node>),
    Pipe(Vec<Node>),
    Background(Box<Node>),
    Subshell(Box<Node>),
    /// A branch or loop body that may not run.
    Maybe(Box<Node>),
    For {
        name: String,
        values: Option<Vec<Word>>,
        body: Box<Node>,
    },
    Redirected(Box<Node>, Vec<Redirect>),
    Function(String, Rc<Node>),
    /// Commands found by scanning, so how they connect is not known.
    Scanned(Vec<Node>),
}

impl Word {
    pub fn bare(text: &str) -> Self {
        Self(vec![Part::Bare(text.into())])
    }

    /// The word's text, if nothing in it is quoted or expanded.
    pub fn plain(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }

    /// The word's text, if it is one piece, quoted or not.
    pub fn literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Bare(text) | Part::Quoted(text)] => Some(text),
            _ => None,
        }
    }

    /// `NAME` or `NAME+`, if the word is an assignment.
    pub fn assigned(&self) -> Option<&str> {
        let Some(Part::Bare(text)) = self.0.first() else { return None };
        let (target, _) = text.split_once('=')?;
        is_name(target.strip_suffix('+').unwrap_or(target)).then_some(target)
    }

    pub fn push_quoted(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Part::Quoted(last)) => last.push_str(text),
            _ => self.0.push(Part::Quoted(text.into())),
        }
    }

    pub fn push_bare(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Part::Bare(last)) => last.push_str(text),
            _ => self.0.push(Part::Bare(text.into())),
        }
    }
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_name_byte)
}
