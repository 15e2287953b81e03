//! Why one run got its verdict.

use runsayer_oracle::{GroundsKind, Oracle, Ruling};
use runsayer_workflow::explain::RunExplanation;
use serde_json::Value as Json;

use super::{conditions_json, conditions_text, neural};
use crate::{escape, judge, words};

pub fn json(explanation: &RunExplanation, oracle: &Oracle) -> Json {
    let mut document = judge::row(&explanation.judged, oracle);
    document["because"] = conditions_json(&explanation.grounds);
    if oracle.grounds_kind() == GroundsKind::Calls {
        document["calls"] = neural::influences_json(explanation);
    }
    document
}

pub fn text(explanation: &RunExplanation, oracle: &Oracle) -> String {
    let RunExplanation { judged, grounds, .. } = explanation;
    let mut text = format!(
        "{}: {} (p_fail {:.2}); {}{}\n",
        escape::line(&judged.entry.name),
        judge::word(judged.verdict()),
        judged.judgement.p_fail,
        if judged.entry.label.any().is_some() { "its label is " } else { "" },
        words::standing(&judged.entry.label),
    );
    let lead = match &judged.judgement.ruling {
        Ruling::Sure(_) if oracle.grounds_kind() == GroundsKind::BrokenHabits => {
            if grounds.is_empty() {
                text += &format!("That is because {}.\n", judge::LIKE_THE_PASSING);
            }
            "That is because, as in no passing run that got there,"
        }
        Ruling::Sure(_) => "That is because",
        Ruling::Unsure(doubt) => {
            text += &format!("The oracle is unsure: {}.\n", escape::line(&doubt.to_string()));
            match judged.judgement.p_fail >= 0.5 {
                true => "It leans to fail, because",
                false => "It leans to pass, because",
            }
        }
    };
    if !grounds.is_empty() {
        text += &format!("{lead}\n{}", conditions_text(grounds, "here"));
    }
    text + &neural::influences_text(explanation)
}
