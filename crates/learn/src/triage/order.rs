//! The order in which to look at runs, so that a failure comes early.

use rustc_hash::FxHashSet;

use crate::Space;
use crate::space::Suspicion;

/// After this many looks, variety has done what it can, and the oddest of the rest come first.
const MOST_VARIED: usize = 256;
/// Below this `p_fail`, a run is more likely to show another bug than the known one.
const UNLIKELY: f64 = 0.1;

/// What is known of a space's runs, apart from their facts.
pub struct Lookout<'l> {
    pub space: &'l Space,
    /// By row: what tells the cause of its crash from other causes.
    pub crashes: &'l [Option<u64>],
    pub passing: Vec<usize>,
    /// By row, once some run is known to fail.
    pub p_fail: Option<&'l [f64]>,
}

impl Lookout<'_> {
    /// The first `count` of the `open` rows. Each is picked supposing that the earlier ones pass.
    pub fn order(&self, open: &[usize], count: usize) -> Vec<usize> {
        let mut suspicion = Suspicion::of_a_first_bug(self.space, &self.passing);
        let odd: Vec<_> = (0..self.space.rows()).map(|row| suspicion.of(row)).collect();
        let (mut order, mut rest) = self.one_for_each_new_crash(open);
        order.iter().take(MOST_VARIED).for_each(|&row| suspicion.clear(row));
        let chance = |row: usize| self.p_fail.map_or(0.0, |p_fail| p_fail[row]);
        // The sort is stable, and so is the choice among equals below.
        rest.sort_by(|&a, &b| chance(b).total_cmp(&chance(a)).then(odd[b].total_cmp(&odd[a])));
        let likely = rest.partition_point(|&row| chance(row) >= UNLIKELY);
        order.extend(rest.drain(..likely));
        for _ in 0..MOST_VARIED.min(count.saturating_sub(order.len())).min(rest.len()) {
            let by_suspicion =
                |&a: &usize, &b: &usize| suspicion.of(rest[b]).total_cmp(&suspicion.of(rest[a]));
            let row = rest.remove((0..rest.len()).min_by(by_suspicion).unwrap_or(0));
            suspicion.clear(row);
            order.push(row);
        }
        order.extend(rest);
        order.truncate(count);
        order
    }

    /// Splits `open` into those runs and the rest. A cause is new while all of its runs are open.
    fn one_for_each_new_crash(&self, open: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let mut closed = self.crashes.to_vec();
        open.iter().for_each(|&row| closed[row] = None);
        let mut seen: FxHashSet<_> = closed.into_iter().flatten().collect();
        open.iter().partition(|&&row| self.crashes[row].is_some_and(|cause| seen.insert(cause)))
    }
}
