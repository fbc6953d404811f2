//! `gatewalk android`, against stand-ins for adb, the Android CLI and ast-index.

mod gates;
mod screen;
mod setup;

use crate::common::Sandbox;
use crate::install::program;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "build/\nlocal.properties\n");
    sandbox.write("gradlew", "");
    sandbox.write("app/build.gradle.kts", "");
    sandbox.write("app/src/main/kotlin/Cart.kt", "class Cart\n");
    sandbox.commit_all("Start");
    device_has(&sandbox, "calls", "");
    sandbox
}

fn init(sandbox: &Sandbox) {
    sandbox
        .gatewalk(&["init", "--yes", "--platform", "android", "--host", "claude,codex", "--verify", "test -d ."])
        .exits(0);
}

fn device_has(sandbox: &Sandbox, file: &str, content: &str) {
    sandbox.write(sandbox.home.join("device").join(file), content);
}

fn calls(sandbox: &Sandbox) -> String {
    sandbox.read(sandbox.home.join("device/calls"))
}

fn add_android_cli(sandbox: &Sandbox) {
    program(sandbox, "android", include_str!("tools/android.sh"));
}
