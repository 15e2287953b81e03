//! The semi-supervised machine of Gieseke et al. (QN-S3VM), which also keeps its boundary away
//! from unlabelled examples. Its losses are smooth, so a quasi-Newton method, L-BFGS, can lower them.

use std::collections::VecDeque;

use crate::statistics::{logistic, mean, softplus};
use crate::svm::{LabelledRow, TrainedSvm, sign};

/// How closely the smooth loss of a labelled example follows the hinge.
const SHARPNESS: f64 = 20.0;
/// How quickly the loss of an unlabelled example falls with its distance from the boundary.
const NARROWNESS: f64 = 3.0;
/// The loss has many local minima, so the weight of the unlabelled examples is raised in steps.
/// At 1 they weigh as much, in all, as the labelled.
pub const INFLUENCES: [f64; 4] = [0.001, 0.01, 0.1, 1.0];
const MOST_STEPS: usize = 50;
const REMEMBERED_STEPS: usize = 8;
const MOST_HALVINGS: i32 = 30;
/// The search ends when a step promises less than this share of the loss.
const TOLERANCE: f64 = 1e-5;

/// A weighted sum of the examples in the kernel's space, where L-BFGS needs far fewer steps than
/// among the weights themselves.
#[derive(Clone)]
struct KernelVector {
    weights: Vec<f64>,
    /// Its product with each example.
    values: Vec<f64>,
}

impl KernelVector {
    fn dot(&self, other: &Self) -> f64 {
        dot(&self.weights, &other.values)
    }

    fn plus(&self, factor: f64, other: &Self) -> Self {
        let sum = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a + factor * b).collect();
        let weights = sum(&self.weights, &other.weights);
        Self { weights, values: sum(&self.values, &other.values) }
    }
}

struct S3vmProblem {
    /// The labelled examples come first. The origin is the mean of the others.
    gram: Vec<Vec<f64>>,
    /// Of each labelled example.
    signs: Vec<f64>,
    labelled_cost: f64,
    /// The mean sign. As the mean decision of the unlabelled, it keeps them out of a single class.
    offset: f64,
    unlabelled_cost: f64,
}

/// A machine for each influence. There must be an unlabelled example.
pub fn fit(
    gram: &[Vec<f64>],
    labelled: &[LabelledRow],
    unlabelled: &[usize],
    c: f64,
) -> [TrainedSvm; INFLUENCES.len()] {
    let rows: Vec<_> =
        labelled.iter().map(|example| example.0).chain(unlabelled.iter().copied()).collect();
    let with_origin = |&row: &usize| mean(unlabelled.iter().map(|&other| gram[row][other]));
    let shifts: Vec<_> = rows.iter().map(with_origin).collect();
    let origin = mean(shifts[labelled.len()..].iter().copied());
    let centred = |a: usize, b: usize| gram[rows[a]][rows[b]] - shifts[a] - shifts[b] + origin;
    let signs = || labelled.iter().map(|&(_, label)| sign(label));
    let mut problem = S3vmProblem {
        gram: (0..rows.len()).map(|a| (0..rows.len()).map(|b| centred(a, b)).collect()).collect(),
        signs: signs().collect(),
        labelled_cost: c,
        offset: mean(signs()),
        unlabelled_cost: 0.0,
    };
    let mut normal = problem.vector(vec![0.0; rows.len()]);
    INFLUENCES.map(|influence| {
        problem.unlabelled_cost = influence * c * labelled.len() as f64 / unlabelled.len() as f64;
        normal = problem.descend(normal.clone());
        let mut weights = normal.weights.clone();
        let share_of_origin = weights.iter().sum::<f64>() / unlabelled.len() as f64;
        weights[labelled.len()..].iter_mut().for_each(|weight| *weight -= share_of_origin);
        let bias = problem.offset - dot(&weights, &shifts);
        TrainedSvm { support: rows.iter().copied().zip(weights).collect(), bias }
    })
}

impl S3vmProblem {
    fn vector(&self, weights: Vec<f64>) -> KernelVector {
        KernelVector { values: self.gram.iter().map(|row| dot(row, &weights)).collect(), weights }
    }

    /// The loss, and the weights of its gradient.
    fn loss(&self, normal: &KernelVector) -> (f64, Vec<f64>) {
        let mut loss = normal.dot(normal) / 2.0;
        let mut slopes = normal.weights.clone();
        for (example, (slope, value)) in slopes.iter_mut().zip(&normal.values).enumerate() {
            let decision = value + self.offset;
            if let Some(&sign) = self.signs.get(example) {
                let shortfall = SHARPNESS * (1.0 - sign * decision);
                loss += self.labelled_cost * softplus(shortfall) / SHARPNESS;
                *slope -= self.labelled_cost * sign * logistic(shortfall);
            } else {
                let nearness = self.unlabelled_cost * (-NARROWNESS * decision * decision).exp();
                loss += nearness;
                *slope -= 2.0 * NARROWNESS * decision * nearness;
            }
        }
        (loss, slopes)
    }

    fn descend(&self, mut normal: KernelVector) -> KernelVector {
        let (mut loss, slopes) = self.loss(&normal);
        let mut gradient = self.vector(slopes);
        let mut memory = VecDeque::new();
        for _ in 0..MOST_STEPS {
            let uphill = newton_step(&gradient, &memory);
            let promise = uphill.dot(&gradient);
            if promise <= TOLERANCE * loss {
                break;
            }
            let mut lengths = (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings));
            let found = lengths.find_map(|length| {
                let next = normal.plus(-length, &uphill);
                let (lower, slopes) = self.loss(&next);
                (lower <= loss - 1e-4 * length * promise).then_some((next, lower, slopes))
            });
            let Some((next, lower, slopes)) = found else { break };
            let next_gradient = self.vector(slopes);
            let (step, change) = (next.plus(-1.0, &normal), next_gradient.plus(-1.0, &gradient));
            if step.dot(&change) > 0.0 {
                memory.truncate(REMEMBERED_STEPS - 1);
                memory.push_front((step, change));
            }
            (normal, loss, gradient) = (next, lower, next_gradient);
        }
        normal
    }
}

/// The gradient divided by the curvature. That is estimated from the latest steps, newest first,
/// and from how each changed the gradient.
fn newton_step(
    gradient: &KernelVector,
    memory: &VecDeque<(KernelVector, KernelVector)>,
) -> KernelVector {
    let mut result = gradient.clone();
    let mut shares = Vec::new();
    for (step, change) in memory {
        let share = step.dot(&result) / step.dot(change);
        result = result.plus(-share, change);
        shares.push(share);
    }
    if let Some((step, change)) = memory.front() {
        result = result.plus(step.dot(change) / change.dot(change) - 1.0, &result);
    }
    for ((step, change), share) in memory.iter().zip(shares).rev() {
        result = result.plus(share - change.dot(&result) / step.dot(change), step);
    }
    result
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}
