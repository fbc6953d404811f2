use std::time::{Duration, Instant};

use serde_json::json;

use super::*;

const CART: &str = "src/main/res/layout/cart.xml";

#[track_caller]
fn render<'a>(studio: &'a Studio, args: &[&str]) -> Render<'a> {
    Render::of(studio, studio.ui(&[&["render", "--json"], args].concat()))
}

#[test]
#[ignore = "needs a JDK, Maven and Robolectric"]
fn framework_layouts_are_drawn_measured_and_judged_by_one_jvm() {
    let studio = Studio::of("plain").sharing_downloads();
    geometry_follows_from_the_xml(&studio);
    each_configuration_shows(&studio);
    fixtures_fill_views_or_are_refused(&studio);
    every_field_has_its_effect(&studio);
    faults_are_found_and_stacking_is_not(&studio);
    assert_eq!(studio.sandbox.git(&["status", "--porcelain", "--ignored"]), "");
    an_edit_shows_at_once(&studio);
    errors_name_the_file_and_line(&studio);
}

fn geometry_follows_from_the_xml(studio: &Studio) {
    let cart = render(studio, &["cart"]).took(true, false);
    // 360x800dp with 16dp of padding; the button is 120x64dp, 12dp below the list, which is 8dp below the title.
    cart.has("title", [48, 48, 648, 168]).has("items", [48, 192, 1032, 2124]).has("pay", [672, 2160, 1032, 2352]);
    assert_eq!([&cart.view(":0")["padding"], &cart.view("pay")["margins"]], [&bounds([48; 4]), &bounds([0, 36, 0, 0])]);
    assert_eq!(cart.view("title")["source"], format!("{CART}:8"));
    assert_eq!(cart.view("title")["text_layout"]["size"], 54.0);
    studio.ui(&["measure", cart.tree(), "items", "pay"]).exits(0).says("B is below A, with a gap of 36 px (12 dp)");
    studio.ui(&["check", cart.tree()]).exits(0).says("No findings.");
    let picture = cart.picture();
    assert_eq!((picture.width, picture.height, picture.at(5, 5)), (1080, 2400, [0xff, 0xf8, 0xe1]));
    assert!((48..648).any(|x| picture.at(x, 90)[0] < 150), "the title has no letters");
}

fn each_configuration_shows(studio: &Studio) {
    render(studio, &["cart", "--size", "600x400", "--density", "160"])
        .took(false, true)
        .has("pay", [464, 320, 584, 384]);
    assert_eq!(render(studio, &["cart", "--night"]).picture().at(5, 5), [0x10, 0x20, 0x27]);
    render(studio, &["cart", "--locale", "ar"]).has("ادفع", [48, 2160, 408, 2352]);
    render(studio, &["cart", "--locale", "sr-Latn"]).has("Pay", [672, 2160, 1032, 2352]);
    assert_eq!(render(studio, &["cart", "--theme", "@android:style/Theme.Black"]).picture().at(5, 5), [0; 3]);

    assert_eq!(render(studio, &["cart", "--font-scale", "2"]).view("title")["text_layout"]["cut"], "ellipsis");
    let report = studio.ui(&["check", CART, "--font-scale", "2,1", "--json"]).exits(1).json();
    assert_eq!(findings(&report), ["cut-text title"]);
    assert_eq!(report["findings"][0]["configuration"], "360x800dp, 480 dpi, font 2");
}

