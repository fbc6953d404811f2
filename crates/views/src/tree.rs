//! The one model of a screen, whether it was rendered here or dumped from a device.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use super::geometry::{Density, Point, Rect};

pub const FORMAT: u32 = 1;
pub const WINDOW: &str = "Window";
/// Text is shortened to this many characters wherever a view is named.
const QUOTED: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub version: u32,
    pub origin: Origin,
    /// The screen's width in pixels. A dumped screen is as large as its views.
    pub width: u16,
    pub height: u16,
    pub density: Density,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub render: Option<Provenance>,
    pub views: Vec<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Bounds are whole, even where a parent cuts the view.
    Render,
    /// Bounds are those of the part that can be seen.
    Uiautomator,
    AndroidLayout,
    /// No view has children, and most have only a centre.
    AndroidLayoutFlat,
}

/// What a render shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// The file of the layout or the preview.
    pub layout: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    /// The configuration in words, like `360x800dp, 480 dpi, ar, night`.
    pub configuration: String,
    pub theme: Option<String>,
    /// The folder whose files `fingerprint` covers.
    pub root: PathBuf,
    pub fingerprint: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The id without the app's package. The framework's ids begin with `android:`.
    pub id: Option<String>,
    pub class: Option<String>,
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub state: BTreeSet<State>,
    pub bounds: Option<Rect>,
    /// The view's centre, which is given only for a view with no bounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center: Option<Point>,
    /// The room that a control of Compose has for a finger, which may be more than its bounds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub touch: Option<Rect>,
    /// The part of a composable that can be seen, if one around it cuts the rest off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub padding: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margins: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elevation: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text_layout: Option<TextLayout>,
    /// Where the view is declared, as `FILE:LINE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Gone,
    Invisible,
    OffScreen,
    Disabled,
    Clickable,
    LongClickable,
    Checkable,
    Checked,
    Selected,
    Activated,
    Focused,
    Editable,
    Password,
    ScrollsX,
    ScrollsY,
    Image,
    /// Another view is its label, or its action has one.
    Labelled,
    /// The view is not important for accessibility.
    Decorative,
    /// The view has a background.
    Filled,
    /// The view is translated from its place, as for an animation.
    Shifted,
    LetsChildrenOut,
    DrawsInPadding,
}

impl State {
    /// Whether an outline shows this state. The others serve the checks, and would crowd it.
    pub fn is_notable(self) -> bool {
        self <= Self::ScrollsY
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextLayout {
    /// The text's size in pixels.
    pub size: f32,
    pub lines: u32,
    pub truncated: bool,
    pub cut: Option<Cut>,
    /// How many characters are behind an ellipsis or past the last line.
    pub hidden_characters: u32,
    pub baseline: i32,
    /// The box of the letters themselves.
    pub letters: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cut {
    Ellipsis,
    Lines,
    Height,
    Width,
}

impl View {
    pub fn is(&self, state: State) -> bool {
        self.state.contains(&state)
    }

    pub fn scrolls(&self) -> bool {
        self.is(State::ScrollsX) || self.is(State::ScrollsY)
    }

    /// Whether the view can be typed in or tapped. A list is no control, though it calls itself clickable for its rows'
    /// sake.
    pub fn is_control(&self) -> bool {
        let is_list = self.scrolls() || self.class_ends_with(&["ListView", "GridView", "WebView"]);
        self.is(State::Editable) || (self.is(State::Clickable) || self.is(State::LongClickable)) && !is_list
    }

    /// Whether it stands for one of several windows, such as a dialog's.
    pub fn is_window(&self) -> bool {
        self.class.as_deref() == Some(WINDOW)
    }

    pub fn has_text(&self) -> bool {
        self.text.as_deref().is_some_and(|text| !text.trim().is_empty())
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        [&self.text, &self.hint, &self.description].into_iter().flatten().map(String::as_str)
    }

    pub fn short_class(&self) -> &str {
        self.class.as_deref().and_then(|class| class.rsplit(['.', '$']).next()).unwrap_or("View")
    }

    pub fn class_ends_with(&self, endings: &[&str]) -> bool {
        endings.iter().any(|ending| self.short_class().ends_with(ending))
    }

    pub fn center(&self) -> Option<Point> {
        self.bounds.map(Rect::center).or(self.center)
    }
}

/// A view and its place in the tree.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// The view's index in `Screen::nodes`, which is also its number.
    pub at: usize,
    pub parent: Option<usize>,
    pub depth: usize,
    /// Whether neither it nor an ancestor is gone or invisible.
    pub is_shown: bool,
    pub view: &'a View,
}

impl Screen {
    pub fn frame(&self) -> Rect {
        Rect::new([0, 0, self.width.into(), self.height.into()])
    }

    /// Every view, each before its children.
    pub fn nodes(&self) -> Vec<Node<'_>> {
        let mut nodes = Vec::<Node>::new();
        let mut waiting: Vec<(&View, Option<usize>)> = self.views.iter().rev().map(|view| (view, None)).collect();
        while let Some((view, parent)) = waiting.pop() {
            let (at, above) = (nodes.len(), parent.map(|parent| nodes[parent]));
            let is_hidden = [State::Gone, State::Invisible, State::OffScreen].iter().any(|state| view.is(*state));
            let is_shown = !is_hidden && above.is_none_or(|above| above.is_shown);
            nodes.push(Node { at, parent, depth: above.map_or(0, |above| above.depth + 1), is_shown, view });
            waiting.extend(view.children.iter().rev().map(|child| (child, Some(at))));
        }
        nodes
    }
}

/// The ancestors of `node`, the parent first and the root last.
pub fn ancestors<'n, 'a>(nodes: &'n [Node<'a>], node: &Node) -> impl Iterator<Item = &'n Node<'a>> + use<'n, 'a> {
    std::iter::successors(node.parent.map(|at| &nodes[at]), |above| above.parent.map(|at| &nodes[at]))
}

/// `text` in quotes, shortened and on one line, whatever it holds.
pub fn quote(text: &str) -> String {
    let more = if text.chars().nth(QUOTED).is_some() { "..." } else { "" };
    format!("{}{more}", serde_json::Value::from(text.chars().take(QUOTED).collect::<String>()))
}

/// A node prints like `:4 Button pay "Pay now"`.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.view;
        write!(f, ":{} {}", self.at, view.short_class().escape_debug())?;
        view.id.iter().try_for_each(|id| write!(f, " {}", id.escape_debug()))?;
        let said = [("", &view.text), ("hint=", &view.hint), ("description=", &view.description)];
        let first = said.into_iter().find_map(|(label, text)| Some((label, text.as_deref()?)));
        first.map_or(Ok(()), |(label, text)| write!(f, " {label}{}", quote(text)))
    }
}

/// A view as findings, changes and measurements refer to it.
#[derive(Clone, Debug, Serialize)]
pub struct Mention {
    pub number: usize,
    pub id: Option<String>,
    pub class: Option<String>,
    pub text: Option<String>,
    pub bounds: Option<Rect>,
    pub source: Option<String>,
    #[serde(skip)]
    name: String,
}

impl From<&Node<'_>> for Mention {
    fn from(node: &Node) -> Self {
        let View { id, class, text, bounds, source, .. } = node.view;
        let [id, class, text, source] = [id, class, text, source].map(Clone::clone);
        Self { number: node.at, id, class, text, bounds: *bounds, source, name: node.to_string() }
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
