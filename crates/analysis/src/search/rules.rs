//! The rule that tells the calls which show a change from their neighbours which do not.

use std::collections::BTreeSet;
use std::env;

use runsayer_edits::call_reductions;
use runsayer_execute::RecordingPlan;
use runsayer_execute::diff::ChangeGroup;
use runsayer_execute::search::{CallPace, NEW, OLD, store_traces};
use runsayer_job::{Error, Observer, SilentObserver};
use runsayer_trace::Capture;
use runsayer_trace::call_outcome::CallEnding;

use super::comparing::{CallComparer, ComparedCall};
use super::exploring::Explorer;
use crate::diff_groups::{self, GroupingOptions};

const NEIGHBOURS: usize = 400;
const FROM_THE_CORPUS: usize = 100;
const MOST_OF_A_KIND: usize = 120;
/// A rule is shown if at least this share of the calls that it holds in differ.
const LEAST_PRECISION: f64 = 0.85;
/// And if it holds in this share of those that differ. A narrower one is about the example's values.
const LEAST_COVERAGE: f64 = 0.75;
/// It would only say again that the call ends in an error.
const RESTATING_FAMILY: &str = "^raise$";
/// Neighbours of one call have much in common by chance, and a longer rule is made of that.
const MOST_CONDITIONS: usize = 2;

/// Its conditions and lines. It has no runs, since those calls are not kept.
pub(super) fn rule_for(
    found: &ComparedCall,
    (explorer, comparer): (&mut Explorer, &mut CallComparer),
    recorded: (&RecordingPlan, &Capture),
    options: &GroupingOptions,
    observer: &dyn Observer,
) -> Result<Option<ChangeGroup>, Error> {
    let Some(difference) = &found.difference else { return Ok(None) };
    let mut calls = explorer.calls_through(&difference.through, FROM_THE_CORPUS);
    calls.extend(call_reductions(&found.call).into_iter().take(NEIGHBOURS / 8));
    calls.extend((0..NEIGHBOURS).map(|_| explorer.editor.edit(&found.call)));
    calls.retain(|call| *call != found.call && !call.has_unexpected_type());
    let mut compared = comparer.compare(calls, CallPace::Together)?;
    compared.retain(|own| {
        let is_compared =
            !matches!(own.made[OLD].outcome.ending, CallEnding::Skipped | CallEnding::Absent);
        is_compared && !own.reach.functions.is_disjoint(&difference.through)
    });
    let differing = compared
        .iter()
        .filter(|own| own.difference.as_ref().is_some_and(|own| own.kind == difference.kind));
    let mut sample = Vec::from_iter([found].into_iter().chain(differing).take(MOST_OF_A_KIND));
    let changed = Vec::from_iter((0..sample.len()).map(|number| format!("{number:04}")));
    sample.extend(compared.iter().filter(|own| own.difference.is_none()).take(2 * MOST_OF_A_KIND));

    let scratch = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
    let [old, new] = [OLD, NEW].map(|side| {
        let traces = sample.iter().map(|own| own.made[side].trace.clone());
        let path = scratch.path().join(side.to_string());
        store_traces(recorded, (&comparer.drivers.units[side], traces), &path, observer)
    });
    let (old, new, wanted) = (old?, new?, BTreeSet::from_iter(changed.iter().map(String::as_str)));
    let hints = &options.hints.also_ignoring(RESTATING_FAMILY);
    let (options, runs) = (&GroupingOptions { hints, ..*options }, new.recorded.runs.clone());
    // Its warnings would be about the pattern that was added here.
    let silent = &SilentObserver::default();
    let groups = diff_groups::find(&new.store, runs, &old, &wanted, options, silent)?;
    let is_good = |group: &ChangeGroup| {
        let precision = group.runs.len() as f64 / (group.runs.len() + group.unchanged.len()) as f64;
        group.runs.contains(&changed[0])
            && precision >= LEAST_PRECISION
            && group.runs.len() as f64 >= LEAST_COVERAGE * changed.len() as f64
            && group.when.len() <= MOST_CONDITIONS
    };
    Ok(groups.into_iter().find(is_good).map(|group| ChangeGroup {
        runs: Vec::new(),
        unchanged: Vec::new(),
        ..group
    }))
}
