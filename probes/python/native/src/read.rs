//! Writes a sampled value in the wire's form, to a bounded depth, running none of the program's code.

use std::ffi::CStr;

use crate::api::{self, type_flag};
use crate::object::{Object, Owned, Type};
use crate::wire::{Encode, value as tag};
use crate::{interpreter, read_library};

/// How much is read of a value, by how deep it lies in the observed one.
pub struct Depth {
    characters: usize,
    pub items: usize,
    fields: usize,
    inner: Option<&'static Depth>,
}

const INNERMOST: Depth = Depth { characters: 32, items: 0, fields: 0, inner: None };
const INNER: Depth = Depth { characters: 64, items: 4, fields: 6, inner: Some(&INNERMOST) };
const OUTERMOST: Depth = Depth { characters: 512, items: 8, fields: 16, inner: Some(&INNER) };
/// Without the GIL, another thread may free what a container holds while it is being read.
const SURFACE: Depth = Depth { items: 0, fields: 0, inner: None, ..OUTERMOST };

const NAME_CHARACTERS: usize = 64;

impl Depth {
    pub fn inner(&self) -> &'static Depth {
        self.inner.unwrap_or(&INNERMOST)
    }
}

pub fn value(out: &mut Vec<u8>, value: Object) {
    nested(out, value, if interpreter::get().free_threaded { &SURFACE } else { &OUTERMOST });
}

pub fn nested(out: &mut Vec<u8>, value: Object, depth: &Depth) {
    let kind = value.kind();
    if value == Object::none() {
        out.push(tag::NULL);
    } else if value == Object::bool(true) {
        out.push(tag::TRUE);
    } else if value == Object::bool(false) {
        out.push(tag::FALSE);
    } else if let Some((name, inner)) = read_library::enum_member(value) {
        out.push(tag::ENUM);
        out.sized(kind.name());
        characters(out, name, NAME_CHARACTERS);
        match depth.inner {
            Some(depth) => nested(out, inner, depth),
            None => out.push(tag::UNREADABLE),
        }
    } else if kind.has(type_flag::INT) {
        integer(out, value);
    } else if kind.has(type_flag::STR) {
        out.push(tag::TEXT);
        out.varint(api::PyUnicode_GetLength(value) as u64);
        characters(out, value, depth.characters);
    } else if kind.has(type_flag::LIST | type_flag::TUPLE) {
        sequence(out, value, depth);
    } else if kind.has(type_flag::DICT) {
        map(out, value, depth);
    } else if kind.has(type_flag::BYTES) {
        bytes(out, value, api::PyBytes_AsString(value), depth);
    } else if !kind.lineage().any(|base| extension_of(out, value, base, depth)) {
        object(out, value, depth);
    }
}

/// Reads `value` as an instance of `base`, if that is a type with a form of its own.
fn extension_of(out: &mut Vec<u8>, value: Object, base: Type, depth: &Depth) -> bool {
    if base.is(&api::PyFloat_Type) {
        float(out, api::PyFloat_AsDouble(value));
    } else if base.is(&api::PySet_Type) || base.is(&api::PyFrozenSet_Type) {
        set(out, value, base, depth);
    } else if base.builtin_name() == Some(b"frozendict")
        && !base.has(type_flag::HEAP)
        && interpreter::get().minor >= 15
    {
        map(out, value, depth);
    } else if base.is(&api::PyByteArray_Type) && !interpreter::get().free_threaded {
        // SAFETY: the value is a bytearray.
        bytes(out, value, unsafe { api::PyByteArray_AsString(value) }, depth);
    } else {
        return read_library::instance_of(out, value, base, depth).is_some();
    }
    true
}

pub fn float(out: &mut Vec<u8>, float: f64) {
    out.push(tag::FLOAT);
    out.extend_from_slice(&float.to_le_bytes());
}

fn integer(out: &mut Vec<u8>, value: Object) {
    let mut sign = 0;
    let small = api::PyLong_AsLongLongAndOverflow(value, &mut sign);
    if sign == 0 {
        out.push(tag::INT);
        return out.zigzag(small);
    }
    out.push(tag::BIG_INT);
    // SAFETY: the value is an int.
    let bits = unsafe { api::_PyLong_NumBits(value) };
    match (bits <= 1024).then(|| Owned::quiet(api::PyNumber_ToBase(value, 10))).flatten() {
        Some(digits) => characters(out, *digits, usize::MAX),
        None => {
            let exponent = (bits as f64 * std::f64::consts::LOG10_2) as u64;
            out.sized(format!("{sign}e{exponent}").as_bytes());
        }
    }
}

pub fn characters(out: &mut Vec<u8>, text: Object, most: usize) {
    match text.ascii() {
        Some(bytes) => out.sized(&bytes[..bytes.len().min(most)]),
        None => out.sized(text.characters().take(most).collect::<String>().as_bytes()),
    }
}

