//! Parts that are worked out from two values: a remainder, a difference, a change.

use runsayer_trace::{SiteKind, Value};
use rustc_hash::FxHashMap;

use super::Context;
use super::context::Step as Event;
use super::dissection::atom;
use super::parts::{Atom, PartId, Parts};

pub(super) const CHANGE: &str = "the change";
pub(super) const GROWTH: &str = "the growth";

pub(super) fn add<'r>(context: &Context<'r>, parts: &mut Parts<'r>) {
    let mut previous = FxHashMap::default();
    for frame in context.frames() {
        previous.clear();
        for (index, step) in frame.iter().enumerate() {
            let Some(value) = step.value else { continue };
            match step.place.kind() {
                SiteKind::Right => operands(parts, index.checked_sub(1).map(|at| &frame[at]), step),
                SiteKind::Return => result(parts, frame, step, value),
                _ => {}
            }
            if let Some(old) = step.place.defines().and_then(|name| previous.insert(name, value))
                && let Some(change) = difference(value, old)
                && let Some(part) = parts.at(step.place)
            {
                let aspect = if value.length().is_some() { GROWTH } else { CHANGE };
                parts.add_aspect(part, aspect, change);
            }
        }
    }
}

/// Of two numbers, two times or two lengths.
fn difference<'r>(a: &Value, b: &Value) -> Option<Atom<'r>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(Atom::Int(a.saturating_sub(*b))),
        (Value::Time { seconds: a, .. }, Value::Time { seconds: b, .. }) => {
            Some(Atom::Int(a.saturating_sub(*b)))
        }
        _ => match a.length().zip(b.length()) {
            Some((a, b)) => Some(Atom::Int((a as i64).saturating_sub(b as i64))),
            None => Some(Atom::Real(a.number()? - b.number()?)),
        },
    }
}

fn operands<'r>(parts: &mut Parts<'r>, left: Option<&Event<'r>>, right: &Event<'r>) {
    let Some(left) = left.filter(|left| left.place.kind() == SiteKind::Left) else { return };
    let (Some(whole), Some(a), Some(b)) = (right.place.parent(), left.value, right.value) else {
        return;
    };
    let Some(part) = parts.at(whole) else { return };
    if whole.kind() == SiteKind::Division {
        // With the sign of the quotient, it is negative just where rounding down and to zero
        // differ.
        let remainder = match (a, b) {
            (Value::Int(a), Value::Int(b)) => {
                a.checked_rem(*b).map(|it| Atom::Int(it * b.signum()))
            }
            _ => a.number().zip(b.number()).map(|(a, b)| Atom::Real(a % b * b.signum())),
        };
        remainder.into_iter().for_each(|it| parts.add_aspect(part, "the remainder", it));
    } else if a.length().is_none() {
        let gap = difference(a, b).filter(|_| ![a, b].contains(&&Value::Int(0)));
        gap.into_iter().for_each(|it| parts.add_aspect(part, "the gap between the sides", it));
    } else if !left.place.site().literal && !right.place.site().literal {
        first_difference(parts, part, a, b);
    }
}

/// The elements that decide a comparison of two sequences.
fn first_difference<'r>(parts: &mut Parts<'r>, part: PartId, a: &'r Value, b: &'r Value) {
    let position = match (a, b) {
        (Value::Sequence { items: left, .. }, Value::Sequence { items: right, .. }) => {
            let position = left.iter().zip(right).position(|(a, b)| a != b);
            if let Some((a, b)) = position.map(|at| (&left[at], &right[at])) {
                if matches!((a, b), (Value::Sequence { .. }, Value::Sequence { .. })) {
                    return first_difference(parts, part, a, b);
                }
                let sides = [("the deciding left element", a), ("the deciding right element", b)];
                for (aspect, side) in sides {
                    atom(side).into_iter().for_each(|it| parts.add_aspect(part, aspect, it));
                }
                let is_alike = std::mem::discriminant(a) == std::mem::discriminant(b);
                parts.add_aspect(
                    part,
                    "the likeness in type of the deciding elements",
                    Atom::Bool(is_alike),
                );
            }
            position
        }
        (Value::Text { start: left, .. }, Value::Text { start: right, .. }) => {
            left.chars().zip(right.chars()).position(|(a, b)| a != b)
        }
        _ => return,
    };
    match (position, difference(a, b)) {
        (Some(at), _) => parts.add_aspect(part, "the deciding position", Atom::Int(at as i64)),
        (None, Some(gap)) => parts.add_aspect(part, "the deciding gap in length", gap),
        (None, None) => {}
    }
}

/// What a call did to its first argument of the same sort as its result.
fn result<'r>(parts: &mut Parts<'r>, frame: &[Event<'r>], step: &Event<'r>, value: &Value) {
    let arguments = Event::arguments(frame);
    let change = arguments.filter_map(|argument| difference(value, argument.value?)).next();
    if let Some((change, place)) = change.zip(step.place.holder())
        && let Some(part) = parts.at(place)
    {
        parts.add_aspect(part, "the excess over the argument", change);
    }
}
