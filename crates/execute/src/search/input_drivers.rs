//! Runs a search's inputs on two versions of a program, which stay started.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use runsayer_job::{Error, Observer};
use runsayer_record::{
    Case, Program, RecordBatch, Recorded, RecordingSetup, record_on_demand, record_unchecked,
};
use runsayer_store::{Entry, Recording, Store};
use runsayer_trace::{Provenance, Run, Split, Units};

use super::drivers::{NEW, OLD, RecordSide, finish_store};
use crate::RecordingPlan;
use crate::generated::case_of_generated;
use crate::inputs::case_of;
use crate::parts::alone::CallGroup;
use crate::parts::pairing::with_paths;
use crate::side_store::VersionRuns;
use crate::writer::RunWriter;

/// A run that is repeated has this much more time than the slowest batch of real inputs took for one.
const TIME_TO_SPARE: Duration = Duration::from_secs(4);

/// One version of a program that can be given any input, confined.
#[derive(Clone)]
pub struct InputProgram {
    pub setup: RecordingSetup,
    /// Paths that it may print, each with the one that the working tree's program would.
    pub paths: Vec<[PathBuf; 2]>,
}

impl InputProgram {
    /// For calls, it is the function of most of `entries`, and only its calls are left there. None
    /// if the runs take no input, or cannot be made without their command.
    pub fn of(
        plan: &RecordingPlan,
        store: &Store,
        entries: &mut Vec<Entry>,
    ) -> Result<Option<Self>, Error> {
        let setup = match &plan.setup.capture.split {
            None => plan.inputs.is_some().then(|| plan.clone().confined().setup),
            Some(Split::Calls(_)) => {
                let groups = CallGroup::all(store, entries.iter())?;
                let Some(group) = groups.iter().max_by_key(|group| group.cases.len()) else {
                    return Ok(None);
                };
                entries.retain(|entry| group.cases.iter().any(|case| case.name == entry.name));
                group.driver(&plan.setup)
            }
            Some(_) => None,
        };
        let once = |setup| RecordingSetup { repeat: 1, is_reusable: false, ..setup };
        Ok(setup.map(|setup| Self { setup: once(setup), paths: Vec::new() }))
    }

    pub fn with_paths(self, paths: &[[PathBuf; 2]]) -> Self {
        Self { paths: paths.to_vec(), ..self }
    }

    /// The field of a row that is its name, and no argument.
    pub fn id_field(&self) -> Option<&String> {
        if let Program::Call(call) = &self.setup.program { call.id_field.as_ref() } else { None }
    }
}

pub struct InputDrivers<'d> {
    /// There may be no old one.
    programs: [Option<&'d InputProgram>; 2],
    record: &'d mut RecordSide<'d>,
    /// It says where the files of new inputs seem to be. Their names end as `like` does.
    recording: &'d Recording,
    like: &'d str,
    observer: &'d dyn Observer,
    pace: Duration,
    /// Those of each version's traces.
    pub units: [Units; 2],
    /// What confinement first kept a run from doing.
    pub refusal: Option<String>,
}

pub fn with_input_drivers<T>(
    (old, new): (Option<&InputProgram>, &InputProgram),
    (recording, like): (&Recording, &str),
    observer: &dyn Observer,
    work: impl FnOnce(&mut InputDrivers) -> Result<T, Error>,
) -> Result<T, Error> {
    let (programs, stop) = ([old, Some(new)], observer.stop());
    let with_old = |record_old: &mut RecordBatch| {
        record_on_demand(&new.setup, stop, |record_new| {
            let record = &mut |side, cases: Vec<Case>, sink: &mut dyn FnMut(Recorded)| {
                let cases = &mut cases.into_iter();
                Ok(if side == OLD { record_old(cases, sink) } else { record_new(cases, sink) }?)
            };
            let (pace, units, refusal) = Default::default();
            let mut drivers =
                InputDrivers { programs, record, recording, like, observer, pace, units, refusal };
            work(&mut drivers)
        })?
    };
    match old {
        Some(old) => record_on_demand(&old.setup, stop, with_old)?,
        None => with_old(&mut |_, _| Ok(())),
    }
}

