//! Looks near a diff's corpus for a change that none of its inputs shows.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use runsayer_execute::change::BehaviourChange;
use runsayer_execute::diff::{ChangeGroup, Diff};
use runsayer_execute::search::{
    InputDrivers, InputExample, InputProgram, NEW, OLD, SearchFindings, SetApart, TestedProgram,
    with_input_drivers,
};
use runsayer_execute::side_store::VersionRuns;
use runsayer_execute::{PreparedBase, RecordingPlan};
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer, runs};
use runsayer_store::Entry;
use runsayer_trace::call_outcome::DifferenceKind;
use runsayer_trace::{Equivalence, Exit, Run, SiteKey, words};

use super::super::patch::{Patch, Reach, ReachReader};
use super::exploring::{InputExplorer, MOST_SEEDS, TriedInput};
use crate::diff_groups::{self, GroupingOptions};
use crate::pool::shuffle_by_name;

/// So many unchanged runs are read, to choose the inputs to start from.
const MOST_READ: usize = 2000;
const MOST_RULES: usize = 3;
const NEIGHBOURS: usize = 96;
/// A rule is shown if at least this share of the inputs that it holds in differ.
const LEAST_PRECISION: f64 = 0.75;

type InputChange = (Option<SetApart>, DifferenceKind);

/// What the corpus itself shows of the patch.
#[derive(Default)]
struct CorpusReach {
    /// The changed functions that a changed run goes through.
    shown: BTreeSet<String>,
    /// The changed statements that only changed runs go through.
    telling: HashSet<SiteKey>,
    unchanged: Vec<(Entry, Reach)>,
}

pub(in crate::search) struct CorpusSearch<'s> {
    pub plan: &'s RecordingPlan,
    pub base: &'s PreparedBase,
    /// The runs of the corpus, on the base and now.
    pub versions: [&'s VersionRuns; 2],
    pub budget: Duration,
    pub grouping: &'s GroupingOptions<'s>,
    pub observer: &'s dyn Observer,
}

