//! A probe's side of its talk with the recorder: the shared segment, and questions over a socket.

#![allow(unsafe_code, reason = "the memory is mapped by hand, and shared with the recorder")]

use std::ffi::{c_int, c_void};
use std::fs::{self, File, OpenOptions};
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, SystemTime};

use crate::encode::{Encode, record};
use crate::segment::*;
use crate::tally::{AtomicTally, SiteTally};

unsafe extern "C" {
    fn mmap(_: *mut c_void, _: usize, _: c_int, _: c_int, _: c_int, _: i64) -> *mut c_void;
    fn munmap(start: *mut c_void, length: usize) -> c_int;
    safe fn flock(file: c_int, operation: c_int) -> c_int;
}

const READ_AND_WRITE: c_int = 1 | 2;
const SHARED: c_int = 1;
const LOCK_SHARED_WITHOUT_WAITING: c_int = 1 | 4;

/// Gives a file of the recorder's this length, and maps it.
pub fn map_shared(path: &Path, options: &mut OpenOptions, length: usize) -> Option<NonNull<u8>> {
    let file = options.read(true).write(true).custom_flags(OWN_FILE).open(path).ok()?;
    file.set_len(length as u64).ok()?;
    // SAFETY: a new mapping of a file of that size.
    let start =
        unsafe { mmap(ptr::null_mut(), length, READ_AND_WRITE, SHARED, file.as_raw_fd(), 0) };
    NonNull::new(start.cast()).filter(|_| start.addr() != usize::MAX)
}

/// This process's segment. It holds no file open, since the program could see or close that.
pub struct SegmentWriter {
    start: NonNull<u8>,
    lock: PathBuf,
    written: u64,
    is_holding: bool,
}

