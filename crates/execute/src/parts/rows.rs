//! Compares all the rows of two versions of a job, though each recording may keep only a sample.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use runsayer_job::{Error, runs};
use runsayer_record::RowId;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Comparison, Output, Run, Trace};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::change::BehaviourChange;
use crate::side_store::VersionRuns;
use crate::structure::MOST_PARTS;

/// So many characters of a cell are kept, to be shown.
const SHOWN: usize = 200;

/// What a diff of rows knows besides its runs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RowNotes {
    /// How many keys were compared, with or without a run.
    pub compared: usize,
    /// How many of them differ, and have no run.
    pub not_kept: usize,
    /// By run.
    pub changes: BTreeMap<String, RowChange>,
}

/// How the rows of one key differ.
#[derive(Debug, Serialize, Deserialize)]
pub struct RowChange {
    /// How many rows the base and the new version have.
    pub counts: [usize; 2],
    /// Where those are equal: each column that differs, with the JSON of its first differing cells.
    pub cells: Vec<(String, [Option<String>; 2])>,
}

impl RowChange {
    pub fn new(results: [&Output; 2], comparison: &Comparison) -> Self {
        let rows = results.map(|result| match serde_json::from_slice(&result.start) {
            Ok(Json::Array(rows)) => rows,
            Ok(Json::Null) | Err(_) => Vec::new(),
            Ok(row) => vec![row],
        });
        let mut change = Self { counts: rows.each_ref().map(Vec::len), cells: Vec::new() };
        for (old, new) in rows[0].iter().zip(&rows[1]).filter(|_| rows[0].len() == rows[1].len()) {
            for column in
                [new, old].into_iter().flat_map(Json::as_object).flat_map(|row| row.keys())
            {
                let cells = [old, new].map(|row| row.get(column).map(Json::to_string));
                let [before, after] = cells
                    .each_ref()
                    .map(|cell| Output::of(cell.as_deref().unwrap_or("").as_bytes()));
                if !comparison.same_output(&before, &after)
                    && change.cells.iter().all(|(known, _)| known != column)
                {
                    let shown = cells.map(|cell| Some(cell?.chars().take(SHOWN).collect()));
                    change.cells.push((column.clone(), shown));
                }
            }
        }
        change
    }

    /// Drops the columns that differ only in noise, and so are not among the change's differences.
    pub fn keep_columns_of(&mut self, change: &BehaviourChange) {
        let is_named = |(column, _): &(String, _)| {
            let steps = [format!(".{column}"), format!("[{}]", Json::from(column.as_str()))];
            let mut places = change.differences.iter().map(|part| &part.place);
            places.any(|place| steps.iter().any(|step| place.contains(step)))
        };
        if change.differences.len() < MOST_PARTS && self.cells.iter().any(is_named) {
            self.cells.retain(is_named);
        }
    }
}

impl RowNotes {
    /// See [`RowChange::keep_columns_of`].
    pub fn keep_columns_of(&mut self, changed: &BTreeMap<String, BehaviourChange>) {
        for (run, row) in &mut self.changes {
            changed.get(run).into_iter().for_each(|change| row.keep_columns_of(change));
        }
    }
}

pub(crate) fn ids(entries: &[Entry]) -> HashSet<RowId> {
    entries.iter().filter_map(id).collect()
}

fn id(entry: &Entry) -> Option<RowId> {
    RowId::of_run(&entry.name, entry.provenance.part()?)
}

/// The keys of the input with this name, sorted; None if the job made no table of it.
fn digests<'v>(version: &'v VersionRuns, source: &Option<String>) -> Option<&'v [(RowId, u64)]> {
    Some(version.recorded.parts.as_ref()?.1.rows.get(source)?)
}

fn has(digests: &[(RowId, u64)], id: RowId) -> bool {
    digests.binary_search_by_key(&id, |&(id, _)| id).is_ok()
}

/// Whether the job made a table of this row's input, and that has no row with its key.
fn lacks(version: &VersionRuns, entry: &Entry) -> bool {
    let digests = entry.provenance.part().and_then(|part| digests(version, &part.source));
    digests.is_some_and(|digests| {
        // A masked key cannot be looked for.
        let is_known = !runsayer_trace::mask::is_in(entry.name.as_bytes());
        version.recorded.left_out() == 0
            || is_known && id(entry).is_some_and(|id| !has(digests, id))
    })
}

