//! Splits a command line into tokens in one pass, lifting out heredocs and substitutions.
//!
//! The nesting is limited here, so that neither the grammar nor the walk can overflow the stack.

use std::cell::OnceCell;
use std::rc::Rc;

use super::grammar;
use super::syntax::{Node, Part, Redirect, Token, Word};

/// How deep groups, loops, conditionals and expansions may nest, all counted together.
const MAX_NESTING: usize = 24;

const OPERATORS: [&str; 12] = ["\n", "&&", "||", "|&", "|", ";;&", ";;", ";&", ";", "&", "(", ")"];
const REDIRECTS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
const KEYWORDS: [&str; 15] =
    ["if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "{", "}", "function"];

pub struct TooDeep;
pub type Lexed<T> = Result<T, TooDeep>;

pub fn parse(text: &str) -> Node {
    let text = text.trim_start_matches('\u{feff}');
    Lexer::new(text, 0).commands(false).unwrap_or_else(|TooDeep| grammar::scan_text(text))
}

pub struct Lexer<'a> {
    pub rest: &'a str,
    pub depth: usize,
    heredocs: Vec<Heredoc>,
}

/// A heredoc whose body starts on the next line.
struct Heredoc {
    end: String,
    strips_tabs: bool,
    expands: bool,
    body: Rc<OnceCell<Word>>,
}

