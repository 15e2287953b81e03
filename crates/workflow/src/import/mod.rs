//! Making runs of inputs and outputs, or of traces, that were collected elsewhere.

mod layout;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_execute::inputs::{InputRows, Inputs};
use runsayer_execute::{Placement, secrets};
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_record::Program;
use runsayer_store::{Entry, InputSource, Label, Mark, Origin, Recording, Store};
use runsayer_trace::{Capture, Comparison, Digest, Provenance, Run, Trace, Units, text};

use layout::RowRun;
pub use layout::{ImportFields, ImportLayout};

/// What a user asked `import` for.
#[derive(Debug, Default)]
pub struct ImportOptions {
    pub fields: ImportFields,
    pub scrub: Vec<String>,
    pub tolerance: f64,
}

/// The runs that were made of a file, and how its fields were read.
#[derive(Debug)]
pub struct ImportResult {
    /// In the order of their names.
    pub runs: Vec<Entry>,
    pub layout: ImportLayout,
}

/// Every row is checked before any is stored.
pub fn import(
    file: &Path,
    request: ImportOptions,
    store: &Path,
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<ImportResult, Error> {
    let comparison = Comparison::new(&request.scrub, request.tolerance)?;
    let redaction =
        Arc::new(secrets::of_project(working_folder)?.with_scrub(comparison.scrub_patterns()));
    if !file.metadata().map_err(Error::reading(file))?.is_file() {
        let problem =
            "it is a folder or a stream; give a CSV or JSON Lines file, or --format trace-text";
        return Err(Error::in_file(file, problem));
    }
    let receivers = |header: &[String], _| ImportLayout::receivers(header, file, &request.fields);
    let rows = InputRows::open_for(file, None, &receivers, &redaction, observer)?;
    let layout = ImportLayout::find(&rows, file, &request.fields)?;
    let names = layout.check(&rows, file, &redaction)?;

    let store = Store::open_or_create(store)?;
    let recording = Recording {
        inputs: Some(InputSource::Rows(file.into())),
        capture: Capture { black_box: true, ..Capture::default() },
        scrub: request.scrub,
        tolerance: request.tolerance,
        ..no_program(working_folder)
    };
    let placement = Placement::new(Some(&store), &recording)?;
    let (recording, mut ids) = (store.add_recording(&recording)?, Vec::new());
    observer.start("importing", Some(names.len()));
    for (done, run) in layout.runs(&rows, file, &redaction)?.enumerate() {
        if observer.is_stopped() {
            return Err(Error::Interrupted { kept: format!("new runs kept: {done}") });
        }
        let RowRun { mut run, fields, .. } = run?;
        redaction.run_of_row(&mut run, &fields);
        if let Some(name) = placement.new_name(&run.name, Digest::of(&run.input)) {
            run.provenance = Provenance::Renamed(std::mem::replace(&mut run.name, name));
        }
        ids.push(store.add_run(recording, &run, None)?);
        observer.advance();
    }
    placement.move_labels(&store, &store.entries_of(&ids)?, |name| names.contains_key(name))?;
    let (runs, before) = (store.entries_of(&ids)?, placement.entries);
    let had_other_input = |run: &&Entry| {
        runs::named(&before, &run.name).is_some_and(|earlier| earlier.input != run.input)
    };
    let replaced = NameList::of(runs.iter().filter(had_other_input));
    match replaced.0.is_empty() {
        true => runs::warn_of_stale_labels(&runs, observer),
        false => observer.warn(&Warning::RunsReplaced { runs: replaced }),
    }
    Ok(ImportResult { runs, layout })
}

fn no_program(working_folder: &Path) -> Recording {
    let program = serde_json::to_string(&Program::Command(Vec::new())).expect("plain data");
    Recording { program, folder: working_folder.into(), ..Recording::default() }
}

/// Of one text trace.
const MOST_MEGABYTES: u64 = 64;

/// `path` is a folder of traces, or one. Those below `pass/` and `fail/` get that label. Every
/// file is checked before any is stored.
pub fn import_traces(
    path: &Path,
    store: &Path,
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<Vec<Entry>, Error> {
    let (files, mut units) = (trace_files(path, store, observer)?, Units::default());
    observer.start("checking", Some(files.len()));
    for (_, file) in &files {
        read_trace(file, &mut units)?;
        observer.advance();
    }

    let redaction = secrets::of_project(working_folder)?;
    let store = Store::open_or_create(store)?;
    let sources = vec![working_folder.join(path)];
    let recording = store.add_recording(&Recording { sources, ..no_program(working_folder) })?;
    units.iter().try_for_each(|unit| store.add_unit(recording, unit))?;
    observer.start("importing", Some(files.len()));
    let mut labels = Vec::new();
    for (name, file) in &files {
        if observer.is_stopped() {
            return Err(Error::Interrupted { kept: "import again to finish".into() });
        }
        let trace = read_trace(file, &mut units)?;
        let mut run = Run { trace, ..layout::untraced_run(name.clone(), "", "", 0) };
        redaction.run(&mut run, &units);
        // A trace has no input or output, so nothing else would tell that a label was for another.
        if let Some(earlier) = store.entry(name)?.filter(|entry| entry.label.any().is_some())
            && let stored = store.packed(&earlier)?.unpack(&store.units([&earlier])?)
            && stored.is_ok_and(|stored| stored.trace != run.trace)
        {
            let removal = Label::new(earlier.subject(), Mark::Removed, Origin::File);
            store.add_labels([(name.as_str(), &removal)])?;
        }
        store.add_run(recording, &run, None)?;
        if let Some(mark) = mark_by_folder(name) {
            let subject = runs::find(&store, name)?.subject();
            labels.push((name.as_str(), Label::new(subject, mark, Origin::File)));
        }
        observer.advance();
    }
    store.add_labels(labels.iter().map(|(name, label)| (*name, label)))?;
    let names: BTreeSet<_> = files.iter().map(|(name, _)| name).collect();
    Ok(store.entries()?.into_iter().filter(|entry| names.contains(&entry.name)).collect())
}

/// Each with the name of its run.
fn trace_files(
    path: &Path,
    store: &Path,
    observer: &dyn Observer,
) -> Result<Vec<(String, PathBuf)>, Error> {
    if !path.is_dir() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        return Ok(vec![(name, path.to_owned())]);
    }
    let inputs = Inputs::open(Path::new(""), path, None, None, store, observer)?;
    let cases = inputs.cases(&|_| true)?;
    cases.map(|case| case.map(|case| (case.name, case.file.unwrap_or_default()))).collect()
}

fn read_trace(file: &Path, units: &mut Units) -> Result<Trace, Error> {
    text::read(&runsayer_files::text::read(file, MOST_MEGABYTES)?, units)
        .map_err(|bad| Error::at_line(file, bad.line, bad.problem))
}

fn mark_by_folder(name: &str) -> Option<Mark> {
    let (folder, _) = name.split_once('/')?;
    [Mark::Pass, Mark::Fail].into_iter().find(|mark| folder.eq_ignore_ascii_case(mark.name()))
}
