//! A person's label for one run. Each function returns the run as it stands afterwards.

use runsayer_store::{Entry, Label, Mark, Origin, Store};

use super::Remarks;
use crate::{Error, runs};

pub fn give(store: &Store, name: &str, mark: Mark, remarks: Remarks) -> Result<Entry, Error> {
    let label = Label::new(runs::find(store, name)?.subject(), mark, Origin::Person);
    add(store, name, &Label { by: remarks.by, note: remarks.note, ..label })
}

/// Changes the remarks on the run's label, and nothing else.
pub fn annotate(store: &Store, name: &str, remarks: Remarks) -> Result<Entry, Error> {
    let Some(label) = runs::find(store, name)?.label.any().cloned() else {
        let problem = format!("{name:?} has no label to annotate; add pass, fail or skip");
        return Err(Error::Usage(problem));
    };
    add(
        store,
        name,
        &Label { by: remarks.by.or(label.by), note: remarks.note.or(label.note), ..label },
    )
}

/// The run's labels stop counting, and stay in its history.
pub fn remove(store: &Store, name: &str, remarks: Remarks) -> Result<Entry, Error> {
    let entry = runs::find(store, name)?;
    if entry.label.any().is_none() { Ok(entry) } else { give(store, name, Mark::Removed, remarks) }
}

fn add(store: &Store, name: &str, label: &Label) -> Result<Entry, Error> {
    store.add_labels([(name, label)])?;
    runs::find(store, name)
}
