//! Turns what a person says of the latest diff's groups into labels.

use std::collections::BTreeSet;
use std::path::Path;

use runsayer_execute::diff::{Diff, LatestDiff, used_to_fail};
use runsayer_execute::{Placement, side_store};
use runsayer_job::labels::{LabelCounts, LabelRemarks, save};
use runsayer_job::{Error, NameList, Observer, Warning, runs};
use runsayer_store::{LabelSubject, Origin, Store};
use runsayer_trace::{Provenance, Verdict};

/// Some of a diff's changed runs.
#[derive(Clone, Debug, PartialEq)]
pub enum ChosenRuns {
    /// Counted from 1.
    Group(usize),
    Unexplained,
    All,
    Run(String),
}

impl ChosenRuns {
    fn runs(&self, diff: &LatestDiff) -> Result<Vec<String>, Error> {
        let mut all = diff.groups.iter().flatten().chain(&diff.unexplained).chain(&diff.others);
        match self {
            Self::All => Ok(all.cloned().collect()),
            Self::Unexplained => Ok(diff.unexplained.clone()),
            Self::Group(number) => diff.groups.get(number.wrapping_sub(1)).cloned().ok_or_else(|| {
                let count = diff.groups.len();
                Error::usage(format!(
                    "the latest diff has no group {number}, as it has {count}; for one run, use --run"
                ))
            }),
            Self::Run(name) if all.any(|run| run == name) => Ok(vec![name.clone()]),
            Self::Run(name) => Err(Error::usage(format!(
                "{name:?} is not among the latest diff's changed runs; check the name"
            ))),
        }
    }
}

/// Labels the new behaviour of the chosen runs. The new version's runs become the store's own.
/// `shown` is the diff that the person saw, if that may no longer be the latest.
pub fn settle(
    path: &Path,
    shown: Option<&Diff>,
    choices: &[ChosenRuns],
    verdict: Verdict,
    remarks: &LabelRemarks,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    let none = || Error::usage("there is no diff to approve; run `runsayer diff --base REV` first");
    let store = Store::open_if_any(path)?.ok_or_else(none)?;
    let _lock = side_store::lock(path, observer)?;
    let mut latest = LatestDiff::load(&store)?.ok_or_else(none)?;
    if shown.is_some_and(|shown| !latest.is_same_as(shown)) {
        return Err(Error::usage(
            "another diff was made meanwhile, so this answer is not saved; run `runsayer diff` \
             again",
        ));
    }
    let mut chosen = BTreeSet::new();
    for choice in choices {
        chosen.extend(choice.runs(&latest)?);
    }
    let vanished = latest.vanished.iter().map(|run| (run.clone(), LabelSubject::ABSENCE));
    let found = latest.found.iter().map(|(run, &(input, behaviour))| {
        (run.clone(), LabelSubject { run: None, input, behaviour })
    });
    let without_run = Vec::from_iter(vanished.chain(found).filter(|(run, _)| chosen.remove(run)));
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
        latest.is_adopted = true;
        latest.save(&store)?;
    }
    let stored = |run| runs::find(&store, latest.new_names.get(run).unwrap_or(run));
    let entries = chosen.iter().map(stored).collect::<Result<Vec<_>, _>>()?;
    let used_to_fail = entries.iter().filter(|entry| used_to_fail(entry, &entry.label));
    if verdict == Verdict::Pass {
        NameList::of(used_to_fail).warn(observer, |runs| Warning::FailuresApproved { runs });
    }
    let label = |subject| remarks.label(subject, verdict.into(), Origin::Person);
    let others =
        Vec::from_iter(without_run.iter().map(|(run, subject)| (run.as_str(), label(*subject))));
    store.add_labels(others.iter().map(|(run, label)| (*run, label)))?;
    let labels = Vec::from_iter(entries.iter().map(|entry| (entry, label(entry.subject()))));
    let mut labelled = save(&store, &labels, 0, observer)?;
    *if verdict == Verdict::Pass { &mut labelled.pass } else { &mut labelled.fail } += others.len();
    Ok(labelled)
}
