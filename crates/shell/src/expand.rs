//! Words to arguments: variables, substitutions, `~`, braces, splitting and wildcards.

use super::call::Streams;
use super::syntax::{Node, Part, Word};
use super::walk::{STEP, Shell};
use super::{HOLE, is_literal};

/// The most words that the braces in one word may make.
const MAX_ALTERNATIVES: usize = 64;
/// The longest text in which braces are expanded.
const MAX_BRACED_BYTES: usize = 1024;

/// What a process substitution is replaced by: a device, so writing to it changes no file.
const PROCESS_FILE: &str = "/dev/fd/63";

#[derive(Clone, Default)]
struct Field {
    text: String,
    has_wildcard: bool,
}

/// The arguments that one word becomes. `open` has the ones being built: several after braces.
#[derive(Default)]
struct Fields {
    done: Vec<Field>,
    open: Vec<Field>,
}

impl Fields {
    fn push(&mut self, text: &str, is_bare: bool) {
        if self.open.is_empty() {
            self.open.push(Field::default());
        }
        for field in &mut self.open {
            field.text.push_str(text);
            field.has_wildcard |= is_bare && text.contains(['*', '?', '[']);
        }
    }

    fn close(&mut self) {
        self.done.append(&mut self.open);
    }

    fn push_split(&mut self, value: &str) {
        for (index, piece) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close();
            }
            if !piece.is_empty() {
                self.push(piece, true);
            }
        }
    }

    /// Adds unquoted text, expanding `{a,b}`. Ranges, nested braces and braces around quotes are unknown.
    fn push_braced(&mut self, mut text: &str) {
        while let Some((before, after)) = text.split_once('{') {
            self.push(before, true);
            let group = after.split_once('}').filter(|(inside, _)| !inside.contains('{') && !inside.contains(".."));
            let Some((inside, rest)) = group else { return self.push(HOLE, false) };
            let count = inside.split(',').count();
            if count == 1 {
                self.push(&text[before.len()..text.len() - rest.len()], true);
            } else if count * self.open.len() > MAX_ALTERNATIVES
                || self.open[0].text.len() + text.len() > MAX_BRACED_BYTES
            {
                return self.push(HOLE, false);
            } else {
                let alternatives = self.open.iter().flat_map(|stem| {
                    inside.split(',').map(|choice| Field {
                        text: format!("{}{choice}", stem.text),
                        has_wildcard: stem.has_wildcard || choice.contains(['*', '?', '[']),
                    })
                });
                self.open = alternatives.collect();
            }
            text = rest;
        }
        self.push(text, true);
    }
}

impl Shell {
    /// The arguments that `words` become. Wildcards are looked up on disk only if `needs_files`.
    pub fn fields(&mut self, words: &[Word], needs_files: bool) -> Vec<String> {
        let declares = matches!(words.first().and_then(Word::plain), Some("export" | "local" | "declare" | "readonly"));
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            if declares && word.assigned().is_some() {
                all.push(self.text(word));
                continue;
            }
            for Field { text, has_wildcard } in self.split(word) {
                self.spend(STEP + text.len());
                if !has_wildcard || !is_literal(&text) {
                    all.push(text);
                    continue;
                }
                let found = needs_files.then(|| self.disk.matches(self.scope.cwd.as_deref(), &text)).flatten();
                match found {
                    Some(files) if !files.is_empty() => all.extend(files),
                    // An earlier command may make files that match; `app/[id]/page.tsx` just names itself.
                    _ if text.contains('*') => all.push(text + HOLE),
                    _ => all.push(text),
                }
            }
        }
        all
    }

    fn split(&mut self, word: &Word) -> Vec<Field> {
        let mut fields = Fields::default();
        for (index, part) in word.0.iter().enumerate() {
            match part {
                Part::Bare(text) => {
                    let (home, rest) = if index == 0 { self.tilde(text) } else { (String::new(), text.as_str()) };
                    fields.push(&home, false);
                    fields.push_braced(rest);
                }
                Part::Quoted(text) => fields.push(text, false),
                Part::Variable { name, quoted: true } if name == "@" => {
                    for (index, argument) in self.arguments().iter().enumerate() {
                        if index > 0 {
                            fields.close();
                        }
                        fields.push(argument, false);
                    }
                }
                Part::Variable { quoted: false, .. } | Part::Output { quoted: false, .. } => {
                    fields.push_split(&self.value(part));
                }
                _ => fields.push(&self.value(part), false),
            }
        }
        fields.close();
        fields.done
    }

    /// `word` as one string, as in an assignment or a heredoc.
    pub fn text(&mut self, word: &Word) -> String {
        let mut all = String::new();
        for (index, part) in word.0.iter().enumerate() {
            match part {
                Part::Bare(text) if index == 0 => {
                    let (name, value) = text.split_at(word.assigned().map_or(0, |name| name.len() + 1));
                    let (home, rest) = self.tilde(value);
                    all.extend([name, &home, rest]);
                }
                Part::Bare(text) | Part::Quoted(text) => all.push_str(text),
                _ => all.push_str(&self.value(part)),
            }
        }
        self.spend(STEP + all.len());
        all
    }

    /// What a leading `~` stands for, and the text after it.
    fn tilde<'a>(&mut self, text: &'a str) -> (String, &'a str) {
        match text.strip_prefix('~') {
            None => (String::new(), text),
            Some(rest) if rest.is_empty() || rest.starts_with('/') => (self.variable("HOME"), rest),
            Some(rest) => (HOLE.into(), rest),
        }
    }

    fn value(&mut self, part: &Part) -> String {
        self.spend(STEP);
        match part {
            Part::Bare(text) | Part::Quoted(text) => text.clone(),
            Part::Variable { name, .. } => self.variable(name),
            Part::Output { of, .. } => self.output(of).map_or(HOLE.into(), |text| text.trim_end_matches('\n').into()),
            Part::Process(node) => {
                self.output(node);
                PROCESS_FILE.into()
            }
            Part::Opaque(inner) => {
                self.text(inner);
                HOLE.into()
            }
        }
    }

    fn output(&mut self, node: &Node) -> Option<String> {
        self.subshell(|shell| shell.run(node, Streams::default()))
    }

    fn arguments(&mut self) -> Vec<String> {
        let known = self.scope.arguments.clone().filter(|_| self.spend(STEP));
        let known = known.filter(|all| self.spend(all.iter().map(|argument| STEP + argument.len()).sum()));
        known.map_or_else(|| vec![HOLE.into()], |all| all.to_vec())
    }

    fn variable(&mut self, name: &str) -> String {
        if matches!(name, "@" | "*") {
            return self.arguments().join(" ");
        }
        if !self.spend(STEP) {
            return HOLE.into();
        }
        let value = match name.parse::<usize>() {
            _ if name == "PWD" => self.scope.cwd.as_deref().and_then(|cwd| cwd.to_str()),
            Ok(position @ 1..) => {
                self.scope.arguments.as_ref().and_then(|all| all.get(position - 1)).map(String::as_str)
            }
            _ => self.scope.variables.get(name).map(|value| &**value),
        };
        let value = value.unwrap_or(HOLE).to_owned();
        self.spend(value.len());
        value
    }
}
