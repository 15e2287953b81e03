//! Learning a decision tree.

use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{ConfusionMatrix, DecisionTree, FactFamily, TrainingTable, cross_validate};
use runsayer_oracle::{Model, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use super::examples::Examples;
use crate::Hints;
use crate::hints::FactReader;
use crate::learner::{LearnedOracle, Validation, require_both, unusable};
use crate::pool::comparable;

/// Below this Matthews correlation on held-out runs, an oracle is called poor.
const POOR: f64 = 0.5;

pub fn learn(
    store: &Store,
    entries: Vec<Entry>,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(LearnedOracle, Option<Warning>), Error> {
    let (mut entries, capture) = comparable(store, entries, observer)?;
    require_both(&entries)?;
    let reader = FactReader::new(store, &entries, hints, observer)?;
    entries.retain(|entry| entry.verdict().is_some());
    let families: Vec<_> = FactFamily::all().iter().copied().filter(|it| it.in_tree).collect();
    let mut table = TrainingTable::default();
    let examples =
        Examples::read(store, &entries, &reader, &families, observer, |entry, facts| {
            table.push(&facts, entry.verdict().expect("the others are left out"));
        })?;
    // A damaged run may have had the only label of its kind.
    require_both(examples.rows.iter().copied())?;

    let (tree, held_out) =
        rayon::join(|| DecisionTree::grow(&table, seed), || cross_validate(&table, seed));
    let weakness = weakness(&tree, held_out);
    let model = Model::Tree(tree);
    let witnessed =
        |fact| (fact, table.example_row(fact).expect("a tree asks about the table's facts"));
    let mut descriptions =
        examples.put_in_words(model.facts().into_iter().map(witnessed), store, &reader)?;
    descriptions.extend(hints.descriptions());
    let oracle = Oracle::new(model, descriptions, capture, examples.files).map_err(unusable)?;
    let oracle = oracle.learned_on(reader.code.units(), &examples.entered);
    let failing = table.labels().iter().filter(|&&label| label == Verdict::Fail).count();
    let (passing, check) = (examples.rows.len() - failing, Validation::CrossValidated(held_out));
    Ok((LearnedOracle { oracle, failing, passing, check }, weakness))
}

fn weakness(tree: &DecisionTree, held_out: Option<ConfusionMatrix>) -> Option<Warning> {
    let cause = match held_out.map(|score| score.mcc()) {
        _ if tree.leaves().len() == 1 => {
            "no fact differs between the labelled runs; check the labels, and that --source covers \
             the faulty code"
                .to_owned()
        }
        None => return Some(Warning::OracleUntested),
        Some(mcc) if mcc < POOR => format!(
            "its MCC on runs that it did not learn from is {mcc:.2}, where 0 is guessing; label \
             more runs, failing ones above all"
        ),
        Some(_) => return None,
    };
    Some(Warning::PoorOracle { cause })
}
