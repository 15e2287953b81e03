//! Merges the literals that agree on a pool, and keeps the most plausible.

use rustc_hash::FxHashMap;

use super::crowding::Crowding;
use super::cuts::gaps;
use super::merged::Merged;
use super::prior::Prior;
use super::{Candidate, Taste};
use crate::facts::{Class, mix};
use crate::matrix::Measure;
use crate::{Cut, FactId, Family, Literal, Matrix};

const MOST_CANDIDATES: usize = 16_000;
/// A failure follows from something that happened far more often than from something that did not.
pub(crate) const NEGATION: f64 = 0.07;

/// Tells a set of rows from every other: the sum of a random number for each.
type Signature = u64;

/// One way of telling some rows from the rest.
#[derive(Clone, Copy)]
struct Split {
    cut: Option<Cut>,
    rows: Signature,
    share: f64,
}

struct Pool<'m> {
    matrix: &'m Matrix,
    rows: &'m [usize],
    /// By row of the matrix: its position in the pool.
    positions: Vec<Option<u32>>,
}

fn signature(position: u32) -> Signature {
    mix(0, position.into())
}

pub(super) fn choose(
    matrix: &Matrix,
    rows: &[usize],
    taste: Taste,
) -> (Vec<Candidate>, Vec<Vec<u64>>) {
    let mut positions = vec![None; matrix.rows()];
    (0..).zip(rows).for_each(|(position, &row)| positions[row] = Some(position));
    let pool = Pool { matrix, rows, positions };

    let (mut splits, mut by_fact) = (Vec::new(), Vec::new());
    pool.split_by_facts(&mut splits, &mut by_fact);
    pool.split_by_measures(&mut splits, &mut by_fact);
    let prior = Prior::new(by_fact.iter().map(|(fact, class, range)| {
        (*fact, *class, splits[range.clone()].iter().map(|split| split.share).sum())
    }));

    let crowding = Crowding::new(matrix, rows, by_fact.iter().map(|it| (it.0, it.1)));
    let everything = (0..rows.len() as u32).map(signature).fold(0, u64::wrapping_add);
    let mut merged = FxHashMap::<Signature, Merged>::default();
    for (fact, class, range) in by_fact {
        let liking = taste.factor(fact, class);
        let weight = prior.weight(fact, class) * crowding.factor(class) * liking;
        let clarity = clarity(fact, class) * liking;
        for Split { cut, rows, share } in splits[range].iter().copied().filter(|_| weight > 0.0) {
            let sides = [(false, rows, 1.0), (true, everything.wrapping_sub(rows), NEGATION)];
            for (negated, rows, factor) in sides {
                let literal = Literal { fact, cut, negated };
                let merged = merged.entry(rows).or_insert_with(|| Merged::new(literal));
                merged.add(literal, class, weight * share * factor, clarity * factor);
            }
        }
    }

    let mut candidates: Vec<_> = merged.into_iter().map(|(rows, it)| (rows, it.finish())).collect();
    candidates.sort_unstable_by(|a, b| b.1.prior.total_cmp(&a.1.prior).then(a.0.cmp(&b.0)));
    let mut candidates: Vec<_> =
        candidates.into_iter().take(MOST_CANDIDATES).map(|(_, it)| it).collect();
    let total: f64 = candidates.iter().map(|it| it.prior).sum();
    candidates.iter_mut().for_each(|it| it.prior /= total);
    if !taste.is_for_bugs() {
        // The rule that is shown must be the one that sorts the runs beyond these rows.
        candidates.iter_mut().for_each(|it| it.likeliest = it.clearest);
    }
    let bits = pool.bits(&candidates);
    (candidates, bits)
}

/// A fact of an early family, about a variable itself and not a part of it, reads best.
pub(crate) fn clarity(fact: FactId, class: Class) -> f64 {
    Family::clarity(fact) * 0.7f64.powi(class.depth.into())
}

type ByFact = Vec<(FactId, Class, std::ops::Range<usize>)>;

