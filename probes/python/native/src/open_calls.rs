//! The calls or requests that may become runs. Each has tallies and a sample of its own.
//!
//! A plain call has its thread. Any other is named by a context variable, so that tasks follow the
//! call that made them. Nothing here runs Python code.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::mem::take;
use std::ops::Range;
use std::ptr::{self, NonNull};

use runsayer_wire::call_stream::{
    INPUT, INPUT_AFTERWARDS, LATE_INPUT, RESULT, STDERR, STDOUT, YIELDED,
};
use runsayer_wire::{
    AtomicTally, Encode, MAX_RECORD_BYTES, PartSampler, SampleDecision, SendRecords, SiteTally,
    call_end, error_feature, hash, record,
};

use crate::api::{self, Object, Owned};
use crate::frames::{AddressHasher, ByAddress, NumberedFrames};
use crate::values;

/// Its tallies lie in blocks of at least this many, which never move.
const TALLIES_IN_A_BLOCK: usize = 64;

/// Numbers the calls of a process from 1.
pub type CallId = u32;

thread_local! {
    /// It counts while that call is open, unless the context variable names another.
    pub static CALL_OF_THIS_THREAD: Cell<CallId> = const { Cell::new(0) };
}

type ByNumber<T> = HashMap<usize, T, BuildHasherDefault<AddressHasher>>;

/// The tallies of one site object, good for one epoch or one call.
pub struct HeldTallies {
    pub epoch: u32,
    pub first: NonNull<AtomicTally>,
}

impl HeldTallies {
    pub const NONE: Self = Self { epoch: 0, first: NonNull::dangling() };
}

/// Part of the sample of a call that will probably be left out.
enum HeldRecord {
    /// Among the call's held bytes.
    Written(Range<usize>),
    /// Its value cannot change, and so is written only if the call is kept.
    Event { tally: NonNull<AtomicTally>, outcome: u8, count: u64, frame: u32, value: Option<Owned> },
}

#[derive(Default)]
pub struct OpenCall {
    pub id: CallId,
    /// Otherwise it is only counted.
    pub is_watched: bool,
    /// Its events are sent as they come, so that they survive its process.
    is_live: bool,
    held: Vec<HeldRecord>,
    held_bytes: Vec<u8>,
    bytes: usize,
    tallies: Vec<Vec<SiteTally>>,
    /// By the address of a site's [`HeldTallies`], which another call has taken over.
    displaced: ByNumber<NonNull<AtomicTally>>,
    /// While another call is at hand.
    frames: NumberedFrames,
    input: Vec<u8>,
    input_hash: u64,
    /// `sys.stdout` and `sys.stderr` on entry, and what was written to each.
    pub streams: [Option<Object>; 2],
    pub printed: [Vec<u8>; 2],
    pub yielded: Vec<u8>,
    /// The function's own frame. A request has none.
    pub frame: Option<Object>,
    /// The call whose code has resumed this generator, or 0.
    pub resumer: CallId,
    pub values: CallValues,
}

/// Dropping these may run the program's code.
#[derive(Default)]
pub struct CallValues {
    /// Unless none of them can change.
    pub arguments: Vec<Owned>,
    /// One of [`call_end`], with the result or the exception.
    pub outcome: Option<(u8, Owned)>,
}

/// How a call ended, as JSON.
pub struct CallEnding<'e> {
    /// One of [`call_end`].
    pub how: u8,
    pub result: &'e [u8],
    pub late_input: &'e [u8],
    pub input_afterwards: &'e [u8],
}

pub struct OpenCalls {
    /// None unless calls become runs.
    pub variable: Option<Object>,
    pub is_variable_set: bool,
    /// Greenlets share a thread, so that even a plain call needs the variable.
    pub has_greenlets: bool,
    limit: u64,
    pub sampler: PartSampler,
    latest: CallId,
    /// The one that the latest event belonged to.
    pub at_hand: Option<Box<OpenCall>>,
    others: ByNumber<Box<OpenCall>>,
    others_by_frame: ByAddress<CallId>,
    /// One that has ended, for its buffers.
    spare: Option<Box<OpenCall>>,
}

