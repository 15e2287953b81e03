//! Sees the system calls by which a program reaches files, sockets and other processes, before
//! the kernel carries them out. It works alike for every language.

mod calls;
mod seccomp;

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::sync_channel;
use std::thread;

pub use calls::Interest;
use rustix::io::Errno;
use seccomp::Listener;

/// What a program is about to do. Paths are absolute, and their links are not resolved.
#[derive(Debug)]
pub enum Access {
    /// Opens a file or a folder to read it.
    Read(PathBuf),
    /// Asks whether it exists, and what it is.
    Inspect(PathBuf),
    Execute(PathBuf),
    /// A new program has been loaded, and has not reached its `main`.
    Start,
    /// Opens a file to write it.
    Write {
        path: PathBuf,
        may_create: bool,
        may_read: bool,
    },
    /// Changes its length, its owner, its mode or its times.
    Alter(PathBuf),
    /// Makes a name that must be new.
    Create(PathBuf),
    Unlink(PathBuf),
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    Bind(Address),
    Connect(Address),
    /// To a process, or to the group of the opposite number.
    Signal(i32),
    /// Sets up `io_uring`, through which files and sockets are used unseen.
    Bypass,
    /// The call could not be read.
    Unknown,
}

impl Access {
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Read(path)
            | Self::Inspect(path)
            | Self::Execute(path)
            | Self::Alter(path)
            | Self::Create(path)
            | Self::Write { path, .. }
            | Self::Unlink(path) => Some(path),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum Address {
    Path(PathBuf),
    Abstract(Vec<u8>),
    Internet(std::net::SocketAddr),
}

/// It gets the calling thread's id and the access, and may refuse that.
pub trait Handler: FnMut(i32, Access) -> Result<(), Errno> + Send + 'static {}
impl<F: FnMut(i32, Access) -> Result<(), Errno> + Send + 'static> Handler for F {}

/// Starts a command whose accesses, and its descendants', go to `handler`. The outer error says
/// that this system cannot monitor a program; the command was then not started.
pub fn spawn(
    command: &mut Command,
    interest: Interest,
    handler: impl Handler,
) -> io::Result<io::Result<Child>> {
    // A filter stays with a thread and all that it starts, so it gets a thread of its own.
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(1);
        let starter = scope.spawn(move || {
            let _ = sender.send(Listener::install(&calls::filter(interest))?);
            Ok(command.spawn())
        });
        if let Ok(listener) = receiver.recv() {
            thread::spawn(move || serve(&listener, handler));
        }
        starter.join().expect("starting a process does not panic")
    })
}

pub fn check_support() -> io::Result<()> {
    let install = || Listener::install(&calls::filter(Interest::Changes)).map(drop);
    thread::spawn(install).join().expect("installing a filter does not panic")
}

/// Whether a monitored program gains nothing by starting `sudo` and the like.
pub fn drops_privileges() -> bool {
    !rustix::process::geteuid().is_root()
}

fn serve(listener: &Listener, mut handler: impl Handler) {
    while let Some(request) = listener.next() {
        let mut accesses = calls::accesses(&request).into_iter();
        let answer = accesses.try_for_each(|access| handler(request.thread, access));
        listener.answer(&request, answer);
    }
}
