//! The tests that a patch adds.

use std::collections::HashSet;

use gatewalk_sys::diff::Stream;

use super::test_scope;
use crate::code::{Outline, Scope};
use crate::excerpt::Excerpt;
use crate::paths;

#[derive(Debug, PartialEq, Eq)]
pub struct AddedTest {
    pub name: String,
    /// Whether it shares its file with the project's own code.
    pub is_inline: bool,
}

/// A test that was only moved is not among them.
pub fn added_tests(patch: &str) -> Vec<AddedTest> {
    let (mut stream, mut old, mut new) = (Stream::new(patch), HashSet::new(), Vec::new());
    while let Some(file) = stream.next_file() {
        let Some(language) = paths::language(file.path()) else { continue };
        let first = Excerpt::read(&mut stream);
        for piece in std::iter::successors(Some(first), |last| last.is_cut.then(|| Excerpt::read(&mut stream))) {
            let Some(scope) = test_scope(&file, &piece, language) else { continue };
            let names = |lines| {
                Outline::read(lines, language, scope)
                    .tests
                    .into_iter()
                    .map(|test| test.name.trim_matches(['`', '"', '\'']).to_owned())
            };
            old.extend(names(&piece.old));
            new.extend(names(&piece.new).map(|name| AddedTest { name, is_inline: scope == Scope::InlineTests }));
        }
    }
    new.retain(|test| !old.contains(&test.name));
    new
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_is_named_as_its_runner_names_it() {
        for (path, added, name) in [
            ("tests/test_cart.py", "def test_sums(): pass", "test_sums"),
            ("src/test/CartTest.kt", "@Test fun `sums it up`() {}", "sums it up"),
            ("cart.test.ts", "it('sums it up', () => {})", "sums it up"),
            ("cart_test.go", "func TestSums(t *testing.T) {}", "TestSums"),
        ] {
            let found = super::added_tests(&format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{added}\n"));
            assert_eq!(found, [super::AddedTest { name: name.into(), is_inline: false }]);
        }
    }
}
