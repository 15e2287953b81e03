//! Text in pieces, such as `("equals ", 42)`, that can be hashed without being written out.

use super::id::TextHash;

/// A predicate, a statistic or a step of a path. Only its text counts, not how it is divided.
pub(crate) trait Phrase {
    fn hash_after(&self, hash: TextHash) -> TextHash;
    fn write(&self, text: &mut String);
}

impl Phrase for &str {
    #[inline]
    fn hash_after(&self, hash: TextHash) -> TextHash {
        hash.then(self.as_bytes())
    }

    fn write(&self, text: &mut String) {
        text.push_str(self);
    }
}

impl Phrase for char {
    #[inline]
    fn hash_after(&self, hash: TextHash) -> TextHash {
        hash.then(self.encode_utf8(&mut [0; 4]).as_bytes())
    }

    fn write(&self, text: &mut String) {
        text.push(*self);
    }
}

impl Phrase for i64 {
    #[inline]
    fn hash_after(&self, hash: TextHash) -> TextHash {
        hash.then(itoa::Buffer::new().format(*self).as_bytes())
    }

    fn write(&self, text: &mut String) {
        text.push_str(itoa::Buffer::new().format(*self));
    }
}

macro_rules! phrase_of_pieces {
    ($($piece:ident $index:tt),+) => {
        impl<$($piece: Phrase),+> Phrase for ($($piece,)+) {
            #[inline]
            fn hash_after(&self, mut hash: TextHash) -> TextHash {
                $(hash = self.$index.hash_after(hash);)+
                hash
            }

            fn write(&self, text: &mut String) {
                $(self.$index.write(text);)+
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
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::PredicateId;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn pieces_have_the_id_of_their_whole_text(word: String, number: i64, letter: char) {
            let pieces = (word.as_str(), (number, letter), "!");
            let mut whole = String::new();
            pieces.write(&mut whole);
            prop_assert_eq!(&whole, &format!("{word}{number}{letter}!"));
            prop_assert_eq!(PredicateId::of(&pieces), PredicateId::of(&whole.as_str()));
        }
    }
}
