//! Giving runs an oracle's verdicts.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::each_run::{each_run, recordings};
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_learn::Literal;
use runsayer_oracle::{Calibration, CodeMapping, Condition, Doubt, Judgement, Oracle, Ruling};
use runsayer_store::{Entry, Label, Mark, Recording, Store};
use runsayer_trace::{Run, Verdict};

use crate::Hints;
use crate::endings::UnusualEndings;
use crate::pool::shuffle_by_name;

/// So many runs tell how often a new oracle is unsure. If fewer have no label, labelled ones join
/// them.
const FEWEST_CALIBRATION_RUNS: usize = 30;
const MOST_CALIBRATION_RUNS: usize = 300;

/// A run with the oracle's judgement and its label.
#[derive(Clone, Debug)]
pub struct JudgedRun {
    pub entry: Entry,
    /// The oracle's own.
    pub judgement: Judgement,
    /// That of a label on the same input and behaviour, under any name.
    pub label: Option<Verdict>,
    /// The kind of its crash, or of what became of its row, if no passing label covers that.
    pub new_crash: Option<String>,
}

impl JudgedRun {
    /// A label outranks the oracle. None when there is none, and the oracle is unsure.
    pub fn verdict(&self) -> Option<Verdict> {
        self.label.or(self.judgement.ruling.verdict())
    }

    /// What is true of the run and led to its `p_fail`, in words.
    pub fn grounds(&self, oracle: &Oracle) -> Vec<Condition> {
        let Judgement { because, novel, .. } = &self.judgement;
        let ground = |literal: &Literal| {
            let own = novel.iter().find(|(fact, _)| *fact == literal.fact).map(|(_, own)| own);
            Condition::new(literal, own.unwrap_or_else(|| &oracle.facts()[&literal.fact]))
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
) -> Result<Vec<JudgedRun>, Error> {
    judge(oracle, store, &store.entries()?, hints, observer)
}

/// Judges `entries`, and warns of changed code and of many unsure runs.
pub fn judge(
    oracle: &Oracle,
    store: &Store,
    entries: &[Entry],
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<JudgedRun>, Error> {
    let judgements = by_oracle(oracle, store, entries, hints, observer)?;
    let judged = with_labels(oracle, store, entries.iter().cloned().zip(judgements))?;
    warn(&judged, observer);
    Ok(judged)
}

fn by_oracle(
    oracle: &Oracle,
    store: &Store,
    entries: &[Entry],
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Judgement>, Error> {
    let (units, recordings) = (store.units(entries)?, recordings(store, entries)?);
    // Two recordings may be of two versions of the code.
    let mut mappings = BTreeMap::new();
    for &id in recordings.keys() {
        mappings.insert(id, oracle.map_onto(&units.only(&store.unit_ids(id)?)));
    }
    let work = |entry: &Entry, run: &Run| {
        let id = &entry.recording;
        judge_one(oracle, run, &recordings[id], &mappings[id], hints, observer)
    };
    let mut judged = Vec::with_capacity(entries.len());
    let (learner, runs) = (oracle.learner(), entries.len());
    tracing::debug!(learner, runs, recordings = mappings.len(), "judging");
    observer.start("judging", Some(entries.len()));
    each_run(store, entries, &units, observer, work, |_, judgement| {
        judged.push(judgement.unwrap_or_else(|| oracle.abstain(Doubt::Damaged)));
    })?;
    Ok(judged)
}

/// Joins judgements with labels, and withholds a pass from a run that ended in a new way.
pub fn with_labels(
    oracle: &Oracle,
    store: &Store,
    runs: impl IntoIterator<Item = (Entry, Judgement)>,
) -> Result<Vec<JudgedRun>, Error> {
    let (names, mut covered) = (store.names_by_input()?, None);
    let (entries, judgements): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    let (endings, mut judged) = (UnusualEndings::new(store, &entries)?, Vec::new());
    for (entry, mut judgement) in entries.into_iter().zip(judgements) {
        let label = match entry.label.current() {
            Some(own) => Some(own.clone()),
            None => runs::label_of_same(store, &names, (&entry, store), |_| true)?,
        };
        // Against all the other labels, one that may be wrong does not turn a failure into a pass.
        let is_outweighed = |label: &Label| {
            (label.origin.is_fallible() && label.mark == Mark::Pass)
                && judgement.ruling == Ruling::Sure(Verdict::Fail)
        };
        let label = label.filter(|own| !is_outweighed(own)).and_then(|own| own.mark.verdict());
        let is_open = label != Some(Verdict::Pass);
        let mut new_crash = (is_open && entry.exit.is_crash()).then(|| "failed".to_owned());
        if let Some(kind) = is_open.then(|| endings.kind_of(&entry)).flatten() {
            let covered = match &mut covered {
                Some(covered) => covered,
                None => covered.insert(passing_crashes(store, &store.entries()?)?),
            };
            let is_new =
                !covered.contains(&kind) && !oracle.calibration.passing_crashes.contains(&kind);
            new_crash = is_new.then(|| kind.clone());
            if is_new && judgement.ruling == Ruling::Sure(Verdict::Pass) {
                judgement.ruling = Ruling::Unsure(Doubt::NewCrash { kind });
            }
        }
        judged.push(JudgedRun { entry, judgement, label, new_crash });
    }
    Ok(judged)
}

fn passing_crashes(store: &Store, entries: &[Entry]) -> Result<BTreeSet<String>, Error> {
    let endings = UnusualEndings::new(store, entries)?;
    let passing = entries.iter().filter(|entry| entry.verdict() == Some(Verdict::Pass));
    Ok(passing.filter_map(|entry| endings.kind_of(entry)).collect())
}

/// How a new oracle fares on the store that it was learned from.
pub(crate) fn calibrate(
    oracle: &Oracle,
    store: &Store,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Calibration, Error> {
    let mut entries = store.entries()?;
    let (passing_crashes, recordings) =
        (passing_crashes(store, &entries)?, recordings(store, &entries)?);
    entries.retain(|entry| recordings[&entry.recording].capture.is_like(oracle.capture()));
    shuffle_by_name(&mut entries);
    // Later runs will be like the user's own that it has no label for.
    let is_typical = |entry: &Entry| entry.verdict().is_none() && !entry.is_generated();
    entries.sort_by_key(|entry| (!is_typical(entry), entry.verdict().is_some()));
    let typical = entries.iter().filter(|entry| is_typical(entry)).count();
    entries.truncate(typical.clamp(FEWEST_CALIBRATION_RUNS, MOST_CALIBRATION_RUNS));
    let judged = by_oracle(oracle, store, &entries, hints, observer)?;
    let unsure = judged.iter().filter(|judgement| judgement.ruling.verdict().is_none()).count();
    Ok(Calibration { judged: judged.len() as u32, unsure: unsure as u32, passing_crashes })
}

fn warn(judged: &[JudgedRun], observer: &dyn Observer) {
    let changes = || judged.iter().filter_map(|run| run.judgement.change.as_ref());
    if let runs @ 1.. = changes().count() {
        let changes =
            NameList(BTreeSet::from_iter(changes()).iter().map(ToString::to_string).collect());
        observer.warn(&Warning::CodeChanged { runs, changes });
    }
    let unsure = judged.iter().filter(|run| run.verdict().is_none()).count();
    if 2 * unsure > judged.len() {
        observer.warn(&Warning::MostlyUnsure { unsure, runs: judged.len() });
    }
}

/// Of the oracle's commands, only those that are among the user's `hints` are run.
pub fn judge_one(
    oracle: &Oracle,
    run: &Run,
    recording: &Recording,
    mapping: &CodeMapping,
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
