//! What `import` and `merge` added to a store, and what `gc` dropped from it.

use runsayer_api as api;
use runsayer_store::{Entry, Label, LabelConflict};
use runsayer_workflow::gc::GcResult;
use runsayer_workflow::import::{ImportFields, ImportLayout, ImportResult};
use runsayer_workflow::merge::MergeResult;

use crate::{escape, runs, words};

const MOST_CONFLICTS: usize = 20;

/// Without a `layout`, the runs came from text traces.
pub fn import_json(entries: &[Entry], layout: Option<&ImportLayout>) -> api::ImportDocument {
    let fields = layout.map(|layout| {
        let ImportFields { id, input, output, exit } = layout.fields.clone();
        api::ImportedColumns { id, input, output, exit, left_out: layout.left_out.clone() }
    });
    api::ImportDocument { imported: entries.len(), fields, runs: runs::json(entries) }
}

pub fn import_text(imported: &ImportResult, tool: &str) -> String {
    let ImportFields { id, input, output, exit } = &imported.layout.fields;
    let mut text = format!("Imported {}.\n", words::count(imported.runs.len(), "run"));
    let roles = [
        ("Name", id.as_slice()),
        ("Input", input),
        ("Output", output),
        ("Exit status", exit.as_slice()),
        ("Left out", &imported.layout.left_out),
    ];
    for (role, fields) in roles.into_iter().filter(|(_, fields)| !fields.is_empty()) {
        text += &format!("  {role}: {}\n", escape::clipped(&fields.join(", "), 200));
    }
    text + &format!("\nNext: {tool} review\n")
}

pub fn import_traces_text(entries: &[Entry], tool: &str) -> String {
    let count = words::count(entries.len(), "trace");
    format!("Imported {count}: {}.\n\nNext: {tool} status\n", runs::label_tally(entries))
}

pub fn merge_json(outcome: &MergeResult) -> api::MergeDocument {
    let label = |label: &Label| api::ConflictingLabel {
        verdict: label.mark.name(),
        source: runs::label_source(label),
    };
    let (mut stores, mut conflicts) = (Vec::new(), Vec::new());
    for (path, merged) in &outcome.stores {
        let store = path.display().to_string();
        conflicts.extend(merged.conflicts.iter().map(|conflict| api::ConflictRow {
            run: conflict.run.clone(),
            store: store.clone(),
            kept: label(&conflict.kept),
            overruled: label(&conflict.overruled),
        }));
        let (runs, labels, damaged) = (merged.runs, merged.labels, merged.damaged.len());
        stores.push(api::MergedStoreRow { store, runs, labels, damaged });
    }
    api::MergeDocument { runs: outcome.runs, stores, conflicts }
}

pub fn merge_text(outcome: &MergeResult) -> String {
    let mut text = String::new();
    for (path, merged) in &outcome.stores {
        let (runs, labels) =
            (words::count(merged.runs, "new run"), words::count(merged.labels, "run"));
        text += &format!("{}: {runs}, new labels for {labels}.\n", escape::path(path));
        for LabelConflict { run, kept, overruled } in merged.conflicts.iter().take(MOST_CONFLICTS) {
            let [kept, overruled] = [kept, overruled].map(words::label);
            text += &format!("  {}: kept {kept} over {overruled}\n", escape::line(run));
        }
        if let more @ 1.. = merged.conflicts.len().saturating_sub(MOST_CONFLICTS) {
            text += &format!("  and {more} more conflicts, which --json lists\n");
        }
    }
    if let damaged @ 1.. = outcome.damaged() {
        let runs = words::count(damaged, "damaged run");
        text += &format!(
            "Left out {runs}; record that store again with --force, and merge it again.\n"
        );
    }
    text + &format!("The store has {}.\n", words::count(outcome.runs, "run"))
}

pub fn gc_json(&GcResult { swept, bytes_before, bytes_after }: &GcResult) -> api::GcDocument {
    let (replaced, aged) = (swept.replaced, swept.aged);
    api::GcDocument { dropped: replaced + aged, replaced, aged, bytes_before, bytes_after }
}

pub fn gc_text(GcResult { swept, bytes_before, bytes_after }: &GcResult) -> String {
    let size = |&bytes: &u64| match bytes {
        ..1_000_000 => format!("{} KB", bytes / 1000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    };
    let mut runs = words::count(swept.replaced + swept.aged, "run");
    let reasons = words::tally([(swept.replaced, "recorded again since"), (swept.aged, "too old")]);
    if !reasons.is_empty() {
        runs += &format!(" ({reasons})");
    }
    let before = size(bytes_before);
    match bytes_after.as_ref().map(size) {
        Some(after) => format!("Dropped {runs}. The store took {before}, and now takes {after}.\n"),
        None => format!("This would drop {runs}. The store takes {before}.\n"),
    }
}
