//! What shows that a store's runs are no longer those of the project at hand.
//!
//! Reuse asks for proof that nothing has changed. This looks only for proof that something has. For
//! merged or moved runs, it leaves out what differs between two machines.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use runsayer_job::{Error, Observer};
use runsayer_record::{CodeFile, Program, is_installed, is_system_file, is_unchanged};
use runsayer_store::{Entry, InputSource, Recording, RecordingId, RunId, SplitCommand, Store};
use runsayer_trace::{Aspect, Dependency, Digest};

use crate::inputs::{Inputs, digest_of_file, is_input_of};
use crate::parts::commands;
use crate::relocation::{PathMapping, program_of};
use crate::{Relocation, source_of};

/// How a store's runs differ from those that recording again would make.
#[derive(Debug, Default)]
pub struct Freshness {
    /// For each run that is out of date, what has changed.
    pub changed: HashMap<RunId, String>,
    /// Their inputs have been deleted.
    pub gone: HashSet<RunId>,
    /// The inputs that have no run.
    pub unrecorded: Vec<String>,
    /// The files of which some rows have none.
    pub partial_files: Vec<String>,
}

impl Freshness {
    /// `entries` are all of the store's, whose folder is `path`.
    pub fn of(
        store: &Store,
        path: &Path,
        entries: &[Entry],
        here: &Relocation,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (mut freshness, mut checked) = (Self::default(), HashMap::new());
        let (recordings, mut changes) = (here.recordings(store, entries)?, BTreeMap::new());
        for &id in recordings.keys() {
            changes.extend(changed_file(store, id, here, &mut checked)?.map(|file| (id, file)));
        }
        let change = |entry: &Entry| Some((entry.id, changes.get(&entry.recording)?.clone()));
        let unreached = entries.iter().filter(|entry| entry.is_unreached);
        freshness.changed.extend(unreached.map(|entry| (entry.id, "the command's outcome".into())));
        freshness.changed.extend(entries.iter().filter_map(change));

        let mut sources = BTreeMap::<PathBuf, (&Recording, BTreeSet<RecordingId>)>::new();
        let given: Vec<_> = entries.iter().filter(|entry| !entry.is_generated()).collect();
        let of_given: BTreeSet<_> = given.iter().map(|entry| entry.recording).collect();
        for (&id, recording) in recordings.iter().rev() {
            if !of_given.contains(&id) || is_imported(recording) {
                continue;
            }
            let Some(source) = source_of(recording) else { continue };
            if source.exists() {
                sources.entry(source).or_insert((recording, BTreeSet::new())).1.insert(id);
            } else if source.starts_with(&recording.folder)
                && let stored = store.recording(id)?
                && is_local(store, id, &stored, &here.find(store, id, &stored)?)?
            {
                let runs = entries.iter().filter(|entry| entry.recording == id);
                freshness.changed.extend(runs.map(|entry| (entry.id, shown(&source, here))));
            }
        }
        for (source, (recording, ids)) in sources {
            let mut runs = given.clone();
            runs.retain(|entry| ids.contains(&entry.recording));
            let is_changed = |entry: &&Entry| (entry.id, shown(&source, here));
            let is_split = recording.capture.split.is_some();
            if is_split && !matches!(recording.inputs, Some(InputSource::Rows(_))) {
                let inputs = Inputs::open(&recording.folder, &source, None, None, path, observer);
                let names = inputs.ok().filter(|_| source.is_dir()).map(|inputs| inputs.names());
                freshness.compare_sources(
                    store,
                    &source,
                    names.transpose()?.unwrap_or_default(),
                    &runs,
                    here,
                )?;
                continue;
            } else if source.is_dir() {
                let inputs = Inputs::open(&recording.folder, &source, None, None, path, observer);
                match inputs {
                    Ok(inputs) => freshness.compare(store, &inputs, &runs, entries)?,
                    Err(_) => freshness.changed.extend(runs.iter().map(is_changed)),
                }
                continue;
            }
            // What a row's input is can depend on the program, so the file is compared as a whole.
            let now = digest_of_file(&source).ok();
            runs.retain(|entry| {
                recordings[&entry.recording].row_file.is_some_and(|file| Some(file.digest) != now)
            });
            freshness.changed.extend(runs.iter().map(is_changed));
            let rows = recording.row_file.map_or(0, |file| file.rows);
            let recorded = match is_split {
                true => commands::of_runs(store, entries)?.len(),
                false => entries.iter().map(Entry::case).collect::<HashSet<_>>().len(),
            };
            if recorded < rows {
                freshness.partial_files.push(shown(&source, here));
            }
        }
        Ok(freshness)
    }

