//! What a change to the program did to its results.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use runsayer_analysis::Hints;
use runsayer_analysis::diff_groups::{self, GroupingOptions};
use runsayer_analysis::search::PatchSearch;
use runsayer_execute::change::{self, BehaviourChange};
use runsayer_execute::diff::{self, Diff, LatestDiff};
use runsayer_execute::noise::{NoiseFindings, NoiseOptions, RepeatedVersion};
use runsayer_execute::parts::{PairedVersions, record_versions, with_served_requests};
use runsayer_execute::side_store::{self, SideStore};
use runsayer_execute::{BaseVersion, RecordingPlan};
use runsayer_job::{Error, Observer, runs};
use runsayer_record::Watchdog;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Equivalence, Exit, Provenance};

/// What `diff` is asked to do.
pub struct DiffOptions {
    pub base: BaseVersion,
    /// The share of the runs that rules are not learned from.
    pub hold_out: Option<f64>,
    /// For the search near the command's calls. With none, there is no search.
    pub search: Duration,
    pub noise: NoiseOptions,
    pub hints: Hints,
    pub seed: u64,
}

/// Before a new diff, so that one which ends in an error leaves none to report or approve.
pub fn forget_latest(path: &Path) -> Result<(), Error> {
    Ok(Store::open_if_any(path)?.iter().try_for_each(|store| store.set_latest_diff(None))?)
}

