//! What qualifies a page's verdicts: the conclusion, the warnings, and how sure the oracle is.

use runsayer_analysis::audit::AuditBound;
use runsayer_analysis::training::slug_and_text;
use runsayer_job::gate::{Gate, GateConclusion};
use runsayer_job::{NameList, Warning};
use runsayer_workflow::report::OracleConfidence;
use serde::Serialize;

use crate::{escape, summary, words};

const LONGEST_TEXT: usize = 1000;
const MOST_TEXTS: usize = 100;

fn text(text: &str) -> String {
    escape::clipped(text, LONGEST_TEXT)
}

#[derive(Serialize)]
pub(super) struct ConclusionView {
    status: &'static str,
    text: String,
    reasons: Vec<String>,
}

/// The same as the exit status of `command`.
pub(super) fn conclusion(command: &str, gate: &Gate) -> ConclusionView {
    let conclusion = gate.conclusion();
    let (status, says, reasons) = match &conclusion {
        GateConclusion::Clear => ("clear", "passes: nothing was found", Vec::new()),
        GateConclusion::Findings(_) => ("findings", "fails", summary::findings(&conclusion)),
        GateConclusion::Unchecked(cause) => {
            ("unchecked", "fails: nothing was checked", vec![cause.clone()])
        }
    };
    let reasons = reasons.iter().map(|reason| text(reason)).collect();
    ConclusionView { status, text: format!("runsayer {command} {says}"), reasons }
}

/// Each is a slug and a text. `of_oracle` is what `learn` warned of.
pub(super) fn warnings(of_oracle: Option<&[String; 2]>, warnings: &[Warning]) -> Vec<[String; 2]> {
    let mut all: Vec<_> = of_oracle.cloned().into_iter().collect();
    for warning in warnings {
        // Each damaged run has a warning, and those must not push out the others.
        if all.iter().filter(|[slug, _]| slug == warning.slug()).count() < MOST_TEXTS {
            all.push(slug_and_text(warning));
        }
    }
    all.iter().map(|[slug, message]| [text(slug), text(message)]).collect()
}

#[derive(Serialize)]
pub(super) struct ConfidenceView {
    tone: &'static str,
    word: &'static str,
    decided: usize,
    notes: Vec<String>,
}

/// The store has so many `runs`.
pub(super) fn of_oracle(
    confidence: &OracleConfidence,
    audit: Option<&AuditBound>,
    runs: usize,
) -> ConfidenceView {
    let OracleConfidence { training, is_behind, contradicted, decided, in_changed_code, weakness } =
        confidence;
    let enough_labels = training.as_ref().and_then(|training| training.enough_labels);
    let held_out = training.as_ref().and_then(|training| training.held_out);
    let (tone, word) = match weakness {
        _ if *is_behind => ("unsure", "Behind the labels"),
        Some([slug, _]) if slug == Warning::OracleUntested.slug() => ("unsure", "Untested"),
        Some(_) => ("fail", "Poor"),
        None if *in_changed_code > 0 => ("unsure", "Learned on other code"),
        None if 2 * decided < runs => ("unsure", "Unsure of most runs"),
        None if training.as_ref().is_some_and(|training| training.of_mutants) => {
            ("unsure", "Tested on mutants only")
        }
        None => match enough_labels {
            Some(true) => ("pass", "Sure"),
            Some(false) => ("unsure", "Not yet sure"),
            None if held_out.is_some() => ("", "Tested on held-out labels"),
            None => ("unsure", "Not known"),
        },
    };
    let mut notes =
        Vec::from_iter(audit.map(|bound| crate::labels::audit_text(bound).trim_end().into()));
    match training {
        Some(training) => {
            let of = if training.of_mutants { " of mutants' runs" } else { "" };
            let (failing, passing) = (training.failing, training.passing);
            notes.push(format!(
                "It was learned from {failing} failing and {passing} passing labels{of}."
            ));
            notes.push(match held_out {
                Some([right, all]) if all > 0 => format!(
                    "On labelled runs that it had not yet learned from, it was right in {right} \
                     of {all}."
                ),
                _ => "It was not tested on runs that it did not learn from.".to_owned(),
            });
            notes.extend(
                training.expected_f1.map(|f1| format!("Its rules expected an F1 of {f1:.2}.")),
            );
        }
        None => notes.push(
            "It has no record of its labels or of how well it did; `runsayer learn` makes one."
                .into(),
        ),
    }
    if *is_behind {
        notes.push("The store has other labels now; `runsayer learn` takes them in.".into());
    }
    if !contradicted.is_empty() {
        let count = words::count(contradicted.len(), "label");
        notes.push(text(&format!("It goes against {count}: {}.", NameList(contradicted.clone()))));
    }
    ConfidenceView { tone, word, decided: *decided, notes }
}
