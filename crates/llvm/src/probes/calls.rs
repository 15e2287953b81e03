//! Probes for entering a function, its arguments, and its result.

use std::collections::BTreeMap;

use runsayer_trace::SiteKind;

use super::plan::{Observed, Plan, Rank};
use super::stubs::{FRAME, Word};
use crate::abi::{FRAME_WORDS, Form, Probe, role};
use crate::debug::{Class, Language, Node};
use crate::ir::{Op, Operand, stored_at, syntax};

struct Parameter<'d> {
    variable: Node<'d>,
    address: Operand<'d>,
    expression: &'d str,
    /// The instruction that declares it.
    index: usize,
}

pub fn enter(plan: &mut Plan, slot: usize, name: &str) {
    let (line, own_name) = (plan.first_line, name.rsplit("::").next().unwrap_or(name));
    let is_inlined = plan.program.module.has_attribute(plan.definition, "alwaysinline");
    let detail = if is_inlined { role::IS_INLINED } else { 0 };
    plan.site(SiteKind::Function, line, (own_name, ""), role::COUNTER + detail * role::STEP);
    plan.site(SiteKind::Raise, line, (own_name, ""), role::COUNTER);
    keep_on_the_stack(plan);

    let parameters = parameters(plan);
    let instructions = &plan.body.instructions;
    plan.prologue =
        parameters.values().map(|it| it.index + 1).max().unwrap_or(plan.body.first_work());
    let at = instructions[plan.prologue].span.start;
    let frame = format!("  {FRAME} = alloca i64, i32 {FRAME_WORDS}\n");
    plan.shared.insert(instructions[0].span.start, Rank::Frame, frame);
    let words = [Word::constant(slot), plan.shared.stubs.stack_position()];
    plan.shared.probe(at, Rank::Entry, Probe::Enter, &words);

    for (number, parameter) in &parameters {
        let name = parameter.variable.raw("name").map_or(format!("arg{number}"), str::to_owned);
        let kind = match name.as_str() {
            "this" if plan.function.is_constructor() => continue,
            "this" if plan.program.debug.language == Language::Cpp => SiteKind::Local,
            _ if parameter.variable.has_flag("DIFlagArtificial") || is_environment(parameter) => {
                continue;
            }
            _ => SiteKind::Argument,
        };
        let next = number.checked_add(1).and_then(|next| parameters.get(&next));
        let bytes = next.and_then(|next| buffer(plan, parameter, next));
        let (probe, observed) =
            bytes.map_or_else(|| argument(plan, parameter), |it| (Probe::PassAt, it));
        let site = plan.site(kind, line, (&name, ""), observed.role);
        let probe = if kind == SiteKind::Local { Probe::Value } else { probe };
        plan.probe(at, Rank::Entry, probe, site, &[observed.word]);
    }
}

/// The runtime tells a caller from its callee by where they lie on the stack.
fn keep_on_the_stack(plan: &mut Plan) {
    let module = plan.program.module;
    let is_decided =
        ["alwaysinline", "noinline"].iter().any(|it| module.has_attribute(plan.definition, it));
    if let Some(group) = plan.definition.attributes.filter(|_| !is_decided) {
        plan.shared.insert(syntax::offset(module.text, group), Rank::Frame, "noinline ".into());
    }
}

/// By position.
fn parameters<'d>(plan: &Plan<'_, 'd>) -> BTreeMap<u64, Parameter<'d>> {
    let parameter = |index: usize| {
        let Op::Declare { address, variable, expression } = plan.body.instructions[index].op else {
            return None;
        };
        let variable = plan.program.debug.node(variable)?;
        (variable.link("scope")?.number == plan.function.number).then_some(())?;
        Some((variable.count("arg")?, Parameter { variable, address, expression, index }))
    };
    plan.body.blocks[0].1.clone().filter_map(parameter).collect()
}

/// A Rust closure takes what it has captured as a first, nameless parameter.
fn is_environment(parameter: &Parameter) -> bool {
    let kind = parameter.variable.link("type").map(Node::type_name).unwrap_or_default();
    parameter.variable.raw("name").is_none()
        && kind.contains("_env#")
        && parameter.variable.count("arg") == Some(1)
}

fn argument(plan: &mut Plan, parameter: &Parameter) -> (Probe, Observed) {
    let Some(kind) = parameter.variable.link("type").filter(|_| parameter.expression.is_empty())
    else {
        return (Probe::Pass, plan.observe_no(Form::Hidden));
    };
    let stored = stored(plan, parameter);
    match stored.filter(|_| is_scalar(kind)).and_then(|value| plan.observe(value, Some(kind), true))
    {
        Some(observed) => (Probe::Pass, observed),
        None => (Probe::PassAt, plan.observe_at(parameter.address, kind)),
    }
}

