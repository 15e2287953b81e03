//! Runs a store's inputs, calls, requests or rows again, on the program as it is now.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use runsayer_job::{Error, Observer, Warning, runs};
use runsayer_record::Error::{CannotStart, CommandFailed, NothingTraced};
use runsayer_record::{Confinement, MOST_PARTS, Program};
use runsayer_store::{Entry, InputSource, Recording, SplitCommand, Store};
use runsayer_trace::{Provenance, Repetition, Split, StartMode};

use crate::config::ProjectConfig;
use crate::inputs::{Inputs, StoredInputs, Traffic};
use crate::parts::alone::{self, CallGroup};
use crate::parts::pairing::{PairedSide, RunPairing};
use crate::parts::repeats::RepeatedCalls;
use crate::parts::{commands, failed_commands, has_server, is_callable, rows};
use crate::relocation::program_of;
use crate::side_store::{self, VersionRuns};
use crate::{RecordOptions, RecordingPlan, Relocation, config, secrets};

/// Some of a store's runs, which share a program and a source of inputs, and how to make them again.
pub struct Rerun {
    /// For calls, requests or rows it has no inputs yet, since those may not be needed.
    pub plan: RecordingPlan,
    pub entries: Vec<Entry>,
    options: RecordOptions,
    store: PathBuf,
    /// The user has given another command.
    is_named: bool,
    is_server: bool,
    /// Why the command cannot be run, which matters only once it is needed.
    missing_secret: Option<String>,
}

/// What the program does now.
pub struct RerunResult {
    pub version: VersionRuns,
    /// For calls, requests or rows: by the name of a stored run, the new run with its input.
    pub partners: HashMap<String, Entry>,
    /// The commands that now fail, and did not.
    pub new_failures: Vec<SplitCommand>,
}

impl Rerun {
    /// Plans to run these runs of the store at `path` again, the latest first. `flags` take the
    /// place of what they were recorded with.
    pub fn all(
        flags: &RecordOptions,
        store: &Store,
        entries: &[Entry],
        path: &Path,
        working_folder: &Path,
    ) -> Result<Vec<Self>, Error> {
        let unconfined = config::confinement(flags.unconfined, working_folder)? == Confinement::Off;
        let flags = &RecordOptions { unconfined, ..flags.clone() };
        let setup_of = |recording: &Recording, entries: &[Entry]| {
            let Recording { program, folder, inputs, capture, .. } = recording.clone();
            (program, folder, inputs, capture.split, entries.iter().any(Entry::is_generated))
        };
        let mut groups = Vec::<(Recording, Vec<Entry>)>::new();
        let here = Relocation { working_folder };
        for (id, recording) in here.recordings(store, entries)?.into_iter().rev() {
            let own: Vec<_> =
                entries.iter().filter(|entry| entry.recording == id).cloned().collect();
            let own_setup = setup_of(&recording, &own);
            // Each live session had a server of its own, with its own state.
            let is_apart = is_session(store, &recording, &own)?;
            let is_alike =
                |(known, theirs): &&mut (_, Vec<_>)| setup_of(known, theirs) == own_setup;
            match groups.iter_mut().find(is_alike).filter(|_| !is_apart) {
                Some((_, entries)) => entries.extend(own),
                None => groups.push((recording, own)),
            }
        }
        tracing::debug!(runs = entries.len(), groups = groups.len(), "planning reruns");
        let plan = |(recording, entries): (_, Vec<_>)| {
            let is_server = has_server(store, &entries)? && !flags.names_program();
            let session = is_session(store, &recording, &entries)?.then(|| entries[0].recording);
            let mut rerun = Self::new(flags.clone(), recording, entries, path, working_folder)?;
            if let Some(session) = session {
                if rerun.options.inputs.is_none() {
                    rerun.plan = rerun.plan.with_sessions(Traffic::of_sessions(store, [session])?);
                }
                return Ok(rerun);
            }
            Ok(Self { is_server, ..rerun })
        };
        groups.into_iter().map(plan).collect()
    }

