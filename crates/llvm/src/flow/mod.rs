//! Works out what a function's instructions mean in the source: how control flows, and what each
//! value is called.

mod calls;
mod expr;
mod graph;
mod operators;
mod tag;

use std::rc::Rc;

use expr::Inputs;
pub use expr::{EnumTag, IrExpr, IrPlace, PlaceRoot};
pub use graph::{BlockGraph, NaturalLoop};
use rustc_hash::FxHashMap;

use crate::debug::{DebugInfo, SourceLang, TypeClass, own_name};
use crate::ir::{DataLayout, FunctionBody, IrOp, Module, Operand, syntax};

/// What all of a module's functions are read against.
#[derive(Clone, Copy)]
pub struct ModuleContext<'d> {
    pub module: &'d Module<'d>,
    pub debug: &'d DebugInfo<'d>,
    pub layout: &'d DataLayout<'d, 'd>,
}

/// What one instruction takes and gives.
#[derive(Clone, Default)]
pub struct OpExprs<'d> {
    pub inputs: Vec<Rc<IrExpr<'d>>>,
    pub output: Option<Rc<IrExpr<'d>>>,
}

struct ExprBuilder<'d> {
    context: ModuleContext<'d>,
    exprs: FxHashMap<&'d str, Rc<IrExpr<'d>>>,
    /// By the address of a nameless temporary that is written once: its content, once it has one.
    temporaries: FxHashMap<&'d str, Option<Rc<IrExpr<'d>>>>,
    /// The locals that have been given an address as an integer.
    tainted: Vec<&'d str>,
    unknown: Rc<IrExpr<'d>>,
}

/// Goes through a function once, and gives the expressions of each instruction.
pub fn expressions<'d>(
    context: ModuleContext<'d>,
    body: &FunctionBody<'d>,
    graph: &BlockGraph,
) -> Vec<OpExprs<'d>> {
    let (exprs, temporaries, tainted) = Default::default();
    let mut builder =
        ExprBuilder { context, exprs, temporaries, tainted, unknown: IrExpr::unknown().into() };
    builder.find_variables(body);
    let mut steps = vec![OpExprs::default(); body.instructions.len()];
    for index in graph.order.iter().flat_map(|&block| body.range_of(block)) {
        let instruction = &body.instructions[index];
        let inputs: Vec<_> =
            instruction.op.operands().into_iter().map(|operand| builder.expr(operand)).collect();
        let output = builder.output(index, &instruction.op, &inputs).map(Rc::new);
        if let (Some(register), Some(expr)) = (instruction.result, &output) {
            builder.exprs.insert(register, Rc::clone(expr));
        }
        steps[index] = OpExprs { inputs, output };
    }
    steps
}

impl<'d> ExprBuilder<'d> {
    fn language(&self) -> SourceLang {
        self.context.debug.language
    }

    fn find_variables(&mut self, body: &FunctionBody<'d>) {
        let mut writes = FxHashMap::<&str, usize>::default();
        for instruction in &body.instructions {
            match instruction.op {
                IrOp::Alloca(_) => writes.extend(instruction.result.map(|register| (register, 0))),
                IrOp::Store { to, .. } => {
                    _ = writes.entry(to.value).and_modify(|count| *count += 1)
                }
                IrOp::Declare { address, variable, expression: "" } => {
                    let Some(node) = self.context.debug.node(variable) else { continue };
                    let name = node.text("name");
                    if !name.is_empty() && !name.starts_with("__") {
                        let (root, kind) = (PlaceRoot::Local(address.value), node.link("type"));
                        let place = IrPlace::variable(&name, kind, root, self.language());
                        self.exprs.entry(address.value).or_insert(place.address().into());
                    }
                }
                _ => {}
            }
        }
        writes.retain(|address, count| *count == 1 && !self.exprs.contains_key(address));
        self.temporaries.extend(writes.into_keys().map(|address| (address, None)));
    }

