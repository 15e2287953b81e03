//! Learning an oracle of weighted rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{FactDescription, LabellingState, RuleEnsemble};
use runsayer_oracle::{KnownCoverage, Model, Oracle, PoolCounts, RuleModel, SuspectLine};
use runsayer_store::{Entry, Store};
use runsayer_trace::{UnitId, Verdict};

use crate::Hints;
use crate::labelling::LabelAssessment;
use crate::learner::{LearnedOracle, Validation, require_both, unusable};
use crate::pool::{ReplayCache, RunPool};

/// Below this expected F1, an oracle is called poor.
const POOR: f64 = 0.7;

pub fn learn(
    store: &Store,
    entries: Vec<Entry>,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(LearnedOracle, Option<Warning>), Error> {
    from_pool(&RunPool::new(store, entries, hints, observer)?, store, hints, seed)
}

pub fn from_pool(
    pool: &RunPool,
    store: &Store,
    hints: &Hints,
    seed: u64,
) -> Result<(LearnedOracle, Option<Warning>), Error> {
    require_both(&pool.entries)?;
    let (posterior, progress) = pool.progress(seed, &mut ReplayCache::default());
    let (rules, reach) = (posterior.rules(), &pool.index.coverage);
    let foremost: Vec<_> = rules.0[0].terms.iter().flatten().map(|it| it.fact).collect();
    let preconditions = posterior.preconditions();
    let literals = rules.literals().chain(&preconditions);
    let descriptions = pool.describe(literals, &foremost, hints, store)?;

    let labelled = || pool.labels.iter().map(|label| label.row);
    let [failing, passing] = [Verdict::Fail, Verdict::Pass].map(|it| pool.labelled(it).len());
    let model = RuleModel {
        suspects: suspects(&rules, &descriptions, pool, store)?,
        rules,
        preconditions,
        pool: PoolCounts {
            runs: pool.entries.len() as u32,
            failing: failing as u32,
            passing: passing as u32,
            explained: progress.state != LabellingState::Unexplained,
        },
        familiar: KnownCoverage::new(
            labelled().map(|row| pool.entries[row].exit),
            reach.landmarks.in_any(labelled()),
            reach.landmarks.all(),
        ),
    };
    let files = reach.units.in_any(labelled()).map(|id| reach.paths[&id].clone()).collect();
    let oracle = Oracle::new(Model::Rules(model), descriptions, pool.capture.clone(), files);
    let oracle = oracle.map_err(unusable)?.learned_on(&store.units(&pool.entries)?, &reach.entered);
    let assessment = LabelAssessment::new(pool, &progress);
    let weakness = weakness(&assessment);
    let check = Validation::Replayed(assessment);
    Ok((LearnedOracle { oracle, failing, passing, check }, weakness))
}

pub fn weakness(assessment: &LabelAssessment) -> Option<Warning> {
    let cause = match assessment.expected_f1 {
        _ if assessment.state == LabellingState::Unexplained => {
            "no rule explains the labels; check them, that --source covers the faulty code, \
             and that --ignore does not hide it"
                .to_owned()
        }
        _ if !assessment.is_tested => return Some(Warning::OracleUntested),
        f1 if f1 < POOR && assessment.open == 0 => format!(
            "its rules expect an F1 of only {f1:.2}; the failures may have more causes than a few \
             rules can hold, so learn from one kind at a time, or try --learner neural"
        ),
        f1 if f1 < POOR => {
            format!("its rules expect an F1 of only {f1:.2}; label what `runsayer next` asks about")
        }
        _ => return None,
    };
    Some(Warning::PoorOracle { cause })
}

const MOST_SUSPECTS: usize = 10;
const MOST_CHARACTERS: usize = 160;
/// The parts of a score: for a place in the best rule, in all the rules, and for Ochiai's measure.
/// Rules about the input name no line, and leave the ranking to the last.
const PARTS: [f64; 3] = [0.3, 0.35, 0.35];

#[derive(Default)]
struct Line<'d> {
    shares: [f64; 3],
    source: Option<&'d str>,
    unit: Option<UnitId>,
}

pub fn suspects(
    rules: &RuleEnsemble,
    descriptions: &[FactDescription],
    pool: &RunPool,
    store: &Store,
) -> Result<Vec<SuspectLine>, Error> {
    let sites: HashMap<_, _> = descriptions.iter().map(|it| (it.key.id(), &it.key.sites)).collect();
    let total: f64 = rules.0.iter().map(|rule| rule.weight).sum();
    let mut lines = BTreeMap::<(&str, u32), Line>::new();
    for (index, rule) in rules.0.iter().enumerate() {
        let places = rule.terms.iter().flatten().filter_map(|literal| sites.get(&literal.fact));
        let places = places.copied().flatten().map(|it| ((it.path.as_str(), it.line), &it.source));
        for (place, source) in places.collect::<BTreeMap<_, _>>() {
            let line = lines.entry(place).or_default();
            line.source = Some(source);
            line.shares[0] += f64::from(index == 0);
            line.shares[1] += rule.weight / total;
        }
    }

    let (reach, failing) = (&pool.index.coverage, pool.labelled(Verdict::Fail));
    let passed: HashMap<_, _> = reach.lines.counts(pool.labelled(Verdict::Pass)).collect();
    for (at @ (unit, number), failed) in reach.lines.counts(failing.iter().copied()) {
        let ran = failed + passed.get(&at).unwrap_or(&0);
        let line = lines.entry((&reach.paths[&unit], number)).or_default();
        line.unit = Some(unit);
        line.shares[2] = f64::from(failed) / (failing.len() as f64 * f64::from(ran)).sqrt();
    }

    let score = |line: &Line| line.shares.iter().zip(PARTS).map(|(a, b)| a * b).sum::<f64>();
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_by(|a, b| score(&b.1).total_cmp(&score(&a.1)));
    lines.truncate(MOST_SUSPECTS);
    let unread = lines.iter().filter(|it| it.1.source.is_none()).filter_map(|it| it.1.unit);
    let units = store.units_by_id(BTreeSet::from_iter(unread))?;
    let suspect = |((path, number), line): ((&str, u32), Line)| {
        let source = line.source.or_else(|| Some(units.get(line.unit?)?.line(number)));
        SuspectLine {
            path: path.to_owned(),
            line: number,
            source: source.unwrap_or_default().chars().take(MOST_CHARACTERS).collect(),
            score: (score(&line) * 100.0).round() / 100.0,
        }
    };
    Ok(lines.into_iter().map(suspect).collect())
}
