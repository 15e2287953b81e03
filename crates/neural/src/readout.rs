//! What the perceptron gets of a trace: the LSTM's last output, and perhaps each unit's highest.

use crate::lstm::Tape;
use crate::matrix::row;
use crate::{Design, Settings};

pub fn width(settings: &Settings) -> usize {
    settings.trace_size * if settings.design == Design::Paper { 1 } else { 2 }
}

/// For each run and each of its features: the cell of the tape's outputs that it is. A run without
/// calls has none.
pub fn sources(tape: &Tape, settings: &Settings) -> Vec<Option<usize>> {
    let (size, mut sources) = (settings.trace_size, Vec::new());
    for (run, &end) in tape.forest.ends.iter().enumerate() {
        let Some(end) = end else {
            sources.resize(sources.len() + width(settings), None);
            continue;
        };
        sources.extend((0..size).map(|unit| Some(end * size + unit)));
        if settings.design == Design::Tuned {
            let mut highest = vec![(f32::NEG_INFINITY, end); size];
            for node in tape.forest.path(run) {
                for (best, &output) in highest.iter_mut().zip(row(&tape.outputs, size, node)) {
                    *best = if output > best.0 { (output, node) } else { *best };
                }
            }
            sources.extend(highest.iter().zip(0..).map(|(best, unit)| Some(best.1 * size + unit)));
        }
    }
    sources
}
