//! Parses the JVM's descriptors and generic signatures (JVM specification, 4.3 and 4.7.9.1).

use anyhow::{Context, Result, ensure};

use super::MAX_TYPE_DEPTH;
use super::mapping::PRIMITIVES;

const DAMAGED: &str = "a generic signature is damaged";

pub enum Type {
    /// A primitive type, by its Kotlin name. `void` is one.
    Primitive(&'static str),
    Variable(String),
    Array(Box<Type>),
    /// A class with its type arguments, which are those of the innermost class.
    Class(String, Vec<Argument>),
}

pub enum Argument {
    Star,
    /// A type, with `out `, `in ` or nothing before it.
    Bounded(&'static str, Type),
}

/// A parsed signature. A class's types are its supertypes, a method's are its parameters and last its result, and a
/// field has only its own.
pub struct Signature {
    pub type_parameters: Vec<(String, Vec<Type>)>,
    pub types: Vec<Type>,
}

pub fn parse(text: &str) -> Result<Signature> {
    // What follows `^` is thrown, which binds no Kotlin caller.
    let mut parser = Parser { rest: text.split('^').next().unwrap_or_default() };
    let mut signature = Signature { type_parameters: Vec::new(), types: Vec::new() };
    if parser.eat('<') {
        while !parser.eat('>') {
            let name = parser.until(&[':'])?.to_owned();
            let mut bounds = Vec::new();
            while parser.eat(':') {
                if !parser.rest.starts_with([':', '>']) {
                    bounds.push(parser.read_type(0)?);
                }
            }
            signature.type_parameters.push((name, bounds));
        }
    }
    while !parser.rest.is_empty() {
        if !parser.eat('(') && !parser.eat(')') {
            signature.types.push(parser.read_type(0)?);
        }
    }
    Ok(signature)
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, marks: &[char]) -> Result<&'a str> {
        let (taken, rest) = self.rest.split_at(self.rest.find(marks).context(DAMAGED)?);
        self.rest = rest;
        Ok(taken)
    }

    fn read_type(&mut self, depth: usize) -> Result<Type> {
        ensure!(depth < MAX_TYPE_DEPTH, "a type is nested more than {MAX_TYPE_DEPTH} deep");
        if self.eat('[') {
            return Ok(Type::Array(Box::new(self.read_type(depth + 1)?)));
        }
        let read = if self.eat('T') {
            Type::Variable(self.until(&[';'])?.to_owned())
        } else if self.eat('L') {
            self.read_class(depth)?
        } else {
            let mut primitives = PRIMITIVES.into_iter().chain([('V', "kotlin/Unit")]);
            return Ok(Type::Primitive(primitives.find(|(letter, _)| self.eat(*letter)).context(DAMAGED)?.1));
        };
        ensure!(self.eat(';'), DAMAGED);
        Ok(read)
    }

    fn read_class(&mut self, depth: usize) -> Result<Type> {
        let mut names = Vec::new();
        loop {
            names.push(self.until(&['<', '.', ';'])?);
            let mut arguments = Vec::new();
            if self.eat('<') {
                while !self.eat('>') {
                    arguments.push(self.read_argument(depth + 1)?);
                }
            }
            if !self.eat('.') {
                return Ok(Type::Class(names.join("$"), arguments));
            }
        }
    }

    fn read_argument(&mut self, depth: usize) -> Result<Argument> {
        if self.eat('*') {
            return Ok(Argument::Star);
        }
        let variance = [('+', "out "), ('-', "in ")].into_iter().find(|(mark, _)| self.eat(*mark));
        Ok(Argument::Bounded(variance.map_or("", |(_, word)| word), self.read_type(depth)?))
    }
}
