//! What a function's probes are collected in, and where they may go.

use std::collections::BTreeSet;

use runsayer_trace::compiled::SiteCounter;
use runsayer_trace::{Digest, Site, SiteKind};
use rustc_hash::FxHashMap;

use super::source::SourceLines;
use super::stubs::{InsertRank, IrEmitter, ProbeArg};
use crate::abi::{Form, Probe, role};
use crate::debug::{DiNode, TypeClass};
use crate::flow::{self, BlockGraph, IrExpr, ModuleContext, OpExprs};
use crate::ir::{DataLayout, FunctionBody, FunctionDef, Instruction, Operand};

const ASSERTION_MACROS: [&str; 6] =
    ["assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne"];

/// A value that a probe can take, and its site's role.
pub struct ProbeValue {
    pub word: ProbeArg,
    pub role: u32,
}

/// The sites of one function, while they are being chosen.
pub struct FunctionPlan<'p, 'd> {
    pub context: ModuleContext<'d>,
    pub definition: &'p FunctionDef<'d>,
    pub body: &'p FunctionBody<'d>,
    pub function: DiNode<'d>,
    pub source: &'p SourceLines,
    pub emitter: &'p mut IrEmitter<'d>,
    pub graph: BlockGraph,
    pub steps: Vec<OpExprs<'d>>,
    /// By instruction; 0 for one that is not from the function's own lines.
    pub lines: Vec<u32>,
    pub first_line: u32,
    pub assertion_lines: BTreeSet<u32>,
    pub sites: Vec<Site>,
    pub roles: Vec<u32>,
    /// By the blocks at both of its ends: what counts an edge being taken.
    pub edges: FxHashMap<(usize, usize), SiteCounter>,
    /// The instructions from which the function's own code starts.
    pub prologue: usize,
}

impl<'p, 'd> FunctionPlan<'p, 'd> {
    pub fn new(
        (definition, body): (&'p FunctionDef<'d>, &'p FunctionBody<'d>),
        (function, source): (DiNode<'d>, &'p SourceLines),
        emitter: &'p mut IrEmitter<'d>,
    ) -> Self {
        let (context, graph) = (emitter.context, BlockGraph::of(body));
        let line = |instruction: &Instruction| {
            let location =
                context.debug.node(instruction.location.filter(|_| !instruction.is_check)?)?;
            let is_own = location.raw("inlinedAt").is_none()
                && location.link("scope")?.raw("file") == function.raw("file");
            location.count("line").filter(|_| is_own)
        };
        let lines = body.instructions.iter().map(line);
        let lines: Vec<_> = lines.map(|line| line.unwrap_or(0) as u32).collect();
        let asserts = |&line: &u32| {
            let start = source.line(line).split(['(', '!', ' ']).next();
            start.is_some_and(|word| ASSERTION_MACROS.contains(&word))
        };
        let fails = |&index: &usize| body.instructions[index].callee() == "__assert_fail";
        let failing = (0..lines.len()).filter(fails).map(|index| lines[index]);
        let assertion_lines = lines.iter().copied().filter(asserts).chain(failing).collect();
        Self {
            context,
            definition,
            body,
            function,
            source,
            emitter,
            steps: flow::expressions(context, body, &graph),
            graph,
            lines,
            first_line: function.count("line").unwrap_or(0) as u32,
            assertion_lines,
            sites: Vec::new(),
            roles: Vec::new(),
            edges: FxHashMap::default(),
            prologue: 0,
        }
    }

    /// The instructions of a block that probes may go at.
    pub fn probe_points_in(&self, block: usize) -> Vec<usize> {
        let can_probe = |&index: &usize| index >= self.prologue && self.lines[index] > 0;
        self.body.range_of(block).filter(can_probe).collect()
    }

    /// All of those, each with its block.
    pub fn probe_points(&self) -> Vec<(usize, usize)> {
        let of_block =
            |&block: &usize| self.probe_points_in(block).into_iter().map(move |at| (block, at));
        self.graph.order.iter().flat_map(of_block).collect()
    }

