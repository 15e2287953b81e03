//! Numbers the calls that sampled events belong to.
//!
//! A call is known by the interpreter's own frame, not by a stack of ours, so generators,
//! coroutines and greenlets need no special care, and the program gets no extra local.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::c_ulong;
use std::hash::{BuildHasherDefault, Hasher};

use runsayer_wire::Encode;

use crate::api::{self, Object, Owned};

/// How far to look past untraced code for a caller.
const MOST_FRAMES_TO_A_CALLER: usize = 64;
/// How far a comprehension or lambda may run from the call that it is written in.
const MOST_FRAMES_TO_AN_OWNER: usize = 4;

/// A traced function; its sites share one, which is never freed.
pub struct PyFunction {
    pub unit: u64,
    pub index: u32,
    /// How many of its frames have a number. While none has, leaving it needs no look-up.
    pub numbered: Cell<u32>,
    /// Its site object for entering and leaving.
    pub entry: Cell<Option<Object>>,
    /// If its outermost calls become runs: the names of its parameters, as a tuple.
    pub parameters: Cell<Option<Object>>,
}

/// A running call that the sample has announced.
#[derive(Clone, Copy)]
pub struct NumberedFrame {
    function: &'static PyFunction,
    pub number: u32,
    /// The call's start is in the sample, so its end must be too.
    pub is_sampled_call: bool,
}

pub type ByAddress<T> = HashMap<Object, T, BuildHasherDefault<AddressHasher>>;

/// The frames and threads that have a number in the sample.
pub struct FrameNumbers {
    functions_by_code: ByAddress<&'static PyFunction>,
    pub own: NumberedFrames,
    /// It stands for the running frame, while probes fire late.
    pub replayed: Option<Object>,
}

/// Those of one run.
#[derive(Default)]
pub struct NumberedFrames {
    numbered: ByAddress<NumberedFrame>,
    count: u32,
    threads: Vec<c_ulong>,
    /// How many calls there were, in the sample or not.
    pub calls: u64,
}

impl NumberedFrames {
    pub fn start_afresh(&mut self) {
        if !self.numbered.is_empty() {
            self.numbered
                .drain()
                .for_each(|(_, frame)| frame.function.numbered.update(|count| count - 1));
        }
        (self.count, self.calls) = (0, 0);
        self.threads.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0 && self.calls == 0
    }
}

impl FrameNumbers {
    pub const fn new() -> Self {
        let numbered = HashMap::with_hasher(BuildHasherDefault::new());
        Self {
            functions_by_code: HashMap::with_hasher(BuildHasherDefault::new()),
            own: NumberedFrames { numbered, count: 0, threads: Vec::new(), calls: 0 },
            replayed: None,
        }
    }

    pub fn add_code(&mut self, code: Object, function: &'static PyFunction) {
        // Never freed, so that no other code can take its address.
        api::Py_IncRef(code);
        self.functions_by_code.insert(code, function);
    }

    #[inline(always)]
    pub fn running(&self) -> Option<Object> {
        self.replayed.or_else(|| api::PyEval_GetFrame())
    }

    /// Of the frames that wait for the running one, or that one itself.
    pub fn outermost_of(&self, function: &PyFunction) -> Option<Object> {
        let is_its = |frame: &Owned| {
            self.function_of(**frame).is_some_and(|own| std::ptr::eq(own, function))
        };
        outwards(self.running()?).filter(is_its).last().map(|frame| *frame)
    }

    fn function_of(&self, frame: Object) -> Option<&'static PyFunction> {
        // SAFETY: it is a frame.
        let code = Owned::new(unsafe { api::PyFrame_GetCode(frame) })?;
        self.functions_by_code.get(&*code).copied()
    }

    fn find(&self, frame: Object, function: &PyFunction) -> Option<NumberedFrame> {
        self.own
            .numbered
            .get(&frame)
            .copied()
            .filter(|known| std::ptr::eq(known.function, function))
    }

    /// The running frame, if it has a number.
    pub fn current(&self, function: &PyFunction) -> Option<NumberedFrame> {
        self.find(self.running()?, function)
    }

    /// The frame of `function` that the running comprehension, lambda or class body is in.
    pub fn owner(&self, function: &PyFunction) -> Option<NumberedFrame> {
        let frames = outwards(self.running()?);
        frames.take(MOST_FRAMES_TO_AN_OWNER).find_map(|frame| self.find(*frame, function))
    }

    /// Numbers the running frame, and writes the record that announces it.
    pub fn number_current(
        &mut self,
        function: &'static PyFunction,
        is_sampled_call: bool,
        out: &mut Vec<u8>,
    ) -> Option<NumberedFrame> {
        let frame = self.running()?;
        // Who made a call that is a run is no part of it.
        let is_outermost = self.own.count == 0 && function.parameters.get().is_some();
        let caller = if is_outermost { None } else { self.caller_of(frame) };
        let parent = caller.map_or(0, |(_, parent)| parent);
        let caller = caller.map(|(caller, _)| (caller.unit, caller.index));
        out.frame(self.thread() as u64, parent, caller);
        self.own.count += 1;
        let numbered = NumberedFrame { function, number: self.own.count, is_sampled_call };
        function.numbered.set(function.numbered.get() + 1);
        if let Some(stale) = self.own.numbered.insert(frame, numbered) {
            stale.function.numbered.set(stale.function.numbered.get() - 1);
        }
        Some(numbered)
    }

    pub fn forget_current(&mut self, function: &PyFunction) -> Option<NumberedFrame> {
        let frame = self.running()?;
        let numbered = self.find(frame, function)?;
        self.own.numbered.remove(&frame);
        function.numbered.set(function.numbered.get() - 1);
        Some(numbered)
    }

    /// The nearest traced function outside `frame`, and its frame's number or 0.
    fn caller_of(&self, frame: Object) -> Option<(&'static PyFunction, u32)> {
        let mut frames = outwards(frame).skip(1).take(MOST_FRAMES_TO_A_CALLER);
        let (frame, caller) =
            frames.find_map(|frame| self.function_of(*frame).map(|caller| (frame, caller)))?;
        let mut nearby = outwards(*frame).take(MOST_FRAMES_TO_AN_OWNER);
        let parent = nearby.find_map(|frame| self.find(*frame, caller));
        Some((caller, parent.map_or(0, |parent| parent.number)))
    }

    fn thread(&mut self) -> usize {
        let id = api::PyThread_get_thread_ident();
        let threads = &mut self.own.threads;
        threads.iter().rposition(|&known| known == id).unwrap_or_else(|| {
            threads.push(id);
            threads.len() - 1
        })
    }
}

/// `frame` and the frames that wait for it. Each is made only when asked for.
fn outwards(frame: Object) -> impl Iterator<Item = Owned> {
    let mut previous = None;
    std::iter::from_fn(move || {
        let next = match previous {
            None => Owned::of(frame),
            // SAFETY: it is a running frame, which the interpreter keeps alive.
            Some(previous) => Owned::quiet(unsafe { api::PyFrame_GetBack(previous) })?,
        };
        previous = Some(*next);
        Some(next)
    })
}

#[derive(Default)]
pub struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only addresses are hashed");
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = (address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
