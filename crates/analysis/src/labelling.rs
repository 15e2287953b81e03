//! How far a store's labels have got, and which run to ask about next.

use std::collections::HashMap;

use runsayer_job::{Error, Warning, runs};
use runsayer_learn::{
    ConfusionMatrix, LabelKind, LabelQuestion, LabellingProgress, LabellingState, NarrowedRuns,
    QuestionReason, RowLabel, SiteValues,
};
use runsayer_store::{Entry, Origin, Store};
use runsayer_trace::{Behaviour, Output, Split, Verdict};

use crate::pool::{ReplayCache, RunPool};

/// This many of the last answers are reported apart, as the ones that say most about the oracle.
const RECENT: usize = 5;

/// Below this expected F1, an oracle is called poor.
const POOR_F1: f64 = 0.7;
const MOST_FORECASTS: usize = 200;

/// How well the labels so far determine the rules.
#[derive(Debug)]
pub struct LabelAssessment {
    pub state: LabellingState,
    /// See [`LabellingProgress::is_tested`].
    pub is_tested: bool,
    /// How each answer was predicted from the labels before it.
    pub foreseen: ConfusionMatrix,
    pub recently_foreseen: ConfusionMatrix,
    /// The F1 that the rules expect of their own verdicts.
    pub expected_f1: f64,
    /// The runs whose labels most rules go against, the most doubtful first.
    pub doubted: Vec<Entry>,
    /// How many runs could still be labelled.
    pub open: usize,
    /// How many labels a model gave, and how many of those the rules go against.
    pub model_labels: [usize; 2],
    pub narrowed: Option<NarrowedRuns>,
    pub withholds_passes: bool,
}

impl LabelAssessment {
    /// Why rules that are learned from these labels should not be trusted.
    pub fn weakness(&self) -> Option<Warning> {
        let expectation = format!("its rules expect an F1 of only {:.2}", self.expected_f1);
        let cause = match self.expected_f1 {
            _ if self.narrowed.is_some() => {
                "its rules find where failures are, but not which of those runs fail; label more, \
                 and point at what is wrong with `label --at`"
                    .to_owned()
            }
            _ if self.state == LabellingState::Unexplained => {
                "no rule explains the labels; check them, that --source covers the faulty code, \
                 and that --ignore does not hide it"
                    .to_owned()
            }
            _ if !self.is_tested => return Some(Warning::OracleUntested),
            ..POOR_F1 if self.open == 0 => format!(
                "{expectation}; the failures may have more causes than a few rules can hold, so \
                 learn from one kind at a time, or try --learner neural"
            ),
            ..POOR_F1 => format!("{expectation}; label what `runsayer next` asks about"),
            _ => return None,
        };
        Some(Warning::PoorOracle { cause })
    }

    /// Whether the labels give rules that explain them.
    pub fn has_rules(&self) -> bool {
        matches!(self.state, LabellingState::Learning | LabellingState::Enough)
    }

    /// Whether more labels are needed, and can be had.
    pub fn wants_labels(&self) -> bool {
        self.state != LabellingState::Enough && self.open > 0
    }

    pub fn new(pool: &RunPool, progress: &LabellingProgress) -> Self {
        // Rules that explain nothing are no ground for doubting a label.
        let has_rules = matches!(progress.state, LabellingState::Learning | LabellingState::Enough);
        let doubted =
            progress.doubted.iter().filter(|_| has_rules).map(|label| &pool.entries[label.row]);
        // A mutant's label is measured, and nobody gave an inferred one.
        let doubted = doubted.filter(|entry| {
            let origin = entry.label.current().map(|label| label.origin);
            !matches!(origin, Some(Origin::Mutant | Origin::Inferred))
        });
        let of_model = |labels: &[RowLabel]| {
            labels.iter().filter(|label| label.kind == LabelKind::Fallible).count()
        };
        Self {
            model_labels: [of_model(&pool.labels), of_model(&progress.doubted)],
            narrowed: progress.narrowed,
            withholds_passes: progress.withholds_passes,
            state: progress.state,
            is_tested: progress.is_tested,
            foreseen: progress.foreseen(usize::MAX),
            recently_foreseen: progress.foreseen(RECENT),
            expected_f1: progress.expected_f1,
            doubted: doubted.cloned().collect(),
            open: pool.open().len(),
        }
    }
}

/// How the rules improved, label by label.
#[derive(Debug, Default)]
pub struct LearningHistory {
    pub forecasts: Vec<LabelForecast>,
    /// For some numbers of labels: the share of the runs whose verdict those settled.
    pub decided: Vec<(usize, f64)>,
}

/// What earlier labels said of a run that was labelled next.
#[derive(Debug)]
pub struct LabelForecast {
    /// Of its label, counted from 1.
    pub number: usize,
    pub run: String,
    pub verdict: Verdict,
    pub p_fail: f64,
}

impl LearningHistory {
    pub fn new(pool: &RunPool, progress: &LabellingProgress, replays: &ReplayCache) -> Self {
        let numbers = HashMap::<_, _>::from_iter(pool.labels.iter().map(|own| own.row).zip(1..));
        let first = progress.predictions.first().map(|(label, _)| numbers[&label.row]);
        let first = first.unwrap_or(pool.labels.len() + 1);
        let forecast = |(label, p_fail): &(RowLabel, f64)| LabelForecast {
            number: numbers[&label.row],
            run: pool.entries[label.row].name.clone(),
            verdict: label.verdict,
            p_fail: *p_fail,
        };
        let every = progress.predictions.len().div_ceil(MOST_FORECASTS).max(1);
        // One-sided labels settle nothing, however sure the rules sound.
        let is_two_sided = progress.state != LabellingState::OneSided;
        let decided = replays.decided().filter(|&(count, _)| is_two_sided && count + 1 >= first);
        let forecasts = progress.predictions.iter().step_by(every).map(forecast);
        Self { forecasts: forecasts.collect(), decided: decided.collect() }
    }
}

/// A run to ask about, with what a person needs to judge it.
#[derive(Debug)]
pub struct SuggestedRun {
    pub entry: Entry,
    pub reason: QuestionReason,
    pub p_fail: f64,
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
    pub stderr: Output,
    /// That of its recording.
    pub split: Option<Split>,
    /// Empty unless someone has looked for its [`crate::telling_values`].
    pub values: Vec<SiteValues>,
}

impl SuggestedRun {
    pub fn new(question: LabelQuestion, pool: &RunPool, store: &Store) -> Result<Self, Error> {
        Self::about(pool.entries[question.row].clone(), question, store)
    }

    pub fn about(entry: Entry, question: LabelQuestion, store: &Store) -> Result<Self, Error> {
        let LabelQuestion { p_fail, reason, .. } = question;
        let (input, behaviour) = (store.input(&entry)?, store.behaviour(&entry)?);
        let (capture, mut stderr) =
            (store.recording(entry.recording)?.capture, store.stderr(&entry)?);
        if stderr.length > 0 {
            // An earlier release stored secrets.
            stderr = runs::redaction(&capture.redact)?.quotable(&stderr, &input);
        }
        let (split, values) = (capture.split, Vec::new());
        Ok(Self { entry, reason, p_fail, input, behaviour, stderr, split, values })
    }
}
