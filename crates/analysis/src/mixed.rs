//! The tests and cases whose runs do not all end alike: flaky ones, and properties that fail.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{
    CandidateSpace, DivergenceTimes, FactDescription, FactFamily, FactMatrix, Literal, RowLabel,
    RulePosterior, RunFacts, SiteLocation, WeightedRule, describe, separators,
};
use runsayer_oracle::{Condition, DescribedRule};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Repetition, Run, Units, Verdict};

use crate::Hints;
use crate::hints::FactReader;

/// No more runs of each verdict are read.
const MOST_RUNS: usize = 100;
/// A rule about an example's arguments must say which.
const ANY_ARGUMENT: &str = "a value of `input`";
const MOST_DIFFERENCES: usize = 3;
/// The clearest facts are put in words, and the failing attempt is held against a few passing ones.
const MOST_FACTS: usize = 4000;
const MOST_COMPARED: usize = 8;
/// With fewer ways to pick the failing attempts among all, some fact will fit them by chance.
const FEWEST_WAYS: f64 = 1000.0;

/// A name that has failing and passing runs, or any failing example.
#[derive(Debug)]
pub struct MixedRuns {
    pub name: String,
    kind: Repetition,
    runs: Vec<(Entry, Verdict)>,
}

/// A test whose runs do not end alike, with what sets the failing ones apart.
#[derive(Debug)]
pub struct MixedTest {
    pub name: String,
    /// The names of its runs.
    pub failing: Vec<String>,
    pub passing: Vec<String>,
    /// How many of each were read.
    pub read: [usize; 2],
    pub contrast: MixedCause,
}

/// By what its runs are: attempts at a test, or examples of a property.
#[derive(Debug)]
pub enum MixedCause {
    Attempts(Flakiness),
    Examples(PropertyFailure),
}

/// `entries` are sorted by name, and so is the result.
pub fn mixed_tests(entries: &[Entry]) -> Vec<MixedRuns> {
    let mut repeated = BTreeMap::<&str, (Repetition, Vec<&Entry>)>::new();
    for entry in entries {
        let Some((kind, original)) = entry.repeats(entries) else { continue };
        let runs = repeated.entry(&original.name).or_insert_with(|| (kind, vec![original]));
        runs.1.push(entry);
        if kind == Repetition::Example {
            runs.0 = kind;
        }
    }
    // An attempt that has no label still fails if it crashes where another does not.
    let by_exit = |entry: &Entry| match entry.exit {
        Exit::Interrupted | Exit::Test(runsayer_trace::TestOutcome::Skipped) => None,
        _ if entry.label.current().is_some() => None,
        exit => Some(if exit.is_crash() { Verdict::Fail } else { Verdict::Pass }),
    };
    let judged = |entry: &Entry| Some((entry.clone(), entry.verdict().or_else(|| by_exit(entry))?));
    let mixed = repeated.into_iter().map(|(name, (kind, runs))| MixedRuns {
        name: name.to_owned(),
        kind,
        runs: runs.into_iter().filter_map(judged).collect(),
    });
    let has = |test: &MixedRuns, verdict| test.runs.iter().any(|run| run.1 == verdict);
    let is_mixed = |test: &MixedRuns| {
        has(test, Verdict::Fail) && (test.kind == Repetition::Example || has(test, Verdict::Pass))
    };
    mixed.filter(is_mixed).collect()
}

impl MixedRuns {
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
        let (mut runs, mut verdicts, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        let read = |entry: &Entry, run: &Run| {
            Ok((run.clone(), reader.read(entry, run, FactFamily::all())?))
        };
        let mut labels = (0..).map(|at| if at < failures { Verdict::Fail } else { Verdict::Pass });
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, reader.code.units(), observer, read, |_, read| {
            if let (Some(verdict), Some((run, own_facts))) = (labels.next(), read) {
                runs.push(run);
                verdicts.push(verdict);
                facts.push(own_facts);
            }
        })?;
        let sample = TestSample { runs, verdicts, facts, reader: &reader };
        Ok(MixedTest {
            name: self.name.clone(),
            failing: failing.map(|entry| entry.name.clone()).collect(),
            passing: passing.map(|entry| entry.name.clone()).collect(),
            read: [Verdict::Fail, Verdict::Pass].map(|verdict| sample.with(verdict).count()),
            contrast: match self.kind {
                Repetition::Attempt => MixedCause::Attempts(Flakiness::of(&sample)),
                Repetition::Example => MixedCause::Examples(PropertyFailure::of(&sample)),
            },
        })
    }
}

/// The runs of one test, the failing ones first.
struct TestSample<'s> {
    runs: Vec<Run>,
    verdicts: Vec<Verdict>,
    facts: Vec<RunFacts>,
    reader: &'s FactReader<'s>,
}

impl TestSample<'_> {
    fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Run> {
        let runs = self.runs.iter().zip(&self.verdicts);
        runs.filter_map(move |(run, &own)| (own == verdict).then_some(run))
    }

    fn matrix(&self, chosen: fn(RunFacts) -> RunFacts) -> FactMatrix {
        let mut matrix = FactMatrix::default();
        self.facts.iter().for_each(|facts| matrix.push(&chosen(facts.clone())));
        matrix
    }

    /// One for each literal, in order. The examples come from a failing run, if one has the fact.
    fn conditions(&self, literals: &[Literal]) -> Vec<Option<Condition>> {
        let mut described = BTreeMap::<_, FactDescription>::new();
        for (run, facts) in self.runs.iter().zip(&self.facts) {
            let has = |fact| facts.holds(fact) || facts.measure(fact).is_some();
            let mut wanted: Vec<_> = literals.iter().map(|literal| literal.fact).collect();
            wanted.retain(|&fact| !described.contains_key(&fact) && has(fact));
            let found = describe(run, &self.reader.code, &wanted);
            described.extend(found.into_iter().map(|fact| (fact.key.id(), fact)));
        }
        let condition =
            |literal: &Literal| Some(Condition::new(literal, described.get(&literal.fact)?));
        literals.iter().map(condition).collect()
    }
}

