//! One screen, as each of the three tools describes it.

use serde_json::json;

use super::{Picture, bounds, findings};
use crate::common::{Ran, Sandbox};

const XML: &str = include_str!("../../fixtures/ui/dumps/uiautomator.xml");
const NESTED: &str = include_str!("../../fixtures/ui/dumps/nested.json");
const FLAT: &str = include_str!("../../fixtures/ui/dumps/flat.json");

fn dumps() -> Sandbox {
    let sandbox = Sandbox::new();
    [("dump.xml", XML), ("nested.json", NESTED), ("flat.json", FLAT)]
        .iter()
        .for_each(|(file, text)| sandbox.write(file, text));
    sandbox
}

fn ui(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.gatewalk(&[&["ui"], args].concat())
}

#[test]
fn the_outline_is_the_same_from_either_tool_however_it_was_saved() {
    let sandbox = dumps();
    let expected = r#"1080x2400 px
:1 LinearLayout content [0,0][1080,2400]
  :2 TextView title "Tea & cake\nto go 🍰" [48,96][500,192]
  :3 ImageButton close [960,108][1032,180] clickable
  :4 RecyclerView items [0,1600][1080,2000] scrolls
    :5 LinearLayout row [0,1600][1080,1768] clickable
      :6 TextView name "Tea" [48,1648][600,1720]
    :7 LinearLayout row [0,1768][1080,1936] clickable
      :8 TextView name "Green tea" [48,1816][600,1888]
    :9 LinearLayout row [0,1936][1080,2000] clickable
  :10 Button pay "Pay" [48,2160][1032,2304] clickable long_clickable focused
"#;
    sandbox.write("tty.txt", XML.replace('\n', "") + "UI hierchary dumped to: /dev/tty\n");
    sandbox.write(
        "noisy.json",
        format!("\u{feff}Waiting for the device\n{NESTED}\nAn update is available").replace('\n', "\r\n"),
    );
    sandbox.write("layout/dump.xml", XML);
    sandbox.write("saved.json", ui(&sandbox, &["tree", "dump.xml", "--json"]).stdout);
    for file in ["dump.xml", "nested.json", "tty.txt", "noisy.json", "layout/dump.xml", "saved.json"] {
        assert_eq!(ui(&sandbox, &["tree", file]).exits(0).stdout, expected, "{file}");
    }
    ui(&sandbox, &["tree", "dump.xml", "--all"]).says(":0 FrameLayout");
    ui(&sandbox, &["tree", "flat.json"])
        .exits(0)
        .says(r#"pay "Pay" center=[540,2232] clickable long_clickable focused"#);
}

#[test]
fn inspect_gives_every_match() {
    let sandbox = dumps();
    for file in ["dump.xml", "nested.json"] {
        let texts = |wanted| {
            let found = ui(&sandbox, &["inspect", file, wanted, "--json"]).exits(0).json();
            found.as_array().unwrap().iter().map(|view| view["text"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
        };
        for id in ["name", "@id/name", "@+id/name", "dev.shop:id/name", "R.id.name"] {
            assert_eq!(texts(id), ["Tea", "Green tea"]);
        }
        assert_eq!([texts("tea"), texts("name[2]"), texts(":10")], [["Tea"], ["Green tea"], ["Pay"]]);
        assert_eq!(texts("CAKE to go"), ["Tea & cake\nto go 🍰"]);
        let pay = &ui(&sandbox, &["inspect", file, "pay", "--json", "--density", "480"]).json()[0];
        assert_eq!(
            [&pay["bounds"], &pay["height"]],
            [&bounds([48, 2160, 1032, 2304]), &json!({"px": 144, "dp": 48.0})]
        );
    }
    ui(&sandbox, &["inspect", "dump.xml", "titel"]).exits(1).says("did you mean \"title\"?");
    ui(&sandbox, &["inspect", "dump.xml", "name[3]"]).exits(1).says("from name[1] to name[2]");
}

#[test]
fn measure_gives_gaps_insets_and_alignment() {
    let sandbox = dumps();
    let measure = |a, b| ui(&sandbox, &["measure", "dump.xml", a, b, "--density", "xxhdpi", "--json"]).exits(0).json();
    let beside = measure("title", "close");
    assert_eq!(beside["horizontal_gap"], json!({"px": 460, "dp": 153.3}));
    assert_eq!([&beside["relation"], &beside["aligned"]], [&json!("apart"), &json!(["center_y"])]);
    assert_eq!(measure("pay", "items")["vertical_gap"], json!({"px": 160, "dp": 53.3}));
    assert_eq!(measure("content", "pay")["insets"]["bottom"], json!({"px": 96, "dp": 32.0}));
    ui(&sandbox, &["measure", "dump.xml", "pay", "items"])
        .says("B is above A, with a gap of 160 px\nAligned: center_x");
    ui(&sandbox, &["measure", "dump.xml", "name", "pay"]).exits(1).says("2 views match").says("name[1]");
    ui(&sandbox, &["measure", "flat.json", "title", "pay"]).exits(1).says("has no bounds");
}

#[test]
fn diff_names_each_change_once() {
    let sandbox = dumps();
    ui(&sandbox, &["diff", "dump.xml", "nested.json"]).exits(0).says("No changes.");
    let after = XML.replace("[48,2160][1032,2304]", "[48,2136][1032,2304]").replace(":id/close", ":id/back");
    sandbox.write("after.xml", after.replace(r#"text="Tea""#, r#"text="Mate""#));
    let expected = r#"appeared  :3 ImageButton back at [960,108][1032,180]
changed   :6 TextView name "Mate": text "Tea" -> "Mate"
moved     :10 Button pay "Pay": 24 px (8 dp) up
grew      :10 Button pay "Pay": 24 px (8 dp) taller
vanished  :3 ImageButton close at [960,108][1032,180]
"#;
    assert_eq!(ui(&sandbox, &["diff", "dump.xml", "after.xml", "--density", "480"]).exits(0).stdout, expected);
}

#[test]
fn check_fails_on_findings_and_says_what_it_could_not_judge() {
    let sandbox = dumps();
    for file in ["dump.xml", "nested.json"] {
        // The last row is low and has no text only because the list ends there.
        let report = ui(&sandbox, &["check", file, "--density", "480", "--json"]).exits(1).json();
        assert_eq!(findings(&report), ["small-target close", "unlabelled close"]);
    }
    ui(&sandbox, &["check", "dump.xml"]).exits(1).says("1 finding.").says("small-target (the density is unknown");
    ui(&sandbox, &["check", "flat.json"]).exits(0).says("for the views that have no bounds");
    let check = |more: &[&str]| ui(&sandbox, &[&["check", "dump.xml", "--density", "480"], more].concat());
    check(&["--min-target", "24", "--ignore", "unlabelled:close"]).exits(0).says("No findings, 1 ignored.");
    check(&["--ignore", "small-target", "--ignore", "unlabelled:pay"]).exits(1).says("1. unlabelled");
    check(&["--ignore", "unlabelled:clsoe"]).exits(1).says("did you mean \"close\"?");
    check(&["--ignore", "small"]).exits(2).says("is none of off-screen");
}

#[test]
fn findings_are_drawn_on_a_copy_of_the_screenshot() {
    let sandbox = dumps();
    let screenshot = |file: &str, width: u32| {
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, width, 2400).write_header().unwrap();
        writer.write_image_data(&vec![200; width as usize * 2400]).unwrap();
        writer.finish().unwrap();
        sandbox.write(file, bytes);
    };
    ui(&sandbox, &["check", "dump.xml", "--annotate"]).exits(2).says("name it with --image");
    screenshot("small.png", 540);
    ui(&sandbox, &["check", "dump.xml", "--annotate", "--image", "small.png"]).exits(1).says("at its full size");
    screenshot("capture/screen.png", 1080);
    sandbox.write("capture/layout.xml", XML);
    sandbox.write("capture/density.txt", "480");
    for source in ["capture", "capture/screen.png"] {
        let report = ui(&sandbox, &["check", source, "--annotate", "--json"]).exits(1).json();
        assert_eq!(findings(&report), ["small-target close", "unlabelled close"]);
        let picture = Picture::open(&report["annotated"][0]);
        assert_eq!([picture.at(960, 150), picture.at(990, 150)], [[229, 0, 43], [200; 3]]);
    }
}

#[test]
fn what_is_no_tree_is_refused_with_the_cause() {
    let sandbox = dumps();
    let many = format!("<hierarchy>{}</hierarchy>", "<node/>".repeat(10_001));
    for (text, why) in [
        ("", "it is empty"),
        ("ERROR: could not get idle state.\n", "it says \"ERROR: could not get idle state.\""),
        (&XML[..XML.len() / 2], "breaks off"),
        (&XML.replace("[48,96][500,192]", "[48,96]"), "line 5: \"[48,96]\" is not 4 whole numbers"),
        ("<hierarchy rotation=\"0\"/>", "holds no view"),
        ("<LinearLayout/>", "res/layout"),
        ("[{\"name\": \"x\"}]", "has no class, text, bounds or center"),
        ("{\"version\": 9}", "format version 9"),
        (&many, "more than 10000 views"),
        (&"[{\"children\":".repeat(9999), "recursion limit"),
    ] {
        sandbox.write("bad.txt", text);
        ui(&sandbox, &["check", "bad.txt"]).exits(1).says("bad.txt").says(why);
    }
    ui(&sandbox, &["check", "dump.xml", "--font-scale", "2"]).exits(2).says("name the layout instead");
}

#[test]
fn a_list_of_windows_is_judged_window_by_window_and_an_unknown_shape_is_refused() {
    let sandbox = Sandbox::new();
    let button = |id: &str, bounds: &str| json!({"class": "Button", "resource-id": id, "text": id, "bounds": bounds, "interactions": ["CLICKABLE"]});
    let window = |kind: &str, content| json!({"window-title": "", "type": kind, "bounds": "[0,0][720,1280]", "content": content});
    let (pay, back) = (button("pay", "[40,200][400,340]"), button("back", "[200,200][680,340]"));
    let hidden = json!({"class": "Button", "resource-id": "menu", "interactions": ["CLICKABLE"], "hidden": true});
    // A touch target may reach past its parent, and a dump does not say whether that cuts anything off.
    let card =
        json!({"class": "View", "bounds": "[0,600][700,700]", "children": [button("like", "[600,580][720,720]")]});
    let keyboard = window("INPUT_METHOD", json!([button("a", "[0,0][90,90]"), button("b", "[50,0][140,90]")]));
    for (dump, expected) in [
        (json!([window("APPLICATION", json!([pay, back, hidden, card])), keyboard]), vec!["overlap pay"]),
        (json!([window("APPLICATION", json!([pay])), window("APPLICATION", json!([back]))]), vec![]),
        (json!([pay, back, card]), vec!["overlap pay"]),
    ] {
        sandbox.write("dump.json", dump.to_string());
        assert_eq!(findings(&ui(&sandbox, &["check", "dump.json", "--json"]).json()), expected, "{dump}");
    }
    for (dump, why) in [
        (json!([window("SYSTEM", json!([pay]))]), "only the system's windows"),
        (json!([window("APPLICATION", json!([]))]), "holds no view"),
        (json!([{"type": "APPLICATION", "bounds": "[0,0][720,1280]"}]), "has no `content`"),
        (json!([{"class": "Screen", "bounds": "[0,0][720,1280]", "nodes": [pay, back]}]), "an entry has \"nodes\""),
    ] {
        sandbox.write("dump.json", dump.to_string());
        ui(&sandbox, &["check", "dump.json"]).exits(1).says(why);
    }
}
