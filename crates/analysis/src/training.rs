//! Running a learner on a store, with the record that the oracle keeps of that.

use std::path::Path;

use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{LabellingState, UserFact};
use runsayer_oracle::{Oracle, TrainingRecord};
use runsayer_store::{Entry, Origin, Store};
use runsayer_trace::Digest;

use crate::learner::{LearnedOracle, LearnerChoice, TrainingJob, Validation, unusable};
use crate::learners::rules;
use crate::{Hints, judge, oracle};

/// Gives the oracle and its text, which it writes only to `out`.
pub fn train(
    store: &Store,
    choice: &LearnerChoice,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<(LearnedOracle, String), Error> {
    choice.check()?;
    let (out, entries) = (oracle::out_file(out)?, &store.entries()?);
    let mut learned =
        (choice.learner.train)(&TrainingJob { store, entries, choice, hints, seed, observer })?;
    tracing::debug!(learner = choice.name(), learned.failing, learned.passing, "learned an oracle");
    learned.oracle.training = Some(record(&learned, entries, hints));
    learned.oracle.calibration = judge::calibrate(&learned.oracle, store, hints, observer)?;
    let text = learned.oracle.to_text().map_err(unusable)?;
    if let Some(out) = out {
        out.write(&text)?;
    }
    learned.weakness.iter().for_each(|warning| observer.warn(warning));
    Ok((learned, text))
}

/// `entries` are all the store's.
fn record(learned: &LearnedOracle, entries: &[Entry], hints: &Hints) -> TrainingRecord {
    let mut labels = entries.iter().filter_map(|entry| entry.label.current());
    let mut training = TrainingRecord {
        failing: learned.failing,
        passing: learned.passing,
        labels: digest_of_labels(entries),
        of_mutants: labels.any(|label| label.origin == Origin::Mutant),
        hints: options(hints),
        warning: learned.weakness.as_ref().map(slug_and_text),
        ..TrainingRecord::default()
    };
    match &learned.check {
        Validation::Replayed(assessment) => {
            training.enough_labels = Some(assessment.state == LabellingState::Enough);
            training.expected_f1 = Some((assessment.expected_f1 * 100.0).floor() / 100.0);
            training.held_out = Some([assessment.foreseen.right(), assessment.foreseen.total()]);
        }
        Validation::CrossValidated(score) => {
            training.held_out = score.map(|score| [score.right(), score.total()]);
        }
        Validation::Calibrated { flagged } => {
            let cleared = learned.passing.saturating_sub(*flagged);
            training.held_out = Some([cleared as u64, learned.passing as u64]);
        }
        Validation::Trained(_) => {}
    }
    training
}

/// A warning as a [`TrainingRecord`] and the page keep it.
pub fn slug_and_text(warning: &Warning) -> [String; 2] {
    [warning.slug().to_owned(), warning.to_string()]
}

/// It is the same in every store that has these labels. `entries` are sorted by name.
pub fn digest_of_labels(entries: &[Entry]) -> String {
    let labels =
        entries.iter().filter_map(|entry| Some(format!("{:?} {}", entry.verdict()?, entry.name)));
    format!("{:016x}", Digest::of_parts(labels).0)
}

/// The hints that the oracle was learned with, and that are not among `hints`.
fn missing_hints(oracle: &Oracle, hints: &Hints) -> Vec<String> {
    // Without a record, only the facts that it asks about are known.
    let used = oracle.facts().values().filter_map(|fact| UserFact::from_key(&fact.key)?.ok());
    let mut missing = match &oracle.training {
        Some(training) => training.hints.clone(),
        None => used.map(|fact| fact_option(&fact)).collect(),
    };
    let given = options(hints);
    missing.retain(|hint| !given.contains(hint));
    missing
}

fn options(hints: &Hints) -> Vec<String> {
    let filter = hints.filter();
    let ignored =
        filter.patterns().map(|pattern| format!("--ignore {}", shell_words::quote(pattern)));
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

/// The rules that a labelling command saves at its end. Only `learn` replaces any oracle.
#[derive(Debug)]
pub struct OracleUpdate {
    /// None if neither the store nor a file was to get rules.
    pub learned: Option<LearnedOracle>,
    /// Why the store's oracle is as it was.
    pub kept: Option<Warning>,
}

/// Learns rules for `out`, and for the store unless it keeps its oracle.
pub fn update_rules(
    store: &Store,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<OracleUpdate, Error> {
    let choice = LearnerChoice::new(&rules::LEARNER, None, None)?;
    let is_wanted = out.is_some() || kept_oracle(store, hints)?.is_none();
    let trained = is_wanted.then(|| train(store, &choice, hints, seed, out, observer));
    // Another command may have saved an oracle during the learning.
    let (trained, kept) = (trained.transpose()?, kept_oracle(store, hints)?);
    match (&kept, &trained) {
        (Some(warning), _) => observer.warn(warning),
        (None, Some((_, text))) => store.set_oracle(text.as_bytes())?,
        (None, None) => return update_rules(store, hints, seed, out, observer),
    }
    Ok(OracleUpdate { learned: trained.map(|(learned, _)| learned), kept })
}

/// Why rules that are learned with `hints` may not replace the store's oracle, if they may not.
pub fn kept_oracle(store: &Store, hints: &Hints) -> Result<Option<Warning>, Error> {
    let Some(saved) = store.oracle()? else { return Ok(None) };
    let cause = match oracle::from_text(&String::from_utf8_lossy(&saved)) {
        Ok(oracle) => difference(&oracle, hints),
        Err(bad) => Some(bad.to_string()),
    };
    Ok(cause.map(|cause| Warning::OracleKept { cause }))
}

fn difference(oracle: &Oracle, hints: &Hints) -> Option<String> {
    let options = if oracle.learner() != rules::LEARNER.name {
        format!("--learner {}", oracle.learner())
    } else if oracle.training.as_ref().is_some_and(|training| training.of_mutants) {
        "--mutants".to_owned()
    } else {
        missing_hints(oracle, hints).join(" ")
    };
    (!options.is_empty()).then(|| format!("was learned with `{options}`"))
}
