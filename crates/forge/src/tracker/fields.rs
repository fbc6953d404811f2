//! The values in the trackers' answers, requests and queries.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An id is a number in one answer, and a string in another.
pub fn string(value: &Value) -> String {
    optional(value).unwrap_or_default()
}

pub fn optional(value: &Value) -> Option<String> {
    value.as_str().map(Into::into).or_else(|| value.as_number().map(ToString::to_string))
}

pub fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// When work that ends now began, as Jira and Yandex Tracker write a time.
pub fn started(seconds: i64) -> String {
    (Timestamp::now() - SignedDuration::from_secs(seconds)).strftime("%Y-%m-%dT%H:%M:%S.000+0000").to_string()
}

/// The words of a text, with nothing that a query language could read as its own.
pub fn plain_words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).filter(|word| !word.is_empty()).collect()
}

/// A string in JQL or in Yandex Tracker's language.
pub fn literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// An object of the fields that have a value.
pub fn given<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
