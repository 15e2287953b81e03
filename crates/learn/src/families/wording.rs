//! The input or the output had some token, or two or three of them in a row.

use crate::facts::tokens::tokens;
use crate::facts::{FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("wording", observe);

const START: &str = "<start>";
const END: &str = "<end>";
const NUMBER: &str = "<number>";

fn observe(view: &RunView, sink: &mut FactSink) {
    for document in view.documents {
        let whole = document.variable();
        let [one, two, three] = [&"/tokens", &"/pairs", &"/triples"].map(|path| whole.then(path));
        let had = |pieces: &[&str]| {
            let name = document.name;
            let listed = pieces.iter().copied().map(in_words).collect::<Vec<_>>().join(" ");
            let what = match pieces {
                [_] => format!("the token {listed}"),
                _ => format!("the tokens {listed} in a row"),
            };
            FactWords::new(
                format!("the {name} was seen to have {what}"),
                format!("the {name} was never seen to have {what}"),
            )
        };
        let inner = tokens(document.text()).filter(|&token| token != " ");
        let (mut before, mut earlier) = (START, None);
        for token in inner.chain([END]) {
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
    if token.starts_with(|first: char| first.is_ascii_digit()) { NUMBER } else { token }
}

pub(super) fn in_words(token: &str) -> String {
    if [START, END, NUMBER].contains(&token) { token.to_owned() } else { format!("{token:?}") }
}
