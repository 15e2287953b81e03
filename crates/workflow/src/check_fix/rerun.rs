//! Runs a store's inputs again, each with the command that it had.

use std::path::Path;

use runsayer_store::{Entry, Recording, Store};

use super::Request;
use crate::each_run::recordings;
use crate::record::Plan;
use crate::record::aside::{Version, aside};
use crate::{Error, Observer, runs};

/// One for each way in which runs were recorded.
pub(super) fn plans(
    request: &Request,
    store: &Store,
    entries: &[Entry],
    path: &Path,
) -> Result<Vec<Plan>, Error> {
    let mut ways = Vec::<(Recording, Vec<Entry>)>::new();
    for (id, recording) in recordings(store, entries)?.into_iter().rev() {
        let way = |it: &Recording| (it.program.clone(), it.folder.clone(), it.inputs.clone());
        let own = entries.iter().filter(|entry| entry.recording == id).cloned();
        match ways.iter_mut().find(|(known, _)| way(known) == way(&recording)) {
            Some((_, entries)) => entries.extend(own),
            None => ways.push((recording, own.collect())),
        }
    }
    let folders = [request.working_folder.as_path(), path];
    let plan =
        |(recording, entries)| Plan::again(request.flags.clone(), recording, entries, folders);
    ways.into_iter().map(plan).collect()
}

pub(super) fn all(
    plans: &[Plan],
    path: &Path,
    observer: &dyn Observer,
) -> Result<Vec<Version>, Error> {
    let folder = |at| path.join(if at == 0 { "fixed".to_owned() } else { format!("fixed-{at}") });
    plans.iter().enumerate().map(|(at, plan)| aside(plan, folder(at), observer)).collect()
}

pub(super) fn of<'v>(versions: &'v [Version], name: &str) -> Option<(&'v Store, &'v Entry)> {
    versions.iter().find_map(|it| Some((&it.store, runs::named(&it.runs, name)?)))
}
