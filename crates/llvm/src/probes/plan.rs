//! The sites and edits of one function, while they are being chosen.

use std::collections::BTreeSet;

use runsayer_trace::{Digest, Outcome, Site, SiteKind};
use rustc_hash::FxHashMap;

use super::source::Source;
use super::stubs::{Stubs, Word};
use crate::abi::{Form, Probe, role};
use crate::debug::{Class, Node};
use crate::flow::{self, Graph, Program, Step, Term};
use crate::ir::{Body, Definition, Edits, Instruction, Layout, Operand};
use crate::shapes::Shapes;

const ASSERTION_MACROS: [&str; 6] =
    ["assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne"];

/// What all of a module's functions add to.
pub struct Shared {
    pub edits: Edits,
    pub stubs: Stubs,
    pub shapes: Shapes,
}

/// The order of code that is put at one place.
#[derive(Clone, Copy)]
pub enum Rank {
    Frame,
    Entry,
    /// It is about the instruction before.
    After,
    Arrival,
    /// It is about the instruction that follows.
    Before,
    Exit,
}

/// Which counter tells how often control passed a point.
pub type Counter = (u32, Outcome);

/// A value that a probe can take, and its site's role.
pub struct Observed {
    pub word: Word,
    pub role: u32,
}

pub struct Plan<'p, 'd> {
    pub program: Program<'d>,
    pub definition: &'p Definition<'d>,
    pub body: &'p Body<'d>,
    pub function: Node<'d>,
    pub source: &'p Source,
    pub shared: &'p mut Shared,
    pub graph: Graph,
    pub steps: Vec<Step<'d>>,
    /// By instruction; 0 for one that is not from the function's own lines.
    pub lines: Vec<u32>,
    pub first_line: u32,
    pub assertion_lines: BTreeSet<u32>,
    pub sites: Vec<Site>,
    pub roles: Vec<u32>,
    /// By the blocks at both of its ends: what counts a way being taken.
    pub ways: FxHashMap<(usize, usize), Counter>,
    /// The instructions from which the function's own code starts.
    pub prologue: usize,
}

impl Shared {
    pub fn insert(&mut self, at: usize, rank: Rank, text: String) {
        self.edits.insert(at, rank as u8, text);
    }

    pub fn probe(&mut self, at: usize, rank: Rank, probe: Probe, words: &[Word]) {
        let text = self.stubs.call(probe, words);
        self.insert(at, rank, text);
    }
}

impl<'p, 'd> Plan<'p, 'd> {
    pub fn new(
        program: Program<'d>,
        (definition, body): (&'p Definition<'d>, &'p Body<'d>),
        (function, source): (Node<'d>, &'p Source),
        shared: &'p mut Shared,
    ) -> Self {
        let graph = Graph::of(body);
        let line = |instruction: &Instruction| {
            let location =
                program.debug.node(instruction.location.filter(|_| !instruction.is_check)?)?;
            let is_own = location.raw("inlinedAt").is_none()
                && location.link("scope")?.raw("file") == function.raw("file");
            location.count("line").filter(|_| is_own)
        };
        let lines: Vec<_> =
            body.instructions.iter().map(|it| line(it).unwrap_or(0) as u32).collect();
        let asserts = |&line: &u32| {
            let start = source.line(line).split(['(', '!', ' ']).next();
            start.is_some_and(|word| ASSERTION_MACROS.contains(&word))
        };
        let failing =
            body.instructions.iter().zip(&lines).filter(|it| it.0.callee() == "__assert_fail");
        let assertion_lines =
            lines.iter().copied().filter(asserts).chain(failing.map(|it| *it.1)).collect();
        Self {
            program,
            definition,
            body,
            function,
            source,
            shared,
            steps: flow::read(program, body, &graph),
            graph,
            lines,
            first_line: function.count("line").unwrap_or(0) as u32,
            assertion_lines,
            sites: Vec::new(),
            roles: Vec::new(),
            ways: FxHashMap::default(),
            prologue: 0,
        }
    }

    /// The instructions of a block that probes may go at.
    pub fn open_in(&self, block: usize) -> Vec<usize> {
        let is_open = |&index: &usize| index >= self.prologue && self.lines[index] > 0;
        self.body.blocks[block].1.clone().filter(is_open).collect()
    }

