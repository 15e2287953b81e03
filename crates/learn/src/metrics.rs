//! How good an oracle's verdicts on some runs are, in every usual figure.

use runsayer_trace::Verdict;
use serde::Serialize;

use crate::Confusion;

const CALIBRATION_BINS: usize = 10;

/// What an oracle said of a run whose verdict is known.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    pub truth: Verdict,
    pub p_fail: f64,
    /// None when it was unsure.
    pub verdict: Option<Verdict>,
}

macro_rules! metrics {
    ($($(#[$note:meta])* $name:ident),+) => {
        /// Up to `macro_f1`, a `p_fail` at the threshold or above is failing. A share of none is 0.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
        pub struct Metrics {
            $($(#[$note])* pub $name: f64),+
        }

        impl Metrics {
            pub fn mean(all: &[Self]) -> Self {
                let count = all.len() as f64;
                Self { $($name: share(all.iter().map(|it| it.$name).sum(), count)),+ }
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

impl Metrics {
    pub fn of(predictions: &[Prediction]) -> Self {
        Self::at(0.5, predictions)
    }

    pub fn at(threshold: f64, predictions: &[Prediction]) -> Self {
        let (mut all, mut decided) = (Confusion::default(), Confusion::default());
        let (mut squared, mut bins) = (0.0, [0.0; CALIBRATION_BINS]);
        for &Prediction { truth, p_fail, verdict } in predictions {
            all.add(truth, if p_fail >= threshold { Verdict::Fail } else { Verdict::Pass });
            verdict.into_iter().for_each(|verdict| decided.add(truth, verdict));
            let error = p_fail - f64::from(truth == Verdict::Fail);
            squared += error * error;
            bins[((p_fail * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)] += error;
        }
        let [tp, fn_, fp, tn, runs] =
            [all.caught, all.missed, all.false_alarms, all.cleared, all.total()].map(|n| n as f64);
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

fn average_precision(predictions: &[Prediction]) -> f64 {
    let mut ranked = predictions.to_vec();
    ranked.sort_by(|a, b| b.p_fail.total_cmp(&a.p_fail));
    let (mut seen, mut caught, mut area) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.p_fail == b.p_fail) {
        let failing = tied.iter().filter(|it| it.truth == Verdict::Fail).count() as f64;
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
    fn each_figure_is_the_one_worked_out_by_hand() {
        let runs = [
            (Fail, 1.0, Some(Fail)),
            (Fail, 0.0, Some(Pass)),
            (Pass, 0.5, None),
            (Pass, 0.0, Some(Pass)),
            (Pass, 0.0, Some(Pass)),
        ];
        let it = Metrics::of(&runs.map(|(truth, p_fail, verdict)| Prediction {
            truth,
            p_fail,
            verdict,
        }));
        for (figure, expected) in [
            (it.mcc, 1.0 / 6.0),
            (it.accuracy, 0.6),
            (it.balanced_accuracy, 7.0 / 12.0),
            (it.precision, 0.5),
            (it.recall, 0.5),
            (it.specificity, 2.0 / 3.0),
            (it.f1, 0.5),
            (it.macro_f1, 7.0 / 12.0),
            (it.average_precision, 0.7),
            (it.brier, 0.25),
            (it.calibration_error, 0.3),
            (it.decided, 0.8),
            (it.decided_wrong, 0.2),
            (it.failing_called_passing, 0.5),
        ] {
            assert!((figure - expected).abs() < 1e-12, "{it:?}");
        }
    }
}
