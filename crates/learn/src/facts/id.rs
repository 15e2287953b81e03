//! The compact identity of a fact, from hashes that are the same on every machine.

use runsayer_trace::SiteKey;
use serde::{Deserialize, Serialize};

use crate::random::mix;

/// Stands for a [`crate::FactKey`]. It names a truth, or a number that a learner cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FactId {
    pub family: FamilyId,
    pub variable: VariableId,
    pub predicate: PredicateId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FamilyId(pub(crate) u64);

/// The same for one place in every family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VariableId(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PredicateId(pub(crate) u64);

impl FactId {
    /// One well-mixed number: each seed puts all facts in another order.
    pub fn shuffled(self, seed: u64) -> u64 {
        [self.family.0, self.variable.0, self.predicate.0].into_iter().fold(seed, mix)
    }

    /// A quick hash that tells it from the other facts of its family.
    #[inline]
    pub(crate) fn within_family(self) -> u64 {
        self.variable.0 ^ self.predicate.0
    }
}

impl FamilyId {
    pub(crate) const fn of(name: &str) -> Self {
        Self(TextHash::EMPTY.then_bytes(name.as_bytes()).0)
    }
}

impl VariableId {
    #[inline]
    pub(super) fn of(sites: SitesHash, path: TextHash) -> Self {
        Self(mix(sites.0, path.0))
    }
}

impl PredicateId {
    #[inline]
    pub(crate) fn of(predicate: &impl Phrase) -> Self {
        Self(TextHash::EMPTY.then(predicate).0)
    }
}

/// FNV-1a. A text hashed piece by piece equals the whole, so no text has to be put together.
#[derive(Clone, Copy)]
pub(crate) struct TextHash(pub u64);

impl TextHash {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    #[inline]
    pub fn then(mut self, phrase: &impl Phrase) -> Self {
        phrase.visit(&mut |piece| self = self.then_bytes(piece.as_bytes()));
        self
    }

    #[inline]
    const fn then_bytes(mut self, mut bytes: &[u8]) -> Self {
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

/// Text in pieces, such as `("equals ", 42)`, that can be hashed without being written out: a
/// predicate, a statistic or a step of a path. Only its text counts, not how it is divided.
pub(crate) trait Phrase {
    fn visit(&self, piece: &mut impl FnMut(&str));
}

/// The part of a [`Phrase`] that needs no knowledge of its type.
pub(crate) trait PhraseText {
    fn text(&self) -> String;
}

impl<P: Phrase> PhraseText for P {
    fn text(&self) -> String {
        let mut text = String::new();
        self.visit(&mut |piece| text.push_str(piece));
        text
    }
}

impl Phrase for &str {
    #[inline]
    fn visit(&self, piece: &mut impl FnMut(&str)) {
        piece(self);
    }
}

impl Phrase for char {
    #[inline]
    fn visit(&self, piece: &mut impl FnMut(&str)) {
        piece(self.encode_utf8(&mut [0; 4]));
    }
}

impl Phrase for i64 {
    #[inline]
    fn visit(&self, piece: &mut impl FnMut(&str)) {
        piece(itoa::Buffer::new().format(*self));
    }
}

macro_rules! phrase_of_pieces {
    ($($piece:ident $index:tt),+) => {
        impl<$($piece: Phrase),+> Phrase for ($($piece,)+) {
            #[inline]
            fn visit(&self, piece: &mut impl FnMut(&str)) {
                $(self.$index.visit(piece);)+
            }
        }
    };
}

phrase_of_pieces!(A 0, B 1);
phrase_of_pieces!(A 0, B 1, C 2);
phrase_of_pieces!(A 0, B 1, C 2, D 3);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn pieces_have_the_id_of_their_whole_text(word: String, number: i64, letter: char) {
            let pieces = (word.as_str(), (number, letter), "!");
            let whole = pieces.text();
            prop_assert_eq!(&whole, &format!("{word}{number}{letter}!"));
            prop_assert_eq!(PredicateId::of(&pieces), PredicateId::of(&whole.as_str()));
        }
    }
}
