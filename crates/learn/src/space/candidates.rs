//! Chooses the candidates: merges the literals that agree on a pool, and keeps the most plausible.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::prior::{FactPrior, NEGATION, PriorKind, RedundancyDiscount, readability};
use super::site_weights::SiteWeights;
use crate::facts::VariableClass;
use crate::matrix::MeasureColumn;
use crate::random::mix;
use crate::{Cut, FactFamily, FactId, FactMatrix, Literal};

const MOST_CANDIDATES: usize = 16_000;
/// Their weights are added, then raised to this: they are not independent.
const AGREEMENT: f64 = 0.9;
/// All the sites of a piece of code agree that it ran, which makes it no more likely to be faulty.
const SPREAD: f64 = -0.5;
const MOST_CUTS: usize = 12;

/// Stands for all the literals that hold in the same rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CandidateLiteral {
    /// They add up to 1.
    pub prior: f64,
    /// The most plausible of the literals that it stands for. The bits are this one's.
    pub likeliest: Literal,
    /// The one that a person would rather read. It holds in the same rows.
    pub most_readable: Literal,
    /// The two most plausible that different sites observe, each with a hash of its site.
    pub by_site: [Option<(u32, Literal)>; 2],
}

/// Tells a set of rows from every other: the sum of a random number for each.
type RowSetHash = u64;

/// One way of telling some rows from the rest.
#[derive(Clone, Copy)]
struct RowSplit {
    cut: Option<Cut>,
    rows: RowSetHash,
    share: f64,
}

struct PoolRows<'m> {
    matrix: &'m FactMatrix,
    rows: &'m [usize],
    /// By row of the matrix: its position in the pool.
    positions: Vec<Option<u32>>,
}

fn row_hash(position: u32) -> RowSetHash {
    mix(0, position.into())
}

/// The most plausible candidates first, and for each 64 rows a word of each.
pub(super) fn choose(
    matrix: &FactMatrix,
    rows: &[usize],
    prior_kind: PriorKind,
    sites: &SiteWeights,
) -> (Vec<CandidateLiteral>, Vec<Vec<u64>>) {
    let mut positions = vec![None; matrix.rows()];
    (0..).zip(rows).for_each(|(position, &row)| positions[row] = Some(position));
    let pool = PoolRows { matrix, rows, positions };

    let (mut splits, mut by_fact) = (Vec::new(), Vec::new());
    pool.split_by_facts(&mut splits, &mut by_fact);
    pool.split_by_measures(&mut splits, &mut by_fact);
    let prior = FactPrior::new(by_fact.iter().map(|(fact, class, range)| {
        (*fact, *class, splits[range.clone()].iter().map(|split| split.share).sum())
    }));

    let informative = by_fact.iter().map(|&(fact, class, _)| (fact, class));
    let redundancy = RedundancyDiscount::new(matrix, rows, informative);
    let everything = (0..rows.len() as u32).map(row_hash).fold(0, u64::wrapping_add);
    let mut merged = FxHashMap::<RowSetHash, MergedLiterals>::default();
    for (fact, class, range) in by_fact {
        let (preference, site) = (prior_kind.factor(fact, class), sites.of(class));
        let weight =
            prior.weight(fact, class) * redundancy.factor(class) * preference * site.plausibility;
        let readability = readability(fact, class) * preference * site.readability;
        for RowSplit { cut, rows, share } in splits[range].iter().copied().filter(|_| weight > 0.0)
        {
            let sides = [(false, rows, 1.0), (true, everything.wrapping_sub(rows), NEGATION)];
            for (negated, rows, factor) in sides {
                let literal = Literal { fact, cut, negated };
                let merged = merged.entry(rows).or_insert_with(|| MergedLiterals::new(literal));
                merged.add(literal, class, weight * share * factor, readability * factor);
            }
        }
    }

    let mut candidates: Vec<_> =
        merged.into_iter().map(|(rows, literals)| (rows, literals.finish())).collect();
    candidates.sort_unstable_by(|a, b| b.1.prior.total_cmp(&a.1.prior).then(a.0.cmp(&b.0)));
    let mut candidates: Vec<_> =
        candidates.into_iter().take(MOST_CANDIDATES).map(|(_, candidate)| candidate).collect();
    let total: f64 = candidates.iter().map(|candidate| candidate.prior).sum();
    candidates.iter_mut().for_each(|candidate| candidate.prior /= total);
    if !prior_kind.is_for_failures() {
        // The rule that is shown must be the one that sorts the runs beyond these rows.
        candidates.iter_mut().for_each(|candidate| candidate.likeliest = candidate.most_readable);
    }
    let bits = pool.bits(&candidates);
    (candidates, bits)
}

