//! Reading a screen: our own JSON, uiautomator's XML, and the three shapes of `android layout`.

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::xml;
use serde::Deserialize;
use serde_json::Value;

use super::tree::{Density, FORMAT, Origin, Point, Rect, Screen, State, View, WINDOW};

pub const MAX_VIEWS: usize = 10_000;

const KINDS: &str = "give a tree from `gatewalk ui render`, a `uiautomator dump` or the output of `android layout`";

/// Parses a screen of any format. The tools print progress and notices around a dump, and these are skipped.
pub fn parse(file: &str, text: &str) -> Result<Screen> {
    let damaged = |why: String| Problem::new(format!("{file} is no view tree: {why}")).hint(KINDS);
    let mut lines = text.split_inclusive('\n');
    let before = lines.by_ref().take_while(|line| !line.trim_start().starts_with(['<', '[', '{'])).collect::<Vec<_>>();
    // Blank lines stand in for the skipped ones, so that errors name the right line.
    let body = "\n".repeat(before.len()) + &text[before.concat().len()..];
    let screen = match body.trim_start().chars().next() {
        Some('<') => uiautomator(&body).map(|views| dumped(Origin::Uiautomator, views)).map_err(damaged)?,
        Some('[') => android_layout(&body).map_err(damaged)?,
        Some(_) => {
            let FormatVersion { version } = first_value(&body).map_err(damaged)?;
            check_format(file, version, FORMAT)?;
            first_value(&body).map_err(damaged)?
        }
        None => {
            let said = text.lines().find(|line| !line.trim().is_empty());
            return Err(damaged(
                said.map_or("it is empty".into(), |line| format!("it says {}", super::tree::quote(line))),
            ))?;
        }
    };
    match screen.nodes().len() {
        0 => Err(Problem::new(format!("{file} holds no view")).hint("unlock the device, and dump the screen again"))?,
        1..=MAX_VIEWS => Ok(screen),
        _ => Err(Problem::new(format!("{file} holds more than {MAX_VIEWS} views")).hint("give one screen"))?,
    }
}

#[derive(Deserialize)]
struct FormatVersion {
    version: u32,
}

fn first_value<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, String> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| error.to_string())
}

fn dumped(origin: Origin, views: Vec<View>) -> Screen {
    let mut screen =
        Screen { version: FORMAT, origin, width: 0, height: 0, density: Density::default(), render: None, views };
    let nodes = screen.nodes();
    let corners = nodes.iter().filter(|node| node.is_shown).filter_map(|node| {
        node.view.bounds.map(|bounds| Point { x: bounds.right, y: bounds.bottom }).or(node.view.center)
    });
    let (width, height) = corners.fold((0, 0), |(x, y), corner| (corner.x.max(x), corner.y.max(y)));
    [screen.width, screen.height] = [width, height].map(|side| side.try_into().unwrap_or(u16::MAX));
    screen
}

fn uiautomator(text: &str) -> Result<Vec<View>, String> {
    const END: &str = "</hierarchy>";
    let document = xml::parse(text.rfind(END).map_or(text, |at| &text[..at + END.len()]))?;
    let root = document.root_element();
    match root.tag_name().name() {
        "hierarchy" => children(root),
        // `uiautomator dump --windows` writes this root.
        "displays" => {
            let windows = root.descendants().filter(|node| node.has_tag_name("hierarchy")).map(children);
            Ok(windows.collect::<Result<Vec<_>, _>>()?.concat())
        }
        other => Err(format!("it starts with <{other}>; a layout is read only from a folder like res/layout")),
    }
}

fn children(parent: roxmltree::Node) -> Result<Vec<View>, String> {
    parent.children().filter(roxmltree::Node::is_element).map(element).collect()
}

fn element(node: roxmltree::Node) -> Result<View, String> {
    let said = |name| node.attribute(name).filter(|value| !value.is_empty()).map(String::from);
    let words = node.attributes().filter_map(|attribute| match (attribute.name(), attribute.value()) {
        ("enabled", "false") => Some("disabled"),
        ("visible-to-user" | "displayed", "false") => Some("off-screen"),
        (name, "true") => Some(name),
        _ => None,
    });
    let bounds = node.attribute("bounds").map(bounds).transpose();
    let view = View {
        id: said("resource-id"),
        class: said("class"),
        text: said("text"),
        hint: said("hint"),
        description: said("content-desc"),
        bounds: bounds.map_err(|why| format!("line {}: {why}", xml::line_of(node)))?,
        children: children(node)?,
        ..View::default()
    };
    Ok(finish(view, words))
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "an object that describes a view")]
struct DumpedView {
    class: Option<String>,
    #[serde(alias = "resourceId")]
    resource_id: Option<String>,
    text: Option<String>,
    #[serde(alias = "contentDesc")]
    content_desc: Option<String>,
    #[serde(default)]
    interactions: Vec<String>,
    #[serde(default)]
    state: Vec<String>,
    bounds: Option<String>,
    center: Option<String>,
    #[serde(default)]
    off_screen: bool,
    #[serde(default)]
    hidden: bool,
    #[serde(default)]
    children: Vec<DumpedView>,
    /// An entry that has this is a window.
    content: Option<Vec<DumpedView>>,
    #[serde(rename = "type")]
    window_type: Option<String>,
    #[serde(flatten)]
    other: serde_json::Map<String, Value>,
}

