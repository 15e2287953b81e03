//! Puts the Python half's handlers before the built-ins that make, run and save code.
//!
//! Each built-in stays the same object and gains no frame, so the program cannot tell.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr;
use std::sync::OnceLock;

use crate::api::{self, Fallible, MethodDef, Object, Owned, type_flag};
use crate::object::PyType;
use crate::state::{plain_code, while_paused};

const TAKES_AN_ARRAY: c_int = 0x80;
const TAKES_KEYWORDS: c_int = 2;

type Positional = unsafe extern "C" fn(Object, *const Object, isize) -> Fallible;
type WithKeywords = unsafe extern "C" fn(Object, *const Object, isize, Option<Object>) -> Fallible;
type Tracing = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<Tracing>;
}

/// The functions that `_runsayer/loading.py` passes.
#[derive(Clone, Copy)]
pub enum CodeHandler {
    CodeToRun,
    FunctionCode,
    Compiled,
    ValueToMarshal,
    CodeAttribute,
}

struct CodeHandlers {
    /// In the order of [`CodeHandler`].
    functions: Object,
    /// They must not run in a subinterpreter.
    interpreter: usize,
    /// These keep debuggers and profilers from seeing a handler.
    suspend_tracing: Tracing,
    resume_tracing: Tracing,
    new_function: api::New,
}

#[derive(Clone, Copy)]
enum Original {
    Positional(Positional),
    WithKeywords(WithKeywords),
}

/// One call of a built-in.
struct BuiltInCall<'a> {
    original: Original,
    module: Object,
    /// The values of the keywords come last.
    arguments: &'a [Object],
    positional: isize,
    keywords: Option<Object>,
}

type Wrapper = fn(&BuiltInCall) -> Fallible;

const BUILT_INS: [(&CStr, &CStr, Wrapper); 5] = [
    (c"builtins", c"exec", exec),
    (c"builtins", c"eval", eval),
    (c"builtins", c"compile", compile),
    (c"marshal", c"dump", marshal),
    (c"marshal", c"dumps", marshal),
];

static HANDLERS: OnceLock<CodeHandlers> = OnceLock::new();
static ORIGINALS: [OnceLock<Original>; 5] = [const { OnceLock::new() }; 5];

/// Only the first interpreter of a process installs its handlers.
pub fn install(functions: Object) -> Option<()> {
    if HANDLERS.get().is_some() {
        return Some(());
    }
    let function_type = PyType::of(&api::PyFunction_Type);
    // SAFETY: the names end in NUL, and both functions take a thread's state.
    let [enter, leave] = [c"PyThreadState_EnterTracing", c"PyThreadState_LeaveTracing"]
        .map(|name| unsafe { dlsym(ptr::null_mut(), name.as_ptr()) });
    let handlers = CodeHandlers {
        functions: functions.returned()?,
        interpreter: api::PyInterpreterState_Get().addr(),
        suspend_tracing: enter.unwrap_or(count_tracing::<1>),
        resume_tracing: leave.unwrap_or(count_tracing::<-1>),
        new_function: function_type.body().new?,
    };
    HANDLERS.get_or_init(|| handlers);
    // SAFETY: a built-in type is writable, and the program has no other thread yet.
    unsafe { (*function_type.body_pointer()).new = Some(new_function) };
    [wrap::<0>, wrap::<1>, wrap::<2>, wrap::<3>, wrap::<4>].iter().try_for_each(|wrap| wrap())
}

/// 3.9 and 3.10 have no function for this.
unsafe extern "C" fn count_tracing<const STEP: c_int>(thread: *mut c_void) {
    const TRACING_OFFSET: usize = 4 * size_of::<usize>() + 3 * size_of::<c_int>();
    // SAFETY: in both versions, a thread's state has `tracing` there.
    unsafe { *thread.byte_add(TRACING_OFFSET).cast::<c_int>() += STEP }
}

/// Leaves alone whatever a `.pth` file has put in the built-in's place.
fn wrap<const N: usize>() -> Option<()> {
    let (module, name, _) = BUILT_INS[N];
    // SAFETY: the name ends in NUL.
    let module = Owned::new(unsafe { api::PyImport_ImportModule(module.as_ptr()) })?;
    let built_in = module.attribute(name)?;
    if !built_in.kind().is(&api::PyCFunction_Type) {
        return Some(());
    }
    // SAFETY: a built-in function begins with its definition, whose flags give the signature.
    unsafe {
        let definition = built_in.body::<*const MethodDef>(0);
        let method = definition.read().read();
        let (original, function) = match method.flags ^ TAKES_AN_ARRAY {
            0 => {
                let original = transmute::<*const c_void, Positional>(method.function);
                (Original::Positional(original), positional::<N> as *const c_void)
            }
            TAKES_KEYWORDS => {
                let original = transmute::<*const c_void, WithKeywords>(method.function);
                (Original::WithKeywords(original), with_keywords::<N> as *const c_void)
            }
            _ => return Some(()),
        };
        ORIGINALS[N].get_or_init(|| original);
        definition.write(Box::leak(Box::new(MethodDef { function, ..method })));
    }
    Some(())
}

extern "C" fn positional<const N: usize>(
    module: Object,
    first: *const Object,
    count: isize,
) -> Fallible {
    with_keywords::<N>(module, first, count, None)
}

extern "C" fn with_keywords<const N: usize>(
    module: Object,
    first: *const Object,
    positional: isize,
    keywords: Option<Object>,
) -> Fallible {
    let count = positional as usize + keywords.and_then(Object::length).unwrap_or(0);
    let arguments = match count {
        0 => &[],
        // SAFETY: the interpreter passes that many.
        _ => unsafe { std::slice::from_raw_parts(first, count) },
    };
    let call =
        BuiltInCall { original: *ORIGINALS[N].get()?, module, arguments, positional, keywords };
    if count == 0 { call.with(arguments) } else { BUILT_INS[N].2(&call) }
}

