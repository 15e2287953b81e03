//! Begins and ends the calls that may become runs, with their arguments and results.
//!
//! Reading values may run the Python half's code, and so is done without the probe's state. Where a
//! function here gives None, a KeyboardInterrupt or the like came meanwhile, and is for the program.

use std::cell::Cell;
use std::sync::OnceLock;

use runsayer_wire::call_end;
use runsayer_wire::limits::WHOLE_VALUE_BYTES;

use crate::api::{self, Fallible, Object, Owned};
use crate::frames::PyFunction;
use crate::intercept::call_unseen;
use crate::open_calls::{
    CALL_OF_THIS_THREAD, CallEnding, CallId, CallValues, OpenCall, RecordCalls,
};
use crate::whole_values::{TOO_LARGE, WholeWriter};
use crate::{journal, state};

/// What `_runsayer/calls.py` passes.
pub struct CallHandlers {
    pub describe_type: Object,
    pub describe_error: Object,
    pub delegate: Object,
    /// The dict of `sys`, and the keys of its two streams.
    pub system: Object,
    pub stream_names: [Object; 2],
}

pub static HANDLERS: OnceLock<CallHandlers> = OnceLock::new();

thread_local! {
    /// Its buffers serve one call after another.
    static WRITER: Cell<Option<Box<WholeWriter>>> = const { Cell::new(None) };
}

fn with_writer<T>(work: impl FnOnce(&mut WholeWriter) -> Option<T>) -> Option<T> {
    let describe_type = HANDLERS.get()?.describe_type;
    let mut writer = WRITER.take().unwrap_or_else(|| Box::new(WholeWriter::new(describe_type)));
    let result = work(&mut writer);
    writer.clear();
    WRITER.set(Some(writer));
    result
}

/// From now on the running context belongs to this call, or with 0 to none.
pub fn enter(id: CallId) -> Option<()> {
    let variable = state::with(|state| {
        state.open_calls.is_variable_set = true;
        state.open_calls.variable
    });
    let Some(variable) = variable else { return Some(()) };
    let id = Owned::new(api::PyLong_FromLong(id.into()))?;
    Owned::new(api::PyContextVar_Set(variable, *id)).map(drop)
}

/// Whether a call that begins here is watched. None if it would not be an outermost one.
fn is_watched() -> Option<bool> {
    journal::record_in_full();
    state::with(|state| {
        let is_on = state.open_calls.variable.is_some() && !state.is_paused();
        let is_outermost = is_on && state.open_calls.in_context().is_none();
        is_outermost.then(|| state.open_calls.sampler.watches_next())
    })
}

fn streams() -> [Option<Object>; 2] {
    let of = |handlers: &CallHandlers| {
        handlers.stream_names.map(|name| api::PyDict_GetItem(handlers.system, name))
    };
    HANDLERS.get().map(of).unwrap_or_default()
}

/// The call that the running code belongs to, or 0.
pub fn current() -> CallId {
    journal::record_in_full();
    state::with(|state| state.open_calls.in_context()).unwrap_or(0)
}

/// `may_wait` unless it has its thread to itself until it ends.
fn open(input: Option<&[u8]>, may_wait: bool, fill: impl FnOnce(&mut OpenCall)) -> Option<CallId> {
    let streams = streams();
    let opened = state::with(|state| {
        let call = state.open_call(input)?;
        call.streams = streams;
        fill(call);
        Some((call.id, state.open_calls.has_greenlets))
    });
    let Some((id, has_greenlets)) = opened else { return Some(0) };
    if may_wait || has_greenlets {
        enter(id)?;
    } else {
        CALL_OF_THIS_THREAD.set(id);
    }
    Some(id)
}

/// Gives 0 if the running code is already in one.
pub fn begin_request(input: &[u8]) -> Option<CallId> {
    is_watched().map_or(Some(0), |is_watched| open(is_watched.then_some(input), true, |_| ()))
}

pub fn close(id: CallId, ending: &CallEnding) {
    state::with(|state| state.close_call(id, ending));
}

