//! Recording a program into a store.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Instant;

use runsayer_job::each_run::recordings;
use runsayer_job::{CommandFailure, Error, NameList, Observer, Warning, crash, runs};
use runsayer_record::Error::{BuildFailed, CommandFailed};
use runsayer_record::{Case, FailureMessage, PartsSummary, Recorded};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, Exit, Provenance, Split, TestOutcome, is_same_split};
use tracing::debug;

use crate::inputs::{Inputs, StoredInputs};
use crate::parts::alone::{self, CallGroup};
use crate::parts::{commands, of_latest_split, repeats};
use crate::relocation::program_text;
use crate::run::run;
use crate::writer::RunWriter;
use crate::{Placement, RecordingPlan, Relocation, changed_file, reuse, secrets};

/// The runs that a recording covered.
#[derive(Debug, Default)]
pub struct RecordedRuns {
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
    /// If the runs are calls, requests or rows.
    pub parts: Option<(Split, PartsSummary)>,
}

impl RecordedRuns {
    /// How many calls, requests or rows no run stands for.
    pub fn left_out(&self) -> u64 {
        self.parts.as_ref().map_or(0, |(_, summary)| summary.left_out)
    }
}

/// Records into the user's store, and finds out which calls can later be made without the command.
pub fn record(
    plan: &RecordingPlan,
    path: &Path,
    observer: &dyn Observer,
) -> Result<RecordedRuns, Error> {
    let began = Instant::now();
    let mut recorded = record_runs(plan, path, observer)?;
    if let Some((Split::Calls(_), summary)) = &recorded.parts {
        let (store, recording) = (Store::open(path)?, (began.elapsed(), summary.left_out > 0));
        repeats::check_recording(&plan.setup, (&store, &mut recorded.runs), recording, observer)?;
    }
    Ok(recorded)
}

/// `earlier` are the store's runs before a recording with this `split`.
fn warn_of_other_split(
    store: &Store,
    earlier: &[Entry],
    split: Option<&Split>,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let latest = commands::latest_split(&recordings(store, earlier)?, earlier);
    if !is_same_split(latest.as_ref(), split) {
        let until_now = of_latest_split(store, earlier.to_vec())?;
        let labelled = until_now.iter().filter(|entry| entry.verdict().is_some());
        NameList::of(labelled).warn(observer, |runs| Warning::LabelsSetAside { runs });
    }
    Ok(())
}

/// Each run is in the store as soon as it ends. A store is made only when there is a run for it.
pub(crate) fn record_runs(
    plan: &RecordingPlan,
    store: &Path,
    observer: &dyn Observer,
) -> Result<RecordedRuns, Error> {
    let capture = &plan.setup.capture;
    if capture.black_box && plan.inputs.is_none() && capture.row_key().is_none() {
        return Err(Error::usage(
            "a black box is known only by its inputs and outputs; name the inputs with --inputs",
        ));
    }
    let all = plan.count_inputs()?.map(|inputs| inputs * plan.setup.repeat);
    if all == Some(0) {
        // Whoever merges the shards expects a store from each.
        Store::open_or_create(store)?;
        return Ok(RecordedRuns::default());
    }
    let (existing, recording) = (Store::open_if_any(store)?, plan.recording()?);
    let placement = Placement::new(existing.as_ref(), &recording)?;
    let plan = &with_new_names(plan, &placement)?;
    let reusable =
        existing.as_ref().map(|store| reuse::of_plan(store, &placement.entries, plan, &recording));
    let reused = reusable.transpose()?.unwrap_or_default();
    let mut writer = RunWriter::new(store, existing, recording, plan.outcomes);
    let new = all.map(|all| all.saturating_sub(reused.len()));
    let is_reused =
        |inputs: &Inputs, name: &str| runs::named(&reused, inputs.stored_name(name)).is_some();
    let is_new = |name: &str| {
        plan.covers(name) && !plan.inputs.as_ref().is_some_and(|inputs| is_reused(inputs, name))
    };
    debug!(store = %store.display(), inputs = all, reused = reused.len(), "recording");
    let (mut result, split) = (Ok(()), plan.setup.capture.split.clone());
    if new != Some(0) {
        observer.start("recording", new.filter(|_| split.is_none()));
        result = run(plan, &is_new, observer.stop(), &mut |recorded| {
            if matches!(recorded, Recorded::Run(_) | Recorded::Stopped { .. }) {
                observer.advance();
            }
            writer.receive(recorded, observer)
        });
    }
    let (unbuilt, stopped) = (writer.unbuilt.take(), writer.stopped.warn(observer));
    let parts = split.zip(writer.parts.take());
    let (store, mut ids) = writer.finish()?;
    if let Err(Error::Record(runsayer_record::Error::Interrupted)) = result {
        if !plan.ends_at_interrupt || parts.is_none() {
            return Err(Error::Interrupted { kept: format!("new runs kept: {}", ids.len()) });
        }
        observer.stop().store(false, Ordering::Relaxed);
        result = Ok(());
    }
    if let (Err(Error::Record(CommandFailed { .. } | BuildFailed)), Some(store), None) =
        (&result, &store, &plan.inputs)
    {
        placement.note_unreached(store, &[])?;
    }
    result?;
    let Some(store) = store else {
        if !stopped.is_empty() {
            return Ok(RecordedRuns { stopped, ..RecordedRuns::default() });
        }
        let cause = "the command made no run; check it, and --source".to_owned();
        return Err(runsayer_record::Error::NothingTraced { cause }.into());
    };
    // By id, since another command may have given these names to runs of its own by now.
    ids.extend(reused.iter().map(|entry| entry.id));
    let mut runs = store.entries_of(&ids)?;
    if let Some((_, summary)) = &parts {
        settle_parts(plan, &placement, &store, &mut runs, summary)?;
    } else if settle_earlier_runs(plan, &placement, &store, &runs)? {
        runs = store.entries_of(&ids)?;
    }
    if let Some(file) = plan.inputs.as_ref().and_then(Inputs::row_file) {
        placement.note_row_file(&store, &runs, file, |name| plan.covers(name))?;
    }
    warn_of_other_split(&store, &placement.entries, capture.split.as_ref(), observer)?;
    warn_of_problems(plan, &store, &runs, observer);
    let is_one_command = plan.inputs.is_none() && parts.is_none();
    let failure = is_one_command.then(|| find_failure(&store, &runs)).transpose()?.flatten();
    Ok(RecordedRuns { runs, reused: reused.len(), unbuilt, stopped, failure, parts })
}

