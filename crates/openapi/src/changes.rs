//! How the models differ from those of last time, and which differences break the code that uses them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::record::{Form, Record, RecordedModel};

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub breaks: bool,
    pub what: String,
}

/// Those that break callers come first.
pub fn between(old: &Record, new: &Record) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut note = |breaks, what| changes.push(Change { breaks, what });
    let operations = |record: &Record| -> BTreeMap<_, _> {
        record.features.values().flatten().map(|(route, it)| (route.clone(), it.bodies.clone())).collect()
    };
    for (route, old, new) in differing(&operations(old), &operations(new)) {
        match (old, new) {
            (Some(old), Some(new)) => {
                for (body, old, new) in differing(old, new) {
                    let breaks = old.is_some() || body == "request";
                    let body = if body == "request" { body.clone() } else { format!("response {body}") };
                    let [old, new] = [old, new].map(|it| it.map_or("not JSON", String::as_str));
                    note(breaks, format!("{route}: the {body} was {old}, and is {new}"));
                }
            }
            (Some(_), None) => note(true, format!("{route} is gone")),
            _ => {}
        }
    }
    for (name, old, new) in differing(&old.models, &new.models) {
        match (old, new) {
            (Some(old), Some(new)) if old.form != new.form => note(true, format!("{name} is another kind of class")),
            (Some(old), Some(new)) => {
                if old.feature != new.feature {
                    note(true, format!("{name} has moved from {} to {}", old.feature.0, new.feature.0));
                }
                if old.is_received && !new.is_received {
                    note(true, format!("{name} is in no response any more, so its domain class is gone"));
                }
                let fields = new.members.keys().filter(|it| new.form == Form::Class && old.members.contains_key(*it));
                for field in fields.filter(|it| old.key_of(it) != new.key_of(it)) {
                    note(false, format!("{name}.{field} is now the key `{}` in JSON", new.key_of(field)));
                }
                for (member, was, is) in differing(&old.members, &new.members) {
                    let (breaks, what) = of_member(new, was, is);
                    note(breaks, format!("{name}.{member} {what}"));
                }
            }
            (Some(_), None) => note(true, format!("{name} is gone")),
            _ => {}
        }
    }
    changes.sort_by(|a, b| (!a.breaks, &a.what).cmp(&(!b.breaks, &b.what)));
    changes
}

fn of_member(model: &RecordedModel, old: Option<&String>, new: Option<&String>) -> (bool, String) {
    let has_default = |declared: &str| declared.contains(" = ");
    match (old, new) {
        (_, None) => (true, "is gone".into()),
        (None, Some(_)) if model.form != Form::Class => {
            (true, "is new, so a `when` with no `else` has to list it".into())
        }
        (None, Some(new)) if model.is_sent && !has_default(new) => {
            (true, "is new, and a request has to give it".into())
        }
        (None, Some(_)) => (false, "is new".into()),
        (Some(old), Some(new)) => {
            let [was, is] = [old, new].map(|declared| declared.split(" = ").next().unwrap_or_default());
            let breaks = match model.form {
                Form::Enum => false,
                // Whoever only reads a value is glad when it can no longer be null.
                _ if was.strip_suffix('?') == Some(is) => model.is_sent,
                _ => was != is || (model.is_sent && has_default(old) && !has_default(new)),
            };
            (breaks, format!("was `{old}`, and is `{new}`"))
        }
    }
}

/// Each key whose value is not the same on both sides.
fn differing<'a, V: PartialEq>(
    old: &'a BTreeMap<String, V>,
    new: &'a BTreeMap<String, V>,
) -> impl Iterator<Item = (&'a String, Option<&'a V>, Option<&'a V>)> {
    let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
    keys.map(|key| (key, old.get(key), new.get(key))).filter(|(_, old, new)| old != new)
}
