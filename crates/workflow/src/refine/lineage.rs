//! The stored runs that new inputs descend from, and how their program is run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use runsayer_execute::{RecordOptions, RecordingPlan, Relocation, changed_file};
use runsayer_job::{Error, runs};
use runsayer_record::Program;
use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};
use runsayer_trace::{Exit, Verdict};

use super::Request;

pub(super) struct Lineage {
    pub plan: RecordingPlan,
    /// All the runs of that program on an input, in the order of their names.
    pub entries: Vec<Entry>,
    /// The one whose recording is followed.
    pub model: Entry,
    pub recordings: BTreeMap<RecordingId, Recording>,
    /// That of the runs to come.
    pub recording: Recording,
    /// The store's folder; absolute.
    pub store: PathBuf,
}

impl Lineage {
    /// It follows the run to shrink, or else a failing run, a labelled one or the latest.
    pub fn find(store: &Store, path: &Path, request: &Request) -> Result<Self, Error> {
        let mut entries = store.entries()?;
        let here = Relocation { working_folder: &request.working_folder };
        let recordings = here.recordings(store, &entries)?;
        let has_input =
            |it: &Entry| recordings[&it.recording].inputs.is_some() && it.exit != Exit::Interrupted;
        let merit = |it: &&Entry| {
            (
                !it.is_generated(),
                it.verdict() == Some(Verdict::Fail),
                it.verdict().is_some(),
                it.recording,
            )
        };
        let model = match &request.shrink {
            Some(name) => Some(runs::find(store, name)?).filter(has_input),
            None => entries.iter().filter(|it| has_input(it)).max_by_key(merit).cloned(),
        };
        let model = model.ok_or_else(|| {
            Error::usage(
                "there is no input to start from, since tests take none; record the program with \
                 --inputs",
            )
        })?;
        let way = |it: &Entry| {
            let Recording { program, folder, capture, .. } = &recordings[&it.recording];
            (program, folder, capture)
        };
        entries.retain(|entry| has_input(entry) && way(entry) == way(&model));
        if let Some(file) = changed_file(store, model.recording, &here, &mut Default::default())? {
            return Err(Error::usage(format!(
                "the program has changed since its runs were recorded, in {file}, so new runs \
                 would differ from them for that reason alone; record it again first"
            )));
        }
        let flags = RecordOptions {
            jobs: request.jobs,
            unconfined: request.unconfined,
            ..RecordOptions::default()
        };
        let folders = [request.working_folder.as_path(), path];
        let mut plan =
            RecordingPlan::all_again(&flags, store, std::slice::from_ref(&model), folders)?
                .swap_remove(0);
        plan.confine();
        let (mut recording, store) = (plan.recording()?, request.working_folder.join(path));
        if let Some(InputSource::Folder(folder)) = &mut recording.inputs {
            folder.clone_from(&store);
        }
        Ok(Self { plan, entries, model, recordings, recording, store })
    }

    pub fn has_rows(&self) -> bool {
        matches!(self.recording.inputs, Some(InputSource::Rows(_)))
    }

    /// The field of a row that is its name, and no argument.
    pub fn id_field(&self) -> Option<&str> {
        if let Program::Call(call) = &self.plan.setup.program {
            call.id_field.as_deref()
        } else {
            None
        }
    }
}