impl BuiltInCall<'_> {
    fn with(&self, arguments: &[Object]) -> Fallible {
        let (module, first, count) = (self.module, arguments.as_ptr(), self.positional);
        // SAFETY: these are as many arguments as the interpreter passed.
        unsafe {
            match self.original {
                Original::Positional(function) => function(module, first, count),
                Original::WithKeywords(function) => function(module, first, count, self.keywords),
            }
        }
    }

    fn with_first(&self, first: Object) -> Fallible {
        self.with(&[&[first], &self.arguments[1..]].concat())
    }
}

pub fn ask(handler: CodeHandler, first: Object, second: Object) -> Option<Option<Owned>> {
    let Some(handlers) = HANDLERS.get() else { return Some(None) };
    call_unseen(handlers.functions.tuple_items()[handler as usize], first, second)
}

/// Gives None if the function has no answer or fails, but lets a KeyboardInterrupt through.
pub fn call_unseen(function: Object, first: Object, second: Object) -> Option<Option<Owned>> {
    let here = api::PyInterpreterState_Get().addr();
    let Some(handlers) = HANDLERS.get().filter(|handlers| handlers.interpreter == here) else {
        return Some(None);
    };

    // SAFETY: the state is this thread's.
    let answer = unsafe {
        let thread = api::PyThreadState_Get();
        (handlers.suspend_tracing)(thread);
        let answer = while_paused(|| function.call(&[first, second]));
        (handlers.resume_tracing)(thread);
        answer
    };
    if answer.is_none() && api::PyErr_ExceptionMatches(api::PyExc_Exception) == 0 {
        return None;
    }
    Some(Owned::quiet(answer).filter(|answer| **answer != Object::none()))
}

/// Whether it is code without probes whose file is not made up, as `<string>` is.
fn is_plain_code_of_a_file(code: Object) -> bool {
    let is_made_up = |name: Owned| name.characters().next().is_none_or(|first| first == '<');
    code.kind().is(&api::PyCode_Type)
        && plain_code(code).is_none()
        && !code.attribute(c"co_filename").is_some_and(is_made_up)
}

/// The handler answers with the code to run, and whether recording pauses meanwhile.
fn run(call: &BuiltInCall, namespace: Object) -> Fallible {
    let Some(answer) = ask(CodeHandler::CodeToRun, call.arguments[0], namespace)? else {
        return call.with(call.arguments);
    };
    let (code, pauses) = (api::PyTuple_GetItem(*answer, 0)?, api::PyTuple_GetItem(*answer, 1)?);
    match pauses == Object::bool(true) {
        true => while_paused(|| call.with_first(code)),
        false => call.with_first(code),
    }
}

fn has_file(namespace: Object) -> bool {
    // SAFETY: the name ends in NUL.
    namespace.kind().has(type_flag::DICT)
        && unsafe { api::PyDict_GetItemString(namespace, c"__file__".as_ptr()) }.is_some()
}

fn exec(call: &BuiltInCall) -> Fallible {
    match call.arguments.get(1) {
        Some(&namespace) if has_file(namespace) => run(call, namespace),
        _ => eval(call),
    }
}

fn eval(call: &BuiltInCall) -> Fallible {
    match is_plain_code_of_a_file(call.arguments[0]) {
        true => run(call, Object::none()),
        false => call.with(call.arguments),
    }
}

fn compile(call: &BuiltInCall) -> Fallible {
    let code = Owned::new(call.with(call.arguments))?;
    if is_plain_code_of_a_file(*code) {
        ask(CodeHandler::Compiled, *code, call.arguments[0])?;
    }
    code.into_returned()
}

/// Probes cannot be marshalled, so only a value that fails is searched for traced code.
fn marshal(call: &BuiltInCall) -> Fallible {
    let result = call.with(call.arguments);
    if result.is_some() || api::PyErr_ExceptionMatches(api::PyExc_ValueError) == 0 {
        return result;
    }
    let (mut kind, mut error, mut trace) = (None, None, None);
    api::PyErr_Fetch(&mut kind, &mut error, &mut trace);
    let failure = [kind, error, trace].map(Owned::new);
    if let Some(plain) = ask(CodeHandler::ValueToMarshal, call.arguments[0], Object::none())? {
        return call.with_first(*plain);
    }
    let [kind, error, trace] = failure.map(|part| part?.into_returned());
    // SAFETY: the three references are ours.
    unsafe { api::PyErr_Restore(kind, error, trace) };
    None
}

/// `types.FunctionType(code, …)`, as when a function has been sent by value.
extern "C" fn new_function(kind: Object, arguments: Object, named: Option<Object>) -> Fallible {
    let new = HANDLERS.get()?.new_function;
    let given = arguments.tuple_items();
    let is_plain = |code: Object| code.kind().is(&api::PyCode_Type) && plain_code(code).is_none();
    let answer = match *given {
        [code, globals, ..]
            if is_plain_code_of_a_file(code) || is_plain(code) && has_file(globals) =>
        {
            ask(CodeHandler::FunctionCode, code, globals)?
        }
        _ => None,
    };
    // SAFETY: the original takes a tuple, and a new tuple takes over a reference to each item.
    unsafe {
        let Some(answer) = answer else { return new(kind, arguments, named) };
        let changed = Owned::new(api::PyTuple_New(given.len() as isize))?;
        let items = [*answer].into_iter().chain(given[1..].to_vec());
        for (at, item) in items.enumerate() {
            api::PyTuple_SetItem(*changed, at as isize, item.returned()?);
        }
        new(kind, *changed, named)
    }
}
