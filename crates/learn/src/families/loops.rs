//! A loop took no turn, one, or more.

use runsayer_trace::{Outcome, SiteKind};

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("loop", observe).in_tree().with_edge_cases(&["no turn"]);

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, summary) in view.of_kind(SiteKind::Loop) {
        let [started, once, twice] = [Outcome::STARTED, Outcome::FIRST_TURN, Outcome::SECOND_TURN]
            .map(|outcome| summary.count(outcome));
        let cases = [
            (started > once, "no turn", "ended without a turn"),
            (once > twice, "one turn", "ended after one turn"),
            (twice > 0, "many turns", "took more than one turn"),
        ];
        for (_, predicate, did) in cases.into_iter().filter(|case| case.0) {
            sink.holds(&FactVariable::at(place), predicate, || {
                FactWords::did(format!("the loop {}", place.code()), did)
            });
        }
    }
}
