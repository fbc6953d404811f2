//! Whether a command line can end in a failure, so that it can serve as a check.

use super::among;
use super::lex::{self, Lexer};
use super::syntax::{Node, Part, Word};

/// These fail only by accident, and never because of the code that is being checked.
const ALWAYS_PASS: &str = "true echo printf cd pwd export set sleep date";

/// The ways in which a piece of a line can end. With none of them it has left the shell, with 0.
#[derive(Clone, Copy, Default)]
struct Endings {
    passes: bool,
    fails: bool,
    /// It leaves the shell with a failure, so that nothing after it can hide that.
    aborts: bool,
}

const PASSES: Endings = Endings { passes: true, fails: false, aborts: false };
const EITHER: Endings = Endings { passes: true, fails: true, aborts: false };

#[derive(Clone, Copy)]
struct Settings {
    has_pipefail: bool,
    has_errexit: bool,
}

/// Whether `line` exits with 0 whatever the code does, in a shell that has `pipefail` set.
pub fn cannot_fail(line: &str) -> bool {
    !Settings { has_pipefail: true, has_errexit: false }.subshell(&lex::parse(line)).fails
}

/// The filter, such as `tail`, that `line` ends by piping its output into.
pub fn closing_filter(line: &str) -> Option<String> {
    fn last(node: &Node) -> Option<&str> {
        match node {
            Node::Sequence(nodes) | Node::Chain(nodes) => last(nodes.last()?),
            Node::Pipe(stages) => match stages.last()? {
                Node::Command(words, _) => words.first()?.literal().filter(|name| among(name, "tail head tee cat")),
                _ => None,
            },
            _ => None,
        }
    }
    last(&lex::parse(line)).map(String::from)
}

/// One line without the comment at its end, so that another command can be joined to it.
pub fn without_comment(line: &str) -> &str {
    let mut lexer = Lexer::new(line, 0);
    loop {
        lexer.take_until(|byte| !b" \t;&|()<>".contains(&byte));
        let rest = lexer.rest;
        if rest.starts_with('#') {
            return line[..line.len() - rest.len()].trim_end();
        }
        if lexer.word().is_err() || lexer.rest.len() == rest.len() {
            return line;
        }
    }
}

/// Whether a command only shows a log or tidies up, as what follows a check does.
fn is_aftercare(node: &Node) -> bool {
    let Node::Command(words, _) = node else { return false };
    match words.iter().map(|word| word.literal().unwrap_or_default()).collect::<Vec<_>>()[..] {
        ["git", "status", ..] => true,
        [program, ..] => among(program, "cat tail head rm kill"),
        [] => false,
    }
}

/// Whether it is `exit $?`.
fn passes_status_on(node: &Node) -> bool {
    let Node::Command(words, _) = node else { return false };
    let is_status = |word: &Word| matches!(&word.0[..], [Part::Variable { name, .. }] if name == "?");
    matches!(&words[..], [exit, status] if exit.plain() == Some("exit") && is_status(status))
}

impl Settings {
    fn subshell(mut self, node: &Node) -> Endings {
        let inner = self.endings(node);
        Endings { fails: inner.fails || inner.aborts, ..PASSES }
    }

    fn endings(&mut self, node: &Node) -> Endings {
        match node {
            Node::Command(words, _) => self.command(words),
            Node::Data(_) | Node::Function(..) | Node::Background(_) => PASSES,
            // A loop that waits for something fails by running out of time.
            Node::Scanned(_) | Node::Loop(_) => EITHER,
            Node::Subshell(inner) => self.subshell(inner),
            Node::Redirected(inner, _) => self.endings(inner),
            Node::Maybe(inner) | Node::For { body: inner, .. } => Endings { passes: true, ..self.statement(inner) },
            Node::Pipe(stages) => {
                let counted = if self.has_pipefail { stages } else { &stages[stages.len() - 1..] };
                Endings { fails: counted.iter().any(|stage| self.subshell(stage).fails), ..PASSES }
            }
            Node::Chain(nodes) => nodes.iter().fold(PASSES, |so_far, node| self.link(so_far, node)),
            Node::Sequence(nodes) => self.sequence(nodes),
        }
    }

    /// A node of a chain follows `||` if it may not run, and otherwise `&&`.
    fn link(&mut self, so_far: Endings, node: &Node) -> Endings {
        let (runs, node, skipped) = match node {
            Node::Maybe(inner) if is_aftercare(inner) => return Endings { fails: false, passes: true, ..so_far },
            Node::Maybe(inner) => (so_far.fails, &**inner, Endings { fails: false, ..so_far }),
            _ => (so_far.passes, node, Endings { passes: false, ..so_far }),
        };
        if runs { skipped.or(self.endings(node)) } else { skipped }
    }

    fn sequence(&mut self, nodes: &[Node]) -> Endings {
        let (mut so_far, mut is_in_branches) = (PASSES, false);
        for (at, node) in nodes.iter().enumerate() {
            if !so_far.passes && !so_far.fails {
                break;
            }
            let next = match node {
                _ if at > 0 && is_aftercare(node) => PASSES,
                _ if at > 0 && passes_status_on(node) => Endings { aborts: so_far.fails, ..Endings::default() },
                _ => self.statement(node),
            };
            // The branches of an `if` or a `case` stand side by side, and any of them may be the last to run.
            let is_branch = matches!(node, Node::Maybe(_) | Node::Data(_));
            so_far = next.or(Endings {
                aborts: so_far.aborts,
                fails: so_far.fails && is_in_branches && is_branch,
                passes: false,
            });
            is_in_branches = is_branch;
        }
        so_far
    }

