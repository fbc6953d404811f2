//! Which version of a library a project is taken to use.

use serde_json::json;

use super::archives::{jar, zip};
use super::{dependencies, managing, pom};
use crate::common::Sandbox;

const KTS: &str = "app/build.gradle.kts";
const GROOVY: &str = "app/build.gradle";
const CATALOG: &str = "gradle/libs.versions.toml";

#[test]
fn every_usual_way_to_pin_a_version_in_gradle_is_read() {
    let uses_catalog = (KTS, "dependencies {\n  implementation(libs.acme.http)\n}");
    let logic = [("build-logic/settings.gradle.kts", ""), ("build-logic/build.gradle.kts", "plugins { `kotlin-dsl` }")];
    let cases: &[&[(&str, &str)]] = &[
        &[(KTS, "dependencies { implementation(\"org.acme:http:2.0\") } // api(\"org.acme:http:3.0\")")],
        &[(KTS, "val v = \"2.0\"\n/* api(\"org.acme:http:3.0\") */ dependencies { api(\n\"org.acme:http:$v\",\n) }")],
        &[(KTS, "dependencies {\n api(group = \"org.acme\", name = \"http\", version = \"2.0\")\n}")],
        &[(KTS, "dependencies {\n ksp(\"org.acme:http:3.0\")\n api(\"org.acme:http:2.0\")\n}")],
        &[(KTS, "dependencies { api(\"org.acme:http:${property(\"v\")}\") }"), ("gradle.properties", "v = 2.0")],
        &[(GROOVY, "dependencies {\n api group: 'org.acme', name: 'http', version: '2.0'\n}")],
        &[
            (GROOVY, "dependencies { api \"org.acme:http:${versions.http}\" }"),
            ("v.gradle", "ext.versions = [http: '2.0']"),
        ],
        &[(GROOVY, "dependencies { api 'org.acme:http:3.0' }\nresolutionStrategy { force 'org.acme:http:2.0' }")],
        &[(GROOVY, "dependencies {\n api platform('org.acme:platform:7')\n api 'org.acme:http'\n}")],
        &[uses_catalog, (CATALOG, "\u{feff}[libraries]\r\nacme-http = \"org.acme:http:2.0\"\r\n")],
        &[
            uses_catalog,
            (
                CATALOG,
                "[versions]\nv = { strictly = \"2.0\" }\n[libraries]\nacme_http = { module = \"org.acme:http\", version.ref = \"v\" }",
            ),
        ],
        &[
            (KTS, "dependencies {\n api(platform(libs.bom))\n api(libs.bundles.net)\n}"),
            (
                CATALOG,
                "[libraries]\nbom = \"org.acme:platform:7\"\nh = { group = \"org.acme\", name = \"http\" }\n[bundles]\nnet = [\"h\"]",
            ),
        ],
        &[
            logic[0],
            logic[1],
            (
                "build-logic/src/main/kotlin/P.kt",
                "val bom = libs.findLibrary(\"acme.bom\").get()\n\"api\"(libs.findLibrary(\"h\").get())",
            ),
            (CATALOG, "[libraries]\nacme-bom = \"org.acme:acme-bom:7\"\nh = { module = \"org.acme:http\" }"),
        ],
        &[
            ("buildSrc/build.gradle.kts", ""),
            (
                "buildSrc/src/main/kotlin/D.kt",
                "object V { const val http = \"2.0\" }\nobject D { const val http = \"org.acme:http:${V.http}\" }",
            ),
            (KTS, "dependencies { implementation(D.http) }"),
        ],
        // A library raises it.
        &[(GROOVY, "dependencies {\n api 'org.acme:http:1.0'\n api 'org.rest:rest:1'\n}")],
    ];
    for files in cases {
        let sandbox = Sandbox::with_http();
        sandbox.publish("org.rest:rest:1", &["rest.Rest"], &["org.acme:http:2.0"]);
        for bom in ["org.acme:platform:7", "org.acme:acme-bom:7"] {
            sandbox.in_gradle_cache(bom, "bom.pom", pom(bom, &managing(&["org.acme:http:2.0"])));
        }
        sandbox.write("settings.gradle", "include ':app:core'");
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        let answer = sandbox.gatewalk(&["api", "Client"]);
        assert!(answer.stdout.starts_with("// org.acme:http:2.0 (declared)\nimport"), "{files:?}\n{answer:?}");
        assert_eq!(sandbox.look_up("Nothing", 1)["status"], "missing", "{files:?}");
    }
}

