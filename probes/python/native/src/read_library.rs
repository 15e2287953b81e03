//! Reads the types of the standard library and of NumPy whose state is not in plain fields.
//!
//! They are known by name, so that the probe imports none of them.

use std::sync::atomic::Ordering;

use crate::api::{self, type_flag};
use crate::glance::DECIMAL_TYPE;
use crate::object::{Object, Owned, Type};
use crate::read::{self, Depth};
use crate::wire::{Encode, value as tag};

const DECIMAL_CHARACTERS: usize = 400;
const SECONDS_IN_A_DAY: i64 = 86_400;

/// Writes `value` and returns Some, if `base` is one of these types.
pub fn instance_of(out: &mut Vec<u8>, value: Object, base: Type, depth: &Depth) -> Option<()> {
    match base.builtin_name()? {
        b"decimal.Decimal" => decimal(out, value, base)?,
        b"datetime.date" => time(out, tag::DATE, (day_start(packed(value)), 0)),
        b"datetime.time" => time(out, tag::TIME_OF_DAY, time_of_day(packed(value))),
        b"datetime.datetime" => {
            let [y0, y1, month, day, clock @ ..]: [u8; 10] = packed(value);
            let (seconds, micros) = time_of_day(clock);
            time(out, tag::DATE_TIME, (day_start([y0, y1, month, day]) + seconds, micros));
        }
        b"datetime.timedelta" => {
            // SAFETY: a timedelta has these three after its hash.
            let [days, seconds, micros] = unsafe { value.body::<[i32; 3]>(8).read() };
            let seconds = i64::from(days) * SECONDS_IN_A_DAY + i64::from(seconds);
            time(out, tag::DURATION, (seconds, micros as u32));
        }
        b"collections.deque" | b"array.array" => sized(out, value, base, depth.items, depth)?,
        name if base == value.kind() => numpy(out, value, name.strip_prefix(b"numpy.")?, depth)?,
        _ => return None,
    }
    Some(())
}

/// The name and value of an enum's member.
#[inline]
pub fn enum_member(value: Object) -> Option<(Object, Object)> {
    let metaclass = value.kind().0.kind();
    let is_enum = |base: Type| matches!(base.full_name(), b"EnumType" | b"EnumMeta");
    if !metaclass.has(type_flag::HEAP) || !metaclass.lineage().any(is_enum) {
        return None;
    }
    let dict = value.instance_dict()?;
    let entry = |wanted: &[u8]| dict.dict_entries().find(|(key, _)| key.ascii() == Some(wanted));
    let (name, inner) = (entry(b"_name_")?.1, entry(b"_value_")?.1);
    name.kind().has(type_flag::STR).then_some((name, inner))
}

/// Whether the type is part of how programs run, so that its fields are not the program's data.
pub fn is_machinery(kind: Type) -> bool {
    let names: [&[u8]; 7] =
        [b"module", b"code", b"frame", b"traceback", b"method", b"generator", b"coroutine"];
    kind.builtin_name().is_some_and(|name| names.contains(&name))
}

/// Writes what an exception, a function, a complex number or a match holds out of sight.
pub fn hidden_fields(out: &mut Vec<u8>, value: Object, depth: &Depth) {
    let kind = value.kind();
    let (name, item): (&[u8], _) = if kind.has(type_flag::EXCEPTION) {
        // SAFETY: an exception has its dict and then its arguments.
        (b"args", unsafe { value.body::<Option<Object>>(8).read() }.map(Owned::of))
    } else if kind.is(&api::PyFunction_Type) {
        (b"name", value.attribute(c"__qualname__"))
    } else if kind.builtin_name() == Some(b"complex") {
        value.attribute(c"real").into_iter().for_each(|it| read::field(out, b"real", *it, depth));
        (b"imag", value.attribute(c"imag"))
    } else if kind.builtin_name() == Some(b"re.Match") {
        for (name, method) in [(b"text".as_slice(), c"group"), (b"groups", c"groups")] {
            // SAFETY: both methods can take no arguments. Match has no subclasses.
            let item =
                unsafe { api::PyObject_CallMethod(value, method.as_ptr(), std::ptr::null()) };
            Owned::quiet(item).into_iter().for_each(|item| read::field(out, name, *item, depth));
        }
        (b"unmatched", characters_after(value))
    } else {
        return;
    };
    item.into_iter().for_each(|item| read::field(out, name, *item, depth));
}

