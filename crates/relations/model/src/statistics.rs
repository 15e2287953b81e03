//! Small measures that training and evaluation share, and Platt scaling.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

/// 0 for no values.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// ln(1 + eˣ), without overflow.
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// The area under the ROC curve: how often a positive scores more than a negative, with half for a
/// tie. There must be both.
pub fn auc(scored: &[(f64, bool)]) -> f64 {
    let class = |wanted| scored.iter().filter(move |pair| pair.1 == wanted).map(|pair| pair.0);
    let win = |a: f64, b: f64| if a == b { 0.5 } else { f64::from(a > b) };
    mean(class(true).flat_map(|positive| class(false).map(move |other| win(positive, other))))
}

/// The one-tailed p of a paired t-test that the differences are above 0.
pub fn paired_t_test(differences: &[f64]) -> f64 {
    let count = differences.len();
    let average = mean(differences.iter().copied());
    if count < 2 || average == 0.0 {
        return 0.5;
    }
    let spread = mean(differences.iter().map(|value| (value - average).powi(2))).sqrt();
    // This is atan(t / √freedom), in which Abramowitz and Stegun's 26.7.3 and 26.7.4 are written.
    let angle = average.atan2(spread);
    let freedom = count - 1;
    let is_odd = freedom % 2 == 1;
    let mut term = if is_odd { angle.cos() } else { 1.0 };
    let mut sum = 0.0;
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term * angle.sin();
        term *= angle.cos().powi(2) * (power + 1) as f64 / (power + 2) as f64;
    }
    let central = if is_odd { (angle + sum) * 2.0 / PI } else { sum };
    ((1.0 - central) / 2.0).clamp(0.0, 1.0)
}

const MOST_STEPS: usize = 50;
const MOST_HALVINGS: i32 = 20;
const TOLERANCE: f64 = 1e-6;
/// Keeps Newton's method defined when all the decisions are equal.
const LEAST_CURVATURE: f64 = 1e-6;

/// A logistic curve, which turns an SVM's decision value into a probability.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PlattCurve {
    pub slope: f64,
    pub intercept: f64,
}

impl PlattCurve {
    pub fn probability(self, decision: f64) -> f64 {
        logistic(self.slope * decision + self.intercept)
    }

    /// The curve and its log loss, from decisions on examples that were not trained on. Decisions
    /// that mislead, and a class on its own, give a flat curve that is never quite certain.
    pub fn fit(decided: &[(f64, bool)]) -> (Self, f64) {
        let positives = decided.iter().filter(|&&(_, label)| label).count() as f64;
        let negatives = decided.len() as f64 - positives;
        let (yes, no) = ((positives + 1.0) / (positives + 2.0), 1.0 / (negatives + 2.0));
        let aim = |&(decision, label): &(f64, bool)| (decision, if label { yes } else { no });
        let targets: Vec<_> = decided.iter().map(aim).collect();
        let share = (positives + 1.0) / (positives + negatives + 2.0);
        let flat = Self { slope: 0.0, intercept: (share / (1.0 - share)).ln() };
        let flat = (flat, flat.loss(&targets));
        if positives == 0.0 || negatives == 0.0 {
            return flat;
        }
        let better = |(curve, loss): &(Self, f64)| curve.improved(*loss, &targets);
        let best = std::iter::successors(Some(flat), better).take(MOST_STEPS).last();
        best.filter(|(curve, _)| curve.slope > 0.0).unwrap_or(flat)
    }

    fn loss(self, targets: &[(f64, f64)]) -> f64 {
        mean(targets.iter().map(|&(decision, target)| {
            let odds = self.slope * decision + self.intercept;
            softplus(odds) - target * odds
        }))
    }

    /// A step of Newton's method, shortened until it lowers the loss.
    fn improved(self, loss: f64, targets: &[(f64, f64)]) -> Option<(Self, f64)> {
        let (mut by_slope, mut by_intercept) = (0.0, 0.0);
        let (mut squares, mut sum, mut count) = (LEAST_CURVATURE, 0.0, LEAST_CURVATURE);
        for &(decision, target) in targets {
            let probability = self.probability(decision);
            let curvature = probability * (1.0 - probability);
            by_slope += (probability - target) * decision;
            by_intercept += probability - target;
            squares += curvature * decision * decision;
            sum += curvature * decision;
            count += curvature;
        }
        let determinant = squares * count - sum * sum;
        let slope = (count * by_slope - sum * by_intercept) / determinant;
        let intercept = (squares * by_intercept - sum * by_slope) / determinant;
        if slope * by_slope + intercept * by_intercept < TOLERANCE * targets.len() as f64 {
            return None;
        }
        (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            let slope = self.slope - length * slope;
            let next = Self { slope, intercept: self.intercept - length * intercept };
            Some((next, next.loss(targets))).filter(|&(_, lower)| lower < loss)
        })
    }
}
