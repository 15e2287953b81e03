//! The sites and edits of one method, while they are being chosen.

use runsayer_trace::{Digest, Mutation, Operator, Outcome, Site, SiteKind};
use rustc_hash::FxHashMap;

use super::{SLOT_STEP, Snippet};
use crate::flow::{Flow, Term};
use crate::format::{Additions, Checkpoint, Code, Edits, Type};

/// The bits of [`super::Instrumented::traits`], as `Unit.java` knows them.
pub mod traits {
    pub const BOOL: u8 = 1;
    pub const CHAR: u8 = 2;
    pub const CONSTRUCTOR: u8 = 4;
    pub const HAS_OPERANDS: u8 = 8;
}

const MOST_LINES_TO_A_DECLARATION: u32 = 8;
pub const PROBES: &str = "java/runsayer/Probes";

/// What all of a class's methods add to.
pub struct Table<'s> {
    pub additions: Additions,
    pub sites: Vec<Site>,
    pub traits: Vec<u8>,
    pub operators: Vec<Operator>,
    fault: Option<&'s Mutation>,
    source_lines: Vec<&'s str>,
    /// The constants of the probes' methods, by name and descriptor.
    probes: FxHashMap<(&'static str, &'static str), u16>,
}

impl<'s> Table<'s> {
    pub fn new(additions: Additions, source: &'s str, fault: Option<&'s Mutation>) -> Self {
        let (sites, traits, operators, probes) = Default::default();
        let source_lines = source.lines().collect();
        Self { additions, sites, traits, operators, fault, source_lines, probes }
    }

    pub fn restore(&mut self, constants: Checkpoint, sites: usize, function: u32) {
        self.operators.retain(|it| it.function != function);
        self.additions.restore(constants);
        self.sites.truncate(sites);
        self.traits.truncate(sites);
        self.probes.clear();
    }

