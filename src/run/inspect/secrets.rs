//! Credentials on the lines that a change adds.

use gatewalk_sys::diff;
use gatewalk_sys::secrets::secret_in;

/// The place and kind of each secret on an added line, never its value.
pub fn secrets(unified_diff: &str) -> Vec<String> {
    let mut found = Vec::new();
    for file in diff::additions(unified_diff) {
        let finding =
            |(number, line): &(usize, &str)| Some(format!("{}:{number} holds {}", file.path, secret_in(line)?));
        found.extend(file.lines.iter().filter_map(finding));
    }
    found
}
