//! The page's list of runs. Each is an array, since there may be very many.

use std::collections::HashMap;

use runsayer_analysis::catalog::{RunCatalog, RunPreview};
use runsayer_store::Standing;
use runsayer_trace::Verdict;
use serde_json::{Value as Json, json};

use super::budget::{FOR_THE_LIST, size};
use crate::{escape, triage};

const LONGEST_NAME: usize = 300;
const LONGEST_GLIMPSE: usize = 120;
/// A row with a short name and no glimpses.
const BARE_ROW: usize = 70;

pub(super) struct Row<'r> {
    /// The page knows a run by this number.
    pub id: usize,
    pub name: &'r str,
    pub group: usize,
    pub glimpse: &'r RunPreview,
    pub standing: [Json; 3],
    pub why: String,
}

/// The verdict, the chance of failure in percent, and the label.
pub(super) fn standing(
    verdict: Option<Verdict>,
    p_fail: Option<f64>,
    label: &Standing,
) -> [Json; 3] {
    let percent = p_fail.map(|it| (100.0 * it).round() as u8);
    [
        crate::judge::word(verdict).into(),
        percent.into(),
        label.current().map(|it| it.mark.name()).into(),
    ]
}

/// Adds as many of `rows` as fit, as `runs`, and the reasons that they refer to as `whys`.
pub(super) fn add_to<'r>(data: &mut Json, rows: impl ExactSizeIterator<Item = Row<'r>>) {
    let width =
        ((FOR_THE_LIST / rows.len().max(1)).saturating_sub(BARE_ROW) / 3).min(LONGEST_GLIMPSE);
    let glimpse = |bytes: &[u8]| match width {
        ..8 => String::new(),
        _ => escape::clipped(
            &escape::decoded(bytes).split_whitespace().collect::<Vec<_>>().join(" "),
            width,
        ),
    };
    let (mut runs, mut whys, mut known, mut bytes) = (Vec::new(), Vec::new(), HashMap::new(), 0);
    for Row { id, name, group, glimpse: it, standing: [verdict, percent, label], why } in rows {
        let why = *known.entry(why).or_insert_with_key(|why| {
            whys.push(json!(escape::clipped(why, LONGEST_NAME)));
            bytes += size(&whys[whys.len() - 1]);
            whys.len() - 1
        });
        let row = json!([
            id,
            escape::clipped(name, LONGEST_NAME),
            group,
            glimpse(&it.input),
            glimpse(&it.output),
            why,
            verdict,
            percent,
            label
        ]);
        bytes += size(&row);
        if bytes > FOR_THE_LIST {
            break;
        }
        runs.push(row);
    }
    (data["runs"], data["whys"]) = (runs.into(), whys.into());
}

pub(super) fn groups(catalog: &RunCatalog) -> Json {
    catalog
        .triage
        .groups
        .iter()
        .map(|group| escape::clipped(&triage::apart(&group.apart), LONGEST_NAME))
        .collect()
}

/// By name.
pub(super) fn ids(catalog: &RunCatalog) -> HashMap<&str, usize> {
    catalog.triage.runs.iter().map(|(entry, _)| entry.name.as_str()).zip(0..).collect()
}