/// How much of its text a match left over, which a pattern without an anchor may not expect.
fn characters_after(found: Object) -> Option<Owned> {
    // SAFETY: `end` can take no arguments.
    let end = unsafe { api::PyObject_CallMethod(found, c"end".as_ptr(), std::ptr::null()) };
    let end = Owned::quiet(end)?;
    Owned::quiet(api::PyNumber_Subtract(*found.attribute(c"endpos")?, *end))
}

fn decimal(out: &mut Vec<u8>, value: Object, base: Type) -> Option<()> {
    // SAFETY: the value is an instance of `base`.
    let digits = Owned::quiet(unsafe { base.body().str?(value) })?;
    if DECIMAL_TYPE.swap(base.0.address(), Ordering::Relaxed) != base.0.address() {
        // No other type may ever take this address.
        api::Py_IncRef(base.0);
    }
    let digits = digits.ascii()?;
    if digits.len() <= DECIMAL_CHARACTERS {
        out.push(tag::DECIMAL);
        out.sized(digits);
    } else {
        read::float(out, str::from_utf8(digits).ok()?.parse().ok()?);
    }
    Some(())
}

fn sized(out: &mut Vec<u8>, value: Object, base: Type, most: usize, depth: &Depth) -> Option<()> {
    // SAFETY: the value is an instance of `base`.
    let length = unsafe { base.body().as_sequence?.length?(value) };
    let length = usize::try_from(length).inspect_err(|_| api::PyErr_Clear()).ok()?;
    read::begin_container(out, tag::SEQUENCE, value, length);
    if most > 0 {
        for item in read::items_as(value, base).take(most) {
            read::nested(out, *item, depth.inner());
        }
    }
    out.push(tag::END);
    Some(())
}

fn numpy(out: &mut Vec<u8>, value: Object, name: &[u8], depth: &Depth) -> Option<()> {
    match name {
        b"ndarray" => sized(out, value, value.kind(), depth.items, depth)?,
        b"bool" | b"bool_" => {
            read::nested(out, Object::bool(api::PyObject_IsTrue(value) > 0), depth)
        }
        b"float16" | b"float32" | b"float64" => read::float(out, api::PyFloat_AsDouble(value)),
        _ if name.starts_with(b"int") || name.starts_with(b"uint") => {
            read::nested(out, *Owned::quiet(api::PyNumber_Index(value))?, depth);
        }
        _ => return None,
    }
    Some(())
}

/// The bytes of a date or a time, which follow its hash and a flag.
fn packed<const N: usize>(value: Object) -> [u8; N] {
    // SAFETY: each caller asks for as many as its type has.
    unsafe { value.body::<[u8; N]>(9).read() }
}

fn time(out: &mut Vec<u8>, tag: u8, (seconds, micros): (i64, u32)) {
    out.push(tag);
    out.zigzag(seconds);
    out.varint(u64::from(micros) * 1000);
}

fn time_of_day([hour, minute, second, m0, m1, m2]: [u8; 6]) -> (i64, u32) {
    let seconds = i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second);
    (seconds, u32::from_be_bytes([0, m0, m1, m2]))
}

/// Seconds from 1970 to the start of a day.
fn day_start([y0, y1, month, day]: [u8; 4]) -> i64 {
    // Years that begin in March have their leap day last.
    const DAYS_BEFORE_1970: i64 = 719_468;
    let year = i64::from(u16::from_be_bytes([y0, y1])) - i64::from(month < 3);
    let day_of_year = (153 * ((i64::from(month) + 9) % 12) + 2) / 5 + i64::from(day) - 1;
    let days = year * 365 + year / 4 - year / 100 + year / 400 + day_of_year;
    (days - DAYS_BEFORE_1970) * SECONDS_IN_A_DAY
}
