//! Rectangles and lengths.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The largest coordinate. No screen reaches this far, and sums of such numbers cannot overflow.
const MAX_COORDINATE: i32 = 1 << 28;

/// Pixels from the screen's top left corner, or the widths of four sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    #[serde(deserialize_with = "near")]
    pub left: i32,
    #[serde(deserialize_with = "near")]
    pub top: i32,
    #[serde(deserialize_with = "near")]
    pub right: i32,
    #[serde(deserialize_with = "near")]
    pub bottom: i32,
}

fn near<'de, D: serde::Deserializer<'de>>(from: D) -> Result<i32, D::Error> {
    i32::deserialize(from).map(|value| value.clamp(-MAX_COORDINATE, MAX_COORDINATE))
}

impl Rect {
    pub const EVERYWHERE: Self =
        Self { left: -MAX_COORDINATE, top: -MAX_COORDINATE, right: MAX_COORDINATE, bottom: MAX_COORDINATE };

    pub fn new(sides: [i32; 4]) -> Self {
        let [left, top, right, bottom] = sides.map(|side| side.clamp(-MAX_COORDINATE, MAX_COORDINATE));
        Self { left, top, right, bottom }
    }

    pub fn sides(self) -> [i32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }

    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn is_empty(self) -> bool {
        self.width() <= 0 || self.height() <= 0
    }

    pub fn center(self) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.top.midpoint(self.bottom) }
    }

    /// The area that both rectangles cover, which may be empty.
    pub fn intersection(self, other: Self) -> Self {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        Self { left, top, right: self.right.min(other.right), bottom: self.bottom.min(other.bottom) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    pub fn holds(self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    pub fn inset(self, by: Self) -> Self {
        Self::new([self.left + by.left, self.top + by.top, self.right - by.right, self.bottom - by.bottom])
    }

    /// How far each side lies within the same side of `outer`; negative where it sticks out.
    pub fn within(self, outer: Self) -> [i32; 4] {
        [self.left - outer.left, self.top - outer.top, outer.right - self.right, outer.bottom - self.bottom]
    }
}

pub const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{},{}][{},{}]", self.left, self.top, self.right, self.bottom)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    #[serde(deserialize_with = "near")]
    pub x: i32,
    #[serde(deserialize_with = "near")]
    pub y: i32,
}

/// Dots per inch, where they are known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Density(pub Option<std::num::NonZeroU16>);

impl Density {
    /// `px` in dp, rounded to one decimal.
    pub fn dp(self, px: i32) -> Option<f64> {
        self.0.map(|dpi| (f64::from(px) * 1600.0 / f64::from(dpi.get())).round() / 10.0)
    }

    pub fn length(self, px: i32) -> Length {
        Length { px, dp: self.dp(px) }
    }

    /// A rectangle's size, like `88x48dp`, or in pixels if the density is not known.
    pub fn size(self, rect: Rect) -> String {
        match self.dp(rect.width()).zip(self.dp(rect.height())) {
            Some((width, height)) => format!("{width}x{height}dp"),
            None => format!("{}x{}px", rect.width(), rect.height()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Length {
    pub px: i32,
    pub dp: Option<f64>,
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} px", self.px)?;
        self.dp.map_or(Ok(()), |dp| write!(f, " ({dp} dp)"))
    }
}
