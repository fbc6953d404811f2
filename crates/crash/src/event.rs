//! A crash in JSON. Only its stacks and the app's version are read, so its user, logs and keys go nowhere.

use serde_json::Value;

use super::{Crash, Frame, Kind, Stack, trace};

pub fn read(text: &str) -> Option<Crash> {
    // An event may be pasted below a title, or in a fence.
    let start = text.lines().find(|line| line.trim_start().starts_with(['{', '[']))?;
    let json = &text[start.as_ptr().addr() - text.as_ptr().addr()..];
    let value: Value = serde_json::Deserializer::from_str(json).into_iter().next()?.ok()?;
    let listed = [&value, &value["events"], &value["errorReports"]].into_iter().find_map(|list| list.get(0));
    let event = listed.unwrap_or(&value);
    crashlytics(event).or_else(|| sentry(event)).or_else(|| in_a_string(event))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

/// Google writes a 64-bit number as a string.
fn number(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|number| number.try_into().ok()).or_else(|| value.as_str()?.parse().ok())
}

/// The first of the keys that `object` has, as an API and an export name the same field differently.
fn either<'a>(object: &'a Value, keys: [&str; 2]) -> &'a Value {
    object.get(keys[0]).filter(|value| !value.is_null()).unwrap_or(&object[keys[1]])
}

fn crash(kind: Kind, version: &Value, stacks: Vec<Stack>) -> Option<Crash> {
    let has_frames = stacks.iter().any(|stack| !stack.frames.is_empty());
    has_frames.then(|| Crash { kind, version: version.as_str().map(Into::into), stacks, notes: Vec::new() })
}

fn crashlytics(event: &Value) -> Option<Crash> {
    let stack = |of: &Value, name, message| {
        let frame =
            |frame: &Value| Frame::named(frame["symbol"].as_str()?, frame["file"].as_str(), number(&frame["line"]));
        let frames = items(&of["frames"]).iter().filter_map(frame).collect();
        Stack { name: string(either(of, name)), message: string(either(of, message)), frames }
    };
    let version = &event["version"]["displayName"];
    let thrown = |it| stack(it, ["type", "title"], ["exceptionMessage", "exception_message"]);
    crash(Kind::Exception, version, items(&event["exceptions"]).iter().map(thrown).collect()).or_else(|| {
        let threads = items(&event["threads"]);
        let main =
            threads.iter().find(|it| it["name"] == "main").or(threads.iter().find(|it| it["crashed"] == true))?;
        let blamed = threads.iter().filter(|it| it["blamed"] == true && !std::ptr::eq(*it, main));
        let thread = |it| stack(it, ["name", "thread_name"], ["threadState", "thread_state"]);
        crash(Kind::Anr, version, [main].into_iter().chain(blamed).map(thread).collect())
    })
}

fn sentry(event: &Value) -> Option<Crash> {
    // The API lists what the stored event keeps under a key.
    let values = |kind: &str| {
        let entry = items(&event["entries"]).iter().find(|entry| entry["type"] == kind);
        items(&entry.map_or(&event[kind], |entry| &entry["data"])["values"])
    };
    let qualified = |of: &Value, name: &str| match of["module"].as_str().filter(|module| !module.is_empty()) {
        Some(module) => format!("{module}.{}", string(&of[name])),
        None => string(&of[name]),
    };
    // Sentry lists frames and exceptions from the oldest to the newest.
    let frames = |of: &Value| {
        let frame = |it: &Value| {
            Frame::named(&qualified(it, "function"), it["filename"].as_str(), number(either(it, ["lineNo", "lineno"])))
        };
        items(&of["stacktrace"]["frames"]).iter().rev().filter_map(frame).collect()
    };
    let version = event["release"].get("version").unwrap_or(&event["release"]);
    let thrown = values("exception").iter().rev().filter(|it| it["mechanism"]["type"] != "suppressed");
    let Some(anr) = thrown.clone().find(|it| it["type"] == "ApplicationNotResponding") else {
        let stack =
            |it: &Value| Stack { name: qualified(it, "type"), message: string(&it["value"]), frames: frames(it) };
        return crash(Kind::Exception, version, thrown.map(stack).collect());
    };
    let threads = values("threads");
    let main = threads.iter().find(|thread| thread["name"] == "main").unwrap_or(&Value::Null);
    let locks = either(main, ["heldLocks", "held_locks"]).as_object().into_iter().flat_map(|locks| locks.values());
    let holders = locks.filter_map(|lock| number(&lock["thread_id"]));
    let holders = holders.filter_map(|id| threads.iter().find(|thread| number(&thread["id"]) == Some(id)));
    let holders =
        holders.map(|it| Stack { name: string(&it["name"]), message: string(&it["state"]), frames: frames(it) });
    let main = Stack { name: "main".into(), message: string(&main["state"]), frames: frames(anr) };
    crash(Kind::Anr, version, [main].into_iter().chain(holders).collect())
}

/// Play's `reportText`, and the reports of apps that send their own.
fn in_a_string(value: &Value) -> Option<Crash> {
    match value {
        Value::String(text) if text.contains('\n') => trace::read(text.trim_start_matches('[')),
        Value::Array(items) => items.iter().find_map(in_a_string),
        Value::Object(fields) => fields.values().find_map(in_a_string),
        _ => None,
    }
}
