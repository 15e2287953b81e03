//! What `learn` learned from, and how well that holds up.

use std::path::Path;

use runsayer_workflow::learn::Learned;
use serde_json::{Value as Json, json};

use crate::{escape, words};

pub fn json(learned: &Learned, out: Option<&Path>) -> Json {
    let model = learned.oracle.model();
    json!({
        "learner": model.learner(),
        "failing": learned.failing,
        "passing": learned.passing,
        "facts": model.facts().len(),
        "cross_validation": learned.held_out.map(|score| json!({
            "caught": score.caught,
            "missed": score.missed,
            "false_alarms": score.false_alarms,
            "cleared": score.cleared,
            "mcc": score.mcc(),
        })),
        "out": out.map(Path::to_string_lossy),
    })
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(learned: &Learned, out: Option<&Path>, tool: &str) -> String {
    let Learned { oracle, failing, passing, held_out } = learned;
    let mut text = format!(
        "Learned a {} of {} from {failing} failing and {passing} passing labels.\n",
        oracle.model().learner(),
        words::count(oracle.model().facts().len(), "fact"),
    );
    if let Some(score) = held_out {
        text += &format!(
            "Cross-validated: it caught {} of {failing} failing runs and cleared {} of {passing} \
             passing ones (MCC {:.2}).\n",
            score.caught,
            score.cleared,
            score.mcc(),
        );
    }
    if let Some(out) = out {
        text += &format!("Wrote {}.\n", escape::line(&out.to_string_lossy()));
    }
    format!(
        "{text}\nNext:\n  {tool} explain  # read it in words\n  {tool} judge    # give every run a verdict\n"
    )
}
