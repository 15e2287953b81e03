//! A shared word in which a process says which test it is running.
//!
//! Its descendants read it, so a worker that outlives one test gives its calls to the next.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use runsayer_wire::{OWN_FILE, map_shared};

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
        let path = folder.join(format!("tests-of-{process}"));
        let start = map_shared(&path, File::options().create(creates), size_of::<u64>())?;
        // SAFETY: the mapping has that size, and is never removed.
        Some(Self(unsafe { start.cast().as_ref() }))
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
    let (path, mut status) = (format!("/proc/{process}/stat"), Vec::new());
    let mut file = File::options().read(true).custom_flags(OWN_FILE).open(path).ok()?;
    file.read_to_end(&mut status).ok()?;
    // The program's name, in parentheses, is followed by its state and its parent.
    let after_name = status.rsplit(|&byte| byte == b')').next()?;
    str::from_utf8(after_name).ok()?.split_whitespace().nth(1)?.parse().ok()
}
