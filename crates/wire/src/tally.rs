//! A site's exact counters, as they lie in the segment.

use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use crate::flag;

pub const OUTCOMES: usize = 3;

/// Indices into a tally's counts. Which apply depends on the kind of site.
pub mod outcome {
    pub const RAN: usize = 0;
    pub const FALSE: usize = 0;
    pub const TRUE: usize = 1;
    /// Only the program's own code could have told the truth of this operand.
    pub const UNDECIDED: usize = 2;
    pub const CALLED: usize = 0;
    pub const LEFT: usize = 1;
}

/// One site's exact counters. A range whose minimum is above its maximum is empty.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SiteTally {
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

impl SiteTally {
    /// One that has seen nothing.
    pub fn new(unit: u64, site: u32) -> Self {
        let (min, max) = (f64::INFINITY, f64::NEG_INFINITY);
        Self { unit, site, min, max, shortest: u64::MAX, ..Self::default() }
    }
}

/// Set it once threads may race for an [`AtomicTally`], which makes counting slower.
pub static HAS_THREADS: AtomicBool = AtomicBool::new(false);

/// A [`SiteTally`] as a probe updates it, in place and perhaps without a lock.
#[repr(C)]
pub struct AtomicTally {
    _unit: u64,
    _site: u32,
    pub flags: AtomicU32,
    counts: [AtomicU64; OUTCOMES],
    /// The bits of `min`, `max` and `last`.
    pub numbers: [AtomicU64; 3],
    /// `shortest`, `longest` and `last_length`.
    lengths: [AtomicU64; 3],
}

const _: () = assert!(size_of::<AtomicTally>() == size_of::<SiteTally>());
const _: () = assert!(offset_of!(AtomicTally, numbers) == offset_of!(SiteTally, min));

impl AtomicTally {
    #[inline(always)]
    pub fn total(&self, outcome: usize) -> u64 {
        self.counts[outcome].load(Relaxed)
    }

    /// Counts an outcome, and returns its total.
    #[inline(always)]
    pub fn add(&self, outcome: usize) -> u64 {
        if HAS_THREADS.load(Relaxed) {
            return self.counts[outcome].fetch_add(1, Relaxed) + 1;
        }
        self.add_alone(outcome)
    }

    /// The same, where no other thread can be counting.
    #[inline(always)]
    pub fn add_alone(&self, outcome: usize) -> u64 {
        let total = self.total(outcome) + 1;
        self.counts[outcome].store(total, Relaxed);
        total
    }

    /// Says whether one of them is new.
    #[inline(always)]
    pub fn add_flags(&self, flags: u32) -> bool {
        let is_new = flags & !self.flags.load(Relaxed) != 0;
        if is_new {
            self.flags.fetch_or(flags, Relaxed);
        }
        is_new
    }

    /// Returns its flags.
    #[inline(always)]
    pub fn add_number(&self, number: f64) -> u32 {
        if number.is_nan() {
            return flag::NAN;
        }
        let [least, greatest, last] = &self.numbers;
        if number < f64::from_bits(least.load(Relaxed)) {
            least.store(number.to_bits(), Relaxed);
        }
        if number > f64::from_bits(greatest.load(Relaxed)) {
            greatest.store(number.to_bits(), Relaxed);
        }
        last.store(number.to_bits(), Relaxed);
        flag::of_number(number)
    }

    /// Returns its flags.
    #[inline(always)]
    pub fn add_length(&self, length: u64) -> u32 {
        let [shortest, longest, last] = &self.lengths;
        shortest.store(length.min(shortest.load(Relaxed)), Relaxed);
        longest.store(length.max(longest.load(Relaxed)), Relaxed);
        last.store(length, Relaxed);
        flag::of_length(length)
    }
}
