//! What logcat and Android Studio put before each line.

use std::sync::LazyLock;

use regex::Regex;

static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // `adb logcat`, and its `brief` and `time` formats.
        r"[\d-]{5,10} [\d:.]+ +(?:\S+ +)?(\d+ +\d+ [VDIWEFA] [^:]*): ?",
        r"(?:[\d-]{5,10} [\d:.]+:? )?([VDIWEFA]/[^(:]*\( *\d+\)): ?",
        // Android Studio, in its older and its newer form.
        r"[\d-]{5,10} [\d:.]+ +(\d+-\d+/\S+ [VDIWEFA]/[^:]*): ?",
        r"[\d-]{5,10} [\d:.]+ +(\d+-\d+ +\S+) +\S+ +[VDIWEFA]  ",
        r"([VDIWEFA]/[\w.]+): ?",
    ];
    Regex::new(&format!(r"^[\s`>]*(?:{})", forms.join("|"))).expect("it is valid")
});

/// Who wrote the line, if a log says so, and what they wrote.
pub fn split(line: &str) -> (Option<&str>, &str) {
    let Some(found) = PREFIX.captures(line) else { return (None, line) };
    (found.iter().skip(1).flatten().next().map(|writer| writer.as_str()), &line[found.get_match().end()..])
}
