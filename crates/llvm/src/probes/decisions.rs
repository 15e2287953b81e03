//! Probes for comparisons, branches and the arms of a switch.

use std::collections::BTreeMap;

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Plan, Rank};
use super::stubs::Word;
use crate::abi::{Probe, role};
use crate::debug::Class;
use crate::flow::{Tag, Term, cut};
use crate::ir::{Op, Operand};

/// What the checks that rustc adds call when they fail.
const FAILED_CHECKS: [&str; 5] = [
    "panic_const",
    "panic_bounds_check",
    "panic_misaligned",
    "panic_null_pointer",
    "panic_invalid_enum",
];
const MOST_CASES_NAMED: usize = 4;

pub fn add(plan: &mut Plan) {
    let checks = compilers_checks(plan);
    // By comparison: its site and its block.
    let mut compared = FxHashMap::default();
    for (block, index) in plan.open_instructions() {
        let instruction = &plan.body.instructions[index];
        match instruction.op {
            _ if checks.contains(&index) => {}
            Op::Compare { predicate, operands } => {
                compared.extend(
                    comparison(plan, index, predicate, operands).map(|site| (index, (site, block))),
                );
            }
            Op::Branch { condition, .. } => _ = branch(plan, (block, index), condition, &compared),
            Op::Switch { .. } => _ = switch(plan, block, index),
            _ => {}
        }
    }
}

/// Whether the block ends in a test for overflow, a bad index or the like.
pub fn ends_in_a_check(plan: &Plan, block: usize) -> bool {
    let fails = |&next: &usize| {
        let callee = plan.body.instructions[plan.body.blocks[next].1.start].callee();
        FAILED_CHECKS.iter().any(|name| callee.contains(name))
    };
    let last = plan.body.last_of(block);
    matches!(last.op, Op::Branch { .. })
        && (last.is_check || plan.graph.successors[block].iter().any(fails))
}

/// The branches of those checks, and the comparisons that they are made of.
pub fn compilers_checks(plan: &Plan) -> FxHashSet<usize> {
    let mut checks = FxHashSet::default();
    for &block in plan.graph.order.iter().filter(|&&block| ends_in_a_check(plan, block)) {
        let mut needed = Vec::new();
        for index in plan.body.blocks[block].1.clone().rev() {
            let instruction = &plan.body.instructions[index];
            match instruction.op {
                Op::Branch { condition, .. } => needed.push(condition),
                _ if !instruction.result.is_some_and(|it| needed.contains(&it)) => continue,
                Op::Binary { operands, .. } => needed.extend(operands.map(|it| it.value)),
                _ => {}
            }
            checks.insert(index);
        }
    }
    checks
}

fn comparison(
    plan: &mut Plan,
    index: usize,
    predicate: &str,
    operands: [Operand; 2],
) -> Option<u32> {
    let (instruction, step) = (&plan.body.instructions[index], plan.steps[index].clone());
    let whole = step.output.filter(|term| term.truth == Some((index, false)))?;
    let (left, right, kind) = (&*step.inputs[0], &*step.inputs[1], operands[0].kind);
    if kind.starts_with('<') || left.is_address || right.is_address {
        return None;
    }
    let outcome = Word::number(Operand { kind: "i1", value: instruction.result? }, false)?;
    let (line, at) = (plan.lines[index], instruction.span.end);
    let known = left.kind.or(right.kind);
    let is_signed = match predicate.as_bytes()[0] {
        b'u' => false,
        b's' => true,
        _ => !left.is_unsigned && known.is_none_or(|it| it.class() != Class::Unsigned),
    };
    let is_telling = !operands[0].is_pointer() && kind != "i1";
    let known = known.filter(|it| matches!(it.class(), Class::Enum | Class::Char));
    let [first, second] =
        operands.map(|it| is_telling.then(|| plan.observe(it, known, is_signed)).flatten());
    let (probe, words) = match first.zip(second) {
        Some((first, second)) => {
            let terms = [&left.taken_as(right, kind), &right.taken_as(left, kind)];
            let site = plan.operand_sites(line, terms, [first.role, second.role], &whole.text);
            ((Probe::Compare, site), vec![first.word, second.word, outcome])
        }
        None => ((Probe::Count, plan.sites.len() as u32), vec![outcome]),
    };
    plan.probe(at, Rank::After, probe.0, probe.1, &words);
    Some(plan.site(SiteKind::Condition, line, (&whole.text, ""), role::COUNTER))
}

