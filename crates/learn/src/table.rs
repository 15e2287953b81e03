//! Which labelled runs have which facts.

use indexmap::IndexMap;
use runsayer_trace::Verdict;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::run_set::RunSet;
use crate::{FactId, Facts};

/// A row for each run, in the order of [`Table::push`], and a column of bits for each fact.
#[derive(Debug, Default)]
pub struct Table {
    labels: Vec<Verdict>,
    columns: IndexMap<FactId, RunSet, FxBuildHasher>,
}

impl Table {
    pub fn push(&mut self, facts: &Facts, label: Verdict) {
        for fact in facts.holding() {
            self.columns.entry(fact).or_default().insert(self.labels.len());
        }
        self.labels.push(label);
    }

    pub fn labels(&self) -> &[Verdict] {
        &self.labels
    }

    pub fn has(&self, row: usize, fact: FactId) -> bool {
        self.columns.get(&fact).is_some_and(|rows| rows.contains(row))
    }

    /// A row to take a fact's words from: a failing one, if any has the fact.
    pub fn witness(&self, fact: FactId) -> Option<usize> {
        self.columns.get(&fact)?.iter().min_by_key(|&row| self.labels[row] != Verdict::Fail)
    }

    /// One fact for each distinct column. Facts with the same column first occur in the same run,
    /// so the one that is kept is the one emitted first: the most telling.
    pub(crate) fn distinct(&self) -> Vec<(FactId, &RunSet)> {
        let mut seen = FxHashSet::default();
        let columns = self.columns.iter().filter(|(_, rows)| seen.insert(*rows));
        columns.map(|(&fact, rows)| (fact, rows)).collect()
    }
}
