//! What a store knows of the commands whose work was split, since those have no runs.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::Error;
use runsayer_job::each_run::recordings;
use runsayer_record::PartsSummary;
use runsayer_store::{Entry, Recording, RecordingId, SplitCommand, Store};
use runsayer_trace::{Digest, Exit, Split, is_same_split};

use crate::RecordingPlan;

/// The executions that a recording of the plan was made of.
pub(crate) fn of_plan(
    plan: &RecordingPlan,
    summary: &PartsSummary,
) -> Result<Vec<SplitCommand>, Error> {
    let succeeded =
        |source, input| SplitCommand { source, input, exit: Exit::Code(0), said: String::new() };
    let (mut commands, is_covered) = (BTreeMap::new(), |name: &str| plan.covers(name));
    match &plan.inputs {
        None => _ = commands.insert(None, succeeded(None, None)),
        Some(inputs) if inputs.traffic().is_some() => {
            // The runs of a session that was sent again are those of a server still.
            let exit = if inputs.source().is_some() { Exit::Code(0) } else { Exit::Interrupted };
            commands.insert(None, SplitCommand { exit, ..succeeded(None, None) });
        }
        Some(inputs) => {
            for case in inputs.cases(&is_covered)? {
                let case = case?;
                let source = Some(case.name);
                commands.insert(source.clone(), succeeded(source, Some(Digest::of(&case.input))));
            }
        }
    }
    for failure in &summary.failures {
        let source = failure.source.clone().filter(|_| plan.inputs.is_some());
        let command = commands.entry(source.clone()).or_insert(succeeded(source, None));
        (command.exit, command.said) = (failure.exit, failure.said.to_string());
    }
    Ok(commands.into_values().collect())
}

/// The latest execution for each input, of the recordings of these runs.
pub(crate) fn of_runs(store: &Store, runs: &[Entry]) -> Result<Vec<SplitCommand>, Error> {
    let mut latest = BTreeMap::new();
    for (id, Recording { program, inputs, capture, .. }) in recordings(store, runs)? {
        let inputs = inputs.map(|inputs| inputs.path().to_owned());
        if capture.split.is_some() {
            for command in store.split_commands(id)? {
                latest.insert((program.clone(), inputs.clone(), command.source.clone()), command);
            }
        }
    }
    Ok(latest.into_values().collect())
}

/// The commands behind these runs that failed or were cut short, and so may have left work undone.
/// Where one of an input's calls raised an error, that call stands for the input's failure.
pub fn failed_commands(store: &Store, runs: &[Entry]) -> Result<Vec<SplitCommand>, Error> {
    let raised = runs.iter().filter(|entry| matches!(entry.exit, Exit::Code(1..)));
    let with_errors: BTreeSet<_> =
        raised.filter_map(|entry| entry.provenance.part()?.source.as_ref()).collect();
    let mut commands = of_runs(store, runs)?;
    commands.retain(|command| match command.exit {
        // A job may end well and still write no table.
        Exit::Code(0) => !command.said.is_empty(),
        Exit::Interrupted => false,
        Exit::Code(_) => command.source.as_ref().is_none_or(|source| !with_errors.contains(source)),
        _ => true,
    });
    Ok(commands)
}

/// Whether Ctrl-C ended the command of any of these runs. Started again, it might never end.
pub fn has_server(store: &Store, runs: &[Entry]) -> Result<bool, Error> {
    let commands = of_runs(store, runs)?;
    Ok(commands.iter().any(|command| command.source.is_none() && command.exit == Exit::Interrupted))
}

/// Those that are of the sort that was recorded last: whole runs, or the parts of one split.
pub fn of_latest_split(store: &Store, mut entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
    let recordings = recordings(store, &entries)?;
    let latest = latest_split(&recordings, &entries);
    let split = |entry: &Entry| recordings[&entry.recording].capture.split.as_ref();
    entries.retain(|entry| is_same_split(split(entry), latest.as_ref()));
    Ok(entries)
}

pub(crate) fn latest_split(
    recordings: &BTreeMap<RecordingId, Recording>,
    entries: &[Entry],
) -> Option<Split> {
    let recency = |entry: &&Entry| (!entry.is_gone && !entry.is_generated(), entry.recording);
    recordings[&entries.iter().max_by_key(recency)?.recording].capture.split.clone()
}
