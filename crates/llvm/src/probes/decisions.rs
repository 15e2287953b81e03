//! Probes for comparisons, branches and the arms of a switch.

use std::collections::BTreeMap;

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::FunctionPlan;
use super::stubs::{InsertRank, ProbeArg};
use crate::abi::Probe;
use crate::debug::TypeClass;
use crate::flow::{EnumTag, IrExpr};
use crate::ir::syntax::truncate;
use crate::ir::{Instruction, IrOp, Operand};

/// What the checks that rustc adds call when they fail.
const FAILED_CHECKS: [&str; 5] = [
    "panic_const",
    "panic_bounds_check",
    "panic_misaligned",
    "panic_null_pointer",
    "panic_invalid_enum",
];
const MOST_CASES_NAMED: usize = 4;

/// By comparison: its site and its block.
type Compared = FxHashMap<usize, (u32, usize)>;

pub fn add(plan: &mut FunctionPlan) {
    let checks = compilers_checks(plan);
    let mut compared = Compared::default();
    for (block, index) in plan.probe_points() {
        let instruction = &plan.body.instructions[index];
        match instruction.op {
            _ if checks.contains(&index) => {}
            IrOp::Compare { .. } => {
                compared.extend(comparison(plan, index).map(|site| (index, (site, block))))
            }
            IrOp::Branch { condition, .. } => _ = branch(plan, block, condition, &compared),
            IrOp::Switch { .. } => _ = switch(plan, block, index),
            _ => {}
        }
    }
}

/// Whether the block ends in a test for overflow, a bad index or the like.
pub fn ends_in_a_check(plan: &FunctionPlan, block: usize) -> bool {
    let fails = |&next: &usize| {
        let callee = plan.body.code_of(next)[0].callee();
        FAILED_CHECKS.iter().any(|name| callee.contains(name))
    };
    let last = plan.body.last_of(block);
    matches!(last.op, IrOp::Branch { .. })
        && (last.is_check || plan.graph.successors[block].iter().any(fails))
}

/// The branches of those checks, and the comparisons that they are made of.
pub fn compilers_checks(plan: &FunctionPlan) -> FxHashSet<usize> {
    let mut checks = FxHashSet::default();
    for &block in plan.graph.order.iter().filter(|&&block| ends_in_a_check(plan, block)) {
        let mut needed = Vec::new();
        for index in plan.body.range_of(block).rev() {
            let instruction = &plan.body.instructions[index];
            match instruction.op {
                IrOp::Branch { condition, .. } => needed.push(condition),
                _ if !instruction.result.is_some_and(|result| needed.contains(&result)) => continue,
                IrOp::Binary { operands, .. } => {
                    needed.extend(operands.map(|operand| operand.value))
                }
                _ => {}
            }
            checks.insert(index);
        }
    }
    checks
}

fn comparison(plan: &mut FunctionPlan, index: usize) -> Option<u32> {
    let (instruction, step) = (&plan.body.instructions[index], plan.steps[index].clone());
    let IrOp::Compare { predicate, operands } = instruction.op else { return None };
    let whole = step.output.filter(|expr| expr.truth == Some((index, false)))?;
    let (left, right, kind) = (&*step.inputs[0], &*step.inputs[1], operands[0].kind);
    if kind.starts_with('<') || left.is_address || right.is_address {
        return None;
    }
    let outcome = ProbeArg::number(Operand { kind: "i1", value: instruction.result? }, false)?;
    let line = plan.lines[index];
    let known = left.kind.or(right.kind);
    let is_signed = match predicate.as_bytes()[0] {
        b'u' => false,
        b's' => true,
        _ => !left.is_unsigned && known.is_none_or(|kind| kind.class() != TypeClass::Unsigned),
    };
    let is_number = !operands[0].is_pointer() && kind != "i1";
    let known = known.filter(|kind| matches!(kind.class(), TypeClass::Enum | TypeClass::Char));
    let [first, second] =
        operands.map(|operand| is_number.then(|| plan.observe(operand, known, is_signed))?);
    match first.zip(second) {
        Some((first, second)) => {
            let (left, right) = (left.typed_as(right, kind), right.typed_as(left, kind));
            let sides = [(&left, first.role), (&right, second.role)];
            let site = plan.operand_sites(line, sides, &whole.text);
            plan.probe_after(index, Probe::Compare, site, &[first.word, second.word, outcome]);
        }
        None => plan.probe_after(index, Probe::Count, plan.sites.len() as u32, &[outcome]),
    }
    Some(plan.counter(SiteKind::Condition, line, &whole.text))
}

