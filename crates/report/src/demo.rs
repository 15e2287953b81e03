//! How the demo's oracle did on the runs that had no label.

use runsayer_workflow::demo::DemoScore;
use serde_json::{Value as Json, json};

pub fn json(outcome: &DemoScore, labels: usize) -> Json {
    let DemoScore { decided, unsure } = outcome;
    json!({
        "labels": labels,
        "unlabelled": decided.total() + unsure,
        "right": decided.right(),
        "wrong": decided.total() - decided.right(),
        "unsure": unsure,
        "caught": decided.caught,
    })
}

pub fn text(outcome: &DemoScore, labels: usize) -> String {
    let DemoScore { decided, unsure } = outcome;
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
