//! What `import` made of a file.

use runsayer_store::Entry;
use runsayer_workflow::import::{Fields, Imported};
use serde_json::{Value as Json, json};

use crate::{escape, runs, words};

pub fn json(imported: &Imported) -> Json {
    let Fields { id, input, output, exit } = &imported.layout.fields;
    json!({
        "imported": imported.runs.len(),
        "fields": {"id": id, "input": input, "output": output, "exit": exit, "left_out": imported.layout.left_out},
        "runs": runs::json(&imported.runs),
    })
}

/// `tool` is how the user calls runsayer on this store.
pub fn text(imported: &Imported, tool: &str) -> String {
    let Fields { id, input, output, exit } = &imported.layout.fields;
    let mut text = format!("Imported {}.\n", words::count(imported.runs.len(), "run"));
    let roles = [
        ("Name", id.as_slice()),
        ("Input", input),
        ("Output", output),
        ("Exit status", exit.as_slice()),
        ("Left out", &imported.layout.left_out),
    ];
    for (role, fields) in roles.into_iter().filter(|role| !role.1.is_empty()) {
        text += &format!("  {role}: {}\n", escape::clipped(&fields.join(", "), 200));
    }
    text + &format!("\nNext: {tool} review\n")
}

pub fn traces_json(entries: &[Entry]) -> Json {
    json!({"imported": entries.len(), "runs": runs::json(entries)})
}

pub fn traces_text(entries: &[Entry], tool: &str) -> String {
    let count = words::count(entries.len(), "trace");
    format!("Imported {count}: {}.\n\nNext: {tool} status\n", runs::label_tally(entries))
}
