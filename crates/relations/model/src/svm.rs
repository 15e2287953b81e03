//! The support vector machine, solved as LIBSVM does: by sequential minimal optimisation, with the
//! second-order choice of pairs of Fan, Chen and Lin.

use crate::statistics::mean;

/// How far from optimal the worst pair may be. It is LIBSVM's default.
const TOLERANCE: f64 = 1e-3;
/// Stands in for the distance between two equal examples.
const LEAST_DISTANCE: f64 = 1e-12;
const MOST_STEPS_PER_EXAMPLE: usize = 1000;

/// An example's row in the Gram matrix, and its class.
pub type LabelledRow = (usize, bool);

#[derive(Clone)]
pub struct TrainedSvm {
    /// Rows of the Gram matrix, and their weights.
    pub support: Vec<(usize, f64)>,
    pub bias: f64,
}

impl TrainedSvm {
    /// `kernels` are those of one function with all the examples. Positive means yes.
    pub fn decide(&self, kernels: &[f64]) -> f64 {
        self.bias + self.support.iter().map(|&(row, weight)| weight * kernels[row]).sum::<f64>()
    }
}

/// The decision for every row of `gram`, from a machine trained on the rows that have a label.
pub fn svm_decisions(gram: &[Vec<f64>], labels: &[Option<bool>], c: f64) -> Vec<f64> {
    let known = |(row, label): (usize, &Option<bool>)| Some((row, (*label)?));
    let examples: Vec<_> = labels.iter().enumerate().filter_map(known).collect();
    let machine = SvmSolver::new(gram, &examples).solve(c);
    gram.iter().map(|kernels| machine.decide(kernels)).collect()
}

pub fn sign(label: bool) -> f64 {
    if label { 1.0 } else { -1.0 }
}

pub struct SvmSolver<'a> {
    examples: &'a [LabelledRow],
    /// Of the examples alone.
    gram: Vec<Vec<f64>>,
    diagonal: Vec<f64>,
    /// Each multiplier times the sign of its class. They add up to 0.
    weights: Vec<f64>,
    /// Each sign, less the decision without its bias.
    residuals: Vec<f64>,
}

impl<'a> SvmSolver<'a> {
    pub fn new(gram: &[Vec<f64>], examples: &'a [LabelledRow]) -> Self {
        let row = |&(a, _): &LabelledRow| examples.iter().map(|&(b, _)| gram[a][b]).collect();
        Self {
            examples,
            gram: examples.iter().map(row).collect(),
            diagonal: examples.iter().map(|&(row, _)| gram[row][row]).collect(),
            weights: vec![0.0; examples.len()],
            residuals: examples.iter().map(|&(_, label)| sign(label)).collect(),
        }
    }

    /// It carries on from the last solution, so `c` must not be less than it was then.
    pub fn solve(&mut self, c: f64) -> TrainedSvm {
        let range = |&(_, label): &LabelledRow| if label { (0.0, c) } else { (-c, 0.0) };
        let ranges: Vec<_> = self.examples.iter().map(range).collect();
        let mut mask = BoundMask::new(&self.weights, &ranges);
        for _ in 0..MOST_STEPS_PER_EXAMPLE * self.examples.len() {
            let Some((up, down)) = self.best_pair(&mask) else { break };
            self.shift(up, down, &ranges);
            for moved in [up, down] {
                mask.set(moved, self.weights[moved], ranges[moved]);
            }
        }
        let rows = self.examples.iter().map(|&(row, _)| row);
        let support =
            rows.zip(self.weights.iter().copied()).filter(|&(_, weight)| weight != 0.0).collect();
        TrainedSvm { support, bias: self.bias(&mask) }
    }

    /// Whose weight should rise and whose should fall, unless the solution is good enough.
    fn best_pair(&self, mask: &BoundMask) -> Option<(usize, usize)> {
        let (up, highest) = greatest(self.residuals.iter().zip(&mask.up).map(|(a, b)| a + b));
        let gaps = || {
            self.residuals.iter().zip(&mask.down).map(|(residual, mask)| highest - residual + mask)
        };
        if !gaps().any(|gap| gap >= TOLERANCE) {
            return None;
        }
        let own = self.diagonal[up];
        let gain = |((gap, shared), other): ((f64, &f64), &f64)| {
            gap * gap.abs() / distance(own, *other, *shared)
        };
        Some((up, greatest(gaps().zip(&self.gram[up]).zip(&self.diagonal).map(gain)).0))
    }

    fn shift(&mut self, up: usize, down: usize, ranges: &[(f64, f64)]) {
        let distance = distance(self.diagonal[up], self.diagonal[down], self.gram[up][down]);
        let (top, bottom) = (ranges[up].1, ranges[down].0);
        let (above, below) = (top - self.weights[up], self.weights[down] - bottom);
        let step = ((self.residuals[up] - self.residuals[down]) / distance).min(above).min(below);
        // Rounding must not leave a weight just short of its limit.
        self.weights[up] = if step == above { top } else { self.weights[up] + step };
        self.weights[down] = if step == below { bottom } else { self.weights[down] - step };
        let kernels = self.gram[up].iter().zip(&self.gram[down]);
        for (residual, (raised, lowered)) in self.residuals.iter_mut().zip(kernels) {
            *residual -= step * (raised - lowered);
        }
    }

    /// At the optimum it lies between the residuals of the weights that can rise and of those that
    /// can fall. With only one class, it is the sign of that class.
    fn bias(&self, mask: &BoundMask) -> f64 {
        let (_, floor) = greatest(self.residuals.iter().zip(&mask.up).map(|(a, b)| b + a));
        let (_, ceiling) = greatest(self.residuals.iter().zip(&mask.down).map(|(a, b)| b - a));
        mean([floor, -ceiling].into_iter().filter(|bound| bound.is_finite()))
    }
}

/// 0 where a weight can move that way, and −∞ where it cannot. To add it is quicker than to test.
struct BoundMask {
    up: Vec<f64>,
    down: Vec<f64>,
}

impl BoundMask {
    fn new(weights: &[f64], ranges: &[(f64, f64)]) -> Self {
        let mut mask = Self { up: vec![0.0; weights.len()], down: vec![0.0; weights.len()] };
        (0..weights.len()).for_each(|at| mask.set(at, weights[at], ranges[at]));
        mask
    }

    fn set(&mut self, at: usize, weight: f64, (bottom, top): (f64, f64)) {
        self.up[at] = if weight < top { 0.0 } else { f64::NEG_INFINITY };
        self.down[at] = if weight > bottom { 0.0 } else { f64::NEG_INFINITY };
    }
}

/// Squared, from the kernels of two examples with themselves and with each other.
fn distance(one: f64, other: f64, shared: f64) -> f64 {
    let distance = one + other - 2.0 * shared;
    if distance > LEAST_DISTANCE { distance } else { LEAST_DISTANCE }
}

fn greatest(values: impl Iterator<Item = f64>) -> (usize, f64) {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.enumerate().fold((0, f64::NEG_INFINITY), better)
}
