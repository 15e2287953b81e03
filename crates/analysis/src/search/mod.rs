//! Looks for what an edit changed that the command's own results do not show.
//!
//! The calls that lead into the changed functions are noted, edited, and made on both versions.

mod comparing;
mod confirming;
mod exploring;
mod features;
mod inputs;
mod patch;
mod rules;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use runsayer_edits::CallEditor;
use runsayer_execute::change::BehaviourChange;
use runsayer_execute::diff::{ChangeGroup, Diff};
use runsayer_execute::search::{
    self, CarvedCalls, FoundExample, NEW, NamedModules, NewTests, SearchFindings, SearchLanguage,
    with_drivers,
};
use runsayer_execute::side_store::VersionRuns;
use runsayer_execute::{PreparedBase, RecordingPlan};
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_store::Entry;
use runsayer_trace::call_outcome::CallEnding;
use runsayer_trace::term::{CallTerm, Term, without_overload};
use runsayer_trace::{Behaviour, Exit, Output, Redaction, Run, SiteKey, TestOutcome, words};

use crate::diff_groups::GroupingOptions;
use crate::pool::shuffle_by_name;
use comparing::{CallComparer, ComparedCall, Trust};
use exploring::Explorer;
pub use inputs::{FixDoubt, FixExample, FixFindings, FixJudge, FixSearch, StoredPair};
use patch::{Patch, Reach, ReachReader};

/// So many tests are run again for each changed function, to see their calls.
const TESTS_FOR_A_FUNCTION: usize = 150;
/// And so many others of the changed files, whose values a search can borrow.
const TESTS_FOR_MATERIAL: usize = 40;
const MOST_SEEDS: usize = 2000;
const MOST_RULES: usize = 3;
/// Shrinking and rules may each take this share of the budget again.
const SHARE_AFTERWARDS: f64 = 0.2;

pub struct PatchSearch<'s> {
    pub plan: &'s RecordingPlan,
    pub base: &'s PreparedBase,
    /// The runs of the user's command, on the base and now.
    pub versions: [&'s VersionRuns; 2],
    pub budget: Duration,
    pub grouping: &'s GroupingOptions<'s>,
    pub observer: &'s dyn Observer,
}

/// What the command's own runs did in the patch.
#[derive(Default)]
struct CommandReach {
    statements: HashSet<SiteKey>,
    /// The tests that went through it, and others that are worth watching.
    through: BTreeSet<String>,
    wanted: Vec<String>,
    has_tests: bool,
}