fn branch(
    plan: &mut Plan,
    (block, index): (usize, usize),
    condition: &str,
    compared: &FxHashMap<usize, (u32, usize)>,
) -> Option<()> {
    let [yes, no] = plan.graph.successors[block][..] else { return None };
    let (term, line) = (plan.steps[index].inputs[0].clone(), plan.lines[index]);
    let made_here = term.truth.and_then(|(at, not)| Some((*compared.get(&at)?, at, not)));
    let is_undisturbed = |at: usize| {
        plan.body.instructions[at..index].iter().all(|it| !super::statements::may_not_return(it))
    };
    let (site, is_opposite) =
        match made_here.filter(|&((_, home), at, _)| home == block && is_undisturbed(at)) {
            Some(((site, _), _, is_opposite)) => {
                plan.sites[site as usize].kind = SiteKind::Branch;
                (site, is_opposite)
            }
            None => {
                let (text, is_opposite) = match &term.tag {
                    Some(tag) => variants(tag)?,
                    None if term.is_telling() && !term.is_address => (term.text.clone(), false),
                    None => pattern(plan, line, [yes, no])?,
                };
                let site = plan.site(SiteKind::Branch, line, (&text, ""), role::COUNTER);
                let register = plan.shared.stubs.register();
                let flip = format!("  {register} = xor i1 {condition}, {is_opposite}\n");
                let outcome =
                    Word::number(Operand { kind: "i1", value: &register }, false)?.after(flip);
                plan.probe(
                    plan.body.instructions[index].span.start,
                    Rank::Before,
                    Probe::Count,
                    site,
                    &[outcome],
                );
                (site, is_opposite)
            }
        };
    if yes != no && !plan.assertion_lines.contains(&line) {
        plan.ways.insert((block, yes), (site, Outcome((!is_opposite).into())));
        plan.ways.insert((block, no), (site, Outcome(is_opposite.into())));
    }
    Some(())
}

/// The words for the side that has fewer variants, and whether that is the false one.
fn variants(tag: &Tag) -> Option<(String, bool)> {
    let [yes, no] = [1, 0].map(|truth| tag.variants(|value| value == truth));
    let is_opposite = no.len() < yes.len();
    let names = Some(if is_opposite { no } else { yes }).filter(|it| !it.is_empty())?;
    Some((arm(&tag.subject, "is", &names), is_opposite))
}

/// An `if let` on what a call returns tests a tag that has no name. It holds on the way whose code comes next.
fn pattern(plan: &Plan, line: u32, targets: [usize; 2]) -> Option<(String, bool)> {
    let source = plan.source.line(line);
    let start =
        ["if let ", "while let "].iter().find_map(|it| Some(source.find(it)? + it.len() - 4))?;
    let [yes, no] = targets.map(|block| {
        let first = plan.open_in(block).first().map(|&index| plan.lines[index]);
        first.filter(|&first| first >= line).unwrap_or(u32::MAX)
    });
    let text = source[start..].split(" {").next()?;
    (yes != no).then(|| (Term::new(text).text, no < yes))
}

/// Each arm is a branch that is true when it is taken, counted in a new block on the way there.
fn switch(plan: &mut Plan, block: usize, index: usize) -> Option<()> {
    let (body, text) = (plan.body, plan.program.module.text);
    let Op::Switch { key, default, cases } = &body.instructions[index].op else { return None };
    let term = plan.steps[index].inputs[0].clone();
    (term.is_telling() && !term.is_address || term.tag.is_some()).then_some(())?;
    let mut arms = BTreeMap::<usize, (Vec<&str>, Vec<String>)>::new();
    let labels = [(None, *default)].into_iter().chain(cases.iter().map(|it| (Some(it.0), it.1)));
    for ((number, label), &target) in labels.zip(&plan.graph.successors[block]) {
        let arm = arms.entry(target).or_default();
        arm.0.push(label);
        arm.1.extend(number.map_or(vec![String::new()], |number| case(&term, key.kind, number)));
    }
    let line = plan.lines[index];
    for (target, (labels, names)) in arms {
        let first = &body.instructions[body.blocks[target].1.start];
        if names.is_empty()
            || first.op == Op::Phi
            || text[first.span.clone()].trim_ascii().starts_with("unreachable")
        {
            continue;
        }
        let (subject, verb) =
            term.tag.as_ref().map_or((&term.text, "=="), |it| (&it.subject, "is"));
        let words = arm(subject, verb, &names);
        let site = plan.site(SiteKind::Branch, line, (&words, ""), role::COUNTER);
        let label = plan.shared.stubs.register();
        labels.iter().for_each(|old| plan.shared.edits.replace(text, old, label.clone()));
        let count = plan.shared.stubs.call(Probe::Count, &[site, 1].map(Word::constant));
        let detour = format!("{}:\n{count}  br label {}\n", &label[1..], labels[0]);
        plan.shared.insert(body.instructions[index].span.end, Rank::Frame, detour);
        plan.ways.insert((block, target), (site, Outcome::TRUE));
    }
    if term.is_telling() {
        let observed = plan.observe(*key, term.kind, !term.is_unsigned)?;
        let site = plan.site(SiteKind::Expression, line, (&term.text, "switch"), observed.role);
        plan.probe(
            body.instructions[index].span.start,
            Rank::Before,
            Probe::Value,
            site,
            &[observed.word],
        );
    }
    Some(())
}

fn case(key: &Term, ir_kind: &str, number: &str) -> Vec<String> {
    let literal = Term::literal(number);
    let is_it =
        |value| literal.number().is_some_and(|it| cut(it as u64, ir_kind) == cut(value, ir_kind));
    key.tag
        .as_ref()
        .map_or_else(|| vec![literal.taken_as(key, ir_kind).text], |tag| tag.variants(is_it))
}

/// The default has no name.
fn arm(subject: &str, verb: &str, cases: &[String]) -> String {
    if cases.iter().any(String::is_empty) {
        return format!("{subject} matched no other case");
    }
    let more = if cases.len() > MOST_CASES_NAMED { " or …" } else { "" };
    format!("{subject} {verb} {}{more}", cases[..cases.len().min(MOST_CASES_NAMED)].join(" or "))
}
