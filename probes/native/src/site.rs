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

#[derive(Default)]
pub struct Site {
    role: u32,
    tally: AtomicPtr<Tally>,
    /// By outcome: up to which count the sample takes nothing.
    quiet_until: [AtomicU64; 2],
    /// The first of the words that would change neither its range nor its flags, and how many.
    familiar: [AtomicU64; 2],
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
        let sites = roles.into_iter().map(|role| Site { role, ..Site::default() }).collect();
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

    /// Its tally, if the sample does not take the next such outcome.
    #[inline(always)]
    pub fn quiet(&self, outcome: usize) -> Option<&'static Tally> {
        self.tally().filter(|it| it.total(outcome) < self.quiet_until[outcome].load(Relaxed))
    }

    /// The same, if this value would tell nothing new either.
    #[inline(always)]
    pub fn quiet_for(&self, word: u64) -> Option<&'static Tally> {
        let [first, count] = &self.familiar;
        (word.wrapping_sub(first.load(Relaxed)) < count.load(Relaxed)).then(|| self.quiet(0))?
    }

    #[inline(always)]
    pub fn add_familiar(&self, tally: &Tally, word: u64) {
        tally.add(0);
        if self.role() <= role::FLOAT {
            let last =
                if self.role() == role::FLOAT { word } else { (word as i64 as f64).to_bits() };
            tally.numbers[2].store(last, Relaxed);
        }
    }

    /// Counts an outcome, and says whether the sample takes this one.
    #[inline(always)]
    pub fn count(&self, tally: &Tally, outcome: usize, budget: &AtomicU64) -> bool {
        let (count, thinned_below) = (tally.add(outcome), THINNED_BELOW.load(Relaxed));
        if count <= budget.load(Relaxed) {
            return true;
        }
        let step = (count / thinned_below.max(1) + 1).next_power_of_two();
        let next_due =
            if thinned_below == 0 { u64::MAX } else { (count + 1).next_multiple_of(step) };
        self.quiet_until[outcome].store(next_due - 1, Relaxed);
        count >> count.trailing_zeros() < thinned_below
    }

    /// Widens the familiar words around one that had these flags. True for a first pointer to something.
    #[inline(always)]
    pub fn grow_familiar(&self, tally: &Tally, word: u64, flags: u32) -> bool {
        let has = |flags: u32| tally.flags.load(Relaxed) & flags == flags;
        let [least, greatest] = [0, 1].map(|at| f64::from_bits(tally.numbers[at].load(Relaxed)));
        let had_target = self.familiar[1].load(Relaxed) > 1;
        let (first, last) = match self.role() {
            _ if flags & (flag::UNREADABLE | flag::NAN) != 0 => return false,
            // Further out lie addresses, and integers that a float would round.
            role::SIGNED | role::UNSIGNED if least.abs().max(greatest.abs()) > 1e12 => {
                return false;
            }
            role::SIGNED | role::UNSIGNED => match (least as i64, greatest as i64) {
                (least, greatest) if has(flag::ZERO) => (least as u64, greatest as u64),
                (least, greatest) if flags == flag::POSITIVE => {
                    (least.max(1) as u64, greatest as u64)
                }
                (least, greatest) => (least as u64, greatest.min(-1) as u64),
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
        self.familiar[0].store(first, Relaxed);
        self.familiar[1].store(last.wrapping_sub(first).wrapping_add(1), Relaxed);
        self.role() == role::POINTER && word != 0 && !had_target
    }

    pub fn set_tally(&self, tally: Option<NonNull<wire::Tally>>) {
        self.quiet_until.iter().chain(&self.familiar).for_each(|it| it.store(0, Relaxed));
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
