//! Some runs as a network takes them, with each distinct value and call only once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Calls, Line, Part, Settings, Vocabulary, Word};

/// A batch with more steps is taken in parts. A step needs about 6 KB at the default sizes.
const MOST_STEPS: usize = 60_000;

pub struct Batch<'c> {
    /// Sorted, so that those which begin alike lie together.
    pub values: Vec<&'c [Word]>,
    pub lines: Vec<Input>,
    /// Each as positions in `lines`.
    pub runs: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Input {
    /// The caller's and the callee's, in the vocabulary.
    pub names: [usize; 2],
    /// The arguments and the result, in the batch's values.
    pub values: [usize; 2],
}

impl<'c> Batch<'c> {
    pub fn new(runs: &[&'c Calls], settings: &Settings, vocabulary: &Vocabulary) -> Self {
        let seen = |part, words: &'c [Word]| if settings.sees(part) { words } else { &[] };
        let values_of = |line: &'c Line| {
            [seen(Part::Arguments, &line.arguments), seen(Part::Results, &line.result)]
        };
        let all = runs.iter().flat_map(|calls| &calls.0).flat_map(values_of);
        let mut values: IndexSet<_, FxBuildHasher> = all.collect();
        values.sort_unstable();
        let name = |name: &str| match settings.sees(Part::Names) {
            true => vocabulary.position(name),
            false => Vocabulary::UNKNOWN,
        };
        let mut lines = IndexSet::<_, FxBuildHasher>::default();
        let mut position = |line: &'c Line| {
            let values = values_of(line).map(|it| values.get_index_of(it).expect("all are there"));
            lines.insert_full(Input { names: [name(&line.caller), name(&line.callee)], values }).0
        };
        let runs = runs.iter().map(|calls| calls.0.iter().map(&mut position).collect()).collect();
        Self { values: values.into_iter().collect(), lines: lines.into_iter().collect(), runs }
    }
}

/// Divides runs so that each part fits in memory.
pub fn parts<T>(runs: &[T], calls: impl Fn(&T) -> &Calls) -> impl Iterator<Item = &[T]> {
    let steps: usize = runs.iter().map(|it| calls(it).steps()).sum();
    runs.chunks(runs.len().div_ceil(steps.div_ceil(MOST_STEPS).max(1)).max(1))
}
