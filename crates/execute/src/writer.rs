//! Puts what the recorder hands over into the store.

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_job::{Error, Observer, Warning};
use runsayer_record::RecorderWarning::{self, StaleBuild, StaleClasses};
use runsayer_record::{BuildCheck, CodeFile, PartsSummary, Recorded};
use runsayer_store::{Recording, RecordingId, RunId, Store};
use runsayer_trace::{Aspect, Dependency, Digest, Run};

use crate::{OutcomeLabels, StoppedRuns};

/// So many parts are stored together, at most.
const MOST_HELD_PARTS: usize = 256;

pub(crate) struct RunWriter<'p> {
    folder: &'p Path,
    store: Option<Store>,
    recording: Recording,
    id: Option<RecordingId>,
    outcomes: OutcomeLabels,
    /// What has come since the last run. Nothing is written until a run needs it.
    waiting: Vec<Recorded>,
    /// Calls, requests or rows, which are too many and too small to be stored one by one.
    held_parts: Vec<Run>,
    runs: Vec<RunId>,
    build_check: BuildCheck,
    /// What was read since the last run. A command may build it before it runs it.
    files_read: Vec<PathBuf>,
    pub stopped: StoppedRuns,
    /// A source file that is newer than the compiled code that ran.
    pub unbuilt: Option<String>,
    pub parts: Option<PartsSummary>,
}

impl<'p> RunWriter<'p> {
    pub fn new(
        folder: &'p Path,
        store: Option<Store>,
        recording: Recording,
        outcomes: OutcomeLabels,
    ) -> Self {
        Self {
            folder,
            store,
            build_check: BuildCheck::new(&recording.folder, !recording.capture.black_box),
            files_read: Vec::new(),
            recording,
            id: None,
            outcomes,
            waiting: vec![],
            held_parts: Vec::new(),
            runs: Vec::new(),
            stopped: StoppedRuns::default(),
            unbuilt: None,
            parts: None,
        }
    }

    pub fn receive(&mut self, recorded: Recorded, observer: &dyn Observer) -> Result<(), Error> {
        match recorded {
            Recorded::Run(run) => {
                self.check_build(observer);
                self.add_run(*run)?;
            }
            Recorded::Pause => self.add_held_parts()?,
            Recorded::Parts(summary) => self.parts = Some(summary),
            Recorded::Rerun(rerun) => {
                if let (Some(store), Some(id)) = (&self.store, self.id) {
                    store.add_rerun(id, &rerun)?;
                }
            }
            Recorded::Warning(warning) => self.warn(warning, observer),
            Recorded::Stopped { run, refusal } => self.stopped.add(run, refusal),
            Recorded::Dependencies(ref news) if !news.is_empty() => {
                let files = news.iter().filter(|dependency| dependency.aspect == Aspect::Content);
                self.files_read.extend(files.map(|dependency| dependency.path.clone()));
                self.waiting.push(recorded);
            }
            Recorded::Unit(_) | Recorded::CodeFile(_) => self.waiting.push(recorded),
            Recorded::Dependencies(_) | Recorded::Operators(..) | Recorded::Pace { .. } => {}
        }
        Ok(())
    }

    fn warn(&mut self, warning: RecorderWarning, observer: &dyn Observer) {
        if let StaleBuild { path } | StaleClasses { path } = &warning {
            self.unbuilt = Some(path.clone());
            // Only running it again finds out whether it has been built since.
            let unknown =
                Dependency { path: PathBuf::new(), aspect: Aspect::Unknown, digest: Digest(0) };
            self.waiting.push(Recorded::Dependencies(vec![unknown]));
        }
        observer.warn(&Warning::Recorder(warning));
    }

    fn add_run(&mut self, run: Run) -> Result<(), Error> {
        let store = match &mut self.store {
            Some(store) => store,
            none => none.insert(Store::open_or_create(self.folder)?),
        };
        let id = match self.id {
            Some(id) => id,
            None => *self.id.insert(store.add_recording(&self.recording)?),
        };
        add_waiting(store, id, &mut self.waiting)?;
        tracing::trace!(exit = ?run.behaviour.exit, complete = run.complete, "storing a run");
        if run.provenance.part().is_none() {
            self.runs.push(store.add_run(id, &run, self.outcomes.verdict(run.behaviour.exit))?);
            return Ok(());
        }
        self.held_parts.push(run);
        if self.held_parts.len() < MOST_HELD_PARTS { Ok(()) } else { self.add_held_parts() }
    }

    fn add_held_parts(&mut self) -> Result<(), Error> {
        if let (Some(store), Some(id), [_, ..]) = (&self.store, self.id, &self.held_parts[..]) {
            self.runs.extend(store.add_runs(id, &self.held_parts)?);
            self.held_parts.clear();
        }
        Ok(())
    }

    /// An edit to the source of a compiled file makes the runs out of date, even before it is built.
    fn check_build(&mut self, observer: &dyn Observer) {
        for file in std::mem::take(&mut self.files_read) {
            for source in self.build_check.sources_of(&file) {
                if source.is_unbuilt && self.unbuilt.is_none() {
                    self.warn(StaleBuild { path: self.build_check.name_of(&source) }, observer);
                }
                let Ok(content) = fs::read(&source.path) else { continue };
                let file = CodeFile { path: source.path, digest: Digest::of(&content) };
                self.waiting.push(Recorded::CodeFile(file));
            }
        }
    }

    /// The store, if there is one by now, and the runs that were added.
    pub fn finish(mut self) -> Result<(Option<Store>, Vec<RunId>), Error> {
        self.add_held_parts()?;
        if let (Some(store), Some(id)) = (&self.store, self.id) {
            add_waiting(store, id, &mut self.waiting)?;
        }
        Ok((self.store, self.runs))
    }
}

fn add_waiting(store: &Store, id: RecordingId, waiting: &mut Vec<Recorded>) -> Result<(), Error> {
    for earlier in waiting.drain(..) {
        match earlier {
            Recorded::Unit(unit) => store.add_unit(id, &unit)?,
            Recorded::CodeFile(file) => store.add_code_file(id, &file.path, file.digest)?,
            Recorded::Dependencies(news) => store.add_dependencies(id, &news)?,
            _ => {}
        }
    }
    Ok(())
}
