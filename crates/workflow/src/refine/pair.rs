//! A small failing input, beside the nearest one that passes.

use runsayer_edits::distance;
use runsayer_job::{Error, runs};
use runsayer_learn::{Question, Reason};
use runsayer_store::Store;
use runsayer_trace::Verdict;

use super::Request;
use crate::next::Suggestion;
use crate::pool::Pool;

/// An unlabelled neighbour counts as passing below this chance of failure.
const UNLIKELY: f64 = 0.2;

#[derive(Debug)]
pub struct Pair {
    pub failing: Suggestion,
    pub passing: Option<Suggestion>,
}

impl Pair {
    /// `shrunk` names what shrinking gave. None if the rules call neither those nor a labelled
    /// failure failing.
    pub(super) fn among(
        pool: &Pool,
        shrunk: &[String],
        request: &Request,
        store: &Store,
    ) -> Result<Option<Self>, Error> {
        let posterior = pool.posterior(request.seed);
        let verdict = |row| pool.labels.iter().find(|it| it.row == row).map(|it| it.verdict);
        let with_inputs = |is_wanted: &dyn Fn(usize, &str, f64) -> bool| {
            let rows = pool.entries.iter().zip(posterior.p_fail()).enumerate();
            let wanted =
                rows.filter(|(row, (entry, p_fail))| is_wanted(*row, &entry.name, **p_fail));
            Vec::from_iter(
                wanted.filter_map(|(row, (entry, _))| Some((row, store.input(entry).ok()?))),
            )
        };
        let failing = with_inputs(&|row, name, p_fail| {
            let is_known = request.shrink.as_ref().map_or(verdict(row).is_some(), |it| it == name);
            p_fail >= 0.5
                && verdict(row) != Some(Verdict::Pass)
                && (is_known || shrunk.iter().any(|it| it == name))
        });
        let Some(failing) = failing.into_iter().min_by_key(|it| it.1.len()) else {
            return Ok(None);
        };
        let knows_passing = !pool.labelled(Verdict::Pass).is_empty();
        let passing = with_inputs(&|row, _, p_fail| match verdict(row) {
            Some(verdict) => verdict == Verdict::Pass,
            None => knows_passing && p_fail < UNLIKELY && pool.entries[row].is_generated(),
        });
        let nearest = passing
            .into_iter()
            .min_by_key(|(row, input)| (distance(input, &failing.1), verdict(*row).is_none()));
        let specimen = |(row, _): (usize, Vec<u8>)| {
            let question =
                Question { row, p_fail: posterior.p_fail()[row], reason: Reason::Unfamiliar };
            Suggestion::about(runs::find(store, &pool.entries[row].name)?, question, store)
        };
        Ok(Some(Self { failing: specimen(failing)?, passing: nearest.map(specimen).transpose()? }))
    }
}
