//! A decision went one way.

use runsayer_trace::{Outcome, SiteKind};

use crate::facts::{CodePlace, FactSink, FactVariable, FactWords, Family, RunView};

pub(super) static FAMILY: Family = Family::exact("branch", observe).in_tree().with_weight(1.3);

pub(super) const WAYS: [(Outcome, &str); 2] = [(Outcome::TRUE, "true"), (Outcome::FALSE, "false")];

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, summary) in view.of_kind(SiteKind::Branch) {
        for (outcome, way) in WAYS.into_iter().filter(|way| summary.count(way.0) > 0) {
            sink.holds(&FactVariable::at(place), way, || {
                let code = place.code();
                let clause = match outcome {
                    _ if !steers_a_loop_over_items(place) => return FactWords::was(code, way),
                    Outcome::TRUE => "took a turn",
                    _ => "ran out of items",
                };
                FactWords::new(format!("{code} {clause}"), format!("{code} never {clause}"))
            });
        }
    }
}

pub(super) fn way(outcome: Outcome) -> &'static str {
    WAYS.iter().find(|way| way.0 == outcome).map_or("undecided", |way| way.1)
}

/// That a decision went this way, as a clause.
pub(super) fn clause(place: CodePlace, outcome: Outcome) -> String {
    match outcome {
        _ if !steers_a_loop_over_items(place) => format!("{} was {}", place.code(), way(outcome)),
        Outcome::TRUE => format!("{} took a turn", place.code()),
        _ => format!("{} ran out of items", place.code()),
    }
}

/// Such a branch has no condition to quote, so it has the text of its loop.
fn steers_a_loop_over_items(branch: CodePlace) -> bool {
    let branch_site = branch.site();
    branch.unit().sites.iter().any(|site| {
        site.kind == SiteKind::Loop
            && site.line == branch_site.line
            && site.text == branch_site.text
    })
}
