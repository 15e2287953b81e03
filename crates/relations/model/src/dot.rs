//! Reads and writes graphs in DOT, the language of Graphviz. Of all attributes, only labels are kept.

use std::fmt::Write;
use std::iter::Peekable;
use std::vec::IntoIter;

use indexmap::IndexMap;

use crate::graph::{EdgeKind, FlowEdge, FlowGraph, FunctionGraphs};
use crate::jimple;

pub const MOST_DOT_NODES: usize = 100_000;

/// The label of an edge of data dependence.
const DATA: &str = "DD";

/// Why a text is not a graph in DOT.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BadDot {
    pub line: usize,
    pub problem: String,
}

impl FlowGraph {
    /// Reads one `digraph`. A label that is a Jimple statement gives way to its operation's name.
    pub fn from_dot(text: &str) -> Result<Self, BadDot> {
        let (mut labels, edges) = parse(text)?;
        let mut jumps_back = vec![false; labels.len()];
        for edge in edges.iter().filter(|edge| edge.kind == EdgeKind::Control) {
            jumps_back[edge.from as usize] |= edge.to <= edge.from;
        }
        for (label, jumps_back) in labels.iter_mut().zip(jumps_back) {
            if let Some(operation) = jimple::label(label, jumps_back) {
                *label = operation.to_owned();
            }
        }
        Ok(Self::new(labels, edges).expect("every node that an edge names is made"))
    }

    pub fn to_dot(&self, name: &str) -> String {
        digraph(name, self.labels(), self.edges())
    }
}

impl FunctionGraphs {
    pub fn calls_to_dot(&self) -> String {
        let edge =
            |&(caller, callee): &(usize, usize)| FlowEdge::control(caller as u32, callee as u32);
        digraph(self.name(), &self.names, &Vec::from_iter(self.call_graph.calls.iter().map(edge)))
    }
}

