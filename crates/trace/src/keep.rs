//! Which kinds of observation a trace holds.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::SiteKind;

/// A set of kinds, in which calls always are. The default has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keep(u8);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no kind to keep; choose from calls, arguments, results, branches and values")]
pub struct UnknownKind(String);

const NAMES: [(&str, Keep); 5] = [
    ("calls", Keep::CALLS),
    ("arguments", Keep::ARGUMENTS),
    ("results", Keep::RESULTS),
    ("branches", Keep::BRANCHES),
    ("values", Keep::VALUES),
];

impl Keep {
    pub const CALLS: Self = Self(0);
    pub const ARGUMENTS: Self = Self(1);
    /// What functions return, yield and raise.
    pub const RESULTS: Self = Self(2);
    /// With conditions, loops and lines.
    pub const BRANCHES: Self = Self(4);
    /// Assignments, operands and other expressions.
    pub const VALUES: Self = Self(8);
    pub const ALL: Self = Self(15);

    /// The kind that a site's observations are of.
    pub fn of(site: SiteKind) -> Self {
        use SiteKind::*;
        match site {
            Function => Self::CALLS,
            Argument => Self::ARGUMENTS,
            Return | Yield | Raise => Self::RESULTS,
            Statement | Mark | Branch | Condition | Loop => Self::BRANCHES,
            Local | Global | Field | Left | Right | Division | Overflow | Expression => {
                Self::VALUES
            }
        }
    }

    pub fn has(self, kinds: Self) -> bool {
        self.0 & kinds.0 == kinds.0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn names(self) -> Vec<&'static str> {
        NAMES.iter().filter(|it| self.has(it.1)).map(|it| it.0).collect()
    }
}

impl Default for Keep {
    fn default() -> Self {
        Self::ALL
    }
}

/// Names with commas between them.
impl FromStr for Keep {
    type Err = UnknownKind;

    fn from_str(names: &str) -> Result<Self, UnknownKind> {
        names.split(',').map(str::trim).try_fold(Self::CALLS, |keep, name| {
            let known = NAMES.iter().find(|it| it.0.eq_ignore_ascii_case(name));
            known.map(|it| keep.with(it.1)).ok_or_else(|| UnknownKind(name.to_owned()))
        })
    }
}

impl fmt::Display for Keep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().join(","))
    }
}

// An oracle file has names, and a stored trace one byte.
impl Serialize for Keep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.names().serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Keep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Vec::<String>::deserialize(deserializer)?.join(",").parse().map_err(de::Error::custom)
        } else {
            u8::deserialize(deserializer).map(|bits| Self(bits & Self::ALL.0))
        }
    }
}
