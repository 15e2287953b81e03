//! Finds out which calls behave as they did when they are made alone.
//!
//! The others depend on something that their command set up, such as a global, a file or an earlier
//! call, so only the command can make them again.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use runsayer_job::{Error, Observer};
use runsayer_record::{Recorded, RecordingSetup};
use runsayer_store::{Entry, RunId, Store};
use runsayer_trace::{Provenance, Run};

use super::alone::{CallGroup, call_exactly};
use crate::TIMEOUT_FOR_AN_INPUT;

/// After a recording, the check may take this share of its time, and the grace on top.
const SHARE_OF_THE_TIME: f64 = 0.25;
const GRACE: Duration = Duration::from_secs(5);
/// Of a sample, only the latest are checked: the command keeps the earlier ones every time.
const MOST_OF_A_SAMPLE: usize = 2500;
const MOST_BYTES: usize = 32 << 20;
/// So many second recordings are kept, to show what chance decides.
const MOST_TWINS: usize = 10;

/// Whether the call is known to need nothing but its arguments.
pub fn is_callable(entry: &Entry) -> bool {
    entry.is_generated() || entry.provenance.part().is_some_and(|part| part.is_repeatable)
}

#[derive(Default)]
pub(crate) struct RepeatedCalls {
    pub runs: HashSet<RunId>,
    twins: Vec<Run>,
}

impl RepeatedCalls {
    /// Makes those calls of `entries` again that are `wanted`, on the program of `setup`.
    pub fn find(
        setup: &RecordingSetup,
        (store, entries): (&Store, &[Entry]),
        wanted: impl Fn(&Entry) -> bool,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        // An input with several behaviours plainly depends on more.
        let mut behaviours = HashMap::<_, usize>::new();
        entries.iter().for_each(|entry| *behaviours.entry(entry.input).or_default() += 1);
        let sole = entries.iter().filter(|entry| entry.complete && behaviours[&entry.input] == 1);
        let by_name: HashMap<_, _> =
            sole.filter(|entry| wanted(entry)).map(|entry| (&entry.name, entry)).collect();
        let (mut repeated, timeout) =
            (Self::default(), setup.timeout.or(Some(TIMEOUT_FOR_AN_INPUT)));
        for mut group in CallGroup::all(store, by_name.values().copied())? {
            let Some(driver) = group.driver(setup) else { continue };
            let mut bytes = 0;
            group.cases.retain(|case| {
                bytes += case.input.len();
                bytes <= MOST_BYTES
            });
            let driver = RecordingSetup { timeout, ..driver };
            call_exactly(&driver, &group.cases, observer.stop(), &mut |recorded| {
                let Recorded::Run(again) = recorded else { return };
                let entry = by_name[&again.name];
                let is_same = |first| setup.comparison.same(&first, &again.behaviour);
                if store.behaviour(entry).is_ok_and(is_same) {
                    repeated.runs.insert(entry.id);
                    repeated.twins.extend((repeated.twins.len() < MOST_TWINS).then_some(*again));
                }
            })?;
        }
        tracing::debug!(
            calls = by_name.len(),
            repeated = repeated.runs.len(),
            "checked calls alone"
        );
        Ok(repeated)
    }

    pub fn mark(&self, entries: &mut [Entry]) {
        for entry in entries.iter_mut().filter(|entry| self.runs.contains(&entry.id)) {
            if let Provenance::Part(part) = &mut entry.provenance {
                part.is_repeatable = true;
            }
        }
    }
}

/// Checks the calls of a recording that `took` so long, while the code is still what they ran, and
/// notes the result in the store.
pub(crate) fn check_recording(
    setup: &RecordingSetup,
    (store, runs): (&Store, &mut [Entry]),
    (took, is_sampled): (Duration, bool),
    observer: &dyn Observer,
) -> Result<(), Error> {
    let timeout = Some(took.mul_f64(SHARE_OF_THE_TIME) + GRACE);
    let mut ids = Vec::from_iter(runs.iter().map(|entry| entry.id));
    ids.sort_unstable_by_key(|&id| Reverse(id));
    let too_early = ids.get(MOST_OF_A_SAMPLE).filter(|_| is_sampled).copied();
    observer.start("calling again", None);
    let setup = &RecordingSetup { timeout, ..setup.clone() };
    let is_wanted = |entry: &Entry| Some(entry.id) > too_early;
    let repeated = match RepeatedCalls::find(setup, (store, runs), is_wanted, observer) {
        // The runs are recorded all the same.
        Err(Error::Record(_)) => return Ok(()),
        repeated => repeated?,
    };
    repeated.mark(runs);
    let marked = runs.iter().filter(|entry| repeated.runs.contains(&entry.id));
    store.update_parts(
        marked.filter_map(|entry| Some((entry.id, entry.provenance.part()?.clone()))),
    )?;
    for twin in &repeated.twins {
        runs.first().into_iter().try_for_each(|run| store.add_rerun(run.recording, twin))?;
    }
    Ok(())
}