#[test]
fn a_lock_file_resolves_a_dynamic_version() {
    let sandbox = Sandbox::with_http();
    sandbox.write("build.gradle", "dependencies { api 'org.acme:http:2.+' }");
    assert_eq!(sandbox.look_up("Client", 1)["why"], "only the build tool knows the version of org.acme:http");
    sandbox.write("gradle.lockfile", "# locks\norg.acme:http:2.0=compileClasspath,runtimeClasspath\nempty=\n");
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:2.0 resolved");
}

#[test]
fn maven_takes_parents_properties_boms_and_the_nearest_version() {
    let sandbox = Sandbox::with_http();
    sandbox.publish("org.rest:rest:5", &["rest.Rest"], &["org.acme:http:3.0", "org.json:json:1", "org.gone:gone:1"]);
    sandbox.publish("org.json:json:2", &["json.Json"], &["org.mock:mock:1 <scope>test</scope>"]);
    sandbox.in_maven_cache(
        "org.json:bom:2",
        ".pom",
        pom("org.json:bom:2", &managing(&["org.json:json:${project.version}"])),
    );
    let managed = managing(&["org.rest:rest:${rest}", "org.json:bom:2 <type>pom</type><scope>import</scope>"]);
    sandbox.write("pom.xml", pom("my:top:1", &format!("<properties><rest>4</rest></properties>{managed}")));
    let cut = "<exclusions><exclusion><groupId>org.gone</groupId><artifactId>*</artifactId></exclusion></exclusions>";
    let needs = dependencies(&[&format!("org.rest:rest: {cut}"), "org.acme:http:2.0", "my:top:1"]);
    let parent = "<parent><groupId>my</groupId><artifactId>top</artifactId><version>1</version></parent>";
    sandbox.write("app/pom.xml", pom("my:app:1", &format!("{parent}<properties><rest>5</rest></properties>{needs}")));

    assert_eq!(sandbox.home_of("Rest"), "org.rest:rest:5 declared");
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:2.0 declared");
    assert_eq!(sandbox.home_of("Json"), "org.json:json:2 declared");
    assert_eq!(sandbox.look_up("Nothing", 1)["status"], "missing");
}

#[test]
fn a_library_keeps_to_itself_what_its_bom_puts_in_test_scope() {
    let sandbox = Sandbox::with_http();
    sandbox.in_maven_cache(
        "org.sdk:bom:1",
        ".pom",
        pom("org.sdk:bom:1", &managing(&["org.acme:http:1.0 <scope>test</scope>"])),
    );
    let import = managing(&["org.sdk:bom:1 <type>pom</type><scope>import</scope>"]);
    sandbox.in_maven_cache(
        "org.sdk:sdk:1",
        ".pom",
        pom("org.sdk:sdk:1", &(import + &dependencies(&["org.acme:http:"]))),
    );
    sandbox.publish("org.rest:rest:5", &["rest.Rest"], &["org.acme:http:3.0"]);
    sandbox.write("pom.xml", pom("my:app:1", &dependencies(&["org.sdk:sdk:1", "org.rest:rest:5"])));
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:3.0 declared");
}

