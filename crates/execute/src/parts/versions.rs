//! Records the calls, requests or rows of the two versions of a diff, and pairs them by input.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use runsayer_job::{CommandFailure, Error, Observer};
use runsayer_record::RecordingSetup;
use runsayer_store::{Entry, SplitCommand, Store};
use runsayer_trace::{Exit, Output, Split};

use super::alone::{self, CallGroup};
use super::commands::{self, failed_commands, has_server};
use super::pairing::{PairedSide, RunPairing, with_paths};
use super::repeats::{RepeatedCalls, is_callable};
use super::rows;
use crate::diff::PartNotes;
use crate::inputs::Traffic;
use crate::side_store::{self, SideStore, VersionRuns};
use crate::version::PreparedBase;
use crate::{Placement, RecordingPlan};

const OLD: usize = 0;
const NEW: usize = 1;
/// So many of a version's own calls show whether its function can be called alone.
const MOST_TRIED_ALONE: usize = 20;

/// A run of the base has the name of the new version's run to compare it with, if there is one.
pub struct PairedVersions {
    pub old: VersionRuns,
    pub new: VersionRuns,
    pub notes: PartNotes,
}

/// `store` is the user's, at `path`.
pub fn record_versions(
    (plan, split): (&RecordingPlan, &Split),
    base: &PreparedBase,
    (store, path): (&Store, &Path),
    observer: &dyn Observer,
) -> Result<PairedVersions, Error> {
    let served = runs_of_server(plan, store)?;
    if !served.is_empty() && plan.inputs.is_none() {
        return of_server((plan, split), base, (store, path), served, observer);
    }
    let mut new = side_store::record(plan, SideStore::Changed.within(path), observer)?;
    let mut old = base.record(SideStore::Base.within(path), observer)?;
    let mut row_notes = None;
    if let Split::Rows(_) = split {
        let again = |side, path, wanted: HashSet<_>| {
            let mut plan = if side == OLD { base.plan() } else { plan }.clone();
            plan.setup.rows.wanted = wanted.into();
            match side {
                OLD => base.record_as(&plan, path, observer),
                _ => side_store::record(&plan, path, observer),
            }
        };
        let limits = (plan.setup.most_parts as usize, &plan.setup.comparison);
        let (versions, notes) = rows::align([old, new], limits, again)?;
        ([old, new], row_notes) = (versions, Some(notes));
    }
    let left_out = [&old, &new].map(|version| version.recorded.left_out());
    let failures = new_failures(&old, &new, observer)?;
    let sides = [(&old, base.paths()), (&new, &[][..])];
    let sides = sides.map(|(version, paths)| PairedSide {
        store: &version.store,
        runs: &version.recorded.runs,
        paths,
    });
    let pairing = RunPairing::new(sides, split, left_out != [0, 0])?;

    let mut made_alone = [Vec::new(), Vec::new()];
    if matches!(split, Split::Calls(_)) && base.commit().is_some() {
        let setups = [&base.plan().setup, &plan.setup];
        let [of_old, of_new] =
            [OLD, NEW].map(|side| calls_to_make(side, sides, setups, &pairing, observer));
        made_alone = [
            base.record_calls(&of_new?, &old, observer)?,
            alone::record(plan, &of_old?, &new.path, observer)?.runs,
        ];
    }
    let renamed = pairing.partners_of(NEW).into_iter().map(|(own, partner)| Entry {
        name: new.recorded.runs[own].name.clone(),
        ..old.recorded.runs[partner].clone()
    });
    let paired = pairing.partners_of(OLD);
    let others = old.recorded.runs.iter().enumerate().filter(|(at, _)| !paired.contains_key(at));
    old.recorded.runs = renamed.chain(others.map(|(_, entry)| entry.clone())).collect();

    let notes = PartNotes {
        noun: split.noun().to_owned(),
        left_out,
        made_alone: made_alone.iter().map(Vec::len).sum(),
        not_made: 0,
        failures,
        has_other_output: matches!(split, Split::Calls(_)) && has_other_output(&old, &new),
        rows: row_notes,
    };
    for (version, runs) in [&mut old, &mut new].into_iter().zip(made_alone) {
        version.recorded.runs.extend(runs);
        version.recorded.runs.sort_by(|a, b| a.name.cmp(&b.name));
        version.recorded.runs.dedup_by(|a, b| a.name == b.name);
    }
    Ok(PairedVersions { old, new, notes })
}

