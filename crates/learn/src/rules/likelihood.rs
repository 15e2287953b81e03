//! How probable some labels are, given which of their runs a rule covers.
//!
//! The rate of failure is unknown but probably near 1 inside a rule and near 0 outside, so a wrong
//! label costs a rule dearly without ruling it out.

/// The prior chance that even the right rule covers a good share of passing runs.
const ONLY_A_TRIGGER: f64 = 0.25;

/// How many labels are failing, and how many passing.
pub(super) type Counts = (usize, usize);

/// A Beta prior on a rate of failure, with the logarithms of its rising factorials.
struct Rate {
    failing: Vec<f64>,
    passing: Vec<f64>,
    either: Vec<f64>,
}

impl Rate {
    fn new(failing: f64, passing: f64, labels: usize) -> Self {
        let rising = |from: f64| {
            let logs = (0..=labels).scan(0.0, |sum, step| {
                *sum += (from + step as f64).ln();
                Some(*sum)
            });
            [0.0].into_iter().chain(logs).collect()
        };
        Self {
            failing: rising(failing),
            passing: rising(passing),
            either: rising(failing + passing),
        }
    }

    fn log(&self, (failing, passing): Counts) -> f64 {
        self.failing[failing] + self.passing[passing] - self.either[failing + passing]
    }
}

pub(super) struct Likelihood {
    pub all: Counts,
    cause: Rate,
    trigger: Rate,
    outside: Rate,
    chance: Rate,
    /// `log` of every count, row by row, when they are few.
    table: Vec<f64>,
}

impl Likelihood {
    pub fn new(all: Counts) -> Self {
        let labels = all.0 + all.1;
        let mut likelihood = Self {
            all,
            table: Vec::new(),
            cause: Rate::new(4.0, 0.2, labels),
            trigger: Rate::new(4.0, 2.0, labels),
            outside: Rate::new(0.1, 10.0, labels),
            chance: Rate::new(1.0, 1.0, labels),
        };
        if all.0 * all.1 <= 1 << 16 {
            let counts = (0..=all.0).flat_map(|failing| (0..=all.1).map(move |it| (failing, it)));
            likelihood.table = counts.map(|covered| likelihood.log(covered)).collect();
        }
        likelihood
    }

    fn log_inside(&self, covered: Counts) -> f64 {
        let [a, b] = [
            self.cause.log(covered) + (1.0 - ONLY_A_TRIGGER).ln(),
            self.trigger.log(covered) + ONLY_A_TRIGGER.ln(),
        ];
        a.max(b) + (-(a - b).abs()).exp().ln_1p()
    }

    fn uncovered(&self, covered: Counts) -> Counts {
        (self.all.0 - covered.0, self.all.1 - covered.1)
    }

    pub fn log(&self, covered: Counts) -> f64 {
        let known = self.table.get(covered.0 * (self.all.1 + 1) + covered.1).copied();
        known
            .unwrap_or_else(|| self.log_inside(covered) + self.outside.log(self.uncovered(covered)))
    }

    /// If failures have nothing to do with any fact.
    pub fn log_by_chance(&self) -> f64 {
        self.chance.log(self.all)
    }

    /// The chance that one more run fails: where the rule holds, and where it does not.
    pub fn rates(&self, covered: Counts) -> [f64; 2] {
        let (rest, one_more) = (self.uncovered(covered), |it: Counts| (it.0 + 1, it.1));
        [
            self.log_inside(one_more(covered)) - self.log_inside(covered),
            self.outside.log(one_more(rest)) - self.outside.log(rest),
        ]
        .map(f64::exp)
    }
}
