//! Which lines the grammar follows, and which it leaves to the scan.

use super::check;
use crate::lex;
use crate::syntax::Node;

fn is_scanned(line: &str) -> bool {
    matches!(lex::parse(line), Node::Scanned(_))
}

#[test]
fn bash_syntax_is_parsed() {
    for line in [
        "",
        "\n\na; b &\n\nc;",
        "a &&\n b ||\n c |\n d |& e",
        "> file",
        "( ( a ) ) > file 2>&1",
        "if a; then b; elif c\nthen d; else e; fi",
        "if [[ a ]] then b; fi",
        "until a; do b; done < file",
        "for a do b; done; for a\nin 1 2\ndo b; done; for ((;;)); do b; done",
        "case a in esac; ( case a\nin (a|b) ;& c) d ;;& *) e\nesac )",
        "f() { a; }; function g { a; }; function h()\n( a ) > file",
    ] {
        assert!(!is_scanned(line), "{line}");
    }
}

#[test]
fn anything_else_is_scanned() {
    for line in [
        "; a",
        "a ;; b",
        "a &&",
        "a | | b",
        "( )",
        "( a ) b",
        "{ a }",
        "a b (c)",
        "f() a",
        "if a; then fi",
        "if a; then b",
        "while a; done",
        "for f (a b) c",
        "case a in b c) d;; esac",
        "a; done",
    ] {
        assert!(is_scanned(line), "{line}");
    }
}

#[test]
fn a_keyword_ends_a_test_that_has_no_semicolon() {
    check([
        ("if a; then [[ a ]] else git commit; fi", "unknown a, git commit"),
        ("while (( 1 )) do git push; done", "git push"),
    ]);
}
