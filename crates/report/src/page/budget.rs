//! Keeps a report under its size, by leaving out the least telling runs.

use serde_json::{Map, Value as Json};

use super::{Report, document};
use crate::escape;

/// In bytes. With the findings, whose sizes are bounded, they stay below 20 MB.
pub(super) const FOR_THE_LIST: usize = 9_000_000;
const FOR_DETAILS: usize = 8_000_000;

/// What a value takes in the document.
pub(super) fn size(value: &Json) -> usize {
    let text = escape::json(value);
    text.len() + 5 * text.matches('<').count() + 1
}

#[derive(Default)]
pub(super) struct Shelf {
    /// By run.
    details: Map<String, Json>,
    comparisons: Map<String, Json>,
    bytes: usize,
}

impl Shelf {
    /// The last run may go past the budget, by no more than one pair can hold.
    pub fn has_room(&self) -> bool {
        self.bytes < FOR_DETAILS
    }

    pub fn has(&self, run: usize) -> bool {
        self.details.contains_key(&run.to_string())
    }

    pub fn add(&mut self, run: usize, details: Json) {
        if !self.has(run) {
            self.bytes += size(&details);
            self.details.insert(run.to_string(), details);
        }
    }

    pub fn add_comparison(&mut self, run: usize, comparison: Json) {
        self.bytes += size(&comparison);
        self.comparisons.insert(run.to_string(), comparison);
    }

    /// `data` lacks only the details. It lists some of so many `runs`.
    pub fn into_report(self, mut data: Json, runs: usize) -> Report {
        let (listed, detailed) = (data["runs"].as_array().map_or(0, Vec::len), self.details.len());
        data["total"] = runs.into();
        data["details"] = self.details.into();
        data["comparisons"] = self.comparisons.into();
        Report { html: document(&data, false), runs, listed, detailed }
    }
}
