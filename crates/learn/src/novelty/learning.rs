//! Finds the habits of passing runs, and how many of them a passing run may break.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Allowed, Habit, Norms, key, tag, trouble_key};
use crate::facts::{Class, Role};
use crate::families::Weight;
use crate::space::plausibility;
use crate::{Cut, FactId, Family, FamilyId, Literal, Matrix, PredicateId};

const FOLDS: usize = 10;
/// What fewer runs did is no habit.
const FEWEST_RUNS: u32 = 5;
const MOST_HABITS: usize = 20_000;
/// A family with many variables has each of them weigh less, by this power of their number.
const CROWDING: f64 = 0.75;
/// That of a crash, which outweighs all else.
const DECISIVE: f64 = 1e6;
/// The families whose habits a person is shown: paths, orderings, lengths and ranges.
const SHOWN: [&str; 5] = ["branch", "pair", "sign", "length", "range"];
const SHOWN_OF_EACH: usize = 2;

/// One habit in the making.
struct Tally {
    first: (FactId, Class),
    /// How many runs had its variable, and the last of them.
    runs: (u32, usize),
    /// How many facts only one run had. With any, the next run may well bring another.
    one_offs: u32,
    /// Each of its facts held in every run that had the variable.
    is_constant: bool,
    allowed: Allowed,
}

impl Norms {
    /// `rows` pass. The threshold flags the share `false_alarms` of them, each scored by the habits
    /// of a part of the others that it is not in. Also returns how many it does flag.
    pub fn learn(matrix: &Matrix, rows: &[usize], false_alarms: f64) -> (Self, usize) {
        let survey = Survey::new(matrix);
        let mut scores = Vec::new();
        for fold in 0..FOLDS {
            let part = |is_left_out: bool| {
                let rows =
                    rows.iter().enumerate().filter(|it| (it.0 % FOLDS == fold) == is_left_out);
                rows.map(|it| *it.1).collect::<Vec<_>>()
            };
            let norms = survey.norms(&part(false));
            scores.extend(part(true).iter().map(|&row| norms.broken_by(&matrix.facts_of(row)).0));
        }
        scores.sort_by(|a, b| b.total_cmp(a));
        // A new passing run is as likely to take any rank among these as any other.
        let rank = (false_alarms * (scores.len() + 1) as f64) as usize;
        let threshold =
            scores.get(rank.saturating_sub(1)).map_or(0.0, |&it| it.min(DECISIVE / 2.0));
        let flagged = scores.iter().filter(|&&score| score > threshold).count();
        (Self { threshold, ..survey.norms(rows) }, flagged)
    }

    /// A few of the habits of `rows` that read well, each with a row to take its words from.
    pub fn examples(matrix: &Matrix, rows: &[usize]) -> Vec<(Literal, usize)> {
        let mut tallies = Survey::new(matrix).tallies(rows);
        tallies.retain(|_, it| it.is_constant && it.runs.0 >= FEWEST_RUNS);
        // A variable that has no range is a constant, and says nothing.
        let has_range =
            |it: &&Tally| matches!(it.allowed, Allowed::Between(low, high) if low < high);
        let varying: FxHashSet<_> =
            tallies.values().filter(has_range).map(|it| it.first.1.site).collect();
        tallies.retain(|_, it| varying.contains(&it.first.1.site));
        let merit = |it: &Tally| f64::from(it.runs.0) * plausibility(it.first.1);
        let mut tallies: Vec<_> = tallies.into_values().collect();
        tallies.sort_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.first.0.cmp(&b.first.0)));
        let example = |&Tally { first: (fact, _), runs: (_, row), ref allowed, .. }| match *allowed
        {
            Allowed::Facts(_) => Some((Literal::of(fact, true), row)),
            Allowed::Between(low, high) => {
                (low < high && high.is_finite() && fact.predicate == PredicateId::of(&"max"))
                    .then_some((Literal { fact, cut: Some(Cut::Above(high)), negated: true }, row))
            }
        };
        let of_family = |name: &&str| {
            let id = FamilyId::of(name);
            let own = tallies.iter().filter(move |it| it.first.0.family == id);
            own.filter_map(example).take(SHOWN_OF_EACH)
        };
        SHOWN.iter().flat_map(of_family).collect()
    }
}

