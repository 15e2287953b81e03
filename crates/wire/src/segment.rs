//! The layout of a process's shared segment, and the variables that tell a probe about it.
//!
//! A segment is a [`SegmentHeader`], then [`MAX_TALLIES`] tallies, then a ring of [`RING_BYTES`].
//! The probe takes the next tally when a site first runs, and updates it in place from then on. The
//! ring holds records, each a little-endian `u32` length and that many bytes.

use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::tally::SiteTally;

pub const MAGIC: u64 = u64::from_le_bytes(*b"runsay01");
pub const MAX_TALLIES: usize = 1 << 18;
pub const RING_BYTES: usize = 1 << 20;
pub const MAX_RECORD_BYTES: usize = 1 << 17;
pub const TALLIES_OFFSET: usize = size_of::<SegmentHeader>();
pub const RING_OFFSET: usize = TALLIES_OFFSET + MAX_TALLIES * size_of::<SiteTally>();
pub const SEGMENT_BYTES: usize = RING_OFFSET + RING_BYTES;

/// Names the folder in which a process creates its segment.
pub const FOLDER_VARIABLE: &str = "RUNSAYER_SEGMENTS";
/// Holds the token of the test that a process was started in.
pub const TEST_VARIABLE: &str = "RUNSAYER_TEST";
/// Holds some of [`option`], with spaces between them.
pub const OPTIONS_VARIABLE: &str = "RUNSAYER_OPTIONS";
/// Holds how many distinct calls are all kept, where calls become runs.
pub const MOST_PARTS_VARIABLE: &str = "RUNSAYER_MOST_PARTS";
/// Names the socket at which a process may offer to fork for each input.
pub const FORK_VARIABLE: &str = "RUNSAYER_FORK";
/// Ends the name of a segment that has its full size.
pub const SEGMENT_SUFFIX: &str = ".segment";
/// A file in the folder, locked for as long as the recorder reads the segments.
pub const LOCK_FILE: &str = "lock";
/// A flag of `open` that Linux ignores. It spares the recorder from noting a file of its own.
pub const OWN_FILE: i32 = 1 << 30;

/// What the recorder may ask of a probe.
pub mod option {
    pub const EXACT: &str = "exact";
    pub const IMPORTS: &str = "imports";
    pub const IGNORE_ASSERTIONS: &str = "ignore-assertions";
    /// One run for each test, and for each of a property's examples.
    pub const TESTS: &str = "tests";
    pub const EXAMPLES: &str = "examples";
    /// One run for each outermost call of a function, or for each HTTP request. Nothing is
    /// recorded outside those.
    pub const CALLS: &str = "calls";
    pub const REQUESTS: &str = "requests";
}

/// The start of a segment.
#[repr(C, align(64))]
pub struct SegmentHeader {
    pub magic: AtomicU64,
    /// The token of the test that this process was started in, or 0.
    pub test: AtomicU64,
    /// Bytes written to the ring so far. It only ever moves past whole records.
    pub written: AtomicU64,
    pub read: AtomicU64,
    /// Where the records end that follow `written`, if there are any. The probe may still take them
    /// back, so they are read only once it has ended.
    pub held: AtomicU64,
    pub tallies: AtomicU32,
    /// Set by the probe when it ran out of room and stopped.
    pub overflowed: AtomicU32,
    /// Set by the recorder when it has stopped reading.
    pub closed: AtomicU32,
}
