use std::time::{Duration, SystemTime};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::*;
use crate::common::Ran;

const SOURCE: &str = "app/src/main/kotlin/Cart.kt";
pub const APK: &str = "app/build/outputs/apk/demo/debug/app.apk";

pub fn build(sandbox: &Sandbox, apk: &str, variant: &str) {
    let metadata = json!({"version": 3, "applicationId": "dev.shop", "variantName": variant,
        "elements": [{"type": "SINGLE", "filters": [], "outputFile": "app.apk"}]});
    sandbox.write(apk.replace("app.apk", "output-metadata.json"), metadata.to_string());
    sandbox.write(apk, "apk");
}

fn built() -> Sandbox {
    let sandbox = project();
    init(&sandbox);
    program(&sandbox, "adb", include_str!("tools/adb.sh"));
    device_has(&sandbox, "attached", "emulator-5554\tdevice\r\nR5CT\tdevice\r\n");
    build(&sandbox, APK, "demoDebug");
    build(&sandbox, "app/build/outputs/apk/androidTest/demo/debug/app.apk", "demoDebugAndroidTest");
    sandbox
}

fn screen(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.gatewalk(&[&["android", "screen"], args].concat())
}

fn layout(sandbox: &Sandbox) -> String {
    sandbox.read(screen(sandbox, &["--json"]).exits(0).json()["layout"].as_str().unwrap())
}

#[test]
fn adb_installs_on_the_emulator_starts_the_app_and_captures_it() {
    let sandbox = built();
    let shot = screen(&sandbox, &["--json"]).exits(0).json();
    assert!(std::fs::read(shot["image"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG\r\n"));
    assert!(sandbox.read(shot["layout"].as_str().unwrap()).starts_with("<hierarchy"));
    sandbox.gatewalk(&["ui", "tree", shot["image"].as_str().unwrap()]).exits(0).says("\"Cart\" [0,0][9,9] 3x3dp");
    assert!(calls(&sandbox).contains(&format!("-s emulator-5554 install -r -t {}", sandbox.repo.join(APK).display())));
    let started = || sandbox.read(sandbox.home.join("device/started"));
    assert_eq!(started(), "dev.shop/.Main\n");
    screen(&sandbox, &["--activity", ".Outer$Inner"]).exits(0).says("Open the screenshot");
    assert_eq!(started(), "dev.shop/.Outer$Inner\n");
}

#[test]
fn the_android_cli_is_used_and_adb_takes_over_when_it_fails_quietly() {
    let sandbox = built();
    add_android_cli(&sandbox);
    device_has(&sandbox, "sha256-of-build", &hex::encode(Sha256::digest("apk")));
    assert!(layout(&sandbox).starts_with("[{"));
    assert!(!calls(&sandbox).contains(" install "));
    assert!(calls(&sandbox).contains(" --full") && calls(&sandbox).contains("force-stop com.android.cli.interact"));
    device_has(&sandbox, "cli-fails", "");
    sandbox.write(APK, "a later build");
    assert!(layout(&sandbox).starts_with("<hierarchy"));
    assert!(calls(&sandbox).contains(" install "));
}

#[test]
fn no_install_needs_the_app_of_this_very_tree() {
    let sandbox = built();
    let refused = |why| drop(screen(&sandbox, &["--no-install"]).exits(1).says(why));
    refused("was not installed from the files as they are now");
    screen(&sandbox, &[]).exits(0);
    screen(&sandbox, &["--no-install"]).exits(0);
    assert_eq!(calls(&sandbox).matches(" install ").count(), 1);
    screen(&sandbox, &["--no-install", "--device", "R5CT"]).exits(1).says("is not the one that Gatewalk installed");
    device_has(&sandbox, "place", "package:/data/app/~~another/base.apk");
    refused("is not the one that Gatewalk installed");

    sandbox.write(SOURCE, "class Basket\n");
    refused("was not installed from");
    build(&sandbox, APK, "demoDebug");
    screen(&sandbox, &[]).exits(0);
    // The first tree has a capture, but the device now holds the second.
    sandbox.write(SOURCE, "class Cart\n");
    refused("was not installed from");
}

#[test]
fn an_apk_that_is_old_missing_or_one_of_several_is_refused() {
    let sandbox = built();
    let set_time = |path: &str, time| std::fs::File::open(sandbox.repo.join(path)).unwrap().set_modified(time).unwrap();
    let later = SystemTime::now() + Duration::from_secs(60);
    for harmless in ["README.md", "app/src/test/kotlin/CartTest.kt"] {
        sandbox.write(harmless, "");
        set_time(harmless, later);
    }
    screen(&sandbox, &[]).exits(0);
    set_time(SOURCE, later);
    screen(&sandbox, &[]).exits(1).says(&format!("older than {SOURCE}")).says("`./gradlew :app:assembleDemoDebug`");
    std::fs::remove_file(sandbox.repo.join(SOURCE)).unwrap();
    set_time("app/src/main/kotlin", later);
    screen(&sandbox, &[]).exits(1).says("older than");

    std::fs::remove_file(sandbox.repo.join(APK)).unwrap();
    screen(&sandbox, &[]).exits(1).says("./gradlew assembleDebug");
    screen(&sandbox, &["--apk", "none.apk"]).exits(2).says("there is no APK");
    for module in ["phone", "wear"] {
        sandbox.write(format!("{module}/build.gradle"), "");
        build(&sandbox, &format!("{module}/build/outputs/apk/debug/app.apk"), "debug");
    }
    screen(&sandbox, &[]).exits(1).says("several apps are built");
}

#[test]
fn with_no_device_only_the_person_can_waive() {
    let sandbox = built();
    for (attached, why) in [
        ("", "no device or emulator is attached"),
        ("emulator-5554\toffline\n", "emulator-5554 (offline)"),
        ("R5CT\tdevice\n", "if the person agrees to the use of a phone"),
    ] {
        device_has(&sandbox, "attached", attached);
        screen(&sandbox, &[]).exits(1).says(why).says("only the person").says("/gw-waive screen WHY");
    }
    let sdk = sandbox.base.join("my sdk");
    std::fs::create_dir_all(sdk.join("platform-tools")).unwrap();
    std::fs::rename(sandbox.bin.join("adb"), sdk.join("platform-tools/adb")).unwrap();
    screen(&sandbox, &[]).exits(1).says("adb is neither on PATH").says("/gw-waive screen WHY");
    sandbox.write("local.properties", format!("\u{feff}sdk.dir = {}\r\n", sdk.display()));
    screen(&sandbox, &["--device", "R5CT"]).exits(0);
}

#[test]
fn failures_that_exit_0_are_no_capture() {
    let sandbox = built();
    screen(&sandbox, &["--activity", ".Missing"]).exits(1).says("does not exist");
    for (trap, why) in
        [("other-signature", "ask the person first"), ("secure", "gave no screenshot"), ("crashes", "is not running")]
    {
        device_has(&sandbox, trap, "");
        screen(&sandbox, &[]).exits(1).says(why);
        std::fs::remove_file(sandbox.home.join("device").join(trap)).unwrap();
    }
    screen(&sandbox, &["--no-install"]).exits(1);
    screen(&sandbox, &[]).exits(0);
    device_has(&sandbox, "animating", "");
    assert!(screen(&sandbox, &["--no-install", "--json"]).exits(0).json()["layout"].is_null());
}