    /// For the parts of a command's work on each of the files `names` in `source`, or on `source`
    /// itself. Equal parts are one run, so a changed file puts all of its recording in doubt.
    fn compare_sources(
        &mut self,
        store: &Store,
        source: &Path,
        names: Vec<String>,
        runs: &[&Entry],
        here: &Relocation,
    ) -> Result<(), Error> {
        let mut unrecorded = BTreeSet::from_iter(names);
        for id in BTreeSet::from_iter(runs.iter().map(|entry| entry.recording)) {
            let mut changed = None;
            for SplitCommand { source: name, input, .. } in store.split_commands(id)? {
                let Some((name, input)) = name.zip(input) else { continue };
                let file = if source.is_dir() { source.join(&name) } else { source.to_owned() };
                let is_listed = unrecorded.remove(&name);
                if digest_of_file(&file).map_or(!is_listed, |now| now != input) {
                    changed = Some(shown(&file, here));
                }
            }
            let own = runs.iter().filter(|entry| entry.recording == id);
            self.changed.extend(own.filter_map(|entry| Some((entry.id, changed.clone()?))));
        }
        self.unrecorded.extend(unrecorded);
        Ok(())
    }

    fn compare(
        &mut self,
        store: &Store,
        inputs: &Inputs,
        runs: &[&Entry],
        all: &[Entry],
    ) -> Result<(), Error> {
        let mut by_case = HashMap::<_, Vec<_>>::new();
        for &entry in runs {
            let original = entry.repeats(all).map_or(entry, |(_, original)| original);
            by_case.entry(original.case()).or_default().push(entry);
        }
        let recorded: HashSet<_> = all.iter().map(Entry::case).collect();
        for case in inputs.cases(&|_| true)? {
            let case = case?;
            let own = by_case.remove(case.name.as_str()).unwrap_or_default();
            let edited = own.iter().filter(|entry| !is_input_of(store, entry, &case.input));
            self.changed.extend(edited.map(|entry| (entry.id, "its input".into())));
            self.unrecorded.extend((!recorded.contains(case.name.as_str())).then_some(case.name));
        }
        self.gone.extend(by_case.into_values().flatten().map(|entry| entry.id));
        Ok(())
    }
}

fn is_imported(recording: &Recording) -> bool {
    let Ok(program) = program_of(recording) else { return true };
    matches!(program, Program::Command(words) if words.is_empty())
}

/// Whether it was made where the project is now, and not merged from another store.
fn is_local(
    store: &Store,
    id: RecordingId,
    recording: &Recording,
    mapping: &PathMapping,
) -> Result<bool, Error> {
    Ok(mapping.is_found
        && mapping.path(&recording.folder) == recording.folder
        && Some(id) > store.latest_merged()?)
}

fn shown(path: &Path, here: &Relocation) -> String {
    path.strip_prefix(here.working_folder).unwrap_or(path).display().to_string()
}

/// A file of code or data that is not as the recording's program found it. `checked` saves reading
/// one again for the next recording.
pub fn changed_file(
    store: &Store,
    id: RecordingId,
    here: &Relocation,
    checked: &mut HashMap<(PathBuf, Digest), bool>,
) -> Result<Option<String>, Error> {
    let recording = store.recording(id)?;
    let mapping = here.find(store, id, &recording)?;
    if !mapping.is_found {
        return Ok(None);
    }
    let project = mapping.path(&recording.folder);
    let inputs = source_of(&recording).map(|source| mapping.path(&source));
    // What was built or installed may simply not be on this machine.
    let is_local = is_local(store, id, &recording, &mapping)?;
    let is_telling = |path: &Path| match path.starts_with(&project) {
        true if is_local => true,
        true => {
            path.exists()
                || path.parent().is_some_and(Path::exists) && !is_installed(path, &project)
        }
        false => path.exists() && !is_system_file(path),
    };
    let mut has_changed = |path: &Path, digest, is_same: &dyn Fn(PathBuf) -> bool| {
        let check = || is_telling(path) && !is_same(path.into());
        *checked.entry((path.into(), digest)).or_insert_with(check)
    };
    let mut code_folders = HashSet::from([project.clone()]);
    for (path, digest) in store.code_files(id)? {
        let path = mapping.path(&path);
        code_folders.extend(path.ancestors().map(Path::to_owned));
        if has_changed(&path, digest, &|path| CodeFile { path, digest }.is_unchanged()) {
            return Ok(Some(shown(&path, here)));
        }
    }
    let dependencies = store.dependencies(id)?;
    let unknown = dependencies.iter().filter(|read| read.aspect == Aspect::Unknown);
    let unknown: HashSet<_> = unknown.map(|read| &read.path).collect();
    let known = dependencies.iter().filter(|read| !unknown.contains(&read.path));
    for &Dependency { ref path, aspect, digest } in known {
        let path = mapping.path(path);
        // A folder of code is listed to find modules, and gets new files all the time.
        let counts = matches!(aspect, Aspect::Content | Aspect::Tests)
            || aspect == Aspect::Installed && is_local
            || aspect == Aspect::Entries
                && path.starts_with(&project)
                && !code_folders.contains(&path)
                && Some(&path) != inputs.as_ref()
                && !is_installed(&path, &project);
        let is_same = |path| is_unchanged(&Dependency { path, aspect, digest });
        if counts && has_changed(&path, digest, &is_same) {
            return Ok(Some(shown(&path, here)));
        }
    }
    Ok(None)
}
