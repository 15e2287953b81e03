//! Labelled functions, and ways to divide them into those to train on and those to test on.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::graph::{CallGraph, FunctionGraphs};
use crate::hash;
use crate::svm::LabelledRow;

/// A function, and which relations it is known to satisfy.
#[derive(Clone, Debug)]
pub struct LabelledFunction {
    pub function: FunctionGraphs,
    /// Its library. Probabilities are fitted to how well one group is predicted from the others.
    pub group: Option<String>,
    /// One for each relation. An example without any is of use to the S3VM alone.
    pub labels: Vec<Option<bool>>,
}

impl LabelledFunction {
    pub fn has_label(&self) -> bool {
        self.labels.iter().any(Option::is_some)
    }
}

/// The functions to learn from, and the names of the relations that label them.
#[derive(Clone, Debug, Default)]
pub struct RelationDataset {
    pub relations: Vec<String>,
    pub examples: Vec<LabelledFunction>,
}

/// The examples that take part, in the order of the Gram matrix.
pub struct GramRows<'a> {
    examples: Vec<&'a LabelledFunction>,
    pub unlabelled: Vec<usize>,
}

impl<'a> GramRows<'a> {
    /// All the labelled examples, and a sample of the others.
    pub fn new(dataset: &'a RelationDataset, most_unlabelled: usize, seed: u64) -> Self {
        let has_label = |&at: &usize| dataset.examples[at].has_label();
        let (mut chosen, others): (Vec<_>, Vec<_>) =
            (0..dataset.examples.len()).partition(has_label);
        let labelled = chosen.len();
        chosen.extend(hash::shuffled(&others, seed).into_iter().take(most_unlabelled));
        Self {
            examples: chosen.iter().map(|&at| &dataset.examples[at]).collect(),
            unlabelled: (labelled..chosen.len()).collect(),
        }
    }

    pub fn call_graphs(&self) -> Vec<&'a CallGraph> {
        self.examples.iter().map(|example| &example.function.call_graph).collect()
    }

    pub fn group(&self, row: usize) -> Option<&'a str> {
        self.examples[row].group.as_deref()
    }

    pub fn labelled(&self, relation: usize) -> Vec<LabelledRow> {
        let known = |(row, example): (usize, &&LabelledFunction)| {
            Some((row, (*example.labels.get(relation)?)?))
        };
        self.examples.iter().enumerate().filter_map(known).collect()
    }
}

/// One division of the examples.
pub struct DataFold {
    pub train: Vec<LabelledRow>,
    pub test: Vec<LabelledRow>,
}

impl DataFold {
    pub fn new(examples: &[LabelledRow], is_tested: impl Fn(usize) -> bool) -> Self {
        let (test, train) = examples.iter().partition(|&&(row, _)| is_tested(row));
        Self { train, test }
    }
}

/// The rows of one class.
pub fn rows_of_class(examples: &[LabelledRow], label: bool) -> Vec<usize> {
    examples.iter().filter(|example| example.1 == label).map(|example| example.0).collect()
}

pub fn smaller_class(examples: &[LabelledRow]) -> usize {
    rows_of_class(examples, true).len().min(rows_of_class(examples, false).len())
}

/// Each tests its share of each class.
pub fn stratified_folds(examples: &[LabelledRow], count: usize, seed: u64) -> Vec<DataFold> {
    let order =
        [true, false].map(|label| hash::shuffled(&rows_of_class(examples, label), seed)).concat();
    let part = |first| order.iter().skip(first).step_by(count).copied().collect();
    testing(examples, (0..count).map(part).collect())
}

/// At most `count` folds of about equal size that split no group, if there are several groups.
pub fn grouped_folds(
    examples: &[LabelledRow],
    rows: &GramRows,
    count: usize,
) -> Option<Vec<DataFold>> {
    let mut groups = IndexMap::<_, Vec<usize>>::new();
    examples.iter().for_each(|&(row, _)| groups.entry(rows.group(row)).or_default().push(row));
    groups.sort_by_cached_key(|_, members| Reverse(members.len()));
    let mut parts = vec![Vec::new(); count.min(groups.len())];
    for members in groups.into_values() {
        parts.iter_mut().min_by_key(|part| part.len())?.extend(members);
    }
    (parts.len() > 1).then(|| testing(examples, parts))
}

fn testing(examples: &[LabelledRow], parts: Vec<Vec<usize>>) -> Vec<DataFold> {
    let fold = |part: Vec<usize>| DataFold::new(examples, |row| part.contains(&row));
    parts.into_iter().filter(|part| !part.is_empty()).map(fold).collect()
}
