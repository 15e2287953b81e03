//! Makes a search's calls on both versions, in processes that stay started.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use runsayer_job::{Error, Observer};
use runsayer_record::search::driver_setup;
use runsayer_record::{
    Case, DriverRequest, NamedModules, Recorded, RecordingSetup, SearchLanguage, record_on_demand,
    record_unchecked,
};
use runsayer_trace::call_outcome::{CallEnding, CallOutcome};
use runsayer_trace::term::CallTerm;
use runsayer_trace::{Behaviour, Capture, Exit, Output, Run, Trace, Units};

use crate::parts::pairing::with_paths;
use crate::side_store::VersionRuns;
use crate::version::PreparedBase;
use crate::writer::RunWriter;
use crate::{RecordedRuns, RecordingPlan};

pub const OLD: usize = 0;
pub const NEW: usize = 1;
/// In seconds, for one call: during the search, and to confirm that it does not end.
const SHORT_LIMIT: f64 = 0.1;
const LONG_LIMIT: f64 = 2.0;
const LARGEST_BATCH: usize = 250;
/// A batch that is lost, as when one call is stopped, is cut up so often and made again.
const MOST_RETRIES: usize = 3;
const MOST_PIECES: usize = 16;

/// What one version did with a call.
#[derive(Clone, Debug, Default)]
pub struct MadeCall {
    pub outcome: CallOutcome,
    pub trace: Trace,
}

/// How calls share processes.
#[derive(Clone, Copy, PartialEq)]
pub enum CallPace {
    Together,
    /// Each in a copy of the process, with time enough.
    Apart,
    /// In a new process, in which this seeds what the runtime leaves to chance.
    Afresh(u32),
}

pub(super) type RecordSide<'r> =
    dyn FnMut(usize, Vec<Case>, &mut dyn FnMut(Recorded)) -> Result<(), Error> + 'r;

pub struct CallDrivers<'d> {
    pub language: &'d dyn SearchLanguage,
    record: &'d mut RecordSide<'d>,
    requests: [DriverRequest<'d>; 2],
    paths: &'d [[PathBuf; 2]],
    observer: &'d dyn Observer,
    /// Those of each version's traces.
    pub units: [Units; 2],
    /// The functions of the calls that confinement stopped.
    pub stopped: BTreeSet<String>,
}

/// `setups` are those of the user's command in each version, and `launch` is what its probe noted.
pub fn with_drivers<T>(
    (language, base): (&dyn SearchLanguage, &PreparedBase),
    setups: &[RecordingSetup; 2],
    (launch, modules): (&[String], &NamedModules),
    observer: &dyn Observer,
    work: impl FnOnce(&mut CallDrivers) -> Result<T, Error>,
) -> Result<T, Error> {
    // With the hour's start, the drivers' files and what a search finds seldom change.
    let moment = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 3600 * 3600;
    let requests = [(OLD, base.paths()), (NEW, &[])].map(|(side, moved)| DriverRequest {
        setup: &setups[side],
        launch,
        moved,
        modules,
        moment,
        seed: 0,
    });
    let [old, new] = requests.each_ref().map(|request| driver_setup(language, request));
    let (old, new, stop) = (old?, new?, observer.stop());
    record_on_demand(&old, stop, |old| {
        record_on_demand(&new, stop, |new| {
            let record = &mut |side, cases: Vec<Case>, sink: &mut dyn FnMut(Recorded)| {
                let cases = &mut cases.into_iter();
                Ok(if side == OLD { old(cases, sink) } else { new(cases, sink) }?)
            };
            let (paths, units, stopped) = (base.paths(), Default::default(), BTreeSet::new());
            work(&mut CallDrivers { language, record, requests, paths, observer, units, stopped })
        })?
    })?
}

