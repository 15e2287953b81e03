//! How well trees judge labelled runs that they did not learn from.

use runsayer_trace::Verdict;

use super::grow::grow;
use crate::facts::mix;
use crate::{Confusion, Table};

const FOLDS: usize = 5;

/// Stratified cross-validation: each run is judged once, by a tree grown without it.
///
/// None with fewer than two labels of either kind, since some tree would then have none.
pub fn cross_validate(table: &Table, seed: u64) -> Option<Confusion> {
    let labels = table.labels();
    let failing = labels.iter().filter(|&&label| label == Verdict::Fail).count();
    if failing.min(labels.len() - failing) < 2 {
        return None;
    }
    let mut order: Vec<_> = (0..labels.len()).collect();
    order.sort_by_key(|&row| (labels[row], mix(seed, row as u64)));
    let columns = table.distinct();
    let mut confusion = Confusion::default();
    for fold in 0..FOLDS {
        let rows = |held_out: bool| {
            let dealt = order.iter().enumerate();
            dealt.filter(move |(turn, _)| (turn % FOLDS == fold) == held_out).map(|(_, &row)| row)
        };
        let tree = grow(table, &columns, rows(false), seed);
        for row in rows(true) {
            let leaf = tree.descend(|literal| table.has(row, literal.fact) != literal.negated);
            let said = if leaf.p_fail() >= 0.5 { Verdict::Fail } else { Verdict::Pass };
            confusion.add(labels[row], said);
        }
    }
    Some(confusion)
}
