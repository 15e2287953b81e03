//! The input or the output had some token, or two or three of them in a row.

use super::Family;
use crate::facts::tokens::tokens;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("wording", observe);

fn observe(context: &Context, sink: &mut Sink) {
    for document in context.documents {
        let whole = Variable::document(document);
        let [one, two, three] = [&"/tokens", &"/pairs", &"/triples"].map(|it| whole.then(it));
        let had = |pieces: &[&str]| {
            let (name, text) = (document.name, pieces.join(" "));
            Words::new(format!("the {name} had {text:?}"), format!("the {name} had no {text:?}"))
        };
        let inner = tokens(document.text()).filter(|&token| token != " ");
        let (mut before, mut earlier) = ("<start>", None);
        for token in inner.chain(["<end>"]) {
            sink.holds(&one, token, || had(&[token]));
            sink.holds(&two, (before, " ", token), || had(&[before, token]));
            let [b, c] = [before, token].map(any_number);
            sink.holds(&two, (b, " ", c), || had(&[b, c]));
            if let Some(a) = earlier.replace(b) {
                sink.holds(&three, ((a, " "), (b, " "), c), || had(&[a, b, c]));
            }
            before = token;
        }
    }
}

pub(super) fn any_number(token: &str) -> &str {
    if token.starts_with(|it: char| it.is_ascii_digit()) { "<number>" } else { token }
}
