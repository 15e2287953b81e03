//! The learner `novelty`: invariants of the passing runs, which the manual calls habits.

use regex::RegexSet;
use runsayer_job::{Error, Warning};
use runsayer_learn::{
    AllowedValues, FactFamily, FactFilter, FactMatrix, Invariant, InvariantSet, Literal, RowLabel,
    RunFacts, RunPrediction, describe_each,
};
use runsayer_oracle::{
    BadOracle, Explanation, FactNames, GroundsKind, HabitsExplanation, Judgement, Model,
    ObservedRun, Oracle, OracleFacts, Ruling, StoredModel,
};
use runsayer_store::Entry;
use runsayer_trace::{Exit, SiteKind, Verdict};
use serde::{Deserialize, Serialize};

use crate::hints::{FactReader, MOST_PATTERNS};
use crate::learner::{
    FEWEST_FOR_NOVELTY, LearnedOracle, Learner, LearnerChoice, LearnerInput, TrainingJob,
    TrainingRuns, Validation,
};
use crate::pool::{comparable, shuffle_by_name};
use crate::simulation::SimulatedReview;

pub static LEARNER: Learner = Learner {
    name: "novelty",
    help: "What always held in passing runs; it needs no failing one",
    input: LearnerInput::AllFacts,
    has_false_alarm_rate: true,
    tracks_progress: false,
    train,
    read: Oracle::read::<NoveltyModel>,
    predict,
};

/// Past this many, a sample stands for the passing runs.
const MOST_RUNS: usize = 2000;
/// How many of a run's violations are put in words.
const MOST_GROUNDS: usize = 3;

#[derive(Debug, PartialEq)]
struct NoveltyModel {
    invariants: InvariantSet,
    /// The passing runs that it was learned from.
    runs: u32,
    /// The share of passing runs that it was set to flag.
    false_alarms: f64,
    /// A few of the invariants, for people.
    examples: Vec<Literal>,
    /// What was ignored in learning would be novel in every run.
    ignored: FactFilter,
}

fn train(job: &TrainingJob) -> Result<LearnedOracle, Error> {
    let TrainingJob { store, choice, hints, observer, .. } = *job;
    let (mut entries, capture) = comparable(store, job.entries.to_vec(), observer)?;
    let reader = FactReader::new(store, &entries, hints, observer)?;
    // A checker has nothing to check in a test.
    let is_checkable =
        |entry: &&Entry| entry.verdict().is_none() && !matches!(entry.exit, Exit::Test(_));
    let unlabelled = entries.iter().filter(is_checkable).count();
    entries.retain(|entry| entry.verdict() == Some(Verdict::Pass));
    shuffle_by_name(&mut entries);
    entries.truncate(MOST_RUNS);
    let mut matrix = FactMatrix::default();
    let take = |entry: &Entry, facts: RunFacts| match entry.exit {
        // What a test prints says nothing of what the program should.
        Exit::Test(_) => matrix.push(&facts.without_output()),
        _ => matrix.push(&facts),
    };
    let read = |entry: &_, run: &_| reader.read(entry, run, FactFamily::all());
    observer.start("learning", Some(entries.len()));
    let runs = TrainingRuns::read(job, &entries, reader.code.units(), read, take)?;
    let passing = runs.rows.len();
    if passing > 0 {
        reader.warn_of_idle_patterns();
    }
    if passing < FEWEST_FOR_NOVELTY {
        let remedy = match passing + unlabelled >= FEWEST_FOR_NOVELTY {
            true => "label more, or if you trust every run, give `runsayer label --check true`",
            false => "record more tests or inputs",
        };
        return Err(Error::usage(format!(
            "novelty needs {FEWEST_FOR_NOVELTY} runs that are labelled as passing, and there are \
             {passing}; {remedy}"
        )));
    }

    let (all, false_alarms) = (Vec::from_iter(0..passing), choice.false_alarms);
    let ((invariants, flagged), examples) = rayon::join(
        || InvariantSet::learn(&matrix, &all, false_alarms),
        || InvariantSet::examples(&matrix, &all),
    );
    let facts = examples.iter().map(|&(literal, row)| (literal.fact, row));
    let descriptions = runs.describe(facts, &reader.code)?;
    let model = NoveltyModel {
        invariants,
        runs: passing as u32,
        false_alarms,
        examples: examples.into_iter().map(|(literal, _)| literal).collect(),
        ignored: hints.filter(),
    };
    let weakness = (false_alarms * ((passing + 1) as f64) < 1.0).then(|| Warning::PoorOracle {
        cause: format!(
            "{passing} passing runs cannot hold false alarms below 1 in {}; record more",
            passing + 1
        ),
    });
    runs.finish(model, descriptions, capture, Validation::Calibrated { flagged }, weakness)
}

fn predict(
    review: &mut SimulatedReview,
    labels: &[RowLabel],
    choice: &LearnerChoice,
) -> Result<Vec<RunPrediction>, Error> {
    let split = review.split;
    let passing = labels.iter().filter(|label| label.verdict == Verdict::Pass);
    let passing: Vec<_> = passing.map(|label| split.pool[label.row]).collect();
    let (invariants, _) = InvariantSet::learn(split.matrix, &passing, choice.false_alarms);
    Ok(split.predict(|position, _| {
        let score = invariants.violations(&split.matrix.facts_of(split.test[position])).score;
        (score, Some(verdict_at(score)))
    }))
}

fn verdict_at(score: f64) -> Verdict {
    if score >= 0.5 { Verdict::Fail } else { Verdict::Pass }
}

impl Model for NoveltyModel {
    fn literals(&self) -> Vec<Literal> {
        self.examples.clone()
    }

