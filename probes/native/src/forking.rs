//! Starts the program once, and forks it for each input before its own constructors run.
//!
//! Each message to the recorder is a list of words. The answer to "ready" or "exited" is the next
//! job: its folder, the file for its stdin, and its arguments. An empty answer means that there is none.

use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::state::{self, State};
use crate::system::{self, home_of};

const PROGRAM_HEADERS: u64 = 3;

/// Returns in each child; or at once, for a plain run, if this process cannot serve.
pub extern "C" fn ready(count: c_int, words: *mut *const c_char, module: usize) {
    // A library may be loaded at any time, so only the program's own modules are early enough.
    let is_the_program = home_of(module) == home_of(system::getauxval(PROGRAM_HEADERS));
    let socket = state::with(|state| state.fork_socket.take_if(|_| is_the_program));
    let Some(socket) = socket.filter(|_| cfg!(target_env = "gnu")) else { return };
    // SAFETY: these are the arguments of `main`, which nothing has looked at yet.
    let arguments =
        unsafe { std::slice::from_raw_parts_mut(words.add(1), count.max(1) as usize - 1) };
    let Some(job) = crate::garbage::unchecked(|| serve(&socket, arguments)) else { return };
    let mut words = job.leak().split(|&byte| byte == 0);
    let [folder, stdin] =
        [words.next(), words.next()].map(|it| Path::new(OsStr::from_bytes(it.unwrap_or_default())));
    for (argument, word) in arguments.iter_mut().zip(words) {
        *argument = word.as_ptr().cast();
    }
    system::setpgid(0, 0);
    state::with(|state| take_over(state, folder, stdin));
    if let Ok(folder) = CString::new(folder.as_os_str().as_bytes()) {
        system::set_variable(c"RUNSAYER_SEGMENTS", &folder);
    }
}

/// Returns a child's job, with a NUL after each word.
fn serve(socket: &Path, arguments: &[*const c_char]) -> Option<Vec<u8>> {
    let tell = |message: &[u8]| system::ask(socket, message).filter(|job| !job.is_empty());
    if fs::read_dir("/proc/self/task").map_or(0, Iterator::count) != 1 {
        tell(b"refused\0a library or sanitizer starts a thread before the program does anything");
        return None;
    }
    let mut message = format!("ready\0{}", std::process::id()).into_bytes();
    for &argument in arguments {
        // SAFETY: each ends in a NUL.
        message.extend([0].iter().chain(unsafe { CStr::from_ptr(argument) }.to_bytes()));
    }
    let mut job = tell(&message)?;
    loop {
        // SAFETY: there is only this thread.
        let child = unsafe { system::fork() };
        if child == 0 {
            job.push(0);
            return Some(job);
        }
        let mut status = 0;
        tell(format!("started\0{child}").as_bytes());
        system::waitpid(child, &mut status, 0);
        job = tell(format!("exited\0{status}").as_bytes()).unwrap_or_else(|| system::_exit(0));
    }
}

fn take_over(state: &mut State, folder: &Path, stdin: &Path) -> Option<()> {
    state.folder = PathBuf::from(folder);
    for (number, path) in (0..).zip([stdin.into(), folder.join("stdout"), folder.join("stderr")]) {
        let file = File::options().read(number == 0).write(number > 0).open(path).ok()?;
        // SAFETY: nothing has used the standard streams yet.
        unsafe { system::dup2(file.as_raw_fd(), number) };
    }
    Some(())
}
