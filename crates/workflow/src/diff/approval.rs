//! Turns what a person says of the latest diff's groups into labels.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use runsayer_store::{Entry, Label, Mark, Origin, Standing, Store};
use runsayer_trace::{Digest, Verdict};
use serde::{Deserialize, Serialize};

use super::{CHANGED, Diff};
use crate::label::{Labelled, Remarks, save};
use crate::record::aside::Version;
use crate::{Error, Names, Observer, Warning, runs};

const CACHE: &str = "diff";
const LAYOUT: Digest = Digest(1);

/// Some of a diff's changed runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// Counted from 1.
    Group(usize),
    Unexplained,
    All,
    Run(String),
}

/// What the latest diff showed.
#[derive(Serialize, Deserialize)]
struct Offer {
    groups: Vec<Vec<String>>,
    unexplained: Vec<String>,
    /// The digests of the input and the new behaviour of every run, changed or not.
    shown: BTreeMap<String, [Digest; 2]>,
    /// Whether those runs are the store's own by now.
    is_adopted: bool,
}

pub(super) fn offer(store: &Store, diff: &Diff, new: &Version, is_adopted: bool) {
    let offer = Offer {
        groups: diff.groups.iter().map(|group| group.runs.clone()).collect(),
        unexplained: diff.unexplained.clone(),
        shown: new.runs.iter().map(|it| (it.name.clone(), [it.input, it.behaviour])).collect(),
        is_adopted,
    };
    store.cache(CACHE, LAYOUT, &offer);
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
    let mut offer: Offer = store.cached(CACHE, LAYOUT).ok_or_else(none)?;
    let mut chosen = BTreeSet::new();
    for choice in choices {
        chosen.extend(offer.runs(choice)?);
    }
    let aside = (!offer.is_adopted).then(|| Store::open(&path.join(CHANGED))).transpose()?;
    let mut shown = aside.as_ref().unwrap_or(&store).entries()?;
    shown.retain(|it| offer.shown.get(&it.name) == Some(&[it.input, it.behaviour]));
    if let Some(run) = chosen.iter().find(|run| runs::named(&shown, run).is_none()) {
        return Err(Error::usage(format!(
            "{run:?} has behaved in another way since the diff; run `runsayer diff` again"
        )));
    }
    if let Some(aside) = aside {
        store.adopt(&aside, &shown)?;
        offer.is_adopted = true;
        store.cache(CACHE, LAYOUT, &offer);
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

impl Offer {
    fn runs(&self, choice: &Choice) -> Result<Vec<String>, Error> {
        let mut all = self.groups.iter().flatten().chain(&self.unexplained);
        match choice {
            Choice::All => Ok(all.cloned().collect()),
            Choice::Unexplained => Ok(self.unexplained.clone()),
            Choice::Group(number) => self.groups.get(number.wrapping_sub(1)).cloned().ok_or_else(|| {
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
