//! Makes some runs of one version again, confined. Nothing is stored.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use runsayer_job::{Error, Observer};
use runsayer_record::Recorded;
use runsayer_record::search::TestSelection;
use runsayer_store::{Entry, RunId, Store};
use runsayer_trace::{Behaviour, Comparison, Digest, Exit, Split};

use crate::parts::alone::{self, CallGroup};
use crate::parts::pairing::with_paths;
use crate::parts::rows;
use crate::side_store::VersionRuns;
use crate::version::PreparedBase;
use crate::{RecordingPlan, TIMEOUT_FOR_AN_INPUT, run};

/// One side of a comparison.
pub struct RepeatedVersion<'v> {
    pub(super) store: &'v Store,
    /// None if its code is gone.
    made_by: Option<(RecordingPlan, &'v VersionRuns)>,
    /// Paths that it may print, each with the one that the other version would.
    paths: &'v [[PathBuf; 2]],
    /// Whether some test does something else without the others. None until that has been tried.
    needs_all_tests: Cell<Option<bool>>,
}

/// What became of one more attempt at some runs.
#[derive(Default)]
pub(super) struct RepeatRound {
    pub behaviours: HashMap<RunId, Behaviour>,
    /// Why some could not be made.
    pub obstacle: Option<String>,
}

impl<'v> RepeatedVersion<'v> {
    /// `plan` made the runs of `version`.
    pub fn new(plan: &RecordingPlan, version: &'v VersionRuns) -> Self {
        let mut plan = plan.clone().confined();
        plan.setup.is_reusable = false;
        // A program that ended by itself may wait for ever for something that confinement hides.
        plan.setup.timeout.get_or_insert(3 * plan.made_at.elapsed() + TIMEOUT_FOR_AN_INPUT);
        Self { made_by: Some((plan, version)), ..Self::only_stored(&version.store) }
    }

    pub fn of_base(base: &'v PreparedBase, version: &'v VersionRuns) -> Self {
        Self { paths: base.paths(), ..Self::new(base.plan(), version) }
    }

    /// For runs of code that has since been edited.
    pub fn only_stored(store: &'v Store) -> Self {
        Self { store, made_by: None, paths: &[], needs_all_tests: Cell::new(None) }
    }

    pub(super) fn can_repeat(&self) -> bool {
        self.made_by.is_some()
    }

    /// Whether each run can be made without the others.
    pub(super) fn has_separate_runs(&self) -> bool {
        self.made_by
            .as_ref()
            .is_some_and(|(plan, _)| plan.inputs.is_some() && plan.setup.capture.split.is_none())
    }

    /// As the other version would show it.
    pub(super) fn behaviour(&self, entry: &Entry) -> Result<Behaviour, Error> {
        Ok(self.in_common_terms(self.store.behaviour(entry)?))
    }

    fn in_common_terms(&self, mut behaviour: Behaviour) -> Behaviour {
        for output in behaviour.outputs_mut() {
            *output = with_paths(std::mem::take(output), self.paths);
        }
        behaviour
    }

    pub(super) fn repeat(
        &self,
        runs: &[RunId],
        observer: &dyn Observer,
    ) -> Result<RepeatRound, Error> {
        let Some((plan, version)) = self.made_by.as_ref().filter(|_| !runs.is_empty()) else {
            return Ok(RepeatRound::default());
        };
        // Pairing may have given them other names than their program does.
        let entries = self.store.entries_of(runs)?;
        if entries.iter().all(Entry::is_test) && self.needs_all_tests.get() != Some(true) {
            let (mut plan, tests) = (plan.clone(), entries.iter().map(|test| test.case().into()));
            let _selection = TestSelection::apply(&mut plan.setup, &Vec::from_iter(tests))?;
            let make = || self.make((&plan, version), &entries, observer);
            let round = make()?;
            if self.needs_all_tests.get().is_none() {
                let depends =
                    self.depends_on_others(&entries, &round, &plan.setup.comparison, make)?;
                self.needs_all_tests.set(Some(depends));
            }
            if self.needs_all_tests.get() == Some(false) {
                return Ok(round);
            }
        }
        self.make((plan, version), &entries, observer)
    }

