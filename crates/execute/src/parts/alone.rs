//! Makes stored calls again without their command. A driver rebuilds the arguments and calls the
//! function, and the probe sees that as it saw the first call.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use runsayer_job::{Error, Observer};
use runsayer_record::RecorderWarning::{StaleBuild, StaleClasses};
use runsayer_record::{
    Case, Recorded, RecordingSetup, outermost_function, record_cases, record_unchecked,
};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, Provenance, Run, Unit, mask, typed_json};
use tracing::debug;

use super::pairing::{KnownFields, pair_loosely};
use crate::writer::RunWriter;
use crate::{RecordedRuns, RecordingPlan, TIMEOUT_FOR_AN_INPUT};

/// If none of so many inputs gives a call in a process of its own, the rest are not tried.
const MOST_TRIED_IN_VAIN: usize = 16;

/// Stored calls of one function.
pub(crate) struct CallGroup {
    unit: Arc<Unit>,
    pub function: String,
    /// The latest first. In another order than the command's, a call that needs an earlier one
    /// shows itself.
    pub cases: Vec<Case>,
}

impl CallGroup {
    /// Leaves out the calls with an argument that is masked, or that could not be read.
    pub fn all<'e>(
        store: &Store,
        entries: impl IntoIterator<Item = &'e Entry>,
    ) -> Result<Vec<Self>, Error> {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|entry| Reverse(entry.id));
        let (units, mut groups) = (store.units(entries.iter().copied())?, BTreeMap::new());
        for entry in entries {
            let Ok(Run { name, input, provenance, trace, .. }) = store.run(entry, &units) else {
                continue;
            };
            let Some(called) = outermost_function(&trace, &units).filter(|_| can_be_passed(&input))
            else {
                continue;
            };
            let group = groups.entry(units.qualified_name(called)).or_insert_with(|| Self {
                unit: Arc::clone(units.get(called.unit).expect("the trace is consistent")),
                function: units.function(called).name.clone(),
                cases: Vec::new(),
            });
            group.cases.push(Case { name, input, provenance, ..Case::default() });
        }
        Ok(groups.into_values().collect())
    }

    /// What calls the function in the place of the command of `setup`. None if nothing can.
    pub fn driver(&self, setup: &RecordingSetup) -> Option<RecordingSetup> {
        let driver = setup.replaying(&self.unit, &self.function);
        driver.inspect_err(|_| debug!("the function to call again was not found")).ok()?
    }
}

pub(crate) fn can_be_passed(input: &[u8]) -> bool {
    let unread = format!("{{\"{}\":", typed_json::UNCOMPARABLE);
    !mask::stands_for_a_secret_in(input) && !String::from_utf8_lossy(input).contains(&unread)
}

/// Hears of code, and of the run of each case that gave a call. That has the case's name, input and
/// provenance.
pub(crate) type CallSink<'s> = &'s mut dyn FnMut(Recorded);

/// Makes the calls in one process, and passes on those whose input comes out exactly as it was.
pub(crate) fn call_exactly(
    driver: &RecordingSetup,
    cases: &[Case],
    stop: &AtomicBool,
    sink: CallSink,
) -> Result<(), Error> {
    call_together(driver, cases.iter().collect(), stop, sink).map(drop)
}

/// Makes each of the calls that can be made, even if the function's parameters have changed, or
/// another call kills its process. Gives the driver's complaint, if it could not even start on some.
pub(crate) fn call(
    driver: &RecordingSetup,
    cases: &[Case],
    stop: &AtomicBool,
    sink: CallSink,
) -> Result<Option<String>, Error> {
    let timeout = driver.timeout.or(Some(TIMEOUT_FOR_AN_INPUT));
    let most_parts = driver.most_parts.max(2 * cases.len() as u64);
    let driver = &RecordingSetup { timeout, most_parts, ..driver.clone() };
    if let [case] = cases {
        return call_apart(driver, vec![case], stop, sink);
    }
    let (rest, unpaired) = call_together(driver, cases.iter().collect(), stop, sink)?;
    let inputs = [
        Vec::from_iter(rest.iter().map(|case| case.input.clone())),
        Vec::from_iter(unpaired.iter().map(|run| run.input.clone())),
    ];
    let mut fields = <[KnownFields; 2]>::default();
    for (fields, inputs) in fields.iter_mut().zip(&inputs) {
        inputs.iter().for_each(|input| fields.add(input));
    }
    let mut rest = Vec::from_iter(rest.into_iter().map(Some));
    for [case, run] in pair_loosely(&inputs, &fields) {
        let case = rest[case].take().expect("it is in one pair");
        sink(as_run_of(case, unpaired[run].clone()));
    }
    call_apart(driver, rest.into_iter().flatten().collect(), stop, sink)
}