    /// Takes what `flags` leave unsaid from the recording, which `entries` are runs of.
    fn new(
        mut flags: RecordOptions,
        mut recording: Recording,
        entries: Vec<Entry>,
        store: &Path,
        working_folder: &Path,
    ) -> Result<Self, Error> {
        let program = program_of(&recording)?;
        let (mut options, is_named) = (options_of(&recording, &program), flags.names_program());
        let (earlier_folder, is_split) =
            (recording.folder.clone(), recording.capture.split.is_some());
        let mut missing_secret = None;
        if !is_named {
            match secrets::real_command(&recording, &options.command, working_folder) {
                Err(Error::Usage(problem)) if is_split => missing_secret = Some(problem),
                command => options.command = command?,
            }
        }
        if is_split {
            // The store has the parts' inputs, and not the command's.
            options.inputs = recording.inputs.as_ref().map(|inputs| inputs.path().to_owned());
            options.max_runs = Some(MOST_PARTS.max(2 * entries.len() as u64));
        } else {
            (flags.each, flags.rows) = (None, None);
        }
        // The inputs are the store's, so --inputs can only say where their files are now.
        if let (Some(moved), Some(InputSource::Folder(path))) =
            (&flags.inputs, &mut recording.inputs)
        {
            (*path, recording.folder) = (moved.clone(), working_folder.to_owned());
        }
        let (folder, mut options) = flags.over(options, &earlier_folder, working_folder);
        if !options.names_program() {
            return Err(Error::usage(
                "the store's runs were imported, so it knows no command; give one after `--`",
            ));
        }
        let mut plan = RecordingPlan::without_inputs(&options, &folder)?;
        if let (Program::Call(now), Program::Call(then)) = (&mut plan.setup.program, program) {
            options.id = options.id.or(then.id_field.clone());
            (now.id_field, now.untyped) = (then.id_field, then.untyped);
            now.column_types = then.column_types;
        }
        if !is_split {
            // Each attempt at an input is among the entries. A command has to be run as often again.
            plan.setup.repeat = match recording.inputs {
                Some(_) => 1,
                None => options.repeat.unwrap_or_else(|| fewest_attempts(&entries)),
            };
            plan.setup.is_reusable = recording.inputs.is_some();
            let (store, entries) = (store.into(), entries.clone());
            plan.inputs = Inputs::stored(StoredInputs { store, entries, recording, folder });
        }
        if entries.iter().any(Entry::is_generated) {
            plan = plan.confined();
        }
        Ok(Self {
            plan,
            entries,
            options,
            store: store.into(),
            is_named,
            is_server: false,
            missing_secret,
        })
    }

    /// The plan that runs the command itself.
    pub fn command(&self, observer: &dyn Observer) -> Result<RecordingPlan, Error> {
        let split = self.plan.setup.capture.split.as_ref().filter(|_| self.plan.inputs.is_none());
        let Some(split) = split else { return Ok(self.plan.clone()) };
        if self.is_server {
            return Err(Error::usage(format!(
                "Ctrl-C ended the recorded command, so it is not started again, and these {}s \
                 cannot be made without it; give a command that ends after `--`, or for requests \
                 record with a HAR file as --inputs",
                split.noun()
            )));
        }
        if let Some(problem) = &self.missing_secret {
            return Err(Error::usage(problem));
        }
        RecordingPlan::of_options(&self.options, &self.plan.setup.folder, &self.store, observer)
    }

    /// Marks those of `entries` that behave as they did when they are called alone now. A recording
    /// may have had no time to find that out.
    pub fn find_repeatable(
        &self,
        store: &Store,
        entries: &mut [Entry],
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let is_open = |entry: &Entry| !is_callable(entry);
        RepeatedCalls::find(&self.plan.setup, (store, entries), is_open, observer)?.mark(entries);
        Ok(())
    }

    /// The plan that calls the function of its first run alone, with a case for each call. Of
    /// `entries`, only that function's calls are left.
    pub fn function(
        &self,
        store: &Store,
        entries: &mut Vec<Entry>,
    ) -> Result<RecordingPlan, Error> {
        let has_first =
            |group: &CallGroup| group.cases.iter().any(|case| case.name == self.entries[0].name);
        let group = CallGroup::all(store, entries.iter())?.into_iter().find(has_first);
        let driver = group.and_then(|group| Some((group.driver(&self.plan.setup)?, group.cases)));
        let (driver, cases) = driver.ok_or_else(|| {
            Error::usage("the function can no longer be called by itself; record it again")
        })?;
        let names: HashSet<_> = cases.into_iter().map(|case| case.name).collect();
        entries.retain(|entry| names.contains(&entry.name));
        let mut plan = self.plan.clone();
        plan.setup = driver;
        Ok(plan)
    }

