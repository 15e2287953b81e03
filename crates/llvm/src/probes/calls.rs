//! Probes for entering a function, its arguments, and its result.

use std::collections::BTreeMap;

use runsayer_trace::SiteKind;

use super::parameters::{self, ParameterDecl};
use super::plan::{FunctionPlan, ProbeValue};
use super::stubs::{FRAME, InsertRank, ProbeArg};
use crate::abi::{FRAME_WORDS, Form, Parameter, Probe, role};
use crate::debug::{DiNode, SourceLang, TypeClass};
use crate::ir::{Instruction, IrOp, Operand, stored_at, syntax};

pub fn enter(plan: &mut FunctionPlan, slot: usize, name: &str) -> Vec<Parameter> {
    let (line, own_name) = (plan.first_line, name.rsplit("::").next().unwrap_or(name));
    let is_inlined = plan.context.module.has_attribute(plan.definition, "alwaysinline");
    let detail = if is_inlined { role::IS_INLINED } else { 0 };
    plan.site(SiteKind::Function, line, own_name, "", role::COUNTER + detail * role::STEP);
    plan.counter(SiteKind::Raise, line, own_name);
    keep_on_the_stack(plan);

    let parameters = parameters(plan);
    let instructions = &plan.body.instructions;
    let last = parameters.values().map(|parameter| parameter.index + 1).max();
    plan.prologue = last.unwrap_or(plan.body.first_work());
    let at = instructions[plan.prologue].span.start;
    plan.allocate(FRAME, &format!("i64, i32 {FRAME_WORDS}"));
    let words = [ProbeArg::constant(slot), plan.emitter.stubs.stack_position()];
    plan.emitter.probe(at, InsertRank::Entry, Probe::Enter, &words);

    let mut passed = Vec::new();
    for (number, parameter) in &parameters {
        let name = parameter.variable.raw("name").map_or(format!("arg{number}"), str::to_owned);
        let kind = match name.as_str() {
            "this" if plan.function.is_constructor() => continue,
            "this" if plan.context.debug.language == SourceLang::Cpp => SiteKind::Local,
            _ if parameter.variable.has_flag("DIFlagArtificial") || is_environment(parameter) => {
                continue;
            }
            _ => SiteKind::Argument,
        };
        let next = number.checked_add(1).and_then(|next| parameters.get(&next));
        let bytes = next.and_then(|next| buffer(plan, parameter, next));
        let (probe, observed) =
            bytes.map_or_else(|| argument(plan, parameter), |bytes| (Probe::PassAt, bytes));
        let site = plan.site(kind, line, &name, "", observed.role);
        let probe = if kind == SiteKind::Local { Probe::Receiver } else { probe };
        plan.probe(at, InsertRank::Entry, probe, site, &[observed.word]);
        passed.push((parameter, Parameter { name, site, ..Parameter::default() }));
    }
    parameters::describe(plan, &passed)
}

/// The runtime tells a caller from its callee by where they lie on the stack.
fn keep_on_the_stack(plan: &mut FunctionPlan) {
    let module = plan.context.module;
    let is_decided =
        ["alwaysinline", "noinline"].iter().any(|name| module.has_attribute(plan.definition, name));
    if let Some(group) = plan.definition.attributes.filter(|_| !is_decided) {
        let at = syntax::offset(module.text, group);
        plan.emitter.insert(at, InsertRank::Frame, "noinline ".into());
    }
}

/// By position.
fn parameters<'d>(plan: &FunctionPlan<'_, 'd>) -> BTreeMap<u64, ParameterDecl<'d>> {
    let parameter = |index: usize| {
        let IrOp::Declare { address, variable, expression } = plan.body.instructions[index].op
        else {
            return None;
        };
        let variable = plan.context.debug.node(variable)?;
        (variable.link("scope")?.number == plan.function.number).then_some(())?;
        Some((variable.count("arg")?, ParameterDecl { variable, address, expression, index }))
    };
    plan.body.range_of(0).filter_map(parameter).collect()
}

/// A Rust closure takes what it has captured as a first, nameless parameter.
fn is_environment(parameter: &ParameterDecl) -> bool {
    let kind = parameter.variable.link("type").map(DiNode::type_name).unwrap_or_default();
    parameter.variable.raw("name").is_none()
        && kind.contains("_env#")
        && parameter.variable.count("arg") == Some(1)
}

fn argument<'d>(
    plan: &mut FunctionPlan<'_, 'd>,
    parameter: &ParameterDecl<'d>,
) -> (Probe, ProbeValue) {
    let Some(kind) = parameter.variable.link("type").filter(|_| parameter.expression.is_empty())
    else {
        return (Probe::Pass, plan.observe_nothing(Form::Hidden));
    };
    let stored = stored(plan, parameter);
    match stored.filter(|_| is_scalar(kind)).and_then(|value| plan.observe(value, Some(kind), true))
    {
        Some(observed) => (Probe::Pass, observed),
        None => (Probe::PassAt, plan.observe_at(parameter.address, kind)),
    }
}