impl Pool<'_> {
    /// What one run alone has cannot be told from chance, unless runs are very few.
    fn tells_apart(&self, count: usize) -> bool {
        (if self.rows.len() < 20 { 1 } else { 2 }..self.rows.len()).contains(&count)
    }

    fn split_by_facts(&self, splits: &mut Vec<Split>, by_fact: &mut ByFact) {
        let mut tallies = vec![(0u32, 0); self.matrix.facts.len()];
        for (position, &row) in (0..).zip(self.rows) {
            let signature = signature(position);
            for &fact in &self.matrix.rows[row] {
                let tally = &mut tallies[fact as usize];
                *tally = (tally.0 + 1, signature.wrapping_add(tally.1));
            }
        }
        for ((&fact, &class), (count, rows)) in self.matrix.facts.iter().zip(tallies) {
            if self.tells_apart(count as usize) {
                by_fact.push((fact, class, splits.len()..splits.len() + 1));
                splits.push(Split { cut: None, rows, share: 1.0 });
            }
        }
    }

    fn split_by_measures(&self, splits: &mut Vec<Split>, by_fact: &mut ByFact) {
        // Most measures have the same values as some other.
        let mut known = FxHashMap::default();
        for (&fact, measure) in &self.matrix.measures {
            let mut values = self.values(fact, measure);
            let identity =
                values.iter().fold(0, |hash, it| mix(hash ^ u64::from(it.0), it.1.to_bits()));
            let range = known.entry(identity).or_insert_with(|| {
                let start = splits.len();
                values.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
                splits.extend(self.cut(&values));
                start..splits.len()
            });
            if range.start < range.end {
                by_fact.push((fact, measure.class, range.clone()));
            }
        }
    }

    /// By position in the pool.
    fn values(&self, fact: FactId, measure: &Measure) -> Vec<(u32, f64)> {
        let in_pool = |&(row, value): &(u32, f64)| Some((self.positions[row as usize]?, value));
        let observed = measure.values.iter().filter_map(in_pool);
        let Some(default) = Family::of(fact).and_then(|family| family.unobserved) else {
            return observed.collect();
        };
        let mut values: Vec<_> = (0..self.rows.len() as u32).map(|at| (at, default)).collect();
        observed.for_each(|(position, value)| values[position as usize].1 = value);
        values
    }

    fn cut(&self, rising: &[(u32, f64)]) -> Vec<Split> {
        let mut sums = vec![0];
        sums.extend(rising.iter().scan(0, |sum: &mut Signature, &(position, _)| {
            *sum = sum.wrapping_add(signature(position));
            Some(*sum)
        }));
        let mut splits = Vec::new();
        for gap in gaps(&rising.iter().map(|it| it.1).collect::<Vec<_>>()) {
            let (below, all) = (sums[gap.below], sums[rising.len()]);
            let sides = [
                (Cut::Below(gap.bound), below, gap.below),
                (Cut::Above(gap.bound), all.wrapping_sub(below), rising.len() - gap.below),
            ];
            for (cut, rows, _) in sides.into_iter().filter(|side| self.tells_apart(side.2)) {
                splits.push(Split { cut: Some(cut), rows, share: gap.share });
            }
        }
        splits
    }

    fn bits(&self, candidates: &[Candidate]) -> Vec<Vec<u64>> {
        let mut bits = vec![vec![0u64; candidates.len()]; self.rows.len().div_ceil(64)];
        let mut set = |candidate: usize, position: usize| {
            bits[position / 64][candidate] ^= 1 << (position % 64)
        };
        // A fact stands for two candidates at most: itself, and its denial.
        let mut users = vec![[u32::MAX; 2]; self.matrix.facts.len()];
        for (index, literal) in candidates.iter().map(|it| it.likeliest).enumerate() {
            if literal.negated {
                (0..self.rows.len()).for_each(|position| set(index, position));
            }
            if let Some(cut) = literal.cut {
                let values = self.values(literal.fact, &self.matrix.measures[&literal.fact]);
                let admitted = values.into_iter().filter(|it| cut.admits(Some(it.1)));
                admitted.for_each(|(position, _)| set(index, position as usize));
            } else if let Some(fact) = self.matrix.facts.get_index_of(&literal.fact) {
                users[fact][usize::from(literal.negated)] = index as u32;
            }
        }
        for (position, &row) in self.rows.iter().enumerate() {
            let users = self.matrix.rows[row].iter().flat_map(|&fact| users[fact as usize]);
            users.filter(|&user| user != u32::MAX).for_each(|user| set(user as usize, position));
        }
        bits
    }
}