    /// Records into the side store at `path`. `store` has the runs that are made again.
    pub fn record(
        &self,
        store: &Store,
        path: PathBuf,
        observer: &dyn Observer,
    ) -> Result<RerunResult, Error> {
        let Some(split) = &self.plan.setup.capture.split else {
            return Ok(RerunResult::of(side_store::record(&self.plan, path, observer)?));
        };
        let has_no_command = self.is_server || self.entries.iter().any(Entry::is_generated);
        if has_no_command && self.entries.iter().any(is_callable) {
            return self.alone(store, path, observer);
        }
        // The new code may need something from the command that the old did not, and called alone
        // it could still behave as before.
        match self.by_command(split, store, path.clone(), observer) {
            Err(error)
                if !observer.is_stopped() && self.may_do_without_command(store, &error)? =>
            {
                observer.warn(&Warning::CalledAlone { cause: error.to_string() });
                self.alone(store, path, observer)
            }
            result => result,
        }
    }

    /// True if it cannot be started, or makes no call. One that fails may have been broken by the
    /// change.
    fn may_do_without_command(&self, store: &Store, error: &Error) -> Result<bool, Error> {
        if self.is_named || !self.entries.iter().all(is_callable) {
            return Ok(false);
        }
        Ok(match error {
            Error::Usage(_) | Error::Record(CannotStart { .. } | NothingTraced { .. }) => true,
            Error::Record(CommandFailed { .. }) => self.has_lost_its_script(store)?,
            _ => self.options.inputs.iter().any(|path| !self.plan.setup.folder.join(path).exists()),
        })
    }

    /// Or the module or class that it starts with, as `shop.Job`.
    fn has_lost_its_script(&self, store: &Store) -> Result<bool, Error> {
        let is_script = |file: &Path| {
            self.options.command.iter().any(|word| {
                let module = word.to_string_lossy().replace('.', "/");
                Path::new(word).file_name() == file.file_name()
                    || !module.is_empty() && file.with_extension("").ends_with(module)
            })
        };
        let files = store.code_files(self.entries[0].recording)?;
        Ok(files.iter().any(|(file, _)| is_script(file) && !file.exists()))
    }

    fn alone(
        &self,
        store: &Store,
        path: PathBuf,
        observer: &dyn Observer,
    ) -> Result<RerunResult, Error> {
        let mut result = RerunResult::of(VersionRuns::empty(path)?);
        let groups = CallGroup::all(store, self.entries.iter().filter(|entry| is_callable(entry)))?;
        result.add_calls(&self.plan, &groups, observer)?;
        Ok(result)
    }

    /// The calls that the command no longer makes are made alone, where they can be.
    fn by_command(
        &self,
        split: &Split,
        store: &Store,
        path: PathBuf,
        observer: &dyn Observer,
    ) -> Result<RerunResult, Error> {
        let mut plan = self.command(observer)?;
        plan.setup.rows.wanted = rows::ids(&self.entries).into();
        let mut result = RerunResult::of(side_store::record(&plan, path, observer)?);
        rows::add_absent(&mut result.version, (store, &self.entries))?;
        let VersionRuns { store: fixed, recorded, .. } = &result.version;
        let sides = [(store, &self.entries), (fixed, &recorded.runs)];
        let sides = sides.map(|(store, runs)| PairedSide { store, runs, paths: &[] });
        let pairing = RunPairing::new(sides, split, recorded.left_out() > 0)?;
        let partner = |(own, other): (usize, usize)| {
            (self.entries[own].name.clone(), recorded.runs[other].clone())
        };
        result.partners = pairing.partners_of(0).into_iter().map(partner).collect();

        let before = commands::of_runs(store, &self.entries)?;
        result.new_failures = failed_commands(fixed, &recorded.runs)?;
        result.new_failures.retain(|now| {
            !before.iter().any(|then| then.source == now.source && then.exit == now.exit)
        });
        // Another command may run other code than the stored calls' function.
        let is_missing = |entry: &&Entry| {
            !self.is_named
                && is_callable(entry)
                && !result.partners.contains_key(&entry.name)
                && runs::named(&recorded.runs, &entry.name).is_none()
        };
        let mut groups = CallGroup::all(store, self.entries.iter().filter(is_missing))?;
        for group in &mut groups {
            group.cases.retain(|case| pairing.suits_the_other(0, &case.input));
        }
        result.add_calls(&plan, &groups, observer)?;
        Ok(result)
    }
}

