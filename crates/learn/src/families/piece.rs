//! A text had some word or number in it, or two marks side by side.

use crate::facts::tokens::{form, tokens};
use crate::facts::{FactFamily, FactSink, FactWords, RunView, shown_text};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("piece", observe);

/// Of the program's texts only the start counts: the long ones are mostly the input again.
const MOST_TOKENS: usize = 24;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        let most = if part.is_in_document() { usize::MAX } else { MOST_TOKENS };
        for text in part.texts() {
            let has = |piece: String| {
                FactWords::was(part.subject(), format!("text with {piece}"))
                    .example(shown_text(text))
            };
            let mut before = None;
            for token in tokens(text).take(most).filter(|token| token.len() < text.len()) {
                let now = form(token);
                if now != token {
                    sink.holds(variable, ('"', token), || {
                        has(format!("{token:?}"))
                            .negated_as(format!("text with the token {token:?} among others"))
                    });
                }
                if let Some(before) = before.replace(now) {
                    sink.holds(variable, ('~', before, now), || {
                        has(format!("a piece of the form {:?}", [before, now].concat()))
                    });
                }
            }
        }
    });
}
