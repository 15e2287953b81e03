//! How much input and output there was, and how often each token came up.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::wording::{any_number, in_words};
use crate::facts::tokens::tokens;
use crate::facts::{FactFamily, FactSink, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("amount", observe).counting();

fn observe(view: &RunView, sink: &mut FactSink) {
    for document in view.documents {
        let (name, whole) = (document.name, document.variable());
        sink.measure(&whole, "bytes", document.size as f64, || {
            format!("the {name}'s size in bytes")
        });
        let mut counts = IndexMap::<_, u32, FxBuildHasher>::default();
        for token in tokens(document.text()).map(any_number) {
            *counts.entry(token).or_default() += 1;
        }
        for (token, count) in counts {
            sink.measure(&whole.then(&("/", token)), "count", count.into(), || {
                format!("the number of {} tokens seen in the {name}", in_words(token))
            });
        }
    }
}
