//! The API level in which each part of `android.jar` appeared, from the SDK's `data/api-versions.xml`.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use gatewalk_sys::xml;
use roxmltree::Node;
use serde::Serialize;

use super::declaration::{Declaration, dotted};

/// An API that the oldest devices of the app lack.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ApiLevel {
    /// Like `26` or `36.1`.
    pub since: String,
    pub min_sdk: Option<u32>,
}

/// Hardly an app runs on less, so this stands in for a `minSdk` that cannot be read.
const USUAL_MIN_SDK: u32 = 21;

impl fmt::Display for ApiLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "needs API {}", self.since)?;
        self.min_sdk.iter().try_for_each(|level| write!(f, ", and minSdk is {level}"))
    }
}

/// Marks those of `found` that are newer than `min_sdk`. An SDK without the table marks nothing.
pub fn mark(found: &mut [Declaration], android_jar: &Path, min_sdk: Option<u32>) {
    let Ok(text) = fs_err::read_to_string(android_jar.with_file_name("data").join("api-versions.xml")) else { return };
    let Ok(table) = xml::parse(&text) else { return };
    let classes = xml::children(table.root_element(), "class");
    let classes = classes.filter_map(|class| Some((dotted(class.attribute("name")?), class))).collect();
    found.iter_mut().filter(|it| it.archive == android_jar).for_each(|it| mark_one(it, &classes, min_sdk, None));
}

fn mark_one(found: &mut Declaration, classes: &HashMap<String, Node>, min_sdk: Option<u32>, outer: Option<&str>) {
    let class = if found.kind.is_class() { Some(&*found.name) } else { found.owner() };
    let Some(class) = class.and_then(|name| classes.get(name)) else { return };
    let member = found.facts.jvm_member.as_deref();
    let member = member.and_then(|name| class.children().find(|it| it.attribute("name") == Some(name)));
    let since = member.and_then(|member| member.attribute("since")).or(class.attribute("since"));
    let is_newer = |since: &&str| since.parse::<f64>().is_ok_and(|it| it > min_sdk.unwrap_or(USUAL_MIN_SDK).into());
    // A class that is shown with its members says it once for all that came with it.
    let shown = since.filter(is_newer).filter(|since| Some(*since) != outer);
    found.api_level = shown.map(|since| ApiLevel { since: since.into(), min_sdk });
    found.members.iter_mut().for_each(|member| mark_one(member, classes, min_sdk, since));
}
