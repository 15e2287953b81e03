//! What one process has recorded since its tallies last started afresh.

use runsayer_trace::decode::{Malformed, decode_value};
use runsayer_trace::{
    Digest, Event, Flags, Frame, FrameId, FunctionRef, Outcome, Range, SiteRef, Summary, SummaryId,
    UnitId, Value, ValueId,
};
use runsayer_wire::{MAX_TALLIES, SiteTally};
use rustc_hash::FxHashMap;

/// How much more a sample may grow. The summaries stay exact when it is full.
#[derive(Clone, Copy)]
pub struct SampleCapacity {
    pub(super) events: usize,
    value_bytes: usize,
    /// Work that tests share is copied into each of their runs, with about this much of its sample.
    pub(super) shared_events: usize,
}

impl SampleCapacity {
    pub fn new(exact: bool) -> Self {
        if exact {
            Self { events: 20_000_000, value_bytes: 256 << 20, shared_events: usize::MAX }
        } else {
            Self { events: 500_000, value_bytes: 12 << 20, shared_events: 2_000 }
        }
    }

    /// Once this has said no, it always does.
    pub(super) fn take(&mut self, value_bytes: usize) -> bool {
        let has_room = self.events > 0 && self.value_bytes > 0;
        self.events = self.events.saturating_sub(usize::from(value_bytes == 0));
        self.value_bytes = self.value_bytes.saturating_sub(value_bytes);
        has_room
    }
}

/// Its events name tallies, where a trace's name summaries.
pub struct ProcessTrace {
    room: SampleCapacity,
    pub events: Vec<Event>,
    pub frames: Vec<Frame>,
    pub values: Vec<InternedValue>,
    value_ids: FxHashMap<Digest, ValueId>,
    sampled: Vec<SiteSample>,
    pub tallies: Vec<SiteTally>,
    /// Empty ones, in the place of tallies that may never come.
    pub declared: Vec<SiteTally>,
}

pub struct InternedValue {
    pub digest: Digest,
    pub bytes: usize,
    pub value: Value,
    flags: Flags,
    number: Option<f64>,
}

/// What the sample has shown of one tally's site.
#[derive(Clone, Default)]
struct SiteSample {
    /// By outcome: how many came with none missing, and the position after the last of those.
    unbroken: [(u64, u32); Outcome::COUNT],
    /// By outcome: the count at its latest event.
    latest: [u64; Outcome::COUNT],
    flags: Flags,
    numbers: Option<Range>,
    lengths: Option<Range>,
}

impl ProcessTrace {
    pub fn new(room: SampleCapacity) -> Self {
        let (events, frames, values, value_ids, sampled, tallies, declared) = Default::default();
        Self { room, events, frames, values, value_ids, sampled, tallies, declared }
    }

    pub fn add_tally(&mut self, tally: SiteTally) -> Result<(), Malformed> {
        self.tallies.push(tally);
        if self.tallies.len() <= MAX_TALLIES { Ok(()) } else { Err(Malformed) }
    }

    pub fn declare(&mut self, unit: u64, site: u32, count: u32) -> Result<(), Malformed> {
        if self.declared.len() + count as usize > MAX_TALLIES {
            return Err(Malformed);
        }
        let sites = site..site.saturating_add(count);
        self.declared.extend(sites.map(|site| SiteTally::new(unit, site)));
        Ok(())
    }

    /// Gives the declared tallies the counts that their events have shown.
    pub fn count_from_sample(&mut self) {
        if !self.declared.is_empty() {
            let counted = |(&tally, sampled): (&SiteTally, &SiteSample)| SiteTally {
                counts: sampled.latest,
                ..tally
            };
            self.tallies = self.declared.iter().zip(&self.sampled).map(counted).collect();
        }
    }

    fn frame_id(&self, number: u32) -> Result<Option<FrameId>, Malformed> {
        let is_known = number as usize <= self.frames.len();
        if is_known { Ok(number.checked_sub(1).map(FrameId)) } else { Err(Malformed) }
    }

    pub fn add_frame(
        &mut self,
        thread: u32,
        parent: u32,
        caller: Option<FunctionRef>,
    ) -> Result<(), Malformed> {
        if self.room.take(0) {
            self.frames.push(Frame { thread, caller, parent: self.frame_id(parent)? });
        }
        Ok(())
    }

    pub fn add_event(
        &mut self,
        tally: u32,
        (outcome, count): (Outcome, u64),
        frame: u32,
        value: &[u8],
    ) -> Result<(), Malformed> {
        if !self.room.take(0) {
            return Ok(());
        }
        if tally as usize >= MAX_TALLIES {
            return Err(Malformed);
        }
        let value = (!value.is_empty()).then(|| self.intern(value)).transpose()?;
        let frame = self.frame_id(frame)?;
        self.events.push(Event { site: SummaryId(tally), outcome, frame, value });

        if self.sampled.len() <= tally as usize {
            self.sampled.resize(tally as usize + 1, SiteSample::default());
        }
        let sampled = &mut self.sampled[tally as usize];
        sampled.latest[usize::from(outcome.0)] = count;
        let unbroken = &mut sampled.unbroken[usize::from(outcome.0)];
        if unbroken.0 + 1 == count {
            *unbroken = (count, self.events.len() as u32);
        }
        if let Some(known) = value.map(|id| &self.values[id.0 as usize]) {
            sampled.flags = sampled.flags.with(known.flags);
            sampled.numbers = Range::join(sampled.numbers, known.number.map(Range::of));
            let length = known.value.length().map(|length| Range::of(length as f64));
            sampled.lengths = Range::join(sampled.lengths, length);
        }
        Ok(())
    }

    fn intern(&mut self, bytes: &[u8]) -> Result<ValueId, Malformed> {
        let digest = Digest::of(bytes);
        if let Some(&id) = self.value_ids.get(&digest) {
            return Ok(id);
        }
        let (id, value) = (ValueId(self.values.len() as u32), decode_value(bytes)?);
        self.room.take(bytes.len());
        let (flags, number) = (Flags::of(&value), value.number().filter(|number| !number.is_nan()));
        self.values.push(InternedValue { digest, bytes: bytes.len(), value, flags, number });
        self.value_ids.insert(digest, id);
        Ok(id)
    }

    /// The tally, with what only the sample could tell: first values, and those costly to look at.
    pub fn summary(&self, number: usize) -> Summary {
        let tally = &self.tallies[number];
        let sampled = self.sampled.get(number).cloned().unwrap_or_default();
        let exact = |min: f64, max: f64, last: f64| {
            (min <= max && !last.is_nan()).then_some(Range { min, max, first: last, last })
        };
        let lengths = exact(tally.shortest as f64, tally.longest as f64, tally.last_length as f64);
        let broken = sampled.unbroken.iter().zip(tally.counts).filter(|(seen, all)| seen.0 < *all);
        Summary {
            site: SiteRef { unit: UnitId(Digest(tally.unit)), index: tally.site },
            counts: tally.counts,
            flags: Flags(tally.flags).with(sampled.flags),
            numbers: Range::join(sampled.numbers, exact(tally.min, tally.max, tally.last)),
            lengths: Range::join(sampled.lengths, lengths),
            sampled_from: broken.map(|(seen, _)| seen.1).min(),
        }
    }
}
