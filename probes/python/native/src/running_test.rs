//! A shared word in which a process says which test it is running.
//!
//! Its descendants read it, so a worker that outlives one test gives its calls to the next.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::wire;

unsafe extern "C" {
    fn mmap(_: *mut c_void, _: usize, _: c_int, _: c_int, _: c_int, _: i64) -> *mut c_void;
}

const READ_AND_WRITE: c_int = 1 | 2;
const SHARED: c_int = 1;
/// The word is 0 only until the first test.
const BETWEEN_TESTS: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub struct RunningTest(&'static AtomicU64);

impl RunningTest {
    /// This process's own.
    pub fn create(folder: &Path) -> Option<Self> {
        Self::open(folder, std::process::id(), true)
    }

    /// That of the nearest ancestor that has one.
    pub fn of_an_ancestor(folder: &Path) -> Option<Self> {
        let parent = std::os::unix::process::parent_id();
        let ancestors = std::iter::successors(Some(parent), |&process| parent_of(process));
        ancestors.take_while(|&id| id > 1).find_map(|process| Self::open(folder, process, false))
    }

    fn open(folder: &Path, process: u32, creates: bool) -> Option<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(creates).custom_flags(wire::OWN_FILE);
        let file = options.open(folder.join(format!("tests-of-{process}"))).ok()?;
        file.set_len(size_of::<u64>() as u64).ok()?;
        // SAFETY: a new mapping of a file of that size, which is kept for good.
        unsafe {
            let (length, file) = (size_of::<u64>(), file.as_raw_fd());
            let start = mmap(ptr::null_mut(), length, READ_AND_WRITE, SHARED, file, 0);
            (start.addr() != usize::MAX).then(|| Self(&*start.cast()))
        }
    }

    pub fn has_begun(self) -> bool {
        self.0.load(Relaxed) != 0
    }

    /// The test's token, or 0.
    #[inline(always)]
    pub fn get(self) -> u64 {
        Some(self.0.load(Relaxed)).filter(|&token| token != BETWEEN_TESTS).unwrap_or(0)
    }

    pub fn set(self, token: u64) {
        self.0.store(if token == 0 { BETWEEN_TESTS } else { token }, Relaxed);
    }
}

fn parent_of(process: u32) -> Option<u32> {
    let mut options = File::options();
    let file =
        options.read(true).custom_flags(wire::OWN_FILE).open(format!("/proc/{process}/stat"));
    let mut status = Vec::new();
    file.ok()?.read_to_end(&mut status).ok()?;
    // The program's name, in parentheses, is followed by its state and its parent.
    let after_name = status.rsplit(|&byte| byte == b')').next()?;
    str::from_utf8(after_name).ok()?.split_whitespace().nth(1)?.parse().ok()
}