impl InputDrivers<'_> {
    pub fn has_old(&self) -> bool {
        self.programs[OLD].is_some()
    }

    pub fn new_program(&self) -> &InputProgram {
        self.programs[NEW].expect("there is always a new version")
    }

    pub fn case(&self, side: usize, input: &[u8]) -> Result<Case, Error> {
        let folder = &self.programs[side].unwrap_or(self.new_program()).setup.folder;
        case_of_generated(input, self.like, self.recording, folder)
    }

    /// Runs stored inputs again. This comes first, since it sets the time limit of the others.
    pub fn start(
        &mut self,
        side: usize,
        (store, entries): (&Store, &[Entry]),
        recording_of: impl Fn(&Entry) -> Recording,
    ) -> Result<Vec<Option<Run>>, Error> {
        let folder = &self.programs[side].unwrap_or(self.new_program()).setup.folder;
        let case = |entry| {
            let case = case_of(store, entry, &recording_of(entry), folder)?;
            Ok(Case { provenance: Provenance::Generated(None), ..case })
        };
        let (cases, began) =
            (entries.iter().map(case).collect::<Result<_, Error>>()?, Instant::now());
        let runs = self.run_cases(side, cases, false)?;
        self.pace = self.pace.max(began.elapsed() / entries.len().max(1) as u32);
        Ok(runs)
    }

    /// One for each of the inputs, which all differ. None for those that were stopped. `is_afresh`
    /// gives each a new process, and time enough.
    pub fn run(
        &mut self,
        side: usize,
        inputs: &[&[u8]],
        is_afresh: bool,
    ) -> Result<Vec<Option<Run>>, Error> {
        let cases = inputs.iter().map(|input| self.case(side, input)).collect::<Result<_, _>>()?;
        let runs = self.run_cases(side, cases, is_afresh)?.into_iter().zip(inputs);
        // A generated input has no real secret, and no file of the user's to read one from.
        Ok(runs.map(|(run, input)| Some(Run { input: input.to_vec(), ..run? })).collect())
    }

    fn run_cases(
        &mut self,
        side: usize,
        cases: Vec<Case>,
        is_afresh: bool,
    ) -> Result<Vec<Option<Run>>, Error> {
        let names = Vec::from_iter(cases.iter().map(|case| case.name.clone()));
        let Some(program) = self.programs[side].filter(|_| !cases.is_empty()) else {
            return Ok(vec![None; names.len()]);
        };
        let (units, first_refusal, mut runs) =
            (&mut self.units[side], &mut self.refusal, HashMap::new());
        let sink = &mut |recorded| match recorded {
            Recorded::Unit(unit) => units.insert(unit),
            Recorded::Stopped { refusal, .. } => _ = first_refusal.get_or_insert(refusal),
            Recorded::Run(mut run) => {
                // A call goes by the name of the case that it was made for.
                if let Some(name) = run.provenance.part().and_then(|part| part.source.clone()) {
                    (run.name, run.provenance) = (name, Provenance::Generated(None));
                }
                for output in run.behaviour.outputs_mut() {
                    *output = with_paths(std::mem::take(output), &program.paths);
                }
                runs.insert(run.name.clone(), *run);
            }
            _ => {}
        };
        if is_afresh {
            let setup = &program.setup;
            let limit =
                (TIME_TO_SPARE + 10 * self.pace).min(setup.timeout.unwrap_or(Duration::MAX));
            let (setup, stop) =
                (RecordingSetup { timeout: Some(limit), ..setup.clone() }, self.observer.stop());
            let cases = &mut cases.into_iter();
            match setup.capture.black_box {
                true => record_on_demand(&setup, stop, |record| record(cases, sink))?,
                false => record_unchecked(&setup, cases, stop, sink),
            }
            .or_else(unless_about_the_program)?;
        } else {
            (self.record)(side, cases, sink)?;
        }
        Ok(names.iter().map(|name| runs.remove(name)).collect())
    }

    /// Gives `work` a store for each version with these runs, to learn a rule from.
    pub fn with_stores<T>(
        &self,
        runs: [Vec<Run>; 2],
        work: impl FnOnce([VersionRuns; 2]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let scratch = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
        let [old, new] = runs;
        let store = |side: usize, runs| {
            let path = scratch.path().join(side.to_string());
            store_runs((self.recording, &self.units[side]), runs, &path, self.observer)
        };
        work([store(OLD, old)?, store(NEW, new)?])
    }
}

/// A few odd inputs may all fail before any traced code runs, which is no failed recording.
fn unless_about_the_program(error: runsayer_record::Error) -> Result<(), runsayer_record::Error> {
    use runsayer_record::Error::{CommandFailed, NothingTraced};
    if let CommandFailed { .. } | NothingTraced { .. } = error { Ok(()) } else { Err(error) }
}

/// There must be a run.
pub(super) fn store_runs(
    (recording, units): (&Recording, &Units),
    runs: Vec<Run>,
    path: &Path,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    let mut writer = RunWriter::new(path, None, recording.clone(), Default::default());
    let units = units.iter().map(|unit| Recorded::Unit(unit.clone()));
    for recorded in units.chain(runs.into_iter().map(|run| Recorded::Run(Box::new(run)))) {
        writer.receive(recorded, observer)?;
    }
    finish_store(writer, path, "there is no run to keep")
}
