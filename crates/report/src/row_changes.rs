//! Which columns of a table a change has changed.

use std::collections::BTreeMap;

use runsayer_api as api;
use runsayer_execute::diff::Diff;
use runsayer_execute::parts::{RowChange, RowNotes};

use crate::{escape, words};

const MOST_COLUMNS: usize = 8;
const MOST_CELLS: usize = 3;
const CELL_WIDTH: usize = 24;

fn changes<'d>(diff: &'d Diff, runs: impl IntoIterator<Item = &'d String>) -> Vec<&'d RowChange> {
    runs.into_iter().filter_map(|run| diff.rows()?.changes.get(run)).collect()
}

/// In the table's order, each with the number of these runs in which it changed.
pub(crate) fn columns<'d>(
    diff: &'d Diff,
    runs: impl IntoIterator<Item = &'d String>,
) -> Vec<(String, usize)> {
    let mut columns = Vec::<(String, usize)>::new();
    for (column, _) in changes(diff, runs).into_iter().flat_map(|change| &change.cells) {
        match columns.iter_mut().find(|(known, _)| known == column) {
            Some((_, count)) => *count += 1,
            None => columns.push((column.clone(), 1)),
        }
    }
    columns
}

/// As in `changed: tier, total (12); rows dropped (3)`. A count is left out where it is all of them.
pub(crate) fn summary(diff: &Diff, runs: &[String]) -> Option<String> {
    let counted = |(name, count): (String, usize)| match count == runs.len() {
        true => name,
        false => format!("{name} ({})", words::grouped(count)),
    };
    let columns = columns(diff, runs);
    let shown = columns.iter().take(MOST_COLUMNS);
    let mut shown =
        Vec::from_iter(shown.map(|(name, count)| counted((escape::line(name), *count))));
    if columns.len() > MOST_COLUMNS {
        shown.push(format!("and {} more", columns.len() - MOST_COLUMNS));
    }
    let mut others = BTreeMap::<_, usize>::new();
    for change in changes(diff, runs).into_iter().filter(|change| change.cells.is_empty()) {
        let what = match change.counts {
            [_, 0] => "rows dropped",
            [0, _] => "rows added",
            [before, after] if before == after => "columns reordered",
            _ => "another number of rows",
        };
        *others.entry(what.to_owned()).or_default() += 1;
    }
    let columns = (!shown.is_empty()).then(|| format!("columns changed: {}", shown.join(", ")));
    let all = Vec::from_iter(columns.into_iter().chain(others.into_iter().map(counted)));
    (!all.is_empty()).then(|| all.join("; "))
}

/// As in `tier: "box" → "pallet"`.
pub(crate) fn brief(RowChange { counts, cells }: &RowChange) -> Option<String> {
    if counts[0] != counts[1] {
        return Some(counts.map(|count| words::count(count, "row")).join(" → "));
    }
    let cell =
        |cell: &Option<String>| escape::clipped(cell.as_deref().unwrap_or("no column"), CELL_WIDTH);
    let shown = cells.iter().take(MOST_CELLS).map(|(column, [before, after])| {
        format!("{}: {} → {}", escape::clipped(column, CELL_WIDTH), cell(before), cell(after))
    });
    let more = (cells.len() > MOST_CELLS).then(|| "…".to_owned());
    (!cells.is_empty()).then(|| Vec::from_iter(shown.chain(more)).join(", "))
}

pub(crate) fn note(diff: &Diff) -> Option<String> {
    let RowNotes { compared, not_kept, .. } = *diff.rows()?;
    let kept = diff.changed.len() + diff.unchanged.len();
    let all = format!(
        "All {} were compared, and the groups are drawn from {} of them.\n",
        words::count(compared, "row"),
        words::grouped(kept)
    );
    let rest = format!(
        "There are more rows that differ: {} cannot be shown or approved unless you raise --max-runs.\n",
        words::grouped(not_kept)
    );
    (compared > kept).then(|| if not_kept > 0 { all + &rest } else { all })
}

pub(crate) fn json(diff: &Diff) -> Option<api::DiffRowsSummary> {
    let RowNotes { compared, not_kept, ref changes } = *diff.rows()?;
    let changed = || changes.iter().filter(|(run, _)| diff.changed.contains_key(*run));
    let without = |side: usize| {
        changed()
            .filter(|(_, change)| change.counts[side] == 0)
            .map(|(run, _)| run.clone())
            .collect()
    };
    let names = |change: &RowChange| change.cells.iter().map(|(name, _)| name.clone()).collect();
    Some(api::DiffRowsSummary {
        compared,
        not_kept,
        columns: columns(diff, diff.changed.keys()).into_iter().collect(),
        columns_by_run: changed().map(|(run, change)| (run.clone(), names(change))).collect(),
        added: without(0),
        dropped: without(1),
    })
}
