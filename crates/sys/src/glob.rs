//! Globs over `/`-separated relative paths. Nothing is compiled, which keeps hooks fast.

/// Whether `path` is `pattern`, matches it, or lies in the folder that it names.
///
/// The literal reading comes first, so that `app/[id]/page.tsx` names that very file.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_end_matches('/');
    let literal = path.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    literal || fast_glob::glob_match(pattern, path)
}

pub fn matches_any(patterns: &[String], path: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, path))
}

/// Why `pattern` is no usable glob, if it is not.
pub fn fault(pattern: &str) -> Option<String> {
    if pattern.starts_with('!') {
        return Some("a pattern cannot start with `!`".into());
    }
    fast_glob::validate(pattern).err().map(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn literals_folders_and_globs_all_match() {
        for (pattern, path, expected) in [
            ("src/a.rs", "src/a.rs", true),
            ("src/a.rs", "src/a.rs.bak", false),
            ("src", "src/deep/a.rs", true),
            ("src/", "src/a.rs", true),
            ("src", "src2/a.rs", false),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
            ("**/*.md", "README.md", true),
            ("src/*.rs", "src/deep/a.rs", false),
            ("res/**", "res/values/строки.xml", true),
            ("src/{a,b}.rs", "src/b.rs", true),
        ] {
            assert_eq!(matches(pattern, path), expected, "{pattern} on {path}");
        }
    }
}
