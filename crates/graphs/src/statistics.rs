//! Small measures that training and evaluation share.

use std::f64::consts::PI;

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
    let class = |wanted| scored.iter().filter(move |it| it.1 == wanted).map(|it| it.0);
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
    let spread = mean(differences.iter().map(|it| (it - average).powi(2))).sqrt();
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
