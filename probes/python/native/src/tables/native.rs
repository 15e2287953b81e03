//! Asks the compiled parts of a library for things, and never its Python code.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use crate::api::{self, Fallible, Object, Owned, type_flag};
use crate::object::PyType;

unsafe extern "C" {
    fn PyUnicode_InternFromString(text: *const c_char) -> Fallible;
    safe fn PyLong_FromSize_t(number: usize) -> Fallible;
    safe fn PyObject_GetItem(container: Object, key: Object) -> Fallible;
}

/// The name of an attribute, which becomes a string when it is first used.
pub struct AttributeName(&'static CStr, OnceLock<Fallible>);

impl AttributeName {
    pub const fn new(text: &'static CStr) -> Self {
        Self(text, OnceLock::new())
    }

    #[inline]
    fn string(&self) -> Option<Object> {
        let intern = || {
            // SAFETY: the text ends in NUL.
            Owned::quiet(unsafe { PyUnicode_InternFromString(self.0.as_ptr()) })?.into_returned()
        };
        *self.1.get_or_init(intern)
    }
}

macro_rules! name {
    ($text:literal) => {{
        static NAME: $crate::tables::native::AttributeName =
            $crate::tables::native::AttributeName::new($text);
        &NAME
    }};
}
pub(super) use name;

#[inline]
pub fn class_attribute(kind: PyType, name: &AttributeName) -> Option<Object> {
    // SAFETY: the first argument is a type.
    unsafe { api::_PyType_Lookup(kind.0, name.string()?) }
}

/// None where Python code would answer.
pub fn field(owner: Object, name: &AttributeName) -> Option<Owned> {
    let compiled: [&[u8]; 4] = [
        b"member_descriptor",
        b"getset_descriptor",
        b"method_descriptor",
        b"cython_function_or_method",
    ];
    let is_plain =
        |kind: PyType| kind.body().descr_get.is_null() || compiled.contains(&kind.name());
    class_attribute(owner.kind(), name).map(Object::kind).is_none_or(is_plain).then_some(())?;
    Owned::quiet(api::PyObject_GenericGetAttr(owner, name.string()?))
}

/// `owner` must be of a compiled type, and the method one that keeps the GIL.
pub fn call(owner: Object, method: &AttributeName, arguments: &[Object]) -> Option<Owned> {
    class_attribute(owner.kind(), method)?;
    Owned::quiet(field(owner, method)?.call(arguments))
}

pub fn call_with_position(owner: Object, method: &AttributeName, position: usize) -> Option<Owned> {
    call(owner, method, &[*Owned::quiet(PyLong_FromSize_t(position))?])
}

/// Whether the type is, or extends, the one with this full name.
pub fn is_instance(value: Object, full_name: &str) -> bool {
    value.kind().lineage().any(|base| base.full_name() == full_name.as_bytes())
}

pub fn integer(value: Object) -> Option<i64> {
    let mut overflow = 0;
    let is_int = value.kind().has(type_flag::INT);
    is_int
        .then(|| api::PyLong_AsLongLongAndOverflow(value, &mut overflow))
        .filter(|_| overflow == 0)
}

pub fn count(value: Option<Owned>) -> Option<usize> {
    integer(*value?)?.try_into().ok()
}

/// The start of a string.
pub fn text(value: Object) -> Option<String> {
    value.kind().has(type_flag::STR).then(|| value.characters().take(64).collect())
}

/// Of a list or a tuple; none of anything else.
pub fn items(sequence: Object) -> impl Iterator<Item = Owned> {
    let is_list = sequence.kind().has(type_flag::LIST);
    let length = sequence.length().filter(|_| is_list || sequence.kind().has(type_flag::TUPLE));
    let item_at = if is_list { api::PyList_GetItem } else { api::PyTuple_GetItem };
    (0..length.unwrap_or(0))
        .filter_map(move |index| item_at(sequence, index as isize).map(Owned::of))
}

/// `value` must be of a compiled type.
pub fn length(value: Object) -> Option<usize> {
    let methods = value.kind().body().as_sequence?;
    // SAFETY: it is the function of the value's own type.
    usize::try_from(unsafe { methods.length?(value) }).inspect_err(|_| api::PyErr_Clear()).ok()
}

/// `str(value)`, which must be of a compiled type.
pub fn spelling(value: Object) -> Option<String> {
    // SAFETY: it is the function of the value's own type.
    text(*Owned::quiet(unsafe { value.kind().body().str?(value) })?)
}

/// `value[position]`, where the value must be of a compiled type.
pub fn item(value: Object, position: usize) -> Option<Owned> {
    Owned::quiet(PyObject_GetItem(value, *Owned::quiet(PyLong_FromSize_t(position))?))
}
