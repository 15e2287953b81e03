//! Probes for what is assigned, and for divisions and overflows.

use runsayer_trace::SiteKind;

use super::plan::{Plan, Rank};
use super::stubs::Word;
use crate::abi::{Probe, role};
use crate::debug::{Class, Language, Node};
use crate::flow::{Place, Root};
use crate::ir::{Op, Operand};

pub fn add(plan: &mut Plan) {
    for (block, index) in plan.open_instructions() {
        match plan.body.instructions[index].op {
            Op::Binary {
                name: name @ ("sdiv" | "udiv" | "srem" | "urem" | "fdiv" | "frem"),
                flags,
                operands,
            } if !flags.contains("exact") => division(plan, index, name.starts_with('s'), operands),
            Op::Binary { name: name @ ("add" | "sub" | "mul"), flags, operands } => {
                overflow(plan, (block, index), (name, flags), operands)
            }
            _ if whole_variable(plan, index).is_some() => aggregate(plan, block, index),
            Op::Store { value, .. } => assignment(plan, index, value),
            _ => None,
        };
    }
}

fn assignment(plan: &mut Plan, index: usize, value: Operand) -> Option<()> {
    let target = plan.steps[index].output.clone().filter(|it| it.is_known() && !it.is_address)?;
    let place = target.place.as_ref()?;
    let kind = match place.root {
        Root::Local(_) if place.is_whole => SiteKind::Local,
        Root::Global if place.is_whole => SiteKind::Global,
        _ => SiteKind::Field,
    };
    let observed = plan.observe(value, place.kind, true)?;
    let source = plan.steps[index].inputs[0].clone();
    let site = plan.site(kind, plan.lines[index], (&target.text, &source.text), observed.role);
    plan.sites[site as usize].literal = source.is_literal;
    plan.probe(
        plan.body.instructions[index].span.end,
        Rank::After,
        Probe::Value,
        site,
        &[observed.word],
    );
    Some(())
}

/// The local struct, string or the like that an instruction gives a new value, or a piece of one.
fn whole_variable<'p, 'd>(plan: &'p Plan<'_, 'd>, index: usize) -> Option<&'p Place<'d>> {
    let (instruction, inputs) = (&plan.body.instructions[index], &plan.steps[index].inputs);
    let (callee, language) = (instruction.callee(), plan.program.debug.language);
    let target = match &instruction.op {
        // rustc builds a value from its pieces, where C would name the member.
        Op::Store { .. } if language == Language::Rust || plan.steps[index].output.is_none() => {
            inputs.get(1)?
        }
        Op::Call(call) if call.has_result_argument || callee.starts_with("llvm.mem") => {
            inputs.first()?
        }
        Op::Call(_)
            if language == Language::Cpp
                && gives_a_value(plan.program.debug.subprogram(callee)?) =>
        {
            inputs.first()?
        }
        _ => return None,
    };
    let is_aggregate = |kind: Node| {
        kind.class() == Class::Struct
            || kind.class() == Class::Array && callee.starts_with("llvm.mem")
    };
    let is_it = |place: &&Place| {
        place.is_whole
            && matches!(place.root, Root::Local(_))
            && place.kind.is_some_and(is_aggregate)
    };
    target.place.as_deref().filter(is_it)
}

/// A constructor, or an assignment.
fn gives_a_value(method: Node) -> bool {
    method.is_constructor() || matches!(method.raw("name"), Some("operator=" | "operator+="))
}

/// It is observed once, after the last of the instructions that write it on one line.
fn aggregate(plan: &mut Plan, block: usize, index: usize) -> Option<()> {
    let (place, line) = (whole_variable(plan, index)?.clone(), plan.lines[index]);
    let mut following = (index + 1..plan.body.blocks[block].1.end)
        .take_while(|&next| [0, line].contains(&plan.lines[next]));
    if following.any(|next| whole_variable(plan, next).is_some_and(|it| it.root == place.root)) {
        return None;
    }
    let declared = plan.body.instructions.iter().find_map(|it| match it.op {
        Op::Declare { address, variable, .. } if Root::Local(address.value) == place.root => {
            Some((address, variable))
        }
        _ => None,
    });
    let (address, variable) = declared?;
    let at = plan.after(block, index)?;
    let observed = plan.observe_at(address, plan.program.debug.node(variable)?.link("type")?);
    let site = plan.site(
        SiteKind::Local,
        line,
        (&place.name.text, &plan.source.tokens(line)),
        observed.role,
    );
    plan.probe(at, Rank::After, Probe::ValueAt, site, &[observed.word]);
    Some(())
}

/// The operands are sent first, so that they are kept if the division kills the program.
fn division(plan: &mut Plan, index: usize, is_signed: bool, operands: [Operand; 2]) -> Option<()> {
    let (instruction, step) = (&plan.body.instructions[index], plan.steps[index].clone());
    let whole = step.output.filter(|term| term.is_known() && !term.is_address)?;
    let all = [operands[0], operands[1], Operand { value: instruction.result?, ..operands[0] }];
    let [left, right, result] = all.map(|operand| plan.observe(operand, None, is_signed));
    let (left, right, result, line) = (left?, right?, result?, plan.lines[index]);
    let first = plan.operand_sites(
        line,
        [&step.inputs[0], &step.inputs[1]],
        [left.role, right.role],
        &whole.text,
    );
    plan.probe(
        instruction.span.start,
        Rank::Before,
        Probe::Operands,
        first,
        &[left.word, right.word],
    );
    let site = plan.site(SiteKind::Division, line, (&whole.text, ""), result.role);
    plan.probe(instruction.span.end, Rank::After, Probe::Value, site, &[result.word]);
    Some(())
}

/// Adding a constant is left out: it is everywhere, and seldom what overflows.
fn overflow(
    plan: &mut Plan,
    (block, index): (usize, usize),
    (name, flags): (&str, &str),
    operands: [Operand; 2],
) -> Option<()> {
    let step = &plan.steps[index];
    let whole = step.output.clone().filter(|term| term.is_known())?;
    let is_plain = step.inputs.iter().all(|it| !it.is_address && (name == "mul" || !it.is_literal));
    (is_plain && !super::decisions::ends_in_a_check(plan, block)).then_some(())?;
    let width = match operands[0].kind {
        "i32" => 0,
        "i64" => role::IS_WIDE,
        _ => return None,
    };
    let is_signed = flags.contains("nsw") || whole.kind?.is_signed();
    let operation = match name {
        "add" => role::ADD,
        "sub" => role::SUBTRACT,
        _ => role::MULTIPLY,
    } + width
        + if is_signed { role::IS_SIGNED } else { 0 };
    let words = [Word::number(operands[0], is_signed)?, Word::number(operands[1], is_signed)?];
    let site = plan.site(
        SiteKind::Overflow,
        plan.lines[index],
        (&whole.text, ""),
        role::COUNTER + operation * role::STEP,
    );
    plan.probe(
        plan.body.instructions[index].span.start,
        Rank::Before,
        Probe::Calculate,
        site,
        &words,
    );
    Some(())
}
