//! Writes metadata's types as Kotlin source does.

use std::cell::Cell;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::DAMAGED;
use super::names::{Names, at};
use super::proto::{Type, TypeParameter, TypeTable};
use crate::api::library::annotation::Value;
use crate::api::library::declaration::{Generics, angled, dotted, identifier};
use crate::api::library::java::MAX_TYPE_DEPTH;

/// The most types that are written for one declaration. Types in a table can refer to each other, so a few bytes could
/// spell an endless one.
const MAX_TYPES: usize = 10_000;

/// A type, which its place in the table may make nullable.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    of: &'a Type,
    is_nullable: bool,
}

/// The types that one declaration can mention.
pub struct Types<'a> {
    names: &'a Names,
    table: Option<&'a TypeTable>,
    parameters: Vec<&'a TypeParameter>,
    /// The numbers and names of the type parameters of the classes around an inner class.
    outer: &'a [(i32, String)],
    written: Cell<usize>,
}

impl<'a> Types<'a> {
    pub fn new(names: &'a Names, table: Option<&'a TypeTable>, outer: &'a [(i32, String)]) -> Self {
        Self { names, table, parameters: Vec::new(), outer, written: Cell::new(0) }
    }

    pub fn with(&self, parameters: &'a [TypeParameter]) -> Self {
        Self {
            parameters: parameters.iter().chain(self.parameters.clone()).collect(),
            ..Self::new(self.names, self.table, self.outer)
        }
    }

