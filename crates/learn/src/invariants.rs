//! Novelty detection by likely invariants, as in Daikon: what always held in passing runs, for when
//! no failing one is known. The manual and the oracle file call an invariant a *habit*.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::facts::{FamilyWeight, VariableClass, VariableRole};
use crate::random::mix;
use crate::space::{edge_factor, plausibility, readability};
use crate::{Cut, FactFamily, FactId, FactMatrix, FamilyId, Literal, PredicateId, RunFacts};

/// A measure may pass its range by this share of the range, on a scale like the logarithm's.
const MARGIN: f64 = 0.5;
const FOLDS: usize = 10;
/// What fewer runs did is no invariant.
const FEWEST_RUNS: u32 = 5;
const MOST_INVARIANTS: usize = 20_000;
/// A family with many variables has each of them weigh less, by this power of their number.
const FAMILY_DISCOUNT: f64 = 0.75;
/// That of a crash, which outweighs all else.
const DECISIVE: f64 = 1e6;
/// The families whose invariants a person is shown: paths, orderings, lengths and ranges.
const SHOWN: [&str; 5] = ["branch", "pair", "sign", "length", "range"];
const SHOWN_OF_EACH: usize = 2;

/// What always held in passing runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InvariantSet {
    /// By [`key`].
    pub by_key: BTreeMap<u64, Invariant>,
    /// A run is flagged when the invariants that it violates weigh more than this.
    pub threshold: f64,
}

/// What one variable did in every passing run that had it.
#[derive(Clone, Debug, PartialEq)]
pub struct Invariant {
    pub weight: f64,
    pub allowed: AllowedValues,
}

/// The facts, or the range of a measure, that passing runs had.
#[derive(Clone, Debug, PartialEq)]
pub enum AllowedValues {
    /// Their [`tag`]s, in rising order.
    Facts(Vec<u16>),
    Between(f64, f64),
}

/// The invariants that one run violates.
#[derive(Debug)]
pub struct InvariantViolations {
    /// It is 0.5 or more just for a flagged run, and is no probability.
    pub score: f64,
    /// What is true of the run and was of no passing one, the most telling first.
    pub literals: Vec<Literal>,
}

#[derive(Clone, Copy)]
struct WeightedViolation {
    literal: Literal,
    weight: f64,
    /// How much it tells a person.
    interest: f64,
}

/// Names a measure, or one family's facts about one variable, in 48 bits.
fn key(fact: FactId, is_measure: bool) -> u64 {
    let FactId { family, variable, predicate } = fact;
    // No passing run has the variable of an error, so the whole family is one invariant.
    if FactFamily::of_errors().any(|error| error.id == family) {
        return error_key(family);
    }
    mix(mix(family.0, variable.0), if is_measure { predicate.0 } else { 0 }) >> 16
}

fn error_key(family: FamilyId) -> u64 {
    family.0 >> 16
}

/// Tells a fact from the others of its invariant.
fn tag(fact: FactId) -> u16 {
    fact.shuffled(0) as u16
}

impl InvariantSet {
    pub fn violations(&self, facts: &RunFacts) -> InvariantViolations {
        let (weight, mut violations) = self.violated_by(facts);
        violations.sort_by(|a, b| b.interest.total_cmp(&a.interest));
        let score = match weight > self.threshold {
            true => weight / (weight + self.threshold),
            false => 0.49 * weight / self.threshold.max(f64::MIN_POSITIVE),
        };
        let literals = violations.into_iter().map(|violation| violation.literal);
        InvariantViolations { score, literals: literals.collect() }
    }

    /// The weight of the violated invariants, and the heaviest violation of each.
    fn violated_by(&self, facts: &RunFacts) -> (f64, Vec<WeightedViolation>) {
        let mut violations = BTreeMap::new();
        let mut note = |key: u64, weight: f64, class, literal: Literal| {
            let interest = weight * readability(literal.fact, class).powi(3);
            let violation = WeightedViolation { literal, weight, interest };
            let known = violations.entry(key).or_insert(violation);
            if weight > known.weight {
                *known = violation;
            }
        };
        for (fact, class) in facts.holding.iter() {
            let key = key(fact, false);
            if let Some(Invariant { weight, allowed: AllowedValues::Facts(tags) }) =
                self.by_key.get(&key)
                && !tags.contains(&tag(fact))
            {
                note(key, weight * edge_factor(fact), class, Literal::of(fact, true));
            }
        }
        for (fact, (number, class)) in facts.measures.iter() {
            let key = key(fact, true);
            if let Some(&Invariant { weight, allowed: AllowedValues::Between(low, high) }) =
                self.by_key.get(&key)
                && let Some(cut) = beyond(number, low, high)
            {
                note(key, weight, class, Literal { fact, cut: Some(cut), negated: false });
            }
        }
        let score = violations.values().fold(0.0, |sum, violation| sum + violation.weight);
        (score, violations.into_values().collect())
    }
}

