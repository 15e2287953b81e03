//! Probes for conditional jumps and switches.

use std::collections::BTreeMap;

use runsayer_trace::{Outcome, SiteKind};

use super::mutations::{self, ConditionalJump, JumpPredicate};
use super::plan::{MethodPlan, pair_descriptor, traits};
use crate::flow::JvmExpr;
use crate::format::{Bytecode, CompareOp, JumpOperands, Op, Snippet, Type};

/// A probe gets the operands of a conditional jump, and makes the comparison itself.
pub fn add_jumps(plan: &mut MethodPlan, with_operands: bool) {
    let jumps_when_true = polarities(plan.code);
    let (mut jumps, mut tests) = (Vec::new(), Vec::new());
    for index in plan.probe_points() {
        let Op::If(operands, jumps_if, target) = *plan.code.op(index) else { continue };
        let as_written = if jumps_when_true[index] { jumps_if } else { jumps_if.opposite() };
        let Some(test) = JumpTest::at(plan, index, as_written) else { continue };
        let (relation, compares) = (test.relation, !matches!(test.form, TestForm::Truth(_)));
        let text = test.text();
        jumps.push(ConditionalJump { index, operands, jumps_if, target, relation, compares, text });
        tests.push(test);
    }
    let predicates = mutations::of_jumps(plan, &jumps);
    for ((jump, test), predicate) in jumps.iter().zip(tests).zip(predicates) {
        let site = test.add(plan, jump, predicate, with_operands);
        let outcome = |truth: bool| (site, Outcome(truth.into()));
        plan.jumps.insert(jump.index, [true, false].map(|taken| outcome(jump.truth_when(taken))));
    }
}

/// By instruction: whether the source's condition probably holds when the jump is taken. Either
/// answer gives true facts; the right one gives the words that the user wrote.
fn polarities(code: &Bytecode) -> Vec<bool> {
    let mut jumps_when_true = vec![false; code.len()];
    for (index, op) in code.ops().rev() {
        let Op::If(.., target) = *op else { continue };
        // In `a || b`, the jump for `a` goes where `b` falls through.
        let last = target.saturating_sub(1);
        let joins_another = last > index && matches!(code.op(last), Op::If(..));
        jumps_when_true[index] = target <= index || joins_another && !jumps_when_true[last];
    }
    jumps_when_true
}

/// What a conditional jump tests.
struct JumpTest {
    /// What holds when the outcome is true.
    relation: CompareOp,
    form: TestForm,
}

enum TestForm {
    Truth(JvmExpr),
    Null(JvmExpr),
    WithZero(JvmExpr),
    Pair { at: usize, kind: Type, operands: [JvmExpr; 2] }, // On the stack before instruction `at`.
}

impl JumpTest {
    fn at(plan: &MethodPlan, index: usize, relation: CompareOp) -> Option<Self> {
        let Op::If(operands, ..) = *plan.code.op(index) else { return None };
        let [last] = plan.flow.inputs(index);
        let pair = |at, kind| {
            let [left, right] = plan.flow.inputs(at);
            let operands = [left.typed_as(right.kind), right.typed_as(left.kind)];
            let can_be_observed = operands.iter().all(JvmExpr::can_be_observed);
            can_be_observed.then_some(TestForm::Pair { at, kind, operands })
        };
        let before = plan.flow.follows_directly(index).then(|| plan.code.op(index - 1));
        let (relation, form) = match (operands, before) {
            _ if !last.can_be_observed() => return None,
            (JumpOperands::Ints, _) => (relation, pair(index, Type::Int)?),
            (JumpOperands::Objects, _) => (relation, pair(index, Type::Object)?),
            (JumpOperands::ObjectAndNull, _) => (relation, TestForm::Null(last.clone())),
            (_, Some(&Op::Compare { kind: Type::Long, .. })) => {
                (relation, pair(index - 1, Type::Long)?)
            }
            (_, Some(&Op::Compare { kind, is_nan_greater })) => {
                (false_for_nan(relation, is_nan_greater), pair(index - 1, kind)?)
            }
            _ if last.kind == Type::Bool && relation as u8 <= CompareOp::Unequal as u8 => {
                (CompareOp::Unequal, TestForm::Truth(last.clone()))
            }
            _ => (relation, TestForm::WithZero(last.clone())),
        };
        Some(Self { relation, form })
    }

    fn text(&self) -> String {
        let compared = |left: &JvmExpr, right: &JvmExpr| {
            left.binary(Type::Bool, self.relation.symbol(), right).text
        };
        match &self.form {
            TestForm::Truth(expr) => expr.text.clone(),
            TestForm::Null(expr) => compared(expr, &JvmExpr::new(Type::Object, "null")),
            TestForm::WithZero(expr) => compared(expr, &JvmExpr::literal(Type::Int, "0")),
            TestForm::Pair { operands: [left, right], .. } => compared(left, right),
        }
    }