    /// All of those, each with its block.
    pub fn open_instructions(&self) -> Vec<(usize, usize)> {
        let of_block = |&block: &usize| self.open_in(block).into_iter().map(move |at| (block, at));
        self.graph.order.iter().flat_map(of_block).collect()
    }

    /// `context` tells it from other sites with the same text.
    pub fn site(
        &mut self,
        kind: SiteKind,
        line: u32,
        (text, context): (&str, &str),
        role: u32,
    ) -> u32 {
        self.sites.push(Site {
            kind,
            function: 0,
            line,
            text: text.to_owned(),
            tokens: Digest::of_parts([text, context]),
            ordinal: 0,
            parent: None,
            literal: false,
            leads_to: Vec::new(),
            uses: Vec::new(),
            anchor: 0,
        });
        self.roles.push(role);
        self.sites.len() as u32 - 1
    }

    /// The sites of both operands. The next site made must be their parent.
    pub fn operand_sites(
        &mut self,
        line: u32,
        terms: [&Term; 2],
        roles: [u32; 2],
        whole: &str,
    ) -> u32 {
        let first = self.sites.len() as u32;
        for (side, kind) in [SiteKind::Left, SiteKind::Right].into_iter().enumerate() {
            let site = self.site(kind, line, (&terms[side].text, whole), roles[side]) as usize;
            (self.sites[site].parent, self.sites[site].literal) =
                (Some(first + 2), terms[side].is_literal);
        }
        first
    }

    pub fn probe(&mut self, at: usize, rank: Rank, probe: Probe, site: u32, words: &[Word]) {
        self.shared.probe(at, rank, probe, &[&[Word::constant(site)], words].concat());
    }

    /// Where code goes that runs once an instruction has its result. None if an `invoke` returns to
    /// a block that others lead to as well.
    pub fn after(&self, block: usize, index: usize) -> Option<usize> {
        if index + 1 < self.body.blocks[block].1.end {
            return Some(self.body.instructions[index].span.end);
        }
        let next = *self.graph.successors[block].first()?;
        (self.graph.predecessors[next].len() == 1).then(|| self.body.start_of(next))
    }

    /// A scalar in a register. Without a `kind` that fits, the IR's own type decides.
    pub fn observe(
        &mut self,
        operand: Operand,
        kind: Option<Node>,
        is_signed: bool,
    ) -> Option<Observed> {
        let size = Layout::size_of_scalar(operand.kind)?;
        let is_integer = operand.kind.starts_with('i') && !operand.is_pointer();
        let fits = |kind: &Node| match kind.class() {
            Class::Pointer => operand.is_pointer(),
            Class::Bool | Class::Signed | Class::Unsigned | Class::Char | Class::Enum => {
                is_integer && kind.size() == size
            }
            _ => false,
        };
        let (shapes, kind) = (&mut self.shared.shapes, kind.filter(fits));
        let shape = match kind {
            Some(kind) => shapes.of(kind),
            None if operand.is_pointer() => return None,
            None if operand.kind == "i1" => shapes.scalar(Form::Bool, 1),
            None if is_integer => {
                shapes.scalar(if is_signed { Form::Signed } else { Form::Unsigned }, size)
            }
            None => shapes.scalar(Form::Float, 8),
        };
        let role = match shapes.all[shape as usize].form {
            Form::Signed => role::SIGNED,
            Form::Unsigned => role::UNSIGNED,
            Form::Float => role::FLOAT,
            Form::Bool => role::BOOL,
            Form::Pointer => role::POINTER,
            _ => role::OTHER,
        };
        let word = match operand.is_pointer() {
            true => self.shared.stubs.address(operand),
            false => Word::number(operand, role == role::SIGNED)?,
        };
        Some(Observed { word, role: role + shape * role::STEP })
    }

    /// A value of any type, by its address.
    pub fn observe_at(&mut self, address: Operand, kind: Node) -> Observed {
        let role = role::OTHER + self.shared.shapes.of(kind) * role::STEP;
        Observed { word: self.shared.stubs.address(address), role }
    }

    /// One that is null, or unreadable.
    pub fn observe_no(&mut self, form: Form) -> Observed {
        let role = role::OTHER + self.shared.shapes.scalar(form, 0) * role::STEP;
        Observed { word: Word::constant(0), role }
    }
}
