//! Real Robolectric. `.ci/ui` installs what these need, and runs them.
//!
//! A JVM takes a while to start, so each test tells one long story. At 480 dpi, a dp is 3 px.

mod android_plugin;
mod compose;
mod direct;
mod examples;
mod gate;
mod lint_campaign;
#[path = "../../../common/renderer.rs"]
mod renderer;

use serde_json::Value;

use super::{Picture, bounds, findings};
use crate::common::Ran;
use renderer::Studio;

/// A finished render.
struct Render<'a> {
    studio: &'a Studio,
    result: Value,
}

impl<'a> Render<'a> {
    #[track_caller]
    fn of(studio: &'a Studio, ran: Ran) -> Self {
        Self { studio, result: ran.exits(0).json() }
    }

    fn tree(&self) -> &str {
        self.result["renders"][0]["tree"].as_str().unwrap()
    }

    fn picture(&self) -> Picture {
        Picture::open(&self.result["renders"][0]["image"])
    }

    #[track_caller]
    fn view(&self, wanted: &str) -> Value {
        self.studio.ui(&["inspect", self.tree(), wanted, "--json"]).exits(0).json()[0].take()
    }

    #[track_caller]
    fn has(&self, wanted: &str, sides: [i32; 4]) -> &Self {
        assert_eq!(self.view(wanted)["bounds"], bounds(sides), "{wanted}");
        self
    }

    /// Whether resources were built, and whether the JVM was warm.
    #[track_caller]
    fn took(self, built: bool, warm: bool) -> Self {
        assert_eq!([&self.result["built"], &self.result["warm"]], [built, warm]);
        self
    }
}