/// A matrix, with the habit that each of its facts belongs to.
struct Survey<'m> {
    matrix: &'m Matrix,
    keys: Vec<u64>,
    /// By fact: a position in `keys`.
    habits: Vec<u32>,
}

impl<'m> Survey<'m> {
    fn new(matrix: &'m Matrix) -> Self {
        let mut keys = indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::default();
        let habit = |&fact: &FactId| keys.insert_full(key(fact, false)).0 as u32;
        let habits = matrix.facts.keys().map(habit).collect();
        Self { matrix, keys: keys.into_iter().collect(), habits }
    }

    fn tallies(&self, rows: &[usize]) -> FxHashMap<u64, Tally> {
        let (mut counts, mut runs) =
            (vec![0; self.habits.len()], vec![(0, usize::MAX); self.keys.len()]);
        let mut is_used = vec![false; self.matrix.rows()];
        for &row in rows {
            is_used[row] = true;
            for &fact in &self.matrix.rows[row] {
                counts[fact as usize] += 1;
                let runs = &mut runs[self.habits[fact as usize] as usize];
                *runs = (runs.0 + u32::from(runs.1 != row), row);
            }
        }
        let mut tallies = FxHashMap::default();
        let tally =
            |first, runs, allowed| Tally { first, runs, one_offs: 0, is_constant: true, allowed };
        let facts = self.matrix.facts.iter().zip(&self.habits).zip(counts);
        for (((&fact, &class), &habit), count) in facts.filter(|it| it.1 > 0) {
            let it = (tallies.entry(self.keys[habit as usize])).or_insert_with(|| {
                tally((fact, class), runs[habit as usize], Allowed::Facts(Vec::new()))
            });
            it.one_offs += u32::from(count == 1);
            it.is_constant &= count == it.runs.0;
            if let Allowed::Facts(tags) = &mut it.allowed {
                tags.push(tag(fact));
            }
        }
        for (&fact, measure) in &self.matrix.measures {
            let values = || measure.values.iter().filter(|it| is_used[it.0 as usize]);
            let Some(&(last, some)) = values().next_back() else { continue };
            let (low, high) =
                values().fold((some, some), |ends, it| (it.1.min(ends.0), it.1.max(ends.1)));
            let runs = (values().count() as u32, last as usize);
            tallies.insert(
                key(fact, true),
                tally((fact, measure.class), runs, Allowed::Between(low, high)),
            );
        }
        // New inputs are meant to be new, and their ids and dates drift.
        tallies.retain(|_, it| it.first.1.role != Role::Input);
        tallies
    }

    fn norms(&self, rows: &[usize]) -> Norms {
        let mut tallies = self.tallies(rows);
        let troubles = Family::troubles().map(|family| {
            let key = trouble_key(family.id);
            let seen = tallies.remove(&key).map(|it| (it.one_offs, it.allowed));
            let (one_offs, allowed) = seen.unwrap_or((0, Allowed::Facts(Vec::new())));
            let weight = match family.weight {
                Weight::Share(_) => DECISIVE,
                Weight::Relative(weight) => weight / f64::from(1 + one_offs),
            };
            (key, Habit { weight, allowed })
        });
        let troubles: Vec<_> = troubles.collect();

        let mut crowds = FxHashMap::<_, f64>::default();
        tallies.values().for_each(|it| *crowds.entry(it.first.0.family).or_default() += 1.0);
        tallies.retain(|_, it| it.one_offs == 0 && it.runs.0 >= FEWEST_RUNS);
        let habit = |(key, Tally { first: (fact, class), runs, allowed, .. })| {
            let share = f64::from(runs.0) / rows.len() as f64;
            let weight = plausibility(class) * share / crowds[&fact.family].powf(CROWDING);
            (key, Habit { weight, allowed })
        };
        let mut habits: Vec<(u64, Habit)> = tallies.into_iter().map(habit).collect();
        habits.sort_unstable_by(|a, b| b.1.weight.total_cmp(&a.1.weight).then(a.0.cmp(&b.0)));
        habits.truncate(MOST_HABITS);
        let mut habits: BTreeMap<_, _> = habits.into_iter().chain(troubles).collect();
        for habit in habits.values_mut() {
            // As few digits as an oracle file has to show.
            habit.weight = (habit.weight * 1e5).ceil() / 1e5;
            if let Allowed::Facts(tags) = &mut habit.allowed {
                tags.sort_unstable();
            }
        }
        Norms { habits, threshold: 0.0 }
    }
}
