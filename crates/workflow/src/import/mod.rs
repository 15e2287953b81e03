//! Making runs of inputs and outputs, or of traces, that were collected elsewhere.

mod layout;
mod traces;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use runsayer_execute::inputs::Rows;
use runsayer_execute::{Placement, secrets};
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_record::Program;
use runsayer_store::{Entry, InputSource, Recording, Store};
use runsayer_trace::{Capture, Comparison, Digest, Provenance};

use layout::RowRun;
pub use layout::{Fields, Layout};
pub use traces::import_traces;

/// What a user asked `import` for.
#[derive(Debug, Default)]
pub struct Request {
    pub fields: Fields,
    pub scrub: Vec<String>,
    pub tolerance: f64,
}

#[derive(Debug)]
pub struct Imported {
    /// In the order of their names.
    pub runs: Vec<Entry>,
    pub layout: Layout,
}

/// Every row is checked before any is stored.
pub fn import(
    file: &Path,
    request: Request,
    store: &Path,
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<Imported, Error> {
    let comparison = Comparison::new(&request.scrub, request.tolerance)?;
    let redaction = Arc::new(secrets::of_project(working_folder)?.with_comparison(comparison));
    if !file.metadata().map_err(Error::reading(file))?.is_file() {
        return Err(Error::in_file(
            file,
            "it is a folder or a stream; give a CSV or JSON Lines file, or --format trace-text",
        ));
    }
    let receivers = |header: &[String], _| Layout::receivers(header, file, &request.fields);
    let rows = Rows::open_for(file, None, &receivers, &redaction, observer)?;
    let layout = Layout::find(&rows, file, &request.fields)?;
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
        if observer.stop().load(Ordering::Relaxed) {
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
    let had_other_input =
        |run: &&Entry| runs::named(&before, &run.name).is_some_and(|it| it.input != run.input);
    let replaced: Vec<_> = runs.iter().filter(had_other_input).map(|it| it.name.clone()).collect();
    match replaced.is_empty() {
        true => runs::warn_of_stale_labels(&runs, observer),
        false => observer.warn(&Warning::RunsReplaced { runs: NameList(replaced) }),
    }
    Ok(Imported { runs, layout })
}

fn no_program(working_folder: &Path) -> Recording {
    let program = serde_json::to_string(&Program::Command(Vec::new())).expect("plain data");
    Recording { program, folder: working_folder.into(), ..Recording::default() }
}
