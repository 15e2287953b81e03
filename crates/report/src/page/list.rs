//! The page's list of runs.

use std::collections::HashMap;

use runsayer_analysis::catalog::{RunCatalog, RunPreview};
use runsayer_store::EffectiveLabel;
use runsayer_trace::{Output, Verdict};
use serde::Serialize;

use super::html;
use crate::sections::RunContents;
use crate::{escape, judge, triage};

const MOST_BYTES: usize = 9_000_000;
const LONGEST_NAME: usize = 300;
const LONGEST_PREVIEW: usize = 120;
/// A row with a short name and no input or output.
const BARE_ROW: usize = 70;

type OptionalWord = Option<&'static str>;
/// The verdict, the chance of failure in percent, and the label.
pub(super) type VerdictView = (OptionalWord, Option<u8>, OptionalWord);

pub(super) struct ListedRun<'r> {
    /// The page knows a run by this number.
    pub id: usize,
    pub name: &'r str,
    pub group: usize,
    pub preview: &'r RunPreview,
    pub verdict: VerdictView,
    pub why: String,
}

/// A [`ListedRun`], with its input and output as text and its reason as an index into `whys`.
type RowView =
    (usize, String, usize, String, String, usize, OptionalWord, Option<u8>, OptionalWord);

#[derive(Serialize)]
pub(super) struct ListView {
    pub runs: Vec<RowView>,
    whys: Vec<String>,
}

pub(super) fn verdict(
    verdict: Option<Verdict>,
    p_fail: Option<f64>,
    label: &EffectiveLabel,
) -> VerdictView {
    let percent = p_fail.map(|p_fail| (100.0 * p_fail).round() as u8);
    (Some(judge::word(verdict)), percent, label.current().map(|label| label.mark.name()))
}

/// As many of `rows` as fit.
pub(super) fn view<'r>(rows: impl ExactSizeIterator<Item = ListedRun<'r>>) -> ListView {
    let width =
        ((MOST_BYTES / rows.len().max(1)).saturating_sub(BARE_ROW) / 3).min(LONGEST_PREVIEW);
    let on_one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let start = |bytes: &[u8]| match width {
        ..8 => String::new(),
        _ => escape::clipped(&on_one_line(&escape::decoded(bytes)), width),
    };
    let (mut runs, mut whys, mut known, mut bytes) = (Vec::new(), Vec::new(), HashMap::new(), 0);
    for ListedRun { id, name, group, preview, verdict: (verdict, percent, label), why } in rows {
        let why = *known.entry(why).or_insert_with_key(|why| {
            whys.push(escape::clipped(why, LONGEST_NAME));
            bytes += html::size(&whys[whys.len() - 1]);
            whys.len() - 1
        });
        let as_call =
            preview.call.as_deref().filter(|_| width >= 8).and_then(|(input, behaviour)| {
                RunContents { split: None, input, behaviour, stderr: &Output::default() }
                    .briefly(width)
            });
        let [input, output] =
            as_call.unwrap_or_else(|| [start(&preview.input), start(&preview.output)]);
        let name = escape::clipped(name, LONGEST_NAME);
        let row = (id, name, group, input, output, why, verdict, percent, label);
        bytes += html::size(&row);
        if bytes > MOST_BYTES {
            break;
        }
        runs.push(row);
    }
    ListView { runs, whys }
}

pub(super) fn groups(catalog: &RunCatalog) -> Vec<String> {
    let features = catalog.triage.groups.iter().map(|group| triage::feature_text(&group.apart));
    features.map(|feature| escape::clipped(&feature, LONGEST_NAME)).collect()
}

/// Each run's number, by its name.
pub(super) fn ids(catalog: &RunCatalog) -> HashMap<&str, usize> {
    catalog.triage.runs.iter().map(|(entry, _)| entry.name.as_str()).zip(0..).collect()
}
