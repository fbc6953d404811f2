//! Android lint's reports and baselines, and Checkstyle XML as detekt and ktlint write it.

use gatewalk_sys::xml::{self, children, line_of};
use roxmltree::Node;

use super::{Finding, Findings};

/// Lint's remarks about the baseline itself.
const NO_FINDINGS: [&str; 2] = ["LintBaseline", "LintBaselineFixed"];

pub fn read(text: &str) -> Result<Findings, String> {
    let document = xml::parse(text)?;
    let root = document.root_element();
    match root.tag_name().name() {
        "issues" => android(root),
        "checkstyle" => checkstyle(root, false),
        "baseline" => checkstyle(root, true),
        "SmellBaseline" => Err("a detekt baseline names no paths; use detekt's XML or SARIF report".into()),
        "testsuite" | "testsuites" => Err("it holds test results, which `gatewalk tasks tests` reads".into()),
        other => Err(format!("line {} opens <{other}>, not <issues> or <checkstyle>", line_of(root))),
    }
}

fn required<'a>(node: Node<'a, '_>, attribute: &str) -> Result<&'a str, String> {
    let tag = node.tag_name().name();
    node.attribute(attribute).ok_or_else(|| format!("the <{tag}> at line {} has no `{attribute}`", line_of(node)))
}

fn line(node: Node) -> Option<u32> {
    node.attribute("line")?.parse().ok()
}

fn android(root: Node) -> Result<Findings, String> {
    let mut findings = Findings { is_baseline: root.attribute("type") == Some("baseline"), ..Findings::default() };
    for issue in children(root, "issue") {
        let rule = required(issue, "id")?;
        if NO_FINDINGS.contains(&rule) {
            continue;
        }
        if let Some(explanation) = issue.attribute("explanation") {
            findings.explanations.entry(rule.into()).or_insert_with(|| explanation.into());
        }
        let mut files = children(issue, "location").map(|place| required(place, "file").map(String::from));
        findings.list.push(Finding {
            rule: rule.into(),
            message: issue.attribute("message").unwrap_or_default().into(),
            file: files.next().transpose()?.unwrap_or_default(),
            line: children(issue, "location").next().and_then(line),
            related: files.collect::<Result<_, _>>()?,
        });
    }
    Ok(findings)
}

fn checkstyle(root: Node, is_baseline: bool) -> Result<Findings, String> {
    let mut list = Vec::new();
    for file in children(root, "file") {
        let name = required(file, "name")?;
        list.extend(children(file, "error").map(|error| Finding {
            rule: error.attribute("source").unwrap_or("unnamed").into(),
            message: error.attribute("message").unwrap_or_default().into(),
            file: name.into(),
            line: line(error),
            related: Vec::new(),
        }));
    }
    Ok(Findings { list, is_baseline, ..Findings::default() })
}