#[inline(never)]
pub fn begin(
    function: &'static PyFunction,
    arguments: &[Object],
    is_generator: bool,
    is_async: bool,
) -> Option<()> {
    let Some(is_watched) = is_watched() else { return Some(()) };
    let (names, may_wait) = (function.parameters.get()?.tuple_items(), is_generator || is_async);
    with_writer(|writer| {
        if is_watched {
            writer.arguments(names, arguments.iter().copied())?;
            if !may_wait && !writer.has_mutable && journal::begin(function, &writer.out, streams())
            {
                return Some(());
            }
        }
        let frame = api::PyEval_GetFrame();
        // The function may do as it likes with its own dict of keywords.
        let hold = |(name, &argument): (&Object, &Object)| match name.ascii() {
            Some([b'*', b'*', ..]) => Owned::new(api::PyDict_Copy(argument)),
            _ => Some(Owned::of(argument)),
        };
        let held = names.iter().zip(arguments).filter(|_| writer.has_mutable).map(hold);
        let mut held = held.collect::<Option<_>>()?;
        let fill = |call: &mut OpenCall| {
            std::mem::swap(&mut call.values.arguments, &mut held);
            call.frame = frame;
            call.yielded.extend(is_generator.then_some(b'['));
        };
        open(is_watched.then_some(&writer.out), may_wait, fill).map(drop)
    })
}

/// The call whose function runs in the present frame.
pub fn of_this_frame() -> Option<CallId> {
    let frame = api::PyEval_GetFrame()?;
    state::with(|state| state.open_calls.of_frame(frame))
}

/// A `finally` may still put another in its place.
#[inline(never)]
pub fn note_outcome(how: u8, value: Object) {
    let Some(id) = of_this_frame() else { return };
    let mut outcome = Some((how, Owned::of(value)));
    state::with(|state| {
        let call = state.open_calls.get(id)?;
        std::mem::swap(&mut call.values.outcome, &mut outcome);
        Some(())
    });
}

#[inline(never)]
pub fn end(names: &[Object]) -> Option<()> {
    let taken = |call: &mut OpenCall| {
        (call.id, call.is_watched, call.resumer, std::mem::take(&mut call.values))
    };
    let call =
        of_this_frame().and_then(|id| state::with(|state| state.open_calls.get(id).map(taken)));
    let Some((id, is_watched, resumer, CallValues { arguments, outcome })) = call else {
        return Some(());
    };
    let how = outcome.as_ref().map_or(call_end::ABANDONED, |&(how, _)| how);
    with_writer(|writer| {
        let written = outcome.iter().filter(|_| is_watched).try_for_each(|(how, value)| {
            if *how == call_end::RETURNED {
                return writer.whole(**value);
            }
            writer.described(call_unseen(HANDLERS.get()?.describe_error, **value, Object::none())?)
        });
        let result_end = writer.out.len();
        let written = written.and_then(|()| match arguments.is_empty() {
            true => Some(()),
            false => writer.arguments(names, arguments.iter().map(|argument| **argument)),
        });
        let (result, input_afterwards) = match written {
            Some(()) => writer.out.split_at(result_end),
            None => (&br#"{"$uncomparable":"it was interrupted"}"#[..], &[][..]),
        };
        close(id, &CallEnding { how, result, late_input: &[], input_afterwards });
        written
    })?;
    if resumer == 0 { Some(()) } else { enter(resumer) }
}

/// A generator hands out a value, and what runs next is no part of it.
pub fn pause(id: CallId, value: Object) -> Option<()> {
    let wants = |call: &mut OpenCall| {
        (call.is_watched && call.yielded.len() <= WHOLE_VALUE_BYTES, call.resumer)
    };
    let Some((is_wanted, resumer)) = state::with(|state| state.open_calls.get(id).map(wants))
    else {
        return Some(());
    };
    if is_wanted {
        with_writer(|writer| {
            writer.whole(value)?;
            state::with(|state| {
                let Some(OpenCall { yielded, .. }) = state.open_calls.get(id) else { return };
                yielded.extend((yielded.len() > 1).then_some(b','));
                yielded.extend(&writer.out);
                if yielded.len() > WHOLE_VALUE_BYTES {
                    yielded.extend([b",", TOO_LARGE].concat());
                }
            });
            Some(())
        })?;
    }
    enter(resumer)
}

pub fn resume(id: CallId) -> Option<()> {
    let was_away = state::with(|state| {
        let resumer = state.open_calls.in_context().unwrap_or(0);
        state.open_calls.get(id).filter(|_| resumer != id).map(|call| call.resumer = resumer)
    });
    was_away.map_or(Some(()), |()| enter(id))
}

/// What a `yield from` is to go through: it pauses and resumes the call at each step.
pub fn delegate(id: CallId, iterable: Object) -> Fallible {
    if iterable.kind().builtin_name() == Some(b"coroutine") {
        return iterable.returned();
    }
    let iterator = Owned::new(api::PyObject_GetIter(iterable))?;
    let id = Owned::new(api::PyLong_FromLong(id.into()))?;
    call_unseen(HANDLERS.get()?.delegate, *iterator, *id)?.unwrap_or(iterator).into_returned()
}
