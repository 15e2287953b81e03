//! Keeps the runs of generated inputs as up to date as the user's own.

use std::path::Path;

use runsayer_store::{Entry, Store};

use super::{Covered, Plan, Relocation, program_text, record};
use crate::inputs::{Inputs, Stored};
use crate::{Error, Observer, secrets};

/// Records the plan, and then the same program's generated inputs if their runs are now the older.
pub fn record_with_generated(
    plan: &Plan,
    path: &Path,
    observer: &dyn Observer,
) -> Result<Covered, Error> {
    let covered = record(plan, path, observer)?;
    let latest = covered.runs.iter().map(|entry| entry.recording).max();
    let Some(latest) = latest.filter(|_| plan.inputs.is_some()) else { return Ok(covered) };
    let store = Store::open(path)?;
    let mut entries = store.entries()?;
    entries.retain(|entry| entry.is_generated() && !entry.is_gone && entry.recording < latest);
    let (program, folder) =
        (program_text(&secrets::stored_program(&plan.setup)?), &plan.setup.folder);
    let mut recordings = Relocation { working_folder: folder }.recordings(&store, &entries)?;
    recordings.retain(|_, recording| recording.program == program);
    entries.retain(|entry| recordings.contains_key(&entry.recording));
    let Some((_, recording)) = recordings.pop_last() else { return Ok(covered) };

    let stored =
        Stored { store: path.into(), entries: entries.clone(), recording, folder: folder.clone() };
    let mut again = plan.clone();
    (again.inputs, again.setup.repeat) = (Inputs::stored(stored), 1);
    again.confine();
    let stopped = match record(&again, path, observer) {
        // They stay out of date, which `judge` reports.
        Err(Error::Record(runsayer_record::Error::CannotConfine { .. })) => Vec::new(),
        result => result?.stopped,
    };
    let is_stopped = |entry: &&Entry| stopped.contains(&entry.name);
    store.set_gone(&Vec::from_iter(
        entries.iter().filter(is_stopped).map(|entry| (entry.id, true)),
    ))?;
    Ok(covered)
}
