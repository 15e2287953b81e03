//! Turns what a person says of the latest diff's groups into labels.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use runsayer_execute::Placement;
use runsayer_execute::side_store::take_turn;
use runsayer_job::labels::{LabelCounts, LabelRemarks, save};
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_store::{Entry, Label, Mark, Origin, Standing, Store, Subject};
use runsayer_trace::{Provenance, Verdict};

use super::{Diff, Latest};

/// Some of a diff's changed runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Counted from 1.
    Group(usize),
    Unexplained,
    All,
    Run(String),
}

/// What has been said of the runs that need approval.
pub(crate) fn verdicts(
    diff: &Diff,
    store: &Store,
    (home, entries): (&Store, &[Entry]),
) -> Result<BTreeMap<String, Verdict>, Error> {
    // A test that passes has not approved of what it printed, and a row without hashes names no
    // behaviour.
    let counts = |label: &Label| {
        label.origin != Origin::Framework
            && (label.origin != Origin::File || label.mark == Mark::Fail)
    };
    let (names, mut verdicts) = (store.names_by_input()?, BTreeMap::new());
    for run in diff.changed.keys().chain(diff.others().map(|(run, _)| run)) {
        let label = match runs::named(entries, run) {
            Some(entry) => {
                // What was said of the old result does not approve of a new type for it.
                let behaviour = home.behaviour(entry)?;
                let counts = |label: &Label| {
                    let is_other = |types| store.judged_other_types(label, run, types);
                    counts(label) && !behaviour.result_types().is_some_and(is_other)
                };
                match store.standing_among(entry, home, counts)?.current() {
                    Some(own) => Some(own.clone()),
                    None => runs::label_of_same(store, &names, (entry, home), counts)?,
                }
            }
            None => store.label_of_absence(run)?,
        };
        verdicts.extend(label.and_then(|label| Some((run.clone(), label.mark.verdict()?))));
    }
    Ok(verdicts)
}

/// Labels the new behaviour of the chosen runs. The new version's runs become the store's own.
/// `shown` is the diff that the person saw, if that may no longer be the latest.
pub fn settle(
    path: &Path,
    shown: Option<&Diff>,
    choices: &[Choice],
    verdict: Verdict,
    remarks: &LabelRemarks,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let none = || Error::usage("there is no diff to approve; run `runsayer diff --base REV` first");
    let store = Store::open_if_any(path)?.ok_or_else(none)?;
    let _turn = take_turn(path, observer)?;
    let mut latest = Latest::of(&store).ok_or_else(none)?;
    if shown.is_some_and(|shown| !shown.shows_the_same(&latest.diff)) {
        return Err(Error::usage(
            "another diff was made meanwhile, so this answer is not saved; run `runsayer diff` \
             again",
        ));
    }
    let mut chosen = BTreeSet::new();
    for choice in choices {
        chosen.extend(latest.diff.runs(choice)?);
    }
    let vanished: Vec<_> =
        latest.diff.vanished.iter().filter(|run| chosen.remove(*run)).cloned().collect();
    let (theirs, mut shown) = latest.new_runs(path)?;
    if let Some(run) = chosen.iter().find(|run| runs::named(&shown, run).is_none()) {
        return Err(Error::usage(format!(
            "{run:?} has behaved in another way since the diff; run `runsayer diff` again"
        )));
    }
    if !latest.is_adopted {
        if let Some(first) = shown.first() {
            let placement = Placement::new(Some(&store), &theirs.recording(first.recording)?)?;
            latest.new_names =
                placement.new_names(shown.iter().map(|entry| (entry.name.clone(), entry.input)));
        }
        for entry in &mut shown {
            if let Some(name) = latest.new_names.get(&entry.name) {
                entry.provenance =
                    Provenance::Renamed(std::mem::replace(&mut entry.name, name.clone()));
            }
        }
        store.adopt(&theirs, &shown)?;
        latest.note_adoption(&store);
    }
    let stored = |run| runs::find(&store, latest.new_names.get(run).unwrap_or(run));
    let entries = chosen.iter().map(stored).collect::<Result<Vec<_>, _>>()?;
    let used_to_fail = entries.iter().filter(|it| used_to_fail(it, &it.label));
    let runs = NameList(used_to_fail.map(|entry| entry.name.clone()).collect());
    if verdict == Verdict::Pass && !runs.0.is_empty() {
        observer.warn(&Warning::FailuresApproved { runs });
    }
    let label = |subject| Label {
        by: remarks.by.clone(),
        note: remarks.note.clone(),
        ..Label::new(subject, verdict.into(), Origin::Person)
    };
    let absence = label(Subject::ABSENCE);
    store.add_labels(vanished.iter().map(|run| (run.as_str(), &absence)))?;
    let mut labelled = save(
        &store,
        &Vec::from_iter(entries.iter().map(|entry| (entry, label(entry.subject())))),
        0,
        observer,
    )?;
    *if verdict == Verdict::Pass { &mut labelled.pass } else { &mut labelled.fail } +=
        vanished.len();
    Ok(labelled)
}

/// Whether the same input has a failing label for another behaviour, and this one has none.
pub(super) fn used_to_fail(entry: &Entry, standing: &Standing) -> bool {
    standing.stale().is_some_and(|it| it.mark == Mark::Fail && it.subject.input == entry.input)
}

impl Diff {
    fn shows_the_same(&self, other: &Self) -> bool {
        let results = |diff: &Self| {
            Vec::from_iter(diff.changed.values().map(|change| {
                (change.input.digest, change.after.as_ref().map(|after| after.digest()))
            }))
        };
        results(self) == results(other)
            && self.runs(&Choice::All).ok() == other.runs(&Choice::All).ok()
    }

    fn runs(&self, choice: &Choice) -> Result<Vec<String>, Error> {
        let changed = self.groups.iter().flat_map(|group| &group.runs).chain(&self.unexplained);
        let mut all = changed.chain(self.others().map(|(run, _)| run));
        match choice {
            Choice::All => Ok(all.cloned().collect()),
            Choice::Unexplained => Ok(self.unexplained.clone()),
            Choice::Group(number) => {
                self.groups.get(number.wrapping_sub(1)).map(|group| group.runs.clone()).ok_or_else(
                    || {
                        let count = self.groups.len();
                        Error::usage(format!(
                            "the latest diff has no group {number}, as it has {count}; for one \
                             run, use --run"
                        ))
                    },
                )
            }
            Choice::Run(name) if all.any(|run| run == name) => Ok(vec![name.clone()]),
            Choice::Run(name) => Err(Error::usage(format!(
                "{name:?} is not among the latest diff's changed runs; check the name"
            ))),
        }
    }
}
