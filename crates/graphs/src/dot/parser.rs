//! The grammar of DOT. Of all the attributes, only labels are kept.

use std::iter::Peekable;
use std::vec::IntoIter;

use indexmap::IndexMap;

use super::tokens::{self, Token};
use super::{BadDot, DATA, MOST_DOT_NODES};
use crate::Edge;

const MOST_EDGES: usize = 10 * MOST_DOT_NODES;
const DEEPEST_SUBGRAPH: usize = 64;

/// The label by which Graphviz means the node's own name.
const OWN_NAME: &str = "\\N";

/// What holds until the end of a block.
#[derive(Clone, Default)]
struct Scope {
    node_label: Option<String>,
    edge_label: Option<String>,
    depth: usize,
}

struct Parser {
    tokens: Peekable<IntoIter<(Token, usize)>>,
    /// Of the last token that was taken.
    line: usize,
    /// The label of each name.
    nodes: IndexMap<String, Option<String>>,
    edges: Vec<Edge>,
}

/// The labels of the nodes, in the order that they are first named, and the edges.
pub fn parse(text: &str) -> Result<(Vec<String>, Vec<Edge>), BadDot> {
    let tokens = tokens::split(text)?.into_iter().peekable();
    let mut parser = Parser { tokens, line: 1, nodes: IndexMap::new(), edges: Vec::new() };
    parser.takes("strict");
    parser.expect("digraph")?;
    parser.block(Scope::default())?;
    if parser.tokens.peek().is_some() {
        return Err(parser.expected("the end of the file"));
    }
    let label = |(name, label): (String, Option<String>)| {
        label.filter(|label| label != OWN_NAME).unwrap_or(name)
    };
    Ok((parser.nodes.into_iter().map(label).collect(), parser.edges))
}

impl Parser {
    /// Statements in braces, perhaps after a name. Gives the nodes that they name.
    fn block(&mut self, mut scope: Scope) -> Result<Vec<u32>, BadDot> {
        self.limit(scope.depth, DEEPEST_SUBGRAPH, "levels of subgraphs")?;
        scope.depth += 1;
        if !self.is_at("{") {
            self.name("`{`")?;
        }
        self.expect("{")?;
        let mut named = Vec::new();
        while !self.takes("}") {
            named.extend(self.statement(&mut scope)?);
            self.takes(";");
        }
        named.sort_unstable();
        named.dedup();
        Ok(named)
    }

    fn statement(&mut self, scope: &mut Scope) -> Result<Vec<u32>, BadDot> {
        if self.takes("node") {
            scope.node_label = self.label()?.or(scope.node_label.take());
        } else if self.takes("edge") {
            scope.edge_label = self.label()?.or(scope.edge_label.take());
        } else if self.takes("graph") {
            self.label()?;
        } else if self.takes("subgraph") || self.is_at("{") {
            let first = self.block(scope.clone())?;
            return self.chain(first, scope);
        } else {
            let name = self.name("a node or `}`")?;
            if !self.takes("=") {
                let first = self.node(name, scope)?;
                return self.chain(vec![first], scope);
            }
            self.name("a value")?;
        }
        Ok(Vec::new())
    }

    /// The rest of a statement that makes nodes or edges.
    fn chain(&mut self, first: Vec<u32>, scope: &Scope) -> Result<Vec<u32>, BadDot> {
        let mut links = vec![first];
        while self.takes("->") {
            links.push(if self.takes("subgraph") || self.is_at("{") {
                self.block(scope.clone())?
            } else {
                let name = self.name("a node")?;
                vec![self.node(name, scope)?]
            });
        }
        let label = self.label()?;
        if let ([nodes], Some(_)) = (&links[..], &label) {
            nodes.iter().for_each(|&node| self.nodes[node as usize].clone_from(&label));
        }
        let is_data = label.as_deref().or(scope.edge_label.as_deref()) == Some(DATA);
        let edge = if is_data { Edge::data } else { Edge::control };
        for (tails, heads) in links.iter().zip(&links[1..]) {
            for &from in tails {
                self.edges.extend(heads.iter().map(|&to| edge(from, to)));
                self.limit(self.edges.len(), MOST_EDGES, "edges")?;
            }
        }
        Ok(links.concat())
    }

    fn node(&mut self, name: String, scope: &Scope) -> Result<u32, BadDot> {
        while self.takes(":") {
            self.name("a port")?;
        }
        let entry = self.nodes.entry(name);
        let node = entry.index() as u32;
        entry.or_insert_with(|| scope.node_label.clone());
        self.limit(self.nodes.len(), MOST_DOT_NODES, "nodes")?;
        Ok(node)
    }

    /// Takes any lists of attributes.
    fn label(&mut self) -> Result<Option<String>, BadDot> {
        let mut label = None;
        while self.takes("[") {
            while !self.takes("]") {
                let attribute = self.name("an attribute or `]`")?;
                self.expect("=")?;
                let value = self.name("a value")?;
                if attribute == "label" {
                    label = Some(value);
                }
                while self.takes(",") || self.takes(";") {}
            }
        }
        Ok(label)
    }

    fn name(&mut self, wanted: &str) -> Result<String, BadDot> {
        let mut name = String::new();
        loop {
            match self.tokens.next_if(|(token, _)| matches!(token, Token::Name(_))) {
                Some((Token::Name(part), line)) => (name, self.line) = (name + &part, line),
                _ => return Err(self.expected(wanted)),
            }
            if !self.takes("+") {
                return Ok(name);
            }
        }
    }

    fn is_at(&mut self, fixed: &'static str) -> bool {
        self.tokens.peek().is_some_and(|(token, _)| *token == Token::Fixed(fixed))
    }

    fn takes(&mut self, fixed: &'static str) -> bool {
        let taken = self.tokens.next_if(|(token, _)| *token == Token::Fixed(fixed));
        taken.inspect(|&(_, line)| self.line = line).is_some()
    }

    fn expect(&mut self, fixed: &'static str) -> Result<(), BadDot> {
        if self.takes(fixed) { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    fn expected(&mut self, wanted: &str) -> BadDot {
        let (found, line) = match self.tokens.peek() {
            Some((Token::Fixed(fixed), line)) => (format!("`{fixed}`"), *line),
            Some((Token::Name(name), line)) => (format!("`{:.40}`", name), *line),
            None => ("the end of the file".to_owned(), self.line),
        };
        BadDot { line, problem: format!("expected {wanted}, but found {found}") }
    }

    fn limit(&self, count: usize, most: usize, things: &str) -> Result<(), BadDot> {
        if count <= most {
            return Ok(());
        }
        Err(BadDot {
            line: self.line,
            problem: format!("a graph may have at most {most} {things}"),
        })
    }
}
