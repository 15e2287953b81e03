//! Which of the new inputs are worth keeping.

use runsayer_learn::{Facts, Literal, Rules};
use runsayer_trace::Verdict;

use super::nursery::Trial;
use super::sample::Sample;

/// A run is disputed if its chance of failing is this far from both 0 and 1.
const DOUBT: f64 = 0.1;
/// Similarity is measured against this many labelled runs.
const MOST_COMPARED: usize = 16;

pub(super) struct Candidate {
    pub trial: Trial,
    /// It is one edit away from a failing input.
    pub is_near: bool,
}

/// Up to `most`: those on which the rules disagree, near misses, and those with the most new facts.
pub(super) fn telling(
    mut candidates: Vec<Candidate>,
    rules: &Rules,
    sample: &Sample,
    most: usize,
) -> Vec<Trial> {
    let mut kept = Vec::new();
    let mut keep = |until: usize, merit: &dyn Fn(&Candidate) -> f64| {
        let mut ranked: Vec<_> = candidates.drain(..).map(|it| (merit(&it), it)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (merit, candidate) in ranked {
            if merit > 0.0 && kept.len() < until {
                kept.push(candidate.trial)
            } else {
                candidates.push(candidate)
            }
        }
    };
    if sample.labelled(Verdict::Fail).next().is_some() {
        keep(most / 3, &|it| {
            let p_fail = rules.p_fail(|literal| literal.holds(&it.trial.facts));
            p_fail.min(1.0 - p_fail) - DOUBT
        });
        keep(most / 2, &|it| f64::from(it.is_near && misses_by_one_fact(rules, &it.trial.facts)));
    }
    keep(most, &|it| sample.matrix.novelty(&it.trial.facts));
    kept
}

fn misses_by_one_fact(rules: &Rules, facts: &Facts) -> bool {
    let unmet = |term: &Vec<Literal>| term.iter().filter(|it| !it.holds(facts)).count();
    rules.0[0].terms.iter().map(unmet).min() == Some(1)
}

/// BASHIRI's choice: new combinations of facts that are more than `threshold` like a failing run's.
pub(super) fn similar(
    candidates: Vec<Candidate>,
    threshold: f64,
    sample: &Sample,
    most: usize,
) -> Vec<Trial> {
    let rows = sample.labelled(Verdict::Fail).take(MOST_COMPARED);
    let failing: Vec<_> = rows.map(|row| sample.matrix.facts_of(row)).collect();
    let mut kept = Vec::<Trial>::new();
    for Candidate { trial, .. } in candidates {
        let likeness = |other: &Facts| trial.facts.similarity(other);
        let is_new =
            failing.iter().chain(kept.iter().map(|it| &it.facts)).all(|it| likeness(it) < 1.0);
        if kept.len() < most
            && is_new
            && (failing.is_empty() || failing.iter().any(|it| likeness(it) > threshold))
        {
            kept.push(trial);
        }
    }
    kept
}
