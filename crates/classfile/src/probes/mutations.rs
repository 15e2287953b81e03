//! Lists a method's operators, and replaces the one that is to be faulty.
//!
//! No jump is added or moved, and a probe counts the way that its jump then takes, so the lines
//! that follow from those counts stay true.

use runsayer_trace::{Mutation, Operator};

use super::plan::MethodPlan;
use crate::format::opcode::{IADD, IFNE, IMUL, ISHL, ISUB};
use crate::format::{CompareOp, JumpOperands, Op, Snippet, Type};

/// After the relations, as `Probes.java` knows them: one that never holds, and one that always does.
const NEVER: u8 = 6;

pub struct ConditionalJump {
    pub index: usize,
    pub operands: JumpOperands,
    pub jumps_if: CompareOp,
    pub target: usize,
    /// What holds when the source's condition does.
    pub relation: CompareOp,
    pub compares: bool,
    pub text: String,
}

/// The relation that a jump or its probe evaluates on the operands.
#[derive(Clone, Copy)]
pub struct JumpPredicate {
    pub relation: u8,
    /// A local, and the answer that counts while it is 1.
    overruled: Option<(u16, bool)>,
}

impl ConditionalJump {
    pub fn truth_when(&self, is_taken: bool) -> bool {
        (self.relation == self.jumps_if) == is_taken
    }

    /// Takes the operands, and leaves 1 or 0.
    fn answer(&self, plan: &mut MethodPlan, predicate: JumpPredicate) -> Snippet {
        let (start, objects) = (Snippet::default(), "(Ljava/lang/Object;Ljava/lang/Object;I)Z");
        let (pair, descriptor) = match self.operands {
            JumpOperands::Ints => (start, "(III)Z"),
            JumpOperands::IntAndZero => (start.number(0), "(III)Z"),
            JumpOperands::Objects => (start, objects),
            JumpOperands::ObjectAndNull => (start.null(), objects),
        };
        plan.call(predicate.adjust(pair.number(predicate.relation)), ("holds", descriptor))
    }
}

impl JumpPredicate {
    fn of(relation: CompareOp) -> Self {
        Self { relation: relation as u8, overruled: None }
    }

    /// Corrects the number on the stack, whose low bits are the relation.
    pub fn adjust(self, pushed: Snippet) -> Snippet {
        let Some((local, answer)) = self.overruled else { return pushed };
        let step = NEVER + u8::from(answer) - self.relation;
        pushed.load(Type::Int, local).number(step).op(IMUL).op(IADD)
    }
}

/// By jump: what its probe must evaluate.
pub fn of_jumps(plan: &mut MethodPlan, jumps: &[ConditionalJump]) -> Vec<JumpPredicate> {
    let mut predicates: Vec<_> =
        jumps.iter().map(|jump| JumpPredicate::of(jump.relation)).collect();
    for (at, jump) in jumps.iter().enumerate() {
        let symbol = if jump.compares { jump.relation.symbol() } else { Operator::CONDITION };
        if let Some(replacement) = plan.operator(jump.index, symbol, &jump.text) {
            let named =
                CompareOp::ALL.into_iter().find(|relation| relation.symbol() == replacement);
            let relation = named.unwrap_or(jump.relation.opposite());
            let jumps_if = if jump.truth_when(true) { relation } else { relation.opposite() };
            let opcode = plan.code.base_opcode(jump.index) - jump.jumps_if as u8 + jumps_if as u8;
            (plan.edits.at[jump.index].opcode, predicates[at]) =
                (Some(opcode), JumpPredicate::of(relation));
        }
        if let Some(pair) = jumps.get(at + 1).and_then(|next| logical(plan, jump, next)) {
            predicates[at..at + 2].copy_from_slice(&pair);
        }
    }
    predicates
}

/// Swaps `&&` and `||`: the first jump is never taken. Where it would not have been either, it
/// now decides the second.
fn logical(
    plan: &mut MethodPlan,
    first: &ConditionalJump,
    second: &ConditionalJump,
) -> Option<[JumpPredicate; 2]> {
    let is_straight = (first.index + 1..=second.index).all(|at| plan.flow.follows_directly(at));
    let skips_the_second = first.target == second.index + 1;
    (is_straight && (skips_the_second || first.target == second.target)).then_some(())?;
    let lines = [first, second].map(|jump| plan.source_at(jump.index));
    let symbol = Operator::logical(if skips_the_second { "||" } else { "&&" }, &lines.concat())?;
    plan.operator(first.index, symbol, &format!("{} {symbol} {}", first.text, second.text))?;

    let decided = plan.new_local();
    let overruled = |relation, answer| JumpPredicate {
        overruled: Some((decided, answer)),
        ..JumpPredicate::of(relation)
    };
    let first_falls_through = first.answer(plan, JumpPredicate::of(first.jumps_if.opposite()));
    let pieces = [
        first_falls_through.store(Type::Int, decided).number(0),
        second.answer(plan, overruled(second.jumps_if, skips_the_second)),
    ];
    for (jump, piece) in [first, second].into_iter().zip(pieces) {
        plan.edits.at[jump.index].before.extend(piece.0);
        plan.edits.at[jump.index].opcode = Some(IFNE);
    }
    let passed =
        JumpPredicate { relation: NEVER + u8::from(first.truth_when(false)), overruled: None };
    Some([passed, overruled(second.relation, second.truth_when(skips_the_second))])
}

pub fn of_arithmetic(plan: &mut MethodPlan) {
    for index in plan.probe_points() {
        match *plan.code.op(index) {
            Op::Arithmetic(_, symbol) => binary(plan, index, symbol),
            Op::Increment(local, step) => increment(plan, index, local, step),
            _ => None,
        };
    }
}

fn binary(plan: &mut MethodPlan, index: usize, symbol: &str) -> Option<()> {
    let result = plan.flow.output(index)?;
    let stores =
        |at| matches!(plan.code.op(at), Op::Store(..) | Op::PutField { .. } | Op::StoreElement(_));
    let line = plan.source_at(index);
    let written = Operator::as_written(symbol, line, result.consumer.is_some_and(stores))?;
    let replacement = Mutation::bare(plan.operator(index, &written, &result.text)?);
    let of_its_type = plan.code.base_opcode(index) - for_ints(symbol)?;
    plan.edits.at[index].opcode = Some(for_ints(replacement)? + of_its_type);
    Some(())
}

/// The opcodes for other types follow this one.
fn for_ints(symbol: &str) -> Option<u8> {
    let nth =
        |symbols: &[&str]| symbols.iter().position(|&known| known == symbol).map(|at| at as u8);
    let arithmetic = nth(&["+", "-", "*", "/", "%"]).map(|at| IADD + at * (ISUB - IADD));
    arithmetic.or_else(|| nth(&["<<", ">>", ">>>", "&", "|", "^"]).map(|at| ISHL + 2 * at))
}

fn increment(plan: &mut MethodPlan, index: usize, local: u16, step: i16) -> Option<()> {
    let (target, back) = (plan.flow.assigned(index)?, step.checked_neg()?);
    let (sign, line) = (if step < 0 { "-" } else { "+" }, plan.source_at(index));
    let written = Operator::as_written(sign, line, true)?;
    let symbol = if written == sign { format!("{sign}=") } else { written };
    plan.operator(index, &symbol, &format!("{} {sign} {}", target.text, step.abs()))?;
    let reversal = Snippet::default().increment(local, back).increment(local, back);
    plan.edits.at[index].before.extend(reversal.0);
    Some(())
}
