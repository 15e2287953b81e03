//! What a change to the program did to its results.

mod approval;

mod groups;

mod latest;

mod pools;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use runsayer_execute::change::{self, BehaviourChange};
use runsayer_execute::{RecordingPlan, side_store};
use runsayer_job::gate::{CheckOutcome, Finding, Gate};
use runsayer_job::{Error, Observer, runs};
use runsayer_record::Watchdog;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Exit, Likeness, Provenance, Verdict};
use serde::{Deserialize, Serialize};

use crate::Hints;
pub(crate) use approval::verdicts;
pub use approval::{Choice, settle};
pub use groups::{Group, Place};
pub(crate) use latest::Latest;
use runsayer_execute::BaseVersion;

/// The folders, in the store's, for the runs of the two versions.
pub(crate) const BASE: &str = "base";
pub(crate) const CHANGED: &str = "changed";

pub struct Request {
    pub base: BaseVersion,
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
    pub changed: BTreeMap<String, BehaviourChange>,
    pub unchanged: Vec<String>,
    /// Those of them that crashed, failed or were skipped.
    pub dead: BTreeSet<String>,
    /// The runs that are neither changed nor unchanged, each with the reason.
    pub not_compared: BTreeMap<String, String>,
    /// Those of them that timed out on both sides.
    pub timed_out: BTreeSet<String>,
    pub groups: Vec<Group>,
    pub unexplained: Vec<String>,
    /// For the runs that need approval, and have it or were rejected.
    pub verdicts: BTreeMap<String, Verdict>,
    /// The changed runs whose old behaviour is labelled as failing, and whose new one is not
    /// labelled.
    pub used_to_fail: BTreeSet<String>,
    /// The runs, such as tests, that only the new version made, and only the base.
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Those of the first that fail, and those of the second that are no mere repetition.
    pub new_failures: BTreeSet<String>,
    pub vanished: BTreeSet<String>,
    pub held_out: BTreeSet<String>,
    /// A source file that is newer than the working tree's program.
    unbuilt: Option<String>,
    if_unchecked: String,
}

impl Diff {
    pub fn is_approved(&self, run: &str) -> bool {
        self.verdicts.get(run) == Some(&Verdict::Pass)
    }

    /// The runs that need approval, and are in no group.
    pub fn others(&self) -> impl Iterator<Item = (&String, Finding)> {
        let not_compared = self.not_compared.keys().filter(|run| !self.timed_out.contains(*run));
        (self.new_failures.iter().map(|run| (run, Finding::NewAndFailing)))
            .chain(self.vanished.iter().map(|run| (run, Finding::Vanished)))
            .chain(not_compared.map(|run| (run, Finding::NotCompared)))
    }

    pub fn gate(&self) -> Gate {
        let open = self.changed.keys().map(|run| (run, Finding::Changed)).chain(self.others());
        let open = open.map(|(run, finding)| {
            (
                run,
                if self.is_approved(run) {
                    CheckOutcome::Passed
                } else {
                    CheckOutcome::Found(finding)
                },
            )
        });
        let same = self.unchanged.iter().map(|run| match self.dead.contains(run) {
            true => (run, CheckOutcome::Skipped("it crashed, failed or was skipped on both sides")),
            false => (run, CheckOutcome::Passed),
        });
        let skipped = |reason| move |run| (run, CheckOutcome::Skipped(reason));
        let added = self
            .added
            .iter()
            .filter(|run| !self.new_failures.contains(*run))
            .map(skipped("the base has no such run"));
        let removed = self
            .removed
            .iter()
            .filter(|run| !self.vanished.contains(*run))
            .map(skipped("only the base has it"));
        let timed_out = self.timed_out.iter().map(skipped("it timed out on both sides"));
        let checks = open.chain(same).chain(added).chain(removed).chain(timed_out);
        Gate::new(checks.map(|(run, outcome)| (run.clone(), outcome)), &self.if_unchecked)
            .unless_unbuilt(self.unbuilt.as_deref())
    }
}

/// Before a new diff, so that one which ends in an error leaves none to report or approve.
pub fn forget_latest(path: &Path) -> Result<(), Error> {
    Store::open_if_any(path)?.iter().for_each(Latest::forget);
    Ok(())
}