/// Gives the runs their counts. Earlier runs that the command no longer makes are gone, unless it
/// was stopped: a server's next session adds to the last, as long as the code is the same.
fn settle_parts(
    plan: &RecordingPlan,
    placement: &Placement,
    store: &Store,
    runs: &mut [Entry],
    summary: &PartsSummary,
) -> Result<(), Error> {
    store.update_parts(runs.iter_mut().filter_map(|entry| {
        let Provenance::Part(part) = &mut entry.provenance else { return None };
        part.count = *summary.counts.get(&entry.name)?;
        Some((entry.id, part.clone()))
    }))?;
    if let Some(run) = runs.first() {
        store.add_split_commands(run.recording, &commands::of_plan(plan, summary)?)?;
    }
    if summary.failures.iter().any(|failure| failure.exit == Exit::Interrupted) {
        let (here, mut checked) =
            (Relocation { working_folder: &plan.setup.folder }, HashMap::new());
        let mut outdated = HashSet::new();
        for id in HashSet::<_>::from_iter(placement.of_same_source().map(|entry| entry.recording)) {
            outdated.extend(changed_file(store, id, &here, &mut checked)?.map(|_| id));
        }
        let is_current = |entry: &Entry| !entry.is_gone && !outdated.contains(&entry.recording);
        return placement.note_gone(store, |name| {
            runs::named(&placement.entries, name).is_some_and(is_current)
        });
    }
    let is_of_another_shard = |name: &str| {
        let part = runs::named(&placement.entries, name).and_then(|entry| entry.provenance.part());
        part.and_then(|part| part.source.as_ref()).is_some_and(|source| !plan.covers(source))
    };
    placement
        .note_gone(store, |name| runs::named(runs, name).is_some() || is_of_another_shard(name))
}

fn with_new_names(plan: &RecordingPlan, placement: &Placement) -> Result<RecordingPlan, Error> {
    let mut plan = plan.clone();
    if let Some(inputs) = &mut plan.inputs
        && !inputs.is_stored()
        && plan.setup.capture.split.is_none()
        && !placement.entries.is_empty()
    {
        let digest = |case: Case| (case.name, Digest::of(&case.input));
        let digests: Result<Vec<_>, _> =
            inputs.cases(&|name| placement.is_taken(name))?.map(|case| case.map(digest)).collect();
        *inputs = inputs.with_new_names(placement.new_names(digests?));
    }
    Ok(plan)
}

