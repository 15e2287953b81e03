//! A few runs that between them have all of some facts, to take those facts' words from.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{FactId, Family, Literal, Space};

impl Space {
    /// Rows below `sample`, each with the facts of `literals` to describe from it. The facts of
    /// `foremost` are taken from a `preferred` row where one has them, and so are ties.
    pub fn witnesses<'l>(
        &self,
        literals: impl Iterator<Item = &'l Literal>,
        foremost: &[FactId],
        sample: usize,
        preferred: &[usize],
    ) -> BTreeMap<usize, Vec<FactId>> {
        let mut wanted: FxHashMap<_, _> = literals.map(|it| (it.fact, *it)).collect();
        let mut missing = Vec::new();
        for (index, candidate) in self.candidates.iter().enumerate() {
            let others = candidate.by_site.iter().flatten().map(|it| it.1);
            for literal in [candidate.likeliest, candidate.clearest].into_iter().chain(others) {
                if wanted.get(&literal.fact) == Some(&literal) {
                    wanted.remove(&literal.fact);
                    missing.push((literal.fact, self.rows_with_fact(index, &literal, sample)));
                }
            }
        }
        let mut witnesses = BTreeMap::<_, Vec<_>>::new();
        while !missing.is_empty() {
            let mut merits = vec![0; sample];
            for (fact, rows) in &missing {
                rows.iter().for_each(|&row| merits[row] += 2);
                if foremost.contains(fact) {
                    let telling = preferred.iter().filter(|row| rows.binary_search(row).is_ok());
                    telling.for_each(|&row| merits[row] += 2 * missing.len());
                }
            }
            preferred.iter().filter(|&&row| row < sample).for_each(|&row| merits[row] += 1);
            let best = (0..sample).rev().max_by_key(|&row| merits[row]);
            let Some(row) = best.filter(|&row| merits[row] > 1) else { break };
            let found = missing.extract_if(.., |(_, rows)| rows.binary_search(&row).is_ok());
            witnesses.entry(row).or_default().extend(found.map(|it| it.0));
        }
        witnesses
    }

    fn rows_with_fact(&self, candidate: usize, literal: &Literal, sample: usize) -> Vec<usize> {
        // A cut that admits the runs without the measure is false only in runs that have it.
        let unobserved = Family::of(literal.fact).and_then(|family| family.unobserved);
        let bit = literal.negated == literal.cut.is_some_and(|cut| cut.admits(unobserved));
        (0..sample).filter(|&row| self.holds(candidate, row) == bit).collect()
    }
}
