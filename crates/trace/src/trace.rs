//! What the program did in one run: a summary of every site, and a sample of the events.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{FunctionRef, Keep, Outcome, SiteRef, Summary, UnitId, Units, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// One for each site that ran, over all the run's processes and threads.
    pub summaries: Vec<Summary>,
    /// The sample, in order; one process after another. It has the first events of every site,
    /// ever rarer later ones, and each one whose value set a new flag.
    pub events: Vec<Event>,
    pub frames: Vec<Frame>,
    /// The events' distinct values.
    pub values: Vec<Value>,
    /// Of any other kind, it says nothing: not that it never happened.
    pub kept: Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub site: SummaryId,
    pub outcome: Outcome,
    /// None when the code ran away from the call that made it, as a stored lambda does.
    pub frame: Option<FrameId>,
    pub value: Option<ValueId>,
}

/// One call of a function. Frames interleave, even on one thread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Numbered from 0 within the run, over all of its processes.
    pub thread: u32,
    /// The nearest traced function that was waiting for this one.
    pub caller: Option<FunctionRef>,
    /// The caller's frame, if it is in the sample.
    pub parent: Option<FrameId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SummaryId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ValueId(pub u32);

impl Trace {
    pub fn summary(&self, id: SummaryId) -> &Summary {
        &self.summaries[id.0 as usize]
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.0 as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.summaries.is_empty()
    }

    /// The units needed to read this trace.
    pub fn units(&self) -> BTreeSet<UnitId> {
        let callers = self.frames.iter().filter_map(|frame| Some(frame.caller?.unit));
        self.summaries.iter().map(|summary| summary.site.unit).chain(callers).collect()
    }

    /// The functions in which something was observed, some of them more than once.
    pub fn functions<'t>(&'t self, units: &'t Units) -> impl Iterator<Item = FunctionRef> + 't {
        self.summaries.iter().map(|summary| units.function_of(summary.site))
    }

    /// How often each statement started. Exact, since it follows from the counters; without those
    /// of branches, it is empty.
    pub fn statements(&self, units: &Units) -> BTreeMap<SiteRef, u64> {
        let mut counts = BTreeMap::<SiteRef, u64>::new();
        for summary in self.summaries.iter().filter(|_| self.kept.has(Keep::BRANCHES)) {
            for &(outcome, index) in &units.site(summary.site).leads_to {
                if summary.count(outcome) > 0 {
                    let count = counts.entry(SiteRef { index, ..summary.site }).or_default();
                    *count = count.saturating_add(summary.count(outcome));
                }
            }
        }
        counts
    }

    /// The lines on which a statement started, by file.
    pub fn lines<'u>(&self, units: &'u Units) -> BTreeMap<&'u str, BTreeSet<u32>> {
        let mut lines = BTreeMap::<_, BTreeSet<u32>>::new();
        for statement in self.statements(units).into_keys() {
            let path = units.unit(statement.unit).path.as_str();
            lines.entry(path).or_default().insert(units.site(statement).line);
        }
        lines
    }

    /// Whether every reference in the trace points at something. Check it after reading one.
    pub fn is_consistent(&self, units: &Units) -> bool {
        let is_frame = |id: FrameId| (id.0 as usize) < self.frames.len();
        self.summaries.iter().all(|summary| units.has_site(summary.site))
            && self.frames.iter().all(|frame| {
                frame.parent.is_none_or(is_frame)
                    && frame.caller.is_none_or(|caller| units.has_function(caller))
            })
            && self.events.iter().all(|event| {
                (event.site.0 as usize) < self.summaries.len()
                    && event.frame.is_none_or(is_frame)
                    && event.value.is_none_or(|id| (id.0 as usize) < self.values.len())
            })
    }
}
