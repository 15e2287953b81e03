//! Giving new runs their place among a store's earlier ones, so that no label loses its run.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use runsayer_job::{Error, runs};
use runsayer_store::{Entry, Recording, RecordingId, RowFile, Store};
use runsayer_trace::{Digest, Provenance};

use crate::{Relocation, source_of};

/// A store's runs before a recording, and which of them are of the same inputs or test command.
pub struct Placement {
    pub entries: Vec<Entry>,
    same_source: BTreeSet<RecordingId>,
    /// What the folder or file of inputs is called.
    source_name: String,
}

/// Whether the run's input has a label, even one for another behaviour.
pub fn is_labelled(entry: &Entry) -> bool {
    entry.label.any().is_some_and(|label| label.subject.input == entry.input)
}

impl Placement {
    pub fn new(store: Option<&Store>, new: &Recording) -> Result<Self, Error> {
        let source = source_of(new);
        let entries = store.map(Store::entries).transpose()?.unwrap_or_default();
        let here = Relocation { working_folder: &new.folder };
        let recordings = store.map(|store| here.recordings(store, &entries)).transpose()?;
        let mut recordings = recordings.unwrap_or_default();
        recordings.retain(|_, old| match &source {
            Some(_) => source_of(old) == source,
            None => old.inputs.is_none() && old.program == new.program && old.folder == new.folder,
        });
        let source_name = source.as_deref().and_then(Path::file_name);
        let source_name = source_name.map_or("new".into(), |name| name.to_string_lossy().into());
        Ok(Self { entries, same_source: recordings.into_keys().collect(), source_name })
    }

    pub(crate) fn of_same_source(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| self.same_source.contains(&entry.recording))
    }

    /// Whether an input of this name may need another: its own belongs to a labelled run of other
    /// inputs.
    pub(crate) fn is_taken(&self, name: &str) -> bool {
        runs::named(&self.entries, name)
            .is_some_and(|entry| is_labelled(entry) && !self.same_source.contains(&entry.recording))
    }

    /// Another name for an input that would take the place of a labelled run of another.
    pub fn new_name(&self, name: &str, input: Digest) -> Option<String> {
        let displaces = |name: &str| {
            self.is_taken(name)
                && runs::named(&self.entries, name).is_some_and(|entry| entry.input != input)
        };
        let qualified = |number| match number {
            1 => format!("{}/{name}", self.source_name),
            _ => format!("{}-{number}/{name}", self.source_name),
        };
        displaces(name).then(|| (1..).map(qualified).find(|other| !displaces(other)))?
    }

    /// By their own names, for those that need one.
    pub fn new_names(
        &self,
        inputs: impl IntoIterator<Item = (String, Digest)>,
    ) -> HashMap<String, String> {
        let with_new_name =
            |(name, input): (String, _)| self.new_name(&name, input).map(|new| (name, new));
        inputs.into_iter().filter_map(with_new_name).collect()
    }

    /// Notes which earlier runs of the source are gone, given the stored names of all that it has
    /// now.
    pub(crate) fn note_gone(
        &self,
        store: &Store,
        is_there: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let own = self.of_same_source().filter(|entry| !entry.is_generated());
        let is_gone_now = |entry: &Entry| match &entry.provenance {
            Provenance::Repeated(_, original) => !is_there(original),
            _ => !is_there(&entry.name),
        };
        let changed = own.filter(|entry| entry.is_gone != is_gone_now(entry));
        Ok(store.set_gone(&Vec::from_iter(changed.map(|entry| (entry.id, !entry.is_gone))))?)
    }

    /// The same for a command that failed, and so may only have kept a missing test from starting.
    pub(crate) fn note_unreached(&self, store: &Store, runs: &[Entry]) -> Result<(), Error> {
        let present = self.of_same_source().filter(|entry| !entry.is_gone);
        let missing = present.filter(|entry| runs::named(runs, entry.case()).is_none());
        // A command has a run of its own only while it fails outside its tests.
        let (mended, unreached): (Vec<_>, Vec<_>) = missing
            .partition(|entry| entry.exit.is_crash() && !entry.is_test() && !runs.is_empty());
        store.set_gone(&Vec::from_iter(mended.iter().map(|entry| (entry.id, true))))?;
        Ok(store.set_unreached(&Vec::from_iter(unreached.iter().map(|entry| entry.id)))?)
    }

    /// `runs` are those of the file's rows, as far as `covers` their names.
    pub(crate) fn note_row_file(
        &self,
        store: &Store,
        runs: &[Entry],
        file: RowFile,
        covers: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let mut recordings: BTreeSet<_> = runs.iter().map(|entry| entry.recording).collect();
        for unchecked in self.entries.iter().filter(|entry| !covers(entry.case())) {
            recordings.remove(&unchecked.recording);
        }
        Ok(recordings.into_iter().try_for_each(|id| store.set_row_file(id, file))?)
    }

    /// Labels follow an input that has lost its name and got another, as when a row is put above it
    /// or its file is renamed. Says whether any did.
    pub fn move_labels(
        &self,
        store: &Store,
        new: &[Entry],
        is_there: impl Fn(&str) -> bool,
    ) -> Result<bool, Error> {
        let has_lost_its_name = |entry: &&Entry| match runs::named(new, &entry.name) {
            Some(successor) => successor.input != entry.input,
            None => !is_there(&entry.name),
        };
        let given = self.of_same_source().filter(|entry| entry.provenance == Provenance::Given);
        let lost = given.filter(|entry| is_labelled(entry)).filter(has_lost_its_name);
        let mut lost: HashMap<_, _> = lost.map(|entry| (entry.input, &*entry.name)).collect();
        let mut moves = Vec::new();
        for entry in new.iter().filter(|entry| !is_labelled(entry)) {
            moves.extend(lost.remove(&entry.input).map(|from| (from, &*entry.name, entry.input)));
        }
        if !moves.is_empty() {
            store.move_labels(&moves)?;
        }
        Ok(!moves.is_empty())
    }
}