    fn judge(&self, ObservedRun { run, mapping, .. }: &ObservedRun) -> Judgement {
        let facts = RunFacts::without(&self.ignored, run, &mapping.code, FactFamily::all());
        let violations = self.invariants.violations(&facts);
        let (verdict, mut because) = (verdict_at(violations.score), violations.literals);
        because.truncate(if verdict == Verdict::Fail { MOST_GROUNDS } else { 0 });
        let facts: Vec<_> = because.iter().map(|literal| literal.fact).collect();
        let novel = describe_each(run, &mapping.code, &facts);
        Judgement { novel, ..Judgement::new(Ruling::Sure(verdict), violations.score, because) }
    }

    fn explain(&self, facts: &OracleFacts) -> Explanation {
        Explanation::Habits(HabitsExplanation {
            runs: self.runs,
            habits: self.invariants.by_key.len(),
            false_alarms: self.false_alarms,
            examples: self.examples.iter().map(|literal| facts.condition(literal)).collect(),
        })
    }

    fn base_rate(&self) -> f64 {
        0.0
    }

    fn needs_sites(&self, _: SiteKind) -> bool {
        true
    }

    fn grounds_kind(&self) -> GroundsKind {
        GroundsKind::BrokenHabits
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NoveltyEntry {
    runs: u32,
    false_alarms: f64,
    threshold: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignore: Vec<String>,
    examples: Vec<String>,
    /// Each is `KEY WEIGHT only TAG…` or `KEY WEIGHT between LOW HIGH`.
    habits: Vec<String>,
}

impl StoredModel for NoveltyModel {
    type Entry = NoveltyEntry;

    fn to_entry(&self, facts: &OracleFacts) -> NoveltyEntry {
        let habits = self.invariants.by_key.iter().map(|(&key, habit)| write_habit(key, habit));
        NoveltyEntry {
            runs: self.runs,
            false_alarms: self.false_alarms,
            threshold: self.invariants.threshold,
            ignore: self.ignored.patterns().map(str::to_owned).collect(),
            examples: facts.write_all(&self.examples),
            habits: habits.collect(),
        }
    }

    fn from_entry(entry: NoveltyEntry, names: &FactNames) -> Result<Self, BadOracle> {
        let NoveltyEntry { runs, false_alarms, threshold, ignore, examples, habits } = entry;
        if !is_weight(threshold) || !(0.0..=1.0).contains(&false_alarms) {
            let problem = "`threshold` must be 0 or more, and `false_alarms` from 0 to 1";
            return Err(BadOracle::Damaged(problem.to_owned()));
        }
        if ignore.len() > MOST_PATTERNS {
            let problem = format!("it ignores more than {MOST_PATTERNS} patterns");
            return Err(BadOracle::Damaged(problem));
        }
        let ignored = RegexSet::new(ignore).map_err(|_| {
            BadOracle::Damaged("what it ignores is no regex, or too large a one".to_owned())
        })?;
        let habit = |line: &String| {
            read_habit(line).ok_or_else(|| BadOracle::Damaged(format!("{line:?} is not a habit")))
        };
        let by_key = habits.iter().map(habit).collect::<Result<_, _>>()?;
        Ok(Self {
            invariants: InvariantSet { by_key, threshold },
            runs,
            false_alarms,
            examples: names.read_all(&examples)?,
            ignored: FactFilter::new(ignored),
        })
    }
}

/// Sums of these stay finite.
fn is_weight(number: f64) -> bool {
    (0.0..=1e12).contains(&number)
}

fn write_habit(key: u64, Invariant { weight, allowed }: &Invariant) -> String {
    let allowed = match allowed {
        AllowedValues::Facts(tags) => {
            tags.iter().fold("only".to_owned(), |all, tag| format!("{all} {tag:04x}"))
        }
        AllowedValues::Between(low, high) => format!("between {low:?} {high:?}"),
    };
    format!("{key:012x} {weight} {allowed}")
}

fn read_habit(line: &str) -> Option<(u64, Invariant)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [key, weight, rest @ ..] = words.as_slice() else { return None };
    let allowed = match rest {
        ["only", tags @ ..] => AllowedValues::Facts(
            tags.iter().map(|tag| u16::from_str_radix(tag, 16).ok()).collect::<Option<_>>()?,
        ),
        ["between", low, high] => {
            let (low, high) = (low.parse().ok()?, high.parse().ok()?);
            (low <= high).then_some(AllowedValues::Between(low, high))?
        }
        _ => return None,
    };
    let weight = weight.parse().ok().filter(|&weight| is_weight(weight))?;
    Some((u64::from_str_radix(key, 16).ok()?, Invariant { weight, allowed }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn allowed() -> impl Strategy<Value = AllowedValues> {
        let number = || prop::num::f64::ANY.prop_filter("a number", |number| !number.is_nan());
        prop_oneof![
            prop::collection::vec(any::<u16>(), 0..5).prop_map(AllowedValues::Facts),
            (number(), number()).prop_map(|(a, b)| AllowedValues::Between(a.min(b), a.max(b))),
        ]
    }

    proptest! {
        #[test]
        fn a_habit_reads_back(key in 0..1_u64 << 48, weight in 0.0..1e6, allowed in allowed()) {
            let habit = Invariant { weight, allowed };
            prop_assert_eq!(read_habit(&write_habit(key, &habit)), Some((key, habit)));
        }

        #[test]
        fn any_line_is_refused_or_has_a_sound_weight(line in "a1 (-1|NaN|inf|2) (only|between)( (3|NaN|-|1)){0,3}") {
            prop_assert!(read_habit(&line).is_none_or(|(_, habit)| habit.weight == 2.0));
        }
    }
}
