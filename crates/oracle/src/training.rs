//! What an oracle was learned from, and how well it did then.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// For people. No verdict depends on it.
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

/// So many standard deviations above the share at learning is more than chance gives 1 time in 100.
const DEVIATIONS: f64 = 2.33;
/// Among very many runs, a smaller rise is real and still no sign of a stale oracle.
const LEAST_RISE: f64 = 0.05;

/// How an oracle fared on the store that it came from, against which later runs are measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    /// Of so many runs, it was unsure of so many.
    pub judged: u32,
    pub unsure: u32,
    /// The kinds of crash that a run with a passing label had.
    pub passing_crashes: BTreeSet<String>,
}

impl Calibration {
    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// Of so many later runs, more unsure ones than this are clearly more than it had.
    pub fn most_unsure(&self, runs: usize) -> usize {
        if self.judged == 0 {
            return runs / 2;
        }
        let (then, now) = (f64::from(self.judged), runs as f64);
        let share = (f64::from(self.unsure) + 0.5) / (then + 1.0);
        let deviation = (share * (1.0 - share) * (1.0 / then + 1.0 / now.max(1.0))).max(0.0).sqrt();
        ((share + (DEVIATIONS * deviation).max(LEAST_RISE)) * now).ceil() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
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

    #[test]
    fn only_a_clear_rise_in_unsure_runs_is_too_many() {
        let most = |judged, unsure, runs| {
            Calibration { judged, unsure, ..Default::default() }.most_unsure(runs)
        };
        assert_eq!([most(12, 0, 12), most(300, 30, 400), most(300, 30, 100_000)], [3, 63, 15_133]);
        assert_eq!((most(300, 30, 1), most(0, 0, 41)), (1, 20));
    }
}
