//! Runs the main script in the interpreter's stead, with no Python frame of ours below it.

use std::ffi::c_int;

use crate::api::{self, Fallible, Object, Owned};
use crate::interpreter;

const SIGINT: c_int = 2;

unsafe extern "C" {
    fn signal(number: c_int, handler: usize) -> usize;
    safe fn raise(number: c_int) -> c_int;
}

/// A path hook. `prepare(path)` raises ImportError, or returns an iterator of code objects, their
/// namespace, and a function to call with the exception that ended them, or None.
pub fn run(prepare: Object, path: Object) -> Fallible {
    let plan = Owned::new(prepare.call(&[path]))?;
    let [steps, namespace, ended] = [0, 1, 2].map(|index| api::PyTuple_GetItem(*plan, index));
    let (steps, namespace, ended) = (steps?, namespace?, ended?);
    if interpreter::get().minor < 12 {
        // Give back the level of recursion that calling this hook took. It never returns.
        api::Py_LeaveRecursiveCall();
    }
    // SAFETY: `prepare` is ours, and returns what is described above.
    unsafe {
        while let Some(code) = Owned::new(api::PyIter_Next(steps))
            && Owned::new(api::PyEval_EvalCode(*code, namespace, namespace)).is_some()
        {}
    }

    let (mut kind, mut error, mut trace) = (None, None, None);
    api::PyErr_Fetch(&mut kind, &mut error, &mut trace);
    // SAFETY: the three references are ours until they are restored.
    unsafe {
        if kind.is_some() {
            api::PyErr_NormalizeException(&mut kind, &mut error, &mut trace);
        }
        Owned::quiet(ended.call(&[error.unwrap_or_default()]));
        drop(plan);
        api::PyErr_Restore(kind, error, trace);
    }
    exit()
}

/// Ends the process as the interpreter does after a script.
fn exit() -> ! {
    if api::PyErr_Occurred().is_none() {
        api::Py_Exit(0);
    }
    // Before 3.14, a subclass is an exception like any other.
    let was_interrupted = match interpreter::get().minor {
        ..14 => api::PyErr_Occurred() == Some(api::PyExc_KeyboardInterrupt),
        _ => api::PyErr_ExceptionMatches(api::PyExc_KeyboardInterrupt) != 0,
    };
    // On SystemExit this does not return.
    api::PyErr_Print();
    if !was_interrupted {
        api::Py_Exit(1);
    }
    // SAFETY: no Python code is running, and 0 is the default handler.
    unsafe {
        api::Py_FinalizeEx();
        signal(SIGINT, 0);
    }
    raise(SIGINT);
    std::process::exit(128 + SIGINT)
}