impl RerunResult {
    fn of(version: VersionRuns) -> Self {
        Self { version, partners: HashMap::new(), new_failures: Vec::new() }
    }

    fn add_calls(
        &mut self,
        plan: &RecordingPlan,
        groups: &[CallGroup],
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let made = alone::record(plan, groups, &self.version.path, observer)?;
        self.partners.extend(made.runs.into_iter().map(|entry| (entry.name.clone(), entry)));
        self.version.recorded.unbuilt = self.version.recorded.unbuilt.take().or(made.unbuilt);
        Ok(())
    }
}

/// The plan of the latest recording in the store at `path`, if nothing else names a program.
pub fn plan_as_recorded(
    flags: &RecordOptions,
    path: &Path,
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<Option<RecordingPlan>, Error> {
    let configured = ProjectConfig::find(working_folder)?.unwrap_or_default().options;
    if flags.names_program() || configured.names_program() {
        return Ok(None);
    }
    let Some(store) = Store::open_if_any(path)? else { return Ok(None) };
    let mut entries = store.entries()?;
    entries.retain(|entry| {
        !entry.is_gone && entry.provenance.parent().is_none() && !entry.is_generated()
    });
    let recordings = Relocation { working_folder }.recordings(&store, &entries)?;
    let Some(recording) = recordings.into_values().next_back() else { return Ok(None) };
    let program = program_of(&recording)?;
    let mut options = options_of(&recording, &program);
    options.command = secrets::real_command(&recording, &options.command, working_folder)?;
    options.inputs = recording.inputs.as_ref().map(|inputs| inputs.path().to_owned());
    options.redact.extend(configured.redact);
    if let Program::Call(call) = program {
        options.id = call.id_field;
    }
    let (folder, options) = flags.clone().over(options, &recording.folder, working_folder);
    RecordingPlan::of_options(&options, &folder, path, observer).map(Some)
}

/// Whether these runs of the recording are the requests that a live server got.
fn is_session(store: &Store, recording: &Recording, runs: &[Entry]) -> Result<bool, Error> {
    Ok(recording.capture.split == Some(Split::Requests) && has_server(store, runs)?)
}

/// A framework's reruns add to the attempts of the tests that fail.
fn fewest_attempts(entries: &[Entry]) -> usize {
    let mut attempts = HashMap::<&str, usize>::new();
    for entry in entries {
        if !matches!(entry.provenance, Provenance::Repeated(Repetition::Example, _)) {
            *attempts.entry(entry.case()).or_default() += 1;
        }
    }
    attempts.into_values().min().unwrap_or(1)
}

fn options_of(recording: &Recording, program: &Program) -> RecordOptions {
    let Recording { capture, sources, folder, .. } = recording;
    // The default follows the folder that the program runs in.
    let is_default = sources == std::slice::from_ref(folder);
    let mut options = RecordOptions {
        sources: if is_default { Vec::new() } else { sources.clone() },
        timeout: Some(recording.timeout.map_or(0.0, |limit| limit.as_secs_f64())),
        fork: Some(recording.start_mode != StartMode::Fresh),
        keep_alive: Some(recording.start_mode == StartMode::KeptAlive),
        exact: Some(capture.exact),
        imports: Some(capture.imports),
        black_box: Some(capture.black_box),
        include: capture.include.clone(),
        exclude: capture.exclude.clone(),
        keep: Some(capture.keep),
        ignore_assertions: Some(capture.ignore_assertions),
        redact: capture.redact.clone(),
        scrub: recording.scrub.clone(),
        tolerance: Some(recording.tolerance),
        ..RecordOptions::default()
    };
    match program {
        Program::Command(words) => options.command = words.clone(),
        Program::Call(call) => {
            options.call = Some(format!("{}:{}", call.module, call.function));
            options.class_path.clone_from(&call.class_path);
            // A JVM method is kept alive without being asked.
            options.keep_alive.take_if(|is_kept| *is_kept);
            options.python = Some(call.interpreter.clone());
        }
    }
    options.with_split(capture.split.as_ref())
}
