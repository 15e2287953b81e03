//! What `learn` learned from, and how well that holds up.

use std::path::Path;

use runsayer_analysis::learner::{LearnedOracle, Validation};
use runsayer_learn::ConfusionMatrix;
use serde_json::{Value as Json, json};

use crate::{escape, status, words};

pub fn json(learned: &LearnedOracle, out: Option<&Path>) -> Json {
    let mut document = json!({
        "learner": learned.oracle.learner(),
        "failing": learned.failing,
        "passing": learned.passing,
        "facts": learned.oracle.facts().len(),
        "out": out.map(Path::to_string_lossy),
    });
    match &learned.check {
        Validation::Replayed(assessment) => status::add_assessment(&mut document, assessment),
        Validation::CrossValidated(score) => {
            document["cross_validation"] = score.map(confusion_json).into();
        }
        Validation::Calibrated { flagged } => document["flagged_when_left_out"] = (*flagged).into(),
        Validation::Trained(fit) => {
            document["training"] = json!({"epochs": fit.epochs, "loss": fit.loss})
        }
    }
    document
}

pub(crate) fn confusion_json(score: ConfusionMatrix) -> Json {
    json!({
        "caught": score.caught,
        "missed": score.missed,
        "false_alarms": score.false_alarms,
        "cleared": score.cleared,
        "mcc": score.mcc(),
    })
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(learned: &LearnedOracle, out: Option<&Path>, tool: &str) -> String {
    let LearnedOracle { oracle, failing, passing, check, .. } = learned;
    let labels = format!("{failing} failing and {passing} passing labels");
    let mut steps = vec![("explain", "read it in words"), ("judge", "give every run a verdict")];
    let mut text = match check {
        Validation::Replayed(assessment) => {
            if assessment.wants_labels() {
                steps.insert(0, ("next", "label the run that teaches most"));
            }
            format!("Weighed rules against {labels}.\n{}", status::assessment_text(assessment))
        }
        Validation::CrossValidated(_) => {
            let facts = words::count(oracle.facts().len(), "fact");
            format!("Learned a {} of {facts} from {labels}.\n", oracle.learner())
        }
        Validation::Calibrated { flagged } => format!(
            "Learned what always held in {passing} passing runs.\nEach was also judged by habits \
             learned without it, which flagged {flagged} of them.\n"
        ),
        Validation::Trained(fit) => format!(
            "Trained a network on {labels}, to a loss of {:.3} after {}.\nThat is on the runs that \
             it learned from; in a fully labelled store, `eval --learner neural` scores it on \
             others.\n",
            fit.loss,
            words::count(fit.epochs, "epoch"),
        ),
    };
    if let Validation::CrossValidated(Some(score)) = check {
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
    text += "\nNext:\n";
    text.extend(steps.iter().map(|(command, aim)| format!("  {tool} {command:7}  # {aim}\n")));
    text
}
