//! Records an outermost call that may become a run: its input, its trace, and how it ends.
//!
//! Each call that is under way has a recorder, with its own segment and its own copy of every site.
//! Its records are held back in that segment until it is known whether the call is kept, so the
//! recorder still finds them if the process dies.

use std::ops::Range;

use runsayer_wire::call_stream::{INPUT, INPUT_AFTERWARDS, RESULT, STDERR, STDOUT};
use runsayer_wire::limits::MOST_PARTS;
use runsayer_wire::{
    Encode, PartSampler, SampleDecision, SendRecords, call_end, error_feature, hash, record,
};

use crate::abi::{Form, Parameter, Shape, Signature, VARIADIC};
use crate::exception::Exception;
use crate::json::{JsonText, UNCOMPARABLE};
use crate::lock::Locked;
use crate::printing::CallOutput;
use crate::stack::{CallStack, NativeFunction};
use crate::state::{self, ProcessState, TraceTarget};
use crate::whole_values::{Reach, WholeWriter};

/// About what a site that ran adds to a call's records.
const BYTES_FOR_A_SITE: usize = 128;

static SHARED: Locked<SharedByCalls> = Locked::new();

struct SharedByCalls {
    limit: u64,
    sampler: PartSampler,
    idle: Vec<&'static CallRecorder>,
}

impl Default for SharedByCalls {
    fn default() -> Self {
        Self { limit: MOST_PARTS, sampler: PartSampler::new(MOST_PARTS), idle: Vec::new() }
    }
}

pub fn set_limit(limit: Option<u64>) {
    SHARED.with(|shared| {
        limit.map(|limit| (shared.limit, shared.sampler) = (limit, PartSampler::new(limit)))
    });
}

/// A forked child must not write where its parent does.
pub fn detach_from_parent() {
    SHARED.recover();
    let limit = SHARED.with(|shared| Some(std::mem::take(shared).limit));
    set_limit(limit);
    CallStack::own().and_then(CallRecorder::of).inspect(|recorder| recorder.mute());
}

/// # Safety
/// As for [`CallOutput::add`].
pub unsafe fn print(kind: usize, stream: usize, first: usize, second: usize) -> Option<usize> {
    let recorder = CallRecorder::of(CallStack::own()?)?;
    recorder.call.with(|call| {
        // SAFETY: see above.
        let answer = unsafe { call.output.add(kind, stream, first, second) };
        recorder.target.state.with(|state| {
            call.send_output(state);
            Some(())
        });
        answer
    })
}

/// How a call is left.
pub enum CallEnding<'e> {
    Returned,
    /// By an exception, or else by a jump. That has ended the variables in the stack below `position`.
    Unwound {
        exception: Option<&'e Exception>,
        position: usize,
    },
}

pub struct CallRecorder {
    pub target: TraceTarget,
    pub call: Locked<OpenCall>,
    /// By number: its copies of the functions that have run in its calls.
    functions: Locked<Vec<Option<&'static NativeFunction>>>,
}

/// An argument or a result, as it was passed.
#[derive(Clone)]
struct PassedValue {
    shape: u32,
    /// Where its bytes are among the call's copies.
    word: usize,
    is_in_register: bool,
    /// Where its JSON is in the input.
    text: Range<usize>,
}

#[derive(Default)]
pub struct OpenCall {
    parameters: &'static [Parameter],
    is_variadic: bool,
    shapes: &'static [Shape],
    /// Where its function lies on the stack.
    position: usize,
    /// Few calls are, after many with large arguments.
    is_watched: bool,
    /// The function may change its parameters, and they are gone once an exception has left it.
    copies: Vec<u64>,
    arguments: Vec<PassedValue>,
    input: Vec<u8>,
    result: Vec<u8>,
    output: CallOutput,
    /// Of its function, and then of each byte of its stdout.
    digest: u64,
    printed: usize,
    writer: WholeWriter,
}

