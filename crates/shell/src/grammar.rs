//! Turns tokens into a tree by bash's grammar, or else by a scan for words in command position.

use std::rc::Rc;

use super::HOLE;
use super::syntax::{Node, Redirect, Token, Word};

/// A longer line is scanned, because the walk could run out of fuel before it enters the line's functions.
const MAX_TOKENS: usize = 10_000;

pub fn tree(tokens: Vec<Token>) -> Node {
    let parsed = (tokens.len() <= MAX_TOKENS).then(|| Parser { rest: &tokens }.program());
    parsed.flatten().unwrap_or_else(|| scan(tokens))
}

fn sequence(nodes: Vec<Node>) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(Node::Sequence, |[only]| only)
}

fn maybe(node: Node) -> Node {
    Node::Maybe(Box::new(node))
}

/// A recursive descent that never goes back, in which `None` means a syntax error.
/// The lexer has limited the nesting, and has lifted out arithmetic, `[[ ]]`, `!` and `time`.
struct Parser<'a> {
    rest: &'a [Token],
}

impl<'a> Parser<'a> {
    /// Takes the next token if `read` makes something of it.
    fn take<T>(&mut self, read: impl FnOnce(&'a Token) -> Option<T>) -> Option<T> {
        let (next, rest) = self.rest.split_first()?;
        read(next).inspect(|_| self.rest = rest)
    }

    /// The next token, if it is an operator or a keyword.
    fn symbol(&self) -> Option<&'static str> {
        match self.rest.first()? {
            Token::Operator(symbol) | Token::Keyword(symbol) => Some(symbol),
            _ => None,
        }
    }

    fn expect(&mut self, symbol: &str) -> Option<()> {
        (self.symbol() == Some(symbol)).then(|| self.rest = &self.rest[1..])
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.expect(symbol).is_some()
    }

    /// Skips line ends, and says whether there were any.
    fn line_ends(&mut self) -> bool {
        let before = self.rest.len();
        while self.eat("\n") {}
        self.rest.len() < before
    }

    fn word(&mut self) -> Option<Word> {
        self.take(|token| match token {
            Token::Word(word) | Token::Data(word) => Some(word.clone()),
            _ => None,
        })
    }

    fn name(&mut self) -> Option<String> {
        Some(self.word()?.plain().unwrap_or_default().into())
    }

    fn redirect(&mut self) -> Option<Redirect> {
        self.take(|token| if let Token::Redirect(redirect) = token { Some(redirect.clone()) } else { None })
    }

    fn starts_command(&self) -> bool {
        let opens = |symbol| ["(", "{", "if", "for", "while", "until", "case", "function"].contains(&symbol);
        !self.rest.is_empty() && self.symbol().is_none_or(opens)
    }

    fn program(&mut self) -> Option<Node> {
        let nodes = self.commands()?;
        self.rest.is_empty().then(|| sequence(nodes))
    }

    /// Reads chains up to the first token that starts none, which the caller checks.
    fn commands(&mut self) -> Option<Vec<Node>> {
        let mut nodes = Vec::new();
        self.line_ends();
        while self.starts_command() {
            let (chain, is_background) = (self.chain()?, self.eat("&"));
            nodes.push(if is_background { Node::Background(Box::new(chain)) } else { chain });
            let is_separated = is_background || self.eat(";");
            if !self.line_ends() && !is_separated {
                break;
            }
        }
        Some(nodes)
    }

    /// Reads at least one command.
    fn list(&mut self) -> Option<Node> {
        self.commands().filter(|nodes| !nodes.is_empty()).map(sequence)
    }

    fn list_through(&mut self, end: &str) -> Option<Node> {
        let list = self.list()?;
        self.expect(end).map(|()| list)
    }

    /// Reads pipelines joined by `&&` and `||`. A command is taken to succeed, so only what follows `||` may not run.
    fn chain(&mut self) -> Option<Node> {
        let mut nodes = vec![self.pipeline()?];
        while let Some(link @ ("&&" | "||")) = self.symbol() {
            self.expect(link)?;
            self.line_ends();
            let next = self.pipeline()?;
            nodes.push(if link == "||" { maybe(next) } else { next });
        }
        Some(<[Node; 1]>::try_from(nodes).map_or_else(Node::Chain, |[only]| only))
    }

    fn pipeline(&mut self) -> Option<Node> {
        let mut stages = vec![self.command()?];
        while self.eat("|") {
            self.line_ends();
            stages.push(self.command()?);
        }
        Some(<[Node; 1]>::try_from(stages).map_or_else(Node::Pipe, |[only]| only))
    }