/// Gives the cases that got no run, and the runs that are of no case.
fn call_together<'c>(
    driver: &RecordingSetup,
    cases: Vec<&'c Case>,
    stop: &AtomicBool,
    sink: CallSink,
) -> Result<(Vec<&'c Case>, Vec<Run>), Error> {
    let (mut open, mut lines, mut unpaired) = (HashMap::new(), Vec::new(), Vec::new());
    for &case in &cases {
        if open.entry(Digest::of(&case.input)).or_insert(case).name == case.name {
            lines.extend(case.input.iter().chain(b"\n"));
        }
    }
    let (mut made, most_parts) = (HashSet::new(), driver.most_parts.max(2 * cases.len() as u64));
    let mut batch =
        (!cases.is_empty()).then(|| Case { input: lines, ..Case::default() }).into_iter();
    let driver = &RecordingSetup { most_parts, ..driver.clone() };
    let result = record_unchecked(driver, &mut batch, stop, &mut |recorded| match recorded {
        // The time may have run out in any call.
        Recorded::Run(run) if !run.complete => {}
        Recorded::Run(run) => match open.remove(&Digest::of(&run.input)) {
            Some(case) => {
                made.insert(&case.name);
                sink(as_run_of(case, *run));
            }
            None => unpaired.push(*run),
        },
        other => pass_on_code(other, sink),
    });
    complaint_of(result)?;
    debug!(calls = cases.len(), made = made.len(), "made calls again in one process");
    Ok((cases.into_iter().filter(|case| !made.contains(&case.name)).collect(), unpaired))
}

/// Each call gets a process, so it is known which case it is of.
fn call_apart(
    driver: &RecordingSetup,
    cases: Vec<&Case>,
    stop: &AtomicBool,
    sink: CallSink,
) -> Result<Option<String>, Error> {
    if cases.is_empty() {
        return Ok(None);
    }
    let mut open: HashMap<_, _> = cases.iter().map(|&case| (case.name.as_str(), case)).collect();
    let has_made_one = AtomicBool::new(false);
    let is_hopeful = |(at, _): &(usize, _)| *at < MOST_TRIED_IN_VAIN || has_made_one.load(Relaxed);
    let mut hopeful =
        cases.iter().enumerate().take_while(is_hopeful).map(|(_, &case)| case.clone());
    let record = if cases.len() < MOST_TRIED_IN_VAIN { record_unchecked } else { record_cases };
    complaint_of(record(driver, &mut hopeful, stop, &mut |recorded| match recorded {
        Recorded::Run(run) => {
            let source = run.provenance.part().and_then(|part| part.source.as_deref());
            if let Some(case) = source.and_then(|source| open.remove(source)) {
                has_made_one.store(true, Relaxed);
                sink(as_run_of(case, *run));
            }
        }
        other => pass_on_code(other, sink),
    }))
}

fn as_run_of(case: &Case, run: Run) -> Recorded {
    let Case { name, input, mut provenance, .. } = case.clone();
    if let Provenance::Part(part) = &mut provenance {
        part.is_repeatable = true;
    }
    Recorded::Run(Box::new(Run { name, input, provenance, ..run }))
}

/// The rest is about the driver, and not about the user's command.
fn pass_on_code(recorded: Recorded, sink: CallSink) {
    use Recorded::{CodeFile, Dependencies, Unit, Warning};
    if let Unit(_)
    | CodeFile(_)
    | Dependencies(_)
    | Warning(StaleBuild { .. } | StaleClasses { .. }) = recorded
    {
        sink(recorded);
    }
}

/// It is no error that the function cannot be called alone.
fn complaint_of(result: Result<(), runsayer_record::Error>) -> Result<Option<String>, Error> {
    use runsayer_record::Error::{CommandFailed, Interrupted, System, UnknownSource};
    match result {
        Err(error @ (Interrupted | System { .. })) => Err(error.into()),
        Err(CommandFailed { failure, .. } | UnknownSource { failure: Some(failure), .. }) => {
            Ok(failure.to_string().lines().next().map(str::to_owned))
        }
        _ => Ok(None),
    }
}

/// Makes the calls on the program of `plan`, and adds them to the store at `path` as runs of that
/// plan.
pub(crate) fn record(
    plan: &RecordingPlan,
    groups: &[CallGroup],
    path: &Path,
    observer: &dyn Observer,
) -> Result<RecordedRuns, Error> {
    let mut writer = RunWriter::new(path, None, plan.recording()?, plan.outcomes);
    let mut stored = Ok(());
    observer.start("calling again", Some(groups.iter().map(|group| group.cases.len()).sum()));
    for group in groups.iter().filter(|group| !group.cases.is_empty()) {
        let Some(driver) = group.driver(&plan.setup) else { continue };
        call(&driver, &group.cases, observer.stop(), &mut |recorded| {
            if matches!(recorded, Recorded::Run(_)) {
                observer.advance();
            }
            if stored.is_ok() {
                stored = writer.receive(recorded, observer);
            }
        })?;
    }
    stored?;
    let unbuilt = writer.unbuilt.take();
    let (store, ids) = writer.finish()?;
    let runs = store.map(|store| store.entries_of(&ids)).transpose()?.unwrap_or_default();
    Ok(RecordedRuns { runs, unbuilt, ..RecordedRuns::default() })
}
