//! Turns what a person says of the latest diff's groups into labels.

use std::collections::BTreeSet;
use std::path::Path;

use runsayer_store::{Entry, Label, Mark, Origin, Standing, Store};
use runsayer_trace::Verdict;

use super::{Diff, Latest};
use crate::label::{Labelled, Remarks, save};
use crate::{Error, Names, Observer, Warning, runs};

/// Some of a diff's changed runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Counted from 1.
    Group(usize),
    Unexplained,
    All,
    Run(String),
}

/// Labels the new behaviour of the chosen runs. The new version's runs become the store's own.
pub fn settle(
    path: &Path,
    choices: &[Choice],
    verdict: Verdict,
    remarks: &Remarks,
    observer: &dyn Observer,
) -> Result<Labelled, Error> {
    let none = || Error::usage("there is no diff to approve; run `runsayer diff --base REV` first");
    let store = Store::open_if_any(path)?.ok_or_else(none)?;
    let mut latest = Latest::of(&store).ok_or_else(none)?;
    let mut chosen = BTreeSet::new();
    for choice in choices {
        chosen.extend(latest.diff.runs(choice)?);
    }
    let (theirs, shown) = latest.new_runs(path)?;
    if let Some(run) = chosen.iter().find(|run| runs::named(&shown, run).is_none()) {
        return Err(Error::usage(format!(
            "{run:?} has behaved in another way since the diff; run `runsayer diff` again"
        )));
    }
    if !latest.is_adopted {
        store.adopt(&theirs, &shown)?;
        latest.note_adoption(&store);
    }
    let entries =
        chosen.iter().map(|run| runs::find(&store, run)).collect::<Result<Vec<_>, _>>()?;
    let used_to_fail = entries.iter().filter(|it| used_to_fail(it, &it.label));
    let runs = Names(used_to_fail.map(|entry| entry.name.clone()).collect());
    if verdict == Verdict::Pass && !runs.0.is_empty() {
        observer.warn(&Warning::FailuresApproved { runs });
    }
    let labels = entries.iter().map(|entry| {
        let label = Label::new(entry.subject(), verdict.into(), Origin::Person);
        (entry, Label { by: remarks.by.clone(), note: remarks.note.clone(), ..label })
    });
    save(&store, &labels.collect::<Vec<_>>(), 0, observer)
}

/// Whether the same input has a failing label for another behaviour, and this one has none.
pub(super) fn used_to_fail(entry: &Entry, standing: &Standing) -> bool {
    standing.stale().is_some_and(|it| it.mark == Mark::Fail && it.subject.input == entry.input)
}

impl Diff {
    fn runs(&self, choice: &Choice) -> Result<Vec<String>, Error> {
        let mut all = self.groups.iter().flat_map(|group| &group.runs).chain(&self.unexplained);
        match choice {
            Choice::All => Ok(all.cloned().collect()),
            Choice::Unexplained => Ok(self.unexplained.clone()),
            Choice::Group(number) => self.groups.get(number.wrapping_sub(1)).map(|group| group.runs.clone()).ok_or_else(|| {
                let count = self.groups.len();
                Error::usage(format!(
                    "the latest diff has no group {number}, as it has {count}; for one run, use --run"
                ))
            }),
            Choice::Run(name) if all.any(|run| run == name) => Ok(vec![name.clone()]),
            Choice::Run(name) => Err(Error::usage(format!(
                "{name:?} is not among the latest diff's changed runs; check the name"
            ))),
        }
    }
}
