//! A scalar, as it was assigned, compared with the other variables of its call.

use std::cmp::Ordering;

use runsayer_trace::Value;

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily =
    FactFamily::sampled("pair", observe).in_tree().with_edge_cases(&["equal to"]);

/// How many of the most recently assigned variables a value is compared with.
const NEIGHBOURS: usize = 16;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.walk_scopes(|step, scope| {
        let (Some(_), Some(value)) = (step.place.defines(), step.value) else { return };
        let assigned = FactVariable::at(step.place);
        for other in scope.earlier().take(NEIGHBOURS) {
            let Some(other_value) = other.value else { continue };
            let Some(relation) = relation(value, other_value) else { continue };
            let versus = (" vs ", other.place.variable());
            sink.holds(&assigned.then(&versus), relation, || {
                let sort = match relation {
                    "equal to" => "a number, text or boolean",
                    "different from" => "a text or boolean",
                    _ => "a number",
                };
                let complement = format!("{relation} {}", other.place.code());
                FactWords::was(step.place.subject(), &complement)
                    .negated_as(format!("{sort} {complement}"))
                    .example(format!("{} and {}", shown(value), shown(other_value)))
            });
        }
    });
}

fn relation(a: &Value, b: &Value) -> Option<&'static str> {
    let sameness = |same: bool| Some(if same { "equal to" } else { "different from" });
    let order = match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Bool(a), Value::Bool(b)) => return sameness(a == b),
        (Value::Text { start, length }, Value::Text { .. }) => {
            // Two long texts may differ past the part that was read.
            let is_known = a != b || start.chars().count() as u64 == *length;
            return sameness(a == b).filter(|_| is_known);
        }
        _ => {
            let order = a.number()?.partial_cmp(&b.number()?)?;
            // Two big integers may differ by less than a float can tell.
            if order.is_eq() && a != b && matches!((a, b), (Value::BigInt(_), Value::BigInt(_))) {
                return None;
            }
            order
        }
    };
    Some(match order {
        Ordering::Less => "less than",
        Ordering::Equal => "equal to",
        Ordering::Greater => "greater than",
    })
}
