//! The secrets that have been seen, and their copies in a text.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};
use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::names::SHORTEST_SECRET;

/// A shorter secret inside a longer word or number is there by chance.
const SHORTEST_INSIDE_A_WORD: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct KnownSecrets {
    /// Each with the number of further bytes that a probe did not read.
    secrets: BTreeMap<Vec<u8>, usize>,
    starts: FxHashSet<[u8; SHORTEST_SECRET]>,
    has_a_number: bool,
}

impl KnownSecrets {
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// Whether one could be the digits of a number.
    pub fn has_a_number(&self) -> bool {
        self.has_a_number
    }

    /// Gives those that are new.
    pub fn extend(&mut self, other: Self) -> Vec<Vec<u8>> {
        let mut new = Vec::from_iter(other.secrets);
        new.retain(|(secret, _)| !self.secrets.contains_key(secret));
        new.iter().for_each(|(secret, unread)| self.insert(secret.clone(), *unread));
        new.into_iter().map(|(secret, _)| secret).collect()
    }

    /// Also adds the ways in which JSON and a URL write it.
    pub fn add(&mut self, secret: &[u8], unread: usize) {
        let secret = if unread == 0 { secret.trim_ascii() } else { secret };
        self.insert(secret.to_vec(), unread);
        if !secret.iter().all(u8::is_ascii_alphanumeric) {
            let escaped = secret.replace("\\", r"\\").replace("\"", "\\\"").replace("\n", r"\n");
            self.insert(escaped, unread);
            self.insert(secret.replace("\\\"", "\"").replace(r"\\", "\\"), unread);
            let percent_encoded = secret.iter().flat_map(|&byte| {
                match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
                    true => vec![byte],
                    false => format!("%{byte:02X}").into_bytes(),
                }
            });
            self.insert(percent_encoded.collect(), unread);
        }
    }

    fn insert(&mut self, secret: Vec<u8>, unread: usize) {
        if let Some(&start) = secret.first_chunk() {
            self.starts.insert(start);
            self.has_a_number |=
                secret.iter().all(|byte| byte.is_ascii_digit() || b"-.".contains(byte));
            self.secrets.entry(secret).or_insert(unread);
        }
    }

    /// A text that `is_cut` may end in the start of a secret.
    pub fn find(&self, text: &[u8], is_cut: bool, found: &mut Vec<Range<usize>>) {
        let mut start = 0;
        while let Some(first) = text[start..].first_chunk().filter(|_| !self.is_empty()) {
            let length = self.starts.contains(first).then(|| self.length(text, start, is_cut));
            found.extend(length.flatten().map(|length| start..start + length));
            start += length.flatten().unwrap_or(1);
        }
    }

    /// Of the longest secret that starts here.
    fn length(&self, text: &[u8], start: usize, is_cut: bool) -> Option<usize> {
        let whole = &text[start..];
        let mut longer = self.secrets.range::<[u8], _>((Included(whole), Unbounded));
        if is_cut && longer.next().is_some_and(|(secret, _)| secret.starts_with(whole)) {
            return Some(whole.len());
        }
        let is_inside_a_word = |at: usize| {
            at > 0
                && text
                    .get(at - 1..=at)
                    .is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        };
        let mut rest = whole;
        while rest.len() >= SHORTEST_SECRET {
            let (secret, &unread) =
                self.secrets.range::<[u8], _>((Unbounded, Included(rest))).next_back()?;
            let shared = secret.iter().zip(rest).take_while(|(a, b)| a == b).count();
            if shared < secret.len() {
                rest = &rest[..shared];
            } else if shared < SHORTEST_INSIDE_A_WORD
                && (is_inside_a_word(start) || is_inside_a_word(start + shared))
            {
                rest = &rest[..shared - 1];
            } else {
                return Some(shared.saturating_add(unread).min(whole.len()));
            }
        }
        None
    }
}
