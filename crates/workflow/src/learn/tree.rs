//! Learning a decision tree.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::{
    Code, Confusion, Description, FactId, Family, Table, Tree, cross_validate, describe,
};
use runsayer_oracle::{Model, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Run, Verdict};

use super::{Check, Learned, require_both, unusable};
use crate::each_run::each_run;
use crate::hints::FactReader;
use crate::pool::comparable;
use crate::{Error, Hints, Observer, Warning};

/// Below this Matthews correlation on held-out runs, an oracle is called poor.
const POOR: f64 = 0.5;

pub(super) fn learn(
    store: &Store,
    entries: Vec<Entry>,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(Learned, Option<Warning>), Error> {
    let (mut entries, capture) = comparable(store, entries, observer)?;
    let reader = FactReader::new(store, &entries, hints, observer)?;
    entries.retain(|entry| entry.verdict().is_some());
    let families: Vec<_> = Family::all().iter().copied().filter(|it| it.in_tree).collect();
    let (code, mut table, mut rows) = (&reader.code, Table::default(), Vec::new());
    let mut units = BTreeSet::new();
    let read =
        |entry: &Entry, run: &Run| Ok((reader.read(entry, run, &families)?, run.trace.units()));
    observer.start("learning", Some(entries.len()));
    each_run(store, &entries, code.units(), observer, read, |entry, read| {
        if let (Some((facts, its_units)), Some(label)) = (read, entry.verdict()) {
            table.push(&facts, label);
            rows.push(entry);
            units.extend(its_units);
        }
    })?;
    require_both(rows.iter().copied())?;

    let (tree, held_out) =
        rayon::join(|| Tree::grow(&table, seed), || cross_validate(&table, seed));
    let weakness = weakness(&tree, held_out);
    let model = Model::Tree(tree);
    let mut descriptions = put_in_words(model.facts(), &table, &rows, store, code)?;
    descriptions.extend(hints.descriptions());
    let files = units.into_iter().map(|id| code.units().unit(id).path.clone()).collect();
    let oracle = Oracle::new(model, descriptions, capture, files).map_err(unusable)?;
    let failing = table.labels().iter().filter(|&&label| label == Verdict::Fail).count();
    let (passing, check) = (rows.len() - failing, Check::CrossValidated(held_out));
    Ok((Learned { oracle, failing, passing, check }, weakness))
}

/// Reads again only as many runs as it takes to meet every fact.
fn put_in_words(
    facts: BTreeSet<FactId>,
    table: &Table,
    rows: &[&Entry],
    store: &Store,
    code: &Code,
) -> Result<Vec<Description>, Error> {
    let mut by_witness = BTreeMap::<usize, Vec<FactId>>::new();
    for fact in facts {
        let witness = table.witness(fact).expect("a tree asks only about the table's facts");
        by_witness.entry(witness).or_default().push(fact);
    }
    let mut descriptions = Vec::new();
    for (row, wanted) in by_witness {
        let run = store.packed(rows[row])?.unpack(code.units())?;
        descriptions.extend(describe(&run, code, &wanted));
    }
    Ok(descriptions)
}

fn weakness(tree: &Tree, held_out: Option<Confusion>) -> Option<Warning> {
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
