//! A text had a capital, a digit or one mark somewhere before another mark.
//!
//! Marks divide a text into fields, so this says which field held what.

use crate::facts::tokens::form_in_words;
use crate::facts::{FactFamily, FactSink, FactWords, RunView, shown_text};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("order", observe);

const MOST_TEXTS: usize = 8;
const LONGEST_TEXT: usize = 80;
const MOST_SORTS: usize = 8;

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut sorts = Vec::new();
    view.each_part(|part, variable| {
        let texts = part.texts().filter(|text| (2..=LONGEST_TEXT).contains(&text.len()));
        for text in texts.take(MOST_TEXTS) {
            sorts.clear();
            for sort in text.chars().filter_map(sort) {
                if sorts.contains(&sort) || sorts.len() == MOST_SORTS {
                    continue;
                }
                for &earlier in sorts.iter().filter(|_| !sort.is_alphanumeric()) {
                    sink.holds(variable, (earlier, " before ", sort), || {
                        let (earlier, mark) = (in_words(earlier), in_words(sort));
                        let what = format!("text with {earlier} before its first {mark}");
                        FactWords::was(part.subject(), what).example(shown_text(text))
                    });
                }
                sorts.push(sort);
            }
        }
    });
}

/// Small letters are everywhere, and so tell nothing.
fn sort(character: char) -> Option<char> {
    match character {
        '0'..='9' => Some('9'),
        _ if character.is_uppercase() => Some('A'),
        _ if character.is_alphanumeric() => None,
        mark => Some(mark),
    }
}

fn in_words(sort: char) -> String {
    if sort == 'A' { "a capital".to_owned() } else { form_in_words(&sort.to_string()) }
}
