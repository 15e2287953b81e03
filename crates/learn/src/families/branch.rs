//! A decision went one way.

use runsayer_trace::{Outcome, Site, SiteKind};

use crate::facts::{CodePlace, FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("branch", observe).in_tree().with_weight(1.3);

pub(super) const WAYS: [(Outcome, &str); 2] = [(Outcome::TRUE, "true"), (Outcome::FALSE, "false")];

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, summary) in view.of_kind(SiteKind::Branch) {
        for (outcome, way) in WAYS.into_iter().filter(|way| summary.count(way.0) > 0) {
            sink.holds(&FactVariable::at(place), way, || match loop_step(place, outcome) {
                Some(did) => FactWords::did(place.code(), did),
                None => FactWords::was(place.code(), way),
            });
        }
    }
}

pub(super) fn way(outcome: Outcome) -> &'static str {
    WAYS.iter().find(|way| way.0 == outcome).map_or("undecided", |way| way.1)
}

/// That a decision went this way, as a clause.
pub(super) fn clause(place: CodePlace, outcome: Outcome) -> String {
    match loop_step(place, outcome) {
        Some(did) => format!("{} {did}", place.code()),
        None => format!("{} was {}", place.code(), way(outcome)),
    }
}

/// What a loop over items did. Its branch has no condition to quote, so it has the loop's text.
fn loop_step(branch: CodePlace, outcome: Outcome) -> Option<&'static str> {
    let Site { line, text, .. } = branch.site();
    let is_its_loop =
        |site: &Site| site.kind == SiteKind::Loop && site.line == *line && site.text == *text;
    let did = if outcome == Outcome::TRUE { "took a turn" } else { "ran out of items" };
    branch.unit().sites.iter().any(is_its_loop).then_some(did)
}
