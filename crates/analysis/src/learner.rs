//! The interface of a learner: what it declares, what it is given, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{
    CodeIndex, ConfusionMatrix, FactDescription, FactId, RowLabel, RunPrediction, describe,
};
use runsayer_neural::{NetworkDesign, NetworkSettings, TrainingResult, TrainingSchedule};
use runsayer_oracle::{BadOracle, Model, Oracle, OracleFile};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Capture, FunctionRef, Run, Units, Verdict};

use crate::Hints;
use crate::labelling::LabelAssessment;
use crate::simulation::SimulatedReview;

/// The passing labels that the learner `novelty` needs.
pub const FEWEST_FOR_NOVELTY: usize = 10;

/// A way to learn an oracle. Each is a file in `learners/`.
#[derive(Debug)]
pub struct Learner {
    /// For `--learner`, and the key of its model in the oracle file.
    pub name: &'static str,
    /// Its line in `--help`.
    pub help: &'static str,
    pub input: LearnerInput,
    /// Whether `--false-alarms` is an option of it.
    pub has_false_alarm_rate: bool,
    /// Whether its model is the rules that `next` and `status` go by.
    pub tracks_progress: bool,
    pub(crate) train: fn(&TrainingJob) -> Result<LearnedOracle, Error>,
    /// [`Oracle::read`], for its type of model.
    pub(crate) read: fn(&'static str, OracleFile) -> Result<Oracle, BadOracle>,
    pub predict: PredictFn,
}

/// For `eval`: learns from some labels of a split's pool, and judges the split's test runs.
pub type PredictFn =
    fn(&mut SimulatedReview, &[RowLabel], &LearnerChoice) -> Result<Vec<RunPrediction>, Error>;

/// What a learner reads of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LearnerInput {
    /// The facts of the families that a tree may use, and the user's.
    TreeFacts,
    AllFacts,
    /// The calls with their values. It takes the options of a network, and no hints.
    Calls,
}

/// A learner with its options.
#[derive(Clone, Debug)]
pub struct LearnerChoice {
    pub learner: &'static Learner,
    /// The share of passing runs that it may flag.
    pub false_alarms: f64,
    pub network: NetworkSettings,
    pub schedule: TrainingSchedule,
}

impl LearnerChoice {
    /// Refuses an option that the learner does not have.
    pub fn new(
        learner: &'static Learner,
        false_alarms: Option<f64>,
        network: Option<(NetworkSettings, TrainingSchedule)>,
    ) -> Result<Self, Error> {
        if false_alarms.is_some() && !learner.has_false_alarm_rate {
            return Err(Error::usage(
                "only novelty has a rate of false alarms; add --learner novelty, or drop --false-alarms",
            ));
        }
        if false_alarms.is_none() && network.is_some() && learner.input != LearnerInput::Calls {
            return Err(Error::usage(
                "--paper, sizes, a rate and the like are options of a network; add --learner neural, or drop those",
            ));
        }
        let design = NetworkDesign::Tuned;
        let (network, schedule) = network
            .unwrap_or_else(|| (NetworkSettings::new(design), TrainingSchedule::new(design)));
        Ok(Self { learner, false_alarms: false_alarms.unwrap_or(0.05), network, schedule })
    }

    pub fn name(&self) -> &'static str {
        self.learner.name
    }

    pub fn reads_calls(&self) -> bool {
        self.learner.input == LearnerInput::Calls
    }

    /// Whether the options are within their ranges.
    pub fn check(&self) -> Result<(), Error> {
        match self.network.check().and_then(|()| self.schedule.check()) {
            Err(bad) if self.reads_calls() => {
                Err(Error::usage(format!("{bad}; correct that option of the network")))
            }
            _ => Ok(()),
        }
    }
}

/// What a learner is given.
pub struct TrainingJob<'j> {
    pub store: &'j Store,
    /// All the store's runs, labelled or not.
    pub entries: &'j [Entry],
    pub choice: &'j LearnerChoice,
    pub hints: &'j Hints,
    pub seed: u64,
    pub observer: &'j dyn Observer,
}

/// A new oracle, with what is known of its quality.
#[derive(Debug)]
pub struct LearnedOracle {
    pub oracle: Oracle,
    /// The labels that it learned from.
    pub failing: usize,
    pub passing: usize,
    pub check: Validation,
    /// Why it should not be trusted.
    pub weakness: Option<Warning>,
}