/// Deals with the runs whose inputs or tests have gone or moved. Says whether a label has moved.
fn settle_earlier_runs(
    plan: &RecordingPlan,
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

/// Warns of what a user would otherwise find out much later.
fn warn_of_problems(plan: &RecordingPlan, store: &Store, runs: &[Entry], observer: &dyn Observer) {
    if let Some(seconds) = plan.setup.timeout.map(|limit| limit.as_secs_f64()) {
        let timed_out = NameList::of(runs.iter().filter(|entry| entry.exit == Exit::TimedOut));
        timed_out.warn(observer, |runs| Warning::RunsTimedOut { runs, seconds });
    }
    runs::warn_of_stale_labels(runs, observer);
    let crashed = |entry: &Entry| matches!(entry.exit, Exit::Code(1..) | Exit::Signal(_));
    if let [first, _, ..] = runs
        && runs.iter().all(crashed)
        && let Ok(said) = store.stderr(first)
        && let Some(complaint) = crash::complaint(&said)
    {
        observer.warn(&Warning::EveryRunCrashed { run: first.name.clone(), complaint });
    }
}

/// Records the plan, and then the same program's generated inputs if their runs are now the older.
pub fn record_with_generated(
    plan: &RecordingPlan,
    path: &Path,
    observer: &dyn Observer,
) -> Result<RecordedRuns, Error> {
    let mut own = plan.clone();
    own.ends_at_interrupt = plan.inputs.is_none();
    let covered = record(&own, path, observer)?;
    let latest = covered.runs.iter().map(|entry| entry.recording).max();
    let split = &plan.setup.capture.split;
    let has_inputs = plan.inputs.is_some() || split.is_some();
    let Some(latest) = latest.filter(|_| has_inputs) else { return Ok(covered) };
    let store = Store::open(path)?;
    let mut entries = store.entries()?;
    entries.retain(|entry| entry.is_generated() && !entry.is_gone && entry.recording < latest);
    let (program, folder) =
        (program_text(&secrets::stored_program(&plan.setup)?), &plan.setup.folder);
    let mut recordings = Relocation { working_folder: folder }.recordings(&store, &entries)?;
    recordings.retain(|_, recording| {
        recording.program == program
            && is_same_split(recording.capture.split.as_ref(), split.as_ref())
    });
    entries.retain(|entry| recordings.contains_key(&entry.recording));
    let Some((_, recording)) = recordings.pop_last() else { return Ok(covered) };

    debug!(runs = entries.len(), "recording generated inputs again");
    if split.is_some() {
        let made = alone::record(plan, &CallGroup::all(&store, &entries)?, path, observer)?.runs;
        let lost = entries.iter().filter(|entry| runs::named(&made, &entry.name).is_none());
        store.set_gone(&Vec::from_iter(lost.map(|entry| (entry.id, true))))?;
        return Ok(covered);
    }
    let stored = StoredInputs {
        store: path.into(),
        entries: entries.clone(),
        recording,
        folder: folder.clone(),
    };
    let stopped = match record(&plan.with_stored_inputs(stored).confined(), path, observer) {
        // They stay out of date, which `judge` reports.
        Err(Error::Record(runsayer_record::Error::CannotConfine { .. })) => Vec::new(),
        result => result?.stopped,
    };
    entries.retain(|entry| stopped.contains(&entry.name));
    store.set_gone(&Vec::from_iter(entries.iter().map(|entry| (entry.id, true))))?;
    Ok(covered)
}

/// So many failed tests are looked at for one that ran no traced code.
const MOST_TESTS: usize = 200;

/// The command's own failure, or else that of a test which never came to the traced code, as when
/// its file cannot be imported. `runs` are those of one recording without inputs.
fn find_failure(store: &Store, runs: &[Entry]) -> Result<Option<CommandFailure>, Error> {
    let own = runs.iter().find(|entry| matches!(entry.exit, Exit::Code(1..) | Exit::Signal(_)));
    let mut failed =
        runs.iter().filter(|entry| entry.exit == Exit::Test(TestOutcome::Failed)).peekable();
    let units = store.units(failed.peek().copied())?;
    let is_untraced =
        |entry: &&Entry| store.run(entry, &units).is_ok_and(|run| run.trace.is_empty());
    let Some(entry) = own.or_else(|| failed.take(MOST_TESTS).find(is_untraced)) else {
        return Ok(None);
    };
    let said =
        FailureMessage::find(&store.stderr(entry)?, &store.behaviour(entry)?.stdout, entry.exit);
    Ok(Some(CommandFailure { run: entry.name.clone(), said }))
}
