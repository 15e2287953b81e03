//! The terms for arithmetic, comparisons and casts.

use std::rc::Rc;

use runsayer_trace::notation::Precedence;

use super::Term;
use crate::debug::Class;
use crate::ir::Op;

pub fn result<'d>(index: usize, op: &Op<'d>, inputs: &[Rc<Term<'d>>]) -> Option<Term<'d>> {
    Some(match (op, inputs) {
        (Op::Cast { name, from, .. }, [term]) => cast(name, from.kind, &term.if_scalar()),
        (Op::Binary { name, flags, operands }, [left, right]) => {
            let kind = operands[0].kind;
            bit_field(name, kind, left, right)
                .unwrap_or_else(|| binary(name, flags, kind, left, right))
        }
        (Op::Compare { predicate, operands }, [left, right]) => {
            comparison(index, predicate, operands[0].kind, &left.if_scalar(), &right.if_scalar())
        }
        (Op::Negate(_), [term]) => Term { kind: term.kind, ..term.after("-") },
        (Op::Select(_), [condition, yes, no]) if condition.is_known() => {
            let text =
                format!("{} ? {} : {}", condition.within(Precedence::Bitwise), yes.text, no.text);
            Term { precedence: Precedence::Choice, kind: yes.kind.or(no.kind), ..Term::new(text) }
        }
        // The result of checked arithmetic comes first, before whether it overflowed.
        (Op::Extract { index: "0", .. }, [term]) if term.precedence < Precedence::Primary => {
            Term::clone(term)
        }
        _ => return None,
    })
}

fn cast<'d>(name: &str, from: &str, term: &Term<'d>) -> Term<'d> {
    let term = term.clone();
    match name {
        "bitcast" if term.place.is_some() => term,
        "zext" => Term { is_unsigned: from != "i1", ..term },
        "sext" | "fpext" | "fptrunc" => term,
        "trunc" if term.truth.is_some() || term.class() == Some(Class::Bool) => term,
        "ptrtoint" => Term { is_address: true, kind: None, place: None, ..term },
        _ => Term {
            kind: None,
            truth: None,
            place: None,
            is_unsigned: false,
            is_address: term.is_address && name != "inttoptr",
            ..term
        },
    }
}

/// A bit-field is read by shifting and masking its storage.
fn bit_field<'d>(
    name: &str,
    ir_kind: &str,
    storage: &Term<'d>,
    right: &Term<'d>,
) -> Option<Term<'d>> {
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
    let term = place.clone().bit_field(first, count).unwrap_or_else(Term::unknown);
    Some(Term { bits: (!term.is_known()).then_some((place, first, count)), ..term })
}

fn binary<'d>(
    name: &str,
    flags: &str,
    ir_kind: &str,
    left: &Term<'d>,
    right: &Term<'d>,
) -> Term<'d> {
    let symbol = match name {
        "xor" if right.text == "true" => {
            return Term { truth: left.truth.map(|(at, not)| (at, !not)), ..left.after("!") };
        }
        "xor" if right.number() == Some(-1) => return left.after("~"),
        "sub" if left.number() == Some(0) => return Term { kind: right.kind, ..right.after("-") },
        "add" if right.number().is_some_and(|it| it < 0) => {
            return binary("sub", flags, ir_kind, left, &Term::literal(&right.text[1..]));
        }
        // The difference of two pointers is divided by the size of what they point to.
        "sdiv" if flags.contains("exact") => return left.clone(),
        "add" | "fadd" => "+",
        "sub" | "fsub" => "-",
        "mul" | "fmul" => "*",
        "sdiv" | "udiv" | "fdiv" => "/",
        "srem" | "urem" | "frem" => "%",
        "shl" => "<<",
        "lshr" | "ashr" => ">>",
        "and" => "&",
        "or" => "|",
        _ => "^",
    };
    let is_number = |term: &&Term| matches!(term.class(), Some(Class::Signed | Class::Unsigned));
    let size = ir_kind.trim_start_matches('i').parse().unwrap_or(0) / 8;
    let kinds = [left, right].into_iter().filter(is_number).filter_map(|term| term.kind);
    let is_distance = symbol == "-" && left.is_address && right.is_address;
    // The lowest bits of an address are its alignment, which is the same in every run.
    let is_alignment = symbol == "&" && right.number().is_some_and(|mask| (0..16).contains(&mask));
    Term {
        kind: kinds.filter(|kind| kind.size() == size).min_by_key(|kind| kind.is_signed()),
        is_address: (left.is_address || right.is_address) && !is_distance && !is_alignment,
        ..left.binary(symbol, right)
    }
}

fn comparison<'d>(
    index: usize,
    predicate: &str,
    ir_kind: &str,
    left: &Term<'d>,
    right: &Term<'d>,
) -> Term<'d> {
    let symbol = match predicate.trim_start_matches(['s', 'u', 'o']) {
        "eq" => "==",
        "ne" => "!=",
        "lt" => "<",
        "le" => "<=",
        "gt" => ">",
        "ge" => ">=",
        _ => return Term::unknown(),
    };
    // C widens a truth to an `int`, and compares that with 0 again.
    match (left.truth, right.number(), symbol) {
        (Some(_), Some(0), "!=") => left.clone(),
        (Some((at, not)), Some(0), "==") => Term { truth: Some((at, !not)), ..left.after("!") },
        _ => {
            let term = left.taken_as(right, ir_kind).binary(symbol, &right.taken_as(left, ir_kind));
            Term { truth: term.is_known().then_some((index, false)), ..term }
        }
    }
}
