//! What differs between CPython's versions and builds, measured once when the probe is loaded.

use std::ffi::CStr;

use crate::api::{self, BinaryFunc, Object, Owned};

/// In a string's state, after how it is interned. It cannot be measured, since the bits around it
/// are never initialized.
const COMPACT_ASCII: u32 = 0b11001;

pub struct InterpreterLayout {
    /// The 11 of 3.11.
    pub minor: u32,
    /// The size of `PyObject`.
    pub header: usize,
    pub free_threaded: bool,
    /// The bits of a string's state that say its characters are ASCII and follow it in memory.
    pub ascii_state: u32,
    /// Where those characters start.
    pub ascii_offset: usize,
    /// Before 3.12, any allocation may collect garbage, which runs the program's finalizers.
    collector: Option<GcModule>,
}

struct GcModule {
    module: Object,
    is_enabled: BinaryFunc,
    enable: BinaryFunc,
    disable: BinaryFunc,
}

static mut INTERPRETER: InterpreterLayout = InterpreterLayout {
    minor: 0,
    header: 0,
    free_threaded: false,
    ascii_state: 0,
    ascii_offset: 0,
    collector: None,
};

#[inline(always)]
pub fn get() -> &'static InterpreterLayout {
    // SAFETY: only `measure` writes it, before any other code of the probe runs.
    unsafe { (&raw const INTERPRETER).as_ref().unwrap_unchecked() }
}

/// Call once, first.
pub fn measure() -> Option<()> {
    let size = Object::of(&api::PyBaseObject_Type).attribute(c"__basicsize__")?;
    let header = api::PyLong_AsLong(*size) as usize;
    let free_threaded = header > 2 * size_of::<usize>();
    // SAFETY: the literals end in NUL, `ascii` is a string, and nothing reads INTERPRETER yet.
    unsafe {
        let minor = (api::PyLong_AsLong(api::PySys_GetObject(c"hexversion".as_ptr())?) >> 16) & 255;
        let ascii = Owned::new(api::PyUnicode_FromString(c"ab".as_ptr()))?;
        INTERPRETER = InterpreterLayout {
            minor: minor as u32,
            header,
            free_threaded,
            ascii_state: COMPACT_ASCII << if free_threaded && minor >= 14 { 8 } else { 2 },
            ascii_offset: api::PyUnicode_AsUTF8(*ascii).addr() - ascii.address(),
            collector: if minor < 12 { Some(GcModule::find()?) } else { None },
        };
    }
    Some(())
}

impl GcModule {
    fn find() -> Option<Self> {
        // SAFETY: the name ends in NUL. The reference is never given back.
        let module = unsafe { api::PyImport_ImportModule(c"gc".as_ptr()) }?;
        let function = |name: &CStr| api::PyCFunction_GetFunction(*module.attribute(name)?);
        Some(Self {
            module,
            is_enabled: function(c"isenabled")?,
            enable: function(c"enable")?,
            disable: function(c"disable")?,
        })
    }

    fn call(&self, function: BinaryFunc) -> bool {
        // SAFETY: all three functions take their module and no arguments.
        Owned::new(unsafe { function(self.module, None) })
            .is_some_and(|result| *result == Object::bool(true))
    }
}

/// Runs `work` so that its allocations cannot start the garbage collector.
#[inline]
pub fn without_collection<T>(work: impl FnOnce() -> T) -> T {
    let Some(collector) = get().collector.as_ref().filter(|gc| gc.call(gc.is_enabled)) else {
        return work();
    };
    collector.call(collector.disable);
    let result = work();
    collector.call(collector.enable);
    result
}
