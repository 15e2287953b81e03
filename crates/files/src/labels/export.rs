//! A store's labels as one sorted CSV file, for committing and for spreadsheets.

use std::collections::BTreeMap;
use std::path::Path;

use runsayer_job::{Error, NameList};
use runsayer_store::{Entry, Label, Origin, Store};
use runsayer_trace::Digest;

use super::cell::text_cell;
use super::row::{DIGEST_PREFIX, HEADER, LabelRow, MOST_MEGABYTES, may_become};
use super::verdicts;
use crate::{text, write_whole};

/// The CSV text, and how many labels it holds. A stale label is there with the hashes it judged.
pub fn export(store: &Store) -> Result<(String, usize), Error> {
    let row = |name: &str, label: &Label, behaviour: Digest| {
        [
            text_cell(name),
            label.mark.name().into(),
            label.origin.name().into(),
            text_cell(label.by.as_deref().unwrap_or_default()),
            text_cell(label.note.as_deref().unwrap_or_default()),
            format!("{DIGEST_PREFIX}{}", label.subject.input),
            format!("{DIGEST_PREFIX}{behaviour}"),
        ]
    };
    let mut rows = BTreeMap::new();
    for entry in store.entries()?.into_iter().filter(|entry| !entry.is_gone) {
        let given = as_exported(&entry).filter(|label| label.origin != Origin::Inferred);
        let Some(label) = given else { continue };
        let behaviour = store.portable_digest(&label, &entry)?;
        rows.insert(entry.name.clone(), row(&entry.name, &label, behaviour));
    }
    for (name, label) in store.labels_of_absences()? {
        rows.insert(name.clone(), row(&name, &label, label.subject.behaviour));
    }
    let rows: Vec<_> = [HEADER.map(String::from)].into_iter().chain(rows.into_values()).collect();
    Ok((rows.iter().map(|row| row.join(",") + "\n").collect(), rows.len() - 1))
}

/// A current label speaks for the run as it is now, which may differ within the tolerance.
fn as_exported(entry: &Entry) -> Option<Label> {
    let current =
        entry.label.current().map(|label| Label { subject: entry.subject(), ..label.clone() });
    current.or_else(|| entry.label.stale().cloned())
}

/// Replaces the file in one step, unless it says anything that the store does not. Returns how many
/// labels it holds.
pub fn export_to(store: &Store, path: &Path) -> Result<usize, Error> {
    if path.is_file() {
        refuse_to_lose(path, store)?;
    }
    let (text, count) = export(store)?;
    crate::output::make_folder_for(path)?;
    write_whole(path, text.as_bytes())?;
    Ok(count)
}

fn refuse_to_lose(path: &Path, store: &Store) -> Result<(), Error> {
    let entries = store.entries()?;
    let rows = text::read(path, MOST_MEGABYTES).and_then(|text| match text.trim() {
        "" => Ok(Vec::new()),
        _ => verdicts::rows_and_nothing_else(path, &text, &entries),
    });
    let rows = rows.map_err(|error| {
        let cause = match error {
            Error::BadLine { line, problem, .. } => format!("line {line}: {problem}"),
            other => other.to_string(),
        };
        let problem = format!(
            "it holds more than labels, and is kept ({cause}); mend that, or export to another \
             file"
        );
        Error::in_file(path, problem)
    })?;
    let mut unknown = Vec::new();
    for row in rows {
        if !is_in_history(&row, store.entry(&row.run)?.as_ref(), store)? {
            unknown.push(row.run);
        }
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let problem = format!(
        "it has labels that this store never had, for {}; take them in with --from, \
         or export to another file",
        NameList(unknown)
    );
    Err(Error::in_file(path, problem))
}

/// Whether the store has had a label that says all that the row says.
fn is_in_history(row: &LabelRow, entry: Option<&Entry>, store: &Store) -> Result<bool, Error> {
    let has_remark = |written: &Option<String>, stored: &Option<String>| match (written, stored) {
        (Some(written), Some(stored)) => may_become(stored, written),
        _ => written.is_none(),
    };
    let says_the_same = |label: &Label| {
        Some(label.mark) == row.mark
            && (label.origin == row.origin
                || (label.origin, row.origin) == (Origin::Person, Origin::File))
            && has_remark(&row.by, &label.by)
            && has_remark(&row.note, &label.note)
    };
    let history = store.history(&row.run)?;
    let mut labels: Vec<_> = history.into_iter().filter(says_the_same).collect();
    let Some((input, behaviour)) = row.judged else { return Ok(!labels.is_empty()) };
    labels.extend(entry.and_then(as_exported).filter(says_the_same));
    for label in labels.iter().rev().filter(|label| label.subject.input == input) {
        // The first release left a test's code out of its hash, as it does for a framework's label.
        for label in [label, &Label { origin: Origin::Framework, ..label.clone() }] {
            let portable = entry.map(|entry| store.portable_digest(label, entry)).transpose()?;
            if label.subject.behaviour == behaviour || portable == Some(behaviour) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
