//! The names of functions that a network tells apart. All others are Unknown.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::Calls;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vocabulary(Vec<String>);

impl Vocabulary {
    /// Each costs two rows of weights.
    pub const MOST_NAMES: usize = 1000;
    pub(crate) const UNKNOWN: usize = 0;

    /// The commonest of those that are met at least `rare` times.
    pub fn of<'c>(runs: impl IntoIterator<Item = &'c Calls>, rare: usize) -> Self {
        let mut counts = FxHashMap::<&str, usize>::default();
        for line in runs.into_iter().flat_map(|calls| &calls.0) {
            [&line.caller, &line.callee].iter().for_each(|it| *counts.entry(it).or_default() += 1);
        }
        let mut common: Vec<_> = counts.into_iter().filter(|it| it.1 >= rare).collect();
        common.sort_unstable_by_key(|&(name, count)| (Reverse(count), name));
        let mut names: Vec<_> =
            common.into_iter().take(Self::MOST_NAMES).map(|it| it.0.to_owned()).collect();
        names.sort_unstable();
        Self(names)
    }

    /// None unless they are as [`Self::names`] gave them.
    pub fn from_names(names: Vec<String>) -> Option<Self> {
        (names.is_sorted_by(|a, b| a < b) && names.len() <= Self::MOST_NAMES).then_some(Self(names))
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn knows(&self, name: &str) -> bool {
        self.position(name) != Self::UNKNOWN
    }

    /// Of its one in a one-hot vector.
    pub fn position(&self, name: &str) -> usize {
        self.0.binary_search_by(|it| it.as_str().cmp(name)).map_or(Self::UNKNOWN, |at| at + 1)
    }

    pub(crate) fn width(&self) -> usize {
        self.0.len() + 1
    }
}