    /// Where a method is declared. Its class has only the line of its first statement.
    pub fn declaration(&self, code: &Code, first_line: u32) -> u32 {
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

/// Which counter tells how often control passed a point.
pub type Counter = (u32, Outcome);

pub struct Plan<'p, 's> {
    pub code: &'p Code<'p>,
    pub flow: &'p Flow,
    pub table: &'p mut Table<'s>,
    pub edits: Edits,
    function: u32,
    silent: Vec<bool>,
    /// By instruction.
    pub is_in_loop: Vec<bool>,
    /// By conditional jump: what counts it being taken, and not.
    pub jumps: FxHashMap<usize, [Counter; 2]>,
    /// By instruction: what counts every arrival at it.
    pub arrivals: FxHashMap<usize, Counter>,
}

impl<'p, 's> Plan<'p, 's> {
    pub fn new(
        code: &'p Code<'p>,
        flow: &'p Flow,
        function: u32,
        silent: Vec<bool>,
        table: &'p mut Table<'s>,
    ) -> Self {
        let edits = Edits { new_locals: 1, ..Edits::none(code) };
        let (jumps, arrivals) = Default::default();
        Self {
            code,
            flow,
            table,
            edits,
            function,
            silent,
            is_in_loop: vec![false; code.len()],
            jumps,
            arrivals,
        }
    }

    /// Whether probes may go at this instruction.
    pub fn is_open(&self, index: usize) -> bool {
        self.flow.step(index).is_some() && !self.silent[index]
    }

    pub fn open_instructions(&self) -> Vec<usize> {
        (0..self.code.len()).filter(|&index| self.is_open(index)).collect()
    }

    /// The local that holds what entering the method returned. Loops' locals follow it.
    pub fn token(&self) -> u16 {
        self.code.max_locals
    }

    /// A local that is free between instructions, once all loops have theirs.
    pub fn scratch(&self) -> u16 {
        self.code.max_locals.saturating_add(self.edits.new_locals)
    }

    /// `tokens` tells it from other sites with the same text, and does not depend on layout.
    pub fn site(&mut self, kind: SiteKind, index: usize, text: &str, tokens: &[u8]) -> u32 {
        let lines = &self.code.lines[index..];
        self.table.sites.push(Site {
            kind,
            function: self.function,
            line: lines.iter().copied().find(|&line| line > 0).unwrap_or(0),
            text: Term::new(Type::Object, text).text,
            tokens: Digest::of_parts([self.code.method.descriptor.as_bytes(), tokens]),
            ordinal: 0,
            parent: None,
            literal: false,
            leads_to: Vec::new(),
            uses: Vec::new(),
            anchor: if kind.follows_layout() { index as u32 } else { 0 },
        });
        self.table.traits.push(0);
        self.table.sites.len() as u32 - 1
    }

    /// Lists an operator, and gives its replacement if it is the faulty one.
    pub fn operator(&mut self, index: usize, symbol: &str, text: &str) -> Option<&'s str> {
        let (number, line) = (self.table.operators.len() as u64, self.code.lines[index]);
        let (function, symbol, text) = (self.function, symbol.to_owned(), text.to_owned());
        self.table.operators.push(Operator { number, function, line, symbol, text });
        self.table.fault.filter(|it| it.operator == number).map(|it| it.replacement.as_str())
    }

    /// A site that observes `term`, as part of the code `context`.
    pub fn value_site(&mut self, kind: SiteKind, index: usize, term: &Term, context: &str) -> u32 {
        let site =
            self.site(kind, index, &term.text, format!("{} {context}", term.text).as_bytes());
        self.table.sites[site as usize].literal = term.is_literal();
        self.table.traits[site as usize] = match term.kind {
            Type::Bool => traits::BOOL,
            Type::Char => traits::CHAR,
            _ => 0,
        };
        site
    }

    /// The sites of both operands. The next site made must be their parent.
    pub fn operand_sites(&mut self, index: usize, [left, right]: [&Term; 2], whole: &str) {
        let parent = self.table.sites.len() as u32 + 2;
        for (kind, term) in [(SiteKind::Left, left), (SiteKind::Right, right)] {
            let site = self.value_site(kind, index, term, whole);
            self.table.sites[site as usize].parent = Some(parent);
        }
    }

    /// Calls a method of `Probes.java` with what `start` has pushed.
    pub fn call(
        &mut self,
        start: Snippet,
        name: &'static str,
        descriptor: &'static str,
    ) -> Snippet {
        let Table { probes, additions, .. } = self.table;
        let method = probes.entry((name, descriptor));
        start.invoke(*method.or_insert_with(|| additions.method(PROBES, name, descriptor)))
    }

    /// Pushes a site's constant, with `detail` in its low bits.
    pub fn push_site(&mut self, start: Snippet, site: u32, detail: u8) -> Snippet {
        start.constant(self.table.additions.integer(site * SLOT_STEP + u32::from(detail)))
    }

    /// Calls a probe with what `start` has pushed, then the site and the token.
    pub fn probe(
        &mut self,
        start: Snippet,
        (name, descriptor): (&'static str, &'static str),
        (site, detail): (u32, u8),
    ) -> Vec<u8> {
        let pushed = self.push_site(start, site, detail).load(Type::Int, self.token());
        self.call(pushed, name, descriptor).0
    }

    /// Calls a probe that takes one value, which `start` has pushed.
    pub fn observe(
        &mut self,
        start: Snippet,
        name: &'static str,
        kind: Type,
        site: u32,
    ) -> Vec<u8> {
        let descriptor = match kind.on_stack() {
            Type::Int | Type::Long => "(JII)V",
            Type::Float | Type::Double => "(DII)V",
            _ => "(Ljava/lang/Object;II)V",
        };
        self.probe(start.widen(kind), (name, descriptor), (site, self.table.traits[site as usize]))
    }

    /// Calls a probe with copies of the two values on top of the stack.
    pub fn observe_pair(&mut self, name: &'static str, kind: Type, site: (u32, u8)) -> Vec<u8> {
        let pair = Snippet::default().copy_pair(kind, self.scratch());
        self.probe(pair, (name, pair_descriptor(kind)), site)
    }

    /// Counts each arrival at an instruction as this outcome of the site.
    pub fn count_arrivals(&mut self, index: usize, (site, outcome): Counter) {
        let probe = self.probe(Snippet::default(), ("count", "(II)V"), (site, outcome.0));
        self.edits.at[index].on_arrival.extend(probe);
        self.arrivals.insert(index, (site, outcome));
    }
}
