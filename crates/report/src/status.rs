//! How far the labels have got, and what to do next.

use runsayer_analysis::labelling::LabelAssessment;
use runsayer_learn::LabellingState;
use runsayer_store::Entry;
use runsayer_trace::Verdict;
use runsayer_workflow::status::{NextStep, StoreStatus};
use serde_json::{Value as Json, json};

use crate::{escape, learn, runs, words};

const MOST_DOUBTED: usize = 5;

pub fn json(status: &StoreStatus) -> Json {
    let StoreStatus { entries, assessment, .. } = status;
    let count = |verdict| entries.iter().filter(|it| it.verdict() == Some(verdict)).count();
    let (failing, passing) = (count(Verdict::Fail), count(Verdict::Pass));
    let mut document = json!({
        "runs": entries.len(),
        "labels": failing + passing,
        "failing": failing,
        "passing": passing,
    });
    add_assessment(&mut document, assessment);
    document
}

pub(crate) fn add_assessment(document: &mut Json, assessment: &LabelAssessment) {
    document["enough_labels"] = (assessment.state == LabellingState::Enough).into();
    document["state"] = state_name(assessment.state).into();
    document["predicted"] = learn::confusion_json(assessment.foreseen);
    document["expected_f1"] = assessment.expected_f1.into();
    document["doubted"] = assessment.doubted.iter().map(|entry| entry.name.as_str()).collect();
}

pub(crate) fn state_name(state: LabellingState) -> &'static str {
    match state {
        LabellingState::OneSided => "one-sided",
        LabellingState::Unexplained => "unexplained",
        LabellingState::Learning => "learning",
        LabellingState::Enough => "enough",
    }
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(status: &StoreStatus, tool: &str) -> String {
    let StoreStatus { entries, assessment, next_step } = status;
    if entries.is_empty() {
        return "The store has no run, so record some tests or inputs.\n".to_owned();
    }
    let advice = match next_step {
        NextStep::Label => format!("Next: {tool} next"),
        NextStep::Learn => format!("Next: {tool} learn"),
        NextStep::LearnNovelty => {
            format!("Next: {tool} learn --learner novelty  # it needs only passing ones")
        }
        NextStep::Record => "No run is left to label, so record more tests or inputs.".to_owned(),
    };
    let (runs, labels) = (words::count(entries.len(), "run"), runs::label_tally(entries));
    format!("{runs}: {labels}.\n{}\n{advice}\n", assessment_text(assessment))
}

pub(crate) fn assessment_text(assessment: &LabelAssessment) -> String {
    let LabelAssessment {
        state,
        foreseen,
        recently_foreseen: recent,
        expected_f1,
        doubted,
        open,
        is_tested,
    } = assessment;
    let mut text = String::new();
    if foreseen.total() > 0 {
        let answers = words::count(foreseen.total() as usize, "answer");
        text += &format!("Earlier labels predicted {} of {answers}", foreseen.right());
        if recent.total() < foreseen.total() {
            text += &format!(", and {} of the last {}", recent.right(), recent.total());
        }
        text += ".\n";
    }
    // Rounding up could show the very figure that is not yet reached.
    let expectation =
        format!("the rules expect an F1 of {:.2}", (expected_f1 * 100.0).floor() / 100.0);
    text += &match state {
        LabellingState::OneSided => {
            "Learning needs a failing label and a passing one.\n".to_owned()
        }
        LabellingState::Unexplained => {
            "Nothing was learned: no rule explains the labels better than \
                               chance does, so every verdict is unsure.\n"
                .to_owned()
        }
        LabellingState::Learning if !is_tested => {
            "There are not enough labels: testing the rules takes \
                                          two failing and two passing ones.\n"
                .to_owned()
        }
        LabellingState::Learning if *open == 0 => {
            format!("No run is left to label, and {expectation}.\n")
        }
        LabellingState::Learning => {
            format!("There are not enough labels yet to be sure; so far {expectation}.\n")
        }
        LabellingState::Enough => format!("There are enough labels: {expectation}.\n"),
    };
    text.extend(doubted.iter().take(MOST_DOUBTED).map(doubt_text));
    if doubted.len() > MOST_DOUBTED {
        text += &format!("… and {} more; --json lists them all.\n", doubted.len() - MOST_DOUBTED);
    }
    text
}

pub(crate) fn doubt_text(entry: &Entry) -> String {
    let (name, label) = (escape::line(&entry.name), words::standing(&entry.label));
    format!("Check the label of {name}, which most rules go against: {label}.\n")
}
