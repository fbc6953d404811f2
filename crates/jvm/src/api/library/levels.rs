//! The API level in which each part of `android.jar` appeared, from the SDK's `data/api-versions.xml`.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::path::Path;

use anyhow::{Result, anyhow};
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

type Classes<'a> = HashMap<String, Node<'a, 'a>>;

impl fmt::Display for ApiLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "needs API {}", self.since)?;
        self.min_sdk.iter().try_for_each(|level| write!(f, ", and minSdk is {level}"))
    }
}

/// Marks those of `found` that are newer than `min_sdk`.
pub fn mark(found: &mut [Declaration], android_jar: &Path, min_sdk: Option<u32>) -> Result<()> {
    let file = android_jar.with_file_name("data").join("api-versions.xml");
    let text = fs_err::read_to_string(&file)?;
    let table = xml::parse(&text).map_err(|why| anyhow!("{}: {why}", file.display()))?;
    let classes = xml::children(table.root_element(), "class");
    let classes = classes.filter_map(|class| Some((dotted(class.attribute("name")?), class))).collect();
    found.iter_mut().filter(|it| it.archive == android_jar).for_each(|it| mark_one(it, &classes, min_sdk, None));
    Ok(())
}

fn mark_one(found: &mut Declaration, classes: &Classes, min_sdk: Option<u32>, outer: Option<&str>) {
    let class = if found.kind.is_class() { Some(&*found.name) } else { found.owner() };
    let Some(class) = class.and_then(|name| classes.get(name)) else { return };
    let member = found.facts.jvm_member.as_deref().and_then(|name| since_of_member(*class, name, classes));
    let since = member.into_iter().chain(class.attribute("since")).max_by_key(|since| order(since));
    let is_newer = |since: &&str| order(since) > vec![min_sdk.unwrap_or(USUAL_MIN_SDK), 0];
    // A class that is shown with its members says it once for all that came with it.
    let shown = since.filter(is_newer).filter(|since| Some(*since) != outer);
    found.api_level = shown.map(|since| ApiLevel { since: since.into(), min_sdk });
    found.members.iter_mut().for_each(|member| mark_one(member, classes, min_sdk, since));
}

/// The table leaves out a method that overrides another, so the nearest supertype that has it answers.
fn since_of_member<'a>(class: Node<'a, 'a>, name: &str, classes: &Classes<'a>) -> Option<&'a str> {
    let (mut waiting, mut seen) = (VecDeque::from([class]), HashSet::new());
    while let Some(class) = waiting.pop_front() {
        if let Some(member) = class.children().find(|it| it.attribute("name") == Some(name)) {
            return member.attribute("since").or(class.attribute("since"));
        }
        let supertypes = class.children().filter(|it| it.has_tag_name("extends") || it.has_tag_name("implements"));
        let supertypes = supertypes.filter_map(|it| it.attribute("name")).filter(|name| seen.insert(*name));
        waiting.extend(supertypes.filter_map(|name| classes.get(&dotted(name))));
    }
    None
}

fn order(level: &str) -> Vec<u32> {
    level.split('.').filter_map(|number| number.parse().ok()).collect()
}
