//! A screen as a few lines of text.

use std::fmt;

use super::tree::{Density, Node, Screen, State};

/// One view with its place, size and state.
pub struct Line<'n, 'a>(pub &'n Node<'a>, pub Density);

impl fmt::Display for Line<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self(node, density), view) = (self, self.0.view);
        write!(f, "{node}")?;
        match (view.bounds, view.center) {
            _ if view.is(State::Gone) => return f.write_str(" gone"),
            (Some(bounds), _) if density.0.is_some() => write!(f, " {bounds} {}", density.size(bounds))?,
            (Some(bounds), _) => write!(f, " {bounds}")?,
            (None, Some(center)) => write!(f, " center=[{},{}]", center.x, center.y)?,
            (None, None) => {}
        }
        let mut notable = view.state.iter().filter(|state| state.is_notable());
        notable.try_for_each(|state| match state {
            State::ScrollsX if view.is(State::ScrollsY) => Ok(()),
            State::ScrollsX | State::ScrollsY => f.write_str(" scrolls"),
            _ => write!(f, " {state}"),
        })?;
        let Some(text) = &view.text_layout else { return Ok(()) };
        if text.lines > 1 {
            write!(f, " lines={}", text.lines)?;
        }
        f.write_str(if text.truncated { " TRUNCATED" } else { "" })
    }
}

/// The screen as indented lines. Unless `whole`, it leaves out what lies in a view that is gone, and nameless wrappers
/// as large as their only child.
pub fn outline(screen: &Screen, whole: bool) -> String {
    let nodes = screen.nodes();
    let mut text = format!("{}x{} px", screen.width, screen.height);
    match (&screen.render, screen.density.0) {
        (Some(render), _) => text += &format!(", {}", render.configuration),
        (None, Some(dpi)) => text += &format!(", {dpi} dpi"),
        (None, None) => {}
    }
    // For each view, the indent of its children, if they are shown.
    let mut indents: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    for node in &nodes {
        let view = node.view;
        let is_wrapper = matches!(&view.children[..], [only] if only.bounds == view.bounds)
            && view.id.is_none()
            && !view.is_window()
            && view.words().next().is_none()
            && !view.state.iter().any(|state| state.is_notable());
        let indent = node.parent.map_or(Some(0), |parent| indents[parent]);
        indents.push(match indent {
            Some(indent) if whole || !is_wrapper => {
                text += &format!("\n{}{}", "  ".repeat(indent), Line(node, screen.density));
                (whole || !view.is(State::Gone)).then_some(indent + 1)
            }
            passed_on => passed_on,
        });
    }
    text
}
