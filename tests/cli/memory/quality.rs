//! Search and recall on the model-labelled set. `--nocapture` shows the figures that docs/figures.md gives.

use serde_json::Value;

use super::FOLDER;
use crate::work::world::World;

fn rows(name: &str) -> Vec<Value> {
    let file = format!("{}/tests/fixtures/memory/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    fs_err::read_to_string(file).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

/// The share of a set's rows for which `counts` holds, in its tuning part and in its held-out third.
#[expect(clippy::print_stderr, reason = "the figures are for the docs")]
fn shares(set: &str, what: &str, counts: impl Fn(&Value) -> bool) -> [f64; 2] {
    ["tuning", "held-out"].map(|part| {
        let rows = rows(&format!("{set}-{part}"));
        let count = rows.iter().filter(|row| counts(row)).count();
        eprintln!("{set}, {part}: {count} of {} {what}", rows.len());
        count as f64 / rows.len() as f64
    })
}

#[test]
fn the_right_entry_is_found_and_unrelated_prompts_recall_nothing() {
    let world = World::new();
    for entry in rows("entries") {
        let [id, kind, body] = ["id", "kind", "body"].map(|key| entry[key].as_str().unwrap());
        let text = format!("---\nkind: {kind}\ntitle: {}\npaths: {}\n---\n{body}\n", entry["title"], entry["paths"]);
        world.put(&format!("{FOLDER}/{id}.md"), &text);
        for path in entry["paths"].as_array().unwrap() {
            std::fs::create_dir_all(world.root.join(path.as_str().unwrap())).unwrap();
        }
    }
    let ids = |flag, text: &Value| world.listed(&["search", flag, "-"], text.as_str().unwrap(), "id");
    let finds = |flag| move |row: &Value| ids(flag, &row["query"]).iter().any(|id| row["entry"] == **id);
    let searched = shares("searches", "in the top three", finds("--limit=3"));
    assert!(searched.iter().all(|&share| share >= 0.9), "{searched:?}");
    let disturbed = shares("unrelated", "recall anything", |row| !ids("--recall", &row["prompt"]).is_empty());
    assert!(disturbed.iter().all(|&share| share <= 0.05), "{disturbed:?}");

    // These prompts often share no word with their entry. The floors only keep the figures from falling.
    let [tuning, held_out] = shares("prompts", "in the top three", finds("--limit=3"));
    assert!(tuning >= 0.9 && held_out >= 0.66);
    let [tuning, held_out] = shares("prompts", "recalled", finds("--recall"));
    assert!(tuning >= 0.7 && held_out >= 0.36);
}
