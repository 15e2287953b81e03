//! The expressions for arithmetic, comparisons and casts.

use runsayer_trace::compiled::Precedence;

use super::IrExpr;
use super::expr::Inputs;
use crate::debug::TypeClass;
use crate::ir::{IrOp, binary_operator, relation_symbol};

pub fn result<'d>(index: usize, op: &IrOp<'d>, inputs: &Inputs<'d>) -> Option<IrExpr<'d>> {
    Some(match (op, inputs) {
        (IrOp::Cast { name, from, .. }, [expr]) => cast(name, from.kind, &expr.if_scalar()),
        (IrOp::Binary { name, flags, operands }, [left, right]) => {
            let kind = operands[0].kind;
            bit_field(name, kind, inputs)
                .unwrap_or_else(|| binary(name, flags, kind, [left, right]))
        }
        (IrOp::Compare { predicate, operands }, [_, _]) => {
            comparison(index, predicate, operands[0].kind, inputs)
        }
        (IrOp::Negate(_), [expr]) => IrExpr { kind: expr.kind, ..expr.prefixed("-") },
        (IrOp::Select(_), [condition, yes, no]) if condition.is_known() => {
            let condition = condition.as_operand(Precedence::Bitwise);
            let text = format!("{condition} ? {} : {}", yes.text, no.text);
            let kind = yes.kind.or(no.kind);
            IrExpr { precedence: Precedence::Conditional, kind, ..IrExpr::new(text) }
        }
        // The result of checked arithmetic comes first, before whether it overflowed.
        (IrOp::Extract { index: "0", .. }, [expr]) if expr.precedence < Precedence::Primary => {
            IrExpr::clone(expr)
        }
        _ => return None,
    })
}

fn cast<'d>(name: &str, from: &str, expr: &IrExpr<'d>) -> IrExpr<'d> {
    let expr = expr.clone();
    match name {
        "bitcast" if expr.place.is_some() => expr,
        "zext" => IrExpr { is_unsigned: from != "i1", ..expr },
        "sext" | "fpext" | "fptrunc" => expr,
        "trunc" if expr.truth.is_some() || expr.class() == Some(TypeClass::Bool) => expr,
        "ptrtoint" => IrExpr { is_address: true, kind: None, place: None, ..expr },
        _ => {
            let is_address = expr.is_address && name != "inttoptr";
            IrExpr { kind: None, truth: None, place: None, is_unsigned: false, is_address, ..expr }
        }
    }
}

/// A bit-field is read by shifting and masking its storage.
fn bit_field<'d>(name: &str, ir_kind: &str, inputs: &Inputs<'d>) -> Option<IrExpr<'d>> {
    let [storage, right] = inputs else { return None };
    let (place, first, count) = storage.bits.clone()?;
    let number = right.number()? as u64;
    let (first, count) = match name {
        "lshr" => (first + number.min(64), count.checked_sub(number)?),
        "and" => (first, count.min(number.trailing_ones().into())),
        "shl" => (first, count.checked_sub(number)?),
        "ashr" => {
            let kept = ir_kind.trim_start_matches('i').parse::<u64>().ok()?.checked_sub(number)?;
            ((first + count).checked_sub(kept)?, kept)
        }
        _ => return None,
    };
    let expr = place.clone().bit_field(first, count).unwrap_or_else(IrExpr::unknown);
    Some(IrExpr { bits: (!expr.is_known()).then_some((place, first, count)), ..expr })
}

fn binary<'d>(name: &str, flags: &str, kind: &str, operands: [&IrExpr<'d>; 2]) -> IrExpr<'d> {
    let [left, right] = operands;
    let symbol = match name {
        "xor" if right.text == "true" => {
            return IrExpr { truth: left.truth.map(|(at, not)| (at, !not)), ..left.prefixed("!") };
        }
        "xor" if right.number() == Some(-1) => return left.prefixed("~"),
        "sub" if left.number() == Some(0) => {
            return IrExpr { kind: right.kind, ..right.prefixed("-") };
        }
        "add" if right.number().is_some_and(|number| number < 0) => {
            return binary("sub", flags, kind, [left, &IrExpr::literal(&right.text[1..])]);
        }
        // The difference of two pointers is divided by the size of what they point to.
        "sdiv" if flags.contains("exact") => return left.clone(),
        _ => binary_operator(name).map_or("^", |&(symbol, _)| symbol),
    };
    let is_number =
        |expr: &&IrExpr| matches!(expr.class(), Some(TypeClass::Signed | TypeClass::Unsigned));
    let size = kind.trim_start_matches('i').parse().unwrap_or(0) / 8;
    let kinds = [left, right].into_iter().filter(is_number).filter_map(|expr| expr.kind);
    let is_distance = symbol == "-" && left.is_address && right.is_address;
    // The lowest bits of an address are its alignment, which is the same in every run.
    let is_alignment = symbol == "&" && right.number().is_some_and(|mask| (0..16).contains(&mask));
    IrExpr {
        kind: kinds.filter(|kind| kind.size() == size).min_by_key(|kind| kind.is_signed()),
        is_address: (left.is_address || right.is_address) && !is_distance && !is_alignment,
        ..left.binary(symbol, right)
    }
}

fn comparison<'d>(index: usize, predicate: &str, ir_kind: &str, inputs: &Inputs<'d>) -> IrExpr<'d> {
    let [left, right] = &[0, 1].map(|side| inputs[side].if_scalar());
    let Some(symbol) = relation_symbol(predicate.trim_start_matches(['s', 'u', 'o'])) else {
        return IrExpr::unknown();
    };
    // C widens a truth to an `int`, and compares that with 0 again.
    match (left.truth, right.number(), symbol) {
        (Some(_), Some(0), "!=") => left.clone(),
        (Some((at, not)), Some(0), "==") => {
            IrExpr { truth: Some((at, !not)), ..left.prefixed("!") }
        }
        _ => {
            let expr = left.typed_as(right, ir_kind).binary(symbol, &right.typed_as(left, ir_kind));
            IrExpr { truth: expr.is_known().then_some((index, false)), ..expr }
        }
    }
}
