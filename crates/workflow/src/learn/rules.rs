//! Learning an oracle of weighted rules.

use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::State;
use runsayer_oracle::{Census, Familiar, Model, Oracle, RuleModel};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use super::suspects::suspects;
use super::{Check, Learned, require_both, unusable};
use crate::Hints;
use crate::pool::{Pool, Replays};
use crate::status::Assessment;

/// Below this expected F1, an oracle is called poor.
const POOR: f64 = 0.7;

pub(super) fn learn(
    store: &Store,
    entries: Vec<Entry>,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<(Learned, Option<Warning>), Error> {
    from_pool(&Pool::new(store, entries, hints, observer)?, store, hints, seed)
}

pub(crate) fn from_pool(
    pool: &Pool,
    store: &Store,
    hints: &Hints,
    seed: u64,
) -> Result<(Learned, Option<Warning>), Error> {
    require_both(&pool.entries)?;
    let (posterior, progress) = pool.progress(seed, &mut Replays::default());
    let (rules, reach) = (posterior.rules(), &pool.gist.reach);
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
        pool: Census {
            runs: pool.entries.len() as u32,
            failing: failing as u32,
            passing: passing as u32,
            explained: progress.state != State::Unexplained,
        },
        familiar: Familiar::new(
            labelled().map(|row| pool.entries[row].exit),
            reach.landmarks.in_any(labelled()),
            reach.landmarks.all(),
        ),
    };
    let files = reach.units.in_any(labelled()).map(|id| reach.paths[&id].clone()).collect();
    let oracle = Oracle::new(Model::Rules(model), descriptions, pool.capture.clone(), files);
    let oracle = oracle.map_err(unusable)?.learned_on(&store.units(&pool.entries)?, &reach.entered);
    let assessment = Assessment::new(pool, &progress);
    let weakness = weakness(&assessment);
    let check = Check::Replayed(assessment);
    Ok((Learned { oracle, failing, passing, check }, weakness))
}

pub(crate) fn weakness(assessment: &Assessment) -> Option<Warning> {
    let cause = match assessment.expected_f1 {
        _ if assessment.state == State::Unexplained => {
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