impl OpenCall {
    fn allocate(&mut self, unit: u64, site: u32, count: u32) -> NonNull<AtomicTally> {
        let room = |block: &Vec<_>| block.capacity() - block.len();
        if self.tallies.last().is_none_or(|block| room(block) < count as usize) {
            let size = TALLIES_IN_A_BLOCK << self.tallies.len();
            self.tallies.push(Vec::with_capacity(size.max(count as usize)));
        }
        let block = self.tallies.last_mut().expect("one was just added");
        let first = block.len();
        block.extend((site..site + count).map(|site| SiteTally::new(unit, site)));
        NonNull::new(block.as_mut_ptr().wrapping_add(first)).expect("it was allocated").cast()
    }

    pub fn number_of(&self, tally: NonNull<AtomicTally>) -> usize {
        let mut earlier = 0;
        for block in &self.tallies {
            let offset = tally.addr().get().wrapping_sub(block.as_ptr().addr());
            if offset < size_of_val(&block[..]) {
                return earlier + offset / size_of::<SiteTally>();
            }
            earlier += block.len();
        }
        earlier
    }

    /// Takes the record, unless it is to be sent at once.
    #[inline]
    pub fn hold(&mut self, record: &mut Vec<u8>) {
        self.bytes += record.len();
        if !self.is_live && !record.is_empty() {
            let start = self.held_bytes.len();
            self.held_bytes.append(record);
            self.held.push(HeldRecord::Written(start..self.held_bytes.len()));
        }
    }

    /// Takes the event, unless it is to be written at once.
    #[inline(always)]
    pub fn hold_event(
        &mut self,
        tally: &AtomicTally,
        outcome: usize,
        frame: u32,
        value: Option<Object>,
    ) -> bool {
        let takes = !self.is_live && value.is_none_or(is_constant);
        if takes {
            let (count, value) = (tally.total(outcome), value.map(Owned::of));
            self.held.push(HeldRecord::Event {
                tally: tally.into(),
                outcome: outcome as u8,
                count,
                frame,
                value,
            });
        }
        takes
    }

    fn write_held(&self, held: &HeldRecord, out: &mut Vec<u8>) {
        match *held {
            HeldRecord::Written(ref range) => {
                out.extend_from_slice(&self.held_bytes[range.clone()])
            }
            HeldRecord::Event { tally, outcome, count, frame, ref value } => {
                out.event(self.number_of(tally), outcome, count, frame);
                value.iter().for_each(|value| values::write(out, **value));
            }
        }
    }

    fn clear(&mut self) {
        self.tallies.truncate(1);
        self.tallies.iter_mut().for_each(Vec::clear);
        self.displaced.clear();
        self.held.clear();
        let [stdout, stderr] = &mut self.printed;
        for buffer in [&mut self.held_bytes, &mut self.input, &mut self.yielded, stdout, stderr] {
            buffer.clear();
            buffer.shrink_to(MAX_RECORD_BYTES);
        }
        (self.bytes, self.frame, self.resumer) = (0, None, 0);
    }
}

/// Of a call, from the hash of its input, its ending and its streams.
#[inline]
pub fn digest_of(input: u64, how: u8, streams: &[(u8, &[u8])]) -> u64 {
    let filled = streams.iter().filter(|(_, bytes)| !bytes.is_empty());
    filled.fold(input ^ u64::from(how), |digest, &(stream, bytes)| {
        hash(digest.wrapping_add(stream.into()), bytes)
    })
}

/// It cannot change, and freeing it runs no code.
#[inline(always)]
pub fn is_constant(value: Object) -> bool {
    let kinds = [&api::PyLong_Type, &api::PyFloat_Type, &api::PyUnicode_Type, &api::PyBool_Type];
    kinds.iter().any(|kind| value.kind().is(kind)) || value == Object::none()
}

