//! The tests and cases whose runs do not all end alike: flaky ones, and properties that fail.

use std::collections::BTreeMap;

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{Description, Facts, Family, Literal, Matrix, describe};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Repetition, Run, Verdict};

use super::{Condition, Flakiness, Property};
use crate::Hints;
use crate::hints::FactReader;

/// No more runs of each verdict are read.
const MOST_RUNS: usize = 100;
/// A rule about an example's arguments must say which.
const ANY_ARGUMENT: &str = "a value of `input`";

/// A name that has failing and passing runs, or any failing example.
#[derive(Debug)]
pub struct Mixed {
    pub name: String,
    kind: Repetition,
    runs: Vec<(Entry, Verdict)>,
}

#[derive(Debug)]
pub struct MixedTest {
    pub name: String,
    /// The names of its runs.
    pub failing: Vec<String>,
    pub passing: Vec<String>,
    /// How many of each were read.
    pub read: [usize; 2],
    pub contrast: Contrast,
}

#[derive(Debug)]
pub enum Contrast {
    Attempts(Flakiness),
    Examples(Property),
}

/// `entries` are sorted by name, and so is the result.
pub fn mixed_tests(entries: &[Entry]) -> Vec<Mixed> {
    let mut families = BTreeMap::<&str, (Repetition, Vec<&Entry>)>::new();
    for (entry, (kind, original)) in
        entries.iter().filter_map(|it| Some((it, it.repeats(entries)?)))
    {
        let family = families.entry(&original.name).or_insert_with(|| (kind, vec![original]));
        family.1.push(entry);
        if kind == Repetition::Example {
            family.0 = kind;
        }
    }
    // An attempt that has no label still fails if it crashes where another does not.
    let by_exit = |entry: &Entry| match entry.exit {
        Exit::Interrupted | Exit::Test(runsayer_trace::TestOutcome::Skipped) => None,
        _ if entry.label.current().is_some() => None,
        exit => Some(if exit.is_crash() { Verdict::Fail } else { Verdict::Pass }),
    };
    let judged = |entry: &Entry| Some((entry.clone(), entry.verdict().or_else(|| by_exit(entry))?));
    let mixed = families.into_iter().map(|(name, (kind, runs))| Mixed {
        name: name.to_owned(),
        kind,
        runs: runs.into_iter().filter_map(judged).collect(),
    });
    let has = |it: &Mixed, verdict| it.runs.iter().any(|run| run.1 == verdict);
    let is_mixed = |it: &Mixed| {
        has(it, Verdict::Fail) && (it.kind == Repetition::Example || has(it, Verdict::Pass))
    };
    mixed.filter(is_mixed).collect()
}

impl Mixed {
    pub fn has_run(&self, name: &str) -> bool {
        self.runs.iter().any(|(entry, _)| entry.name == name)
    }

    pub fn is_flaky(&self) -> bool {
        self.kind == Repetition::Attempt
    }

    pub fn explain(
        &self,
        store: &Store,
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<MixedTest, Error> {
        let with = |verdict| self.runs.iter().filter(move |run| run.1 == verdict).map(|run| &run.0);
        let [failing, passing] = [Verdict::Fail, Verdict::Pass].map(with);
        let first = failing.clone().take(MOST_RUNS).chain(passing.clone().take(MOST_RUNS));
        let entries: Vec<_> = first.cloned().collect();
        let failures = failing.clone().count().min(MOST_RUNS);
        let mut reader = FactReader::new(store, &entries, hints, observer)?;
        if self.kind == Repetition::Example {
            reader.ignore(ANY_ARGUMENT);
        }
        let mut sample =
            Sample { runs: Vec::new(), verdicts: Vec::new(), facts: Vec::new(), reader: &reader };
        let read =
            |entry: &Entry, run: &Run| Ok((run.clone(), reader.read(entry, run, Family::all())?));
        let mut verdicts =
            (0..).map(|at| if at < failures { Verdict::Fail } else { Verdict::Pass });
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, reader.code.units(), observer, read, |_, read| {
            if let (Some(verdict), Some((run, facts))) = (verdicts.next(), read) {
                sample.runs.push(run);
                sample.verdicts.push(verdict);
                sample.facts.push(facts);
            }
        })?;
        Ok(MixedTest {
            name: self.name.clone(),
            failing: failing.map(|entry| entry.name.clone()).collect(),
            passing: passing.map(|entry| entry.name.clone()).collect(),
            read: [Verdict::Fail, Verdict::Pass].map(|it| sample.with(it).count()),
            contrast: match self.kind {
                Repetition::Attempt => Contrast::Attempts(Flakiness::of(&sample)),
                Repetition::Example => Contrast::Examples(Property::of(&sample)),
            },
        })
    }
}

/// The runs of one test, the failing ones first.
pub(super) struct Sample<'s> {
    pub runs: Vec<Run>,
    pub verdicts: Vec<Verdict>,
    facts: Vec<Facts>,
    pub reader: &'s FactReader<'s>,
}

impl Sample<'_> {
    pub fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Run> {
        self.runs.iter().zip(&self.verdicts).filter(move |it| *it.1 == verdict).map(|it| it.0)
    }

    pub fn matrix(&self, chosen: fn(Facts) -> Facts) -> Matrix {
        let mut matrix = Matrix::default();
        self.facts.iter().for_each(|facts| matrix.push(&chosen(facts.clone())));
        matrix
    }

    /// One for each literal, in order. The examples come from a failing run, if one has the fact.
    pub fn conditions(&self, literals: &[Literal]) -> Vec<Option<Condition>> {
        let mut described = BTreeMap::<_, Description>::new();
        for (run, facts) in self.runs.iter().zip(&self.facts) {
            let has = |fact| facts.holds(fact) || facts.measure(fact).is_some();
            let wanted = literals.iter().map(|it| it.fact).filter(|it| !described.contains_key(it));
            let wanted: Vec<_> = wanted.filter(|&fact| has(fact)).collect();
            let found = describe(run, &self.reader.code, &wanted);
            described.extend(found.into_iter().map(|it| (it.key.id(), it)));
        }
        literals.iter().map(|it| Some(Condition::described(it, described.get(&it.fact)?))).collect()
    }
}
