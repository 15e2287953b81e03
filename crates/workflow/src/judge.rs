//! Giving runs an oracle's verdicts.

use std::path::{Path, PathBuf};

use runsayer_learn::{Code, Literal};
use runsayer_oracle::{Doubt, Judgement, Oracle, Ruling};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::{Run, Verdict};

use crate::each_run::{each_run, recordings};
use crate::explain::Condition;
use crate::record::{Plan, record};
use crate::{Error, Hints, Observer, Warning};

#[derive(Debug)]
pub struct Judged {
    pub entry: Entry,
    pub judgement: Judgement,
}

impl Judged {
    /// None when the oracle is unsure.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.judgement.ruling {
            Ruling::Sure(verdict) => Some(verdict),
            Ruling::Unsure(_) => None,
        }
    }

    /// What is true of the run and led to its `p_fail`, in words.
    pub fn grounds(&self, oracle: &Oracle) -> Vec<Condition> {
        let Judgement { because, novel, .. } = &self.judgement;
        let ground = |literal: &Literal| match novel.iter().find(|it| it.key.id() == literal.fact) {
            Some(description) => Condition::described(literal, description),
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

/// Records with the oracle's capture, whatever the plan's, and judges only the runs of the plan.
pub fn recorded(
    oracle: &Oracle,
    mut plan: Plan,
    store: &Path,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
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
    let (code, recordings) = (Code::new(&store.units(entries)?), recordings(store, entries)?);
    let work = |entry: &Entry, run: &Run| {
        judge_one(oracle, run, &recordings[&entry.recording], &code, hints, observer)
    };
    let mut judged = Vec::with_capacity(entries.len());
    observer.start("judging", Some(entries.len()));
    each_run(store, entries, code.units(), observer, work, |entry, judgement| {
        let judgement = judgement.unwrap_or_else(|| oracle.abstain(Doubt::Damaged));
        judged.push(Judged { entry: entry.clone(), judgement });
    })?;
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
    code: &Code,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Judgement, Error> {
    let mut failure = None;
    let judgement = oracle.judge(run, &recording.capture, code, |command| {
        let answer = hints.checker(command)?.accepts(run, recording, observer.stop());
        answer.map_err(|error| failure = Some(error)).ok()?
    });
    failure.map_or(Ok(judgement), Err)
}
