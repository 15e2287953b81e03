//! Giving runs an oracle's verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use runsayer_learn::Literal;
use runsayer_oracle::{Doubt, Judgement, Mapping, Oracle};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::{Run, Verdict};

use crate::each_run::{each_run, recordings};
use crate::explain::Condition;
use crate::record::{Plan, Shard, record};
use crate::{Error, Hints, Observer, Warning};

#[derive(Debug)]
pub struct Judged {
    pub entry: Entry,
    pub judgement: Judgement,
}

impl Judged {
    /// None when the oracle is unsure.
    pub fn verdict(&self) -> Option<Verdict> {
        self.judgement.ruling.verdict()
    }

    /// What is true of the run and led to its `p_fail`, in words.
    pub fn grounds(&self, oracle: &Oracle) -> Vec<Condition> {
        let Judgement { because, novel, .. } = &self.judgement;
        let ground = |literal: &Literal| match novel.iter().find(|it| it.0 == literal.fact) {
            Some((_, description)) => Condition::described(literal, description),
            None => Condition::new(literal, oracle),
        };
        because.iter().map(ground).collect()
    }
}

/// The latest run of every name, in the order of the names.
pub fn stored(
    oracle: &Oracle,
    store: &Store,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    judge(oracle, store, &store.entries()?, hints, observer)
}

/// Those of a shard. An attempt or example is in the shard of its original.
pub fn stored_within(
    shard: Shard,
    oracle: &Oracle,
    store: &Store,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    let all = store.entries()?;
    let is_within = |entry: &&Entry| shard.has(&entry.repeats(&all).map_or(*entry, |it| it.1).name);
    judge(oracle, store, &Vec::from_iter(all.iter().filter(is_within).cloned()), hints, observer)
}

/// Records with the oracle's capture, whatever the plan's, and judges only the runs of the plan.
pub fn recorded(
    oracle: &Oracle,
    mut plan: Plan,
    store: &Path,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    let mut redacted = plan.setup.capture.redact.iter();
    if let Some(name) = redacted.find(|name| !oracle.capture().redact.contains(name)) {
        return Err(Error::usage(format!(
            "the oracle was learned without `--redact {name}`, so it may need those values; \
             record with that, and learn again"
        )));
    }
    plan.setup.capture = oracle.capture().clone();
    if plan.has_default_sources
        && let Some(sources) = labelled_sources(store, &plan.setup.folder)?
    {
        plan.setup.sources = sources;
    }
    let covered = record(&plan, store, observer)?;
    judge(oracle, &Store::open(store)?, &covered.runs, hints, observer)
}

/// The sources of the store's labelled runs. Below any others, the files would have other names.
fn labelled_sources(store: &Path, folder: &Path) -> Result<Option<Vec<PathBuf>>, Error> {
    let Some(store) = Store::open_if_any(store)? else { return Ok(None) };
    let labelled = store.entries()?.into_iter().filter(|entry| entry.label.any().is_some());
    let latest = labelled.map(|entry| entry.recording).max();
    let recording = latest.map(|id| store.recording(id)).transpose()?;
    Ok(recording.filter(|it| it.folder == folder && !it.capture.black_box).map(|it| it.sources))
}

pub(crate) fn judge(
    oracle: &Oracle,
    store: &Store,
    entries: &[Entry],
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    let (units, recordings) = (store.units(entries)?, recordings(store, entries)?);
    // Two recordings may be of two versions of the code.
    let mut mappings = BTreeMap::new();
    for &id in recordings.keys() {
        mappings.insert(id, Mapping::new(oracle, &units.only(&store.unit_ids(id)?)));
    }
    let work = |entry: &Entry, run: &Run| {
        let id = &entry.recording;
        judge_one(oracle, run, &recordings[id], &mappings[id], hints, observer)
    };
    let mut judged = Vec::with_capacity(entries.len());
    observer.start("judging", Some(entries.len()));
    each_run(store, entries, &units, observer, work, |entry, judgement| {
        let judgement = judgement.unwrap_or_else(|| oracle.abstain(Doubt::Damaged));
        judged.push(Judged { entry: entry.clone(), judgement });
    })?;
    let changes = || judged.iter().filter_map(|run| run.judgement.change.as_ref());
    if let runs @ 1.. = changes().count() {
        let changes = BTreeSet::from_iter(changes()).into_iter().cloned().collect();
        observer.warn(&Warning::CodeChanged { runs, changes });
    }
    let unsure = judged.iter().filter(|run| run.verdict().is_none()).count();
    if 2 * unsure > judged.len() {
        observer.warn(&Warning::MostlyUnsure { unsure, runs: judged.len() });
    }
    Ok(judged)
}

/// Of the oracle's commands, only those that are among the user's `hints` are run.
pub(crate) fn judge_one(
    oracle: &Oracle,
    run: &Run,
    recording: &Recording,
    mapping: &Mapping,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Judgement, Error> {
    let mut failure = None;
    let judgement = oracle.judge(run, &recording.capture, mapping, |command| {
        let answer = hints.checker(command)?.accepts(run, recording, observer.stop());
        answer.map_err(|error| failure = Some(error)).ok()?
    });
    failure.map_or(Ok(judgement), Err)
}
