//! JUnit XML, as Gradle, Surefire and most other test runners write it.

use gatewalk_sys::text;
use gatewalk_sys::xml::{self, children, line_of};
use roxmltree::Node;
use serde::{Deserialize, Serialize};

const MAX_TRACE_BYTES: usize = 8000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    pub class: String,
    pub name: String,
    pub file: Option<String>,
    pub result: CaseResult,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseResult {
    Passed,
    Skipped,
    /// A failure, with its message and its stack trace.
    Failed(String),
}

/// The test cases of a report; `None` for XML of another kind.
pub fn read(text: &str) -> Result<Option<Vec<Case>>, String> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    if !["testsuite", "testsuites"].contains(&root.tag_name().name()) {
        return Ok(None);
    }
    root.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect::<Result<_, _>>().map(Some)
}

fn case(node: Node) -> Result<Case, String> {
    let suite = || node.parent()?.attribute("name");
    let class = node.attribute("classname").filter(|class| !class.is_empty()).or_else(suite);
    let class = class.ok_or_else(|| format!("the <testcase> at line {} has no `classname`", line_of(node)))?;
    let result = match children(node, "failure").chain(children(node, "error")).next() {
        Some(failure) => {
            let trace: String = failure.children().filter_map(|part| part.text()).collect();
            let message = failure.attribute("message").filter(|message| !trace.contains(message)).unwrap_or_default();
            CaseResult::Failed(text::clip(format!("{message}\n{}", trace.trim()).trim(), MAX_TRACE_BYTES).into())
        }
        None if children(node, "skipped").next().is_some() => CaseResult::Skipped,
        None => CaseResult::Passed,
    };
    let (name, file) = (node.attribute("name").unwrap_or_default(), node.attribute("file"));
    Ok(Case { class: class.into(), name: name.into(), file: file.map(String::from), result })
}