/// `const uint8_t *data, size_t size`, as C passes bytes.
fn buffer(plan: &mut Plan, start: &Parameter, length: &Parameter) -> Option<Observed> {
    let item = start.variable.link("type").filter(|it| it.class() == Class::Pointer)?.target()?;
    let is_bytes = item.tag() == "DW_TAG_const_type"
        && item.plain().is_none_or(|it| it.class() == Class::Unsigned && it.size() == 1);
    let name = length.variable.raw("name")?.to_lowercase();
    let is_length = name == "n" || ["len", "length", "size"].iter().any(|end| name.ends_with(end));
    (is_bytes && is_length && length.variable.link("type")?.raw("name") == Some("size_t"))
        .then_some(())?;

    let (start, length) = (stored(plan, start)?, stored(plan, length)?);
    let [pair, half, whole] = [(); 3].map(|()| plan.shared.stubs.register());
    let kind = format!("{{ {}, i64 }}", start.kind);
    let pointer = plan.shared.stubs.pointer(&kind);
    plan.shared.insert(
        plan.body.instructions[0].span.start,
        Rank::Frame,
        format!("  {pair} = alloca {kind}\n"),
    );
    let store = format!(
        "  {half} = insertvalue {kind} undef, {} {}, 0\n  {whole} = insertvalue {kind} {half}, i64 {}, 1\n  store {kind} {whole}, {pointer} {pair}\n",
        start.kind, start.value, length.value
    );
    let word = plan.shared.stubs.address(Operand { kind: &pointer, value: &pair }).after(store);
    Some(Observed { word, role: role::OTHER + plan.shared.shapes.buffer() * role::STEP })
}

/// The register that a parameter came in.
fn stored<'d>(plan: &Plan<'_, 'd>, parameter: &Parameter) -> Option<Operand<'d>> {
    stored_at(&plan.body.instructions[..parameter.index], parameter.address.value).next()
}

fn is_scalar(kind: Node) -> bool {
    !matches!(kind.class(), Class::Struct | Class::Union | Class::Array | Class::Other)
}

pub fn leave(plan: &mut Plan) {
    for block in plan.graph.order.clone() {
        let (range, last) = (plan.body.blocks[block].1.clone(), plan.body.last_of(block));
        let Op::Return(value) = last.op else { continue };
        let mut instructions = plan.body.instructions[range.clone()].iter();
        if let Some(call) = instructions.find(|it| it.call().is_some_and(|call| call.must_be_last))
        {
            plan.shared.probe(call.span.start, Rank::Exit, Probe::Leave, &[]);
            continue;
        }
        let (index, at) = (range.end - 1, last.span.start);
        let term = plan.steps[index].inputs.first().filter(|term| term.is_known()).cloned();
        let (probe, observed) = match term.as_ref().is_some_and(|term| term.is_address) {
            true => (Probe::Pass, plan.observe_no(Form::Hidden)),
            false => result(plan, value),
        };
        let is_brace = plan.source.line(plan.lines[index]).starts_with('}');
        let line =
            Some(plan.lines[index]).filter(|&it| it > 0 && !is_brace).unwrap_or(plan.first_line);
        let text = term.as_ref().map_or("return", |term| &term.text);
        let site = plan.site(SiteKind::Return, line, (text, ""), observed.role);
        plan.sites[site as usize].literal = term.is_some_and(|term| term.is_literal);
        plan.probe(at, Rank::Exit, probe, site, &[observed.word]);
        plan.shared.probe(at, Rank::Exit, Probe::Leave, &[]);
    }
}

/// A constructor's result is its object, and that of a function without one is null.
fn result(plan: &mut Plan, value: Option<Operand>) -> (Probe, Observed) {
    if plan.function.is_constructor()
        && let Some(this) = parameters(plan).values().next()
    {
        return argument(plan, this);
    }
    let has_result = value.is_some() || plan.definition.result_parameter().is_some();
    let declared = plan.function.signature().next().flatten();
    let Some(kind) = declared.filter(|kind| kind.size() > 0 && has_result) else {
        return (Probe::Pass, plan.observe_no(Form::Nothing));
    };
    if let Some(address) = plan.definition.result_parameter() {
        return (Probe::PassAt, plan.observe_at(address, kind));
    }
    let scalar =
        value.filter(|_| is_scalar(kind)).and_then(|it| plan.observe(it, Some(kind), true));
    let spilled = |plan: &mut Plan| Some((Probe::PassAt, spill(plan, value?, kind)?));
    (scalar.map(|it| (Probe::Pass, it)).or_else(|| spilled(plan)))
        .unwrap_or_else(|| (Probe::Pass, plan.observe_no(Form::Hidden)))
}

/// A small struct comes back in registers, which have its layout once they are stored.
fn spill(plan: &mut Plan, value: Operand, kind: Node) -> Option<Observed> {
    let (register, pointer) = (plan.shared.stubs.register(), plan.shared.stubs.pointer(value.kind));
    // The padding at the struct's end may not be among the registers.
    let alloca = format!("  {register} = alloca {}, i32 2\n", value.kind);
    plan.shared.insert(plan.body.instructions.first()?.span.start, Rank::Frame, alloca);
    let store = format!("  store {} {}, {pointer} {register}\n", value.kind, value.value);
    let Observed { word, role } =
        plan.observe_at(Operand { kind: &pointer, value: &register }, kind);
    Some(Observed { word: word.after(store), role })
}
