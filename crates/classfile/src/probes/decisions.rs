//! Probes for conditional jumps. A probe gets the operands and makes the comparison itself.

use runsayer_trace::{Outcome, SiteKind};

use super::Snippet;
use super::mutations::{self, Asking, Jump};
use super::plan::{Plan, pair_descriptor, traits};
use crate::flow::{Shape, Term};
use crate::format::{Code, Op, Operands, Relation, Type};

pub fn add(plan: &mut Plan, with_operands: bool) {
    let jumps_when_true = polarities(plan.code);
    let (mut jumps, mut tests) = (Vec::new(), Vec::new());
    for index in plan.open_instructions() {
        let Op::If(operands, jumps_if, target) = *plan.code.op(index) else { continue };
        let as_written = if jumps_when_true[index] { jumps_if } else { jumps_if.opposite() };
        let Some(test) = Test::at(plan, index, operands, as_written) else { continue };
        let (relation, compares) = (test.relation, !matches!(test.form, Form::Truth(_)));
        jumps.push(Jump {
            index,
            operands,
            jumps_if,
            target,
            relation,
            compares,
            text: test.text(),
        });
        tests.push(test);
    }
    let askings = mutations::of_jumps(plan, &jumps);
    for ((jump, test), asking) in jumps.iter().zip(tests).zip(askings) {
        let site = test.add(plan, jump, asking, with_operands);
        let outcome = |truth: bool| (site, Outcome(truth.into()));
        plan.jumps.insert(jump.index, [true, false].map(|taken| outcome(jump.truth_when(taken))));
    }
}

/// By instruction: whether the source's condition probably holds when the jump is taken. Either
/// answer gives true facts; the right one gives the words that the user wrote.
fn polarities(code: &Code) -> Vec<bool> {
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

/// What a conditional jump asks.
struct Test {
    /// What holds when the outcome is true.
    relation: Relation,
    form: Form,
}

enum Form {
    Truth(Term),
    Null(Term),
    WithZero(Term),
    /// Two values, which are on the stack before the instruction at `at`.
    Pair {
        at: usize,
        kind: Type,
        operands: [Term; 2],
    },
}

impl Test {
    fn at(plan: &Plan, index: usize, operands: Operands, relation: Relation) -> Option<Self> {
        let [last] = plan.flow.inputs(index);
        let pair = |at, kind| {
            let [left, right] = plan.flow.inputs(at);
            let operands = [left.taken_as(right.kind), right.taken_as(left.kind)];
            operands.iter().all(Term::can_be_observed).then_some(Form::Pair { at, kind, operands })
        };
        let before = plan.flow.follows_directly(index).then(|| plan.code.op(index - 1));
        let (relation, form) = match (operands, before) {
            _ if !last.can_be_observed() => return None,
            (Operands::Ints, _) => (relation, pair(index, Type::Int)?),
            (Operands::Objects, _) => (relation, pair(index, Type::Object)?),
            (Operands::ObjectAndNull, _) => (relation, Form::Null(last.clone())),
            (_, Some(&Op::Compare { kind: Type::Long, .. })) => {
                (relation, pair(index - 1, Type::Long)?)
            }
            (_, Some(&Op::Compare { kind, is_nan_greater })) => {
                (false_for_nan(relation, is_nan_greater), pair(index - 1, kind)?)
            }
            _ if last.kind == Type::Bool && relation as u8 <= Relation::Unequal as u8 => {
                (Relation::Unequal, Form::Truth(last.clone()))
            }
            _ => (relation, Form::WithZero(last.clone())),
        };
        Some(Self { relation, form })
    }

    fn text(&self) -> String {
        let compared =
            |left: &Term, right: &Term| left.binary(Type::Bool, self.relation.symbol(), right).text;
        match &self.form {
            Form::Truth(term) => term.text.clone(),
            Form::Null(term) => compared(term, &Term::new(Type::Object, "null")),
            Form::WithZero(term) => compared(term, &zero()),
            Form::Pair { operands: [left, right], .. } => compared(left, right),
        }
    }

    fn add(&self, plan: &mut Plan, jump: &Jump, asking: Asking, with_operands: bool) -> u32 {
        let (index, text, start) = (jump.index, &jump.text, Snippet::default());
        let is_equals = matches!(self.form, Form::Truth(_)) && follows_equals(plan, index);
        let operands = match &self.form {
            _ if !with_operands => None,
            Form::Pair { operands: [left, right], .. } => Some([left.clone(), right.clone()]),
            Form::WithZero(term) => Some([term.clone(), zero()]),
            _ => is_equals.then(|| plan.flow.inputs(index - 1).map(Term::clone)),
        };
        if let Some([left, right]) = &operands {
            plan.operand_sites(index, [left, right], text);
        }
        let site = plan.site(SiteKind::Branch, index, text, text.as_bytes());
        if operands.is_some() && is_equals {
            let probe = plan.observe_pair("operands", Type::Object, (site, 0));
            plan.edits.at[index - 1].before.extend(probe);
        } else if operands.is_some() {
            plan.table.traits[site as usize] = traits::HAS_OPERANDS;
        }
        let (at, kind, pair) = match self.form {
            Form::Pair { at, kind, .. } => (at, kind, start.copy_pair(kind, plan.scratch())),
            Form::Null(_) => (index, Type::Object, start.copy(Type::Object).null()),
            _ => (index, Type::Int, start.copy(Type::Int).number(0)),
        };
        let pushed = asking.adjust(plan.push_site(pair, site, asking.relation));
        let probe = plan.call(pushed.load(Type::Int, plan.token()), "test", pair_descriptor(kind));
        // A mutant's own code, which takes the operands, may be there already.
        plan.edits.at[at].before.splice(..0, probe.0);
        site
    }
}

fn zero() -> Term {
    Term::new(Type::Int, "0").shaped(Shape::Literal)
}

/// Of an ordering and its opposite, the one that Java's own operator computes.
fn false_for_nan(relation: Relation, is_nan_greater: bool) -> Relation {
    match relation {
        Relation::AtLeast | Relation::Greater if is_nan_greater => relation.opposite(),
        Relation::Less | Relation::AtMost if !is_nan_greater => relation.opposite(),
        _ => relation,
    }
}

/// Whether the jump tests `a.equals(b)`, or what Kotlin and Scala make of `a == b`.
fn follows_equals(plan: &Plan, index: usize) -> bool {
    let before = plan.flow.follows_directly(index).then(|| plan.code.op(index - 1));
    let Some(&Op::Invoke { member, has_receiver }) = before else { return false };
    let descriptor = if has_receiver {
        "(Ljava/lang/Object;)Z"
    } else {
        "(Ljava/lang/Object;Ljava/lang/Object;)Z"
    };
    let member = plan.code.class.pool.member(member);
    member.is_ok_and(|it| matches!(it.name, "equals" | "areEqual") && it.descriptor == descriptor)
}
