//! What was labelled, which run to label next, and whether the labels are enough.

use std::path::Path;

use runsayer_analysis::audit::AuditBound;
use runsayer_analysis::labelling::{LabelAssessment, SuggestedRun};
use runsayer_analysis::pointing::Inference;
use runsayer_api as api;
use runsayer_job::labels::LabelCounts;
use runsayer_learn::{ConfusionMatrix, LabellingState, NarrowedRuns, QuestionReason};
use runsayer_store::{Entry, Origin};
use runsayer_trace::Verdict;
use runsayer_workflow::status::{NextStep, StoreStatus};

use crate::{conditions, escape, excerpt, question, runs, words};

const MOST_DOUBTED: usize = 5;

pub fn one_text(entry: &Entry) -> String {
    format!("{}: {}\n", escape::line(&entry.name), words::effective_label(&entry.label))
}

pub fn inference_text(inference: &Inference) -> String {
    match inference {
        Ok(count) => {
            format!("Inferred {} for inputs with fewer items.\n", words::count(*count, "label"))
        }
        Err(cause) => format!("No further label follows, since {}.\n", escape::line(cause)),
    }
}

pub fn many_text(labelled: &LabelCounts, tool: &str) -> String {
    let LabelCounts { pass, fail, skip, stale, overruled, left_out, inferred } = *labelled;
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
    if inferred > 0 {
        text += &inference_text(&Ok(inferred));
    }
    if pass > 0 && fail > 0 {
        text += &format!("Next: {tool} status\n");
    }
    text
}

pub fn many_json(labelled: &LabelCounts) -> api::LabelsDocument {
    let LabelCounts { pass, fail, skip, stale, overruled, left_out, inferred } = *labelled;
    let labelled = pass + fail + skip;
    api::LabelsDocument { labelled, pass, fail, skip, stale, overruled, left_out, inferred }
}

pub fn export_text(count: usize, path: &Path) -> String {
    format!("Exported {} to {}.\n", words::count(count, "label"), escape::path(path))
}

/// The oracle's guess could sway a model that reads this, so it must be asked for.
pub fn next_json(suggestions: &[SuggestedRun], with_guess: bool) -> Vec<api::NextRow> {
    let row = |suggestion: &SuggestedRun| api::NextRow {
        run: suggestion.entry.name.clone(),
        why: why(suggestion, with_guess),
        input: words::lossy(&suggestion.input),
        output: suggestion.behaviour.output().text().into(),
        ended: words::exit(suggestion.entry.exit),
        p_fail: with_guess.then_some(suggestion.p_fail),
    };
    suggestions.iter().map(row).collect()
}

pub fn next_text(suggestions: &[SuggestedRun], tool: &str) -> String {
    let [first, ..] = suggestions else {
        return format!("No run is left to label.\nNext: {tool} status\n");
    };
    let one = |run: &SuggestedRun| {
        let body = question::body(run, &excerpt::screenful());
        format!("{}: {}\n{body}", question::heading(run), why(run, true))
    };
    let runs = suggestions.iter().map(one).collect::<Vec<_>>().join("\n");
    let first = words::run_argument(&first.entry.name);
    format!("{runs}\nNext: {tool} label {first} pass|fail|skip\n")
}

