//! The scratch project that each transcript starts from.

use crate::work::world::World;

#[path = "../api/archives.rs"]
#[expect(clippy::duplicate_mod, reason = "the tests of `api` keep theirs private")]
mod archives;

/// A small rules pack, so that a brief stays short and an edit of the default pack changes no snapshot.
const PACK: [(&str, &str); 3] = [
    (
        "manifest.json",
        r#"{"version": "1.0.0", "stack": "generic", "examples_index": "examples/index.json",
            "checks": [{"id": "no-sleep", "pattern": "Thread\\.sleep", "message": "Use a timer."}]}"#,
    ),
    (
        "examples/index.json",
        r#"{"layers": {"data": {"paths": ["src/data/**"], "files": ["examples/Store.kt"]},
            "ui": {"paths": ["src/ui/**"]}}}"#,
    ),
    ("examples/Store.kt", "class Store\n"),
];

/// A new project with the small rules pack.
pub fn project(platform: &str) -> World {
    let world = World::at("", platform);
    std::fs::remove_dir_all(world.root.join(".gatewalk/rules/rules")).unwrap();
    for (file, text) in PACK {
        world.put(&format!(".gatewalk/rules/{file}"), text);
    }
    world
}

/// Pins two libraries in the project's build, and puts their jars in the Maven cache.
pub fn add_libraries(world: &World) {
    for (jar, class) in [
        ("org/acme/http/2.0/http-2.0.jar", "acme.http.Client send"),
        ("org/other/json/1.0/json-1.0.jar", "other.json.Parser parse"),
    ] {
        world.sandbox.write(world.sandbox.home.join(".m2/repository").join(jar), archives::jar(&[class]));
    }
    world.put("build.gradle", "dependencies {\n api 'org.acme:http:2.0'\n api 'org.other:json:1.0'\n}\n");
}
