//! The calls or requests of one process that may become runs, from their first record to their last.

use runsayer_trace::decode::Malformed;
use runsayer_trace::typed_json::{self, CHANGED, RETURNED, YIELDED};
use runsayer_trace::{Behaviour, Exit, Output, Units};
use runsayer_wire::call_stream::{
    self, INPUT, INPUT_AFTERWARDS, LATE_INPUT, RESULT, STDERR, STDOUT,
};
use runsayer_wire::{SiteTally, call_end};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::process_trace::{ProcessTrace, SampleCapacity};
use super::trace_builder::TraceBuilder;

/// Generators may be suspended in any number, and each costs memory here.
const MOST_OPEN_CALLS: usize = 1 << 20;

/// The calls that have ended since the last batch.
#[derive(Default)]
pub struct CallBatch {
    pub calls: Vec<FinishedCall>,
    /// By digest: how many more were equal to a call of this batch, or of another.
    pub repeats: FxHashMap<u64, u64>,
    pub left_out: u64,
}

impl CallBatch {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.repeats.is_empty() && self.left_out == 0
    }

    pub fn append(&mut self, mut later: Self) {
        self.calls.append(&mut later.calls);
        self.left_out += later.left_out;
        for (digest, count) in later.repeats {
            *self.repeats.entry(digest).or_default() += count;
        }
    }
}

pub struct FinishedCall {
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
    pub stderr: Output,
    /// Of its input and behaviour. None if its process ended first.
    pub digest: Option<u64>,
    /// The size of its records.
    pub bytes: usize,
    /// What it did, for the sampler.
    pub features: Vec<u64>,
    pub builder: TraceBuilder,
}

pub(super) struct OpenCall {
    token: u64,
    pub trace: ProcessTrace,
    pub bytes: usize,
    streams: [Vec<u8>; call_stream::COUNT],
}

#[derive(Default)]
pub(super) struct OpenCalls {
    /// The one that records now belong to.
    pub current: Option<Box<OpenCall>>,
    others: FxHashMap<u64, Box<OpenCall>>,
}

impl OpenCalls {
    pub fn switch_to(&mut self, token: u64, room: SampleCapacity) -> Result<(), Malformed> {
        self.others.extend(self.current.take().map(|call| (call.token, call)));
        let new = || {
            let (trace, streams) = (ProcessTrace::new(room), Default::default());
            Box::new(OpenCall { token, trace, bytes: 0, streams })
        };
        self.current = Some(self.others.remove(&token).unwrap_or_else(new));
        if self.others.len() < MOST_OPEN_CALLS { Ok(()) } else { Err(Malformed) }
    }

    pub fn add_output(&mut self, stream: usize, bytes: &[u8]) -> Result<(), Malformed> {
        let stream = &mut self.current.as_mut().ok_or(Malformed)?.streams[stream];
        if stream.len() <= Output::WHOLE_LIMIT {
            stream.extend_from_slice(bytes);
        }
        Ok(())
    }

    /// Gives the call, if it is kept.
    pub fn end(
        &mut self,
        ending: u8,
        number: u64,
        batch: &mut CallBatch,
    ) -> Result<Option<Box<OpenCall>>, Malformed> {
        let call = self.current.take();
        match ending {
            call_end::REPEATED => *batch.repeats.entry(number).or_default() += 1,
            call_end::LEFT_OUT => batch.left_out = batch.left_out.saturating_add(number),
            _ => return call.map(Some).ok_or(Malformed),
        }
        Ok(None)
    }

    /// Those that never ended, in the order in which they began. `in_segment` are the tallies of the
    /// current one, unless it has declared others.
    pub fn unfinished(mut self, mut in_segment: Vec<SiteTally>) -> Vec<OpenCall> {
        if let Some(call) = self.current.as_mut().filter(|call| call.trace.declared.is_empty()) {
            call.trace.tallies = std::mem::take(&mut in_segment);
        }
        let mut calls =
            Vec::from_iter(self.others.into_values().chain(self.current).map(|call| *call));
        calls.sort_unstable_by_key(|call| call.token);
        calls.iter_mut().for_each(|call| call.trace.count_from_sample());
        calls
    }
}

impl OpenCall {
    /// `end` is one of [`call_end`] and the call's digest, unless its process ended first.
    pub fn finish(
        self,
        end: Option<(u8, u64)>,
        room: SampleCapacity,
        units: &Units,
    ) -> FinishedCall {
        let Self { trace, bytes, mut streams, .. } = self;
        let mut take = |stream: u8| std::mem::take(&mut streams[usize::from(stream)]);
        let (early, late) = (take(INPUT), take(LATE_INPUT));
        let input = if late.is_empty() { early } else { late };
        let (result, yielded, afterwards) =
            (take(RESULT), take(call_stream::YIELDED), take(INPUT_AFTERWARDS));
        let mut features = Vec::from_iter(trace.tallies.iter().map(SiteTally::feature));
        let exit = match end {
            None => Exit::Interrupted,
            Some((call_end::RAISED, _)) => {
                features.push(runsayer_wire::error_feature(&result));
                Exit::Code(1)
            }
            Some(_) => Exit::Code(0),
        };
        let result = end.map(|(ending, _)| {
            let changed = changes(&input, &afterwards);
            Output::of(&whole_result(ending, result, yielded, changed))
        });
        let mut builder = TraceBuilder::new(room);
        builder.add(trace, units);
        builder.forget_outer_callers(units);
        FinishedCall {
            input,
            behaviour: Behaviour { stdout: Output::of(&take(STDOUT)), file: None, result, exit },
            stderr: Output::of(&take(STDERR)),
            digest: end.map(|(_, digest)| digest),
            bytes,
            features,
            builder,
        }
    }
}

/// What the call changed in its arguments, as JSON.
fn changes(input: &[u8], afterwards: &[u8]) -> Option<Vec<u8>> {
    if afterwards.is_empty() {
        return None;
    }
    let parsed = |text| serde_json::from_slice::<Map<String, Json>>(text).ok();
    let changes = parsed(input).zip(parsed(afterwards));
    let changes = changes.map(|(before, after)| typed_json::changes(&before, after));
    // Parsing hides some changes, as to the first of two fields with one name.
    let changes = changes.filter(|changes| !changes.is_empty());
    Some(changes.map_or(afterwards.to_vec(), |changes| Json::from(changes).to_string().into()))
}

/// A generator that runs to its end and returns nothing gives a list.
fn whole_result(
    ending: u8,
    mut result: Vec<u8>,
    mut yielded: Vec<u8>,
    changed: Option<Vec<u8>>,
) -> Vec<u8> {
    if !yielded.is_empty() {
        yielded.push(b']');
    }
    if ending == call_end::RETURNED && result == b"null" && !yielded.is_empty() {
        result = std::mem::take(&mut yielded);
    }
    let field = |name: &str, json: &[u8]| [b"\"", name.as_bytes(), b"\":", json].concat();
    let yielded = (!yielded.is_empty()).then(|| field(YIELDED, &yielded));
    let more = Vec::from_iter(yielded.into_iter().chain(changed.map(|json| field(CHANGED, &json))));
    let first = match (ending, &result[..]) {
        (call_end::ABANDONED, _) => None,
        _ if more.is_empty() => return result,
        (call_end::RAISED, [b'{', fields @ .., b'}']) => Some(fields.to_vec()),
        _ => Some(field(RETURNED, &result)),
    };
    [b"{", &Vec::from_iter(first.into_iter().chain(more)).join(&b',')[..], b"}"].concat()
}
