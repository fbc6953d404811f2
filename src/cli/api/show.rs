//! `api SYMBOL`.

use anyhow::Result;
use gatewalk_jvm::api::classpath::scopes::Reach;
use gatewalk_jvm::api::classpath::{Caches, Entry, Gap, Origin, SyncState};
use gatewalk_jvm::api::coordinate::Coordinate;
use gatewalk_jvm::api::library::{self, Declaration};
use gatewalk_jvm::api::lookup::{Answer, Libraries, Users};
use gatewalk_sys::error::Exit;
use gatewalk_sys::text::{count, short_list};
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Cx, warn};

const SYNC: &str = "gatewalk api sync";
const SHOWN_FETCHES: usize = 3;

struct Output {
    value: Value,
    text: String,
    exit: Exit,
}

pub fn run(cx: &Cx, libraries: &Libraries, symbol: &str, with_source: bool) -> Result<Exit> {
    let Output { mut value, text, exit } = match libraries.look_up(symbol)? {
        Answer::Found(declarations) => found(libraries, &declarations, with_source)?,
        Answer::Missing => not_found(libraries, symbol, None, &[]),
        Answer::Unknown(doubt) => not_found(libraries, symbol, Some(&doubt.why), &doubt.gaps),
    };
    let mut warnings = [libraries.classpath.faults.clone(), libraries.library.warnings()].concat();
    if libraries.classpath.sync == SyncState::Stale {
        warnings.push(format!("the last sync is out of date, so versions are as declared; run `{SYNC}` again"));
    }
    warn(cx, &warnings);
    (value["symbol"], value["warnings"]) = (json!(symbol), json!(warnings));
    cx.ui.result(&value, text)?;
    Ok(exit)
}

/// The commands that would close `gaps`.
pub fn fetches(gaps: &[Gap]) -> Vec<String> {
    let command = |gap: &Gap| match gap {
        Gap::NotCached(artifact) => Some(artifact.fetch_command()),
        Gap::Sdk(Some(level)) => Some(format!("sdkmanager \"platforms;android-{level}\"")),
        Gap::NoVersion(_) | Gap::Unread(_) | Gap::Sdk(None) => None,
    };
    gaps.iter().filter_map(command).collect()
}

fn found(libraries: &Libraries, declarations: &[Declaration], with_source: bool) -> Result<Output> {
    let (mut values, mut parts, mut sources_shown) = (Vec::new(), Vec::new(), 0);
    for group in declarations.chunk_by(|a, b| a.archive == b.archive) {
        let Some(entry) = libraries.classpath.entry(&group[0].archive) else { continue };
        let rivals: Vec<_> = libraries.other_versions(entry).map(Entry::name).collect();
        let mut text = format!("// {} ({})", entry.name(), entry.origin);
        if !rivals.is_empty() {
            text += &format!("\n// other modules use {}", rivals.join(", "));
        }
        text.extend(limit(&libraries.users, entry).map(|limit| format!("\n// {limit}")));
        let jar = if with_source { entry.find_sources(&Caches::locate()?) } else { None };
        if with_source && jar.is_none() {
            text += &format!("\n// source unknown: {}", lacking_sources(entry));
        }
        let (mut last_import, mut last_source) = (String::new(), None);
        for declaration in group {
            let source = jar.as_ref().map(|jar| library::source(jar, declaration)).transpose()?.flatten();
            let shown = declaration.to_string();
            let (import, rest) = shown.split_once('\n').unwrap_or((&shown, ""));
            if import != last_import {
                text += &format!("{}\n{import}", if last_import.is_empty() { "" } else { "\n" });
                last_import = import.into();
            }
            match &source {
                Some(_) if source == last_source => {}
                Some(source) => text += &format!("\n{}", source.trim_end()),
                None if jar.is_some() => text += &format!("\n// not in the sources jar\n{rest}"),
                None => text += &format!("\n{rest}"),
            }
            let mut value = json!(declaration);
            (value["artifact"], value["origin"]) = (json!(entry.artifact), json!(entry.origin));
            (value["other_versions"], value["source"]) = (json!(rivals), json!(source));
            value["modules"] = json!(libraries.users.of(&entry.file));
            values.push(value);
            sources_shown += usize::from(source.is_some());
            last_source = source;
        }
        parts.push(text);
    }
    let exit = if with_source && sources_shown == 0 { Exit::Refused } else { Exit::Done };
    Ok(Output { value: json!({"status": "found", "declarations": values}), text: parts.join("\n\n"), exit })
}

/// Who can use `entry`, where that is not simply the module that asks.
fn limit(users: &Users, entry: &Entry) -> Option<String> {
    let by_module = users.of(&entry.file)?;
    let list = |(wanted, lead): (Reach, &str)| {
        let modules = by_module.iter().filter(|(_, reach)| **reach == wanted);
        let folders = Vec::from_iter(modules.map(|(folder, _)| if folder.is_empty() { "." } else { folder }));
        (!folders.is_empty()).then(|| format!("{lead}{}", short_list(&folders)))
    };
    let all = [(Reach::Main, ""), (Reach::Tests, "the tests of ")].into_iter().filter_map(list).join(", and of ");
    match (&users.module, users.reach(&entry.file)) {
        (None, _) => Some(format!("on the classpath of {all}")),
        (Some(_), Reach::Main) => None,
        (Some(module), Reach::Tests) => Some(format!("only the tests of `{module}` can use it")),
        (Some(module), Reach::Nothing) => Some(format!("`{module}` cannot use it; it is on the classpath of {all}")),
    }
}

fn lacking_sources(entry: &Entry) -> String {
    match (entry.artifact.as_ref().map(Coordinate::fetch_sources_command), entry.origin) {
        (Some(command), Origin::Chosen) => format!("the sources jar is not in the cache; run `{command}`"),
        (Some(command), _) => format!("the sources jar is not in the cache; run `{SYNC}` or `{command}`"),
        (None, _) => "no NAME-sources.jar lies beside this file".into(),
    }
}

fn not_found(libraries: &Libraries, symbol: &str, doubt: Option<&str>, gaps: &[Gap]) -> Output {
    let entries = &libraries.classpath.entries;
    let searched = match &entries[..] {
        [only] => format!("{} ({})", only.name(), only.origin),
        _ => format!("the {} searched", count(entries.len(), "archive")),
    };
    let mut text = match doubt {
        Some(why) if entries.is_empty() => format!("`{symbol}` is unknown: {why}"),
        Some(why) => format!("`{symbol}` is unknown: it is not in {searched}, but {why}"),
        None => format!("there is no usable `{symbol}` in {searched}"),
    };
    let nearest = libraries.library.nearest(symbol);
    if !nearest.is_empty() {
        text += &format!("\nnearest: {}", nearest.join(", "));
    }
    let mut fetch = fetches(gaps);
    if !libraries.classpath.is_chosen && gaps.iter().any(|gap| !matches!(gap, Gap::Sdk(_))) {
        fetch.insert(0, SYNC.into());
    }
    text.extend(fetch.iter().take(SHOWN_FETCHES).map(|command| format!("\nfetch: {command}")));
    let status = if doubt.is_some() { "unknown" } else { "missing" };
    let gaps: Vec<_> = gaps.iter().map(Gap::to_string).collect();
    let value = json!({"status": status, "why": doubt, "nearest": nearest, "unavailable": gaps, "fetch": fetch});
    Output { value, text, exit: Exit::Refused }
}