fn fixtures_fill_views_or_are_refused(studio: &Studio) {
    let text = "\"); @string/pay \\ $HOME 🍰";
    let rows = json!([{"name": "Tea", "photo": {"image": "#0a0"}}, {"gift": {"checked": true}},
        {"@layout": "android:simple_list_item_1", "text1": "More"}]);
    let fixture = json!({"@id/title": text, "pay": {"enabled": false}, "items": {"layout": "row", "rows": rows}});
    let cart = render(studio, &["cart", "--fixture", &fixture.to_string()]).took(true, true);
    // Rows are 56dp high, and the 40dp photo is centred in them.
    cart.has("photo[1]", [48, 216, 168, 336]).has("photo[2]", [48, 384, 168, 504]).has("More", [48, 528, 1032, 672]);
    assert_eq!([&cart.view("title")["text"], &cart.view("pay")["state"][0]], [text, "disabled"]);
    assert!(cart.view("gift[2]")["state"].to_string().contains("\"checked\""));
    assert_eq!(cart.picture().at(100, 280), [0, 0xaa, 0]);
    assert_eq!(render(studio, &["cart", "--samples"]).view("name[2]")["text"], "Green tea");

    let mut rows = vec![json!({}); 99];
    rows.push(json!({"nmae": "Out of sight"}));
    for (fixture, why) in [
        (json!({"titel": "x"}), "did you mean `title`?"),
        (json!({"items": "x"}), "items.text: this needs a kind of TextView, and the view's class is ListView"),
        (json!({"title": {"checked": true}}), "title.checked: this needs a kind of Checkable"),
        (json!({"title": {"string": "absent"}}), "title.string: the build has no resource @string/absent"),
        (json!({"items": {"layout": "row", "rows": rows}}), "items.rows[99].nmae: no view there has this id"),
    ] {
        studio.ui(&["render", "cart", "--fixture", &fixture.to_string()]).exits(1).says(why);
    }
}

