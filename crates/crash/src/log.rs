//! What logcat and Android Studio put before each line.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::event::PERSONAL;

static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // `adb logcat`, and its `brief` and `time` formats.
        r"(?:[\d-]{5,10} )?[\d:.]+ +(?:\S+ +)?(\d+ +\d+ [VDIWEFA] [^:]*): ?",
        r"(?:[\d-]{5,10} [\d:.]+:? )?([VDIWEFA]/[^(:]*\( *\d+\)): ?",
        // Android Studio, in its older and its newer form.
        r"[\d-]{5,10} [\d:.]+ +(\d+-\d+/\S+ [VDIWEFA]/[^:]*): ?",
        r"[\d-]{5,10} [\d:.]+ +(\d+-\d+ +\S+) +\S+ +[VDIWEFA]  ",
        r"([VDIWEFA]/[\w.]+): ?",
        // The `long` format has a line for it.
        r"\[ [\d-]{5,10} [\d:.]+ +(\d+: *\w+ [VDIWEFA]/\S+) +\]",
    ];
    Regex::new(&format!(r"^[\s`>]*(?:{})", forms.join("|"))).expect("it is valid")
});

/// The lines of each thread and tag apart, so that no other's line falls into a trace. A line with no prefix goes on the
/// message before it.
pub fn by_writer(text: &str) -> Vec<Vec<&str>> {
    let (mut groups, mut places, mut writer): (Vec<Vec<_>>, _, _) = (Vec::new(), HashMap::new(), None);
    let (is_event, mut personal_at) = (text.contains("exceptions:") || text.contains("threads:"), None);
    for (named, line) in
        text.split(['\n', '\r']).map(split).filter(|(named, line)| named.is_some() || !line.trim().is_empty())
    {
        // An event in YAML has its user's data below these keys.
        let start = line.trim_start().trim_start_matches("- ");
        let indent = line.len() - start.len();
        personal_at = personal_at.filter(|at| indent > *at);
        let key = start.trim_end_matches([' ', '|', '-', '>']).strip_suffix(':');
        personal_at = personal_at.or(key.filter(|key| is_event && PERSONAL.contains(key)).map(|_| indent));
        writer = named.or(writer);
        let at = *places.entry(writer).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].extend(personal_at.is_none().then_some(line));
    }
    groups
}

/// Who wrote the line, if a log says so, and what they wrote.
fn split(line: &str) -> (Option<&str>, &str) {
    let Some(found) = PREFIX.captures(line) else { return (None, line) };
    (found.iter().skip(1).flatten().next().map(|writer| writer.as_str()), &line[found.get_match().end()..])
}
