//! The report of a diff. A run that changed is shown as one that fails would be.

use std::collections::HashMap;

use runsayer_store::Mark;
use runsayer_workflow::report::DiffReport;
use serde_json::{Value as Json, json};

use super::budget::Shelf;
use super::run::Lens;
use super::runs::{self, Row};
use super::{Report, confidence, findings};
use crate::diff::{Part, notes, parts};
use crate::escape;

/// `title` names the project.
pub fn report(view: &DiffReport, title: &str) -> Report {
    let DiffReport { diff, entries, previews, evidence, .. } = view;
    let (parts, ids): (_, HashMap<_, _>) =
        (parts(diff), entries.iter().map(|it| it.name.as_str()).zip(0..).collect());
    let part = |part: &Part| {
        let places = part.group.iter().flat_map(|group| &group.places);
        let places = places.map(|it| findings::place(&it.path, it.line, &it.source));
        json!({"title": part.title(), "runs": part.runs.len(), "sites": places.collect::<Json>(), "remarks": part.remarks()})
    };
    let mut data = json!({
        "kind": "diff",
        "title": escape::line(title),
        "conclusion": confidence::conclusion("diff", &view.diff.gate()),
        "warnings": confidence::warnings(None, &view.warnings),
        "base": diff.commit,
        "tally": {"fail": diff.changed.len(), "unsure": 0, "pass": diff.unchanged.len()},
        "parts": parts.iter().map(part).collect::<Json>(),
        "notes": Vec::from_iter(notes(diff).lines()),
        "groups": Vec::from_iter(parts.iter().map(Part::title).chain(["unchanged".to_owned()])),
        "findings": findings::json(None, evidence, &ids),
    });
    // The groups take turns, so each has some runs in full.
    let members = parts.iter().enumerate().flat_map(|(group, it)| {
        it.runs.iter().enumerate().map(move |(turn, run)| (turn, group, run))
    });
    let mut order: Vec<_> = members.collect();
    order.sort_unstable();
    order.extend(diff.unchanged.iter().map(|run| (0, parts.len(), run)));
    let row = |&(_, group, name): &(usize, usize, &'_ String)| {
        let (id, verdict) = (ids[name.as_str()], if group < parts.len() { "fail" } else { "pass" });
        let label = diff.verdicts.get(name).map(|&it| Mark::from(it).name());
        let why = parts.get(group).map(Part::title).unwrap_or_default();
        Row {
            id,
            name: &entries[id].name,
            group,
            glimpse: &previews[id],
            standing: [verdict.into(), Json::Null, label.into()],
            why,
        }
    };
    runs::add_to(&mut data, order.iter().map(row));

    let (mut shelf, lens) = (Shelf::default(), Lens::for_a_report(evidence));
    for &(_, _, name) in &order {
        if !shelf.has_room() {
            break;
        }
        let (id, skipped) = (ids[name.as_str()], diff.changed.get(name).map_or(0, |it| it.skipped));
        let Ok((after, before)) = view.details(id) else { continue };
        shelf.add(id, lens.details(&after, skipped));
        before
            .iter()
            .for_each(|it| shelf.add_comparison(id, json!({"before": lens.details(it, skipped)})));
    }
    shelf.into_report(data, order.len())
}
