//! Probes for what is assigned, and for divisions and overflows.

use runsayer_trace::SiteKind;

use super::decisions::ends_in_a_check;
use super::plan::FunctionPlan;
use super::stubs::{InsertRank, ProbeArg};
use crate::abi::{Probe, role};
use crate::debug::{DiNode, SourceLang, TypeClass};
use crate::flow::{IrPlace, PlaceRoot};
use crate::ir::{Instruction, IrOp, Operand, binary_operator};

pub fn add(plan: &mut FunctionPlan) {
    for (block, index) in plan.probe_points() {
        match plan.body.instructions[index].op {
            IrOp::Binary { name: "add" | "sub" | "mul", .. } => overflow(plan, block, index),
            IrOp::Binary { .. } => division(plan, index),
            _ if whole_variable(plan, index).is_some() => aggregate(plan, block, index),
            IrOp::Store { value, .. } => assignment(plan, index, value),
            _ => None,
        };
    }
}

fn assignment(plan: &mut FunctionPlan, index: usize, value: Operand) -> Option<()> {
    let target =
        plan.steps[index].output.clone().filter(|expr| expr.is_known() && !expr.is_address)?;
    let place = target.place.as_ref()?;
    let kind = match place.root {
        PlaceRoot::Local(_) if place.is_whole => SiteKind::Local,
        PlaceRoot::Global if place.is_whole => SiteKind::Global,
        _ => SiteKind::Field,
    };
    let observed = plan.observe(value, place.kind, true)?;
    let source = plan.steps[index].inputs[0].clone();
    let site = plan.site(kind, plan.lines[index], &target.text, &source.text, observed.role);
    plan.sites[site as usize].literal = source.is_literal;
    plan.probe_after(index, Probe::Value, site, &[observed.word]);
    Some(())
}

/// The local struct, string or the like that an instruction gives a new value, or a piece of one.
fn whole_variable<'p, 'd>(plan: &'p FunctionPlan<'_, 'd>, index: usize) -> Option<&'p IrPlace<'d>> {
    let (instruction, inputs) = (&plan.body.instructions[index], &plan.steps[index].inputs);
    let (callee, language) = (instruction.callee(), plan.context.debug.language);
    let (is_rust, is_cpp) = (language == SourceLang::Rust, language == SourceLang::Cpp);
    let target = match &instruction.op {
        // rustc builds a value from its pieces, where C would name the member.
        IrOp::Store { .. } if is_rust || plan.steps[index].output.is_none() => 1,
        IrOp::Call(call) if call.has_result_argument || callee.starts_with("llvm.mem") => 0,
        IrOp::Call(_) if is_cpp && gives_a_value(plan.context.debug.subprogram(callee)?) => 0,
        _ => return None,
    };
    let is_aggregate = |kind: DiNode| {
        kind.class() == TypeClass::Struct
            || kind.class() == TypeClass::Array && callee.starts_with("llvm.mem")
    };
    let is_local = |place: &&IrPlace| {
        place.is_whole
            && matches!(place.root, PlaceRoot::Local(_))
            && place.kind.is_some_and(is_aggregate)
    };
    inputs.get(target)?.place.as_deref().filter(is_local)
}

/// A constructor, or an assignment.
fn gives_a_value(method: DiNode) -> bool {
    method.is_constructor() || matches!(method.raw("name"), Some("operator=" | "operator+="))
}

/// It is observed once, after the last of the instructions that write it on one line.
fn aggregate<'d>(plan: &mut FunctionPlan<'_, 'd>, block: usize, index: usize) -> Option<()> {
    let (place, line) = (whole_variable(plan, index)?.clone(), plan.lines[index]);
    let following = index + 1..=plan.body.last_index(block);
    let on_line = following.take_while(|&next| [0, line].contains(&plan.lines[next]));
    if on_line.filter_map(|next| whole_variable(plan, next)).any(|next| next.root == place.root) {
        return None;
    }
    let declared = |instruction: &Instruction<'d>| {
        let IrOp::Declare { address, variable, .. } = instruction.op else { return None };
        (PlaceRoot::Local(address.value) == place.root).then_some((address, variable))
    };
    let (address, variable) = plan.body.instructions.iter().find_map(declared)?;
    let at = plan.after(block, index)?;
    let observed = plan.observe_at(address, plan.context.debug.node(variable)?.link("type")?);
    let tokens = plan.source.tokens(line);
    let site = plan.site(SiteKind::Local, line, &place.name.text, &tokens, observed.role);
    plan.probe(at, InsertRank::After, Probe::ValueAt, site, &[observed.word]);
    Some(())
}

/// The operands are sent first, so that they are kept if the division kills the program.
fn division(plan: &mut FunctionPlan, index: usize) -> Option<()> {
    let (instruction, step) = (&plan.body.instructions[index], plan.steps[index].clone());
    let IrOp::Binary { name, flags, operands } = instruction.op else { return None };
    (matches!(binary_operator(name)?, ("/" | "%", _)) && !flags.contains("exact")).then_some(())?;
    let whole = step.output.filter(|expr| expr.is_known() && !expr.is_address)?;
    let all = [operands[0], operands[1], Operand { value: instruction.result?, ..operands[0] }];
    let [left, right, result] =
        all.map(|operand| plan.observe(operand, None, name.starts_with('s')));
    let (left, right, result, line) = (left?, right?, result?, plan.lines[index]);
    let sides = [(&*step.inputs[0], left.role), (&*step.inputs[1], right.role)];
    let first = plan.operand_sites(line, sides, &whole.text);
    plan.probe_before(index, Probe::Operands, first, &[left.word, right.word]);
    let site = plan.site(SiteKind::Division, line, &whole.text, "", result.role);
    plan.probe_after(index, Probe::Value, site, &[result.word]);
    Some(())
}

/// Adding a constant is left out: it is everywhere, and seldom what overflows.
fn overflow(plan: &mut FunctionPlan, block: usize, index: usize) -> Option<()> {
    let IrOp::Binary { name, flags, operands } = plan.body.instructions[index].op else {
        return None;
    };
    let step = &plan.steps[index];
    let whole = step.output.clone().filter(|expr| expr.is_known())?;
    let is_plain =
        step.inputs.iter().all(|input| !input.is_address && (name == "mul" || !input.is_literal));
    (is_plain && !ends_in_a_check(plan, block)).then_some(())?;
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
    let words =
        [ProbeArg::number(operands[0], is_signed)?, ProbeArg::number(operands[1], is_signed)?];
    let role = role::COUNTER + operation * role::STEP;
    let site = plan.site(SiteKind::Overflow, plan.lines[index], &whole.text, "", role);
    plan.probe_before(index, Probe::Calculate, site, &words);
    Some(())
}