fn every_field_has_its_effect(studio: &Studio) {
    let photo = render(studio, &["cart", "--night", "--density", "72"]).result["renders"][0]["image"].take();
    let fixture = json!({
        "stub": {"views": {"name": {"string": "pay", "text_color": "#f00"}, "photo": {"image": photo}}},
        "choice": {"layout": "android:simple_spinner_item", "rows": [{"text1": "Small"}, {"text1": "Large"}]},
        "bar": {"progress": 50, "description": "Half", "background": "@color/paper", "selected": true},
        "field": {"hint": "Name", "visibility": "invisible", "activated": true}});
    let form = render(studio, &["form", "--locale", "ar", "--fixture", &fixture.to_string()]);
    form.has("photo", [960, 24, 1080, 144]);
    assert_eq!(form.picture().at(1020, 84), [0x10, 0x20, 0x27]);
    assert_eq!([&form.view("name")["text"], &form.view("text1")["text"]], ["ادفع", "Small"]);
    assert_eq!(form.view("Half")["state"], json!(["selected", "filled"]));
    assert!(form.view("Name")["state"].to_string().starts_with(r#"["invisible""#));
    studio.ui(&["render", "form", "--fixture", r#"{"bar": {"progress": 101}}"#]).exits(1).says("goes from 0 to 100");
}

fn faults_are_found_and_stacking_is_not(studio: &Studio) {
    let report = studio.ui(&["check", "faults", "--annotate", "--json"]).exits(1).json();
    let expected = "off-screen lost, clipped edge, cut-text low, cut-text narrow, cut-text lines, \
        overlap left, overlap first, small-target tiny, unlabelled mute";
    assert_eq!(findings(&report).join(", "), expected);
    // The button spans 300dp to 400dp of 360dp.
    assert_eq!(report["findings"][1]["message"], "loses 120 px (40 dp) at the right of the screen");
    assert_eq!(Picture::open(&report["annotated"][0]).at(900, 800), [229, 0, 43]);
    studio.ui(&["check", "stacked", "--ignore", "low-contrast"]).exits(0);
    let faint = findings(&studio.ui(&["check", "stacked", "--json"]).exits(1).json());
    assert_eq!(faint, ["low-contrast caption", "low-contrast badge"]);
}

fn an_edit_shows_at_once(studio: &Studio) {
    let before = render(studio, &["cart"]);
    let file = std::fs::File::open(studio.sandbox.repo.join(CART)).unwrap();
    let then = file.metadata().unwrap().modified().unwrap();
    studio.edit(CART, "\"120dp\"", "\"160dp\"");
    file.set_modified(then).unwrap();
    let after = render(studio, &["cart"]).took(true, true);
    after.has("pay", [552, 2160, 1032, 2352]);
    assert_ne!(before.picture().at(600, 2250), after.picture().at(600, 2250));
    studio.ui(&["diff", before.tree(), after.tree()]).says("grew      :4 Button pay \"Pay\": 120 px (40 dp) wider");
    studio.ui(&["check", before.tree()]).says("files have changed since this was rendered");
    studio.edit("src/main/res/values/values.xml", ">16dp<", ">20dp<");
    render(studio, &["cart"]).has("title", [60, 60, 660, 180]);
}

fn errors_name_the_file_and_line(studio: &Studio) {
    let values = "src/main/res/values/values.xml";
    for (file, from, to, why) in [
        (CART, "@string/title", "@string/absent", "cart.xml:8: error: resource string/absent"),
        (CART, "<ListView", "<dev.shop.Absent", "cart.xml:17: there is no class dev.shop.Absent"),
        (
            CART,
            "android:layout_width=\"200dp\"",
            "",
            "cart.xml:8: UnsupportedOperationException: You must supply a layout_width",
        ),
        (values, ">Pay<", ">@string/absent<", "values.xml:10: error: resource string/absent"),
    ] {
        let whole = studio.sandbox.read(file);
        studio.edit(file, from, to);
        studio.ui(&["render", "cart"]).exits(1).says(why).says(file);
        studio.sandbox.write(file, whole);
    }
    studio
        .ui(&["render", "cart", "--theme", "Other"])
        .exits(1)
        .says("values.xml:6: error: resource style/Theme.AppCompat");
    let wide = "src/main/res/layout-land/cart.xml";
    studio.sandbox.write(wide, studio.sandbox.read(CART));
    studio.ui(&["check", wide]).exits(2).says("Android takes another file than layout-land/cart.xml");
    assert_eq!(render(studio, &[wide, "--size", "landscape"]).view("title")["source"], format!("{wide}:8"));
    studio.ui(&["render", "cart", "--theme", "Absent"]).exits(1).says("there is no theme Absent");
    studio.edit("src/main/AndroidManifest.xml", "@style/Shop", "@style/Other");
    studio.ui(&["render", "cart"]).exits(0).says("needs Theme.AppCompat.Light from a library");
}

#[test]
#[ignore = "needs a JDK, Maven and Robolectric"]
fn new_code_gets_a_new_jvm_which_ends_when_idle() {
    let studio = Studio::of("plain").sharing_downloads();
    let pane = r#"{"pane": {"layout": "row", "views": {"name": "In place of the fragment"}}}"#;
    let custom = render(&studio, &["custom", "--fixture", pane]);
    custom.has("dot", [0, 0, 90, 90]).has("pane", [0, 90, 1080, 390]).has("photo", [0, 114, 120, 234]);
    assert_eq!(custom.picture().at(45, 45), [0; 3]);

    studio.edit("src/main/res/layout/custom.xml", "tools:parentTag", "tools:unused");
    studio.edit(CART, "<ListView", "<include layout=\"@layout/custom\" /><ListView");
    render(&studio, &["custom", "--fixture", pane]).has("pane", [0, 90, 1080, 390]);

    studio.edit("src/main/java/dev/shop/Dot.java", "(across, across)", "(across * 2, across)");
    let ran = Ran::of(
        studio.command(&["render", "custom", "--json", "--fixture", pane]).env("GATEWALK_UI_IDLE_SECONDS", "1"),
    );
    Render::of(&studio, ran).took(true, false).has("dot", [0, 0, 180, 90]);
    let module = studio.sandbox.home.join(".gatewalk/renderer/modules").read_dir().unwrap().next().unwrap().unwrap();
    let (alive, start) = (std::fs::File::open(module.path().join("jvm/alive")).unwrap(), Instant::now());
    while alive.try_lock().is_err() {
        assert!(start.elapsed() < Duration::from_secs(120), "the JVM did not end");
        std::thread::sleep(Duration::from_millis(50));
    }
}