    fn expr(&mut self, operand: Operand<'d>) -> Rc<IrExpr<'d>> {
        let value = operand.value;
        if let Some(expr) = self.exprs.get(value) {
            return Rc::clone(expr);
        }
        let expr = match value.as_bytes().first() {
            Some(b'%') | None => None,
            Some(b'@') => Some(self.global(value)),
            Some(b'-' | b'0'..=b'9') => Some(IrExpr::literal(number(value))),
            _ if ["true", "false", "null"].contains(&value) => Some(IrExpr::literal(value)),
            _ => IrOp::of_constant(value).and_then(|op| {
                let inputs: Vec<_> =
                    op.operands().into_iter().map(|operand| self.expr(operand)).collect();
                match inputs.first() {
                    Some(text) if text.is_literal => Some(IrExpr::clone(text)),
                    _ => self.output(0, &op, &inputs),
                }
            }),
        };
        expr.map_or(Rc::clone(&self.unknown), Rc::new)
    }

    fn global(&self, name: &'d str) -> IrExpr<'d> {
        let ModuleContext { module, debug, .. } = self.context;
        let attached = module.globals.get(name).and_then(|line| line.rsplit_once(", !dbg "));
        let number = attached.and_then(|(_, rest)| syntax::node_number(rest.split(',').next()?));
        let variable = number.and_then(|number| debug.node(number)?.link("var"));
        let symbol = syntax::symbol(name);
        let is_private = module.globals.get(name).is_some_and(|line| line.starts_with("private "));
        if is_private {
            // A constant `&str` has a pointer to its text.
            let value = module.initial_value(name);
            let pointer = value.and_then(|value| value.strip_prefix("<{ ptr ")?.split(',').next());
            let value = pointer.map_or(value, |text| module.initial_value(text));
            let text =
                value.and_then(|value| String::from_utf8(syntax::string_constant(value)?).ok());
            let text = text.as_deref().map(|text| text.trim_end_matches('\0'));
            let text = text.filter(|text| !text.contains('\0'));
            return text.map_or_else(IrExpr::unknown, |text| IrExpr::literal(format!("{text:?}")));
        }
        let name = variable.map(|node| node.text("name")).or_else(|| own_name(symbol));
        let kind = variable.and_then(|node| node.link("type"));
        let place =
            |name: String| IrPlace::variable(&name, kind, PlaceRoot::Global, self.language());
        name.map_or_else(IrExpr::unknown, |name| place(name).address())
    }

    fn output(&mut self, index: usize, op: &IrOp<'d>, inputs: &Inputs<'d>) -> Option<IrExpr<'d>> {
        match op {
            IrOp::Load { kind, from } => self.load(kind, from.value, &inputs[0]),
            IrOp::Store { value, to } => self.store(*value, to.value, inputs),
            IrOp::Element { within, .. } => self.element(within, inputs).map(IrPlace::address),
            IrOp::Call(call) => calls::result(self.context.debug, call, inputs),
            _ => {
                let tag = tag::through(op, &inputs.iter().map(Rc::as_ref).collect::<Vec<_>>());
                tag.map(IrExpr::of_tag)
                    .or_else(|| Some(IrExpr { tag: None, ..operators::result(index, op, inputs)? }))
            }
        }
    }

    fn place(&self, pointer: &IrExpr<'d>) -> Option<IrPlace<'d>> {
        let anywhere = || pointer.is_named().then(|| IrPlace::behind(pointer, self.language()));
        pointer.place.as_deref().cloned().or_else(anywhere)
    }

    fn load(&self, kind: &'d str, address: &str, pointer: &IrExpr<'d>) -> Option<IrExpr<'d>> {
        if let Some(content) = self.temporaries.get(address) {
            return content.as_deref().filter(|expr| !expr.is_literal).cloned();
        }
        let (place, size) = (self.place(pointer)?, self.context.layout.size(kind)?);
        if let Some(scalar) = place.clone().scalar(kind, size) {
            let value = scalar.value();
            let is_tainted = self.tainted.contains(&address);
            return Some(IrExpr { is_address: value.is_address || is_tainted, ..value });
        }
        if let Some(choice) = place.clone().tagged() {
            return Some(IrExpr::of_tag(tag::load(choice.kind?, choice.plain_name().text)));
        }
        match place.class() {
            Some(TypeClass::Struct | TypeClass::Union | TypeClass::Array) => {
                Some(IrExpr { bits: Some((place.into(), 0, size * 8)), ..IrExpr::unknown() })
            }
            _ => (place.offset == 0).then_some(place.name),
        }
    }

    /// Its output is the scalar that is assigned, if that has a name.
    fn store(
        &mut self,
        value: Operand<'d>,
        address: &'d str,
        inputs: &Inputs<'d>,
    ) -> Option<IrExpr<'d>> {
        if let Some(content) = self.temporaries.get_mut(address) {
            *content = Some(Rc::clone(&inputs[0]));
        }
        if inputs[0].is_address {
            self.tainted.push(address);
        }
        let size = self.context.layout.size(value.kind)?;
        let place = self.place(&inputs[1])?.scalar(value.kind, size)?;
        let named =
            IrExpr { is_address: inputs[0].is_address, truth: inputs[0].truth, ..place.value() };
        // rustc keeps a variable in a register, and stores a copy for the debugger.
        if self.language() == SourceLang::Rust
            && matches!(place.root, PlaceRoot::Local(_))
            && value.value.starts_with('%')
        {
            self.exprs.insert(value.value, named.clone().into());
        }
        Some(IrExpr { place: Some(place.into()), ..named })
    }

