//! What comes of one split, as its labels come in.

use std::sync::atomic::Ordering;

use runsayer_analysis::learner::Learner;
use runsayer_analysis::learners::neural;
use runsayer_job::{Error, Observer};
use runsayer_learn::{ClassifierMetrics, InvariantSet, LabellingState, RowLabel, RunPrediction};
use runsayer_neural::{CallPart, NetworkSettings, TrainingSchedule};
use runsayer_oracle::NoveltyModel;
use runsayer_trace::Verdict;

use super::split::Split;
use super::student::Student;
use super::{EvaluationProtocol, baselines};

#[derive(Debug, Default)]
pub struct SplitResult {
    /// One for each budget.
    pub points: Vec<BudgetResult>,
    /// When the labels were first called enough: how many they were, and the MCC then.
    pub stop: Option<(usize, f64)>,
}

#[derive(Debug)]
pub struct BudgetResult {
    /// Fewer than the budget when the pool ran out.
    pub labels: usize,
    /// Only rules have one.
    pub state: Option<LabellingState>,
    pub scores: BudgetScores,
    pub(super) predictions: Vec<RunPrediction>,
}

#[derive(Clone, Debug)]
pub struct BudgetScores {
    pub learner: ClassifierMetrics,
    /// The baselines, which get random labels.
    pub tree: ClassifierMetrics,
    pub crashed: ClassifierMetrics,
    pub input_size: ClassifierMetrics,
    /// The learner's ablations, if they were asked for.
    pub without: Vec<(CallPart, ClassifierMetrics)>,
}

impl SplitResult {
    pub(super) fn of(
        split: &Split,
        protocol: &EvaluationProtocol,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let most = split.most_labels();
        let random = split.random_labels(most);
        let space = protocol.needs_rules().then(|| split.space());
        let mut student = space.as_ref().map(|space| Student::new(split, space, protocol.seed));
        let (mut labels, mut trial) = (Vec::new(), Self::default());
        for count in 1..=most {
            if observer.stop().load(Ordering::Relaxed) {
                return Err(Error::Interrupted { kept: "nothing was changed".into() });
            }
            let is_asked = protocol.asks && (count > 2 || protocol.from_nothing);
            labels.push(match student.as_mut().filter(|_| is_asked) {
                Some(student) => split.answer(student.question(&labels), count - 1),
                None => random[count - 1],
            });
            let mut judge = student.as_mut().filter(|_| protocol.learner == Learner::Rules);
            if let Some(student) =
                judge.as_mut().filter(|_| protocol.stopping && trial.stop.is_none())
                && student.state(&labels) == LabellingState::Enough
            {
                trial.stop =
                    Some((count, ClassifierMetrics::of(&student.predictions(&labels)).mcc));
            }
            for _ in split.budgets.iter().filter(|&&budget| budget.min(most) == count) {
                let (state, predictions) = match &mut judge {
                    Some(student) => (Some(student.state(&labels)), student.predictions(&labels)),
                    None => (None, predictions(split, &labels, protocol, observer)?),
                };
                let scores = BudgetScores {
                    learner: ClassifierMetrics::at(protocol.threshold(), &predictions),
                    tree: ClassifierMetrics::of(&baselines::tree(
                        split,
                        &random[..count],
                        protocol.seed,
                    )),
                    crashed: baselines::crashed(split),
                    input_size: baselines::input_size(split, &random[..count]),
                    without: ablations(split, &labels, protocol, observer)?,
                };
                trial.points.push(BudgetResult { labels: count, state, scores, predictions });
            }
        }
        Ok(trial)
    }
}

/// Of any learner but rules.
fn predictions(
    split: &Split,
    labels: &[RowLabel],
    protocol: &EvaluationProtocol,
    observer: &dyn Observer,
) -> Result<Vec<RunPrediction>, Error> {
    match &protocol.learner {
        Learner::Novelty(rate) => Ok(novelty(split, labels, *rate)),
        Learner::Neural(settings, schedule) => {
            network(split, labels, (settings, schedule), observer)
        }
        _ => Ok(baselines::tree(split, labels, protocol.seed)),
    }
}

fn ablations(
    split: &Split,
    labels: &[RowLabel],
    protocol: &EvaluationProtocol,
    observer: &dyn Observer,
) -> Result<Vec<(CallPart, ClassifierMetrics)>, Error> {
    let (Learner::Neural(settings, schedule), true) = (&protocol.learner, protocol.ablation) else {
        return Ok(Vec::new());
    };
    let without = |part| {
        let settings = NetworkSettings {
            without: [&settings.without[..], &[part]].concat(),
            ..settings.clone()
        };
        let predictions = network(split, labels, (&settings, schedule), observer)?;
        Ok((part, ClassifierMetrics::at(settings.threshold, &predictions)))
    };
    CallPart::ALL.into_iter().map(without).collect()
}

fn novelty(split: &Split, labels: &[RowLabel], false_alarms: f64) -> Vec<RunPrediction> {
    let passing = labels.iter().filter(|label| label.verdict == Verdict::Pass);
    let passing: Vec<_> = passing.map(|label| split.pool[label.row]).collect();
    let matrix = &split.corpus.matrix;
    let (norms, _) = InvariantSet::learn(matrix, &passing, false_alarms);
    split.predict(|position, _| {
        let alarm = norms.violations(&matrix.facts_of(split.test[position])).score;
        (alarm, Some(NoveltyModel::verdict(alarm)))
    })
}

fn network(
    split: &Split,
    labels: &[RowLabel],
    options: (&NetworkSettings, &TrainingSchedule),
    observer: &dyn Observer,
) -> Result<Vec<RunPrediction>, Error> {
    let example =
        |it: &RowLabel| (&split.example(it.row).calls, it.verdict, split.example(it.row).exit);
    let examples: Vec<_> = labels.iter().map(example).collect();
    let (model, _) = neural::train(&examples, options, split.seed, observer, || ())?;
    let tested = split.test.iter().map(|&run| &split.corpus.runs[run].calls);
    let p_fail = model.network.p_fail(&tested.collect::<Vec<_>>());
    Ok(split
        .predict(|at, run| (p_fail[at], model.ruling(p_fail[at], run.exit, &run.calls).verdict())))
}
