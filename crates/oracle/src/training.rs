//! What an oracle was learned from, and how well it did then. No verdict depends on it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrainingRecord {
    /// The labels that it learned from.
    pub failing: usize,
    pub passing: usize,
    /// A digest of all the labels that the store had.
    pub labels: String,
    /// Whether those were labels of mutants' runs.
    pub of_mutants: bool,
    /// The patterns to ignore and the user's own facts, as options.
    pub hints: Vec<String>,
    /// For rules: whether the labels were enough, and the F1 that the rules expected.
    pub enough_labels: Option<bool>,
    pub expected_f1: Option<f64>,
    /// On labelled runs that it had not learned from: how often it was right, and of how many.
    pub held_out: Option<[u64; 2]>,
    /// The slug and the text of what `learn` warned of.
    pub warning: Option<[String; 2]>,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_record_reads_back(
            hints in prop::collection::vec("(?s).*", 0..3),
            warning in any::<Option<[String; 2]>>(),
            expected_f1 in prop::option::of(0.0..=1.0),
            held_out in prop::option::of([0..1000_u64, 0..1000]),
        ) {
            let training = TrainingRecord { hints, warning, expected_f1, held_out, ..TrainingRecord::default() };
            prop_assert_eq!(toml::from_str(&toml::to_string_pretty(&training).unwrap()), Ok(training));
        }
    }
}
