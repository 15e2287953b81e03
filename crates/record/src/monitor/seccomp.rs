//! Seccomp's notifications: the kernel holds a call until a listener has answered it.

#![allow(unsafe_code, reason = "no safe crate has these calls without a C library")]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use libc::{SECCOMP_IOCTL_NOTIF_SET_FLAGS, c_ulong, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

/// Since Linux 6.6: the caller and the listener hand one core to each other.
const SYNCHRONOUS_WAKE_UP: c_ulong = 1;

pub struct SeccompListener(OwnedFd);

pub struct Notification {
    id: u64,
    pub thread: i32,
    pub architecture: u32,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

impl SeccompListener {
    /// Filters the calls of this thread, and of whatever it starts.
    pub fn install(filter: &[sock_filter]) -> io::Result<Self> {
        if !is_kernel_recent() {
            return Err(io::Error::other("Linux is older than 5.8"));
        }
        let program =
            libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut() };
        let install = |more: c_ulong| {
            let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
                | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
                | more;
            // SAFETY: the kernel only reads `program` and its filter, which outlive the call.
            match unsafe {
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
            } {
                -1 => Err(io::Error::last_os_error()),
                // SAFETY: it is a new descriptor, which nothing else owns.
                descriptor => Ok(Self(unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) })),
            }
        };
        // Since Linux 5.19, a signal cannot interrupt a call that the listener has taken up.
        let install =
            || install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0));
        let listener = install().or_else(|_| {
            rustix::thread::set_no_new_privs(true)?;
            install()
        })?;
        // SAFETY: this request takes a number, and no pointer. Without it, answers are only slower.
        unsafe {
            libc::ioctl(listener.0.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNCHRONOUS_WAKE_UP)
        };
        Ok(listener)
    }

    /// None once no process has the filter.
    pub fn next(&self) -> Option<Notification> {
        loop {
            let mut waiting = [PollFd::new(&self.0, PollFlags::IN)];
            if poll(&mut waiting, None) == Err(Errno::INTR) {
                continue;
            } else if !waiting[0].revents().contains(PollFlags::IN) {
                return None;
            }
            // SAFETY: it is made of integers, and the kernel wants it zeroed.
            let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
            // SAFETY: this request writes one such struct.
            let result = unsafe {
                libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice)
            };
            // It fails if the caller has been killed meanwhile.
            if result == 0 {
                let libc::seccomp_data { nr, arch: architecture, args: arguments, .. } =
                    notice.data;
                let (id, thread, number) = (notice.id, notice.pid as i32, nr.into());
                return Some(Notification { id, thread, architecture, number, arguments });
            }
        }
    }

    pub fn answer(&self, notification: &Notification, answer: Result<(), Errno>) {
        let (error, flags) = match answer {
            Ok(()) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Err(errno) => (-errno.raw_os_error(), 0),
        };
        let response = libc::seccomp_notif_resp { id: notification.id, val: 0, error, flags };
        // SAFETY: this request reads one such struct. It fails only if the caller is gone.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }
}

/// Earlier listeners cannot let a call go on, or never learn that their programs have ended.
fn is_kernel_recent() -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    release.split('.').take(2).map(|number| number.parse().unwrap_or(0u32)).ge([5, 8])
}

impl Notification {
    /// As much of the caller's memory at `address` as can be read into `buffer`.
    pub fn read<'b>(&self, address: u64, buffer: &'b mut [u8]) -> &'b [u8] {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
        // SAFETY: the kernel writes only to `buffer`, and checks the other process's address.
        let length = unsafe { libc::process_vm_readv(self.thread, &local, 1, &remote, 1, 0) };
        &buffer[..length.max(0) as usize]
    }
}
