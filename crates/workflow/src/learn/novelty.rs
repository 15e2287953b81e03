//! Learning what always held, from passing runs alone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use runsayer_learn::{Family, Matrix, Norms, describe};
use runsayer_oracle::{Model, NoveltyModel, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Run, Verdict};

use super::{Check, Learned, unusable};
use crate::each_run::each_run;
use crate::hints::FactReader;
use crate::pool::{comparable, shuffle_by_name};
use crate::{Error, Hints, Observer, Warning};

const FEWEST_RUNS: usize = 10;
/// Past this many, a sample stands for the passing runs.
const MOST_RUNS: usize = 2000;

pub(super) fn learn(
    store: &Store,
    entries: Vec<Entry>,
    false_alarms: f64,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<(Learned, Option<Warning>), Error> {
    let (mut entries, capture) = comparable(store, entries, observer)?;
    let reader = FactReader::new(store, &entries, hints, observer)?;
    entries.retain(|entry| entry.verdict() == Some(Verdict::Pass));
    shuffle_by_name(&mut entries);
    entries.truncate(MOST_RUNS);
    let (code, mut matrix, mut rows) = (&reader.code, Matrix::default(), Vec::new());
    let mut units = BTreeSet::new();
    let read =
        |entry: &Entry, run: &Run| Ok((reader.read(entry, run, Family::all())?, run.trace.units()));
    observer.start("learning", Some(entries.len()));
    each_run(store, &entries, code.units(), observer, read, |entry, read| {
        if let Some((facts, its_units)) = read {
            matrix.push(&facts);
            rows.push(entry);
            units.extend(its_units);
        }
    })?;
    let passing = rows.len();
    if passing < FEWEST_RUNS {
        return Err(Error::usage(format!(
            "novelty needs {FEWEST_RUNS} runs that are labelled as passing, and there are \
             {passing}; record a test suite, or if you trust every run, give \
             `runsayer label --check true`"
        )));
    }

    let all = Vec::from_iter(0..passing);
    let ((norms, flagged), examples) = rayon::join(
        || Norms::learn(&matrix, &all, false_alarms),
        || Norms::examples(&matrix, &all),
    );
    let mut by_witness = BTreeMap::<_, Vec<_>>::new();
    examples.iter().for_each(|(it, row)| by_witness.entry(*row).or_default().push(it.fact));
    let mut descriptions = Vec::new();
    for (row, wanted) in by_witness {
        descriptions.extend(describe(
            &store.packed(rows[row])?.unpack(code.units())?,
            code,
            &wanted,
        ));
    }
    let model = Model::Novelty(NoveltyModel {
        norms,
        runs: passing as u32,
        false_alarms,
        examples: examples.into_iter().map(|it| it.0).collect(),
        ignored: Arc::new(hints.veto()),
    });
    let files = units.into_iter().map(|id| code.units().unit(id).path.clone()).collect();
    let oracle = Oracle::new(model, descriptions, capture, files).map_err(unusable)?;
    let weakness = (false_alarms * ((passing + 1) as f64) < 1.0).then(|| Warning::PoorOracle {
        cause: format!(
            "{passing} passing runs cannot hold false alarms below 1 in {}; record more",
            passing + 1
        ),
    });
    Ok((Learned { oracle, failing: 0, passing, check: Check::Calibrated { flagged } }, weakness))
}