fn branch(
    plan: &mut FunctionPlan,
    block: usize,
    condition: &str,
    compared: &Compared,
) -> Option<()> {
    let index = plan.body.last_index(block);
    let [yes, no] = plan.graph.successors[block][..] else { return None };
    let (expr, line) = (plan.steps[index].inputs[0].clone(), plan.lines[index]);
    let made_here = expr.truth.and_then(|(at, not)| Some((*compared.get(&at)?, at, not)));
    let is_undisturbed =
        |at: usize| !plan.body.instructions[at..index].iter().any(Instruction::may_not_return);
    let made_here = made_here.filter(|&((_, home), at, _)| home == block && is_undisturbed(at));
    let (site, is_opposite) = match made_here {
        Some(((site, _), _, is_opposite)) => {
            plan.sites[site as usize].kind = SiteKind::Branch;
            (site, is_opposite)
        }
        None => {
            let (text, is_opposite) = match &expr.tag {
                Some(tag) => variants(tag)?,
                None if expr.is_named() && !expr.is_address => (expr.text.clone(), false),
                None => pattern(plan, line, [yes, no])?,
            };
            let site = plan.counter(SiteKind::Branch, line, &text);
            let register = plan.emitter.stubs.register();
            let flip = format!("  {register} = xor i1 {condition}, {is_opposite}\n");
            let outcome =
                ProbeArg::number(Operand { kind: "i1", value: &register }, false)?.after(flip);
            plan.probe_before(index, Probe::Count, site, &[outcome]);
            (site, is_opposite)
        }
    };
    if yes != no && !plan.assertion_lines.contains(&line) {
        plan.edges.insert((block, yes), (site, Outcome((!is_opposite).into())));
        plan.edges.insert((block, no), (site, Outcome(is_opposite.into())));
    }
    Some(())
}

/// The words for the side that has fewer variants, and whether that is the false one.
fn variants(tag: &EnumTag) -> Option<(String, bool)> {
    let [yes, no] = [1, 0].map(|truth| tag.variants(|value| value == truth));
    let is_opposite = no.len() < yes.len();
    let names = Some(if is_opposite { no } else { yes }).filter(|names| !names.is_empty())?;
    Some((arm(&tag.subject, "is", &names), is_opposite))
}

/// An `if let` on what a call returns tests a tag that has no name. It holds on the edge whose
/// code comes next.
fn pattern(plan: &FunctionPlan, line: u32, targets: [usize; 2]) -> Option<(String, bool)> {
    let source = plan.source.line(line);
    let pattern_after = |words: &str| Some(source.find(words)? + words.len() - "let ".len());
    let start = pattern_after("if let ").or(pattern_after("while let "))?;
    let [yes, no] = targets.map(|block| {
        let first = plan.probe_points_in(block).first().map(|&index| plan.lines[index]);
        first.filter(|&first| first >= line).unwrap_or(u32::MAX)
    });
    let text = source[start..].split(" {").next()?;
    (yes != no).then(|| (IrExpr::new(text).text, no < yes))
}

/// Each arm is a branch that is true when it is taken, counted in a new block on the way there.
fn switch(plan: &mut FunctionPlan, block: usize, index: usize) -> Option<()> {
    let (body, text) = (plan.body, plan.context.module.text);
    let IrOp::Switch { key, default, cases } = &body.instructions[index].op else { return None };
    let expr = plan.steps[index].inputs[0].clone();
    (expr.is_named() && !expr.is_address || expr.tag.is_some()).then_some(())?;
    let mut arms = BTreeMap::<usize, (Vec<&str>, Vec<String>)>::new();
    let cases = cases.iter().map(|&(number, label)| (Some(number), label));
    let labels = [(None, *default)].into_iter().chain(cases);
    for ((number, label), &target) in labels.zip(&plan.graph.successors[block]) {
        let (labels, names) = arms.entry(target).or_default();
        labels.push(label);
        names.extend(number.map_or(vec![String::new()], |number| case(&expr, key.kind, number)));
    }
    let line = plan.lines[index];
    for (target, (labels, names)) in arms {
        let first = &body.code_of(target)[0];
        let is_unreachable = text[first.span.clone()].trim_ascii().starts_with("unreachable");
        if names.is_empty() || first.op == IrOp::Phi || is_unreachable {
            continue;
        }
        let (subject, verb) =
            expr.tag.as_ref().map_or((&expr.text, "=="), |tag| (&tag.subject, "is"));
        let words = arm(subject, verb, &names);
        let site = plan.counter(SiteKind::Branch, line, &words);
        let label = plan.emitter.stubs.register();
        labels.iter().for_each(|old| plan.emitter.edits.replace(text, old, label.clone()));
        let count = plan.emitter.stubs.call(Probe::Count, &[site, 1].map(ProbeArg::constant));
        let detour = format!("{}:\n{count}  br label {}\n", &label[1..], labels[0]);
        plan.emitter.insert(body.instructions[index].span.end, InsertRank::Frame, detour);
        plan.edges.insert((block, target), (site, Outcome::TRUE));
    }
    if expr.is_named() {
        let observed = plan.observe(*key, expr.kind, !expr.is_unsigned)?;
        let site = plan.site(SiteKind::Expression, line, &expr.text, "switch", observed.role);
        plan.probe_before(index, Probe::Value, site, &[observed.word]);
    }
    Some(())
}

fn case(key: &IrExpr, ir_kind: &str, number: &str) -> Vec<String> {
    let literal = IrExpr::literal(number);
    let own = literal.number().map(|own| truncate(own as u64, ir_kind));
    match &key.tag {
        Some(tag) => tag.variants(|value| own == Some(truncate(value, ir_kind))),
        None => vec![literal.typed_as(key, ir_kind).text],
    }
}

/// The default has no name.
fn arm(subject: &str, verb: &str, cases: &[String]) -> String {
    if cases.iter().any(String::is_empty) {
        return format!("{subject} matched no other case");
    }
    let more = if cases.len() > MOST_CASES_NAMED { " or …" } else { "" };
    format!("{subject} {verb} {}{more}", cases[..cases.len().min(MOST_CASES_NAMED)].join(" or "))
}
