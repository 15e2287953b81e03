//! A run, where it came from, and what it depends on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Behaviour, Digest, Output, Trace};

/// One recording of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The case's name: a path below the inputs' folder, a row's id, a test's id, or `main`.
    pub name: String,
    /// Empty for a test, unless a framework made up its arguments.
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
    pub stderr: Output,
    /// False when the program was killed or its trace was damaged. What it did until then is kept.
    pub complete: bool,
    pub trace: Trace,
    /// The store keeps it beside the run.
    #[serde(skip)]
    pub provenance: Provenance,
    /// What reports may call a test. The store keeps them beside the run.
    #[serde(skip)]
    pub aliases: Vec<TestAlias>,
    /// Its recording has a split. It is set for generated and mutant runs, whose provenance does
    /// not say so.
    #[serde(skip)]
    pub is_split: bool,
}

impl Run {
    /// Whether it is a call, request or row, so that its input and result are typed JSON.
    pub fn is_part(&self) -> bool {
        self.is_split || self.provenance.part().is_some()
    }
}

impl Run {
    /// The bytes that a person must read to judge it.
    pub fn shown_length(&self) -> usize {
        self.input.len().saturating_add(self.behaviour.output().length as usize)
    }
}

/// The `classname` and `name` of a test case in JUnit XML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestAlias {
    pub class: String,
    pub name: String,
}

/// Whether a run's behaviour is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
}

/// Where a run came from. It is stored with the run, since a user's input may have any name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// One of the user's inputs or tests, under its own name.
    #[default]
    Given,
    /// One of the user's inputs, whose own name, this one, belonged to a labelled run of another.
    Renamed(String),
    /// runsayer made the input, from that of the run of this name if from any.
    Generated(Option<String>),
    /// It repeats the run of this name.
    Repeated(Repetition, String),
    /// It ran under a seeded fault. The parent is the run of the same case without one.
    Mutant { fault: String, parent: Option<String> },
    /// A call, request or row, out of a command's work.
    Part(Part),
}

/// How a call, request or row came to be a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// The name of the user's input in whose work it was first seen, if the command had inputs.
    pub source: Option<String>,
    /// How many had this input and behaviour.
    pub count: u64,
    /// Made again from its input alone, it behaved the same.
    pub is_repeatable: bool,
}

impl Provenance {
    /// The name of the run that it repeats, or whose input or program was changed to make it.
    pub fn parent(&self) -> Option<&str> {
        match self {
            Self::Given | Self::Renamed(_) | Self::Part(_) => None,
            Self::Repeated(_, parent) => Some(parent),
            Self::Generated(parent) | Self::Mutant { parent, .. } => parent.as_deref(),
        }
    }

    pub fn part(&self) -> Option<&Part> {
        if let Self::Part(part) = self { Some(part) } else { None }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self, Self::Generated(_))
    }

    /// The name of the user's input or test, if the run has another.
    pub fn case(&self) -> Option<&str> {
        if let Self::Renamed(name) | Self::Repeated(_, name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// The same again: `NAME#2`. The first attempt has the plain name.
    Attempt,
    /// One input of a property-based test: `NAME@1`.
    Example,
}

impl Repetition {
    /// The name and provenance of the repetition with this number, counted from 1. None for the
    /// first attempt, which is the original.
    pub fn numbered(self, original: &str, number: usize) -> Option<(String, Provenance)> {
        let mark = match (self, number) {
            (Self::Attempt, 1) => return None,
            (Self::Attempt, _) => '#',
            (Self::Example, _) => '@',
        };
        Some((format!("{original}{mark}{number}"), Provenance::Repeated(self, original.to_owned())))
    }
}

/// Something that a recording's program read, besides its input. The runs are out of date once
/// this aspect of the path has another digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    pub aspect: Aspect,
    pub digest: Digest,
}

/// What of a path a recording depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    /// Whether it exists, and a file's bytes.
    Content,
    /// The same for installed software, which is known by its size and time on this machine.
    Installed,
    /// The names in a folder.
    Entries,
    /// Those of its names that could be code to import.
    Modules,
    /// It cannot be checked, as with a server's answer, so the runs are never reused.
    Unknown,
    /// Those of a folder's names that could be tests.
    Tests,
}
