//! Learning an oracle from a store's labelled runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use runsayer_learn::{
    Code, Confusion, Description, FactId, Facts, Family, Table, Tree, cross_validate, describe,
};
use runsayer_oracle::{BadOracle, Model, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Capture, Run, Verdict};

use crate::each_run::{captures, each_run};
use crate::{Error, Names, Observer, Warning};

/// Below this Matthews correlation on held-out runs, an oracle is called poor.
const POOR: f64 = 0.5;

#[derive(Debug)]
pub struct Learned {
    pub oracle: Oracle,
    pub failing: usize,
    pub passing: usize,
    /// Each labelled run, judged by an oracle learned without it. None with too few labels.
    pub held_out: Option<Confusion>,
}

/// The oracle becomes the store's own, and `out` is a copy.
pub fn learn(
    store: &Store,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<Learned, Error> {
    let (entries, capture) = labelled(store, observer)?;
    let code = Code::new(&store.units(&entries)?);
    let families: Vec<_> = Family::all().iter().copied().filter(|it| it.in_tree).collect();
    let (mut table, mut rows, mut units) = (Table::default(), Vec::new(), BTreeSet::new());
    let read = |_: &Entry, run: &Run| (Facts::of(run, &code, &families), run.trace.units());
    observer.start("learning", Some(entries.len()));
    each_run(store, &entries, code.units(), observer, read, |entry, read| {
        if let (Some((facts, its_units)), Some(label)) = (read, entry.verdict()) {
            table.push(&facts, label);
            rows.push(entry);
            units.extend(its_units);
        }
    })?;
    // Damaged runs may have taken the last label of a kind with them.
    require_both(table.labels())?;

    let (tree, held_out) =
        rayon::join(|| Tree::grow(&table, seed), || cross_validate(&table, seed));
    let doubt = weakness(&tree, held_out);
    let model = Model::Tree(tree);
    let descriptions = put_in_words(model.facts(), &table, &rows, store, &code)?;
    let files = units.into_iter().map(|id| code.units().unit(id).path.clone()).collect();
    let oracle = Oracle::new(model, descriptions, capture, files).map_err(unusable)?;
    save(&oracle, store, out)?;
    if let Some(warning) = doubt {
        observer.warn(&warning);
    }
    let failing = table.labels().iter().filter(|&&label| label == Verdict::Fail).count();
    Ok(Learned { oracle, failing, passing: rows.len() - failing, held_out })
}

/// The runs with a verdict that counts, and the one capture that they share.
fn labelled(store: &Store, observer: &dyn Observer) -> Result<(Vec<Entry>, Capture), Error> {
    let names = |entries: Vec<Entry>| Names(entries.into_iter().map(|it| it.name).collect());
    let (stale, mut entries): (Vec<_>, Vec<_>) =
        store.entries()?.into_iter().partition(|entry| entry.label.stale().is_some());
    if !stale.is_empty() {
        observer.warn(&Warning::StaleLabels { runs: names(stale) });
    }
    entries.retain(|entry| entry.verdict().is_some());

    // With mixed captures, a tree would learn how a run was recorded instead of what it did.
    let captures = captures(store, &entries)?;
    let of = |entry: &Entry| captures[&entry.recording];
    let mut kinds = Vec::new();
    for capture in captures.values() {
        if !kinds.contains(capture) {
            kinds.push(*capture);
        }
    }
    let share = |kind: &Capture| entries.iter().filter(|entry| of(entry) == *kind).count();
    let capture = kinds.into_iter().max_by_key(share).unwrap_or_default();
    let (entries, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| of(it) == capture);
    if !others.is_empty() {
        observer.warn(&Warning::MixedCaptures { runs: names(others) });
    }
    require_both(&entries.iter().filter_map(Entry::verdict).collect::<Vec<_>>())?;
    Ok((entries, capture))
}

fn require_both(labels: &[Verdict]) -> Result<(), Error> {
    let (missing, word) = match [Verdict::Fail, Verdict::Pass].map(|it| labels.contains(&it)) {
        [true, true] => return Ok(()),
        [false, true] => ("no run is labelled as failing", "fail"),
        [true, false] => ("no run is labelled as passing", "pass"),
        [false, false] => ("no run is labelled as failing or as passing", "pass|fail"),
    };
    Err(Error::usage(format!(
        "{missing}, and learning needs one of each; look at a run with `runsayer show RUN` and \
         give `runsayer label RUN {word}`, or let a program that you trust decide with \
         `runsayer label --reference 'CMD {{}}'`"
    )))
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

/// The copy comes first, so that a bad path leaves the store's oracle as it was.
fn save(oracle: &Oracle, store: &Store, out: Option<&Path>) -> Result<(), Error> {
    let text = oracle.to_text().map_err(unusable)?;
    if let Some(out) = out {
        fs::write(out, &text).map_err(Error::writing(out))?;
    }
    Ok(store.set_oracle(text.as_bytes())?)
}

fn unusable(bad: BadOracle) -> Error {
    Error::usage(format!("the learned oracle {bad}; check the labels, or learn from fewer"))
}
