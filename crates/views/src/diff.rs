//! What moved, grew, appeared or vanished between two screens.

use std::collections::{HashMap, VecDeque};
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::geometry::Length;
use super::tree::{Mention, Node, Point, Rect, Screen, View, quote};

#[derive(Serialize)]
pub struct Change {
    /// The view as it is on the second screen, unless it vanished.
    view: Mention,
    #[serde(flatten)]
    what: What,
}

#[derive(Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
enum What {
    Appeared,
    Vanished,
    Moved { dx: Length, dy: Length },
    Resized { width: Length, height: Length },
    Changed { field: &'static str, before: String, after: String },
}

/// The changes between two screens. A view that only moved along with its parent is not listed.
pub fn diff(before: &Screen, after: &Screen) -> Vec<Change> {
    let (old, new) = (before.nodes(), after.nodes());
    let partners = pair(&old, &new);
    let scale = Scale::between(before, after);
    let shift = |node: &Node| {
        let (from, to) = (corner(old[partners[node.at]?].view)?, corner(node.view)?);
        Some([scale.growth(from.x, to.x), scale.growth(from.y, to.y)])
    };
    let mut changes = Vec::new();
    for node in new.iter().filter(|node| node.is_shown) {
        let mut add = |what| changes.push(Change { view: node.into(), what });
        let Some(was) = partners[node.at].map(|at| old[at].view) else {
            if node.parent.is_none_or(|parent| partners[parent].is_some()) {
                add(What::Appeared);
            }
            continue;
        };
        let carried = node.parent.and_then(|parent| shift(&new[parent]));
        if let Some(shift) = shift(node).filter(|shift| *shift != [0, 0] && Some(*shift) != carried) {
            let [dx, dy] = shift.map(|px| after.density.length(px));
            add(What::Moved { dx, dy });
        }
        let growth = was.bounds.zip(node.view.bounds);
        let growth = growth.map(|(from, to)| [Rect::width, Rect::height].map(|of| scale.growth(of(from), of(to))));
        if let Some(growth) = growth.filter(|growth| *growth != [0, 0]) {
            let [width, height] = growth.map(|px| after.density.length(px));
            add(What::Resized { width, height });
        }
        changed_fields(was, node.view).for_each(add);
    }
    let mut survives = vec![false; old.len()];
    partners.iter().flatten().for_each(|at| survives[*at] = true);
    let lost = old.iter().filter(|node| node.is_shown && !survives[node.at]);
    let lost = lost.filter(|node| node.parent.is_none_or(|parent| survives[parent]));
    changes.extend(lost.map(|node| Change { view: node.into(), what: What::Vanished }));
    changes
}

fn corner(view: &View) -> Option<Point> {
    view.bounds.map(|bounds| Point { x: bounds.left, y: bounds.top }).or(view.center)
}

/// The factor from the first screen's pixels to the second's; `None` if none is needed or known.
struct Scale(Option<f64>);

impl Scale {
    fn between(before: &Screen, after: &Screen) -> Self {
        let densities = before.density.0.zip(after.density.0).filter(|(from, to)| from != to);
        Self(densities.map(|(from, to)| f64::from(to.get()) / f64::from(from.get())))
    }

