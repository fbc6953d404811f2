//! Text that is hard to tell from what lies behind it, judged from the picture by the ratios of WCAG 2.

use itertools::Itertools;

use super::scene::Scene;
use crate::canvas::Canvas;
use crate::tree::{Node, State, ancestors};

const LEAST: f64 = 4.5;
const LEAST_FOR_LARGE_TEXT: f64 = 3.0;
const LARGE_TEXT_DP: f64 = 18.0;
/// In smaller letters, no pixel may have the full colour.
pub const LEAST_PIXELS: f32 = 20.0;

pub fn too_low(scene: &Scene, node: &Node, picture: &Canvas) -> Option<String> {
    let text = node.view.text_layout.as_ref().filter(|text| text.size >= LEAST_PIXELS)?;
    let line = || ancestors(&scene.nodes, node).chain([node]);
    let area = text.letters.intersection(scene.room[node.at].rect);
    // A dialog dims what lies below it.
    let top = line().find(|it| it.parent.is_none())?;
    let is_covered = scene.nodes[top.at + 1..].iter().any(|it| it.parent.is_none() && it.view.is_window());
    if is_covered || line().any(|it| it.view.is(State::Disabled)) {
        return None;
    }
    let counts = picture.rows(area).flatten().counts();
    let (&ground, &count) = counts.iter().max_by_key(|(color, count)| (**count, **color))?;
    let ratios = counts.keys().map(|color| (ratio(**color, *ground), **color));
    let (ratio, ink) = ratios.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
    // Over a photo no colour is the ground, and with only one colour the text is hidden by something else.
    let is_plain = count * 3 >= counts.values().sum() && counts.len() > 1;
    let is_large = scene.screen.density.dp(text.size.round() as i32)? >= LARGE_TEXT_DP;
    let least = if is_large { LEAST_FOR_LARGE_TEXT } else { LEAST };
    let [ink, ground] = [ink, *ground].map(hex::encode_upper);
    let shown = (ratio * 10.0).floor() / 10.0;
    (is_plain && ratio < least).then(|| format!("is #{ink} on #{ground}, which is {shown}:1, and needs {least}:1"))
}

fn ratio(a: [u8; 3], b: [u8; 3]) -> f64 {
    let [a, b] = [a, b].map(|color| luminance(color) + 0.05);
    a.max(b) / a.min(b)
}

fn luminance(color: [u8; 3]) -> f64 {
    let [red, green, blue] = color.map(|part| match f64::from(part) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}
