//! Listens to a standard stream of libstdc++, through a `streambuf` that passes everything on to the
//! stream's own. The formatting is in the library, where no probe can see it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicUsize};

use crate::abi::print;
use crate::lock::Locked;
use crate::printing::CPP_STREAMS;
use crate::{calls, system};

/// Where a `basic_ios` has its `streambuf`.
const BUFFER_OFFSET: usize = 232;
/// Positions among the virtual functions of a `streambuf`.
const XSPUTN: usize = 12;
const FUNCTIONS: usize = 14;
const END_OF_FILE: i32 = -1;

static STREAMBUF_TYPE: AtomicUsize = AtomicUsize::new(0);
pub static LISTENERS: Locked<Vec<&'static Listener>> = Locked::new();

/// It has no room of its own, so every character comes through a virtual function.
#[repr(C)]
pub struct Listener {
    functions: usize,
    areas: [usize; 6],
    locale: usize,
    target: usize,
    stream: usize,
    /// The offset of the whole object, its type, and then the functions.
    table: [usize; 2 + FUNCTIONS],
}

/// A position in a stream takes two words.
#[repr(C)]
struct TwoWords(usize, usize);

pub fn prepare() {
    for (slot, name) in CPP_STREAMS.iter().zip([c"_ZSt4cout", c"_ZSt4cerr"]) {
        slot.store(system::find(name), Relaxed);
    }
    STREAMBUF_TYPE.store(system::find(c"_ZTISt15basic_streambufIcSt11char_traitsIcEE"), Relaxed);
}

/// A call may reach a stream through a reference, and the stream may have a new buffer by now.
pub fn listen_to_known_streams() {
    for (slot, stream) in CPP_STREAMS.iter().zip([print::STDOUT, print::STDERR]) {
        let object = Some(slot.load(Relaxed)).filter(|&object| object != 0);
        // SAFETY: only such a stream is stored there.
        object.inspect(|&object| unsafe { listen(object, stream) });
    }
}

/// # Safety
/// `object` is a standard `std::ostream` of libstdc++, which may not be constructed yet.
pub unsafe fn listen(object: usize, stream: usize) {
    // SAFETY: these are the layouts of the library's ABI.
    let word = |address: usize| unsafe { &*(address as *const AtomicUsize) };
    let table = word(object).load(Acquire);
    if table == 0 {
        return;
    }
    _ = CPP_STREAMS[stream - 1].compare_exchange(0, object, Relaxed, Relaxed);
    let slot = word(object.wrapping_add(word(table - 24).load(Relaxed)) + BUFFER_OFFSET);
    let target = slot.load(Acquire);
    let functions =
        Some(target).filter(|&target| target != 0).map(|target| word(target).load(Relaxed));
    let is_ours = |functions: &usize| {
        word(functions + XSPUTN * 8).load(Relaxed) == (write as *const ()).addr()
    };
    let Some(functions) = functions.filter(|functions| !is_ours(functions)) else { return };
    let new = || {
        let locale = word(target + 56).load(Relaxed);
        // SAFETY: a locale begins with the count of its users.
        unsafe { (*(locale as *const AtomicI32)).fetch_add(1, Relaxed) };
        let kind = Some(STREAMBUF_TYPE.load(Relaxed)).filter(|&kind| kind != 0);
        let table = table_of(kind.unwrap_or_else(|| word(functions - 8).load(Relaxed)));
        let listener = Box::leak(Box::new(Listener {
            functions: 0,
            areas: [0; 6],
            locale,
            target,
            stream,
            table,
        }));
        listener.functions = listener.table[2..].as_ptr().expose_provenance();
        &*listener
    };
    LISTENERS.with(|listeners| {
        let known =
            listeners.iter().position(|known| (known.target, known.stream) == (target, stream));
        let position = known.unwrap_or(listeners.len());
        listeners.extend(known.is_none().then(new));
        slot.store(std::ptr::from_ref(listeners[position]).expose_provenance(), Release);
        Some(())
    });
}

fn table_of(kind: usize) -> [usize; 2 + FUNCTIONS] {
    macro_rules! forwarding {
        ($($position:literal)*) => { [0, kind, $((forward::<$position> as *const ()).addr(),)* (write as *const ()).addr(), (put as *const ()).addr()] };
    }
    forwarding!(0 1 2 3 4 5 6 7 8 9 10 11)
}

extern "C" fn forward<const POSITION: usize>(
    listener: &Listener,
    first: usize,
    second: usize,
    third: usize,
) -> TwoWords {
    type Method = extern "C" fn(usize, usize, usize, usize) -> TwoWords;
    // SAFETY: the target is a `streambuf`, whose functions take and return no more words than these.
    let method = unsafe { (listener.target as *const *const Method).read().add(POSITION).read() };
    method(listener.target, first, second, third)
}

extern "C" fn write(listener: &Listener, start: usize, length: usize) -> usize {
    let TwoWords(taken, _) = forward::<XSPUTN>(listener, start, length, 0);
    // SAFETY: the target has just read these bytes.
    unsafe { calls::print(print::BYTES, listener.stream, start, taken.min(length)) };
    taken
}

extern "C" fn put(listener: &Listener, character: i32) -> i32 {
    let byte = character as u8;
    match character {
        END_OF_FILE => 0,
        _ if write(listener, (&raw const byte).expose_provenance(), 1) == 1 => character,
        _ => END_OF_FILE,
    }
}
