//! Reads one word: its quotes, escapes and expansions. What is left open runs to the end of the text.

use super::HOLE;
use super::lex::{Lexed, Lexer};
use super::syntax::{Part, Word, is_name, is_name_byte};

/// How far to look for the `))` that tells arithmetic from two subshells.
const MAX_ARITHMETIC_BYTES: usize = 512;

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')')
}

impl<'a> Lexer<'a> {
    pub fn word(&mut self) -> Lexed<Word> {
        let mut word = Word::default();
        loop {
            let text = self.take_until(|byte| ends_word(byte) || matches!(byte, b'\'' | b'"' | b'\\' | b'$' | b'`'));
            if !text.is_empty() {
                word.push_bare(text);
            }
            if self.eat("'") {
                word.push_quoted(self.take_until(|byte| byte == b'\''));
                self.eat("'");
            } else if self.eat("\"") || self.eat("$\"") {
                self.double_quoted(&mut word, Some(b'"'))?;
            } else if self.eat("$'") {
                self.c_quoted(&mut word);
            } else if self.eat("\\\n") || self.eat("\\\r\n") {
            } else if self.eat("\\") {
                word.push_quoted(self.character());
            } else if self.rest.starts_with(['$', '`']) {
                self.expansion(&mut word, false)?;
            } else if self.eat("<(") || self.eat(">(") {
                word.0.push(Part::Process(self.nested(|lexer| lexer.commands(true))?.into()));
            } else if text.ends_with(['=', '@', '!', '?', '+', '*']) && self.eat("(") {
                // This is an array or an extended glob.
                word.0.append(&mut self.words_through(")")?.0);
            } else {
                return Ok(word);
            }
        }
    }

    /// Everything up to `end` as one opaque word: operators mean nothing there.
    pub fn words_through(&mut self, end: &str) -> Lexed<Word> {
        self.nested(|lexer| {
            let mut all = Word::default();
            loop {
                lexer.skip_blanks();
                if lexer.rest.is_empty() || lexer.eat(end) {
                    return Ok(Word(vec![Part::Opaque(all)]));
                }
                let mut word = lexer.word()?;
                if word.0.is_empty() {
                    lexer.character();
                }
                all.0.append(&mut word.0);
            }
        })
    }

    /// The whole text as the body of an unquoted heredoc.
    pub fn interpolated(&mut self) -> Lexed<Word> {
        let mut word = Word::default();
        self.double_quoted(&mut word, None)?;
        Ok(word)
    }

    /// `(( ... ))`, if that comes next.
    pub fn arithmetic(&mut self) -> Lexed<Option<Word>> {
        let Some(inside) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let close = inside.bytes().take(MAX_ARITHMETIC_BYTES).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let Some(close) = close.filter(|close| inside[*close..].starts_with("))")) else { return Ok(None) };
        self.rest = &inside[close + 2..];
        let sum = self.nested(|outer| Lexer::new(&inside[..close], outer.depth).interpolated())?;
        Ok(Some(Word(vec![Part::Opaque(sum)])))
    }

    fn character(&mut self) -> &'a str {
        self.take(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    fn double_quoted(&mut self, word: &mut Word, end: Option<u8>) -> Lexed<()> {
        // `""` is a word of its own, but `"$@"` may be none.
        if self.rest.starts_with('"') {
            word.push_quoted("");
        }
        loop {
            let text = self.take_until(|byte| matches!(byte, b'\\' | b'$' | b'`') || Some(byte) == end);
            if !text.is_empty() {
                word.push_quoted(text);
            }
            if self.eat("\\\n") {
            } else if self.eat("\\") {
                let escapes = self.rest.starts_with(['\\', '$', '`']) || self.rest.bytes().next() == end;
                word.push_quoted(if escapes { self.character() } else { "\\" });
            } else if self.rest.starts_with(['$', '`']) {
                self.expansion(word, true)?;
            } else {
                self.character();
                return Ok(());
            }
        }
    }

    fn c_quoted(&mut self, word: &mut Word) {
        loop {
            word.push_quoted(self.take_until(|byte| matches!(byte, b'\\' | b'\'')));
            if self.character() != "\\" {
                return;
            }
            word.push_quoted(match self.character() {
                "n" => "\n",
                "t" => "\t",
                same @ ("\\" | "'" | "\"") => same,
                _ => HOLE,
            });
        }
    }

    /// Reads what starts at a `$` or a backtick.
    fn expansion(&mut self, word: &mut Word, quoted: bool) -> Lexed<()> {
        if self.character() == "`" {
            let text = self.backticks();
            let of = self.nested(|outer| Lexer::new(&text, outer.depth).commands(false))?;
            word.0.push(Part::Output { of: of.into(), quoted });
        } else if let Some(mut sum) = self.arithmetic()? {
            word.0.append(&mut sum.0);
        } else if self.eat("(") {
            word.0.push(Part::Output { of: self.nested(|lexer| lexer.commands(true))?.into(), quoted });
        } else if self.eat("{") {
            let name = self.take_until(|byte| !is_name_byte(byte) && byte != b'@');
            word.0.push(if self.eat("}") {
                Part::Variable { name: name.into(), quoted }
            } else {
                Part::Opaque(self.nested(|lexer| lexer.parameter(quoted))?)
            });
        } else if self.rest.starts_with(|next: char| next.is_ascii_digit() || "@*#?$!-".contains(next)) {
            word.0.push(Part::Variable { name: self.character().into(), quoted });
        } else {
            match self.take_until(|byte| !is_name_byte(byte)) {
                name if is_name(name) => word.0.push(Part::Variable { name: name.into(), quoted }),
                _ => word.push_quoted("$"),
            }
        }
        Ok(())
    }

    /// The substitutions in the rest of a `${name...}`.
    fn parameter(&mut self, quoted: bool) -> Lexed<Word> {
        let mut inner = Word::default();
        loop {
            self.take_until(|byte| matches!(byte, b'}' | b'\\' | b'$' | b'`' | b'"' | b'\''));
            if self.rest.starts_with(['$', '`']) {
                self.expansion(&mut inner, quoted)?;
                continue;
            }
            match self.character() {
                "\\" => drop(self.character()),
                "\"" => self.double_quoted(&mut inner, Some(b'"'))?,
                "'" if quoted => {}
                "'" => {
                    self.take_until(|byte| byte == b'\'');
                    self.eat("'");
                }
                _ => return Ok(inner),
            }
        }
    }

    fn backticks(&mut self) -> String {
        let mut text = String::new();
        loop {
            text.push_str(self.take_until(|byte| matches!(byte, b'\\' | b'`')));
            if self.character() != "\\" {
                return text;
            }
            text.push_str(if self.rest.starts_with(['\\', '$', '`']) { self.character() } else { "\\" });
        }
    }
}
