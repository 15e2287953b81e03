//! The extension module through which the probe's Python half drives this one.
//!
//! `_runsayer/native.pyi` describes its functions.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::ptr;

use runsayer_wire::{SendRecords, call_end, fork_server, stream, test_end};

use crate::api::{self, Fallible, MethodDef, Object, Owned, PySlot};
use crate::calls::{self, CallHandlers};
use crate::frames::PyFunction;
use crate::open_calls::{CALL_OF_THIS_THREAD, CallEnding, CallId, HeldTallies};
use crate::probe::SiteProbe;
use crate::site::{self, SiteObject};
use crate::state::{self, ProbeState, while_paused};
use crate::{intercept, interpreter, journal, main_script, plain_view, printing};

/// The module's table of these functions, each under its own name.
macro_rules! methods {
    ($($name:ident)*) => {{
        type Function = extern "C" fn(Object, Object) -> Fallible;
        let end = method(ptr::null(), ptr::null(), 0);
        let named = |name: &str, code: Function| method(name.as_ptr(), code as _, TAKES_A_TUPLE);
        vec![$(named(concat!(stringify!($name), "\0"), $name),)* end].leak()
    }};
}

const CONSTANTS: [(&CStr, u8); 9] = [
    (c"RETURNED", call_end::RETURNED),
    (c"RAISED", call_end::RAISED),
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
    let methods = methods!(
        record_into site_type new_function new_site add_code set_plain_code plain_code set_handlers
        expect_tests follow_tests begin_test send_stream end_test call_paused paused count_pause
        run_main exit ask serve with_finalizers split_calls copy_printing begin_call end_call
        current_call enter_call lend_thread expect_greenlets pause_call resume_call
    );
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
        pthread_atfork(0, 0, journal::forget);
        let definition = api::PyModuleDef_Init(definition.as_mut_ptr().cast())?;
        definition.returned()
    }
}

/// `name` ends in NUL.
fn method(name: *const u8, function: *const c_void, flags: c_int) -> MethodDef {
    MethodDef { name: name.cast(), function, flags, doc: ptr::null() }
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

/// The body of a function that changes the state and returns None.
fn update(work: impl FnOnce(&mut ProbeState)) -> Fallible {
    state::with(work);
    Object::none().returned()
}

extern "C" fn record_into(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SKp", folder: Object, test: u64, exact: c_int);
    let folder = OsStr::from_bytes(content(folder)).into();
    update(|state| state.record_into(folder, test, exact != 0))
}

extern "C" fn site_type(_: Object, _: Object) -> Fallible {
    site::create_type()
}

extern "C" fn new_function(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KI", unit: u64, index: u32);
    let (numbered, entry, parameters) = (Cell::new(0), Cell::new(None), Cell::new(None));
    let function = Box::leak(Box::new(PyFunction { unit, index, numbered, entry, parameters }));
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
    update(|state| state.frames.add_code(code, function))
}

extern "C" fn set_plain_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", traced: Object, plain: Object);
    // Never freed, so that no other code can take their addresses.
    let (traced, plain) = (traced.returned()?, plain.returned()?);
    update(|state| _ = state.plain_code.insert(traced, plain))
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
    update(ProbeState::expect_tests)
}

extern "C" fn follow_tests(_: Object, _: Object) -> Fallible {
    update(ProbeState::follow_tests)
}

extern "C" fn begin_test(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KSS", token: u64, name: Object, input: Object);
    update(|state| state.begin_test(token, content(name), content(input)))
}

extern "C" fn send_stream(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"bS", stream: u8, text: Object);
    update(|state| state.send_stream(stream, content(text)))
}

extern "C" fn end_test(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"bSS", outcome: u8, stdout: Object, stderr: Object);
    update(|state| state.end_test(outcome, content(stdout), content(stderr)))
}

extern "C" fn split_calls(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KOOOO(OO)", limit: u64, describe_type: Object, describe_error: Object,
        delegate: Object, system: Object, stdout: Object, stderr: Object);
    // Never freed.
    arguments.returned()?;
    let stream_names = [stdout, stderr];
    let handlers = CallHandlers { describe_type, describe_error, delegate, system, stream_names };
    if calls::HANDLERS.set(handlers).is_err() {
        return Object::none().returned();
    }
    // SAFETY: the name ends in NUL.
    let variable = unsafe { api::PyContextVar_New(c"runsayer".as_ptr(), None) }?;
    update(|state| state.split_calls(variable, limit))
}

extern "C" fn copy_printing(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"O(OO)(OO)", methods: Object, stdout: Object, binary_stdout: Object,
        stderr: Object, binary_stderr: Object);
    // Never freed, so that no other stream can take their addresses.
    arguments.returned()?;
    printing::install(methods.tuple_items(), [[stdout, binary_stdout], [stderr, binary_stderr]]);
    Object::none().returned()
}

extern "C" fn begin_call(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"S", input: Object);
    api::PyLong_FromLong(calls::begin_request(content(input))?.into())
}

extern "C" fn end_call(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"IbSS", call: CallId, how: u8, result: Object, late_input: Object);
    let (result, late_input) = (content(result), content(late_input));
    calls::close(call, &CallEnding { how, result, late_input, input_afterwards: &[] });
    Object::none().returned()
}

extern "C" fn current_call(_: Object, _: Object) -> Fallible {
    api::PyLong_FromLong(calls::current().into())
}

extern "C" fn enter_call(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"I", call: CallId);
    calls::enter(call)?;
    Object::none().returned()
}

extern "C" fn lend_thread(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"I", call: CallId);
    CALL_OF_THIS_THREAD.set(call);
    Object::none().returned()
}

extern "C" fn expect_greenlets(_: Object, _: Object) -> Fallible {
    update(|state| state.open_calls.has_greenlets = true)
}

extern "C" fn pause_call(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"IO", call: CallId, value: Object);
    calls::pause(call, value)?;
    value.returned()
}

extern "C" fn resume_call(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"I", call: CallId);
    calls::resume(call)?;
    Object::none().returned()
}

extern "C" fn call_paused(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OOO", function: Object, first: Object, second: Object);
    while_paused(|| function.call(&[first, second]))
}

extern "C" fn paused(_: Object, arguments: Object) -> Fallible {
    extern "C" fn call(function: Object, arguments: Object, named: Option<Object>) -> Fallible {
        // SAFETY: the interpreter passes a tuple, and a dictionary or null.
        while_paused(|| unsafe { api::PyObject_Call(function, arguments, named) })
    }
    parse!(arguments, c"O", function: Object);
    let method = method(c"paused".as_ptr().cast(), call as _, TAKES_A_TUPLE | TAKES_KEYWORDS);
    let method = Box::leak(Box::new(method));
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
    // SAFETY: this is what `os.fork` does.
    let fork = || unsafe {
        if prepare.take().is_some_and(|prepare| Owned::new(prepare.call(&[])).is_none()) {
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