/// The runs and labels of the store at `path` stay as they are.
pub fn diff(
    plan: &RecordingPlan,
    request: &DiffOptions,
    path: &Path,
    observer: &dyn Observer,
) -> Result<Diff, Error> {
    Watchdog::start();
    let plan = &with_served_requests(plan, path)?.expecting_noise();
    let base = request.base.prepare(plan, observer)?;
    let plan = &base.tracing_upgrades(plan);
    let store = Store::open_or_create(path)?;
    let _lock = side_store::lock(path, observer)?;
    store.set_latest_diff(None)?;
    let (old, new, mut parts) = match &plan.setup.capture.split {
        Some(split) => {
            let PairedVersions { old, new, notes } =
                record_versions((plan, split), &base, (&store, path), observer)?;
            (old, new, Some(notes))
        }
        None => {
            let new = match side_store::as_stored(plan, path)? {
                Some(stored) => stored,
                None => side_store::record(plan, SideStore::Changed.within(path), observer)?,
            };
            new.recorded.failure.iter().for_each(|failure| failure.warn(observer));
            (base.record(SideStore::Base.within(path), observer)?, new, None)
        }
    };

    let (old_runs, new_runs) = (&old.recorded.runs, &new.recorded.runs);
    let [of_old, of_new] =
        [RepeatedVersion::of_base(&base, &old), RepeatedVersion::new(plan, &new)];
    let versions = [(&of_old, &old_runs[..]), (&of_new, new_runs)];
    let noise = NoiseFindings::of_diff((plan, request.noise), versions, &store, observer)?;
    let (mut changed, mut not_compared) = (BTreeMap::new(), BTreeMap::new());
    let (mut dead, mut timed_out, mut used_to_fail) =
        <(BTreeSet<_>, BTreeSet<_>, BTreeSet<_>)>::default();
    let (mut shared, mut unchanged, mut added) = (Vec::new(), Vec::new(), Vec::<&Entry>::new());
    for entry in new_runs.iter().filter(|entry| !noise.is_flaky(&entry.name)) {
        let Some(earlier) = runs::named(old_runs, &entry.name) else {
            added.push(entry);
            continue;
        };
        let (name, before, after) =
            (entry.name.clone(), base.behaviour(&old, earlier)?, new.store.behaviour(entry)?);
        match noise.revised(&name, plan.setup.comparison.compare_versions(&before, &after)) {
            Equivalence::Same => {
                if let Some(error) = change::other_error((&old.store, earlier), (&new.store, entry))
                {
                    not_compared.insert(name, error);
                    continue;
                }
                dead.extend(change::is_dead(&new.store, entry)?.then(|| name.clone()));
                unchanged.push(name);
            }
            Equivalence::Different => {
                let effective = store.effective_label_of(entry, &new.store)?;
                used_to_fail.extend(diff::used_to_fail(entry, &effective).then(|| name.clone()));
                let change = BehaviourChange::new((&new.store, entry), before, Some(after))?;
                changed.insert(name, noise.without_noise(change));
            }
            Equivalence::Unknown(reason) => {
                timed_out.extend((entry.exit == Exit::TimedOut).then(|| name.clone()));
                not_compared.insert(name, reason.to_owned());
                continue;
            }
        }
        shared.push(entry.clone());
    }
    parts
        .iter_mut()
        .flat_map(|parts| &mut parts.rows)
        .for_each(|rows| rows.keep_columns_of(&changed));
    // A program that rejects its command line says the same of every input.
    if let [first, _, ..] = &shared[..]
        && matches!(first.exit, Exit::Code(1..))
        && shared.iter().all(|entry| entry.behaviour == first.behaviour)
        && shared.iter().any(|entry| entry.input != first.input)
    {
        dead.extend(unchanged.iter().cloned());
    }
    if let ([], [ours, ..], [theirs, ..]) = (&shared[..], &added[..], &old_runs[..])
        && not_compared.is_empty()
        && noise.notes.flaky.is_empty()
        && ours.is_test()
        && theirs.is_test()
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
        false => change::all_dead(&new.store, new_runs),
    };
    let names = shared.iter().map(|entry| entry.name.clone());
    let options =
        GroupingOptions { hold_out: request.hold_out, hints: &request.hints, seed: request.seed };
    let held_out = names.filter(|name| options.is_held_out(name)).collect();
    let mut rest: BTreeSet<_> = changed.keys().map(String::as_str).collect();
    let groups = diff_groups::find(&new.store, shared, &old, &rest, &options, observer)?;
    groups.iter().flat_map(|group| &group.runs).for_each(|run| _ = rest.remove(run.as_str()));
    let removed = old_runs.iter().filter(|entry| runs::named(new_runs, &entry.name).is_none());
    // A framework repeats a test as it sees fit, and a command's own run shows only that it failed.
    let is_missed = |entry: &&Entry| {
        !matches!(entry.provenance, Provenance::Repeated(..))
            && (entry.is_test() || !entry.exit.is_crash() || parts.is_some())
    };
    // What one version lacks may only have been left out of its sample.
    let [is_old_whole, is_new_whole] = [&old, &new].map(|version| version.recorded.left_out() == 0);
    let is_new_failure =
        |entry: &&Entry| entry.exit.is_crash() && (is_old_whole || !entry.complete);
    let name = |entry: &Entry| entry.name.clone();
    let mut diff = Diff {
        commit: base.commit(),
        is_base_cached: old.recorded.reused == old_runs.len(),
        unexplained: rest.into_iter().map(str::to_owned).collect(),
        removed: removed.clone().map(name).collect(),
        vanished: removed.filter(|entry| is_new_whole && is_missed(entry)).map(name).collect(),
        added: added.iter().copied().map(name).collect(),
        new_failures: added.into_iter().filter(is_new_failure).map(name).collect(),
        verdicts: BTreeMap::new(),
        unbuilt: new.recorded.unbuilt.clone(),
        changed,
        unchanged,
        dead,
        not_compared,
        timed_out,
        groups,
        used_to_fail,
        held_out,
        if_unchecked: noise.notes.if_unchecked().unwrap_or(if_unchecked),
        noise: noise.notes,
        upgrades: base.upgrades().to_vec(),
        parts,
        search: None,
    };
    diff.read_verdicts(&store, &new.store, new_runs)?;
    let (base, versions, budget) = (&base, [&old, &new], request.search);
    PatchSearch { plan, base, versions, budget, grouping: &options, observer }.add_to(&mut diff)?;
    diff.read_verdicts(&store, &new.store, new_runs)?;
    LatestDiff::keep(&store, &diff, new_runs, new.path == path)?;
    Ok(diff)
}
