//! Edits of a text: of its pieces, words, tokens, characters and numbers.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::dictionary::EditDictionary;
use crate::spans::{Span, is_number, is_word, pieces, separators, tokens, with_separator};
use crate::splice::{Edit, Splice};

/// How far apart, in tokens, the two ends of an exchanged passage may be.
const LONGEST_PASSAGE: usize = 16;
const ODD_CHARACTERS: [char; 8] = ['é', 'ß', '中', '😀', '\u{301}', '\\', '"', '\t'];

/// `donor` is a text that plays the same part. None when the edit that was drawn does not apply.
pub(crate) fn edit_text(
    text: &str,
    donor: &str,
    dict: &EditDictionary,
    random: &mut Rng,
) -> Option<Edit> {
    match random.u8(..24) {
        0..=7 => edit_number(text, &dict.numbers, random),
        8..=13 => edit_piece(text, donor, random),
        14..=16 => edit_word(text, donor, dict, random),
        17..=20 => edit_tokens(text, donor, dict, random),
        21 | 22 => cross_over(text, donor, random),
        _ => edit_character(text, random),
    }
}

fn edit_piece(text: &str, donor: &str, random: &mut Rng) -> Option<Edit> {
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

fn edit_word(text: &str, donor: &str, dict: &EditDictionary, random: &mut Rng) -> Option<Edit> {
    let words = |text: &str| {
        Vec::from_iter(tokens(text).into_iter().filter(|span| is_word(&text[span.clone()])))
    };
    let span = random.choice(words(text))?;
    let word = &text[span.clone()];
    let (operator, new) = match random.u8(..8) {
        0..=2 => ("known word", donor[random.choice(words(donor))?].to_owned()),
        3 | 4 => {
            let known = random.choice(&dict.words).filter(|known| is_word(known))?;
            ("word of the program", known.clone())
        }
        5 | 6 => ("new word", (0..new_length(word, random)).map(|_| random.lowercase()).collect()),
        _ if word == word.to_lowercase() => ("case", word.to_uppercase()),
        _ => ("case", word.to_lowercase()),
    };
    Some((operator, Splice::new(span, new)))
}

/// Of a word that takes the place of this one.
fn new_length(word: &str, random: &mut Rng) -> usize {
    random.usize(1..=word.len().min(12) + 2)
}

fn edit_tokens(text: &str, donor: &str, dict: &EditDictionary, random: &mut Rng) -> Option<Edit> {
    let (own, theirs) = (tokens(text), tokens(donor));
    let mut run = |tokens: &[Span]| {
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
        _ => ("insert a literal", Splice::insertion(at, random.choice(&dict.words)?.as_str())),
    })
}

