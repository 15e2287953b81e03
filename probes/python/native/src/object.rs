//! References to Python objects, and ways to look inside them that run none of the program's code.

use std::ffi::{CStr, c_ulong, c_void};
use std::ops::Deref;
use std::ptr::NonNull;

use crate::api::{self, Fallible, Static, TypeBody, type_flag};
use crate::interpreter;

/// A borrowed reference. Whoever passes one keeps the object alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(NonNull<c_void>);

// SAFETY: as for `Sync`.
unsafe impl Send for Object {}

// SAFETY: only so that statics can hold one; the interpreter's rules say who may use it.
unsafe impl Sync for Object {}

/// A reference that is given back when dropped.
pub struct Owned(Object);

/// An object that is known to be a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type(pub Object);

impl Object {
    #[inline(always)]
    pub fn of(object: &'static Static) -> Self {
        Self(NonNull::from(object).cast())
    }

    #[inline(always)]
    pub fn none() -> Self {
        Self::of(&api::_Py_NoneStruct)
    }

    #[inline(always)]
    pub fn bool(truth: bool) -> Self {
        Self::of(if truth { &api::_Py_TrueStruct } else { &api::_Py_FalseStruct })
    }

    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    /// A new reference, to hand to the interpreter.
    #[inline(always)]
    pub fn returned(self) -> Fallible {
        api::Py_IncRef(self);
        Some(self)
    }

    #[inline(always)]
    pub fn at<T>(self, offset: usize) -> *mut T {
        self.0.as_ptr().wrapping_byte_add(offset).cast()
    }

    /// Points `offset` bytes into what follows the object's header.
    #[inline(always)]
    pub fn body<T>(self, offset: usize) -> *mut T {
        self.at(interpreter::get().header + offset)
    }

    #[inline(always)]
    pub fn kind(self) -> Type {
        // SAFETY: the header of every object ends with its type.
        Type(unsafe { self.body::<Object>(0).sub(1).read() })
    }

    /// May run the object's code: use it on the interpreter's own types only.
    pub fn attribute(self, name: &CStr) -> Option<Owned> {
        // SAFETY: the name ends in NUL.
        Owned::new(unsafe { api::PyObject_GetAttrString(self, name.as_ptr()) })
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
        let interpreter = interpreter::get();
        // SAFETY: a string has its length, hash and state in that order, and these state bits
        // mean that as many bytes follow.
        (self.kind().is(&api::PyUnicode_Type)
            && unsafe {
                self.body::<u32>(16).read() & interpreter.ascii_state == interpreter.ascii_state
            })
        // SAFETY: as above.
        .then(|| unsafe {
            let start = self.at(interpreter.ascii_offset);
            std::slice::from_raw_parts(start, self.body::<usize>(0).read())
        })
    }

    /// The characters of a string. Asking for UTF-8 instead would make the string keep a copy.
    pub fn characters(self) -> impl Iterator<Item = char> {
        (0..api::PyUnicode_GetLength(self)).map(move |index| {
            char::from_u32(api::PyUnicode_ReadChar(self, index)).unwrap_or('\u{fffd}')
        })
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
            |kind: Type| kind.body().descr_get.is_null() || kind.is(&api::PyMemberDescr_Type);
        on_type
            .is_none_or(is_plain)
            .then(|| Owned::quiet(api::PyObject_GenericGetAttr(self, name)))?
    }
}

impl Owned {
    pub fn new(result: Fallible) -> Option<Self> {
        result.map(Self)
    }

    /// Like `new`, but a failure must not reach the program.
    pub fn quiet(result: Fallible) -> Option<Self> {
        if result.is_none() {
            api::PyErr_Clear();
        }
        Self::new(result)
    }

    pub fn of(object: Object) -> Self {
        api::Py_IncRef(object);
        Self(object)
    }

    pub fn into_returned(self) -> Fallible {
        Some(std::mem::ManuallyDrop::new(self).0)
    }
}

impl Deref for Owned {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this owns one reference.
        unsafe { api::Py_DecRef(self.0) }
    }
}

impl Type {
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
        body.as_number.is_none_or(|methods| methods.bool.is_null())
            && [body.as_sequence, body.as_mapping].iter().flatten().all(|it| it.length.is_none())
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
    pub fn lineage(self) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(self), |kind| kind.body().base.map(Type))
    }
}