fn beyond(number: f64, low: f64, high: f64) -> Option<Cut> {
    let [at, from, to] = [number, low, high].map(|number| number.clamp(-1e300, 1e300).asinh());
    let margin = MARGIN * (to - from) + 1e-9;
    match at {
        _ if at > to + margin => Some(Cut::Above(high)),
        _ if at < from - margin => Some(Cut::Below(low)),
        _ => None,
    }
}

/// What passing runs showed of one candidate invariant.
struct InvariantTally {
    /// The first of its facts.
    fact: FactId,
    class: VariableClass,
    /// How many runs had its variable.
    runs: u32,
    last_row: usize,
    /// How many facts only one run had. By Good and Turing, the next may then bring another.
    singletons: u32,
    /// Each of its facts held in every run that had the variable.
    is_constant: bool,
    allowed: AllowedValues,
}

impl InvariantSet {
    /// `rows` pass. The threshold flags the share `false_alarms` of them, each scored by the
    /// invariants of a part of the others that it is not in. Also returns how many it does flag.
    pub fn learn(matrix: &FactMatrix, rows: &[usize], false_alarms: f64) -> (Self, usize) {
        let miner = InvariantMiner::new(matrix);
        let mut scores = Vec::new();
        for fold in 0..FOLDS {
            let part = |is_left_out: bool| {
                let rows =
                    rows.iter().enumerate().filter(|(at, _)| (at % FOLDS == fold) == is_left_out);
                rows.map(|(_, &row)| row).collect::<Vec<_>>()
            };
            let invariants = miner.invariants(&part(false));
            let score = |row| invariants.violated_by(&matrix.facts_of(row)).0;
            scores.extend(part(true).into_iter().map(score));
        }
        scores.sort_by(|a, b| b.total_cmp(a));
        // Conformal calibration: a new passing run is as likely to take any rank as any other.
        let rank = (false_alarms * (scores.len() + 1) as f64) as usize;
        let threshold =
            scores.get(rank.saturating_sub(1)).map_or(0.0, |&score| score.min(DECISIVE / 2.0));
        let flagged = scores.iter().filter(|&&score| score > threshold).count();
        tracing::debug!(runs = rows.len(), threshold, flagged, "calibrated the invariants");
        (Self { threshold, ..miner.invariants(rows) }, flagged)
    }

    /// A few of the invariants of `rows` that read well, each with a row to take its words from.
    pub fn examples(matrix: &FactMatrix, rows: &[usize]) -> Vec<(Literal, usize)> {
        let mut tallies = InvariantMiner::new(matrix).tallies(rows);
        tallies.retain(|_, tally| tally.is_constant && tally.runs >= FEWEST_RUNS);
        // A variable that has no range is a constant, and says nothing.
        let has_range = |tally: &&InvariantTally| matches!(tally.allowed, AllowedValues::Between(low, high) if low < high);
        let varying: FxHashSet<_> =
            tallies.values().filter(has_range).map(|tally| tally.class.site).collect();
        tallies.retain(|_, tally| varying.contains(&tally.class.site));
        let merit = |tally: &InvariantTally| f64::from(tally.runs) * plausibility(tally.class);
        let mut tallies: Vec<_> = tallies.into_values().collect();
        tallies.sort_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.fact.cmp(&b.fact)));
        let example = |&InvariantTally { fact, last_row: row, ref allowed, .. }| match *allowed {
            AllowedValues::Facts(_) => Some((Literal::of(fact, true), row)),
            AllowedValues::Between(low, high) => {
                (low < high && high.is_finite() && fact.predicate == PredicateId::of(&"max"))
                    .then_some((Literal { fact, cut: Some(Cut::Above(high)), negated: true }, row))
            }
        };
        let of_family = |name: &&str| {
            let id = FamilyId::of(name);
            let own = tallies.iter().filter(move |tally| tally.fact.family == id);
            own.filter_map(example).take(SHOWN_OF_EACH)
        };
        SHOWN.iter().flat_map(of_family).collect()
    }
}

/// A matrix, with the invariant that each of its facts belongs to.
struct InvariantMiner<'m> {
    matrix: &'m FactMatrix,
    keys: Vec<u64>,
    /// By fact: a position in `keys`.
    key_of: Vec<u32>,
}

