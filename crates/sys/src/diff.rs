//! The lines that a git patch adds.

#[derive(Debug, PartialEq, Eq)]
pub struct Addition<'a> {
    pub path: String,
    /// Each with its number in the new file.
    pub lines: Vec<(usize, &'a str)>,
}

/// A hunk's own count says where it ends, so content that looks like a header stays content.
pub fn additions(patch: &str) -> Vec<Addition<'_>> {
    let mut files: Vec<Addition> = Vec::new();
    let (mut number, mut left) = (0, 0);
    for line in patch.lines() {
        if left == 0 {
            if let Some(name) = line.strip_prefix("+++ ") {
                files.push(Addition { path: path_of(name), lines: Vec::new() });
            } else if let Some(range) = new_range(line) {
                (number, left) = range;
            }
        } else if !line.starts_with(['-', '\\']) {
            if let (Some(text), Some(file)) = (line.strip_prefix('+'), files.last_mut()) {
                file.lines.push((number, text.trim_start_matches('\u{feff}').trim_end_matches('\r')));
            }
            (number, left) = (number + 1, left - 1);
        }
    }
    files.retain(|file| !file.lines.is_empty());
    files
}

/// The start and the length after the `+` of `@@ -1,2 +3,4 @@`.
fn new_range(line: &str) -> Option<(usize, usize)> {
    let range = line.strip_prefix("@@ -")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, length) = range.split_once(',').unwrap_or((range, "1"));
    Some((start.parse().ok()?, length.parse().ok()?))
}

fn path_of(name: &str) -> String {
    let name = name.trim_end_matches('\t');
    let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).map_or_else(|| name.to_owned(), unquote);
    name.strip_prefix("b/").unwrap_or(&name).to_owned()
}

/// Undoes git's C-style quoting.
fn unquote(quoted: &str) -> String {
    let mut bytes = quoted.bytes();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next() {
        let escaped = if byte == b'\\' { bytes.next() } else { None };
        plain.push(match escaped {
            None => byte,
            Some(first @ b'0'..=b'3') => bytes.by_ref().take(2).fold(first & 7, |sum, digit| sum << 3 | digit & 7),
            Some(letter) => b"abtnvfr".iter().position(|known| *known == letter).map_or(letter, |at| at as u8 + 7),
        });
    }
    String::from_utf8_lossy(&plain).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(patch: &str) -> Vec<String> {
        let files = additions(patch);
        files.iter().flat_map(|file| file.lines.iter().map(|(at, text)| format!("{}:{at}:{text}", file.path))).collect()
    }

    #[test]
    fn content_that_looks_like_a_header_stays_content() {
        let patch = "--- a/a.c\n+++ b/a.c\n@@ -4,3 +4,5 @@ f +9,9\n kept\n--- gone\n+++ b/other\n+++i;\n\n+@@ -1 +1 @@\n\
            --- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\
            --- a/z\n+++ b/z\n@@ -1 +1 @@\n-y\n\\ No newline at end of file\n+z\n\\ No newline at end of file\n";
        assert_eq!(added(patch), ["a.c:5:++ b/other", "a.c:6:++i;", "a.c:8:@@ -1 +1 @@", "z:1:z"]);
    }

    #[test]
    fn names_and_line_ends_are_read_as_git_writes_them() {
        for (header, path) in [
            ("b/with space.kt\t", "with space.kt"),
            (r#""b/\321\217 \"q\"\t\\.kt""#, "я \"q\"\t\\.kt"),
            ("b/b/файл.kt", "b/файл.kt"),
        ] {
            let patch = format!("+++ {header}\n@@ -0,0 +1,2 @@\n+\u{feff}one\r\n+two\r\n");
            assert_eq!(added(&patch), [format!("{path}:1:one"), format!("{path}:2:two")]);
        }
    }
}
