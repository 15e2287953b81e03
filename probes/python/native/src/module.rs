//! The extension module through which the probe's Python half drives this one.
//!
//! `_runsayer/native.pyi` describes its functions.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::ptr;

use runsayer_wire::{SendRecords, fork_server, stream, test_end};

use crate::api::{self, Fallible, MethodDef, Object, Owned, PySlot};
use crate::frames::PyFunction;
use crate::probe::SiteProbe;
use crate::site::{self, SiteObject};
use crate::state::{self, HeldTallies, ProbeState, while_paused};
use crate::{intercept, interpreter, main_script, plain_view};

type ModuleFunction = extern "C" fn(Object, Object) -> Fallible;

const FUNCTIONS: [(&CStr, ModuleFunction); 21] = [
    (c"record_into", record_into),
    (c"site_type", site_type),
    (c"new_function", new_function),
    (c"new_site", new_site),
    (c"add_code", add_code),
    (c"set_plain_code", set_plain_code),
    (c"plain_code", plain_code),
    (c"set_handlers", set_handlers),
    (c"expect_tests", expect_tests),
    (c"follow_tests", follow_tests),
    (c"begin_test", begin_test),
    (c"send_stream", send_stream),
    (c"end_test", end_test),
    (c"call_paused", call_paused),
    (c"paused", paused),
    (c"count_pause", count_pause),
    (c"run_main", run_main),
    (c"exit", exit),
    (c"ask", ask),
    (c"serve", serve),
    (c"with_finalizers", with_finalizers),
];

const CONSTANTS: [(&CStr, u8); 7] = [
    (c"PASSED", test_end::PASSED),
    (c"FAILED", test_end::FAILED),
    (c"SKIPPED", test_end::SKIPPED),
    (c"SHARED", test_end::SHARED),
    (c"SUSPENDED", test_end::SUSPENDED),
    (c"SHARED_WORK_STREAM", stream::SHARED_WORK),
    (c"WITHOUT_RUNNER_STREAM", stream::WITHOUT_RUNNER),
];

const EXECUTES: PySlot = PySlot(2, add_constants as *const c_void);
/// Before 3.13 this is a slot that the interpreter does not know.
const RUNS_WITHOUT_GIL: PySlot = PySlot(4, ptr::without_provenance(1));
const TAKES_A_TUPLE: c_int = 1;
const TAKES_KEYWORDS: c_int = 2;

unsafe extern "C" {
    fn pthread_atfork(before: usize, in_parent: usize, in_child: extern "C" fn()) -> c_int;
    fn fork() -> c_int;
}

#[unsafe(no_mangle)]
extern "C" fn PyInit_native() -> Fallible {
    interpreter::measure()?;
    let interpreter = interpreter::get();
    let method = |(name, handler): (&CStr, ModuleFunction)| MethodDef {
        name: name.as_ptr(),
        function: handler as *const c_void,
        flags: TAKES_A_TUPLE,
        doc: ptr::null(),
    };
    let end = MethodDef { name: ptr::null(), function: ptr::null(), flags: 0, doc: ptr::null() };
    let methods = FUNCTIONS.into_iter().map(method).chain([end]).collect::<Vec<_>>().leak();
    let slots = vec![RUNS_WITHOUT_GIL, EXECUTES, PySlot(0, ptr::null())].leak();
    let slots = &slots[usize::from(interpreter.minor < 13)..];

    // A PyModuleDef, laid out here because the size of its header depends on the build.
    let header = interpreter.header / size_of::<usize>();
    let definition = vec![ptr::null::<c_void>(); header + 11].leak();
    definition[header + 3] = c"_runsayer.native".as_ptr().cast();
    definition[header + 6] = methods.as_ptr().cast();
    definition[header + 7] = slots.as_ptr().cast();
    // SAFETY: the handler is a plain function, and the definition is never freed.
    unsafe {
        pthread_atfork(0, 0, state::after_fork_in_child);
        let definition = api::PyModuleDef_Init(definition.as_mut_ptr().cast())?;
        definition.returned()
    }
}