/// What stands between two tokens gives way to what stands between the same two in the donor.
fn cross_over(text: &str, donor: &str, random: &mut Rng) -> Option<Edit> {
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

fn edit_character(text: &str, random: &mut Rng) -> Option<Edit> {
    let (at, old) = random.choice(Vec::from_iter(text.char_indices()))?;
    let span = at..at + old.len_utf8();
    let (operator, new) = match random.u8(..4) {
        0 => return Some(("drop a character", Splice::removal(span))),
        1 => ("odd character", *random.choice(&ODD_CHARACTERS)?),
        2 => ("any character", random.char('!'..='~')),
        _ => ("nearby character", char::from_u32(u32::from(old) ^ random.u32(1..16))?),
    };
    Some((operator, Splice::new(span, new.to_string())))
        .filter(|_| !new.is_control() || new == '\t')
}

pub(crate) const NUMBER_OPERATORS: [&str; 9] =
    ["sign", "digit", "same width", "step", "nearby", "scale", "zero or one", "constant", "power"];

/// `constants` are numbers that the program knows. None if the text has no digit.
pub(crate) fn edit_number(text: &str, constants: &[u128], random: &mut Rng) -> Option<Edit> {
    let mut numbers = tokens(text);
    numbers.retain(|span| is_number(&text[span.clone()]));
    let span = random.choice(numbers)?;
    let (before, digits) = (&text[..span.start], &text[span.clone()]);
    let starts_a_number =
        |prefix: &str| !prefix.ends_with(|last: char| last.is_alphanumeric() || last == '.');
    let value = digits.parse::<u128>().ok().filter(|&value| value < 1 << 100);
    let constant = random.choice(constants).copied().filter(|&constant| constant < 1 << 26);
    let (operator, new) = match random.u8(..20) {
        0 | 1 => {
            return match before.strip_suffix('-') {
                Some(rest) if starts_a_number(rest) => {
                    Some(("sign", Splice::removal(rest.len()..span.start)))
                }
                _ => starts_a_number(before).then(|| ("sign", Splice::insertion(span.start, "-"))),
            };
        }
        2..=4 => {
            let at = random.usize(span);
            return Some(("digit", Splice::new(at..at + 1, [random.u8(b'0'..=b'9')])));
        }
        5..=7 => {
            let least = value.and(10_u128.checked_pow(digits.len() as u32 - 1))?;
            let low = if digits.len() == 1 || digits.starts_with('0') { 0 } else { least };
            ("same width", random.u128(low..least.checked_mul(10)?))
        }
        8..=11 => {
            let step = if random.bool() { 1 } else { random.u128(1..=12) };
            ("step", if random.bool() { value? + step } else { value?.checked_sub(step)? })
        }
        12 | 13 => ("nearby", random.u128(..=2 * value? + 1)),
        14..=16 => {
            let factor = *random.choice(&[2, 10, 10, 1000, constant.unwrap_or(3).max(2)])?;
            let part = random.u128(..factor) * u128::from(random.bool());
            ("scale", if random.bool() { value? * factor + part } else { value? / factor })
        }
        17 => ("zero or one", random.u128(..2)),
        18 => ("constant", (constant? + random.u128(..3)).checked_sub(1)?),
        _ => {
            let base = if random.bool() { 2 } else { 10_u128 };
            ("power", base.pow((value? + 1).ilog(base) + random.u32(..2)) + random.u128(..3) - 1)
        }
    };
    // Two digits may well be a field of a date or a time.
    let is_padded = digits.len() > 1 && digits.starts_with('0')
        || digits.len() == 2
            && before.ends_with(['-', ':', 'T'])
            && !starts_a_number(&before[..before.len() - 1]);
    let width = if is_padded { digits.len() } else { 1 };
    Some((operator, Splice::new(span, format!("{new:0width$}"))))
}

/// Changes a word or a number wherever it occurs in the `parts`, so that what matched still does.
/// Gives the old token too. None if none occurs twice.
pub(crate) fn rename_token<'t>(
    text: &'t str,
    parts: &[Span],
    dict: &EditDictionary,
    random: &mut Rng,
) -> Option<(&'t str, Splice)> {
    let mut occurrences = FxHashMap::<&str, Vec<Span>>::default();
    for part in parts {
        for span in tokens(&text[part.clone()]) {
            let span = part.start + span.start..part.start + span.end;
            let token = &text[span.clone()];
            // After a backslash, its first letter may be an escape.
            if (is_word(token) || is_number(token)) && !text[..span.start].ends_with('\\') {
                occurrences.entry(token).or_default().push(span);
            }
        }
    }
    let mut repeated: Vec<_> =
        occurrences.into_iter().filter(|(_, spans)| spans.len() > 1).collect();
    repeated.sort_unstable_by_key(|&(token, _)| token);
    let (old, spans) = random.choice(repeated)?;
    let new = match is_number(old) {
        true => edit_number(old, &dict.numbers, random)?.1.apply(old.as_bytes()),
        false => (0..new_length(old, random)).map(|_| random.u8(b'a'..=b'z')).collect(),
    };
    let gaps = spans.windows(2).map(|pair| &text.as_bytes()[pair[0].end..pair[1].start]);
    let with: Vec<_> = gaps.flat_map(|gap| [gap, &new].concat()).collect();
    Some((old, Splice::new(spans[0].start..spans[spans.len() - 1].end, [new, with].concat())))
}
