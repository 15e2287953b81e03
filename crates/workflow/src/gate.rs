//! Whether an oracle's verdicts should fail a build.

use std::collections::BTreeSet;
use std::str::FromStr;

use runsayer_trace::Verdict;

use crate::judge::Judged;
use crate::share;

#[derive(Debug, Default)]
pub struct Gate {
    /// These may fail.
    pub known_failures: BTreeSet<String>,
    pub most_unsure: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Runs(usize),
    Share(f64),
}

impl FromStr for Limit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Ok(runs) = text.parse() {
            return Ok(Self::Runs(runs));
        }
        (share::parse(text).filter(|it| (0.0..=1.0).contains(it)).map(Self::Share))
            .ok_or("give a share, as in 20% or 0.2, or a whole number of runs")
    }
}

impl Gate {
    pub fn is_known(&self, run: &Judged) -> bool {
        run.verdict() == Some(Verdict::Fail) && self.known_failures.contains(&run.entry.name)
    }

    /// The limit, if the oracle is unsure of more runs than it allows.
    pub fn exceeded(&self, judged: &[Judged]) -> Option<Limit> {
        let unsure = judged.iter().filter(|run| run.verdict().is_none()).count();
        self.most_unsure.filter(|limit| match *limit {
            Limit::Runs(most) => unsure > most,
            Limit::Share(most) => unsure as f64 / judged.len() as f64 > most,
        })
    }

    pub fn lets_pass(&self, judged: &[Judged]) -> bool {
        let is_new_failure =
            |run: &Judged| run.verdict() == Some(Verdict::Fail) && !self.is_known(run);
        !judged.iter().any(is_new_failure) && self.exceeded(judged).is_none()
    }
}
