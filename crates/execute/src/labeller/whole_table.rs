//! Compares every row of a job with a reference's, though a store keeps only a sample of them.

use std::collections::HashSet;
use std::env;

use runsayer_job::{Error, Observer, runs};
use runsayer_store::Store;

use super::command::LabellerCommand;
use super::part_reference::{reference_rerun, untraced_rows};
use super::reference::is_same_row;
use crate::change::BehaviourChange;
use crate::parts::rows;
use crate::{Rerun, side_store};

/// What a reference says of the rows that the store has no run for.
#[derive(Default)]
pub struct UnsampledRows {
    /// The reference's result stands for the earlier one, which nobody kept.
    pub unlike: Vec<BehaviourChange>,
    /// How many more are written otherwise, and were too many to look into.
    pub not_compared: usize,
}

impl UnsampledRows {
    /// `rerun` makes the rows of `store` again.
    pub fn compare(
        rerun: &Rerun,
        store: &Store,
        reference: &LabellerCommand,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let right = reference_rerun(reference, store, &rerun.entries, &rerun.plan.setup.sources)?;
        let plans = [right.command(observer)?, rerun.command(observer)?].map(untraced_rows);
        let record = |side: usize, path, wanted: HashSet<_>| {
            let mut plan = plans[side].clone();
            (plan.setup.rows.wanted, plan.setup.rows.has_loose_digests) = (wanted.into(), true);
            side_store::record(&plan, path, observer)
        };
        let scratch = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
        let [right, own] =
            [0, 1].map(|side| record(side, scratch.path().join(side.to_string()), HashSet::new()));
        let (most, comparison) = (rerun.plan.setup.most_parts, &rerun.plan.setup.comparison);
        let ([right, own], notes) =
            rows::align([right?, own?], (most as usize, comparison), record)?;

        let mut unlike = Vec::new();
        for name in notes.changes.keys().filter(|name| runs::named(&rerun.entries, name).is_none())
        {
            let [expected, entry] = [&right, &own]
                .map(|side| runs::named(&side.recorded.runs, name).expect("both sides have it"));
            let (expected, now) = (right.store.behaviour(expected)?, own.store.behaviour(entry)?);
            if !is_same_row(&now, &expected, comparison) {
                unlike.push(BehaviourChange::new((&own.store, entry), expected, Some(now))?);
            }
        }
        Ok(Self { unlike, not_compared: notes.not_kept })
    }
}
