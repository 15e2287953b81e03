//! Learning what always held, from passing runs alone.

use std::sync::Arc;

use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{FactFamily, FactMatrix, InvariantSet, RunFacts};
use runsayer_oracle::{Model, NoveltyModel, Oracle};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Verdict};

use super::examples::Examples;
use crate::Hints;
use crate::hints::FactReader;
use crate::learner::{FEWEST_FOR_NOVELTY, LearnedOracle, Validation, unusable};
use crate::pool::{comparable, shuffle_by_name};

/// Past this many, a sample stands for the passing runs.
const MOST_RUNS: usize = 2000;

pub fn learn(
    store: &Store,
    entries: Vec<Entry>,
    false_alarms: f64,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<(LearnedOracle, Option<Warning>), Error> {
    let (mut entries, capture) = comparable(store, entries, observer)?;
    let reader = FactReader::new(store, &entries, hints, observer)?;
    // A checker has nothing to check in a test.
    let is_checkable =
        |entry: &&Entry| entry.verdict().is_none() && !matches!(entry.exit, Exit::Test(_));
    let unlabelled = entries.iter().filter(is_checkable).count();
    entries.retain(|entry| entry.verdict() == Some(Verdict::Pass));
    shuffle_by_name(&mut entries);
    entries.truncate(MOST_RUNS);
    let mut matrix = FactMatrix::default();
    let take = |entry: &Entry, facts: RunFacts| match entry.exit {
        // What a test prints says nothing of what the program should.
        Exit::Test(_) => matrix.push(&facts.without_output()),
        _ => matrix.push(&facts),
    };
    let read = Examples::read(store, &entries, &reader, FactFamily::all(), observer, take)?;
    let passing = read.rows.len();
    if passing < FEWEST_FOR_NOVELTY {
        let remedy = match passing + unlabelled >= FEWEST_FOR_NOVELTY {
            true => "label more, or if you trust every run, give `runsayer label --check true`",
            false => "record more tests or inputs",
        };
        return Err(Error::usage(format!(
            "novelty needs {FEWEST_FOR_NOVELTY} runs that are labelled as passing, and there are \
             {passing}; {remedy}"
        )));
    }

    let all = Vec::from_iter(0..passing);
    let ((norms, flagged), examples) = rayon::join(
        || InvariantSet::learn(&matrix, &all, false_alarms),
        || InvariantSet::examples(&matrix, &all),
    );
    let facts = examples.iter().map(|&(literal, row)| (literal.fact, row));
    let descriptions = read.put_in_words(facts, store, &reader)?;
    let model = Model::Novelty(NoveltyModel {
        norms,
        runs: passing as u32,
        false_alarms,
        examples: examples.into_iter().map(|it| it.0).collect(),
        ignored: Arc::new(hints.veto()),
    });
    let oracle = Oracle::new(model, descriptions, capture, read.files).map_err(unusable)?;
    let oracle = oracle.learned_on(reader.code.units(), &read.entered);
    let weakness = (false_alarms * ((passing + 1) as f64) < 1.0).then(|| Warning::PoorOracle {
        cause: format!(
            "{passing} passing runs cannot hold false alarms below 1 in {}; record more",
            passing + 1
        ),
    });
    Ok((
        LearnedOracle { oracle, failing: 0, passing, check: Validation::Calibrated { flagged } },
        weakness,
    ))
}
