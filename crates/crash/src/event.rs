//! A crash in JSON. Only its stacks and the app's version are read, so its user, logs and keys go nowhere.

use serde_json::Value;

use super::{Crash, Frame, Kind, Stack, trace};

/// The JSON parser goes no deeper.
const MAX_DEPTH: usize = 128;
/// The fields of an event that hold what its user did and who they are.
pub const PERSONAL: [&str; 8] =
    ["user", "logs", "breadcrumbs", "customKeys", "entries", "extra", "contexts", "request"];

/// The crash in a text that holds JSON, which may stand below a title or in a fence. Otherwise that text without the JSON.
pub fn read(text: &str) -> Result<Crash, String> {
    let opens = |line: &&str| {
        let line = line.trim().trim_start_matches('[').trim_start();
        line == "{" || line.starts_with("{\"")
    };
    let Some(line) = text.lines().find(opens) else { return Err(text.into()) };
    let (before, json) = text.split_at(line.as_ptr().addr() - text.as_ptr().addr());
    let json = json.trim_start().trim_start_matches('[');
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<Value>();
    let (value, after, is_cut) = match values.next() {
        Some(Ok(value)) => (value, &json[values.byte_offset()..], false),
        _ if let Some(value) = closed(json) => (value, "", true),
        _ if PERSONAL.iter().any(|key| json.contains(&format!("\"{key}\":"))) => return Err(before.into()),
        _ => return Err(text.replace("\\n\\t", "\n\t")),
    };
    let event = [&value["events"], &value["errorReports"]].into_iter().find_map(|list| list.get(0)).unwrap_or(&value);
    let Some(mut crash) = crashlytics(event).or_else(|| sentry(event)) else {
        // A list goes on with other events, whose strings are not to be read as text.
        let around = format!("{before}\n{}", if after.trim_start().starts_with(',') { "" } else { after });
        return trace::read(&around).ok_or_else(|| strings(event).join("\n"));
    };
    crash.notes.extend(is_cut.then(|| "the event is cut off, so frames and causes may be missing".into()));
    Ok(crash)
}

/// JSON that is cut off, up to its last whole object.
fn closed(json: &str) -> Option<Value> {
    let (mut open, mut is_in_string, mut is_escaped, mut end) = (Vec::new(), false, false, None);
    for (at, byte) in json.bytes().enumerate() {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b'{' | b'[' if open.len() < MAX_DEPTH => open.push(if byte == b'{' { '}' } else { ']' }),
            b'}' | b']' => {
                open.pop();
                end = Some((at, open.clone()));
            }
            _ => {}
        }
    }
    let (at, open) = end?;
    serde_json::from_str(&json[..=at].chars().chain(open.into_iter().rev()).collect::<String>()).ok()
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
        event.get("errorType").or(event["issue"].get("errorType")).is_none_or(|kind| kind == "ANR").then_some(())?;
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

/// The texts that may be traces: Play's `reportText`, Android Studio's messages, and what an app reports by itself.
fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if text.contains('\n') => vec![text.trim_start_matches('[')],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| !PERSONAL.contains(&key.as_str()))
            .flat_map(|(_, value)| strings(value))
            .collect(),
        _ => Vec::new(),
    }
}