/// What the next word would be.
#[derive(Clone, Copy, PartialEq)]
enum At {
    Command,
    Argument,
    FunctionName,
    LoopName,
    LoopIn,
    LoopValue,
    CaseSubject,
    CaseIn,
    CasePattern,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self { rest: text, depth, heredocs: Vec::new() }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// `stop` must answer alike for all bytes outside ASCII.
    pub fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stop).unwrap_or(self.rest.len()))
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Lexed<T>) -> Lexed<T> {
        if self.depth >= MAX_NESTING {
            return Err(TooDeep);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads to the end of the text, or through the `)` that closes a substitution.
    pub fn commands(&mut self, in_parentheses: bool) -> Lexed<Node> {
        let outer_depth = self.depth;
        let mut tokens = Vec::new();
        let mut closers: Vec<&str> = Vec::new();
        let mut at = At::Command;
        loop {
            self.depth = outer_depth + closers.len();
            if self.depth > MAX_NESTING {
                return Err(TooDeep);
            }
            self.skip_blanks();
            if self.rest.is_empty() {
                break;
            }
            if matches!(at, At::Command | At::LoopName)
                && let Some(sum) = self.arithmetic()?
            {
                if at == At::Command {
                    tokens.extend([Token::Word(Word::bare(":")), Token::Word(sum)]);
                } else {
                    tokens.push(Token::Data(sum));
                }
                at = At::Command;
            } else if at == At::LoopIn && self.eat("(") {
                // zsh's `for name (values) command`.
                tokens.push(Token::Data(self.words_through(")")?));
                at = At::Command;
            } else if let Some(redirect) = self.redirect()? {
                tokens.push(Token::Redirect(redirect));
            } else if let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat(operator)) {
                match operator {
                    "\n" => self.heredoc_bodies(in_parentheses)?,
                    "(" | ")" if at == At::CasePattern => {}
                    "(" => closers.push(")"),
                    ")" if closers.last() == Some(&")") => drop(closers.pop()),
                    ")" if in_parentheses => break,
                    _ => {}
                }
                at = match (at, operator) {
                    (At::CasePattern, "(" | "|" | "\n") | (At::CaseIn | At::LoopIn, "\n") => at,
                    (_, ";;" | ";&" | ";;&") => At::CasePattern,
                    _ => At::Command,
                };
                tokens.push(Token::Operator(if operator == "|&" { "|" } else { operator }));
            } else {
                let word = self.word()?;
                at = self.place(word, at, &mut tokens, &mut closers)?;
            }
        }
        self.depth = outer_depth;
        Ok(grammar::tree(tokens))
    }

    /// Adds `word` as the token that its position makes it, and returns the next position.
    fn place(&mut self, word: Word, at: At, tokens: &mut Vec<Token>, closers: &mut Vec<&str>) -> Lexed<At> {
        let plain = word.plain().map(|text| if text == "select" { "for" } else { text });
        let keyword = KEYWORDS.into_iter().find(|keyword| Some(*keyword) == plain);
        let (token, next) = match (at, keyword) {
            (At::Command, Some(keyword))
            | (At::CasePattern, Some(keyword @ "esac"))
            | (At::LoopIn, Some(keyword @ "do")) => {
                match keyword {
                    "if" => closers.push("fi"),
                    "for" | "while" | "until" => closers.push("done"),
                    "case" => closers.push("esac"),
                    "{" => closers.push("}"),
                    _ => drop(closers.pop_if(|closer| *closer == keyword)),
                }
                let next = match keyword {
                    "for" => At::LoopName,
                    "case" => At::CaseSubject,
                    "function" => At::FunctionName,
                    _ => At::Command,
                };
                (Token::Keyword(keyword), next)
            }
            (At::Command, _) if matches!(plain, Some("!" | "coproc")) => return Ok(at),
            (At::Command, _) if plain == Some("time") && !self.rest.starts_with(" -") => return Ok(at),
            (At::Command, _) if plain == Some("[[") => {
                tokens.push(Token::Word(Word::bare(":")));
                (Token::Word(self.words_through("]]")?), At::Command)
            }
            (At::Command | At::Argument, _) => (Token::Word(word), At::Argument),
            (At::LoopIn, _) if plain == Some("in") => (Token::Keyword("in"), At::LoopValue),
            (At::CaseIn, _) if plain == Some("in") => (Token::Keyword("in"), At::CasePattern),
            (At::FunctionName, _) => (Token::Data(word), At::Command),
            (At::LoopName, _) => (Token::Data(word), At::LoopIn),
            (At::CaseSubject, _) => (Token::Data(word), At::CaseIn),
            (At::LoopIn | At::LoopValue | At::CaseIn | At::CasePattern, _) => (Token::Data(word), at),
        };
        tokens.push(token);
        Ok(next)
    }

    /// Skips spaces, escaped line ends and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\\\n") || self.eat("\\\r\n") {}
        if self.rest.starts_with('#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    fn redirect(&mut self) -> Lexed<Option<Redirect>> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (descriptor, after) = self.rest.split_at(digits);
        let Some(operator) = REDIRECTS.into_iter().find(|it| after.starts_with(it)) else { return Ok(None) };
        if after.starts_with("<(") || after.starts_with(">(") || (digits > 0 && operator.starts_with('&')) {
            return Ok(None);
        }
        self.take(digits + operator.len());
        self.skip_blanks();
        let start = self.rest;
        let target = self.word()?;
        let stdout = matches!(descriptor, "" | "1") && !operator.starts_with('<');
        let number = target.plain().filter(|text| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
        Ok(Some(match operator {
            "<" => Redirect::Read(target),
            "<<<" => {
                let mut line = target;
                line.push_quoted("\n");
                Redirect::Text(Rc::new(OnceCell::from(line)))
            }
            "<<" | "<<-" => {
                let written = &start[..start.len() - self.rest.len()];
                let end = written.replace(['\'', '"', '\\'], "");
                let body = Rc::new(OnceCell::new());
                let expands = end.len() == written.len();
                self.heredocs.push(Heredoc { end, strips_tabs: operator == "<<-", expands, body: Rc::clone(&body) });
                Redirect::Text(body)
            }
            "<&" => Redirect::Descriptor { hides: false },
            ">&" if number.is_some() => Redirect::Descriptor { hides: stdout && !matches!(number, Some("1" | "2")) },
            _ => Redirect::Write { target, stdout, appends: operator.ends_with(">>") },
        }))
    }

    fn heredoc_bodies(&mut self, in_parentheses: bool) -> Lexed<()> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let mut text = String::new();
            while !self.rest.is_empty() {
                while heredoc.strips_tabs && self.eat("\t") {}
                let line = self.rest.split_inclusive('\n').next().unwrap_or_default();
                match line.strip_prefix(&heredoc.end) {
                    Some("" | "\n" | "\r\n") => self.take(line.len()),
                    Some(after) if in_parentheses && after.starts_with(')') => self.take(heredoc.end.len()),
                    _ => {
                        text.push_str(self.take(line.len()));
                        continue;
                    }
                };
                break;
            }
            let body = if heredoc.expands {
                self.nested(|outer| Lexer::new(&text, outer.depth).interpolated())?
            } else {
                Word(vec![Part::Quoted(text)])
            };
            heredoc.body.get_or_init(|| body);
        }
        Ok(())
    }
}
