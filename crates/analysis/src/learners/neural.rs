//! The learner `neural`: a network that reads a run's calls and their values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{Literal, RowLabel, RunPrediction};
use runsayer_neural::{CallSequence, NameVocabulary, Network, NetworkSettings, TrainingResult};
use runsayer_oracle::{
    BadOracle, CallInfluence, CallsExplanation, CodeMapping, Doubt, Explanation, FactNames,
    GroundsKind, InfluentialCall, Judgement, MAX_MEGABYTES, Model, ObservedRun, Oracle,
    OracleFacts, Ruling, StoredModel,
};
use runsayer_trace::{Exit, FunctionRef, Run, Units, Verdict};
use serde::{Deserialize, Serialize};

use crate::coverage::ending;
use crate::learner::{
    LearnedOracle, Learner, LearnerChoice, LearnerInput, TrainingJob, TrainingRuns, Validation,
    failing_share, require_both,
};
use crate::pool::{comparable, shuffle_by_name};
use crate::simulation::{SimulatedReview, calls_of};

pub static LEARNER: Learner = Learner {
    name: "neural",
    help: "A network that reads the calls and their values; it needs many labels",
    input: LearnerInput::Calls,
    has_false_alarm_rate: false,
    tracks_progress: false,
    train,
    read: Oracle::read::<NeuralModel>,
    predict,
};

/// Past this many runs with one verdict, a sample stands for them.
const MOST_RUNS: usize = 2500;
/// So many failing runs are examined for the calls that moved them, and so many of those are kept.
const MOST_EXAMINED: usize = 32;
const MOST_INFLUENTIAL: usize = 10;
/// So many calls explain the verdict on one run.
const MOST_INFLUENCES: usize = 5;
/// Above this loss, a network has not even fitted its labels.
const POOR_LOSS: f64 = 0.35;
/// With fewer labels of a verdict, a network mostly learns them by heart.
const FEW: usize = 10;
/// A verdict needs odds of failure that are this many times those at the threshold, or as far below.
const MARGIN: f64 = 3.0;

#[derive(Debug, PartialEq)]
struct NeuralModel {
    network: Network,
    failing: u32,
    passing: u32,
    /// How the labelled runs ended.
    endings: BTreeSet<String>,
    /// For people.
    influential: Vec<InfluentialCall>,
}

struct LabelledCalls<'c> {
    calls: &'c CallSequence,
    verdict: Verdict,
    exit: Exit,
}

fn train(job: &TrainingJob) -> Result<LearnedOracle, Error> {
    let TrainingJob { store, choice, seed, observer, .. } = *job;
    let (mut entries, capture) = comparable(store, job.entries.to_vec(), observer)?;
    shuffle_by_name(&mut entries);
    let with = |verdict| {
        entries.iter().filter(move |entry| entry.verdict() == Some(verdict)).take(MOST_RUNS)
    };
    let entries: Vec<_> = with(Verdict::Fail).chain(with(Verdict::Pass)).cloned().collect();
    let (units, mut sequences) = (store.units(&entries)?, Vec::new());
    let read = |_: &_, run: &_| Ok(calls_of(run, &units, &choice.network));
    observer.start("reading runs", Some(entries.len()));
    let runs = TrainingRuns::read(job, &entries, &units, read, |_, calls| sequences.push(calls))?;
    require_both(runs.rows.iter().copied())?;
    check_size(&choice.network, &NameVocabulary::of(sequences.iter(), choice.schedule.rare))?;

    let examples = runs.rows.iter().zip(&sequences).filter_map(|(entry, calls)| {
        Some(LabelledCalls { calls, verdict: entry.verdict()?, exit: entry.exit })
    });
    let examples: Vec<_> = examples.collect();
    observer
        .start("training, which may stop early", Some(choice.schedule.most_steps(examples.len())));
    let (mut model, result) =
        NeuralModel::fit(&examples, choice, seed, observer, || observer.advance())?;
    model.influential = influential_calls(&model.network, &examples, &units, &runs.entered);
    let unknown = sequences.iter().filter(|calls| model.is_mostly_unknown(calls)).count();
    let rarer_labels = model.failing.min(model.passing) as usize;
    let weakness = weakness(result, rarer_labels, 2 * unknown > examples.len());
    runs.finish(model, Vec::new(), capture, Validation::Trained(result), weakness)
}