    fn command(&mut self) -> Option<Node> {
        match self.rest {
            [Token::Keyword("function"), ..] | [Token::Word(_), Token::Operator("("), ..] => self.function(),
            [Token::Keyword(_) | Token::Operator(_), ..] => self.compound(),
            [_, ..] => Some(self.simple()),
            [] => None,
        }
    }

    fn simple(&mut self) -> Node {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        while !self.rest.is_empty() && self.symbol().is_none() {
            words.extend(self.word());
            redirects.extend(self.redirect());
        }
        Node::Command(words, redirects)
    }

    fn function(&mut self) -> Option<Node> {
        let (has_keyword, name) = (self.eat("function"), self.name()?);
        match self.rest {
            [Token::Operator("("), Token::Operator(")"), rest @ ..] => self.rest = rest,
            _ if has_keyword => {}
            _ => return None,
        }
        self.line_ends();
        Some(Node::Function(name, Rc::new(self.compound()?)))
    }

    fn compound(&mut self) -> Option<Node> {
        let opener = self.symbol()?;
        self.expect(opener)?;
        let node = match opener {
            "{" => self.list_through("}")?,
            "(" => Node::Subshell(Box::new(self.list_through(")")?)),
            "while" | "until" => Node::Loop(vec![self.list_through("do")?, maybe(self.list_through("done")?)]),
            "if" => self.conditional()?,
            "for" => self.for_loop()?,
            "case" => self.case()?,
            _ => return None,
        };
        let redirects: Vec<_> = std::iter::from_fn(|| self.redirect()).collect();
        Some(if redirects.is_empty() { node } else { Node::Redirected(Box::new(node), redirects) })
    }

    fn conditional(&mut self) -> Option<Node> {
        let mut nodes = vec![self.list_through("then")?, maybe(self.list()?)];
        while self.eat("elif") {
            nodes.push(maybe(Node::Sequence(vec![self.list_through("then")?, self.list()?])));
        }
        if self.eat("else") {
            nodes.push(maybe(self.list()?));
        }
        self.expect("fi").map(|()| Node::Sequence(nodes))
    }

    fn for_loop(&mut self) -> Option<Node> {
        let name = self.name()?;
        self.line_ends();
        let values: Vec<_> = if self.eat("in") { std::iter::from_fn(|| self.word()).collect() } else { Vec::new() };
        self.eat(";");
        self.line_ends();
        self.expect("do")?;
        let body = Box::new(self.list_through("done")?);
        Some(Node::For { name, values: (!values.is_empty()).then_some(values), body })
    }

    fn case(&mut self) -> Option<Node> {
        let mut nodes = vec![Node::Data(vec![self.word()?])];
        self.line_ends();
        self.expect("in")?;
        self.line_ends();
        while self.symbol() != Some("esac") {
            self.eat("(");
            let mut patterns = vec![self.word()?];
            while self.eat("|") {
                patterns.push(self.word()?);
            }
            self.expect(")")?;
            nodes.push(Node::Data(patterns));
            let body = self.commands()?;
            nodes.extend((!body.is_empty()).then(|| maybe(sequence(body))));
            if !(self.eat(";;") || self.eat(";&") || self.eat(";;&")) {
                break;
            }
            self.line_ends();
        }
        self.expect("esac").map(|()| Node::Sequence(nodes))
    }
}

/// Takes each run of words between operators and keywords for a command.
pub fn scan(tokens: Vec<Token>) -> Node {
    let (mut nodes, mut words, mut redirects) = (Vec::new(), Vec::new(), Vec::new());
    for token in tokens.into_iter().chain([Token::Operator(";")]) {
        match token {
            Token::Word(word) => words.push(word),
            Token::Redirect(redirect) => redirects.push(redirect),
            Token::Data(word) => nodes.push(Node::Data(vec![word])),
            _ if words.is_empty() && redirects.is_empty() => {}
            _ => nodes.push(Node::Command(std::mem::take(&mut words), std::mem::take(&mut redirects))),
        }
    }
    Node::Scanned(nodes)
}

/// The scan for text that nests too deep to tell quotes from code: all of it is read as code.
pub fn scan_text(text: &str) -> Node {
    let mut nodes = vec![Node::Command(vec![Word::bare(HOLE)], Vec::new())];
    for command in text.split(['\n', ';', '&', '|', '(', ')', '`']) {
        let words = command
            .split_whitespace()
            .skip_while(|word| super::among(word, "! { if then elif else while until do eval"))
            .map(|word| Word::bare(&word.replace(['\'', '"', '\\'], "").replace(['$', '<', '>'], HOLE)));
        nodes.push(Node::Command(words.collect(), Vec::new()));
    }
    Node::Scanned(nodes)
}
