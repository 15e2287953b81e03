//! Finds the secrets in a text: those that it shows to be secrets, and copies of known ones.

use std::borrow::Cow;
use std::ops::Range;

use super::assignments::{self, TextSyntax};
use super::known::KnownSecrets;
use super::names::{SHORTEST_SECRET, Secrecy, SecretNames};
use super::{mask, tokens};
use crate::{Digest, Output};

#[derive(Clone, Copy)]
pub(super) struct SecretFinder<'f> {
    pub names: &'f SecretNames,
    /// Such as those of the recording, and those of one run.
    known: [Option<&'f KnownSecrets>; 4],
}

impl<'f> SecretFinder<'f> {
    pub fn new(names: &'f SecretNames) -> Self {
        Self { names, known: [None; 4] }
    }

    pub fn knowing<const N: usize>(self, known: [&'f KnownSecrets; N]) -> Self {
        const { assert!(N <= 4) };
        Self { known: std::array::from_fn(|at| known.get(at).copied()), ..self }
    }

    pub fn has_no_secrets(self) -> bool {
        self.known.iter().flatten().all(|known| known.is_empty())
    }

    pub fn knows_a_number(self) -> bool {
        self.known.iter().flatten().any(|known| known.has_a_number())
    }

    /// Those that the text itself shows to be secrets.
    pub fn evident(self, text: &[u8], syntax: TextSyntax) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if text.len() > 2 * SHORTEST_SECRET {
            assignments::find(text, syntax, self.names, &mut found);
            if !self.names.keeps_all {
                tokens::find(text, &mut found);
            }
        }
        outside_masks(text, found)
    }

    pub fn collect(self, text: &[u8], secrets: &mut KnownSecrets) {
        for secret in self.evident(text, TextSyntax::Data) {
            secrets.add(&text[secret], 0);
        }
    }

    /// Gives those that it shows. A traceback quotes code, where `password=word` gives no value to
    /// look for elsewhere.
    pub fn collect_from_stderr(self, text: &[u8], secrets: &mut KnownSecrets) -> Vec<Range<usize>> {
        let evident = self.evident(text, TextSyntax::Data);
        let values = evident.iter().map(|secret| &text[secret.clone()]);
        let mixed = values.filter(|value| Secrecy::IfMixed.covers(value));
        mixed.for_each(|value| secrets.add(value, 0));
        evident
    }

    pub fn mask_stderr(self, stderr: &mut Output, evident: Vec<Range<usize>>) {
        let secrets = merged([evident, self.copies(&stderr.start, stderr.is_cut())].concat());
        let masks = secrets.into_iter().map(|secret| (secret, mask::PLAIN.into()));
        replace_in(stderr, masks.collect());
    }

    pub fn copies(self, text: &[u8], is_cut: bool) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        self.known.iter().flatten().for_each(|known| known.find(text, is_cut, &mut found));
        outside_masks(text, found)
    }

    /// [`Self::all`] for a text whose evident secrets were collected into `own`.
    pub fn all_with(self, own: &KnownSecrets, text: &[u8], is_cut: bool) -> Vec<Range<usize>> {
        match own.is_empty() {
            true => self.copies(text, is_cut),
            false => self.all(text, is_cut, TextSyntax::Data),
        }
    }

    pub fn all(self, text: &[u8], is_cut: bool, syntax: TextSyntax) -> Vec<Range<usize>> {
        merged([self.evident(text, syntax), self.copies(text, is_cut)].concat())
    }

    /// In code, a secret that is a plain word may also be a name.
    pub fn literals(self, code: &[u8]) -> Vec<Range<usize>> {
        let cut = code.strip_suffix("…".as_bytes());
        let mut copies = self.copies(cut.unwrap_or(code), cut.is_some());
        copies.retain(|copy| is_quoted(code, copy) || Secrecy::IfMixed.covers(&code[copy.clone()]));
        merged([self.evident(code, TextSyntax::Code), copies].concat())
    }
}

/// Merged, less those that lie in a mask: masking a text again changes nothing.
fn outside_masks(text: &[u8], mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    if !found.is_empty() {
        let masks: Vec<_> = mask::ranges(text).collect();
        found.retain(|secret| {
            let next = masks.get(masks.partition_point(|mask| mask.end <= secret.start));
            next.is_none_or(|mask| secret.end <= mask.start)
        });
    }
    merged(found)
}

fn is_quoted(text: &[u8], range: &Range<usize>) -> bool {
    let is_quote = |byte: &u8| b"\"'".contains(byte);
    text[..range.start].last().is_some_and(is_quote) && text.get(range.end).is_some_and(is_quote)
}

/// In order, with those that touch as one.
pub(super) fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, earlier| {
        let touches = next.start <= earlier.end;
        earlier.end = if touches { earlier.end.max(next.end) } else { earlier.end };
        touches
    });
    ranges
}

/// An output that was cut keeps its digest, since its end is not known. A whole one stays whole.
pub(super) fn replace_in(output: &mut Output, masks: Vec<(Range<usize>, String)>) {
    if let Cow::Owned(start) = mask::replaced(&output.start, masks) {
        let digest = if output.is_cut() { output.digest } else { Digest::of(&start) };
        let length = output.length - output.start.len() as u64 + start.len() as u64;
        *output = Output { start, length, digest };
    }
}
