//! Ways to look inside Python objects that run none of the program's code.

use std::ffi::{CStr, c_ulong};

use crate::api::{self, Object, Owned, SizedMethods, Static, TypeBody, type_flag};
use crate::interpreter::{self, InterpreterLayout};

/// An object that is known to be a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PyType(pub Object);

impl Object {
    /// Points `offset` bytes into what follows the object's header.
    #[inline(always)]
    pub fn body<T>(self, offset: usize) -> *mut T {
        self.at(interpreter::get().header + offset)
    }

    #[inline(always)]
    pub fn kind(self) -> PyType {
        // SAFETY: the header of every object ends with its type.
        PyType(unsafe { self.body::<Object>(0).sub(1).read() })
    }

    /// The length of a string or of one of the basic containers, whatever `__len__` a subclass has.
    #[inline(always)]
    pub fn length(self) -> Option<usize> {
        let kind = self.kind();
        if kind.has(type_flag::STR | type_flag::BYTES | type_flag::LIST | type_flag::TUPLE) {
            // SAFETY: these four keep their length first.
            Some(unsafe { self.body::<usize>(0).read() })
        } else if kind.has(type_flag::DICT) {
            Some(api::PyDict_Size(self) as usize)
        } else if kind.is(&api::PySet_Type) || kind.is(&api::PyFrozenSet_Type) {
            Some(api::PySet_Size(self) as usize)
        } else {
            None
        }
    }

    /// The characters of a string, when they lie in memory as ASCII.
    #[inline(always)]
    pub fn ascii<'a>(self) -> Option<&'a [u8]> {
        let &InterpreterLayout { ascii_state, ascii_offset, .. } = interpreter::get();
        // SAFETY: a string has its length, hash and state in that order, and these state bits
        // mean that as many bytes follow.
        unsafe {
            let is_ascii = self.kind().is(&api::PyUnicode_Type)
                && self.body::<u32>(16).read() & ascii_state == ascii_state;
            is_ascii.then(|| std::slice::from_raw_parts(self.at(ascii_offset), *self.body(0)))
        }
    }

    /// The characters of a string. Asking for UTF-8 instead would make the string keep a copy.
    pub fn characters(self) -> impl Iterator<Item = char> {
        (0..api::PyUnicode_GetLength(self)).map(move |index| {
            char::from_u32(api::PyUnicode_ReadChar(self, index)).unwrap_or('\u{fffd}')
        })
    }

    #[inline(always)]
    pub fn tuple_items<'a>(self) -> &'a [Object] {
        let length = if self.kind().has(type_flag::TUPLE) { self.length().unwrap_or(0) } else { 0 };
        // From 3.14 on, a tuple keeps its hash before its items.
        let offset = if interpreter::get().minor >= 14 { 16 } else { 8 };
        // SAFETY: that many references follow.
        unsafe { std::slice::from_raw_parts(self.body(offset), length) }
    }

    pub fn dict_entries(self) -> impl Iterator<Item = (Object, Object)> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let (mut key, mut value) = (None, None);
            api::PyDict_Next(self, &mut position, &mut key, &mut value);
            key.zip(value)
        })
    }

    /// The object's own `__dict__`.
    pub fn instance_dict(self) -> Option<Owned> {
        let kind = self.kind();
        if kind.body().dictoffset == 0 && !kind.has(type_flag::MANAGED_DICT) {
            return None;
        }
        // SAFETY: the type has a dict.
        Owned::quiet(unsafe { api::PyObject_GenericGetDict(self, std::ptr::null()) })
    }

    /// A field in the object's dict or slots; None where a property or the like would answer.
    pub fn plain_field(self, name: Object) -> Option<Owned> {
        // SAFETY: the first argument is a type.
        let on_type = unsafe { api::_PyType_Lookup(self.kind().0, name) }.map(Object::kind);
        let is_plain =
            |kind: PyType| kind.body().descr_get.is_null() || kind.is(&api::PyMemberDescr_Type);
        on_type.is_none_or(is_plain).then_some(())?;
        Owned::quiet(api::PyObject_GenericGetAttr(self, name))
    }
}

impl PyType {
    pub fn of(kind: &'static Static) -> Self {
        Self(Object::of(kind))
    }

    #[inline(always)]
    pub fn body<'a>(self) -> &'a TypeBody {
        // SAFETY: in a type, these fields follow the header and a size.
        unsafe { &*self.body_pointer() }
    }

    #[inline(always)]
    pub fn body_pointer(self) -> *mut TypeBody {
        self.0.body(size_of::<usize>())
    }

    #[inline(always)]
    pub fn is(self, other: &'static Static) -> bool {
        self.0 == Object::of(other)
    }

    #[inline(always)]
    pub fn has(self, any_flag: c_ulong) -> bool {
        self.body().flags & any_flag != 0
    }

    /// Whether it has neither `__bool__` nor `__len__`.
    pub fn is_always_true(self) -> bool {
        let body = self.body();
        let has_length = |table: Option<&SizedMethods>| table.and_then(|own| own.length).is_some();
        let has_bool = body.as_number.is_some_and(|methods| !methods.bool.is_null());
        !(has_bool || has_length(body.as_sequence) || has_length(body.as_mapping))
    }

    /// A type written in C has its module in front.
    pub fn full_name<'a>(self) -> &'a [u8] {
        // SAFETY: every type has a name that ends in NUL.
        unsafe { CStr::from_ptr(self.body().name) }.to_bytes()
    }

    /// The full name of a type written in C, which no class of the program's can pass for.
    pub fn builtin_name<'a>(self) -> Option<&'a [u8]> {
        (!self.has(type_flag::HEAP) || self.has(type_flag::IMMUTABLE)).then(|| self.full_name())
    }

    pub fn name<'a>(self) -> &'a [u8] {
        self.full_name().rsplit(|&byte| byte == b'.').next().unwrap_or_default()
    }

    /// This type and those whose memory layout it extends.
    pub fn lineage(self) -> impl Iterator<Item = PyType> {
        std::iter::successors(Some(self), |kind| kind.body().base.map(PyType))
    }
}
