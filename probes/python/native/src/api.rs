//! References to Python objects, and the part of CPython's C API that the probe uses, declared by
//! hand so that it needs no headers.
//!
//! Every symbol here exists in all supported versions, since the loader resolves them all at once.

#![allow(non_upper_case_globals)]

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::ops::Deref;
use std::ptr::NonNull;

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

impl Object {
    #[inline(always)]
    pub fn of(object: &'static Static) -> Self {
        Self(NonNull::from(object).cast())
    }

    #[inline(always)]
    pub fn none() -> Self {
        Self::of(&_Py_NoneStruct)
    }

    #[inline(always)]
    pub fn bool(truth: bool) -> Self {
        Self::of(if truth { &_Py_TrueStruct } else { &_Py_FalseStruct })
    }

    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    /// A new reference, to hand to the interpreter.
    #[inline(always)]
    pub fn returned(self) -> Fallible {
        Py_IncRef(self);
        Some(self)
    }

    #[inline(always)]
    pub fn at<T>(self, offset: usize) -> *mut T {
        self.0.as_ptr().wrapping_byte_add(offset).cast()
    }

    /// May run the object's code: use it on the interpreter's own types only.
    pub fn attribute(self, name: &CStr) -> Option<Owned> {
        // SAFETY: the name ends in NUL.
        Owned::new(unsafe { PyObject_GetAttrString(self, name.as_ptr()) })
    }

    /// Calls it with up to two arguments.
    pub fn call(self, arguments: &[Object]) -> Fallible {
        let [first, second, end] = [0, 1, 2].map(|at| arguments.get(at).copied());
        assert!(end.is_none());
        // SAFETY: the arguments end with null.
        unsafe { PyObject_CallFunctionObjArgs(self, first, second, end) }
    }
}

impl Default for Object {
    fn default() -> Self {
        Self::none()
    }
}

impl Owned {
    pub fn new(result: Fallible) -> Option<Self> {
        result.map(Self)
    }

    /// Like `new`, but a failure must not reach the program.
    pub fn quiet(result: Fallible) -> Option<Self> {
        if result.is_none() {
            PyErr_Clear();
        }
        Self::new(result)
    }

    pub fn of(object: Object) -> Self {
        Py_IncRef(object);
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
        unsafe { Py_DecRef(self.0) }
    }
}

/// What a call returns: null means that an exception is set.
pub type Fallible = Option<Object>;
pub type UnaryFunc = unsafe extern "C" fn(Object) -> Fallible;
pub type BinaryFunc = unsafe extern "C" fn(Object, Fallible) -> Fallible;
pub type Compare = unsafe extern "C" fn(Object, Object, c_int) -> Fallible;
pub type GetAttribute = unsafe extern "C" fn(Object, Object) -> Fallible;
pub type Hash = unsafe extern "C" fn(Object) -> isize;
pub type New = unsafe extern "C" fn(Object, Object, Option<Object>) -> Fallible;
type Unused = *const c_void;

/// `PyTypeObject`, from `tp_name` on.
#[repr(C)]
pub struct TypeBody {
    pub name: *const c_char,
    _basicsize_to_repr: [Unused; 8],
    pub as_number: Option<&'static NumberMethods>,
    pub as_sequence: Option<&'static SizedMethods>,
    pub as_mapping: Option<&'static SizedMethods>,
    pub hash: Option<Hash>,
    _call: Unused,
    pub str: Option<UnaryFunc>,
    pub getattro: Option<GetAttribute>,
    _setattro_to_as_buffer: [Unused; 2],
    pub flags: c_ulong,
    _doc_to_clear: [Unused; 3],
    pub richcompare: Option<Compare>,
    _weaklistoffset: Unused,
    pub iter: Option<UnaryFunc>,
    _iternext_to_methods: [Unused; 2],
    pub members: *const MemberDef,
    _getset: Unused,
    pub base: Option<Object>,
    _dict: Unused,
    pub descr_get: Unused,
    _descr_set: Unused,
    pub dictoffset: isize,
    _init_to_alloc: [Unused; 2],
    pub new: Option<New>,
    _free_to_version_tag: [Unused; 9],
    pub finalize: Unused,
}

#[repr(C)]
pub struct NumberMethods {
    _add_to_absolute: [Unused; 9],
    pub bool: Unused,
}

/// How the tables of sequences and of mappings both begin.
#[repr(C)]
pub struct SizedMethods {
    pub length: Option<unsafe extern "C" fn(Object) -> isize>,
}

#[repr(C)]
pub struct MemberDef {
    pub name: *const c_char,
    pub kind: c_int,
    pub offset: isize,
    _flags: c_int,
    _doc: Unused,
}

pub const MEMBER_OBJECT_KINDS: [c_int; 2] = [6, 16];

pub mod type_flag {
    use std::ffi::c_ulong;