fn digraph(name: &str, labels: &[impl AsRef<str>], edges: &[FlowEdge]) -> String {
    let mut text = format!("digraph {} {{\n", quoted(name));
    for (node, label) in labels.iter().enumerate() {
        let _ = writeln!(text, "    {node} [label={}];", quoted(label.as_ref()));
    }
    for FlowEdge { from, to, kind } in edges {
        let _ = match kind {
            EdgeKind::Control => writeln!(text, "    {from} -> {to};"),
            EdgeKind::Data => writeln!(text, "    {from} -> {to} [label={DATA}, style=dotted];"),
        };
    }
    text + "}\n"
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

const MOST_EDGES: usize = 10 * MOST_DOT_NODES;
const DEEPEST_SUBGRAPH: usize = 64;

/// The label by which Graphviz means the node's own name.
const OWN_NAME: &str = "\\N";

/// What holds until the end of a block.
#[derive(Clone, Default)]
struct DotScope {
    node_label: Option<String>,
    edge_label: Option<String>,
    depth: usize,
}

struct DotParser {
    tokens: Peekable<IntoIter<(DotToken, usize)>>,
    /// Of the last token that was taken.
    line: usize,
    /// The label of each name.
    nodes: IndexMap<String, Option<String>>,
    edges: Vec<FlowEdge>,
}

/// The labels of the nodes, in the order that they are first named, and the edges.
fn parse(text: &str) -> Result<(Vec<String>, Vec<FlowEdge>), BadDot> {
    let tokens = tokenize(text)?.into_iter().peekable();
    let mut parser = DotParser { tokens, line: 1, nodes: IndexMap::new(), edges: Vec::new() };
    parser.takes("strict");
    parser.expect("digraph")?;
    parser.block(DotScope::default())?;
    if parser.tokens.peek().is_some() {
        return Err(parser.expected("the end of the file"));
    }
    let label = |(name, label): (String, Option<String>)| {
        label.filter(|label| label != OWN_NAME).unwrap_or(name)
    };
    Ok((parser.nodes.into_iter().map(label).collect(), parser.edges))
}

impl DotParser {
    /// Statements in braces, perhaps after a name. Gives the nodes that they name.
    fn block(&mut self, mut scope: DotScope) -> Result<Vec<u32>, BadDot> {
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

    fn statement(&mut self, scope: &mut DotScope) -> Result<Vec<u32>, BadDot> {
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
    fn chain(&mut self, first: Vec<u32>, scope: &DotScope) -> Result<Vec<u32>, BadDot> {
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
        let edge = if is_data { FlowEdge::data } else { FlowEdge::control };
        for (tails, heads) in links.iter().zip(&links[1..]) {
            for &from in tails {
                self.edges.extend(heads.iter().map(|&to| edge(from, to)));
                self.limit(self.edges.len(), MOST_EDGES, "edges")?;
            }
        }
        Ok(links.concat())
    }

    fn node(&mut self, name: String, scope: &DotScope) -> Result<u32, BadDot> {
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
            match self.tokens.next_if(|(token, _)| matches!(token, DotToken::Name(_))) {
                Some((DotToken::Name(part), line)) => (name, self.line) = (name + &part, line),
                _ => return Err(self.expected(wanted)),
            }
            if !self.takes("+") {
                return Ok(name);
            }
        }
    }

    fn is_at(&mut self, fixed: &'static str) -> bool {
        self.tokens.peek().is_some_and(|(token, _)| *token == DotToken::Fixed(fixed))
    }

    fn takes(&mut self, fixed: &'static str) -> bool {
        let taken = self.tokens.next_if(|(token, _)| *token == DotToken::Fixed(fixed));
        taken.inspect(|&(_, line)| self.line = line).is_some()
    }

    fn expect(&mut self, fixed: &'static str) -> Result<(), BadDot> {
        if self.takes(fixed) { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    fn expected(&mut self, wanted: &str) -> BadDot {
        let (found, line) = match self.tokens.peek() {
            Some((DotToken::Fixed(fixed), line)) => (format!("`{fixed}`"), *line),
            Some((DotToken::Name(name), line)) => (format!("`{:.40}`", name), *line),
            None => ("the end of the file".to_owned(), self.line),
        };
        BadDot { line, problem: format!("expected {wanted}, but found {found}") }
    }

    fn limit(&self, count: usize, most: usize, things: &str) -> Result<(), BadDot> {
        if count <= most {
            return Ok(());
        }
        let problem = format!("a graph may have at most {most} {things}");
        Err(BadDot { line: self.line, problem })
    }
}

const SIGNS: [&str; 11] = ["->", "--", "{", "}", "[", "]", "=", ";", ",", ":", "+"];
const KEYWORDS: [&str; 6] = ["strict", "digraph", "graph", "subgraph", "node", "edge"];

#[derive(PartialEq)]
enum DotToken {
    /// Punctuation or a keyword.
    Fixed(&'static str),
    /// Without its quotes and escapes.
    Name(String),
}

/// Each token with its line.
fn tokenize(text: &str) -> Result<Vec<(DotToken, usize)>, BadDot> {
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut line = 1;
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (token, length) =
            next_token(first, rest).map_err(|problem| BadDot { line, problem })?;
        tokens.extend(token.map(|token| (token, line)));
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// What `text` starts with, unless that is a space or a comment, and its length.
fn next_token(first: char, text: &str) -> Result<(Option<DotToken>, usize), String> {
    if first.is_whitespace() {
        return Ok((None, first.len_utf8()));
    }
    if first == '#' || text.starts_with("//") {
        return Ok((None, text.find('\n').unwrap_or(text.len())));
    }
    if let Some(comment) = text.strip_prefix("/*") {
        return Ok((None, comment.find("*/").ok_or("this comment is never closed")? + 4));
    }
    let (token, length) = match SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        Some(sign) => (DotToken::Fixed(sign), sign.len()),
        None if first == '"' => quoted_name(text).ok_or("this quote is never closed")?,
        None if first == '<' => markup(text).ok_or("this < is never closed")?,
        None => word(text).ok_or_else(|| format!("{first:?} must be inside quotes"))?,
    };
    Ok((Some(token), length))
}

fn quoted_name(text: &str) -> Option<(DotToken, usize)> {
    let mut name = String::new();
    let mut letters = text.char_indices().skip(1).peekable();
    loop {
        match letters.next()? {
            (at, '"') => return Some((DotToken::Name(name), at + 1)),
            (_, '\\') => match letters.next()?.1 {
                '\n' => {}
                '\r' => drop(letters.next_if(|&(_, letter)| letter == '\n')),
                'n' | 'l' | 'r' => name.push('\n'),
                letter @ ('"' | '\\') => name.push(letter),
                letter => name.extend(['\\', letter]),
            },
            (_, letter) => name.push(letter),
        }
    }
}

fn markup(text: &str) -> Option<(DotToken, usize)> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += isize::from(byte == b'<') - isize::from(byte == b'>');
        depth == 0
    })?;
    Some((DotToken::Name(text[1..end].to_owned()), end + 1))
}

fn word(text: &str) -> Option<(DotToken, usize)> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let length = text.len() - unsigned.strip_prefix(is_part)?.trim_start_matches(is_part).len();
    let word = &text[..length];
    let keyword = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
    Some((keyword.map_or_else(|| DotToken::Name(word.to_owned()), DotToken::Fixed), length))
}
