//! Moves the probes that were chosen for a class into JaCoCo's copy of it.
//!
//! JaCoCo must see the class as it was compiled, or its report will not match. Sites must be those
//! of that class too, or an oracle would not carry over. JaCoCo keeps every instruction, in order.
//! It adds a prologue that puts an array in a new local after the parameters, and stores into that
//! array. Where it counts a conditional jump or a switch's arm, it goes by way of an added `goto`,
//! and a conditional jump is inverted to skip that.

use std::ops::Range;

use crate::format::{
    Bytecode, CatchAll, ClassFile, CodeEdits, Error, NewConstants, Op, Result, Snippet, decode,
};

const INITIALISER: &str = "$jacocoInit";
/// Loading the array, the index and `true`, and storing.
const INSTRUCTIONS_OF_A_STORE: usize = 4;
const IFEQ: u8 = 153;
const IFNULL: u8 = 198;

/// Whether JaCoCo has rewritten it.
pub fn has_coverage(class: &ClassFile) -> bool {
    class.methods.iter().any(|method| method.name == INITIALISER)
}

/// Whether `covered` is what JaCoCo made of `compiled`, in a form that probes can be moved into.
pub fn is_covered_copy(covered: &ClassFile, compiled: &ClassFile) -> bool {
    let is_found = |method| match Bytecode::of(compiled, method) {
        Ok(code) => code.is_none_or(|code| CoveredCode::find(covered, &code).is_ok()),
        Err(_) => false,
    };
    !has_coverage(compiled) && compiled.methods.iter().all(is_found)
}

/// A method in JaCoCo's copy, and where the compiled code lies in it.
pub struct CoveredCode<'c> {
    pub code: Bytecode<'c>,
    /// Among the methods of its class.
    pub position: usize,
    /// By compiled instruction.
    places: Vec<usize>,
    /// The locals from this one on have moved up, and by how much.
    first_moved: u16,
    shift: u16,
}

impl<'c> CoveredCode<'c> {
    pub fn find(covered: &'c ClassFile, compiled: &Bytecode) -> Result<Self> {
        let wanted = compiled.method;
        let position = covered.position_of(wanted).ok_or(Error::Malformed)?;
        let code = Bytecode::of(covered, &covered.methods[position])?.ok_or(Error::Malformed)?;
        let sizes = compiled.signature.parameters.iter().map(|kind| kind.size());
        let first_moved = u16::from(!wanted.is_static()) + sizes.sum::<u16>();
        let shift = code.max_locals.checked_sub(compiled.max_locals).ok_or(Error::Malformed)?;
        let places = align(compiled, &code).ok_or(Error::Malformed)?;
        let found = Self { code, position, places, first_moved, shift };
        let is_same = (0..compiled.len()).all(|index| found.matches(compiled, index));
        if is_same { Ok(found) } else { Err(Error::Malformed) }
    }

    fn moved(&self, local: u16) -> u16 {
        if local < self.first_moved { local } else { local.saturating_add(self.shift) }
    }

    fn matches(&self, compiled: &Bytecode, index: usize) -> bool {
        let place = self.places[index];
        let (before, now) = (compiled.base_opcode(index), self.code.base_opcode(place));
        match (compiled.op(index), self.code.op(place)) {
            (Op::If(..), Op::If(..)) => now == before || now == inverted(before),
            (Op::Load(_, before), Op::Load(_, now))
            | (Op::Store(_, before), Op::Store(_, now))
            | (Op::Increment(before, _), Op::Increment(now, _)) => self.moved(*before) == *now,
            _ => now == before,
        }
    }

    /// As [`CodeEdits::apply`], for edits to the compiled code.
    pub fn apply(
        &self,
        compiled: &Bytecode,
        edits: &CodeEdits,
        additions: &mut NewConstants,
    ) -> Result<Vec<u8>> {
        let mut moved = CodeEdits {
            prologue: self.renumbered(&edits.prologue)?,
            new_locals: edits.new_locals,
            ..CodeEdits::none(&self.code)
        };
        for (index, (added, &place)) in edits.at.iter().zip(&self.places).enumerate() {
            let there = &mut moved.at[place];
            there.from_above = self.renumbered(&added.from_above)?;
            there.on_arrival = self.renumbered(&added.on_arrival)?;
            there.before = self.renumbered(&added.before)?;
            there.after = self.renumbered(&added.after)?;
            let is_inverted = compiled.base_opcode(index) != self.code.base_opcode(place);
            there.opcode = if is_inverted { added.opcode.map(inverted) } else { added.opcode };
        }
        for CatchAll { covers, is_before_super, code } in &edits.catch_alls {
            let place =
                |range: &Range<usize>| self.places[range.start]..self.places[range.end - 1] + 1;
            let (covers, code) = (covers.iter().map(place).collect(), self.renumbered(code)?);
            moved.catch_alls.push(CatchAll { covers, is_before_super: *is_before_super, code });
        }
        moved.apply(&self.code, additions)
    }

    fn renumbered(&self, piece: &[u8]) -> Result<Vec<u8>> {
        let mut out = Snippet::default();
        for instruction in decode(piece)? {
            out = match instruction.op {
                Op::Load(kind, local) => out.load(kind, self.moved(local)),
                Op::Store(kind, local) => out.store(kind, self.moved(local)),
                Op::Increment(local, step) => out.increment(self.moved(local), step),
                _ => piece[instruction.span].iter().fold(out, |out, &byte| out.op(byte)),
            };
        }
        Ok(out.0)
    }
}

/// By compiled instruction: its place in the covered code. None if their numbers do not add up.
fn align(compiled: &Bytecode, covered: &Bytecode) -> Option<Vec<usize>> {
    let (prologue_end, array) = covered.ops().find_map(|(index, op)| match op {
        Op::Store(_, local) => Some((index, *local)),
        _ => None,
    })?;
    let (mut kept, mut at) = (Vec::new(), prologue_end + 1);
    while at < covered.len() {
        if matches!(covered.op(at), Op::Load(_, local) if *local == array) {
            at += INSTRUCTIONS_OF_A_STORE;
        } else {
            kept.push(at);
            at += 1;
        }
    }
    let is_goto = |code: &Bytecode, index: usize| matches!(code.op(index), Op::Goto(_));
    let (mut places, mut rest) = (Vec::new(), kept.as_slice());
    for (index, op) in compiled.ops() {
        places.push(*rest.split_off_first()?);
        if matches!(op, Op::If(..) | Op::Switch { .. }) {
            let own = (index + 1..compiled.len()).take_while(|&next| is_goto(compiled, next));
            let all = rest.iter().take_while(|&&next| is_goto(covered, next));
            rest = &rest[all.count().checked_sub(own.count())?..];
        }
    }
    rest.is_empty().then_some(places)
}

/// The conditional jump that is taken whenever this one is not.
fn inverted(opcode: u8) -> u8 {
    let first_of_its_kind = if opcode >= IFNULL { IFNULL } else { IFEQ };
    first_of_its_kind + ((opcode - first_of_its_kind) ^ 1)
}