type SplitsByFact = Vec<(FactId, VariableClass, std::ops::Range<usize>)>;

impl PoolRows<'_> {
    /// What one run alone has cannot be told from chance, unless runs are very few.
    fn tells_apart(&self, count: usize) -> bool {
        (if self.rows.len() < 20 { 1 } else { 2 }..self.rows.len()).contains(&count)
    }

    fn split_by_facts(&self, splits: &mut Vec<RowSplit>, by_fact: &mut SplitsByFact) {
        let mut tallies = vec![(0u32, 0); self.matrix.facts.len()];
        for (position, &row) in (0..).zip(self.rows) {
            let row_hash = row_hash(position);
            for &fact in &self.matrix.rows[row] {
                let tally = &mut tallies[fact as usize];
                *tally = (tally.0 + 1, row_hash.wrapping_add(tally.1));
            }
        }
        for ((&fact, &class), (count, rows)) in self.matrix.facts.iter().zip(tallies) {
            if self.tells_apart(count as usize) {
                by_fact.push((fact, class, splits.len()..splits.len() + 1));
                splits.push(RowSplit { cut: None, rows, share: 1.0 });
            }
        }
    }

    fn split_by_measures(&self, splits: &mut Vec<RowSplit>, by_fact: &mut SplitsByFact) {
        // Most measures have the same values as some other.
        let mut known = FxHashMap::default();
        for (&fact, measure) in &self.matrix.measures {
            let mut values = self.values(fact, measure);
            let identity = values.iter().fold(0, |hash, &(position, value)| {
                mix(hash ^ u64::from(position), value.to_bits())
            });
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
    fn values(&self, fact: FactId, measure: &MeasureColumn) -> Vec<(u32, f64)> {
        let in_pool = |&(row, value): &(u32, f64)| Some((self.positions[row as usize]?, value));
        let observed = measure.values.iter().filter_map(in_pool);
        let Some(default) = FactFamily::default_measure(fact) else {
            return observed.collect();
        };
        let mut values: Vec<_> = (0..self.rows.len() as u32).map(|at| (at, default)).collect();
        observed.for_each(|(position, value)| values[position as usize].1 = value);
        values
    }

    fn cut(&self, rising: &[(u32, f64)]) -> Vec<RowSplit> {
        let mut sums = vec![0];
        sums.extend(rising.iter().scan(0, |sum: &mut RowSetHash, &(position, _)| {
            *sum = sum.wrapping_add(row_hash(position));
            Some(*sum)
        }));
        let mut splits = Vec::new();
        for gap in gaps(&rising.iter().map(|&(_, value)| value).collect::<Vec<_>>()) {
            let (below, all) = (sums[gap.below], sums[rising.len()]);
            let sides = [
                (Cut::Below(gap.bound), below, gap.below),
                (Cut::Above(gap.bound), all.wrapping_sub(below), rising.len() - gap.below),
            ];
            for (cut, rows, _) in sides.into_iter().filter(|side| self.tells_apart(side.2)) {
                splits.push(RowSplit { cut: Some(cut), rows, share: gap.share });
            }
        }
        splits
    }

    fn bits(&self, candidates: &[CandidateLiteral]) -> Vec<Vec<u64>> {
        let mut bits = vec![vec![0u64; candidates.len()]; self.rows.len().div_ceil(64)];
        let mut set = |candidate: usize, position: usize| {
            bits[position / 64][candidate] ^= 1 << (position % 64)
        };
        // A fact stands for two candidates at most: itself, and its negation.
        let mut users = vec![[u32::MAX; 2]; self.matrix.facts.len()];
        for (index, literal) in candidates.iter().map(|candidate| candidate.likeliest).enumerate() {
            if literal.negated {
                (0..self.rows.len()).for_each(|position| set(index, position));
            }
            if let Some(cut) = literal.cut {
                let values = self.values(literal.fact, &self.matrix.measures[&literal.fact]);
                let admitted = values.into_iter().filter(|&(_, value)| cut.admits(Some(value)));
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

/// Literals that agree on every run of a pool, on their way to being one candidate.
struct MergedLiterals {
    weight: f64,
    /// Each site sets one bit.
    sites: u64,
    likeliest: (f64, Literal),
    most_readable: (f64, Literal),
    by_site: [(f64, Option<(u32, Literal)>); 2],
}

impl MergedLiterals {
    fn new(first: Literal) -> Self {
        let (best, by_site) = ((0.0, first), [(0.0, None); 2]);
        Self { weight: 0.0, sites: 0, likeliest: best, most_readable: best, by_site }
    }

    fn add(&mut self, literal: Literal, class: VariableClass, weight: f64, readability: f64) {
        self.weight += weight;
        self.sites |= 1 << (class.site % 64);
        for (best, score) in [(&mut self.likeliest, weight), (&mut self.most_readable, readability)]
        {
            if score > best.0 {
                *best = (score, literal);
            }
        }
        let rival = usize::from(self.by_site[0].1.is_none_or(|(site, _)| site != class.site));
        if weight > self.by_site[rival].0 {
            self.by_site[rival] = (weight, Some((class.site, literal)));
            self.by_site.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
    }

    /// Its prior is still to be divided by the sum of all.
    fn finish(self) -> CandidateLiteral {
        // Linear counting: how many sites it takes to set so many bits.
        let sites = -64.0 * (1.0 - f64::from(self.sites.count_ones()) / 64.5).ln();
        CandidateLiteral {
            prior: self.weight.powf(AGREEMENT) * sites.powf(SPREAD),
            likeliest: self.likeliest.1,
            most_readable: self.most_readable.1,
            by_site: self.by_site.map(|(_, literal)| literal),
        }
    }
}

#[derive(Clone, Copy)]
struct Gap {
    /// How many of the values lie below it.
    below: usize,
    bound: f64,
    /// Its part of the measure's weight. Wide gaps are the likelier thresholds.
    share: f64,
}

/// Discretises a measure at the widest gap in each part of its range. `values` rise.
fn gaps(values: &[f64]) -> Vec<Gap> {
    let finite = |value: f64| value.clamp(f64::MIN, f64::MAX);
    let steps: Vec<_> = (1..values.len()).filter(|&at| values[at] > values[at - 1]).collect();
    // Like a logarithm, but for any sign; past 1e300 it would overflow.
    let scaled = |at: usize| values[at].clamp(-1e300, 1e300).asinh();
    let width = |at: usize| scaled(at) - scaled(at - 1) + 1e-12;
    let parts = steps.len().min(MOST_CUTS);
    let widest = (0..parts).filter_map(|part| {
        let range = part * steps.len() / parts..(part + 1) * steps.len() / parts;
        steps[range].iter().map(|&at| (at, width(at))).max_by(|a, b| a.1.total_cmp(&b.1))
    });
    let widest: Vec<_> = widest.collect();
    let total: f64 = widest.iter().map(|gap| gap.1).sum();
    let gap = |&(below, width): &(usize, f64)| {
        let bound = between(finite(values[below - 1]), finite(values[below]))?;
        Some(Gap { below, bound, share: 0.5 / parts as f64 + 0.5 * width / total })
    };
    widest.iter().filter_map(gap).collect()
}

/// A number near the middle with few digits, since people will read it.
pub(crate) fn between(low: f64, high: f64) -> Option<f64> {
    let (middle, slack) = (low / 2.0 + high / 2.0, high / 4.0 - low / 4.0);
    let exponent = slack.log10().floor();
    let rounded = |exponent: f64| {
        let scale = 10f64.powf(exponent.abs());
        if exponent < 0.0 {
            (middle * scale).round() / scale
        } else {
            (middle / scale).round() * scale
        }
    };
    let tries = [rounded(exponent + 1.0), rounded(exponent), middle];
    tries.into_iter().find(|&bound| (bound - middle).abs() <= slack && low < bound && bound < high)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn thresholds_are_round_numbers() {
        assert_eq!(between(3.0, 4.0), Some(3.5));
        assert_eq!(between(912.0, 1131.0), Some(1000.0));
        assert_eq!(between(0.0123, 0.0471), Some(0.03));
    }

    proptest! {
        #[test]
        fn every_cut_has_the_stated_values_on_each_side(
            mut values in prop::collection::vec(prop::num::f64::ANY, 0..40)
        ) {
            values.retain(|value| !value.is_nan());
            values.sort_by(f64::total_cmp);
            for gap in gaps(&values) {
                let (below, above) = values.split_at(gap.below);
                prop_assert!(below.iter().all(|&value| value < gap.bound));
                prop_assert!(above.iter().all(|&value| value > gap.bound));
                prop_assert!(gap.share > 0.0 && gap.share <= 1.0);
            }
        }
    }
}