impl CallDrivers<'_> {
    /// A call that could not be made is skipped.
    pub fn make(
        &mut self,
        side: usize,
        calls: &[&CallTerm],
        pace: CallPace,
    ) -> Result<Vec<MadeCall>, Error> {
        let lines = Vec::from_iter(calls.iter().map(|call| self.language.driver_input(call)));
        let mut made = vec![None; calls.len()];
        let mut size = match pace {
            CallPace::Together => calls.len().div_ceil(2).clamp(1, LARGEST_BATCH),
            CallPace::Apart => 1,
            CallPace::Afresh(_) => calls.len().max(1),
        };
        for retry in 0..=MOST_RETRIES {
            let open = Vec::from_iter((0..calls.len()).filter(|&at| made[at].is_none()));
            let batches = open.chunks(size).take(if retry == 0 { usize::MAX } else { MOST_PIECES });
            let batches = Vec::from_iter(batches);
            for batch in self.make_batches(side, (&lines, &batches), pace, &mut made)? {
                if let [only] = batches[batch] {
                    self.stopped.insert(calls[*only].step.function.clone());
                }
            }
            if size == 1 || made.iter().all(Option::is_some) {
                break;
            }
            size = size.div_ceil(8);
        }
        Ok(made.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// Gives the batches that confinement stopped.
    fn make_batches(
        &mut self,
        side: usize,
        (lines, batches): (&[String], &[&[usize]]),
        pace: CallPace,
        made: &mut [Option<MadeCall>],
    ) -> Result<Vec<usize>, Error> {
        let limit = if pace == CallPace::Together { SHORT_LIMIT } else { LONG_LIMIT };
        let case = |(number, batch): (usize, &&[usize])| {
            let mut input = format!("{limit}\n");
            batch.iter().for_each(|&at| _ = writeln!(input, "{at} {}", lines[at]));
            Case { name: number.to_string(), input: input.into(), ..Case::default() }
        };
        let (cases, mut stopped) =
            (Vec::from_iter(batches.iter().enumerate().map(case)), Vec::new());
        let (units, paths) = (&mut self.units[side], if side == OLD { self.paths } else { &[] });
        let sink = &mut |recorded| match recorded {
            Recorded::Unit(unit) => units.insert(unit),
            Recorded::Stopped { run, .. } => stopped.extend(run.parse::<usize>()),
            Recorded::Run(run) => {
                let Run { name, behaviour, trace, .. } = *run;
                // Without a result, its process died in it.
                let json = behaviour.result.map(|result| with_paths(result, paths).start);
                let outcome =
                    json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
                if let Some(place) = name.parse().ok().and_then(|at: usize| made.get_mut(at)) {
                    *place = Some(MadeCall { outcome, trace });
                }
            }
            _ => {}
        };
        match pace {
            _ if cases.is_empty() => {}
            CallPace::Afresh(seed) => {
                let setup =
                    driver_setup(self.language, &DriverRequest { seed, ..self.requests[side] })?;
                record_unchecked(&setup, &mut cases.into_iter(), self.observer.stop(), sink)?;
            }
            _ => (self.record)(side, cases, sink)?,
        }
        Ok(stopped)
    }
}

impl MadeCall {
    pub fn was_made(&self) -> bool {
        self.outcome.ending != CallEnding::Skipped
    }
}

/// A store at `path` whose runs have these traces and nothing else, to learn a rule from. Each is
/// named by its number. `traced` is how they were recorded.
pub fn store_traces(
    (plan, traced): (&RecordingPlan, &Capture),
    (units, traces): (&Units, impl Iterator<Item = Trace>),
    path: &Path,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    let (mut recording, redaction) = (plan.recording()?, plan.setup.redaction()?);
    recording.capture = traced.clone();
    let mut writer = RunWriter::new(path, None, recording, Default::default());
    for unit in units.iter() {
        writer.receive(Recorded::Unit(unit.clone()), observer)?;
    }
    for (number, trace) in traces.enumerate() {
        let (stdout, exit) = (Output::default(), Exit::Code(0));
        let mut run = Run {
            name: format!("{number:04}"),
            input: Vec::new(),
            behaviour: Behaviour { stdout, file: None, result: None, exit },
            stderr: Output::default(),
            complete: true,
            trace,
            provenance: Default::default(),
            aliases: Vec::new(),
            is_split: false,
        };
        for unit in redaction.run(&mut run, units) {
            writer.receive(Recorded::Unit(unit), observer)?;
        }
        writer.receive(Recorded::Run(Box::new(run)), observer)?;
    }
    finish_store(writer, path, "there is no call to learn from")
}

/// `if_empty` is the error for a writer that was given no run.
pub(super) fn finish_store(
    writer: RunWriter,
    path: &Path,
    if_empty: &str,
) -> Result<VersionRuns, Error> {
    let (store, ids) = writer.finish()?;
    let store = store.ok_or_else(|| Error::usage(if_empty))?;
    let recorded = RecordedRuns { runs: store.entries_of(&ids)?, ..RecordedRuns::default() };
    Ok(VersionRuns { path: path.to_owned(), store, recorded })
}