    /// `context` tells it from other sites with the same text.
    pub fn site(&mut self, kind: SiteKind, line: u32, text: &str, context: &str, role: u32) -> u32 {
        let tokens = Digest::of_parts([text, context]);
        self.sites.push(Site::new(kind, 0, line, text.to_owned(), tokens));
        self.roles.push(role);
        self.sites.len() as u32 - 1
    }

    /// A site that only counts its outcomes.
    pub fn counter(&mut self, kind: SiteKind, line: u32, text: &str) -> u32 {
        self.site(kind, line, text, "", role::COUNTER)
    }

    /// The sites of both operands, each with its role. The next site made must be their parent.
    pub fn operand_sites(&mut self, line: u32, sides: [(&IrExpr, u32); 2], whole: &str) -> u32 {
        let first = self.sites.len() as u32;
        for (kind, (expr, role)) in [SiteKind::Left, SiteKind::Right].into_iter().zip(sides) {
            let site = self.site(kind, line, &expr.text, whole, role) as usize;
            (self.sites[site].parent, self.sites[site].literal) =
                (Some(first + 2), expr.is_literal);
        }
        first
    }

    pub fn probe(
        &mut self,
        at: usize,
        rank: InsertRank,
        probe: Probe,
        site: u32,
        args: &[ProbeArg],
    ) {
        self.emitter.probe(at, rank, probe, &[&[ProbeArg::constant(site)], args].concat());
    }

    pub fn probe_before(&mut self, index: usize, probe: Probe, site: u32, words: &[ProbeArg]) {
        let at = self.body.instructions[index].span.start;
        self.probe(at, InsertRank::Before, probe, site, words);
    }

    pub fn probe_after(&mut self, index: usize, probe: Probe, site: u32, words: &[ProbeArg]) {
        self.probe(self.body.instructions[index].span.end, InsertRank::After, probe, site, words);
    }

    /// Adds an `alloca` at the function's start.
    pub fn allocate(&mut self, register: &str, operands: &str) {
        let start = self.body.instructions[0].span.start;
        let alloca = format!("  {register} = alloca {operands}\n");
        self.emitter.insert(start, InsertRank::Frame, alloca);
    }

    /// Where code goes that runs once an instruction has its result. None if an `invoke` returns to
    /// a block that others lead to as well.
    pub fn after(&self, block: usize, index: usize) -> Option<usize> {
        if index < self.body.last_index(block) {
            return Some(self.body.instructions[index].span.end);
        }
        let next = *self.graph.successors[block].first()?;
        (self.graph.predecessors[next].len() == 1).then(|| self.body.start_of(next))
    }

    /// A scalar in a register. Without a `kind` that fits, the IR's own type decides.
    pub fn observe(
        &mut self,
        operand: Operand,
        kind: Option<DiNode<'d>>,
        is_signed: bool,
    ) -> Option<ProbeValue> {
        let size = DataLayout::size_of_scalar(operand.kind)?;
        let is_integer = operand.kind.starts_with('i') && !operand.is_pointer();
        use TypeClass::{Bool, Char, Enum, Pointer, Signed, Unsigned};
        let fits = |kind: &DiNode| match kind.class() {
            Pointer => operand.is_pointer(),
            Bool | Signed | Unsigned | Char | Enum => is_integer && kind.size() == size,
            _ => false,
        };
        let (shapes, kind) = (&mut self.emitter.shapes, kind.filter(fits));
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
            true => self.emitter.stubs.address(operand),
            false => ProbeArg::number(operand, role == role::SIGNED)?,
        };
        Some(ProbeValue { word, role: role + shape * role::STEP })
    }

    /// A value of any type, by its address.
    pub fn observe_at(&mut self, address: Operand, kind: DiNode<'d>) -> ProbeValue {
        let role = role::OTHER + self.emitter.shapes.of(kind) * role::STEP;
        ProbeValue { word: self.emitter.stubs.address(address), role }
    }

    /// One that is null, or unreadable.
    pub fn observe_nothing(&mut self, form: Form) -> ProbeValue {
        let role = role::OTHER + self.emitter.shapes.scalar(form, 0) * role::STEP;
        ProbeValue { word: ProbeArg::constant(0), role }
    }
}
