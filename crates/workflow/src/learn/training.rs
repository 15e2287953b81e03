//! The record that an oracle keeps of its learning, and how that compares with a store today.

use runsayer_job::Warning;
use runsayer_learn::{State, UserFact};
use runsayer_oracle::{Model, Oracle, Training};
use runsayer_store::{Entry, Origin};
use runsayer_trace::Digest;

use super::{Check, Learned};
use crate::Hints;

/// `entries` are all the store's.
pub(super) fn record(
    learned: &Learned,
    weakness: Option<&Warning>,
    entries: &[Entry],
    hints: &Hints,
) -> Training {
    let mut labels = entries.iter().filter_map(|entry| entry.label.current());
    let mut training = Training {
        failing: learned.failing,
        passing: learned.passing,
        labels: digest_of_labels(entries),
        of_mutants: labels.any(|label| label.origin == Origin::Mutant),
        hints: options(hints),
        warning: weakness.map(|warning| [warning.slug().to_owned(), warning.to_string()]),
        ..Training::default()
    };
    match &learned.check {
        Check::Replayed(assessment) => {
            training.enough_labels = Some(assessment.state == State::Enough);
            training.expected_f1 = Some((assessment.expected_f1 * 100.0).floor() / 100.0);
            training.held_out = Some([assessment.foreseen.right(), assessment.foreseen.total()]);
        }
        Check::CrossValidated(score) => {
            training.held_out = score.map(|score| [score.right(), score.total()]);
        }
        Check::Calibrated { flagged } => {
            let cleared = learned.passing.saturating_sub(*flagged);
            training.held_out = Some([cleared as u64, learned.passing as u64]);
        }
        Check::Trained(_) => {}
    }
    training
}

/// It is the same in every store that has these labels. `entries` are sorted by name.
pub(crate) fn digest_of_labels(entries: &[Entry]) -> String {
    let labels =
        entries.iter().filter_map(|entry| Some(format!("{:?} {}", entry.verdict()?, entry.name)));
    format!("{:016x}", Digest::of_parts(labels).0)
}

/// The hints that the oracle was learned with, and that are not among `hints`.
pub(super) fn missing_hints(oracle: &Oracle, hints: &Hints) -> Vec<String> {
    // Without a record, only the facts that it asks about are known.
    let used = |model: &Model| {
        let keys = model.facts().into_iter().map(|fact| &oracle.description(fact).key);
        keys.filter_map(|key| Some(fact_option(&UserFact::from_key(key)?.ok()?))).collect()
    };
    let mut missing: Vec<String> =
        oracle.training().map_or_else(|| used(oracle.model()), |training| training.hints.clone());
    let given = options(hints);
    missing.retain(|hint| !given.contains(hint));
    missing
}

fn options(hints: &Hints) -> Vec<String> {
    let veto = hints.veto();
    let ignored =
        veto.patterns().map(|pattern| format!("--ignore {}", shell_words::quote(pattern)));
    ignored.chain(hints.facts().map(fact_option)).collect()
}

fn fact_option(fact: &UserFact) -> String {
    match fact {
        // A command line may hold a secret.
        UserFact::Command(command) => {
            format!("--fact command:… (digest {:016x})", Digest::of(command.as_bytes()).0)
        }
        _ => format!("--fact {}", shell_words::quote(&fact.to_string())),
    }
}
