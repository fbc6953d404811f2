//! A campaign on real Android lint, from its report to a shipped branch.

use super::compose::App;
use crate::common::GATEWALK;
use crate::run::{AGENT, script};

const REPORT: &str = "app/build/reports/lint-results-debug.xml";
const SHAPE: &str = r#"<shape xmlns:android="http://schemas.android.com/apk/res/android">
    <solid android:color="@color/old" />
</shape>
"#;
/// The translation and the icon lie in files that no finding names.
const FIX: &str = r#"cd app/src/main
rm res/values/colors.xml
sed -i '/"old"/d' res/values*/strings.xml
sed -i 's|</resources>|<string name="title">Laden</string></resources>|' res/values-de/strings.xml
sed 's|@color/old|#2e7d32|' res/drawable/old.xml > res/drawable/icon.xml && rm res/drawable/old.xml
sed -i 's|android:label|android:icon="@drawable/icon" &|' AndroidManifest.xml"#;

/// It follows the story of the previews, whose Gradle daemon is warm.
pub fn fixes_resources_and_is_shipped(app: &App) {
    let (world, sandbox) = (&app.0, &app.0.sandbox);
    let add = |file: &str, names: &[&str]| {
        let strings: String = names.iter().map(|name| format!("<string name=\"{name}\">Shop</string>\n")).collect();
        world.put(file, &world.read(file).replace("</resources>", &format!("{strings}</resources>")));
    };
    add("app/src/main/res/values/strings.xml", &["old", "title"]);
    add("app/src/main/res/values-de/strings.xml", &["old"]);
    world.put("app/src/main/res/values/colors.xml", "<resources><color name=\"old\">#000000</color></resources>\n");
    world.put("app/src/main/res/drawable/old.xml", SHAPE);
    let manifest = "app/src/main/AndroidManifest.xml";
    world.put(manifest, &world.read(manifest).replace("<application", "<application android:label=\"@string/title\""));
    sandbox.commit_all("Add faults");

    app.run("gradle", &[":app:lintDebug"]).exits(1).says("MissingTranslation");
    let planned = app.run(GATEWALK, &["tasks", "lint", REPORT, "--verify", "gradle :app:lintDebug", "--json"]);
    let planned = planned.exits(0).json();
    assert_eq!((&planned["tasks"], &planned["findings"]), (&1.into(), &5.into()), "{planned}");
    assert!(planned["skipped"].to_string().contains("of a newer version"), "{planned}");
    script(world, FIX, "");
    app.run(GATEWALK, &["run", "--agent-command", AGENT]).exits(0);

    app.run(GATEWALK, &["ship", "--yes", "--branch", "lint"]).exits(0);
    let shipped = sandbox.git(&["diff", "--name-status", "--no-renames", "--relative=app/src/main", "HEAD", "lint"]);
    let expected = "M AndroidManifest.xml A res/drawable/icon.xml D res/drawable/old.xml M res/values-de/strings.xml \
        D res/values/colors.xml M res/values/strings.xml";
    assert_eq!(shipped.split_whitespace().collect::<Vec<_>>().join(" "), expected);
}
