//! A loop took no turn, one, or more.

use runsayer_trace::{Outcome, SiteKind};

use super::Family;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family =
    Family::exact("loop", observe).in_tree().with_edges(&["no turn"]);

fn observe(context: &Context, sink: &mut Sink) {
    for (place, summary) in context.of_kind(SiteKind::Loop) {
        let [started, once, twice] = [Outcome::STARTED, Outcome::FIRST_TURN, Outcome::SECOND_TURN]
            .map(|outcome| summary.count(outcome));
        let cases = [
            (started > once, "no turn", "ended without a turn"),
            (once > twice, "one turn", "ended after one turn"),
            (twice > 0, "many turns", "took more than one turn"),
        ];
        for (_, predicate, did) in cases.into_iter().filter(|case| case.0) {
            sink.holds(&Variable::at(place), predicate, || {
                let code = place.code();
                Words::new(format!("the loop {code} {did}"), format!("the loop {code} never {did}"))
            });
        }
    }
}