/// What sets the failing attempts at one test apart from the passing ones.
#[derive(Debug)]
pub struct Flakiness {
    /// Each on a line of its own, in the order in which they showed. The first is nearest the cause.
    pub differences: Vec<AttemptDifference>,
    pub may_be_chance: bool,
}

/// A fact that tells the failing attempts from the passing ones.
#[derive(Debug)]
pub struct AttemptDifference {
    pub condition: Condition,
    /// The attempts that it holds in.
    pub failing: usize,
    pub passing: usize,
    /// How many threads came to its place in a failing attempt.
    pub threads: usize,
}

impl Flakiness {
    fn of(sample: &TestSample) -> Self {
        let (units, failures) = (sample.reader.code.units(), sample.with(Verdict::Fail).count());
        let ways: f64 = (0..failures)
            .map(|picked| (sample.runs.len() - picked) as f64 / (picked + 1) as f64)
            .product();
        let mut flakiness = Self { differences: Vec::new(), may_be_chance: ways < FEWEST_WAYS };
        let Some(failing) = sample.with(Verdict::Fail).next() else { return flakiness };
        let passing: Vec<_> = sample.with(Verdict::Pass).take(MOST_COMPARED).collect();
        let divergence = DivergenceTimes::new(failing, &passing, units);

        let mut found = separators(&sample.matrix(RunFacts::about_the_code), &sample.verdicts);
        found.truncate(MOST_FACTS);
        let literals: Vec<_> = found.iter().map(|separator| separator.literal).collect();
        let described = found.into_iter().zip(sample.conditions(&literals));
        let mut found: Vec<_> =
            described.filter_map(|(separator, condition)| Some((separator, condition?))).collect();
        found.sort_by_cached_key(|(_, condition)| {
            divergence.of(&condition.sites).unwrap_or(usize::MAX)
        });

        let line = |condition: &Condition| {
            condition.sites.last().map(|site| (site.path.clone(), site.line))
        };
        let mut lines = BTreeSet::new();
        let places = found.iter().map(|(_, condition)| line(condition));
        for wanted in places.filter(|place| lines.insert(place.clone())).take(MOST_DIFFERENCES) {
            let there = found.iter().filter(|(_, condition)| line(condition) == wanted).rev();
            let clearest = there.max_by(|a, b| a.0.readability.total_cmp(&b.0.readability));
            let Some((separator, condition)) = clearest else { continue };
            flakiness.differences.push(AttemptDifference {
                condition: condition.clone(),
                failing: separator.failing,
                passing: separator.passing,
                threads: condition.sites.last().map_or(0, |site| threads_at(site, failing, units)),
            });
        }
        flakiness
    }
}

fn threads_at(site: &SiteLocation, run: &Run, units: &Units) -> usize {
    let (trace, key) = (&run.trace, site.key());
    let at = trace.summaries.iter().position(|summary| units.key(summary.site) == key);
    let there = trace.events.iter().filter(|event| Some(event.site.0 as usize) == at);
    BTreeSet::from_iter(there.filter_map(|event| Some(trace.frame(event.frame?).thread))).len()
}

/// For which inputs a property fails, and what the code does with those.
#[derive(Debug)]
pub struct PropertyFailure {
    /// Each is None when no rule fits better than chance.
    pub of_the_input: Option<DescribedRule>,
    pub of_the_code: Option<DescribedRule>,
    /// The arguments of the smallest example that fails.
    pub smallest: Option<Vec<u8>>,
}

impl PropertyFailure {
    fn of(sample: &TestSample) -> Self {
        let inputs = sample.with(Verdict::Fail).map(|run| &run.input);
        Self {
            of_the_input: rule(sample, RunFacts::about_the_input),
            of_the_code: rule(sample, RunFacts::about_the_code),
            smallest: inputs.min_by_key(|input| input.len()).cloned(),
        }
    }
}

fn rule(sample: &TestSample, chosen: fn(RunFacts) -> RunFacts) -> Option<DescribedRule> {
    sample.with(Verdict::Pass).next()?;
    let space = CandidateSpace::new(&sample.matrix(chosen), &Vec::from_iter(0..sample.runs.len()));
    let labels =
        sample.verdicts.iter().enumerate().map(|(row, &verdict)| RowLabel::reliable(row, verdict));
    let best = RulePosterior::new(&space, &Vec::from_iter(labels), 0).rules().0.swap_remove(0);
    let [failing, passing] =
        [Verdict::Fail, Verdict::Pass].map(|verdict| sample.with(verdict).count() as f64);
    let lead = f64::from(best.failing) / failing - f64::from(best.passing) / passing;
    let terms = best.terms.iter().map(|term| sample.conditions(term).into_iter().collect());
    let terms = terms.collect::<Option<_>>().filter(|_| lead > 0.5)?;
    let WeightedRule { failing, passing, covered, .. } = best;
    Some(DescribedRule { terms, failing, passing, covered })
}