impl<'m> InvariantMiner<'m> {
    fn new(matrix: &'m FactMatrix) -> Self {
        let mut keys = IndexSet::<_, FxBuildHasher>::default();
        let invariant = |&fact: &FactId| keys.insert_full(key(fact, false)).0 as u32;
        let key_of = matrix.facts.keys().map(invariant).collect();
        Self { matrix, keys: keys.into_iter().collect(), key_of }
    }

    fn tallies(&self, rows: &[usize]) -> FxHashMap<u64, InvariantTally> {
        let (mut counts, mut runs) =
            (vec![0; self.key_of.len()], vec![(0, usize::MAX); self.keys.len()]);
        let mut is_used = vec![false; self.matrix.rows()];
        for &row in rows {
            is_used[row] = true;
            for &fact in &self.matrix.rows[row] {
                counts[fact as usize] += 1;
                let runs = &mut runs[self.key_of[fact as usize] as usize];
                *runs = (runs.0 + u32::from(runs.1 != row), row);
            }
        }
        let mut tallies = FxHashMap::default();
        let new = |fact, class, (runs, last_row), allowed| InvariantTally {
            fact,
            class,
            runs,
            last_row,
            singletons: 0,
            is_constant: true,
            allowed,
        };
        let facts = self.matrix.facts.iter().zip(&self.key_of).zip(counts);
        for (((&fact, &class), &invariant), count) in facts.filter(|&(_, count)| count > 0) {
            let tally = (tallies.entry(self.keys[invariant as usize])).or_insert_with(|| {
                new(fact, class, runs[invariant as usize], AllowedValues::Facts(Vec::new()))
            });
            tally.singletons += u32::from(count == 1);
            tally.is_constant &= count == tally.runs;
            if let AllowedValues::Facts(tags) = &mut tally.allowed {
                tags.push(tag(fact));
            }
        }
        for (&fact, measure) in &self.matrix.measures {
            let values = || measure.values.iter().filter(|&&(row, _)| is_used[row as usize]);
            let Some(&(last, some)) = values().next_back() else { continue };
            let (low, high) = values()
                .fold((some, some), |(low, high), &(_, value)| (value.min(low), value.max(high)));
            let runs = (values().count() as u32, last as usize);
            let tally = new(fact, measure.class, runs, AllowedValues::Between(low, high));
            tallies.insert(key(fact, true), tally);
        }
        // New inputs are meant to be new, and their ids and dates drift.
        tallies.retain(|_, tally| tally.class.role != VariableRole::Input);
        tallies
    }

    fn invariants(&self, rows: &[usize]) -> InvariantSet {
        let mut tallies = self.tallies(rows);
        let errors = Vec::from_iter(FactFamily::of_errors().map(|family| {
            let key = error_key(family.id);
            let seen = tallies.remove(&key).map(|tally| (tally.singletons, tally.allowed));
            let (singletons, allowed) = seen.unwrap_or((0, AllowedValues::Facts(Vec::new())));
            let weight = match family.weight {
                FamilyWeight::Share(_) => DECISIVE,
                FamilyWeight::Relative(weight) => weight / f64::from(1 + singletons),
            };
            (key, Invariant { weight, allowed })
        }));

        let mut family_sizes = FxHashMap::<_, f64>::default();
        for tally in tallies.values() {
            *family_sizes.entry(tally.fact.family).or_default() += 1.0;
        }
        tallies.retain(|_, tally| tally.singletons == 0 && tally.runs >= FEWEST_RUNS);
        let invariant = |(key, InvariantTally { fact, class, runs, allowed, .. })| {
            let share = f64::from(runs) / rows.len() as f64;
            let weight =
                plausibility(class) * share / family_sizes[&fact.family].powf(FAMILY_DISCOUNT);
            (key, Invariant { weight, allowed })
        };
        let mut found: Vec<(u64, Invariant)> = tallies.into_iter().map(invariant).collect();
        found.sort_unstable_by(|a, b| b.1.weight.total_cmp(&a.1.weight).then(a.0.cmp(&b.0)));
        found.truncate(MOST_INVARIANTS);
        let mut found: BTreeMap<_, _> = found.into_iter().chain(errors).collect();
        for invariant in found.values_mut() {
            // As few digits as an oracle file has to show.
            invariant.weight = (invariant.weight * 1e5).ceil() / 1e5;
            if let AllowedValues::Facts(tags) = &mut invariant.allowed {
                tags.sort_unstable();
            }
        }
        InvariantSet { by_key: found, threshold: 0.0 }
    }
}
