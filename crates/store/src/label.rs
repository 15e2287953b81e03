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
    /// The wrong parts of the output, as line numbers or JSON pointers. The rest is then right.
    /// Those of an inferred label are its source's.
    pub places: Vec<String>,
    /// Seconds since 1970 began.
    pub given: i64,
}

impl Label {
    pub fn new(subject: LabelSubject, mark: Mark, origin: Origin) -> Self {
        let (places, given) = (Vec::new(), blob::now() as i64);
        Self { subject, mark, origin, by: None, note: None, places, given }
    }

    pub fn own_places(&self) -> &[String] {
        if self.origin == Origin::Inferred { &[] } else { &self.places }
    }

    /// It counts only while the label of `run` points at these places.
    pub fn inferred_from(self, run: &str, places: &[String]) -> Self {
        Self { by: Some(run.to_owned()), places: places.to_vec(), ..self }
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
    /// A language model or an agent, which is wrong now and then.
    Model,
    /// It follows from a label that pointed at a part of another run's output.
    Inferred,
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
            Self::Model => "model",
            Self::Inferred => "inferred",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        use Origin::*;
        let all = [Person, File, Reference, Checker, Framework, Mutant, Model, Inferred];
        all.into_iter().find(|origin| origin.name() == name)
    }

    /// Whether its labels may well be wrong, and so approve nothing.
    pub fn is_fallible(self) -> bool {
        matches!(self, Self::Model | Self::Inferred)
    }

    pub(crate) fn is_a_persons(self) -> bool {
        matches!(self, Self::Person | Self::File)
    }

    /// Of two labels for one behaviour, that of the higher rank counts, or else the later.
    pub(crate) fn rank(self) -> u8 {
        match self {
            Self::Person | Self::File => 4,
            Self::Reference | Self::Checker | Self::Mutant => 3,
            Self::Framework => 2,
            Self::Model => 1,
            Self::Inferred => 0,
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
