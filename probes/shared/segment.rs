//! The writing side of this process's shared segment.

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, SystemTime};

use super::wire::{self, Header, Tally};

unsafe extern "C" {
    fn mmap(_: *mut c_void, _: usize, _: c_int, _: c_int, _: c_int, _: i64) -> *mut c_void;
    fn munmap(start: *mut c_void, length: usize) -> c_int;
    safe fn flock(file: c_int, operation: c_int) -> c_int;
}

const READ_AND_WRITE: c_int = 1 | 2;
const SHARED: c_int = 1;
const LOCK_SHARED_WITHOUT_WAITING: c_int = 1 | 4;

/// It holds no file open, since the program could see or close that.
pub struct Segment {
    start: NonNull<u8>,
    lock: PathBuf,
    written: u64,
}

impl Segment {
    pub fn create(folder: &Path, test: u64) -> Option<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos();
        let name = format!("{now}-{}", std::process::id());
        let draft = folder.join(&name);
        let mut options = File::options();
        options.read(true).write(true).create_new(true).custom_flags(wire::OWN_FILE);
        let file = options.open(&draft).ok()?;
        file.set_len(wire::SEGMENT_BYTES as u64).ok()?;
        // SAFETY: a new mapping of a file of that size.
        let start = unsafe {
            mmap(ptr::null_mut(), wire::SEGMENT_BYTES, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0)
        };
        let start = NonNull::new(start.cast()).filter(|_| start.addr() != usize::MAX)?;
        let segment = Self { start, lock: folder.join(wire::LOCK_FILE), written: 0 };
        segment.header().test.store(test, Relaxed);
        segment.header().magic.store(wire::MAGIC, Release);
        fs::rename(draft, folder.join(name + wire::SEGMENT_SUFFIX)).ok()?;
        Some(segment)
    }

    fn header(&self) -> &Header {
        // SAFETY: the mapping starts with the header, which is all atomics.
        unsafe { self.start.cast().as_ref() }
    }

    fn first_tally(&self) -> NonNull<Tally> {
        // SAFETY: within the mapping.
        unsafe { self.start.add(wire::TALLIES_OFFSET).cast() }
    }

    /// Takes tallies for `count` consecutive sites.
    pub fn take_tallies(&mut self, unit: u64, site: u32, count: u32) -> Option<NonNull<Tally>> {
        let used = self.header().tallies.load(Relaxed);
        if (used + count) as usize > wire::MAX_TALLIES {
            self.header().overflowed.store(1, Release);
            return None;
        }
        // SAFETY: they fit, as just checked.
        let first = unsafe {
            let first = self.first_tally().add(used as usize);
            (0..count).for_each(|n| first.add(n as usize).write(Tally::new(unit, site + n)));
            first
        };
        self.header().tallies.store(used + count, Release);
        Some(first)
    }

    pub fn number_at(&self, tally: usize) -> usize {
        (tally - self.first_tally().addr().get()) / size_of::<Tally>()
    }

    pub fn tally_count(&self) -> usize {
        self.header().tallies.load(Relaxed) as usize
    }

    pub fn tally_bytes(&self, number: usize) -> [u8; size_of::<Tally>()] {
        assert!(number < wire::MAX_TALLIES);
        // SAFETY: within the mapping, and a tally has no padding.
        unsafe { self.first_tally().add(number).cast().read() }
    }

    pub fn forget_tallies(&mut self) {
        self.header().tallies.store(0, Release);
    }

    /// Waits while the ring is full. Returns false once nobody reads it any more.
    pub fn write(&mut self, record: &[u8]) -> bool {
        let length = (record.len() as u32).to_le_bytes();
        let end = self.written + (length.len() + record.len()) as u64;
        while end.wrapping_sub(self.header().read.load(Acquire)) > wire::RING_BYTES as u64 {
            if !self.has_reader() {
                return false;
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        self.append(&length);
        self.append(record);
        self.header().written.store(end, Release);
        true
    }

    #[inline]
    fn append(&mut self, bytes: &[u8]) {
        let at = self.written as usize % wire::RING_BYTES;
        let (before_wrap, after_wrap) = bytes.split_at(bytes.len().min(wire::RING_BYTES - at));
        // SAFETY: both pieces lie within the ring, in room that the reader has given back.
        unsafe {
            let ring = self.start.add(wire::RING_OFFSET).as_ptr();
            ptr::copy_nonoverlapping(before_wrap.as_ptr(), ring.add(at), before_wrap.len());
            if !after_wrap.is_empty() {
                ptr::copy_nonoverlapping(after_wrap.as_ptr(), ring, after_wrap.len());
            }
        }
        self.written += bytes.len() as u64;
    }

    fn has_reader(&self) -> bool {
        let is_held = |lock: File| flock(lock.as_raw_fd(), LOCK_SHARED_WITHOUT_WAITING) != 0;
        self.header().closed.load(Acquire) == 0 && File::open(&self.lock).is_ok_and(is_held)
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours. Sites keep pointers into it, but check their epoch first.
        unsafe { munmap(self.start.as_ptr().cast(), wire::SEGMENT_BYTES) };
    }
}
