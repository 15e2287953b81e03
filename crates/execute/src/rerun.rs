//! A plan to run a store's inputs again, on the program as it is now.

use std::collections::HashMap;
use std::path::Path;

use runsayer_job::Error;
use runsayer_record::{Confinement, Program};
use runsayer_store::{Entry, InputSource, Recording, Store};
use runsayer_trace::{Provenance, Repetition, StartMode};

use crate::inputs::{Inputs, StoredInputs};
use crate::relocation::program_of;
use crate::{RecordOptions, RecordingPlan, Relocation, config, secrets};

impl RecordingPlan {
    /// Plans to run these runs of the store at `path` again: one for each program and source
    /// of inputs, the latest first. `flags` take the place of what they were recorded with.
    pub fn for_reruns(
        flags: &RecordOptions,
        store: &Store,
        entries: &[Entry],
        path: &Path,
        working_folder: &Path,
    ) -> Result<Vec<Self>, Error> {
        let unconfined = config::confinement(flags.unconfined, working_folder)? == Confinement::Off;
        let flags = &RecordOptions { unconfined, ..flags.clone() };
        let setup_of = |recording: &Recording, entries: &[Entry]| {
            let Recording { program, folder, inputs, .. } = recording.clone();
            (program, folder, inputs, entries.iter().any(Entry::is_generated))
        };
        let mut groups = Vec::<(Recording, Vec<Entry>)>::new();
        let here = Relocation { working_folder };
        for (id, recording) in here.recordings(store, entries)?.into_iter().rev() {
            let own: Vec<_> =
                entries.iter().filter(|entry| entry.recording == id).cloned().collect();
            let own_setup = setup_of(&recording, &own);
            match groups.iter_mut().find(|(known, theirs)| setup_of(known, theirs) == own_setup) {
                Some((_, entries)) => entries.extend(own),
                None => groups.push((recording, own)),
            }
        }
        tracing::debug!(runs = entries.len(), groups = groups.len(), "planning reruns");
        let plan = |(recording, entries)| {
            Self::for_rerun(flags.clone(), recording, entries, path, working_folder)
        };
        groups.into_iter().map(plan).collect()
    }

    /// Takes what `flags` leave unsaid from the recording, which `entries` are runs of.
    fn for_rerun(
        flags: RecordOptions,
        mut recording: Recording,
        entries: Vec<Entry>,
        store: &Path,
        working_folder: &Path,
    ) -> Result<Self, Error> {
        let program = program_of(&recording)?;
        let mut options = options_of(&recording, &program);
        if !flags.names_program() {
            options.command = secrets::real_command(&recording, &options.command, working_folder)?;
        }
        let earlier_folder = recording.folder.clone();
        // The inputs are the store's, so --inputs can only say where their files are now.
        if let (Some(moved), Some(InputSource::Folder(path))) =
            (&flags.inputs, &mut recording.inputs)
        {
            (*path, recording.folder) = (moved.clone(), working_folder.to_owned());
        }
        let (folder, options) = flags.over(options, &earlier_folder, working_folder);
        if !options.names_program() {
            return Err(Error::usage(
                "the store's runs were imported, so it knows no command; give one after `--`",
            ));
        }
        let mut plan = Self::without_inputs(&options, &folder)?;
        if let (Program::Call(now), Program::Call(then)) = (&mut plan.setup.program, program) {
            (now.id_field, now.untyped) = (then.id_field, then.untyped);
            now.column_types = then.column_types;
        }
        // Each attempt at an input is among the entries. A command has to be run as often again.
        plan.setup.repeat = match recording.inputs {
            Some(_) => 1,
            None => options.repeat.unwrap_or_else(|| fewest_attempts(&entries)),
        };
        if entries.iter().any(Entry::is_generated) {
            plan = plan.confined();
        }
        plan.setup.is_reusable = recording.inputs.is_some();
        plan.inputs =
            Inputs::stored(StoredInputs { store: store.into(), entries, recording, folder });
        Ok(plan)
    }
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
