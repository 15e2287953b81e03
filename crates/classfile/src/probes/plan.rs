//! What the probes of a class and of each method are collected in, and where probes may go.

use runsayer_trace::compiled::{SiteCounter, shortened};
use runsayer_trace::{Digest, Mutation, Operator, Site, SiteKind};
use rustc_hash::FxHashMap;

use crate::flow::{JvmExpr, StackFlow};
use crate::format::{Bytecode, CodeEdits, NewConstants, Op, PoolCheckpoint, Snippet, Type};
use crate::hooks::PROBES;

/// The bits of [`super::ProbedClass::traits`], as `Unit.java` knows them.
pub mod traits {
    pub const BOOL: u8 = 1;
    pub const CHAR: u8 = 2;
    pub const CONSTRUCTOR: u8 = 4;
    pub const HAS_OPERANDS: u8 = 8;
}

const MOST_LINES_TO_A_DECLARATION: u32 = 8;
/// A probe's constant is its site's slot times this, plus what the probe needs to know.
pub const SLOT_STEP: u32 = 8;

/// The name and the descriptor of a method of `Probes.java`.
type ProbeMethod = (&'static str, &'static str);

/// What all of a class's methods add to.
pub struct ClassTables<'s> {
    pub additions: NewConstants,
    pub sites: Vec<Site>,
    pub traits: Vec<u8>,
    pub operators: Vec<Operator>,
    fault: Option<&'s Mutation>,
    source_lines: Vec<&'s str>,
    /// The constants of the probes' methods.
    probes: FxHashMap<ProbeMethod, u16>,
}

impl<'s> ClassTables<'s> {
    pub fn new(additions: NewConstants, source: &'s str, fault: Option<&'s Mutation>) -> Self {
        let (sites, traits, operators, probes) = Default::default();
        let source_lines = source.lines().collect();
        Self { additions, sites, traits, operators, fault, source_lines, probes }
    }

    pub fn restore(&mut self, constants: PoolCheckpoint, sites: usize, function: u32) {
        self.operators.retain(|operator| operator.function != function);
        self.additions.restore(constants);
        self.sites.truncate(sites);
        self.traits.truncate(sites);
        self.probes.clear();
    }

    /// Where a method is declared. Its class has only the line of its first statement.
    pub fn declaration(&self, code: &Bytecode, first_line: u32) -> u32 {
        let own_class = code.class.name().rsplit(['/', '$']).next().unwrap_or_default();
        let name = if code.method.is_constructor() { own_class } else { &code.method.name };
        let declares = |&line: &u32| {
            let text = self.source_line(line);
            let is_named = |(at, _)| text[..at].ends_with(' ') || at == 0;
            !text.starts_with(['*', '/']) && text.match_indices(&format!("{name}(")).any(is_named)
        };
        // The first line itself may hold a call of the same name, so it counts only if it opens a body.
        let opens = |&line: &u32| line < first_line || self.source_line(line).contains('{');
        let lines = (first_line.saturating_sub(MOST_LINES_TO_A_DECLARATION)..=first_line).rev();
        let code_on = |line| self.source_line(line).split("//").next().unwrap_or_default().trim();
        let mut within =
            lines.take_while(|&line| line == first_line || !code_on(line).ends_with('}'));
        within.find(|line| declares(line) && opens(line)).unwrap_or(first_line)
    }

    /// Empty if the source is not known.
    pub fn source_line(&self, line: u32) -> &'s str {
        self.source_lines.get((line as usize).wrapping_sub(1)).map_or("", |line| line.trim())
    }
}

/// Of a probe that takes two values.
pub fn pair_descriptor(kind: Type) -> &'static str {
    match kind.on_stack() {
        Type::Int => "(IIII)V",
        Type::Long => "(JJII)V",
        Type::Float => "(FFII)V",
        Type::Double => "(DDII)V",
        _ => "(Ljava/lang/Object;Ljava/lang/Object;II)V",
    }
}

/// The sites and edits of one method, while they are being chosen.
pub struct MethodPlan<'p, 's> {
    pub code: &'p Bytecode<'p>,
    pub flow: &'p StackFlow,
    pub table: &'p mut ClassTables<'s>,
    pub edits: CodeEdits,
    function: u32,
    skipped: Vec<bool>,
    /// By instruction.
    pub is_in_loop: Vec<bool>,
    /// By conditional jump: what counts it being taken, and not.
    pub jumps: FxHashMap<usize, [SiteCounter; 2]>,
    /// By instruction: what counts every arrival at it.
    pub arrivals: FxHashMap<usize, SiteCounter>,
}

