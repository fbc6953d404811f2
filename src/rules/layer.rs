//! Which layer a file lies in, and which of the layer's examples are nearest to it.

use std::cmp::Reverse;

use gatewalk_sys::glob;
use serde::Serialize;

pub const MAX_EXAMPLES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Layer {
    pub name: String,
    pub description: String,
    /// Globs of the layer's files. With none, the layer holds every folder that is named like it.
    pub paths: Vec<String>,
    pub exclude: Vec<String>,
    /// The layer's examples, as paths from the pack's root.
    pub examples: Vec<String>,
    /// Sections that apply here, beside the one named like the layer.
    pub sections: Vec<String>,
}

/// How strongly a layer holds a file. The fields are compared in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    for_tests: bool,
    /// The deepest part of the path that is named: the file's name beats its folder, which beats the one above.
    depth: usize,
    literal_chars: usize,
}

/// The layer with the strongest claim on `path`; among equals, the first.
pub fn owner<'a>(layers: &'a [Layer], path: &str) -> Option<&'a Layer> {
    let claims = layers.iter().filter_map(|layer| Some((layer.claim(path)?, layer)));
    claims.min_by_key(|(claim, _)| Reverse(*claim)).map(|(_, layer)| layer)
}

impl Layer {
    pub fn section_names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.sections).map(String::as_str)
    }

    /// Which files the layer holds, in words.
    pub fn describe_files(&self) -> String {
        let held = match self.paths.is_empty() {
            true => format!("files like its examples in any folder named `{}`", self.name),
            false => self.paths.join(", "),
        };
        match self.exclude.is_empty() {
            true => held,
            false => format!("{held}; except {}", self.exclude.join(", ")),
        }
    }

    /// The examples whose names end most like the file's, nearest first.
    pub fn nearest_examples(&self, path: &str) -> Vec<&str> {
        let wanted = words(stem(path));
        let mut examples: Vec<&str> = self.examples.iter().map(String::as_str).collect();
        examples.sort_by_cached_key(|example| {
            let own = words(stem(example));
            let same_ending = own.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count();
            let shared = own.iter().filter(|word| wanted.contains(word)).count();
            Reverse((extension(example) == extension(path), same_ending, shared))
        });
        examples.truncate(MAX_EXAMPLES);
        examples
    }

    fn claim(&self, path: &str) -> Option<Claim> {
        let for_tests = is_test_folder(&self.name);
        let (depth, literal_chars) = match self.paths.is_empty() {
            true => (self.folder_depth(path, for_tests)?, self.name.len()),
            false => {
                self.paths.iter().filter(|glob| glob::matches(glob, path)).map(|glob| specificity(glob, path)).max()?
            }
        };
        (!glob::matches_any(&self.exclude, path)).then_some(Claim { for_tests, depth, literal_chars })
    }

    /// How deep in `path` a folder is named like the layer.
    fn folder_depth(&self, path: &str, for_tests: bool) -> Option<usize> {
        if !self.examples.is_empty() && !self.examples.iter().any(|example| extension(example) == extension(path)) {
            return None;
        }
        let name = folder_key(&self.name);
        let depth = folders(path).enumerate().filter(|(_, folder)| folder_key(folder) == name).last();
        match (is_test(path), for_tests) {
            (true, false) => None,
            (true, true) if name == "test" || name == "testing" => Some(0),
            _ => depth.map(|(at, _)| at + 1),
        }
    }
}

/// The deepest part of `path` that `pattern` spells out, and how much the pattern spells out in all.
fn specificity(pattern: &str, path: &str) -> (usize, usize) {
    let literal_chars = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    let parts: Vec<_> = path.split('/').collect();
    let named = pattern.split('/').filter(|part| !part.starts_with("*.") && literal_chars(part) > 0);
    let depth = named.filter_map(|named| parts.iter().rposition(|part| glob::matches(named, part))).max();
    (depth.map_or(0, |at| at + 1), literal_chars(pattern))
}

