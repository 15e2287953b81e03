//! What every value adds to its site's tally: its flags, and its number or length.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};

use runsayer_wire::limits::SCANNED_CHARACTERS;
use runsayer_wire::{AtomicTally, flag};

use crate::api::{self, Object, type_flag};
use crate::tables;

/// The address of `decimal.Decimal`, once a sample has met it.
pub static DECIMAL_TYPE: AtomicUsize = AtomicUsize::new(0);

/// Adds a value to a tally, and says whether it set a new flag.
#[inline(always)]
pub fn add_value(tally: &AtomicTally, value: Object) -> bool {
    let kind = value.kind();
    let flags = if kind.is(&api::PyLong_Type) {
        tally.add_number(integer(value))
    } else if value == Object::none() {
        flag::NULL
    } else {
        other(tally, value)
    };
    tally.add_flags(flags)
}

/// The flags that `add_value` gives an int, a float, a string, a truth or None.
#[inline(always)]
pub fn flags_of_constant(value: Object) -> u32 {
    if value.kind().is(&api::PyLong_Type) {
        let mut sign = 0;
        let small = api::PyLong_AsLongLongAndOverflow(value, &mut sign);
        return flag::NEGATIVE << (1 + if sign == 0 { small.signum() } else { sign.into() });
    }
    // SAFETY: a tally is only numbers.
    let scratch: AtomicTally = unsafe { std::mem::zeroed() };
    if value == Object::none() { flag::NULL } else { other(&scratch, value) }
}

fn other(tally: &AtomicTally, value: Object) -> u32 {
    let kind = value.kind();
    if let Some(length) = value.length() {
        let is_short_text = kind.has(type_flag::STR) && length <= SCANNED_CHARACTERS;
        tally.add_length(length as u64) | if is_short_text { text(value) } else { 0 }
    } else if value == Object::bool(true) || value == Object::bool(false) {
        flag::of_bool(value == Object::bool(true))
    } else if kind.has(type_flag::INT) {
        tally.add_number(integer(value))
    } else if kind.lineage().any(|base| base.is(&api::PyFloat_Type)) {
        tally.add_number(api::PyFloat_AsDouble(value))
    } else if kind.0.address() == DECIMAL_TYPE.load(Ordering::Relaxed) {
        decimal(value)
    } else if let Some(rows) = tables::rows(value) {
        tally.add_length(rows as u64)
    } else {
        flag::OBJECT
    }
}

#[inline(always)]
fn integer(value: Object) -> f64 {
    let mut sign = 0;
    let small = api::PyLong_AsLongLongAndOverflow(value, &mut sign);
    if sign == 0 { small as f64 } else { big_integer(value, sign) }
}

fn big_integer(value: Object, sign: c_int) -> f64 {
    // SAFETY: the value is an int.
    let fits = unsafe { api::_PyLong_NumBits(value) } < f64::MAX_EXP as u64;
    if fits { api::PyLong_AsDouble(value) } else { f64::MAX * f64::from(sign) }
}

#[inline(always)]
fn text(value: Object) -> u32 {
    match value.ascii() {
        Some(bytes) => flag::of_ascii(bytes),
        None => flag::of_text(value.characters(), true),
    }
}

/// libmpdec's `mpd_t`, which follows a Decimal's hash.
#[repr(C)]
struct Decimal {
    flags: u8,
    _exponent_and_digits: [isize; 2],
    words: usize,
    _allocated: isize,
    data: *const usize,
}

fn decimal(value: Object) -> u32 {
    const NEGATIVE: u8 = 1;
    const INFINITE: u8 = 2;
    const NAN: u8 = 4 | 8;
    // SAFETY: the value is a Decimal.
    let decimal = unsafe { &*value.body::<Decimal>(size_of::<isize>()) };
    let sign = if decimal.flags & NEGATIVE == 0 { 1.0 } else { -1.0 };
    flag::of_number(match decimal.flags {
        flags if flags & NAN != 0 => f64::NAN,
        flags if flags & INFINITE != 0 => sign * f64::INFINITY,
        // SAFETY: a finite Decimal has at least one word, and the last is zero only for zero.
        _ if unsafe { decimal.data.add(decimal.words - 1).read() } == 0 => 0.0,
        _ => sign,
    })
}

/// The truth of a value, unless only its own code could tell.
pub fn truth(value: Object) -> Option<bool> {
    let kind = value.kind();
    let is_number = || kind.has(type_flag::INT) || kind.is(&api::PyFloat_Type);
    let is_basic = || !kind.has(type_flag::HEAP) && (is_number() || value.length().is_some());
    if value == Object::none() || is_basic() {
        return Some(api::PyObject_IsTrue(value) > 0);
    }
    kind.is_always_true().then_some(true)
}
