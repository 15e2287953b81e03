//! The few values of a run that a question about it turns on.

use runsayer_job::Error;
use runsayer_job::runs::RunDetails;
use runsayer_learn::{
    CodeIndex, FactDescription, LabelQuestion, Literal, RulePosterior, SiteObservation, SiteValues,
    describe,
};
use runsayer_store::Store;
use runsayer_trace::Split;

use crate::Hints;
use crate::pool::RunPool;

const MOST_VALUES: usize = 5;
/// With fewer from the rules, the run's rarest facts add theirs.
const FEWEST_VALUES: usize = 3;
/// Of the facts that the run lacks. Other runs must be read to learn their sites.
const MOST_ABSENT: usize = 8;

/// In the order in which they came up, which says nothing of what the rules expect.
pub fn telling_values(
    question: LabelQuestion,
    posterior: &RulePosterior,
    pool: &RunPool,
    hints: &Hints,
    store: &Store,
) -> Result<Vec<SiteValues>, Error> {
    let entry = &pool.entries[question.row];
    let RunDetails { run, units, .. } =
        RunDetails::of(entry.clone(), store, store.units([entry])?)?;
    if run.trace.is_empty() {
        return Ok(Vec::new());
    }
    let [disputed, rare] = posterior.literals_about(question.row);
    let facts = Vec::from_iter(disputed.iter().chain(&rare).map(|literal| literal.fact));
    let mut described = describe(&run, &CodeIndex::new(&units), &facts);
    let is_absent = |literal: &&Literal| described.iter().all(|fact| fact.key.id() != literal.fact);
    let absent = Vec::from_iter(disputed.iter().filter(is_absent).take(MOST_ABSENT));
    let of_others = pool.describe(absent.into_iter(), &[], hints, store)?;
    described.extend(of_others.into_iter().map(|fact| FactDescription { example: None, ..fact }));

    // A question about a call shows its arguments and result anyway.
    let is_call = run.behaviour.result.is_some()
        && pool.capture.split.as_ref().is_none_or(|split| matches!(split, Split::Calls(_)));
    let mut chosen = Vec::<SiteValues>::new();
    for (literals, most) in
        [(&disputed, MOST_VALUES), (&rare, FEWEST_VALUES + usize::from(disputed.is_empty()))]
    {
        for literal in literals {
            let fact = described.iter().find(|fact| fact.key.id() == literal.fact);
            let found = fact
                .filter(|_| chosen.len() < most)
                .and_then(|fact| SiteValues::of(fact, &run, &units));
            let is_new =
                |found: &SiteValues| !chosen.iter().any(|known| says_the_same(known, found));
            let found = found.filter(|found| !(is_call && found.is_outermost) && is_new(found));
            chosen.extend(found);
        }
    }
    chosen.sort_by_key(|values| values.position);
    Ok(chosen)
}

/// A value is often handed on as it is, from line to line, and a comparison shows its operands.
fn says_the_same(one: &SiteValues, other: &SiteValues) -> bool {
    use SiteObservation::{Decision, Results, Values};
    let is_on_one_line = (&one.path, one.line) == (&other.path, other.line);
    match (&one.seen, &other.seen) {
        _ if is_on_one_line && one.code == other.code => true,
        (Values(ones, _) | Results(ones, _), Values(others, _) | Results(others, _)) => {
            ones == others && (is_on_one_line || one.code == other.code || ones.len() > 1)
        }
        (Decision { operands: Some(operands), .. }, Values(values, _))
        | (Values(values, _), Decision { operands: Some(operands), .. }) => {
            is_on_one_line && values.iter().all(|value| operands.contains(value))
        }
        (Decision { .. }, Decision { .. }) if is_on_one_line => true,
        _ => one.code == other.code && one.seen == other.seen,
    }
}
