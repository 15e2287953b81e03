//! The layout of a process's shared segment, and how records are written into it.
//!
//! Probes compile this file on its own, so it uses nothing but `std`.
//!
//! A segment is a [`Header`], then [`MAX_TALLIES`] tallies, then a ring of [`RING_BYTES`]. The probe
//! takes the next tally when a site first runs, and updates it in place from then on. The ring holds
//! records, each a little-endian `u32` length and that many bytes, which start with a [`record`] tag.

use std::sync::atomic::{AtomicU32, AtomicU64};

pub const MAGIC: u64 = u64::from_le_bytes(*b"runsay01");
pub const OUTCOMES: usize = 3;
pub const MAX_TALLIES: usize = 1 << 18;
pub const RING_BYTES: usize = 1 << 20;
pub const MAX_RECORD_BYTES: usize = 1 << 17;
pub const TALLIES_OFFSET: usize = size_of::<Header>();
pub const RING_OFFSET: usize = TALLIES_OFFSET + MAX_TALLIES * size_of::<Tally>();
pub const SEGMENT_BYTES: usize = RING_OFFSET + RING_BYTES;

/// Names the folder in which a process creates its segment.
pub const FOLDER_VARIABLE: &str = "RUNSAYER_SEGMENTS";
/// Holds the token of the test that a process was started in.
pub const TEST_VARIABLE: &str = "RUNSAYER_TEST";
/// Ends the name of a segment that has its full size.
pub const SEGMENT_SUFFIX: &str = ".segment";
/// A file in the folder, locked for as long as the recorder reads the segments.
pub const LOCK_FILE: &str = "lock";
/// A flag of `open` that Linux ignores. It spares the recorder from noting a file of its own.
pub const OWN_FILE: i32 = 1 << 30;

#[repr(C, align(64))]
pub struct Header {
    pub magic: AtomicU64,
    /// The token of the test that this process was started in, or 0.
    pub test: AtomicU64,
    /// Bytes written to the ring so far. It only ever moves past whole records.
    pub written: AtomicU64,
    pub read: AtomicU64,
    pub tallies: AtomicU32,
    /// Set by the probe when it ran out of room and stopped.
    pub overflowed: AtomicU32,
    /// Set by the recorder when it has stopped reading.
    pub closed: AtomicU32,
}

/// One site's exact counters. A range whose minimum is above its maximum is empty.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub unit: u64,
    pub site: u32,
    pub flags: u32,
    pub counts: [u64; OUTCOMES],
    pub min: f64,
    pub max: f64,
    pub last: f64,
    pub shortest: u64,
    pub longest: u64,
    pub last_length: u64,
}

impl Tally {
    pub const fn new(unit: u64, site: u32) -> Self {
        Self {
            unit,
            site,
            flags: 0,
            counts: [0; OUTCOMES],
            min: f64::INFINITY,
            max: f64::NEG_INFINITY,
            last: 0.0,
            shortest: u64::MAX,
            longest: 0,
            last_length: 0,
        }
    }
}

/// What follows each tag. Numbers are varints, and text is a length and UTF-8.
pub mod record {
    /// Tally number, outcome, its count so far, frame (0 for none), and perhaps a value.
    pub const EVENT: u8 = 1;
    /// Thread, parent frame (0 for none), and perhaps the caller's unit and function.
    /// Frames are numbered from 1 as they are announced.
    pub const FRAME: u8 = 2;
    /// Token and name. Tallies and frames start afresh.
    pub const TEST_BEGIN: u8 = 3;
    /// A [`stream`](super::stream), then a piece of it.
    pub const TEST_OUTPUT: u8 = 4;
    /// The next tally, as it lies in memory. A test sends all of its own before it ends.
    pub const TALLY: u8 = 5;
    /// 0 for passed, 1 for failed, 2 for skipped, or [`SHARED`]. Tallies and frames start afresh.
    pub const TEST_END: u8 = 6;
    /// What ends was no test, but work that tests may share, such as a fixture's. It is kept under
    /// its name until its process has other work of that name.
    pub const SHARED: u8 = 3;
    /// In place of an outcome: shared work interrupts the test, until its token begins again.
    pub const SUSPENDED: u8 = 4;
}

/// What a test may send besides its events.
pub mod stream {
    /// These make it one example of a property-based test.
    pub const ARGUMENTS: u8 = 0;
    pub const STDOUT: u8 = 1;
    pub const STDERR: u8 = 2;
    /// What reports may call it, a line each: a `classname`, a tab and a `name`.
    pub const ALIASES: u8 = 3;
    /// The names of the shared work that it rests on, a line each, the earliest first.
    pub const SHARED_WORK: u8 = 4;
    /// Any byte: the program ran this test itself, and may do other work too.
    pub const WITHOUT_RUNNER: u8 = 5;
    pub const COUNT: usize = 6;
}

