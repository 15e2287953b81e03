//! The way back from a mask to its secret.

use std::borrow::Cow;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::mask::{Mask, MaskTag, is_in, masks, replaced, tag, variable_value};
use crate::{Output, Redaction};

/// Each guess at a secret takes a slow hash.
const MOST_WRONG_GUESSES: usize = 48;

/// Puts back each secret that is in the environment or in one of the `sources`. A guess counts
/// only if it has the mask's tag, so a mask becomes its own secret or stays.
pub fn revealed<'t>(text: &'t [u8], sources: &[&[u8]]) -> Cow<'t, [u8]> {
    let masks: Vec<_> = masks(text).collect();
    let mut guesser = SecretGuesser { secrets: FxHashMap::default(), wrong_guesses: 0 };
    let mut cursors = vec![0; sources.len()];
    let mut secrets = Vec::new();
    for (index, (range, mask)) in masks.iter().enumerate() {
        let previous = index.checked_sub(1).map_or(0, |previous| masks[previous].0.end);
        let next = masks.get(index + 1).map_or(text.len(), |(next, _)| next.start);
        let [before, after] = [previous..range.start, range.end..next]
            .map(|between| text.get(between).unwrap_or_default());
        let secret = match *mask {
            Mask::Anonymous => None,
            Mask::Variable(name) => variable_value(name).map(<[u8]>::to_vec),
            Mask::Tagged(wanted) => sources.iter().zip(&cursors).find_map(|(source, &cursor)| {
                guesser.find(wanted, [before, after], &source[cursor..], source)
            }),
        };
        for (source, cursor) in sources.iter().zip(&mut cursors) {
            let passed = [before, secret.as_deref().unwrap_or(&text[range.clone()])].concat();
            *cursor += if source[*cursor..].starts_with(&passed) { passed.len() } else { 0 };
        }
        secrets.extend(secret.map(|secret| (range.clone(), secret)));
    }
    replaced(text, secrets)
}

/// [`revealed`] for an output. One that was cut has the digest of the real one anyway.
pub fn revealed_output<'o>(output: &'o Output, sources: &[&[u8]]) -> Cow<'o, Output> {
    match revealed(&output.start, sources) {
        Cow::Owned(start) if !output.is_cut() => Cow::Owned(Output::of(&start)),
        _ => Cow::Borrowed(output),
    }
}

struct SecretGuesser {
    secrets: FxHashMap<MaskTag, Vec<u8>>,
    wrong_guesses: usize,
}

impl SecretGuesser {
    /// Tries what has the same text around it, then what looks like a secret, and then what has
    /// the same byte on each side. `unread` is the end of `source` that may start with `before`.
    fn find(
        &mut self,
        wanted: MaskTag,
        [before, after]: [&[u8]; 2],
        unread: &[u8],
        source: &[u8],
    ) -> Option<Vec<u8>> {
        if self.secrets.contains_key(&wanted) || self.wrong_guesses >= MOST_WRONG_GUESSES {
            return self.secrets.get(&wanted).cloned();
        }
        let between = |before_length: usize, after_length: usize| {
            let before = &before[before.len().saturating_sub(before_length)..];
            let after = &after[..after.len().min(after_length)];
            let starts = unread.find_iter(before).take(if before.is_empty() { 1 } else { 16 });
            starts.flat_map(move |start| {
                let rest = &unread[start + before.len()..];
                let ends = rest.find_iter(after).take(if after.is_empty() { 0 } else { 2 });
                ends.chain(after.is_empty().then_some(rest.len())).map(move |end| &rest[..end])
            })
        };
        let evident = std::iter::once_with(|| Redaction::standard().secrets_in(source));
        let guesses = (between(usize::MAX, 32).chain(between(8, 4)))
            .chain(evident.flatten().map(|range| &source[range]))
            .chain([source.trim_ascii()])
            .chain(between(1, 1))
            .filter(|guess| !guess.is_empty() && !is_in(guess));
        for guess in guesses {
            let is_new = self.secrets.insert(tag(guess), guess.to_vec()).is_none();
            let is_right = self.secrets.contains_key(&wanted);
            self.wrong_guesses += usize::from(is_new && !is_right);
            if is_right || self.wrong_guesses >= MOST_WRONG_GUESSES {
                break;
            }
        }
        self.secrets.get(&wanted).cloned()
    }
}
