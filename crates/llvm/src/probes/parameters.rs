//! What must be known of a function's parameters to read its arguments whole: whether a pointer is
//! an array, how long that is, and whether the caller sees what becomes of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::FunctionPlan;
use crate::abi::{Extent, Parameter, PointerUse, VARIADIC};
use crate::debug::{DiNode, SourceLang, TypeClass};
use crate::ir::{FunctionBody, IrOp, Operand};
use crate::lengths::{self, Declared};

/// A function's parameter, as its debug information declares it.
pub struct ParameterDecl<'d> {
    pub variable: DiNode<'d>,
    pub address: Operand<'d>,
    pub expression: &'d str,
    /// The instruction that declares it.
    pub index: usize,
}

/// Completes parameters that have a name and a site.
pub fn describe<'d>(
    plan: &FunctionPlan<'_, 'd>,
    passed: &[(&ParameterDecl<'d>, Parameter)],
) -> Vec<Parameter> {
    let is_rust = plan.context.debug.language == SourceLang::Rust;
    let kind_of =
        |declared: &ParameterDecl<'d>| declared.variable.link("type").unwrap_or(declared.variable);
    let all =
        Vec::from_iter(passed.iter().map(|(declared, own)| (own.name.as_str(), kind_of(declared))));
    let describe = |(position, (declared, parameter)): (usize, &(&ParameterDecl, Parameter))| {
        let kind = all[position].1;
        if is_rust {
            let name = kind.type_name();
            let inner = ["Option<", "Pin<"].iter().find_map(|outer| name.strip_prefix(outer));
            let name = inner.unwrap_or(&name);
            let is_writable = name.starts_with("&mut ") || name.starts_with("*mut ");
            return Parameter {
                is_lent: name.starts_with(['&', '*']),
                is_writable,
                ..parameter.clone()
            };
        }
        let is_pointer = kind.class() == TypeClass::Pointer;
        let is_owned =
            kind.plain().is_some_and(|plain| plain.has_flag("DIFlagTypePassByReference"));
        let is_data =
            |item: DiNode| item.plain().is_none_or(|item| item.kind() != "!DISubroutineType");
        let is_writable =
            is_pointer && kind.target().is_none_or(|item| !item.is_const() && is_data(item));
        let extent = match is_pointer && parameter.name != "this" {
            true => {
                let usage = UsageSearch::of(plan.body, declared.address.value, kind.target());
                extent(&usage, &all, position, |length| passed[length].0.address.value)
            }
            false => Extent { usage: PointerUse::One, length: None },
        };
        let is_lent = !is_owned || kind.type_name().starts_with("shared_ptr<");
        Parameter { extent, is_lent, is_writable, ..parameter.clone() }
    };
    let further = Parameter { name: VARIADIC.into(), ..Parameter::default() };
    let further = plan.definition.parameters.ends_with("...").then_some(further);
    passed.iter().enumerate().map(describe).chain(further).collect()
}

fn extent<'d>(
    usage: &UsageSearch<'d>,
    all: &[Declared],
    position: usize,
    variable: impl Fn(usize) -> &'d str,
) -> Extent {
    let (name, kind) = all[position];
    let class = kind.target().map_or(TypeClass::Other, DiNode::class);
    let is_array = usage.is_indexed || lengths::is_plural(name);
    let length = lengths::find(all, position, is_array).filter(|&length| {
        !usage.has_rows && !usage.plain_indices.contains(variable(length as usize))
    });
    let usage = match (usage.is_indexed, usage.is_passed_on, length) {
        (true, ..) => PointerUse::Array,
        (_, true, Some(_)) if is_array || class != TypeClass::Struct => PointerUse::Array,
        (_, true, _) if is_array || class != TypeClass::Struct => PointerUse::Unknown,
        _ => PointerUse::One,
    };
    Extent { usage, length: length.filter(|_| usage != PointerUse::One) }
}

/// What a function's unoptimised code does with one pointer.
#[derive(Default)]
struct UsageSearch<'d> {
    is_indexed: bool,
    is_passed_on: bool,
    /// An index is a product, so no one parameter is the length.
    has_rows: bool,
    /// The variables `i` of each `p[i]` that is read. Those are no length either.
    plain_indices: FxHashSet<&'d str>,
}

impl<'d> UsageSearch<'d> {
    fn of(body: &FunctionBody<'d>, variable: &'d str, item: Option<DiNode>) -> Self {
        let mut found = Self::default();
        let is_struct = item.is_some_and(|item| item.class() == TypeClass::Struct);
        let (mut holders, mut copies) = (FxHashSet::from_iter([variable]), FxHashSet::default());
        let (mut locals, mut products) = (FxHashSet::default(), FxHashSet::default());
        // By register: the variable that it was loaded from, or that indexes this pointer in it.
        let (mut sources, mut elements) = (FxHashMap::default(), FxHashMap::default());
        for instruction in &body.instructions {
            let result = instruction.result.unwrap_or_default();
            let is_copy = |operand: &Operand| copies.contains(operand.value);
            match &instruction.op {
                IrOp::Alloca(_) => _ = locals.insert(result),
                IrOp::Load { from, .. } if holders.contains(from.value) => {
                    _ = copies.insert(result)
                }
                IrOp::Load { from, .. } => {
                    found.plain_indices.extend(elements.get(from.value).copied());
                    sources.insert(result, from.value);
                }
                IrOp::Cast { from, .. } if is_copy(from) => _ = copies.insert(result),
                IrOp::Cast { from, .. } => {
                    sources.extend(sources.get(from.value).map(|&source| (result, source)));
                    products.extend(products.contains(from.value).then_some(result));
                }
                IrOp::Binary { name, operands, .. } => {
                    let has_product = operands.iter().any(|side| products.contains(side.value));
                    products.extend((*name == "mul" || has_product).then_some(result));
                }
                IrOp::Store { value, to } if is_copy(value) && locals.contains(to.value) => {
                    holders.insert(to.value);
                }
                IrOp::Store { value, .. } => found.is_passed_on |= is_copy(value),
                IrOp::Element { within, base, indices } if is_copy(base) => {
                    let index = indices.first().map_or("0", |index| index.value);
                    // A base class lies at a fixed number of bytes.
                    let is_base = is_struct && *within == "i8" && !index.starts_with('%');
                    found.is_indexed |= index != "0" && !is_base;
                    found.has_rows |= products.contains(index);
                    elements.extend(sources.get(index).map(|&source| (result, source)));
                }
                IrOp::Call(call) if call.arguments.iter().any(is_copy) => {
                    let callee = instruction.callee();
                    let size = call.arguments.get(2).filter(|_| callee.starts_with("llvm.mem"));
                    let size = size.map(|size| size.value.parse().unwrap_or(u64::MAX));
                    found.is_indexed |= size > Some(item.map_or(0, DiNode::size))
                        || ["qsort", "bsearch"].contains(&callee);
                    found.is_passed_on |= size.is_none();
                }
                _ => {}
            }
        }
        found
    }
}
