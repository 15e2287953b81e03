//! Edits of a text, by its pieces, tokens and characters.

use fastrand::Rng;

use crate::numbers;
use crate::pieces::{is_word, pieces, separators, tokens, with_separator};
use crate::splice::{Edit, Splice};
use crate::stock::Stock;

/// How far apart, in tokens, the two ends of an exchanged passage may be.
const LONGEST_PASSAGE: usize = 16;
const ODD_CHARACTERS: [char; 8] = ['é', 'ß', '中', '😀', '\u{301}', '\\', '"', '\t'];

/// `donor` is a text that plays the same part. None when the edit that was drawn does not apply.
pub(crate) fn edit(text: &str, donor: &str, stock: &Stock, random: &mut Rng) -> Option<Edit> {
    match random.u8(..24) {
        0..=7 => numbers::edit(text, &stock.numbers, random),
        8..=13 => of_a_piece(text, donor, random),
        14..=16 => of_a_word(text, donor, stock, random),
        17..=20 => of_tokens(text, donor, stock, random),
        21 | 22 => of_a_passage(text, donor, random),
        _ => of_a_character(text, random),
    }
}

fn of_a_piece(text: &str, donor: &str, random: &mut Rng) -> Option<Edit> {
    let known = if random.u8(..4) == 0 { donor } else { text };
    let separator = random.choice(separators(known))?;
    let own = pieces(text, separator);
    let at = random.usize(..own.len());
    let (span, theirs) = (own[at].clone(), &donor[random.choice(pieces(donor, separator))?]);
    let piece = &text[span.clone()];
    Some(match random.u8(..7) {
        0 | 1 => ("drop a piece", Splice::removal(with_separator(&own, at..at + 1))),
        2 => ("repeat a piece", Splice::insertion(span.end, [separator, piece].concat())),
        3 => {
            let next = own.get(at + 1)?.clone();
            let swapped = [&text[next.clone()], separator, piece].concat();
            ("swap pieces", Splice::new(span.start..next.end, swapped))
        }
        4 => ("replace a piece", Splice::new(span, theirs)),
        5 => ("append a piece", Splice::insertion(span.end, [separator, theirs].concat())),
        _ => ("prepend a piece", Splice::insertion(span.start, [theirs, separator].concat())),
    })
}

fn of_a_word(text: &str, donor: &str, stock: &Stock, random: &mut Rng) -> Option<Edit> {
    let words = |text: &str| {
        Vec::from_iter(tokens(text).into_iter().filter(|it| is_word(&text[it.clone()])))
    };
    let span = random.choice(words(text))?;
    let word = &text[span.clone()];
    let (way, new) = match random.u8(..8) {
        0..=2 => ("known word", donor[random.choice(words(donor))?].to_owned()),
        3 | 4 => {
            let known = random.choice(&stock.words).filter(|it| is_word(it))?;
            ("word of the program", known.clone())
        }
        5 | 6 => (
            "new word",
            (0..random.usize(1..=word.len().min(12) + 2)).map(|_| random.lowercase()).collect(),
        ),
        _ if word == word.to_lowercase() => ("case", word.to_uppercase()),
        _ => ("case", word.to_lowercase()),
    };
    Some((way, Splice::new(span, new)))
}

fn of_tokens(text: &str, donor: &str, stock: &Stock, random: &mut Rng) -> Option<Edit> {
    let (own, theirs) = (tokens(text), tokens(donor));
    let mut run = |tokens: &[std::ops::Range<usize>]| {
        let first = random.choice(0..tokens.len())?;
        let more = if random.bool() { 0 } else { random.usize(..3) };
        Some(tokens[first].start..tokens[(first + more).min(tokens.len() - 1)].end)
    };
    let (span, known) = (run(&own).unwrap_or(0..0), run(&theirs).map(|span| &donor[span]));
    let at = if random.bool() { span.start } else { span.end };
    Some(match random.u8(..8) {
        0..=2 => ("drop tokens", Splice::removal(span)),
        3 | 4 => ("replace tokens", Splice::new(span, known?)),
        5 | 6 => ("insert tokens", Splice::insertion(at, known?)),
        _ => ("insert a literal", Splice::insertion(at, random.choice(&stock.words)?.as_str())),
    })
}

/// What stands between two tokens gives way to what stands between the same two in the donor.
fn of_a_passage(text: &str, donor: &str, random: &mut Rng) -> Option<Edit> {
    let (own, theirs) = (tokens(text), tokens(donor));
    let first = random.choice(0..own.len())?;
    let last = random.choice(first + 1..own.len().min(first + LONGEST_PASSAGE))?;
    let is_like = |at: usize, own_at: usize| donor[theirs[at].clone()] == text[own[own_at].clone()];
    let start =
        random.choice(Vec::from_iter((0..theirs.len()).filter(|&at| is_like(at, first))))?;
    let ends = start + 1..theirs.len().min(start + LONGEST_PASSAGE);
    let end = random.choice(Vec::from_iter(ends.filter(|&at| is_like(at, last))))?;
    let passage = &donor[theirs[start].end..theirs[end].start];
    Some(("passage", Splice::new(own[first].end..own[last].start, passage)))
}

fn of_a_character(text: &str, random: &mut Rng) -> Option<Edit> {
    let (at, old) = random.choice(Vec::from_iter(text.char_indices()))?;
    let span = at..at + old.len_utf8();
    let (way, new) = match random.u8(..4) {
        0 => return Some(("drop a character", Splice::removal(span))),
        1 => ("odd character", *random.choice(&ODD_CHARACTERS)?),
        2 => ("any character", random.char('!'..='~')),
        _ => ("nearby character", char::from_u32(u32::from(old) ^ random.u32(1..16))?),
    };
    Some((way, Splice::new(span, new.to_string()))).filter(|_| !new.is_control() || new == '\t')
}
