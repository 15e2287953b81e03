//! Functions, and which relations they are known to satisfy.

use crate::function::CallGraph;
use crate::svm::Labelled;
use crate::{Function, hash};

#[derive(Clone, Debug)]
pub struct Example {
    pub function: Function,
    /// Its library. Probabilities are fitted to how well one group is predicted from the others.
    pub group: Option<String>,
    /// One for each relation. An example without any is of use to the S3VM alone.
    pub labels: Vec<Option<bool>>,
}

impl Example {
    pub fn has_label(&self) -> bool {
        self.labels.iter().any(Option::is_some)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Dataset {
    pub relations: Vec<String>,
    pub examples: Vec<Example>,
}

/// The examples that take part, in the order of the Gram matrix.
pub struct Rows<'a> {
    examples: Vec<&'a Example>,
    pub unlabelled: Vec<usize>,
}

impl<'a> Rows<'a> {
    /// All the labelled examples, and a sample of the others.
    pub fn new(dataset: &'a Dataset, most_unlabelled: usize, seed: u64) -> Self {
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

    pub fn codes(&self) -> Vec<&'a CallGraph> {
        self.examples.iter().map(|example| &example.function.code).collect()
    }

    pub fn group(&self, row: usize) -> Option<&'a str> {
        self.examples[row].group.as_deref()
    }

    pub fn labelled(&self, relation: usize) -> Vec<Labelled> {
        let known =
            |(row, example): (usize, &&Example)| Some((row, (*example.labels.get(relation)?)?));
        self.examples.iter().enumerate().filter_map(known).collect()
    }
}
