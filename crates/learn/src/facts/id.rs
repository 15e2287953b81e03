//! The compact identity of a fact, from hashes that are the same on every machine.

use runsayer_trace::SiteKey;
use serde::{Deserialize, Serialize};

use super::phrase::Phrase;

/// Stands for a [`super::FactKey`]. It names a truth, or a number that a learner cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FactId {
    pub family: FamilyId,
    pub variable: VariableId,
    pub predicate: PredicateId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FamilyId(u64);

/// The same for one place in every family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VariableId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PredicateId(u64);

impl FactId {
    /// One well-mixed number: each seed puts all facts in another order.
    pub fn shuffled(self, seed: u64) -> u64 {
        [self.family.0, self.variable.0, self.predicate.0].into_iter().fold(seed, mix)
    }

    /// A quick hash that tells it from the other facts of its family.
    #[inline]
    pub(super) fn within_family(self) -> u64 {
        self.variable.0 ^ self.predicate.0
    }
}

impl FamilyId {
    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    pub(crate) const fn of(name: &str) -> Self {
        Self(TextHash::EMPTY.then(name.as_bytes()).0)
    }
}

impl VariableId {
    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub(super) fn of(sites: SitesHash, path: TextHash) -> Self {
        Self(mix(sites.0, path.0))
    }
}

impl PredicateId {
    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub(crate) fn of(predicate: &impl Phrase) -> Self {
        Self(predicate.hash_after(TextHash::EMPTY).0)
    }
}

/// FNV-1a. A text hashed piece by piece equals the whole, so no text has to be put together.
#[derive(Clone, Copy)]
pub(crate) struct TextHash(u64);

impl TextHash {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub const fn then(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
        self
    }
}

/// A list of sites, in order.
#[derive(Clone, Copy, Default)]
pub(super) struct SitesHash(u64);

impl SitesHash {
    #[inline]
    pub fn then(self, site: SiteKey) -> Self {
        Self(mix(self.0, site.0.0))
    }
}

/// SplitMix64's finaliser, over two numbers whose order matters.
#[inline]
pub(crate) fn mix(state: u64, number: u64) -> u64 {
    let mut bits = state.rotate_left(23).wrapping_add(0x9e37_79b9_7f4a_7c15) ^ number;
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
