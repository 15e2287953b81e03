//! The list of a store's runs.

use runsayer_store::{Entry, Label, Mark};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use crate::{escape, words};

/// Each row is built as it is written, since a store may hold very many.
pub fn json(entries: &[Entry]) -> impl Serialize {
    struct Rows<'e>(&'e [Entry]);
    impl Serialize for Rows<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self.0.iter().map(entry_json))
        }
    }
    Rows(entries)
}

/// `label` is a verdict that counts. A stale one is under `stale`.
pub fn entry_json(entry: &Entry) -> Json {
    let label = entry.label.any();
    json!({
        "run": entry.name,
        "complete": entry.complete,
        "label": entry.verdict(),
        "skipped": has_mark(entry, Mark::Skip),
        "stale": entry.label.stale().map(|label| label.mark.name()),
        "origin": label.map(|label| label.origin.name()),
        "by": label.and_then(|label| label.by.as_ref()),
        "note": label.and_then(|label| label.note.as_ref()),
        "ended": ending(entry),
    })
}

/// An old run's ending must not pass for today's.
fn ending(entry: &Entry) -> String {
    match entry {
        Entry { is_gone: true, .. } => "gone".into(),
        Entry { is_unreached: true, .. } => "not reached".into(),
        _ => words::exit(entry.exit),
    }
}

pub fn text(entries: &[Entry]) -> String {
    let ended = |entry: &Entry| ending(entry) + if entry.complete { "" } else { ", incomplete" };
    let names = entries.iter().map(|entry| escape::line(&entry.name).chars().count());
    let names = names.max().unwrap_or(0).clamp(3, 70);
    let endings = entries.iter().map(|entry| ended(entry).len()).max().unwrap_or(0).max(5);
    let mut text = format!("{:names$}  {:endings$}  LABEL\n", "RUN", "ENDED");
    for entry in entries {
        let label = entry.label.any().map_or("-".into(), |_| words::standing(&entry.label));
        text +=
            &format!("{:names$}  {:endings$}  {label}\n", escape::line(&entry.name), ended(entry));
    }
    format!("{text}\n{}: {}\n", words::count(entries.len(), "run"), label_tally(entries))
}

/// As in `3 pass, 1 fail, 20 unlabelled`.
pub fn label_tally(entries: &[Entry]) -> String {
    let marked = |mark| entries.iter().filter(|entry| has_mark(entry, mark)).count();
    let tally = words::tally([
        (marked(Mark::Pass), "pass"),
        (marked(Mark::Fail), "fail"),
        (marked(Mark::Skip), "skipped"),
        (entries.iter().filter(|entry| entry.label.stale().is_some()).count(), "stale"),
        (entries.iter().filter(|entry| entry.label.any().is_none()).count(), "unlabelled"),
    ]);
    match entries.iter().filter(|entry| entry.is_unreached && !entry.is_gone).count() {
        0 => tally,
        runs => {
            format!("{tally}; the latest recording failed before {} of them", words::grouped(runs))
        }
    }
}

pub(crate) fn has_mark(entry: &Entry, wanted: Mark) -> bool {
    matches!(entry.label.current(), Some(Label { mark, .. }) if *mark == wanted)
}