impl CallRecorder {
    #[inline(always)]
    pub fn of(stack: &CallStack) -> Option<&'static Self> {
        // SAFETY: it is 0, or the address of a recorder, which is never freed.
        unsafe { (stack.recorder.get() as *const Self).as_ref() }
    }

    fn new() -> Option<&'static Self> {
        let (folder, is_exact) = state::with(|state| Some((state.folder.clone(), state.is_exact)))?;
        let new =
            Self { target: TraceTarget::new(), call: Locked::new(), functions: Locked::new() };
        let new = &*Box::leak(Box::new(new));
        new.target.state.with(|state| {
            (state.folder, state.is_exact, state.call_budget) =
                (folder, is_exact, Some(&new.target.budget));
            state.start_afresh();
            Some(new)
        })
    }

    pub fn begin(
        stack: &CallStack,
        function: &NativeFunction,
        signature: &'static Signature,
        position: usize,
    ) -> Option<&'static Self> {
        let (idle, is_watched) =
            SHARED.with(|shared| Some((shared.idle.pop(), shared.sampler.watches_next())))?;
        let recorder = idle.or_else(Self::new)?;
        recorder.target.state.with(|state| {
            state.segment()?.hold();
            state.record.push(record::CALL);
            state.record.varint(1);
            state.send();
            Some(())
        })?;
        recorder.call.with(|call| {
            call.is_variadic =
                signature.parameters.last().is_some_and(|last| last.name == VARIADIC);
            let named = signature.parameters.len() - usize::from(call.is_variadic);
            (call.parameters, call.shapes) = (&signature.parameters[..named], function.shapes);
            (call.position, call.is_watched) = (position, is_watched);
            (call.digest, call.printed, call.output.has_gap) =
                (hash(0, signature.name.as_bytes()), 0, false);
            call.writer.unwound = 0..0;
            call.copies.clear();
            call.arguments.clear();
            call.input.clear();
            call.result.clear();
            call.send_input_if_complete(&recorder.target)
        });
        stack.recorder.set(std::ptr::from_ref(recorder).expose_provenance());
        stack.become_first_thread();
        Some(recorder)
    }

    pub fn copy_of(&'static self, function: &NativeFunction) -> Option<&'static NativeFunction> {
        self.functions.with(|copies| {
            copies.resize(copies.len().max(function.number + 1), None);
            let new = || &*Box::leak(Box::new(function.copy_for(&self.target)));
            Some(*copies[function.number].get_or_insert_with(new))
        })
    }

    /// Takes an argument or the result of the outermost call: a word, or the address of its bytes.
    pub fn pass(&self, site: usize, shape: u32, word: u64, is_in_register: bool) {
        self.call.with(|call| {
            let is_argument =
                call.parameters.iter().any(|parameter| parameter.site as usize == site);
            let value = call.copy(shape, word, is_in_register)?;
            if is_argument {
                call.arguments.push(value);
                return call.send_input_if_complete(&self.target);
            }
            call.is_watched.then_some(())?;
            call.begin_document();
            call.write(None, &value);
            std::mem::swap(&mut call.result, &mut call.writer.out);
            Some(())
        });
    }

    pub fn end(&'static self, stack: &CallStack, ending: &CallEnding) {
        stack.recorder.set(0);
        self.call.with(|call| {
            let has_changed = call.is_watched && call.read_ending(ending);
            self.target.state.with(|state| {
                call.decide(state, ending, has_changed);
                state.start_afresh();
                (!state.is_muted).then_some(())
            })?;
            SHARED.with(|shared| {
                shared.idle.push(self);
                Some(())
            })
        });
    }

    /// For a signal handler that has jumped out of a probe.
    pub fn unlock_if_left(&self, position: usize) {
        self.target.state.unlock_if_left(position);
        self.call.unlock_if_left(position);
        self.functions.unlock_if_left(position);
        SHARED.unlock_if_left(position);
    }

    fn mute(&self) {
        self.target.state.with(|state| {
            state.is_muted = true;
            state.detach_from_parent();
            Some(())
        });
        self.call.with(|call| {
            call.is_watched = false;
            Some(())
        });
    }
}

