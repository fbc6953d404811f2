//! A test that has moved with its file is still the same test.

use std::collections::BTreeMap;

use gatewalk_sys::diff;

use crate::checks::failures::Failures;

/// `old` with the names that its tests have after the renames in `patch`. A name changes only to one that fails `now`.
pub fn follow(old: Failures, now: &Failures, patch: &str) -> Failures {
    let files = diff::read(patch);
    let renames =
        files.iter().filter(|file| file.is_renamed).filter_map(|file| file.old.as_deref().zip(file.new.as_deref()));
    let spellings: Vec<_> = renames.flat_map(|(from, to)| spellings(from).into_iter().zip(spellings(to))).collect();
    let mut tests = BTreeMap::new();
    for (name, count) in old.tests {
        let mut moved =
            spellings.iter().filter(|(from, _)| name.contains(from)).map(|(from, to)| name.replacen(from, to, 1));
        let moved = moved.find(|moved| now.tests.contains_key(moved)).filter(|_| !now.tests.contains_key(&name));
        *tests.entry(moved.unwrap_or(name)).or_default() += count;
    }
    Failures { tests, ..old }
}

/// How runners spell a file: its path, its module from the root or from a folder of sources, and its bare name.
fn spellings(path: &str) -> [String; 4] {
    let module = path.rsplit_once('.').map_or(path, |(module, _)| module);
    let in_package =
        ["/java/", "/kotlin/"].iter().find_map(|folder| module.split_once(folder)).map_or(module, |it| it.1);
    let name = module.rsplit('/').next().unwrap_or(module);
    [path.into(), module.replace('/', "."), in_package.replace('/', "."), name.into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_follows_its_file() {
        let failing = |name: &str| Failures { tests: [(name.to_owned(), 1)].into(), ..Failures::default() };
        for (from, to, old, now, is_same) in [
            ("test_a.py", "tests/test_a.py", "test_a.py::test_x", "tests/test_a.py::test_x", true),
            ("t/test_a.py", "t/b/test_b.py", "t.test_a.Case.test_x", "t.b.test_b.Case.test_x", true),
            ("src/test/java/a/ATest.java", "src/test/java/b/BTest.java", "a.ATest.x", "b.BTest.x", true),
            ("src/test/kotlin/ATest.kt", "src/test/kotlin/BTest.kt", "ATest > x", "BTest > x", true),
            ("test_a.py", "tests/test_a.py", "test_a.py::test_x", "tests/test_a.py::test_y", false),
            ("test_c.py", "test_b.py", "test_a.py::test_x", "test_b.py::test_x", false),
        ] {
            let patch = format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n");
            assert_eq!(follow(failing(old), &failing(now), &patch) == failing(now), is_same, "{old}");
        }
    }
}
