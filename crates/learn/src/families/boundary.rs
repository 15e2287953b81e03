//! A comparison was decided at its very edge, where an error of one or of rounding would show.

use runsayer_trace::{SiteKind, Value};

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("boundary", observe)
    .with_weight(1.7)
    .with_edge_cases(&["equal to the right"]);

/// Two real numbers are close when they differ by less than this share of the larger.
const CLOSE: f64 = 1e-3;

fn observe(view: &RunView, sink: &mut FactSink) {
    for frame in view.frames() {
        for (left, right) in frame.iter().zip(&frame[1..]) {
            let whole = right.place.parent().filter(|_| right.place.kind() == SiteKind::Right);
            let (Some(whole), Some(a), Some(b)) = (whole, left.value, right.value) else {
                continue;
            };
            if whole.kind() == SiteKind::Division || left.place.kind() != SiteKind::Left {
                continue;
            }
            for words in nearness(a, b) {
                sink.holds(&FactVariable::at(whole), *words, || {
                    let side = format!("in {}, the left side was", whole.code());
                    FactWords::seen(format!("{side} {words}"))
                        .negated_as(format!("{side} a number or time {words}"))
                        .example(format!("{} and {}", shown(a), shown(b)))
                });
            }
        }
    }
}

fn nearness(a: &Value, b: &Value) -> &'static [&'static str] {
    const EQUAL: &str = "equal to the right";
    const AT_OR_BELOW: &str = "equal to the right or just below it";
    const AT_OR_ABOVE: &str = "equal to the right or just above it";
    match side(a, b) {
        Some(0) => &[EQUAL, AT_OR_BELOW, AT_OR_ABOVE],
        Some(-1) => &["just below the right", AT_OR_BELOW],
        Some(1) => &["just above the right", AT_OR_ABOVE],
        _ => &[],
    }
}

/// 0 for equal, and -1 or 1 for as close as can be.
fn side(a: &Value, b: &Value) -> Option<i128> {
    let integer = |value: &Value| match value {
        Value::Int(int) => Some(i128::from(*int)),
        Value::BigInt(digits) => digits.parse().ok(),
        Value::Time { seconds, .. } => Some(i128::from(*seconds)),
        _ => None,
    };
    if let Some((a, b)) = integer(a).zip(integer(b)) {
        return a.checked_sub(b);
    }
    let (a, b) = (a.number()?, b.number()?);
    ((a - b).is_finite() && (a - b).abs() <= CLOSE * a.abs().max(b.abs()))
        .then(|| a.partial_cmp(&b).map(|order| order as i128))?
}