/// The runs and labels of the store at `path` stay as they are.
pub fn diff(
    plan: &RecordingPlan,
    request: &Request,
    path: &Path,
    observer: &dyn Observer,
) -> Result<Diff, Error> {
    Watchdog::start();
    let base = request.base.prepare(plan, observer)?;
    let store = Store::open_or_create(path)?;
    let _turn = side_store::take_turn(path, observer)?;
    Latest::forget(&store);
    let new = match side_store::as_stored(plan, path)? {
        Some(stored) => stored,
        None => side_store::aside(plan, path.join(CHANGED), observer)?,
    };
    new.failure.iter().for_each(|failure| failure.warn(observer));
    let old = base.record(path.join(BASE), observer)?;

    let (mut changed, mut not_compared) = (BTreeMap::new(), BTreeMap::new());
    let (mut dead, mut timed_out, mut used_to_fail) =
        <(BTreeSet<_>, BTreeSet<_>, BTreeSet<_>)>::default();
    let (mut shared, mut unchanged, mut added) = (Vec::new(), Vec::new(), Vec::<&Entry>::new());
    for entry in &new.runs {
        let Some(earlier) = runs::named(&old.runs, &entry.name) else {
            added.push(entry);
            continue;
        };
        let (name, before, after) =
            (entry.name.clone(), base.behaviour(&old, earlier)?, new.store.behaviour(entry)?);
        match plan.setup.comparison.compare_versions(&before, &after) {
            Likeness::Same => {
                if let Some(error) = change::other_error((&old.store, earlier), (&new.store, entry))
                {
                    not_compared.insert(name, error);
                    continue;
                }
                dead.extend(change::is_dead(&new.store, entry)?.then(|| name.clone()));
                unchanged.push(name);
            }
            Likeness::Different => {
                let standing = store.standing_of(entry, &new.store)?;
                used_to_fail.extend(approval::used_to_fail(entry, &standing).then(|| name.clone()));
                changed
                    .insert(name, BehaviourChange::new((&new.store, entry), before, Some(after))?);
            }
            Likeness::Unknown(reason) => {
                timed_out.extend((entry.exit == Exit::TimedOut).then(|| name.clone()));
                not_compared.insert(name, reason.to_owned());
                continue;
            }
        }
        shared.push(entry.clone());
    }
    // A program that rejects its command line says the same of every input.
    if let [first, _, ..] = &shared[..]
        && matches!(first.exit, Exit::Code(1..))
        && shared.iter().all(|entry| entry.behaviour == first.behaviour)
        && shared.iter().any(|entry| entry.input != first.input)
    {
        dead.extend(unchanged.iter().cloned());
    }
    let is_a_test = |entry: &Entry| matches!(entry.exit, Exit::Test(_));
    if let ([], [ours, ..], [theirs, ..]) = (&shared[..], &added[..], &old.runs[..])
        && not_compared.is_empty()
        && is_a_test(ours)
        && is_a_test(theirs)
    {
        return Err(Error::CannotCompare(format!(
            "no run has the same name in both versions, as with {} and the base's {}; \
             if pytest finds its root above the repository, give it --rootdir .",
            ours.name, theirs.name
        )));
    } else if shared.is_empty()
        && not_compared.len() > timed_out.len()
        && let Some((run, reason)) = not_compared.iter().find(|(run, _)| !timed_out.contains(*run))
    {
        return Err(Error::CannotCompare(format!(
            "no result could be compared; for {run}, {reason}; return or print plain values"
        )));
    }

    let if_unchecked = match shared.is_empty() && timed_out.is_empty() {
        true => "nothing was compared, since the two versions have no run in common; check that \
                 the command works in the base"
            .to_owned(),
        false => change::all_dead(&new.store, &new.runs),
    };
    let names = shared.iter().map(|entry| entry.name.clone());
    let held_out = names.filter(|name| pools::is_held_out(name, request)).collect();
    let mut rest: BTreeSet<_> = changed.keys().map(String::as_str).collect();
    let groups = groups::find((&new.store, shared), &old, &rest, request, observer)?;
    groups.iter().flat_map(|it| &it.runs).for_each(|run| _ = rest.remove(run.as_str()));
    let removed = old.runs.iter().filter(|entry| runs::named(&new.runs, &entry.name).is_none());
    // A framework repeats a test as it sees fit, and a command's own run shows only that it failed.
    let is_missed = |entry: &&Entry| {
        !matches!(entry.provenance, Provenance::Repeated(..))
            && (is_a_test(entry) || !entry.exit.is_crash())
    };
    let name = |entry: &Entry| entry.name.clone();
    let mut diff = Diff {
        commit: base.commit(),
        is_base_cached: old.reused == old.runs.len(),
        unexplained: rest.into_iter().map(str::to_owned).collect(),
        removed: removed.clone().map(name).collect(),
        vanished: removed.filter(is_missed).map(name).collect(),
        added: added.iter().copied().map(name).collect(),
        new_failures: added.into_iter().filter(|entry| entry.exit.is_crash()).map(name).collect(),
        verdicts: BTreeMap::new(),
        unbuilt: new.unbuilt.clone(),
        changed,
        unchanged,
        dead,
        not_compared,
        timed_out,
        groups,
        used_to_fail,
        held_out,
        if_unchecked,
    };
    diff.verdicts = verdicts(&diff, &store, (&new.store, &new.runs))?;
    Latest::keep(&store, &diff, &new, new.path == path);
    Ok(diff)
}
