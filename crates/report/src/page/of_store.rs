//! The report of a store.

use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;
use runsayer_workflow::report::StoreReport;
use serde_json::json;

use super::budget::Shelf;
use super::run::{Lens, comparison};
use super::runs::{self, Row};
use super::{Report, confidence, findings};
use crate::{escape, explain, judge};

/// `title` names the project.
pub fn report(view: &StoreReport, store: &Store, title: &str) -> Report {
    let StoreReport { catalog, oracle, judged, evidence, history, curves, mixed, .. } = view;
    let (ids, order) = (runs::ids(catalog), view.by_interest());
    let [fail, pass] = [Verdict::Fail, Verdict::Pass].map(|verdict| view.with(verdict).len());
    let labels =
        |verdict| catalog.triage.runs.iter().filter(|it| it.0.verdict() == Some(verdict)).count();
    let labels = [Verdict::Fail, Verdict::Pass].map(labels);
    let weakness = view.confidence.as_ref().and_then(|confidence| confidence.weakness.as_ref());
    let mut data = json!({
        "kind": "store",
        "title": escape::line(title),
        "learner": oracle.as_ref().map(|it| it.0.learner()),
        "conclusion": view.gate.as_ref().map(|gate| confidence::conclusion("judge", gate)),
        "warnings": confidence::warnings(weakness, &view.warnings),
        "sureness": view.confidence.as_ref().map(|known| confidence::sureness(known, order.len())),
        "tally": {"fail": fail, "unsure": order.len() - fail - pass, "pass": pass},
        "labels": labels,
        "groups": runs::groups(catalog),
        "findings": findings::json(oracle.as_ref().map(|it| &it.1), evidence, &ids),
        "learning": findings::learning(history, &ids),
        "curves": curves,
        "mixed": (!mixed.is_empty()).then(|| explain::mixed::text(mixed, 0)),
    });
    let row = |&id: &usize| {
        let (Entry { name, label, .. }, group) = &catalog.triage.runs[id];
        let run = judged.get(id);
        let own_verdict = run.and_then(|run| run.judgement.ruling.verdict());
        let standing = runs::standing(own_verdict, run.map(|it| it.judgement.p_fail), label);
        let why =
            run.zip(oracle.as_ref()).map(|(run, it)| judge::why(run, &it.0)).unwrap_or_default();
        Row { id, name, group: *group, glimpse: &catalog.previews[id], standing, why }
    };
    runs::add_to(&mut data, order.iter().map(row));

    let (mut shelf, lens, passing) =
        (Shelf::default(), Lens::for_a_report(evidence), view.with(Verdict::Pass));
    for &id in &order {
        if !shelf.has_room() {
            break;
        }
        // A damaged run has been warned of.
        let Ok(own) = catalog.details(id, store) else { continue };
        shelf.add(id, lens.details(&own, 0));
        if passing.binary_search(&id).is_err()
            && let Some(nearest) = catalog.nearest(id, &passing)
            && let Ok(other) = catalog.details(nearest, store)
        {
            shelf.add(nearest, lens.details(&other, 0));
            shelf.add_comparison(id, comparison(&own, (nearest, &other)));
        }
    }
    shelf.into_report(data, order.len())
}
