//! Whether each git step of a line runs only if all before it have worked.

use crate::lex;
use crate::syntax::Node;

/// These change nothing, so their failure hides no step's.
const LOOKS: [&str; 8] = ["status", "log", "diff", "show", "branch -a", "branch -v", "stash list", "ls-remote"];

/// The commands of the `&&` chain that holds all the git steps of `line`, if there is one.
pub fn git_chain(line: &str) -> Option<Vec<String>> {
    let tree = lex::parse(line);
    let statements = if let Node::Sequence(nodes) = &tree { &nodes[..] } else { std::slice::from_ref(&tree) };
    let [chain] = statements.iter().filter(|node| has_step(node)).collect::<Vec<_>>()[..] else { return None };
    let links = if let Node::Chain(nodes) = chain { &nodes[..] } else { std::slice::from_ref(chain) };
    let is_sure = |link: &Node| match link {
        Node::Command(..) => true,
        Node::Maybe(_) => false,
        _ => !has_step(link),
    };
    // The tree does not keep the `!` that turns a status round.
    (links.iter().all(is_sure) && !line.contains("! git")).then(|| links.iter().filter_map(text).collect())
}

fn text(node: &Node) -> Option<String> {
    let Node::Command(words, _) = node else { return None };
    Some(words.iter().map(|word| word.literal().unwrap_or("?")).collect::<Vec<_>>().join(" "))
}

fn has_step(node: &Node) -> bool {
    match node {
        Node::Command(..) => text(node).is_some_and(|text| {
            let looks = |rest: &str| rest == "branch" || LOOKS.iter().any(|look| rest.starts_with(look));
            !text.split("git ").skip(1).all(looks)
        }),
        Node::Data(_) => false,
        Node::Sequence(nodes) | Node::Chain(nodes) | Node::Loop(nodes) | Node::Pipe(nodes) | Node::Scanned(nodes) => {
            nodes.iter().any(has_step)
        }
        Node::Background(body)
        | Node::Subshell(body)
        | Node::Maybe(body)
        | Node::For { body, .. }
        | Node::Redirected(body, _) => has_step(body),
        Node::Function(_, body) => has_step(body),
    }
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
            ("git merge a & git branch -D a", false),
        ] {
            assert_eq!(super::git_chain(line).is_some(), expected, "{line}");
        }
    }
}
