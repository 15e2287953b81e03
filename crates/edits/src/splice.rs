//! One change to an input, and the distance between two inputs.

use std::ops::Range;

/// Past this many differing bytes, their number stands for the distance.
const MOST_COMPARED: usize = 256;

/// The replacement of a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub(crate) span: Range<usize>,
    pub(crate) with: Vec<u8>,
}

/// A splice, and the name of the operator that made it.
pub(crate) type Edit = (&'static str, Splice);

impl Splice {
    pub(crate) fn new(span: Range<usize>, with: impl Into<Vec<u8>>) -> Self {
        Self { span, with: with.into() }
    }

    pub(crate) fn insertion(at: usize, with: impl Into<Vec<u8>>) -> Self {
        Self::new(at..at, with)
    }

    pub(crate) fn removal(span: Range<usize>) -> Self {
        Self::new(span, [])
    }

    /// The same change, where its text starts at `offset` of a longer one.
    pub(crate) fn shifted(self, offset: usize) -> Self {
        Self { span: self.span.start + offset..self.span.end + offset, ..self }
    }

    pub fn apply(&self, input: &[u8]) -> Vec<u8> {
        [&input[..self.span.start], &self.with, &input[self.span.end..]].concat()
    }
}

/// The Levenshtein distance: about how many bytes must be changed, added or removed.
pub fn edit_distance(one: &[u8], other: &[u8]) -> usize {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let [one, other] = [one, other].map(|rest| &rest[..rest.len() - end]);
    match one.len().max(other.len()) {
        ..=MOST_COMPARED => strsim::generic_levenshtein(&one.to_vec(), &other.to_vec()),
        longer => longer,
    }
}
