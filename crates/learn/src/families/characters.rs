//! A text had a character of some class, or something else that code often overlooks.

use unicode_general_category::get_general_category;

use crate::facts::tokens::tokens;
use crate::facts::{FactFamily, FactSink, FactWords, RunView, shown_text};

pub(super) static FAMILY: FactFamily =
    FactFamily::sampled("characters", observe).with_weight(1.9).with_edge_cases(&[
        "a capital after a small letter",
        "a character beyond ASCII",
        "a character beyond U+FFFF",
        "a control character",
        "only white space",
        "white space at an end",
        "a leading zero",
    ]);

const MOST_TOKENS: usize = 200;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        for text in part.texts().filter(|text| !text.is_empty()) {
            let has = |words: &str| {
                FactWords::was(part.subject(), format!("text with {words}"))
                    .example(shown_text(text))
            };
            for words in properties(text) {
                sink.holds(variable, words, || match words {
                    "a control character" => has(words)
                        .negated_as("text with a control character other than a line break"),
                    "a leading zero" | "a trailing zero" => {
                        has(&format!("digits that have {words}"))
                            .negated_as(format!("text with several digits that have {words}"))
                            .hedged_if(words == "a trailing zero")
                    }
                    "capitals only" => has("capitals and no small letter").hedged(),
                    "only white space" | "white space at an end" => has(words).hedged(),
                    _ => has(words),
                });
            }
            if text.is_ascii() {
                continue;
            }
            let mut before = "the start";
            for character in text.chars() {
                let category = get_general_category(character).abbreviation();
                if !character.is_ascii() {
                    sink.holds(variable, category, || {
                        has(&format!("a character beyond ASCII of Unicode category {category}"))
                    });
                    let block = i64::from(u32::from(character) >> 8);
                    sink.holds(variable, block, || {
                        let first = (block << 8).max(0x80);
                        has(&format!("one of U+{first:04X} to U+{block:02X}FF"))
                    });
                    sink.holds(variable, (category, " after ", before), || {
                        let what = format!("of Unicode category {category} after {before}");
                        has(&format!("a character beyond ASCII {what}"))
                    });
                }
                before = category;
            }
        }
    });
}

fn properties(text: &str) -> impl Iterator<Item = &'static str> {
    let any_token = |test: fn(&str) -> bool| tokens(text).take(MOST_TOKENS).any(test);
    let (upper, lower) = (text.contains(char::is_uppercase), text.contains(char::is_lowercase));
    let is_control = |character: char| character.is_control() && character != '\n';
    let has_zero = text.contains('0');
    [
        (upper, "a capital"),
        (lower, "a small letter"),
        (upper && !lower, "capitals only"),
        (upper && lower && any_token(has_inner_capital), "a capital after a small letter"),
        (!text.is_ascii(), "a character beyond ASCII"),
        (text.contains(|character| character > '\u{ffff}'), "a character beyond U+FFFF"),
        (text.contains(is_control), "a control character"),
        (text.trim().is_empty(), "only white space"),
        (text.trim() != text, "white space at an end"),
        (has_zero && any_token(|run| run.len() > 1 && run.starts_with('0')), "a leading zero"),
        (has_zero && any_token(|run| run.len() > 1 && run.ends_with('0')), "a trailing zero"),
    ]
    .into_iter()
    .filter_map(|(holds, words)| holds.then_some(words))
}

fn has_inner_capital(word: &str) -> bool {
    word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}