    /// A test that depends on an earlier one would pass for a flaky one. Without that one it does
    /// something else, and the same each time.
    fn depends_on_others(
        &self,
        tests: &[Entry],
        alone: &RepeatRound,
        comparison: &Comparison,
        again: impl FnOnce() -> Result<RepeatRound, Error>,
    ) -> Result<bool, Error> {
        let mut differing = Vec::new();
        for test in tests {
            match alone.behaviours.get(&test.id).filter(|own| own.exit == test.exit) {
                None => return Ok(true),
                Some(own) if comparison.differ(&self.behaviour(test)?, own) => {
                    differing.push((test.id, own))
                }
                Some(_) => {}
            }
        }
        let again = if differing.is_empty() { RepeatRound::default() } else { again()? };
        let is_steady = |(id, own): (RunId, &Behaviour)| {
            again.behaviours.get(&id).is_none_or(|other| !comparison.differ(own, other))
        };
        Ok(differing.into_iter().any(is_steady))
    }

    fn make(
        &self,
        (plan, version): (&RecordingPlan, &VersionRuns),
        entries: &[Entry],
        observer: &dyn Observer,
    ) -> Result<RepeatRound, Error> {
        let mut round = RepeatRound::default();
        let by_name: HashMap<_, _> =
            entries.iter().map(|entry| (entry.name.as_str(), entry)).collect();
        let mut receive = |recorded| match recorded {
            Recorded::Run(run) if run.behaviour.exit != Exit::Interrupted => {
                // A command has used up our stdin the first time.
                let has_its_input = |entry: &&&Entry| {
                    plan.inputs.is_some() || entry.input == Digest::of(&run.input)
                };
                if let Some(entry) = by_name.get(run.name.as_str()).filter(has_its_input) {
                    round.behaviours.insert(entry.id, self.in_common_terms(run.behaviour));
                }
            }
            Recorded::Stopped { refusal, .. } => {
                round.obstacle.get_or_insert(format!(
                    "repeats are confined, and the program tries to {refusal}"
                ));
            }
            _ => {}
        };
        // The calls that were made alone were recorded after those of the command.
        let of_command = version
            .recorded
            .parts
            .as_ref()
            .and(version.recorded.runs.iter().map(|entry| entry.recording).min());
        let (by_command, made_alone): (Vec<_>, Vec<_>) =
            entries.iter().cloned().partition(|entry| {
                !matches!(plan.setup.capture.split, Some(Split::Calls(_)))
                    || Some(entry.recording) == of_command
            });
        let mut make = || {
            if !by_command.is_empty() {
                run_command(plan, &by_command, observer, &mut receive)?;
            }
            for group in CallGroup::all(self.store, &made_alone)? {
                let Some(driver) = group.driver(&plan.setup) else { continue };
                alone::call(&driver, &group.cases, observer.stop(), &mut receive)?;
            }
            Ok(())
        };
        match make() {
            // The difference then stands as it was first seen.
            Err(Error::Record(cause)) if !observer.is_stopped() => {
                round.obstacle.get_or_insert(match cause {
                    runsayer_record::Error::CannotConfine { .. } => {
                        "this machine cannot confine repeats".to_owned()
                    }
                    _ => "repeats are confined, and the command failed that way".to_owned(),
                });
            }
            result => result?,
        }
        Ok(round)
    }
}

fn run_command(
    plan: &RecordingPlan,
    entries: &[Entry],
    observer: &dyn Observer,
    receive: &mut dyn FnMut(Recorded),
) -> Result<(), Error> {
    let mut plan = plan.clone();
    plan.setup.rows.wanted = rows::ids(entries).into();
    let sources = entries.iter().filter_map(|entry| entry.provenance.part()?.source.as_deref());
    let names = entries.iter().flat_map(|entry| [entry.name.as_str(), entry.case()]);
    let inputs: HashSet<_> = names.chain(sources).collect();
    // Which input a call is put down to, and so its number, depends on those before it.
    let needs_all = matches!(plan.setup.capture.split, Some(Split::Calls(_)));
    run(&plan, &|name| needs_all || inputs.contains(name), observer.stop(), &mut |recorded| {
        receive(recorded);
        Ok(())
    })
}