extern "C" fn add_constants(module: Object) -> c_int {
    // SAFETY: each name ends in NUL.
    let add = |(name, value): (&CStr, u8)| unsafe {
        api::PyModule_AddIntConstant(module, name.as_ptr(), value.into())
    };
    CONSTANTS.into_iter().map(add).min().unwrap_or(0)
}

/// Declares the variables and fills them from a tuple of arguments, or returns the error.
macro_rules! parse {
    ($arguments:ident, $format:literal, $($name:ident: $kind:ty),*) => {
        $(let mut $name: $kind = Default::default();)*
        // SAFETY: each use gives the types that its format calls for.
        if unsafe { api::PyArg_ParseTuple($arguments, $format.as_ptr(), $(&raw mut $name),*) } == 0 {
            return None;
        }
    };
}

/// The content of a `bytes`.
fn content<'a>(bytes: Object) -> &'a [u8] {
    // SAFETY: the format "S" has checked the type, and that many bytes are there.
    unsafe { std::slice::from_raw_parts(api::PyBytes_AsString(bytes), bytes.length().unwrap_or(0)) }
}

extern "C" fn record_into(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SKp", folder: Object, test: u64, exact: c_int);
    let folder = OsStr::from_bytes(content(folder)).into();
    state::with(|state| state.record_into(folder, test, exact != 0));
    Object::none().returned()
}

extern "C" fn site_type(_: Object, _: Object) -> Fallible {
    site::create_type()
}

extern "C" fn new_function(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KI", unit: u64, index: u32);
    let (numbered, entry) = (Cell::new(0), Cell::new(None));
    let function = Box::leak(Box::new(PyFunction { unit, index, numbered, entry }));
    // SAFETY: the format matches.
    unsafe { api::Py_BuildValue(c"K".as_ptr(), ptr::from_ref(function).expose_provenance() as u64) }
}

extern "C" fn new_site(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OK(bbpIIO)", kind: Object, function: u64, action: u8, operator: u8,
        nested: c_int, site: u32, count: u32, path: Object);
    let (tallies, nested, new_loops) = (HeldTallies::NONE, nested != 0, Vec::new());
    // SAFETY: our Python half passes what `site_type` and `new_function` returned.
    unsafe {
        let function = &*ptr::with_exposed_provenance(function as usize);
        let probe = SiteProbe { tallies, site, count, function, nested, new_loops };
        site::create(kind, SiteObject { probe, action, operator, path })
    }
}

extern "C" fn add_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", code: Object, site: Object);
    // SAFETY: our Python half passes a site object.
    let function = unsafe { (*site.body::<SiteObject>(0)).probe.function };
    state::with(|state| state.frames.add_code(code, function));
    Object::none().returned()
}

extern "C" fn set_plain_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", traced: Object, plain: Object);
    // Never freed, so that no other code can take their addresses.
    let (traced, plain) = (traced.returned()?, plain.returned()?);
    state::with(|state| state.plain_code.insert(traced, plain));
    Object::none().returned()
}

extern "C" fn plain_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"O", code: Object);
    state::plain_code(code).unwrap_or_default().returned()
}

extern "C" fn set_handlers(_: Object, handlers: Object) -> Fallible {
    intercept::install(handlers)?;
    plain_view::install()?;
    Object::none().returned()
}

extern "C" fn expect_tests(_: Object, _: Object) -> Fallible {
    state::with(ProbeState::expect_tests);
    Object::none().returned()
}

extern "C" fn follow_tests(_: Object, _: Object) -> Fallible {
    state::with(ProbeState::follow_tests);
    Object::none().returned()
}

extern "C" fn begin_test(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KSS", token: u64, name: Object, input: Object);
    state::with(|state| state.begin_test(token, content(name), content(input)));
    Object::none().returned()
}

extern "C" fn send_stream(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"bS", stream: u8, text: Object);
    state::with(|state| state.send_stream(stream, content(text)));
    Object::none().returned()
}

