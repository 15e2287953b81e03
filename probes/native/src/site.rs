//! A site, its tally, and which of its events the sample takes.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU64};

use runsayer_wire::limits::{SamplingBudget, survives_thinning};
use runsayer_wire::{AtomicTally, flag};

use crate::abi::role;

/// A [`SamplingBudget`] as it is used up.
pub struct LiveBudget {
    pub values: AtomicU64,
    pub branches: AtomicU64,
    pub calls_left: AtomicU64,
    thinning: AtomicU64,
}

impl LiveBudget {
    pub const fn new() -> Self {
        let [values, branches, calls_left, thinning] = [const { AtomicU64::new(0) }; 4];
        Self { values, branches, calls_left, thinning }
    }

    pub fn set(&self, budget: &SamplingBudget) {
        self.values.store(budget.values, Relaxed);
        self.branches.store(budget.branches, Relaxed);
        self.calls_left.store(budget.first_calls, Relaxed);
        self.thinning.store(budget.thinning, Relaxed);
    }
}

/// One place in traced code, with what lets its probe take the fast path.
#[derive(Default)]
pub struct NativeSite {
    role: u32,
    tally: AtomicPtr<AtomicTally>,
    /// By outcome: up to which count the sample takes nothing.
    unsampled_until: [AtomicU64; 2],
    /// The first of the words that would change neither its range nor its flags, and how many.
    known_range: [AtomicU64; 2],
}

impl NativeSite {
    pub fn new(role: u32) -> Self {
        Self { role, ..Self::default() }
    }

    /// The same place, with nothing counted.
    pub fn fresh_copy(&self) -> Self {
        Self::new(self.role)
    }

    pub fn role(&self) -> u32 {
        self.role % role::STEP
    }

    /// Its shape, or its operation.
    pub fn detail(&self) -> u32 {
        self.role / role::STEP
    }

    #[inline(always)]
    pub fn tally(&self) -> Option<&'static AtomicTally> {
        // SAFETY: it lies in the segment, which stays mapped while any site points into it.
        unsafe { self.tally.load(Relaxed).as_ref() }
    }

    /// Its tally, if the sample does not take the next such outcome.
    #[inline(always)]
    pub fn unsampled(&self, outcome: usize) -> Option<&'static AtomicTally> {
        let until = &self.unsampled_until[outcome];
        self.tally().filter(|tally| tally.total(outcome) < until.load(Relaxed))
    }

    /// The same, if this value would tell nothing new either.
    #[inline(always)]
    pub fn unsampled_for(&self, word: u64) -> Option<&'static AtomicTally> {
        let [first, count] = &self.known_range;
        (word.wrapping_sub(first.load(Relaxed)) < count.load(Relaxed)).then(|| self.unsampled(0))?
    }

    #[inline(always)]
    pub fn add_known(&self, tally: &AtomicTally, word: u64) {
        tally.add(0);
        if self.role() <= role::FLOAT {
            let last =
                if self.role() == role::FLOAT { word } else { (word as i64 as f64).to_bits() };
            tally.numbers[2].store(last, Relaxed);
        }
    }

    /// Counts an outcome, and says whether the sample takes this one. It takes all of the `first`.
    #[inline(always)]
    pub fn count(
        &self,
        tally: &AtomicTally,
        outcome: usize,
        first: &AtomicU64,
        budget: &LiveBudget,
    ) -> bool {
        let (count, thinning) = (tally.add(outcome), budget.thinning.load(Relaxed));
        if count <= first.load(Relaxed) {
            return true;
        }
        let step = (count / thinning.max(1) + 1).next_power_of_two();
        let next_due = if thinning == 0 { u64::MAX } else { (count + 1).next_multiple_of(step) };
        self.unsampled_until[outcome].store(next_due - 1, Relaxed);
        survives_thinning(count, thinning)
    }

    /// Widens the known range around a word with these flags. True for the first non-null pointer.
    #[inline(always)]
    pub fn grow_known_range(&self, tally: &AtomicTally, word: u64, flags: u32) -> bool {
        let has = |flags: u32| tally.flags.load(Relaxed) & flags == flags;
        let [least, greatest] = [0, 1].map(|at| f64::from_bits(tally.numbers[at].load(Relaxed)));
        let had_target = self.known_range[1].load(Relaxed) > 1;
        let (first, last) = match self.role() {
            _ if flags & (flag::UNREADABLE | flag::NAN) != 0 => return false,
            role::SIGNED | role::UNSIGNED => match (least as i64, greatest as i64) {
                // Further out lie addresses, and integers that a float would round.
                _ if least.abs().max(greatest.abs()) > 1e12 => return false,
                (low, high) if has(flag::ZERO) => (low as u64, high as u64),
                (low, high) if flags == flag::POSITIVE => (low.max(1) as u64, high as u64),
                (low, high) => (low as u64, high.min(-1) as u64),
            },
            role::FLOAT if flags & flag::NEGATIVE != 0 => {
                (greatest.min(-f64::MIN_POSITIVE).max(least).to_bits(), least.to_bits())
            }
            role::FLOAT if has(flag::ZERO) => (0, greatest.abs().to_bits()),
            role::FLOAT => {
                (least.max(f64::MIN_POSITIVE).min(greatest).to_bits(), greatest.to_bits())
            }
            role::BOOL if has(flag::FALSE | flag::TRUE) => (0, 1),
            role::POINTER if word != 0 || had_target => ((!has(flag::NULL)).into(), u64::MAX - 1),
            role::BOOL | role::POINTER => (word, word),
            _ => (0, u64::MAX - 1),
        };
        self.known_range[0].store(first, Relaxed);
        self.known_range[1].store(last.wrapping_sub(first).wrapping_add(1), Relaxed);
        self.role() == role::POINTER && word != 0 && !had_target
    }

    pub fn set_tally(&self, tally: Option<NonNull<AtomicTally>>) {
        let cached = self.unsampled_until.iter().chain(&self.known_range);
        cached.for_each(|word| word.store(0, Relaxed));
        self.tally.store(tally.map_or(ptr::null_mut(), NonNull::as_ptr), Relaxed);
    }
}
