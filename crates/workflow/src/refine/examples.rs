//! The failing inputs that `refine` ends with, as tests.

use std::collections::HashSet;

use runsayer_execute::inputs::stored_case;
use runsayer_execute::labeller::{LabellerCommand, reference_result};
use runsayer_execute::search::{InputTest, InputTests, TestedProgram};
use runsayer_job::each_run::recordings;
use runsayer_job::{Error, Observer};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Provenance, Verdict};

use super::seeds::SeedRuns;

const MOST_TESTS: usize = 10;

/// The `smallest` failing input, and then the shortest of those that were `labelled` as failing.
pub(super) fn tests_of(
    (smallest, labelled): (Option<&Entry>, &[Entry]),
    (seeds, store): (&SeedRuns, &Store),
    reference: Option<&LabellerCommand>,
    observer: &dyn Observer,
) -> Result<InputTests, Error> {
    let is_failing = |entry: &&Entry| entry.verdict() == Some(Verdict::Fail);
    let mut failing = Vec::from_iter(labelled.iter().filter(is_failing));
    failing.sort_by_cached_key(|entry| store.input(entry).map_or(usize::MAX, |input| input.len()));
    let (mut seen, mut tests) = (HashSet::new(), Vec::new());
    let entries = smallest.into_iter().chain(failing).filter(|entry| seen.insert(entry.input));
    for entry in entries.take(MOST_TESTS) {
        let stored = recordings(store, std::slice::from_ref(entry))?;
        let recording = seeds.recordings.get(&entry.recording).unwrap_or(&stored[&entry.recording]);
        let (input, folder) = (store.input(entry)?, &seeds.plan.setup.folder);
        let case =
            stored_case(&entry.name, &Provenance::Generated(None), input, recording, folder)?;
        let right = reference.map(|command| reference_result(command, recording, &case, observer));
        let remark = match is_failing(&entry) {
            true => "Its result was labelled as failing.",
            false => "Only the oracle says that its result is wrong.",
        };
        tests.push(match right.transpose()?.flatten() {
            Some(right) => InputTest::new(case, right, true, "The reference has this result."),
            None => InputTest::new(case, store.behaviour(entry)?, false, remark),
        });
    }
    Ok(InputTests { program: TestedProgram::of(&seeds.plan.setup)?, tests })
}
