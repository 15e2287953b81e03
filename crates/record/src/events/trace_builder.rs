//! Joins what the processes of one run recorded into its trace.

use std::collections::BTreeSet;

use runsayer_trace::decode::Malformed;
use runsayer_trace::{
    Digest, Event, Frame, FrameId, Range, SiteKind, SiteRef, Summary, SummaryId, Trace, Units,
    ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::process_trace::{ProcessTrace, SampleCapacity};

/// A trace that the work of further processes can be added to.
pub struct TraceBuilder {
    room: SampleCapacity,
    pub trace: Trace,
    summary_ids: FxHashMap<SiteRef, SummaryId>,
    value_ids: FxHashMap<Digest, ValueId>,
    threads: u32,
    /// Why the trace lacks something that it should have.
    pub damage: Option<String>,
    /// Their code ran in a process that had outlived its test or fixture.
    pub unrecorded_files: BTreeSet<String>,
}

impl TraceBuilder {
    pub fn new(room: SampleCapacity) -> Self {
        let (trace, summary_ids, value_ids, unrecorded_files) = Default::default();
        Self { room, trace, summary_ids, value_ids, threads: 0, damage: None, unrecorded_files }
    }

    pub(super) fn add(&mut self, part: ProcessTrace, units: &Units) {
        let start = self.trace.events.len() as u32;
        let has_room = self.room.take(0);
        let mut summary_ids = Vec::with_capacity(part.tallies.len());
        for mut summary in (0..part.tallies.len()).map(|number| part.summary(number)) {
            if !units.has_site(summary.site) {
                self.damage = Some(Malformed.to_string());
            }
            summary_ids.push((units.has_site(summary.site) && summary.total() > 0).then(|| {
                let gap = if has_room { summary.sampled_from } else { Some(0) };
                // A loop's own site is only ever counted.
                let has_events = units.site(summary.site).kind != SiteKind::Loop;
                summary.sampled_from = gap.filter(|_| has_events).map(|gap| start + gap);
                self.add_summary(summary)
            }));
        }
        if has_room {
            self.add_sample(part, &summary_ids, units);
        }
    }

    /// Who made a call that is a run is no part of it, and nor is who runs the tasks that it starts.
    pub(super) fn forget_outer_callers(&mut self, units: &Units) {
        let own = FxHashSet::from_iter(self.trace.functions(units));
        for (number, frame) in self.trace.frames.iter_mut().enumerate() {
            frame.caller.take_if(|caller| number == 0 || !own.contains(caller));
        }
    }

    /// Cut down to what each test that shares this work gets.
    pub(super) fn for_sharing(mut self) -> Self {
        let Trace { summaries, events, frames, values, .. } = &mut self.trace;
        let cut = self.room.shared_events;
        if events.len() <= cut {
            return self;
        }
        let later = events.split_off(cut);
        for summary in summaries.iter_mut() {
            summary.sampled_from = summary.sampled_from.map(|gap| gap.min(cut as u32));
        }
        // Frames are numbered as they come, so those of the first events are the first.
        let last_frame = events.iter().filter_map(|event| event.frame).max();
        frames.truncate(last_frame.map_or(0, |id| id.0 as usize + 1));
        // A call that has begun keeps its last two events: its result, and its end.
        let mut room = vec![2_u8; frames.len()];
        for event in later.into_iter().rev() {
            summaries[event.site.0 as usize].sampled_from.get_or_insert(cut as u32);
            if let Some(room @ 1..) = event.frame.and_then(|id| room.get_mut(id.0 as usize)) {
                *room -= 1;
                events.push(event);
            }
        }
        events[cut..].reverse();

        let (all_values, mut new_ids) = (std::mem::take(values), FxHashMap::default());
        for id in events.iter_mut().filter_map(|event| event.value.as_mut()) {
            *id = *new_ids.entry(*id).or_insert_with(|| {
                values.push(all_values[id.0 as usize].clone());
                ValueId(values.len() as u32 - 1)
            });
        }
        let renumbered = |(digest, id)| Some((digest, *new_ids.get(&id)?));
        self.value_ids = self.value_ids.into_iter().filter_map(renumbered).collect();
        events.shrink_to_fit();
        frames.shrink_to_fit();
        self
    }

    /// As if this shared work had been done first, by the same threads.
    pub fn after<'e>(self, earlier: impl Iterator<Item = &'e Self>) -> Self {
        let mut earlier = earlier.peekable();
        if earlier.peek().is_none() {
            return self;
        }
        let mut joined = Self::new(self.room);
        earlier.for_each(|work| joined.append(work));
        joined.append(&self);
        joined
    }

    fn append(&mut self, other: &Self) {
        let (start, first_frame) = (self.trace.events.len() as u32, self.trace.frames.len() as u32);
        let summary_ids = other.trace.summaries.iter().map(|summary| {
            let sampled_from = summary.sampled_from.map(|gap| start + gap);
            self.add_summary(Summary { sampled_from, ..summary.clone() })
        });
        let summary_ids: Vec<_> = summary_ids.collect();

        let mut digests = Vec::from_iter(&other.value_ids);
        digests.sort_unstable_by_key(|&(_, id)| id);
        let value_ids = digests.into_iter().map(|(&digest, &id)| {
            *self.value_ids.entry(digest).or_insert_with(|| {
                self.trace.values.push(other.trace.value(id).clone());
                ValueId(self.trace.values.len() as u32 - 1)
            })
        });
        let value_ids: Vec<_> = value_ids.collect();

        let renumbered = |frame: Option<FrameId>| frame.map(|id| FrameId(first_frame + id.0));
        let with_new_parent = |&frame: &Frame| Frame { parent: renumbered(frame.parent), ..frame };
        self.trace.frames.extend(other.trace.frames.iter().map(with_new_parent));
        self.trace.events.extend(other.trace.events.iter().map(|event| Event {
            site: summary_ids[event.site.0 as usize],
            outcome: event.outcome,
            frame: renumbered(event.frame),
            value: event.value.map(|id| value_ids[id.0 as usize]),
        }));
        self.damage = self.damage.take().or_else(|| other.damage.clone());
    }

    fn add_summary(&mut self, summary: Summary) -> SummaryId {
        let next = SummaryId(self.trace.summaries.len() as u32);
        let id = *self.summary_ids.entry(summary.site).or_insert(next);
        match self.trace.summaries.get_mut(id.0 as usize) {
            None => self.trace.summaries.push(summary),
            Some(earlier) => {
                for (count, more) in earlier.counts.iter_mut().zip(summary.counts) {
                    *count = count.saturating_add(more);
                }
                earlier.flags = earlier.flags.with(summary.flags);
                earlier.numbers = Range::join(earlier.numbers, summary.numbers);
                earlier.lengths = Range::join(earlier.lengths, summary.lengths);
                earlier.sampled_from = earlier.sampled_from.or(summary.sampled_from);
            }
        }
        id
    }

    fn add_sample(&mut self, part: ProcessTrace, summary_ids: &[Option<SummaryId>], units: &Units) {
        let mut value_ids = Vec::with_capacity(part.values.len());
        for known in part.values {
            value_ids.push(*self.value_ids.entry(known.digest).or_insert_with(|| {
                self.room.take(known.bytes);
                self.trace.values.push(known.value);
                ValueId(self.trace.values.len() as u32 - 1)
            }));
        }

        let (first_frame, first_thread) = (self.trace.frames.len() as u32, self.threads);
        let renumbered = |frame: Option<FrameId>| frame.map(|id| FrameId(first_frame + id.0));
        self.trace.frames.reserve(part.frames.len());
        for frame in part.frames {
            let thread = first_thread.saturating_add(frame.thread);
            self.threads = self.threads.max(thread.saturating_add(1));
            let caller = frame.caller.filter(|&caller| units.has_function(caller));
            self.trace.frames.push(Frame { thread, caller, parent: renumbered(frame.parent) });
        }

        self.room.events = self.room.events.saturating_sub(part.events.len());
        self.trace.events.reserve(part.events.len());
        self.trace.events.extend(part.events.into_iter().filter_map(|event| {
            Some(Event {
                site: (*summary_ids.get(event.site.0 as usize)?)?,
                outcome: event.outcome,
                frame: renumbered(event.frame),
                value: event.value.map(|id| value_ids[id.0 as usize]),
            })
        }));
    }
}
