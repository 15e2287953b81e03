//! Writes a sampled value, to a bounded depth, running none of the program's code.
//!
//! The types of the standard library and of NumPy are known by name, so that none is imported.

use std::ffi::CStr;
use std::sync::atomic::Ordering;

use runsayer_wire::limits::{FREE_THREADED_VALUES, INTEGER_BITS, OBJECT_VALUES, ValueLimits};
use runsayer_wire::{Encode, tag};

use crate::api::{self, Object, Owned, type_flag};
use crate::interpreter::{self, InterpreterLayout};
use crate::object::PyType;
use crate::summary::DECIMAL_TYPE;
use crate::tables;

const NAME_CHARACTERS: usize = 64;
const DECIMAL_CHARACTERS: usize = 400;
const SECONDS_IN_A_DAY: i64 = 86_400;

pub fn write(out: &mut Vec<u8>, value: Object) {
    let is_free_threaded = interpreter::get().free_threaded;
    nested(out, value, if is_free_threaded { &FREE_THREADED_VALUES } else { &OBJECT_VALUES });
}

fn nested(out: &mut Vec<u8>, value: Object, limits: &ValueLimits) {
    let kind = value.kind();
    if value == Object::none() {
        out.push(tag::NULL);
    } else if value == Object::bool(true) {
        out.push(tag::TRUE);
    } else if value == Object::bool(false) {
        out.push(tag::FALSE);
    } else if let Some((name, inner)) = enum_member(value) {
        out.tagged(tag::ENUM, kind.name());
        characters(out, name, NAME_CHARACTERS);
        match limits.inner {
            Some(limits) => nested(out, inner, limits),
            None => out.push(tag::UNREADABLE),
        }
    } else if kind.has(type_flag::INT) {
        integer(out, value);
    } else if kind.has(type_flag::STR) {
        out.push(tag::TEXT);
        out.varint(api::PyUnicode_GetLength(value) as u64);
        characters(out, value, limits.characters);
    } else if kind.has(type_flag::LIST | type_flag::TUPLE) {
        sequence(out, value, limits);
    } else if kind.has(type_flag::DICT) {
        map(out, value, limits);
    } else if kind.has(type_flag::BYTES) {
        bytes(out, value, api::PyBytes_AsString(value), limits);
    } else if !kind.lineage().any(|base| instance(out, value, base, limits).is_some())
        && tables::write(out, value, limits, nested).is_none()
    {
        object(out, value, limits);
    }
}

/// Writes `value` as an instance of `base`. None unless that is a type with a form of its own.
fn instance(out: &mut Vec<u8>, value: Object, base: PyType, limits: &ValueLimits) -> Option<()> {
    let &InterpreterLayout { minor, free_threaded, .. } = interpreter::get();
    let is_set = base.is(&api::PySet_Type) || base.is(&api::PyFrozenSet_Type);
    match base.builtin_name()? {
        _ if base.is(&api::PyFloat_Type) => out.float(api::PyFloat_AsDouble(value)),
        _ if is_set => set(out, value, base, limits),
        _ if base.is(&api::PyByteArray_Type) && !free_threaded => {
            // SAFETY: the value is a bytearray.
            bytes(out, value, unsafe { api::PyByteArray_AsString(value) }, limits);
        }
        b"frozendict" if !base.has(type_flag::HEAP) && minor >= 15 => map(out, value, limits),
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
        b"collections.deque" | b"array.array" => iterable(out, value, base, limits)?,
        name if base == value.kind() => numpy(out, value, name.strip_prefix(b"numpy.")?, limits)?,
        _ => return None,
    }
    Some(())
}

fn integer(out: &mut Vec<u8>, value: Object) {
    let mut sign = 0;
    let small = api::PyLong_AsLongLongAndOverflow(value, &mut sign);
    if sign == 0 {
        return out.int(small);
    }
    out.push(tag::BIG_INT);
    // SAFETY: the value is an int.
    let bits = unsafe { api::_PyLong_NumBits(value) };
    match (bits <= INTEGER_BITS).then(|| Owned::quiet(api::PyNumber_ToBase(value, 10))).flatten() {
        Some(digits) => characters(out, *digits, usize::MAX),
        None => {
            let exponent = (bits as f64 * std::f64::consts::LOG10_2) as u64;
            out.sized(format!("{sign}e{exponent}").as_bytes());
        }
    }
}

fn characters(out: &mut Vec<u8>, text: Object, most: usize) {
    match text.ascii() {
        Some(bytes) => out.sized(&bytes[..bytes.len().min(most)]),
        None => out.sized(text.characters().take(most).collect::<String>().as_bytes()),
    }
}

fn bytes(out: &mut Vec<u8>, value: Object, start: *const u8, limits: &ValueLimits) {
    // SAFETY: bytes and bytearrays keep their length first, and `start` points at that many.
    let bytes = unsafe { std::slice::from_raw_parts(start, value.body::<usize>(0).read()) };
    out.string(tag::BYTES, bytes.len() as u64, &bytes[..bytes.len().min(limits.characters)]);
}

