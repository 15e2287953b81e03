//! Puts facts of a pool's candidates in words.

use rayon::prelude::*;
use runsayer_job::Error;
use runsayer_learn::{Code, Description, FactId, Literal, describe};
use runsayer_store::Store;
use runsayer_trace::Verdict;

use super::Pool;
use crate::Hints;
use crate::explain::Condition;

impl Pool {
    /// Reads again only as many runs as it takes to meet every fact. The examples for those in
    /// `foremost` come from a failing run, if one has them.
    pub fn describe<'l>(
        &self,
        literals: impl Iterator<Item = &'l Literal>,
        foremost: &[FactId],
        hints: &Hints,
        store: &Store,
    ) -> Result<Vec<Description>, Error> {
        let (own, gist) = (hints.ids(), &self.gist);
        let literals = literals.filter(|literal| !own.contains(&literal.fact));
        let failing = self.labelled(Verdict::Fail);
        let witnesses = gist.space.witnesses(literals, foremost, gist.sample, &failing);
        let units =
            store.units_by_id(gist.reach.units.in_any(witnesses.keys().copied()).collect())?;
        let code = Code::new(&units);
        let packed: Vec<_> = witnesses
            .iter()
            .map(|(&row, facts)| (store.packed(&self.entries[row]), facts))
            .collect();
        let described = (packed.into_par_iter())
            .map(|(packed, facts)| Ok(describe(&packed?.unpack(&units)?, &code, facts)));
        let described = described.collect::<Result<Vec<_>, Error>>()?;
        Ok(described.into_iter().flatten().chain(hints.descriptions()).collect())
    }

    /// One for each literal, in order.
    pub fn conditions(
        &self,
        literals: &[Literal],
        hints: &Hints,
        store: &Store,
    ) -> Result<Vec<Condition>, Error> {
        let facts: Vec<_> = literals.iter().map(|literal| literal.fact).collect();
        let descriptions = self.describe(literals.iter(), &facts, hints, store)?;
        let condition = |literal: &Literal| {
            let description = descriptions.iter().find(|it| it.key.id() == literal.fact);
            description.map(|it| Condition::described(literal, it)).ok_or_else(|| {
                Error::usage("a run has changed since it was read; run the command again")
            })
        };
        literals.iter().map(condition).collect()
    }
}
