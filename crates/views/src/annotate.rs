//! Findings, drawn on the picture as numbered frames.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;

use super::canvas::Canvas;
use super::check::Finding;
use super::tree::{Rect, Screen};

const RED: [u8; 3] = [229, 0, 43];
const WHITE: [u8; 3] = [255; 3];
/// The glyphs of the digits, each as five rows of three dots, in octal.
const DIGITS: [u16; 10] = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

/// Writes `NAME.annotated.png` beside `image`, and returns its path. The findings are numbered from `first`.
pub fn annotate(image: &Path, screen: &Screen, findings: &[Finding], first: usize) -> Result<PathBuf> {
    let mut canvas = Canvas::read(image)?;
    if !canvas.frame.contains(screen.frame()) {
        let (width, height) = (canvas.frame.width(), canvas.frame.height());
        let message = format!(
            "{} has {width}x{height} px, and the views take {}x{}",
            image.display(),
            screen.width,
            screen.height
        );
        return Err(Problem::new(message)
            .hint("give the screenshot that was taken with the dump, at its full size")
            .into());
    }
    let dot = (canvas.frame.width().min(canvas.frame.height()) / 180).max(2);
    let places: Vec<_> = findings.iter().map(|finding| canvas.outline(finding.area, dot / 2)).collect();
    let mut last: Vec<Rect> = Vec::new();
    for (at, place) in places.into_iter().enumerate() {
        let tag = canvas.tag(first + at, place, dot, &last[last.len().saturating_sub(64)..]);
        last.push(tag);
    }
    let file = image.with_extension("annotated.png");
    fs::write_atomic(&file, canvas.encode()?)?;
    Ok(file)
}

impl Canvas {
    /// Draws a frame around `area`, and returns what was framed. What lies off the picture becomes a line along the
    /// nearest edge.
    fn outline(&mut self, area: Rect, stroke: i32) -> Rect {
        let limits = [self.frame.right, self.frame.bottom].map(|end| (end - stroke).max(0));
        let [left, top, right, bottom] = std::array::from_fn(|side| area.sides()[side].clamp(0, limits[side % 2]));
        for edge in [
            [left, top, right, top],
            [left, bottom, right, bottom],
            [left, top, left, bottom],
            [right, top, right, bottom],
        ] {
            self.fill(Rect::new([edge[0], edge[1], edge[2] + stroke, edge[3] + stroke]), RED);
        }
        Rect::new([left, top, right, bottom])
    }

    /// Draws a finding's number above the frame's corner, and beside any tag that is already there.
    fn tag(&mut self, number: usize, framed: Rect, dot: i32, taken: &[Rect]) -> Rect {
        let digits = number.to_string();
        let (width, height) = ((digits.len() as i32 * 4 + 1) * dot, 7 * dot);
        let (left, top) = (framed.left.min(self.frame.right - width), (framed.top - height).max(0));
        let step = if left < self.frame.right / 2 { width + dot } else { -width - dot };
        let place = |nth: i32| Rect::new([left + nth * step, top, left + nth * step + width, top + height]);
        let tag =
            (0..8).map(place).find(|tag| taken.iter().all(|it| it.intersection(*tag).is_empty())).unwrap_or(place(0));
        self.fill(tag, RED);
        for (nth, digit) in (0..).zip(digits.bytes()) {
            for at in (0..15).filter(|at| DIGITS[usize::from(digit - b'0')] >> (14 - at) & 1 == 1) {
                let (x, y) = (tag.left + (nth * 4 + 1 + at % 3) * dot, tag.top + (1 + at / 3) * dot);
                self.fill(Rect::new([x, y, x + dot, y + dot]), WHITE);
            }
        }
        tag
    }
}
