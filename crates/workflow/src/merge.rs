//! Joining the stores of shards, machines or people.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use runsayer_execute::is_labelled;
use runsayer_job::each_run::recordings;
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_store::{MergeCounts, Store};

/// What each of the other stores added.
#[derive(Debug)]
pub struct MergeResult {
    pub stores: Vec<(PathBuf, MergeCounts)>,
    /// In the store, afterwards.
    pub runs: usize,
}

impl MergeResult {
    /// How many runs were left out.
    pub fn damaged(&self) -> usize {
        self.stores.iter().map(|(_, merged)| merged.damaged.len()).sum()
    }
}

/// Nothing is written unless every one of `others` opens.
pub fn merge(
    others: &[PathBuf],
    into: &Path,
    observer: &dyn Observer,
) -> Result<MergeResult, Error> {
    // A pattern such as `shard-*` may well match the store itself.
    let own = into.canonicalize().ok();
    let is_other =
        |path: &&PathBuf| own.is_none() || Store::locate(path).canonicalize().ok() != own;
    let others: Vec<_> = others.iter().filter(is_other).collect();
    refuse_to_displace(into, &others)?;
    let (store, mut stores) = (Store::open_or_create(into)?, Vec::new());
    for path in others {
        let other = open(path)?;
        let entries = other.entries()?;
        observer.start("merging", Some(entries.len()));
        let merged = store.merge(&other, &entries, |done| {
            (0..done).for_each(|_| observer.advance());
            if observer.is_stopped() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        for damage in &merged.damaged {
            observer.warn(&Warning::DamagedRun { cause: format!("{}: {damage}", path.display()) });
        }
        NameList(merged.clashes.clone()).warn(observer, |runs| Warning::RunsReplaced { runs });
        let conflicts = merged.conflicts.iter().map(|conflict| conflict.run.clone()).collect();
        NameList(conflicts)
            .warn(observer, |runs| Warning::LabelsConflict { store: path.clone(), runs });
        if observer.is_stopped() {
            return Err(Error::Interrupted { kept: "merge again to take in the rest".into() });
        }
        stores.push((path.clone(), merged));
    }
    let entries = store.entries()?;
    store.note_merged(entries.iter().map(|entry| entry.recording).max())?;
    runs::warn_of_stale_labels(&entries, observer);
    Ok(MergeResult { stores, runs: entries.len() })
}

/// Two stores may give one name to inputs from different places. Only one could keep it, so a
/// label on the other would be lost.
fn refuse_to_displace(into: &Path, others: &[&PathBuf]) -> Result<(), Error> {
    let stores =
        Store::open_if_any(into)?.map(Ok).into_iter().chain(others.iter().map(|path| open(path)));
    let mut first = HashMap::new();
    for store in stores {
        let store = store?;
        let entries = store.entries()?;
        let recordings = recordings(&store, &entries)?;
        for entry in entries {
            let inputs = recordings[&entry.recording].inputs.as_ref();
            let source = inputs.and_then(|inputs| Some(inputs.path().file_name()?.to_owned()));
            let (first_source, first_input, has_label) =
                first.entry(entry.name.clone()).or_insert((source.clone(), entry.input, false));
            *has_label |= is_labelled(&entry);
            if let (Some(one), Some(other)) = (first_source, source)
                && *one != other
                && *first_input != entry.input
                && *has_label
            {
                return Err(Error::usage(format!(
                    "{:?} names one input in {} and another in {}, and one of them has a label; \
                     record or import both into one store, which keeps them apart",
                    entry.name,
                    one.display(),
                    other.display()
                )));
            }
        }
    }
    Ok(())
}

fn open(path: &Path) -> Result<Store, Error> {
    Store::open_if_any(&Store::locate(path))?.ok_or_else(|| {
        Error::in_file(path, "this is no store; name the folder that holds store.sqlite")
    })
}
