//! The simplest way to write a learner: fit a [`FactModel`] to a table of facts and labels.

use std::collections::BTreeSet;

use runsayer_job::{Error, Warning};
use runsayer_learn::{ConfusionMatrix, RowLabel, RunPrediction, TrainingTable};
use runsayer_oracle::{FactModel, Oracle};

use crate::hints::{FactReader, tree_families};
use crate::learner::{
    LearnedOracle, Learner, LearnerChoice, LearnerInput, TrainingJob, TrainingRuns, Validation,
    require_both,
};
use crate::pool::comparable;
use crate::simulation::SimulatedReview;

/// Below this Matthews correlation on held-out runs, an oracle is called poor.
const POOR_MCC: f64 = 0.5;

/// A model that is learned from a table alone.
pub(crate) trait FitToTable: FactModel {
    /// The model may ask only about facts that the table has.
    fn fit(table: &TrainingTable, seed: u64) -> Self;

    /// How such models fare on rows that they were not fitted to. None is untested.
    fn cross_validate(_table: &TrainingTable, _seed: u64) -> Option<ConfusionMatrix> {
        None
    }
}

/// The learner of `M`, for both `learn` and `eval`.
pub(crate) const fn fact_learner<M: FitToTable>(name: &'static str, help: &'static str) -> Learner {
    Learner {
        name,
        help,
        input: LearnerInput::TreeFacts,
        has_false_alarm_rate: false,
        tracks_progress: false,
        train: train::<M>,
        read: Oracle::read::<M>,
        predict: predict::<M>,
    }
}

fn train<M: FitToTable>(job: &TrainingJob) -> Result<LearnedOracle, Error> {
    let TrainingJob { store, hints, seed, observer, .. } = *job;
    let (mut entries, capture) = comparable(store, job.entries.to_vec(), observer)?;
    require_both(&entries)?;
    let reader = FactReader::new(store, &entries, hints, observer)?;
    entries.retain(|entry| entry.verdict().is_some());
    let (families, mut table) = (tree_families(), TrainingTable::default());
    observer.start("learning", Some(entries.len()));
    let read = |entry: &_, run: &_| reader.read(entry, run, &families);
    let runs = TrainingRuns::read(job, &entries, reader.code.units(), read, |entry, facts| {
        table.push(&facts, entry.verdict().expect("the others are left out"));
    })?;
    if !runs.rows.is_empty() {
        reader.warn_of_idle_patterns();
    }
    // A damaged run may have had the only label of its kind.
    require_both(runs.rows.iter().copied())?;

    let (model, held_out) =
        rayon::join(|| M::fit(&table, seed), || M::cross_validate(&table, seed));
    let facts: BTreeSet<_> = model.literals().iter().map(|literal| literal.fact).collect();
    let weakness = weakness(facts.len(), held_out);
    let examples = facts.into_iter().filter_map(|fact| Some((fact, table.example_row(fact)?)));
    let mut descriptions = runs.describe(examples, &reader.code)?;
    descriptions.extend(hints.descriptions());
    runs.finish(model, descriptions, capture, Validation::CrossValidated(held_out), weakness)
}

fn weakness(facts: usize, held_out: Option<ConfusionMatrix>) -> Option<Warning> {
    let cause = match held_out.map(|score| score.mcc()) {
        _ if facts == 0 => {
            "no fact differs between the labelled runs; check the labels, and that --source covers \
             the faulty code"
                .to_owned()
        }
        None => return Some(Warning::OracleUntested),
        Some(mcc) if mcc < POOR_MCC => format!(
            "its MCC on runs that it did not learn from is {mcc:.2}, where 0 is guessing; label \
             more runs, failing ones above all"
        ),
        Some(_) => return None,
    };
    Some(Warning::PoorOracle { cause })
}

fn predict<M: FitToTable>(
    review: &mut SimulatedReview,
    labels: &[RowLabel],
    _: &LearnerChoice,
) -> Result<Vec<RunPrediction>, Error> {
    let mut table = TrainingTable::default();
    for label in labels {
        table.push(&review.split.pool_run(label.row).tree_facts, label.verdict);
    }
    let model = M::fit(&table, review.seed);
    Ok(review.split.predict(|_, run| {
        let judgement = model.judge(&run.tree_facts);
        (judgement.p_fail, judgement.ruling.verdict())
    }))
}
