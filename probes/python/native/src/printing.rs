//! Gives each call that may become a run a copy of what it prints.
//!
//! The `write` methods of the built-in streams stay the same objects, and gain no frame.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use crate::api::{self, BinaryFunc, Fallible, MethodDef, Object, type_flag};
use crate::{journal, state};

const TAKES_NOTHING: c_int = 4;
const TAKES_ONE: c_int = 8;
const TAKES_ITS_CLASS_AND_AN_ARRAY: c_int = 0x282;
/// More than the recorder keeps whole.
const MOST_PRINTED_BYTES: usize = 65 << 20;

type WithClass = unsafe extern "C" fn(Object, Object, *const Object, usize, Fallible) -> Fallible;

static ORIGINALS: [AtomicPtr<c_void>; 5] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 5];
/// The interpreter's own stdout and stderr, each with its binary stream.
static STANDARD: OnceLock<[[Object; 2]; 2]> = OnceLock::new();

thread_local! {
    /// What a stream then hands on to the one beneath it was noted when it was written.
    static IS_IN_A_STREAM: Cell<bool> = const { Cell::new(false) };
}

/// `methods` are the descriptors of the streams' `write` and `flush`.
pub fn install(methods: &[Object], standard: [[Object; 2]; 2]) {
    if STANDARD.set(standard).is_ok() {
        let wrappers = [wrap::<0>, wrap::<1>, wrap::<2>, wrap::<3>, wrap::<4>];
        wrappers.iter().zip(methods).for_each(|(wrap, &method)| wrap(method));
    }
}

fn wrap<const N: usize>(descriptor: Object) {
    if descriptor.kind().builtin_name() != Some(b"method_descriptor") {
        return;
    }
    // SAFETY: such a descriptor has its definition after three references, and that is writable.
    let definition = unsafe { &mut **descriptor.body::<*mut MethodDef>(3 * size_of::<Object>()) };
    let wrapper = match definition.flags {
        TAKES_NOTHING | TAKES_ONE => with_one::<N> as *const c_void,
        TAKES_ITS_CLASS_AND_AN_ARRAY => with_class::<N> as *const c_void,
        _ => return,
    };
    ORIGINALS[N].store(definition.function.cast_mut(), Relaxed);
    definition.function = wrapper;
}

extern "C" fn with_one<const N: usize>(stream: Object, written: Fallible) -> Fallible {
    // SAFETY: the flags gave this signature, and the arguments are the interpreter's.
    noting(stream, written, || unsafe {
        transmute::<*mut c_void, BinaryFunc>(ORIGINALS[N].load(Relaxed))(stream, written)
    })
}

extern "C" fn with_class<const N: usize>(
    stream: Object,
    class: Object,
    first: *const Object,
    count: usize,
    keywords: Fallible,
) -> Fallible {
    // SAFETY: as above, and there are that many arguments.
    unsafe {
        let original = transmute::<*mut c_void, WithClass>(ORIGINALS[N].load(Relaxed));
        let written = (count == 1).then(|| first.read());
        noting(stream, written, || original(stream, class, first, count, keywords))
    }
}

fn noting(stream: Object, written: Fallible, write: impl FnOnce() -> Fallible) -> Fallible {
    let is_inner = IS_IN_A_STREAM.replace(true);
    let result = write();
    IS_IN_A_STREAM.set(is_inner);
    if let (Some(_), Some(written), false) = (result, written, is_inner) {
        note(stream, written);
    }
    result
}

fn note(stream: Object, written: Object) -> Option<()> {
    let standard = STANDARD.get()?;
    journal::record_in_full();
    state::with(|state| {
        let id = state.open_calls.in_context().filter(|_| !state.is_paused())?;
        let call = state.open_calls.get(id).filter(|call| call.is_watched)?;
        let is_it =
            |&at: &usize| call.streams[at] == Some(stream) || standard[at].contains(&stream);
        let printed = &mut call.printed[(0..2).find(is_it)?];
        (printed.len() <= MOST_PRINTED_BYTES).then_some(())?;
        if let Some(ascii) = written.ascii() {
            printed.extend(ascii);
        } else if written.kind().has(type_flag::STR) {
            printed.extend(String::from_iter(written.characters()).bytes());
        } else if written.kind().has(type_flag::BYTES) {
            let start = api::PyBytes_AsString(written);
            // SAFETY: that many bytes are there.
            printed.extend(unsafe { std::slice::from_raw_parts(start, written.length()?) });
        }
        Some(())
    })
}
