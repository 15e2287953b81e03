//! What `learn` learned from, and how well that holds up.

use std::path::Path;

use runsayer_analysis::learner::{LearnedOracle, Validation};
use runsayer_api as api;

use crate::{escape, labels, words};

pub fn json(learned: &LearnedOracle, out: Option<&Path>) -> api::LearnDocument {
    let validation = match &learned.check {
        Validation::Replayed(assessment) => {
            api::LearnValidation::Replayed(labels::assessment_json(assessment))
        }
        Validation::CrossValidated(score) => api::LearnValidation::CrossValidated {
            cross_validation: score.map(labels::confusion_json),
        },
        Validation::Calibrated { flagged } => {
            api::LearnValidation::Calibrated { flagged_when_left_out: *flagged }
        }
        Validation::Trained(fit) => api::LearnValidation::Trained {
            training: api::TrainingSummary { epochs: fit.epochs, loss: fit.loss },
        },
    };
    api::LearnDocument {
        learner: learned.oracle.learner(),
        labels: api::FailingAndPassing { failing: learned.failing, passing: learned.passing },
        facts: learned.oracle.facts().len(),
        out: out.map(|out| out.display().to_string()),
        validation,
    }
}

pub fn text(learned: &LearnedOracle, out: Option<&Path>, tool: &str) -> String {
    let LearnedOracle { oracle, failing, passing, check, .. } = learned;
    let labels = format!("{failing} failing and {passing} passing labels");
    let mut steps = vec![("explain", "read it in words"), ("judge", "give every run a verdict")];
    let mut text = match check {
        Validation::Replayed(assessment) => {
            if assessment.wants_labels() {
                steps.insert(0, ("next", "label the run that teaches most"));
            }
            format!("Weighed rules against {labels}.\n{}", labels::assessment_text(assessment))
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
        text += &format!("Wrote {}.\n", escape::path(out));
    }
    text + "\nNext:\n" + &words::commands(tool, &steps)
}
