//! Exact counts, ranges and flags for each site.

use serde::{Deserialize, Serialize};

use crate::{Outcome, SiteRef, Value};
use runsayer_wire::flag;

/// What a site did over a whole run, however long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub site: SiteRef,
    /// By [`Outcome`]. Exact for all but values, which a probe may stop counting in hot code.
    pub counts: [u64; Outcome::COUNT],
    pub flags: Flags,
    /// The numbers that it saw, less NaN.
    pub numbers: Option<Range>,
    /// The lengths of the strings and containers that it saw.
    pub lengths: Option<Range>,
    /// From this position in the trace's events on, some of this site's are missing.
    pub sampled_from: Option<u32>,
}

impl Summary {
    pub fn new(site: SiteRef) -> Self {
        Self {
            site,
            counts: [0; Outcome::COUNT],
            flags: Flags::default(),
            numbers: None,
            lengths: None,
            sampled_from: None,
        }
    }

    /// Counts one observation.
    pub fn add(&mut self, outcome: Outcome, value: Option<&Value>) {
        self.counts[usize::from(outcome.0)] += 1;
        let Some(value) = value else { return };
        let number = value.number().filter(|number| !number.is_nan());
        let length = value.length().map(|length| length as f64);
        self.flags = self.flags.with(Flags::of(value));
        self.numbers = Range::join(self.numbers, number.map(Range::of));
        self.lengths = Range::join(self.lengths, length.map(Range::of));
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts.get(usize::from(outcome.0)).copied().unwrap_or(0)
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().fold(0, |sum, &count| sum.saturating_add(count))
    }
}

/// The extremes and the ends of a series of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub first: f64,
    pub last: f64,
}

impl Range {
    pub fn of(only: f64) -> Self {
        Self { min: only, max: only, first: only, last: only }
    }

    /// The range of `earlier` followed by `later`.
    pub fn join(earlier: Option<Self>, later: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (earlier, later) else {
            return earlier.or(later);
        };
        Some(Self { min: a.min.min(b.min), max: a.max.max(b.max), first: a.first, last: b.last })
    }
}

/// Each flag says that at least one value was so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(pub u32);

impl Flags {
    pub const NULL: Self = Self(flag::NULL);
    pub const FALSE: Self = Self(flag::FALSE);
    pub const TRUE: Self = Self(flag::TRUE);
    pub const NEGATIVE: Self = Self(flag::NEGATIVE);
    pub const ZERO: Self = Self(flag::ZERO);
    pub const POSITIVE: Self = Self(flag::POSITIVE);
    pub const NAN: Self = Self(flag::NAN);
    pub const INFINITE: Self = Self(flag::INFINITE);
    /// A string or container of length 0.
    pub const EMPTY: Self = Self(flag::EMPTY);
    pub const SINGLE: Self = Self(flag::SINGLE);
    pub const MANY: Self = Self(flag::MANY);
    pub const ASCII: Self = Self(flag::ASCII);
    pub const NON_ASCII: Self = Self(flag::NON_ASCII);
    pub const DIGIT: Self = Self(flag::DIGIT);
    pub const NO_DIGIT: Self = Self(flag::NO_DIGIT);
    /// Text with a character that is neither a letter nor a digit.
    pub const SPECIAL: Self = Self(flag::SPECIAL);
    pub const NO_SPECIAL: Self = Self(flag::NO_SPECIAL);
    /// Neither null, a boolean, a number, a string nor a container.
    pub const OBJECT: Self = Self(flag::OBJECT);
    pub const UNREADABLE: Self = Self(flag::UNREADABLE);

    pub fn of(value: &Value) -> Self {
        Self(match value {
            Value::Unreadable => flag::UNREADABLE,
            Value::Null => flag::NULL,
            Value::Bool(truth) => flag::of_bool(*truth),
            Value::Text { start, length } => {
                let whole = start.chars().count() as u64 == *length;
                flag::of_length(*length) | flag::of_text(start.chars(), whole)
            }
            other => (other.number().map(flag::of_number))
                .or(other.length().map(flag::of_length))
                .unwrap_or(flag::OBJECT),
        })
    }

    pub fn has_any(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
