use std::collections::BTreeSet;
use std::path::Path;

use gatewalk_sys::fs::write_atomic;

use super::matrix::Matrix;
use super::resources::Resources;
use super::{Fixture, fingerprint, tools};

#[test]
fn the_fingerprint_follows_inputs_and_nothing_else() {
    let root = tempfile::tempdir().unwrap();
    let changes = |file: &str| {
        let before = fingerprint::of_inputs(root.path()).unwrap();
        write_atomic(&root.path().join(file), "new").unwrap();
        before != fingerprint::of_inputs(root.path()).unwrap()
    };
    let inputs = "app/build.gradle.kts gradle/libs.versions.toml gradle.properties app/src/main/assets/fonts/a.ttf \
        app/src/main/res/drawable/a.png app/src/main/kotlin/build/A.kt app/skin/values/a.xml app/libs/a.aar \
        app/src/testnet/res/values/a.xml";
    inputs.split(' ').for_each(|file| assert!(changes(file), "{file}"));
    let others = "README.md fixture.json out/cart.png app/build/generated/R.java app/src/test/A.kt \
        app/src/testDebug/A.kt .gradle/a.properties";
    others.split(' ').for_each(|file| assert!(!changes(file), "{file}"));
}

#[test]
fn only_what_a_layout_leads_to_is_selected_and_lines_stay() {
    let root = tempfile::tempdir().unwrap();
    let res = root.path().join("res");
    let values = "<resources>\n<string name='unused'>\n</string>\n<style name='A'><item name='tint'>@color/ink</item></style>\n\
        <style name='A.B'/>\n<color name='ink'>#000</color>\n<attr name='tint'/>\n<style name='C' parent='Theme.AppCompat'/>\n</resources>";
    for (file, text) in [
        (
            "layout/a.xml",
            r#"<View style="@style/A.B" a:below="@id/far" tools:text="@string/unused" a:src="@drawable/pic"/>"#,
        ),
        ("layout/b.xml", r#"<View a:id="@+id/far"/>"#),
        ("drawable-hdpi/pic.9.png", ""),
        ("values/all.xml", values),
    ] {
        write_atomic(&res.join(file), text).unwrap();
    }
    let resources = Resources::read(std::slice::from_ref(&res)).unwrap();
    let selection = resources.select(&BTreeSet::from(["@layout/a".into()]), |_| None).unwrap();
    let files = ["drawable-hdpi/pic.9.png", "layout/a.xml", "values/all.xml"].map(|file| res.join(file));
    assert!(selection.files.keys().eq(&files));
    let kept = values
        .replace("<string name='unused'>\n</string>", "\n")
        .replace("<style name='C' parent='Theme.AppCompat'/>", "");
    assert_eq!(selection.files[&files[2]], Some(kept));
    assert_eq!(selection.ids, BTreeSet::from(["far".into()]));
    assert_eq!([resources.foreign_ancestor("A.B"), resources.foreign_ancestor("C")], [None, Some("Theme.AppCompat")]);
}

#[test]
fn a_fixture_of_the_wrong_shape_is_refused_with_its_place() {
    let many = format!(r#"{{"a": {{"layout": "row", "rows": [{}{{}}]}}}}"#, "{},".repeat(500));
    for (text, why) in [
        (r#"{"a": "x", "@id/a": "y"}"#, "the id `@id/a` is given twice at line 1"),
        (r#"{"a": 5}"#, "expected a text in quotes"),
        (r#"{"a": {"checked": "yes"}}"#, "expected a boolean"),
        (r#"{"a": {"visibility": "hidden"}}"#, "unknown variant `hidden`"),
        (r#"{"a": {"rows": [{}]}}"#, "a.rows: rows need a `layout`"),
        (r##"{"a": {"layout": "row", "rows": [{}, {"b": {"image": "#12"}}]}}"##, "a.rows[1].b.image: #12 is no colour"),
        (r#"{"a": {"views": {"b": {"image": "absent.png"}}}}"#, "a.views.b.image: absent.png is neither"),
        (r#"{"a": {"text": "x", "string": "y"}}"#, "either `text` or `string`"),
        (r#"{"a": {"background": "@string/pay"}}"#, "a.background: @string/pay is no resource like @drawable/NAME"),
        (r#"{"a": {"string": "@android:color/black"}}"#, "a.string: @android:color/black is no resource like @string"),
        (r#"{"a": {"text_color": "@dimen/edge"}}"#, "a.text_color: @dimen/edge is no resource like @color/NAME"),
        (r#"{"a": {"rows": [{"@layout": {"text": "row", "enabled": false}}]}}"#, "`@layout` takes only"),
        (&many, "at most 500 rows"),
    ] {
        let error = Fixture::parse("data.json", text, Path::new(".")).unwrap_err().to_string();
        assert!(error.starts_with("data.json: ") && error.contains(why), "{error}");
    }
}

#[test]
fn a_fixture_may_name_the_resources_of_the_framework() {
    let text =
        r#"{"a": {"string": "@android:string/ok", "image": "@mipmap/icon", "background": "@android:color/black"}}"#;
    let mut named = BTreeSet::new();
    Fixture::parse("data.json", text, Path::new(".")).unwrap().references(&mut named);
    assert!(named.iter().eq(["@android:color/black", "@android:string/ok", "@mipmap/icon"]));
}

#[cfg(unix)]
#[test]
fn the_folder_of_the_jvm_is_closed_to_other_users() {
    use std::os::unix::fs::PermissionsExt;
    let cache = tempfile::tempdir().unwrap();
    let open = || super::module_cache::ModuleCache::open(cache.path(), Path::new("app")).unwrap().path("");
    std::fs::set_permissions(open(), PermissionsExt::from_mode(0o777)).unwrap();
    assert_eq!(open().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn options_are_read_as_people_type_them() {
    let locales = ["pt_br", "pt-rBR", "b+sr+latn", "fil"].map(|locale| locale.parse().unwrap()).into();
    let (sizes, densities) = (vec!["891X411dp".parse().unwrap()], vec!["420dpi".parse().unwrap()]);
    let all = Matrix { locales, sizes, densities, ..Matrix::default() }.configurations(Default::default()).unwrap();
    let expected =
        ["pt-rBR", "b+sr+Latn", "b+fil"].map(|locale| format!("{locale}-w891dp-h411dp-land-notnight-420dpi"));
    assert!(all.iter().map(|it| it.qualifiers()).eq(expected));
    assert_eq!((all[0].pixels(), all[0].suffix().as_str()), ([2339, 1079], "-891x411dp-420dpi-pt-BR"));
}

#[test]
fn a_failure_is_told_by_its_placed_lines_or_its_summary() {
    let kotlin = "> Task :a\ne: file:///a/A.kt:3:9 Unresolved reference\n* What went wrong:\nIt failed\n* Try:\nMore";
    assert_eq!(tools::error_lines(kotlin), "\n  e: file:///a/A.kt:3:9 Unresolved reference");
    assert_eq!(tools::error_lines(&kotlin.replace("e: ", "w: ")), "\n  * What went wrong:\n  It failed");
}
