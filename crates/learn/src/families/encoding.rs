//! Bytes were not UTF-8, and in what way. Code that is handed bytes often takes them for text.

use runsayer_trace::Value;

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("encoding", observe).with_share(0.1);

fn observe(view: &RunView, sink: &mut FactSink) {
    for step in view.steps() {
        let Some(value @ Value::Bytes { start, length }) = step.value else { continue };
        let Some(place) = step.place.value_source() else { continue };
        for flaw in flaws(start, *length == start.len() as u64) {
            sink.holds(&FactVariable::at(place), flaw, || {
                FactWords::was(place.subject(), format!("UTF-8 with {flaw}")).example(shown(value))
            });
        }
    }
}

fn flaws(bytes: &[u8], is_whole: bool) -> impl Iterator<Item = &'static str> {
    let mut end = 0;
    bytes.utf8_chunks().filter_map(move |chunk| {
        let start = end + chunk.valid().len();
        end = start + chunk.invalid().len();
        Some(match chunk.invalid().first()? {
            0x80..=0xbf if start == 0 => "a start inside a character",
            0x80..=0xbf => "a stray continuation byte",
            0xc2..=0xf4 if end == bytes.len() && !is_whole => return None,
            0xc2..=0xf4 => "an unfinished character",
            _ => "a forbidden byte",
        })
    })
}
