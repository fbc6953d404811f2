//! Compose previews of an app with Hilt, Room and a second module, on the real Android Gradle plugin.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::renderer::{TOOLS, copy_project, given, share_downloads, with_gradle};
use super::*;
use crate::common::GATEWALK;
use crate::run::{AGENT, script};
use crate::work::world::{APPROVE, World, task};

const CART: &str = "app/src/main/kotlin/shop/app/Cart.kt";
const BADGE: &str = "design/src/main/kotlin/shop/design/Badge.kt";

/// Its Gradle daemon and its renderers end with it.
pub struct App(pub World);

impl App {
    fn new() -> Self {
        let world = World::uncommitted("", "android");
        let sandbox = &world.sandbox;
        TOOLS.iter().for_each(|tool| symlink(which::which(tool).unwrap(), sandbox.bin.join(tool)).unwrap());
        symlink(given("GATEWALK_TEST_GRADLE"), sandbox.bin.join("gradle")).unwrap();
        copy_project(sandbox, "compose");
        share_downloads(sandbox);
        sandbox.commit_all("Start");
        Self(world)
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Ran {
        Ran::of(with_gradle(&self.0.sandbox, &mut self.0.sandbox.command(program)).args(args))
    }

    fn ui(&self, args: &[&str]) -> Ran {
        self.run(GATEWALK, &[&["ui"], args].concat())
    }

    #[track_caller]
    fn render(&self, args: &[&str]) -> Vec<Value> {
        self.ui(&[&["render", "--json"], args].concat()).exits(0).json()["renders"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn has(&self, render: &Value, wanted: &str, sides: [i32; 4]) {
        let found = self.ui(&["inspect", render["tree"].as_str().unwrap(), wanted, "--json"]).exits(0).json();
        assert_eq!(found[0]["bounds"], bounds(sides), "{wanted}");
    }

    fn edit(&self, file: &str, from: &str, to: &str) {
        self.0.generate(file, &self.0.read(file).replace(from, to));
    }

    fn open(&self, image: &Value) {
        let call = json!({"tool_name": "Read", "tool_input": {"file_path": image}, "tool_response": {"type": "image"}});
        self.0.hook("PostToolUse", call).silent();
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.ui(&["stop"]);
        self.run("gradle", &["--stop"]);
    }
}

#[test]
#[ignore = "needs a JDK, Gradle, the Android plugin and Robolectric"]
fn previews_are_drawn_and_take_a_change_to_its_end_with_no_device() {
    let app = App::new();
    geometry_is_as_worked_out(&app);
    faults_are_found(&app);
    assert_eq!(app.0.sandbox.git(&["status", "--porcelain"]), "");
    a_renamed_local_needs_no_look(&app);
    a_change_needs_a_picture_of_what_it_changed(&app);
    a_composable_that_never_ran_was_not_seen(&app);
    a_run_draws_for_its_reviewer(&app);
    a_build_tells_each_modules_classpath(&app);
    lint_campaign::fixes_resources_and_is_shipped(&app);
    examples::compile_and_pass_their_tests(&app);
}

fn geometry_is_as_worked_out(app: &App) {
    let carts = app.render(&["CartPreview"]);
    let labels: Vec<_> = carts.iter().map(|render| render["configuration"].as_str().unwrap()).collect();
    assert_eq!(labels[1..3], ["\"day\", 360x800dp, 480 dpi, value 2", "\"night\", 360x800dp, 480 dpi, night, value 1"]);
    // Within a padding of 16dp lie two rows of 56dp, each with a badge of 24dp, and then a button of 48dp.
    app.has(&carts[0], "row[2]", [48, 216, 1032, 384]);
    app.has(&carts[0], "badge[2]", [48, 264, 120, 336]);
    app.has(&carts[0], "pay", [48, 384, 1032, 528]);
    app.has(&carts[1], "pay", [48, 48, 1032, 192]);
    let [day, night] = [0, 2].map(|at| Picture::open(&carts[at]["image"]));
    assert_eq!((day.width, day.height, day.at(84, 132), night.at(1, 1)), (1080, 576, [0x2e, 0x7d, 0x32], [0; 3]));
    app.ui(&["measure", "CartPreview", "badge[1]", "Tea"]).exits(0).says("24 px (8 dp)");

    let german = &app.render(&["GermanCartPreview"])[0];
    let picture = Picture::open(&german["image"]);
    assert_eq!((picture.width, picture.height, picture.at(1, 1)), (600, 300, [0xff, 0xee, 0xdd]));
    app.ui(&["tree", "GermanCartPreview"]).says("\"Bezahlen\"");
    app.has(&app.render(&["GermanCartPreview", "--density", "160"])[0], "pay", [16, 16, 184, 64]);
    // A dialog of 200x100dp lies in the middle of a screen of 400x600dp.
    let dialog = &app.render(&["DialogPreview"])[0];
    app.has(dialog, "question", [100, 250, 300, 350]);
    assert_eq!(Picture::open(&dialog["image"]).at(290, 340), [0xff, 0xff, 0]);
    assert_eq!(app.render(&["ScaledPreview"]).len(), 7);
}

fn faults_are_found(app: &App) {
    app.ui(&["check", "CartPreview"]).exits(0).says("No findings in 4 configurations.");
    let report = app.ui(&["check", "FaultsPreview", "--json"]).exits(1).json();
    assert_eq!(findings(&report), ["cut-text title", "small-target close", "unlabelled close", "low-contrast faint"]);
    assert_eq!(report["findings"][3]["message"], "is #BBBBBB on #FFFFFF, which is 1.9:1, and needs 4.5:1");
    // A square that is turned about its middle stays where it was.
    app.ui(&["measure", "FaultsPreview", "fine", "Add"]).exits(0).says("24 px (8 dp)");
    app.ui(&["render", "CartRoutePreview"]).exits(1).says(&format!("in CartRoute ({CART}:25)")).says("no view model");
    app.ui(&["render", "EffectPreview"]).exits(1).says("no cart").says("Faults.kt:");
    // The renderer outlives a preview that throws.
    app.ui(&["tree", "GermanCartPreview"]).exits(0).says("\"Bezahlen\"");
}

fn a_renamed_local_needs_no_look(app: &App) {
    app.0.open_lane();
    app.edit(BADGE, "side", "edge");
    app.ui(&["previews", "--changed"]).exits(0).says("BadgePreview").says("GermanCartPreview");
    app.0.next().exits(1).says("`gatewalk ui render BadgePreview`");
    app.ui(&["diff", "BadgePreview"]).exits(0).says("the picture is the same as before");
    app.0.next().exits(0).says("is finished");
    app.0.stop();
    app.0.sandbox.commit_all("Rename");
}

fn a_change_needs_a_picture_of_what_it_changed(app: &App) {
    let world = &app.0;
    world.begin(&task(1, BADGE).replace("Done when", "Kind: ui\nDone when"));
    app.edit(BADGE, "24.dp", "32.dp // ok");
    app.open(&app.render(&["FaultsPreview"])[0]["image"]);
    world.next().exits(1).says("no picture of the files as they are now shows `Badge`");
    let compared = app.ui(&["diff", "BadgePreview", "--json"]).exits(0).json()["pictures"][0].take();
    // The badge of 72 px stands to the left of the one of 96, with a gap between them.
    let both = Picture::open(&compared["image"]);
    assert_eq!((&compared["outcome"], both.width, both.height), (&json!("changed"), 192, 96));
    world.next().exits(1).says("has not been opened");
    app.open(&compared["image"]);
    world.next().exits(0).says("`gw-reviewer");
    world.review("gw-reviewer", APPROVE);
    world.next().exits(0).says("is done");
    world.gatewalk(&["report"]).says("Picture: ").says("Badge.kt:BadgePreview, in");
    world.stop();
    world.sandbox.commit_all("Enlarge");
}

fn a_composable_that_never_ran_was_not_seen(app: &App) {
    app.0.open_lane();
    app.edit(
        BADGE,
        "    Badge(modifier)\n}",
        "    Badge(modifier)\n    if (\"\" > \"a\") Dot()\n}\n@Composable fun Dot() {}",
    );
    app.open(&app.render(&["BadgePreview"])[0]["image"]);
    app.0.next().exits(0).says("no picture shows the change of `Dot`");
    app.0.stop();
    app.0.sandbox.git(&["checkout", "-q", BADGE]);
}

fn a_run_draws_for_its_reviewer(app: &App) {
    app.0.plan(&task(1, BADGE).replace("grep -q ok", "grep -q 40.dp"));
    script(&app.0, &format!("sed -i s/32.dp/40.dp/ {BADGE}"), "");
    app.run(GATEWALK, &["run", "--agent-command", AGENT]).exits(0).says("Drawing BadgePreview.");
    let package = app.0.read(&app.0.state_file("final-review.md"));
    assert!(package.contains("Pictures of the screen") && package.contains("BadgePreview.png"), "{package}");
}

fn a_build_tells_each_modules_classpath(app: &App) {
    app.0.gatewalk(&["init", "--yes", "--verify", "gradle :app:compileDebugKotlin"]).exits(0);
    app.0.put(CART, &app.0.read(CART).replace("Text(item.name,", "Text(item.name, colour = 1, modifier ="));
    app.run(GATEWALK, &["verify", "--wait", "600"]).exits(1).says("- fun Text(text: String, modifier: Modifier");
    app.ui(&["render", "CartPreview"]).exits(1).says("- fun Text(text: String, modifier: Modifier");
    app.run(GATEWALK, &["api", "check", "--all"]).exits(0);
    let imports = "import androidx.room.Room\nimport androidx.compose.ui.node.LayoutNode\nimport coil3.Image\n";
    app.0.put("design/src/main/kotlin/shop/design/New.kt", imports);
    let checked = app.run(GATEWALK, &["api", "check"]).exits(1).says("3 refused");
    checked.says("which the `main` source set of design does not depend on").says("is internal or hidden");
    app.0.sandbox.git(&["checkout", "-q", CART]);
    app.0.sandbox.git(&["clean", "-qf", "design/src"]);
}
