//! Lists a method's operators, and replaces the one that is to be faulty.
//!
//! No jump is added or moved, and a probe counts the way that its jump then takes, so the lines
//! that follow from those counts stay true.

use runsayer_trace::{Mutation, Operator};

use super::Snippet;
use super::plan::Plan;
use crate::format::opcode::{IADD, IFNE, IMUL, ISHL, ISUB};
use crate::format::{Op, Operands, Relation, Type};

/// After the relations, as `Probes.java` knows them: one that never holds, and one that always does.
const NEVER: u8 = 6;

pub struct Jump {
    pub index: usize,
    pub operands: Operands,
    pub jumps_if: Relation,
    pub target: usize,
    /// What holds when the source's condition does.
    pub relation: Relation,
    pub compares: bool,
    pub text: String,
}

/// What a jump or its probe asks of the operands.
#[derive(Clone, Copy)]
pub struct Asking {
    pub relation: u8,
    /// A local, and the answer that counts while it is 1.
    overruled: Option<(u16, bool)>,
}

impl Jump {
    pub fn truth_when(&self, is_taken: bool) -> bool {
        (self.relation == self.jumps_if) == is_taken
    }

    /// Takes the operands, and leaves 1 or 0.
    fn answer(&self, plan: &mut Plan, asking: Asking) -> Snippet {
        let (start, objects) = (Snippet::default(), "(Ljava/lang/Object;Ljava/lang/Object;I)Z");
        let (pair, descriptor) = match self.operands {
            Operands::Ints => (start, "(III)Z"),
            Operands::IntAndZero => (start.number(0), "(III)Z"),
            Operands::Objects => (start, objects),
            Operands::ObjectAndNull => (start.null(), objects),
        };
        plan.call(asking.adjust(pair.number(asking.relation)), "holds", descriptor)
    }
}

impl Asking {
    fn of(relation: Relation) -> Self {
        Self { relation: relation as u8, overruled: None }
    }

    /// Corrects the number on the stack, whose low bits are the relation.
    pub fn adjust(self, pushed: Snippet) -> Snippet {
        let Some((local, answer)) = self.overruled else { return pushed };
        let step = NEVER + u8::from(answer) - self.relation;
        pushed.load(Type::Int, local).number(step).op(IMUL).op(IADD)
    }
}

/// By jump: what its probe must ask.
pub fn of_jumps(plan: &mut Plan, jumps: &[Jump]) -> Vec<Asking> {
    let mut askings: Vec<_> = jumps.iter().map(|it| Asking::of(it.relation)).collect();
    for (at, jump) in jumps.iter().enumerate() {
        let symbol = if jump.compares { jump.relation.symbol() } else { Operator::CONDITION };
        if let Some(replacement) = plan.operator(jump.index, symbol, &jump.text) {
            let named = Relation::ALL.into_iter().find(|it| it.symbol() == replacement);
            let relation = named.unwrap_or(jump.relation.opposite());
            let jumps_if = if jump.truth_when(true) { relation } else { relation.opposite() };
            let opcode = plan.code.family(jump.index) - jump.jumps_if as u8 + jumps_if as u8;
            (plan.edits.at[jump.index].opcode, askings[at]) = (Some(opcode), Asking::of(relation));
        }
        if let Some(pair) = jumps.get(at + 1).and_then(|next| connector(plan, jump, next)) {
            askings[at..at + 2].copy_from_slice(&pair);
        }
    }
    askings
}

/// With the other connector, the first jump is never taken. Where it would not have been either, it
/// now decides the second.
fn connector(plan: &mut Plan, first: &Jump, second: &Jump) -> Option<[Asking; 2]> {
    let is_straight = (first.index + 1..=second.index).all(|at| plan.flow.follows_directly(at));
    let skips_the_second = first.target == second.index + 1;
    (is_straight && (skips_the_second || first.target == second.target)).then_some(())?;
    let lines = [first, second].map(|it| plan.table.source_line(plan.code.lines[it.index]));
    let symbol = Operator::connector(if skips_the_second { "||" } else { "&&" }, &lines.concat())?;
    plan.operator(first.index, symbol, &format!("{} {symbol} {}", first.text, second.text))?;

    let decided = plan.scratch();
    plan.edits.new_locals = plan.edits.new_locals.saturating_add(1);
    plan.edits.prologue.extend(Snippet::default().number(0).store(Type::Int, decided).0);
    let overruled =
        |relation, answer| Asking { overruled: Some((decided, answer)), ..Asking::of(relation) };
    let pieces = [
        first
            .answer(plan, Asking::of(first.jumps_if.opposite()))
            .store(Type::Int, decided)
            .number(0),
        second.answer(plan, overruled(second.jumps_if, skips_the_second)),
    ];
    for (jump, piece) in [first, second].into_iter().zip(pieces) {
        plan.edits.at[jump.index].before.extend(piece.0);
        plan.edits.at[jump.index].opcode = Some(IFNE);
    }
    let passed = Asking { relation: NEVER + u8::from(first.truth_when(false)), overruled: None };
    Some([passed, overruled(second.relation, second.truth_when(skips_the_second))])
}

pub fn of_arithmetic(plan: &mut Plan) {
    for index in plan.open_instructions() {
        match *plan.code.op(index) {
            Op::Arithmetic(_, symbol) => binary(plan, index, symbol),
            Op::Increment(local, step) => increment(plan, index, local, step),
            _ => None,
        };
    }
}

fn binary(plan: &mut Plan, index: usize, symbol: &str) -> Option<()> {
    let result = plan.flow.output(index)?;
    let stores =
        |at| matches!(plan.code.op(at), Op::Store(..) | Op::PutField { .. } | Op::StoreElement(_));
    let line = plan.table.source_line(plan.code.lines[index]);
    let written = Operator::as_written(symbol, line, result.consumer.is_some_and(stores))?;
    let replacement = Mutation::bare(plan.operator(index, &written, &result.text)?);
    let of_its_type = plan.code.family(index) - for_ints(symbol)?;
    plan.edits.at[index].opcode = Some(for_ints(replacement)? + of_its_type);
    Some(())
}

/// The opcodes for other types follow this one.
fn for_ints(symbol: &str) -> Option<u8> {
    let nth = |symbols: &[&str]| symbols.iter().position(|&it| it == symbol).map(|at| at as u8);
    let arithmetic = nth(&["+", "-", "*", "/", "%"]).map(|at| IADD + at * (ISUB - IADD));
    arithmetic.or_else(|| nth(&["<<", ">>", ">>>", "&", "|", "^"]).map(|at| ISHL + 2 * at))
}

fn increment(plan: &mut Plan, index: usize, local: u16, step: i16) -> Option<()> {
    let (target, back) = (plan.flow.assigned(index)?, step.checked_neg()?);
    let (sign, line) =
        (if step < 0 { "-" } else { "+" }, plan.table.source_line(plan.code.lines[index]));
    let written = Operator::as_written(sign, line, true)?;
    let symbol = if written == sign { format!("{sign}=") } else { written };
    plan.operator(index, &symbol, &format!("{} {sign} {}", target.text, step.abs()))?;
    plan.edits.at[index]
        .before
        .extend(Snippet::default().increment(local, back).increment(local, back).0);
    Some(())
}
