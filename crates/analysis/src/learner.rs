//! Learning an oracle from a store's labelled runs.

use runsayer_job::Error;
use runsayer_learn::ConfusionMatrix;
use runsayer_neural::{NetworkSettings, TrainingResult, TrainingSchedule};
use runsayer_oracle::{BadOracle, Oracle};
use runsayer_store::Entry;
use runsayer_trace::Verdict;

use crate::labelling::LabelAssessment;

#[derive(Clone, Debug, PartialEq)]
pub enum Learner {
    Rules,
    Tree,
    /// With the share of passing runs that it may flag.
    Novelty(f64),
    Neural(NetworkSettings, TrainingSchedule),
}

impl Learner {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Tree => "tree",
            Self::Novelty(_) => "novelty",
            Self::Neural(..) => "neural",
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        let Self::Neural(settings, schedule) = self else { return Ok(()) };
        let checked = settings.check().and_then(|()| schedule.check());
        checked.map_err(|bad| Error::usage(format!("{bad}; correct that option of the network")))
    }
}

#[derive(Debug)]
pub struct LearnedOracle {
    pub oracle: Oracle,
    pub failing: usize,
    pub passing: usize,
    pub check: Validation,
}

/// How an oracle fares on labels that it did not learn from.
#[derive(Debug)]
pub enum Validation {
    Replayed(LabelAssessment),
    /// None with too few labels.
    CrossValidated(Option<ConfusionMatrix>),
    /// So many of the passing runs were flagged when they were left out.
    Calibrated {
        flagged: usize,
    },
    /// It was not tested, since that would take as long again.
    Trained(TrainingResult),
}

pub fn require_both<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Result<(), Error> {
    let entries = Vec::from_iter(entries);
    let labels: Vec<_> = entries.iter().filter_map(|entry| entry.verdict()).collect();
    let other_way = match labels.len() < FEWEST_FOR_NOVELTY || labels.contains(&Verdict::Fail) {
        true => "",
        false => "; `--learner novelty` learns from passing runs alone",
    };
    let (missing, word) = match [Verdict::Fail, Verdict::Pass].map(|it| labels.contains(&it)) {
        [true, true] => return Ok(()),
        [false, true] => ("no run is labelled as failing", "fail"),
        [true, false] => ("no run is labelled as passing", "pass"),
        [false, false] => ("no run is labelled as failing or as passing", "pass|fail"),
    };
    if entries.iter().all(|entry| entry.label.current().is_some()) {
        let correction = match entries.is_empty() {
            true => String::new(),
            false => format!(", or correct a label with `runsayer label RUN {word}`"),
        };
        return Err(Error::usage(format!(
            "{missing}, and learning needs one of each; no run is left to label, so record more \
             tests or inputs{correction}{other_way}"
        )));
    }
    Err(Error::usage(format!(
        "{missing}, and learning needs one of each; look at a run with `runsayer next` and \
         give `runsayer label RUN {word}`, or let a program that you trust decide with \
         `runsayer label --reference 'CMD {{}}'`{other_way}"
    )))
}

pub fn unusable(bad: BadOracle) -> Error {
    Error::usage(format!("the learned oracle {bad}; check the labels, or learn from fewer"))
}

/// The passing labels that the learner `novelty` needs.
pub const FEWEST_FOR_NOVELTY: usize = 10;