    fn add(
        &self,
        plan: &mut MethodPlan,
        jump: &ConditionalJump,
        predicate: JumpPredicate,
        with_operands: bool,
    ) -> u32 {
        let (index, text, start) = (jump.index, &jump.text, Snippet::default());
        let is_equals = matches!(self.form, TestForm::Truth(_)) && follows_equals(plan, index);
        let operands = match &self.form {
            _ if !with_operands => None,
            TestForm::Pair { operands: [left, right], .. } => Some([left.clone(), right.clone()]),
            TestForm::WithZero(expr) => Some([expr.clone(), JvmExpr::literal(Type::Int, "0")]),
            _ => is_equals.then(|| plan.flow.inputs(index - 1).map(JvmExpr::clone)),
        };
        if let Some([left, right]) = &operands {
            plan.operand_sites(index, [left, right], text);
        }
        let site = plan.site(SiteKind::Branch, index, text, text.as_bytes());
        if operands.is_some() && is_equals {
            let probe = plan.observe_pair("operands", Type::Object, site, 0);
            plan.edits.at[index - 1].before.extend(probe);
        } else if operands.is_some() {
            plan.table.traits[site as usize] = traits::HAS_OPERANDS;
        }
        let (at, kind, pair) = match self.form {
            TestForm::Pair { at, kind, .. } => (at, kind, start.copy_pair(kind, plan.scratch())),
            TestForm::Null(_) => (index, Type::Object, start.copy(Type::Object).null()),
            _ => (index, Type::Int, start.copy(Type::Int).number(0)),
        };
        let pushed = predicate.adjust(plan.push_site(pair, site, predicate.relation));
        let probe =
            plan.call(pushed.load(Type::Int, plan.token()), ("test", pair_descriptor(kind)));
        // A mutant's own code, which takes the operands, may be there already.
        plan.edits.at[at].before.splice(..0, probe.0);
        site
    }
}

/// Of an ordering and its opposite, the one that Java's own operator computes.
fn false_for_nan(relation: CompareOp, is_nan_greater: bool) -> CompareOp {
    match relation {
        CompareOp::AtLeast | CompareOp::Greater if is_nan_greater => relation.opposite(),
        CompareOp::Less | CompareOp::AtMost if !is_nan_greater => relation.opposite(),
        _ => relation,
    }
}

/// Whether the jump tests `a.equals(b)`, or what Kotlin and Scala make of `a == b`.
fn follows_equals(plan: &MethodPlan, index: usize) -> bool {
    let before = plan.flow.follows_directly(index).then(|| plan.code.op(index - 1));
    let Some(&Op::Invoke { has_receiver, .. }) = before else { return false };
    let descriptor = match has_receiver {
        true => "(Ljava/lang/Object;)Z",
        false => "(Ljava/lang/Object;Ljava/lang/Object;)Z",
    };
    let Some(callee) = plan.code.member(index - 1) else { return false };
    matches!(callee.name, "equals" | "areEqual") && callee.descriptor == descriptor
}

/// How far above an arm's first statement its label is looked for.
const MOST_LINES_TO_A_LABEL: u32 = 3;

/// Each arm of a switch is a branch that is true when it is reached.
pub fn add_switches(plan: &mut MethodPlan) {
    for index in plan.probe_points() {
        let Op::Switch { default, cases } = plan.code.op(index) else { continue };
        let [key] = plan.flow.inputs(index);
        // A switch on strings starts with one on their hashes.
        if key.text.ends_with(".hashCode()") {
            continue;
        }
        let mut arms = BTreeMap::from([(*default, Vec::new())]);
        for (number, target) in cases.iter().filter(|case| case.1 != *default) {
            let number = JvmExpr::literal(Type::Int, number.to_string());
            arms.entry(*target).or_default().push(number.typed_as(key.kind).text);
        }
        for (target, keys) in arms {
            // Where `break` leads too, the switch has ended.
            let is_entered = |&from: &usize| {
                from == index || from + 1 == target && plan.code.op(from).falls_through()
            };
            if !plan.can_probe(target) || !plan.flow.predecessors(target).iter().all(is_entered) {
                continue;
            }
            let tokens = match keys.as_slice() {
                [] => format!("{} matched no case", key.text),
                keys => format!("{} == {}", key.text, keys.join(" or ")),
            };
            let text = label(plan, index, target).unwrap_or(&tokens);
            let site = plan.site(SiteKind::Branch, target, text, tokens.as_bytes());
            plan.count_arrivals(target, (site, Outcome::TRUE));
        }
    }
}

/// Such as `case RED`. Only the source has names for the numbers.
fn label<'s>(plan: &MethodPlan<'_, 's>, switch: usize, arm: usize) -> Option<&'s str> {
    let line = plan.code.lines[arm];
    let first = line.saturating_sub(MOST_LINES_TO_A_LABEL).max(plan.code.lines[switch] + 1);
    let mut lines = (first..=line).rev().map(|line| plan.table.source_line(line));
    let text = lines.find(|text| text.starts_with("case ") || text.starts_with("default"))?;
    let is_end = |at: usize| {
        let is_quoted = ['"', '\''].iter().any(|&quote| text[..at].matches(quote).count() % 2 == 1);
        !is_quoted && [":", "->", "=>"].iter().any(|end| text[at..].starts_with(end))
    };
    let end = text.char_indices().map(|(at, _)| at).find(|&at| is_end(at))?;
    Some(text[..end].trim_end())
}