impl SegmentWriter {
    pub fn create(folder: &Path, test: u64) -> Option<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_nanos();
        let name = format!("{now}-{}", std::process::id());
        let draft = folder.join(&name);
        let start = map_shared(&draft, File::options().create_new(true), SEGMENT_BYTES)?;
        let segment = Self { start, lock: folder.join(LOCK_FILE), written: 0, is_holding: false };
        segment.header().test.store(test, Relaxed);
        segment.header().magic.store(MAGIC, Release);
        fs::rename(draft, folder.join(name + SEGMENT_SUFFIX)).ok()?;
        Some(segment)
    }

    fn header(&self) -> &SegmentHeader {
        // SAFETY: the mapping starts with the header, which is all atomics.
        unsafe { self.start.cast().as_ref() }
    }

    fn first_tally(&self) -> NonNull<SiteTally> {
        // SAFETY: within the mapping.
        unsafe { self.start.add(TALLIES_OFFSET).cast() }
    }

    /// Takes the next tallies, for `count` consecutive sites.
    pub fn allocate(&mut self, unit: u64, site: u32, count: u32) -> Option<NonNull<AtomicTally>> {
        let used = self.header().tallies.load(Relaxed);
        if (used + count) as usize > MAX_TALLIES {
            self.header().overflowed.store(1, Release);
            return None;
        }
        // SAFETY: they fit, as just checked.
        let tally = |at: u32| unsafe { self.first_tally().add((used + at) as usize) };
        // SAFETY: no site has these yet.
        (0..count).for_each(|at| unsafe { tally(at).write(SiteTally::new(unit, site + at)) });
        self.header().tallies.store(used + count, Release);
        Some(tally(0).cast())
    }

    pub fn number_of(&self, tally: &AtomicTally) -> usize {
        (ptr::from_ref(tally).addr() - self.first_tally().addr().get()) / size_of::<SiteTally>()
    }

    /// None past the last one that was taken.
    fn tally_bytes(&self, number: usize) -> Option<[u8; size_of::<SiteTally>()]> {
        let count = MAX_TALLIES.min(self.header().tallies.load(Relaxed) as usize);
        // SAFETY: within the mapping, and a tally has no padding.
        (number < count).then(|| unsafe { self.first_tally().add(number).cast().read() })
    }

    pub fn forget_tallies(&mut self) {
        self.header().tallies.store(0, Release);
    }

    /// Waits while the ring is full. Returns false once nobody reads it any more.
    pub fn write(&mut self, record: &[u8]) -> bool {
        let length = (record.len() as u32).to_le_bytes();
        let end = self.written + (length.len() + record.len()) as u64;
        while end.wrapping_sub(self.header().read.load(Acquire)) > RING_BYTES as u64 {
            if !self.has_reader() {
                return false;
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        self.append(&length);
        self.append(record);
        if self.is_holding && self.held_bytes() < RING_BYTES / 2 {
            self.header().held.store(end, Release);
        } else {
            self.release();
        }
        true
    }

    /// Keeps the next records from the reader, until they fill half of the ring.
    pub fn hold(&mut self) {
        self.is_holding = true;
    }

    fn held_bytes(&self) -> usize {
        (self.written - self.header().written.load(Relaxed)) as usize
    }

    /// Lets the reader have all that is written.
    pub fn release(&mut self) {
        self.is_holding = false;
        self.header().written.store(self.written, Release);
    }

    /// Takes back the records that are held.
    pub fn discard(&mut self) {
        self.header().held.store(0, Release);
        (self.written, self.is_holding) = (self.header().written.load(Relaxed), false);
    }

    #[inline]
    fn append(&mut self, bytes: &[u8]) {
        let at = self.written as usize % RING_BYTES;
        let (before_wrap, after_wrap) = bytes.split_at(bytes.len().min(RING_BYTES - at));
        // SAFETY: both pieces lie within the ring, in room that the reader has given back.
        unsafe {
            let ring = self.start.add(RING_OFFSET).as_ptr();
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

impl Drop for SegmentWriter {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours. Sites may keep pointers into it, but no longer use them.
        unsafe { munmap(self.start.as_ptr().cast(), SEGMENT_BYTES) };
    }
}

/// How a probe builds and sends its records.
pub trait SendRecords {
    /// The record that is being built.
    fn record(&mut self) -> &mut Vec<u8>;
    /// Creates the segment when it is first needed. None once nothing more is recorded.
    fn segment(&mut self) -> Option<&mut SegmentWriter>;
    /// Called when nobody reads the segment any more.
    fn stop(&mut self);

    /// The number by which events name a tally.
    fn tally_number(&mut self, tally: &AtomicTally) -> usize {
        self.segment().map_or(0, |segment| segment.number_of(tally))
    }

    /// A probe may hold a record back here, until it knows that its call is kept.
    fn send(&mut self) {
        self.send_at_once();
    }

    /// Sends the record, unless it is empty or too long.
    fn send_at_once(&mut self) {
        let mut record = std::mem::take(self.record());
        let fits = (1..=MAX_RECORD_BYTES).contains(&record.len());
        if fits && self.segment().is_some_and(|segment| !segment.write(&record)) {
            self.stop();
        }
        record.clear();
        *self.record() = record;
    }

    /// Starts an event's record, to which a value may be added before `send`.
    fn start_event(&mut self, tally: &AtomicTally, outcome: usize, frame: u32) {
        let number = self.tally_number(tally);
        self.record().event(number, outcome as u8, tally.total(outcome), frame);
    }

    fn send_test_begin(&mut self, token: u64, name: &[u8]) {
        self.record().push(record::TEST_BEGIN);
        self.record().varint(token);
        self.record().sized(&name[..name.len().min(MAX_RECORD_BYTES / 2)]);
        self.send();
    }

    /// Adds to one of the running test's [`stream`](crate::stream)s.
    fn send_stream(&mut self, stream: u8, bytes: &[u8]) {
        for piece in bytes.chunks(MAX_RECORD_BYTES / 2) {
            self.record().extend([record::TEST_OUTPUT, stream]);
            self.record().extend_from_slice(piece);
            self.send();
        }
    }

    /// Adds to one of the [`call_stream`](crate::call_stream)s of the call at hand.
    fn send_call_stream(&mut self, stream: u8, bytes: &[u8]) {
        for piece in bytes.chunks(MAX_RECORD_BYTES / 2) {
            self.record().extend([record::CALL_OUTPUT, stream]);
            self.record().extend_from_slice(piece);
            self.send_at_once();
        }
    }

    /// `ending` is one of [`call_end`](crate::call_end), which says what the number is.
    fn send_call_end(&mut self, ending: u8, number: u64) {
        self.record().extend([record::CALL_END, ending]);
        self.record().varint(number);
        self.send_at_once();
    }

    /// For one that lies outside the segment.
    fn send_tally(&mut self, tally: &SiteTally) {
        // SAFETY: a tally has no padding.
        let bytes: &[u8; size_of::<SiteTally>()] = unsafe { &*ptr::from_ref(tally).cast() };
        self.record().push(record::TALLY);
        self.record().extend_from_slice(bytes);
        self.send_at_once();
    }

    /// Sends the test's tallies, and then one of [`test_end`](crate::test_end).
    fn send_test_end(&mut self, ending: u8) {
        for number in 0.. {
            let Some(tally) = self.segment().and_then(|own| own.tally_bytes(number)) else { break };
            self.record().push(record::TALLY);
            self.record().extend_from_slice(&tally);
            self.send();
        }
        self.record().extend([record::TEST_END, ending]);
        self.send();
    }
}

/// Sends the rest of a question, and waits for the whole answer.
pub fn ask(mut recorder: UnixStream, question: &[u8]) -> Option<Vec<u8>> {
    let mut answer = Vec::new();
    recorder.write_all(question).and_then(|()| recorder.shutdown(Shutdown::Write)).ok()?;
    recorder.read_to_end(&mut answer).ok().map(|_| answer)
}