impl OpenCalls {
    pub const fn new() -> Self {
        Self {
            variable: None,
            is_variable_set: false,
            has_greenlets: false,
            limit: 0,
            sampler: PartSampler::new(0),
            latest: 0,
            at_hand: None,
            others: HashMap::with_hasher(BuildHasherDefault::new()),
            others_by_frame: HashMap::with_hasher(BuildHasherDefault::new()),
            spare: None,
        }
    }

    pub fn turn_on(&mut self, variable: Object, limit: u64) {
        (self.variable, self.limit, self.sampler) =
            (Some(variable), limit, PartSampler::new(limit));
    }

    /// A forked child has no part in its parent's calls.
    pub fn forget(&mut self) {
        let Self { variable, has_greenlets, limit, latest, .. } = *self;
        let own = Self {
            variable,
            has_greenlets,
            limit,
            latest,
            sampler: PartSampler::new(limit),
            ..Self::new()
        };
        std::mem::forget(std::mem::replace(self, own));
    }

    /// The open call that the running code belongs to.
    #[inline]
    pub fn in_context(&self) -> Option<CallId> {
        if self.at_hand.is_none() && self.others.is_empty() {
            return None;
        }
        let is_open =
            |&id: &CallId| self.is_at_hand(id) || self.others.contains_key(&(id as usize));
        let in_variable = self.variable.filter(|_| self.is_variable_set).and_then(|variable| {
            let mut value = None;
            api::PyContextVar_Get(variable, None, &mut value);
            Some(api::PyLong_AsLong(*Owned::new(value)?) as CallId)
        });
        in_variable.filter(is_open).or_else(|| Some(CALL_OF_THIS_THREAD.get()).filter(is_open))
    }

    #[inline]
    fn is_at_hand(&self, id: CallId) -> bool {
        self.at_hand.as_ref().is_some_and(|call| call.id == id)
    }

    /// The call whose function runs in this frame.
    pub fn of_frame(&self, frame: Object) -> Option<CallId> {
        let at_hand = self.at_hand.as_ref().filter(|call| call.frame == Some(frame));
        at_hand.map(|call| call.id).or_else(|| self.others_by_frame.get(&frame).copied())
    }

    pub fn get(&mut self, id: CallId) -> Option<&mut OpenCall> {
        let at_hand = self.at_hand.as_deref_mut().filter(|call| call.id == id);
        at_hand.or_else(|| self.others.get_mut(&(id as usize)).map(Box::as_mut))
    }
}

/// What a probe's state does with its calls.
pub trait RecordCalls: SendRecords {
    /// The calls, and the frames of the one at hand.
    fn calls(&mut self) -> (&mut OpenCalls, &mut NumberedFrames);

    fn put_at_hand(&mut self, mut call: Box<OpenCall>) {
        let ((calls, frames), id) = (self.calls(), call.id);
        if let Some(mut other) = calls.at_hand.take() {
            other.frames = take(frames);
            calls.others_by_frame.extend(other.frame.map(|frame| (frame, other.id)));
            calls.others.insert(other.id as usize, other);
        }
        if !call.frames.is_empty() {
            *frames = take(&mut call.frames);
        }
        calls.at_hand = Some(call);
        self.record().push(record::CALL);
        self.record().varint(id.into());
        self.send_at_once();
    }

    #[inline]
    fn switch_to(&mut self, id: CallId) -> Option<()> {
        let (calls, _) = self.calls();
        if !calls.is_at_hand(id) {
            let call = calls.others.remove(&(id as usize))?;
            call.frame.iter().for_each(|frame| _ = calls.others_by_frame.remove(frame));
            self.put_at_hand(call);
        }
        Some(())
    }

