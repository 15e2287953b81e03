//! What `gc` dropped, or would.

use runsayer_workflow::gc::Collected;
use serde_json::{Value, json};

use crate::words;

pub fn json(collected: &Collected) -> Value {
    json!({
        "dropped": collected.swept.replaced + collected.swept.aged,
        "replaced": collected.swept.replaced,
        "aged": collected.swept.aged,
        "bytes_before": collected.bytes_before,
        "bytes_after": collected.bytes_after,
    })
}

pub fn text(Collected { swept, bytes_before, bytes_after }: &Collected) -> String {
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
