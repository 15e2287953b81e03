//! How verdicts compare with the truth.

use runsayer_trace::Verdict;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// Failing, and called so.
    pub caught: u64,
    /// Failing, but called passing.
    pub missed: u64,
    /// Passing, but called failing.
    pub false_alarms: u64,
    /// Passing, and called so.
    pub cleared: u64,
}

impl Confusion {
    pub fn add(&mut self, truth: Verdict, said: Verdict) {
        *match (truth, said) {
            (Verdict::Fail, Verdict::Fail) => &mut self.caught,
            (Verdict::Fail, Verdict::Pass) => &mut self.missed,
            (Verdict::Pass, Verdict::Fail) => &mut self.false_alarms,
            (Verdict::Pass, Verdict::Pass) => &mut self.cleared,
        } += 1;
    }

    pub fn right(&self) -> u64 {
        self.caught + self.cleared
    }

    pub fn total(&self) -> u64 {
        self.right() + self.missed + self.false_alarms
    }

    /// The Matthews correlation: 1 is perfect, and 0 is guessing or always saying the same.
    pub fn mcc(&self) -> f64 {
        let [tp, fn_, fp, tn] =
            [self.caught, self.missed, self.false_alarms, self.cleared].map(|count| count as f64);
        let spread = ((tp + fp) * (tp + fn_) * (tn + fp) * (tn + fn_)).sqrt();
        if spread == 0.0 { 0.0 } else { (tp * tn - fp * fn_) / spread }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_correlation_is_one_when_perfect_and_zero_for_a_constant_answer() {
        let mcc = |caught, missed, false_alarms, cleared| {
            Confusion { caught, missed, false_alarms, cleared }.mcc()
        };
        assert_eq!(mcc(3, 0, 0, 7), 1.0);
        assert_eq!(mcc(0, 3, 0, 7), 0.0);
        assert!((mcc(6, 2, 1, 3) - 0.478).abs() < 1e-3);
    }
}
