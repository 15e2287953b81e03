//! What was labelled, which run to label next, and whether the labels are enough.

use std::path::Path;

use runsayer_analysis::labelling::{LabelAssessment, SuggestedRun};
use runsayer_api as api;
use runsayer_job::labels::LabelCounts;
use runsayer_learn::{ConfusionMatrix, LabellingState, QuestionReason};
use runsayer_store::Entry;
use runsayer_trace::Verdict;
use runsayer_workflow::status::{NextStep, StoreStatus};

use crate::{escape, excerpt, question, runs, words};

const MOST_DOUBTED: usize = 5;

pub fn one_text(entry: &Entry) -> String {
    format!("{}: {}\n", escape::line(&entry.name), words::effective_label(&entry.label))
}

pub fn many_text(labelled: &LabelCounts, tool: &str) -> String {
    let LabelCounts { pass, fail, skip, stale, overruled, left_out } = *labelled;
    let mut text = format!("Labelled {}", words::count(pass + fail + skip, "run"));
    let marks = words::tally([(pass, "pass"), (fail, "fail"), (skip, "skipped")]);
    if !marks.is_empty() {
        text += &format!(": {marks}");
    }
    let others = [(stale, "stale"), (overruled, "overruled"), (left_out, "more without a verdict")];
    let others = words::tally(others);
    if !others.is_empty() {
        text += &format!(" ({others})");
    }
    text += ".\n";
    if pass > 0 && fail > 0 {
        text += &format!("Next: {tool} status\n");
    }
    text
}

pub fn many_json(labelled: &LabelCounts) -> api::LabelsDocument {
    let LabelCounts { pass, fail, skip, stale, overruled, left_out } = *labelled;
    let labelled = pass + fail + skip;
    api::LabelsDocument { labelled, pass, fail, skip, stale, overruled, left_out }
}

pub fn export_text(count: usize, path: &Path) -> String {
    format!("Exported {} to {}.\n", words::count(count, "label"), escape::path(path))
}

pub fn next_json(suggestions: &[SuggestedRun]) -> Vec<api::NextRow> {
    let row = |suggestion: &SuggestedRun| api::NextRow {
        run: suggestion.entry.name.clone(),
        why: why(suggestion),
        input: words::lossy(&suggestion.input),
        output: suggestion.behaviour.output().text().into(),
        ended: words::exit(suggestion.entry.exit),
        p_fail: suggestion.p_fail,
    };
    suggestions.iter().map(row).collect()
}

pub fn next_text(suggestions: &[SuggestedRun], tool: &str) -> String {
    let [first, ..] = suggestions else {
        return format!("No run is left to label.\nNext: {tool} status\n");
    };
    let one = |run: &SuggestedRun| {
        let body = question::body(run, &excerpt::screenful());
        format!("{}: {}\n{body}", question::heading(run), why(run))
    };
    let runs = suggestions.iter().map(one).collect::<Vec<_>>().join("\n");
    let first = words::run_argument(&first.entry.name);
    format!("{runs}\nNext: {tool} label {first} pass|fail|skip\n")
}

fn why(suggestion: &SuggestedRun) -> String {
    let percent = 100.0 * suggestion.p_fail;
    match suggestion.reason {
        QuestionReason::Exploring => {
            "no failing run is known yet, and this one does most that no passing run did".into()
        }
        QuestionReason::Crashed => {
            "no failing run is known yet, and this one did not end normally".into()
        }
        QuestionReason::Disputed => {
            format!("plausible rules disagree about it: its chance of failing is {percent:.0}%")
        }
        QuestionReason::Unfamiliar => format!(
            "the rules expect it to {}, and its label would put them to the test",
            if percent >= 50.0 { "fail" } else { "pass" },
        ),
    }
}

pub fn status_json(StoreStatus { entries, assessment, .. }: &StoreStatus) -> api::StatusDocument {
    let count = |verdict| entries.iter().filter(|entry| entry.verdict() == Some(verdict)).count();
    let (failing, passing) = (count(Verdict::Fail), count(Verdict::Pass));
    api::StatusDocument {
        runs: entries.len(),
        labels: failing + passing,
        counts: api::FailingAndPassing { failing, passing },
        progress: assessment_json(assessment),
    }
}

pub(crate) fn assessment_json(assessment: &LabelAssessment) -> api::LabelProgress {
    api::LabelProgress {
        enough_labels: assessment.state == LabellingState::Enough,
        state: state_name(assessment.state),
        predicted: confusion_json(assessment.foreseen),
        expected_f1: assessment.expected_f1,
        doubted: assessment.doubted.iter().map(|entry| entry.name.clone()).collect(),
    }
}

pub(crate) fn confusion_json(score: ConfusionMatrix) -> api::ConfusionCounts {
    let ConfusionMatrix { caught, missed, false_alarms, cleared } = score;
    api::ConfusionCounts { caught, missed, false_alarms, cleared, mcc: score.mcc() }
}

pub(crate) fn state_name(state: LabellingState) -> &'static str {
    match state {
        LabellingState::OneSided => "one-sided",
        LabellingState::Unexplained => "unexplained",
        LabellingState::Learning => "learning",
        LabellingState::Enough => "enough",
    }
}

pub fn status_text(status: &StoreStatus, tool: &str) -> String {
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
    let LabelAssessment { state, foreseen, expected_f1, doubted, open, is_tested, .. } = assessment;
    let recent = assessment.recently_foreseen;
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
    let left_out = doubted.len().saturating_sub(MOST_DOUBTED);
    text + &words::and_more("", left_out, "--json lists them all.")
}

pub(crate) fn doubt_text(entry: &Entry) -> String {
    let (name, label) = (escape::line(&entry.name), words::effective_label(&entry.label));
    format!("Check the label of {name}, which most rules go against: {label}.\n")
}
