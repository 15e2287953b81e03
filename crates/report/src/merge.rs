//! What a merge took in, and where the stores disagreed.

use runsayer_store::{Conflict, Label};
use runsayer_workflow::merge::Outcome;
use serde_json::{Value, json};

use crate::{escape, words};

const MOST_CONFLICTS: usize = 20;

pub fn json(outcome: &Outcome) -> Value {
    let label = |it: &Label| json!({"verdict": it.mark.name(), "origin": it.origin.name(), "by": it.by, "note": it.note});
    let stores = outcome.stores.iter().map(|(path, merged)| {
        json!({
            "store": path.to_string_lossy(),
            "runs": merged.runs,
            "labels": merged.labels,
            "damaged": merged.damaged.len(),
        })
    });
    let conflicts = outcome.stores.iter().flat_map(|(path, merged)| {
        merged.conflicts.iter().map(|it| {
            json!({
                "run": it.run,
                "store": path.to_string_lossy(),
                "kept": label(&it.kept),
                "overruled": label(&it.overruled),
            })
        })
    });
    json!({
        "runs": outcome.runs,
        "stores": Value::from_iter(stores),
        "conflicts": Value::from_iter(conflicts),
    })
}

pub fn text(outcome: &Outcome) -> String {
    let mut text = String::new();
    for (path, merged) in &outcome.stores {
        let (runs, labels) =
            (words::count(merged.runs, "new run"), words::count(merged.labels, "run"));
        text += &format!(
            "{}: {runs}, new labels for {labels}.\n",
            escape::line(&path.to_string_lossy())
        );
        for Conflict { run, kept, overruled } in merged.conflicts.iter().take(MOST_CONFLICTS) {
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
