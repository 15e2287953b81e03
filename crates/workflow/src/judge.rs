//! Giving runs an oracle's verdicts.

use std::path::Path;

use runsayer_learn::Code;
use runsayer_oracle::{Doubt, Judgement, Oracle, Ruling};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Run, Verdict};

use crate::each_run::{captures, each_run};
use crate::record::{Plan, record};
use crate::{Error, Observer};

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
}

/// The latest run of every name, in the order of the names.
pub fn stored(
    oracle: &Oracle,
    store: &Store,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    judge(oracle, store, &store.entries()?, observer)
}

/// Records with the oracle's capture, whatever the plan's, and judges only the runs of the plan.
pub fn recorded(
    oracle: &Oracle,
    mut plan: Plan,
    store: &Path,
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    plan.setup.capture = oracle.capture();
    let covered = record(&plan, store, observer)?;
    judge(oracle, &Store::open(store)?, &covered.runs, observer)
}

fn judge(
    oracle: &Oracle,
    store: &Store,
    entries: &[Entry],
    observer: &dyn Observer,
) -> Result<Vec<Judged>, Error> {
    let (code, captures) = (Code::new(&store.units(entries)?), captures(store, entries)?);
    let work = |entry: &Entry, run: &Run| oracle.judge(run, captures[&entry.recording], &code);
    let mut judged = Vec::with_capacity(entries.len());
    observer.start("judging", Some(entries.len()));
    each_run(store, entries, code.units(), observer, work, |entry, judgement| {
        let judgement = judgement.unwrap_or_else(|| oracle.abstain(Doubt::Damaged));
        judged.push(Judged { entry: entry.clone(), judgement });
    })?;
    Ok(judged)
}
