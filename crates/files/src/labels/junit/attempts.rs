//! Hands the outcomes of a report's test cases to the runs that had them.
//!
//! A test's outcome is part of its behaviour, so a verdict that contradicts it is about some other
//! run. That also tells attempts apart, and tests that share a name, in whatever order they ran.

use std::collections::{BTreeMap, HashMap, HashSet};

use runsayer_store::{Entry, Mark};
use runsayer_trace::{Exit, Repetition, TestOutcome};

use super::ReportedTest;
use super::matching::RunIndex;

/// What a report says of a store's runs.
#[derive(Debug, Default)]
pub(super) struct ReportedVerdicts<'c, 'e> {
    pub marks: Vec<(&'e Entry, Mark)>,
    /// The report has this mark, and the run another outcome.
    pub contradicted: Vec<(&'e Entry, Mark)>,
    /// No run fits these.
    pub unknown: Vec<&'c ReportedTest>,
    /// Several tests fit these, or they disagree about one.
    pub ambiguous: Vec<&'c ReportedTest>,
    /// How many cases gave no label.
    pub left_out: usize,
}

impl<'c, 'e> ReportedVerdicts<'c, 'e> {
    pub fn of(cases: &'c [ReportedTest], entries: &'e [Entry]) -> Self {
        let mut by_tests = BTreeMap::<Vec<&str>, Vec<&ReportedTest>>::new();
        for (case, tests) in cases.iter().zip(RunIndex::new(entries).tests_of(cases)) {
            by_tests.entry(tests).or_default().push(case);
        }
        // Our own reports have a case for each attempt.
        let named: HashSet<_> = by_tests.keys().flatten().copied().collect();
        let mut attempts = HashMap::<&str, Vec<&Entry>>::new();
        for entry in entries {
            let test = match entry.repeats(entries) {
                Some((Repetition::Attempt, first))
                    if outcome(entry).is_some() && !named.contains(entry.name.as_str()) =>
                {
                    first
                }
                _ => entry,
            };
            attempts.entry(&test.name).or_default().push(entry);
        }

        let mut verdicts = Self::default();
        for (tests, cases) in by_tests {
            let runs = tests.iter().filter_map(|test| attempts.get(test)).flatten().copied();
            let (runs, labelled) = (Vec::from_iter(runs), verdicts.marks.len());
            match tests.len() {
                0 => verdicts.unknown.extend(&cases),
                1 => verdicts.add_test(&cases, &runs),
                _ => verdicts.add_namesakes(&cases, &runs),
            }
            let has_labelled = verdicts.marks.len() > labelled;
            verdicts.left_out +=
                cases.iter().filter(|case| !has_labelled || case.mark.is_none()).count();
        }
        // A test may be in two reports, under two names.
        verdicts.marks.sort_by_key(|(entry, _)| &entry.name);
        verdicts.marks.dedup_by_key(|(entry, _)| entry.id);
        verdicts
    }

    /// The cases are one test's attempts, or its sections.
    fn add_test(&mut self, cases: &[&'c ReportedTest], attempts: &[&'e Entry]) {
        let any = |mark| cases.iter().any(|case| case.mark == Some(mark));
        if outcome(attempts[0]).is_none() && attempts.len() == 1 {
            match (any(Mark::Pass), any(Mark::Fail)) {
                (true, true) => self.ambiguous.extend(cases),
                (true, false) => self.marks.push((attempts[0], Mark::Pass)),
                (false, true) => self.marks.push((attempts[0], Mark::Fail)),
                (false, false) => {}
            }
            return;
        }
        let is_repeated = cases.iter().all(|case| case.name == cases[0].name);
        let was_retried = attempts.len() > 1;
        // pytest writes an attempt that was followed by another as if it had passed.
        let has_failure = any(Mark::Fail)
            || cases.iter().any(|case| case.failed_attempts > 0)
            || was_retried && is_repeated && cases.len() > 1;
        let has_pass = any(Mark::Pass) && (was_retried || !any(Mark::Fail));
        let is_reported = |mark| if mark == Mark::Pass { has_pass } else { has_failure };
        let recorded = attempts.iter().filter_map(|&run| Some((run, outcome(run)??)));
        let (agreeing, others): (Vec<_>, Vec<_>) =
            recorded.partition(|&(_, mark)| is_reported(mark));
        if agreeing.is_empty()
            && let Some(&(run, _)) = others.first()
            && let Some(mark) = [Mark::Fail, Mark::Pass].into_iter().find(|&mark| any(mark))
        {
            self.contradicted.push((run, mark));
        }
        self.marks.extend(agreeing);
    }

    /// The runs are of several tests, which the report calls the same.
    fn add_namesakes(&mut self, cases: &[&'c ReportedTest], runs: &[&'e Entry]) {
        let marks = Vec::from_iter(runs.iter().filter_map(|&run| Some((run, outcome(run)??))));
        let recorded = |wanted| marks.iter().filter(|&&(_, mark)| mark == wanted).count();
        let reported = |wanted| cases.iter().filter(|case| case.mark == Some(wanted)).count();
        let failed_attempts: usize = cases.iter().map(|case| case.failed_attempts).sum();
        if cases.iter().all(|case| case.is_failure_of_class()) {
            self.marks.extend(marks.iter().filter(|&&(_, mark)| mark == Mark::Fail));
        } else if recorded(Mark::Pass) == reported(Mark::Pass)
            && recorded(Mark::Fail) == reported(Mark::Fail) + failed_attempts
        {
            self.marks.extend(marks);
        } else {
            self.ambiguous.extend(cases);
        }
    }
}

/// None for a run that is of no test, or was stopped; `Some(None)` if it was skipped.
fn outcome(run: &Entry) -> Option<Option<Mark>> {
    let Exit::Test(outcome) = run.exit else { return None };
    Some(match outcome {
        TestOutcome::Passed => Some(Mark::Pass),
        TestOutcome::Failed | TestOutcome::Crashed => Some(Mark::Fail),
        TestOutcome::Skipped => None,
    })
}