fn begin_container(out: &mut Vec<u8>, tag: u8, value: Object, length: usize) {
    out.container(tag, value.kind().name(), length as u64);
}

fn sequence(out: &mut Vec<u8>, value: Object, limits: &ValueLimits) {
    let length = value.length().unwrap_or(0);
    let is_list = value.kind().has(type_flag::LIST);
    let item_at = if is_list { api::PyList_GetItem } else { api::PyTuple_GetItem };
    let item = |out: &mut Vec<u8>, index: usize| match item_at(value, index as isize) {
        Some(item) => nested(out, item, limits.deeper()),
        None => out.push(tag::UNREADABLE),
    };
    begin_container(out, tag::SEQUENCE, value, length);
    (0..length.min(limits.items)).for_each(|index| item(out, index));
    if length > limits.items && limits.items > 0 {
        out.push(tag::LAST);
        item(out, length - 1);
    }
    out.push(tag::END);
}

/// Iterates as `base` does, whatever `__iter__` a subclass has.
fn items_as(value: Object, base: PyType) -> impl Iterator<Item = Owned> {
    // SAFETY: the value is an instance of `base`.
    let iterator = base.body().iter.and_then(|iter| Owned::quiet(unsafe { iter(value) }));
    // SAFETY: it is an iterator.
    std::iter::from_fn(move || Owned::quiet(unsafe { api::PyIter_Next(**iterator.as_ref()?) }))
}

fn set(out: &mut Vec<u8>, value: Object, base: PyType, limits: &ValueLimits) {
    let length = api::PySet_Size(value) as usize;
    begin_container(out, tag::SET, value, length);
    if (1..=limits.items).contains(&length) {
        let encode = |item: Owned| {
            let mut encoded = Vec::new();
            nested(&mut encoded, *item, limits.deeper());
            encoded
        };
        let mut items: Vec<_> = items_as(value, base).map(encode).collect();
        items.sort_unstable();
        out.extend(items.concat());
    }
    out.push(tag::END);
}

fn map(out: &mut Vec<u8>, value: Object, limits: &ValueLimits) {
    begin_container(out, tag::MAP, value, api::PyDict_Size(value) as usize);
    for (key, item) in value.dict_entries().take(limits.items) {
        nested(out, key, limits.deeper());
        nested(out, item, limits.deeper());
    }
    out.push(tag::END);
}

fn field(out: &mut Vec<u8>, name: &[u8], value: Object, limits: &ValueLimits) {
    out.tagged(tag::FIELD, name);
    nested(out, value, limits.deeper());
}

fn object(out: &mut Vec<u8>, value: Object, limits: &ValueLimits) {
    let kind = value.kind();
    out.tagged(tag::OBJECT, kind.name());
    if limits.fields > 0 {
        if kind.has(type_flag::TYPE) {
            let name = PyType(value).name();
            out.tagged(tag::FIELD, b"name");
            out.string(tag::TEXT, name.len() as u64, name);
        } else if !is_interpreter_internal(kind) {
            hidden_fields(out, value, limits);
            let room = limits.fields - slots(out, value, limits);
            dict_fields(out, value, room, limits);
        }
    }
    out.push(tag::END);
}

/// Writes the `__slots__` that are set, and says how many.
fn slots(out: &mut Vec<u8>, value: Object, limits: &ValueLimits) -> usize {
    let mut written = 0;
    for base in value.kind().lineage() {
        let mut next = base.body().members;
        // SAFETY: a type's members end with one that has no name.
        while let Some(member) = unsafe { next.as_ref() }.filter(|member| !member.name.is_null()) {
            next = next.wrapping_add(1);
            // SAFETY: the name ends in NUL.
            let name = unsafe { CStr::from_ptr(member.name) }.to_bytes();
            if written < limits.fields
                && api::MEMBER_OBJECT_KINDS.contains(&member.kind)
                && !name.starts_with(b"__")
                // SAFETY: a member of these kinds is a nullable reference at that offset.
                && let Some(item) = unsafe { value.at::<Option<Object>>(member.offset as usize).read() }
            {
                field(out, name, item, limits);
                written += 1;
            }
        }
    }
    written
}

fn dict_fields(out: &mut Vec<u8>, value: Object, most: usize, limits: &ValueLimits) {
    let Some(dict) = value.instance_dict() else { return };
    let is_field = |name: Object| {
        name.kind().has(type_flag::STR) && !name.ascii().is_some_and(|text| text.starts_with(b"__"))
    };
    for (name, item) in dict.dict_entries().filter(|&(name, _)| is_field(name)).take(most) {
        out.push(tag::FIELD);
        characters(out, name, NAME_CHARACTERS);
        nested(out, item, limits.deeper());
    }
}