impl CorpusSearch<'_> {
    /// Each example that counts becomes a changed run of the diff, in a group of its own. Gives the
    /// changed statements that the search ran.
    pub fn add_changes(
        &self,
        patch: &Patch,
        findings: &mut SearchFindings,
        diff: &mut Diff,
    ) -> Result<HashSet<SiteKey>, Error> {
        let corpus = CorpusReach::read(self, patch, diff)?;
        let [old, new] = self.versions;
        let mut seeds = corpus.seeds();
        if seeds.is_empty() {
            seeds.extend(new.recorded.runs.iter().take(1).cloned());
        }
        let Some(program) = InputProgram::of(self.plan, &new.store, &mut seeds)? else {
            return Ok(HashSet::new());
        };
        findings.program = TestedProgram::of(&program.setup)?;
        let open = &findings.changed_functions - &corpus.shown;
        if open.is_empty() || self.budget.is_zero() {
            return Ok(HashSet::new());
        }
        let mut pairs = Vec::new();
        for entry in seeds.iter().filter(|entry| !diff.changed.contains_key(&entry.name)) {
            let behaviour = new.store.behaviour(entry)?;
            pairs.push((entry.clone(), [behaviour.clone(), behaviour]));
        }
        let earlier = seeds.iter().filter_map(|entry| runs::named(&old.recorded.runs, &entry.name));
        let base = InputProgram::of(self.base.plan(), &old.store, &mut earlier.cloned().collect())?;
        let (Some(base), Some((first, _))) = (base, pairs.first()) else {
            return Ok(HashSet::new());
        };
        let (base, recording) = (base.with_paths(self.base.paths()), self.plan.recording()?);

        let observer = self.observer;
        observer.start("searching", None);
        let work = |drivers: &mut InputDrivers| {
            let mut lenders = new.recorded.runs.clone();
            shuffle_by_name(&mut lenders);
            let mut explorer =
                InputExplorer::new(drivers, patch, (&new.store, &lenders), self.grouping.seed)?;
            findings.seeds = explorer.start(&new.store, &pairs, |_| recording.clone())?.len();
            if findings.seeds == 0 {
                findings.obstacle = Some(match &explorer.drivers.refusal {
                    Some(refusal) => {
                        format!("the program tries to {refusal}, and a search is confined")
                    }
                    None => "no input behaved the same when it was run again by itself".into(),
                });
                return Ok(HashSet::new());
            }
            let judge = &mut |tried: &TriedInput, drivers: &InputDrivers| {
                let is_shown = tried.reach.functions.is_disjoint(&open)
                    || tried.reach.statements.iter().any(|key| corpus.telling.contains(key));
                Ok(change_of(tried, drivers).filter(|_| !is_shown))
            };
            let goal = (open.clone(), (|change| change.0.is_none()) as fn(&InputChange) -> bool);
            let candidates = explorer.explore(judge, goal, self.budget, observer)?;
            observer.start("confirming", None);
            let afterwards = (self.budget / 5).max(Duration::from_secs(2));
            let found = explorer.confirm(candidates, judge, afterwards)?;
            let (deadline, groups) = (Instant::now() + afterwards, diff.groups.len());
            for ((set_apart, kind), tried) in found {
                let through = &tried.reach.functions;
                let stands_for_it = |known: &InputExample| known.through.is_subset(through);
                if set_apart.is_some() && findings.input_examples.values().any(stands_for_it) {
                    continue;
                }
                let run = name_of(through, kind, |name| {
                    findings.input_examples.contains_key(name)
                        || runs::named(&new.recorded.runs, name).is_some()
                });
                let before = tried.old.as_ref().expect("it has changed").behaviour.clone();
                let after = Some(tried.new.behaviour.clone());
                let change =
                    BehaviourChange::of_input(run.clone(), &tried.new.input, before, after);
                if set_apart.is_none() {
                    let has_time =
                        diff.groups.len() < groups + MOST_RULES && Instant::now() < deadline;
                    let wants_rule = has_time && kind != DifferenceKind::NowEndless;
                    let rule = wants_rule.then(|| rule_for(self, &tried, &mut explorer));
                    let rule = rule.transpose()?.flatten();
                    let (when, places) =
                        rule.map(|rule| (rule.when, rule.places)).unwrap_or_default();
                    diff.changed.insert(run.clone(), change.clone());
                    let (runs, unchanged) = (vec![run.clone()], Vec::new());
                    diff.groups.push(ChangeGroup { when, places, runs, unchanged });
                }
                let (file, through) =
                    (explorer.drivers.case(NEW, &tried.new.input)?.file, through.clone());
                findings
                    .input_examples
                    .insert(run, InputExample { change, file, kind, through, set_apart });
            }
            findings.inputs_compared = explorer.compared;
            findings.flaky = explorer.flaky;
            Ok(explorer.reached)
        };
        match with_input_drivers(
            (Some(&base), &program),
            (&recording, first.case()),
            observer,
            work,
        ) {
            Err(Error::Record(cause)) if !observer.is_stopped() => {
                findings.obstacle = Some(cause.to_string());
                Ok(HashSet::new())
            }
            result => result,
        }
    }
}

impl CorpusReach {
    fn read(search: &CorpusSearch, patch: &Patch, diff: &Diff) -> Result<Self, Error> {
        let (version, mut corpus) = (search.versions[NEW], Self::default());
        if patch.names.is_empty() {
            return Ok(corpus);
        }
        let mut entries = version.recorded.runs.clone();
        shuffle_by_name(&mut entries);
        let same = HashSet::<_>::from_iter(&diff.unchanged);
        let sample = |is_one: &dyn Fn(&String) -> bool| {
            Vec::from_iter(
                entries.iter().filter(|entry| is_one(&entry.name)).take(MOST_READ).cloned(),
            )
        };
        let entries =
            [sample(&|name| diff.changed.contains_key(name)), sample(&|name| same.contains(name))]
                .concat();
        let units = &patch.units[NEW];
        let read = |_: &Entry, run: &Run| {
            let mut reach = Reach::default();
            ReachReader::new(patch, NEW).add(&mut reach, &run.trace, units);
            Ok(reach)
        };
        each_run(&version.store, &entries, units, search.observer, read, |entry, reach| {
            let Some(reach) = reach else { return };
            if diff.changed.contains_key(&entry.name) {
                corpus.shown.extend(reach.functions);
                corpus.telling.extend(reach.statements);
            } else {
                corpus.unchanged.push((entry.clone(), reach));
            }
        })?;
        for key in corpus.unchanged.iter().flat_map(|(_, reach)| &reach.statements) {
            corpus.telling.remove(key);
        }
        corpus.unchanged.sort_by_key(|(entry, reach)| {
            (entry.exit.is_crash(), reach.functions.is_subset(&corpus.shown))
        });
        Ok(corpus)
    }

