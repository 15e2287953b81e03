//! A traced function's sites, their exact counters, and how many of their events the sample takes.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

use crate::abi::{Assignment, Shape, role};
use crate::state::{self, IS_OVER};
use crate::wire::{self, flag};

/// How many of a site's events are all kept: at first, and once the sample is lean.
const VALUES: [u64; 2] = [64, 4];
const BRANCHES: [u64; 2] = [512, 8];
/// Past those, a count is sampled if it is below this once its trailing zero bits are gone.
const THINNING: [u64; 2] = [8, 0];
/// This many calls at the start of a run are all kept, so that small programs have every call.
const FIRST_CALLS: [u64; 2] = [2000, 0];

pub static VALUE_BUDGET: AtomicU64 = AtomicU64::new(0);
pub static BRANCH_BUDGET: AtomicU64 = AtomicU64::new(0);
pub static CALLS_LEFT: AtomicU64 = AtomicU64::new(0);
static THINNED_BELOW: AtomicU64 = AtomicU64::new(0);
/// Counting is slower once threads may race.
pub static HAS_THREADS: AtomicBool = AtomicBool::new(false);

pub fn set_budgets(is_exact: bool, is_lean: bool) {
    let all = [
        (&VALUE_BUDGET, VALUES),
        (&BRANCH_BUDGET, BRANCHES),
        (&THINNED_BELOW, THINNING),
        (&CALLS_LEFT, FIRST_CALLS),
    ];
    for (budget, amounts) in all {
        budget.store(if is_exact { u64::MAX } else { amounts[usize::from(is_lean)] }, Relaxed);
    }
}

pub struct Function {
    pub unit: u64,
    pub index: u32,
    pub first_site: u32,
    pub has_details: bool,
    pub sites: Vec<Site>,
    pub shapes: &'static [Shape],
}

pub struct Site {
    role: u32,
    tally: AtomicPtr<Tally>,
}

/// A [`wire::Tally`] that threads share.
#[repr(C)]
pub struct Tally {
    _unit: u64,
    _site: u32,
    flags: AtomicU32,
    counts: [AtomicU64; wire::OUTCOMES],
    /// The bits of the least, the greatest and the last.
    numbers: [AtomicU64; 3],
    _lengths: [AtomicU64; 3],
}

const _: () = assert!(size_of::<Tally>() == size_of::<wire::Tally>());

impl Function {
    pub fn new(assignment: Assignment, shapes: &'static [Shape]) -> Self {
        let Assignment { unit, function: index, first_site, has_details, roles } = assignment;
        let sites =
            roles.into_iter().map(|role| Site { role, tally: AtomicPtr::default() }).collect();
        Self { unit, index, first_site, has_details, sites, shapes }
    }

    /// None if the site is off, or nothing more can be recorded.
    #[inline(always)]
    pub fn site(&'static self, index: usize) -> Option<(&'static Site, &'static Tally)> {
        let site = self.sites.get(index)?;
        Some((site, site.tally().or_else(|| self.first_tally(index))?))
    }

    #[cold]
    fn first_tally(&'static self, index: usize) -> Option<&'static Tally> {
        let is_wanted = self.sites[index].role != role::OFF && !IS_OVER.load(Relaxed);
        is_wanted.then(|| state::with(|state| state.tally(self, index)))?
    }
}

impl Site {
    pub fn role(&self) -> u32 {
        self.role % role::STEP
    }

    /// Its shape, or its operation.
    pub fn detail(&self) -> u32 {
        self.role / role::STEP
    }

    #[inline(always)]
    pub fn tally(&self) -> Option<&'static Tally> {
        // SAFETY: it lies in the segment, which stays mapped while any site points into it.
        unsafe { self.tally.load(Relaxed).as_ref() }
    }

    pub fn set_tally(&self, tally: Option<NonNull<wire::Tally>>) {
        self.tally.store(tally.map_or(ptr::null_mut(), |tally| tally.as_ptr().cast()), Relaxed);
    }
}

impl Tally {
    pub fn address(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    pub fn total(&self, outcome: usize) -> u64 {
        self.counts[outcome].load(Relaxed)
    }

    #[inline(always)]
    pub fn add(&self, outcome: usize) -> u64 {
        let count = &self.counts[outcome];
        if HAS_THREADS.load(Relaxed) {
            return count.fetch_add(1, Relaxed) + 1;
        }
        let total = count.load(Relaxed) + 1;
        count.store(total, Relaxed);
        total
    }

    /// Counts an outcome, and says whether the sample takes this one.
    #[inline(always)]
    pub fn count(&self, outcome: usize, budget: &AtomicU64) -> bool {
        let count = self.add(outcome);
        count <= budget.load(Relaxed)
            || count >> count.trailing_zeros() < THINNED_BELOW.load(Relaxed)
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
}
