//! How many events a run's sample takes, and how much of each value.

/// Which of a site's events the sample takes, besides each value that sets a new flag.
pub struct SamplingBudget {
    /// So many of a site's values or calls are all kept.
    pub values: u64,
    /// The same for each outcome of a branch.
    pub branches: u64,
    /// So many calls at the start of a run are all kept, so that small programs have every call.
    pub first_calls: u64,
    /// For [`survives_thinning`]: 8 keeps four events in each doubling of the count, and 0 none.
    pub thinning: u64,
}

/// Every probe starts with this. Python is slow enough to keep it for the whole run.
pub const FULL_SAMPLE: SamplingBudget =
    SamplingBudget { values: 64, branches: 512, first_calls: 2000, thinning: 8 };
pub const EXACT_SAMPLE: SamplingBudget =
    SamplingBudget { values: u64::MAX, branches: u64::MAX, first_calls: u64::MAX, thinning: 0 };

/// Compiled code runs far more sites, so after this many events its sample turns lean.
pub const NATIVE_LEAN_AFTER: u32 = 20_000;
pub const NATIVE_LEAN_SAMPLE: SamplingBudget =
    SamplingBudget { values: 4, branches: 8, first_calls: 0, thinning: 0 };

/// A JVM suite has thousands of tests, so after this many events a test's sample turns lean.
pub const JVM_TEST_LEAN_AFTER: u32 = 2000;
pub const JVM_LEAN_BUDGET: u32 = 2;
/// After this many hits a JVM site adds nothing to the sample, and its probe compiles to no call.
pub const JVM_HOT_AFTER: u32 = 2048;
pub const JVM_LEAN_HOT_AFTER: u32 = 16;

/// Whether the sample takes the event with this count, which is past the site's budget.
#[inline(always)]
pub fn survives_thinning(count: u64, thinning: u64) -> bool {
    count >> count.trailing_zeros() < thinning
}

/// How much is read of a value at one depth. The bound on depth is also what ends a cycle.
pub struct ValueLimits {
    pub characters: usize,
    pub items: usize,
    pub fields: usize,
    /// For its items and fields.
    pub inner: Option<&'static ValueLimits>,
}

impl ValueLimits {
    const fn new(characters: usize, items: usize, fields: usize, inner: &'static Self) -> Self {
        Self { characters, items, fields, inner: Some(inner) }
    }

    /// The limits one level down. The innermost are their own.
    pub fn deeper(&self) -> &'static Self {
        self.inner.unwrap_or(&INNERMOST)
    }
}

const INNERMOST: ValueLimits = ValueLimits { characters: 32, items: 0, fields: 0, inner: None };

/// For Python and the JVM.
pub const OBJECT_VALUES: ValueLimits =
    ValueLimits::new(512, 8, 16, &ValueLimits::new(64, 4, 6, &INNERMOST));
/// Without the GIL, another thread may free what a container holds while it is being read.
pub const FREE_THREADED_VALUES: ValueLimits =
    ValueLimits { items: 0, fields: 0, inner: None, ..OBJECT_VALUES };
/// A lean sample shows the objects within a value by their type alone.
pub const JVM_LEAN_VALUES: ValueLimits =
    ValueLimits { fields: 6, inner: Some(&INNERMOST), ..OBJECT_VALUES };
/// Compiled code has a level more, since its number of parts bounds a value too.
pub const NATIVE_VALUES: ValueLimits = ValueLimits {
    inner: Some(&ValueLimits::new(64, 4, 8, &ValueLimits::new(32, 4, 4, &INNERMOST))),
    ..OBJECT_VALUES
};
pub const NATIVE_PARTS: usize = 64;
pub const NATIVE_LEAN_PARTS: usize = 8;

/// Of a longer integer, only the sign and size are kept.
pub const INTEGER_BITS: u64 = 1024;
/// A longer text sets no flags for its characters, since every value at a site would be scanned.
pub const SCANNED_CHARACTERS: usize = 64;

/// So many distinct calls, requests or rows are all kept, unless the user asks for another number.
pub const MOST_PARTS: u64 = 10_000;
/// Fewer are, if their records come to this many bytes.
pub const MOST_PART_BYTES: u64 = 256 << 20;
/// A call's argument or result that is longer or deeper as JSON cannot be compared.
pub const WHOLE_VALUE_BYTES: usize = 16 << 20;
pub const WHOLE_VALUE_DEPTH: usize = 100;
