//! A description's operations, and the schemas of what each sends and gets.

use std::collections::HashMap;
use std::fmt;

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};
use gatewalk_sys::text;
use serde::Serialize;

use super::{At, Description};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

#[derive(Serialize)]
pub struct Operation {
    /// `METHOD /path`
    pub route: String,
    pub id: Option<String>,
    pub summary: Option<String>,
    #[serde(skip)]
    at: At,
    #[serde(skip)]
    path_item: At,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        let summary = self.summary.as_ref().map(|it| format!(": {}", text::clip(it, 100))).unwrap_or_default();
        f.write_str(&text::one_line(&format!("{}{id}{summary}", self.route)))
    }
}

/// The JSON that an operation sends, or gets with one status.
pub struct Body {
    /// `None` for the request.
    pub status: Option<String>,
    pub schema: At,
    /// What to call its class if the schema has no name.
    pub name: String,
}

pub struct Operations {
    pub all: Vec<Operation>,
    /// Why some paths cannot be read. It matters only to whoever wants them all.
    pub faults: Vec<anyhow::Error>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Operations {
    /// The one operation with this id or route.
    pub fn get(&self, name: &str) -> Option<&Operation> {
        if let [index] = self.by_name.get(name)?[..] { self.all.get(index) } else { None }
    }

    /// The same for a name that someone has typed, whose method may be in any letter case.
    pub fn find(&self, typed: &str) -> Result<&Operation, Problem> {
        let name = match typed.trim().split_once(char::is_whitespace) {
            Some((method, path)) if path.trim().starts_with('/') => {
                format!("{} {}", method.to_uppercase(), path.trim())
            }
            _ => typed.trim().into(),
        };
        self.get(&name).ok_or_else(|| {
            if let Some(found) = self.by_name.get(&name) {
                let routes = text::codes(found.iter().map(|index| &self.all[*index].route));
                return Problem::new(format!("several operations have the id `{name}`"))
                    .hint(format!("name one of {routes}"));
            }
            let names = self.all.iter().flat_map(|it| it.id.as_deref().into_iter().chain([&*it.route]));
            let meant = nearest(&name, names).map(|it| format!("did you mean `{it}`? ")).unwrap_or_default();
            let unread = self.faults.first().map(|it| format!(", unless it is here: {it:#}")).unwrap_or_default();
            Problem::new(format!("the description has no operation `{name}`{unread}"))
                .hint(format!("{meant}`gatewalk models SPEC --list` shows them all"))
        })
    }
}

impl Description {
    pub fn operations(&self) -> Operations {
        let (mut all, mut faults) = (Vec::new(), Vec::new());
        for (path, item) in self.root.entries("paths").into_iter().filter(|(path, _)| !path.starts_with("x-")) {
            let Ok(path_item) = self.follow(&item).map_err(|error| faults.push(error)) else { continue };
            for (method, at) in METHODS.iter().filter_map(|method| Some((method, path_item.get(method)?))) {
                // A fault shows once the operation is chosen, as its bodies are then read.
                let read = self.follow(&at).ok();
                let text = |key| Some(read.as_ref()?.node.get(key)?.spelled()?.to_string());
                let route = format!("{} {path}", method.to_uppercase());
                all.push(Operation {
                    route,
                    id: text("operationId"),
                    summary: text("summary"),
                    at,
                    path_item: path_item.clone(),
                });
            }
        }
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, operation) in all.iter().enumerate() {
            operation
                .id
                .iter()
                .chain([&operation.route])
                .for_each(|name| by_name.entry(name.clone()).or_default().push(index));
        }
        Operations { all, faults, by_name }
    }

    pub(crate) fn bodies(&self, operation: &Operation) -> Result<Vec<Body>> {
        let at = self.follow(&operation.at)?;
        let own_name = operation.id.clone().unwrap_or_else(|| operation.route.to_lowercase());
        let mut holders = Vec::from_iter(at.get("requestBody").map(|it| self.follow(&it)).transpose()?);
        if self.root.node.has("swagger") {
            for parameter in at.items("parameters").iter().chain(&operation.path_item.items("parameters")) {
                let parameter = self.follow(parameter)?;
                holders.extend(parameter.node.text("in").is_some_and(|it| &**it == "body").then_some(parameter));
            }
        }
        let body = |holder: &At, status: Option<String>, ending: &str| {
            let kind = if status.is_none() { "request" } else { "response" };
            let shared = holder
                .name()
                .map(|name| format!("{} {kind}", name.trim_end_matches("Request").trim_end_matches("Response")));
            let name = shared.unwrap_or_else(|| format!("{own_name} {ending}"));
            json_schema(holder).map(|schema| Body { status, schema, name })
        };
        let mut bodies = Vec::from_iter(holders.first().and_then(|holder| body(holder, None, "request")));
        let mut has_success = false;
        for (status, response) in at.entries("responses").into_iter().filter(|(status, _)| !status.starts_with("x-")) {
            let is_main = status.starts_with('2') && !has_success;
            let ending = if is_main { "response".into() } else { format!("response {status}") };
            let found = body(&self.follow(&response)?, Some(status.to_string()), &ending);
            has_success |= is_main && found.is_some();
            bodies.extend(found);
        }
        Ok(bodies)
    }
}

/// Files and forms are not JSON, and have no model.
fn json_schema(holder: &At) -> Option<At> {
    let rank = |media: &str| match media.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "application/json" => Some(0),
        "*/*" => Some(2),
        other => other.ends_with("json").then_some(1),
    };
    let ranked =
        holder.entries("content").into_iter().filter_map(|(media, at)| Some((rank(&media)?, at.get("schema")?)));
    let schema = ranked.min_by_key(|(rank, _)| *rank).map(|(_, schema)| schema).or_else(|| holder.get("schema"))?;
    let is = |key, value| schema.node.text(key).is_some_and(|it| &**it == value);
    (!is("type", "file") && !is("format", "binary")).then_some(schema)
}
