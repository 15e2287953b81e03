//! The extension module through which the probe's Python half drives this one.
//!
//! `_runsayer/native.pyi` describes its functions.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::ptr;

use crate::api::{self, Fallible, Method, Slot};
use crate::frames::Function;
use crate::object::{Object, Owned};
use crate::site::{self, Description, Site};
use crate::state::{self, State};
use crate::{fork_server, intercept, interpreter, main_script, plain_view};

type Handler = extern "C" fn(Object, Object) -> Fallible;

const FUNCTIONS: [(&CStr, Handler); 21] = [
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

/// Before 3.13 this is a slot that the interpreter does not know.
const RUNS_WITHOUT_GIL: Slot = Slot(4, ptr::without_provenance(1));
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
    let method = |(name, handler): (&CStr, Handler)| Method {
        name: name.as_ptr(),
        function: handler as *const c_void,
        flags: TAKES_A_TUPLE,
        doc: ptr::null(),
    };
    let end = Method { name: ptr::null(), function: ptr::null(), flags: 0, doc: ptr::null() };
    let methods = FUNCTIONS.into_iter().map(method).chain([end]).collect::<Vec<_>>().leak();
    let slots = vec![RUNS_WITHOUT_GIL, Slot(0, ptr::null())].leak();
    let slots = &slots[usize::from(interpreter.minor < 13)..];

    // A PyModuleDef, laid out here because the size of its header depends on the build.
    let header = interpreter.header / size_of::<usize>();
    let definition = vec![ptr::null::<c_void>(); header + 11].leak();
    definition[header + 3] = c"_runsayer.native".as_ptr().cast();
    definition[header + 6] = methods.as_ptr().cast();
    definition[header + 7] = slots.as_ptr().cast();
    // SAFETY: the handler is a plain function, and the definition lives for good.
    unsafe {
        pthread_atfork(0, 0, state::after_fork_in_child);
        let definition = api::PyModuleDef_Init(definition.as_mut_ptr().cast())?;
        definition.returned()
    }
}

/// Declares the variables and fills them from a tuple of arguments, or returns the error.
macro_rules! parse {
    ($arguments:ident, $format:literal, $($name:ident: $kind:ty = $initial:expr),*) => {
        $(let mut $name: $kind = $initial;)*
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

fn none() -> Object {
    Object::none()
}

extern "C" fn record_into(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SKp", folder: Object = none(), test: u64 = 0, exact: c_int = 0);
    let folder = OsStr::from_bytes(content(folder)).into();
    state::with(|state| state.record_into(folder, test, exact != 0));
    none().returned()
}

extern "C" fn site_type(_: Object, _: Object) -> Fallible {
    site::create_type()
}

extern "C" fn new_function(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KI", unit: u64 = 0, index: u32 = 0);
    let function = Box::leak(Box::new(Function {
        unit,
        index,
        numbered: Cell::new(0),
        entry: Cell::new(None),
    }));
    // SAFETY: the format matches.
    unsafe { api::Py_BuildValue(c"K".as_ptr(), ptr::from_ref(function).expose_provenance() as u64) }
}

extern "C" fn new_site(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OK(bbpIIO)", kind: Object = none(), function: u64 = 0,
        action: u8 = 0, operator: u8 = 0, nested: c_int = 0, site: u32 = 0, count: u32 = 0,
        path: Object = none());
    let nested = nested != 0;
    let description = Description { action, operator, nested, site, count, path };
    // SAFETY: our Python half passes what `site_type` and `new_function` returned.
    unsafe { site::create(kind, &*ptr::with_exposed_provenance(function as usize), description) }
}

extern "C" fn add_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", code: Object = none(), site: Object = none());
    // SAFETY: our Python half passes a site object.
    state::with(|state| state.frames.add_code(code, unsafe { (*site.body::<Site>(0)).function() }));
    none().returned()
}

extern "C" fn set_plain_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", traced: Object = none(), plain: Object = none());
    // Kept for good, so that no other code can take their addresses.
    let (traced, plain) = (traced.returned()?, plain.returned()?);
    state::with(|state| state.plain_code.insert(traced, plain));
    none().returned()
}

extern "C" fn plain_code(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"O", code: Object = none());
    plain_view::plain_code(code).unwrap_or(none()).returned()
}