    pub const MANAGED_DICT: c_ulong = 1 << 4;
    pub const IMMUTABLE: c_ulong = 1 << 8;
    pub const HEAP: c_ulong = 1 << 9;
    pub const INT: c_ulong = 1 << 24;
    pub const LIST: c_ulong = 1 << 25;
    pub const TUPLE: c_ulong = 1 << 26;
    pub const BYTES: c_ulong = 1 << 27;
    pub const STR: c_ulong = 1 << 28;
    pub const DICT: c_ulong = 1 << 29;
    pub const EXCEPTION: c_ulong = 1 << 30;
    pub const TYPE: c_ulong = 1 << 31;
}

#[repr(C)]
pub struct PySlot(pub c_int, pub *const c_void);

#[repr(C)]
pub struct TypeSpec {
    pub name: *const c_char,
    pub basicsize: c_int,
    pub itemsize: c_int,
    pub flags: c_uint,
    pub slots: *const PySlot,
}

#[repr(C)]
pub struct MethodDef {
    pub name: *const c_char,
    pub function: *const c_void,
    pub flags: c_int,
    pub doc: *const c_char,
}

/// Stands for a static object, of which only the address is used.
#[repr(C)]
pub struct Static([u8; 0]);

// The functions marked safe check their arguments' types themselves. An `Object` is alive, and
// exists only on a thread that is attached to the interpreter.
unsafe extern "C" {
    pub safe static _Py_NoneStruct: Static;
    pub safe static _Py_TrueStruct: Static;
    pub safe static _Py_FalseStruct: Static;
    pub safe static PyBaseObject_Type: Static;
    pub safe static PyBool_Type: Static;
    pub safe static PyByteArray_Type: Static;
    pub safe static PyCFunction_Type: Static;
    pub safe static PyCode_Type: Static;
    pub safe static PyDict_Type: Static;
    pub safe static PyFloat_Type: Static;
    pub safe static PyFrozenSet_Type: Static;
    pub safe static PyFunction_Type: Static;
    pub safe static PyList_Type: Static;
    pub safe static PyLong_Type: Static;
    pub safe static PyMemberDescr_Type: Static;
    pub safe static PySet_Type: Static;
    pub safe static PySlice_Type: Static;
    pub safe static PyTuple_Type: Static;
    pub safe static PyUnicode_Type: Static;
    pub safe static PyExc_AssertionError: Object;
    pub safe static PyExc_Exception: Object;
    pub safe static PyExc_GeneratorExit: Object;
    pub safe static PyExc_KeyboardInterrupt: Object;
    pub safe static PyExc_ValueError: Object;

    pub safe fn Py_IncRef(object: Object);
    pub fn Py_DecRef(object: Object);
    pub safe fn Py_Exit(status: c_int) -> !;
    pub fn Py_FinalizeEx() -> c_int;
    pub safe fn Py_LeaveRecursiveCall();

    pub safe fn PyErr_Clear();
    pub safe fn PyErr_Print();
    pub safe fn PyErr_Occurred() -> Option<Object>;
    pub safe fn PyErr_ExceptionMatches(kind: Object) -> c_int;
    pub safe fn PyErr_GivenExceptionMatches(error: Object, kind: Object) -> c_int;
    pub safe fn PyErr_SetNone(kind: Object);
    pub safe fn PyErr_Fetch(kind: &mut Fallible, value: &mut Fallible, trace: &mut Fallible);
    pub safe fn PyErr_GetExcInfo(kind: &mut Fallible, value: &mut Fallible, trace: &mut Fallible);
    pub fn PyErr_NormalizeException(kind: &mut Fallible, value: &mut Fallible, _: &mut Fallible);
    pub fn PyErr_Restore(kind: Fallible, value: Fallible, trace: Fallible);

    pub safe fn PyEval_GetFrame() -> Option<Object>;
    pub fn PyEval_EvalCode(code: Object, globals: Object, locals: Object) -> Fallible;
    pub fn PyEval_SaveThread() -> *mut c_void;
    pub fn PyEval_RestoreThread(thread: *mut c_void);
    pub fn PyOS_BeforeFork();
    pub fn PyOS_AfterFork_Parent();
    pub fn PyOS_AfterFork_Child();
    pub fn PyFrame_GetBack(frame: Object) -> Option<Object>;
    pub fn PyFrame_GetCode(frame: Object) -> Option<Object>;
    pub safe fn PyInterpreterState_Get() -> *mut c_void;
    pub safe fn PyThreadState_Get() -> *mut c_void;
    pub safe fn PyThread_get_thread_ident() -> c_ulong;

    pub fn PyContextVar_New(name: *const c_char, default: Fallible) -> Fallible;
    pub safe fn PyContextVar_Get(variable: Object, default: Fallible, _: &mut Fallible) -> c_int;
    pub safe fn PyContextVar_Set(variable: Object, value: Object) -> Fallible;

    pub fn PyImport_ImportModule(name: *const c_char) -> Fallible;
    pub fn PyModule_AddIntConstant(module: Object, name: *const c_char, value: c_long) -> c_int;
    pub fn PyModuleDef_Init(definition: *mut c_void) -> Fallible;
    pub fn PySys_GetObject(name: *const c_char) -> Option<Object>;
    pub fn PyArg_ParseTuple(arguments: Object, format: *const c_char, ...) -> c_int;
    pub fn Py_BuildValue(format: *const c_char, ...) -> Fallible;
    pub safe fn PyCFunction_GetFunction(function: Object) -> Option<BinaryFunc>;

    pub fn PyType_FromSpec(spec: &TypeSpec) -> Fallible;
    pub fn PyType_GenericAlloc(kind: Object, items: isize) -> Fallible;
    pub fn _PyType_Lookup(kind: Object, name: Object) -> Option<Object>;

    pub fn PyCFunction_NewEx(method: *const MethodDef, own: Object, module: Fallible) -> Fallible;
    pub safe fn PyInstanceMethod_New(function: Object) -> Fallible;

    pub fn PyObject_Call(function: Object, arguments: Object, named: Option<Object>) -> Fallible;
    fn PyObject_CallFunctionObjArgs(function: Object, ...) -> Fallible;
    pub fn PyObject_CallMethod(on: Object, name: *const c_char, _: *const c_char, ...) -> Fallible;
    pub fn PyObject_GetAttrString(object: Object, name: *const c_char) -> Fallible;
    pub fn PyObject_GenericGetDict(object: Object, context: *const c_void) -> Fallible;
    pub safe fn PyObject_GenericGetAttr(object: Object, name: Object) -> Fallible;
    pub safe fn PyObject_IsTrue(object: Object) -> c_int;
    pub safe fn PyObject_RichCompare(left: Object, right: Object, operator: c_int) -> Fallible;
    pub safe fn PySequence_Contains(container: Object, item: Object) -> c_int;
    pub safe fn PySequence_Tuple(iterable: Object) -> Fallible;
    pub safe fn PyObject_GetIter(iterable: Object) -> Fallible;
    pub fn PyIter_Next(iterator: Object) -> Option<Object>;

    pub safe fn PyNumber_Index(number: Object) -> Fallible;
    pub safe fn PyNumber_ToBase(number: Object, base: c_int) -> Fallible;
    pub safe fn PyNumber_Subtract(left: Object, right: Object) -> Fallible;
    pub safe fn PyNumber_Multiply(left: Object, right: Object) -> Fallible;
    pub safe fn PyNumber_TrueDivide(left: Object, right: Object) -> Fallible;
    pub safe fn PyNumber_FloorDivide(left: Object, right: Object) -> Fallible;
    pub safe fn PyNumber_Remainder(left: Object, right: Object) -> Fallible;
    pub safe fn PyLong_FromLong(number: c_long) -> Fallible;
    pub safe fn PyLong_AsLong(int: Object) -> c_long;
    pub safe fn PyLong_AsLongLongAndOverflow(int: Object, overflow: &mut c_int) -> i64;
    pub safe fn PyLong_AsDouble(int: Object) -> f64;
    pub fn _PyLong_NumBits(int: Object) -> u64;
    pub safe fn PyFloat_AsDouble(float: Object) -> f64;

    pub fn PyUnicode_FromString(text: *const c_char) -> Fallible;
    pub safe fn PyUnicode_AsUTF8(text: Object) -> *const c_char;
    pub safe fn PyUnicode_GetLength(text: Object) -> isize;
    pub safe fn PyUnicode_ReadChar(text: Object, index: isize) -> u32;
    pub safe fn PyBytes_AsString(bytes: Object) -> *const u8;
    pub fn PyBytes_FromStringAndSize(bytes: *const u8, length: isize) -> Fallible;
    pub fn PyByteArray_AsString(bytes: Object) -> *const u8;
    pub safe fn PyList_New(length: isize) -> Fallible;
    pub safe fn PyList_Append(list: Object, item: Object) -> c_int;
    pub safe fn PyList_GetItem(list: Object, index: isize) -> Option<Object>;
    pub safe fn PyTuple_GetItem(tuple: Object, index: isize) -> Option<Object>;
    pub safe fn PyTuple_New(length: isize) -> Fallible;
    pub fn PyTuple_SetItem(tuple: Object, index: isize, item: Object) -> c_int;
    pub fn PyDict_GetItemString(dict: Object, key: *const c_char) -> Option<Object>;
    pub safe fn PySet_Size(set: Object) -> isize;
    pub safe fn PyDict_Copy(dict: Object) -> Fallible;
    pub safe fn PyDict_GetItem(dict: Object, key: Object) -> Option<Object>;
    pub safe fn PyDict_Size(dict: Object) -> isize;
    pub safe fn PyDict_Next(
        dict: Object,
        position: &mut isize,
        key: &mut Fallible,
        value: &mut Fallible,
    ) -> c_int;
}
