//! How the demo's oracle did on the runs that had no label.

use runsayer_workflow::demo::Outcome;
use serde_json::{Value as Json, json};

pub fn json(outcome: &Outcome, labels: usize) -> Json {
    let Outcome { decided, unsure } = outcome;
    json!({
        "labels": labels,
        "unlabelled": decided.total() + unsure,
        "right": decided.right(),
        "wrong": decided.total() - decided.right(),
        "unsure": unsure,
        "caught": decided.caught,
    })
}

pub fn text(outcome: &Outcome, labels: usize) -> String {
    let Outcome { decided, unsure } = outcome;
    format!(
        "\nFrom {labels} labels, {} of the {} verdicts on unlabelled runs are right, by the \
         reference.\nFailing runs caught: {}. Missed: {}. False alarms: {}. Unsure: {unsure}.\n",
        decided.right(),
        decided.total() + unsure,
        decided.caught,
        decided.missed,
        decided.false_alarms,
    )
}
