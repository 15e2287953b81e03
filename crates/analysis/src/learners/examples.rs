//! The labelled runs that a learner reads itself, where it needs no pool.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{FactDescription, FactFamily, FactId, RunFacts, describe};
use runsayer_store::{Entry, Store};
use runsayer_trace::{FunctionRef, Run};

use crate::hints::{FactReader, warn_of_idle_patterns};

pub struct Examples<'e> {
    /// Those that could be read, in order.
    pub rows: Vec<&'e Entry>,
    /// The source files that they went through.
    pub files: BTreeSet<String>,
    pub entered: BTreeSet<FunctionRef>,
}

impl<'e> Examples<'e> {
    /// `take` gets the facts of each row.
    pub fn read(
        store: &Store,
        entries: &'e [Entry],
        reader: &FactReader,
        families: &[&'static FactFamily],
        observer: &dyn Observer,
        mut take: impl FnMut(&Entry, RunFacts),
    ) -> Result<Self, Error> {
        let (units, mut rows, mut entered) =
            (reader.code.units(), Vec::new(), BTreeSet::<FunctionRef>::new());
        let read = |entry: &Entry, run: &Run| {
            Ok((
                reader.read(entry, run, families)?,
                BTreeSet::from_iter(run.trace.functions(units)),
            ))
        };
        observer.start("learning", Some(entries.len()));
        each_run(store, entries, units, observer, read, |entry, read| {
            if let Some((facts, functions)) = read {
                take(entry, facts);
                rows.push(entry);
                entered.extend(functions);
            }
        })?;
        if !rows.is_empty() {
            warn_of_idle_patterns(&reader.idle_patterns(), observer);
        }
        let files = entered.iter().map(|it| units.unit(it.unit).path.clone()).collect();
        Ok(Self { rows, files, entered })
    }

    /// Each fact comes with a row that has it, and no other run is read again.
    pub fn put_in_words(
        &self,
        facts: impl Iterator<Item = (FactId, usize)>,
        store: &Store,
        reader: &FactReader,
    ) -> Result<Vec<FactDescription>, Error> {
        let mut by_row = BTreeMap::<_, Vec<_>>::new();
        facts.for_each(|(fact, row)| by_row.entry(row).or_default().push(fact));
        let mut descriptions = Vec::new();
        for (row, wanted) in by_row {
            let run = store.packed(self.rows[row])?.unpack(reader.code.units())?;
            descriptions.extend(describe(&run, &reader.code, &wanted));
        }
        Ok(descriptions)
    }
}
