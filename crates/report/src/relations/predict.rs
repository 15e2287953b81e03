//! The results of `relations predict` and `relations graph`.

use std::path::Path;

use runsayer_workflow::relations::{Drawing, Family, Prediction};
use serde_json::{Value as Json, json};

use super::grid;
use crate::escape;
use crate::words::count;

pub fn json(predictions: &[Prediction]) -> Json {
    let row = |it: &Prediction| {
        let relations: Json = it.probabilities.iter().cloned().collect();
        let input = if it.family == Family::Matrix { "matrix" } else { "sequence" };
        json!({"function": it.function.name, "signature": it.function.signature, "input": input, "relations": relations})
    };
    predictions.iter().map(row).collect()
}

pub fn text(predictions: &[Prediction]) -> String {
    if predictions.is_empty() {
        return "No function seems to take a sequence or a matrix; --input says that they do.\n"
            .into();
    }
    let family = |all: &[Prediction]| {
        let relations: Vec<_> = all[0].probabilities.iter().map(|it| it.0.as_str()).collect();
        let cells =
            |it: &Prediction| it.probabilities.iter().map(|it| format!("{:.2}", it.1)).collect();
        grid(&relations, &all.iter().map(|it| (&it.function, cells(it))).collect::<Vec<_>>())
    };
    let grids: String = predictions.chunk_by(|a, b| a.family == b.family).map(family).collect();
    grids
        + "How likely each relation is to hold, going by the code alone. `runsayer relations check` runs them.\n"
}

pub fn drawings_json(drawings: &[Drawing]) -> Json {
    let row = |Drawing { function, dot, file }: &Drawing| json!({"function": function.name, "signature": function.signature, "dot": dot, "file": file});
    drawings.iter().map(row).collect()
}

pub fn drawings_text(drawings: &[Drawing], folder: Option<&Path>) -> String {
    match folder {
        Some(folder) => format!(
            "Wrote {} to {}.\n",
            count(drawings.len(), "graph"),
            escape::line(&folder.to_string_lossy())
        ),
        None => drawings.iter().map(|it| escape::block(&it.dot)).collect(),
    }
}
