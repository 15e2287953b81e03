//! What always held in passing runs, for when no failing one is known.

mod learning;

use std::collections::BTreeMap;

use crate::facts::mix;
use crate::space::{clarity, edge_factor};
use crate::{Cut, FactId, Facts, Family, FamilyId, Literal};

/// A measure may pass its range by this share of the range, on a scale like the logarithm's.
const MARGIN: f64 = 0.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Norms {
    /// By [`key`].
    pub habits: BTreeMap<u64, Habit>,
    /// A run is flagged when the habits that it breaks weigh more than this.
    pub threshold: f64,
}

/// What one variable did in every passing run that had it.
#[derive(Clone, Debug, PartialEq)]
pub struct Habit {
    pub weight: f64,
    pub allowed: Allowed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Allowed {
    /// Their [`tag`]s, in rising order.
    Facts(Vec<u16>),
    Between(f64, f64),
}

/// How a run stands to the norms.
#[derive(Debug)]
pub struct Breaches {
    /// It is 0.5 or more just for a flagged run, and is no probability.
    pub alarm: f64,
    /// What is true of the run and was of no passing one, the most telling first.
    pub broken: Vec<Literal>,
}

/// Names a measure, or one family's facts about one variable, in 48 bits.
fn key(fact: FactId, is_measure: bool) -> u64 {
    let FactId { family, variable, predicate } = fact;
    // No passing run has the variable of a trouble, so the whole family is one habit.
    if Family::troubles().any(|it| it.id == family) {
        return trouble_key(family);
    }
    mix(mix(family.bits(), variable.bits()), if is_measure { predicate.bits() } else { 0 }) >> 16
}

fn trouble_key(family: FamilyId) -> u64 {
    family.bits() >> 16
}

/// Tells a fact from the others of its habit.
fn tag(fact: FactId) -> u16 {
    fact.shuffled(0) as u16
}

impl Norms {
    pub fn breaches(&self, facts: &Facts) -> Breaches {
        let (score, mut broken) = self.broken_by(facts);
        broken.sort_by(|a, b| b.0.total_cmp(&a.0));
        let alarm = match score > self.threshold {
            true => score / (score + self.threshold),
            false => 0.49 * score / self.threshold.max(f64::MIN_POSITIVE),
        };
        Breaches { alarm, broken: broken.into_iter().map(|it| it.1).collect() }
    }

    /// The weight of the broken habits, and each with how telling it is.
    fn broken_by(&self, facts: &Facts) -> (f64, Vec<(f64, Literal)>) {
        let mut broken = BTreeMap::<u64, (f64, f64, Literal)>::new();
        let mut note = |key: u64, weight: f64, class, literal: Literal| {
            let breach = (weight, weight * clarity(literal.fact, class).powi(3), literal);
            let known = broken.entry(key).or_insert(breach);
            if weight > known.0 {
                *known = breach;
            }
        };
        for (fact, class) in facts.holding.iter() {
            let key = key(fact, false);
            if let Some(Habit { weight, allowed: Allowed::Facts(tags) }) = self.habits.get(&key)
                && !tags.contains(&tag(fact))
            {
                note(key, weight * edge_factor(fact), class, Literal::of(fact, true));
            }
        }
        for (fact, (number, class)) in facts.measures.iter() {
            let key = key(fact, true);
            if let Some(&Habit { weight, allowed: Allowed::Between(low, high) }) =
                self.habits.get(&key)
                && let Some(cut) = beyond(number, low, high)
            {
                note(key, weight, class, Literal { fact, cut: Some(cut), negated: false });
            }
        }
        let score = broken.values().fold(0.0, |sum, it| sum + it.0);
        (score, broken.into_values().map(|it| (it.1, it.2)).collect())
    }
}

fn beyond(number: f64, low: f64, high: f64) -> Option<Cut> {
    let [at, from, to] = [number, low, high].map(|it| it.clamp(-1e300, 1e300).asinh());
    let margin = MARGIN * (to - from) + 1e-9;
    match at {
        _ if at > to + margin => Some(Cut::Above(high)),
        _ if at < from - margin => Some(Cut::Below(low)),
        _ => None,
    }
}