impl OpenCall {
    fn copy(&mut self, shape: u32, word: u64, is_in_register: bool) -> Option<PassedValue> {
        let (first, size) = (self.copies.len(), self.shapes.get(shape as usize)?.size as usize);
        self.copies.resize(first + size.div_ceil(8).max(1), if is_in_register { word } else { 0 });
        if !is_in_register && size > 0 {
            // SAFETY: a probe has vouched for these bytes, and there is room for them.
            unsafe {
                self.copies[first..].as_mut_ptr().cast::<u8>().copy_from(word as *const u8, size)
            };
        }
        Some(PassedValue { shape, word: first, is_in_register, text: 0..0 })
    }

    fn address_of(&self, value: &PassedValue) -> usize {
        self.copies[value.word..].as_ptr().expose_provenance()
    }

    fn begin_document(&mut self) {
        let Range { start, end } = self.copies.as_ptr_range();
        self.writer.begin(self.shapes, start.expose_provenance()..end.addr());
    }

    /// Without a parameter, it is the result.
    fn write(&mut self, parameter: Option<&Parameter>, value: &PassedValue) {
        let word = self.copies[value.word];
        if value.is_in_register && self.writer.small_number(value.shape, word).is_some() {
            return;
        }
        let extent = parameter.map(|parameter| parameter.extent).unwrap_or_default();
        let length = extent.length.and_then(|length| self.arguments.get(length as usize));
        let length = length.map(|length| (length.shape, self.address_of(length)));
        let has_own_length = parameter.is_some_and(|own| {
            let length = extent.length.and_then(|length| self.parameters.get(length as usize));
            length.is_some_and(|length| length.site == own.site + 1)
        });
        let is_writable = parameter.is_some_and(|own| own.is_writable);
        let reach = Reach { usage: extent.usage, length, has_own_length, is_writable };
        let (name, is_lent) =
            (parameter.map(|own| &*own.name), parameter.is_some_and(|own| own.is_lent));
        let address = self.address_of(value);
        self.writer.outermost(name, value.shape, address, reach, is_lent);
    }

    fn send_input_if_complete(&mut self, target: &TraceTarget) -> Option<()> {
        (self.arguments.len() == self.parameters.len()).then_some(())?;
        self.begin_document();
        self.writer.out.raw("{");
        for (position, parameter) in self.parameters.iter().enumerate() {
            self.writer.out.key(&parameter.name);
            let (start, value) = (self.writer.out.len(), self.arguments[position].clone());
            match self.is_watched {
                true => self.write(Some(parameter), &value),
                false => self.writer.out.uncomparable("not read, after many large arguments"),
            }
            self.arguments[position].text = start..self.writer.out.len();
        }
        self.end_arguments();
        std::mem::swap(&mut self.input, &mut self.writer.out);
        target.state.with(|state| {
            state.send_call_stream(INPUT, &self.input);
            Some(())
        })
    }

    /// At once, since the call may never end.
    fn send_output(&mut self, state: &mut ProcessState) {
        let [stdout, _] = &self.output.streams;
        self.digest = stdout.iter().fold(self.digest, |digest, &byte| hash(digest, &[byte]));
        for (stream, text) in [STDOUT, STDERR].into_iter().zip(&mut self.output.streams) {
            state.send_call_stream(stream, text);
            self.printed += text.len();
            text.clear();
        }
    }

