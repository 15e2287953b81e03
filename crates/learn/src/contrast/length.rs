//! What it takes to tell rules, and the runs that they get wrong. All lengths are in nats.

use crate::Space;

/// For each unchanged run that a rule takes in.
const EXCEPTION: f64 = 5.0;
/// Candidates are far from independent, so naming one costs less than its prior says.
const NAMING: f64 = 0.8;

/// So many changed runs, and so many unchanged ones.
pub(super) type Counts = [u32; 2];

pub(super) struct Lengths {
    /// By candidate.
    pub names: Vec<f64>,
    /// By n: n ln n, and half of ln (n + 1).
    logarithms: Vec<[f64; 2]>,
}

impl Lengths {
    pub fn new(space: &Space) -> Self {
        let logarithms = |n: f64| [n * n.max(1.0).ln(), 0.5 * n.ln_1p()];
        Self {
            names: space.candidates.iter().map(|it| -NAMING * it.prior.ln()).collect(),
            logarithms: (0..=space.rows()).map(|n| logarithms(n as f64)).collect(),
        }
    }

    /// Which of some runs changed, knowing nothing else.
    #[inline]
    pub fn mixed(&self, [changed, unchanged]: Counts) -> f64 {
        let [all, changed, unchanged] =
            [changed + unchanged, changed, unchanged].map(|it| self.logarithms[it as usize]);
        all[0] - changed[0] - unchanged[0] + all[1]
    }
}

#[inline]
pub(super) fn exceptions(runs: u32) -> f64 {
    EXCEPTION * f64::from(runs)
}