#[test]
fn an_android_project_gets_the_android_variant_and_its_platform() {
    let sandbox = Sandbox::new();
    let variant = |platform: &str, name: &str| {
        json!({"attributes": {"org.gradle.usage": "java-api", "org.jetbrains.kotlin.platform.type": platform},
            "available-at": {"group": "org.acme", "module": name, "version": "1"}})
    };
    let variants = [variant("js", "kmp-js"), variant("jvm", "kmp-jvm"), variant("androidJvm", "kmp-android")];
    sandbox.in_gradle_cache("org.acme:kmp:1", "kmp-1.module", json!({"variants": variants}).to_string());
    let own = json!({"variants": [{"attributes": {"org.gradle.usage": "java-api"},
        "files": [{"name": "kmp-release.aar", "url": "kmp-android-1.aar"}]}]});
    sandbox.in_gradle_cache("org.acme:kmp-android:1", "kmp-android-1.module", own.to_string());
    sandbox.in_gradle_cache(
        "org.acme:kmp-android:1",
        "kmp-release.aar",
        zip(&[("classes.jar".into(), jar(&["kmp.Clock"]))]),
    );
    sandbox.in_gradle_cache("org.acme:kmp-jvm:1", "kmp-jvm-1.jar", jar(&["kmp.Clock"]));
    sandbox.write("build.gradle.kts", "dependencies { api(\"org.acme:kmp:1\") }");
    assert_eq!(sandbox.home_of("Clock"), "org.acme:kmp-jvm:1 declared");

    sandbox.write(CATALOG, "[versions]\nandroid-compileSdk = \"35\"");
    sandbox.write(KTS, "android { compileSdk = libs.versions.android.compileSdk.get().toInt() }");
    assert_eq!(sandbox.home_of("Clock"), "org.acme:kmp-android:1 declared");
    assert_eq!(sandbox.look_up("android.view.View", 1)["fetch"], json!(["sdkmanager \"platforms;android-35\""]));
    for level in [34, 35, 36] {
        sandbox.write(
            sandbox.base.join(format!("sdk/platforms/android-{level}/android.jar")),
            jar(&["android.view.View"]),
        );
    }
    sandbox.write("local.properties", format!("sdk.dir={}/sdk\n", sandbox.base.display()));
    sandbox.gatewalk(&["api", "View"]).exits(0).says("android-35/android.jar (declared)");
}

#[test]
fn an_answer_follows_the_build_files_and_the_cache() {
    let sandbox = Sandbox::with_http();
    sandbox.write("build.gradle", "dependencies { api 'org.acme:http:2.0' }");
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:2.0 declared");
    sandbox.write("build.gradle", "dependencies { api 'org.acme:http:10.0' }");
    let answer = sandbox.look_up("Client", 1);
    assert_eq!(answer["status"], "unknown");
    assert_eq!(answer["fetch"], json!(["gatewalk api sync", "mvn dependency:get -Dartifact=org.acme:http:10.0"]));
    sandbox.in_gradle_cache("org.acme:http:10.0", "http-10.0.jar", jar(&["acme.http.Client"]));
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:10.0 declared");
}

#[test]
fn a_broken_build_file_is_named_and_nothing_is_called_missing() {
    let deep = format!("<project>{}{}</project>", "<a>".repeat(100_000), "</a>".repeat(100_000));
    for (path, text, said) in [
        (CATALOG, "[libraries]\nx = { module = ", "libs.versions.toml: line 2"),
        (CATALOG, "[libraries]\nx = { module = \"a:b\", version.ref = \"v\" }", "[versions] has no `v`"),
        ("lib/pom.xml", "<project>\n<a></project>", "lib/pom.xml: expected 'a'"),
        ("lib/pom.xml", &deep, "nested more than"),
    ] {
        let sandbox = Sandbox::with_http();
        sandbox.write("build.gradle", "dependencies { api 'org.acme:http:2.0' }");
        sandbox.write(path, text);
        sandbox.gatewalk(&["api", "acme.http.Nothing"]).exits(1).says("is unknown").says(said);
    }
}

#[test]
fn cycles_in_poms_end() {
    let sandbox = Sandbox::with_http();
    let parent = "<parent><groupId>my</groupId><artifactId>app</artifactId><version>1</version></parent>";
    let managed = managing(&["my:app:1 <scope>import</scope>"]);
    let needs = dependencies(&["org.acme:http:2.0", "org.x:x:${a}"]);
    sandbox.write(
        "pom.xml",
        pom("my:app:1", &format!("{parent}<properties><a>${{a}}${{a}}</a></properties>{managed}{needs}")),
    );
    assert_eq!(sandbox.home_of("Client"), "org.acme:http:2.0 declared");
}
