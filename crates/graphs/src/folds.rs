//! Ways to divide examples into those to train on and those to test on.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::dataset::Rows;
use crate::hash;
use crate::svm::Labelled;

pub struct Fold {
    pub train: Vec<Labelled>,
    pub test: Vec<Labelled>,
}

impl Fold {
    pub fn new(examples: &[Labelled], is_tested: impl Fn(usize) -> bool) -> Self {
        let (test, train) = examples.iter().partition(|&&(row, _)| is_tested(row));
        Self { train, test }
    }
}

/// The rows of one class.
pub fn class(examples: &[Labelled], label: bool) -> Vec<usize> {
    examples.iter().filter(|example| example.1 == label).map(|example| example.0).collect()
}

pub fn smaller_class(examples: &[Labelled]) -> usize {
    class(examples, true).len().min(class(examples, false).len())
}

/// Each tests its share of each class.
pub fn stratified(examples: &[Labelled], count: usize, seed: u64) -> Vec<Fold> {
    let order = [true, false].map(|label| hash::shuffled(&class(examples, label), seed)).concat();
    let part = |first| order.iter().skip(first).step_by(count).copied().collect();
    testing(examples, (0..count).map(part).collect())
}

/// At most `count` folds of about equal size that split no group, if there are several groups.
pub fn grouped(examples: &[Labelled], rows: &Rows, count: usize) -> Option<Vec<Fold>> {
    let mut groups = IndexMap::<_, Vec<usize>>::new();
    examples.iter().for_each(|&(row, _)| groups.entry(rows.group(row)).or_default().push(row));
    groups.sort_by_cached_key(|_, members| Reverse(members.len()));
    let mut parts = vec![Vec::new(); count.min(groups.len())];
    for members in groups.into_values() {
        parts.iter_mut().min_by_key(|part| part.len())?.extend(members);
    }
    (parts.len() > 1).then(|| testing(examples, parts))
}

fn testing(examples: &[Labelled], parts: Vec<Vec<usize>>) -> Vec<Fold> {
    let fold = |part: Vec<usize>| Fold::new(examples, |row| part.contains(&row));
    parts.into_iter().filter(|part| !part.is_empty()).map(fold).collect()
}