    fn growth(&self, from: i32, to: i32) -> i32 {
        let Some(factor) = self.0 else { return to - from };
        let growth = f64::from(to) - f64::from(from) * factor;
        // Each density rounds in its own way.
        if growth.abs() <= factor.max(1.0) { 0 } else { growth.round() as i32 }
    }
}

fn changed_fields(was: &View, is: &View) -> impl Iterator<Item = What> {
    let fields = |view: &View| {
        let text = |text: &Option<String>| Some(text.clone().unwrap_or_default());
        let mut notable = view.state.iter().filter(|state| state.is_notable()).map(ToString::to_string);
        [
            ("text", text(&view.text)),
            ("hint", text(&view.hint)),
            ("description", text(&view.description)),
            ("class", view.class.clone()),
            ("state", Some(notable.join(" "))),
            ("lines", view.text_layout.as_ref().map(|text| text.lines.to_string())),
            ("truncated", view.text_layout.as_ref().map(|text| text.truncated.to_string())),
        ]
    };
    fields(was).into_iter().zip(fields(is)).filter_map(|((field, before), (_, after))| {
        let (before, after) = before.zip(after).filter(|(before, after)| before != after)?;
        Some(What::Changed { field, before, after })
    })
}

/// For each new view, the old one that it is. Surer likenesses go first, so that a row which is put in at the top of
/// a list does not make all others seem changed.
fn pair(old: &[Node], new: &[Node]) -> Vec<Option<usize>> {
    type Likeness = for<'a> fn(&'a View, Option<&'a str>) -> Option<[Option<&'a str>; 3]>;
    const LIKENESSES: [Likeness; 3] = [
        |view, words| Some([view.id.as_deref(), view.class.as_deref(), Some(words?)]),
        |view, _| Some([Some(view.id.as_deref()?), None, None]),
        |view, _| view.id.is_none().then_some([None, view.class.as_deref(), None]),
    ];
    let (old_words, new_words) = (first_words(old), first_words(new));
    let (mut partners, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for likeness in LIKENESSES {
        // Views under partners are paired before any others, which are views that changed their parent.
        for keeps_parent in [true, false] {
            let mut waiting = HashMap::<_, VecDeque<usize>>::new();
            for node in old.iter().filter(|node| node.is_shown && !is_taken[node.at]) {
                if let Some(key) = likeness(node.view, old_words[node.at]) {
                    waiting.entry((key, node.parent.filter(|_| keeps_parent))).or_default().push_back(node.at);
                }
            }
            for node in new.iter().filter(|node| node.is_shown) {
                let key = likeness(node.view, new_words[node.at]).filter(|_| partners[node.at].is_none());
                let parent = node.parent.filter(|_| keeps_parent).and_then(|parent| partners[parent]);
                if let Some(at) = key.and_then(|key| waiting.get_mut(&(key, parent))?.pop_front()) {
                    (partners[node.at], is_taken[at]) = (Some(at), true);
                }
            }
        }
    }
    partners
}

/// For each view, the first words in it or below it.
fn first_words<'a>(nodes: &[Node<'a>]) -> Vec<Option<&'a str>> {
    let mut words: Vec<_> = nodes.iter().map(|node| node.view.words().next()).collect();
    for node in nodes.iter().rev() {
        if let Some(parent) = node.parent.filter(|at| words[node.at].is_some() && nodes[*at].view.words().count() == 0)
        {
            words[parent] = words[node.at];
        }
    }
    words
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let both = |ways: [(&Length, &str, &str); 2]| {
            let mut said = ways.iter().filter(|(length, ..)| length.px != 0).map(|(length, more, less)| {
                let size = Length { px: length.px.saturating_abs(), dp: length.dp.map(f64::abs) };
                format!("{size} {}", if length.px > 0 { more } else { less })
            });
            said.join(", ")
        };
        let (view, place) = (&self.view, self.view.bounds.map(|bounds| format!(" at {bounds}")).unwrap_or_default());
        match &self.what {
            What::Appeared => write!(f, "appeared  {view}{place}"),
            What::Vanished => write!(f, "vanished  {view}{place}"),
            What::Moved { dx, dy } => {
                write!(f, "moved     {view}: {}", both([(dx, "right", "left"), (dy, "down", "up")]))
            }
            What::Resized { width, height } => {
                let verb = match (width.px.min(height.px) < 0, width.px.max(height.px) > 0) {
                    (false, _) => "grew",
                    (true, false) => "shrank",
                    (true, true) => "resized",
                };
                write!(f, "{verb:<10}{view}: {}", both([(width, "wider", "narrower"), (height, "taller", "shorter")]))
            }
            What::Changed { field, before, after } => {
                write!(f, "changed   {view}: {field} {} -> {}", quote(before), quote(after))
            }
        }
    }
}