fn why(suggestion: &SuggestedRun, with_guess: bool) -> String {
    let percent = 100.0 * suggestion.p_fail;
    match suggestion.reason {
        QuestionReason::Exploring => {
            "no failing run is known yet, and this one does most that no passing run did".into()
        }
        QuestionReason::Crashed => {
            "no failing run is known yet, and this one did not end normally".into()
        }
        QuestionReason::Audited => "it was drawn at random from the runs that passed".into(),
        QuestionReason::Disputed if !with_guess => "plausible rules disagree about it".into(),
        QuestionReason::Unfamiliar if !with_guess => {
            "its label would put the rules to the test".into()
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

pub fn status_json(status: &StoreStatus) -> api::StatusDocument {
    let StoreStatus { entries, assessment, audit, .. } = status;
    let is_inferred =
        |entry: &&Entry| entry.label.current().is_some_and(|own| own.origin == Origin::Inferred);
    let (inferred, given): (Vec<_>, Vec<_>) = entries.iter().partition(is_inferred);
    let count = |verdict| given.iter().filter(|entry| entry.verdict() == Some(verdict)).count();
    let (failing, passing) = (count(Verdict::Fail), count(Verdict::Pass));
    let summary = |AuditBound { population, labels, failing, skipped, failing_at_most }| {
        api::AuditSummary { passed: population, labels, failing, skipped, failing_at_most }
    };
    api::StatusDocument {
        runs: entries.len(),
        labels: failing + passing,
        counts: api::FailingAndPassing { failing, passing },
        progress: assessment_json(assessment),
        inferred: inferred.len(),
        audit: audit.map(summary),
    }
}

pub fn audit_text(bound: &AuditBound) -> String {
    let AuditBound { population, labels, failing, skipped, failing_at_most } = *bound;
    let found = words::tally([(failing, "failed"), (skipped, "skipped, which may fail")]);
    format!(
        "Audit: at most {:.1}% of the {} that had passed fail (95% confidence). Of {} drawn at \
         random, {}.\n",
        (failing_at_most * 1000.0).ceil() / 10.0,
        words::count(population, "run"),
        words::grouped(labels),
        if found.is_empty() { "none failed" } else { &found },
    )
}

pub(crate) fn assessment_json(assessment: &LabelAssessment) -> api::LabelProgress {
    api::LabelProgress {
        enough_labels: assessment.state == LabellingState::Enough,
        state: state_name(assessment.state),
        predicted: confusion_json(assessment.foreseen),
        expected_f1: assessment.expected_f1,
        doubted: assessment.doubted.iter().map(|entry| entry.name.clone()).collect(),
        model_error_rate: match assessment.model_labels {
            [given @ (1..), doubted] if assessment.has_rules() => {
                Some(doubted as f64 / given as f64)
            }
            _ => None,
        },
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
    let StoreStatus { entries, assessment, next_step, audit, trigger } = status;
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
    let mut text = format!("{runs}: {labels}.\n{}", assessment_text(assessment));
    let trigger = trigger.iter().map(|own| conditions::rule_line(&[vec![own.clone()]]));
    text.extend(trigger.map(|own| format!("Those are the runs where {}.\n", escape::line(&own))));
    text.extend(audit.iter().map(audit_text));
    format!("{text}\n{advice}\n")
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
        LabellingState::Unexplained => match assessment.narrowed {
            Some(NarrowedRuns { runs, failing, passing, .. }) => format!(
                "No rule tells just which runs fail, so every verdict is unsure. But {} hold all \
                 known failures, and {failing} of the {} labelled ones among them fail.\n",
                words::count(runs, "run"),
                failing + passing
            ),
            None => "Nothing was learned: no rule explains the labels better than chance does, so \
                     every verdict is unsure.\n"
                .to_owned(),
        },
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
    if assessment.withholds_passes && assessment.has_rules() {
        text +=
            "No run is judged passing yet, since a further bug could be among too many of them.\n";
    }
    if let ([given @ (1..), wrong], true) = (assessment.model_labels, assessment.has_rules()) {
        text += &format!(
            "The rules go against {wrong} of a model's {}.\n",
            words::count(given, "label")
        );
    }
    text.extend(doubted.iter().take(MOST_DOUBTED).map(doubt_text));
    let left_out = doubted.len().saturating_sub(MOST_DOUBTED);
    text + &words::and_more("", left_out, "--json lists them all.")
}

pub(crate) fn doubt_text(entry: &Entry) -> String {
    let (name, label) = (escape::line(&entry.name), words::effective_label(&entry.label));
    format!("Check the label of {name}, which most rules go against: {label}.\n")
}
