//! A text's shape: how it starts and ends, and the marks between its words and numbers.

use crate::facts::tokens::{form, form_in_words, tokens};
use crate::facts::{FactFamily, FactSink, FactWords, RunView, shown_text};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("shape", observe);

const LONGEST_SHAPE: usize = 10;

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut shape = String::new();
    view.each_part(|part, variable| {
        for text in part.texts().filter(|text| !text.is_empty()) {
            let was =
                |words: String| FactWords::was(part.subject(), words).example(shown_text(text));
            let forms = tokens(text).map(form);
            let ends = [("starting", forms.clone().next()), ("ending", forms.clone().last())];
            for (end, form) in ends.into_iter().filter_map(|(end, form)| Some((end, form?))) {
                sink.holds(variable, (end, " ", form), || {
                    was(format!("text {end} with {}", form_in_words(form)))
                        .hedged_if(end == "ending")
                });
            }
            let mut seen = 0u128;
            for form in forms.clone() {
                let bit = form.bytes().next().and_then(|byte| 1u128.checked_shl(byte.into()));
                let is_new = bit.is_none_or(|bit| seen & bit == 0);
                seen |= bit.unwrap_or(0);
                if is_new {
                    sink.holds(variable, ("has ", form), || {
                        was(format!("text with {}", form_in_words(form)))
                    });
                }
            }
            shape.clear();
            shape.extend(forms.take(LONGEST_SHAPE + 1));
            if shape.len() <= LONGEST_SHAPE {
                sink.holds(variable, ("is ", shape.as_str()), || {
                    was(format!("text of the form {shape:?}")).hedged()
                });
            }
        }
    });
}
