//! How a learner and the baselines fared on runs that they did not learn from.

use runsayer_api as api;
use runsayer_learn::{ClassifierMetrics, LabellingState};
use runsayer_workflow::eval::{
    BudgetResult, BudgetScores, ClusteringScore, Evaluation, EvaluationProtocol, SplitKind,
    SplitResult,
};

use crate::labels::state_name;
use crate::words;

type NamedMetric = (&'static str, fn(&ClassifierMetrics) -> f64);

const METRICS: [NamedMetric; 14] = [
    ("MCC", |metrics| metrics.mcc),
    ("accuracy", |metrics| metrics.accuracy),
    ("balanced accuracy", |metrics| metrics.balanced_accuracy),
    ("precision", |metrics| metrics.precision),
    ("recall", |metrics| metrics.recall),
    ("specificity", |metrics| metrics.specificity),
    ("F1", |metrics| metrics.f1),
    ("macro F1", |metrics| metrics.macro_f1),
    ("average precision", |metrics| metrics.average_precision),
    ("Brier score", |metrics| metrics.brier),
    ("calibration error", |metrics| metrics.calibration_error),
    ("decided", |metrics| metrics.decided),
    ("decided and wrong", |metrics| metrics.decided_wrong),
    ("failing called passing", |metrics| metrics.failing_called_passing),
];

/// MCC, precision, recall and specificity.
const MAIN_METRICS: &[NamedMetric] = &[METRICS[0], METRICS[3], METRICS[4], METRICS[5]];

pub fn json(evaluation: &Evaluation) -> api::EvalDocument {
    let Evaluation { protocol, runs, failing, labelled, left_out, trials, clustered } = evaluation;
    let mean = |(at, &budget): (usize, &usize)| {
        let share_in = |state| splits_in(state, evaluation, at) as f64 / trials.len() as f64;
        let curve = evaluation.curve(at).into_iter().map(|(threshold, metrics)| {
            let ClassifierMetrics { precision, recall, specificity, .. } = metrics;
            api::ThresholdRow { threshold, precision, recall, specificity }
        });
        api::MeanScoresRow {
            scores: scores_json(budget, &evaluation.mean(at)),
            share: protocol.shares.get(at).copied(),
            curve: curve.collect(),
            enough: share_in(LabellingState::Enough),
            unexplained: share_in(LabellingState::Unexplained),
        }
    };
    let point = |(point, &budget): (&BudgetResult, &usize)| api::SplitScoresRow {
        scores: scores_json(budget, &point.scores),
        labels: point.labels,
        state: point.state.map(state_name),
    };
    let split = |trial: &SplitResult| api::SplitRow {
        budgets: trial.points.iter().zip(&protocol.budgets).map(point).collect(),
        stop: trial.stop.map(|(labels, mcc)| api::StoppingPoint { labels, mcc }),
    };
    api::EvalDocument {
        learner: protocol.learner.name(),
        ask: asking(protocol),
        split_by: match protocol.division {
            SplitKind::Runs => "run",
            SplitKind::Mutants => "mutant",
            SplitKind::Store(_) => "store",
        },
        seed: protocol.seed,
        from_nothing: protocol.from_nothing,
        wrong_labels: protocol.wrong_labels,
        shuffle_labels: protocol.shuffle_labels,
        runs: *runs,
        failing: *failing,
        sampled: runs < labelled,
        left_out: *left_out,
        budgets: protocol.budgets.iter().enumerate().map(mean).collect(),
        clustering: clustered.as_ref().map(|clustered| api::ClusteringSummary {
            linkage: linkage(clustered),
            clusters: clustered.share,
            scores: metrics_json(&clustered.metrics),
        }),
        splits: trials.iter().map(split).collect(),
    }
}

fn scores_json(budget: usize, scores: &BudgetScores) -> api::ScoresWithBaselines {
    let without =
        scores.without.iter().map(|(part, metrics)| (part.name().into(), metrics_json(metrics)));
    api::ScoresWithBaselines {
        budget,
        learner: metrics_json(&scores.learner),
        tree: metrics_json(&scores.tree),
        crashed: metrics_json(&scores.crashed),
        input_size: metrics_json(&scores.input_size),
        without: (!scores.without.is_empty()).then(|| api::OrderedMap(without.collect())),
    }
}

fn metrics_json(metrics: &ClassifierMetrics) -> api::MetricsRow {
    api::MetricsRow {
        mcc: metrics.mcc,
        accuracy: metrics.accuracy,
        balanced_accuracy: metrics.balanced_accuracy,
        precision: metrics.precision,
        recall: metrics.recall,
        specificity: metrics.specificity,
        f1: metrics.f1,
        macro_f1: metrics.macro_f1,
        average_precision: metrics.average_precision,
        brier: metrics.brier,
        calibration_error: metrics.calibration_error,
        decided: metrics.decided,
        decided_wrong: metrics.decided_wrong,
        failing_called_passing: metrics.failing_called_passing,
    }
}

/// With `curve`, precision and recall are also given at other thresholds.
pub fn text(evaluation: &Evaluation, curve: bool) -> String {
    let protocol = &evaluation.protocol;
    let mut text = introduction(evaluation);
    let means: Vec<_> = (0..protocol.budgets.len()).map(|at| evaluation.mean(at)).collect();
    let row = |name: &str, cell: &dyn Fn(usize) -> String| {
        let cells: String = (0..means.len()).map(|at| format!("{:>8}", cell(at))).collect();
        format!("{name:34}{cells}\n")
    };
    let labels = |at| evaluation.points(at).next().map_or(0, |point| point.labels).to_string();
    text += &format!("\n{}", row("Labels", &labels));
    if !protocol.shares.is_empty() {
        text += &row("  as a share", &|at| words::percent(protocol.shares[at]));
    }
    text += &format!("{}, with {} labels\n", protocol.learner.name(), asking(protocol));
    for (name, metric) in METRICS {
        text += &row(&format!("  {name}"), &|at| format!("{:.3}", metric(&means[at].learner)));
    }
    if evaluation.points(0).any(|point| point.state.is_some()) {
        for (name, state) in [
            ("enough labels", LabellingState::Enough),
            ("nothing learned", LabellingState::Unexplained),
        ] {
            let splits = |at| splits_in(state, evaluation, at).to_string();
            text += &row(&format!("  splits with {name}"), &splits);
        }
    }
    for (nth, (part, _)) in means[0].without.iter().enumerate() {
        text += &format!("Without {}\n", part.name());
        for (name, metric) in MAIN_METRICS {
            text += &row(&format!("  {name}"), &|at| {
                format!("{:.3}", metric(&means[at].without[nth].1))
            });
        }
    }
    text += "MCC of the baselines, with random labels\n";
    text += &row("  tree", &|at| format!("{:.3}", means[at].tree.mcc));
    text += &row("  crashed", &|at| format!("{:.3}", means[at].crashed.mcc));
    text += &row("  input size", &|at| format!("{:.3}", means[at].input_size.mcc));
    if let Some(clustered) = &evaluation.clustered {
        let (linkage, share) = (linkage(clustered), words::percent(clustered.share));
        text += &format!(
            "Clustering at its best: {linkage} linkage, {share} as many clusters as runs\n"
        );
        for (name, metric) in MAIN_METRICS {
            text += &format!("  {name:32}{:8.3}\n", metric(&clustered.metrics));
        }
    }
    if curve {
        text += &curves(evaluation);
    }
    if protocol.stopping {
        text += "\nWhen `status` first said that the labels were enough:\n";
        for (number, trial) in (1..).zip(&evaluation.trials) {
            let stop = trial.stop.map(|(labels, mcc)| format!("{labels} labels, MCC {mcc:.3}"));
            text += &format!("  split {number}: {}\n", stop.as_deref().unwrap_or("never"));
        }
    }
    text
}

fn curves(evaluation: &Evaluation) -> String {
    let curves: Vec<_> =
        (0..evaluation.protocol.budgets.len()).map(|at| evaluation.curve(at)).collect();
    let mut text = "\nPrecision / recall, where a run fails from this p_fail on\nLabels".to_owned();
    let labels = |at| evaluation.points(at).next().map_or(0, |point| point.labels);
    text.extend((0..curves.len()).map(|at| format!("{:>14}", labels(at))));
    text += "\n";
    for (nth, (threshold, _)) in curves[0].iter().enumerate() {
        let cell = |curve: &Vec<(f64, ClassifierMetrics)>| {
            format!("   {:.2} / {:.2}", curve[nth].1.precision, curve[nth].1.recall)
        };
        text += &format!("  {threshold:.2}{}\n", curves.iter().map(cell).collect::<String>());
    }
    text
}

fn linkage(clustered: &ClusteringScore) -> String {
    format!("{:?}", clustered.linkage).to_lowercase()
}

fn introduction(evaluation: &Evaluation) -> String {
    let Evaluation { protocol, runs, failing, labelled, left_out, trials, .. } = evaluation;
    let splits = words::count(trials.len(), "split");
    let unseen = match protocol.division {
        SplitKind::Runs if protocol.shares.is_empty() => "the unseen half",
        SplitKind::Runs => "the unseen runs",
        SplitKind::Mutants => "the runs of unseen faults",
        SplitKind::Store(_) => "those of them that the other store has",
    };
    let mut text =
        format!("Means over {splits} of {runs} runs ({failing} failing), on {unseen}.\n");
    let notes = [
        (runs < labelled, format!("Those are a sample of the {labelled} labelled runs.")),
        (*left_out > 0, format!("Left out, for want of a verdict: {left_out}.")),
        (
            protocol.wrong_labels > 0,
            format!("Wrong labels in each split: {}.", protocol.wrong_labels),
        ),
        (protocol.from_nothing, "Each split started with no label.".to_owned()),
        (protocol.shuffle_labels, "The labels to learn from were shuffled.".to_owned()),
    ];
    text.extend(notes.into_iter().filter(|note| note.0).map(|note| note.1 + "\n"));
    text
}

fn asking(protocol: &EvaluationProtocol) -> &'static str {
    if protocol.asks { "asked" } else { "random" }
}

fn splits_in(state: LabellingState, evaluation: &Evaluation, budget: usize) -> usize {
    evaluation.points(budget).filter(|point| point.state == Some(state)).count()
}
