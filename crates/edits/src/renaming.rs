//! An edit that changes a word or a number wherever it occurs, so that what matched still does.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::numbers;
use crate::pieces::{Span, is_number, is_word, tokens};
use crate::splice::Splice;
use crate::stock::Stock;

/// Only the `parts` of the text are changed. Gives the old token too. None if none occurs twice.
pub(crate) fn edit<'t>(
    text: &'t str,
    parts: &[Span],
    stock: &Stock,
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
    let mut repeated: Vec<_> = occurrences.into_iter().filter(|it| it.1.len() > 1).collect();
    repeated.sort_unstable_by_key(|it| it.0);
    let (old, spans) = random.choice(repeated)?;
    let new = match is_number(old) {
        true => numbers::edit(old, &stock.numbers, random)?.1.apply(old.as_bytes()),
        false => {
            (0..random.usize(1..=old.len().min(12) + 2)).map(|_| random.u8(b'a'..=b'z')).collect()
        }
    };
    let gaps = spans.windows(2).map(|pair| &text.as_bytes()[pair[0].end..pair[1].start]);
    let with: Vec<_> = gaps.flat_map(|gap| [gap, &new].concat()).collect();
    Some((old, Splice::new(spans[0].start..spans[spans.len() - 1].end, [new, with].concat())))
}