fn predict(
    review: &mut SimulatedReview,
    labels: &[RowLabel],
    choice: &LearnerChoice,
) -> Result<Vec<RunPrediction>, Error> {
    let split = review.split;
    let example = |&RowLabel { row, verdict, .. }| {
        let run = split.pool_run(row);
        LabelledCalls { calls: &run.calls, verdict, exit: run.exit }
    };
    let examples: Vec<_> = labels.iter().map(example).collect();
    let (model, _) = NeuralModel::fit(&examples, choice, split.seed, review.observer, || ())?;
    let tested: Vec<_> = split.test.iter().map(|&run| &split.runs[run].calls).collect();
    let p_fail = model.network.p_fail(&tested);
    Ok(split
        .predict(|at, run| (p_fail[at], model.ruling(p_fail[at], run.exit, &run.calls).verdict())))
}

/// Base64 makes weights a third larger, and the rest of the file needs room too.
fn check_size(settings: &NetworkSettings, vocabulary: &NameVocabulary) -> Result<(), Error> {
    let (megabytes, most) = (Network::bytes(settings, vocabulary) >> 20, MAX_MEGABYTES * 2 / 3);
    if megabytes as u64 >= most {
        return Err(Error::usage(format!(
            "the weights would take {megabytes} MB, and an oracle has room for less than {most}; give a \
             smaller --trace-size, --value-size or --layers, or a higher --rare"
        )));
    }
    Ok(())
}

fn influential_calls(
    network: &Network,
    examples: &[LabelledCalls],
    units: &Units,
    entered: &BTreeSet<FunctionRef>,
) -> Vec<InfluentialCall> {
    let failing = examples.iter().filter(|example| example.verdict == Verdict::Fail);
    let failing: Vec<_> = failing.take(MOST_EXAMINED).map(|example| example.calls).collect();
    let influences: Vec<_> = failing.par_iter().map(|calls| network.influences(calls)).collect();
    let mut pushes = BTreeMap::<_, f64>::new();
    for (call, push) in failing.iter().flat_map(|calls| &calls.0).zip(influences.concat()) {
        *pushes.entry((&*call.caller, &*call.callee)).or_default() += push;
    }
    let mut pushes: Vec<_> = pushes.into_iter().filter(|&(_, push)| push > 0.0).collect();
    pushes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = pushes.iter().map(|(_, push)| push).sum();
    let call = |&((caller, callee), push): &((&str, &str), f64)| {
        let &at = entered.iter().find(|&&at| units.function(at).name == callee)?;
        let (unit, line) = (units.unit(at.unit), units.function(at).line);
        let (path, source) = (unit.path.clone(), unit.line(line).chars().take(160).collect());
        let (caller, callee) = (caller.to_owned(), callee.to_owned());
        let share = (1000.0 * push / total).round() / 1000.0;
        Some(InfluentialCall { caller, callee, path, line, source, share })
    };
    pushes.iter().filter_map(call).take(MOST_INFLUENTIAL).collect()
}

fn weakness(result: TrainingResult, rarer_labels: usize, lacks_names: bool) -> Option<Warning> {
    let cause = if lacks_names {
        "most calls are of functions too rare to be known, so most verdicts are unsure; lower --rare"
            .to_owned()
    } else if result.loss > POOR_LOSS {
        "the network could not fit its own labels; check them, and that --source covers the faulty \
         code and --without does not hide it, or give it more --epochs"
            .to_owned()
    } else if rarer_labels < FEW {
        format!(
            "with fewer than {FEW} labels of each verdict a network mostly learns them by heart; \
             label more, or drop --learner"
        )
    } else {
        return None;
    };
    Some(Warning::PoorOracle { cause })
}

impl NeuralModel {
    /// `on_step` is called after each step of training.
    fn fit(
        examples: &[LabelledCalls],
        choice: &LearnerChoice,
        seed: u64,
        observer: &dyn Observer,
        on_step: impl Fn(),
    ) -> Result<(Self, TrainingResult), Error> {
        if examples.iter().all(|example| example.calls.0.is_empty()) {
            return Err(Error::usage(
                "a network reads calls, and the labelled runs have none; record them with a --source \
                 that has functions, or drop --learner",
            ));
        }
        let labelled: Vec<_> =
            examples.iter().map(|example| (example.calls, example.verdict)).collect();
        let go_on = || {
            on_step();
            !observer.stop().load(Ordering::Relaxed)
        };
        let (network, result) =
            Network::train(&labelled, (&choice.network, &choice.schedule), seed, go_on)
                .ok_or_else(|| Error::Interrupted { kept: "nothing was changed".into() })?;
        let count =
            |verdict| examples.iter().filter(|example| example.verdict == verdict).count() as u32;
        let (failing, passing) = (count(Verdict::Fail), count(Verdict::Pass));
        let endings = examples.iter().map(|example| ending(example.exit)).collect();
        Ok((Self { network, failing, passing, endings, influential: Vec::new() }, result))
    }

    /// With the names that its functions had when the oracle was learned.
    fn calls(&self, run: &Run, mapping: &CodeMapping) -> CallSequence {
        let calls = run.trace.calls(mapping.code.units());
        CallSequence::new(&calls, |at| mapping.former_name(at), self.network.settings())
    }

