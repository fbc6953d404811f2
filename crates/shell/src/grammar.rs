//! Tokens to a tree: by brush-parser's grammar, or else by a scan for words in command position.

use std::rc::Rc;

use brush_parser::{ParserOptions, SourceSpan, ast};

use super::HOLE;
use super::syntax::{Node, Redirect, Token, Word};

/// The most tokens that are given to the grammar.
const MAX_TOKENS: usize = 10_000;

pub fn tree(tokens: Vec<Token>) -> Node {
    if tokens.len() <= MAX_TOKENS
        && let Ok(program) = brush_parser::parse_tokens(&outline(&tokens), &ParserOptions::default())
    {
        let mut builder = Builder(tokens.into_iter().map(Some).collect());
        return sequence(program.complete_commands.iter().map(|list| builder.list(list)).collect());
    }
    scan(tokens)
}

/// The tokens as brush-parser takes them. Each word is replaced by its index, so no user text reaches it.
fn outline(tokens: &[Token]) -> Vec<brush_parser::Token> {
    let operator = |text: &str| brush_parser::Token::Operator(text.into(), SourceSpan::default());
    let word = |text: String| brush_parser::Token::Word(text, SourceSpan::default());
    let mut outline = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        match token {
            // Arithmetic is already lifted out, but the grammar would take `( (` for it.
            Token::Operator("(") if matches!(tokens.get(index + 1), Some(Token::Operator("("))) => {
                outline.extend([operator("("), operator("\n")]);
            }
            Token::Operator(text) => outline.push(operator(text)),
            Token::Keyword(text) => outline.push(word((*text).into())),
            Token::Word(_) | Token::Data(_) => outline.push(word(format!("#{index}"))),
            Token::Redirect(_) => outline.extend([operator("<<<"), word(format!("#{index}"))]),
        }
    }
    outline
}

fn sequence(nodes: Vec<Node>) -> Node {
    <[Node; 1]>::try_from(nodes).map_or_else(Node::Sequence, |[only]| only)
}

fn maybe(node: Node) -> Node {
    Node::Maybe(Box::new(node))
}

/// Moves the real tokens into the shape that brush-parser found for their outline.
struct Builder(Vec<Option<Token>>);

impl Builder {
    fn token(&mut self, index: &str) -> Option<Token> {
        self.0.get_mut(index.strip_prefix('#')?.parse::<usize>().ok()?)?.take()
    }

    fn word(&mut self, index: &str) -> Word {
        match self.token(index) {
            Some(Token::Word(word) | Token::Data(word)) => word,
            _ => Word::bare(HOLE),
        }
    }

    fn words(&mut self, words: &[ast::Word]) -> Vec<Word> {
        words.iter().map(|word| self.word(&word.value)).collect()
    }

    fn name(&mut self, index: &str) -> String {
        self.word(index).plain().unwrap_or_default().into()
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Option<Redirect> {
        let ast::IoRedirect::HereString(_, index) = redirect else { return None };
        let Token::Redirect(redirect) = self.token(&index.value)? else { return None };
        Some(redirect)
    }

    fn list(&mut self, list: &ast::CompoundList) -> Node {
        let items = list.0.iter().map(|ast::CompoundListItem(chain, separator)| {
            let mut nodes = vec![self.pipeline(&chain.first)];
            nodes.extend(chain.additional.iter().map(|link| match link {
                ast::AndOr::And(pipeline) => self.pipeline(pipeline),
                ast::AndOr::Or(pipeline) => maybe(self.pipeline(pipeline)),
            }));
            match separator {
                ast::SeparatorOperator::Async => Node::Subshell(Box::new(sequence(nodes))),
                ast::SeparatorOperator::Sequence => sequence(nodes),
            }
        });
        sequence(items.collect())
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Node {
        let stages: Vec<_> = pipeline.seq.iter().map(|command| self.command(command)).collect();
        <[Node; 1]>::try_from(stages).map_or_else(Node::Pipe, |[only]| only)
    }

    fn command(&mut self, command: &ast::Command) -> Node {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => self.redirected(compound, redirects.as_ref()),
            ast::Command::Function(ast::FunctionDefinition { fname, body }) => {
                Node::Function(self.name(&fname.value), Rc::new(self.redirected(&body.0, body.1.as_ref())))
            }
            // Never in an outline.
            ast::Command::ExtendedTest(..) => Node::Data(Vec::new()),
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) -> Node {
        let mut words = self.words(simple.word_or_name.as_slice());
        let mut redirects = Vec::new();
        let before = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        for item in before.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                ast::CommandPrefixOrSuffixItem::Word(word) => words.push(self.word(&word.value)),
                ast::CommandPrefixOrSuffixItem::IoRedirect(redirect) => redirects.extend(self.redirect(redirect)),
                _ => {}
            }
        }
        Node::Command(words, redirects)
    }

    fn redirected(&mut self, compound: &ast::CompoundCommand, redirects: Option<&ast::RedirectList>) -> Node {
        let node = self.compound(compound);
        let Some(redirects) = redirects else { return node };
        Node::Redirected(Box::new(node), redirects.0.iter().filter_map(|it| self.redirect(it)).collect())
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as Kind;
        match compound {
            Kind::BraceGroup(group) => self.list(&group.list),
            Kind::Subshell(subshell) => Node::Subshell(Box::new(self.list(&subshell.list))),
            Kind::ForClause(clause) => Node::For {
                name: self.name(&clause.variable_name),
                values: clause.values.as_ref().map(|values| self.words(values)),
                body: Box::new(self.list(&clause.body.list)),
            },
            Kind::WhileClause(clause) | Kind::UntilClause(clause) => {
                Node::Sequence(vec![self.list(&clause.0), maybe(self.list(&clause.1.list))])
            }
            Kind::IfClause(clause) => {
                let mut nodes = vec![self.list(&clause.condition), maybe(self.list(&clause.then))];
                for branch in clause.elses.iter().flatten() {
                    let lists = branch.condition.iter().chain([&branch.body]);
                    nodes.push(maybe(sequence(lists.map(|list| self.list(list)).collect())));
                }
                Node::Sequence(nodes)
            }
            Kind::CaseClause(clause) => {
                let mut nodes = vec![Node::Data(vec![self.word(&clause.value.value)])];
                for case in &clause.cases {
                    nodes.push(Node::Data(self.words(&case.patterns)));
                    nodes.extend(case.cmd.as_ref().map(|list| maybe(self.list(list))));
                }
                Node::Sequence(nodes)
            }
            // Never in an outline.
            Kind::Arithmetic(_) | Kind::ArithmeticForClause(_) | Kind::Coprocess(_) => Node::Data(Vec::new()),
        }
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