/// How an oracle fares on labels that it did not learn from.
#[derive(Debug)]
pub enum Validation {
    /// Each label was predicted from those before it.
    Replayed(LabelAssessment),
    /// None with too few labels.
    CrossValidated(Option<ConfusionMatrix>),
    /// So many of the passing runs were flagged when they were left out.
    Calibrated { flagged: usize },
    /// It was not tested, since that would take as long again.
    Trained(TrainingResult),
}

/// The labelled runs that a learner reads itself, where it needs no pool.
pub(crate) struct TrainingRuns<'r> {
    /// Those that could be read, in order.
    pub rows: Vec<&'r Entry>,
    pub entered: BTreeSet<FunctionRef>,
    job: &'r TrainingJob<'r>,
    units: &'r Units,
}

impl<'r> TrainingRuns<'r> {
    /// `read` runs in parallel, and `take` gets its results in order.
    pub fn read<T: Send>(
        job: &'r TrainingJob,
        entries: &'r [Entry],
        units: &'r Units,
        read: impl Fn(&Entry, &Run) -> Result<T, Error> + Sync,
        mut take: impl FnMut(&Entry, T),
    ) -> Result<Self, Error> {
        let mut runs = Self { rows: Vec::new(), entered: BTreeSet::new(), job, units };
        let read = |entry: &Entry, run: &Run| {
            Ok((read(entry, run)?, BTreeSet::from_iter(run.trace.functions(units))))
        };
        each_run(job.store, entries, units, job.observer, read, |entry, result| {
            if let Some((value, functions)) = result {
                take(entry, value);
                runs.rows.push(entry);
                runs.entered.extend(functions);
            }
        })?;
        Ok(runs)
    }

    /// Each fact comes with a row that has it, and no other run is read again.
    pub fn describe(
        &self,
        facts: impl Iterator<Item = (FactId, usize)>,
        code: &CodeIndex,
    ) -> Result<Vec<FactDescription>, Error> {
        let mut by_row = BTreeMap::<_, Vec<_>>::new();
        facts.for_each(|(fact, row)| by_row.entry(row).or_default().push(fact));
        let mut descriptions = Vec::new();
        for (row, wanted) in by_row {
            let run = self.job.store.packed(self.rows[row])?.unpack(self.units)?;
            descriptions.extend(describe(&run, code, &wanted));
        }
        Ok(descriptions)
    }

    /// Makes an oracle of the model that was learned from these runs.
    pub fn finish(
        &self,
        model: impl Model,
        descriptions: Vec<FactDescription>,
        capture: Capture,
        check: Validation,
        weakness: Option<Warning>,
    ) -> Result<LearnedOracle, Error> {
        let files = self.entered.iter().map(|at| self.units.unit(at.unit).path.clone()).collect();
        let oracle = Oracle::new(self.job.choice.name(), model, descriptions, capture, files);
        let oracle = oracle.map_err(unusable)?.learned_on(self.units, &self.entered);
        let failing =
            self.rows.iter().filter(|entry| entry.verdict() == Some(Verdict::Fail)).count();
        Ok(LearnedOracle { oracle, failing, passing: self.rows.len() - failing, check, weakness })
    }
}

/// The share of some labels that fail.
pub(crate) fn failing_share(failing: f64, passing: f64) -> f64 {
    failing / f64::max(failing + passing, 1.0)
}

/// Refuses runs that lack a failing or a passing label.
pub(crate) fn require_both<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Result<(), Error> {
    let entries = Vec::from_iter(entries);
    let labels: Vec<_> = entries.iter().filter_map(|entry| entry.verdict()).collect();
    let other_way = match labels.len() < FEWEST_FOR_NOVELTY || labels.contains(&Verdict::Fail) {
        true => "",
        false => "; `--learner novelty` learns from passing runs alone",
    };
    let (missing, word) =
        match [Verdict::Fail, Verdict::Pass].map(|verdict| labels.contains(&verdict)) {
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
    let for_requests = match entries.iter().any(|entry| entry.provenance.part().is_some()) {
        true => " (for requests, `--reference FILE.har`)",
        false => "",
    };
    Err(Error::usage(format!(
        "{missing}, and learning needs one of each; look at a run with `runsayer next` and \
         give `runsayer label RUN {word}`, or let a program that you trust decide with \
         `runsayer label --reference 'CMD {{}}'`{for_requests}{other_way}"
    )))
}

pub(crate) fn unusable(bad: BadOracle) -> Error {
    Error::usage(format!("the learned oracle {bad}; check the labels, or learn from fewer"))
}