/// Gives the version a run without a row for each of `others` whose key it lacks. Only a key that
/// the input has would get one by itself.
pub(crate) fn add_absent(
    version: &mut VersionRuns,
    (store, others): (&Store, &[Entry]),
) -> Result<(), Error> {
    let Some(recording) = version.recorded.runs.first().map(|entry| entry.recording) else {
        return Ok(());
    };
    let is_absent = |entry: &&Entry| {
        runs::named(&version.recorded.runs, &entry.name).is_none() && lacks(version, entry)
    };
    let absent = Vec::from_iter(others.iter().filter(is_absent));
    let units = store.units(absent.iter().copied())?;
    let without_row = |entry: &Entry| {
        let run = store.run(entry, &units)?;
        let behaviour = Behaviour { result: Some(Output::of(b"null")), ..run.behaviour };
        Ok(Run { behaviour, trace: Trace::default(), ..run })
    };
    let runs = absent.into_iter().map(without_row).collect::<Result<Vec<_>, Error>>()?;
    let ids = version.store.add_runs(recording, &runs)?;
    version.recorded.runs.extend(version.store.entries_of(&ids)?);
    version.recorded.runs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(())
}

/// Leaves the base and the new version with runs for the same keys, among which are up to `most`
/// that differ. `record` makes a side again with runs for these keys, if its sample lacks some.
pub(crate) fn align(
    mut versions: [VersionRuns; 2],
    (most, comparison): (usize, &Comparison),
    record: impl Fn(usize, PathBuf, HashSet<RowId>) -> Result<VersionRuns, Error>,
) -> Result<([VersionRuns; 2], RowNotes), Error> {
    let (mut notes, mut differing) = (RowNotes::default(), BTreeSet::new());
    let sources = versions[0].recorded.parts.iter().flat_map(|(_, summary)| summary.rows.keys());
    let shared = sources.filter(|source| digests(&versions[1], source).is_some());
    let shared = BTreeSet::from_iter(shared.cloned());
    for source in &shared {
        let mut all =
            [0, 1].map(|side| digests(&versions[side], source).unwrap_or_default()).concat();
        all.sort_unstable();
        for alike in all.chunk_by(|a, b| a.0 == b.0) {
            notes.compared += 1;
            let is_even = |rows: &[(RowId, u64)]| rows.len().is_multiple_of(2);
            differing.extend((!alike.chunk_by(PartialEq::eq).all(is_even)).then_some(alike[0].0));
        }
    }
    let wanted = HashSet::from_iter(differing.iter().copied().take(most));
    let again = |side: usize, version: VersionRuns| {
        let kept = ids(&version.recorded.runs);
        let is_left_out = |id: &RowId| {
            let mut tables = shared.iter().filter_map(|source| digests(&version, source));
            !kept.contains(id) && tables.any(|digests| has(digests, *id))
        };
        if version.recorded.left_out() == 0 || !wanted.iter().any(is_left_out) {
            return Ok(version);
        }
        drop(version.store);
        record(side, version.path, wanted.clone())
    };
    let [old, new] = versions;
    versions = [again(0, old)?, again(1, new)?];

    let [old, new] = &mut versions;
    add_absent(old, (&new.store, &new.recorded.runs))?;
    add_absent(new, (&old.store, &old.recorded.runs))?;
    let keep_pairs = |own: &mut VersionRuns, other: &VersionRuns| {
        own.recorded.runs.retain(|entry| {
            runs::named(&other.recorded.runs, &entry.name).is_some()
                || entry.provenance.part().is_none_or(|part| !shared.contains(&part.source))
        });
        own.recorded.parts.iter_mut().for_each(|(_, summary)| summary.left_out = 0);
    };
    keep_pairs(old, new);
    keep_pairs(new, old);

    let mut shown = 0;
    for after in &new.recorded.runs {
        let Some(before) = runs::named(&old.recorded.runs, &after.name) else { continue };
        let has_changed = before.behaviour != after.behaviour;
        shown += usize::from(has_changed || id(after).is_some_and(|id| differing.contains(&id)));
        if has_changed {
            let (before, now) = (old.store.behaviour(before)?, new.store.behaviour(after)?);
            let change = RowChange::new([before.output(), now.output()], comparison);
            notes.changes.insert(after.name.clone(), change);
        }
    }
    notes.not_kept = differing.len().saturating_sub(shown);
    Ok((versions, notes))
}
