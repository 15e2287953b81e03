//! Names the runs of a command: its tests, their further attempts, and their examples.

use runsayer_trace::{Exit, Repetition, TestOutcome};
use rustc_hash::FxHashMap;

use crate::delivery::Finished;
use crate::examples::Examples;

#[derive(Default)]
pub struct Naming {
    /// By the name of a test: how many attempts and examples it has had.
    counts: FxHashMap<String, [usize; 2]>,
    /// By a name, and the place of a qualifier: what the first test of that name had there.
    first_qualifiers: FxHashMap<(String, usize), String>,
    /// By the name of a test that is running.
    examples: FxHashMap<String, Examples>,
}

impl Naming {
    /// The runs that are ready, now that this test or example has ended.
    pub fn of_test(&mut self, mut test: Finished) -> Vec<Finished> {
        let name = self.distinct(&test.run.name);
        test.run.name.clone_from(&name);
        // An example that its process did not survive is the end of its test.
        let is_over =
            !matches!(test.run.behaviour.exit, Exit::Test(it) if it != TestOutcome::Crashed);
        let (examples, own) = if test.run.input.is_empty() || is_over {
            let examples = self.examples.remove(&name).map(|it| it.finish(&mut test));
            (examples.unwrap_or_default(), Some(self.attempt(test)))
        } else {
            (Vec::from_iter(self.examples.entry(name).or_default().add(test)), None)
        };
        let examples = examples.into_iter().map(|it| self.numbered(Repetition::Example, it));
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

    pub fn attempt(&mut self, finished: Finished) -> Finished {
        self.numbered(Repetition::Attempt, finished)
    }

    fn numbered(&mut self, kind: Repetition, mut finished: Finished) -> Finished {
        let count = &mut self.counts.entry(finished.run.name.clone()).or_default()[kind as usize];
        *count += 1;
        if let Some(repeated) = kind.numbered(&finished.run.name, *count) {
            (finished.run.name, finished.run.provenance) = repeated;
        }
        finished
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_only_the_qualifiers_that_tell_it_from_earlier_ones() {
        let mut naming = Naming::default();
        let given = ["t|old|a", "t|new|b", "t|new|a", "t|old|b", "u|new|b", "t|new|b", "t|old|a"];
        assert_eq!(
            given.map(|name| naming.distinct(&name.replace('|', "\0"))),
            ["t", "t (new)", "t (new) (a)", "t (b)", "u", "t (new)", "t"]
        );
    }
}