    pub fn optional(&self, inline: Option<&'a Type>, id: Option<i32>) -> Result<Option<Use<'a>>> {
        let (None, Some(id)) = (inline, id) else { return Ok(inline.map(|of| Use { of, is_nullable: of.nullable() })) };
        let table = self.table.context(DAMAGED)?;
        let of = at(&table.types, id)?;
        let is_nullable = of.nullable() || table.first_nullable.is_some_and(|first| (0..=id).contains(&first));
        Ok(Some(Use { of, is_nullable }))
    }

    pub fn required(&self, inline: Option<&'a Type>, id: Option<i32>) -> Result<Use<'a>> {
        self.optional(inline, id)?.context(DAMAGED)
    }

    pub fn list(&self, inline: &'a [Type], ids: &[i32]) -> Result<Vec<Use<'a>>> {
        let inline = inline.iter().map(|of| self.required(Some(of), None));
        inline.chain(ids.iter().map(|id| self.required(None, Some(*id)))).collect()
    }

    /// The class of a type that is not a type parameter.
    pub fn class(&self, used: Use) -> Result<Option<&'a str>> {
        used.of.class.map(|id| self.names.class(id)).transpose()
    }

    /// The class that a value of this type is sure to be, with dots.
    pub fn erased(&self, mut used: Use<'a>) -> Result<String> {
        for _ in 0..MAX_TYPE_DEPTH {
            if let Some(class) = self.class(used)? {
                return Ok(dotted(class));
            }
            let Some(parameter) = self.parameter(used.of) else { break };
            let Some(bound) = self.list(&parameter.bounds, &parameter.bound_ids)?.first().copied() else { break };
            used = bound;
        }
        Ok("kotlin.Any".to_owned())
    }

    pub fn generics(&self, parameters: &'a [TypeParameter]) -> Result<Generics> {
        let mut generics = Generics::default();
        for parameter in parameters {
            let mut bounds = self.texts(&self.list(&parameter.bounds, &parameter.bound_ids)?)?;
            bounds.retain(|bound| bound != "kotlin/Any?");
            let modifiers =
                format!("{}{}", if parameter.reified() { "reified " } else { "" }, variance(parameter.variance));
            generics.add(&modifiers, self.names.string(parameter.name())?, &bounds);
        }
        Ok(generics)
    }

    pub fn text(&self, used: Use<'a>) -> Result<String> {
        Ok(self.write(used, 0)?.text)
    }

    pub fn texts(&self, used: &[Use<'a>]) -> Result<Vec<String>> {
        used.iter().map(|used| self.text(*used)).collect()
    }

    pub fn as_receiver(&self, used: Use<'a>) -> Result<String> {
        Ok(format!("{}.", self.write(used, 0)?.enclosed()))
    }

    fn parameter(&self, of: &Type) -> Option<&'a TypeParameter> {
        let is_meant = |known: &&TypeParameter| match of.parameter_id {
            Some(id) => known.id() == id,
            None => known.name == of.parameter_name,
        };
        self.parameters.iter().copied().find(is_meant)
    }

    fn write(&self, used: Use<'a>, depth: usize) -> Result<Written> {
        const DEFINITELY_NOT_NULL: i32 = 2;
        self.written.set(self.written.get() + 1);
        ensure!(depth < MAX_TYPE_DEPTH, "a type is nested more than {MAX_TYPE_DEPTH} deep");
        ensure!(self.written.get() <= MAX_TYPES, "a declaration mentions more than {MAX_TYPES} types");
        let of = used.of;
        if let Some(alias) = self.optional(of.abbreviation.as_deref(), of.abbreviation_id)? {
            return self.write(alias, depth + 1);
        }
        let mut arguments = Vec::new();
        for argument in &of.arguments {
            arguments.push(match self.optional(argument.of.as_ref(), argument.of_id)? {
                Some(inner) => {
                    let written = self.write(inner, depth + 1)?;
                    Written { text: format!("{}{}", variance(argument.projection), written.text), ..written }
                }
                None => Written::plain("*".to_owned()),
            });
        }
        let written = match self.function(of, &arguments, depth)? {
            Some(text) => Written { text, is_compound: true },
            None => {
                let arguments: Vec<_> = arguments.into_iter().map(|argument| argument.text).collect();
                Written::plain(format!("{}{}", self.classifier(of, depth)?, angled(&arguments)))
            }
        };
        Ok(if of.flexible.is_some() {
            Written::plain(format!("{}!", written.enclosed()))
        } else if used.is_nullable {
            Written::plain(format!("{}?", written.enclosed()))
        } else if of.flags() & DEFINITELY_NOT_NULL != 0 {
            Written { text: format!("{} & Any", written.text), is_compound: true }
        } else {
            written
        })
    }

    fn classifier(&self, of: &'a Type, depth: usize) -> Result<String> {
        let Some(class) = of.class.or(of.alias) else {
            return Ok(match of.parameter_name.or(self.parameter(of).map(TypeParameter::name)) {
                Some(name) => self.names.string(name)?.to_owned(),
                None => {
                    let outer = self.outer.iter().find(|(id, _)| *id == of.parameter_id());
                    outer.map_or_else(|| format!("T{}", of.parameter_id()), |(_, name)| name.clone())
                }
            });
        };
        let class = self.names.class(class)?;
        Ok(match (self.optional(of.outer.as_deref(), of.outer_id)?, class.rsplit_once('.')) {
            (Some(outer), Some((_, inner))) => format!("{}.{inner}", self.write(outer, depth + 1)?.text),
            _ => class.to_owned(),
        })
    }

    /// `suspend A.(B) -> C`, if the type is a function's.
    fn function(&self, of: &'a Type, arguments: &[Written], depth: usize) -> Result<Option<String>> {
        const SUSPEND: i32 = 1;
        let class = of.class.map_or(Ok(""), |id| self.names.class(id))?;
        let is_family = |family: &str| class.strip_prefix(family).is_some_and(|arity| arity.parse::<u8>().is_ok());
        let is_declared_suspend = is_family("kotlin/coroutines/SuspendFunction");
        let is_function =
            (is_family("kotlin/Function") || is_declared_suspend) && arguments.iter().all(|a| a.text != "*");
        let Some((result, mut parameters)) = arguments.split_last().filter(|_| is_function) else { return Ok(None) };
        let mut result = result.text.clone();
        let is_lowered = of.flags() & SUSPEND != 0 && !is_declared_suspend;
        if is_lowered {
            // A suspend function is stored as the JVM has it, with a last parameter `Continuation<Result>`.
            parameters = parameters.split_last().context(DAMAGED)?.1;
            let continuation = &of.arguments[parameters.len()];
            let continuation = self.required(continuation.of.as_ref(), continuation.of_id)?;
            let inner = continuation.of.arguments.first().context(DAMAGED)?;
            result = self.write(self.required(inner.of.as_ref(), inner.of_id)?, depth + 1)?.text;
        }
        let annotations =
            [self.names.annotations(&of.annotations)?, self.names.annotations(&of.built_in_annotations)?].concat();
        let find = |class: &str| annotations.iter().find(|annotation| annotation.class == class);
        let mut text = String::new();
        if find("androidx.compose.runtime.Composable").is_some() {
            text += "@Composable ";
        }
        if is_lowered || is_declared_suspend {
            text += "suspend ";
        }
        let contexts =
            find("kotlin.ContextFunctionTypeParams").and_then(|found| found.get("count")?.number()).unwrap_or(0);
        let (contexts, mut rest) = parameters.split_at_checked(contexts as usize).context(DAMAGED)?;
        if !contexts.is_empty() {
            text += &format!("context({}) ", contexts.iter().map(|of| of.text.as_str()).join(", "));
        }
        if let Some((receiver, others)) = rest.split_first().filter(|_| find("kotlin.ExtensionFunctionType").is_some())
        {
            text += &format!("{}.", receiver.enclosed());
            rest = others;
        }
        let mut written = Vec::new();
        for (parameter, argument) in rest.iter().zip(&of.arguments[parameters.len() - rest.len()..]) {
            let annotations =
                self.names.annotations(&self.required(argument.of.as_ref(), argument.of_id)?.of.annotations)?;
            let name = annotations.iter().find(|annotation| annotation.class == "kotlin.ParameterName");
            written.push(match name.and_then(|name| name.get("name")) {
                Some(Value::Text(name)) => format!("{}: {}", identifier(name), parameter.text),
                _ => parameter.text.clone(),
            });
        }
        Ok(Some(format!("{text}({}) -> {result}", written.join(", "))))
    }
}

struct Written {
    text: String,
    /// Whether it needs parentheses before a `?` or a dot.
    is_compound: bool,
}

impl Written {
    fn plain(text: String) -> Self {
        Self { text, is_compound: false }
    }

    fn enclosed(&self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn variance(code: Option<i32>) -> &'static str {
    match code {
        Some(0) => "in ",
        Some(1) => "out ",
        _ => "",
    }
}
