//! Chooses which examples of a property-based test are kept.
//!
//! Once an example fails, the framework tries hundreds that are much like it, to find the smallest.
//! A few of those are near misses that teach a lot, and all of them would swamp the rest.

use runsayer_trace::{Digest, Exit, TestOutcome};
use rustc_hash::FxHashSet;

use crate::delivery::Finished;

/// Of the examples after the first failure, each outcome keeps half as many as came before it,
/// within these bounds.
const LATE_EXAMPLES: [usize; 2] = [8, 25];

/// Those of one attempt at one test.
#[derive(Default)]
pub struct Examples {
    inputs: FxHashSet<Digest>,
    /// How many came before the first failure, once that has come.
    early: Option<usize>,
    late: [Spread; 2],
    /// The latest that passed, and the latest that failed.
    latest: [Option<Finished>; 2],
}

/// An even sample of a sequence whose length is not known.
#[derive(Default)]
struct Spread {
    kept: Vec<Finished>,
    offered: usize,
    /// One in two to this power is kept.
    thinnings: u32,
}

impl Examples {
    /// Gives an example that is sure to be kept.
    pub fn add(&mut self, example: Finished) -> Option<Finished> {
        let outcome = outcome_of(&example)?;
        let is_new = self.inputs.insert(Digest::of(&example.run.input));
        if outcome == FAILED {
            self.early.get_or_insert(self.inputs.len());
        }
        // The last failing one is the smallest, which the framework runs again to report it.
        if !is_new && outcome == PASSED {
            return None;
        }
        let previous = self.latest[outcome].replace(example)?;
        match self.early {
            None => Some(previous),
            Some(early) => {
                let [fewest, most] = LATE_EXAMPLES;
                self.late[outcome].offer(previous, (early / 2).clamp(fewest, most));
                None
            }
        }
    }

    /// The others that are kept. The test's own run takes the input and the trace of its last
    /// example that ended as it did.
    pub fn finish(mut self, test: &mut Finished) -> Vec<Finished> {
        if let Some(own) = outcome_of(test).and_then(|outcome| self.latest[outcome].take()) {
            (test.run.input, test.run.trace) = (own.run.input, own.run.trace);
            test.run.complete &= own.run.complete;
        }
        let late = self.late.into_iter().flat_map(|spread| spread.kept);
        let mut inputs = FxHashSet::from_iter([Digest::of(&test.run.input)]);
        let kept = late.chain(self.latest.into_iter().flatten());
        kept.filter(|example| inputs.insert(Digest::of(&example.run.input))).collect()
    }
}

const PASSED: usize = 0;
const FAILED: usize = 1;

fn outcome_of(finished: &Finished) -> Option<usize> {
    match finished.run.behaviour.exit {
        Exit::Test(TestOutcome::Passed) => Some(PASSED),
        Exit::Test(TestOutcome::Failed) => Some(FAILED),
        _ => None,
    }
}

impl Spread {
    fn offer(&mut self, example: Finished, most: usize) {
        if self.offered.trailing_zeros() >= self.thinnings {
            self.kept.push(example);
        }
        self.offered += 1;
        if self.kept.len() > most {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.thinnings += 1;
        }
    }
}
