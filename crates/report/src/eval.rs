//! How a learner and the baselines fared on runs that they did not learn from.

use runsayer_workflow::eval::{Evaluation, Metrics, Point, Protocol, Scores, Trial};
use runsayer_workflow::status::State;
use serde_json::{Value as Json, json};

use crate::status::state_name;
use crate::words;

type Figure = (&'static str, fn(&Metrics) -> f64);

const FIGURES: [Figure; 13] = [
    ("MCC", |it| it.mcc),
    ("accuracy", |it| it.accuracy),
    ("balanced accuracy", |it| it.balanced_accuracy),
    ("precision", |it| it.precision),
    ("recall", |it| it.recall),
    ("specificity", |it| it.specificity),
    ("F1", |it| it.f1),
    ("macro F1", |it| it.macro_f1),
    ("Brier score", |it| it.brier),
    ("calibration error", |it| it.calibration_error),
    ("decided", |it| it.decided),
    ("decided and wrong", |it| it.decided_wrong),
    ("failing called passing", |it| it.failing_called_passing),
];

pub fn json(evaluation: &Evaluation) -> Json {
    let Evaluation { protocol, runs, failing, labelled, left_out, trials } = evaluation;
    let scores = |budget: usize, scores: &Scores| {
        let Scores { learner, tree, crashed, input_size } = scores;
        json!({"budget": budget, "learner": learner, "tree": tree, "crashed": crashed, "input_size": input_size})
    };
    let mean = |(at, &budget): (usize, &usize)| {
        let mut document = scores(budget, &evaluation.mean(at));
        for state in [State::Enough, State::Unexplained] {
            let share = splits_in(state, evaluation, at) as f64 / trials.len() as f64;
            document[state_name(state)] = share.into();
        }
        document
    };
    let point = |(point, &budget): (&Point, &usize)| {
        let mut document = scores(budget, &point.scores);
        document["labels"] = point.labels.into();
        document["state"] = point.state.map(state_name).into();
        document
    };
    let split = |trial: &Trial| {
        json!({
            "budgets": trial.points.iter().zip(&protocol.budgets).map(point).collect::<Json>(),
            "stop": trial.stop.map(|(labels, mcc)| json!({"labels": labels, "mcc": mcc})),
        })
    };
    json!({
        "learner": protocol.learner.name(),
        "ask": asking(protocol),
        "seed": protocol.seed,
        "from_nothing": protocol.from_nothing,
        "wrong_labels": protocol.wrong_labels,
        "shuffle_labels": protocol.shuffle_labels,
        "runs": runs,
        "failing": failing,
        "sampled": runs < labelled,
        "left_out": left_out,
        "budgets": protocol.budgets.iter().enumerate().map(mean).collect::<Json>(),
        "splits": trials.iter().map(split).collect::<Json>(),
    })
}

pub fn text(evaluation: &Evaluation) -> String {
    let protocol = &evaluation.protocol;
    let mut text = introduction(evaluation);
    let means: Vec<_> = (0..protocol.budgets.len()).map(|at| evaluation.mean(at)).collect();
    let row = |name: &str, cell: &dyn Fn(usize) -> String| {
        let cells: String = (0..means.len()).map(|at| format!("{:>8}", cell(at))).collect();
        format!("{name:34}{cells}\n")
    };
    let labels = |at| evaluation.points(at).next().map_or(0, |point| point.labels).to_string();
    text += &format!("\n{}", row("Labels", &labels));
    text += &format!("{}, with {} labels\n", protocol.learner.name(), asking(protocol));
    for (name, figure) in FIGURES {
        text += &row(&format!("  {name}"), &|at| format!("{:.3}", figure(&means[at].learner)));
    }
    if evaluation.points(0).any(|point| point.state.is_some()) {
        for (name, state) in
            [("enough labels", State::Enough), ("nothing learned", State::Unexplained)]
        {
            let splits = |at| splits_in(state, evaluation, at).to_string();
            text += &row(&format!("  splits with {name}"), &splits);
        }
    }
    text += "MCC of the baselines, with random labels\n";
    text += &row("  tree", &|at| format!("{:.3}", means[at].tree.mcc));
    text += &row("  crashed", &|at| format!("{:.3}", means[at].crashed.mcc));
    text += &row("  input size", &|at| format!("{:.3}", means[at].input_size.mcc));
    if protocol.stopping {
        text += "\nWhen `status` first said that the labels were enough:\n";
        for (number, trial) in (1..).zip(&evaluation.trials) {
            let stop = trial.stop.map(|(labels, mcc)| format!("{labels} labels, MCC {mcc:.3}"));
            text += &format!("  split {number}: {}\n", stop.as_deref().unwrap_or("never"));
        }
    }
    text
}

fn introduction(evaluation: &Evaluation) -> String {
    let Evaluation { protocol, runs, failing, labelled, left_out, trials } = evaluation;
    let splits = words::count(trials.len(), "split");
    let mut text =
        format!("Means over {splits} of {runs} runs ({failing} failing), on the unseen half.\n");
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

fn asking(protocol: &Protocol) -> &'static str {
    if protocol.asks { "asked" } else { "random" }
}

fn splits_in(state: State, evaluation: &Evaluation, budget: usize) -> usize {
    evaluation.points(budget).filter(|point| point.state == Some(state)).count()
}