    fn element(&self, within: &'d str, inputs: &Inputs<'d>) -> Option<IrPlace<'d>> {
        let layout = self.context.layout;
        let [base, first, rest @ ..] = inputs else { return None };
        let mut place = self.step(self.place(base)?, first, layout.size(within)?)?;
        place = self.as_struct(place, within);
        let mut kind = within;
        for index in rest {
            (place, kind) = match layout.item(kind) {
                Some(item) => (self.step(place, index, layout.size(item)?)?, item),
                None => {
                    let (offset, field) = layout.field(kind, index.number()?.try_into().ok()?)?;
                    (self.as_struct(place.moved(offset.try_into().ok()?)?, field), field)
                }
            };
        }
        Some(place)
    }

    /// Moves on by so many strides.
    fn step(&self, place: IrPlace<'d>, index: &IrExpr<'d>, stride: u64) -> Option<IrPlace<'d>> {
        if let Some(count) = index.number() {
            return place.moved(i64::try_from(count).ok()?.checked_mul(stride as i64)?);
        }
        let fits = |item: &IrPlace| item.size() == stride;
        let beside = place.beside(index).filter(|_| place.offset == 0);
        let beside = beside.filter(|item| fits(item) || item.size() == 0);
        beside.or_else(|| {
            let has_items = |array: &IrPlace<'d>| {
                array.offset == 0 && array.item(index).is_some_and(|item| fits(&item))
            };
            place.narrowed(has_items)?.item(index)
        })
    }

    /// The IR's name for a struct picks a union's member, and tells what a pointer was cast to.
    fn as_struct(&self, place: IrPlace<'d>, ir_kind: &'d str) -> IrPlace<'d> {
        let name = ir_kind.trim_matches(['%', '"']).split_once('.').map(|(_, name)| name);
        let named = name.and_then(|name| self.context.debug.composite(name.rsplit("::").next()?));
        let size = self.context.layout.size(ir_kind);
        let Some(kind) = named.filter(|kind| Some(kind.size()) == size) else { return place };
        let found = place.clone().narrowed(|part| part.is_start_of(kind));
        found.unwrap_or_else(|| if place.offset == 0 { place.retyped(kind) } else { place })
    }
}

/// IR has hexadecimal for a float that its six decimals would not give back.
fn number(text: &str) -> String {
    let bits = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
    let float =
        bits.map(f64::from_bits).or_else(|| text.parse().ok().filter(|_| text.contains('e')));
    match float {
        Some(float) if f64::from(float as f32) == float && float.abs() < 1e7 => {
            format!("{:?}", float as f32)
        }
        Some(float) => format!("{float:?}"),
        None => text.to_owned(),
    }
}
