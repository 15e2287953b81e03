//! A store's labels as one sorted CSV file, for committing and for spreadsheets.

use std::path::Path;

use runsayer_store::{Entry, Label, Origin, Store, Subject};

use super::cell::text_cell;
use super::from_file::{Claim, MOST_MEGABYTES};
use super::row_names::may_become;
use super::verdicts;
use crate::{Error, Names, runs, text, write_whole};

/// Keeps a spreadsheet from taking a hash such as `12e34…` for a number.
pub(super) const DIGEST_PREFIX: char = 'h';

pub(super) const HEADER: [&str; 7] =
    ["run", "verdict", "origin", "by", "note", "input_hash", "behaviour_hash"];

/// The CSV text, and how many labels it holds. A stale label is there with the hashes it judged.
pub fn export(store: &Store) -> Result<(String, usize), Error> {
    let mut rows = vec![HEADER.map(String::from)];
    for entry in store.entries()? {
        let Some(label) = entry.label.any() else { continue };
        // A current label speaks for the run as it is now, which may differ within the tolerance.
        let subject = if entry.label.current().is_some() { entry.subject() } else { label.subject };
        rows.push([
            text_cell(&entry.name),
            label.mark.name().into(),
            label.origin.name().into(),
            text_cell(label.by.as_deref().unwrap_or_default()),
            text_cell(label.note.as_deref().unwrap_or_default()),
            format!("{DIGEST_PREFIX}{}", subject.input),
            format!("{DIGEST_PREFIX}{}", store.portable_digest(label, &entry)?),
        ]);
    }
    Ok((rows.iter().map(|row| row.join(",") + "\n").collect(), rows.len() - 1))
}

/// Replaces the file in one step, unless it says anything that the store does not. Returns how many
/// labels it holds.
pub fn export_to(store: &Store, path: &Path) -> Result<usize, Error> {
    if path.is_file() {
        refuse_to_lose(path, store)?;
    }
    let (text, count) = export(store)?;
    crate::writing::make_folder_for(path)?;
    write_whole(path, text.as_bytes())?;
    Ok(count)
}

fn refuse_to_lose(path: &Path, store: &Store) -> Result<(), Error> {
    let entries = store.entries()?;
    let claims = text::read(path, MOST_MEGABYTES).and_then(|text| match text.trim() {
        "" => Ok(Vec::new()),
        _ => verdicts::claims_and_nothing_else(path, &text, &entries),
    });
    let claims = claims.map_err(|error| {
        let cause = match error {
            Error::BadLine { line, problem, .. } => format!("line {line}: {problem}"),
            other => other.to_string(),
        };
        let problem = format!(
            "it holds more than labels, and is kept ({cause}); mend that, or export to another file"
        );
        Error::in_file(path, problem)
    })?;
    let mut unknown = Vec::new();
    for claim in claims {
        if !is_in_history(&claim, runs::named(&entries, &claim.run), store)? {
            unknown.push(claim.run);
        }
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let problem = format!(
        "it has labels that this store never had, for {}; take them in with --from, \
         or export to another file",
        Names(unknown)
    );
    Err(Error::in_file(path, problem))
}

/// Whether the store has had a label that says all that the row says.
fn is_in_history(claim: &Claim, entry: Option<&Entry>, store: &Store) -> Result<bool, Error> {
    let has_remark = |written: &Option<String>, stored: &Option<String>| match (written, stored) {
        (Some(written), Some(stored)) => may_become(stored, written),
        _ => written.is_none(),
    };
    let says_the_same = |label: &Label| {
        Some(label.mark) == claim.mark
            && (label.origin == claim.origin
                || (label.origin, claim.origin) == (Origin::Person, Origin::File))
            && has_remark(&claim.by, &label.by)
            && has_remark(&claim.note, &label.note)
    };
    let history = store.history(&claim.run)?;
    let mut subjects: Vec<_> =
        history.into_iter().filter(says_the_same).map(|label| label.subject).collect();
    let Some((input, behaviour)) = claim.judged else { return Ok(!subjects.is_empty()) };
    let current = entry.filter(|entry| entry.label.current().is_some_and(says_the_same));
    subjects.extend(current.map(Entry::subject));
    let portable =
        |subject: Subject| entry.map(|entry| store.portable_digest(subject, entry)).transpose();
    for subject in subjects.into_iter().rev().filter(|subject| subject.input == input) {
        if subject.behaviour == behaviour || portable(subject)? == Some(behaviour) {
            return Ok(true);
        }
    }
    Ok(false)
}