fn bytes(out: &mut Vec<u8>, value: Object, start: *const u8, depth: &Depth) {
    // SAFETY: bytes and bytearrays keep their length first, and `start` points at that many.
    let bytes = unsafe { std::slice::from_raw_parts(start, value.body::<usize>(0).read()) };
    out.push(tag::BYTES);
    out.varint(bytes.len() as u64);
    out.sized(&bytes[..bytes.len().min(depth.characters)]);
}

pub fn begin_container(out: &mut Vec<u8>, tag: u8, value: Object, length: usize) {
    out.push(tag);
    out.sized(value.kind().name());
    out.varint(length as u64);
}

fn sequence(out: &mut Vec<u8>, value: Object, depth: &Depth) {
    let length = value.length().unwrap_or(0);
    let is_list = value.kind().has(type_flag::LIST);
    let item_at = if is_list { api::PyList_GetItem } else { api::PyTuple_GetItem };
    let item = |out: &mut Vec<u8>, index: usize| match item_at(value, index as isize) {
        Some(item) => nested(out, item, depth.inner()),
        None => out.push(tag::UNREADABLE),
    };
    begin_container(out, tag::SEQUENCE, value, length);
    (0..length.min(depth.items)).for_each(|index| item(out, index));
    if length > depth.items && depth.items > 0 {
        out.push(tag::LAST);
        item(out, length - 1);
    }
    out.push(tag::END);
}

/// Iterates as `base` does, whatever `__iter__` a subclass has.
pub fn items_as(value: Object, base: Type) -> impl Iterator<Item = Owned> {
    // SAFETY: the value is an instance of `base`.
    let iterator = base.body().iter.and_then(|iter| Owned::quiet(unsafe { iter(value) }));
    // SAFETY: it is an iterator.
    std::iter::from_fn(move || Owned::quiet(unsafe { api::PyIter_Next(**iterator.as_ref()?) }))
}

fn set(out: &mut Vec<u8>, value: Object, base: Type, depth: &Depth) {
    let length = api::PySet_Size(value) as usize;
    begin_container(out, tag::SET, value, length);
    if (1..=depth.items).contains(&length) {
        let encode = |item: Owned| {
            let mut encoded = Vec::new();
            nested(&mut encoded, *item, depth.inner());
            encoded
        };
        let mut items: Vec<_> = items_as(value, base).map(encode).collect();
        items.sort_unstable();
        out.extend(items.concat());
    }
    out.push(tag::END);
}

fn map(out: &mut Vec<u8>, value: Object, depth: &Depth) {
    begin_container(out, tag::MAP, value, api::PyDict_Size(value) as usize);
    for (key, item) in value.dict_entries().take(depth.items) {
        nested(out, key, depth.inner());
        nested(out, item, depth.inner());
    }
    out.push(tag::END);
}

pub fn field(out: &mut Vec<u8>, name: &[u8], value: Object, depth: &Depth) {
    out.push(tag::FIELD);
    out.sized(name);
    nested(out, value, depth.inner());
}

fn object(out: &mut Vec<u8>, value: Object, depth: &Depth) {
    let kind = value.kind();
    out.push(tag::OBJECT);
    out.sized(kind.name());
    if depth.fields > 0 {
        if kind.has(type_flag::TYPE) {
            let name = Type(value).name();
            out.push(tag::FIELD);
            out.sized(b"name");
            out.push(tag::TEXT);
            out.varint(name.len() as u64);
            out.sized(name);
        } else if !read_library::is_machinery(kind) {
            read_library::hidden_fields(out, value, depth);
            let room = depth.fields - slots(out, value, depth);
            dict_fields(out, value, room, depth);
        }
    }
    out.push(tag::END);
}

/// Writes the `__slots__` that are set, and says how many.
fn slots(out: &mut Vec<u8>, value: Object, depth: &Depth) -> usize {
    let mut written = 0;
    for base in value.kind().lineage() {
        let mut next = base.body().members;
        // SAFETY: a type's members end with one that has no name.
        while let Some(member) = unsafe { next.as_ref() }.filter(|it| !it.name.is_null()) {
            next = next.wrapping_add(1);
            // SAFETY: the name ends in NUL.
            let name = unsafe { CStr::from_ptr(member.name) }.to_bytes();
            if written < depth.fields
                && api::MEMBER_OBJECT_KINDS.contains(&member.kind)
                && !name.starts_with(b"__")
                // SAFETY: a member of these kinds is a nullable reference at that offset.
                && let Some(item) = unsafe { value.at::<Option<Object>>(member.offset as usize).read() }
            {
                field(out, name, item, depth);
                written += 1;
            }
        }
    }
    written
}

fn dict_fields(out: &mut Vec<u8>, value: Object, most: usize, depth: &Depth) {
    let Some(dict) = value.instance_dict() else { return };
    let is_field = |name: Object| {
        name.kind().has(type_flag::STR) && !name.ascii().is_some_and(|it| it.starts_with(b"__"))
    };
    for (name, item) in dict.dict_entries().filter(|&(name, _)| is_field(name)).take(most) {
        out.push(tag::FIELD);
        characters(out, name, NAME_CHARACTERS);
        nested(out, item, depth.inner());
    }
}