impl PatchSearch<'_> {
    /// Each example that counts becomes a changed run of the diff, in a group of its own.
    pub fn add_to(&self, diff: &mut Diff) -> Result<(), Error> {
        let Some(edited) = self.base.edited_files().filter(|_| !self.plan.setup.capture.black_box)
        else {
            return Ok(());
        };
        let (code, test_files) = search::code_and_tests(&self.plan.setup, edited)?;
        let patch = Patch::between(self.versions)?;
        let mut reach = self.reach_of_command(&patch)?;
        let mut findings = SearchFindings {
            changed_functions: patch.functions[NEW]
                .iter()
                .map(|&at| patch.units[NEW].qualified_name(at))
                .collect(),
            code: patch.digest(),
            ..SearchFindings::default()
        };
        let is_plain = self.plan.inputs.is_none() && self.plan.setup.capture.split.is_none();
        let language = patch.first_file().and_then(search::language_of);
        let wants_calls = is_plain && !self.budget.is_zero();
        if let (None, Some(function), true) =
            (language, findings.changed_functions.first(), wants_calls)
        {
            let function = words(function).next_back().unwrap_or_default();
            findings.obstacle = Some(format!(
                "compiled code is searched only near the calls that are recorded; \
                 try --each {function}"
            ));
        } else if let Some((name, language)) = language.filter(|_| wants_calls) {
            findings.language = name.into();
            match self.search(&patch, language, &mut reach, &mut findings) {
                Ok(groups) => add_examples(diff, &findings, groups),
                Err(Error::Record(cause)) if !self.observer.is_stopped() => {
                    findings.obstacle = Some(cause.to_string())
                }
                Err(error) => return Err(error),
            }
        }
        // Changes that wait for approval are the quicker answer, and a search can follow them.
        if !is_plain && diff.changed.keys().all(|run| diff.is_approved(run)) {
            let Self { plan, base, versions, budget, grouping, observer } = *self;
            let search = inputs::CorpusSearch { plan, base, versions, budget, grouping, observer };
            reach.statements.extend(search.add_changes(&patch, &mut findings, diff)?);
        }
        findings.unreached = patch.unreached(&reach.statements, &code);

        let is_edited = |test: &str| {
            // A test goes by its file's path, or by its class, which that file is named after.
            let has_it = |file: &PathBuf| match test.split_once("::") {
                Some((path, _)) => file.ends_with(path),
                None => test.split(['.', '$']).any(|name| file.file_stem() == Some(name.as_ref())),
            };
            test_files.iter().any(has_it)
        };
        // A test may have the time or a random number among the parameters in its name.
        let plainly = |test: &str| test.replace(|own: char| own.is_ascii_digit(), "");
        let renamed = BTreeSet::from_iter(
            diff.added.iter().filter(|test| !is_edited(test)).map(|test| plainly(test)),
        );
        diff.vanished.retain(|test| !(test.ends_with(']') && renamed.contains(&plainly(test))));
        let is_new = |entry: &&Entry| {
            entry.exit == Exit::Test(TestOutcome::Passed)
                && (diff.added.contains(&entry.name)
                    || reach.through.contains(&entry.name) && is_edited(&entry.name))
        };
        let tests = Vec::from_iter(
            self.versions[NEW].recorded.runs.iter().filter(is_new).map(|entry| entry.name.clone()),
        );
        findings.new_tests = NewTests::run_on(self.base, (&test_files, &tests), self.observer)?;
        // An old test in an edited file is worth naming only if it tells the versions apart.
        let NewTests { pass_on_base, not_run_on_base, .. } = &mut findings.new_tests;
        [pass_on_base, not_run_on_base]
            .into_iter()
            .for_each(|tests| tests.retain(|test| diff.added.contains(test)));
        diff.search = Some(findings);
        Ok(())
    }

    fn reach_of_command(&self, patch: &Patch) -> Result<CommandReach, Error> {
        let VersionRuns { store, recorded, .. } = self.versions[NEW];
        let (mut entries, mut found) = (recorded.runs.clone(), CommandReach::default());
        if patch.names.is_empty() {
            return Ok(found);
        }
        shuffle_by_name(&mut entries);
        let (units, files) =
            (&patch.units[NEW], BTreeSet::from_iter(patch.functions[NEW].iter().map(|at| at.unit)));
        let read = |entry: &Entry, run: &Run| {
            let mut reach = Reach::default();
            ReachReader::new(patch, NEW).add(&mut reach, &run.trace, units);
            Ok((
                entry.is_test().then(|| entry.name.clone()),
                reach,
                !run.trace.units().is_disjoint(&files),
            ))
        };
        let (mut counts, mut others) = (BTreeMap::<String, usize>::new(), Vec::new());
        each_run(store, &entries, units, self.observer, read, |_, read| {
            let Some((test, reach, is_near)) = read else { return };
            let is_first = reach
                .statements
                .iter()
                .fold(false, |is_first, &key| found.statements.insert(key) | is_first);
            let Some(test) = test else { return };
            found.has_tests = true;
            let mut has_room = false;
            for function in &reach.functions {
                let count = counts.entry(function.clone()).or_default();
                *count += 1;
                has_room |= *count <= TESTS_FOR_A_FUNCTION;
            }
            found.through.extend((!reach.functions.is_empty()).then(|| test.clone()));
            if is_first || has_room {
                found.wanted.push(test);
            } else if is_near {
                others.push(test);
            }
        })?;
        found.wanted.extend(others.into_iter().take(TESTS_FOR_MATERIAL));
        Ok(found)
    }

    /// Gives the group of each example, by its name.
    fn search(
        &self,
        patch: &Patch,
        language: &dyn SearchLanguage,
        reach: &mut CommandReach,
        findings: &mut SearchFindings,
    ) -> Result<Vec<(String, Option<ChangeGroup>)>, Error> {
        let (observer, redaction) = (self.observer, self.plan.setup.redaction()?);
        let setups = [self.base.plan(), self.plan]
            .map(|plan| search::tracing_only(&plan.setup, &patch.names));
        observer.start("noting calls", None);
        let (changed, tests) = (
            (&patch.units[NEW], &patch.functions[NEW]),
            reach.has_tests.then_some(&reach.wanted[..]),
        );
        let CarvedCalls { mut calls, functions, launch } =
            search::carve(setups[NEW].clone(), changed, tests, observer.stop())?;
        calls.retain(|own| !has_secret(&own.call, &redaction));
        if launch.is_empty() {
            return Ok(Vec::new());
        }
        let mut editor = CallEditor::new(self.grouping.seed, functions.clone(), patch.literals());
        let mut named = BTreeSet::new();
        for own in &calls {
            editor.add_call(&own.call);
            own.call.each_term(&mut |term| named.extend(module_of(term)));
        }
        named.extend(functions.values().filter_map(|own| module_of(own.on.as_ref()?)));
        let (own, libraries) = named.into_iter().partition(|module| {
            let has_it = |own: &str| format!(".{own}").contains(&format!(".{module}."));
            patch.units[NEW].iter().any(|unit| has_it(&unit.qualifier))
        });
        let modules = NamedModules { own, libraries };

        with_drivers((language, self.base), &setups, (&launch, &modules), observer, |drivers| {
            let comparer = &mut CallComparer::new(drivers, patch, &functions);
            let mut explorer = Explorer::new(editor, self.grouping.seed);
            let seeds = calls.into_iter().filter(|own| own.reaches_change).map(|own| own.call);
            let mut seeds = Vec::from_iter(seeds.filter(|call| comparer.trust(call) > Trust::None));
            let every = seeds.len().div_ceil(MOST_SEEDS).max(1);
            seeds = seeds.into_iter().step_by(every).collect();
            let deadline = Instant::now() + self.budget;
            findings.seeds = explorer.start(seeds, comparer)?;
            let is_at_hand = |name: &&String| patch.is_at_hand(without_overload(name));
            let at_hand = Vec::from_iter(functions.keys().filter(is_at_hand).cloned());
            let afterwards = || {
                Instant::now() + self.budget.mul_f64(SHARE_AFTERWARDS).max(Duration::from_secs(2))
            };
            let (found, flaky) = loop {
                observer.start("searching", None);
                explorer.explore(&at_hand, deadline, comparer, observer)?;
                findings.compared = comparer.compared;
                observer.start("confirming", None);
                let (known_noise, differences) =
                    (comparer.noise.len(), explorer.take_differences());
                let (found, flaky) = confirming::confirm(differences, afterwards(), comparer)?;
                // Noise that was taken for a difference has ended the search too soon.
                let was_misled = found.is_empty() && comparer.noise.len() > known_noise;
                if !was_misled || Instant::now() >= deadline {
                    break (found, flaky);
                }
            };
            let (mut groups, deadline) = (Vec::new(), afterwards());
            for compared in &found {
                let Some(example) = example_of(compared, language, &redaction) else { continue };
                let name = name_of(&example, &findings.examples);
                if example.set_apart.is_none() {
                    let has_time = groups.len() < MOST_RULES && Instant::now() < deadline;
                    let recorded = (self.plan, &setups[NEW].capture);
                    let rule = has_time.then(|| {
                        rules::rule_for(
                            compared,
                            (&mut explorer, comparer),
                            recorded,
                            self.grouping,
                            observer,
                        )
                    });
                    groups.push((name.clone(), rule.transpose()?.flatten()));
                }
                findings.examples.insert(name, example);
            }
            // One varying field shows in many places, so each function gives only its shortest.
            let mut noise = Vec::from_iter(&comparer.noise);
            noise.sort_by_key(|(function, expression)| (function, expression.len()));
            noise.dedup_by_key(|(function, _)| function.clone());
            let noise =
                noise.iter().map(|(function, expression)| format!("`{expression}` of {function}"));
            findings.flaky = flaky.into_iter().chain(noise).collect();
            findings.stopped = std::mem::take(&mut comparer.drivers.stopped);
            reach.statements.extend(&comparer.reached);
            Ok(groups)
        })
    }
}

