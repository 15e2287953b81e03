//! A judgement of one behaviour on one input.

use runsayer_trace::{Digest, Verdict};

use crate::{RunId, blob};

/// One judgement, with who gave it and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub subject: LabelSubject,
    pub mark: Mark,
    pub origin: Origin,
    /// The person, file or command that gave it.
    pub by: Option<String>,
    pub note: Option<String>,
    /// Seconds since 1970 began.
    pub given: i64,
}

impl Label {
    pub fn new(subject: LabelSubject, mark: Mark, origin: Origin) -> Self {
        Self { subject, mark, origin, by: None, note: None, given: blob::now() as i64 }
    }
}

/// What was judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelSubject {
    /// None for an imported label whose behaviour this store has only as a digest.
    pub run: Option<RunId>,
    pub input: Digest,
    pub behaviour: Digest,
}

impl LabelSubject {
    /// That a test is no longer there.
    pub const ABSENCE: Self = Self { run: None, input: Digest(0), behaviour: Digest(0) };
}

/// What a label says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Pass,
    Fail,
    /// Someone looked and could not tell.
    Skip,
    /// Withdraws every earlier label of the name.
    Removed,
}

impl Mark {
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Pass => Some(Verdict::Pass),
            Self::Fail => Some(Verdict::Fail),
            Self::Skip | Self::Removed => None,
        }
    }

    /// The name in the store and in every text format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
            Self::Removed => "removed",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let all = [Self::Pass, Self::Fail, Self::Skip, Self::Removed];
        all.into_iter().find(|mark| mark.name() == name)
    }
}

impl From<Verdict> for Mark {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Fail,
        }
    }
}

/// Who or what gave a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Person,
    /// A table of verdicts, which people write.
    File,
    Reference,
    Checker,
    Framework,
    /// A comparison of a program that has a seeded fault with the original.
    Mutant,
}

impl Origin {
    /// The name in the store and in every text format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::File => "file",
            Self::Reference => "reference",
            Self::Checker => "checker",
            Self::Framework => "framework",
            Self::Mutant => "mutant",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        use Origin::*;
        let all = [Person, File, Reference, Checker, Framework, Mutant];
        all.into_iter().find(|origin| origin.name() == name)
    }

    pub(crate) fn is_a_persons(self) -> bool {
        matches!(self, Self::Person | Self::File)
    }

    /// Of two labels for one behaviour, that of the higher rank counts, or else the later.
    pub(crate) fn rank(self) -> u8 {
        match self {
            Self::Person | Self::File => 2,
            Self::Reference | Self::Checker | Self::Mutant => 1,
            Self::Framework => 0,
        }
    }
}

/// The label that counts for a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EffectiveLabel {
    Unlabelled,
    Current(Label),
    /// It was given to another input or behaviour, and counts again if those come back.
    Stale(Label),
}

impl EffectiveLabel {
    pub fn current(&self) -> Option<&Label> {
        if let Self::Current(label) = self { Some(label) } else { None }
    }

    pub fn stale(&self) -> Option<&Label> {
        if let Self::Stale(label) = self { Some(label) } else { None }
    }

    pub fn any(&self) -> Option<&Label> {
        self.current().or(self.stale())
    }
}
