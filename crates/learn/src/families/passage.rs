//! What of the input reached the output, what was lost, and what was added.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::facts::tokens::{form, form_in_words, tokens};
use crate::facts::{FactFamily, FactSink, FactWords, RunDocument, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("passage", observe);

fn observe(view: &RunView, sink: &mut FactSink) {
    let [input, output] = view.documents;
    if input.size == 0 {
        return;
    }
    let mut counts = IndexMap::<_, [u32; 2], FxBuildHasher>::default();
    for (side, document) in [input, output].into_iter().enumerate() {
        tokens(document.text()).for_each(|token| counts.entry(token).or_default()[side] += 1);
    }
    let whole = output.variable();
    let [by_token, by_form] =
        [&"/token against input", &"/form against input"].map(|path| whole.then(path));
    for (token, [went_in, came_out]) in counts {
        let fate = match (went_in, came_out) {
            (0, _) => "was in the output but not in the input",
            (_, 0) => "was in the input but not in the output",
            _ if came_out < went_in => "was in the output, but less often than in the input",
            _ if came_out > went_in => "was in the output more often than in the input",
            _ => "was in the output as often as in the input",
        };
        sink.holds(&by_token, (token, " ", fate), || words(format!("the token {token:?}"), fate));
        let form = form(token);
        if form != token {
            sink.holds(&by_form, (form, " ", fate), || {
                words(form_in_words(form), fate).example(format!("{token:?}"))
            });
        }
    }
    if input.text() == output.text() {
        sink.holds(&whole, "unchanged", || {
            FactWords::was("the output", "the same as the input").hedged()
        });
    }
    let lines = |document: &RunDocument| document.text().lines().count() as f64;
    let gains = [
        ("bytes", "", output.size as f64 - input.size as f64),
        ("lines", " seen", lines(output) - lines(input)),
    ];
    for (unit, seen, gain) in gains {
        sink.measure(&whole, unit, gain, || format!("the output's {unit}{seen} less the input's"));
    }
}

fn words(subject: String, fate: &str) -> FactWords {
    // A token that the input lacks has a fate of its own.
    let exact =
        fate.replace("more often than in the input", "more often than in the input, which had it");
    FactWords::seen(format!("{subject} {fate}")).negated_as(format!("{subject} {exact}")).hedged()
}
