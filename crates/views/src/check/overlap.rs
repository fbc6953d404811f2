//! Texts and controls that run into each other, as opposed to those that were stacked on purpose.

use super::scene::Scene;
use super::{Finding, Rule, TOLERANCE_PX};
use crate::tree::{Node, Origin, Rect, State};

/// A text or a control.
struct DrawnArea<'s> {
    node: &'s Node<'s>,
    /// A control's bounds, or a text's letters, as far as they can be seen.
    area: Rect,
}

/// Finds overlaps, at most one for each view, so that a pile of views does not flood the report.
pub fn find(scene: &Scene) -> Vec<Finding> {
    let mut pieces: Vec<_> = scene.nodes.iter().filter_map(|node| piece(scene, node)).collect();
    pieces.sort_by_key(|piece| piece.area.top);
    let mut findings = Vec::new();
    for (at, first) in pieces.iter().enumerate() {
        let level = pieces[at + 1..].iter().take_while(|second| second.area.top < first.area.bottom);
        let mut touching = level.filter(|second| is_real(first.area.intersection(second.area)));
        if let Some(second) = touching.find(|second| collides(scene, first, second)) {
            let area = first.area.intersection(second.area);
            let message = format!("and {} share {}", second.node, scene.screen.density.size(area));
            let (view, other) = (first.node.into(), Some(second.node.into()));
            findings.push(Finding { rule: Rule::Overlap, view, other, message, area });
        }
    }
    findings
}

fn piece<'s>(scene: &Scene, node: &'s Node<'s>) -> Option<DrawnArea<'s>> {
    let view = node.view;
    let area = match &view.text_layout {
        _ if !node.is_shown => None,
        _ if view.is_control() => view.bounds,
        Some(text) => Some(text.letters),
        None => view.bounds.filter(|_| view.has_text() && scene.screen.origin != Origin::Render),
    };
    Some(DrawnArea { node, area: area?.intersection(scene.room[node.at].rect) }).filter(|piece| !piece.area.is_empty())
}

fn is_real(shared: Rect) -> bool {
    shared.width() > TOLERANCE_PX && shared.height() > TOLERANCE_PX
}

fn collides<'s>(scene: &'s Scene, a: &DrawnArea<'s>, b: &DrawnArea<'s>) -> bool {
    let Some([way_a, way_b]) = paths_to_common_ancestor(scene, a.node, b.node) else { return false };
    let (Some(top_a), Some(top_b)) = (way_a.last(), way_b.last()) else { return false };
    // Two windows may overlap, and so may something that floats over scrolling content.
    let has_windows = scene.screen.origin == Origin::Uiautomator || top_a.view.is_window() || top_b.view.is_window();
    if top_a.parent.is_none() && has_windows || way_a.iter().chain(&way_b).any(|node| node.view.scrolls()) {
        return false;
    }
    let a_is_upper = (top_a.view.elevation, top_a.at) > (top_b.view.elevation, top_b.at);
    let (lower, upper, way_up) = if a_is_upper { (b, a, &way_a) } else { (a, b, &way_b) };
    if upper.node.view.class_ends_with(&["FloatingActionButton"]) {
        return false;
    }
    // Compose shows a placeholder as a text of its own over the empty field.
    let is_empty_field = |piece: &DrawnArea| piece.node.view.is(State::Editable) && !piece.node.view.has_text();
    let is_placeholder = |field: &DrawnArea, text: &DrawnArea| {
        is_empty_field(field) && field.node.view.touch.is_some() && field.area.holds(text.area.center())
    };
    if is_placeholder(a, b) || is_placeholder(b, a) {
        return false;
    }
    let is_nested = a.area.contains(b.area) || b.area.contains(a.area);
    if scene.screen.origin != Origin::Render {
        // A dump knows neither letters nor backgrounds. A group that lies within another is taken for a layer.
        let tops = top_a.view.bounds.zip(top_b.view.bounds).filter(|_| way_a.len() > 1 || way_b.len() > 1);
        let is_layer = tops.is_some_and(|(a, b)| a.contains(b) || b.contains(a));
        let are_twins = a.area == b.area && a.node.view.has_text() && b.node.view.has_text();
        return !is_layer && (are_twins || !is_nested);
    }
    let shared = a.area.intersection(b.area);
    let hides = |node: &&Node| node.view.is(State::Filled) && node.view.bounds.is_some_and(|it| it.contains(shared));
    // A sheet, a card or a scrim is on top by design if its parent is made for stacking, or if it covers all that it
    // hides.
    let is_stack =
        top_a.parent.is_some_and(|at| scene.nodes[at].view.class_ends_with(&["FrameLayout", "CoordinatorLayout"]));
    let covers = |node: &Node| node.view.bounds.is_some_and(|it| it.contains(lower.area));
    let mut layers = way_up.iter().copied().filter(hides).filter(|it| it.at != upper.node.at || !it.view.is_control());
    if layers.any(|layer| is_stack || covers(layer) || layer.view.elevation > Some(0)) {
        return false;
    }
    let letters = a.node.view.text_layout.as_ref().zip(b.node.view.text_layout.as_ref());
    let is_badge = upper.node.view.is(State::Filled) && !upper.node.view.is_control() && lower.node.view.is_control();
    letters.is_some_and(|(a, b)| is_real(a.letters.intersection(b.letters))) || !(is_nested || is_badge)
}

/// The paths from each view up to their common ancestor, which is left out; `None` if one view holds the other.
fn paths_to_common_ancestor<'s>(scene: &'s Scene, a: &'s Node<'s>, b: &'s Node<'s>) -> Option<[Vec<&'s Node<'s>>; 2]> {
    let (mut ways, mut heads) = ([Vec::new(), Vec::new()], [Some(a), Some(b)]);
    while heads[0].map(|node| node.at) != heads[1].map(|node| node.at) {
        let deeper = usize::from(heads[1].map(|node| node.depth) > heads[0].map(|node| node.depth));
        let node = heads[deeper]?;
        ways[deeper].push(node);
        heads[deeper] = node.parent.map(|at| &scene.nodes[at]);
    }
    ways.iter().all(|way| !way.is_empty()).then_some(ways)
}