extern "C" fn set_handlers(_: Object, handlers: Object) -> Fallible {
    intercept::install(handlers)?;
    none().returned()
}

extern "C" fn expect_tests(_: Object, _: Object) -> Fallible {
    state::with(State::expect_tests);
    none().returned()
}

extern "C" fn follow_tests(_: Object, _: Object) -> Fallible {
    state::with(State::follow_tests);
    none().returned()
}

extern "C" fn begin_test(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"KSS", token: u64 = 0, name: Object = none(), input: Object = none());
    state::with(|state| state.begin_test(token, content(name), content(input)));
    none().returned()
}

extern "C" fn send_stream(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"bS", stream: u8 = 0, text: Object = none());
    state::with(|state| state.send_stream(stream, content(text)));
    none().returned()
}

extern "C" fn end_test(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"bSS", outcome: u8 = 0, stdout: Object = none(), stderr: Object = none());
    state::with(|state| state.end_test(outcome, content(stdout), content(stderr)));
    none().returned()
}

extern "C" fn call_paused(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OOO", function: Object = none(), first: Object = none(), second: Object = none());
    // SAFETY: the arguments end with null.
    while_paused(|| unsafe {
        api::PyObject_CallFunctionObjArgs(function, first, second, ptr::null::<Object>())
    })
}

pub fn while_paused(call: impl FnOnce() -> Fallible) -> Fallible {
    state::with(|state| state.count_pause(1));
    let result = call();
    state::with(|state| state.count_pause(-1));
    result
}

extern "C" fn paused(_: Object, arguments: Object) -> Fallible {
    extern "C" fn call(function: Object, arguments: Object, named: Option<Object>) -> Fallible {
        // SAFETY: the interpreter passes a tuple, and a dictionary or null.
        while_paused(|| unsafe { api::PyObject_Call(function, arguments, named) })
    }
    parse!(arguments, c"O", function: Object = none());
    let method = Box::leak(Box::new(Method {
        name: c"paused".as_ptr(),
        function: call as *const c_void,
        flags: TAKES_A_TUPLE | TAKES_KEYWORDS,
        doc: ptr::null(),
    }));
    // SAFETY: the flags describe `call`, and the definition lives for good.
    let bound = Owned::new(unsafe { api::PyCFunction_NewEx(method, function, None) })?;
    api::PyInstanceMethod_New(*bound)
}

extern "C" fn count_pause(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"i", step: c_int = 0);
    let pauses = state::with(|state| state.count_pause(step));
    // SAFETY: the format matches.
    unsafe { api::Py_BuildValue(c"I".as_ptr(), pauses) }
}

extern "C" fn run_main(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"OO", prepare: Object = none(), path: Object = none());
    // The hook takes itself off the list, which would free these two.
    let _kept = [prepare, path].map(Owned::of);
    main_script::run(prepare, path)
}

extern "C" fn exit(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"i", status: c_int = 0);
    std::process::exit(status)
}

extern "C" fn ask(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SS", socket: Object = none(), question: Object = none());
    let (socket, question) = (OsStr::from_bytes(content(socket)), content(question));
    let mut answer = Vec::new();
    // SAFETY: nothing between the first two calls touches the interpreter.
    unsafe {
        let thread = api::PyEval_SaveThread();
        let asked = UnixStream::connect(socket).and_then(|mut stream| {
            stream.write_all(question)?;
            stream.shutdown(Shutdown::Write)?;
            stream.read_to_end(&mut answer)
        });
        api::PyEval_RestoreThread(thread);
        api::PyBytes_FromStringAndSize(answer.as_ptr(), asked.unwrap_or(0) as isize)
    }
}

/// In Python, this loop would write to dozens of pages after each fork, and each would be copied.
extern "C" fn serve(_: Object, arguments: Object) -> Fallible {
    parse!(arguments, c"SSO", socket: Object = none(), greeting: Object = none(), prepare: Object = none());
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
        if child == 0 {
            api::PyOS_AfterFork_Child()
        } else {
            api::PyOS_AfterFork_Parent()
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
    parse!(arguments, c"O", objects: Object = none());
    let found = Owned::new(api::PyList_New(0))?;
    for at in 0..objects.length()? {
        let object = api::PyList_GetItem(objects, at as isize)?;
        if !object.kind().body().finalize.is_null() && api::PyList_Append(*found, object) < 0 {
            return None;
        }
    }
    found.into_returned()
}
