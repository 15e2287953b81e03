//! Puts what the recorder hands over into the store.

use std::collections::HashSet;
use std::path::Path;

use runsayer_record::Recorded;
use runsayer_store::{Recording, RecordingId, Store};

use super::Outcomes;
use crate::{Error, Observer, Warning};

pub(crate) struct Sink<'p> {
    folder: &'p Path,
    store: Option<Store>,
    recording: Recording,
    id: Option<RecordingId>,
    outcomes: Outcomes,
    /// What has come since the last run. Nothing is written until a run needs it.
    waiting: Vec<Recorded>,
    names: HashSet<String>,
    /// A source file that is newer than the compiled code that ran.
    pub unbuilt: Option<String>,
}

impl<'p> Sink<'p> {
    pub fn new(
        folder: &'p Path,
        store: Option<Store>,
        recording: Recording,
        outcomes: Outcomes,
    ) -> Self {
        Self {
            folder,
            store,
            recording,
            id: None,
            outcomes,
            waiting: vec![],
            names: HashSet::new(),
            unbuilt: None,
        }
    }

    pub fn receive(&mut self, recorded: Recorded, observer: &dyn Observer) -> Result<(), Error> {
        let run = match recorded {
            Recorded::Run(run) => run,
            Recorded::Rerun(rerun) => {
                let (Some(store), Some(id)) = (&self.store, self.id) else { return Ok(()) };
                return Ok(store.add_rerun(id, &rerun)?);
            }
            Recorded::Warning(warning) => {
                use runsayer_record::Warning::{StaleBuild, StaleClasses};
                if let StaleBuild { path } | StaleClasses { path } = &warning {
                    self.unbuilt = Some(path.clone());
                }
                observer.warn(&Warning::Recorder(warning));
                return Ok(());
            }
            Recorded::Operators(..) | Recorded::Pace { .. } => return Ok(()),
            Recorded::Unit(_) | Recorded::CodeFile(_) => {
                self.waiting.push(recorded);
                return Ok(());
            }
        };
        let store = match &mut self.store {
            Some(store) => store,
            none => none.insert(Store::open_or_create(self.folder)?),
        };
        let id = match self.id {
            Some(id) => id,
            None => *self.id.insert(store.add_recording(&self.recording)?),
        };
        for earlier in self.waiting.drain(..) {
            match earlier {
                Recorded::Unit(unit) => store.add_unit(id, &unit)?,
                Recorded::CodeFile(file) => store.add_code_file(id, &file.path, file.digest)?,
                _ => {}
            }
        }
        store.add_run(id, &run, self.outcomes.verdict(run.behaviour.exit))?;
        self.names.insert(run.name);
        Ok(())
    }

    /// The store, if there is one by now, and the names of the runs that were added.
    pub fn finish(self) -> (Option<Store>, HashSet<String>) {
        (self.store, self.names)
    }
}
