//! Whether a task speaks of a test.

/// Parts of tests' names that say nothing about which test is meant.
const COMMON: [&str; 9] = ["test", "tests", "Test", "Tests", "spec", "lib", "mod", "main", "index"];

/// Whether `text` names `test`, its class or suite, or its file. A package or a folder is not enough.
pub fn names_test(text: &str, test: &str) -> bool {
    mentions(test).iter().any(|name| name.len() > 1 && !COMMON.contains(&name.as_str()) && has_word(text, name))
}

/// The ways in which a person might refer to `test`.
fn mentions(test: &str) -> Vec<String> {
    let scoped = test.strip_suffix(')').and_then(|test| test.rsplit_once(" ("));
    let (name, scope) = scoped.unwrap_or((test, ""));
    let mut found = vec![name.to_owned()];
    if let Some((_, target)) = scope.split_once("--test ").or(scope.split_once("::")) {
        found.extend([format!("--test {target}"), format!("{target}.rs")]);
    }
    found.extend(file_names(scope));
    for part in regex!(r"::| > | › | - ").split(name) {
        // Parameters follow the name.
        let part = regex!(r"(\S)[\[(].*").replace(part, "$1");
        let files = file_names(&part);
        if !files.is_empty() {
            found.extend(files);
        } else if part.contains(' ') {
            found.push(part.into());
        } else {
            let words: Vec<_> = part.split(['.', '/', '$']).collect();
            let is_package = |word: &str| !word.starts_with(char::is_uppercase) && !word.contains("test");
            let classes = words.iter().filter(|word| !is_package(word));
            found.extend(classes.chain(words.last()).map(|word| word.to_string()));
        }
    }
    found
}

/// The name of the source file at `path`, with and without its extension.
fn file_names(path: &str) -> Vec<String> {
    let file = regex!(r"(([^/\\ ]+)\.(?:py|rb|rs|[cm]?[jt]sx?))$").captures(path);
    file.map_or_else(Vec::new, |file| vec![file[1].into(), file[2].into()])
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_inside) && !text[at + word.len()..].starts_with(is_inside))
}

/// Whether the runner's name `reported` is that of the test that the source calls `name`.
pub fn is_run_of(reported: &str, name: &str) -> bool {
    let is_part_of_a_name = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |(at, _): (usize, &str)| {
        !reported[..at].ends_with(is_part_of_a_name) && !reported[at + name.len()..].starts_with(is_part_of_a_name)
    };
    reported.match_indices(name).any(stands_alone)
}