/// What follows each tag in a value.
pub mod value {
    pub const UNREADABLE: u8 = 0;
    pub const NULL: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const TRUE: u8 = 3;
    /// A zigzag varint.
    pub const INT: u8 = 4;
    /// Digits.
    pub const BIG_INT: u8 = 5;
    /// Eight little-endian bytes.
    pub const FLOAT: u8 = 6;
    /// Digits.
    pub const DECIMAL: u8 = 7;
    /// True length, and the start.
    pub const TEXT: u8 = 8;
    pub const BYTES: u8 = 9;
    /// Zigzag seconds, and nanoseconds.
    pub const DATE: u8 = 10;
    pub const TIME_OF_DAY: u8 = 11;
    pub const DATE_TIME: u8 = 12;
    pub const DURATION: u8 = 13;
    /// Type, name and value.
    pub const ENUM: u8 = 14;
    /// Type, true length, items, perhaps [`LAST`] and the last item, and [`END`].
    pub const SEQUENCE: u8 = 15;
    /// Type, true length, items and [`END`].
    pub const SET: u8 = 16;
    /// Type, true length, keys and values in turn, and [`END`].
    pub const MAP: u8 = 17;
    /// Type, then [`FIELD`], name and value for each field, and [`END`].
    pub const OBJECT: u8 = 18;
    pub const FIELD: u8 = 19;
    pub const LAST: u8 = 20;
    pub const END: u8 = 21;
}

pub mod flag {
    pub const NULL: u32 = 1 << 0;
    pub const FALSE: u32 = 1 << 1;
    pub const TRUE: u32 = 1 << 2;
    pub const NEGATIVE: u32 = 1 << 3;
    pub const ZERO: u32 = 1 << 4;
    pub const POSITIVE: u32 = 1 << 5;
    pub const NAN: u32 = 1 << 6;
    pub const INFINITE: u32 = 1 << 7;
    pub const EMPTY: u32 = 1 << 8;
    pub const SINGLE: u32 = 1 << 9;
    pub const MANY: u32 = 1 << 10;
    pub const ASCII: u32 = 1 << 11;
    pub const NON_ASCII: u32 = 1 << 12;
    pub const DIGIT: u32 = 1 << 13;
    pub const NO_DIGIT: u32 = 1 << 14;
    pub const SPECIAL: u32 = 1 << 15;
    pub const NO_SPECIAL: u32 = 1 << 16;
    pub const OBJECT: u32 = 1 << 17;
    pub const UNREADABLE: u32 = 1 << 18;

    pub fn of_bool(truth: bool) -> u32 {
        if truth { TRUE } else { FALSE }
    }

    #[inline]
    pub fn of_number(number: f64) -> u32 {
        let sign = match number.partial_cmp(&0.0) {
            Some(std::cmp::Ordering::Less) => NEGATIVE,
            Some(std::cmp::Ordering::Equal) => ZERO,
            Some(std::cmp::Ordering::Greater) => POSITIVE,
            None => NAN,
        };
        if number.is_infinite() { sign | INFINITE } else { sign }
    }

    #[inline]
    pub fn of_length(length: u64) -> u32 {
        EMPTY << length.min(2)
    }

    /// That a text lacks something is known only when `characters` is the `whole` of it.
    pub fn of_text(characters: impl Iterator<Item = char>, whole: bool) -> u32 {
        let has = characters.fold(0, |has, c| {
            has | if c.is_ascii() {
                IN_ASCII[c as usize]
            } else {
                NON_ASCII | if c.is_alphanumeric() { 0 } else { SPECIAL }
            }
        });
        if whole { with_opposites(has) } else { has }
    }

    /// `of_text` for a whole text that is known to be ASCII.
    #[inline]
    pub fn of_ascii(text: &[u8]) -> u32 {
        with_opposites(text.iter().fold(0, |has, &byte| has | IN_ASCII[usize::from(byte & 127)]))
    }

    #[inline]
    fn with_opposites(has: u32) -> u32 {
        let lacks = |flag: u32, opposite: u32| if has & flag == 0 { opposite } else { 0 };
        has | lacks(NON_ASCII, ASCII) | lacks(DIGIT, NO_DIGIT) | lacks(SPECIAL, NO_SPECIAL)
    }

    const IN_ASCII: [u32; 128] = {
        let mut flags = [SPECIAL; 128];
        let mut byte = 0u8;
        while byte < 128 {
            if byte.is_ascii_alphanumeric() {
                flags[byte as usize] = if byte.is_ascii_digit() { DIGIT } else { 0 };
            }
            byte += 1;
        }
        flags
    };
}

/// Appends the wire's primitives to a buffer.
pub trait Encode {
    fn varint(&mut self, number: u64);
    fn zigzag(&mut self, number: i64);
    fn sized(&mut self, bytes: &[u8]);
}

impl Encode for Vec<u8> {
    #[inline]
    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn zigzag(&mut self, number: i64) {
        self.varint(((number << 1) ^ (number >> 63)) as u64);
    }

    #[inline]
    fn sized(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}