/// The name and value of an enum's member.
#[inline]
fn enum_member(value: Object) -> Option<(Object, Object)> {
    let metaclass = value.kind().0.kind();
    let is_enum = |base: PyType| matches!(base.full_name(), b"EnumType" | b"EnumMeta");
    if !metaclass.has(type_flag::HEAP) || !metaclass.lineage().any(is_enum) {
        return None;
    }
    let dict = value.instance_dict()?;
    let entry = |wanted: &[u8]| dict.dict_entries().find(|(key, _)| key.ascii() == Some(wanted));
    let (name, inner) = (entry(b"_name_")?.1, entry(b"_value_")?.1);
    name.kind().has(type_flag::STR).then_some((name, inner))
}

/// Whether the type is part of how programs run, so that its fields are not the program's data.
fn is_interpreter_internal(kind: PyType) -> bool {
    let names: [&[u8]; 7] =
        [b"module", b"code", b"frame", b"traceback", b"method", b"generator", b"coroutine"];
    kind.builtin_name().is_some_and(|name| names.contains(&name))
}

/// Writes what an exception, a function, a complex number or a match holds outside its dict.
fn hidden_fields(out: &mut Vec<u8>, value: Object, limits: &ValueLimits) {
    let kind = value.kind();
    let (name, item): (&[u8], _) = if kind.has(type_flag::EXCEPTION) {
        // SAFETY: an exception has its dict and then its arguments.
        (b"args", unsafe { value.body::<Option<Object>>(8).read() }.map(Owned::of))
    } else if kind.is(&api::PyFunction_Type) {
        (b"name", value.attribute(c"__qualname__"))
    } else if kind.builtin_name() == Some(b"complex") {
        value.attribute(c"real").into_iter().for_each(|real| field(out, b"real", *real, limits));
        (b"imag", value.attribute(c"imag"))
    } else if kind.builtin_name() == Some(b"re.Match") {
        for (name, method) in [(b"text".as_slice(), c"group"), (b"groups", c"groups")] {
            ask_match(value, method).into_iter().for_each(|item| field(out, name, *item, limits));
        }
        (b"unmatched", characters_after(value))
    } else {
        return;
    };
    item.into_iter().for_each(|item| field(out, name, *item, limits));
}

/// Calls a method of an `re.Match`, which has no subclasses, without arguments.
fn ask_match(found: Object, method: &CStr) -> Option<Owned> {
    // SAFETY: the name ends in NUL, and without a format there are no arguments.
    Owned::quiet(unsafe { api::PyObject_CallMethod(found, method.as_ptr(), std::ptr::null()) })
}

/// How much of its text a match left over, which a pattern without an anchor may not expect.
fn characters_after(found: Object) -> Option<Owned> {
    let end = ask_match(found, c"end")?;
    Owned::quiet(api::PyNumber_Subtract(*found.attribute(c"endpos")?, *end))
}

fn decimal(out: &mut Vec<u8>, value: Object, base: PyType) -> Option<()> {
    // SAFETY: the value is an instance of `base`.
    let digits = Owned::quiet(unsafe { base.body().str?(value) })?;
    if DECIMAL_TYPE.swap(base.0.address(), Ordering::Relaxed) != base.0.address() {
        // No other type may ever take this address.
        api::Py_IncRef(base.0);
    }
    let digits = digits.ascii()?;
    if digits.len() <= DECIMAL_CHARACTERS {
        out.tagged(tag::DECIMAL, digits);
    } else {
        out.float(str::from_utf8(digits).ok()?.parse().ok()?);
    }
    Some(())
}

fn iterable(out: &mut Vec<u8>, value: Object, base: PyType, limits: &ValueLimits) -> Option<()> {
    // SAFETY: the value is an instance of `base`.
    let length = unsafe { base.body().as_sequence?.length?(value) };
    let length = usize::try_from(length).inspect_err(|_| api::PyErr_Clear()).ok()?;
    begin_container(out, tag::SEQUENCE, value, length);
    if limits.items > 0 {
        for item in items_as(value, base).take(limits.items) {
            nested(out, *item, limits.deeper());
        }
    }
    out.push(tag::END);
    Some(())
}

fn numpy(out: &mut Vec<u8>, value: Object, name: &[u8], limits: &ValueLimits) -> Option<()> {
    match name {
        b"ndarray" => iterable(out, value, value.kind(), limits)?,
        b"bool" | b"bool_" => nested(out, Object::bool(api::PyObject_IsTrue(value) > 0), limits),
        b"float16" | b"float32" | b"float64" => out.float(api::PyFloat_AsDouble(value)),
        _ if name.starts_with(b"int") || name.starts_with(b"uint") => {
            nested(out, *Owned::quiet(api::PyNumber_Index(value))?, limits);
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
    out.time(tag, seconds, u64::from(micros) * 1000);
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
