//! The models of a description full of traps, compiled, linted and run.

use super::FIXTURES;
use crate::common::Ran;
use crate::work::world::World;

#[test]
#[ignore = "needs a JDK, the Kotlin compiler and ktlint; .ci/jvm provides them"]
fn the_models_compile_pass_ktlint_and_decode() {
    let [jdk, jars] = ["GATEWALK_TEST_JDK", "GATEWALK_TEST_KOTLIN"].map(|it| std::env::var(it).unwrap());
    let world = World::configured("[openapi]\nout = 'models'\ntypes = { date-time = 'java.time.Instant.parse' }");
    let (shop, legacy) = (format!("{FIXTURES}/shop.yaml"), format!("{FIXTURES}/legacy.json"));
    for (description, operation, package) in [
        (&shop, "getOrder", "com.shop.order"),
        (&shop, "editOrder", "com.shop.order"),
        (&shop, "placeOrder", "com.shop.order"),
        (&shop, "getInvoice", "com.shop.order"),
        (&legacy, "addPet", "com.legacy"),
    ] {
        world.gatewalk(&["models", description, "--operation", operation, "--package", package]).exits(0);
    }
    let traps = world.gatewalk(&["models", &shop, "--operation", "GET /traps", "--package", "com.shop.traps"]);
    traps.exits(0).says("shop.yaml#/components/schemas/Labels/properties/free becomes JsonElement");
    world.put("models/Traps.kt", &std::fs::read_to_string(format!("{FIXTURES}/Traps.kt")).unwrap());

    let home = format!("-Duser.home={}", world.sandbox.home.display());
    let java = |args: &[&str]| Ran::of(world.sandbox.command(format!("{jdk}/bin/java")).arg(&home).args(args)).exits(0);
    let libraries = ["kotlin-stdlib", "kotlinx-serialization-core-jvm", "kotlinx-serialization-json-jvm"];
    let libraries = libraries.map(|name| format!("{jars}/{name}.jar")).join(":");
    let compiler = std::fs::read_to_string(format!("{jars}/classpath")).unwrap();
    let plugin = format!("-Xplugin={jars}/kotlin-serialization-compiler-plugin-embeddable.jar");
    let options = ["-Werror", "-no-stdlib", "-no-reflect", &plugin, "-cp", &libraries, "-d", "classes", "models"];
    java(&[&["-cp", &compiler, "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler"], &options[..]].concat());
    java(&["-Dfile.encoding=UTF-8", "-cp", &format!("classes:{libraries}"), "TrapsKt"]).says("Every trap holds.");
    java(&["-jar", &format!("{jars}/ktlint-cli-all.jar"), "models/**/*.kt"]);
}
