//! A diff's changed inputs as tests: the shortest of each group.

use runsayer_job::Error;
use runsayer_record::Case;
use runsayer_store::InputSource;
use runsayer_trace::Verdict;

use crate::RecordingPlan;
use crate::diff::Diff;
use crate::inputs::fields_of;
use crate::search::{InputTest, InputTests, TestedProgram};

/// Of the changed runs that are in no group.
const MOST_UNEXPLAINED: usize = 5;

/// A change that is rejected expects what the base did.
pub fn tests_of_diff(diff: &Diff, plan: &RecordingPlan) -> Result<InputTests, Error> {
    let source = plan.inputs.as_ref().and_then(|inputs| inputs.source());
    let program = match plan.setup.capture.split {
        None if source.is_some() => TestedProgram::of(&plan.setup)?,
        _ => diff.search.as_ref().and_then(|search| search.program.clone()),
    };
    let shortest = |runs: &[String], count: usize| {
        let mut changes = Vec::from_iter(runs.iter().map(|run| &diff.changed[run]));
        changes.sort_by_key(|change| change.input.length);
        changes.into_iter().take(count)
    };
    let grouped = diff.groups.iter().flat_map(|group| shortest(&group.runs, 1));
    let mut tests = Vec::new();
    for change in grouped.chain(shortest(&diff.unexplained, MOST_UNEXPLAINED)) {
        let (known, remark) = match (diff.verdicts.get(&change.run), &change.after) {
            _ if change.input.is_cut() => continue,
            (Some(Verdict::Fail), _) | (_, None) => {
                (&change.before, "The base had this result, and its change was rejected.")
            }
            (_, Some(after)) => (after, "The base had another result."),
        };
        let (name, input) = (change.run.clone(), change.input.start.clone());
        let (file, fields) = match (diff.found_input(&name), &source) {
            (_, Some(InputSource::Rows(_))) => (None, fields_of(&input).unwrap_or_default()),
            (Some(found), _) => (found.file.clone(), Vec::new()),
            (None, source) => (source.as_ref().map(|source| source.path().join(&name)), Vec::new()),
        };
        let test = InputTest::new(
            Case { name, input, file, fields, ..Case::default() },
            known.clone(),
            true,
            remark,
        );
        tests.push(InputTest { is_excerpt: change.skipped > 0, ..test });
    }
    Ok(InputTests { program, tests })
}
