//! `gatewalk crash` and `new --crash`.

mod real;

use crate::common::{GATEWALK, Ran, Sandbox};
use crate::work::world::World;

const CART: &str = "src/main/kotlin/Cart.kt";
const OUTPUTS: &str = "build/outputs";
const TRACE: &str = "# Version: 1.2 (34)\nFatal Exception: java.lang.ArithmeticException: divide by zero\n\
    at android.os.Handler.post (Handler.java:9)\n at a.b.a (SourceFile:1)\n";

fn shop() -> World {
    let world = World::uncommitted("", "generic");
    world.put("build.gradle", "");
    world.put(CART, "package com.shop\nclass Cart {\n    fun mean() = sum / count\n}\n");
    world.sandbox.commit_all("Start");
    let mapping =
        "com.shop.Cart -> a.b:\n# {\"id\":\"sourceFile\",\"fileName\":\"Cart.kt\"}\n    1:1:int mean():3:3 -> a\n";
    world.put(&format!("{OUTPUTS}/mapping/release/mapping.txt"), mapping);
    world.put("build/crash.txt", TRACE);
    world
}

#[test]
fn the_builds_mapping_is_used_unless_it_is_of_another_build() {
    let world = shop();
    let crash = |more: &[&str]| world.gatewalk(&[&["crash", "build/crash.txt"], more].concat()).exits(0);
    crash(&[]).says("ArithmeticException in Cart.mean").says("Cart.kt:3: fun mean() = sum / count");
    crash(&[]).says("https://developer.android.com/reference/android/os/Handler");
    assert_eq!(crash(&["--json"]).json()["places"][0]["path"], CART);
    let apk = r#"{"variantName": "release", "elements": [{"versionCode": 35}]}"#;
    world.put(&format!("{OUTPUTS}/apk/release/output-metadata.json"), apk);
    crash(&[]).says("at a.b.a(SourceFile:1)").says("version code 34, and that build has 35. It was not used");
    crash(&["--mapping", "build/outputs/mapping/release/mapping.txt"]).says("Cart.mean").says("may be wrong");
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    let crash =
        |args: &[&str], input: &[u8]| Ran::fed(sandbox.command(GATEWALK).args(["crash", "-"]).args(args), input);
    crash(&[], b"It crashes.").exits(1).says("the input holds no stack trace");
    crash(&[], TRACE.as_bytes()).exits(0).says("no mapping was found");
    sandbox.write("seeds.txt", "com.shop.Cart\n");
    crash(&["--mapping", "seeds.txt"], TRACE.as_bytes()).exits(1).says("seeds.txt is no mapping");
    fs_err::File::create(sandbox.repo.join("large.txt")).unwrap().set_len(65 << 20).unwrap();
    sandbox.gatewalk(&["crash", "large.txt"]).exits(1).says("larger than 64 MiB");
}

#[test]
fn a_crash_that_is_fixed_in_the_quick_lane_is_known_again() {
    let world = shop();
    world.prompt("Fix this crash");
    world.gatewalk(&["new", "--crash", "build/crash.txt"]).exits(0).says("## Symptom\nThe app crashes in version");
    world.gatewalk(&["quick", "An empty cart has no mean"]).exits(0);
    world.edit(CART, "package com.shop\nclass Cart {\n    fun mean() = sum / maxOf(count, 1)\n}\n");
    world.next().exits(0).says("now remembers");
    world.put("build/later.txt", "java.lang.ArithmeticException: / by zero\n\tat com.shop.Cart.mean(Cart.kt:2)\n");
    world.gatewalk(&["crash", "build/later.txt"]).exits(0).says("met this crash before").says("An empty cart");
    world.put("build/other.txt", "java.lang.ArithmeticException: / by zero\n\tat com.shop.Cart.share(Cart.kt:2)\n");
    assert!(!world.gatewalk(&["crash", "build/other.txt"]).exits(0).stdout.contains("before"));
}
