//! Changes to a module's text, made all at once.

use std::ops::Range;

use super::syntax;

/// Insertions at one place come out in the order of their ranks, and then as they were made.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, u8, String)>);

impl Edits {
    pub fn insert(&mut self, at: usize, rank: u8, text: String) {
        self.0.push((at..at, rank, text));
    }

    /// `slice` is a part of `whole`, which the edits will be applied to.
    pub fn replace(&mut self, whole: &str, slice: &str, text: String) {
        let start = syntax::offset(whole, slice);
        self.0.push((start..start + slice.len(), u8::MAX, text));
    }

    /// None if two of them overlap.
    pub fn apply(mut self, text: &str) -> Option<String> {
        self.0.sort_by_key(|(span, rank, _)| (span.start, *rank));
        let (mut edited, mut done) = (String::with_capacity(text.len() * 3 / 2), 0);
        for (span, _, new) in &self.0 {
            edited.push_str(text.get(done..span.start)?);
            edited.push_str(new);
            done = span.end;
        }
        Some(edited + &text[done..])
    }
}