extern "C" fn end_test(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"bSS", outcome: u8, stdout: Object, stderr: Object);
    state::with(|state| state.end_test(outcome, content(stdout), content(stderr)));
    Object::none().returned()
}

extern "C" fn call_paused(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OOO", function: Object, first: Object, second: Object);
    // SAFETY: the arguments end with null.
    while_paused(|| unsafe {
        api::PyObject_CallFunctionObjArgs(function, first, second, ptr::null::<Object>())
    })
}

extern "C" fn paused(_: Object, arguments: Object) -> Fallible {
    extern "C" fn call(function: Object, arguments: Object, named: Option<Object>) -> Fallible {
        // SAFETY: the interpreter passes a tuple, and a dictionary or null.
        while_paused(|| unsafe { api::PyObject_Call(function, arguments, named) })
    }
    parse!(arguments, c"O", function: Object);
    let method = Box::leak(Box::new(MethodDef {
        name: c"paused".as_ptr(),
        function: call as *const c_void,
        flags: TAKES_A_TUPLE | TAKES_KEYWORDS,
        doc: ptr::null(),
    }));
    // SAFETY: the flags describe `call`, and the definition is never freed.
    let bound = Owned::new(unsafe { api::PyCFunction_NewEx(method, function, None) })?;
    api::PyInstanceMethod_New(*bound)
}

extern "C" fn count_pause(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"i", step: c_int);
    let pauses = state::with(|state| state.count_pause(step));
    // SAFETY: the format matches.
    unsafe { api::Py_BuildValue(c"I".as_ptr(), pauses) }
}

extern "C" fn run_main(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", prepare: Object, path: Object);
    // The hook takes itself off the list, which would free these two.
    let _kept = [prepare, path].map(Owned::of);
    main_script::run(prepare, path)
}

extern "C" fn exit(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"i", status: c_int);
    std::process::exit(status)
}

extern "C" fn ask(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SS", socket: Object, question: Object);
    let (socket, question) = (OsStr::from_bytes(content(socket)), content(question));
    // SAFETY: nothing between the first two calls touches the interpreter.
    unsafe {
        let thread = api::PyEval_SaveThread();
        let recorder = UnixStream::connect(socket).ok();
        let answer = recorder.and_then(|to| runsayer_wire::ask(to, question)).unwrap_or_default();
        api::PyEval_RestoreThread(thread);
        api::PyBytes_FromStringAndSize(answer.as_ptr(), answer.len() as isize)
    }
}

/// In Python, this loop would write to dozens of pages after each fork, and each would be copied.
extern "C" fn serve(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SSO", socket: Object, greeting: Object, prepare: Object);
    let mut prepare = Some(prepare);
    // SAFETY: the arguments end with null, and the rest is what `os.fork` does.
    let fork = || unsafe {
        if let Some(prepare) = prepare.take()
            && Owned::new(api::PyObject_CallFunctionObjArgs(prepare, ptr::null::<Object>()))
                .is_none()
        {
            return -1;
        }
        api::PyOS_BeforeFork();
        let child = fork();
        match child {
            0 => api::PyOS_AfterFork_Child(),
            _ => api::PyOS_AfterFork_Parent(),
        }
        child
    };
    let socket = OsStr::from_bytes(content(socket)).as_ref();
    let job = fork_server::serve(socket, content(greeting), fork).unwrap_or_default();
    // SAFETY: that many bytes are there.
    unsafe { api::PyBytes_FromStringAndSize(job.as_ptr(), job.len() as isize) }
}

/// In Python, this would write to every object's count of references, and so copy its page.
extern "C" fn with_finalizers(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"O", objects: Object);
    let found = Owned::new(api::PyList_New(0))?;
    for at in 0..objects.length()? {
        let object = api::PyList_GetItem(objects, at as isize)?;
        if !object.kind().body().finalize.is_null() && api::PyList_Append(*found, object) < 0 {
            return None;
        }
    }
    found.into_returned()
}
