//! Names the runs of a command: its tests, their further attempts, and those of their examples that
//! are kept.

use runsayer_trace::{Digest, Exit, Repetition, TestOutcome};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::emitter::FinishedRun;

/// Of the examples after the first failure, each outcome keeps half as many as came before it,
/// within these bounds.
const LATE_EXAMPLES: [usize; 2] = [8, 25];

const PASSED: usize = 0;
const FAILED: usize = 1;

#[derive(Default)]
pub struct RunNamer {
    /// By the name of a test: how many attempts and examples it has had.
    counts: FxHashMap<String, [usize; 2]>,
    /// By a name, and the place of a qualifier: what the first test of that name had there.
    first_qualifiers: FxHashMap<(String, usize), String>,
    /// By the name of a test that is running.
    examples: FxHashMap<String, ExampleSampler>,
}

impl RunNamer {
    /// The runs that are ready, now that this test or example has ended.
    pub fn of_test(&mut self, mut test: FinishedRun) -> Vec<FinishedRun> {
        let name = self.distinct(&test.run.name);
        test.run.name.clone_from(&name);
        // An example that its process did not survive is the end of its test.
        let is_over =
            !matches!(test.run.behaviour.exit, Exit::Test(end) if end != TestOutcome::Crashed);
        let (examples, own) = if test.run.input.is_empty() || is_over {
            let examples = self.examples.remove(&name).map(|examples| examples.finish(&mut test));
            (examples.unwrap_or_default(), Some(self.attempt(test)))
        } else {
            (Vec::from_iter(self.examples.entry(name).or_default().add(test)), None)
        };
        let examples = examples.into_iter().map(|run| self.numbered(Repetition::Example, run));
        examples.chain(own).collect()
    }

    /// A probe may add qualifiers to a name, each after a NUL, such as the test's environment.
    /// One shows only where it tells a test from an earlier one, which is then no attempt at it.
    fn distinct(&mut self, qualified: &str) -> String {
        let mut parts = qualified.split('\0');
        let mut name = parts.next().unwrap_or_default().to_owned();
        for (place, qualifier) in parts.enumerate() {
            let first = self.first_qualifiers.entry((name.clone(), place));
            if first.or_insert_with(|| qualifier.to_owned()) != qualifier {
                name = format!("{name} ({qualifier})");
            }
        }
        name
    }

    pub fn attempt(&mut self, finished: FinishedRun) -> FinishedRun {
        self.numbered(Repetition::Attempt, finished)
    }

    fn numbered(&mut self, kind: Repetition, mut finished: FinishedRun) -> FinishedRun {
        let count = &mut self.counts.entry(finished.run.name.clone()).or_default()[kind as usize];
        *count += 1;
        if let Some(repeated) = kind.numbered(&finished.run.name, *count) {
            (finished.run.name, finished.run.provenance) = repeated;
        }
        finished
    }
}

/// Chooses which examples are kept, of one attempt at a property-based test.
///
/// Once an example fails, the framework tries hundreds that are much like it, to find the smallest.
/// A few of those are near misses that teach a lot, and all of them would swamp the rest.
#[derive(Default)]
struct ExampleSampler {
    inputs: FxHashSet<Digest>,
    /// How many came before the first failure, once that has come.
    early: Option<usize>,
    late: [EvenSample; 2],
    /// The latest that passed, and the latest that failed.
    latest: [Option<FinishedRun>; 2],
}

/// An even sample of a sequence whose length is not known.
#[derive(Default)]
struct EvenSample {
    kept: Vec<FinishedRun>,
    offered: usize,
    /// One in two to this power is kept.
    thinnings: u32,
}

impl ExampleSampler {
    /// Gives an example that is sure to be kept.
    fn add(&mut self, example: FinishedRun) -> Option<FinishedRun> {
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
    fn finish(mut self, test: &mut FinishedRun) -> Vec<FinishedRun> {
        if let Some(own) = outcome_of(test).and_then(|outcome| self.latest[outcome].take()) {
            (test.run.input, test.run.trace) = (own.run.input, own.run.trace);
            test.run.complete &= own.run.complete;
        }
        let late = self.late.into_iter().flat_map(|sample| sample.kept);
        let mut inputs = FxHashSet::from_iter([Digest::of(&test.run.input)]);
        let kept = late.chain(self.latest.into_iter().flatten());
        kept.filter(|example| inputs.insert(Digest::of(&example.run.input))).collect()
    }
}

fn outcome_of(finished: &FinishedRun) -> Option<usize> {
    match finished.run.behaviour.exit {
        Exit::Test(TestOutcome::Passed) => Some(PASSED),
        Exit::Test(TestOutcome::Failed) => Some(FAILED),
        _ => None,
    }
}

impl EvenSample {
    fn offer(&mut self, example: FinishedRun, most: usize) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_only_the_qualifiers_that_tell_it_from_earlier_ones() {
        let mut namer = RunNamer::default();
        let given = ["t|old|a", "t|new|b", "t|new|a", "t|old|b", "u|new|b", "t|new|b", "t|old|a"];
        assert_eq!(
            given.map(|name| namer.distinct(&name.replace('|', "\0"))),
            ["t", "t (new)", "t (new) (a)", "t (b)", "u", "t (new)", "t"]
        );
    }
}
