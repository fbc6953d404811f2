//! The distance between two views, and how they line up.

use std::fmt;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use itertools::Itertools;
use serde::Serialize;

use super::geometry::{Length, SIDES};
use super::select;
use super::tree::{Mention, Node, Rect, Screen, State, ancestors};

#[derive(Serialize)]
pub struct Measurement {
    a: Mention,
    b: Mention,
    relation: Relation,
    /// The gap between the views, which is negative by as much as they overlap in that direction.
    horizontal_gap: Length,
    vertical_gap: Length,
    /// The room on each side, if one view lies in the other.
    insets: Option<Sides>,
    /// How far each of B's edges and centre lines lies from A's.
    offsets: Offsets,
    aligned: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Relation {
    Apart,
    Overlapping,
    AContainsB,
    BContainsA,
}

#[derive(Serialize)]
struct Sides {
    left: Length,
    top: Length,
    right: Length,
    bottom: Length,
}

#[derive(Serialize)]
struct Offsets {
    #[serde(flatten)]
    sides: Sides,
    center_x: Length,
    center_y: Length,
    baseline: Option<Length>,
}

impl Sides {
    fn named(&self) -> impl Iterator<Item = (&'static str, Length)> {
        SIDES.into_iter().zip([self.left, self.top, self.right, self.bottom])
    }
}

impl Offsets {
    fn named(&self) -> impl Iterator<Item = (&'static str, Length)> {
        let centers = [("center_x", self.center_x), ("center_y", self.center_y)];
        self.sides.named().chain(centers).chain(self.baseline.map(|offset| ("baseline", offset)))
    }
}

pub fn measure(screen: &Screen, a: &str, b: &str) -> Result<Measurement> {
    let nodes = screen.nodes();
    let (a, b) = (select::one(&nodes, a)?, select::one(&nodes, b)?);
    let (first, second) = (bounds(&nodes, &a)?, bounds(&nodes, &b)?);
    let length = |px| screen.density.length(px);
    let sides = |sides: [i32; 4]| {
        let [left, top, right, bottom] = sides.map(length);
        Sides { left, top, right, bottom }
    };
    let shared = first.intersection(second);
    let (relation, insets) = match () {
        () if first.contains(second) => (Relation::AContainsB, Some(second.within(first))),
        () if second.contains(first) => (Relation::BContainsA, Some(first.within(second))),
        () if shared.is_empty() => (Relation::Apart, None),
        () => (Relation::Overlapping, None),
    };
    let shifts: [i32; 4] = std::array::from_fn(|side| second.sides()[side] - first.sides()[side]);
    let baselines = a.view.text_layout.as_ref().zip(b.view.text_layout.as_ref());
    let offsets = Offsets {
        sides: sides(shifts),
        // Half a pixel is as centred as an odd width can be.
        center_x: length((shifts[0] + shifts[2]) / 2),
        center_y: length((shifts[1] + shifts[3]) / 2),
        baseline: baselines.map(|(a, b)| length(b.baseline.saturating_sub(a.baseline))),
    };
    Ok(Measurement {
        a: (&a).into(),
        b: (&b).into(),
        relation,
        horizontal_gap: length(-shared.width()),
        vertical_gap: length(-shared.height()),
        insets: insets.map(sides),
        aligned: offsets.named().filter(|(_, offset)| offset.px == 0).map(|(name, _)| name).collect(),
        offsets,
    })
}

fn bounds(nodes: &[Node], node: &Node) -> Result<Rect> {
    if ancestors(nodes, node).chain([node]).any(|node| node.view.is(State::Gone)) {
        return Err(Problem::new(format!("{node} is gone, so it has no place")).hint("show it with a fixture").into());
    }
    node.view.bounds.ok_or_else(|| {
        Problem::new(format!("the dump has no bounds for {node}")).hint("measure in a `uiautomator dump`").into()
    })
}

fn list(lengths: impl Iterator<Item = (&'static str, Length)>) -> String {
    lengths.map(|(name, length)| format!("{name} {length}")).join(", ")
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (letter, view) in [("A", &self.a), ("B", &self.b)] {
            writeln!(f, "{letter} {view} {}", view.bounds.unwrap_or_default())?;
        }
        let (across, down) = (self.horizontal_gap, self.vertical_gap);
        let negated = |length: Length| Length { px: -length.px, dp: length.dp.map(f64::abs) };
        match (&self.insets, self.relation) {
            (Some(insets), Relation::AContainsB) => writeln!(f, "B lies in A, with room: {}", list(insets.named()))?,
            (Some(insets), _) => writeln!(f, "A lies in B, with room: {}", list(insets.named()))?,
            (None, Relation::Overlapping) => writeln!(f, "They overlap by {} x {}", negated(across), negated(down))?,
            (None, _) => {
                if across.px >= 0 {
                    let side = if self.offsets.center_x.px > 0 { "right" } else { "left" };
                    writeln!(f, "B is {side} of A, with a gap of {across}")?;
                }
                if down.px >= 0 {
                    let side = if self.offsets.center_y.px > 0 { "below" } else { "above" };
                    writeln!(f, "B is {side} A, with a gap of {down}")?;
                }
            }
        }
        writeln!(f, "Aligned: {}", if self.aligned.is_empty() { "nothing".into() } else { self.aligned.join(", ") })?;
        let shifted = list(self.offsets.named().filter(|(_, offset)| offset.px != 0));
        if shifted.is_empty() { Ok(()) } else { write!(f, "B less A: {shifted}") }
    }
}
