//! The secrets that have been seen, and their copies in a text.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};
use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::escapes::{self, Escaping};
use super::names::{SHORTEST_SECRET, is_placeholder};

/// A shorter secret inside a longer word or number is there by chance.
const SHORTEST_INSIDE_A_WORD: usize = 8;
/// As when a JSON text is printed as a string.
const MOST_NESTED_ESCAPINGS: usize = 2;
/// Looking for more, one by one, would take longer than undoing the escapes.
const MOST_PLAIN_STRETCHES: usize = 32;
/// How far before the end of a cut text a secret may start that has not come to its plain stretch.
const CUT_END: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct KnownSecrets {
    /// Each with the number of further bytes that a probe did not read.
    secrets: BTreeMap<Vec<u8>, usize>,
    starts: FxHashSet<[u8; SHORTEST_SECRET]>,
    has_a_number: bool,
    /// The bytes of any secret that a program may print as escapes.
    escapable: FxHashSet<u8>,
    /// Of each secret with such bytes, the longest stretch without any. Every copy has it.
    plain_stretches: FxHashSet<Vec<u8>>,
}

impl KnownSecrets {
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    pub fn has(&self, secret: &[u8]) -> bool {
        self.secrets.contains_key(secret)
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

    /// Also adds what it stands for, since it may have been found with escapes.
    pub fn add(&mut self, secret: &[u8], unread: usize) {
        let secret = if unread == 0 { secret.trim_ascii() } else { secret };
        if self.secrets.contains_key(secret) {
            return;
        }
        self.insert(secret.to_vec(), unread);
        if secret.iter().copied().any(escapes::may_be_escaped) {
            let plain = Escaping::ALL.map(|escaping| escaping.undo(secret, false, |_| true));
            for plain in plain.into_iter().flatten().filter(|plain| !is_placeholder(&plain.text)) {
                self.insert(plain.text, unread);
            }
        }
    }

    fn insert(&mut self, secret: Vec<u8>, unread: usize) {
        if let Some(&start) = secret.first_chunk() {
            self.starts.insert(start);
            self.escapable.extend(secret.iter().filter(|&&byte| escapes::may_be_escaped(byte)));
            let stretches = secret.split(|&byte| escapes::may_be_escaped(byte));
            let longest = stretches.max_by_key(|stretch| stretch.len());
            self.plain_stretches
                .extend(longest.filter(|stretch| stretch.len() < secret.len()).map(Vec::from));
            self.has_a_number |=
                secret.iter().all(|byte| byte.is_ascii_digit() || b"-.".contains(byte));
            self.secrets.entry(secret).or_insert(unread);
        }
    }

    /// A text that `is_cut` may end in the start of a secret.
    pub fn find(&self, text: &[u8], is_cut: bool, found: &mut Vec<Range<usize>>) {
        self.find_as_written(text, is_cut, found);
        if self.escapable.is_empty() || !text.iter().any(|&byte| escapes::may_start_escape(byte)) {
            return;
        }
        let may_have_a_copy = self.plain_stretches.len() > MOST_PLAIN_STRETCHES
            || self.plain_stretches.iter().any(|stretch| text.contains_str(stretch));
        let start = match (may_have_a_copy, is_cut) {
            (true, _) => 0,
            (false, true) => text.len().saturating_sub(CUT_END),
            (false, false) => return,
        };
        let copies = self.escaped_copies(&text[start..], is_cut, MOST_NESTED_ESCAPINGS);
        found.extend(copies.into_iter().map(|copy| start + copy.start..start + copy.end));
    }

    fn escaped_copies(&self, text: &[u8], is_cut: bool, depth: usize) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if depth == 0 {
            return found;
        }
        let matters =
            |byte: u8| self.escapable.contains(&byte) || depth > 1 && b"\\%&".contains(&byte);
        for escaping in Escaping::ALL {
            let Some(plain) = escaping.undo(text, is_cut, matters) else { continue };
            let mut copies = self.escaped_copies(&plain.text, is_cut, depth - 1);
            self.find_as_written(&plain.text, is_cut, &mut copies);
            found.extend(copies.into_iter().map(|copy| plain.original(copy)));
        }
        found
    }

    fn find_as_written(&self, text: &[u8], is_cut: bool, found: &mut Vec<Range<usize>>) {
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
        let is_word = |pair: &[u8]| pair.iter().all(u8::is_ascii_alphanumeric);
        let is_inside_a_word = |at: usize| at > 0 && text.get(at - 1..=at).is_some_and(is_word);
        let mut rest = whole;
        while rest.len() >= SHORTEST_SECRET {
            let (secret, &unread) =
                self.secrets.range::<[u8], _>((Unbounded, Included(rest))).next_back()?;
            let shared = secret.iter().zip(rest).take_while(|(a, b)| a == b).count();
            if shared < secret.len() {
                rest = &rest[..shared];
            } else if shared < SHORTEST_INSIDE_A_WORD
                && (is_inside_a_word(start) && !escapes::ends_in_escape(&text[..start])
                    || is_inside_a_word(start + shared))
            {
                rest = &rest[..shared - 1];
            } else {
                return Some(shared.saturating_add(unread).min(whole.len()));
            }
        }
        None
    }
}
