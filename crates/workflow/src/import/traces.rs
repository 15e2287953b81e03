//! Making runs of text traces, one in each file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use runsayer_execute::inputs::Inputs;
use runsayer_execute::secrets;
use runsayer_job::{Error, Observer, runs};
use runsayer_store::{Entry, Label, Mark, Origin, Recording, Store};
use runsayer_trace::{Behaviour, Exit, Output, Run, Trace, Units, text};

use super::no_program;

const MOST_MEGABYTES: u64 = 64;

/// `path` is a folder of traces, or one. Those below `pass/` and `fail/` get that label. Every
/// file is checked before any is stored.
pub fn import_traces(
    path: &Path,
    store: &Path,
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<Vec<Entry>, Error> {
    let (files, mut units) = (files(path, store, observer)?, Units::default());
    observer.start("checking", Some(files.len()));
    for (_, file) in &files {
        read(file, &mut units)?;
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
        if observer.stop().load(Ordering::Relaxed) {
            return Err(Error::Interrupted { kept: "import again to finish".into() });
        }
        let mut run = run(name, read(file, &mut units)?);
        redaction.run(&mut run, &units);
        // A trace has no input or output, so nothing else would tell that a label was for another.
        if let Some(earlier) = store.entry(name)?.filter(|entry| entry.label.any().is_some())
            && store
                .packed(&earlier)?
                .unpack(&store.units([&earlier])?)
                .is_ok_and(|earlier| earlier.trace != run.trace)
        {
            store.add_labels([(
                name.as_str(),
                &Label::new(earlier.subject(), Mark::Removed, Origin::File),
            )])?;
        }
        store.add_run(recording, &run, None)?;
        if let Some(mark) = mark(name) {
            labels.push((
                name.as_str(),
                Label::new(runs::find(&store, name)?.subject(), mark, Origin::File),
            ));
        }
        observer.advance();
    }
    store.add_labels(labels.iter().map(|(name, label)| (*name, label)))?;
    let names: BTreeSet<_> = files.iter().map(|(name, _)| name).collect();
    Ok(store.entries()?.into_iter().filter(|entry| names.contains(&entry.name)).collect())
}

/// Each with the name of its run.
fn files(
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

fn read(file: &Path, units: &mut Units) -> Result<Trace, Error> {
    text::read(&runsayer_files::text::read(file, MOST_MEGABYTES)?, units)
        .map_err(|bad| Error::at_line(file, bad.line, bad.problem))
}

fn run(name: &str, trace: Trace) -> Run {
    let behaviour =
        Behaviour { stdout: Output::default(), file: None, result: None, exit: Exit::Code(0) };
    Run {
        name: name.into(),
        input: Vec::new(),
        behaviour,
        stderr: Output::default(),
        complete: true,
        trace,
        provenance: Default::default(),
        aliases: Vec::new(),
    }
}

fn mark(name: &str) -> Option<Mark> {
    let (folder, _) = name.split_once('/')?;
    [Mark::Pass, Mark::Fail].into_iter().find(|mark| folder.eq_ignore_ascii_case(mark.name()))
}
