use serde_json::{Value, json};

use super::check::{MIN_TARGET_DP, Terms, check};
use super::diff::diff;
use super::tree::{Rect, Screen};

/// `more` adds fields. A view with a text has letters that fill it.
fn view(id: &str, sides: [i32; 4], state: &[&str], more: Value) -> Value {
    let mut view = json!({"id": id, "bounds": Rect::new(sides), "state": state});
    if more.get("text").is_some() {
        view["text_layout"] = json!({"size": 14, "lines": 1, "truncated": false, "hidden_characters": 0, "baseline": 0,
            "letters": Rect::new(sides)});
    }
    view.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    view
}

fn text(id: &str, sides: [i32; 4]) -> Value {
    view(id, sides, &[], json!({"text": id}))
}

fn control(id: &str, sides: [i32; 4]) -> Value {
    view(id, sides, &["clickable"], json!({"description": id}))
}

fn group(id: &str, sides: [i32; 4], state: &[&str], children: &[Value]) -> Value {
    view(id, sides, state, json!({"children": children}))
}

fn screen(origin: &str, dpi: u16, root: Value) -> Screen {
    let screen = json!({"version": 1, "origin": origin, "width": 400, "height": 800, "density": dpi, "views": [root]});
    serde_json::from_value(screen).unwrap()
}

#[track_caller]
fn finds(origin: &str, views: &[Value], expected: &str) {
    let screen = screen(origin, 160, group("root", [0, 0, 400, 800], &[], views));
    let found = check(&screen, None, &Terms { min_target_dp: MIN_TARGET_DP, exemptions: &[] }).findings;
    let found: Vec<_> = found.iter().map(|it| format!("{} {}", it.rule, it.view.id.as_deref().unwrap())).collect();
    assert_eq!(found.join(", "), expected);
}

#[test]
fn only_what_scrolling_cannot_reach_is_out_of_sight() {
    let content =
        [text("below", [0, 900, 50, 920]), text("wide", [380, 0, 450, 20]), text("beside", [500, 0, 550, 20])];
    finds("render", &[group("list", [0, 0, 400, 800], &["scrolls_y"], &content)], "off-screen beside, clipped wide");
    finds("render", &[group("list", [0, 0, 400, 800], &["scrolls_x"], &content)], "off-screen below");
    finds("render", &[group("hidden", [0, 0, 400, 800], &["invisible"], &content)], "");
    finds("render", &[text("squeezed", [0, 0, 0, 20])], "clipped squeezed");
}

#[test]
fn a_parent_cuts_its_child_unless_the_grandparent_lets_it_out() {
    let parent = [group("parent", [0, 0, 100, 100], &[], &[text("child", [80, 0, 120, 20])])];
    finds("render", &parent, "clipped child");
    finds("render", &[group("outer", [0, 0, 400, 400], &["lets_children_out"], &parent)], "");
}

#[test]
fn stacking_is_told_from_collision() {
    let (a, b) = ([0, 0, 100, 60], [90, 0, 200, 60]);
    for origin in ["render", "uiautomator"] {
        finds(origin, &[text("a", a), text("b", b)], "overlap a");
        finds(origin, &[text("a", a), text("b", a)], "overlap a");
        finds(origin, &[control("a", a), control("b", b)], "overlap a");
        finds(origin, &[control("a", a), control("b", [100, 0, 200, 60])], "");
        finds(origin, &[control("field", [0, 0, 400, 60]), control("clear", [340, 5, 390, 55])], "");
        finds(origin, &[group("list", [0, 0, 400, 800], &["scrolls_y"], &[control("a", a)]), control("b", b)], "");
        finds(origin, &[text("a", a), group("sheet", [0, 0, 400, 400], &["filled"], &[text("b", b)])], "");
    }
    let mut merged = screen("render", 160, text("a", a));
    merged.views.push(serde_json::from_value(text("b", b)).unwrap());
    assert_eq!(check(&merged, None, &Terms { min_target_dp: MIN_TARGET_DP, exemptions: &[] }).findings.len(), 1);
    finds("render", &[text("a", a), group("clear", [0, 0, 400, 400], &[], &[text("b", b)])], "overlap a");
}

#[test]
fn a_control_is_labelled_by_its_content_but_not_by_another_control() {
    let row = |child| [group("row", [0, 0, 400, 60], &["clickable"], &[child])];
    finds("render", &row(text("name", [0, 0, 100, 20])), "");
    finds("render", &row(control("delete", [0, 0, 50, 50])), "unlabelled row");
    finds("render", &[view("field", [0, 0, 99, 50], &["editable", "labelled"], json!({}))], "");
    finds("render", &[control("fits", [0, 0, 48, 48]), control("low", [0, 100, 200, 40 + 100])], "small-target low");
}

#[test]
fn a_new_first_row_moves_the_others_and_changes_none() {
    let list = |names: &[&str], scale: i32| {
        let row = |(name, y): (&&str, i32)| {
            let sides = |height| [0, y * 50, 300, y * 50 + height].map(|side: i32| side * scale);
            group("row", sides(50), &[], &[view("name", sides(20), &[], json!({"text": name}))])
        };
        let rows: Vec<_> = names.iter().zip(0..).map(row).collect();
        screen("render", 160 * scale as u16, group("list", [0, 0, 400 * scale, 800 * scale], &[], &rows))
    };
    let changes = |before, after| diff(&before, &after).iter().map(ToString::to_string).collect::<Vec<_>>();
    let expected = ["appeared  :1 View row at [0,0][300,50]", "moved     :3 View row: 50 px (50 dp) down"];
    assert_eq!(changes(list(&["tea"], 1), list(&["new", "tea"], 1)), expected);
    assert_eq!(changes(list(&["tea", "cake"], 1), list(&["tea", "cake"], 3)), [""; 0]);
}
