//! Some of what always held in the passing runs.

use runsayer_oracle::HabitsExplanation;
use serde_json::{Value as Json, json};

use super::{conditions_json, conditions_text};
use crate::words;

pub(super) fn json(explanation: &HabitsExplanation) -> Json {
    let HabitsExplanation { runs, habits, false_alarms, examples } = explanation;
    json!({
        "runs": runs,
        "habits": habits,
        "false_alarms": false_alarms,
        "examples": conditions_json(examples),
    })
}

pub(super) fn text(explanation: &HabitsExplanation) -> String {
    let HabitsExplanation { runs, habits, false_alarms, examples } = explanation;
    let mut text = format!(
        "A run fails when it breaks more of {} than all but {} of passing runs do.\n",
        words::count(*habits, "habit"),
        words::percent(*false_alarms),
    );
    if !examples.is_empty() {
        text += &format!("For example, every time that it came up in the {runs} passing runs,\n");
        text += &conditions_text(examples, "for example");
    }
    text
}
