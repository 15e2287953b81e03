//! The options that change what a trace holds, and how its process is started.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::SiteKind;
use crate::unit::words;

/// What a recording observes. An oracle can judge only runs that were recorded with its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    /// Keep every event, where the default backs off to samples.
    pub exact: bool,
    /// Also record what modules do while they are imported.
    pub imports: bool,
    /// Trace nothing, so that only the input, the output and the exit status are known.
    pub black_box: bool,
    /// Patterns for the only functions to trace; with none, all are. Sorted, so that their order
    /// makes no difference.
    pub include: Vec<String>,
    /// Patterns for functions not to trace, included or not. Sorted too.
    pub exclude: Vec<String>,
    pub keep: KeptKinds,
    /// Leave out the checks that act as an oracle, and the exceptions that they raise.
    pub ignore_assertions: bool,
    /// Names whose values are secrets besides the usual ones, or with `!` are none. Sorted.
    pub redact: Vec<String>,
    /// What becomes a run, in the place of each test or input.
    pub split: Option<Split>,
}

/// The parts of a program's work that are runs of their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// The outermost calls of this function, as the user named it.
    Calls(String),
    /// The HTTP requests that a server answers.
    Requests,
    /// The rows that a job writes, by their value in this column.
    Rows(String),
    /// The calls that a search makes. Its driver says where each begins and ends.
    Searched,
}

impl Split {
    /// What one part is called.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Calls(_) | Self::Searched => "call",
            Self::Requests => "request",
            Self::Rows(_) => "row",
        }
    }

    /// As a user would type it.
    pub fn flag(&self) -> String {
        match self {
            Self::Calls(function) => format!("--each {}", quoted(function)),
            Self::Requests => "--each request".to_owned(),
            Self::Rows(key) => format!("--rows {}", quoted(key)),
            Self::Searched => "--search".to_owned(),
        }
    }
}

/// A function may be named with more or less of its module, or by a package that exports it.
pub fn is_same_split(one: Option<&Split>, other: Option<&Split>) -> bool {
    let (Some(Split::Calls(one)), Some(Split::Calls(other))) = (one, other) else {
        return one == other;
    };
    let parts = |name| words(name).filter(|word| !["", "py", "__main__"].contains(word));
    let [one_halves, other_halves] =
        [one, other].map(|name| name.split_once([':', '#']).filter(|_| !name.contains("::")));
    let is_exported = one_halves.zip(other_halves).is_some_and(|(one, other)| {
        let mut modules = [one.0, other.0].map(|module| Vec::from_iter(parts(module)));
        modules.sort_by_key(Vec::len);
        let [package, module] = modules;
        one.1 == other.1 && (0..module.len()).any(|at| module[at..].starts_with(&package))
    });
    is_exported || parts(one).rev().zip(parts(other).rev()).all(|(one, other)| one == other)
}

impl Capture {
    /// Whether both observe the same, however they name their function.
    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.split, &other.split) {
            (own, theirs) if own == theirs => self == other,
            (own, theirs) => {
                is_same_split(own.as_ref(), theirs.as_ref())
                    && *self == Self { split: own.clone(), ..other.clone() }
            }
        }
    }

    /// The column whose values become runs, if rows do.
    pub fn row_key(&self) -> Option<&str> {
        if let Some(Split::Rows(key)) = &self.split { Some(key) } else { None }
    }

    /// Whether something is left out, so that a run of the right code may have an empty trace.
    pub fn is_filtered(&self) -> bool {
        !self.filter_flags().is_empty()
    }

    /// The filters, as a user would type them.
    pub fn filter_flags(&self) -> Vec<String> {
        let include = self.include.iter().map(|pattern| format!("--include {}", quoted(pattern)));
        let exclude = self.exclude.iter().map(|pattern| format!("--exclude {}", quoted(pattern)));
        let keep = (self.keep != KeptKinds::ALL).then(|| format!("--keep {}", self.keep));
        let assertions = self.ignore_assertions.then(|| "--ignore-assertions".to_owned());
        include.chain(exclude).chain(keep).chain(assertions).collect()
    }

    /// All the flags that ask for this capture.
    pub fn flags(&self) -> Vec<String> {
        let switches =
            [("--exact", self.exact), ("--imports", self.imports), ("--black-box", self.black_box)];
        let switches =
            switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.to_owned());
        let redact = self.redact.iter().map(|name| format!("--redact {}", quoted(name)));
        let split = self.split.iter().map(Split::flag);
        split.chain(switches).chain(self.filter_flags()).chain(redact).collect()
    }
}

/// As one word for a shell.
fn quoted(pattern: &str) -> String {
    match pattern.chars().all(|c| c.is_alphanumeric() || "._:/".contains(c)) {
        true => pattern.to_owned(),
        false => format!("'{}'", pattern.replace('\'', r"'\''")),
    }
}

/// How each case of a recording gets its process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StartMode {
    Fresh,
    /// The program starts once and is forked for each case, where that changes nothing.
    #[default]
    Forked,
    /// One process runs case after case.
    KeptAlive,
}

/// The kinds of observation that a trace holds. Calls are always among them; the default has all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeptKinds(u8);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no kind to keep; choose from calls, arguments, results, branches and values")]
pub struct UnknownKind(String);

const NAMES: [(&str, KeptKinds); 5] = [
    ("calls", KeptKinds::CALLS),
    ("arguments", KeptKinds::ARGUMENTS),
    ("results", KeptKinds::RESULTS),
    ("branches", KeptKinds::BRANCHES),
    ("values", KeptKinds::VALUES),
];

impl KeptKinds {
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
        NAMES.iter().filter(|&&(_, kind)| self.has(kind)).map(|&(name, _)| name).collect()
    }
}

impl Default for KeptKinds {
    fn default() -> Self {
        Self::ALL
    }
}

/// Names with commas between them.
impl FromStr for KeptKinds {
    type Err = UnknownKind;

    fn from_str(names: &str) -> Result<Self, UnknownKind> {
        names.split(',').map(str::trim).try_fold(Self::CALLS, |keep, name| {
            let known = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
            known.map(|&(_, kind)| keep.with(kind)).ok_or_else(|| UnknownKind(name.to_owned()))
        })
    }
}

impl fmt::Display for KeptKinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().join(","))
    }
}

// An oracle file has names, and a stored trace one byte.
impl Serialize for KeptKinds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.names().serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for KeptKinds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Vec::<String>::deserialize(deserializer)?.join(",").parse().map_err(de::Error::custom)
        } else {
            u8::deserialize(deserializer).map(|bits| Self(bits & Self::ALL.0))
        }
    }
}