/// `const uint8_t *data, size_t size`, as C passes bytes.
fn buffer(
    plan: &mut FunctionPlan,
    start: &ParameterDecl,
    length: &ParameterDecl,
) -> Option<ProbeValue> {
    let item =
        start.variable.link("type").filter(|kind| kind.class() == TypeClass::Pointer)?.target()?;
    let is_bytes = item.tag() == "DW_TAG_const_type"
        && item.plain().is_none_or(|byte| byte.class() == TypeClass::Unsigned && byte.size() == 1);
    let name = length.variable.raw("name")?.to_lowercase();
    let is_length = name == "n" || ["len", "length", "size"].iter().any(|end| name.ends_with(end));
    (is_bytes && is_length && length.variable.link("type")?.raw("name") == Some("size_t"))
        .then_some(())?;

    let (start, length) = (stored(plan, start)?, stored(plan, length)?);
    let [pair, half, whole] = [(); 3].map(|()| plan.emitter.stubs.register());
    let kind = format!("{{ {}, i64 }}", start.kind);
    let pointer = plan.emitter.stubs.pointer(&kind);
    plan.allocate(&pair, &kind);
    let store = format!(
        "  {half} = insertvalue {kind} undef, {} {}, 0\n  {whole} = insertvalue {kind} {half}, i64 {}, 1\n  store {kind} {whole}, {pointer} {pair}\n",
        start.kind, start.value, length.value
    );
    let word = plan.emitter.stubs.address_of(&kind, &pair).after(store);
    Some(ProbeValue { word, role: role::OTHER + plan.emitter.shapes.buffer() * role::STEP })
}

/// The register that a parameter came in.
fn stored<'d>(plan: &FunctionPlan<'_, 'd>, parameter: &ParameterDecl) -> Option<Operand<'d>> {
    stored_at(&plan.body.instructions[..parameter.index], parameter.address.value).next()
}

fn is_scalar(kind: DiNode) -> bool {
    use TypeClass::*;
    !matches!(kind.class(), Struct | Union | Array | Other)
}

pub fn leave(plan: &mut FunctionPlan) {
    for block in plan.graph.order.clone() {
        let last = plan.body.last_of(block);
        let IrOp::Return(value) = last.op else { continue };
        let is_tail_call = |call: &&Instruction| call.call().is_some_and(|call| call.must_be_last);
        if let Some(call) = plan.body.code_of(block).iter().find(is_tail_call) {
            plan.emitter.probe(call.span.start, InsertRank::Exit, Probe::Leave, &[]);
            continue;
        }
        let (index, at) = (plan.body.last_index(block), last.span.start);
        let expr = plan.steps[index].inputs.first().filter(|expr| expr.is_known()).cloned();
        let (probe, observed) = match expr.as_ref().is_some_and(|expr| expr.is_address) {
            true => (Probe::Pass, plan.observe_nothing(Form::Hidden)),
            false => result(plan, value),
        };
        let is_brace = plan.source.line(plan.lines[index]).starts_with('}');
        let line =
            if plan.lines[index] == 0 || is_brace { plan.first_line } else { plan.lines[index] };
        let text = expr.as_ref().map_or("return", |expr| &expr.text);
        let site = plan.site(SiteKind::Return, line, text, "", observed.role);
        plan.sites[site as usize].literal = expr.is_some_and(|expr| expr.is_literal);
        plan.probe(at, InsertRank::Exit, probe, site, &[observed.word]);
        plan.emitter.probe(at, InsertRank::Exit, Probe::Leave, &[]);
    }
}

/// A constructor's result is its object, and that of a function without one is null.
fn result(plan: &mut FunctionPlan, value: Option<Operand>) -> (Probe, ProbeValue) {
    if plan.function.is_constructor()
        && let Some(this) = parameters(plan).values().next()
    {
        return argument(plan, this);
    }
    let has_result = value.is_some() || plan.definition.result_parameter().is_some();
    let declared = plan.function.signature().next().flatten();
    let Some(kind) = declared.filter(|kind| kind.size() > 0 && has_result) else {
        return (Probe::Pass, plan.observe_nothing(Form::Nothing));
    };
    if let Some(address) = plan.definition.result_parameter() {
        return (Probe::PassAt, plan.observe_at(address, kind));
    }
    let Some(value) = value else { return (Probe::Pass, plan.observe_nothing(Form::Hidden)) };
    match is_scalar(kind).then(|| plan.observe(value, Some(kind), true)).flatten() {
        Some(scalar) => (Probe::Pass, scalar),
        None => (Probe::PassAt, spill(plan, value, kind)),
    }
}

/// A small struct comes back in registers, which have its layout once they are stored.
fn spill<'d>(plan: &mut FunctionPlan<'_, 'd>, value: Operand, kind: DiNode<'d>) -> ProbeValue {
    let (register, pointer) =
        (plan.emitter.stubs.register(), plan.emitter.stubs.pointer(value.kind));
    // The padding at the struct's end may not be among the registers.
    plan.allocate(&register, &format!("{}, i32 2", value.kind));
    let store = format!("  store {} {}, {pointer} {register}\n", value.kind, value.value);
    let ProbeValue { word, role } =
        plan.observe_at(Operand { kind: &pointer, value: &register }, kind);
    ProbeValue { word: word.after(store), role }
}
