//! Starts the program once, and forks it for each input before its own constructors run.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use runsayer_wire::{FOLDER_VARIABLE, fork_server};

use crate::system::{self, module_of};
use crate::{garbage, state};

const PROGRAM_HEADERS: u64 = 3;

/// Returns in each child; or at once, for a plain run, if this process cannot serve.
pub extern "C" fn ready(count: c_int, words: *mut *const c_char, module: usize) {
    // A library may be loaded at any time, so only the program's own modules are early enough.
    let is_the_program = module_of(module) == module_of(system::getauxval(PROGRAM_HEADERS));
    let socket = state::with(|state| state.fork_socket.take_if(|_| is_the_program));
    let Some(socket) = socket.filter(|_| cfg!(target_env = "gnu")) else { return };
    // SAFETY: these are the arguments of `main`, which nothing has looked at yet.
    let arguments =
        unsafe { std::slice::from_raw_parts_mut(words.add(1), count.max(1) as usize - 1) };
    // SAFETY: the recorder gives a job only to a process with one thread.
    let fork = || unsafe { system::fork() };
    let serve = || fork_server::serve(&socket, &greeting(arguments), fork);
    let Some(mut job) = garbage::unchecked(serve) else { return };
    garbage::unchecked(|| job.push(0));
    let mut words = job.leak().split(|&byte| byte == 0);
    let folder = words.next().unwrap_or_default();
    for (argument, word) in arguments.iter_mut().zip(words.skip(1)) {
        *argument = word.as_ptr().cast();
    }
    state::with(|state| {
        state.folder = OsStr::from_bytes(folder).into();
        Some(())
    });
    system::set_variable(FOLDER_VARIABLE, folder);
}

fn greeting(arguments: &[*const c_char]) -> Vec<u8> {
    if fs::read_dir("/proc/self/task").map_or(0, Iterator::count) != 1 {
        return b"refused\0a library or sanitizer starts a thread before the program does anything"
            .into();
    }
    let mut message = format!("ready\0{}", std::process::id()).into_bytes();
    for &argument in arguments {
        // SAFETY: each ends in a NUL.
        message.extend([0].iter().chain(unsafe { CStr::from_ptr(argument) }.to_bytes()));
    }
    message
}
