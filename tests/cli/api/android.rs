//! API levels and resources. The SDK's table of levels is a stand-in, in the format that Android's lint reads.

use super::archives::{jar, zip};
use super::pom;
use crate::common::Sandbox;

const LEVELS: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<api version="4">
  <class name="android/app/Activity" since="1">
    <extends name="java/lang/Object"/>
    <method name="finish()V"/>
    <method name="recreate()V" since="11"/>
    <method name="report(I)V" since="34"/>
    <method name="report()V" since="26"/>
  </class>
  <class name="android/app/ListActivity" since="1"><extends name="android/app/Activity"/></class>
  <class name="android/view/Insets" since="30"><method name="hide()V"/><method name="show()V" since="36.1"/></class>
</api>"#;

/// The levels are wrapped as ktlint wraps them.
fn app() -> Sandbox {
    let sandbox = Sandbox::new();
    let classes = [
        "android.app.Activity finish recreate report",
        "android.app.ListActivity report",
        "android.view.Insets hide show",
    ];
    sandbox.write("../sdk/platforms/android-36/android.jar", jar(&classes));
    sandbox.write("../sdk/platforms/android-36/data/api-versions.xml", LEVELS);
    sandbox.write("local.properties", "sdk.dir=../sdk");
    sandbox.write("settings.gradle", "");
    sandbox.write("gradle/libs.versions.toml", "[versions]\ncompileSdk = '36'\nminSdk = '23'\n");
    let level = |name| format!("{name} =\n  libs.versions.{name}\n    .get()\n    .toInt()\n");
    let script =
        level("compileSdk") + &level("minSdk") + "namespace = \"shop\"\ndependencies { api(\"org.acme:ui:1\") }";
    sandbox.write("app/build.gradle.kts", script);
    let aar = [
        ("AndroidManifest.xml", "<manifest package='acme.ui'/>"),
        ("R.txt", "int attr colorPrimary 0x0\nint[] styleable Card { 0x0 }\nint string pay 0x0\n"),
    ];
    sandbox.in_maven_cache("org.acme:ui:1", ".aar", zip(&aar.map(|(name, text)| (name.into(), text.into()))));
    sandbox.in_maven_cache("org.acme:ui:1", ".pom", pom("org.acme:ui:1", "<packaging>aar</packaging>"));
    sandbox
}

#[test]
fn what_is_newer_than_min_sdk_says_so() {
    let sandbox = app();
    let levels = |symbol| {
        let shown = sandbox.gatewalk(&["api", symbol]).exits(0).stdout;
        let levels = shown.lines().filter_map(|line| line.trim().strip_prefix("// needs API "));
        levels.map(|level| level.replace(", and minSdk is 23", "")).collect::<Vec<_>>().join(" ")
    };
    let symbols =
        ["Activity.finish", "Activity.recreate", "Activity.report", "ListActivity.report", "Insets.hide", "Insets"];
    assert_eq!(symbols.map(levels), ["", "", "26", "26", "30", "30 36.1"]);
    assert_eq!(sandbox.look_up("Insets.show", 0)["declarations"][0]["api_level"]["min_sdk"], 23);
    sandbox.write("wear/build.gradle", "android { minSdk 30 }");
    assert!(!sandbox.gatewalk(&["api", "Insets.hide", "--module", ":wear"]).exits(0).stdout.contains("needs API"));
}

#[test]
fn resources_are_found_in_the_project_and_its_libraries() {
    let sandbox = app();
    let res = |file: &str, text: &str| sandbox.write(format!("app/src/main/res/{file}"), text);
    res("values/strings.xml", "<resources>\n<string name='pay'>Pay</string></resources>");
    res("values-de/a.xml", "\u{feff}\r\n<resources>\r\n<item type='string' name='pay'>Zahlen</item></resources>");
    res("values/broken.xml", "<resources><string name='pay'>");
    res("values/themes.xml", "<resources><style name='Theme.Shop'/></resources>");
    res("drawable-hdpi/cart.9.png", "");
    res("layout/row.xml", "<a xmlns:android='x'>\n<b android:id='@+id/title'/></a>");
    let expected = "shop.R.string.pay // app/src/main/res/values-de/a.xml:3: <item type='string' name='pay'>Zahlen</item>\n\
        shop.R.string.pay // app/src/main/res/values/strings.xml:2: <string name='pay'>Pay</string>\n\
        acme.ui.R.string.pay // org.acme:ui:1\n";
    assert_eq!(sandbox.gatewalk(&["api", "R.string.pay"]).exits(0).stdout, expected);
    for (symbol, exit, said) in [
        ("@drawable/cart", 0, "drawable-hdpi/cart.9.png"),
        ("R.id.title", 0, "layout/row.xml:2"),
        ("@style/Theme.Shop", 0, "themes.xml:1"),
        ("?colorPrimary", 0, "acme.ui.R.attr.colorPrimary"),
        ("acme.ui.R.id.title", 1, "These define it:\nshop.R.id.title"),
        ("R.string.pays", 1, "nearest: R.string.pay"),
        ("R.color.pay", 1, "there is no `R.color.pay`"),
    ] {
        sandbox.gatewalk(&["api", symbol]).exits(exit).says(said);
    }
}