fn android_layout(text: &str) -> Result<Screen, String> {
    let mut listed: Vec<DumpedView> = first_value(text)?;
    let is_flat = listed.iter().all(|view| view.children.is_empty() && view.content.is_none());
    let count = listed.len();
    // The status bar, the keyboard and the lock screen are no part of the app.
    listed.retain(|it| it.window_type.as_deref().is_none_or(|kind| kind.eq_ignore_ascii_case("application")));
    if listed.is_empty() && count > 0 {
        return Err("it shows only the system's windows, as on a locked device".into());
    }
    listed.retain(|it| it.content.as_ref().is_none_or(|content| !content.is_empty()));
    let views = listed.into_iter().map(DumpedView::into_view).collect::<Result<_, _>>()?;
    let screen = dumped(if is_flat { Origin::AndroidLayoutFlat } else { Origin::AndroidLayout }, views);
    let nodes = screen.nodes();
    if !nodes.is_empty() && nodes.iter().all(|node| node.view.bounds.is_none() && node.view.center.is_none()) {
        return Err("no entry has `bounds` or a `center`".into());
    }
    Ok(screen)
}

impl DumpedView {
    fn into_view(self) -> Result<View, String> {
        // Views under a key that is not known would go unjudged.
        let holds_entries = |value: &Value| {
            value.is_object() || value.as_array().is_some_and(|items| items.iter().any(Value::is_object))
        };
        if let Some((key, _)) = self.other.iter().find(|(_, value)| holds_entries(value)) {
            return Err(format!("an entry has {}, which this version cannot read", super::tree::quote(key)));
        }
        if self.window_type.is_some() && self.content.is_none() {
            return Err("a window has no `content`".into());
        }
        let bounds = self.bounds.as_deref().map(bounds).transpose()?;
        let center = self.center.as_deref().filter(|_| bounds.is_none()).map(numbers).transpose()?;
        if bounds.is_none()
            && center.is_none()
            && !self.off_screen
            && !self.hidden
            && self.class.is_none()
            && self.text.is_none()
        {
            return Err("an entry has no class, text, bounds or center".into());
        }
        let class = self.content.is_some().then(|| WINDOW.into()).or(self.class);
        let [id, class, text, description] = [self.resource_id, class, self.text, self.content_desc]
            .map(|value| value.filter(|value| !value.is_empty()));
        let children = self.children.into_iter().chain(self.content.unwrap_or_default());
        let children = children.map(Self::into_view).collect::<Result<_, _>>()?;
        let center = center.map(|[x, y]| Rect::new([x, y, x, y]).center());
        let words = self.interactions.iter().chain(&self.state).map(String::as_str);
        let view = View { id, class, text, description, bounds, center, children, ..View::default() };
        Ok(finish(view, words.chain(self.off_screen.then_some("off-screen")).chain(self.hidden.then_some("hidden"))))
    }
}

fn bounds(text: &str) -> Result<Rect, String> {
    numbers(text).map(Rect::new)
}

fn numbers<const N: usize>(text: &str) -> Result<[i32; N], String> {
    let parts = text.split(['[', ']', ',', ' ']).filter(|part| !part.is_empty()).map(str::parse);
    let numbers = parts.collect::<Result<Vec<_>, _>>().ok().and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| format!("{} is not {N} whole numbers in brackets", super::tree::quote(text)))
}

/// Shortens the id, and turns the dump's words into states.
fn finish<'a>(mut view: View, words: impl Iterator<Item = &'a str>) -> View {
    view.id = view.id.as_deref().map(short_id);
    for word in words {
        view.state.extend(match word.to_lowercase().replace('_', "-").as_str() {
            "clickable" => &[State::Clickable][..],
            "long-clickable" => &[State::LongClickable],
            "checkable" => &[State::Checkable],
            "checked" => &[State::Checked],
            "selected" => &[State::Selected],
            "focused" => &[State::Focused],
            "editable" => &[State::Editable],
            "password" => &[State::Password],
            "disabled" => &[State::Disabled],
            "off-screen" => &[State::OffScreen],
            "hidden" => &[State::Invisible],
            // A dump does not say which way a view scrolls.
            "scrollable" => &[State::ScrollsX, State::ScrollsY],
            _ => &[],
        });
    }
    view.state.extend(view.class_ends_with(&["EditText"]).then_some(State::Editable));
    view
}

/// `@+id/pay` and `com.shop:id/pay` are `pay`, and `@android:id/list` is `android:list`.
pub fn short_id(id: &str) -> String {
    match id.trim_start_matches(['@', '+']).split_once("id/") {
        Some(("android:", name)) => format!("android:{name}"),
        Some((owner, name)) if owner.is_empty() || owner.ends_with(':') => name.into(),
        _ => id.strip_prefix("R.id.").unwrap_or(id).into(),
    }
}