/// Whether the common conventions of build tools make this a test file.
pub fn is_test(path: &str) -> bool {
    words(stem(path)).last().is_some_and(|word| says_test(word))
        || stem(path).starts_with("test_")
        || [".spec", "_spec"].iter().any(|ending| stem(path).ends_with(ending))
        || folders(path).any(is_test_folder)
}

/// Whether `name` is like `test`, `androidTest`, `AppTests` or `__tests__`.
pub fn is_test_folder(name: &str) -> bool {
    words(name).iter().any(|word| says_test(word))
}

fn says_test(word: &str) -> bool {
    matches!(word, "test" | "tests" | "testing")
}

/// A folder's name in a form in which `UseCases`, `use_case` and `usecase` are equal.
pub fn folder_key(name: &str) -> String {
    let name = words(name).concat();
    match name.strip_suffix("ies") {
        Some(root) => format!("{root}y"),
        None => name.strip_suffix('s').unwrap_or(&name).to_owned(),
    }
}

pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(file_name(path), |(stem, _)| stem)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The lower-case words of a name in camel, snake or kebab case.
pub fn words(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, &c) in chars.iter().enumerate() {
        let after_lower = at > 0 && !chars[at - 1].is_uppercase();
        let before_lower = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        if !c.is_alphanumeric() || c.is_uppercase() && (after_lower || before_lower) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphanumeric()) {
            word.extend(c.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layer(name: &str, paths: &[&str], examples: &[&str]) -> Layer {
        let owned = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect();
        Layer { name: name.into(), paths: owned(paths), examples: owned(examples), ..Layer::default() }
    }

    #[track_caller]
    fn assert_owners(layers: &[Layer], cases: &[(&str, Option<&str>)]) {
        for (path, expected) in cases {
            assert_eq!(owner(layers, path).map(|layer| layer.name.as_str()), *expected, "{path}");
        }
    }

    #[test]
    fn a_layer_without_globs_holds_its_kind_of_file_in_folders_of_its_name() {
        let layers = ["data", "repository", "usecase"].map(|name| layer(name, &[], &["examples/Example.kt"]));
        assert_owners(
            &layers,
            &[
                ("app/data/Cart.kt", Some("data")),
                ("app/data/repositories/Cart.kt", Some("repository")),
                ("app/repository/data/Cart.kt", Some("data")),
                ("App/UseCases/Pay.kt", Some("usecase")),
                ("data/README.md", None),
                ("data/seed.json", None),
                ("database/Cart.kt", None),
                ("app/data.kt", None),
                ("app/src/androidTest/data/Cart.kt", None),
                ("app/latest/data/Contest.kt", Some("data")),
            ],
        );
    }

    #[test]
    fn tests_beat_file_names_which_beat_deeper_folders() {
        let layers = [
            layer("all", &["**/*.kt"], &[]),
            layer("data", &["**/data/**"], &[]),
            layer("di", &["**/di/**/*.kt"], &[]),
            layer("repository", &["**/*Repository.kt"], &[]),
            layer("tests", &["**/test/**"], &[]),
        ];
        assert_owners(
            &layers,
            &[
                ("a/Main.kt", Some("all")),
                ("a/data/Cart.kt", Some("data")),
                ("a/data/di/Cart.kt", Some("di")),
                ("a/data/di/CartRepository.kt", Some("repository")),
                ("a/test/data/FakeRepository.kt", Some("tests")),
            ],
        );
    }

    #[test]
    fn the_nearest_three_examples_come_by_the_ending_of_their_names() {
        let ui = layer("ui", &[], &["e/AScreen.kt", "e/AView.kt", "e/AViewState.kt", "e/AViewModel.kt", "e/a.xml"]);
        assert_eq!(ui.nearest_examples("x/CartViewModel.kt"), ["e/AViewModel.kt", "e/AView.kt", "e/AViewState.kt"]);
        assert_eq!(ui.nearest_examples("x/Other.kt")[0], "e/AScreen.kt");
        assert_eq!(ui.nearest_examples("x/cart.xml")[0], "e/a.xml");
    }
}
