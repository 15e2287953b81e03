//! One recording of one case.

use serde::{Deserialize, Serialize};

use crate::{Behaviour, Output, Provenance, Trace};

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
