//! Every fact and measure of some runs, with each fact's identity kept once.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::facts::VariableClass;
use crate::{FactFamily, FactId, Literal, RunFacts};

/// A row for each run, in the order of [`FactMatrix::push`].
#[derive(Debug, Default)]
pub struct FactMatrix {
    pub(crate) facts: IndexMap<FactId, VariableClass, FxBuildHasher>,
    /// By row: the positions in `facts` of those that hold, in rising order.
    pub(crate) rows: Vec<Vec<u32>>,
    pub(crate) measures: IndexMap<FactId, MeasureColumn, FxBuildHasher>,
}

#[derive(Debug)]
pub(crate) struct MeasureColumn {
    pub class: VariableClass,
    /// The rows that have it, in rising order, and its value in each.
    pub values: Vec<(u32, f64)>,
}

impl FactMatrix {
    pub fn push(&mut self, facts: &RunFacts) {
        let row = self.rows.len() as u32;
        let mut next = 0;
        let position =
            |(fact, class)| position_of(&mut self.facts, &mut next, fact, || class) as u32;
        let mut holding: Vec<_> = facts.holding.iter().map(position).collect();
        holding.sort();
        self.rows.push(holding);
        for (fact, (number, class)) in facts.measures.iter() {
            let blank = || MeasureColumn { class, values: Vec::new() };
            let position = position_of(&mut self.measures, &mut next, fact, blank);
            self.measures[position].values.push((row, number));
        }
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// How many facts a row has on average.
    pub fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).sum::<usize>() / self.rows().max(1)
    }

    /// The share of these facts that no row has.
    pub fn novelty(&self, facts: &RunFacts) -> f64 {
        let new = facts.holding().filter(|fact| !self.facts.contains_key(fact)).count();
        new as f64 / facts.holding.len().max(1) as f64
    }

    /// What was pushed as this row, in another order.
    pub fn facts_of(&self, row: usize) -> RunFacts {
        let holding = self.rows[row].iter().filter_map(|&at| self.facts.get_index(at as usize));
        let measures = self.measures.iter().filter_map(|(&fact, measure)| {
            let at = measure.values.binary_search_by_key(&(row as u32), |&(row, _)| row).ok()?;
            Some((fact, (measure.values[at].1, measure.class)))
        });
        RunFacts::new(holding.map(|(&fact, &class)| (fact, class)).collect(), measures.collect())
    }

    /// Whether the literal holds, for each of `rows`.
    pub fn column(&self, literal: &Literal, rows: &[usize]) -> Vec<bool> {
        let position = self.facts.get_index_of(&literal.fact).map(|position| position as u32);
        let values = self.measures.get(&literal.fact).map_or(&[][..], |measure| &measure.values);
        let unobserved = FactFamily::default_measure(literal.fact);
        let observed = |row: usize| match literal.cut {
            None => {
                position.is_some_and(|position| self.rows[row].binary_search(&position).is_ok())
            }
            Some(cut) => {
                let at = values.binary_search_by_key(&(row as u32), |&(row, _)| row);
                cut.admits(at.ok().map(|at| values[at].1).or(unobserved))
            }
        };
        rows.iter().map(|&row| observed(row) != literal.negated).collect()
    }
}

/// The fact's position, where it is added if it is new. Runs emit their facts in much the same
/// order, so trying the `next` position first saves most lookups in a table too large to cache.
fn position_of<V>(
    table: &mut IndexMap<FactId, V, FxBuildHasher>,
    next: &mut usize,
    fact: FactId,
    value: impl FnOnce() -> V,
) -> usize {
    if table.get_index(*next).is_none_or(|(known, _)| *known != fact) {
        let entry = table.entry(fact);
        *next = entry.index();
        entry.or_insert_with(value);
    }
    *next += 1;
    *next - 1
}
