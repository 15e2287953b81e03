//! Where a measure is cut: at the widest gap in each part of its range.

const MOST_CUTS: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// How many of the values lie below it.
    pub below: usize,
    pub bound: f64,
    /// Its part of the measure's weight. Wide gaps are the likelier thresholds.
    pub share: f64,
}

/// `values` rise.
pub(super) fn gaps(values: &[f64]) -> Vec<Gap> {
    let finite = |value: f64| value.clamp(f64::MIN, f64::MAX);
    let steps: Vec<_> = (1..values.len()).filter(|&at| values[at] > values[at - 1]).collect();
    // Like a logarithm, but for any sign; past 1e300 it would overflow.
    let scaled = |at: usize| values[at].clamp(-1e300, 1e300).asinh();
    let width = |at: usize| scaled(at) - scaled(at - 1) + 1e-12;
    let parts = steps.len().min(MOST_CUTS);
    let widest = (0..parts).filter_map(|part| {
        let range = part * steps.len() / parts..(part + 1) * steps.len() / parts;
        steps[range].iter().map(|&at| (at, width(at))).max_by(|a, b| a.1.total_cmp(&b.1))
    });
    let widest: Vec<_> = widest.collect();
    let total: f64 = widest.iter().map(|gap| gap.1).sum();
    let gap = |&(below, width): &(usize, f64)| {
        let bound = between(finite(values[below - 1]), finite(values[below]))?;
        Some(Gap { below, bound, share: 0.5 / parts as f64 + 0.5 * width / total })
    };
    widest.iter().filter_map(gap).collect()
}

/// A number near the middle with few digits, since people will read it.
pub(crate) fn between(low: f64, high: f64) -> Option<f64> {
    let (middle, slack) = (low / 2.0 + high / 2.0, high / 4.0 - low / 4.0);
    let exponent = slack.log10().floor();
    let rounded = |exponent: f64| {
        let scale = 10f64.powf(exponent.abs());
        if exponent < 0.0 {
            (middle * scale).round() / scale
        } else {
            (middle / scale).round() * scale
        }
    };
    let tries = [rounded(exponent + 1.0), rounded(exponent), middle];
    tries.into_iter().find(|&it| (it - middle).abs() <= slack && low < it && it < high)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn thresholds_are_round_numbers() {
        assert_eq!(between(3.0, 4.0), Some(3.5));
        assert_eq!(between(912.0, 1131.0), Some(1000.0));
        assert_eq!(between(0.0123, 0.0471), Some(0.03));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_cut_has_the_stated_values_on_each_side(
            mut values in prop::collection::vec(prop::num::f64::ANY, 0..40)
        ) {
            values.retain(|value| !value.is_nan());
            values.sort_by(f64::total_cmp);
            for gap in gaps(&values) {
                let (below, above) = values.split_at(gap.below);
                prop_assert!(below.iter().all(|&it| it < gap.bound));
                prop_assert!(above.iter().all(|&it| it > gap.bound));
                prop_assert!(gap.share > 0.0 && gap.share <= 1.0);
            }
        }
    }
}
