//! Sees the system calls by which a program reaches files, sockets and other processes, before
//! the kernel carries them out. It works alike for every language.

mod calls;
mod seccomp;

use std::process::{Child, Command};
use std::sync::mpsc::sync_channel;
use std::{io, thread};

use rustix::io::Errno;

use seccomp::SeccompListener;

pub use calls::{MonitorScope, SocketAddress, SystemAccess};

/// Is told of accesses, and cannot refuse them.
pub trait AccessObserver: Send + Sync {
    fn observe(&self, thread: i32, access: &SystemAccess);
}

/// It gets the calling thread's id and the access, and may refuse that.
pub trait AccessHandler: FnMut(i32, SystemAccess) -> Result<(), Errno> + Send + 'static {}
impl<F: FnMut(i32, SystemAccess) -> Result<(), Errno> + Send + 'static> AccessHandler for F {}

/// Starts a command whose accesses, and its descendants', go to `handler`. The outer error says
/// that this system cannot monitor a program; the command was then not started.
pub fn spawn(
    command: &mut Command,
    scope: MonitorScope,
    handler: impl AccessHandler,
) -> io::Result<io::Result<Child>> {
    // A filter stays with a thread and all that it starts, so it gets a thread of its own.
    thread::scope(|threads| {
        let (sender, receiver) = sync_channel(1);
        let starter = threads.spawn(move || {
            let _ = sender.send(SeccompListener::install(&calls::filter(scope))?);
            Ok(command.spawn())
        });
        if let Ok(listener) = receiver.recv() {
            thread::spawn(move || serve(&listener, handler));
        }
        starter.join().expect("starting a process does not panic")
    })
}

pub fn check_support() -> io::Result<()> {
    let install = || SeccompListener::install(&calls::filter(MonitorScope::Changes)).map(drop);
    thread::spawn(install).join().expect("installing a filter does not panic")
}

/// Whether a monitored program gains nothing by starting `sudo` and the like.
pub fn drops_privileges() -> bool {
    !rustix::process::geteuid().is_root()
}

fn serve(listener: &SeccompListener, mut handler: impl AccessHandler) {
    while let Some(notification) = listener.next() {
        let mut accesses = calls::accesses(&notification).into_iter();
        let answer = accesses.try_for_each(|access| handler(notification.thread, access));
        listener.answer(&notification, answer);
    }
}
