//! What a change to the program did to its results.

mod approval;
mod base;
mod checkout;
mod groups;
mod latest;
mod pools;
mod transplant;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use runsayer_store::{Origin, Store};
use runsayer_trace::Verdict;
use serde::{Deserialize, Serialize};

use crate::change::Change;
use crate::record::{Plan, aside};
use crate::{Error, Hints, Observer, Warning, runs};
pub use approval::{Choice, settle};
pub use base::Base;
pub use groups::{Group, Place};
pub(crate) use latest::Latest;

/// The folders, in the store's, for the runs of the two versions.
pub(crate) const BASE: &str = "base";
pub(crate) const CHANGED: &str = "changed";

pub struct Request {
    pub base: Base,
    /// The share of the runs that rules are not learned from.
    pub hold_out: Option<f64>,
    pub hints: Hints,
    pub seed: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Diff {
    pub commit: Option<String>,
    /// Whether the base did not have to run.
    pub is_base_cached: bool,
    pub changed: BTreeMap<String, Change>,
    pub unchanged: Vec<String>,
    pub groups: Vec<Group>,
    pub unexplained: Vec<String>,
    /// For the changed runs whose new behaviour has a label.
    pub verdicts: BTreeMap<String, Verdict>,
    /// The changed runs whose old behaviour is labelled as failing, and whose new one is not labelled.
    pub used_to_fail: BTreeSet<String>,
    /// The runs, such as tests, that only the new version made, and only the base.
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub held_out: BTreeSet<String>,
}

impl Diff {
    pub fn is_approved(&self, run: &str) -> bool {
        self.verdicts.get(run) == Some(&Verdict::Pass)
    }

    pub fn all_approved(&self) -> bool {
        self.changed.keys().all(|run| self.is_approved(run))
    }
}

/// The runs and labels of the store at `path` stay as they are.
pub fn diff(
    plan: &Plan,
    request: &Request,
    path: &Path,
    observer: &dyn Observer,
) -> Result<Diff, Error> {
    let base = request.base.prepare(plan, observer)?;
    let store = Store::open_or_create(path)?;
    let new = match aside::as_stored(plan, path)? {
        Some(stored) => stored,
        None => aside::aside(plan, path.join(CHANGED), observer)?,
    };
    let old = base.record(path.join(BASE), observer)?;

    let (mut changed, mut verdicts) = (BTreeMap::new(), BTreeMap::new());
    let mut used_to_fail = BTreeSet::new();
    let (mut shared, mut unchanged, mut added) = (Vec::new(), Vec::new(), Vec::new());
    for entry in &new.runs {
        let Some(earlier) = runs::named(&old.runs, &entry.name) else {
            added.push(entry.name.clone());
            continue;
        };
        shared.push(entry.clone());
        if earlier.behaviour != entry.behaviour
            && let (before, after) = (base.behaviour(&old, earlier)?, new.store.behaviour(entry)?)
            && !plan.setup.comparison.same(&before, &after)
        {
            changed
                .insert(entry.name.clone(), Change::new((&new.store, entry), before, Some(after))?);
            // A test that passes has not thereby approved of what it printed.
            let standing = store.standing_of(entry, &new.store)?;
            used_to_fail
                .extend(approval::used_to_fail(entry, &standing).then(|| entry.name.clone()));
            let label = standing.current().filter(|label| label.origin != Origin::Framework);
            verdicts.extend(label.and_then(|it| Some((entry.name.clone(), it.mark.verdict()?))));
        } else {
            unchanged.push(entry.name.clone());
        }
    }
    if let ([], [ours, ..], [theirs, ..]) = (&shared[..], &added[..], &old.runs[..]) {
        return Err(Error::CannotCompare(format!(
            "no run has the same name in both versions, as with {ours} and the base's {}; \
             if pytest finds its root above the repository, give it --rootdir .",
            theirs.name
        )));
    }
    if changed.is_empty() {
        if let Some(path) = &new.unbuilt {
            return Err(Error::CannotCompare(format!(
                "nothing changed, but {path} was edited after the working tree's program was built; \
                 build it, since --build makes only the base"
            )));
        } else if plan.setup.capture.black_box && base.commit().is_some() {
            observer.warn(&Warning::BaseUnchecked);
        }
    }
    let names = shared.iter().map(|entry| entry.name.clone());
    let held_out = names.filter(|name| pools::is_held_out(name, request)).collect();
    let mut rest: BTreeSet<_> = changed.keys().map(String::as_str).collect();
    let groups = groups::find((&new.store, shared), &old, &rest, request, observer)?;
    groups.iter().flat_map(|it| &it.runs).for_each(|run| _ = rest.remove(run.as_str()));
    let removed = old.runs.iter().filter(|it| runs::named(&new.runs, &it.name).is_none());
    let diff = Diff {
        commit: base.commit(),
        is_base_cached: old.reused == old.runs.len(),
        unexplained: rest.into_iter().map(str::to_owned).collect(),
        removed: removed.map(|entry| entry.name.clone()).collect(),
        changed,
        unchanged,
        groups,
        verdicts,
        used_to_fail,
        added,
        held_out,
    };
    Latest::keep(&store, &diff, &new, new.path == path);
    Ok(diff)
}
