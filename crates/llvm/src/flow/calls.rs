//! The expressions for what calls return.

use super::expr::Inputs;
use super::{IrExpr, IrPlace};
use crate::debug::{DebugInfo, DiNode, SourceLang, TypeClass};
use crate::ir::{IrCall, relation_symbol, syntax};

const CHECKED: [(&str, &str); 3] = [("add.with", "+"), ("sub.with", "-"), ("mul.with", "*")];

pub fn result<'d>(
    debug: &'d DebugInfo<'d>,
    call: &IrCall<'d>,
    inputs: &Inputs<'d>,
) -> Option<IrExpr<'d>> {
    let symbol = call.callee.strip_prefix('@').map(syntax::symbol)?;
    if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
        return of_intrinsic(intrinsic, inputs);
    }
    let (language, function) = (debug.language, debug.subprogram(symbol));
    let name = debug.function_name(symbol)?;
    let passed = inputs.iter().skip(call.has_result_argument.into());
    let mut arguments: Vec<_> = passed.map(|input| IrExpr::clone(input)).collect();
    if language == SourceLang::Rust {
        // A slice is passed as two values, and a caller's location as one more.
        arguments.dedup_by(|length, start| {
            length.text == format!("{}.len()", start.text)
                || start.text.starts_with('"') && length.is_literal
        });
        let parameters =
            function.map_or(usize::MAX, |node| node.signature().count().saturating_sub(1));
        arguments.truncate(parameters);
    }
    let parameters: Vec<_> =
        function.into_iter().flat_map(|node| node.signature().skip(1)).collect();
    if parameters.len() == arguments.len() {
        for (argument, kind) in arguments.iter_mut().zip(parameters) {
            narrow(argument, kind);
        }
    }
    let kind = function.and_then(|node| node.signature().next().flatten());
    let expr = written(&name, language, function.is_some_and(DiNode::is_method), &arguments);
    let expr = IrExpr { kind, is_path: false, is_literal: false, truth: None, place: None, ..expr };
    let is_item =
        language == SourceLang::Rust && (name.starts_with("index") || name.starts_with("deref"));
    let place = (expr.class() == Some(TypeClass::Pointer)).then(|| {
        let mut place = IrPlace::behind(&expr, language);
        if is_item {
            place.name = IrExpr::new(&expr.text);
        }
        Box::new(place)
    });
    Some(IrExpr { place, ..expr })
}

/// An object and its first member have one address. The parameter's type tells which is meant.
fn narrow<'d>(argument: &mut IrExpr<'d>, parameter: Option<DiNode<'d>>) -> Option<()> {
    let wanted = parameter.filter(|kind| kind.class() == TypeClass::Pointer)?.target()?.plain()?;
    let whole = argument.place.as_deref().filter(|place| !place.is_start_of(wanted))?;
    *argument = whole.clone().narrowed(|part| part.is_start_of(wanted))?.address();
    Some(())
}

fn written<'d>(
    name: &str,
    language: SourceLang,
    is_method: bool,
    arguments: &[IrExpr<'d>],
) -> IrExpr<'d> {
    let list = |all: &[IrExpr]| Vec::from_iter(all.iter().map(|expr| &*expr.text)).join(", ");
    let operator = match (language, name) {
        (SourceLang::Rust, "index" | "index_mut") => Some("[]"),
        (SourceLang::Rust, "deref" | "deref_mut" | "into_iter") => Some("->"),
        (SourceLang::Rust, _) => relation_symbol(name),
        (SourceLang::Cpp, _) => {
            name.strip_prefix("operator").filter(|rest| !rest.starts_with(['_', 's']))
        }
        (SourceLang::C, _) => None,
    };
    match (operator, arguments) {
        (Some("[]"), [owner, index, ..]) => owner.followed_by(&format!("[{}]", index.text)),
        (Some("()"), [owner, rest @ ..]) => owner.followed_by(&format!("({})", list(rest))),
        (Some(symbol), [only]) if symbol == "->" || symbol.starts_with(' ') => only.clone(),
        (Some(symbol), [only]) => only.prefixed(symbol),
        (Some(symbol), [left, right]) => left.binary(symbol, right),
        (_, [owner, rest @ ..]) if is_method => {
            let tag = owner.kind.and_then(DiNode::plain).map(DiNode::tag);
            let is_pointer = language == SourceLang::Cpp && tag == Some("DW_TAG_pointer_type");
            let joint = if is_pointer { "->" } else { "." };
            owner.followed_by(&format!("{joint}{name}({})", list(rest)))
        }
        _ => IrExpr::new(format!("{name}({})", list(arguments))),
    }
}

fn of_intrinsic<'d>(name: &str, inputs: &Inputs<'d>) -> Option<IrExpr<'d>> {
    let checked =
        CHECKED.iter().find(|(start, _)| name.get(1..).is_some_and(|name| name.starts_with(start)));
    Some(match (name.split('.').next()?, inputs, checked) {
        ("expect" | "threadlocal", [expr, ..], _) => IrExpr::clone(expr),
        (_, [left, right], Some((_, symbol))) => {
            IrExpr { kind: left.kind.or(right.kind), ..left.binary(symbol, right) }
        }
        ("fmuladd", [left, right, addend], _) => left.binary("*", right).binary("+", addend),
        (name, [only], _) => IrExpr::new(format!("{name}({})", only.text)),
        _ => return None,
    })
}
