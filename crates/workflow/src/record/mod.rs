//! Recording a program into a store.

mod again;
pub(crate) mod aside;
mod options;
mod plan;
mod relocation;
mod reuse;
mod shard;
mod sink;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use runsayer_record::{Program, Recorded};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::{Digest, Exit};

pub(crate) use options::function_name;
pub use options::{Options, Outcomes};
pub use plan::Plan;
pub(crate) use plan::{TIMEOUT_FOR_AN_INPUT, jobs, timeout};

use crate::inputs::Inputs;
use crate::{Error, Names, Observer, Warning, runs, stderr};
pub(crate) use relocation::Relocation;
pub use shard::Shard;
pub(crate) use sink::Sink;

/// The runs that a recording covered.
#[derive(Debug)]
pub struct Covered {
    /// Both the new and the reused, in the order of their names.
    pub runs: Vec<Entry>,
    /// How many of them were up to date in the store, and so were not run.
    pub reused: usize,
    /// A source file that is newer than the compiled code that ran.
    pub unbuilt: Option<String>,
}

/// Each run is in the store as soon as it ends. A store is made only when there is a run for it.
pub fn record(plan: &Plan, store: &Path, observer: &dyn Observer) -> Result<Covered, Error> {
    if plan.setup.capture.black_box && plan.inputs.is_none() {
        return Err(Error::usage(
            "a black box is known only by its inputs and outputs; name the inputs with --inputs",
        ));
    }
    let all = plan.count_inputs()?.map(|inputs| inputs * plan.setup.repeat);
    if all == Some(0) {
        // Whoever merges the shards expects a store from each.
        Store::open_or_create(store)?;
        return Ok(Covered { runs: Vec::new(), reused: 0, unbuilt: None });
    }
    let existing = Store::open_if_any(store)?;
    let recording = describe(plan)?;
    let reusable = existing.as_ref().map(|store| reuse::of_plan(store, plan, &recording));
    let reused = reusable.transpose()?.unwrap_or_default();
    let mut sink = Sink::new(store, existing, recording, plan.outcomes);
    let new = all.map(|all| all.saturating_sub(reused.len()));
    let is_new = |name: &str| {
        plan.covers(name) && reused.binary_search_by(|it| it.as_str().cmp(name)).is_err()
    };
    let mut result = Ok(());
    if new != Some(0) {
        observer.start("recording", new);
        result = run(plan, &is_new, observer.stop(), &mut |recorded| {
            if matches!(recorded, Recorded::Run(_)) {
                observer.advance();
            }
            sink.receive(recorded, observer)
        });
    }
    let unbuilt = sink.unbuilt.take();
    let (store, mut names) = sink.finish();
    if let Err(Error::Record(runsayer_record::Error::Interrupted)) = result {
        return Err(Error::Interrupted { kept: format!("new runs kept: {}", names.len()) });
    }
    result?;
    let Some(store) = store else {
        let cause = "the command made no run; check it, and --source".to_owned();
        return Err(runsayer_record::Error::NothingTraced { cause }.into());
    };
    names.extend(reused.iter().cloned());
    let mut runs = store.entries()?;
    runs.retain(|entry| names.contains(&entry.name));
    review(plan, &store, &runs, observer);
    Ok(Covered { runs, reused: reused.len(), unbuilt })
}

/// Runs the command, or the inputs that are `wanted`. An error of the sink's ends it.
pub(crate) fn run(
    plan: &Plan,
    wanted: &(dyn Fn(&str) -> bool + Sync),
    stop: &AtomicBool,
    sink: &mut dyn FnMut(Recorded) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut cannot_store, mut cannot_read) = (None, None);
    let mut receive = |recorded: Recorded| {
        if cannot_store.is_none()
            && let Err(error) = sink(recorded)
        {
            stop.store(true, Ordering::Relaxed);
            cannot_store = Some(error);
        }
    };
    let result = match &plan.inputs {
        None => runsayer_record::record_command(&plan.setup, stop, &mut receive),
        Some(inputs) => {
            let cases = inputs.cases(wanted)?;
            let mut cases =
                cases.map_while(|it| it.map_err(|error| cannot_read = Some(error)).ok());
            runsayer_record::record_cases(&plan.setup, &mut cases, stop, &mut receive)
        }
    };
    cannot_store.or(cannot_read).map_or(result.map_err(Error::from), Err)
}

pub(crate) fn describe(plan: &Plan) -> Result<Recording, Error> {
    let setup = &plan.setup;
    // Only the runs of inputs are ever reused, and hashing a project takes time.
    let fingerprint = match plan.inputs {
        Some(_) if !setup.capture.black_box => runsayer_record::fingerprint(setup)?,
        _ => Digest::default(),
    };
    Ok(Recording {
        program: serde_json::to_string(&setup.program).expect("a program is plain data"),
        folder: setup.folder.clone(),
        sources: if setup.capture.black_box { Vec::new() } else { setup.sources.clone() },
        inputs: plan.inputs.as_ref().map(Inputs::source),
        capture: setup.capture.clone(),
        scrub: plan.scrub.clone(),
        tolerance: plan.tolerance,
        timeout: setup.timeout,
        fingerprint,
        no_fork: !setup.fork,
        keep_alive: setup.keep_alive,
    })
}

/// What a stored recording ran.
pub(crate) fn program_of(recording: &Recording) -> Result<Program, Error> {
    serde_json::from_str(&recording.program).map_err(|cause| {
        let (what, cause) = ("a recording's command".to_owned(), cause.to_string());
        runsayer_store::Error::Damaged { what, cause }.into()
    })
}

/// Warns of what a user would otherwise find out much later.
fn review(plan: &Plan, store: &Store, runs: &[Entry], observer: &dyn Observer) {
    let names = |wanted: fn(&Entry) -> bool| {
        let names: Vec<_> = runs.iter().filter(|it| wanted(it)).map(|it| it.name.clone()).collect();
        (!names.is_empty()).then_some(Names(names))
    };
    if let (Some(runs), Some(limit)) = (names(|it| it.exit == Exit::TimedOut), plan.setup.timeout) {
        observer.warn(&Warning::RunsTimedOut { runs, seconds: limit.as_secs_f64() });
    }
    runs::warn_of_stale_labels(runs, observer);
    let crashed = |entry: &Entry| matches!(entry.exit, Exit::Code(1..) | Exit::Signal(_));
    if let [first, _, ..] = runs
        && runs.iter().all(crashed)
        && let Ok(details) = runs::details(store, &first.name)
        && let Some(complaint) = stderr::complaint(&details.run.stderr)
    {
        observer.warn(&Warning::EveryRunCrashed { run: first.name.clone(), complaint });
    }
}
