//! Finding views by id, text or number.

use std::fmt::{self, Write};

use anyhow::Result;
use gatewalk_sys::error::{Problem, nearest};
use itertools::Itertools;
use serde::Serialize;

use super::dump::short_id;
use super::geometry::{Length, SIDES};
use super::outline::Line;
use super::tree::{Density, Node, Rect, Screen, View, ancestors, quote};

const LISTED: usize = 8;

/// Every match of the first reading that has one: a number, an id, a whole text, a part of a text, a class.
/// `NAME[2]` is the second match.
pub fn all<'a>(nodes: &[Node<'a>], wanted: &str) -> Result<Vec<Node<'a>>> {
    if wanted.trim().is_empty() {
        return Err(Problem::usage("no view was named").hint("give an id, a text, or a number like :4").into());
    }
    let found = matches(nodes, wanted);
    if !found.is_empty() {
        return Ok(found);
    }
    let indexed = wanted.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    if let Some((name, nth)) = indexed.and_then(|(name, nth)| Some((name, nth.parse::<usize>().ok()?))) {
        let found = all(nodes, name)?;
        return nth.checked_sub(1).and_then(|at| found.get(at)).map(|node| vec![*node]).ok_or_else(|| {
            let hint = format!("count from {name}[1] to {name}[{}]", found.len());
            Problem::new(format!("there is no {wanted}")).hint(hint).into()
        });
    }
    let names = nodes.iter().flat_map(|node| node.view.id.as_deref().into_iter().chain(node.view.words()));
    let hint = nearest(wanted, names)
        .map_or("the outline shows every id and text: `gatewalk ui tree`".into(), |name| {
            format!("did you mean {}?", quote(name))
        });
    Err(Problem::new(format!("no view has the id or text {}", quote(wanted))).hint(hint).into())
}

fn matches<'a>(nodes: &[Node<'a>], wanted: &str) -> Vec<Node<'a>> {
    if let Some(number) = wanted.strip_prefix(':').and_then(|number| number.parse::<usize>().ok()) {
        return nodes.get(number).copied().into_iter().collect();
    }
    let (id, folded) = (short_id(wanted), fold(wanted));
    let readings: [&dyn Fn(&View) -> bool; 5] = [
        &|view| view.id.as_deref().is_some_and(|own| own == id || own.strip_prefix("android:") == Some(&id)),
        &|view| view.words().any(|text| text == wanted),
        &|view| view.words().any(|text| fold(text) == folded),
        &|view| view.words().any(|text| fold(text).contains(&folded)),
        &|view| view.class.is_some() && view.short_class() == wanted,
    ];
    let found = readings.iter().map(|reads| nodes.iter().filter(|node| reads(node.view)).copied().collect::<Vec<_>>());
    found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// Normalises `text` for matching. Apps put line breaks and no-break spaces where people type a space.
fn fold(text: &str) -> String {
    text.split_whitespace().join(" ").to_lowercase()
}

pub fn one<'a>(nodes: &[Node<'a>], wanted: &str) -> Result<Node<'a>> {
    let found = all(nodes, wanted)?;
    if let [only] = found[..] {
        return Ok(only);
    }
    let mut message = format!("{} views match {}:", found.len(), quote(wanted));
    found.iter().take(LISTED).try_for_each(|node| write!(message, "\n  {}", Line(node, Density::default())))?;
    Err(Problem::new(message).hint(format!("choose by number, like :{}, or by place, like `{wanted}[1]`", found[0].at)))?
}

/// All that is known of one view.
#[derive(Serialize)]
pub struct Inspection {
    number: usize,
    #[serde(flatten)]
    view: View,
    width: Option<Length>,
    height: Option<Length>,
    shown: bool,
    /// The view's ancestors, from the root down.
    ancestors: Vec<String>,
    child_count: usize,
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    density: Density,
}

pub fn inspect(screen: &Screen, wanted: &str) -> Result<Vec<Inspection>> {
    let (nodes, density) = (screen.nodes(), screen.density);
    let describe = |node: &Node| {
        let mut ancestors: Vec<_> = ancestors(&nodes, node).map(Node::to_string).collect();
        ancestors.reverse();
        Inspection {
            number: node.at,
            view: View { children: Vec::new(), ..node.view.clone() },
            width: node.view.bounds.map(|bounds| density.length(bounds.width())),
            height: node.view.bounds.map(|bounds| density.length(bounds.height())),
            shown: node.is_shown,
            ancestors,
            child_count: node.view.children.len(),
            name: node.to_string(),
            density,
        }
    };
    Ok(all(&nodes, wanted)?.iter().map(describe).collect())
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = &self.view;
        let whole = |text: &Option<String>| text.as_deref().map(|text| serde_json::Value::from(text).to_string());
        let sides = |widths: Option<Rect>| {
            let named = SIDES.iter().zip(widths?.sides()).filter(|(_, px)| *px != 0);
            Some(named.map(|(side, px)| format!("{side} {}", self.density.length(px))).join(", "))
        };
        let lines = view.text_layout.as_ref().map(|text| {
            let cut = text.cut.map(|cut| format!("; {}", super::check::cut_words(cut, text))).unwrap_or_default();
            format!("{}, at a size of {}{cut}", text.lines, self.density.length(text.size.round() as i32))
        });
        let facts = [
            ("class", view.class.clone()),
            ("source", view.source.clone()),
            ("text", whole(&view.text)),
            ("hint", whole(&view.hint)),
            ("description", whole(&view.description)),
            ("bounds", view.bounds.map(|bounds| bounds.to_string())),
            ("center", view.center().map(|point| format!("[{},{}]", point.x, point.y))),
            ("width", self.width.map(|width| width.to_string())),
            ("height", self.height.map(|height| height.to_string())),
            ("padding", sides(view.padding)),
            ("margins", sides(view.margins)),
            ("lines", lines),
            ("state", Some(view.state.iter().map(ToString::to_string).join(", "))),
            ("shown", (!self.shown).then(|| "no".into())),
            ("parent", self.ancestors.last().cloned()),
        ];
        f.write_str(&self.name)?;
        let mut known =
            facts.iter().filter_map(|(name, fact)| Some((name, fact.as_ref().filter(|it| !it.is_empty())?)));
        known.try_for_each(|(name, fact)| write!(f, "\n  {name:<12}{fact}"))
    }
}
