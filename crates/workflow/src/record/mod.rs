//! Recording a program into a store.

mod again;
pub(crate) mod aside;
mod failure;
mod fields;
mod freshness;
mod generated;
mod options;
mod placement;
mod plan;
mod relocation;
mod reuse;
mod shard;
mod sink;

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use runsayer_record::Error::{BuildFailed, CommandFailed};
use runsayer_record::{Program, Recorded};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::{Digest, Exit};

pub use failure::CommandFailure;
pub use generated::record_with_generated;
pub use options::{Options, Outcomes};
pub(crate) use options::{function_name, other_call};
pub use plan::Plan;
pub(crate) use plan::{TIMEOUT_FOR_AN_INPUT, jobs, timeout};

use crate::inputs::Inputs;
use crate::{Error, Names, Observer, Warning, runs, secrets, stderr};
pub(crate) use freshness::{Freshness, changed_file};
pub(crate) use placement::{Placement, is_labelled, source_of};
pub(crate) use relocation::Relocation;
pub use runsayer_record::source_in;
pub use shard::Shard;
pub(crate) use sink::{Sink, Stopped};

/// The runs that a recording covered.
#[derive(Debug, Default)]
pub struct Covered {
    /// Both the new and the reused, in the order of their names.
    pub runs: Vec<Entry>,
    /// How many of them were up to date in the store, and so were not run.
    pub reused: usize,
    /// A source file that is newer than the compiled code that ran.
    pub unbuilt: Option<String>,
    /// The cases that confinement stopped, which have no run.
    pub stopped: Vec<String>,
    /// What a command said that failed, other than in a test of the traced code.
    pub failure: Option<CommandFailure>,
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
        return Ok(Covered::default());
    }
    let (existing, recording) = (Store::open_if_any(store)?, describe(plan)?);
    let placement = Placement::new(existing.as_ref(), &recording)?;
    let plan = &with_new_names(plan, &placement)?;
    let reusable =
        existing.as_ref().map(|store| reuse::of_plan(store, &placement.entries, plan, &recording));
    let reused = reusable.transpose()?.unwrap_or_default();
    let mut sink = Sink::new(store, existing, recording, plan.outcomes);
    let new = all.map(|all| all.saturating_sub(reused.len()));
    let is_reused =
        |inputs: &Inputs, name: &str| runs::named(&reused, inputs.stored_name(name)).is_some();
    let is_new = |name: &str| {
        plan.covers(name) && !plan.inputs.as_ref().is_some_and(|inputs| is_reused(inputs, name))
    };
    let mut result = Ok(());
    if new != Some(0) {
        observer.start("recording", new);
        result = run(plan, &is_new, observer.stop(), &mut |recorded| {
            if matches!(recorded, Recorded::Run(_) | Recorded::Stopped { .. }) {
                observer.advance();
            }
            sink.receive(recorded, observer)
        });
    }
    let (unbuilt, stopped) = (sink.unbuilt.take(), sink.stopped.warn(observer));
    let (store, mut ids) = sink.finish()?;
    if let Err(Error::Record(runsayer_record::Error::Interrupted)) = result {
        return Err(Error::Interrupted { kept: format!("new runs kept: {}", ids.len()) });
    }
    if let (Err(Error::Record(CommandFailed { .. } | BuildFailed)), Some(store), None) =
        (&result, &store, &plan.inputs)
    {
        placement.note_unreached(store, &[])?;
    }
    result?;
    let Some(store) = store else {
        if !stopped.is_empty() {
            return Ok(Covered { stopped, ..Covered::default() });
        }
        let cause = "the command made no run; check it, and --source".to_owned();
        return Err(runsayer_record::Error::NothingTraced { cause }.into());
    };
    // By id, since another command may have given these names to runs of its own by now.
    ids.extend(reused.iter().map(|entry| entry.id));
    let mut runs = store.entries_of(&ids)?;
    if settle_earlier_runs(plan, &placement, &store, &runs)? {
        runs = store.entries_of(&ids)?;
    }
    if let Some(file) = plan.inputs.as_ref().and_then(Inputs::row_file) {
        placement.note_row_file(&store, &runs, file, |name| plan.covers(name))?;
    }
    review(plan, &store, &runs, observer);
    let failure =
        plan.inputs.is_none().then(|| failure::find(&store, &runs)).transpose()?.flatten();
    Ok(Covered { runs, reused: reused.len(), unbuilt, stopped, failure })
}

fn with_new_names(plan: &Plan, placement: &Placement) -> Result<Plan, Error> {
    let mut plan = plan.clone();
    if let Some(inputs) =
        plan.inputs.as_mut().filter(|inputs| !inputs.is_stored() && !placement.entries.is_empty())
    {
        let is_taken = |name: &str| placement.is_taken(name);
        let digests = inputs
            .cases(&is_taken)?
            .map(|case| case.map(|case| (case.name, Digest::of(&case.input))));
        let new_names = placement.new_names(digests.collect::<Result<Vec<_>, _>>()?);
        *inputs = inputs.with_new_names(new_names);
    }
    Ok(plan)
}

/// Deals with the runs whose inputs or tests have gone or moved. Says whether a label has moved.
fn settle_earlier_runs(
    plan: &Plan,
    placement: &Placement,
    store: &Store,
    runs: &[Entry],
) -> Result<bool, Error> {
    match &plan.inputs {
        _ if placement.entries.is_empty() => Ok(false),
        Some(inputs) if inputs.is_stored() => Ok(false),
        Some(inputs) => {
            let names = inputs.names()?;
            let stored: HashSet<_> = names.iter().map(|name| inputs.stored_name(name)).collect();
            placement.note_gone(store, |name| stored.contains(name))?;
            placement.move_labels(store, runs, |name| stored.contains(name))
        }
        None if runs.iter().any(|entry| entry.exit.is_crash()) => {
            placement.note_unreached(store, runs).map(|()| false)
        }
        None => {
            placement.note_gone(store, |name| runs::named(runs, name).is_some()).map(|()| false)
        }
    }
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
    Ok(Recording {
        program: program_text(&secrets::stored_program(setup)?),
        folder: setup.folder.clone(),
        sources: if setup.capture.black_box { Vec::new() } else { setup.sources.clone() },
        inputs: plan.inputs.as_ref().map(Inputs::source),
        // Until the recording has ended, no file is known to be all in the store.
        row_file: plan.inputs.as_ref().and_then(Inputs::rows).map(|_| Default::default()),
        capture: setup.capture.clone(),
        scrub: plan.scrub.clone(),
        tolerance: plan.tolerance,
        timeout: setup.timeout,
        fingerprint: runsayer_record::fingerprint(setup)?,
        no_fork: !setup.fork,
        keep_alive: setup.keep_alive,
    })
}

fn program_text(program: &Program) -> String {
    serde_json::to_string(program).expect("a program is plain data")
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
        && let Ok(said) = store.stderr(first)
        && let Some(complaint) = stderr::complaint(&said)
    {
        observer.warn(&Warning::EveryRunCrashed { run: first.name.clone(), complaint });
    }
}
