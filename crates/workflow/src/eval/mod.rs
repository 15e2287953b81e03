//! Measuring a learner on a fully labelled store, always on runs that it did not learn from.

mod baselines;
mod corpus;
mod split;
mod student;

use std::sync::atomic::Ordering;

use rayon::prelude::*;
pub use runsayer_learn::Metrics;
use runsayer_learn::{Label, Norms, State};
use runsayer_oracle::NoveltyModel;
use runsayer_store::Store;
use runsayer_trace::Verdict;

use crate::learn::Learner;
use crate::{Error, Hints, Observer};
use corpus::Corpus;
use split::Split;
use student::Student;

#[derive(Clone, Debug)]
pub struct Protocol {
    pub learner: Learner,
    pub splits: usize,
    /// Numbers of labels, each at least 2.
    pub budgets: Vec<usize>,
    /// The labels are those that `next` asks for, and not random ones.
    pub asks: bool,
    /// The first two labels are not a failing and a passing one, but picked as the others are.
    pub from_nothing: bool,
    /// This many of the largest budget's answers are wrong; never the first two.
    pub wrong_labels: usize,
    /// The pool's labels are dealt out anew, so that there is nothing to learn.
    pub shuffle_labels: bool,
    /// Also find when the labels are first called enough.
    pub stopping: bool,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Evaluation {
    pub protocol: Protocol,
    /// The runs that were used.
    pub runs: usize,
    pub failing: usize,
    /// More than `runs`, when those are a sample.
    pub labelled: usize,
    /// Those without a verdict.
    pub left_out: usize,
    pub trials: Vec<Trial>,
}

/// What came of one split.
#[derive(Debug)]
pub struct Trial {
    /// One for each budget.
    pub points: Vec<Point>,
    /// When the labels were first called enough: how many they were, and the MCC then.
    pub stop: Option<(usize, f64)>,
}

#[derive(Debug)]
pub struct Point {
    /// Fewer than the budget when the pool ran out.
    pub labels: usize,
    /// None for a tree.
    pub state: Option<State>,
    pub scores: Scores,
}

#[derive(Clone, Copy, Debug)]
pub struct Scores {
    pub learner: Metrics,
    /// The baselines, which get random labels.
    pub tree: Metrics,
    pub crashed: Metrics,
    pub input_size: Metrics,
}

impl Evaluation {
    /// Each split's result for the budget at this position.
    pub fn points(&self, budget: usize) -> impl Iterator<Item = &Point> {
        self.trials.iter().map(move |trial| &trial.points[budget])
    }

    pub fn mean(&self, budget: usize) -> Scores {
        let mean = |of: fn(&Scores) -> Metrics| {
            Metrics::mean(&self.points(budget).map(|point| of(&point.scores)).collect::<Vec<_>>())
        };
        Scores {
            learner: mean(|it| it.learner),
            tree: mean(|it| it.tree),
            crashed: mean(|it| it.crashed),
            input_size: mean(|it| it.input_size),
        }
    }
}

pub fn evaluate(
    store: &Store,
    mut protocol: Protocol,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Evaluation, Error> {
    protocol.budgets.sort_unstable();
    protocol.budgets.dedup();
    protocol.check()?;
    let corpus = Corpus::read(store, hints, observer)?;
    observer.start("evaluating", Some(protocol.splits));
    let trials = (0..protocol.splits).into_par_iter().map(|number| {
        let trial = trial(&corpus, &protocol, number as u64, observer)?;
        observer.advance();
        Ok(trial)
    });
    Ok(Evaluation {
        trials: trials.collect::<Result<_, Error>>()?,
        runs: corpus.runs.len(),
        failing: corpus.with(Verdict::Fail).len(),
        labelled: corpus.labelled,
        left_out: corpus.left_out,
        protocol,
    })
}

impl Protocol {
    fn check(&self) -> Result<(), Error> {
        let problem = match self.budgets.first() {
            None | Some(0..2) => "a budget must be 2 or more, for a failing and a passing label",
            _ if self.splits == 0 => "--splits must be 1 or more",
            _ if self.wrong_labels > self.largest_budget() - 2 => {
                "the first two labels are always right, so give fewer --wrong-labels or a larger budget"
            }
            _ if self.stopping && self.learner != Learner::Rules => {
                "only rules say when the labels are enough; drop --stopping or --learner"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(problem))
    }

    fn largest_budget(&self) -> usize {
        self.budgets.last().copied().unwrap_or(0)
    }
}

fn trial(
    corpus: &Corpus,
    protocol: &Protocol,
    number: u64,
    observer: &dyn Observer,
) -> Result<Trial, Error> {
    let split = Split::new(corpus, protocol, number);
    let most = protocol.largest_budget().min(split.pool.len());
    let random = split.random_labels(most);
    let needs_rules = protocol.asks || protocol.learner == Learner::Rules;
    let space = needs_rules.then(|| split.space());
    let mut student = space.as_ref().map(|space| Student::new(&split, space, protocol.seed));
    let (mut labels, mut trial) = (Vec::new(), Trial { points: Vec::new(), stop: None });
    for count in 1..=most {
        if observer.stop().load(Ordering::Relaxed) {
            return Err(Error::Interrupted { kept: "nothing was changed".into() });
        }
        labels.push(
            match student.as_mut().filter(|_| protocol.asks && (count > 2 || protocol.from_nothing))
            {
                Some(student) => split.answer(student.question(&labels), count - 1),
                None => random[count - 1],
            },
        );
        let mut judge = student.as_mut().filter(|_| protocol.learner == Learner::Rules);
        if let Some(student) = judge.as_mut().filter(|_| protocol.stopping && trial.stop.is_none())
            && student.state(&labels) == State::Enough
        {
            trial.stop = Some((count, student.metrics(&labels).mcc));
        }
        for _ in protocol.budgets.iter().filter(|&&budget| budget.min(most) == count) {
            let (state, learner) = match (&mut judge, protocol.learner) {
                (Some(student), _) => (Some(student.state(&labels)), student.metrics(&labels)),
                (None, Learner::Novelty(rate)) => (None, novelty(&split, &labels, rate)),
                (None, _) => (None, baselines::tree(&split, &labels, protocol.seed)),
            };
            let scores = Scores {
                learner,
                tree: baselines::tree(&split, &random[..count], protocol.seed),
                crashed: baselines::crashed(&split),
                input_size: baselines::input_size(&split, &random[..count]),
            };
            trial.points.push(Point { labels: count, state, scores });
        }
    }
    Ok(trial)
}

fn novelty(split: &Split, labels: &[Label], false_alarms: f64) -> Metrics {
    let passing = labels.iter().filter(|label| label.verdict == Verdict::Pass);
    let passing: Vec<_> = passing.map(|label| split.pool[label.row]).collect();
    let matrix = &split.corpus.matrix;
    let (norms, _) = Norms::learn(matrix, &passing, false_alarms);
    split.score(|position, _| {
        let alarm = norms.breaches(&matrix.facts_of(split.test[position])).alarm;
        (alarm, Some(NoveltyModel::verdict(alarm)))
    })
}
