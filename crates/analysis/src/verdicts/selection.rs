//! Which runs `judge` is about: those that it records, or the store's, as far as they are today's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use runsayer_execute::config::{self, ProjectConfig};
use runsayer_execute::parts::{failed_commands, has_server, of_latest_split};
use runsayer_execute::{
    Freshness, RecordOptions, RecordedRuns, RecordingPlan, Relocation, Shard, record,
    record_with_generated, source_of,
};
use runsayer_job::each_run::recordings;
use runsayer_job::{Error, Observer};
use runsayer_oracle::Oracle;
use runsayer_store::{Entry, RunId, SplitCommand, Store};
use runsayer_trace::is_same_split;

/// The runs that a check is about.
#[derive(Debug, Default)]
pub struct RunSelection {
    /// In the order of their names.
    pub runs: Vec<Entry>,
    /// For each that is out of date, what has changed.
    pub(super) out_of_date: HashMap<RunId, String>,
    /// The inputs that have no run.
    pub(super) unrecorded: Vec<String>,
    /// The commands that failed, and so may have left calls, requests or rows unmade.
    pub(super) failures: Vec<SplitCommand>,
    /// A source file that is newer than the program that ran.
    pub(super) unbuilt: Option<String>,
    /// Whether they were recorded for this command, and so go by their inputs' own names.
    pub(super) is_recorded: bool,
}

impl RunSelection {
    /// Records with the oracle's capture, whatever the plan's.
    pub fn recorded(
        oracle: &Oracle,
        plan: RecordingPlan,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let RecordedRuns { runs, unbuilt, failure, .. } =
            record(&for_oracle(oracle, plan, store)?, store, observer)?;
        failure.iter().for_each(|failure| failure.warn(observer));
        let failures = failed_commands(&Store::open(store)?, &runs)?;
        Ok(Self { runs, failures, unbuilt, is_recorded: true, ..Self::default() })
    }

    /// The store's runs, or those of a shard. An attempt or example is in the shard of its
    /// original, and a part in that of its input. Of several sorts of run, it takes the oracle's.
    pub fn stored(
        oracle: Option<&Oracle>,
        path: &Path,
        working_folder: &Path,
        shard: Option<Shard>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let store = Store::open(path)?;
        let mut all = store.entries()?;
        all.retain(|entry| !entry.is_gone);
        let recordings = recordings(&store, &all)?;
        let is_the_oracles = |entry: &Entry| {
            let split = recordings[&entry.recording].capture.split.as_ref();
            oracle.is_some_and(|oracle| is_same_split(split, oracle.capture().split.as_ref()))
        };
        match all.iter().any(is_the_oracles) {
            true => all.retain(is_the_oracles),
            false => all = of_latest_split(&store, all)?,
        }
        let Freshness { changed, gone, mut unrecorded, partial_files } =
            Freshness::of(&store, path, &all, &Relocation { working_folder }, observer)?;
        let is_within = |name: &str| shard.is_none_or(|shard| shard.has(name));
        let is_wanted = |entry: &&Entry| {
            let source = entry.provenance.part().and_then(|part| part.source.as_deref());
            let case = entry.repeats(&all).map_or(*entry, |(_, original)| original).case();
            !gone.contains(&entry.id) && is_within(source.unwrap_or(case))
        };
        unrecorded.retain(|name| is_within(name));
        if shard.is_none() {
            unrecorded.extend(partial_files.iter().map(|file| format!("some rows of {file}")));
        }
        let runs = all.iter().filter(is_wanted).cloned().collect();
        let mut failures = failed_commands(&store, &all)?;
        failures.retain(|command| command.source.as_deref().is_none_or(is_within));
        Ok(Self { runs, out_of_date: changed, unrecorded, failures, ..Self::default() })
    }

