//! The real Android Gradle plugin with real Material, on an SDK that `.ci/android-sdk` makes.

use std::process::Command;

use serde_json::json;

use super::renderer::{given, with_gradle};
use super::*;

const ORDERS: &str = "app/src/main/res/layout/orders.xml";

/// Its daemon is registered in the sandbox, and ends with it.
struct Build(Studio);

impl Build {
    fn new() -> Self {
        let studio = Studio::of("gradle");
        let sandbox = &studio.sandbox;
        std::os::unix::fs::symlink(given("GATEWALK_TEST_GRADLE"), sandbox.bin.join("gradle")).unwrap();
        Self(studio)
    }

    fn run(&self, command: &mut Command) -> Ran {
        Ran::of(with_gradle(&self.0.sandbox, command))
    }

    fn ui(&self, args: &[&str]) -> Ran {
        self.run(&mut self.0.command(args))
    }

    #[track_caller]
    fn render(&self, args: &[&str]) -> Render<'_> {
        Render::of(&self.0, self.ui(&[&["render", "--json"], args].concat()))
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.run(self.0.sandbox.command("gradle").arg("--stop"));
    }
}

#[test]
#[ignore = "needs a JDK, Gradle, the Android plugin and Robolectric"]
fn an_app_and_its_library_are_drawn_with_their_own_widgets() {
    let build = Build::new();
    let rows = json!({"orders": {"layout": "order", "rows": vec![json!({"name": "Green tea"}); 12]}}).to_string();
    let orders = build.render(&["orders", "--fixture", &rows]).took(true, false);
    // Below a bar of 64dp, cards of 80dp with margins of 8dp; a button of 56dp, 16dp from the corner.
    orders
        .has("card[1]", [24, 216, 1056, 456])
        .has("card[2]", [24, 504, 1056, 744])
        .has("add", [864, 2184, 1032, 2352]);
    orders.has("stripe[1]", [24, 216, 44, 456]);
    assert_eq!(orders.picture().at(34, 336), [0x2e, 0x7d, 0x32]);
    assert_eq!(orders.view("repeat")["class"], "com.google.android.material.button.MaterialButton");
    assert_eq!(orders.view("name")["source"], "cards/src/main/res/layout/order.xml:13");
    assert_eq!([&orders.result["renders"][0]["theme"], &orders.view("Orders")["text"]], ["Theme.Shop", "Orders"]);
    build.ui(&["check", "orders", "--fixture", &rows]).exits(0).says("No findings.");
    build.render(&["orders", "--locale", "ar"]).took(false, true).has("add", [48, 2184, 216, 2352]);
    assert_eq!(build.0.sandbox.git(&["status", "--porcelain"]), "");

    build.0.edit(ORDERS, "\"64dp\"", "\"72dp\"");
    build.render(&["orders"]).took(true, true).has("bar", [0, 0, 1080, 216]);
    build.ui(&["render", "orders", "--variant", "free"]).exits(1).says("It has: demoDebug");
    build.0.edit(ORDERS, "@string/title", "@string/absent");
    build.ui(&["render", "orders"]).exits(1).says(&format!("{ORDERS}:")).says("string/absent");

    let order = build.render(&["order", "--samples"]);
    assert_eq!(order.view("name")["text"], "A sample");
    order.has("card", [24, 24, 1056, 264]);
    assert_eq!(order.result["renders"][0]["theme"], "Theme.Material3.DayNight.NoActionBar");
}
