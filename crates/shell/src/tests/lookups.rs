//! Fetches and searches.

use super::{check, compare, is_lookup};

fn looks_up<const N: usize>(table: [(&str, &str); N]) {
    compare(table, |fixture, line| fixture.listed(line, is_lookup));
}

#[test]
fn pages_that_are_asked_for() {
    looks_up([
        ("curl -fsSL https://a.dev/x?y=1 | head -50", "fetch https://a.dev/x?y=1"),
        ("curl -e https://from.dev --url https://a.dev -o page.html", "fetch https://a.dev"),
        ("curl -O https://a.dev/1 http://a.dev/2", "fetch https://a.dev/1, fetch http://a.dev/2"),
        ("U=https://a.dev; wget -qO- \"$U/x\"", "fetch https://a.dev/x"),
        ("android --sdk /sdk docs fetch kb://android/topic/room", "fetch kb://android/topic/room"),
        ("curl -I https://a.dev", ""),
        ("curl -so /dev/null https://a.dev", ""),
        ("curl -d x=1 https://a.dev", ""),
        ("curl -X DELETE https://a.dev", ""),
        ("curl https://a.dev/$PAGE", ""),
        ("wget --spider https://a.dev", ""),
        ("echo curl https://a.dev", ""),
        ("android docs search kb://android/topic/room", ""),
    ]);
}

#[test]
fn searches_through_files() {
    looks_up([
        ("grep -rn Cart src app --include=*.kt --include '*.java'", "find Cart in ./src ./app *.kt *.java"),
        ("cd src && grep -R -A 3 -e Cart | head", "find Cart in ./src"),
        ("rg -tkotlin -g '!*Test.kt' Cart", "find Cart in ./ *.kt"),
        ("ls | rg -w Cart src/A.kt", "find Cart in ./src/A.kt"),
        ("git -C app grep -n Cart -- '*.kt' ':!test'", "find Cart in ./app *.kt"),
        ("ag --xml Cart", "find Cart in ./ *.xml"),
        ("rg -l Cart", "find Cart in ./"),
        ("grep -rl Cart src | xargs wc", "scan Cart in ./src"),
        ("grep -rqi Cart .", "scan Cart in ./"),
        ("rg -uu Cart", "scan Cart in ./"),
        ("git grep --cached Cart", "scan Cart in ./"),
    ]);
}

#[test]
fn searches_of_input_history_or_unknown_places_are_none() {
    let lines = [
        "adb logcat -d | rg Cart",
        "adb logcat -d | { timeout 5 rg Cart; }",
        "rg Cart < log.txt",
        "rg Cart <<< text",
        "rg Cart -",
        "grep Cart src/A.kt",
        "git ls-files | xargs rg Cart",
        "find . -name '*.kt' -exec rg Cart {} +",
        "grep -r Cart $DIR",
        "grep -r \"$NAME\" src",
        "grep -r -e Cart -e Order src",
        "rg --files src",
        "git grep Cart HEAD~3 -- src",
    ];
    looks_up(lines.map(|line| (line, "")));
}

#[test]
fn the_android_tools_read_unless_they_name_a_file_or_make_something() {
    check([
        ("android docs search 'lazy list' && android layout -p && android emulator list", ""),
        ("android screen capture --annotate --output=shot.png", "write shot.png"),
        ("android layout -o tree.json", "write tree.json"),
        ("android create empty-activity", "unknown android"),
        ("android skills add r8-analyzer", "unknown android"),
        ("ast-index update && ast-index --format json refs Cart", ""),
        ("ast-index install-git-hooks", "unknown ast-index"),
    ]);
}