/// The calls that only this side's command made, and that can be made alone on the other side.
fn calls_to_make(
    side: usize,
    sides: [PairedSide; 2],
    setups: [&RecordingSetup; 2],
    pairing: &RunPairing,
    observer: &dyn Observer,
) -> Result<Vec<CallGroup>, Error> {
    let (own, other, paired) = (sides[side], sides[1 - side], pairing.partners_of(side));
    let unpaired = own.runs.iter().enumerate().filter(|(at, _)| !paired.contains_key(at));
    let unpaired: HashSet<_> = unpaired.map(|(_, entry)| entry.id).collect();
    let is_unpaired = |entry: &Entry| unpaired.contains(&entry.id);
    let repeated = RepeatedCalls::find(setups[side], (own.store, own.runs), is_unpaired, observer)?;
    if repeated.runs.is_empty() {
        return Ok(Vec::new());
    }
    // The other version may need something from its command that this one does not.
    let tried = &other.runs[..other.runs.len().min(MOST_TRIED_ALONE)];
    let sound = RepeatedCalls::find(setups[1 - side], (other.store, tried), |_| true, observer)?;
    if 2 * sound.runs.len() < tried.len() {
        return Ok(Vec::new());
    }
    let wanted = own.runs.iter().filter(|entry| repeated.runs.contains(&entry.id));
    let mut groups = CallGroup::all(own.store, wanted)?;
    for cases in groups.iter_mut().map(|group| &mut group.cases) {
        cases.retain(|case| pairing.suits_the_other(side, &case.input));
        cases
            .iter_mut()
            .for_each(|case| case.input = with_paths(Output::of(&case.input), own.paths).start);
    }
    Ok(groups)
}

/// Whether the command itself behaved differently on some input.
fn has_other_output(old: &VersionRuns, new: &VersionRuns) -> bool {
    let both = old.recorded.parts.as_ref().zip(new.recorded.parts.as_ref());
    both.is_some_and(|((_, old), (_, new))| old.behaviours != new.behaviours)
}

/// By name, with what each said. A command that exits with the same error in the base is only
/// warned of, as a suite with a test that fails in both.
fn new_failures(
    old: &VersionRuns,
    new: &VersionRuns,
    observer: &dyn Observer,
) -> Result<BTreeMap<String, String>, Error> {
    let before = commands::of_runs(&old.store, &old.recorded.runs)?;
    for (version, prefix) in [(old, "the base's "), (new, "")] {
        let failure = version.recorded.parts.as_ref().and_then(|(_, parts)| parts.failures.first());
        if let Some(failure) = failure {
            let run = format!("{prefix}{}", failure.source.as_deref().unwrap_or("main"));
            CommandFailure { run, said: failure.said.clone() }.warn(observer);
        }
    }
    let is_new = |now: &SplitCommand| {
        !matches!(now.exit, Exit::Code(_))
            || !before.iter().any(|then| then.source == now.source && then.exit == now.exit)
    };
    let failed = failed_commands(&new.store, &new.recorded.runs)?.into_iter().filter(is_new);
    Ok(failed.map(|command| (command.name().to_owned(), command.said)).collect())
}

/// For a server whose live requests the store at `path` has, the plan that sends them again.
pub fn with_served_requests(plan: &RecordingPlan, path: &Path) -> Result<RecordingPlan, Error> {
    let is_live = plan.setup.capture.split == Some(Split::Requests) && plan.inputs.is_none();
    let Some(store) = Store::open_if_any(path)?.filter(|_| is_live) else {
        return Ok(plan.clone());
    };
    let sessions =
        BTreeSet::from_iter(runs_of_server(plan, &store)?.iter().map(|run| run.recording));
    Ok(match sessions.is_empty() {
        true => plan.clone(),
        false => plan.clone().with_sessions(Traffic::of_sessions(&store, sessions)?),
    })
}

/// The store's runs of the plan's command, if Ctrl-C ended that.
fn runs_of_server(plan: &RecordingPlan, store: &Store) -> Result<Vec<Entry>, Error> {
    let placement = Placement::new(Some(store), &plan.recording()?)?;
    let own = placement.of_same_source().filter(|entry| entry.provenance.part().is_some());
    let own = Vec::from_iter(own.filter(|entry| !entry.is_gone).cloned());
    Ok(if has_server(store, &own)? { own } else { Vec::new() })
}

/// Nothing would send a server its work again, so its stored calls are made alone on both sides.
fn of_server(
    (plan, split): (&RecordingPlan, &Split),
    base: &PreparedBase,
    (store, path): (&Store, &Path),
    served: Vec<Entry>,
    observer: &dyn Observer,
) -> Result<PairedVersions, Error> {
    let groups = CallGroup::all(store, served.iter().filter(|entry| is_callable(entry)))?;
    let [old, new] =
        [SideStore::Base, SideStore::Changed].map(|side| VersionRuns::empty(side.within(path)));
    let (mut old, mut new) = (old?, new?);
    if base.commit().is_some() {
        new.recorded = alone::record(plan, &groups, &new.path, observer)?;
        old.recorded.runs = base.record_calls(&groups, &old, observer)?;
    }
    let made = old.recorded.runs.len().max(new.recorded.runs.len());
    if 2 * made <= served.len() {
        return Err(Error::CannotCompare(format!(
            "Ctrl-C ended this command when it was recorded, so it is not started again, and most \
             of its {}s cannot be made without it; give a command that ends, or for requests a HAR \
             file as --inputs",
            split.noun()
        )));
    }
    let (noun, not_made) = (split.noun().to_owned(), served.len() - made);
    Ok(PairedVersions { old, new, notes: PartNotes { noun, not_made, ..PartNotes::default() } })
}
