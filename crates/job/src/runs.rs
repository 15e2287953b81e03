//! Looking at what is in a store.

use std::collections::HashMap;

use runsayer_store::{Entry, Label, Store};
use runsayer_trace::{Digest, Redaction, Run, Split, Units};

use crate::{Error, NameList, Observer, Warning, suggest};

/// Everything that the store knows about one run.
#[derive(Debug)]
pub struct RunDetails {
    pub entry: Entry,
    pub run: Run,
    pub units: Units,
    /// Every label that its name was given, oldest first.
    pub history: Vec<Label>,
    /// That of its recording.
    pub split: Option<Split>,
}

/// The latest run of a name that a user typed. The error suggests another.
pub fn find(store: &Store, name: &str) -> Result<Entry, Error> {
    let Some(entry) = store.entry(name)? else { return Err(unknown(name, &store.entries()?)) };
    Ok(entry)
}

pub fn details(store: &Store, name: &str) -> Result<RunDetails, Error> {
    let entry = find(store, name)?;
    let units = store.units([&entry])?;
    RunDetails::of(entry, store, units)
}

impl RunDetails {
    /// `units` has those of its trace.
    pub fn of(entry: Entry, store: &Store, units: Units) -> Result<Self, Error> {
        let mut run = store.run(&entry, &units)?;
        let capture = store.recording(entry.recording)?.capture;
        // An earlier release stored secrets.
        redaction(&capture.redact)?.run(&mut run, &units);
        Ok(Self { history: store.history(&entry.name)?, entry, run, units, split: capture.split })
    }
}

/// The masking of secrets that a recording's `--redact` names ask for.
pub fn redaction(names: &[String]) -> Result<Redaction, Error> {
    Ok(Redaction::new(names).map_err(runsayer_record::Error::BadName)?)
}

/// A label of `store`'s, under another name, on the input and behaviour of a run that `owner` has.
/// `names` is [`Store::names_by_input`]. Where labels disagree, it is a failing one.
pub fn label_of_same(
    store: &Store,
    names: &HashMap<Digest, Vec<String>>,
    (entry, owner): (&Entry, &Store),
    counts: impl Fn(&Label) -> bool,
) -> Result<Option<Label>, Error> {
    // The right response to a request depends on its turn, and on who sent it.
    let is_unique = entry.is_test() || is_request(owner, entry)?;
    let others = names.get(&entry.input).filter(|_| !is_unique);
    let mut labels = Vec::new();
    for name in others.into_iter().flatten().filter(|name| **name != entry.name) {
        let effective = store.effective_label_among(
            &Entry { name: name.clone(), ..entry.clone() },
            owner,
            &counts,
        )?;
        labels.extend(effective.current().filter(|label| label.mark.verdict().is_some()).cloned());
    }
    Ok(labels.into_iter().max_by_key(|label| label.mark.verdict()))
}

pub fn is_request(store: &Store, entry: &Entry) -> Result<bool, Error> {
    let is_part = entry.provenance.part().is_some();
    Ok(is_part && store.recording(entry.recording)?.capture.split == Some(Split::Requests))
}

pub fn unknown(name: &str, entries: &[Entry]) -> Error {
    let suggestion = suggest::closest(name, entries.iter().map(|entry| entry.name.as_str()));
    Error::UnknownRun { name: name.to_owned(), suggestion: suggestion.map(str::to_owned) }
}

pub fn warn_of_unreached(entries: &[Entry], observer: &dyn Observer) {
    let unreached = entries.iter().filter(|entry| entry.is_unreached && !entry.is_gone);
    NameList::of(unreached).warn(observer, |runs| Warning::RunsUnreached { runs });
}

pub fn warn_of_stale_labels(entries: &[Entry], observer: &dyn Observer) {
    let stale = entries.iter().filter(|entry| entry.label.stale().is_some());
    NameList::of(stale).warn(observer, |runs| Warning::StaleLabels { runs });
}

/// Looks a name up in a list that the store gave, which is sorted.
pub fn named<'e>(entries: &'e [Entry], name: &str) -> Option<&'e Entry> {
    entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|at| &entries[at])
}
