//! Times renders of a layout, and of a preview beside a plain Robolectric test: `.ci/ui bench`. docs/figures.md has the figures.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/renderer.rs"]
mod renderer;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use common::Ran;
use renderer::{Studio, copy_project, given, with_gradle};
use serde_json::json;

const COLD_ROUNDS: usize = 5;
const WARM_ROUNDS: usize = 15;
const PREVIEW_ROUNDS: usize = 7;
const SPEED_UP: f64 = 5.0;
const CART: &str = "src/main/res/layout/cart.xml";
const COMPOSABLE: &str = "app/src/main/kotlin/shop/app/Cart.kt";

/// Seconds for one render of five rows, with a title that is new each round.
fn render(studio: &Studio, round: usize, is_warm: bool, more: &[&str]) -> f64 {
    let title = format!("Cart {round}");
    let fixture =
        json!({"title": title, "items": {"layout": "row", "rows": vec![json!({"name": "Tea"}); 5]}}).to_string();
    let start = Instant::now();
    let ran = studio.ui(&[&["render", "cart", "--json", "--fixture", &fixture], more].concat());
    let seconds = start.elapsed().as_secs_f64();
    let result = ran.exits(0).json();
    assert_eq!(result["warm"], is_warm);
    assert!(studio.sandbox.read(result["renders"][0]["tree"].as_str().unwrap()).contains(&title));
    seconds
}

/// The least, the median and the most.
fn spread(rounds: usize, run: impl FnMut(usize) -> f64) -> [f64; 3] {
    let mut times: Vec<_> = (0..rounds).map(run).collect();
    times.sort_by(f64::total_cmp);
    [times[0], times[rounds / 2], times[rounds - 1]]
}

fn studio(project: &str) -> Studio {
    let mut studio = Studio::of(project).sharing_downloads();
    if let Some(binary) = std::env::var_os("GATEWALK_BENCH_BINARY") {
        studio.binary = std::path::absolute(binary).unwrap();
    }
    studio
}

/// A copy of the Compose app, with a Gradle daemon of its own.
struct App(Studio);

impl App {
    fn new() -> Self {
        let studio = studio("compose");
        std::os::unix::fs::symlink(given("GATEWALK_TEST_GRADLE"), studio.sandbox.bin.join("gradle")).unwrap();
        Self(studio)
    }

    fn gradle(&self, args: &[&str]) -> Ran {
        Ran::of(with_gradle(&self.0.sandbox, &mut self.0.sandbox.command("gradle")).args(args))
    }

    fn render(&self) -> Vec<u8> {
        let mut command = self.0.command(&["render", "GermanCartPreview", "--json"]);
        let result = Ran::of(with_gradle(&self.0.sandbox, &mut command)).exits(0).json();
        std::fs::read(result["renders"][0]["image"].as_str().unwrap()).unwrap()
    }

    fn test(&self) -> Vec<u8> {
        let runtimes = std::fs::read_dir(given("GATEWALK_TEST_RENDERER")).unwrap().map(|it| it.unwrap().path());
        let jars = format!("-PandroidJars={}", runtimes.filter(|it| it.is_dir()).max().unwrap().display());
        self.gradle(&[&jars, ":app:testDebugUnitTest", "--rerun"]).exits(0);
        std::fs::read(self.0.sandbox.repo.join("app/build/cart.png")).unwrap()
    }

    /// Seconds until there is a picture: cold, and the medians when warm and after an edit.
    fn times(&self, draw: fn(&Self) -> Vec<u8>) -> [f64; 3] {
        // This downloads what the build needs.
        let mut last = draw(self);
        self.0.ui(&["stop"]).exits(0);
        self.gradle(&["clean"]).exits(0);
        self.gradle(&["--stop"]).exits(0);
        let mut time = |is_edited: bool| {
            let start = Instant::now();
            let before = std::mem::replace(&mut last, draw(self));
            assert_eq!(before != last, is_edited);
            start.elapsed().as_secs_f64()
        };
        let (cold, warm) = (time(false), spread(PREVIEW_ROUNDS, |_| time(false)));
        let edited = spread(PREVIEW_ROUNDS, |round| {
            self.0.edit(COMPOSABLE, &format!("padding({}.dp)", 16 + round), &format!("padding({}.dp)", 17 + round));
            time(true)
        });
        [cold, warm[1], edited[1]]
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.gradle(&["--stop"]);
    }
}

fn previews(out: &mut impl Write) -> std::io::Result<bool> {
    let ours = App::new().times(App::render);
    let tested = App::new();
    copy_project(&tested.0.sandbox, "screenshot-test");
    tested.0.edit("app/build.gradle", "\ndependencies", "\napply from: 'screenshots.gradle'\ndependencies");
    let theirs = tested.times(App::test);
    writeln!(out, "\n| One preview | `ui render` s | A Robolectric test s | Times faster |\n|---|--:|--:|--:|")?;
    for (at, name) in ["Cold: no daemon, no build", "Warm", "After an edit of the composable"].iter().enumerate() {
        writeln!(out, "| {name} | {:.2} | {:.2} | {:.1} |", ours[at], theirs[at], theirs[at] / ours[at])?;
    }
    Ok(theirs[1] >= ours[1] * SPEED_UP && theirs[2] >= ours[2])
}

fn layouts(out: &mut impl Write) -> std::io::Result<bool> {
    let studio = studio("plain");
    // This one downloads Robolectric and compiles the probe, which happens once for a machine.
    render(&studio, 0, false, &[]);
    let cold = spread(COLD_ROUNDS, |round| {
        studio.ui(&["stop"]).exits(0);
        render(&studio, round, false, &[])
    });
    let warm = spread(WARM_ROUNDS, |round| render(&studio, COLD_ROUNDS + round, true, &[]));
    let edited = spread(WARM_ROUNDS, |round| {
        studio.edit(CART, &format!("\"{}dp\"", 120 + round), &format!("\"{}dp\"", 121 + round));
        render(&studio, round, true, &[])
    });
    let four = spread(WARM_ROUNDS, |round| render(&studio, round, true, &["--night", "off,on", "--font-scale", "1,2"]));

    writeln!(out, "| Render | Median s | Range s | Times faster than cold |\n|---|--:|--:|--:|")?;
    for (name, [least, median, most]) in [
        ("Cold: no build, no JVM", cold),
        ("Warm, with a new fixture", warm),
        ("Warm, after an edit of the XML", edited),
        ("Warm, four configurations", four),
    ] {
        writeln!(out, "| {name} | {median:.2} | {least:.2} to {most:.2} | {:.0} |", cold[1] / median)?;
    }
    Ok(cold[1] >= warm[1] * SPEED_UP)
}

fn main() -> std::io::Result<ExitCode> {
    let out = &mut std::io::stdout();
    Ok(if layouts(out)? & previews(out)? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
