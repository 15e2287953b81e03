//! The parts of a text: its tokens, and the pieces between its separators.

use std::ops::Range;

pub(crate) type Span = Range<usize>;

/// Runs of letters, runs of digits, and every other character alone.
pub(crate) fn tokens(text: &str) -> Vec<Span> {
    let sort = |it: char| (it.is_ascii_digit(), it.is_alphabetic() || it == '_');
    let (mut tokens, mut last) = (Vec::<Span>::new(), (false, false));
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        match tokens.last_mut() {
            Some(token) if last != (false, false) && sort(character) == last => token.end = end,
            _ => tokens.push(at..end),
        }
        last = sort(character);
    }
    tokens
}

pub(crate) fn is_number(token: &str) -> bool {
    !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(char::is_alphabetic)
}

/// Those that the text has, of the marks that commonly stand between the items of a list.
pub(crate) fn separators(text: &str) -> Vec<&'static str> {
    let all = ["\n\n", "\n", ";", ", ", ",", " ", "\t", "/", "|", "&", ".", ":", "-"];
    all.into_iter().filter(|separator| text.contains(separator)).collect()
}

pub(crate) fn pieces(text: &str, separator: &str) -> Vec<Span> {
    let mut start = 0;
    let span = |piece: &str| {
        let span = start..start + piece.len();
        start = span.end + separator.len();
        span
    };
    text.split(separator).map(span).collect()
}

/// What to cut out so that a list loses these items, and one separator for each.
pub(crate) fn with_separator(items: &[Span], gone: Range<usize>) -> Span {
    match (items[..gone.start].last(), items.get(gone.end)) {
        (_, Some(next)) => items[gone.start].start..next.start,
        (Some(before), None) => before.end..items[gone.end - 1].end,
        (None, None) => items[0].start..items[gone.end - 1].end,
    }
}

/// The text less the line breaks at its end, which edits leave alone.
pub(crate) fn body(text: &str) -> &str {
    text.trim_end_matches(['\r', '\n'])
}