fn module_of(term: &Term) -> Option<String> {
    if let Term::Name(name) = term { Some(name.module.clone()) } else { None }
}

/// An edit of a secret would no longer be known for one.
fn has_secret(call: &CallTerm, redaction: &Redaction) -> bool {
    let mut has_one = false;
    let is_secret = |name: &str, term: &Term| matches!(term, Term::Text(text) | Term::Bytes(text) if redaction.field(name, text) != *text);
    call.each_term(&mut |term| {
        has_one = has_one
            || is_secret("", term)
            || matches!(term, Term::Map(pairs) if pairs.iter().any(|(key, value)| matches!(key, Term::Text(name) if is_secret(name, value))));
    });
    has_one
        || call
            .steps()
            .iter()
            .flat_map(|step| &step.arguments)
            .any(|own| is_secret(&own.name, &own.value))
}

fn example_of(
    compared: &ComparedCall,
    language: &dyn SearchLanguage,
    redaction: &Redaction,
) -> Option<FoundExample> {
    let difference = compared.difference.clone()?;
    let mut outcomes = compared.made.each_ref().map(|made| made.outcome.clone());
    for (expression, value) in outcomes.iter_mut().flat_map(|outcome| &mut outcome.seen) {
        *value =
            redaction.field(words(expression).next_back().unwrap_or_default(), value).into_owned();
    }
    let wrapped =
        outcomes.iter().rfind(|outcome| !outcome.wrapper.is_empty()).unwrap_or(&outcomes[NEW]);
    Some(FoundExample {
        source: redaction.text(&language.source(&compared.call, wrapped)).into_owned(),
        call: compared.call.clone(),
        kind: difference.kind,
        outcomes,
        through: difference.through,
        set_apart: difference.set_apart,
    })
}

