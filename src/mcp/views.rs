//! The tools of `gatewalk ui`. Their names and parameters are a public contract.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::{schemars, tool, tool_router};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Server, words};
use crate::flow::screen;

/// Further pictures are only named, since each costs a model about as much as a long file.
const SHOWN_IMAGES: usize = 4;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Values<T> {
    One(T),
    Several(Vec<T>),
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Drawing {
    /// Data by view id: `{"title": "Text", "pay": {"enabled": false}, "list": {"layout": "row", "rows": [{"name": "Tea"}]}}`.
    /// Fields: text, string, hint, description, visibility, enabled, checked, selected, activated, clickable, progress,
    /// image, background, text_color, layout, rows, views.
    fixture: Option<Map<String, Value>>,
    /// Show what `tools:` attributes say.
    #[serde(default)]
    samples: bool,
    /// In dp, like `360x800`. Where options are lists, every combination is drawn.
    size: Option<Values<String>>,
    /// Dots per inch: 480 for a layout unless given; for a dump, the device's.
    density: Option<Values<u16>>,
    /// Like `Theme.Shop`; the app's unless given.
    theme: Option<Values<String>>,
    /// Like `de` or `ar`, which is drawn right to left.
    locale: Option<Values<String>>,
    night: Option<Values<bool>>,
    /// From 0.5 to 3.
    font_scale: Option<Values<f32>>,
    /// The Gradle variant; a debug one unless given.
    variant: Option<String>,
    /// `direct` needs no build, and knows only framework widgets and Java views.
    #[schemars(extend("enum" = ["gradle", "direct", null]))]
    launcher: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct RenderLayout {
    /// A Compose preview's name, or a layout's name or path.
    layout: String,
    /// Put it beside how it was before the work, and say what moved. A picture that is the same needs no look.
    #[serde(default)]
    compare: bool,
    #[serde(flatten)]
    drawing: Drawing,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListPreviews {
    /// Only those that the work in hand reaches.
    #[serde(default)]
    changed: bool,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetViewTree {
    /// A `tree` from render_layout, a device's dump, a preview or a layout.
    source: String,
    /// For a dump: the device's dots per inch.
    density: Option<u16>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct InspectView {
    /// A `tree` from render_layout, a device's dump, a preview or a layout.
    source: String,
    /// An id, a text, a number from the outline like `:4`, or the second match like `name[2]`.
    view: String,
    /// Another view. The answer is then the gap between the two, and how they line up.
    measure_to: Option<String>,
    /// For a dump: the device's dots per inch.
    density: Option<u16>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckLayout {
    /// A preview or a layout, which is drawn afresh; a `tree` from render_layout; or a device's dump.
    source: String,
    /// Return the picture too, with the findings drawn on it.
    #[serde(default)]
    annotate: bool,
    /// Rules to let pass, everywhere or for one view, like `cut-text:title`.
    #[serde(default)]
    ignore: Vec<String>,
    #[serde(flatten)]
    drawing: Drawing,
}

fn flags<T: Display>(name: &str, values: Option<Values<T>>) -> Vec<String> {
    let values = match values {
        Some(Values::One(value)) => vec![value],
        Some(Values::Several(values)) => values,
        None => Vec::new(),
    };
    values.iter().map(|value| format!("--{name}={value}")).collect()
}

impl Drawing {
    /// The flags, and the fixture for stdin.
    fn into_call(self) -> (Vec<String>, String) {
        let flags = [
            flags("size", self.size),
            flags("density", self.density),
            flags("theme", self.theme),
            flags("locale", self.locale),
            flags("night", self.night),
            flags("font-scale", self.font_scale),
            flags("variant", self.variant.map(Values::One)),
            flags("launcher", self.launcher.map(Values::One)),
            words(["--fixture=-"]),
            self.samples.then(|| "--samples".into()).into_iter().collect(),
        ];
        (flags.concat(), Value::Object(self.fixture.unwrap_or_default()).to_string())
    }
}

#[tool_router(router = view_tools, vis = "pub(super)")]
impl Server {
    /// Draws a Compose preview or an XML layout with no device, and returns the picture and the path of its view tree.
    /// Use it after each edit of a screen. The first call builds the project and can take minutes.
    #[tool(annotations(title = "Render a layout"))]
    async fn render_layout(&self, Parameters(asked): Parameters<RenderLayout>) -> CallToolResult {
        let (flags, fixture) = asked.drawing.into_call();
        let (command, key) = if asked.compare { ("diff", "pictures") } else { ("render", "renders") };
        let arguments = [words(["ui", command, "--json"]), flags, words(["--", &asked.layout])].concat();
        self.answer_with_images(arguments, fixture, |result| {
            let images = paths(result[key].as_array().into_iter().flatten().map(|render| &render["image"]));
            screen::shown(&images).map(|()| images)
        })
        .await
    }

    /// The project's Compose previews, by the names that render_layout takes.
    #[tool(annotations(title = "Compose previews", read_only_hint = true))]
    async fn list_previews(&self, Parameters(asked): Parameters<ListPreviews>) -> CallToolResult {
        let arguments = words(["ui", "previews"]).into_iter().chain(asked.changed.then(|| "--changed".into()));
        self.answer(arguments.collect(), String::new()).await
    }

    /// An outline of a screen: each view's id, text, bounds in px, size in dp and state.
    #[tool(annotations(title = "View tree"))]
    async fn get_view_tree(&self, Parameters(asked): Parameters<GetViewTree>) -> CallToolResult {
        let density = flags("density", asked.density.map(Values::One));
        self.answer([words(["ui", "tree"]), density, words(["--", &asked.source])].concat(), String::new()).await
    }

    /// Every view that matches, as JSON: bounds, padding, margins, text lines, truncation and the line of XML. Or the
    /// distance to another view. Use it instead of judging sizes from a picture.
    #[tool(annotations(title = "Inspect a view"))]
    async fn inspect_view(&self, Parameters(asked): Parameters<InspectView>) -> CallToolResult {
        let mut arguments = words(["ui", if asked.measure_to.is_some() { "measure" } else { "inspect" }, "--json"]);
        arguments.extend(flags("density", asked.density.map(Values::One)));
        arguments.extend(["--".into(), asked.source, asked.view].into_iter().chain(asked.measure_to));
        self.answer(arguments, String::new()).await
    }

    /// Finds views that are off screen or clipped, cut text, overlaps, small touch targets, unlabelled controls and faint text.
    #[tool(annotations(title = "Check a layout"))]
    async fn check_layout(&self, Parameters(asked): Parameters<CheckLayout>) -> CallToolResult {
        let (mut options, fixture) = asked.drawing.into_call();
        options.extend(flags("ignore", Some(Values::Several(asked.ignore))));
        options.extend(asked.annotate.then(|| "--annotate".into()));
        let arguments = [words(["ui", "check", "--json"]), options, words(["--", &asked.source])].concat();
        let annotated = |result: &Value| Ok(paths(result["annotated"].as_array().into_iter().flatten()));
        self.answer_with_images(arguments, fixture, annotated).await
    }
}

fn paths<'a>(values: impl Iterator<Item = &'a Value>) -> Vec<PathBuf> {
    values.filter_map(Value::as_str).map(PathBuf::from).take(SHOWN_IMAGES).collect()
}

impl Server {
    /// The command's JSON, and the pictures that `images` finds in it. Findings are an answer, not a failure.
    async fn answer_with_images(
        &self,
        arguments: Vec<String>,
        input: String,
        images: impl Fn(&Value) -> Result<Vec<PathBuf>>,
    ) -> CallToolResult {
        let answer = self.output(arguments, input).await.and_then(|output| {
            let result = serde_json::from_slice::<Value>(&output.stdout).ok().filter(|it| it["error"].is_null());
            let Some(result) = result else {
                return Ok(CallToolResult::error(vec![ContentBlock::text(String::from_utf8_lossy(&output.stderr))]));
            };
            let mut content = vec![ContentBlock::text(result.to_string())];
            for image in images(&result)? {
                content.push(ContentBlock::image(BASE64_STANDARD.encode(fs_err::read(image)?), "image/png"));
            }
            Ok(CallToolResult::success(content))
        });
        answer.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(format!("error: {error:#}"))]))
    }
}
