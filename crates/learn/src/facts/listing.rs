//! Distinct facts in the order of their emission, each with a value.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::FactId;

/// A run of a large program has hundreds of thousands, and most are only ever read in order.
#[derive(Clone, Debug)]
pub(crate) struct Listing<V> {
    entries: Vec<(FactId, V)>,
    /// Made for the first lookup.
    positions: OnceLock<FxHashMap<FactId, usize>>,
}

impl<V: Copy> Listing<V> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (FactId, V)> {
        self.entries.iter().copied()
    }

    pub fn get(&self, fact: FactId) -> Option<V> {
        let positions = || self.entries.iter().map(|it| it.0).zip(0..).collect();
        self.positions.get_or_init(positions).get(&fact).map(|&at| self.entries[at].1)
    }

    /// The caller must keep the facts distinct.
    #[inline]
    pub(super) fn edit(&mut self) -> &mut Vec<(FactId, V)> {
        self.positions.take();
        &mut self.entries
    }
}

impl<V> Default for Listing<V> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

/// The facts must be distinct.
impl<V> FromIterator<(FactId, V)> for Listing<V> {
    fn from_iter<I: IntoIterator<Item = (FactId, V)>>(entries: I) -> Self {
        Self { entries: entries.into_iter().collect(), positions: OnceLock::new() }
    }
}