    /// The same, after recording what is out of date if the project's own `runsayer.toml` has its
    /// command. A store may be someone else's, so a command that only the store knows is never run.
    pub fn brought_up_to_date(
        oracle: &Oracle,
        path: &Path,
        working_folder: &Path,
        shard: Option<Shard>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let stored = Self::stored(Some(oracle), path, working_folder, shard, observer)?;
        let names_a_program = |config: &ProjectConfig| {
            !config.options.command.is_empty() || config.options.call.is_some()
        };
        let Some(config) = ProjectConfig::find(working_folder)?.filter(names_a_program) else {
            return Ok(stored);
        };
        let store = Store::open(path)?;
        if has_server(&store, &stored.runs)? {
            return Ok(stored);
        }
        let given = || stored.runs.iter().filter(|entry| !entry.is_generated());
        let Some(latest) = given().map(|entry| entry.recording).max() else { return Ok(stored) };
        let edited = config.folder.join(config::FILE).metadata().and_then(|about| about.modified());
        let edited =
            edited.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let is_edited = edited.as_secs_f64() > store.started(latest)?;
        let is_stale = |entry: &Entry| stored.out_of_date.contains_key(&entry.id);
        let is_in_doubt =
            is_edited || !stored.unrecorded.is_empty() || stored.runs.iter().any(is_stale);
        let plan = RecordingPlan::new(RecordOptions::default(), working_folder, path, observer)
            .and_then(|plan| for_oracle(oracle, plan.with_examples(), path));
        // The machine that only judges what others recorded may lack the program.
        let plan = match plan {
            Err(_) if !is_in_doubt => return Ok(stored),
            plan => plan?,
        };
        let (wanted, earlier) =
            (plan.recording()?, Relocation { working_folder }.recordings(&store, &stored.runs)?);
        let is_the_projects = |entry: &Entry| {
            let recording = &earlier[&entry.recording];
            recording.program == wanted.program
                && (entry.is_generated() || source_of(recording) == source_of(&wanted))
        };
        let merged = store.latest_merged()?;
        // The options or the environment are not as they were on this machine.
        let is_unlike = |entry: &Entry| {
            !entry.is_generated()
                && Some(entry.recording) > merged
                && earlier[&entry.recording].fingerprint != wanted.fingerprint
        };
        let needs_recording =
            |entry: &Entry| is_the_projects(entry) && (is_stale(entry) || is_unlike(entry));
        let is_due = match given().any(is_the_projects) {
            true => !stored.unrecorded.is_empty() || stored.runs.iter().any(needs_recording),
            false => is_edited,
        };
        tracing::debug!(is_due, is_edited, stale = stored.out_of_date.len(), "checked the runs");
        if !is_due {
            return Ok(stored);
        }
        let shard_of_inputs = shard.filter(|_| plan.inputs.is_some());
        let RecordedRuns { unbuilt, failure, .. } =
            record_with_generated(&plan.within(shard_of_inputs)?, path, observer)?;
        failure.iter().for_each(|failure| failure.warn(observer));
        Ok(Self { unbuilt, ..Self::stored(Some(oracle), path, working_folder, shard, observer)? })
    }
}

fn for_oracle(
    oracle: &Oracle,
    mut plan: RecordingPlan,
    store: &Path,
) -> Result<RecordingPlan, Error> {
    let mut redacted = plan.setup.capture.redact.iter();
    if let Some(name) = redacted.find(|name| !oracle.capture().redact.contains(name)) {
        return Err(Error::usage(format!(
            "the oracle was learned without `--redact {name}`, so it may need those values; \
             record with that, and learn again"
        )));
    }
    let own = oracle.capture().split.as_ref();
    if let Some(given) =
        plan.setup.capture.split.as_ref().filter(|given| !is_same_split(Some(given), own))
    {
        return Err(Error::usage(format!(
            "the oracle was learned {}, so it cannot judge the runs of `{}`; drop that, or record \
             with it and learn again",
            own.map_or("from whole runs".to_owned(), |own| format!("with `{}`", own.flag())),
            given.flag()
        )));
    }
    plan.setup.capture = oracle.capture().clone();
    if plan.has_default_sources
        && let Some(sources) = labelled_sources(store, &plan.setup.folder)?
    {
        plan.setup.sources = sources;
    }
    Ok(plan)
}

/// The sources of the store's labelled runs. Below any others, the files would have other names.
fn labelled_sources(store: &Path, folder: &Path) -> Result<Option<Vec<PathBuf>>, Error> {
    let Some(store) = Store::open_if_any(store)? else { return Ok(None) };
    let labelled = store.entries()?.into_iter().filter(|entry| entry.label.any().is_some());
    let latest = Vec::from_iter(labelled.max_by_key(|entry| entry.recording));
    let recording =
        Relocation { working_folder: folder }.recordings(&store, &latest)?.into_values().next();
    Ok(recording
        .filter(|latest| latest.folder == folder && !latest.capture.black_box)
        .map(|latest| latest.sources))
}