/// It says what changed and not which call showed that, so an approval finds it again.
fn name_of(example: &FoundExample, known: &BTreeMap<String, FoundExample>) -> String {
    let through = example.through.iter().filter_map(|name| words(name).next_back());
    let name = format!("{}/{}", Vec::from_iter(through.take(3)).join("+"), example.kind.words().0);
    let numbered = (2..).map(|number| format!("{name}#{number}"));
    [name.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| !known.contains_key(name))
        .unwrap_or_default()
}

fn add_examples(
    diff: &mut Diff,
    findings: &SearchFindings,
    groups: Vec<(String, Option<ChangeGroup>)>,
) {
    for (run, rule) in groups {
        let example = &findings.examples[&run];
        let [before, after] = [0, 1].map(|side| shown_behaviour(example, side));
        let input = Output::of(example.source.as_bytes());
        diff.changed.insert(
            run.clone(),
            BehaviourChange {
                run: run.clone(),
                input,
                before,
                after: Some(after),
                skipped: 0,
                differences: Vec::new(),
            },
        );
        let (when, places) = rule.map(|rule| (rule.when, rule.places)).unwrap_or_default();
        diff.groups.push(ChangeGroup { when, places, runs: vec![run], unchanged: Vec::new() });
    }
}

fn shown_behaviour(example: &FoundExample, side: usize) -> Behaviour {
    let exit = match example.outcomes[side].ending {
        CallEnding::Returned => Exit::Code(0),
        CallEnding::Endless => Exit::TimedOut,
        _ => Exit::Code(1),
    };
    let result = Some(Output::of(example.shown(side).as_bytes()));
    Behaviour { stdout: Output::default(), file: None, result, exit }
}