impl<'p, 's> MethodPlan<'p, 's> {
    pub fn new(
        code: &'p Bytecode<'p>,
        flow: &'p StackFlow,
        function: u32,
        ignores_assertions: bool,
        table: &'p mut ClassTables<'s>,
    ) -> Self {
        let edits = CodeEdits { new_locals: 1, ..CodeEdits::none(code) };
        let skipped = skipped_instructions(code, flow, ignores_assertions);
        let (is_in_loop, (jumps, arrivals)) = (vec![false; code.len()], Default::default());
        Self { code, flow, table, edits, function, skipped, is_in_loop, jumps, arrivals }
    }

    /// Whether probes may go at this instruction.
    pub fn can_probe(&self, index: usize) -> bool {
        self.flow.step(index).is_some() && !self.skipped[index]
    }

    pub fn probe_points(&self) -> Vec<usize> {
        (0..self.code.len()).filter(|&index| self.can_probe(index)).collect()
    }

    /// The local that holds what entering the method returned. Loops' locals follow it.
    pub fn token(&self) -> u16 {
        self.code.max_locals
    }

    /// A local that is free between instructions, once all loops have theirs.
    pub fn scratch(&self) -> u16 {
        self.code.max_locals.saturating_add(self.edits.new_locals)
    }

    /// A further `int` local that lasts through the method, and starts as 0.
    pub fn new_local(&mut self) -> u16 {
        let local = self.scratch();
        self.edits.new_locals = self.edits.new_locals.saturating_add(1);
        self.edits.prologue.extend(Snippet::default().number(0).store(Type::Int, local).0);
        local
    }

    /// The source line of an instruction.
    pub fn source_at(&self, index: usize) -> &'s str {
        self.table.source_line(self.code.lines[index])
    }

    /// `tokens` tells it from other sites with the same text, and does not depend on layout.
    pub fn site(&mut self, kind: SiteKind, index: usize, text: &str, tokens: &[u8]) -> u32 {
        let line = self.code.lines[index..].iter().copied().find(|&line| line > 0).unwrap_or(0);
        let tokens = Digest::of_parts([self.code.method.descriptor.as_bytes(), tokens]);
        let site = Site::new(kind, self.function, line, shortened(text.into()), tokens);
        let anchor = if kind.follows_layout() { index as u32 } else { 0 };
        self.table.sites.push(Site { anchor, ..site });
        self.table.traits.push(0);
        self.table.sites.len() as u32 - 1
    }

    /// Lists an operator, and gives its replacement if it is the faulty one.
    pub fn operator(&mut self, index: usize, symbol: &str, text: &str) -> Option<&'s str> {
        let (number, line) = (self.table.operators.len() as u64, self.code.lines[index]);
        let (function, symbol, text) = (self.function, symbol.to_owned(), text.to_owned());
        self.table.operators.push(Operator { number, function, line, symbol, text });
        let fault = self.table.fault.filter(|fault| fault.operator == number)?;
        Some(&fault.replacement)
    }

    /// A site that observes `expr`, as part of the code `whole`.
    pub fn value_site(&mut self, kind: SiteKind, index: usize, expr: &JvmExpr, whole: &str) -> u32 {
        let site = self.site(kind, index, &expr.text, format!("{} {whole}", expr.text).as_bytes());
        self.table.sites[site as usize].literal = expr.is_literal();
        self.table.traits[site as usize] = match expr.kind {
            Type::Bool => traits::BOOL,
            Type::Char => traits::CHAR,
            _ => 0,
        };
        site
    }

    /// The sites of both operands. The next site made must be their parent.
    pub fn operand_sites(&mut self, index: usize, [left, right]: [&JvmExpr; 2], whole: &str) {
        let parent = self.table.sites.len() as u32 + 2;
        for (kind, expr) in [(SiteKind::Left, left), (SiteKind::Right, right)] {
            let site = self.value_site(kind, index, expr, whole);
            self.table.sites[site as usize].parent = Some(parent);
        }
    }

    /// Calls a method of `Probes.java` with what `push` leaves on the stack.
    pub fn call(&mut self, push: Snippet, method: ProbeMethod) -> Snippet {
        let ClassTables { probes, additions, .. } = self.table;
        let add = |&(name, descriptor): &ProbeMethod| additions.method(PROBES, name, descriptor);
        push.invoke(*probes.entry(method).or_insert_with_key(add))
    }

    /// Pushes a site's constant, with `detail` in its low bits.
    pub fn push_site(&mut self, push: Snippet, site: u32, detail: u8) -> Snippet {
        push.constant(self.table.additions.integer(site * SLOT_STEP + u32::from(detail)))
    }

    /// Calls a probe with what `push` leaves on the stack, then the site and the token.
    pub fn probe(&mut self, push: Snippet, method: ProbeMethod, site: u32, detail: u8) -> Vec<u8> {
        let pushed = self.push_site(push, site, detail).load(Type::Int, self.token());
        self.call(pushed, method).0
    }

    /// Calls a probe that takes one value, which `push` leaves on the stack.
    pub fn observe(&mut self, push: Snippet, name: &'static str, kind: Type, site: u32) -> Vec<u8> {
        let descriptor = match kind.on_stack() {
            Type::Int | Type::Long => "(JII)V",
            Type::Float | Type::Double => "(DII)V",
            _ => "(Ljava/lang/Object;II)V",
        };
        self.probe(push.widen(kind), (name, descriptor), site, self.table.traits[site as usize])
    }

    /// Calls a probe with copies of the two values on top of the stack.
    pub fn observe_pair(&mut self, name: &'static str, kind: Type, site: u32, bits: u8) -> Vec<u8> {
        let pair = Snippet::default().copy_pair(kind, self.scratch());
        self.probe(pair, (name, pair_descriptor(kind)), site, bits)
    }

    /// Counts each arrival at an instruction as this outcome of the site.
    pub fn count_arrivals(&mut self, index: usize, (site, outcome): SiteCounter) {
        let probe = self.probe(Snippet::default(), ("count", "(II)V"), site, outcome.0);
        self.edits.at[index].on_arrival.extend(probe);
        self.arrivals.insert(index, (site, outcome));
    }
}

