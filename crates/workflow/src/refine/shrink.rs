//! Makes a failing input as small as the rules allow.

use std::collections::HashSet;
use std::time::Instant;

use runsayer_edits::{distance, smaller};
use runsayer_job::Error;
use runsayer_learn::{Rules, Selection};
use runsayer_trace::Digest;

use super::nursery::{Nursery, Trial};

/// So many cuts are tried at once, and the deepest that still fails is taken.
const BATCH: usize = 4;
/// A cut is taken if the rules are this sure that it still fails, or about as sure as they were.
const SURE: f64 = 0.9;
const SLACK: f64 = 0.03;

/// Each is None if none was found.
pub(super) struct Shrunk {
    pub failing: Option<Trial>,
    /// The nearest to it that the rules expect to pass.
    pub passing: Option<Trial>,
}

pub(super) struct Shrinker<'s> {
    pub rules: &'s Rules,
    pub id_field: Option<&'s str>,
    pub most_trials: usize,
    pub deadline: Instant,
}

impl Shrinker<'_> {
    /// `p_fail` is the input's own. The lower it is, the less sure the rules need to be of a cut.
    pub fn shrink(
        &self,
        input: &[u8],
        p_fail: f64,
        nursery: &mut Nursery,
    ) -> Result<Shrunk, Error> {
        let (mut failing, mut best, bound) =
            (None, input.to_vec(), (p_fail - SLACK).clamp(0.5, SURE));
        let (mut tried, mut passing, mut at, mut has_gained) =
            (HashSet::new(), Vec::new(), 0, false);
        let facts: Vec<_> = self.rules.literals().map(|literal| literal.fact).collect();
        let selection = Selection::new(facts.iter().copied());
        let mut cuts = smaller(&best, self.id_field);
        while tried.len() < self.most_trials && Instant::now() < self.deadline {
            let rest = cuts.iter().enumerate().skip(at).map(|(at, cut)| (at, cut.apply(&best)));
            let batch: Vec<_> =
                rest.filter(|it| tried.insert(Digest::of(&it.1))).take(BATCH).collect();
            let Some(&(last, _)) = batch.last() else {
                // What could not be cut before may have become needless.
                if std::mem::take(&mut has_gained) {
                    at = 0;
                    continue;
                }
                break;
            };
            let inputs: Vec<_> = batch.iter().map(|it| it.1.as_slice()).collect();
            let trials =
                nursery.try_all(&inputs, Some(&selection), self.deadline)?.into_iter().zip(&batch);
            at = last + 1;
            for (trial, &(position, _)) in
                trials.filter_map(|it| Some((it.0.filter(|it| it.is_valid)?, it.1)))
            {
                match self.rules.p_fail(|literal| literal.holds(&trial.facts)) {
                    p_fail if p_fail >= bound && at > last => {
                        (best, at, has_gained) = (trial.run.input.clone(), position, true);
                        (cuts, failing) = (smaller(&best, self.id_field), Some(trial));
                    }
                    p_fail if p_fail < 0.5 => passing.push((p_fail, trial)),
                    _ => {}
                }
            }
            let remoteness = |it: &(f64, Trial)| (distance(&it.1.run.input, &best), it.0.to_bits());
            passing.sort_by_cached_key(remoteness);
            passing.truncate(BATCH);
        }
        let whole = |trial: Option<Trial>| trial.map(|it| nursery.with_all_facts(it)).transpose();
        Ok(Shrunk {
            failing: whole(failing)?,
            passing: whole(passing.into_iter().next().map(|it| it.1))?,
        })
    }
}
