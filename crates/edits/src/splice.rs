//! One change to an input.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Splice {
    pub(crate) span: Range<usize>,
    pub(crate) with: Vec<u8>,
}

/// A splice, and the name of the way in which it was made.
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