/// The static field through which `assert` is switched off.
const ASSERTION_SWITCH: &str = "$assertionsDisabled";

/// By instruction: whether it gets no probes, as in assertions and code that only the compiler sees.
fn skipped_instructions(code: &Bytecode, flow: &StackFlow, ignores_assertions: bool) -> Vec<bool> {
    let mut skipped = vec![false; code.len()];
    // A handler that covers itself releases a lock. If a probe threw there, it would never end.
    for handler in code.handlers.iter().filter(|handler| handler.covers.contains(&handler.start)) {
        skipped[handler.start..handler.covers.end].fill(true);
    }
    for (index, op) in code.ops().filter(|&(index, _)| flow.step(index).is_some()) {
        match op {
            Op::If(..) if reads_the_switch(flow, index.saturating_sub(1)) => skipped[index] = true,
            Op::Throw if ignores_assertions && throws_assertion_error(flow, index) => {
                skipped[start_of_check(code, flow, index)..=index].fill(true);
            }
            _ => {}
        }
    }
    skipped
}

fn reads_the_switch(flow: &StackFlow, index: usize) -> bool {
    flow.output(index).is_some_and(|expr| expr.text.ends_with(ASSERTION_SWITCH))
}

fn throws_assertion_error(flow: &StackFlow, index: usize) -> bool {
    let [thrown] = flow.inputs(index);
    let class = thrown.text.strip_prefix("new ").and_then(|rest| rest.split('(').next());
    class.is_some_and(|class| class.contains("Assertion") && class.ends_with("Error"))
}

/// Goes back from a throw, over the conditions that only decide whether it happens.
fn start_of_check(code: &Bytecode, flow: &StackFlow, throw: usize) -> usize {
    let mut start = throw;
    while start > 0 && !reads_the_switch(flow, start) {
        let is_part = match (code.op(start - 1), flow.step(start - 1)) {
            (Op::If(.., target), _) => (start..=throw + 1).contains(target),
            (_, step) => step.is_some_and(|step| !step.leaves_stack_empty),
        };
        if !is_part {
            break;
        }
        start -= 1;
    }
    start
}
