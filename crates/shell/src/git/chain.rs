//! Whether each git step of a line runs only if all before it have worked.

use crate::syntax::Node;
use crate::walk::Shell;
use crate::{Effect, Place, lex};

/// The commands of the `&&` chain whose own calls of `git` are all the git steps of `line`, if there is one.
pub fn git_chain(line: &str, place: &Place) -> Option<Vec<String>> {
    let steps = |node: &Node| {
        Shell::new(place, line.len()).effects_of(node).iter().filter(|it| matches!(it, Effect::Git { .. })).count()
    };
    let tree = lex::parse(line);
    let all = steps(&tree);
    let statements = if let Node::Sequence(nodes) = &tree { &nodes[..] } else { std::slice::from_ref(&tree) };
    // The tree does not keep the `!` that turns a status round.
    let is_negated = line.contains("! git");
    statements.iter().filter(|_| !is_negated).find_map(|chain| {
        let links = if let Node::Chain(nodes) = chain { &nodes[..] } else { std::slice::from_ref(chain) };
        let own = links.iter().filter(|link| text(link).is_some_and(|text| text.starts_with("git ")));
        let is_sure = !links.iter().any(|link| matches!(link, Node::Maybe(_))) && own.map(steps).sum::<usize>() == all;
        is_sure.then(|| links.iter().filter_map(text).collect())
    })
}

fn text(node: &Node) -> Option<String> {
    let Node::Command(words, _) = node else { return None };
    Some(words.iter().map(|word| word.literal().unwrap_or("?")).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_operators_of_the_line_itself_break_a_chain() {
        for (line, expected) in [
            ("git commit -m 'Move it; test it!\n\nA | B' && git merge a", true),
            ("git commit -m \"$(cat <<'EOF'\nOne; two\nEOF\n)\" && git push 2>&1", true),
            ("make | tail && git merge a && git branch -D a; git branch -a | head", true),
            ("git merge a; git branch -D a", false),
            ("git merge a | tail && git branch -D a", false),
            ("git merge a || true && git branch -D a", false),
            ("! git merge a && git branch -D a", false),
            ("(git merge a; true) && git branch -D a", false),
            ("out=$(git merge a); git branch -D a", false),
            ("bash -c 'git merge a; git branch -D a'", false),
            ("git merge a; git branch -v -D a", false),
            ("! /usr/bin/git merge a && git branch -D a", false),
            ("git merge a & git branch -D a", false),
        ] {
            assert_eq!(
                super::git_chain(line, &crate::Place { cwd: "/shop".as_ref(), home: None }).is_some(),
                expected,
                "{line}"
            );
        }
    }
}