    /// Completes the result, and leaves the arguments as they are now with the writer. Says whether
    /// they have changed.
    fn read_ending(&mut self, ending: &CallEnding) -> bool {
        if let &CallEnding::Unwound { exception, position } = ending {
            self.begin_document();
            self.write_exception(exception);
            std::mem::swap(&mut self.result, &mut self.writer.out);
            self.writer.unwound = self.position..position;
        } else if self.result.is_empty() {
            self.result.uncomparable("the result of a tail call");
        }
        self.begin_document();
        self.writer.out.raw("{");
        for (position, parameter) in self.parameters.iter().enumerate().take(self.arguments.len()) {
            self.writer.out.key(&parameter.name);
            let value = self.arguments[position].clone();
            let before = self.input.get(value.text.clone()).unwrap_or_default();
            let shape = &self.shapes[value.shape as usize];
            let is_scalar = value.is_in_register && shape.form != Form::Pointer;
            if parameter.is_writable && before.starts_with(UNCOMPARABLE.as_bytes()) {
                self.writer.out.uncomparable("the call may have changed what cannot be read");
            } else if parameter.is_lent && !is_scalar {
                self.write(Some(parameter), &value);
            } else {
                self.writer.out.extend_from_slice(before);
            }
        }
        if self.output.has_gap {
            self.writer.out.key("stdout");
            self.writer.out.uncomparable("some of what the call printed cannot be read");
        }
        self.end_arguments();
        self.writer.out != self.input
    }

    fn end_arguments(&mut self) {
        if self.is_variadic {
            self.writer.out.key(VARIADIC);
            self.writer.out.uncomparable("arguments whose types only the function knows");
        }
        self.writer.out.raw("}");
    }

    fn write_exception(&mut self, exception: Option<&Exception>) {
        let WholeWriter { out, memory, .. } = &mut self.writer;
        let name = String::from_utf8_lossy(exception.map_or(b"longjmp", Exception::name));
        let object = exception.map_or(0, |exception| exception.object);
        let mut message = exception.map_or(Vec::new(), |exception| exception.whole_message(memory));
        match (&*name, exception) {
            ("int", _) => _ = memory.number(object, 4).map(|number| message.number(number as i32)),
            ("const char*", _) => {
                _ = memory
                    .word(object)
                    .map(|text| memory.text(text as usize, 1 << 16, &mut message))
            }
            (_, Some(exception)) if message.is_empty() => message.extend(exception.message()),
            _ => {}
        }
        out.raw(r#"{"raised":"#);
        out.text(&name);
        out.key("message");
        out.text(&String::from_utf8_lossy(&message));
        if message.is_empty() && object != 0 {
            let end = out.len();
            out.key("value");
            self.writer
                .object_of_class(&name, object)
                .unwrap_or_else(|| self.writer.out.truncate(end));
        }
        self.writer.out.raw("}");
    }

    fn decide(
        &mut self,
        state: &mut ProcessState,
        ending: &CallEnding,
        has_changed: bool,
    ) -> Option<()> {
        let afterwards = if has_changed { &self.writer.out[..] } else { &[] };
        let has_raised = !matches!(ending, CallEnding::Returned);
        let input = hash(0, &self.input);
        let digest =
            hash(hash(input ^ self.digest ^ u64::from(has_raised), &self.result), afterwards);
        let read = self.input.len() + self.result.len();
        let bytes =
            read + afterwards.len() + self.printed + state.tallies().count() * BYTES_FOR_A_SITE;
        let decide = |shared: &mut SharedByCalls| {
            shared.sampler.spend(read);
            let raised = has_raised.then(|| error_feature(&self.result));
            let features = state.tallies().map(|tally| tally.feature()).chain(raised);
            Some(shared.sampler.decide(input, digest, bytes, features))
        };
        let (how, number) = match self.is_watched.then(|| SHARED.with(decide)).flatten() {
            Some(SampleDecision::Keep) => {
                (if has_raised { call_end::RAISED } else { call_end::RETURNED }, digest)
            }
            Some(SampleDecision::Repeat) => (call_end::REPEATED, digest),
            _ => (call_end::LEFT_OUT, 1),
        };
        if how == call_end::REPEATED || how == call_end::LEFT_OUT {
            state.segment()?.discard();
        } else {
            state.send_call_stream(RESULT, &self.result);
            state.send_call_stream(INPUT_AFTERWARDS, afterwards);
            Vec::from_iter(state.tallies()).iter().for_each(|tally| state.send_tally(tally));
        }
        state.send_call_end(how, number);
        state.segment().map(|segment| segment.release())
    }
}