    /// First one for each changed function and statement, and then others that go through the patch.
    fn seeds(&self) -> Vec<Entry> {
        let (mut functions, mut statements) = (HashSet::new(), HashSet::new());
        let (first, others): (Vec<_>, Vec<_>) = self.unchanged.iter().partition(|(_, reach)| {
            let known = functions.len() + statements.len();
            functions.extend(&reach.functions);
            statements.extend(reach.statements.iter().copied());
            functions.len() + statements.len() > known
        });
        first.into_iter().chain(others).take(MOST_SEEDS).map(|(entry, _)| entry.clone()).collect()
    }
}

/// An input that both versions reject is no finding, however they do so.
fn change_of(tried: &TriedInput, drivers: &InputDrivers) -> Option<InputChange> {
    let (old, new) = (&tried.old.as_ref()?.behaviour, &tried.new.behaviour);
    let comparison = &drivers.new_program().setup.comparison;
    let kind = match (tried.is_valid, old.exit, new.exit) {
        ([true, _], _, Exit::TimedOut) => DifferenceKind::NowEndless,
        ([false, false], ..) | (_, Exit::TimedOut, _) => return None,
        _ if comparison.compare_versions(old, new) != Equivalence::Different => return None,
        ([true, true], ..) => DifferenceKind::Result,
        ([true, false], ..) => DifferenceKind::NowRaises,
        ([false, true], ..) => DifferenceKind::NoLongerRaises,
    };
    Some(((!tried.is_usual).then_some(SetApart::UnexpectedType), kind))
}

/// It says what changed and not which input showed that, so an approval finds it again.
fn name_of(
    through: &BTreeSet<String>,
    kind: DifferenceKind,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let through = through.iter().filter_map(|name| words(name).next_back());
    let name = format!("{}/{}", Vec::from_iter(through.take(3)).join("+"), kind.words().0);
    let mut names =
        [name.clone()].into_iter().chain((2..).map(|number| format!("{name}#{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// What tells the inputs that show this change from their neighbours which show none.
fn rule_for(
    search: &CorpusSearch,
    found: &TriedInput,
    explorer: &mut InputExplorer,
) -> Result<Option<ChangeGroup>, Error> {
    let inputs = explorer.neighbours(&found.new.input, NEIGHBOURS);
    let others = explorer.try_all(&Vec::from_iter(inputs.iter().map(Vec::as_slice)), false)?;
    let (wanted, mut changed) = (change_of(found, explorer.drivers), BTreeSet::new());
    let mut runs = [Vec::new(), Vec::new()];
    for tried in [found.clone()].into_iter().chain(others.into_iter().flatten()) {
        let change = change_of(&tried, explorer.drivers);
        let is_same = change.is_none() && tried.is_valid == [true; 2];
        let Some(old) = tried.old.filter(|_| is_same || change == wanted) else { continue };
        changed.extend(change.map(|_| old.name.clone()));
        runs[OLD].push(old);
        runs[NEW].push(tried.new);
    }
    let changed = BTreeSet::from_iter(changed.iter().map(String::as_str));
    let groups = explorer.drivers.with_stores(runs, |[old, new]| {
        let shared = new.recorded.runs.clone();
        diff_groups::find(&new.store, shared, &old, &changed, search.grouping, search.observer)
    })?;
    let is_good = |group: &ChangeGroup| {
        let precision = group.runs.len() as f64 / (group.runs.len() + group.unchanged.len()) as f64;
        group.runs.contains(&found.new.name) && precision >= LEAST_PRECISION
    };
    Ok(groups.into_iter().find(is_good))
}
