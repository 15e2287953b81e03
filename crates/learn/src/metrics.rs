//! Labels, and how well verdicts agree with them: the confusion matrix, and the usual metrics.

use runsayer_trace::Verdict;
use serde::Serialize;

const CALIBRATION_BINS: usize = 10;

/// The verdict of one row of a [`crate::CandidateSpace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowLabel {
    pub row: usize,
    pub verdict: Verdict,
    pub kind: LabelKind,
}

/// How far a label can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    Reliable,
    /// Its labeller errs at a rate that is not known.
    Fallible,
    /// It follows from another label, and so is no test of the rules.
    Inferred,
}

impl RowLabel {
    pub fn reliable(row: usize, verdict: Verdict) -> Self {
        Self { row, verdict, kind: LabelKind::Reliable }
    }
}

/// How many runs fail, and how many pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct VerdictCounts {
    pub failing: usize,
    pub passing: usize,
}

impl VerdictCounts {
    pub fn of(verdicts: impl IntoIterator<Item = Verdict>) -> Self {
        verdicts.into_iter().fold(Self::default(), |counts, verdict| counts.with(verdict, 1))
    }

    pub fn of_labels(labels: &[RowLabel]) -> Self {
        Self::of(labels.iter().map(|label| label.verdict))
    }

    #[inline]
    pub fn with(self, verdict: Verdict, more: usize) -> Self {
        match verdict {
            Verdict::Fail => Self { failing: self.failing + more, ..self },
            Verdict::Pass => Self { passing: self.passing + more, ..self },
        }
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self { failing: self.failing - other.failing, passing: self.passing - other.passing }
    }

    pub fn total(self) -> usize {
        self.failing + self.passing
    }
}

/// How verdicts compare with the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ConfusionMatrix {
    /// Failing, and called so.
    pub caught: u64,
    /// Failing, but called passing.
    pub missed: u64,
    /// Passing, but called failing.
    pub false_alarms: u64,
    /// Passing, and called so.
    pub cleared: u64,
}

impl ConfusionMatrix {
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

/// What an oracle said of a run whose verdict is known.
#[derive(Clone, Copy, Debug)]
pub struct RunPrediction {
    pub truth: Verdict,
    pub p_fail: f64,
    /// None when it was unsure.
    pub verdict: Option<Verdict>,
}

macro_rules! metrics {
    ($($(#[$note:meta])* $name:ident),+) => {
        /// Up to `macro_f1`, a `p_fail` at the threshold or above is failing. A share of none is 0.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
        pub struct ClassifierMetrics {
            $($(#[$note])* pub $name: f64),+
        }

        impl ClassifierMetrics {
            pub fn mean(all: &[Self]) -> Self {
                let count = all.len() as f64;
                Self { $($name: share(all.iter().map(|metrics| metrics.$name).sum(), count)),+ }
            }
        }
    };
}

metrics!(
    mcc,
    accuracy,
    balanced_accuracy,
    precision,
    recall,
    specificity,
    f1,
    macro_f1,
    /// The area under the curve of precision against recall.
    average_precision,
    brier,
    /// The expected calibration error, over bins of equal width.
    calibration_error,
    /// The share of all runs that are not unsure.
    decided,
    /// The share of all runs that are decided wrongly.
    decided_wrong,
    /// The share of the failing runs that are decided as passing.
    failing_called_passing
);

impl ClassifierMetrics {
    pub fn of(predictions: &[RunPrediction]) -> Self {
        Self::at(0.5, predictions)
    }

    pub fn at(threshold: f64, predictions: &[RunPrediction]) -> Self {
        let (mut all, mut decided) = (ConfusionMatrix::default(), ConfusionMatrix::default());
        let (mut squared, mut bins) = (0.0, [0.0; CALIBRATION_BINS]);
        for &RunPrediction { truth, p_fail, verdict } in predictions {
            all.add(truth, if p_fail >= threshold { Verdict::Fail } else { Verdict::Pass });
            verdict.into_iter().for_each(|verdict| decided.add(truth, verdict));
            let error = p_fail - f64::from(truth == Verdict::Fail);
            squared += error * error;
            bins[((p_fail * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)] += error;
        }
        let [tp, fn_, fp, tn, runs] =
            [all.caught, all.missed, all.false_alarms, all.cleared, all.total()]
                .map(|count| count as f64);
        let (recall, specificity) = (share(tp, tp + fn_), share(tn, tn + fp));
        let f1 = |right: f64| share(2.0 * right, 2.0 * right + fp + fn_);
        Self {
            mcc: all.mcc(),
            accuracy: share(tp + tn, runs),
            balanced_accuracy: (recall + specificity) / 2.0,
            precision: share(tp, tp + fp),
            recall,
            specificity,
            f1: f1(tp),
            macro_f1: (f1(tp) + f1(tn)) / 2.0,
            average_precision: average_precision(predictions),
            brier: share(squared, runs),
            calibration_error: share(bins.into_iter().map(f64::abs).sum(), runs),
            decided: share(decided.total() as f64, runs),
            decided_wrong: share((decided.total() - decided.right()) as f64, runs),
            failing_called_passing: share(decided.missed as f64, tp + fn_),
        }
    }
}

fn average_precision(predictions: &[RunPrediction]) -> f64 {
    let mut ranked = predictions.to_vec();
    ranked.sort_by(|a, b| b.p_fail.total_cmp(&a.p_fail));
    let (mut seen, mut caught, mut area) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.p_fail == b.p_fail) {
        let failing =
            tied.iter().filter(|prediction| prediction.truth == Verdict::Fail).count() as f64;
        (seen, caught) = (seen + tied.len() as f64, caught + failing);
        area += failing * caught / seen;
    }
    share(area, caught)
}

fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

#[cfg(test)]
mod tests {
    use runsayer_trace::Verdict::{Fail, Pass};

    use super::*;

    #[test]
    fn the_correlation_is_one_when_perfect_and_zero_for_a_constant_answer() {
        let mcc = |caught, missed, false_alarms, cleared| {
            ConfusionMatrix { caught, missed, false_alarms, cleared }.mcc()
        };
        assert_eq!(mcc(3, 0, 0, 7), 1.0);
        assert_eq!(mcc(0, 3, 0, 7), 0.0);
        assert!((mcc(6, 2, 1, 3) - 0.478).abs() < 1e-3);
    }

    #[test]
    fn each_figure_is_the_one_worked_out_by_hand() {
        let runs = [
            (Fail, 1.0, Some(Fail)),
            (Fail, 0.0, Some(Pass)),
            (Pass, 0.5, None),
            (Pass, 0.0, Some(Pass)),
            (Pass, 0.0, Some(Pass)),
        ];
        let runs = runs.map(|(truth, p_fail, verdict)| RunPrediction { truth, p_fail, verdict });
        let metrics = ClassifierMetrics::of(&runs);
        for (figure, expected) in [
            (metrics.mcc, 1.0 / 6.0),
            (metrics.accuracy, 0.6),
            (metrics.balanced_accuracy, 7.0 / 12.0),
            (metrics.precision, 0.5),
            (metrics.recall, 0.5),
            (metrics.specificity, 2.0 / 3.0),
            (metrics.f1, 0.5),
            (metrics.macro_f1, 7.0 / 12.0),
            (metrics.average_precision, 0.7),
            (metrics.brier, 0.25),
            (metrics.calibration_error, 0.3),
            (metrics.decided, 0.8),
            (metrics.decided_wrong, 0.2),
            (metrics.failing_called_passing, 0.5),
        ] {
            assert!((figure - expected).abs() < 1e-12, "{metrics:?}");
        }
    }
}
