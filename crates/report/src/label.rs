//! What a labelling command did.

use std::path::Path;

use runsayer_job::labels::LabelCounts;
use runsayer_store::Entry;
use serde_json::{Value as Json, json};

use crate::{escape, words};

pub fn one_text(entry: &Entry) -> String {
    format!("{}: {}\n", escape::line(&entry.name), words::standing(&entry.label))
}

/// `tool` is how the user calls runsayer on this store.
pub fn many_text(labelled: &LabelCounts, tool: &str) -> String {
    let LabelCounts { pass, fail, skip, stale, overruled, left_out } = *labelled;
    let mut text = format!("Labelled {}", words::count(pass + fail + skip, "run"));
    let marks = words::tally([(pass, "pass"), (fail, "fail"), (skip, "skipped")]);
    if !marks.is_empty() {
        text += &format!(": {marks}");
    }
    let others = [(stale, "stale"), (overruled, "overruled"), (left_out, "more without a verdict")];
    let others = words::tally(others);
    if !others.is_empty() {
        text += &format!(" ({others})");
    }
    text += ".\n";
    if pass > 0 && fail > 0 {
        text += &format!("Next: {tool} status\n");
    }
    text
}

pub fn many_json(labelled: &LabelCounts) -> Json {
    let LabelCounts { pass, fail, skip, stale, overruled, left_out } = *labelled;
    json!({
        "labelled": pass + fail + skip,
        "pass": pass,
        "fail": fail,
        "skip": skip,
        "stale": stale,
        "overruled": overruled,
        "left_out": left_out,
    })
}

pub fn export_text(count: usize, path: &Path) -> String {
    let path = escape::line(&path.to_string_lossy());
    format!("Exported {} to {path}.\n", words::count(count, "label"))
}

pub fn export_json(count: usize, path: &Path) -> Json {
    json!({"exported": count, "file": path.to_string_lossy()})
}
