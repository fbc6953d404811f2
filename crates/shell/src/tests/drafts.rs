//! What writes will leave in their files.

use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Fixture, compare};
use crate::{Draft, Effect, LineCounts, Replacement, patch_effects};

/// What each write of `line` makes of a file that holds `old`.
fn results(fixture: &Fixture, line: &str) -> String {
    let result = |effect: &Effect| match effect {
        Effect::Write(_, Some(Draft::Moved { from, .. })) => Some(format!("moved {}", fixture.name(from))),
        Effect::Write(_, Some(Draft::Copied { from })) => Some(format!("copied {}", fixture.name(from))),
        Effect::Write(_, Some(draft)) => draft.apply(Some("old\n")),
        Effect::Write(_, None) => Some("?".into()),
        _ => None,
    };
    fixture.effects(line).iter().filter_map(result).collect::<Vec<_>>().join("|")
}

#[test]
fn a_shell_line_shows_literal_text_moves_and_copies() {
    let table = [
        ("cat > f <<'EOF'\na $b\nEOF", "a $b\n"),
        ("N=1; cat <<EOF >> f\nn = $N\nEOF", "old\nn = 1\n"),
        ("cat > f <<EOF\n$UNKNOWN\nEOF", "?"),
        ("cat -n > f <<< a", "?"),
        ("cat README.md - > f <<< a", "?"),
        ("cat > f <<< a", "a\n"),
        ("tee f g > /dev/null <<EOF\na\nEOF", "a\n|a\n"),
        ("echo a | sudo tee -a f", "old\na\n"),
        ("echo a > f | tee g", "a\n|?"),
        ("echo -n a > f 2> g; echo b >> f", "a|?|old\nb\n"),
        (r"printf 'a\\n\n' > f", "a\\n\n"),
        (r"printf '%s=%s\n' a 1 b > f", "a=1\nb=\n"),
        (r"printf '%d\n' 1 > f; printf '\x41' > f", "?|?"),
        ("touch f", "old\n"),
        ("sed -i s/a/b/ f; pwd > f; { echo a; } > f; ln -s f g", "?|?|?|?"),
        ("mv src/A.kt app; git mv src lib; cp README.md f", "moved src/A.kt|moved src|copied README.md"),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: f\n@@\n-old\n+new\n*** End Patch\nEOF", "new\n"),
        ("apply_patch <<EOF\n*** Begin Patch\n*** Add File: f\n+$UNKNOWN\n*** End Patch\nEOF", "?"),
    ];
    compare(table, results);
}

fn replaced(all: &[(&str, &str, bool)]) -> Draft {
    let replacement =
        |&(old, new, everywhere): &(&str, &str, bool)| Replacement { old: old.into(), new: new.into(), everywhere };
    Draft::Replaced(all.iter().map(replacement).collect())
}

fn patched(hunks: &str) -> Draft {
    let patch = format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch\n");
    let Some(Effect::Write(_, Some(draft))) = patch_effects(&patch, Path::new("/")).pop() else { panic!("{hunks}") };
    draft
}

#[test]
fn a_draft_applies_as_its_host_would_apply_it() {
    for (draft, old, new) in [
        (replaced(&[("a", "b", false), ("bc", "d", false)]), Some("ac\n"), Some("d\n")),
        (replaced(&[("a", "b", false)]), Some("a a"), None),
        (replaced(&[("a", "b", true)]), Some("a a"), Some("b b")),
        (replaced(&[("x", "b", true)]), Some("a"), None),
        (replaced(&[("", "new", false)]), None, Some("new")),
        (replaced(&[("", "new", false)]), Some("a"), None),
        (replaced(&[("a", "", false)]), Some("a\nb\n"), Some("b\n")),
        (replaced(&[("a\nb", "a\nx\nb", false)]), Some("a\r\nb\r\n"), Some("a\r\nx\r\nb\r\n")),
        (patched("@@ two\n-x\n+y\n"), Some("one\nx\ntwo\nx\n"), Some("one\nx\ntwo\ny\n")),
        (patched("-x\n+y\n*** End of File\n"), Some("x\nx"), Some("x\ny\n")),
        (patched("@@\n+end\n@@\n-a\n+b\n\n"), Some("a\n"), Some("b\nend\n")),
        (patched("@@\n-a - b\n+c\n"), Some("  a – b\n"), Some("c\n")),
        (patched("@@\n-b\n+c\n"), Some("a\r\nb\r\n"), Some("a\r\nc\n")),
        (patched("@@\n-gone\n+c\n"), Some("a\n"), None),
        (patched("@@\n+a\n"), None, None),
    ] {
        assert_eq!(draft.apply(old).as_deref(), new, "{draft:?} on {old:?}");
    }
}

#[test]
fn lines_are_counted_without_their_context_and_mostly_without_the_file() {
    for (draft, old, added, removed) in [
        (replaced(&[("a\nb\nc", "a\nx\ny\nc", false)]), None, 2, 1),
        (patched("@@\n a\n-b\n+x\n+y\n"), None, 2, 1),
        (Draft::Appended("a\nb\n".into()), None, 2, 0),
        (Draft::Moved { from: "a".into(), hunks: None }, None, 0, 0),
        (replaced(&[("a", "b", true)]), Some("a\nx\na\na\n"), 3, 3),
        (Draft::Whole("a\nx\nb\n".into()), Some("a\r\nb\r\n"), 1, 0),
        (Draft::Copied { from: "a".into() }, Some("a\nb\n"), 2, 0),
    ] {
        let read = || Some(old.expect("the file is not needed").into());
        assert_eq!(draft.line_counts(read), LineCounts { added, removed }, "{draft:?}");
    }
}

/// The length of the longest common subsequence.
fn kept(old: &[&str], new: &[&str]) -> usize {
    match (old, new) {
        ([], _) | (_, []) => 0,
        ([a, old @ ..], [b, new @ ..]) if a == b => 1 + kept(old, new),
        _ => kept(&old[1..], new).max(kept(old, &new[1..])),
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_counts_of_a_replacement_are_an_upper_bound(
        [before, old, new, after] in prop::array::uniform4("[ab\n]{0,4}"),
        everywhere: bool,
    ) {
        let (file, draft) = (format!("{before}{old}{after}\n"), replaced(&[(&old, &new, everywhere)]));
        if let Some(result) = draft.apply(Some(&file)).filter(|_| !old.is_empty()) {
            let counts = draft.line_counts(|| Some(file.clone()));
            let [old, new] = [&file, &result].map(|text| text.lines().collect::<Vec<_>>());
            let kept = kept(&old, &new);
            prop_assert!(counts.added >= new.len() - kept && counts.removed >= old.len() - kept, "{counts:?}");
        }
    }
}