    fn statement(&mut self, node: &Node) -> Endings {
        let endings = self.endings(node);
        Endings { aborts: endings.aborts || (self.has_errexit && endings.fails), ..endings }
    }

    fn command(&mut self, words: &[Word]) -> Endings {
        let (assignments, words) = words.split_at(words.iter().take_while(|word| word.assigned().is_some()).count());
        let texts: Vec<_> = words.iter().map(|word| word.literal().unwrap_or("?")).collect();
        let has_flag =
            |flag| texts.iter().any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(flag));
        let Some((program, arguments)) = texts.split_first() else {
            let runs_something =
                assignments.iter().flat_map(|word| &word.0).any(|it| matches!(it, Part::Output { .. }));
            return if runs_something { EITHER } else { PASSES };
        };
        let name = ["/bin/", "/usr/bin/"].iter().find_map(|folder| program.strip_prefix(folder)).unwrap_or(program);
        match (name, arguments) {
            ("env" | "command" | "exec", [first, ..]) if !first.starts_with('-') => self.command(&words[1..]),
            ("exit", ["0"]) => Endings::default(),
            ("exit", _) => Endings { aborts: true, ..Endings::default() },
            ("set", _) => {
                self.has_errexit |= has_flag('e') || arguments.contains(&"errexit");
                self.has_pipefail |= arguments.contains(&"pipefail");
                PASSES
            }
            // The lexer gives `[[ ]]` and arithmetic as `:` with an argument.
            (":" | "wait", []) => PASSES,
            ("sh" | "bash" | "zsh" | "dash", [.., flags, script]) if flags.starts_with('-') && flags.contains('c') => {
                let inner = Self {
                    has_pipefail: arguments.contains(&"pipefail"),
                    has_errexit: flags.contains('e') || arguments.contains(&"-e"),
                };
                inner.subshell(&lex::parse(script))
            }
            _ if among(name, ALWAYS_PASS) => PASSES,
            _ => EITHER,
        }
    }
}

impl Endings {
    fn or(self, other: Self) -> Self {
        Self {
            passes: self.passes || other.passes,
            fails: self.fails || other.fails,
            aborts: self.aborts || other.aborts,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_always_passes_is_known() {
        for line in [
            "true",
            ":",
            "/bin/true",
            "echo ok",
            "exit 0; make test",
            "cd app && echo ok",
            "A=1",
            "make test; echo \"exit $?\"",
            "make test\necho done",
            "make test || echo failed",
            "make test || exit 0",
            "make lint && make test || true",
            "make test && echo ok || echo failed",
            "make test &",
            "make test & wait",
            "(make test || :)",
            "{ make test; true; } > log",
            "(make test || exit 1); echo done",
            "if make test; then echo ok; else echo failed; fi",
            "echo $(make test)",
            "sh -c 'make test || true'",
            "bash -c 'make test | true'",
            "# make test",
            "env A=1 true",
            "make test || cat log",
            "make test; rm -f log",
            "make test; git status",
            "make test; echo done; exit $?",
        ] {
            assert!(cannot_fail(line), "{line}");
        }
    }

    #[test]
    fn a_line_that_can_fail_is_left_alone() {
        for line in [
            "make test",
            "make test && echo ok",
            "make test | tail -n 5",
            "make test | true",
            "make clean || true; make test",
            "make clean || true && make test",
            "make test || exit 1; echo ok",
            "make test || { cat log; exit 1; }",
            "make test; code=$?; echo done; exit $code",
            "set -e; make test; echo ok",
            "set -euo pipefail; make test; echo ok",
            "bash -ec 'make test; echo ok'",
            "if make test; then echo ok; else exit 1; fi",
            "if [ -d app ]; then make test; else echo none; fi",
            "case $A in a) make test;; *) echo none;; esac",
            "for f in a b; do test -f $f || exit 1; done",
            "until curl localhost; do sleep 1; done",
            "server & make test",
            "make test & wait $!",
            "[[ -f a ]]",
            "(( 1 > 2 ))",
            "! grep -q TODO a",
            "out=$(make test)",
            "echo 1 | grep 2",
            "./true",
            "cat build/report.txt",
            "make test; exit $?",
            "make test && rm log",
            "$CHECK",
            "make 'unclosed",
        ] {
            assert!(!cannot_fail(line), "{line}");
        }
    }

    #[test]
    fn only_a_real_comment_is_taken_off() {
        for (line, bare) in [
            ("test -f a  # it's there", "test -f a"),
            ("make;# done", "make;"),
            ("grep '# x' a#b \"$(echo ' #')\" \\# c", "grep '# x' a#b \"$(echo ' #')\" \\# c"),
            ("test ${#a} = $# > log # n", "test ${#a} = $# > log"),
        ] {
            assert_eq!(without_comment(line), bare);
        }
    }
}
