//! Forks this process for each of the recorder's jobs.
//!
//! A message is its length in four bytes, and then words with a NUL between them. The answer to
//! "ready" or "exited" is the next job: its folder, the file for its stdin, and its arguments. The
//! recorder closes the connection when there is none.

#![allow(unsafe_code, reason = "a child takes over its standard streams")]

use std::ffi::{OsStr, c_int};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use crate::segment::OWN_FILE;

unsafe extern "C" {
    safe fn waitpid(process: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn setpgid(process: c_int, group: c_int) -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Says `greeting`. Each child returns its job, with its own group and standard streams. If the
/// recorder gives no job, this process returns none. `fork` is that of the C library.
pub fn serve(socket: &Path, greeting: &[u8], mut fork: impl FnMut() -> c_int) -> Option<Vec<u8>> {
    let mut recorder = UnixStream::connect(socket).ok()?;
    let mut job = ask(&mut recorder, greeting).ok()?;
    loop {
        let (child, mut status) = (fork(), 0);
        match child {
            0 => break,
            ..0 => _exit(1),
            _ => _ = send(&mut recorder, format!("started\0{child}").as_bytes()),
        }
        while waitpid(child, &mut status, 0) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        job =
            ask(&mut recorder, format!("exited\0{status}").as_bytes()).unwrap_or_else(|_| _exit(0));
    }
    drop(recorder);
    setpgid(0, 0);
    take_streams(&job).unwrap_or_else(|| _exit(126));
    Some(job)
}

fn send(recorder: &mut UnixStream, message: &[u8]) -> io::Result<()> {
    recorder.write_all(&[&(message.len() as u32).to_le_bytes(), message].concat())
}

fn ask(recorder: &mut UnixStream, message: &[u8]) -> io::Result<Vec<u8>> {
    send(recorder, message)?;
    let mut length = [0; 4];
    recorder.read_exact(&mut length)?;
    let mut answer = vec![0; u32::from_le_bytes(length) as usize];
    recorder.read_exact(&mut answer).map(|()| answer)
}

fn take_streams(job: &[u8]) -> Option<()> {
    let mut paths = job.split(|&byte| byte == 0).map(|word| Path::new(OsStr::from_bytes(word)));
    let (folder, stdin) = (paths.next()?, paths.next()?);
    for (number, path) in (0..).zip([stdin.into(), folder.join("stdout"), folder.join("stderr")]) {
        let mut options = File::options();
        options.read(number == 0).write(number > 0).custom_flags(OWN_FILE);
        // SAFETY: nothing has read stdin yet, and the other two are only written to.
        unsafe { dup2(options.open(path).ok()?.as_raw_fd(), number) };
    }
    Some(())
}
