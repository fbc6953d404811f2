//! ARCHITECTURE.md lists the folders of `src`, and imports point down that list.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

#[test]
fn imports_point_down_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs_err::read_to_string(root.join("ARCHITECTURE.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `src/(\w+)/` \|").unwrap();
    let order: Vec<_> = row.captures_iter(&page).map(|found| found[1].to_owned()).collect();
    let folders = fs_err::read_dir(root.join("src")).unwrap().flatten().filter(|entry| entry.path().is_dir());
    let folders: BTreeSet<_> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert_eq!(folders, order.iter().cloned().collect());

    // A group may name several folders, as in `use crate::{flow, install}`.
    let import = Regex::new(r"\bcrate::(\w+|\{[^;]*\})").unwrap();
    let mut upward = Vec::new();
    for (at, folder) in order.iter().enumerate() {
        for file in walkdir::WalkDir::new(root.join("src").join(folder)).into_iter().flatten() {
            let text = std::fs::read_to_string(file.path()).unwrap_or_default();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
            for found in import.captures_iter(&code) {
                let named = found[1].split(['{', ',', '}']).filter_map(|item| item.trim().split("::").next());
                let above = named.filter(|name| order[..at].iter().any(|above| above == name));
                upward.extend(above.map(|name| format!("{} imports {name}", file.path().display())));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
