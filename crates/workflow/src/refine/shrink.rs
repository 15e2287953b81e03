//! Makes a failing input as small as the rules allow, and finds the nearest one that passes.

use std::collections::HashSet;
use std::time::Instant;

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_analysis::pool::RunPool;
use runsayer_edits::{FixedParts, edit_distance, reductions};
use runsayer_job::{Error, runs};
use runsayer_learn::{FactSelection, LabelQuestion, QuestionReason, RuleEnsemble};
use runsayer_store::Store;
use runsayer_trace::{Digest, Verdict};

use super::runner::{InputRunner, TriedInput};
use super::seeds::RefineOptions;

/// So many cuts are tried at once, and the deepest that still fails is taken.
const BATCH: usize = 4;
/// A cut is taken if the rules are this sure that it still fails, or about as sure as they were.
const SURE: f64 = 0.9;
const SLACK: f64 = 0.03;

/// Each is None if none was found.
pub(super) struct ShrunkInputs {
    pub failing: Option<TriedInput>,
    /// The nearest to it that the rules expect to pass.
    pub passing: Option<TriedInput>,
}

pub(super) struct InputShrinker<'s> {
    pub rules: &'s RuleEnsemble,
    pub fixed: &'s FixedParts,
    pub most_trials: usize,
    pub deadline: Instant,
}

impl InputShrinker<'_> {
    /// `p_fail` is the input's own. The lower it is, the less sure the rules need to be of a cut.
    pub fn shrink(
        &self,
        input: &[u8],
        p_fail: f64,
        runner: &mut InputRunner,
    ) -> Result<ShrunkInputs, Error> {
        let (mut failing, mut best, bound) =
            (None, input.to_vec(), (p_fail - SLACK).clamp(0.5, SURE));
        let (mut tried, mut passing, mut at, mut has_gained) =
            (HashSet::new(), Vec::new(), 0, false);
        let facts: Vec<_> = self.rules.literals().map(|literal| literal.fact).collect();
        let selection = FactSelection::new(facts.iter().copied());
        let mut cuts = reductions(&best, self.fixed);
        while tried.len() < self.most_trials && Instant::now() < self.deadline {
            let rest = cuts.iter().enumerate().skip(at).map(|(at, cut)| (at, cut.apply(&best)));
            let batch: Vec<_> =
                rest.filter(|(_, input)| tried.insert(Digest::of(input))).take(BATCH).collect();
            let Some(&(last, _)) = batch.last() else {
                // What could not be cut before may have become needless.
                if std::mem::take(&mut has_gained) {
                    at = 0;
                    continue;
                }
                break;
            };
            let inputs: Vec<_> = batch.iter().map(|(_, input)| input.as_slice()).collect();
            let trials = runner.try_all(&inputs, Some(&selection), self.deadline)?;
            at = last + 1;
            for (trial, &(position, _)) in trials.into_iter().zip(&batch) {
                let Some(trial) = trial.filter(|trial| trial.is_valid) else { continue };
                match self.rules.p_fail(|literal| literal.holds(&trial.facts)) {
                    p_fail if p_fail >= bound && at > last => {
                        (best, at, has_gained) = (trial.run.input.clone(), position, true);
                        (cuts, failing) = (reductions(&best, self.fixed), Some(trial));
                    }
                    p_fail if p_fail < 0.5 => passing.push((p_fail, trial)),
                    _ => {}
                }
            }
            let remoteness = |(p_fail, trial): &(f64, TriedInput)| {
                (edit_distance(&trial.run.input, &best), p_fail.to_bits())
            };
            passing.sort_by_cached_key(remoteness);
            passing.truncate(BATCH);
        }
        let whole =
            |trial: Option<TriedInput>| trial.map(|trial| runner.with_all_facts(trial)).transpose();
        Ok(ShrunkInputs {
            failing: whole(failing)?,
            passing: whole(passing.into_iter().next().map(|(_, trial)| trial))?,
        })
    }
}

/// An unlabelled neighbour counts as passing below this chance of failure.
const UNLIKELY: f64 = 0.2;

/// A small failing input, beside the nearest one that passes.
#[derive(Debug)]
pub struct MinimalPair {
    pub failing: SuggestedRun,
    pub passing: Option<SuggestedRun>,
}

impl MinimalPair {
    /// `shrunk` names what shrinking gave. None if the rules call neither those nor a labelled
    /// failure failing.
    pub(super) fn among(
        pool: &RunPool,
        shrunk: &[String],
        request: &RefineOptions,
        store: &Store,
    ) -> Result<Option<Self>, Error> {
        let posterior = pool.posterior(request.seed);
        let verdict =
            |row| pool.labels.iter().find(|label| label.row == row).map(|label| label.verdict);
        let with_inputs = |is_wanted: &dyn Fn(usize, &str, f64) -> bool| {
            let rows = pool.entries.iter().zip(posterior.p_fail()).enumerate();
            let wanted =
                rows.filter(|(row, (entry, p_fail))| is_wanted(*row, &entry.name, **p_fail));
            Vec::from_iter(
                wanted.filter_map(|(row, (entry, _))| Some((row, store.input(entry).ok()?))),
            )
        };
        let failing = with_inputs(&|row, name, p_fail| {
            let is_known =
                request.shrink.as_ref().map_or(verdict(row).is_some(), |wanted| wanted == name);
            p_fail >= 0.5
                && verdict(row) != Some(Verdict::Pass)
                && (is_known || shrunk.iter().any(|other| other == name))
        });
        let Some(failing) = failing.into_iter().min_by_key(|(_, input)| input.len()) else {
            return Ok(None);
        };
        let knows_passing = !pool.labelled(Verdict::Pass).is_empty();
        let passing = with_inputs(&|row, _, p_fail| match verdict(row) {
            Some(verdict) => verdict == Verdict::Pass,
            None => knows_passing && p_fail < UNLIKELY && pool.entries[row].is_generated(),
        });
        let nearest = passing
            .into_iter()
            .min_by_key(|(row, input)| (edit_distance(input, &failing.1), verdict(*row).is_none()));
        let shown = |(row, _): (usize, Vec<u8>)| {
            let p_fail = posterior.p_fail()[row];
            let question = LabelQuestion { row, p_fail, reason: QuestionReason::Unfamiliar };
            SuggestedRun::about(runs::find(store, &pool.entries[row].name)?, question, store)
        };
        Ok(Some(Self { failing: shown(failing)?, passing: nearest.map(shown).transpose()? }))
    }
}