    /// Without an input, the call is only counted.
    fn open_call(&mut self, input: Option<&[u8]>) -> Option<&mut OpenCall> {
        let (calls, _) = self.calls();
        // The last number stands for no call.
        calls.latest = Some(calls.latest + 1).filter(|&id| id < CallId::MAX)?;
        let mut call = calls.spare.take().unwrap_or_default();
        (call.id, call.is_watched) = (calls.latest, input.is_some());
        let input = input.unwrap_or_default();
        call.input.extend_from_slice(input);
        call.input_hash = hash(0, input);
        call.is_live = calls.sampler.expects(call.input_hash);
        self.put_at_hand(call);
        self.send_call_stream(INPUT, input);
        self.calls().0.at_hand.as_deref_mut()
    }

    /// Gives a site the tallies of the call that the running code belongs to.
    #[inline]
    fn hold_tallies(
        &mut self,
        held: &mut HeldTallies,
        (unit, site, count): (u64, u32, u32),
    ) -> Option<()> {
        let id = self.calls().0.in_context()?;
        self.switch_to(id)?;
        let (calls, _) = self.calls();
        let call = calls.at_hand.as_mut().filter(|call| call.is_watched)?;
        if held.epoch == id {
            return Some(());
        }
        let address = ptr::from_ref(held).addr();
        if let Some(other) = calls.others.get_mut(&(held.epoch as usize)) {
            other.displaced.insert(address, held.first);
        }
        if !call.displaced.is_empty()
            && let Some(&first) = call.displaced.get(&address)
        {
            *held = HeldTallies { epoch: id, first };
            return Some(());
        }
        *held = HeldTallies { epoch: id, first: call.allocate(unit, site, count) };
        if call.is_live {
            self.record().push(record::CALL_SITES);
            [unit, site.into(), count.into()]
                .into_iter()
                .for_each(|part| self.record().varint(part));
            self.send_at_once();
        }
        Some(())
    }

    /// Its values must have been taken.
    fn close_call(&mut self, id: CallId, ending: &CallEnding) -> Option<()> {
        self.switch_to(id)?;
        let (calls, frames) = self.calls();
        frames.start_afresh();
        let mut call = calls.at_hand.take()?;
        let afterwards = Some(ending.input_afterwards).filter(|&now| now != call.input);
        let [stdout, stderr] = &call.printed;
        let streams = [
            (LATE_INPUT, ending.late_input),
            (INPUT_AFTERWARDS, afterwards.unwrap_or_default()),
            (RESULT, ending.result),
            (YIELDED, &call.yielded),
            (STDOUT, stdout),
        ];
        let input =
            if ending.late_input.is_empty() { call.input_hash } else { hash(0, ending.late_input) };
        let filled = || streams.iter().filter(|(_, bytes)| !bytes.is_empty());
        let digest = digest_of(input, ending.how, &streams);
        let read = call.input.len() + filled().map(|(_, bytes)| bytes.len()).sum::<usize>();
        calls.sampler.spend(read);
        let error = (ending.how == call_end::RAISED).then(|| error_feature(ending.result));
        let features = call.tallies.iter().flatten().map(SiteTally::feature).chain(error);
        match call
            .is_watched
            .then(|| calls.sampler.decide(input, digest, read + call.bytes, features))
        {
            Some(SampleDecision::Keep) => {
                for held in &call.held {
                    call.write_held(held, self.record());
                    self.send_at_once();
                }
                call.tallies.iter().flatten().for_each(|tally| self.send_tally(tally));
                filled().for_each(|&(stream, bytes)| self.send_call_stream(stream, bytes));
                self.send_call_stream(STDERR, stderr);
                self.send_call_end(ending.how, digest);
            }
            Some(SampleDecision::Repeat) => self.send_call_end(call_end::REPEATED, digest),
            _ => self.send_call_end(call_end::LEFT_OUT, 1),
        }
        call.clear();
        self.calls().0.spare = Some(call);
        Some(())
    }
}
