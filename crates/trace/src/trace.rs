//! A trace: a summary of every site and a sample of the events, with the calls and lines in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{FunctionRef, KeptKinds, Outcome, SiteKind, SiteRef, Summary, UnitId, Units, Value};

/// What the program did in one run.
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
    pub kept: KeptKinds,
}

/// One observation at a site.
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

/// One call in a trace's sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Call<'t> {
    pub frame: FrameId,
    pub caller: Option<FunctionRef>,
    pub callee: FunctionRef,
    /// In the order of the parameters; each site's text is the parameter's name.
    pub arguments: Vec<(SiteRef, &'t Value)>,
    pub ending: Ending<'t>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending<'t> {
    Returned(&'t Value),
    Raised(&'t Value),
    /// It ended without a result, as a generator does when it is closed.
    Abandoned,
    /// The run ended first.
    Unfinished,
}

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
        for summary in self.summaries.iter().filter(|_| self.kept.has(KeptKinds::BRANCHES)) {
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

    /// The sampled calls as they return, then the unfinished ones, innermost first.
    pub fn calls(&self, units: &Units) -> Vec<Call<'_>> {
        let mut open = BTreeMap::<FrameId, Call>::new();
        let mut calls = Vec::new();
        for event in &self.events {
            let Some(frame) = event.frame else { continue };
            let site = self.summary(event.site).site;
            match (units.site(site).kind, event.value.map(|id| self.value(id))) {
                (SiteKind::Function, _) if event.outcome == Outcome::CALLED => {
                    let call = Call {
                        frame,
                        caller: self.frame(frame).caller,
                        callee: units.function_of(site),
                        arguments: Vec::new(),
                        ending: Ending::Abandoned,
                    };
                    open.insert(frame, call);
                }
                (SiteKind::Function, _) => calls.extend(open.remove(&frame)),
                (kind, Some(value)) => match (kind, open.get_mut(&frame)) {
                    (SiteKind::Argument, Some(call)) => call.arguments.push((site, value)),
                    (SiteKind::Return, Some(call)) => call.ending = Ending::Returned(value),
                    (SiteKind::Raise, Some(call)) => call.ending = Ending::Raised(value),
                    _ => {}
                },
                (_, None) => {}
            }
        }
        let unfinished = open.into_values().rev();
        calls.extend(unfinished.map(|call| Call { ending: Ending::Unfinished, ..call }));
        calls
    }

    /// Takes out the kinds of observation that are not to be kept.
    /// A site whose values go keeps its counts, since lines follow from those.
    pub fn prune(&mut self, keep: KeptKinds, units: &Units) {
        if keep == KeptKinds::ALL {
            return;
        }
        self.kept = keep;
        let kind = |summary: &Summary| KeptKinds::of(units.site(summary.site).kind);
        let has_events: Vec<_> =
            self.summaries.iter().map(|summary| keep.has(kind(summary))).collect();
        self.retain_events(&has_events);
        for summary in self.summaries.iter_mut().filter(|summary| !keep.has(kind(summary))) {
            let Summary { site, counts, sampled_from, .. } = *summary;
            *summary = Summary { counts, sampled_from, ..Summary::new(site) };
        }
        if !keep.has(KeptKinds::BRANCHES) {
            self.retain_summaries(|summary| kind(summary) != KeptKinds::BRANCHES);
        }
        self.drop_unused_values();
    }

    /// `has_events` is by summary. Each summary still says from where its events are missing.
    fn retain_events(&mut self, has_events: &[bool]) {
        let stays = |event: &Event| has_events[event.site.0 as usize];
        let mut new_positions = Vec::with_capacity(self.events.len());
        let mut length = 0;
        for (position, event) in (0..).zip(&self.events) {
            new_positions.push(length);
            if stays(event) {
                length += 1;
            } else {
                let gap = &mut self.summaries[event.site.0 as usize].sampled_from;
                *gap = Some(gap.unwrap_or(position).min(position));
            }
        }
        for gap in self.summaries.iter_mut().filter_map(|summary| summary.sampled_from.as_mut()) {
            *gap = new_positions.get(*gap as usize).copied().unwrap_or(length);
        }
        self.events.retain(stays);
    }

    /// The summaries that go must have no events.
    fn retain_summaries(&mut self, stays: impl Fn(&Summary) -> bool) {
        let mut new_ids = Vec::with_capacity(self.summaries.len());
        for summary in std::mem::take(&mut self.summaries) {
            new_ids.push(SummaryId(self.summaries.len() as u32));
            self.summaries.extend(Some(summary).filter(&stays));
        }
        self.events.iter_mut().for_each(|event| event.site = new_ids[event.site.0 as usize]);
    }

    pub(crate) fn drop_unused_values(&mut self) {
        let mut old = std::mem::take(&mut self.values);
        let mut new_ids = vec![None; old.len()];
        for id in self.events.iter_mut().filter_map(|event| event.value.as_mut()) {
            let index = id.0 as usize;
            *id = *new_ids[index].get_or_insert_with(|| {
                self.values.push(std::mem::replace(&mut old[index], Value::Null));
                ValueId(self.values.len() as u32 - 1)
            });
        }
    }
}