    fn is_mostly_unknown(&self, calls: &CallSequence) -> bool {
        let known =
            calls.0.iter().filter(|call| self.network.vocabulary().knows(&call.callee)).count();
        2 * known < calls.0.len()
    }

    fn ruling(&self, p_fail: f64, exit: Exit, calls: &CallSequence) -> Ruling {
        let unfamiliar = |how: String| Ruling::Unsure(Doubt::Unfamiliar { how });
        let odds = |p: f64| p / (1.0 - p);
        match odds(p_fail) / odds(self.network.settings().threshold) {
            _ if calls.0.is_empty() => unfamiliar("it made no call for the network to read".into()),
            _ if self.is_mostly_unknown(calls) => {
                unfamiliar("most of its calls are of functions that the network never met".into())
            }
            _ if !self.endings.contains(&ending(exit)) => {
                unfamiliar(format!("it ended {}, and no labelled run did", ending(exit)))
            }
            ratio if ratio >= MARGIN => Ruling::Sure(Verdict::Fail),
            ratio if ratio * MARGIN <= 1.0 => Ruling::Sure(Verdict::Pass),
            _ => Ruling::Unsure(Doubt::NearThreshold),
        }
    }
}

impl Model for NeuralModel {
    fn literals(&self) -> Vec<Literal> {
        Vec::new()
    }

    fn judge(&self, ObservedRun { run, mapping, .. }: &ObservedRun) -> Judgement {
        let calls = self.calls(run, mapping);
        let p_fail = self.network.p_fail(&[&calls])[0];
        Judgement::new(self.ruling(p_fail, run.behaviour.exit, &calls), p_fail, Vec::new())
    }

    fn explain(&self, _: &OracleFacts) -> Explanation {
        Explanation::Calls(CallsExplanation {
            failing: self.failing,
            passing: self.passing,
            settings: self.network.settings().clone(),
            influential: self.influential.clone(),
        })
    }

    fn base_rate(&self) -> f64 {
        failing_share(self.failing.into(), self.passing.into())
    }

    fn grounds_kind(&self) -> GroundsKind {
        GroundsKind::Calls
    }

    fn influences(&self, run: &Run, mapping: &CodeMapping, p_fail: f64) -> Vec<CallInfluence> {
        let calls = self.calls(&mapping.translated(run), mapping);
        let sign = if p_fail >= self.network.settings().threshold { 1.0 } else { -1.0 };
        let mut influences: Vec<_> = (calls.0.iter().zip(self.network.influences(&calls)))
            .filter(|(_, push)| sign * push > 0.0)
            .map(|(call, push)| CallInfluence { call: call.first, repeats: call.repeats, push })
            .collect();
        influences.sort_by(|a, b| b.push.abs().total_cmp(&a.push.abs()));
        influences.truncate(MOST_INFLUENCES);
        influences
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NeuralEntry {
    failing: u32,
    passing: u32,
    endings: BTreeSet<String>,
    names: Vec<String>,
    settings: NetworkSettings,
    telling: Vec<InfluentialCall>,
    weights: WeightsEntry,
}

/// A table of its own, so that it comes after what people read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WeightsEntry {
    /// In Base64.
    safetensors: String,
}

impl StoredModel for NeuralModel {
    type Entry = NeuralEntry;

    fn to_entry(&self, _: &OracleFacts) -> NeuralEntry {
        NeuralEntry {
            failing: self.failing,
            passing: self.passing,
            endings: self.endings.clone(),
            names: self.network.vocabulary().names().to_vec(),
            settings: self.network.settings().clone(),
            telling: self.influential.clone(),
            weights: WeightsEntry { safetensors: STANDARD.encode(self.network.to_safetensors()) },
        }
    }

    fn from_entry(entry: NeuralEntry, _: &FactNames) -> Result<Self, BadOracle> {
        let NeuralEntry { failing, passing, endings, names, settings, telling, weights } = entry;
        if !telling.iter().all(|call| (0.0..=1.0).contains(&call.share)) {
            return Err(BadOracle::Damaged("a call's `share` must be from 0 to 1".into()));
        }
        let bytes = (STANDARD.decode(weights.safetensors))
            .map_err(|cause| BadOracle::Damaged(format!("the weights are not Base64: {cause}")))?;
        let vocabulary = NameVocabulary::from_names(names)
            .ok_or_else(|| BadOracle::Damaged("its names are too many, or out of order".into()))?;
        let network = Network::from_safetensors(&bytes, settings, vocabulary)
            .map_err(|cause| BadOracle::Damaged(cause.to_string()))?;
        Ok(Self { network, failing, passing, endings, influential: telling })
    }
}
